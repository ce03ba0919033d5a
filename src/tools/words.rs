//! The words that a query and a tool can have in common.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use bm25::{DefaultTokenizer, Language, Tokenizer};

use super::Tool;
use crate::Json;
use crate::extract::description::properties;
use crate::words::{list_stems, spans};

static STEMMER_WITHOUT_STOP_WORDS: LazyLock<DefaultTokenizer> = LazyLock::new(|| {
    DefaultTokenizer::builder().language_mode(Language::English).stopwords(false).build()
});

/// The English stem of one `word`, however common it is.
pub(super) fn stem_word(word: &str) -> String {
    let stem = STEMMER_WITHOUT_STOP_WORDS.tokenize(word).concat();
    if stem.is_empty() { word.into() } else { stem }
}

/// A word's stem, and the word's bytes in its text.
pub(super) struct Word {
    pub stem: String,
    pub span: Range<usize>,
}

/// The words of `text`, but for English ones as common as "the".
pub(super) fn words(text: &str) -> impl Iterator<Item = Word> {
    spans(text).into_iter().flat_map(|span| {
        let stems = list_stems(&text[span.clone()]);
        stems.into_iter().map(move |stem| Word { stem, span: span.clone() })
    })
}

pub(super) fn stems(text: &str) -> HashSet<String> {
    words(text).map(|word| word.stem).collect()
}

/// The keys, descriptions and choices in a tool's schema, a line for each.
pub(super) fn parameter_text(tool: &Tool) -> String {
    let (mut text, mut pending) = (String::new(), vec![("", tool.schema())]);
    while let Some((keyword, json)) = pending.pop() {
        match json {
            Json::String(own) if ["description", "enum", "const"].contains(&keyword) => {
                text.extend([own, "\n"].into_iter().filter(|_| own != tool.description()));
            }
            Json::Array(items) => pending.extend(items.iter().map(|item| (keyword, item))),
            Json::Object(members) if keyword == "properties" => {
                text.extend(members.iter().flat_map(|(key, _)| [key, "\n"]));
                pending.extend(members.iter().map(|(_, schema)| ("", schema)));
            }
            Json::Object(members) => pending.extend(members.iter().map(|(key, it)| (&**key, it))),
            _ => {}
        }
    }
    text
}

/// The keys of a tool's arguments.
pub(super) fn keys(tool: &Tool) -> Vec<&str> {
    properties(tool.schema()).iter().map(|(key, _)| key.as_str()).collect()
}
