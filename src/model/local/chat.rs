//! Turns messages and text into tokens, with a folder's chat template and tokenizer. But for a
//! message that spells a control token, they are the tokens of the whole rendered chat.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use tokenizers::normalizer::Range;
use tokenizers::{
    Model as _, NormalizedString, Normalizer, OffsetReferential, OffsetType, PreTokenizedString,
    PreTokenizer, Tokenizer,
};

use super::{CHAT_TEMPLATE, LoadError, TOKENIZER, TOKENIZER_CONFIG, read_json, read_text};
use crate::model::chat::Template;
use crate::{Message, ModelError};

pub struct Chat {
    template: Template,
    tokenizer: Tokenizer,
}

impl Chat {
    pub fn read(folder: &Path) -> Result<Chat, LoadError> {
        let path = folder.join(TOKENIZER);
        let tokenizer = Tokenizer::from_bytes(read_text(&path)?)
            .map_err(|error| LoadError::damaged(&path, error))?;
        Ok(Chat { template: read_template(folder)?, tokenizer })
    }

    pub fn encode(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError> {
        let frame = self.template.frame(messages)?;
        let added = self.tokenizer.get_added_vocabulary();
        let parts = added.extract_and_normalize(self.tokenizer.get_normalizer(), &frame.text);
        let mut ids = Vec::new();
        for (_, (start, end), control) in
            parts.get_splits(OffsetReferential::Original, OffsetType::Byte)
        {
            match control {
                Some(tokens) => ids.extend(tokens.iter().map(|token| token.id)),
                None => {
                    self.encode_text(&frame.fill(&frame.text[start..end])?, start == 0, &mut ids)?
                }
            }
        }
        Ok(ids)
    }

    pub fn token_id(&self, text: &str) -> Option<u32> {
        self.tokenizer.token_to_id(text)
    }

    /// The tokenizer's own pipeline, without the step that looks for added tokens.
    pub fn encode_text(
        &self,
        text: &str,
        is_first: bool,
        ids: &mut Vec<u32>,
    ) -> Result<(), ModelError> {
        // SentencePiece puts a space before text at offset 0, so later text must not stand there.
        let lead = if is_first { "" } else { " " };
        let padded = NormalizedString::from(format!("{lead}{text}"));
        let Some(mut text) = padded.slice(Range::Original(lead.len()..)) else { return Ok(()) };
        if let Some(normalizer) = self.tokenizer.get_normalizer() {
            normalizer.normalize(&mut text)?;
        }
        let mut words = PreTokenizedString::from(text);
        if let Some(pre_tokenizer) = self.tokenizer.get_pre_tokenizer() {
            pre_tokenizer.pre_tokenize(&mut words)?;
        }
        let model = self.tokenizer.get_model();
        let added = self.tokenizer.get_added_vocabulary().get_added_tokens_decoder();
        for (word, ..) in words.get_splits(OffsetReferential::Normalized, OffsetType::None) {
            for token in model.tokenize(word)? {
                if !added.contains_key(&token.id) {
                    ids.push(token.id);
                    continue;
                }
                // Some vocabularies also hold their added tokens as ordinary pieces.
                for letter in token.value.chars() {
                    ids.extend(model.tokenize(&letter.to_string())?.iter().map(|token| token.id));
                }
            }
        }
        Ok(())
    }
}

fn read_template(folder: &Path) -> Result<Template, LoadError> {
    let config_path = folder.join(TOKENIZER_CONFIG);
    let config: BTreeMap<String, Value> = read_json(&config_path)?;
    let own_file = folder.join(CHAT_TEMPLATE);
    let (path, source) = if own_file.is_file() {
        (&own_file, read_text(&own_file)?)
    } else {
        let source = config.get("chat_template").and_then(default_template);
        let source = source.ok_or_else(|| LoadError::unsupported(folder, "no chat template"))?;
        (&config_path, source.into())
    };
    let tokens =
        config.iter().filter(|(name, _)| name.ends_with("_token")).filter_map(|(name, it)| {
            Some((name.clone(), it.as_str().or(it["content"].as_str())?.to_owned()))
        });
    Template::new(&source, tokens)
        .map_err(|error| LoadError::unsupported(path, format!("a template with a {error}")))
}

/// A config holds one template, or a list of named ones.
fn default_template(templates: &Value) -> Option<&str> {
    match templates.as_array() {
        Some(list) => list.iter().find(|entry| entry["name"] == "default")?["template"].as_str(),
        None => templates.as_str(),
    }
}
