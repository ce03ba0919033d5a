//! The ways in which reading a tokenizer fails. Each names the file.

use std::io;
use std::path::{Path, PathBuf};

use needle_runtime::VocabError;

/// Why a tokenizer could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TokenizerError {
    /// A file could not be opened or read.
    #[error("cannot read {}: {error}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// A file does not hold what its name promises.
    #[error("{} is damaged: {reason}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The tokens do not stand for fixed runs of bytes, so no mask over them can be exact.
    #[error(
        "{} uses {what}, which is not supported; use a byte-level BPE or SentencePiece tokenizer",
        path.display()
    )]
    Unsupported {
        /// The tokenizer's file.
        path: PathBuf,
        /// The part that is not supported.
        what: String,
    },
    /// An end token was named that the tokenizer does not have.
    #[error("the end token {token} is not in {}", path.display())]
    UnknownEndToken {
        /// The tokenizer's file.
        path: PathBuf,
        /// The token's name or id.
        token: String,
    },
    /// Nothing says which token ends the output.
    #[error(
        "cannot tell which token of {} ends the output; name the end tokens, \
         or put the model's config files beside it",
        path.display()
    )]
    NoEndToken {
        /// The tokenizer's file.
        path: PathBuf,
    },
    /// The tokens do not make a [`Vocab`](needle_runtime::Vocab).
    #[error("{} cannot be used: {error}", path.display())]
    Unusable {
        /// The tokenizer's file.
        path: PathBuf,
        /// What is wrong with its tokens.
        error: VocabError,
    },
}

impl TokenizerError {
    pub(super) fn io(path: &Path, error: io::Error) -> Self {
        Self::Io { path: path.into(), error }
    }

    pub(super) fn damaged(path: &Path, reason: impl ToString) -> Self {
        Self::Damaged { path: path.into(), reason: reason.to_string() }
    }

    pub(super) fn unsupported(path: &Path, what: impl Into<String>) -> Self {
        Self::Unsupported { path: path.into(), what: what.into() }
    }
}
