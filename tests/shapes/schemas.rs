//! Schemas for other tools: schemars, and the strict mode of hosted APIs.

use std::collections::BTreeMap;

use needle::{NeedleTool, StrictSchemaError};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::types::{Colour, Event, Flat, Point};

/// A node.
#[derive(Debug, NeedleTool)]
#[needle(json_schema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Node {
    #[needle(length(max = 1), format = "uri-reference")]
    name: Option<String>,
    colour: Option<Colour>,
    event: Option<Event>,
    /// Those below.
    children: Vec<Self>,
}

#[test]
fn a_strict_schema_requires_every_key_and_keeps_options_nullable() {
    let schema: Value = serde_json::from_str(&Node::strict_schema_json().unwrap()).unwrap();
    assert_eq!((&schema["type"], schema.get("$ref")), (&json!("object"), None));
    assert_eq!(schema["properties"]["name"], json!({ "type": ["string", "null"] }));
    let node = |event| json!({ "name": null, "colour": null, "event": event, "children": [] });
    let parent =
        |child| json!({ "name": "a", "colour": "red", "event": null, "children": [child] });
    let valid = parent(node(json!({ "type": "Click", "x": 1, "y": null })));
    assert!(jsonschema::is_valid(&schema, &valid));
    Node::from_json(&valid.to_string()).unwrap();
    for event in [json!({ "type": "Click", "x": 1 }), json!({ "type": "Key", "code": "a", "z": 1 })]
    {
        assert!(!jsonschema::is_valid(&schema, &parent(node(event))));
    }
}

#[test]
fn what_strict_mode_cannot_say_is_an_error() {
    assert_eq!(Vec::<Point>::strict_schema_json(), Err(StrictSchemaError::Root));
    let unsupported = StrictSchemaError::Unsupported { pointer: String::new() };
    assert_eq!(Flat::<BTreeMap<String, u8>>::strict_schema_json(), Err(unsupported));
}

#[test]
fn a_derived_type_stands_where_schemars_wants_one() {
    for settings in [SchemaSettings::draft2020_12(), SchemaSettings::draft07()] {
        let schema = settings.into_generator().into_root_schema_for::<Vec<Node>>().to_value();
        let nodes = |name| json!([{ "children": [{ "name": name, "children": [] }] }]);
        assert!(jsonschema::is_valid(&schema, &nodes("a")), "{schema}");
        assert!(!jsonschema::is_valid(&schema, &nodes("ab")), "{schema}");
    }
}

#[test]
fn a_build_bakes_the_masks_of_any_type_that_schemars_describes() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = (0..=255).map(|byte| (format!("<0x{byte:02X}>"), json!(byte)));
    let tokenizer = json!({
        "model": { "type": "BPE", "byte_fallback": true, "vocab": Value::Object(bytes.collect()) },
        "decoder": { "type": "Sequence", "decoders": [
            { "type": "Replace", "pattern": { "String": "▁" }, "content": " " },
            { "type": "ByteFallback" },
            { "type": "Fuse" },
        ] },
        "added_tokens": [{ "id": 256, "content": "</s>", "special": true }],
    });
    let path = folder.path().join("tokenizer.json");
    std::fs::write(&path, tokenizer.to_string()).unwrap();
    let build =
        needle_codegen::Build::new().json_schema::<std::time::Duration>().json_schema::<Node>();
    build.tokenizer(path).end_tokens(["</s>"]).out_dir(folder.path()).compile().unwrap();
    let code = std::fs::read_to_string(folder.path().join("needle.rs")).unwrap();
    assert!(code.contains("static DURATION") && code.contains("static NODE"));
}
