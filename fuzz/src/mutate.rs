//! Changes a schema a keyword at a time, since most changes of bytes only make it malformed.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::{DIVIDER, parts};

const NUMBERS: &str = "0 1 2 3 -1 7 10 65 255 0.1 0.01 0.25 1.5 -0.5 1e-7 1e15 1e38 1e308 -1e308 \
    5e-324 4294967295 9007199254740993 9223372036854775807 -9223372036854775808 18446744073709551615";
const COUNTS: &str = "0 1 1 2 2 3 4 5 9 33 64 65 130 4294967295";
const KEYS: [&str; 10] = ["a", "b", "c", "ab", "", "é", "\"", "\n", "🦀", "1"];
const TYPES: &str = "null boolean integer number string string array array object object";
const FORMATS: &str =
    "date time date-time uuid ipv4 json-pointer duration int8 uint64 int128 float";
const ATOMS: &str = r#"a a b c 1 é 🦀 . \d \w \s [a-c] [^a] ["\\] \n ^ ^ $ $ \b | (a|bc) (?=a) (?!b)
    (?<=a) (?<!b) (.b) \p{Lu}"#;
const REPEATS: [&str; 10] = ["", "", "", "", "*", "+", "?", "{2}", "{1,3}", "{2,20}"];

/// A mutator for libFuzzer, of inputs whose first part is a schema.
pub fn schema(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let rng = &mut Rng::with_seed(seed.into());
    let changed = parts(&data[..size]).filter(|_| rng.u8(..4) > 0).and_then(|(schema, rest)| {
        let mut schema = serde_json::from_str(schema).ok()?;
        change(rng, &mut schema);
        Some(format!("{schema}{DIVIDER}{rest}")).filter(|it| it.len() <= max_size)
    });
    let Some(changed) = changed else {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    };
    data[..changed.len()].copy_from_slice(changed.as_bytes());
    changed.len()
}

fn change(rng: &mut Rng, value: &mut Value) {
    let goes_on = value.is_array() || rng.u8(..3) > 0;
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(members) => members.values_mut().collect(),
        _ => return,
    };
    let inner: Vec<_> = children.into_iter().filter(|it| it.is_object() || it.is_array()).collect();
    if let Some(child) = rng.choice(inner).filter(|_| goes_on) {
        change(rng, child);
    } else if let Value::Object(members) = value {
        match rng.choice(members.keys()).cloned().filter(|_| rng.u8(..4) == 0) {
            Some(key) => _ = members.remove(&key),
            None => members.extend([keyword(rng, 2)]),
        }
    }
}

fn word(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.choice(Vec::from_iter(words.split_whitespace())).unwrap()
}

fn several<T, C: FromIterator<T>>(rng: &mut Rng, one: impl Fn(&mut Rng) -> T) -> C {
    (0..rng.usize(1..4)).map(|_| one(rng)).collect()
}

fn key(rng: &mut Rng) -> String {
    rng.choice(KEYS).unwrap().into()
}

fn pattern(rng: &mut Rng) -> String {
    let item = |rng: &mut Rng| [word(rng, ATOMS), rng.choice(REPEATS).unwrap()].concat();
    let body: String = several(rng, item);
    if rng.bool() { format!("^{body}$") } else { body }
}

fn constant(rng: &mut Rng) -> Value {
    match rng.u8(..9) {
        0 => word(rng, "null true false [] {}").parse().unwrap(),
        1 => json!([constant(rng), constant(rng)]),
        2 => json!({key(rng): constant(rng)}),
        3..6 => key(rng).into(),
        _ => word(rng, NUMBERS).parse().unwrap(),
    }
}

fn subschema(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..12) {
        0 => rng.bool().into(),
        1 => json!({"$ref": "#"}),
        2..5 => json!({"type": word(rng, TYPES)}),
        _ => several::<_, Map<_, _>>(rng, |rng| keyword(rng, depth)).into(),
    }
}

fn keyword(rng: &mut Rng, depth: u8) -> (String, Value) {
    let child = |rng: &mut Rng| subschema(rng, depth - 1);
    let (names, value) = match rng.u8(..if depth == 0 { 15 } else { 26 }) {
        0..2 => ("type", word(rng, TYPES).into()),
        2..4 => (
            "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
            word(rng, NUMBERS).parse().unwrap(),
        ),
        4..8 => (
            "minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains",
            word(rng, COUNTS).parse().unwrap(),
        ),
        8 => ("pattern", pattern(rng).into()),
        9 => ("format", word(rng, FORMATS).into()),
        10 => ("const", constant(rng)),
        11 => ("enum", several(rng, constant)),
        12 => ("uniqueItems", true.into()),
        13 => ("required", json!([key(rng)])),
        14 => ("dependentRequired", json!({key(rng): [key(rng)]})),
        15..20 => (
            "items items additionalProperties contains propertyNames not not if then else \
             unevaluatedItems unevaluatedProperties",
            child(rng),
        ),
        20..23 => ("anyOf oneOf allOf prefixItems", several(rng, child)),
        23 => ("patternProperties", several(rng, |rng| (pattern(rng), child(rng)))),
        _ => ("properties properties dependentSchemas", several(rng, |rng| (key(rng), child(rng)))),
    };
    (word(rng, names).into(), value)
}
