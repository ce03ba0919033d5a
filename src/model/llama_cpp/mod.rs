//! The llama.cpp back end, on the `llama-cpp-2` crate.
//!
//! A [`GgufModel`] runs [`Needle`](crate::Needle) on any GGUF file. A [`Sampler`] holds a decoding
//! loop of your own to a grammar.

mod runner;
mod sampler;
mod tokens;

use std::fmt;
use std::path::{Path, PathBuf};

pub use llama_cpp_2;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::{LogOptions, send_logs_to_tracing};
pub use sampler::{Sampler, SamplerError};
pub use tokens::vocab;

use crate::model::chat::Template;
use crate::model::sequences::SEQUENCES;
use crate::{Feed, Message, Model, ModelError, Vocab, VocabError};
use runner::Runner;

/// A model that llama.cpp runs.
///
/// ```no_run
/// use needle::Needle;
/// use needle::llama_cpp::GgufModel;
///
/// let needle = Needle::new(GgufModel::load("smollm2-360m-instruct-q8_0.gguf")?.threads(4));
/// # Ok::<(), needle::llama_cpp::GgufError>(())
/// ```
pub struct GgufModel {
    vocab: Vocab,
    template: Template,
    runner: Runner,
}

/// Why a [`GgufModel`] could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GgufError {
    /// The file is missing or cannot be read.
    #[error("cannot read {}: {error}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: std::io::Error,
    },
    /// llama.cpp refused the file. It logs why, to `tracing`.
    #[error(
        "llama.cpp cannot load {}: it is no GGUF, is damaged or cut short, or has an architecture \
         that this version lacks",
        path.display()
    )]
    Refused {
        /// The file.
        path: PathBuf,
    },
    /// The model has no chat template, or one that does not parse.
    #[error("the model has no usable chat template ({0}); use an instruction-tuned one")]
    Template(String),
    /// Its tokens cannot serve as a [`Vocab`].
    #[error("the model's vocab is unusable: {0}")]
    Vocab(#[from] VocabError),
}

impl GgufModel {
    /// Loads a GGUF file, with llama.cpp's default settings.
    ///
    /// Unless a `LlamaBackend` exists, this starts one for the rest of the process and sends its
    /// logs to `tracing`.
    pub fn load(path: impl AsRef<Path>) -> Result<GgufModel, GgufError> {
        let path = path.as_ref();
        std::fs::File::open(path).map_err(|error| GgufError::Io { path: path.into(), error })?;
        let model = LlamaModel::load_from_file(backend(), path, &LlamaModelParams::default());
        GgufModel::new(model.map_err(|_| GgufError::Refused { path: path.into() })?)
    }

    /// Takes a model that you have loaded, for example with its layers on a GPU.
    pub fn new(model: LlamaModel) -> Result<GgufModel, GgufError> {
        let template =
            tokens::template(&model).map_err(|it| GgufError::Template(it.to_string()))?;
        Ok(GgufModel { vocab: vocab(&model)?, template, runner: Runner::new(model) })
    }

    /// Sets how many threads compute a pass. The default, 0, is one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> GgufModel {
        self.runner.set_threads(threads);
        self
    }

    /// The id of the token that is written as `text`, for
    /// [`CallFormat::special_tokens`](crate::CallFormat::special_tokens).
    pub fn token_id(&self, text: &str) -> Option<u32> {
        tokens::id(self.runner.model(), text)
    }
}

impl Model for GgufModel {
    fn vocab(&self) -> &Vocab {
        &self.vocab
    }

    fn context_len(&self) -> usize {
        self.runner.model().n_ctx_train() as usize
    }

    fn encode_chat(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError> {
        tokens::of_chat(self.runner.model(), &self.template.frame(messages)?)
    }

    fn encode(&self, text: &str) -> Result<Option<Vec<u32>>, ModelError> {
        Ok(Some(tokens::of_text(self.runner.model(), text)))
    }

    fn feed(&mut self, keep: usize, tokens: &[u32]) -> Result<Vec<f32>, ModelError> {
        Ok(self.feed_batch(&[Feed { sequence: 0, keep, tokens, last: 1 }])?.remove(0))
    }

    fn sequences(&self) -> usize {
        SEQUENCES
    }

    fn feed_batch(&mut self, feeds: &[Feed<'_>]) -> Result<Vec<Vec<f32>>, ModelError> {
        self.runner.feed(feeds)
    }
}

impl fmt::Debug for GgufModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("GgufModel").field("vocab", &self.vocab).finish_non_exhaustive()
    }
}

/// llama.cpp has one for each process. If the application has started it, it keeps its own logs.
fn backend() -> &'static LlamaBackend {
    static STARTED: std::sync::OnceLock<LlamaBackend> = std::sync::OnceLock::new();
    STARTED.get_or_init(|| {
        let own = LlamaBackend::init().inspect(|_| send_logs_to_tracing(LogOptions::default()));
        own.unwrap_or_else(|_| LlamaBackend {})
    })
}
