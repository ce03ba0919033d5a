//! References, within a document and between documents.

use serde_json::json;

use super::{Options, assert_judges, lower, lowered, problems};
use crate::problem::ProblemKind;

#[test]
fn references_find_pointers_ids_and_anchors() {
    for reference in
        ["#/$defs/a%20b~1c", "item.json", "item.json#top", "https://example.com/item.json"]
    {
        let item = json!({"$id": "item.json", "$anchor": "top", "$ref": "#/$defs/n", "$defs": {"n": {"type": "null"}}});
        let schema = json!({"$id": "https://example.com/root.json", "$ref": reference, "$defs": {"a b/c": item}});
        assert_judges(&lowered(schema), json!([null]), json!([1]));
    }
}

#[test]
fn a_pointer_inside_an_id_may_start_from_the_top_of_the_file() {
    let inner = json!({"$id": "label", "items": {"$ref": "#/$defs/n"}});
    let schema =
        lowered(json!({"$ref": "#/$defs/inner", "$defs": {"inner": inner, "n": {"type": "null"}}}));
    assert_judges(&schema, json!([[null]]), json!([[1]]));
}

#[test]
fn unused_definitions_may_be_broken() {
    let schema = json!({"$schema": "https://example.com/custom", "$ref": "#used", "$defs": {
        "used": {"$anchor": "used", "type": "null"},
        "remote": {"$ref": "https://example.com/absent.json#/a"},
        "dangling": {"$ref": "#/nowhere"},
        "garbled": {"$ref": "not a uri", "type": 7},
    }});
    assert_judges(&lowered(schema), json!([null]), json!([1]));
}

#[test]
fn a_dynamic_reference_takes_the_outermost_anchor_on_each_path() {
    let list_of = |id: &str, item: &str| json!({"$id": id, "$ref": "list", "$defs": {"item": {"$dynamicAnchor": "item", "type": item}}});
    let list = json!({"$id": "list", "items": {"$dynamicRef": "#item"}, "$defs": {"item": {"$dynamicAnchor": "item"}}});
    let schema = json!({"prefixItems": [list_of("a", "null"), list_of("b", "string")], "$defs": {"list": list}});
    assert_judges(&lowered(schema), json!([[[null], ["a"]]]), json!([[["a"]], [[], [null]]]));
}

#[test]
fn a_recursive_reference_returns_to_the_outermost_anchor() {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2019-09/schema",
        "$recursiveAnchor": true,
        "$ref": "tree",
        "maxItems": 1,
        "$defs": {"tree": {"$id": "tree", "$recursiveAnchor": true, "items": {"$recursiveRef": "#"}}},
    });
    assert_judges(&lowered(schema), json!([[[1]]]), json!([[[1, 2]]]));
}

#[test]
fn the_standard_meta_schemas_are_at_hand() {
    for uri in
        ["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"]
    {
        let schema = lowered(json!({"$ref": uri}));
        assert_judges(
            &schema,
            json!([{"not": {"minItems": 1}}]),
            json!([{"not": {"minItems": -1}}]),
        );
    }
}

#[test]
fn another_document_must_be_registered_and_its_problems_name_it() {
    let uri = "https://example.com/a.json";
    let schema = json!({"$ref": uri}).to_string();
    assert!(problems(&schema)[0].to_string().contains("register that document"));
    let with =
        |text: &str| Options { documents: vec![(uri.into(), text.into())], ..Options::default() };
    assert_judges(&lower(&schema, &with(r#"{"const": 0.5}"#)).unwrap(), json!([0.5]), json!([1]));
    let problem = lower(&schema, &with(r#"{"minimum": "1"}"#)).unwrap_err().remove(0);
    assert_eq!(problem.to_string(), format!("{uri}#/minimum: `minimum` must be a number"));
}

#[test]
fn neighbouring_files_are_read_only_for_a_schema_with_a_path() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("my schemas#1");
    std::fs::create_dir_all(home.join("parts")).unwrap();
    let part = home.join("parts/léaf 1.json");
    let leaf = json!({"$defs": {"leaf": {"anyOf": [{"const": 0.5}, {"$ref": "../root.json"}]}}});
    std::fs::write(&part, leaf.to_string()).unwrap();
    let options = Options { path: Some(home.join("root.json")), ..Options::default() };

    let plain = json!({"type": "array", "items": {"$ref": "parts/léaf 1.json#/$defs/leaf"}});
    let with_id = |id| {
        let mut schema = plain.clone();
        schema["$id"] = json!(id);
        schema
    };
    for root in [
        plain.clone(),
        with_id("https://example.com/root.json"),
        with_id("https://example.com/tree"),
    ] {
        std::fs::write(home.join("root.json"), root.to_string()).unwrap();
        let schema = lower(&root.to_string(), &options).unwrap();
        assert_eq!(schema.files[0], part);
        for schema in [lowered(&schema.schema_json), schema] {
            assert_judges(&schema, json!([[0.5, [0.5]]]), json!([[1], [[1]]]));
        }
    }
    let by_uri = json!({"$ref": format!("file://{}", folder.path().join("a.json").display())});
    std::fs::write(folder.path().join("a.json"), "{}").unwrap();
    assert!(matches!(problems(by_uri)[0].kind, ProblemKind::Unresolved { .. }));
}

#[test]
fn a_reference_cycle_that_consumes_nothing_is_refused() {
    let problem = problems(json!({"anyOf": [{"type": "null"}, {"$ref": "#"}]})).remove(0);
    assert!(problem.to_string().contains("refers to itself"), "{problem}");
}

#[test]
fn a_relative_reference_starts_from_its_own_file_whatever_the_id() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    for (name, schema) in [
        ("k.json", json!({"const": "outer"})),
        ("sub/k.json", json!({"$id": "https://e.com/k.json", "$anchor": "a", "const": "inner"})),
        ("sub/b.json", json!({"$id": "https://x.org/q/b", "$ref": "k.json#a"})),
    ] {
        std::fs::write(folder.path().join(name), schema.to_string()).unwrap();
    }
    let options = Options { path: Some(folder.path().join("sub/r.json")), ..Options::default() };
    let read = |schema: serde_json::Value| lower(&schema.to_string(), &options);
    for id in ["https://e.com/r.json", "urn:a:b", "sub/r.json"] {
        let items = json!([{"$ref": "../k.json"}, {"$ref": "k.json"}, {"$ref": "b.json"}]);
        let schema = read(json!({"$id": id, "prefixItems": items})).unwrap();
        for schema in [lowered(&schema.schema_json), schema] {
            let invalid = json!([["inner"], ["outer", "outer"], ["outer", "inner", "outer"]]);
            assert_judges(&schema, json!([["outer", "inner", "inner"]]), invalid);
        }
        let missing = read(json!({"$id": id, "$ref": "../b.json"})).unwrap_err();
        assert!(matches!(missing[0].kind, ProblemKind::Unresolved { .. }));
    }
}

#[test]
fn a_problem_of_the_machine_names_the_document_that_has_it() {
    let compiler = crate::Compiler::new().document("a.json", r#"{"uniqueItems": true}"#);
    let error = compiler.compile(r#"{"items": {"$ref": "a.json"}}"#).map(drop).unwrap_err();
    assert!(error.to_string().starts_with("a.json#/uniqueItems: "), "{error}");
}
