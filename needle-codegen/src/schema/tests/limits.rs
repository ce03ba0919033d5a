//! Large schemas fit within the limit on work, and hostile ones meet a limit.

use serde_json::{Map, Value, json};

use super::{assert_judges, lowered, problems};
use crate::problem::ProblemKind;

fn keyed(count: usize, value: impl Fn(usize) -> Value) -> Map<String, Value> {
    (0..count).map(|index| (format!("k{index}"), value(index))).collect()
}

fn next(index: usize) -> Value {
    json!({"$ref": format!("#/$defs/k{}", index + 1)})
}

/// Each definition but the last is `link` of its index, and the root is the first.
fn chain(length: usize, link: impl Fn(usize) -> Value) -> Value {
    let definitions =
        keyed(length + 1, |at| if at < length { link(at) } else { json!({"type": "null"}) });
    json!({"$ref": "#/$defs/k0", "$defs": definitions})
}

#[track_caller]
fn assert_too_large(schema: impl ToString, counted: &str) {
    let problem = problems(schema).remove(0);
    assert!(
        matches!(problem.kind, ProblemKind::TooLarge { what, .. } if what.contains(counted)),
        "{problem}"
    );
}

#[test]
fn a_flood_of_small_objects_is_refused_before_it_is_parsed() {
    assert_too_large(format!(r#"{{"prefixItems": [{}true]}}"#, "{},".repeat(500_000)), "braces");
}

#[test]
fn long_lists_of_constants_stay_one_shape() {
    let names: Vec<_> = (0..50_000).map(|index| format!("v{index}")).collect();
    let branches: Vec<_> = names.iter().map(|name| json!({"const": name})).collect();
    for schema in [json!({"enum": names}), json!({"oneOf": branches})] {
        let schema = lowered(schema);
        assert_eq!(schema.form.shapes.len(), 1);
        assert_judges(&schema, json!(["v49999"]), json!(["v50000"]));
    }
    let numbers = lowered(json!({"enum": Vec::from_iter((0..50_000).filter(|&it| it != 7))}));
    assert_eq!(numbers.form.shapes.len(), 2);
    assert_judges(&numbers, json!([0, 6, 8, 49_999]), json!([-1, 7, 8.5, 50_000]));
}

#[test]
fn an_object_may_have_many_properties() {
    let properties = keyed(20_000, |_| json!({"type": "integer"}));
    let schema = lowered(json!({"properties": properties, "additionalProperties": false}));
    assert_judges(&schema, json!([{"k19999": 1}]), json!([{"k0": "a"}, {"k20000": 1}]));
}

#[test]
fn hundreds_of_tagged_cases_stay_one_shape_each() {
    let tag = |index| json!({"properties": {"tag": {"const": index}}});
    let needs = |index| json!({"required": [format!("k{index}")]});
    let branches: Vec<_> = (0..300).map(|at| json!({"allOf": [tag(at), needs(at)]})).collect();
    let conditionals: Vec<_> =
        (0..300).map(|at| json!({"if": tag(at), "then": needs(at)})).collect();
    for (keyword, cases) in [("oneOf", branches), ("allOf", conditionals)] {
        let schema = lowered(json!({"type": "object", "required": ["tag"], keyword: cases}));
        assert!(schema.form[schema.form.root].shapes.len() <= 301);
        assert_judges(&schema, json!([{"tag": 9, "k9": 1}]), json!([{"tag": 9, "k8": 1}]));
    }
}

#[test]
fn a_long_chain_of_definitions_needs_no_deep_stack() {
    let link = |at| json!({"type": "object", "properties": {"a": next(at)}, "required": ["a"]});
    assert_judges(&lowered(chain(20_000, link)), json!([]), json!([{"a": null}]));
    let negations = lowered(chain(48, |at| json!({"not": {"minimum": at, "not": next(at)}})));
    assert_judges(&negations, json!([null]), json!(["a"]));
}

#[test]
fn deep_nesting_is_refused() {
    assert_too_large(
        format!("{}{{}}{}", r#"{"not":"#.repeat(100_000), "}".repeat(100_000)),
        "nesting",
    );
    assert_too_large(chain(10_000, next), "nested");
}

#[test]
fn exponential_schemas_are_refused() {
    let either =
        |at| json!({"anyOf": [{"required": [format!("a{at}")]}, {"required": [format!("b{at}")]}]});
    assert_too_large(json!({"allOf": Vec::from_iter((0..40).map(either))}), "alternatives");
    assert_too_large(chain(60, |at| json!({"allOf": [next(at), next(at)]})), "steps");
}

#[test]
fn an_instance_that_is_too_long_is_blamed_on_its_count() {
    let schema = r#"{"items": {"type": "array", "minItems": 40000000}}"#;
    let error = crate::Compiler::new().compile(schema).map(drop).unwrap_err();
    assert_eq!(error.problems()[0].pointer, "/items/minItems");
}

#[test]
fn many_large_patterns_are_refused_before_all_are_built() {
    let patterns = (0..5_000).map(|at| (format!("^{at}(ab){{1,5000}}$"), json!(true)));
    assert_too_large(json!({"patternProperties": Map::from_iter(patterns)}), "patterns");
}

#[test]
fn an_error_quotes_only_the_start_of_a_long_pattern() {
    let message = problems(json!({"pattern": "é".repeat(200_000)}))[0].to_string();
    assert!(message.len() < 400 && message.contains("100000"), "{message}");
}

#[test]
fn documents_are_limited_in_number_and_in_distance() {
    let compile = |count, root: Value, document: &dyn Fn(usize) -> Value| {
        let register = |compiler: crate::Compiler, at| {
            compiler.document(&format!("d{at}"), &document(at).to_string())
        };
        let compiler = (0..count).fold(crate::Compiler::new(), register);
        compiler.compile(&root.to_string()).map(drop).map_err(|error| error.to_string())
    };
    let to = |at| json!({"$ref": format!("d{at}")});
    let far = |count| {
        compile(count, to(0), &|at| {
            if at + 1 < count { json!({"items": to(at + 1)}) } else { json!({}) }
        })
    };
    let many = |count| compile(count, json!({"properties": keyed(count, to)}), &|_| json!({}));
    assert_eq!((far(64), many(999)), (Ok(()), Ok(())));
    assert!(far(65).unwrap_err().contains("at most 64 references"));
    assert!(many(1000).unwrap_err().contains("at most 1000 documents"));
}
