//! Decides whether a schema is in the subset of JSON Schema that OpenAI's strict mode accepts.
//!
//! OpenAI answers HTTP 400 to `strict` with any other schema, so a keyword that its guide does not
//! list rules `strict` out. No object is closed and no property is made required to meet the subset.

use std::collections::HashSet;

use crate::Json;
use crate::remote::{list, object, string};

const MAX_DEPTH: usize = 10;
const MAX_PROPERTIES: usize = 5000;
const MAX_ENUM_VALUES: usize = 1000;
/// The total of all property names, definition names, and `enum` and `const` strings.
const MAX_LITERAL_BYTES: usize = 120_000;
/// An `enum` with more values than this is limited to `MAX_LARGE_ENUM_BYTES`.
const LARGE_ENUM_LEN: usize = 250;
const MAX_LARGE_ENUM_BYTES: usize = 15_000;
const FORMATS: [&str; 9] =
    ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
/// Lookarounds and Unicode classes.
const UNSUPPORTED_REGEX_SYNTAX: [&str; 5] = ["(?=", "(?!", "(?<", "\\p", "\\P"];

/// Returns `root` without the annotations that strict mode rejects, or `None` if it is outside the
/// subset.
pub(super) fn convert_to_strict(root: &Json) -> Option<Json> {
    if string(root, "type") != Some("object") {
        return None;
    }
    let mut totals = Totals::default();
    let converted = totals.convert_schema(root, 0)?;
    let is_within_limits = totals.property_count <= MAX_PROPERTIES
        && totals.enum_value_count <= MAX_ENUM_VALUES
        && totals.literal_bytes <= MAX_LITERAL_BYTES;
    is_within_limits.then_some(converted)
}

/// The quantities that strict mode limits over a whole schema.
#[derive(Default)]
struct Totals {
    property_count: usize,
    enum_value_count: usize,
    literal_bytes: usize,
}

impl Totals {
    /// `depth` is the number of objects and arrays around `schema`.
    fn convert_schema(&mut self, schema: &Json, depth: usize) -> Option<Json> {
        let Json::Object(keywords) = schema else { return None };
        let kind = ["$ref", "anyOf", "type"].into_iter().find(|key| schema.get(key).is_some())?;
        let (is_object, is_array) = (has_type(schema, "object"), has_type(schema, "array"));
        if (is_object && !is_closed_and_required(schema))
            || (is_array && schema.get("items").is_none())
            || ((is_object || is_array) && depth >= MAX_DEPTH)
        {
            return None;
        }
        let mut converted = Vec::new();
        for (keyword, value) in keywords {
            let value = match (keyword.as_str(), value) {
                ("title" | "description" | "default", _) => value.clone(),
                ("$schema", _) if depth == 0 => value.clone(),
                ("$id" | "$schema" | "$comment" | "examples" | "deprecated", _) => continue,
                ("readOnly" | "writeOnly", _) => continue,
                _ if keyword.starts_with("x-") => continue,
                ("$ref", Json::String(target)) if is_top_level_reference(target) => value.clone(),
                ("anyOf", Json::Array(branches)) if kind == "anyOf" => {
                    let branches = branches.iter().map(|branch| self.convert_schema(branch, depth));
                    Json::Array(branches.collect::<Option<_>>()?)
                }
                _ if kind != "type" => return None,
                ("properties", Json::Object(properties)) if is_object => {
                    self.property_count += properties.len();
                    self.convert_named_schemas(properties, depth + 1)?
                }
                ("$defs" | "definitions", Json::Object(definitions)) if depth == 0 => {
                    self.convert_named_schemas(definitions, depth + 1)?
                }
                ("items", _) if is_array => self.convert_schema(value, depth + 1)?,
                _ => {
                    self.check_assertion(keyword, value, is_object)?;
                    value.clone()
                }
            };
            converted.push((keyword.clone(), value));
        }
        // A `$ref` may have no sibling, not even a description.
        if converted.len() > 1
            && let Some(member) = converted.iter_mut().find(|(keyword, _)| keyword == "$ref")
        {
            *member = ("anyOf".into(), Json::Array(vec![object([("$ref", member.1.clone())])]));
        }
        Some(Json::Object(converted))
    }

    fn convert_named_schemas(&mut self, members: &[(String, Json)], depth: usize) -> Option<Json> {
        let members = members.iter().map(|(name, schema)| {
            self.count_string(name)?;
            Some((name.clone(), self.convert_schema(schema, depth)?))
        });
        Some(Json::Object(members.collect::<Option<_>>()?))
    }

    /// Returns `None` for a keyword without subschemas that strict mode does not support.
    fn check_assertion(&mut self, keyword: &str, value: &Json, is_object: bool) -> Option<()> {
        let is_supported = match (keyword, value) {
            ("type", _) => true,
            ("required" | "additionalProperties", _) => is_object,
            ("const", _) => return self.count_literal(value),
            ("enum", Json::Array(values)) => {
                let previous_bytes = self.literal_bytes;
                self.enum_value_count += values.len();
                values.iter().try_for_each(|value| self.count_literal(value))?;
                values.len() <= LARGE_ENUM_LEN
                    || self.literal_bytes - previous_bytes <= MAX_LARGE_ENUM_BYTES
            }
            ("format", Json::String(format)) => FORMATS.contains(&format.as_str()),
            // Constrained decoders match a pattern against the whole string, JSON Schema anywhere.
            ("pattern", Json::String(pattern)) => {
                pattern.starts_with('^')
                    && pattern.ends_with('$')
                    && !UNSUPPORTED_REGEX_SYNTAX.iter().any(|syntax| pattern.contains(syntax))
            }
            (
                "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf"
                | "minItems" | "maxItems",
                Json::Number(_),
            ) => true,
            _ => false,
        };
        is_supported.then_some(())
    }

    fn count_literal(&mut self, value: &Json) -> Option<()> {
        match value {
            Json::String(text) => self.count_string(text),
            Json::Array(_) | Json::Object(_) => None,
            _ => Some(()),
        }
    }

    /// Returns `None` for a string that JSON must escape, which strict mode rejects in a literal.
    fn count_string(&mut self, text: &str) -> Option<()> {
        self.literal_bytes += text.len();
        (!text.contains(crate::remote::needs_json_escape)).then_some(())
    }
}

fn has_type(schema: &Json, name: &str) -> bool {
    string(schema, "type") == Some(name) || list(schema, "type").contains(&name.into())
}

fn is_closed_and_required(schema: &Json) -> bool {
    let Some(Json::Object(properties)) = schema.get("properties") else { return false };
    let required = list(schema, "required").iter().filter_map(|name| match name {
        Json::String(name) => Some(name),
        _ => None,
    });
    schema.get("additionalProperties") == Some(&Json::Bool(false))
        && required.collect::<HashSet<_>>() == properties.iter().map(|(name, _)| name).collect()
}

/// Strict mode resolves only the root and the root's own definitions.
fn is_top_level_reference(reference: &str) -> bool {
    let name = reference.strip_prefix("#/$defs/").or(reference.strip_prefix("#/definitions/"));
    reference == "#" || name.is_some_and(|name| !name.contains(['/', '~', '%']))
}
