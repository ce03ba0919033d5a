//! The tokenizer in a GGUF file, as llama.cpp understands it.

mod ends;
mod metadata;

use std::path::Path;

use super::TokenizerError;
use super::spelling::{Spelling, lone_byte};
use super::table::Table;
use metadata::Value;

pub const MAGIC: &[u8] = b"GGUF";
const PREFIX: &str = "tokenizer.ggml.";

/// The types of token that stand for text. Unknown, control and unused ones do not.
const NORMAL: u64 = 1;
const USER_DEFINED: u64 = 4;
const BYTE: u64 = 6;

/// With these pre-tokenizers, a `gpt2` tokenizer is not byte-level.
const NOT_BYTE_LEVEL: [&str; 4] = ["gemma4", "granite-embed-multi-311m", "mmbert", "sarvam-moe"];

pub fn read(path: &Path) -> Result<Table<'_>, TokenizerError> {
    let is_wanted = |key: &str| key.strip_prefix(PREFIX).is_some_and(|key| key != "merges");
    let values = metadata::read(path, is_wanted)?;
    let get = |key: &str| values.get(&format!("{PREFIX}{key}"));
    let text = |key| match get(key) {
        Some(Value::Text(text)) => Some(String::from_utf8_lossy(text)),
        _ => None,
    };
    let damaged = |fault: &str| TokenizerError::damaged(path, fault);
    let unsupported = |what| Err(TokenizerError::unsupported(path, what));

    // SentencePiece has its end token in one place, unless told otherwise.
    let (spelling, usual_end) = match (text("model").as_deref(), text("pre").as_deref()) {
        (Some("gpt2"), Some(pre)) if NOT_BYTE_LEVEL.contains(&pre) => {
            return unsupported(format!("the pre-tokenizer `{pre}`"));
        }
        (Some("gpt2"), _) => (Spelling::ByteLevel, None),
        (Some("llama"), _) => {
            (Spelling::SentencePiece { space: "▁".into(), byte_fallback: false }, Some(2))
        }
        (Some(kind), _) => return unsupported(format!("a tokenizer of the kind `{kind}`")),
        (None, _) => {
            return unsupported("no tokenizer (of a split model, name the first part)".into());
        }
    };
    let Some(Value::Texts(pieces)) = get("tokens") else {
        return Err(damaged("it has no list of tokens"));
    };
    let kinds = match get("token_type") {
        None => &[][..],
        Some(Value::Numbers(kinds)) if kinds.len() >= pieces.len() => kinds,
        Some(_) => return Err(damaged("it has no type for some of its tokens")),
    };

    let mut table = Table::new(path);
    for (id, piece) in (0..).zip(pieces) {
        let name = String::from_utf8_lossy(piece);
        let bytes = match (kinds.get(id as usize).copied().unwrap_or(NORMAL), lone_byte(&name)) {
            (NORMAL, _) if name.as_bytes() == piece => Some(spelling.bytes(&name)),
            (NORMAL | USER_DEFINED, _) => Some(piece.clone()),
            (BYTE, Some(byte)) => Some(vec![byte]),
            (BYTE, None) => {
                return Err(damaged(&format!("the byte token {id} is not like `<0x0A>`")));
            }
            _ => None,
        };
        table.set(id, bytes)?;
        table.names.push((name.into(), id));
    }
    table.end_ids = ends::find(&table, |role| {
        let given = match get(&format!("{role}_token_id")) {
            Some(&Value::Number(id)) => Some(id),
            _ => None,
        };
        let mut ids = given.into_iter().chain(usual_end.filter(|_| role == "eos"));
        ids.find(|&id| id < pieces.len() as u64).map(|id| id as u32)
    });
    Ok(table)
}
