//! A Hugging Face `tokenizer.json`.
//!
//! Build scripts run this unoptimised, so it skips `merges` and builds no tree of the vocabulary.

use std::fmt;
use std::path::Path;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::spelling::Spelling;
use super::table::Table;
use super::{TokenizerError, parse_json};

pub fn read<'a>(path: &'a Path, text: &[u8]) -> Result<Table<'a>, TokenizerError> {
    let file: File = parse_json(path, text)?;
    let spelling = spelling(&file).map_err(|what| TokenizerError::unsupported(path, what))?;
    let Model { vocab, unk_id, unk_token, .. } = file.model;
    let own = vocab.0.into_iter().map(|(piece, id)| {
        let is_unknown = unk_id == Some(id) || unk_token.as_ref() == Some(&piece);
        (id, piece, is_unknown)
    });
    let added = file.added_tokens.into_iter().map(|token| (token.id, token.content, token.special));

    let mut table = Table::new(path);
    for (id, piece, is_special) in own.chain(added) {
        table.set(id, (!is_special).then(|| spelling.bytes(&piece)))?;
        table.names.push((piece, id));
    }
    Ok(table)
}

/// The file's spelling, or the name of the part that rules out both.
fn spelling(file: &File) -> Result<Spelling, String> {
    let model = &file.model;
    if let Some(kind) = model.kind.as_deref().filter(|kind| !["BPE", "Unigram"].contains(kind)) {
        return Err(format!("a {kind} model"));
    }
    let steps = match file.decoder["decoders"].as_array() {
        Some(steps) => steps.as_slice(),
        None => std::slice::from_ref(&file.decoder),
    };
    let (mut byte_level, mut byte_fallback, mut fused, mut space) = (false, false, false, None);
    for step in steps {
        match step["type"].as_str().ok_or("no decoder")? {
            "ByteLevel" => byte_level = true,
            "ByteFallback" => byte_fallback = true,
            "Metaspace" => space = step["replacement"].as_str(),
            "Replace" if step["content"] == " " && step["pattern"]["String"].is_string() => {
                space = step["pattern"]["String"].as_str();
            }
            "Fuse" => fused = true,
            // Once the pieces are fused, this trims only the ends of the whole text.
            "Strip" if fused => {}
            other => return Err(format!("a {other} decoder")),
        }
    }
    let mut affixes = model.continuing_subword_prefix.iter().chain(&model.end_of_word_suffix);
    if let Some(affix) = affixes.find(|affix| !affix.is_empty()) {
        return Err(format!("the word marker `{affix}`"));
    }
    match (byte_level, space) {
        (true, None) if !byte_fallback => Ok(Spelling::ByteLevel),
        (false, Some(space)) => Ok(Spelling::SentencePiece { space: space.into(), byte_fallback }),
        _ => Err(format!("the decoder {}", file.decoder)),
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a tokenizer")]
struct File {
    #[serde(default)]
    added_tokens: Vec<AddedToken>,
    #[serde(default)]
    decoder: Value,
    model: Model,
}

#[derive(Deserialize)]
struct AddedToken {
    id: u32,
    content: String,
    #[serde(default)]
    special: bool,
}

#[derive(Deserialize)]
struct Model {
    /// Old files leave this out.
    #[serde(rename = "type")]
    kind: Option<String>,
    vocab: Pieces,
    unk_id: Option<u32>,
    unk_token: Option<String>,
    continuing_subword_prefix: Option<String>,
    end_of_word_suffix: Option<String>,
}

/// Pieces with their ids: BPE writes a map of them, Unigram a list of `[piece, score]`.
struct Pieces(Vec<(String, u32)>);

impl<'de> Deserialize<'de> for Pieces {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Pieces(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Pieces {
    type Value = Pieces;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a map from tokens to ids, or a list of tokens with scores")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Pieces, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Pieces, A::Error> {
        while let Some((piece, IgnoredAny)) = list.next_element()? {
            self.0.push((piece, self.0.len() as u32));
        }
        Ok(self)
    }
}
