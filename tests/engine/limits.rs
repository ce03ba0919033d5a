//! Large schemas work, and larger ones are refused, on a thread with a small stack.

use needle::{Compiler, Constraint, Policy, SchemaError, Spacing, Vocab};
use serde_json::{Map, Value, json};

use crate::support::walk::{Sampler, Walk};
use crate::support::{after, bind, takes, vocabs};

/// Compiles, binds and writes one document, then hands over the constraint.
fn run(schema: impl ToString, policy: Policy) -> Result<Constraint, SchemaError> {
    let schema = schema.to_string();
    let work = move || {
        let grammar = Compiler::new().compile(&schema)?;
        let constraint = grammar.bind_with(&vocabs::BYTES, policy).unwrap();
        let rng = &mut fastrand::Rng::with_seed(0);
        let document = Walk::new(&constraint).finish(rng, Sampler::Random, (40, 5), |_| {});
        grammar.validate(std::str::from_utf8(&document).unwrap()).unwrap();
        Ok(constraint)
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

#[track_caller]
fn assert_refused_at_a_limit(schema: impl ToString) {
    let error = run(schema, Policy::new()).unwrap_err().to_string();
    assert!(error.contains("limit"), "{error}");
}

#[test]
fn a_length_of_100_000_is_counted_exactly() {
    for pattern in ["", "^[aé]*$"] {
        let schema = json!({"type": "string", "maxLength": 100_000, "pattern": pattern});
        let constraint = run(schema, Policy::new()).unwrap();
        let full = after(&constraint, format!("\"{}", "aé".repeat(50_000))).unwrap();
        assert_eq!(crate::support::walk::allowed(&full), [u32::from(b'"')]);
    }
}

#[test]
fn a_million_items_are_counted_exactly() {
    let schema = json!({"type": "array", "items": {"const": ""}, "maxItems": 1_000_000});
    let vocab = vocabs::with_bytes(&[&br#""","#.repeat(333)]);
    let grammar = Compiler::new().compile(&schema.to_string()).unwrap();
    let mut matcher = after(&grammar.bind(&vocab).unwrap(), "[").unwrap();
    (0..999_999 / 333).for_each(|_| matcher.advance(257).unwrap());
    matcher.advance_bytes(b"\"\"").unwrap();
    assert!(matcher.allows(b']'.into()) && !matcher.allows(b','.into()));
}

#[test]
fn a_thousand_optional_properties_come_in_any_order_and_once() {
    let properties: Map<_, _> = (0..1000).map(|n| (format!("p{n}"), json!({"const": n}))).collect();
    let schema = json!({"type": "object", "properties": properties});
    let constraint = run(schema, Policy::new().any_order(true)).unwrap();
    let members: Vec<_> = (0..1000).map(|n| format!(r#""p{0}":{0}"#, n * 7 % 1000)).collect();
    let all = after(&constraint, format!("{{{}", members.join(","))).unwrap();
    assert!(all.allows(b'}'.into()) && !all.allows(b','.into()));
    assert!(after(&constraint, r#"{"p999":999,"p3":3,"p999"#).is_none());
}

#[test]
fn an_enum_of_50_000_strings_works() {
    let values: Vec<_> = (0..50_000).map(|n| format!("item-{}", n * 3)).collect();
    let constraint = run(json!({ "enum": values }), Policy::new()).unwrap();
    assert!(takes(&constraint, "\"item-149997\"") && !takes(&constraint, "\"item-149998\""));
}

#[test]
fn an_enum_of_50_000_integers_works() {
    let values: Vec<_> = (0..50_000).map(|n| n * 3).collect();
    let constraint = run(json!({ "enum": values }), Policy::new()).unwrap();
    assert!(takes(&constraint, "149997") && !takes(&constraint, "149998"));
}

#[test]
fn a_schema_of_4_megabytes_works() {
    let record = |n: u32| {
        let field = |m| {
            let schema =
                json!({"type": "string", "maxLength": n + m, "description": "words ".repeat(9)});
            (format!("field_{n}_{m}"), schema)
        };
        json!({"type": "object", "properties": (0..20).map(field).collect::<Map<_, _>>()})
    };
    let records: Map<_, _> = (0..2000).map(|n| (format!("record_{n}"), record(n))).collect();
    let schema = json!({"type": "object", "properties": records}).to_string();
    assert!(schema.len() > 4_000_000);
    assert!(takes(&run(schema, Policy::new()).unwrap(), r#"{"record_1999":{"field_1999_7":"a"}}"#));
}

/// `length` definitions, each of which `link` makes from a reference to the next.
fn chain(length: u32, link: impl Fn(Value) -> Value) -> Value {
    let next = |n: u32| json!({"$ref": format!("#/$defs/d{}", n + 1)});
    let mut definitions: Map<_, _> =
        (0..length).map(|n| (format!("d{n}"), link(next(n)))).collect();
    definitions.insert(format!("d{length}"), json!({"type": "null"}));
    json!({"$ref": "#/$defs/d0", "$defs": definitions})
}

#[test]
fn required_nesting_works_up_to_64_and_is_refused_beyond() {
    let nested =
        |depth| chain(depth, |next| json!({"type": "array", "items": next, "minItems": 1}));
    assert_eq!(run(nested(64), Policy::new()).unwrap().matcher().min_budget(), 2 * 64 + 4);
    assert_refused_at_a_limit(nested(65));
    assert_refused_at_a_limit(nested(20_000));
}

#[test]
fn a_long_chain_of_optional_values_works() {
    let schema = chain(20_000, |next| json!({"type": "object", "properties": {"a": next}}));
    assert!(takes(&run(schema, Policy::new()).unwrap(), r#"{"a":{"a":{}}}"#));
}

#[test]
fn a_long_chain_of_references_works_or_is_refused_at_a_limit() {
    let links: [fn(Value) -> Value; 3] =
        [|next| next, |next| json!({"allOf": [next, {}]}), |next| json!({"anyOf": [next, next]})];
    for (link, length) in links.into_iter().flat_map(|link| [(link, 10), (link, 20_000)]) {
        match run(chain(length, link), Policy::new()) {
            Ok(constraint) => assert!(takes(&constraint, "null") && !takes(&constraint, "1")),
            Err(error) => assert!(length > 10 && error.to_string().contains("limit"), "{error}"),
        }
    }
}

#[test]
fn text_that_nests_without_end_is_refused_at_a_limit() {
    for opening in [r#"{"items":"#, r#"{"not":"#] {
        assert_refused_at_a_limit(opening.repeat(100_000) + "{}" + &"}".repeat(100_000));
    }
}

#[test]
fn a_shortest_document_of_gigabytes_is_refused_at_a_limit() {
    assert_refused_at_a_limit(json!({"type": "string", "minLength": 4_000_000_000_u32}));
    assert_refused_at_a_limit(json!({"type": "array", "minItems": 4_000_000_000_u32}));
    assert_refused_at_a_limit(chain(
        60,
        |next| json!({"type": "array", "items": next, "minItems": 2}),
    ));
}

#[test]
fn unions_nested_in_unions_do_not_multiply() {
    let branch = |n| json!({"type": "array", "prefixItems": [{"$ref": "#"}, {"const": n}]});
    let constraint =
        run(json!({"anyOf": [branch(1), branch(2), branch(3)]}), Policy::new()).unwrap();
    assert!(takes(&constraint, "[".repeat(64) + "]" + &",1],2],3]".repeat(21)));
}

#[test]
fn a_long_least_length_beside_a_pattern_is_a_counter() {
    let schema = json!({"type": "string", "pattern": "\\S", "minLength": 100_000});
    let constraint = run(schema, Policy::new()).unwrap();
    assert_eq!(constraint.matcher().min_budget(), 100_002);
    let quoted = |length| format!("\"{}\"", "x".repeat(length));
    assert!(takes(&constraint, quoted(100_000)) && !takes(&constraint, quoted(99_999)));
}

#[test]
fn a_range_beyond_every_rust_type_is_refused_at_its_keyword() {
    for (number, keyword) in [
        (r#""type": "integer", "minimum": 1e40"#, "minimum"),
        (r#""type": "number", "exclusiveMaximum": -1e400"#, "exclusiveMaximum"),
        (r#""type": "integer", "minimum": 1, "multipleOf": 1e30"#, "multipleOf"),
    ] {
        let schema = format!(r#"{{"properties": {{"a": {{{number}}}}}}}"#);
        let error = Compiler::new().compile(&schema).unwrap_err();
        assert_eq!(error.problems()[0].pointer, format!("/properties/a/{keyword}"));
    }
}

#[test]
fn a_thousand_required_unique_items_are_measured_shortest_first() {
    let schema =
        r#"{"type": "array", "items": {"type": "string"}, "uniqueItems": true, "minItems": 1000}"#;
    let matcher = bind(schema, Policy::new()).matcher();
    // One string is empty, 94 have a byte, and the others two. Then come quotes, commas and brackets.
    assert_eq!(matcher.min_budget(), 94 + 905 * 2 + 2000 + 999 + 2);
}

#[test]
fn keys_and_unique_items_that_are_too_long_are_refused_before_any_is_spelled() {
    let long = json!({"type": "string", "minLength": u32::MAX});
    let keys = json!({"type": "object", "propertyNames": long, "minProperties": 2});
    let items = json!({"type": "array", "items": long, "uniqueItems": true, "minItems": 2});
    for schema in [keys, items] {
        let error = run(schema, Policy::new()).unwrap_err().to_string();
        assert!(error.contains("33554432"), "{error}");
    }
}

#[test]
fn values_that_differ_are_found_though_each_character_has_several_spellings() {
    let vocab = Vocab::new((0..=255).map(|byte| Some(vec![byte])).chain([None]), &[256]).unwrap();
    for (class, bytes) in [(r"\\n", 2), ("/", 1), (r"\\u001f", 6), ("é", 2), (r#"\""#, 2)] {
        let items = format!(r#"{{"type": "string", "pattern": "^{class}*$"}}"#);
        let schema = format!(
            r#"{{"type": "array", "items": {items}, "uniqueItems": true, "minItems": 60}}"#
        );
        let grammar = Compiler::new().spacing(Spacing::Compact).compile(&schema).unwrap();
        let mut matcher = grammar.bind(&vocab).unwrap().matcher();
        let least = (0..60).map(|len| len * bytes + 3).sum::<usize>() + 1;
        assert_eq!(matcher.min_budget(), least, "{class}");
        matcher.set_budget(least).unwrap();
        for _ in 0..least {
            matcher.advance((0..256).find(|&token| matcher.allows(token)).unwrap()).unwrap();
        }
        assert!(matcher.is_complete(), "{class}");
    }
}
