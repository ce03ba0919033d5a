//! A budget that was accepted is kept, and the least one is the shortest way to the end.

use std::cell::Cell;

use needle::{BindError, Compiler, MatchError, Matcher, Policy, Spacing, Vocab};
use serde_json::{Value, json};

use crate::support::walk::{SAMPLERS, Sampler, Walk, allowed, random_document};
use crate::support::{SPACINGS, after, any_policy, bind, for_each_case, pick, vocabs};

#[test]
fn any_sampler_ends_validly_within_any_accepted_budget() {
    for_each_case(120, |case, rng| {
        let policy = any_policy(rng);
        let Some(on_bytes) = case.bind(policy) else { return };
        let awkward = case.grammar.bind_with(&vocabs::awkward(rng, &on_bytes), policy).unwrap();
        for sampler in SAMPLERS {
            let constraint = pick(rng, &[&on_bytes, &awkward]);
            let lengths = (pick(rng, &[0, 0, 0, 5, 20]), pick(rng, &[0, 0, 1, 2, 7, 30, 100]));
            case.assert_valid(&Walk::new(constraint).finish(rng, sampler, lengths, |_| {}));
        }
    });
}

#[test]
fn any_sampler_ends_validly_at_the_nesting_limit() {
    for_each_case(300, |case, rng| {
        let depth = rng.usize(60..64);
        let mut schema = json!({"$ref": "#/$defs/inner"});
        for _ in 0..depth {
            schema = json!({"type": "array", "items": schema, "minItems": 1, "maxItems": 1});
        }
        let inner = case.schema.to_string().replace("\"#", "\"#/$defs/inner");
        schema["$defs"] = json!({"inner": inner.parse::<Value>().unwrap()});
        let grammar = match Compiler::new().extra_keys(true).compile(&schema.to_string()) {
            Ok(grammar) => grammar,
            Err(error) => return assert!(error.to_string().contains("limit of 64"), "{error}"),
        };
        let policy = any_policy(rng).extra_keys(true).spacing(Spacing::Compact);
        let constraint = grammar.bind_with(&vocabs::BYTES, policy).unwrap();
        for sampler in [Sampler::Fond(b"[{"), Sampler::Random, Sampler::Random] {
            let lengths = (depth + rng.usize(..40), rng.usize(..20));
            let document = Walk::new(&constraint).finish(rng, sampler, lengths, |_| {});
            case.assert_valid(&document[depth..document.len() - depth]);
        }
    });
}

#[test]
fn a_vocabulary_that_lacks_bytes_is_refused_or_can_always_finish() {
    let bound = Cell::new(0);
    for_each_case(300, |case, rng| {
        let gone =
            [pick(rng, b"abcz019-.e\\nu ,"), rng.u8(0x80..), pick(rng, &[0xa9, 0xc3, 0xf0, 0xaa])];
        let gone = &gone[rng.usize(..2)..];
        let bytes = (0..=255).map(|byte| (!gone.contains(&byte)).then(|| vec![byte]));
        let vocab = Vocab::new(bytes.chain([None]), &[vocabs::END]).unwrap();
        let constraint = match case.grammar.bind_with(&vocab, any_policy(rng).extra_keys(true)) {
            Err(BindError::MissingByte { byte }) => return assert!(gone.contains(&byte)),
            other => other.unwrap(),
        };
        bound.set(bound.get() + 1);
        (0..4).for_each(|_| case.assert_valid(&random_document(rng, &constraint)));
    });
    assert!(bound.get() > 50);
}

#[test]
fn a_budget_below_the_least_is_refused_and_a_generous_one_changes_no_mask() {
    for_each_case(60, |case, rng| {
        let policy = any_policy(rng);
        let Some(on_bytes) = case.bind(policy) else { return };
        let constraint = case.grammar.bind_with(&vocabs::awkward(rng, &on_bytes), policy).unwrap();
        Walk::new(&constraint).finish(rng, Sampler::Random, (20, 0), |walk| {
            if walk.left.is_some() {
                return;
            }
            let (mut matcher, needed) = (walk.matcher.clone(), walk.matcher.min_budget());
            if let Some(budget) = needed.checked_sub(1) {
                let refusal = MatchError::BudgetTooSmall { budget, needed };
                assert_eq!(matcher.set_budget(budget), Err(refusal));
            }
            for budget in [needed + 100_000, usize::MAX] {
                matcher.set_budget(budget).unwrap();
                assert_eq!(allowed(&matcher), allowed(&walk.matcher), "{}", walk.place());
            }
        });
    });
}

fn after_byte(matcher: &Matcher, byte: u8) -> Option<Matcher> {
    let mut next = matcher.clone();
    next.advance_bytes(&[byte]).is_ok().then_some(next)
}

/// Whether the least budget may be above the shortest ending, as where values must be distinct.
fn is_estimated(schema: &Value) -> bool {
    let text = schema.to_string();
    let has = |keyword: &str| text.contains(&format!("\"{keyword}\""));
    // The last three can require an undeclared key.
    ["minProperties", "uniqueItems", "not", "oneOf", "if"].into_iter().any(has)
        || has("pattern") && has("maxLength")
}

/// Zero at the end, and elsewhere one more than after the best byte: only the true distance is so.
#[test]
fn the_best_byte_lowers_the_least_budget_by_one() {
    for_each_case(150, |case, rng| {
        let Some(constraint) = case.bind(any_policy(rng)) else { return };
        let is_estimated = is_estimated(&case.schema);
        Walk::new(&constraint).finish(rng, Sampler::Random, (40, 0), |walk| {
            let (matcher, needed) = (&walk.matcher, walk.matcher.min_budget());
            assert_eq!(needed == 0, matcher.is_complete(), "{}", walk.place());
            if needed > 0 && walk.left.is_none() {
                let nexts = (0..=255).filter_map(|byte| after_byte(matcher, byte));
                let best = nexts.map(|next| next.min_budget()).min().unwrap() + 1;
                let is_right = best == needed || is_estimated && best < needed;
                assert!(is_right, "{needed}, not {best}, {}", walk.place());
            }
        });
    });
}

/// Tries every text of up to `room` bytes of `alphabet`, and gives the shortest that ends.
fn search(matcher: &Matcher, alphabet: &[u8], room: usize, text: &mut Vec<u8>) -> Option<usize> {
    let mut shortest = matcher.is_complete().then_some(0);
    for &byte in alphabet.iter().filter(|_| room > 0) {
        if let Some(next) = after_byte(matcher, byte) {
            text.push(byte);
            let found = search(&next, alphabet, room - 1, text).map(|bytes| bytes + 1);
            shortest = shortest.into_iter().chain(found).min();
            text.pop();
        }
    }
    let claimed = Some(matcher.min_budget()).filter(|&bytes| bytes <= room);
    assert_eq!(claimed, shortest, "after `{}`", text.escape_ascii());
    shortest
}

#[test]
fn the_least_budget_is_what_an_exhaustive_search_finds() {
    for (schema, alphabet, room) in [
        (r#"{"type": "string", "minLength": 2, "maxLength": 3}"#, &b"\"a\\n\xc3\xa9"[..], 8),
        (r#"{"type": "string", "pattern": "^(é|aaa)+n$"}"#, b"\"an\xc3\xa9", 12),
        (
            r#"{"type": "array", "items": {"enum": [1, 10, 100, "a"]}, "minItems": 2}"#,
            b"[], 10\"a",
            11,
        ),
        (
            r#"{"type": "array", "items": {"enum": [1, 10, "a"]}, "uniqueItems": true}"#,
            b"[], 10\"a",
            13,
        ),
        (
            r#"{"type": "array", "items": {"enum": [1, null]}, "contains": {"const": null}}"#,
            b"[], 1nul",
            13,
        ),
        (r##"{"type": "array", "items": {"$ref": "#"}, "maxItems": 2}"##, b"[], ", 11),
        (
            r#"{"type": "object", "properties": {"a": {"const": 1}, "ab": {"const": 10}, "b": {"const": 1}},
                "minProperties": 2, "additionalProperties": false}"#,
            b"{}\":, ab10",
            19,
        ),
        (
            r#"{"type": "object", "propertyNames": {"pattern": "^a*$"}, "additionalProperties": {"const": 1}}"#,
            b"{}\":, a1",
            16,
        ),
    ] {
        for (spacing, any_order) in SPACINGS.into_iter().zip([false, true, true]) {
            let constraint = bind(schema, Policy::new().spacing(spacing).any_order(any_order));
            assert!(search(&constraint.matcher(), alphabet, room, &mut Vec::new()).is_some());
        }
    }
}

#[test]
fn a_budget_keeps_out_of_a_branch_that_is_much_longer_than_its_union() {
    let constraint = bind(r#"{"type": ["string", "null"], "minLength": 500}"#, Policy::new());
    let mut matcher = constraint.matcher();
    matcher.set_budget(501).unwrap();
    assert_eq!(allowed(&matcher), [u32::from(b'n')]);
    assert!(matcher.budget_blocks(b'"'.into()) && !matcher.budget_blocks(b'x'.into()));
    assert_eq!(after(&constraint, "\"").unwrap().min_budget(), 501);
}
