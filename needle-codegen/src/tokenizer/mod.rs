//! Reads a model's tokenizer into the bytes that each token stands for.
//!
//! `json`, `gguf` or `tiktoken` fills a `table`, which then settles the end tokens. A token's bytes
//! are what the tokenizer's own decoder makes of it in the middle of a text. Baking and the back
//! ends all read their vocabulary here, so their fingerprints agree.

mod error;
mod gguf;
mod json;
mod spelling;
mod table;
mod tiktoken;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use needle_runtime::Vocab;
use serde::de::DeserializeOwned;

pub use error::TokenizerError;
use table::Table;

/// The most that is read of any file. The largest real tokenizers take about 35 MB.
const BYTE_LIMIT: u64 = 256 << 20;

/// Reads a model's vocabulary from its `tokenizer.json`, GGUF or tiktoken file, as [`Tokens::read`]
/// does.
///
/// ```no_run
/// # use needle_codegen::read_vocab;
/// let vocab = read_vocab("model.gguf")?;
/// # Ok::<(), needle_codegen::TokenizerError>(())
/// ```
pub fn read_vocab(path: impl AsRef<Path>) -> Result<Vocab, TokenizerError> {
    let Tokens { bytes, end_ids } = Tokens::read(&path)?;
    Vocab::new(bytes, &end_ids)
        .map_err(|error| TokenizerError::Unusable { path: path.as_ref().into(), error })
}

/// A model's tokens, ready for `Vocab::new`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tokens {
    /// Each token's bytes, by id. A special token, or an id that no token has, is `None`.
    pub bytes: Vec<Option<Vec<u8>>>,
    /// The tokens that end the model's output, in ascending order.
    pub end_ids: Vec<u32>,
}

impl Tokens {
    /// The files beside a tokenizer that [`Tokens::read`] takes end tokens from.
    pub(crate) const CONFIG_FILES: [&str; 3] =
        ["tokenizer_config.json", "generation_config.json", "config.json"];

    /// Reads a `tokenizer.json`, a GGUF or a tiktoken file, which it tells apart by their content.
    ///
    /// A GGUF's end tokens are those at which llama.cpp stops, and its weights are not read.
    /// Otherwise they are all those that `tokenizer_config.json`, `generation_config.json` and
    /// `config.json` beside the file name, or else the special tokens with a well-known name, such as `</s>`.
    pub fn read(path: impl AsRef<Path>) -> Result<Tokens, TokenizerError> {
        let table = read_table(path.as_ref())?;
        let end_ids = table.usual_ends()?;
        table.with_ends(end_ids)
    }

    /// As [`read`](Self::read), with exactly these end tokens, such as `["<|im_end|>"]`.
    pub fn read_with_ends(
        path: impl AsRef<Path>,
        end_tokens: &[impl AsRef<str>],
    ) -> Result<Tokens, TokenizerError> {
        let table = read_table(path.as_ref())?;
        let end_ids = end_tokens.iter().map(|name| table.id(name.as_ref()));
        let end_ids = end_ids.collect::<Result<_, _>>()?;
        table.with_ends(end_ids)
    }

    /// Reads a tiktoken file that has no config beside it. The model has `len` tokens in all, and
    /// those that the file does not list are special.
    ///
    /// ```no_run
    /// # use needle_codegen::Tokens;
    /// let tokens = Tokens::read_tiktoken("o200k_base.tiktoken", 200_019, &[199_999])?;
    /// # Ok::<(), needle_codegen::TokenizerError>(())
    /// ```
    pub fn read_tiktoken(
        path: impl AsRef<Path>,
        len: usize,
        end_ids: &[u32],
    ) -> Result<Tokens, TokenizerError> {
        let mut table = tiktoken::read(path.as_ref(), &read_whole(path.as_ref())?)?;
        table.extend_to(len as u64)?;
        table.with_ends(end_ids.into())
    }
}

fn read_table(path: &Path) -> Result<Table<'_>, TokenizerError> {
    if read_start(path, 4)? == gguf::MAGIC {
        return gguf::read(path);
    }
    let text = read_whole(path)?;
    if text.trim_ascii_start().starts_with(b"{") {
        json::read(path, &text)
    } else if tiktoken::starts(&text) {
        let mut table = tiktoken::read(path, &text)?;
        tiktoken::add_configured(&mut table)?;
        Ok(table)
    } else if text.starts_with(b"\n") && path.extension().is_some_and(|it| it == "model") {
        let what = "SentencePiece's own format (the model's tokenizer.json has the same tokens)";
        Err(TokenizerError::unsupported(path, what))
    } else {
        Err(TokenizerError::damaged(
            path,
            "it is not a tokenizer's JSON in UTF-8, a GGUF or a tiktoken file",
        ))
    }
}

fn read_start(path: &Path, len: u64) -> Result<Vec<u8>, TokenizerError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(len).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| TokenizerError::io(path, error))
}

/// Without a byte-order mark.
fn read_whole(path: &Path) -> Result<Vec<u8>, TokenizerError> {
    if path.metadata().map_err(|error| TokenizerError::io(path, error))?.len() > BYTE_LIMIT {
        return Err(too_large(path));
    }
    let mut text = read_start(path, BYTE_LIMIT)?;
    if text.starts_with("\u{feff}".as_bytes()) {
        text.drain(..3);
    }
    Ok(text)
}

fn too_large(path: &Path) -> TokenizerError {
    TokenizerError::unsupported(path, format!("over {} MB for its tokens", BYTE_LIMIT >> 20))
}

fn parse_json<T: DeserializeOwned>(path: &Path, text: &[u8]) -> Result<T, TokenizerError> {
    // Checked once here, it is not checked again for each token.
    let text = str::from_utf8(text).map_err(|error| TokenizerError::damaged(path, error))?;
    serde_json::from_str(text).map_err(|error| TokenizerError::damaged(path, error))
}
