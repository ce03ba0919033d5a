//! Steps on the kinds of schema that make them slow, late in a long document and at a budget's end.

use std::collections::HashSet;
use std::iter::repeat_with;

use anyhow::{Error, Result, ensure};
use fastrand::Rng;
use needle_benches::engine::Needle;
use needle_benches::harness::{Engine, Job, timed};
use needle_benches::times::Times;
use needle_codegen::Compiler;
use serde_json::{Map, Value, json};

use crate::Bench;

fn word(rng: &mut Rng) -> String {
    (0..rng.usize(4..10)).map(|_| rng.lowercase()).collect()
}

/// All different.
fn words(rng: &mut Rng, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{}{index}", word(rng))).collect()
}

fn prose(rng: &mut Rng, chars: usize) -> String {
    let words = ["the", "order", "was", "delivered", "to", "our", "warehouse", "on", "Monday,"];
    let text: Vec<_> = (0..chars).map(|_| words[rng.usize(..words.len())]).collect();
    text.join(" ")[..chars].to_owned()
}

/// With `", "` and `": "`, which every engine takes.
fn spaced(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(spaced).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let members =
                members.iter().map(|(key, value)| format!("{}: {}", json!(key), spaced(value)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}

fn array_of(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

fn set_of(items: Value) -> Value {
    json!({"type": "array", "items": items, "uniqueItems": true})
}

/// An object with just these keys, which must be in alphabetical order.
fn record(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(Map::keys).collect();
    json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
}

fn free_form(rng: &mut Rng, members: usize) -> Value {
    let value = |rng: &mut Rng| match rng.u32(..4) {
        0 => json!(rng.u32(..100_000)),
        1 => json!([true, word(rng)]),
        2 => json!({word(rng): null}),
        _ => json!(prose(rng, 20)),
    };
    words(rng, members).into_iter().map(|key| (key, value(rng))).collect()
}

fn matching(pattern: &str) -> Value {
    json!({"type": "string", "pattern": pattern})
}

/// `count` different strings of `len` small letters.
fn codes(rng: &mut Rng, count: usize, len: usize) -> Value {
    let mut known = HashSet::new();
    let code = || (0..len).map(|_| rng.lowercase()).collect::<String>();
    repeat_with(code).filter(|code| known.insert(code.clone())).take(count).collect()
}

/// Each with a name and a valid instance.
fn cases(rng: &mut Rng) -> Vec<(&'static str, Value, Value)> {
    let names = words(rng, 5000);
    let mail = json!({"type": "string", "pattern": "^[a-z]+@[a-z]+\\.[a-z]{2,}$", "maxLength": 24});
    let variant =
        |name: &String| record(json!({"kind": {"const": name}, "text": {"type": "string"}}));
    let tree =
        record(json!({"children": array_of(json!({"$ref": "#"})), "name": {"type": "string"}}));
    let leaf = json!({"children": [], "name": "leaf"});
    let mut many =
        |count, item: &dyn Fn(&mut Rng) -> Value| (0..count).map(|_| item(rng)).collect();
    vec![
        (
            "strings up to maxLength 2,000",
            array_of(json!({"type": "string", "maxLength": 2000})),
            many(5, &|rng| json!(prose(rng, 2000))),
        ),
        (
            "a pattern with maxLength 24",
            array_of(mail),
            many(200, &|rng| json!(format!("{}@{}.info", word(rng), word(rng)))),
        ),
        (
            "an enum of 5,000",
            array_of(json!({"enum": names})),
            many(300, &|rng| json!(names[rng.usize(..5000)])),
        ),
        (
            "a tagged union of 100 objects",
            array_of(json!({"anyOf": names[..100].iter().map(variant).collect::<Vec<_>>()})),
            many(100, &|rng| json!({"kind": names[rng.usize(..100)], "text": prose(rng, 30)})),
        ),
        (
            "nesting 62 deep",
            tree,
            (0..30).fold(leaf.clone(), |it, _| json!({"children": [it], "name": word(rng)})),
        ),
        ("a free-form object", json!({"type": "object"}), free_form(rng, 300)),
        ("unique strings", set_of(json!({"type": "string"})), json!(names[..300])),
        (
            "unique integers",
            set_of(json!({"type": "integer"})),
            (0..300).map(|index| index * 7919).collect(),
        ),
        (
            "unique items of an enum of 500",
            set_of(json!({"enum": names[..500]})),
            json!(names[..300]),
        ),
        (
            "unique strings at maxLength 8",
            set_of(json!({"type": "string", "maxLength": 8})),
            codes(rng, 100, 8),
        ),
        ("100 unique of `[a-z]{6}`", set_of(matching("^[a-z]{6}$")), codes(rng, 100, 6)),
        ("all 676 unique of `[a-z]{2}`", set_of(matching("^[a-z]{2}$")), codes(rng, 676, 2)),
    ]
}

/// The same for those that are followed close to a budget's end.
fn budget_cases(rng: &mut Rng) -> Vec<(&'static str, Value, Value)> {
    let format = |name: &str| array_of(json!({"type": "string", "format": name}));
    let mut many = |item: &dyn Fn(&mut Rng) -> String| (0..50).map(|_| item(rng)).collect();
    vec![
        ("an email address", format("email"), many(&|it| format!("{}@{}.org", word(it), word(it)))),
        ("a URI", format("uri"), many(&|it| format!("https://{}.org/{}", word(it), word(it)))),
        (
            "the pattern `\\.json$`",
            array_of(matching("\\.json$")),
            many(&|it| prose(it, 20) + ".json"),
        ),
        (
            "strings of minLength 20",
            array_of(json!({"type": "string", "minLength": 20})),
            many(&|it| prose(it, 30)),
        ),
        ("a free-form object", json!({"type": "object"}), free_form(rng, 100)),
        (
            "keys that match `^[a-z]+[0-9]+$`",
            json!({"type": "object", "propertyNames": matching("^[a-z]+[0-9]+$")}),
            words(rng, 100).into_iter().map(|key| (key, json!(1))).collect(),
        ),
    ]
}

/// Fills each mask along `tokens` once for each budget from the least to 7 more.
fn masks_at_budgets(needle: &Needle, schema: &Value, tokens: &[u32]) -> Result<Times> {
    let mut matcher = needle.compile(&schema.to_string()).map_err(Error::msg)?.matcher();
    let (mut mask, mut times) = (vec![0; needle.vocab.mask_words()], Times::default());
    for &token in tokens {
        for slack in 0..8 {
            matcher.set_budget(matcher.min_budget() + slack)?;
            times.0.push(timed(|| matcher.fill_mask(&mut mask)).1);
        }
        matcher.set_budget(usize::MAX)?;
        matcher.advance(token)?;
    }
    Ok(times)
}

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (rng, tokenizer) = (&mut Rng::with_seed(1), bench.tokenizer);
    let needle = Needle::new(Compiler::new(), bench.vocab.clone());
    let mut mask = vec![0; bench.vocab.mask_words()];
    let mut steps_of = |schema: &Value, instance: &Value| {
        let instances = vec![(true, tokenizer.encode(&spaced(instance)))];
        let job = Job { schema: schema.to_string(), instances };
        let outcome = needle_benches::harness::run(&needle, &job, &mut mask);
        ensure!(outcome.passes(&job), "Needle fails {schema}: {:?}", outcome.refusal);
        Ok((job, Times(outcome.step_nanos)))
    };

    let cell = |steps: &Times| format!("{:.2} / {:.1}", steps.mean(), steps.quantile(0.99));
    print!("\n{:<34}{:>20}", "a step in µs, mean / p99", "Needle");
    bench.peers.iter().for_each(|(name, _)| print!("{name:>20}"));
    for (name, schema, instance) in cases(rng) {
        let (job, steps) = steps_of(&schema, &instance)?;
        print!("\n{name:<34}{:>20}", cell(&steps));
        for (_, peer) in &mut bench.peers {
            let outcome = Some(peer.run(&job)?).filter(|outcome| outcome.passes(&job));
            print!("{:>20}", outcome.map_or("fails".into(), |it| cell(&Times(it.step_nanos))));
        }
    }

    println!("\n\n{:<34}{:>20}{:>20}", "p50 of 1,000 steps in µs", "from token 10", "from 100,000");
    let item = record(json!({"id": {"type": "integer"}, "text": {"type": "string"}}));
    let items = (0..10_000).map(|id| json!({"id": id, "text": prose(rng, 40)})).collect();
    for (name, schema, instance) in [
        ("an array of records", array_of(item), items),
        ("a free-form object", json!({"type": "object"}), free_form(rng, 15_000)),
    ] {
        let (_, Times(steps)) = steps_of(&schema, &instance)?;
        let [early, late] =
            [10, 100_000].map(|at| Times(steps[at..at + 1000].to_vec()).quantile(0.5));
        println!("{name:<34}{early:>20.2}{late:>20.2}");
    }

    println!("\n{:<34}{:>20}", "a mask at a budget's end, in µs", "mean / p99");
    for (name, schema, instance) in budget_cases(rng) {
        let masks = masks_at_budgets(&needle, &schema, &tokenizer.encode(&spaced(&instance)))?;
        println!("{name:<34}{:>20}", cell(&masks));
    }
    Ok(())
}
