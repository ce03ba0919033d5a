//! An enum or a flag as a question about a text, and what the text's own words say to it.

use super::description::{Choice, Document, choices, has_type};
use crate::Json;
use crate::words::{spaced, spans};

/// An enum with more values is written like any string.
const MAX_CHOICES: usize = 32;

/// The `t` is that of "isn't".
const DENIALS: [&str; 7] = ["no", "not", "non", "never", "without", "false", "t"];
/// These may stand between a denial and what it denies.
const LINKS: [&str; 7] = ["a", "an", "any", "is", "are", "been", "yet"];

pub struct Question<'a> {
    key: &'a str,
    is_root: bool,
    is_list: bool,
    pub choices: Vec<Choice<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Statement {
    /// The text has the words of some value, or of a flag's key.
    Stated,
    /// It has those of a flag's key only as in "no parking" or "Parking: no".
    Denied,
    Implied,
}

impl<'a> Question<'a> {
    /// `None` unless the value at `path` must be one of a few strings or booleans. A list's first
    /// item stands for all.
    pub fn at(document: Document<'a>, path: &str) -> Option<Question<'a>> {
        let list = path.strip_suffix("[0]");
        let (path, is_list) = (list.unwrap_or(path), list.is_some());
        let fields = document.fields_at(path, false);
        let values =
            fields.iter().flat_map(|it| if is_list { document.items(it.1) } else { vec![it.1] });
        let values = Vec::from_iter(values);
        let parts = Vec::from_iter(values.iter().flat_map(|it| document.parts(it, false)));
        let flags: &[_] = &[(&Json::Bool(true), None), (&Json::Bool(false), None)];
        let flags = if has_type(&parts, "boolean") { flags } else { &[] };
        let mut all = Vec::<Choice<'_>>::new();
        for choice in choices(&parts).into_iter().chain(flags.iter().copied()) {
            match all.iter_mut().find(|known| known.0 == choice.0) {
                Some(known) => known.1 = known.1.or(choice.1),
                None => all.push(choice),
            }
        }
        let is_closed = values.iter().all(|it| document.is_closed(it));
        let is_fit = is_closed && is_askable(&all) && (flags.is_empty() || !is_list);
        let key = fields.first().filter(|_| is_fit)?.0;
        Some(Question { key, is_root: path.is_empty(), is_list, choices: all })
    }

    pub fn statement(&self, text: &str) -> Statement {
        let (words, mut statement) = (spans(text), Statement::Implied);
        let is = |word: usize, name: &str| text[words[word].clone()].to_lowercase() == name;
        let is_among = |word: usize, list: &[&str]| list.iter().any(|name| is(word, name));
        let gap =
            |word: usize| text[words[word - 1].end..words[word].start].trim_matches([' ', '\t']);
        for (value, _) in &self.choices {
            let name = if let Json::String(name) = value { spaced(name) } else { self.property() };
            let name = name.to_lowercase();
            let name = Vec::from_iter(name.split(' '));
            let starts = 0..(words.len() + 1).saturating_sub(name.len());
            for start in starts.filter(|&at| (at..).zip(&name).all(|(at, word)| is(at, word))) {
                let before = (0..start).rev().take_while(|&at| ["", "-"].contains(&gap(at + 1)));
                let after = start + name.len()..words.len();
                let after = after.take_while(|&at| ["", ":", "?", "="].contains(&gap(at)));
                let [before, after] =
                    [Vec::from_iter(before.take(4)), Vec::from_iter(after.take(4))].map(|near| {
                        near.into_iter()
                            .find(|&at| !is_among(at, &LINKS))
                            .filter(|&at| is_among(at, &DENIALS))
                    });
                // A bare "no" that follows starts the next point, as in "parking no pets".
                let is_denied = before.is_some()
                    || after.is_some_and(|at| !(is(at, "no") && gap(at).is_empty()));
                if !(is_denied && matches!(value, Json::Bool(_))) {
                    return Statement::Stated;
                }
                statement = Statement::Denied;
            }
        }
        statement
    }

    /// The start of an answer that has only this value, and what then stands before the value.
    pub fn lead(&self) -> (String, String) {
        let bracket = if self.is_list { "[" } else { "" };
        match self.is_root {
            true => (String::new(), bracket.into()),
            false => (format!("{{{}:", Json::from(self.key)), format!(" {bracket}")),
        }
    }

    /// "The topic is billing", or "It is not urgent".
    pub fn claim(&self, (value, about): Choice<'_>) -> String {
        let about = about.map_or(String::new(), |about| format!(" ({about})"));
        match value {
            Json::String(name) => format!("The {} is {}{about}", spaced(self.key), spaced(name)),
            Json::Bool(has) if spaced(self.key).starts_with("has ") => {
                format!("It has {}{}{about}", if *has { "" } else { "no " }, self.property())
            }
            Json::Bool(true) => format!("It is {}{about}", self.property()),
            _ => format!("It is not {}{about}", self.property()),
        }
    }

    /// What a flag's key says that the record is or has.
    fn property(&self) -> String {
        let words = spaced(self.key);
        words.strip_prefix("is ").or(words.strip_prefix("has ")).unwrap_or(&words).into()
    }
}

pub fn is_askable(choices: &[Choice<'_>]) -> bool {
    choices.len() <= MAX_CHOICES
        && choices.iter().all(|it| matches!(it.0, Json::String(_) | Json::Bool(_)))
}
