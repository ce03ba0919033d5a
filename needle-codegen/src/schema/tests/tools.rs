//! Tool definitions and lists: malformed members, effects and pagination.

use needle_runtime::internal::Effect;
use serde_json::{Value, json};

use super::{Options, assert_judges, lowered, problems};
use crate::problem::{ProblemKind, SchemaError};
use crate::schema::{Listed, lower_list};

fn build_arguments_schema() -> Value {
    json!({"type": "object", "properties": {"amount": {"type": "number", "maximum": 5.5}}})
}

fn lower_tools(list: &Value) -> Result<Vec<Listed>, SchemaError> {
    lower_list(&list.to_string(), &Options::default())
}

/// Asserts that `definition` has exactly one problem, at `expected_pointer`, also as a list item.
#[track_caller]
fn assert_rejected(definition: &Value, expected_pointer: &str) {
    let [problem] = &problems(definition)[..] else { panic!("expected one problem: {definition}") };
    assert_eq!(problem.pointer, expected_pointer);
    assert!(matches!(problem.kind, ProblemKind::InvalidDefinition(_)), "{problem}");
    let error = lower_tools(&json!([definition])).map(drop).unwrap_err();
    let pointers = Vec::from_iter(error.problems().iter().map(|problem| &problem.pointer));
    assert_eq!(pointers, [&format!("/0{expected_pointer}")]);
}

#[test]
fn lower_rejects_constraint_outside_schema() {
    let schema = build_arguments_schema();
    for (key, value) in [("required", json!(["amount"])), ("additionalProperties", json!(false))] {
        let body = json!({"name": "pay", "parameters": schema, key: value});
        assert_rejected(&body, &format!("/{key}"));
        let wrapped = json!({"type": "function", "function": body});
        assert_rejected(&wrapped, &format!("/function/{key}"));
        let outer = json!({"function": {"name": "pay", "parameters": schema}, key: value});
        assert_rejected(&outer, &format!("/{key}"));
        assert_rejected(&json!({"name": "pay", "schema": schema, key: value}), &format!("/{key}"));
    }
    let inline_schema = json!({"type": "function", "name": "pay", "properties": {"amount": {}}});
    assert_rejected(&inline_schema, "/properties");
}

#[test]
fn lower_rejects_schema_type_on_definition() {
    let definition =
        json!({"name": "pay", "type": "object", "parameters": build_arguments_schema()});
    assert_eq!(
        problems(&definition)[0].to_string(),
        "#/type: `type` is outside the schema, where it has no effect; move it into `parameters`"
    );
    // A list item is always a definition, so its `type` discards nothing.
    let tools = lower_tools(&json!([definition])).unwrap();
    assert_judges(&tools[0].lowered, json!([{"amount": 5}]), json!([{"amount": 6}]));
}

#[test]
fn lower_rejects_argument_outside_properties() {
    let argument = json!({"type": "integer", "maximum": 5});
    for (schema, key) in [
        (json!({"count": argument}), "count"),
        (json!({"count": "integer"}), "count"),
        (json!({"title": argument}), "title"),
        (json!({"items": argument}), "items"),
        (json!({"type": "object", "count": argument, "required": ["count"]}), "count"),
        (json!({"type": "object", "propreties": {"count": argument}}), "propreties"),
        (json!({"properties": {"size": argument}, "count": argument}), "count"),
        (json!({"json": build_arguments_schema()}), "json"),
    ] {
        let definition = json!({"name": "pay", "inputSchema": schema});
        assert_rejected(&definition, &format!("/inputSchema/{key}"));
    }
}

#[test]
fn lower_rejects_schema_under_unknown_key() {
    let schema = build_arguments_schema();
    for (key, value) in [
        ("inputschema", schema.clone()),
        ("params", json!(schema.to_string())),
        ("arguments", json!([{"name": "amount"}])),
    ] {
        let body = json!({"name": "pay", key: value});
        assert_rejected(&body, &format!("/{key}"));
        assert_rejected(&json!({"function": body}), &format!("/function/{key}"));
        assert_rejected(
            &json!({"name": "pay", "parameters": null, key: value}),
            &format!("/{key}"),
        );
    }
}

#[test]
fn lower_rejects_second_schema() {
    let schema = build_arguments_schema();
    assert_rejected(
        &json!({"name": "pay", "parameters": {}, "inputSchema": schema}),
        "/inputSchema",
    );
    assert_rejected(&json!({"function": {"name": "pay"}, "parameters": schema}), "/parameters");
    let duplicate = lowered(json!({"name": "pay", "parameters": schema, "inputSchema": schema}));
    assert_judges(&duplicate, json!([{"amount": 5}]), json!([{"amount": 6}]));
}

#[test]
fn lower_enforces_arguments_of_unnamed_definition() {
    let unnamed = lowered(json!({"description": "Pays.", "parameters": build_arguments_schema()}));
    assert_judges(&unnamed, json!([{"amount": 5}]), json!([{"amount": 6}]));
}

#[test]
fn lower_keeps_schema_with_unknown_annotations() {
    for schema in [
        json!({"name": "count", "type": "integer", "links": [{"rel": "self"}]}),
        json!({"name": "count", "type": "integer", "schema": "v2"}),
        json!({"type": "integer", "parameters": {"type": "string"}}),
    ] {
        assert_judges(&lowered(schema), json!([1]), json!(["a", {}]));
    }
}

#[test]
fn lower_list_accepts_vendor_metadata() {
    let list = json!([
        {
            "name": "mcp", "title": "Title", "outputSchema": {"type": "object"}, "_meta": {"a": 1},
            "annotations": {"title": "Title"}, "icons": [{"src": "icon.png"}],
            "execution": {"taskSupport": "optional"},
        },
        {"type": "function", "function": {"name": "openai", "strict": true, "parameters": {
            "type": "object", "additionalProperties": false, "required": [],
        }}},
        {"type": "custom", "name": "anthropic", "cache_control": {"type": "ephemeral"},
            "input_schema": {"type": "object", "title": "Empty", "x-order": ["a"]}},
        {"name": "extended", "owner": {"team": "billing"}, "parameters": {
            "properties": {"type": {}}, "propertyOrdering": ["type"], "example": {"type": "string"},
        }},
        {"name": "scalar_metadata", "category": "home", "required": null},
    ]);
    assert_eq!(lower_tools(&list).unwrap().len(), 5);
}

#[test]
fn read_effect_applies_mcp_defaults() {
    for (annotations, expected_effect) in [
        (json!(null), Effect::Destructive),
        (json!({}), Effect::Destructive),
        (json!({"readOnlyHint": false}), Effect::Destructive),
        (json!({"readOnlyHint": "true", "destructiveHint": "false"}), Effect::Destructive),
        (json!({"destructiveHint": false}), Effect::Unspecified),
        (json!({"readOnlyHint": true}), Effect::ReadOnly),
        (json!({"readOnlyHint": true, "destructiveHint": true}), Effect::ReadOnly),
    ] {
        let definition = json!({"name": "erase", "inputSchema": {}, "annotations": annotations});
        assert_eq!(lowered(&definition).effect, expected_effect, "{definition}");
    }
    assert_eq!(lowered(json!({"name": "erase", "inputSchema": {}})).effect, Effect::Destructive);
}

#[test]
fn read_effect_requires_annotations_outside_mcp() {
    let body = json!({"name": "erase", "parameters": {}});
    assert_eq!(lowered(&body).effect, Effect::Unspecified);
    for definition in [
        json!({"name": "erase", "parameters": {}, "annotations": {}}),
        json!({"type": "function", "function": body, "annotations": {"destructiveHint": true}}),
    ] {
        assert_eq!(lower_tools(&definition).unwrap()[0].lowered.effect, Effect::Destructive);
    }
}

#[test]
fn lower_list_rejects_page_with_next_cursor() {
    let build_page = |cursor: Value| json!({"tools": [{"name": "ping"}], "nextCursor": cursor});
    for (list, expected_pointer) in [
        (build_page(json!("page-2")), "/nextCursor"),
        (json!({"id": 1, "result": build_page(json!("page-2"))}), "/result/nextCursor"),
    ] {
        let error = lower_tools(&list).map(drop).unwrap_err();
        assert_eq!(error.problems()[0].pointer, expected_pointer);
    }
    assert_eq!(lower_tools(&build_page(Value::Null)).unwrap().len(), 1);
}
