//! Why a build fails.

use std::path::PathBuf;
use std::{fmt, io};

use needle_runtime::{BindError, VocabError};

use crate::{SchemaError, TokenizerError};

/// Why [`Build::compile`](super::Build::compile) failed.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The problems of every schema, one a line.
    #[error(transparent)]
    Schemas(#[from] SchemaError),
    /// The tokenizer cannot be read.
    #[error(transparent)]
    Tokenizer(#[from] TokenizerError),
    /// The tokenizer's tokens do not make a vocabulary.
    #[error("the tokenizer cannot be used: {0}")]
    Vocab(#[from] VocabError),
    /// A type has no masks for the tokenizer.
    #[error("cannot bake `{name}`: {error}")]
    Bind {
        /// The type.
        name: String,
        /// Why not.
        error: BindError,
    },
    /// A derived type or an end token was given, but no tokenizer.
    #[error(
        "`tool`, `json_schema`, `masks_only` and `end_tokens` are for baking masks: name a `tokenizer` too"
    )]
    NoTokenizer,
    /// A folder of schemas has none.
    #[error("there is no .json file in {}", .0.display())]
    EmptyFolder(PathBuf),
    /// Cargo has not said where the output goes.
    #[error("OUT_DIR is not set: call this from build.rs, or give an absolute `out_dir`")]
    NoOutDir,
    /// The name for an export to C cannot start a C name.
    #[error(
        "cannot export as {0:?}: take ASCII letters, digits and `_`, a letter first, and not `needle`"
    )]
    ExportName(String),
    /// Cargo has not said where `needle.h` is.
    #[error("an export to C needs `needle-c` among this package's [dependencies]")]
    NoCLibrary,
    /// A folder cannot be listed, or a file cannot be written.
    #[error("{}: {error}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
}

/// The message, since that is what a `main` that returns this error prints.
impl fmt::Debug for BuildError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
