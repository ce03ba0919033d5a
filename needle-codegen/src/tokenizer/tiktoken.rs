//! A tiktoken file: on each line a token's bytes in base64, and its id. It has no special tokens.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::TokenizerError;
use super::table::Table;

pub fn starts(text: &[u8]) -> bool {
    lines(text).next().is_some_and(|(_, line)| entry(line).is_some())
}

pub fn read<'a>(path: &'a Path, text: &[u8]) -> Result<Table<'a>, TokenizerError> {
    let mut table = Table::new(path);
    for (number, line) in lines(text) {
        let damaged = |fault| TokenizerError::damaged(path, format!("line {number} {fault}"));
        let (bytes, id) = entry(line).ok_or_else(|| damaged("is not base64 and then an id"))?;
        // A file that is cut inside an id repeats an earlier one.
        if table.bytes.get(id as usize).is_some_and(Option::is_some) {
            return Err(damaged("repeats an id"));
        }
        table.set(id, Some(bytes))?;
    }
    if table.bytes.is_empty() {
        return Err(TokenizerError::damaged(path, "it has no tokens"));
    }
    Ok(table)
}

/// Adds the special tokens that a Hugging Face model's configs tell of.
pub fn add_configured(table: &mut Table<'_>) -> Result<(), TokenizerError> {
    table.extend_to(table.config("config.json")?["vocab_size"].as_u64().unwrap_or(0))?;
    let config = table.config("tokenizer_config.json")?;
    for (id, token) in config["added_tokens_decoder"].as_object().into_iter().flatten() {
        if let (Ok(id), Some(name)) = (id.parse(), token["content"].as_str()) {
            table.set(id, (token["special"] == false).then(|| name.into()))?;
            table.names.push((name.into(), id));
        }
    }
    Ok(())
}

/// Those that are not blank, with their numbers.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

fn entry(line: &[u8]) -> Option<(Vec<u8>, u32)> {
    let (token, id) = str::from_utf8(line).ok()?.split_once([' ', '\t'])?;
    Some((BASE64_STANDARD.decode(token).ok()?, id.trim_start().parse().ok()?))
}
