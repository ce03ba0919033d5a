//! The schema inside a tool definition or a response format.
//!
//! A definition is rejected if unwrapping it would discard a constraint. See [`super::definition`].

use needle_runtime::internal::Effect;
use serde_json::{Value, json};

use super::definition::{Definition, SCHEMA_KEYS, find_unknown_container};
use super::json::Spellings;
use super::read::constrains;
use crate::problem::Problem;

/// What a tool definition says around its schema.
#[derive(Default)]
pub(super) struct Tool {
    pub name: Option<String>,
    pub description: Option<String>,
    /// Where the schema is in the definition.
    pub pointer: String,
    pub effect: Effect,
}

/// Takes the schema out of a definition. Any other value is a schema already.
pub(super) fn unwrap_tool(
    mut value: Value,
    spellings: &Spellings,
) -> Result<(Tool, Value), Vec<Problem>> {
    let Some(definition) = detect_definition(&value) else { return Ok((Tool::default(), value)) };
    let problems = definition.find_problems(spellings);
    if !problems.is_empty() {
        return Err(problems);
    }
    let Definition { body, schema_key, .. } = definition;
    let get_text = |key| body[key].as_str().map(str::to_owned);
    let annotations = body.get("annotations").unwrap_or(&value["annotations"]);
    let tool = Tool {
        name: get_text("name"),
        description: get_text("description"),
        pointer: definition.build_schema_pointer(),
        effect: read_effect(annotations, schema_key == Some("inputSchema")),
    };
    let schema = schema_key.and_then(|_| value.pointer_mut(&tool.pointer)).map(Value::take);
    let schema = schema.unwrap_or_default();
    Ok((tool, if schema_key == Some("schema") { schema } else { as_arguments(schema) }))
}

/// Returns `None` if `root` is a plain schema. A malformed definition counts as a definition, since
/// as a schema it would compile without the constraints of its arguments.
fn detect_definition(root: &Value) -> Option<Definition<'_>> {
    const WRAPPER_KEYS: [&str; 2] = ["function", "json_schema"];
    let declared_type = WRAPPER_KEYS.into_iter().find(|&key| root["type"] == key);
    let wrapper_key = WRAPPER_KEYS.into_iter().find(|&key| root[key].is_object());
    let body = wrapper_key.map_or(root, |key| &root[key]);
    // A null `schema` is not a definition without arguments, since a response format has none.
    let schema_key = (SCHEMA_KEYS.into_iter().find(|&key| !body[key].is_null()))
        .or(SCHEMA_KEYS.into_iter().find(|&key| key != "schema" && body.get(key).is_some()));
    let has_name = body["name"].is_string();
    let is_definition = match schema_key {
        Some(_) if declared_type.is_some() => true,
        Some(key) if constrains(root) => has_name && body[key].is_object(),
        Some(key) => has_name || constrains(&body[key]),
        None if declared_type.is_none() && constrains(root) => false,
        None if declared_type.or(wrapper_key) == Some("function") => has_name,
        None => has_name && find_unknown_container(body).is_some(),
    };
    let has_declared_type = declared_type.is_some();
    is_definition.then_some(Definition { root, wrapper_key, body, schema_key, has_declared_type })
}

/// Reads MCP's `annotations`. Its specification defaults `readOnlyHint` to false and
/// `destructiveHint` to true, and gives the second a meaning only if the first is false. A definition
/// in another form has those defaults only if it has `annotations`.
fn read_effect(annotations: &Value, is_mcp: bool) -> Effect {
    if annotations["readOnlyHint"] == true {
        Effect::ReadOnly
    } else if (is_mcp || annotations.is_object()) && annotations["destructiveHint"] != false {
        Effect::Destructive
    } else {
        Effect::Unspecified
    }
}

/// Arguments are an object, whether or not their schema says so.
fn as_arguments(mut schema: Value) -> Value {
    match &mut schema {
        Value::Null => json!({"type": "object", "properties": {}, "additionalProperties": false}),
        Value::Bool(true) => json!({"type": "object"}),
        Value::Object(members) if members.is_empty() => json!({"type": "object", "properties": {}}),
        Value::Object(members) => {
            members.entry("type").or_insert("object".into());
            schema
        }
        _ => schema,
    }
}
