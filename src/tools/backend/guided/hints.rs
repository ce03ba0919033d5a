//! What the conversation has for a value: a nudge while it is written, and a verdict afterwards.
//!
//! This is looser than the grounding check. It only decides what is proposed.

use std::collections::HashSet;

use super::relevance::FILLERS;
use crate::Json;
use crate::ground::{Evidence, MentionKind};
use crate::tools::Tool;
use crate::tools::backend::Request;
use crate::tools::words::stems;
use crate::words::spans;

/// The log odds in favour of a token that keeps a string, or a number, in the sources.
const STRING_FAVOUR: f64 = 1.5;
const NUMBER_FAVOUR: f64 = 3.0;

pub struct Hints {
    /// The sources, and the dates and the like that they imply, in lower case.
    text: String,
    numbers: Vec<String>,
    stems: HashSet<String>,
}

impl Hints {
    /// From some `sources`, and the errors since the query, which may say what would have been right.
    pub fn with_errors<'a>(
        sources: impl Iterator<Item = &'a Evidence>,
        request: &Request<'_>,
    ) -> Hints {
        let errors = request.current.made().filter_map(|it| it.result.as_ref()?.as_ref().err());
        let errors = Vec::from_iter(errors.map(|it| Evidence::new(it, request.facts)));
        let mut sources = Vec::from_iter(sources);
        sources.extend(&errors);
        Hints::of(&sources)
    }

    /// From the latest query and what has come of it, and from no earlier one.
    pub fn of_current(request: &Request<'_>) -> Hints {
        let current = request.current;
        Hints::with_errors([&current.query].into_iter().chain(current.results()), request)
    }

    pub fn of(sources: &[&Evidence]) -> Hints {
        let mut text = String::from_iter(sources.iter().flat_map(|it| [it.text(), "\n"]));
        let (stems, mut numbers) = (stems(&text), Vec::new());
        for mention in sources.iter().flat_map(|source| source.mentions()) {
            match mention.kind {
                MentionKind::Number => numbers.extend(mention.spellings()),
                _ => text.extend(mention.spellings().into_iter().map(|it| it + "\n")),
            }
        }
        Hints { text: text.to_lowercase(), numbers, stems }
    }

    /// The log odds to add for the JSON of a string or a number that `is_whole` or goes on.
    pub fn favour(&self, json: &[u8], is_whole: bool) -> f64 {
        let json = String::from_utf8_lossy(json);
        let (is_found, favour) = match json.strip_prefix('"') {
            Some(text) if is_whole => (self.holds(&text[..text.len() - 1], true), STRING_FAVOUR),
            Some(text) => (self.holds(text, false), STRING_FAVOUR),
            None if is_whole => (self.has_number(&json), NUMBER_FAVOUR),
            None => (self.numbers.iter().any(|it| it.starts_with(&*json)), NUMBER_FAVOUR),
        };
        if is_found { favour } else { 0.0 }
    }

    /// Whether `text` starts where a word of the sources does and, if it `is_whole`, ends so.
    fn holds(&self, text: &str, is_whole: bool) -> bool {
        let text = text.to_lowercase();
        let mut places = self.text.match_indices(&text).map(|(at, _)| at);
        !text.is_empty()
            && places.any(|at| {
                let is_cut =
                    is_whole && self.text[at + text.len()..].starts_with(char::is_alphanumeric);
                !is_cut && !self.text[..at].ends_with(char::is_alphanumeric)
            })
    }

    fn has_number(&self, json: &str) -> bool {
        json.parse::<f64>().is_ok_and(|value| self.numbers.iter().any(|it| it.parse() == Ok(value)))
    }

    /// Whether the sources have a number, or at least half of the words of a string.
    pub fn supports(&self, scalar: &Json) -> bool {
        match scalar {
            Json::Number(number) => self.has_number(number.as_str()),
            Json::String(text) if self.holds(text, true) => true,
            Json::String(text) => {
                let own = stems(text);
                !own.is_empty() && 2 * own.intersection(&self.stems).count() >= own.len()
            }
            _ => false,
        }
    }

    pub fn has_once(&self, word: &str) -> bool {
        spans(&self.text).into_iter().filter(|span| self.text[span.clone()] == *word).count() == 1
    }

    pub fn mentions(&self, stem: &str) -> bool {
        self.stems.contains(stem)
    }

    /// Whether `arguments` take something from the sources that none of the `earlier` ones has, and
    /// make up no more values than they take.
    pub fn is_new(&self, tool: &Tool, arguments: &Json, earlier: &[&Json]) -> bool {
        let (supported, made_up) = self.changes(arguments, earlier);
        let spent = &value_stems(earlier) | &stems(&[tool.name(), FILLERS].join(" "));
        // "Urban design" after "garden design" has no word of its own in the sources.
        let is_fresh = |scalar: &&Json| match scalar {
            Json::String(text) if !text.contains(char::is_numeric) => {
                let own = stems(text);
                own.is_empty() || own.difference(&spent).any(|stem| self.mentions(stem))
            }
            _ => true,
        };
        supported.iter().any(is_fresh) && supported.len() >= made_up
    }

    /// Of the scalars that no `earlier` arguments have, those that are supported, and how many are not.
    pub fn changes<'a>(&self, arguments: &'a Json, earlier: &[&Json]) -> (Vec<&'a Json>, usize) {
        let known = Vec::from_iter(earlier.iter().flat_map(|it| scalars(it)));
        let changed = scalars(arguments).into_iter().filter(|it| !known.contains(it));
        let (supported, made_up): (Vec<_>, Vec<_>) = changed.partition(|it| self.supports(it));
        (supported, made_up.len())
    }
}

/// The strings and numbers in a value.
pub fn scalars(value: &Json) -> Vec<&Json> {
    match value {
        Json::String(_) | Json::Number(_) => vec![value],
        Json::Array(items) => items.iter().flat_map(scalars).collect(),
        Json::Object(members) => members.iter().flat_map(|(_, value)| scalars(value)).collect(),
        _ => Vec::new(),
    }
}

/// The stems of the strings and numbers in some values.
pub fn value_stems(values: &[&Json]) -> HashSet<String> {
    let scalars = values.iter().flat_map(|value| scalars(value));
    scalars
        .flat_map(
            |it| if let Json::String(text) = it { stems(text) } else { stems(&it.to_string()) },
        )
        .collect()
}
