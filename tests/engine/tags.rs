//! A tagged union, which one frame stands for, allows just what its variants do one by one.

use std::collections::BTreeSet;

use fastrand::Rng;
use needle::{Compiler, Constraint, Policy, Vocab};
use serde_json::{Value, json};

use crate::support::walk::{Sampler, Walk, allowed};
use crate::support::{SPACINGS, after, pick, rounds, vocabs};

const TAGS: [&str; 9] = ["a", "ab", "abc", "b", "é", "éa", "a b", "t", "a,b"];

/// Now and then it has something that keeps a union's variants side by side.
fn variant(rng: &mut Rng, tag: &str) -> Value {
    let values = [json!({"type": "null"}), json!({"minLength": 9}), json!({"const": [[1]]})];
    let mut variant = json!({
        "type": "object",
        "properties": {"t": {"const": tag}, "u": pick(rng, &values), "v": pick(rng, &values)},
        "required": pick(rng, &[&["t"][..], &["t", "u"], &["t", "v"], &["t", "u", "v"]]),
        "additionalProperties": false,
    });
    match rng.u32(..80) {
        0 => variant["required"] = json!([]),
        1 => variant["properties"]["t"] = json!({"const": pick(rng, &["", "a", "\n"])}),
        2 => variant["properties"]["t"] = json!({"enum": [tag, "c"]}),
        3 => variant["properties"]["t"] = json!({"pattern": "^[cd]$"}),
        4 => variant["minProperties"] = json!(3),
        5 => variant["additionalProperties"] = json!({"type": "null"}),
        _ => {}
    }
    variant
}

fn bind(schema: &Value, vocab: &Vocab, policy: Policy) -> Constraint {
    Compiler::new().compile(&schema.to_string()).unwrap().bind_with(vocab, policy).unwrap()
}

#[test]
fn a_tagged_union_has_the_masks_and_the_least_budget_of_its_variants() {
    for seed in 0..rounds(60) {
        let (rng, mut tags) = (&mut Rng::with_seed(seed), TAGS);
        rng.shuffle(&mut tags);
        let variants: Vec<_> = tags[..rng.usize(4..8)].iter().map(|it| variant(rng, it)).collect();
        let (schema, spacing) = (json!({"anyOf": variants}), pick(rng, &SPACINGS));
        let vocab = vocabs::awkward(rng, &bind(&schema, &vocabs::BYTES, Policy::new()));
        let union = bind(&schema, &vocab, Policy::new().spacing(pick(rng, &SPACINGS)));
        let union = union.with_spacing(spacing).unwrap();
        let alone: Vec<_> = variants.iter().map(|it| bind(it, &vocab, union.policy())).collect();
        for _ in 0..6 {
            let lengths = (rng.usize(..8), rng.usize(..25));
            Walk::new(&union).finish(rng, Sampler::Random, lengths, |walk| {
                let alive: Vec<_> = alone.iter().filter_map(|it| after(it, &walk.text)).collect();
                let least = alive.iter().map(|it| it.min_budget()).min();
                assert_eq!(Some(walk.matcher.min_budget()), least, "{schema} {}", walk.place());
                let mut expected = BTreeSet::new();
                for matcher in &alive {
                    let fits = |&token: &u32| {
                        let mut next = matcher.clone();
                        next.advance(token).unwrap();
                        next.has_ended() || walk.left.is_none_or(|left| next.min_budget() < left)
                    };
                    expected.extend(allowed(matcher).into_iter().filter(fits));
                }
                let expected = Vec::from_iter(expected);
                assert_eq!(allowed(&walk.matcher), expected, "{schema} {}", walk.place());
            });
        }
    }
}
