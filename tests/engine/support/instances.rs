//! Documents that are made without the matcher. They follow a schema loosely, so that many are
//! valid and the others nearly so.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::pick;

pub const KEYS: [&str; 10] = ["a", "b", "c", "ab", "abc", "", "é", "q\"\\", "\n\u{1}", "🦀"];
const STRINGS: [&str; 9] =
    ["aa", "ba", "a-1", "abcab", "12", "語é", "a b/", "2024-02-29", "2023-02-29"];

pub fn string(rng: &mut Rng) -> &'static str {
    if rng.bool() { pick(rng, &KEYS) } else { pick(rng, &STRINGS) }
}

/// A multiple of a quarter, which an `f64` holds exactly. Whole ones have no point.
pub fn number(rng: &mut Rng) -> Value {
    let quarters = pick(rng, &[1, 2, 4, 4, 4, 4, 100]) * rng.i32(-6..14);
    if quarters % 4 == 0 { json!(quarters / 4) } else { json!(f64::from(quarters) / 4.0) }
}

pub fn near(rng: &mut Rng, schema: &Value) -> Value {
    guided(rng, schema, schema, 4)
}

fn guided(rng: &mut Rng, root: &Value, schema: &Value, depth: u32) -> Value {
    let one_of = |rng: &mut Rng, list: &Value| {
        list.as_array().and_then(|list| rng.choice(list)).cloned().filter(|_| rng.u32(..8) > 0)
    };
    if let Some(pointer) = schema["$ref"].as_str() {
        return guided(rng, root, root.pointer(&pointer[1..]).unwrap(), depth);
    }
    if let Some(value) = one_of(rng, &schema["enum"]).or(schema.get("const").cloned()) {
        return value;
    }
    for keyword in ["anyOf", "oneOf", "allOf"] {
        if let Some(branch) = one_of(rng, &schema[keyword]) {
            return guided(rng, root, &branch, depth);
        }
    }
    let types = ["null", "boolean", "number", "string", "array", "object"];
    let stated = one_of(rng, &schema["type"]).unwrap_or_else(|| schema["type"].clone());
    let stated = stated.as_str().filter(|_| rng.u32(..16) > 0);
    let count = if depth == 0 { 0 } else { rng.usize(..5) };
    let child = |rng: &mut Rng, schema: &Value| guided(rng, root, schema, depth.saturating_sub(1));
    match stated.unwrap_or_else(|| pick(rng, &types)) {
        "null" => Value::Null,
        "boolean" => json!(rng.bool()),
        "integer" | "number" => number(rng),
        "string" => json!(string(rng)),
        "array" => (0..count)
            .map(|index| {
                let rest = &schema[pick(rng, &["items", "items", "items", "contains"])];
                child(rng, schema["prefixItems"].get(index).unwrap_or(rest))
            })
            .collect(),
        _ => {
            let names = |keyword| schema[keyword].as_object().into_iter().flat_map(Map::keys);
            let required = schema["required"].as_array().into_iter().flatten();
            let mut keys: Vec<&str> = required.filter_map(Value::as_str).collect();
            keys.retain(|_| depth > 0);
            for _ in 0..count {
                let declared = rng.choice(names("properties").collect::<Vec<_>>());
                keys.push(declared.filter(|_| rng.u32(..4) > 0).map_or(string(rng), |key| key));
            }
            rng.shuffle(&mut keys);
            let members = keys.into_iter().map(|key| {
                let pattern = rng.choice(names("patternProperties").collect::<Vec<_>>());
                let other = pattern.map(|pattern| &schema["patternProperties"][pattern]);
                let other = other.filter(|_| rng.bool()).unwrap_or(&schema["additionalProperties"]);
                (key.to_owned(), child(rng, schema["properties"].get(key).unwrap_or(other)))
            });
            Value::Object(members.collect())
        }
    }
}

/// Compact, or with `", "` and `": "`.
pub fn spelled(value: &Value, is_spaced: bool) -> String {
    let [comma, colon] = if is_spaced { [", ", ": "] } else { [",", ":"] };
    let member = |(key, value)| format!("{}{colon}{}", json!(key), spelled(value, is_spaced));
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| spelled(item, is_spaced)).collect();
            format!("[{}]", items.join(comma))
        }
        Value::Object(members) => {
            format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(comma))
        }
        _ => value.to_string(),
    }
}
