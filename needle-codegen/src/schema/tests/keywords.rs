//! What keywords mean where the random comparison does not reach: drafts, formats and faults.

use needle_runtime::internal::Decimal;
use serde_json::json;

use super::interpreter::number_fits;
use super::{Options, assert_judges, lower, lowered, problems};
use crate::form::Shape;
use crate::problem::ProblemKind;

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

#[test]
fn older_spellings_work_without_a_stated_draft() {
    let bound = lowered(json!({"minimum": 1, "exclusiveMinimum": true}));
    assert_judges(&bound, json!([1.5]), json!([1]));
    let tuple = lowered(json!({"items": [{"type": "string"}], "additionalItems": false}));
    assert_judges(&tuple, json!([[], ["a"]]), json!([[1], ["a", "b"]]));
    let nullable = lowered(json!({"type": "string", "nullable": true}));
    assert_judges(&nullable, json!([null, "a"]), json!([1]));
    let required =
        lowered(json!({"properties": {"a": {"required": true}, "b": {"required": false}}}));
    assert_judges(&required, json!([{"a": 1}]), json!([{"b": 1}]));
    let dependent =
        lowered(json!({"dependencies": {"a": ["b"], "c": {"maxProperties": 1}, "d": "a"}}));
    let invalid = json!([{"a": 1}, {"b": 1, "c": 1}, {"d": 1}]);
    assert_judges(&dependent, json!([{"a": 1, "b": 1}, {"c": 1}, 7]), invalid);
}

#[test]
fn each_dependent_keyword_takes_only_its_own_kind_of_value() {
    for schema in [
        json!({"dependentRequired": {"a": {"b": true}}}),
        json!({"dependentSchemas": {"a": ["b"]}}),
    ] {
        assert!(matches!(problems(schema)[0].kind, ProblemKind::Malformed { .. }));
    }
}

#[test]
fn a_keyword_that_the_stated_draft_lacks_has_no_effect_and_is_noted() {
    let schema = lowered(json!({"$schema": DRAFT_4, "const": 1}));
    assert_judges(&schema, json!([2]), json!([]));
    assert_eq!(schema.notes, ["#: `const` has no effect in the draft that `$schema` names"]);
}

#[test]
fn keywords_beside_a_reference_count_only_after_draft_7() {
    let mut schema =
        json!({"$ref": "#/definitions/a", "maximum": 1, "definitions": {"a": {"minimum": 0}}});
    assert_judges(&lowered(&schema), json!([1]), json!([-1, 2]));
    schema["$schema"] = DRAFT_7.into();
    assert_judges(&lowered(&schema), json!([1, 2]), json!([-1]));
}

fn allows_number(schema: &str, number: &str) -> bool {
    let number = Decimal::parse(number).unwrap();
    let form = lowered(schema).form;
    form[form.root]
        .shapes
        .iter()
        .map(|&shape| &form[shape])
        .any(|shape| matches!(shape, Shape::Number(shape) if number_fits(shape, number)))
}

#[test]
fn numbers_are_exact_past_a_float() {
    let schema = r#"{"minimum": 18446744073709551617, "maximum": 1e400}"#;
    assert!(allows_number(schema, "18446744073709551617") && allows_number(schema, "1e400"));
    assert!(!allows_number(schema, "18446744073709551616") && !allows_number(schema, "1.1e400"));
    assert_eq!(lowered(schema).schema_json, schema.replace(' ', ""));
    let cents = r#"{"allOf": [{"multipleOf": 0.04}, {"multipleOf": 0.1}]}"#;
    assert!(allows_number(cents, "0.6") && !allows_number(cents, "0.3"));
}

#[test]
fn a_bound_with_too_many_digits_rounds_inwards_negated_or_not() {
    let just_over_one = format!("1.{}1", "0".repeat(60));
    let minimum = format!(r#"{{"minimum": {just_over_one}}}"#);
    let next = format!("1.{}1", "0".repeat(36));
    assert!(!allows_number(&minimum, "1") && allows_number(&minimum, &next));
    let below = format!(r#"{{"not": {minimum}}}"#);
    assert!(allows_number(&below, "1") && !allows_number(&below, &next));
}

#[test]
fn integer_formats_imply_their_range_unless_formats_only_annotate() {
    assert_judges(&lowered(json!({"format": "uint8"})), json!([0, 255, "a"]), json!([-1, 256]));
    assert_judges(&lowered(json!({"format": "int8"})), json!([-128, 127]), json!([-129, 128]));
    let options = Options { assert_formats: false, ..Options::default() };
    let schema =
        lower(r#"{"allOf": [{"format": "uint8"}, {"format": "date"}]}"#, &options).unwrap();
    assert_judges(&schema, json!([256, "soon"]), json!([]));
}

#[test]
fn an_unknown_format_is_noted_once() {
    let schema =
        lowered(json!({"properties": {"a": {"format": "colour"}, "b": {"format": "colour"}}}));
    assert_eq!(schema.notes, [r#"#/properties/a: the format "colour" is unknown and not checked"#]);
}

#[test]
fn a_format_known_only_in_part_never_lets_its_other_strings_through_a_negation() {
    let not_email = lowered(json!({"not": {"format": "email"}}));
    assert_judges(&not_email, json!(["plain"]), json!(["a@example.com", "\"a b\"@example.com"]));
    let either = lowered(json!({"oneOf": [{"format": "email"}, {"const": "\"a b\"@example.com"}]}));
    assert_judges(&either, json!(["a@example.com"]), json!(["\"a b\"@example.com"]));
    assert_eq!(problems(json!({"not": {"format": "regex"}}))[0].pointer, "/not/format");
    let apart =
        lowered(json!({"oneOf": [{"type": "string", "format": "regex"}, {"type": "null"}]}));
    assert_judges(&apart, json!(["a", null]), json!([1]));
}

#[test]
fn a_tool_definition_stands_for_its_arguments() {
    let arguments = json!({"type": "object", "required": ["city"]});
    let tool =
        |key: &str| json!({"name": "weather", "description": "Looks it up.", key: arguments});
    let wrapped = json!({"type": "function", "function": tool("parameters")});
    for definition in [tool("parameters"), tool("inputSchema"), tool("input_schema"), wrapped] {
        let schema = lowered(definition);
        assert_judges(&schema, json!([{"city": 1}]), json!([{}]));
        let about = &schema.form[schema.form.root].about;
        assert_eq!(about.name.as_deref(), Some("weather"));
        assert_eq!(about.description.as_deref(), Some("Looks it up."));
        assert_eq!(schema.schema_json, arguments.to_string());
    }
    let bare = lowered(json!({"type": "function", "function": {"name": "now"}}));
    assert_judges(&bare, json!([{}]), json!([{"a": 1}, 1]));
    assert_eq!(
        problems(json!({"name": "a", "parameters": {"type": 1}}))[0].pointer,
        "/parameters/type"
    );
}

#[test]
fn all_problems_are_reported_at_once_with_their_places() {
    let found = problems(json!({"properties": {
        "a/b": {"minLength": -1, "type": "text"},
        "c": {"$ref": "#/nowhere"},
        "d": {"pattern": "(a)\\1"},
        "e": {"not": {"uniqueItems": true}},
        "f": {"allOf": [{"contains": {"const": 1}}, {"contains": {"const": 2}}]},
        "g": 7,
    }}));
    let places: Vec<_> =
        found.iter().map(|it| (&it.pointer["/properties".len()..], &*it.keyword)).collect();
    let expected = [
        ("/a~1b/minLength", "minLength"),
        ("/a~1b/type", "type"),
        ("/c/$ref", "$ref"),
        ("/d/pattern", "pattern"),
        ("/g", ""),
        ("/e/not/uniqueItems", "uniqueItems"),
        ("/f/allOf/1/contains", "contains"),
    ];
    assert_eq!(places, expected);
}

#[test]
fn a_schema_with_no_instance_says_where_and_why() {
    let object = |a| json!({"type": "object", "properties": {"a": a}, "required": ["a"]});
    let cases = [
        (json!(false), "", "rules out"),
        (json!({"const": [1, 1], "uniqueItems": true}), "/uniqueItems", "distinct items"),
        (
            object(json!({"type": "integer", "minimum": 0.2, "maximum": 0.8})),
            "/properties/a/maximum",
            "rules out",
        ),
        (object(json!({"$ref": "#"})), "/properties/a", "without end"),
        (json!({"type": "null", "not": {"const": null}}), "/not", "`not` or `oneOf` forbids"),
        (
            json!({"type": "object", "required": ["a"], "additionalProperties": false}),
            "/additionalProperties",
            "rules out",
        ),
        (
            json!({"type": "array", "items": {"type": "boolean"}, "minItems": 3, "uniqueItems": true}),
            "/uniqueItems",
            "distinct items",
        ),
        (
            json!({"type": "object", "propertyNames": {"enum": ["a"]}, "minProperties": 2}),
            "/minProperties",
            "more properties",
        ),
    ];
    for (schema, pointer, reason) in cases {
        let problem = problems(&schema).remove(0);
        assert!(matches!(problem.kind, ProblemKind::Unsatisfiable(_)), "{problem}");
        assert!(
            problem.pointer == pointer && problem.to_string().contains(reason),
            "{schema}: {problem}"
        );
    }
}

#[test]
fn text_is_read_as_editors_save_it_and_errors_point_into_it() {
    assert_judges(
        &lowered("\u{feff}{\r\n\"const\": \"1.5\\\"\"\r\n}"),
        json!(["1.5\""]),
        json!([1.5]),
    );
    let problem = problems("{\"minimum\": 1.00000000, oops}").remove(0);
    assert!(problem.to_string().ends_with("line 1 column 25"), "{problem}");
}

#[test]
fn the_arguments_of_a_tool_are_always_an_object() {
    for arguments in [json!(null), json!({}), json!(true), json!({"properties": {"a": {}}})] {
        let tool = json!({"name": "f", "parameters": arguments});
        for definition in
            [json!({"type": "function", "function": tool}), json!({"function": tool}), tool]
        {
            assert_judges(&lowered(definition), json!([{}]), json!([1, null, []]));
        }
    }
}

#[test]
fn a_response_format_stands_for_its_schema() {
    let format = json!({"name": "r", "strict": true, "schema": {"type": "null"}});
    for definition in [json!({"type": "json_schema", "json_schema": format}), format] {
        assert_judges(&lowered(definition), json!([null]), json!([1, {}]));
    }
}

#[test]
fn what_looks_like_a_constraint_and_is_none_gets_a_note() {
    assert!(lowered(json!({"tools": []})).notes[0].contains("any JSON is allowed"));
    assert!(lowered(json!({"title": "Anything"})).notes.is_empty());
    let list = lowered(json!({"type": "array", "x-kubernetes-list-type": "set"}));
    assert_eq!(list.notes, ["#: `x-kubernetes-list-type` is not enforced"]);
}

#[test]
fn the_problems_of_every_step_come_together_and_none_follows_from_another() {
    let empty = json!({"type": "string", "minLength": 2, "maxLength": 1});
    let found = problems(json!({"type": "object", "required": ["e", "f"], "properties": {
        "b": {"$ref": "#/nope"},
        "c": {"type": "array", "uniqueItems": true, "items": {"$ref": "#/nope"}},
        "d": {"type": "array", "uniqueItems": true},
        "e": empty,
        "f": empty,
    }}));
    let places: Vec<_> = found.iter().map(|it| &it.pointer["/properties/".len()..]).collect();
    assert_eq!(places, ["b/$ref", "c/items/$ref", "e/maxLength", "f/maxLength", "d/uniqueItems"]);
}

#[test]
fn a_listed_string_outside_the_known_part_of_its_format_is_refused() {
    let (format, name) = (json!({"format": "hostname"}), "xn--bcher-kva.de");
    for schema in [
        json!({"type": "string", "format": "hostname", "const": name}),
        json!({"allOf": [format, {"enum": ["a.de", name]}]}),
        json!({"allOf": [{"enum": ["a.de", name]}, format]}),
    ] {
        let problem = problems(schema).remove(0).to_string();
        assert!(problem.contains("`format` cannot be enforced") && problem.contains(name));
    }
    let plainly_not = lowered(json!({"format": "hostname", "enum": ["a.de", "a b"]}));
    assert_judges(&plainly_not, json!(["a.de"]), json!(["a b"]));
}
