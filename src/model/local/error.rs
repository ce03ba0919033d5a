//! The ways in which loading a model fails. Each names the model or the file.

use std::io;
use std::path::{Path, PathBuf};

use needle_codegen::TokenizerError;

/// Why a [`LocalModel`](crate::LocalModel) could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The name is neither a folder nor a model that the hub will show.
    #[error(
        "`{model}` is neither a folder nor a model on the Hugging Face hub (`owner/name`); \
         check the spelling, or set HF_TOKEN if the model is private or gated"
    )]
    NotFound {
        /// The name as it was given.
        model: String,
    },
    /// The hub could not be reached, or a transfer broke off or stalled.
    #[error(
        "cannot download `{model}`: {reason}; check the connection and try again, \
         or name a folder that holds the model"
    )]
    Download {
        /// The model's id.
        model: String,
        /// The error and its causes.
        reason: String,
    },
    /// `HF_HUB_OFFLINE` forbids requests, and the cache does not have the whole model.
    #[error(
        "`{model}` is not a directory, and its {file} is not in the Hugging Face cache; \
         unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE to download it"
    )]
    Offline {
        /// The model's id.
        model: String,
        /// The first file that is missing.
        file: String,
    },
    /// A file that a model needs is missing or cannot be read.
    #[error("cannot read {}: {error}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// A file does not hold what its name promises.
    #[error("{} is damaged: {reason}; delete it and fetch the model again", path.display())]
    Damaged {
        /// The file, or the folder if its files contradict each other.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The model needs something that this back end does not implement.
    #[error(
        "{} has {what}, which is not supported; use an instruction-tuned Llama, Qwen2 or Qwen3 \
         model with safetensors weights, such as HuggingFaceTB/SmolLM2-360M-Instruct",
        path.display()
    )]
    Unsupported {
        /// The file or folder.
        path: PathBuf,
        /// The part that is not supported.
        what: String,
    },
    /// The tokenizer could not be read.
    #[error(transparent)]
    Tokenizer(#[from] TokenizerError),
}

impl LoadError {
    /// The file or folder that does not hold what it should.
    pub(super) fn damaged_path(&self) -> Option<&Path> {
        match self {
            LoadError::Damaged { path, .. }
            | LoadError::Tokenizer(TokenizerError::Damaged { path, .. }) => Some(path),
            _ => None,
        }
    }

    pub(super) fn io(path: &Path, error: io::Error) -> LoadError {
        LoadError::Io { path: path.into(), error }
    }

    pub(super) fn damaged(path: &Path, reason: impl ToString) -> LoadError {
        LoadError::Damaged { path: path.into(), reason: reason.to_string() }
    }

    pub(super) fn unsupported(path: &Path, what: impl Into<String>) -> LoadError {
        LoadError::Unsupported { path: path.into(), what: what.into() }
    }
}
