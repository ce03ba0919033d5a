//! A tokenizer whose end tokens are not settled yet, and the places that they can come from.

use std::path::Path;

use serde_json::Value;

use super::{TokenizerError, Tokens, parse_json, read_whole};

/// Ids index a table, so one absurd id must not size it. Real vocabularies stay under 300,000.
pub const ID_LIMIT: u64 = 1 << 22;

const WELL_KNOWN_ENDS: [&str; 11] = [
    "</s>",
    "<eos>",
    "<end_of_turn>",
    "<|end|>",
    "<|endoftext|>",
    "<|end_of_text|>",
    "<|eom_id|>",
    "<|eot_id|>",
    "<|im_end|>",
    "<|return|>",
    "<｜end▁of▁sentence｜>",
];

pub struct Table<'a> {
    path: &'a Path,
    pub bytes: Vec<Option<Vec<u8>>>,
    /// The tokens as the file writes them, with their ids. Of two with one name, the later counts.
    pub names: Vec<(String, u32)>,
    /// The end tokens that the file itself gives.
    pub end_ids: Vec<u32>,
}

impl<'a> Table<'a> {
    pub fn new(path: &'a Path) -> Self {
        Table { path, bytes: Vec::new(), names: Vec::new(), end_ids: Vec::new() }
    }

    /// `None` makes a special token.
    pub fn set(&mut self, id: u32, bytes: Option<Vec<u8>>) -> Result<(), TokenizerError> {
        self.extend_to(u64::from(id) + 1)?;
        self.bytes[id as usize] = bytes.filter(|bytes| !bytes.is_empty());
        Ok(())
    }

    /// Adds special tokens until there are `len`.
    pub fn extend_to(&mut self, len: u64) -> Result<(), TokenizerError> {
        if len > ID_LIMIT {
            let what = format!("the token id {} (ids stop below {ID_LIMIT})", len - 1);
            return Err(TokenizerError::unsupported(self.path, what));
        }
        if self.bytes.len() < len as usize {
            self.bytes.resize(len as usize, None);
        }
        Ok(())
    }

    pub fn id(&self, name: &str) -> Result<u32, TokenizerError> {
        let found = self.names.iter().rfind(|(known, _)| known == name);
        found.map(|&(_, id)| id).ok_or_else(|| self.unknown_end(format!("`{name}`")))
    }

    /// A config file beside the tokenizer, or null.
    pub fn config(&self, name: &str) -> Result<Value, TokenizerError> {
        let path = self.path.with_file_name(name);
        if path.is_file() { parse_json(&path, &read_whole(&path)?) } else { Ok(Value::Null) }
    }

    /// The file's own end tokens, else those of the configs, else those with a well-known name.
    pub fn usual_ends(&self) -> Result<Vec<u32>, TokenizerError> {
        let mut ids = self.end_ids.clone();
        if ids.is_empty() {
            ids = self.configured_ends()?;
        }
        if ids.is_empty() {
            let special = self.names.iter().filter(|(_, id)| self.bytes[*id as usize].is_none());
            let known = special.filter(|(name, _)| WELL_KNOWN_ENDS.contains(&name.as_str()));
            ids.extend(known.map(|(_, id)| id));
        }
        Ok(ids)
    }

    fn configured_ends(&self) -> Result<Vec<u32>, TokenizerError> {
        let mut ids = Vec::new();
        for name in Tokens::CONFIG_FILES {
            let config = self.config(name)?;
            let token = &config["eos_token"];
            if let Some(name) = token.as_str().or(token["content"].as_str()) {
                ids.push(self.id(name)?);
            }
            let listed = match &config["eos_token_id"] {
                Value::Array(list) => list.as_slice(),
                one => std::slice::from_ref(one),
            };
            // Configs write "none" as null or as -1.
            for id in listed.iter().filter_map(Value::as_u64) {
                if id >= self.bytes.len() as u64 {
                    return Err(self.unknown_end(format!("with id {id}, from {name},")));
                }
                ids.push(id as u32);
            }
        }
        Ok(ids)
    }

    fn unknown_end(&self, token: String) -> TokenizerError {
        TokenizerError::UnknownEndToken { path: self.path.into(), token }
    }

    pub fn with_ends(self, mut end_ids: Vec<u32>) -> Result<Tokens, TokenizerError> {
        if end_ids.is_empty() {
            return Err(TokenizerError::NoEndToken { path: self.path.into() });
        }
        if let Some(id) = end_ids.iter().find(|&&id| id as usize >= self.bytes.len()) {
            return Err(self.unknown_end(format!("with id {id}")));
        }
        end_ids.sort_unstable();
        end_ids.dedup();
        Ok(Tokens { bytes: self.bytes, end_ids })
    }
}
