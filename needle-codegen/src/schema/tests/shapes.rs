//! What the form looks like, beyond which instances it accepts.

use serde_json::{Value, json};

use super::{assert_judges, lowered};
use crate::form::{Form, ObjectShape, Shape, Text, ValueId};

fn shapes(schema: Value) -> Vec<Shape> {
    let form = lowered(schema).form;
    form[form.root].shapes.iter().map(|&shape| form[shape].clone()).collect()
}

fn object(form: &Form, value: ValueId) -> &ObjectShape {
    let objects = form[value].shapes.iter().find_map(|&shape| match &form[shape] {
        Shape::Object(object) => Some(object),
        _ => None,
    });
    objects.unwrap()
}

#[test]
fn keys_keep_the_order_of_the_text_and_those_only_required_come_last() {
    let schema = json!({
        "required": ["z", "a"],
        "if": {"properties": {"b": {"type": "null"}}},
        "allOf": [{"properties": {"c": {}, "a": {}}}],
        "properties": {"d": {}, "b": {"type": "null"}, "c": {}},
    });
    let form = lowered(schema).form;
    let names: Vec<_> = object(&form, form.root).properties.iter().map(|it| &it.name).collect();
    assert_eq!(names, ["c", "a", "d", "b", "z"]);
}

#[test]
fn extra_keys_are_asked_for_only_where_the_schema_needs_them() {
    let cases = [
        (json!({}), true),
        (json!({"properties": {}}), false),
        (json!({"allOf": [{"properties": {"a": {}}}], "minProperties": 1}), false),
        (json!({"properties": {"a": {}}, "minProperties": 2}), true),
        (json!({"properties": {"a": {}}, "additionalProperties": true}), true),
        (json!({"properties": {"a": {}}, "patternProperties": {"^x": {}}}), true),
    ];
    for (schema, expected) in cases {
        let form = lowered(&schema).form;
        assert_eq!(object(&form, form.root).extras[0].asked_for, expected, "{schema}");
    }
}

#[test]
fn a_whole_constant_is_an_integer_unless_the_schema_says_otherwise() {
    let integers = |schema| -> Vec<_> {
        shapes(schema).iter().map(|it| matches!(it, Shape::Number(it) if it.integer)).collect()
    };
    assert_eq!(integers(json!({"enum": [1, 2.0, 2.5]})), [true, false, false]);
    assert_eq!(integers(json!({"enum": [1], "type": "number"})), [false]);
    assert_eq!(integers(json!({"enum": [2.0, 2.5], "type": "integer"})), [true]);
}

#[test]
fn the_strings_of_a_union_become_one_list_in_order() {
    let branches =
        json!([{"const": "b"}, {"type": "string", "pattern": "^Foo$"}, {"enum": ["a", "b"]}]);
    let [Shape::String(shape)] = &shapes(json!({"anyOf": branches}))[..] else { panic!() };
    assert_eq!(shape.text, Text::OneOf(["b", "Foo", "a"].map(String::from).into()));
}

#[test]
fn branches_that_exclude_each_other_stay_one_shape_each() {
    let branch =
        |kind: &str| json!({"properties": {"kind": {"const": kind}, kind: {"type": "string"}}});
    let branches = ["a", "b", "c"].map(branch);
    assert_eq!(shapes(json!({"type": "object", "oneOf": branches, "required": ["kind"]})).len(), 3);
    let closed = |key: &str| json!({"properties": {key: {}}, "required": [key], "additionalProperties": false});
    assert_eq!(shapes(json!({"type": "object", "oneOf": (["a", "b", "c"].map(closed))})).len(), 3);
}

#[test]
fn a_shape_that_another_covers_is_dropped() {
    let branches = json!([{"type": "integer"}, {"const": "a"}, {"type": ["number", "string"]}]);
    assert_eq!(shapes(json!({"anyOf": branches})).len(), 2);
}

#[test]
fn an_optional_part_with_no_finite_instance_is_removed() {
    let endless = json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/endless"}}, "required": ["next"]});
    let schema = json!({"type": "array", "items": {"$ref": "#/$defs/endless"}, "$defs": {"endless": endless}});
    let form = lowered(schema).form;
    assert!(matches!(&form.shapes[..], [Shape::Array(array)] if array.max_items == Some(0)));
}

#[test]
fn an_object_can_need_several_keys_from_short_lists() {
    let needs = |keys: Value| json!({"not": {"propertyNames": {"not": {"enum": keys}}}});
    let schema = lowered(json!({"allOf": [needs(json!(["a", "c"])), needs(json!(["b", "c"]))]}));
    assert_judges(
        &schema,
        json!([{"c": 1}, {"a": 1, "b": 1}]),
        json!([{"a": 1}, {"b": 1, "d": 1}]),
    );
}

#[test]
fn uses_of_a_definition_share_its_shapes_and_keep_their_own_descriptions() {
    let place = json!({"$ref": "#/$defs/Place"});
    let schema = lowered(json!({
        "type": "object",
        "properties": {
            "from": {"$ref": "#/$defs/Place", "description": "Start.", "default": {"x": 1.5}},
            "to": {"title": "To", "anyOf": [place, {"type": "null"}]},
            "next": {"title": "Next", "anyOf": [{"$ref": "#"}, place]},
        },
        "$defs": {"Place": {"type": "object", "description": "Somewhere.", "properties": {"x": {}}}},
    }));
    let form = &schema.form;
    let [from, to, next] = [0, 1, 2].map(|at| &form[object(form, form.root).properties[at].value]);
    assert_eq!(from.shapes[0], to.shapes[0]);
    assert_eq!(next.shapes, [form[form.root].shapes[0], from.shapes[0]]);
    assert_eq!(from.about.pointer, "/properties/from");
    assert_eq!(from.about.default.as_deref(), Some(r#"{"x":1.5}"#));
    assert_eq!(
        [from, to, next].map(|it| it.about.name.as_deref().unwrap()),
        ["Place", "Place", "Next"]
    );
    assert_eq!(
        [from, to].map(|it| it.about.description.as_deref().unwrap()),
        ["Start.", "Somewhere."]
    );
    assert_eq!(schema.shape_abouts[next.shapes[1].0 as usize].name.as_deref(), Some("Place"));
}
