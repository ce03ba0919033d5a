//! Walks a value beside a grammar's tables, and lists what each string and number claims.
//!
//! The value need not be valid. Where several shapes could hold a part, those that fit it are kept,
//! or all if none does, and the part needs only the evidence that the most lenient one asks for.

use needle_runtime::Json;
use needle_runtime::internal::{
    Decimal, Kind, Machine, Object, ShapeId, TextId, TextKind, ValueId, push_key,
};

/// One string or number of a value.
pub(super) struct Claim<'a> {
    pub path: String,
    pub text: &'a str,
    pub sort: Sort,
    /// It need not stand in a source.
    pub is_open: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Number,
    /// A number under a key that says that it is a year.
    Year,
    Text(TextKind),
}

/// `machine` has no programs.
pub(super) fn claims<'a>(machine: &Machine, root: ValueId, value: &'a Json) -> Vec<Claim<'a>> {
    let mut walk = Walk { machine, path: String::new(), claims: Vec::new() };
    walk.value(value, &[root], "");
    walk.claims
}

struct Walk<'m, 'a> {
    machine: &'m Machine,
    path: String,
    claims: Vec<Claim<'a>>,
}

/// `year`, `birthYear` or `year_built`, but neither `years` nor `pay_per_year`.
fn names_a_year(key: &str) -> bool {
    let mut spaced = String::new();
    for (char, before) in key.chars().zip(" ".chars().chain(key.chars())) {
        spaced.extend((char.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.extend(char.to_lowercase());
    }
    let words: Vec<_> = spaced.split(|it: char| !it.is_alphanumeric()).collect();
    match words[..] {
        [.., "per" | "a" | "each" | "this" | "last" | "next", "year"] => false,
        [.., "year"] => true,
        ["year", "of", ..] => true,
        ["year", word] => word.ends_with("ed") || matches!(word, "built" | "born" | "made"),
        _ => false,
    }
}

impl<'a> Walk<'_, 'a> {
    fn value(&mut self, json: &'a Json, places: &[ValueId], key: &str) {
        let machine = self.machine;
        let mut shapes: Vec<_> = self.shapes(json, places).collect();
        shapes.sort_unstable_by_key(|shape| shape.index());
        shapes.dedup();
        let fitting: Vec<_> = shapes.iter().copied().filter(|&it| self.fits(json, it, 1)).collect();
        let indices =
            if fitting.is_empty() { &shapes } else { &fitting }.iter().map(|it| it.index());
        let outer = self.path.len();
        match json {
            Json::Null | Json::Bool(_) => {}
            Json::String(text) if text.trim().is_empty() => {}
            Json::String(text) => {
                let mut kinds = indices.map(|it| machine.texts[it].kind());
                let first = kinds.next().unwrap_or_default();
                let kind = if kinds.all(|it| it == first) { first } else { TextKind::Plain };
                let is_open = fitting.iter().any(|it| machine.texts[it.index()].open == 1);
                self.claims.push(Claim {
                    path: self.path.clone(),
                    text,
                    sort: Sort::Text(kind),
                    is_open,
                });
            }
            Json::Number(number) => {
                let is_year = number.to_i64().is_some() && names_a_year(key);
                let sort = if is_year { Sort::Year } else { Sort::Number };
                let is_open = fitting.iter().any(|it| machine.numbers[it.index()].open == 1);
                self.claims.push(Claim {
                    path: self.path.clone(),
                    text: number.as_str(),
                    sort,
                    is_open,
                });
            }
            Json::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    let places: Vec<_> =
                        indices.clone().flat_map(|it| self.item(it, index)).collect();
                    self.path += &format!("[{index}]");
                    self.value(item, &places, "");
                    self.path.truncate(outer);
                }
            }
            Json::Object(members) => {
                for (key, member) in members {
                    let objects = indices.clone().map(|it| &machine.objects[it]);
                    let places: Vec<_> = objects.flat_map(|it| self.member(it, key)).collect();
                    push_key(&mut self.path, key);
                    self.value(member, &places, key);
                    self.path.truncate(outer);
                }
            }
        }
    }

    /// The shapes of the same JSON type as `json`.
    fn shapes(&self, json: &Json, places: &[ValueId]) -> impl Iterator<Item = ShapeId> {
        let shapes = places.iter().flat_map(|&place| self.machine.shapes_of(place)).copied();
        shapes.filter(move |&shape| match json {
            Json::Null => shape == ShapeId::NULL,
            Json::Bool(truth) => shape == if *truth { ShapeId::TRUE } else { ShapeId::FALSE },
            Json::Number(_) => shape.kind() == Kind::Number,
            Json::String(_) => shape.kind() == Kind::Text,
            Json::Array(_) => shape.kind() == Kind::Array,
            Json::Object(_) => shape.kind() == Kind::Object,
        })
    }

    /// Whether `json` could be of `shape`, looking `depth` levels into it: far enough to see a tag.
    fn fits(&self, json: &Json, shape: ShapeId, depth: u32) -> bool {
        let (machine, index) = (self.machine, shape.index());
        let holds = |places: &[ValueId], part: &Json| {
            matches!(part, Json::Null)
                || self.shapes(part, places).any(|it| self.fits(part, it, depth - 1))
        };
        match json {
            Json::String(text) => machine.text_allows(TextId(index as u32), text),
            Json::Number(number) => {
                Decimal::parse_truncated(number.as_str()).is_some_and(|(value, _)| {
                    machine.numbers[index].ranges.of(&machine.ranges).iter().any(|range| {
                        range.min.get().is_none_or(|min| min.value <= value)
                            && range.max.get().is_none_or(|max| value <= max.value)
                    })
                })
            }
            Json::Array(items) if depth > 0 => {
                items.iter().enumerate().all(|(at, item)| holds(&self.item(index, at), item))
            }
            Json::Object(members) if depth > 0 => {
                let object = &machine.objects[index];
                let declared = object.members.of(&machine.members);
                let present = members.iter().filter_map(|(key, _)| machine.member(object, key));
                present.filter(|&it| declared[it].required == 1).count()
                    == declared.iter().filter(|it| it.required == 1).count()
                    && members.iter().all(|(key, member)| holds(&self.member(object, key), member))
            }
            _ => true,
        }
    }

    fn item(&self, array: usize, index: usize) -> [ValueId; 2] {
        let array = &self.machine.arrays[array];
        let fixed = array.prefix.of(&self.machine.items).get(index);
        fixed.map_or([array.rest, array.hit], |&item| [item, ValueId::NEVER])
    }

    fn member(&self, object: &Object, key: &str) -> Vec<ValueId> {
        let machine = self.machine;
        if let Some(index) = machine.member(object, key) {
            return vec![object.members.of(&machine.members)[index].value];
        }
        let extras = object.extras.of(&machine.extras).iter();
        extras.filter(|extra| machine.text_allows(extra.keys, key)).map(|it| it.value).collect()
    }
}
