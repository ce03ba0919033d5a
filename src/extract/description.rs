//! Reads what a schema says in words: its fields, their descriptions and their choices.

use std::collections::HashSet;
use std::ptr;

use percent_encoding::percent_decode_str;

use crate::Json;
use crate::internal::push_key;

/// The most schemas that are read for one value, and the most choices.
const MAX_PARTS: usize = 200;

/// A whole schema, whose references are JSON pointers.
#[derive(Clone, Copy)]
pub struct Document<'a>(pub &'a Json);

/// A value that is listed, and what it means if the schema says.
pub type Choice<'a> = (&'a Json, Option<&'a str>);

impl<'a> Document<'a> {
    /// A schema, and all that it refers to or combines. With `items`, also those of its items.
    pub fn parts(self, schema: &'a Json, items: bool) -> Vec<&'a Json> {
        let (mut parts, mut pending) = (Vec::<&Json>::new(), vec![schema]);
        while let Some(part) = pending.pop() {
            if parts.len() < MAX_PARTS && !parts.iter().any(|known| ptr::eq(*known, part)) {
                parts.push(part);
                let keys =
                    ["allOf", "anyOf", "oneOf", "prefixItems", "items", "additionalProperties"];
                let keys = &keys[..if items { keys.len() } else { 3 }];
                pending.extend(keys.iter().flat_map(|key| list(part, key)).rev());
                pending.extend(self.target(part));
            }
        }
        parts
    }

    /// Resolves the `$ref` of `schema`.
    pub fn target(self, schema: &Json) -> Option<&'a Json> {
        let pointer = string(schema, "$ref")?.strip_prefix('#')?;
        let pointer = percent_decode_str(pointer).decode_utf8().ok()?;
        pointer.split('/').skip(1).try_fold(self.0, |at, step| match at {
            Json::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => at.get(&step.replace("~1", "/").replace("~0", "~")),
        })
    }

    /// Without what it says of single choices.
    pub fn description(self, schema: &'a Json) -> Option<&'a str> {
        let parts = self.parts(schema, false).into_iter();
        let described = parts.filter(|part| part.get("const").is_none());
        described.map(|part| sections(part).0).find(|about| !about.is_empty())
    }

    /// The key and the schema of the field at `path`, in each variant that has it. The root's key
    /// is its title. With `items`, a path that has no indices also leads through lists.
    pub fn fields_at(self, path: &str, items: bool) -> Vec<(&'a str, &'a Json)> {
        let mut pending = vec![(String::new(), string(self.0, "title").unwrap_or("kind"), self.0)];
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        while let Some((own, key, schema)) = pending.pop() {
            if own == path {
                found.push((key, schema));
                continue;
            }
            for (key, field) in self.parts(schema, items).into_iter().flat_map(properties) {
                let mut next = own.clone();
                push_key(&mut next, key);
                if path.starts_with(&next) && seen.insert((next.len(), ptr::from_ref(field))) {
                    pending.push((next, key, field));
                }
            }
        }
        found
    }

    /// The schemas of all of a list's items. A tuple has none.
    pub fn items(self, schema: &'a Json) -> Vec<&'a Json> {
        let parts = self.parts(schema, false).into_iter();
        let lists = parts.filter(|part| part.get("prefixItems").is_none());
        lists
            .filter_map(|part| part.get("items"))
            .filter(|it| matches!(it, Json::Object(_)))
            .collect()
    }

    /// Whether a schema allows nothing but listed values, booleans and null.
    pub fn is_closed(self, schema: &'a Json) -> bool {
        let parts = self.parts(schema, false);
        let mut closed = Vec::<&Json>::new();
        // Each part comes before those that it is made of.
        for &part in parts.iter().rev() {
            let is_closed = |other: &Json| closed.iter().any(|known| ptr::eq(*known, other));
            let are_closed = |list: &[Json]| !list.is_empty() && list.iter().all(is_closed);
            let types = Vec::from_iter(types(part));
            if part.get("enum").or(part.get("const")).is_some()
                || !types.is_empty() && types.iter().all(|it| ["boolean", "null"].contains(it))
                || self.target(part).into_iter().chain(list(part, "allOf")).any(is_closed)
                || are_closed(list(part, "anyOf"))
                || are_closed(list(part, "oneOf"))
            {
                closed.push(part);
            }
        }
        parts.len() < MAX_PARTS && closed.last().is_some_and(|last| ptr::eq(*last, schema))
    }
}

/// The values that some schemas list, but for null.
pub fn choices<'a>(parts: &[&'a Json]) -> Vec<Choice<'a>> {
    let choices = parts.iter().flat_map(|part| {
        let (about, meanings) = sections(part);
        let meaning = move |value| meanings.iter().find(|it| it.0 == value).map(|it| it.1);
        let own = part.get("const").map(|value| (value, Some(about).filter(|it| !it.is_empty())));
        list(part, "enum").iter().map(move |value| (value, meaning(value))).chain(own)
    });
    choices.filter(|choice| *choice.0 != Json::Null).take(MAX_PARTS).collect()
}

/// A description, cut at each line that starts with a choice and a colon. So a derived enum lists its
/// variants' doc comments.
fn sections(schema: &Json) -> (&str, Vec<(&Json, &str)>) {
    let mut rest = string(schema, "description").unwrap_or("");
    let mut meanings = Vec::new();
    let starts = rest.rmatch_indices('\n').map(|(at, _)| at + 1).chain([0]).take(MAX_PARTS);
    for start in starts {
        let Some((name, meaning)) = rest[start..].split_once(": ") else { continue };
        if let Some(value) = list(schema, "enum").iter().find(|it| text(it) == Some(name)) {
            meanings.push((value, meaning.trim()));
            rest = &rest[..start];
        }
    }
    (rest.trim(), meanings)
}

pub fn has_type(parts: &[&Json], name: &str) -> bool {
    parts.iter().any(|part| types(part).any(|it| it == name))
}

/// Whether a schema is marked as needing no evidence.
pub fn is_free(schema: &Json) -> bool {
    schema.get("x-needle").and_then(|it| it.get("free")) == Some(&Json::Bool(true))
}

pub fn properties(schema: &Json) -> &[(String, Json)] {
    if let Some(Json::Object(members)) = schema.get("properties") { members } else { &[] }
}

pub fn string<'a>(schema: &'a Json, key: &str) -> Option<&'a str> {
    schema.get(key).and_then(text)
}

pub fn types(schema: &Json) -> impl Iterator<Item = &str> {
    string(schema, "type").into_iter().chain(list(schema, "type").iter().filter_map(text))
}

fn text(value: &Json) -> Option<&str> {
    if let Json::String(text) = value { Some(text) } else { None }
}

pub fn list<'a>(schema: &'a Json, key: &str) -> &'a [Json] {
    match schema.get(key) {
        Some(Json::Array(items)) => items,
        Some(one @ Json::Object(_)) => std::slice::from_ref(one),
        _ => &[],
    }
}
