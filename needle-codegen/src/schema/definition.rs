//! Validates the structure of a tool definition or a response format.
//!
//! JSON Schema ignores unknown members, and only the schema inside a definition is compiled. So a
//! misplaced or misspelled member would remove constraints with no error. Vendor metadata stays valid.

use serde_json::Value;

use super::json::{Spellings, join};
use super::read::{is_annotation, is_constraint};
use crate::problem::{Problem, ProblemKind};

/// The members that may contain the schema, by precedence.
pub(super) const SCHEMA_KEYS: [&str; 4] = ["parameters", "inputSchema", "input_schema", "schema"];

/// Members of a definition that contain objects or arrays and do not declare arguments.
const METADATA_KEYS: &[&[&str]] = &[
    &["annotations", "execution", "icons", "outputSchema", "securitySchemes"],
    &["allowed_callers", "cache_control", "input_examples", "output_schema"],
    &["metadata", "response", "responseJsonSchema", "returns", "tags"],
];

/// Keywords through which an object schema declares its members.
const DECLARING_KEYWORDS: [&str; 7] =
    ["properties", "patternProperties", "$ref", "$dynamicRef", "allOf", "anyOf", "oneOf"];

const JSON_TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

/// The parts of a definition.
#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    pub root: &'a Value,
    /// The member of `root` that contains `body`. Without one, `body` is `root`.
    pub wrapper_key: Option<&'static str>,
    pub body: &'a Value,
    /// The member of `body` that contains the schema.
    pub schema_key: Option<&'static str>,
    /// Whether the `type` of `root` is `function` or `json_schema`, and so is not a schema keyword.
    pub has_declared_type: bool,
}

impl Definition<'_> {
    pub fn build_schema_pointer(&self) -> String {
        self.wrapper_key.into_iter().chain(self.schema_key).flat_map(|key| ["/", key]).collect()
    }

    /// Returns a problem, with no `file`, for each member whose constraints would be discarded.
    pub fn find_problems(&self, spellings: &Spellings) -> Vec<Problem> {
        let schema = self.schema_key.map_or(&Value::Null, |key| &self.body[key]);
        let schema_json = spellings.write(schema);
        let schema_key = self.schema_key.unwrap_or("parameters");
        let schema_path =
            Vec::from_iter(self.wrapper_key.into_iter().chain([schema_key])).join(".");

        let mut problems = Vec::new();
        let wrapped_body = self.wrapper_key.map(|key| (join("", key), self.body));
        for (pointer, object) in [(String::new(), self.root)].into_iter().chain(wrapped_body) {
            for (key, value) in iter_members(object).filter(|(_, value)| !value.is_null()) {
                let is_definition_type = key == "type"
                    && (value == "function" || pointer.is_empty() && self.has_declared_type);
                let message = if is_constraint(key) && !is_definition_type {
                    format!(
                        "is outside the schema, where it has no effect; move it into `{schema_path}`"
                    )
                } else if SCHEMA_KEYS.contains(&key) && spellings.write(value) != schema_json {
                    format!("would be ignored; declare the schema only in `{schema_path}`")
                } else if schema.is_null()
                    && Some(key) != self.wrapper_key
                    && is_unknown_container(key, value)
                {
                    format!(
                        "is not a member of a tool definition, so the tool would have no \
                         arguments; declare them in `{schema_path}`, or set that to `{{}}`"
                    )
                } else {
                    continue;
                };
                problems.push(build_problem(&pointer, key, message));
            }
        }
        if schema_key != "schema" {
            let pointer = self.build_schema_pointer();
            problems.extend(find_misplaced_properties(schema).map(|key| {
                let message = format!(
                    "is not valid in the schema of a tool's arguments; declare each argument \
                     in `{schema_path}.properties`, or prefix an extension with `x-`"
                );
                build_problem(&pointer, key, message)
            }));
        }
        problems
    }
}

/// Returns the first member of a definition that could be a schema under a misspelled key.
pub(super) fn find_unknown_container(body: &Value) -> Option<&str> {
    iter_members(body).find(|(key, value)| is_unknown_container(key, value)).map(|(key, _)| key)
}

fn is_unknown_container(key: &str, value: &Value) -> bool {
    let is_known = is_extension(key)
        || is_annotation(key)
        || METADATA_KEYS.iter().any(|keys| keys.contains(&key));
    !is_known && is_nonempty_container(value)
}

/// Returns the members of an arguments schema that look like entries of its `properties`.
fn find_misplaced_properties(schema: &Value) -> impl Iterator<Item = &str> {
    let declares_members = DECLARING_KEYWORDS.iter().any(|&key| schema.get(key).is_some());
    let has_type = schema.get("type").is_some();
    let is_object_schema = !has_type || schema["type"] == "object";
    let is_misplaced = move |key: &str, value: &Value| match key {
        _ if is_extension(key) => false,
        "default" | "definitions" | "example" => false,
        // These are common argument names, and have no effect on an object.
        "items" | "contains" => is_object_schema && !declares_members && value.is_object(),
        _ if is_constraint(key) => false,
        _ if declares_members => JSON_TYPES.iter().any(|&name| value["type"] == name),
        _ if is_annotation(key) => value.is_object(),
        _ => !has_type || is_nonempty_container(value),
    };
    iter_members(schema).filter(move |(key, value)| is_misplaced(key, value)).map(|(key, _)| key)
}

fn is_extension(key: &str) -> bool {
    key.starts_with(['$', '_']) || key.starts_with("x-")
}

/// A string counts if it contains a serialized object.
fn is_nonempty_container(value: &Value) -> bool {
    match value {
        Value::Object(members) => !members.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::String(text) => text.starts_with('{'),
        _ => false,
    }
}

fn iter_members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn build_problem(parent_pointer: &str, key: &str, message: String) -> Problem {
    let kind = ProblemKind::InvalidDefinition(message);
    Problem { file: None, pointer: join(parent_pointer, key), keyword: key.into(), kind }
}
