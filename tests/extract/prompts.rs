//! What the model is told.

use std::sync::Arc;

use needle::{Compiler, Facts, Mode, Needle, NeedleTool, Schema};

use crate::schema;
use crate::scripted::Scripted;

fn prompt<T: NeedleTool>(schema: &Schema<T>, facts: Facts, answer: &'static str) -> String {
    let model = Scripted::saying(answer);
    let log = Arc::clone(&model.log);
    Needle::new(model).mode(Mode::Free).facts(facts).extract_with(schema, "a new text").unwrap();
    log.lock().unwrap().prompts.iter().find(|it| it.contains("a new text")).unwrap().clone()
}

#[test]
fn facts_and_examples_come_before_the_text_and_an_invalid_example_is_refused() {
    let schema = Schema::<Vec<u8>>::of().example("one, two", "[1,2]").unwrap();
    let prompt = prompt(&schema, Facts::new().with("user", "Aini").unwrap(), "[3]");
    let places =
        ["user: Aini", "one, two", "[1, 2]", "a new text"].map(|it| prompt.find(it).unwrap());
    assert!(places.is_sorted(), "{prompt}");
    assert_eq!(schema.example("many", "[300]").unwrap_err().path(), "[0]");
}

#[test]
fn nested_and_recursive_fields_are_listed_once() {
    let tool = r##"{"name": "plant", "parameters": {"properties": {
        "kind": {"enum": ["oak", "elm"], "description": "The\n species"},
        "branches": {"type": "array", "items": {"$ref": "#/$defs/branch"}}},
        "$defs": {"branch": {"properties": {"dead": {"type": "boolean"}, "next": {"$ref": "#/$defs/branch"}}}}}}"##;
    let expected = "- kind: The species\n- branches (a list)\n  - dead (true or false)\n  - next";
    let prompt = prompt(&schema(tool), Facts::new(), r#"{"kind": "oak", "branches": []}"#);
    assert!(prompt.ends_with(expected), "{prompt}");
}

#[test]
fn an_enums_values_are_listed_only_if_they_are_described_items_of_a_list() {
    let asked = |field: &str, answer| {
        let text = format!(r#"{{"type": "object", "properties": {{"kind": {field}}}}}"#);
        prompt(&schema(&text), Facts::new(), answer)
    };
    let list =
        |items| asked(&format!(r#"{{"type": "array", "items": {items}}}"#), r#"{"kind": []}"#);
    let described = r#"{"oneOf": [{"const": "oak"}, {"const": "k2", "description": "Elm"}]}"#;
    assert!(asked(described, r#"{"kind": null}"#).ends_with("- kind"));
    assert!(list(r#"{"enum": ["oak", "k2"]}"#).ends_with("- kind (a list)"));
    assert!(list(described).ends_with(r#"- kind (a list) ("oak" or "k2": Elm)"#));
}

#[test]
fn fields_are_listed_however_a_reference_names_them() {
    let place = r#""properties": {"city": {"description": "The town."}}"#;
    let compiler = Compiler::new().document("my place.json", &format!("{{{place}}}"));
    for reference in ["my place.json", "#here", "urn:here", "#/$defs/a%20b/allOf/0"] {
        let text = format!(
            r#"{{"type": "object", "properties": {{"home": {{"$ref": "{reference}"}}}}, "$defs": {{
                "a": {{"$anchor": "here", {place}}},
                "b": {{"$id": "urn:here", {place}}},
                "a b": {{"allOf": [{{{place}}}]}}}}}}"#
        );
        let schema = Schema::from(compiler.compile_text(&text).unwrap());
        let prompt = prompt(&schema, Facts::new(), r#"{"home": {"city": "Oslo"}}"#);
        assert!(prompt.ends_with("- home\n  - city: The town."), "{reference}: {prompt}");
    }
}

#[test]
fn a_free_string_is_asked_for_by_itself_and_the_record_goes_on() {
    let note = r#"{"type": "string", "description": "A remark.", "x-needle": {"free": true}}"#;
    let item = format!(r#"{{"properties": {{"side_note": {note}, "n": {{"type": "integer"}}}}}}"#);
    let answer = r#"[{"side_note": "fine", "n": 7}]"#;
    let model = Scripted::saying(answer);
    let log = Arc::clone(&model.log);
    let schema = schema(&format!(r#"{{"type": "array", "items": {item}}}"#));
    let found = Needle::new(model).extract_with(&schema, "7 of them").unwrap();
    assert_eq!(found.value.to_string(), answer.replace(' ', ""));
    let log = log.lock().unwrap();
    let asked = "7 of them\n\nWrite the side note for the text above (A remark).";
    assert!(log.prompts.iter().any(|prompt| prompt.ends_with(asked)), "{:?}", log.prompts);
    assert!(log.prompt().contains("extract these fields"));
}
