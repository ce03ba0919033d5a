//! Writes a type's JSON Schema.
//!
//! A struct that is used once is written in place, which a model reads best. One that is used
//! again, by itself or by another, goes under `$defs`, so the text grows only as the types do.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::TypeId;

use hashbrown::{HashMap, HashSet};

use super::{NeedleTool, Rules};
use crate::read::Json;

/// A schema under construction. The default allows anything.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Schema {
    description: String,
    keywords: Vec<(String, Json)>,
}

impl Schema {
    pub fn of_type(name: &str) -> Self {
        Self::default().with("type", name.into())
    }

    /// A unit enum, from each variant's name and description.
    pub fn of_variants(description: &str, variants: &[(&str, &str)]) -> Self {
        let names = variants.iter().map(|&(name, _)| name.into()).collect();
        let mut schema = Self::of_type("string").among(names).described(description);
        // Beside an `enum` these cost a prompt far fewer tokens than a `const` schema for each.
        for (name, description) in variants.iter().filter(|(_, it)| !it.is_empty()) {
            schema.description = lines(&schema.description, &format!("{name}: {description}"));
        }
        schema
    }

    /// A union, which is written as its only schema if it has one.
    pub(super) fn any_of(schemas: Vec<Self>) -> Self {
        match <[Self; 1]>::try_from(schemas) {
            Ok([only]) => only,
            Err(schemas) => Self::default()
                .with("anyOf", Json::Array(schemas.into_iter().map(Json::from).collect())),
        }
    }

    #[must_use]
    pub fn with(mut self, keyword: &str, value: Json) -> Self {
        self.keywords.push((keyword.into(), value));
        self
    }

    pub(super) fn with_some(self, keyword: &str, value: Option<Json>) -> Self {
        value.into_iter().fold(self, |schema, value| schema.with(keyword, value))
    }

    /// Allows only `choices`, if there are any.
    pub(super) fn among(self, choices: Vec<Json>) -> Self {
        self.with_some("enum", (!choices.is_empty()).then_some(Json::Array(choices)))
    }

    pub(super) fn counted(self, keywords: [&str; 2], (min, max): (u32, Option<u32>)) -> Self {
        let number = |count: u32| Json::Number(i64::from(count).into());
        self.with_some(keywords[0], (min > 0).then(|| number(min)))
            .with_some(keywords[1], max.map(number))
    }

    /// Puts `description` before what the type says of itself.
    #[must_use]
    pub fn described(self, description: &str) -> Self {
        Self { description: lines(description, &self.description), ..self }
    }

    /// Adds the rules that are annotations and not constraints.
    pub(super) fn marked(self, rules: &Rules) -> Self {
        let free = || Json::Object([("free".into(), Json::Bool(true))].into());
        let is_marked = self.keywords.iter().any(|(keyword, _)| keyword == "x-needle");
        self.with_some("x-needle", (rules.free && !is_marked).then(free))
    }

    pub(super) fn or_null(mut self) -> Self {
        let null = Json::from("null");
        match self.keywords.first_mut().map(|(keyword, value)| (keyword.as_str(), value)) {
            None => self,
            Some(("type", Json::Array(names))) if names.contains(&null) => self,
            Some(("type", name)) if *name == null => self,
            Some(("type", name @ Json::String(_))) => {
                *name = Json::Array([name.clone(), null].into());
                for (keyword, value) in &mut self.keywords {
                    if let ("enum", Json::Array(choices)) = (keyword.as_str(), value) {
                        choices.push(Json::Null);
                    }
                }
                self
            }
            Some(_) => {
                let either = [Json::Object(self.keywords), Self::of_type("null").into()];
                Self::default()
                    .with("anyOf", Json::Array(either.into()))
                    .described(&self.description)
            }
        }
    }
}

fn lines(first: &str, second: &str) -> String {
    [first, second].join(if first.is_empty() || second.is_empty() { "" } else { "\n" })
}

impl From<Schema> for Json {
    fn from(Schema { description, mut keywords }: Schema) -> Self {
        if !description.is_empty() {
            keywords.insert(0, ("description".into(), Self::String(description)));
        }
        Self::Object(keywords)
    }
}

/// The named types of one schema.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Definitions {
    met: HashSet<TypeId>,
    /// The types that have been met twice, and their keys under `$defs`.
    shared: HashMap<TypeId, String>,
    written: Vec<(String, Json)>,
    /// What comes before a key in a reference.
    prefix: String,
    outermost: Option<(TypeId, &'static str)>,
}

impl Definitions {
    /// The schema that `describe` gives the type `T`, or a reference to it.
    pub fn named<T: 'static>(
        &mut self,
        name: &'static str,
        describe: &dyn Fn(&mut Self) -> Schema,
    ) -> Schema {
        self.define(TypeId::of::<T>(), name, describe)
    }

    fn define(
        &mut self,
        id: TypeId,
        name: &'static str,
        describe: &dyn Fn(&mut Self) -> Schema,
    ) -> Schema {
        self.outermost.get_or_insert((id, name));
        if self.met.insert(id) {
            let schema = describe(self);
            let Some(key) = self.shared.get(&id) else { return schema };
            self.written.push((key.clone(), schema.into()));
        } else if !self.shared.contains_key(&id) {
            self.shared.insert(id, self.free_key(name));
        }
        Schema::default().with("$ref", Json::String(format!("{}{}", self.prefix, self.shared[&id])))
    }

    /// A key that no other type has.
    fn free_key(&self, name: &str) -> String {
        let stem = plain_key(name);
        let mut key = stem.clone();
        for number in 2.. {
            if self.shared.values().all(|taken| *taken != key) {
                break;
            }
            key = format!("{stem}{number}");
        }
        key
    }
}

/// A name that needs no escape in a reference.
pub(super) fn plain_key(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// The schema of `T`, and those of the types that it refers to as `prefix` and a key.
#[cfg(feature = "schemars")]
pub(super) fn parts<T: NeedleTool>(prefix: &str) -> (Json, Vec<(String, Json)>) {
    parts_of(&|it| T::describe(it, Rules::NONE), Some(TypeId::of::<T>()), prefix)
}

type Describe<'a> = &'a dyn Fn(&mut Definitions) -> Schema;

/// The root has a title if it is the named type `own`.
fn parts_of(
    describe: Describe<'_>,
    own: Option<TypeId>,
    prefix: &str,
) -> (Json, Vec<(String, Json)>) {
    // The first pass only finds out which types are shared.
    let mut first = Definitions::default();
    describe(&mut first);
    let mut definitions =
        Definitions { shared: first.shared, prefix: prefix.into(), ..Definitions::default() };
    let mut root = Json::from(describe(&mut definitions));

    let title = definitions.outermost.filter(|(id, _)| Some(*id) == own);
    if let (Json::Object(keywords), Some((_, name))) = (&mut root, title) {
        keywords.insert(0, ("title".into(), name.into()));
    }
    (root, definitions.written)
}

pub(super) fn document<T: NeedleTool>() -> String {
    document_of(&|it| T::describe(it, Rules::NONE), Some(TypeId::of::<T>()))
}

pub(super) fn document_of(describe: Describe<'_>, own: Option<TypeId>) -> String {
    let (mut root, shared) = parts_of(describe, own, "#/$defs/");
    if let (Json::Object(keywords), false) = (&mut root, shared.is_empty()) {
        keywords.push(("$defs".into(), Json::Object(shared)));
    }
    root.to_string()
}
