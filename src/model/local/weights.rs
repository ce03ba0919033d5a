//! The tensors in a folder's safetensors files. Each is handed out once, checked against the
//! shape that the config implies, and none may be left over.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use candle_core::safetensors::MmapedSafetensors;
use candle_core::{DType, Device, Tensor};
use serde::Deserialize;

use super::{LoadError, read_json};

pub const SINGLE_FILE: &str = "model.safetensors";
pub const SHARD_INDEX: &str = "model.safetensors.index.json";

/// The names of the files that hold a folder's weights, whether or not they are all there yet.
pub fn file_names(folder: &Path) -> Result<BTreeSet<String>, LoadError> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }

    let index = folder.join(SHARD_INDEX);
    if folder.join(SINGLE_FILE).is_file() {
        return Ok([SINGLE_FILE.into()].into());
    } else if !index.is_file() {
        return Err(LoadError::unsupported(folder, format!("no {SINGLE_FILE}")));
    }
    let names: BTreeSet<_> = read_json::<Index>(&index)?.weight_map.into_values().collect();
    // These names become paths that a download writes to.
    match names.iter().find(|name| Path::new(name).file_name() != Some(name.as_ref())) {
        Some(name) => Err(LoadError::damaged(&index, format!("`{name}` is not a file's name"))),
        None => Ok(names),
    }
}

pub struct Weights {
    folder: PathBuf,
    /// The file of each that is left. Mapped, since a copy of it all would triple the memory.
    tensors: HashMap<String, Rc<MmapedSafetensors>>,
}

impl Weights {
    pub fn read(folder: &Path) -> Result<Weights, LoadError> {
        let mut tensors = HashMap::new();
        for name in file_names(folder)? {
            let path = folder.join(name);
            std::fs::File::open(&path).map_err(|error| LoadError::io(&path, error))?;
            // SAFETY: the map is gone once the model is loaded, and a download replaces a file
            // rather than writing to it.
            let file = unsafe { MmapedSafetensors::new(&path) };
            let file = Rc::new(file.map_err(|error| LoadError::damaged(&path, error))?);
            tensors.extend(file.tensors().into_iter().map(|(name, _)| (name, file.clone())));
        }
        Ok(Weights { folder: folder.into(), tensors })
    }

    /// Whether the weight of the module `name` is stored, and has not been taken.
    pub fn contains(&self, name: &str) -> bool {
        self.tensors.contains_key(&format!("{name}.weight"))
    }

    /// Takes the weight of the module `name`, and makes a part of the model from it.
    pub fn take<T>(
        &mut self,
        name: &str,
        shape: &[usize],
        make: impl FnOnce(&Tensor) -> candle_core::Result<T>,
    ) -> Result<T, LoadError> {
        self.take_tensor(&format!("{name}.weight"), shape, make)
    }

    /// Takes the bias of the module `name`, in 32-bit floats.
    pub fn take_bias(&mut self, name: &str, len: usize) -> Result<Tensor, LoadError> {
        self.take_tensor(&format!("{name}.bias"), &[len], |bias| bias.to_dtype(DType::F32))
    }

    fn take_tensor<T>(
        &mut self,
        name: &str,
        shape: &[usize],
        make: impl FnOnce(&Tensor) -> candle_core::Result<T>,
    ) -> Result<T, LoadError> {
        let damaged = |reason| LoadError::damaged(&self.folder, format!("`{name}` {reason}"));
        let file = self.tensors.remove(name).ok_or_else(|| damaged("is missing".into()))?;
        let tensor = file.load(name, &Device::Cpu).map_err(|error| damaged(error.to_string()))?;
        if !matches!(tensor.dtype(), DType::F16 | DType::BF16 | DType::F32 | DType::F64) {
            let what = format!("`{name}` stored as {:?}", tensor.dtype());
            return Err(LoadError::unsupported(&self.folder, what));
        }
        if tensor.dims() != shape {
            let found = tensor.dims();
            return Err(damaged(format!("has the shape {found:?}, but the config says {shape:?}")));
        }
        make(&tensor).map_err(|error| damaged(error.to_string()))
    }

    /// Refuses a tensor that the forward pass would leave out.
    pub fn finish(self) -> Result<(), LoadError> {
        // Some checkpoints also store what follows from the config.
        match self.tensors.keys().filter(|name| !name.ends_with(".inv_freq")).min() {
            Some(name) => Err(LoadError::unsupported(&self.folder, format!("the tensor `{name}`"))),
            None => Ok(()),
        }
    }
}
