//! The schemas in a request: `strict`, and the definitions that are sent.

use std::fs;

use needle::{Agent, Compiler, Needle, Schema, Toolbox, Tools};
use serde_json::{Value, json};

use crate::mock::{Mock, content, http};

fn capture_json_schema(schema: &Schema) -> Value {
    let mock = Mock::saying([http(400, "", "")]);
    mock.needle().extract_with(schema, "Some text.").unwrap_err();
    mock.seen().remove(0).body["response_format"]["json_schema"].take()
}

fn send_schema(schema: &Value) -> Value {
    capture_json_schema(&Schema::compile(&schema.to_string()).unwrap())
}

/// A closed object whose one required property `value` has `schema`.
fn wrap_in_object(schema: Value) -> Value {
    json!({"type": "object", "properties": {"value": schema}, "required": ["value"],
        "additionalProperties": false})
}

fn nest_objects(depth: usize) -> Value {
    (0..depth).fold(json!({"type": "null"}), |schema, _| wrap_in_object(schema))
}

#[test]
fn strict_is_sent_only_for_schemas_in_the_subset() {
    let build_enum = |count: usize| json!({"type": "integer", "enum": Vec::from_iter(0..count)});
    for (property, is_strict) in [
        (json!({"type": ["string", "null"], "format": "date", "description": "A day."}), true),
        (json!({"type": "integer", "minimum": 1, "maximum": 8}), true),
        (json!({"type": "array", "items": {"type": "string", "pattern": "^a+$"}}), true),
        (json!({"anyOf": [{"$ref": "#"}, {"type": "null"}]}), true),
        (nest_objects(9), true),
        (build_enum(1000), true),
        (nest_objects(10), false),
        (build_enum(1001), false),
        (json!({}), false),
        (json!({"type": "array"}), false),
        (json!({"type": "string", "format": "uri"}), false),
        (json!({"type": "string", "pattern": "a"}), false),
        (json!({"type": "string", "enum": ["5\" disk"]}), false),
        (json!({"oneOf": [{"type": "string"}, {"type": "null"}]}), false),
        (json!({"type": "array", "items": {"type": "boolean"}, "uniqueItems": true}), false),
        (json!({"type": "object", "properties": {}}), false),
        (
            json!({"type": "object", "properties": {"a": {"type": "null"}}, "additionalProperties": false}),
            false,
        ),
    ] {
        let schema = wrap_in_object(property);
        let sent = send_schema(&schema);
        assert_eq!(sent.get("strict"), is_strict.then_some(&json!(true)), "{schema}");
        assert_eq!(sent["schema"], schema);
    }
    assert!(send_schema(&json!({"type": "string"})).get("strict").is_none());
}

#[test]
fn strict_schema_loses_only_annotations() {
    let mut schema = wrap_in_object(json!({"$ref": "#/$defs/size", "description": "How many."}));
    schema["$defs"] = json!({"size": {"type": "integer", "maximum": 8, "x-needle": {"free": true}},
        "unused": {"not": {"type": "string"}}});
    let sent = send_schema(&schema);
    assert_eq!(sent["strict"], true);
    assert_eq!(sent["schema"]["$defs"], json!({"size": {"type": "integer", "maximum": 8}}));
    let expected = json!({"anyOf": [{"$ref": "#/$defs/size"}], "description": "How many."});
    assert_eq!(sent["schema"]["properties"]["value"], expected);
}

#[test]
fn pruning_keeps_exactly_the_reachable_definitions() {
    const DEFINITION_COUNT: usize = 6;
    let mut rng = fastrand::Rng::with_seed(15);
    for _ in 0..20 {
        let successors = [(); DEFINITION_COUNT].map(|()| rng.usize(..DEFINITION_COUNT));
        let build_reference = |index| json!({"$ref": format!("#/$defs/d~1{index}")});
        let mut schema = build_reference(0);
        for (index, successor) in successors.into_iter().enumerate() {
            // A literal and a property that are named like keywords must survive.
            let literal = json!({"const": {"$defs": {"a": index}}});
            let properties = json!({"$defs": literal, "next": build_reference(successor)});
            schema["$defs"][format!("d/{index}")] =
                json!({"type": "object", "properties": properties});
        }
        let mut expected = schema.clone();
        let path = std::iter::successors(Some(0), |&index| Some(successors[index]));
        let reachable =
            Vec::from_iter(path.take(DEFINITION_COUNT).map(|index| format!("d/{index}")));
        expected["$defs"].as_object_mut().unwrap().retain(|name, _| reachable.contains(name));
        assert_eq!(send_schema(&schema)["schema"], expected);
    }
}

#[test]
fn unused_parts_of_a_referenced_file_are_not_sent() {
    let directory = tempfile::tempdir().unwrap();
    let shared = json!({"info": "internal", "components": {"schemas": {
        "Size": {"$ref": "#/components/schemas/Count"},
        "Count": {"type": "integer", "maximum": 8},
        "Account": {"type": "string", "description": "internal"}}}});
    let schema = wrap_in_object(json!({"$ref": "shared.json#/components/schemas/Size"}));
    fs::write(directory.path().join("shared.json"), shared.to_string()).unwrap();
    fs::write(directory.path().join("order.json"), schema.to_string()).unwrap();
    let compiled = Compiler::new().compile_file(directory.path().join("order.json")).unwrap();
    let sent = capture_json_schema(&compiled.into());
    assert!(!sent.to_string().contains("internal"), "{sent}");
    assert!(jsonschema::is_valid(&sent["schema"], &json!({"value": 8})));
    assert!(!jsonschema::is_valid(&sent["schema"], &json!({"value": 9})));
}

#[test]
fn each_tool_is_strict_or_not_by_its_own_schema() {
    let mut closed = wrap_in_object(json!({"type": "string"}));
    closed["$defs"] = json!({"unused": {"type": "null"}});
    let open = json!({"type": "object", "properties": {"value": {"type": "string"}}});
    let tools =
        json!([{"name": "closed", "parameters": closed}, {"name": "open", "parameters": open}]);
    let send_tools = |tools: &Value, is_in_prompt| {
        let mock = Mock::saying([content(r#"{"calls": []}"#)]);
        let needle = Needle::remote(mock.server().tools_in_prompt(is_in_prompt));
        let toolbox = Toolbox::new().declare(Tools::compile(&tools.to_string()).unwrap());
        Agent::new(needle, toolbox).unwrap().complete("Hello").unwrap();
        let request = mock.seen().remove(0).body;
        assert!(!request.to_string().contains("unused"), "{request}");
        request
    };
    let request = send_tools(&tools, false);
    assert_eq!(request["tools"][0]["function"]["strict"], true);
    assert!(request["tools"][1]["function"].get("strict").is_none());
    assert!(send_tools(&tools, true)["response_format"]["json_schema"].get("strict").is_none());
    let request = send_tools(&json!([tools[0]]), true);
    assert_eq!(request["response_format"]["json_schema"]["strict"], true);
}
