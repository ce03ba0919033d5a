//! Random schemas and instances, judged by the form and by an independent validator.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::interpreter::{accepts, assert_finished};
use crate::Compiler;
use crate::problem::ProblemKind;
use crate::schema::{Options, lower};

const KEYS: [&str; 5] = ["a", "b", "c", "ab", "xyz"];
const PATTERNS: [&str; 6] = ["^a", "b$", "^.$", "^[a-c]+$", "^(a|xyz)$", "^[a-z]{2,40}$"];
const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn several<T, C: FromIterator<T>>(
    rng: &mut Rng,
    max: usize,
    mut one: impl FnMut(&mut Rng) -> T,
) -> C {
    (0..rng.usize(1..=max)).map(|_| one(rng)).collect()
}

fn some_of(rng: &mut Rng, names: &[&'static str]) -> Value {
    json!(several::<_, std::collections::BTreeSet<_>>(rng, 2, |rng| pick(rng, names)))
}

fn number(rng: &mut Rng) -> Value {
    if rng.bool() { json!(rng.i32(-2..7)) } else { json!(f64::from(rng.i32(-4..12)) / 2.0) }
}

fn instance(rng: &mut Rng, depth: u32) -> Value {
    match rng.u32(..if depth == 0 { 6 } else { 13 }) {
        0 => Value::Null,
        1 => json!(rng.bool()),
        2 | 3 => number(rng),
        4 => json!(pick(rng, &KEYS)),
        5 => pick(rng, &[&json!(""), &json!("é!"), &json!([]), &json!({})]).clone(),
        6..9 => several(rng, 4, |rng| instance(rng, depth - 1)),
        _ => Value::Object(several(rng, 4, |rng| {
            (pick(rng, &KEYS).into(), instance(rng, depth - 1))
        })),
    }
}

/// `theme` keeps the keywords of one schema on one type, so that they meet.
fn schema(rng: &mut Rng, depth: u32, theme: u32) -> Value {
    if rng.u32(..12) == 0 {
        return json!(rng.bool());
    }
    Value::Object(several(rng, 3, |rng| keyword(rng, depth, theme)))
}

fn child(rng: &mut Rng, depth: u32) -> Value {
    let theme = rng.u32(..4);
    match rng.u32(..12) {
        0 => json!({"$ref": "#"}),
        1 | 2 => json!(false),
        3..6 => json!({"type": pick(rng, &TYPES)}),
        _ => schema(rng, depth.saturating_sub(1), if depth == 0 { theme % 2 } else { theme }),
    }
}

fn keyword(rng: &mut Rng, depth: u32, theme: u32) -> (String, Value) {
    let names: &[&str] = match (rng.u32(..10), theme) {
        (0, _) => &["type", "type", "enum", "const"],
        (1..5, _) if depth > 0 => {
            &["allOf", "anyOf", "oneOf", "oneOf", "not", "if", "then", "else"]
        }
        (_, 0) => &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
        (_, 1) => &["minLength", "maxLength", "pattern"],
        (5..8, 2) => &["items", "prefixItems", "contains", "unevaluatedItems"],
        (_, 2) => &["minItems", "maxItems", "minContains", "maxContains", "uniqueItems"],
        (5..7, _) => &["properties", "required", "additionalProperties"],
        (7, _) => &["patternProperties", "unevaluatedProperties", "propertyNames"],
        _ => &[
            "minProperties",
            "maxProperties",
            "dependentRequired",
            "dependentSchemas",
            "properties",
        ],
    };
    let name = pick(rng, names);
    let same = |rng: &mut Rng| if depth == 0 { json!(true) } else { schema(rng, depth - 1, theme) };
    let map = |rng: &mut Rng, keys: &[&str], value: &dyn Fn(&mut Rng) -> Value| {
        Value::Object(several::<_, Map<_, _>>(rng, 2, |rng| (pick(rng, keys).into(), value(rng))))
    };
    let value = match name {
        "type" => some_of(rng, &TYPES),
        "enum" => several(rng, 4, |rng| instance(rng, 1)),
        "const" => instance(rng, 1),
        "allOf" | "anyOf" | "oneOf" => several(rng, 3, same),
        "not" | "if" | "then" | "else" => same(rng),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => number(rng),
        "multipleOf" => json!(pick(rng, &[0.5, 1.0, 1.5, 2.0, 3.0])),
        "pattern" => json!(pick(rng, &PATTERNS)),
        "uniqueItems" => json!(rng.bool()),
        "prefixItems" => several(rng, 2, |rng| child(rng, depth)),
        "required" => some_of(rng, &KEYS),
        "properties" => map(rng, &KEYS, &|rng| child(rng, depth)),
        "patternProperties" => map(rng, &PATTERNS, &|rng| child(rng, depth)),
        "propertyNames" => schema(rng, depth.min(1), 1),
        "dependentRequired" => map(rng, &KEYS, &|rng| some_of(rng, &KEYS)),
        "dependentSchemas" => map(rng, &KEYS, &same),
        _ if name.starts_with("min") || name.starts_with("max") => json!(rng.u32(..4)),
        _ => child(rng, depth),
    };
    (name.to_owned(), value)
}

#[test]
fn the_form_accepts_what_an_independent_validator_does() {
    const SCHEMAS: u64 = 2_000;
    let mut rng = Rng::with_seed(1);
    let instances: Vec<_> = (0..300).map(|index| instance(&mut rng, 1 + index % 2)).collect();
    let mut refused = 0;
    for seed in 0..SCHEMAS {
        let mut rng = Rng::with_seed(seed);
        let schema =
            schema(&mut rng, 1 + seed as u32 % 3, [0, 1, 2, 2, 3, 3, 3][seed as usize % 7]);
        let form = match lower(&schema.to_string(), &Options::default()) {
            Ok(lowered) => Some(lowered.form),
            Err(problems) if matches!(problems[0].kind, ProblemKind::Unsatisfiable(_)) => None,
            Err(_) => {
                refused += 1;
                continue;
            }
        };
        form.iter().for_each(assert_finished);
        let grammar = Compiler::new().compile(&schema.to_string()).ok();
        let validator = jsonschema::draft202012::new(&schema).unwrap();
        for instance in &instances {
            let accepted = form.as_ref().is_some_and(|form| accepts(form, form.root, instance));
            assert_eq!(accepted, validator.is_valid(instance), "{seed}: {instance} under {schema}");
            if let Some(grammar) = &grammar {
                let checked = grammar.validate(&instance.to_string());
                assert_eq!(checked.is_ok(), accepted, "{seed}: {instance} under {schema}");
            }
        }
    }
    assert!(refused < SCHEMAS / 20, "{refused} schemas were refused");
}
