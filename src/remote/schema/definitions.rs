//! Removes the definitions that no `$ref` reaches from the root.
//!
//! The compiler has bundled all referenced documents into the schema and rewritten each reference
//! as a JSON pointer. A schema with any other kind of reference is left whole.

use std::collections::{HashMap, HashSet};
use std::ptr;

use percent_encoding::percent_decode_str;

use crate::Json;

/// How a keyword's value contains subschemas.
enum KeywordKind {
    /// A subschema, or an array of them.
    Applicator,
    /// An object whose values are subschemas.
    NamedApplicator,
    /// Subschemas that apply only through a reference.
    Definitions,
    /// Instance data.
    Literal,
    Other,
}

fn classify_keyword(keyword: &str) -> KeywordKind {
    match keyword {
        "allOf"
        | "anyOf"
        | "oneOf"
        | "not"
        | "if"
        | "then"
        | "else"
        | "items"
        | "prefixItems"
        | "additionalItems"
        | "unevaluatedItems"
        | "contains"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "propertyNames"
        | "contentSchema" => KeywordKind::Applicator,
        "properties" | "patternProperties" | "dependentSchemas" | "dependencies" => {
            KeywordKind::NamedApplicator
        }
        "$defs" | "definitions" => KeywordKind::Definitions,
        "const" | "enum" | "default" | "examples" => KeywordKind::Literal,
        _ => KeywordKind::Other,
    }
}

pub(crate) fn remove_unused_definitions(root: &Json) -> Json {
    Reachability::compute(root).map_or_else(|| root.clone(), |nodes| nodes.copy_node(root))
}

/// Nodes are identified by address.
#[derive(Default)]
struct Reachability<'a> {
    /// The subschemas that can apply to an instance.
    schemas: HashSet<*const Json>,
    /// The nodes on the pointer of a followed reference, including its target.
    pointer_nodes: HashSet<*const Json>,
    /// Keeps pointer resolution linear in the size of the schema.
    member_indexes: HashMap<*const Json, HashMap<&'a str, &'a Json>>,
}

impl<'a> Reachability<'a> {
    /// Returns `None` if a reference is not a JSON pointer into `root`.
    fn compute(root: &'a Json) -> Option<Self> {
        let (mut reachability, mut pending) = (Self::default(), vec![root]);
        while let Some(schema) = pending.pop() {
            let is_new = reachability.schemas.insert(schema);
            let (true, Json::Object(keywords)) = (is_new, schema) else { continue };
            for (keyword, value) in keywords {
                match (keyword.as_str(), classify_keyword(keyword), value) {
                    ("$dynamicRef" | "$recursiveRef", ..) => return None,
                    ("$ref", _, Json::String(reference)) => {
                        pending.push(reachability.resolve_reference(root, reference)?);
                    }
                    (_, KeywordKind::Applicator, Json::Array(subschemas)) => {
                        pending.extend(subschemas);
                    }
                    (_, KeywordKind::Applicator, subschema) => pending.push(subschema),
                    (_, KeywordKind::NamedApplicator, Json::Object(members)) => {
                        pending.extend(members.iter().map(|(_, subschema)| subschema));
                    }
                    _ => {}
                }
            }
        }
        Some(reachability)
    }

    fn resolve_reference(&mut self, root: &'a Json, reference: &str) -> Option<&'a Json> {
        let pointer = percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?;
        let mut segments = pointer.split('/');
        // A fragment that starts otherwise is an anchor.
        segments.next().filter(|first| first.is_empty())?;
        segments.try_fold(root, |parent, segment| {
            let child = match parent {
                Json::Array(items) => items.get(segment.parse::<usize>().ok()?)?,
                Json::Object(members) => {
                    let index = self.member_indexes.entry(parent).or_insert_with(|| {
                        members.iter().map(|(key, value)| (key.as_str(), value)).collect()
                    });
                    *index.get(segment.replace("~1", "/").replace("~0", "~").as_str())?
                }
                _ => return None,
            };
            self.pointer_nodes.insert(child);
            Some(child)
        })
    }

    /// Copies a reachable schema, or else only the members of `node` that lead to one.
    fn copy_node(&self, node: &Json) -> Json {
        match node {
            Json::Array(items) => {
                Json::Array(items.iter().map(|item| self.copy_node(item)).collect())
            }
            Json::Object(members) => {
                let is_schema = self.schemas.contains(&ptr::from_ref(node));
                let members = members.iter().filter_map(|(key, value)| {
                    let is_needed = [&self.schemas, &self.pointer_nodes]
                        .iter()
                        .any(|nodes| nodes.contains(&ptr::from_ref(value)));
                    let copy = match (is_schema, classify_keyword(key)) {
                        (true, KeywordKind::Applicator | KeywordKind::NamedApplicator) => {
                            self.copy_node(value)
                        }
                        (true, KeywordKind::Literal) => value.clone(),
                        _ if is_needed => self.copy_node(value),
                        (true, KeywordKind::Other) => value.clone(),
                        _ => return None,
                    };
                    Some((key.clone(), copy))
                });
                Json::Object(members.collect())
            }
            scalar => scalar.clone(),
        }
    }
}
