//! Schemas: a list written by hand, and a generator over every keyword.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::instances::{KEYS, near, number, string};
use super::pick;

pub fn written() -> Vec<Value> {
    let lines = include_str!("schemas.jsonl").lines();
    let mut schemas: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    // A matcher keeps the first 64 members in one word, and the others among the values seen.
    let many: Map<_, _> = (0..70).map(|n| (format!("a{n}"), json!({"enum": [0, "a"]}))).collect();
    schemas.extend([
        json!({"type": "object", "properties": many, "required": ["a1", "a66", "a69"]}),
        json!({"type": "object", "properties": many, "minProperties": 68, "maxProperties": 69}),
        json!({"type": "object", "anyOf": [{"properties": many}, {"maxProperties": 2}]}),
    ]);
    schemas
}

const PATTERNS: [&str; 14] = [
    "^a",
    "b$",
    "^.$",
    "^[ab]$",
    "^[a-c]+$",
    "^(a|abc)$",
    "^[ab]{1,2}$",
    "^[a-z]{2,40}$",
    "^[a-z]+-[0-9]$",
    "^[0-9]*$",
    "[é語🦀]",
    "^[^a]*$",
    "^(ab)*$",
    "^[\"\\\\\\nq]+$",
];

pub fn random(rng: &mut Rng) -> Value {
    let kind = pick(rng, &["object", "object", "object", "array", "array", "string", "number"]);
    let mut schema = typed(rng, kind, 3);
    // Keywords that must meet to matter, which chance seldom brings about.
    match (kind, rng.u32(..8)) {
        ("array", 0 | 1) => {
            schema["uniqueItems"] = json!(true);
            schema["items"] = child(rng, 0);
        }
        ("object", 0) => schema["minProperties"] = json!(rng.u32(1..5)),
        ("object", 1) => {
            schema["not"] = json!({"patternProperties": {pick(rng, &PATTERNS): child(rng, 1)}});
        }
        _ => {}
    }
    schema
}

fn several<T, C: FromIterator<T>>(rng: &mut Rng, most: usize, one: impl Fn(&mut Rng) -> T) -> C {
    (0..rng.usize(1..=most)).map(|_| one(rng)).collect()
}

fn child(rng: &mut Rng, depth: u32) -> Value {
    let kinds = ["null", "boolean", "integer", "number", "string", "string", "array", "object"];
    match rng.u32(..20) {
        0 => json!({"$ref": "#"}),
        1 => json!(rng.bool()),
        2 | 3 => json!({"anyOf": [child(rng, depth), child(rng, depth)]}),
        4 | 5 => json!({"enum": several::<_, Vec<_>>(rng, 4, scalar)}),
        6 => json!({"const": near(rng, &json!({}))}),
        _ => {
            let kind = pick(rng, &kinds[..if depth == 0 { 6 } else { 8 }]);
            typed(rng, kind, depth)
        }
    }
}

fn scalar(rng: &mut Rng) -> Value {
    let choices = [json!(null), json!(true), number(rng), json!(string(rng)), json!(string(rng))];
    pick(rng, &choices)
}

fn typed(rng: &mut Rng, kind: &str, depth: u32) -> Value {
    let mut schema = keywords(rng, kind, depth, 4);
    schema["type"] = json!(kind);
    schema
}

/// Keywords of one type, so that they meet.
fn keywords(rng: &mut Rng, kind: &str, depth: u32, most: usize) -> Value {
    let members = several(rng, most, |rng| {
        let (name, value) = keyword(rng, kind, depth.saturating_sub(1), depth > 0);
        (name.to_owned(), value)
    });
    Value::Object(members)
}

fn keyword(rng: &mut Rng, kind: &str, depth: u32, may_nest: bool) -> (&'static str, Value) {
    let children = |rng: &mut Rng, names: &[&str], most| {
        Value::Object(several(rng, most, |rng| (pick(rng, names).into(), child(rng, depth))))
    };
    let names = |rng: &mut Rng| json!(several::<_, BTreeSet<_>>(rng, 2, |rng| pick(rng, &KEYS)));
    if may_nest && rng.u32(..7) == 0 {
        let branch = |rng: &mut Rng| keywords(rng, kind, depth, 2);
        return match pick(rng, &["anyOf", "anyOf", "oneOf", "allOf", "not", "if", "then", "else"]) {
            name if name.ends_with("Of") => (name, json!([branch(rng), branch(rng)])),
            name => (name, branch(rng)),
        };
    }
    match (kind, rng.u32(..12)) {
        ("integer" | "number", 0..9) => {
            let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
            (pick(rng, &bounds), number(rng))
        }
        ("integer" | "number", _) => ("multipleOf", json!(pick(rng, &[0.25, 1.0, 1.5, 3.0, 10.0]))),
        ("string", 0..3) => ("minLength", json!(pick(rng, &[1, 1, 2, 3, 70]))),
        ("string", 3..7) => ("maxLength", json!(pick(rng, &[0, 1, 2, 3, 5, 9, 20, 80]))),
        ("string", 7..10) => ("pattern", json!(pick(rng, &PATTERNS))),
        ("string", 10) => ("enum", several(rng, 4, string)),
        ("string", _) => ("format", json!(pick(rng, &["date", "ipv4", "uuid"]))),
        ("array", 0..4) => ("items", child(rng, depth)),
        ("array", 4) => ("prefixItems", several(rng, 3, |rng| child(rng, depth))),
        ("array", 5 | 6) => ("minItems", json!(rng.u32(1..4))),
        ("array", 7) => ("maxItems", json!(rng.u32(..5))),
        ("array", 8) => ("uniqueItems", json!(true)),
        ("array", 9 | 10) => ("contains", child(rng, depth)),
        ("array", _) => (pick(rng, &["minContains", "maxContains"]), json!(rng.u32(..3))),
        ("object", 0..3) => ("properties", children(rng, &KEYS, 4)),
        ("object", 3 | 4) => ("required", names(rng)),
        ("object", 5) => ("additionalProperties", child(rng, depth)),
        ("object", 6) => ("additionalProperties", json!(false)),
        ("object", 7) => ("patternProperties", children(rng, &PATTERNS, 2)),
        ("object", 8) => ("minProperties", json!(rng.u32(1..4))),
        ("object", 9) => ("maxProperties", json!(rng.u32(..4))),
        ("object", 10) => ("propertyNames", keywords(rng, "string", 0, 1)),
        ("object", _) => ("dependentRequired", json!({ pick(rng, &KEYS): names(rng) })),
        _ => ("title", json!("Anything")),
    }
}
