//! Reads the schemas that the root can reach into a [`Graph`].
//!
//! A keyword at fault becomes a problem and constrains nothing, so that reading goes on and finds
//! the other faults too. Definitions that nothing refers to are never looked at.

mod containers;
mod dialect;
mod references;
mod scalars;

use std::collections::HashMap;

use indexmap::IndexSet;
use referencing::{Uri, unescape_segment};
use serde_json::{Map, Value};

use super::documents::{Documents, Link};
use super::graph::{Formula, Graph, Literal, Site, Test, Type, Unevaluated};
use super::json::join;
use crate::automaton::MAX_PATTERN_STATES;
use crate::form::{About, Marks, StringShape};
use crate::problem::{Problem, ProblemKind};
use dialect::Dialect;
pub(super) use dialect::{constrains, is_annotation, is_constraint};
use references::{Anchors, Failure, Place, References};

const MAX_NODES: usize = 1_000_000;
const MAX_POINTER_BYTES: usize = 256 << 20;
/// Each pattern has limits of its own, but a short schema can hold many that come close.
const MAX_PATTERN_RANGES: usize = 8_000_000;

pub(super) struct Reading {
    pub graph: Graph,
    pub root: Literal,
    pub problems: Vec<Problem>,
    pub notes: Vec<String>,
    pub links: Vec<Link>,
    /// Documents to load before reading again.
    pub wanted: IndexSet<Uri<String>>,
}

pub(super) fn read(documents: &Documents, assert_formats: bool) -> Reading {
    let graph = Graph::new(documents.loaded.iter().map(|it| it.name.clone()).collect());
    let mut reader = Reader {
        documents,
        assert_formats,
        references: References::new(documents),
        graph,
        known: HashMap::new(),
        queue: Default::default(),
        patterns: HashMap::new(),
        pattern_states: 0,
        pattern_ranges: 0,
        pointer_bytes: 0,
        problems: Vec::new(),
        notes: Default::default(),
        links: Vec::new(),
        wanted: IndexSet::new(),
    };
    let place = reader.references.root();
    let root = reader.enqueue(place);
    if let Some(key) = dialect::foreign_member(&documents.loaded[0].value) {
        let note = format!(
            "{key:?} is no schema keyword and nothing here constrains a value, so any JSON is allowed"
        );
        reader.note(root, note);
    }
    while let Some((literal, place)) = reader.queue.pop_front() {
        let parts = reader.schema(literal, &place);
        reader.graph.set(literal, Formula::All(parts));
        if let Some(kind) = reader.passed_limit() {
            reader.problems.push(reader.graph.problem(root, kind));
            break;
        }
    }
    let Reader { graph, problems, notes, links, wanted, .. } = reader;
    let notes = notes.into_iter().map(|(note, place)| format!("{place}: {note}")).collect();
    Reading { graph, root, problems, notes, links, wanted }
}

struct Reader<'d> {
    documents: &'d Documents<'d>,
    assert_formats: bool,
    references: References<'d>,
    graph: Graph,
    /// A schema is read once for each meaning that its dynamic references can have.
    known: HashMap<(*const Value, Anchors<'d>), Literal>,
    queue: std::collections::VecDeque<(Literal, Place<'d>)>,
    patterns: HashMap<&'d str, Result<StringShape, ProblemKind>>,
    pattern_states: usize,
    pattern_ranges: usize,
    pointer_bytes: usize,
    problems: Vec<Problem>,
    /// Each note, with the first place that it is about.
    notes: indexmap::IndexMap<String, String>,
    links: Vec<Link>,
    wanted: IndexSet<Uri<String>>,
}

impl Reader<'_> {
    fn passed_limit(&self) -> Option<ProblemKind> {
        let counts = [
            ("subschemas and keywords", self.graph.len(), MAX_NODES),
            ("bytes of JSON pointers", self.pointer_bytes, MAX_POINTER_BYTES),
            ("states for patterns and formats", self.pattern_states, MAX_PATTERN_STATES),
            ("character ranges in patterns", self.pattern_ranges, MAX_PATTERN_RANGES),
        ];
        let (what, _, limit) = counts.into_iter().find(|(_, count, limit)| count > limit)?;
        Some(ProblemKind::TooLarge { what, limit })
    }
}

/// One keyword of one schema.
#[derive(Clone, Copy)]
struct Keyword<'d, 'p> {
    name: &'static str,
    value: &'d Value,
    siblings: &'d Map<String, Value>,
    place: &'p Place<'d>,
    schema: Literal,
}

impl Keyword<'_, '_> {
    /// Another keyword of the same schema, if the schema and its dialect have it.
    fn sibling(self, key: &str) -> Option<Self> {
        let value = self.siblings.get(key)?;
        let (name, since) = dialect::keyword(key)?;
        (since <= self.place.scope.dialect).then_some(Self { name, value, ..self })
    }
}

/// What a keyword demands: all of these.
type Demands = Result<Vec<Literal>, ProblemKind>;

fn malformed(expected: &'static str) -> ProblemKind {
    ProblemKind::Malformed { expected }
}

impl<'d> Reader<'d> {
    fn enqueue(&mut self, place: Place<'d>) -> Literal {
        let key = (std::ptr::from_ref(place.value), place.scope.anchors.clone());
        if let Some(&literal) = self.known.get(&key) {
            return literal;
        }
        let document = place.scope.document;
        let text = |key| place.value[key].as_str().map(str::to_owned);
        let prefix = if document == 0 { &*self.documents.tool.pointer } else { "" };
        let about = About {
            pointer: [prefix, &place.pointer].concat(),
            name: text("title").or_else(|| self.definition_name(&place)),
            description: text("description"),
            pattern: text("pattern"),
            format: text("format"),
            default: place.value.get("default").map(|it| self.documents.spellings.write(it)),
        };
        self.pointer_bytes += about.pointer.len();
        self.graph.sites.push(Site { document, about });
        let literal = self.graph.add(self.graph.sites.len() - 1, "", Formula::All(Vec::new()));
        self.known.insert(key, literal);
        self.queue.push_back((literal, place));
        literal
    }

    fn definition_name(&self, place: &Place) -> Option<String> {
        let Some((outer, key)) = place.pointer.rsplit_once('/') else {
            let document = &self.documents.loaded[place.scope.document];
            let file = std::path::Path::new(document.name.as_ref()?).file_name()?.to_str()?;
            let stem = file.split('.').next().filter(|_| place.scope.document > 0);
            return stem.map(str::to_owned);
        };
        let is_definition =
            ["/$defs", "/definitions", "/schemas"].iter().any(|it| outer.ends_with(it));
        is_definition.then(|| unescape_segment(key).into_owned())
    }

    /// The keyword's value as a schema.
    fn child(&mut self, keyword: Keyword<'d, '_>) -> Literal {
        self.nested(keyword, None, keyword.value)
    }

    /// The schema `value`, found under `key` in the keyword's value.
    fn nested(&mut self, keyword: Keyword<'d, '_>, key: Option<&str>, value: &'d Value) -> Literal {
        if self.pointer_bytes > MAX_POINTER_BYTES {
            return Literal::TRUE;
        }
        let mut pointer = join(&keyword.place.pointer, keyword.name);
        if let Some(key) = key {
            pointer = join(&pointer, key);
        }
        let scope = self.references.descend(&keyword.place.scope, value);
        self.enqueue(Place { value, pointer, scope })
    }

    fn children(&mut self, keyword: Keyword<'d, '_>) -> Demands {
        let items = keyword.value.as_array().ok_or(malformed("an array of schemas"))?;
        let items = items.iter().enumerate();
        Ok(items.map(|(at, item)| self.nested(keyword, Some(&at.to_string()), item)).collect())
    }

    fn add(&mut self, keyword: Keyword, formula: Formula) -> Literal {
        self.graph.add(self.graph[keyword.schema].site, keyword.name, formula)
    }

    fn test(&mut self, keyword: Keyword, test: Test) -> Literal {
        self.add(keyword, Formula::Test(test))
    }

    /// The result, or a default after noting the problem.
    fn report<T: Default>(&mut self, keyword: Keyword, result: Result<T, ProblemKind>) -> T {
        result.unwrap_or_else(|kind| {
            let site = self.graph[keyword.schema].site;
            self.problems.push(self.graph.problem_at(site, keyword.name, kind));
            T::default()
        })
    }

    fn note(&mut self, schema: Literal, note: String) {
        let Site { document, about } = &self.graph.sites[self.graph[schema].site];
        let file = self.graph.files[*document].as_deref().unwrap_or_default();
        self.notes.entry(note).or_insert_with(|| format!("{file}#{}", about.pointer));
    }

    fn schema(&mut self, schema: Literal, place: &Place<'d>) -> Vec<Literal> {
        let siblings = match place.value {
            Value::Object(siblings) => siblings,
            Value::Bool(true) => return Vec::new(),
            Value::Bool(false) => return vec![Literal::FALSE],
            _ => {
                self.problems.push(self.graph.problem(schema, malformed("an object or a boolean")));
                return Vec::new();
            }
        };
        let dialect = place.scope.dialect;
        let only_reference = dialect <= Dialect::Draft7 && siblings.contains_key("$ref");
        let mut parts = Vec::new();
        for (key, value) in siblings {
            let Some((name, since)) = dialect::keyword(key) else {
                if dialect == Dialect::Draft3
                    && ["extends", "disallow", "divisibleBy"].contains(&&**key)
                {
                    let kind = ProblemKind::Unsupported("it belongs to draft 3".to_owned());
                    self.problems.push(self.graph.problem_at(self.graph[schema].site, key, kind));
                } else if dialect::UNENFORCED.contains(&&**key) {
                    self.note(schema, format!("`{key}` is not enforced"));
                }
                continue;
            };
            if since > dialect {
                self.note(
                    schema,
                    format!("`{name}` has no effect in the draft that `$schema` names"),
                );
            } else if only_reference && name != "$ref" {
                self.note(schema, format!("`{name}` has no effect beside `$ref` up to draft 7"));
            } else {
                let keyword = Keyword { name, value, siblings, place, schema };
                let demands = self.keyword(keyword);
                parts.extend(self.report(keyword, demands));
            }
        }
        parts.extend(self.marks(schema, place.value));
        // The type rules out most, and so goes first. Otherwise this order is that of the keys.
        parts.sort_by_key(|&part| match self.graph[part].keyword {
            "type" => 0,
            // A format that is known only in part has to see the listed strings.
            "format" => 2,
            "unevaluatedItems" | "unevaluatedProperties" => 3,
            _ => 1,
        });
        parts
    }

    /// These are no constraints, so they hold in every draft, and beside a reference.
    fn marks(&mut self, schema: Literal, value: &Value) -> Option<Literal> {
        let site = self.graph[schema].site;
        let own = value.get("x-needle");
        let is_setting = |(key, value): (&String, &Value)| key == "free" && value.is_boolean();
        if own.is_some_and(|own| !own.as_object().is_some_and(|own| own.iter().all(is_setting))) {
            let kind = malformed(r#"{"free": true} or {"free": false}"#);
            self.problems.push(self.graph.problem_at(site, "x-needle", kind));
        }
        let marks = Marks {
            free: own.is_some_and(|own| own["free"] == true),
            ..value["format"].as_str().map(Marks::of_format).unwrap_or_default()
        };
        (marks != Marks::default())
            .then(|| self.graph.add(site, "x-needle", Formula::Test(Test::Mark(marks))))
    }

    fn keyword(&mut self, keyword: Keyword<'d, '_>) -> Demands {
        let formula = match keyword.name {
            "$ref" | "$dynamicRef" | "$recursiveRef" => return self.reference(keyword),
            "allOf" => return self.children(keyword),
            "not" => return Ok(vec![!self.child(keyword)]),
            "anyOf" => Formula::Any(self.children(keyword)?),
            "oneOf" => Formula::One(self.children(keyword)?),
            "if" => Formula::If(["if", "then", "else"].map(|key| {
                keyword.sibling(key).map_or(Literal::TRUE, |branch| self.child(branch))
            })),
            "unevaluatedItems" | "unevaluatedProperties" => {
                let (value, node) =
                    (self.child(keyword), self.add(keyword, Formula::All(Vec::new())));
                self.graph.unevaluated.push(Unevaluated { schema: keyword.schema, node, value });
                return Ok(vec![node]);
            }
            "type" => Formula::Test(Test::Type(scalars::types(keyword)?)),
            "const" => self.constants(keyword, std::slice::from_ref(keyword.value))?,
            "enum" => {
                self.constants(keyword, keyword.value.as_array().ok_or(malformed("an array"))?)?
            }
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
                return self.limit(keyword);
            }
            "multipleOf" => Formula::Test(self.multiple_of(keyword)?),
            "minLength" | "maxLength" => {
                Formula::Test(Test::Count(Type::String, self.count(keyword)?))
            }
            "minItems" | "maxItems" => {
                Formula::Test(Test::Count(Type::Array, self.count(keyword)?))
            }
            "minProperties" | "maxProperties" => {
                Formula::Test(Test::Count(Type::Object, self.count(keyword)?))
            }
            "pattern" => {
                Formula::Test(self.pattern(keyword.value.as_str().ok_or(malformed("a string"))?)?)
            }
            "format" => return self.format(keyword),
            "items" | "prefixItems" | "additionalItems" => return self.items(keyword),
            "contains" => Formula::Test(self.contains(keyword)),
            "uniqueItems" if keyword.value.as_bool().ok_or(malformed("a boolean"))? => {
                Formula::Test(Test::Unique)
            }
            "properties" | "required" => return self.members(keyword),
            "patternProperties" => return self.pattern_properties(keyword),
            "additionalProperties" => Formula::Test(self.additional_properties(keyword)),
            "propertyNames" => Formula::Test(self.property_names(keyword)),
            "dependencies" | "dependentRequired" | "dependentSchemas" => {
                return self.dependencies(keyword);
            }
            // These are read with the keyword that they modify.
            _ => return Ok(Vec::new()),
        };
        Ok(vec![self.add(keyword, formula)])
    }

    fn reference(&mut self, keyword: Keyword<'d, '_>) -> Demands {
        let reference = keyword.value.as_str().ok_or(malformed("a string"))?;
        match self.references.resolve(&keyword.place.scope, keyword.name, reference) {
            Ok(target) => {
                let is_plain = self.documents.loaded.len() == 1
                    && reference.strip_prefix('#') == Some(&target.pointer);
                if keyword.name == "$ref" && !is_plain {
                    let address = |place: &Place| (place.scope.document, place.pointer.clone());
                    self.links.push(Link { from: address(keyword.place), to: address(&target) });
                }
                Ok(vec![self.enqueue(target)])
            }
            Err(Failure::Wanted(uri)) => {
                self.wanted.insert(uri);
                Ok(Vec::new())
            }
            Err(Failure::Unresolved(reason)) => {
                Err(ProblemKind::Unresolved { reference: reference.to_owned(), reason })
            }
        }
    }
}
