//! A matcher in place keeps to its capacity, exactly and with no dead end.

use fastrand::Rng;
use needle::{Compiler, Constraint, Matcher, Policy, RoomError, Vocab};
use serde_json::{Value, json};

use crate::support::walk::allowed;
use crate::support::{any_policy, bind, for_each_case, pick, rounds, vocabs};

type InPlace<const VALUES: usize> = Matcher<512, 2048, VALUES>;

/// Tokens that cross from one key or item into the next, with one separator each.
fn crossing_vocab() -> Vocab {
    let before = ["", "\"", "a\"", "1", "]", "}", "\"]", "\"}", "[1", "{\"\"", "[\"\""];
    let after = ["", " ", "\"", "\"a", "\"\"", "\"b\"", "2", "[", "[\"", "{\"", "{}", "1]", "1}"];
    let pairs = before.iter().flat_map(|before| after.map(|after| (before, after)));
    let tokens =
        pairs.flat_map(|(before, after)| ["", ",", ":"].map(|it| [before, it, after].concat()));
    let tokens: Vec<String> = tokens.collect();
    vocabs::with_bytes(&tokens.iter().map(String::as_bytes).collect::<Vec<_>>())
}

fn mask_of<const VALUES: usize>(matcher: &InPlace<VALUES>) -> Vec<u32> {
    let mut words = vec![0; matcher.constraint().vocab().mask_words()];
    matcher.fill_mask(&mut words);
    needle::internal::ones(words.into_iter()).collect()
}

/// Leans towards commas, so that containers fill up, and towards few letters, so that values meet.
fn choose(rng: &mut Rng, vocab: &Vocab, mask: &[u32]) -> u32 {
    let wanted = pick(rng, &[&b","[..], b",", b",", b"\"", b"\"", b"ab12", b"[{"]);
    let has_it =
        |id: &u32| vocab.token(*id).is_some_and(|it| it.iter().any(|it| wanted.contains(it)));
    let liked: Vec<u32> = mask.iter().copied().filter(has_it).collect();
    pick(rng, if liked.is_empty() { mask } else { &liked })
}

/// States the limits that a capacity stands for.
fn limited(schema: &Value, capacity: usize) -> Value {
    let mut schema = schema.clone();
    match &mut schema {
        Value::Array(items) => items.iter_mut().for_each(|it| *it = limited(it, capacity)),
        Value::Object(members) => {
            members.values_mut().for_each(|it| *it = limited(it, capacity));
            if members.contains_key("uniqueItems") {
                members.insert("maxItems".into(), capacity.into());
            }
            if members.contains_key("additionalProperties") {
                members.insert("maxProperties".into(), capacity.into());
            }
        }
        _ => {}
    }
    schema
}

/// Walks beside an ordinary matcher of the limited schema, with rollbacks and at last a budget.
fn assert_as_if_limited<const VALUES: usize>(schema: &Value, capacity: usize) {
    let vocab = crossing_vocab();
    for seed in 0..rounds(4) {
        let rng = &mut Rng::with_seed(seed);
        let policy = any_policy(rng).extra_keys(false);
        let [constraint, oracle] = [schema.clone(), limited(schema, capacity)].map(|schema| {
            Compiler::new().compile(&schema.to_string()).unwrap().bind_with(&vocab, policy).unwrap()
        });
        let (mut matcher, mut oracle) =
            (InPlace::<VALUES>::in_place(&constraint).unwrap(), oracle.matcher());
        assert_eq!(matcher.capacity(), Some(capacity));
        let mut tokens = Vec::new();
        for step in 0.. {
            if step == 1500 {
                let budget = oracle.min_budget() + 12;
                assert_eq!(matcher.set_budget(budget), oracle.set_budget(budget));
            }
            if step < 1500 && (oracle.is_complete() || rng.u32(..60) == 0) {
                let count = if oracle.is_complete() { 1 } else { rng.usize(..=64) };
                let outcome = oracle.rollback(count);
                assert_eq!(matcher.rollback(count), outcome);
                tokens.truncate(tokens.len() - outcome.map_or(0, |()| count));
            }
            let mask = allowed(&oracle);
            let text = || {
                tokens.iter().flat_map(|&id| vocab.token(id).unwrap()).copied().collect::<Vec<_>>()
            };
            assert_eq!(mask_of(&matcher), mask, "{schema} after {}", text().escape_ascii());
            let token = choose(rng, &vocab, &mask);
            assert_eq!((matcher.advance(token), oracle.advance(token)), (Ok(()), Ok(())));
            if oracle.has_ended() {
                break;
            }
            tokens.push(token);
        }
    }
}

#[test]
fn a_capacity_masks_as_the_limits_that_it_stands_for() {
    let list = |items: Value| json!({"type": "array", "items": items});
    let set = |items: Value| json!({"type": "array", "items": items, "uniqueItems": true});
    let map = |values: Value| json!({"type": "object", "additionalProperties": values});
    let (text, integer) =
        (json!({"type": "string", "maxLength": 1}), json!({"type": "integer", "maximum": 30}));
    let mut record = map(set(json!({"type": "string"})));
    record["properties"] = json!({"a": integer, "b": integer});
    record["required"] = json!(["b"]);
    let mut pairs = set(text.clone());
    pairs["minItems"] = json!(2);

    assert_as_if_limited::<9>(&list(set(text.clone())), 3);
    assert_as_if_limited::<6>(&list(pairs), 2);
    assert_as_if_limited::<14>(&list(set(integer.clone())), 4);
    assert_as_if_limited::<6>(&list(map(integer.clone())), 2);
    assert_as_if_limited::<18>(&list(record), 3);
    assert_as_if_limited::<18>(&list(json!({"anyOf": [map(set(text)), set(integer)]})), 3);
}

/// `None` if it has too little room.
fn document_in_place<const VALUES: usize>(
    constraint: &Constraint,
    rng: &mut Rng,
) -> Option<Vec<u8>> {
    let (mut matcher, vocab) = (InPlace::<VALUES>::in_place(constraint).ok()?, constraint.vocab());
    let mut text = Vec::new();
    for step in 0.. {
        if step == 60 {
            matcher.set_budget(matcher.min_budget() + 8).unwrap();
        }
        let mask = mask_of(&matcher);
        if step < 80 {
            let tried: Vec<_> = (0..vocab.len() as u32).filter(|&id| matcher.allows(id)).collect();
            assert_eq!(mask, tried, "after {}", text.escape_ascii());
        }
        assert!(!mask.is_empty(), "a dead end after {}", text.escape_ascii());
        let token = choose(rng, vocab, &mask);
        matcher.advance(token).unwrap();
        let Some(bytes) = vocab.token(token) else { break };
        text.extend(bytes);
    }
    Some(text)
}

#[test]
fn masks_in_a_small_capacity_equal_a_brute_force_and_lead_to_a_valid_end() {
    let (vocab, walked) = (crossing_vocab(), std::cell::Cell::new(0));
    let by_room = [
        document_in_place::<9>,
        document_in_place::<18>,
        document_in_place::<48>,
        document_in_place::<576>,
        document_in_place::<1152>,
    ];
    for_each_case(120, |case, rng| {
        let policy = any_policy(rng);
        let Ok(constraint) = case.grammar.bind_with(&vocab, policy) else { return };
        if let Some(document) = by_room.iter().find_map(|walk| walk(&constraint, rng)) {
            case.assert_valid(&document);
            walked.set(walked.get() + 1);
        }
    });
    assert!(walked.get() > 100, "only {} grammars fit", walked.get());
}

#[test]
fn too_little_room_is_an_error_that_names_the_size() {
    let schema =
        r#"{"type": "array", "items": {"type": "string"}, "uniqueItems": true, "minItems": 5}"#;
    let constraint = bind(schema, Policy::new());
    let lack = |error| match error {
        Some(RoomError::TooSmall { size, needed, .. }) => (size, needed),
        other => panic!("{other:?}"),
    };
    assert_eq!(lack(Matcher::<3, 99, 99>::in_place(&constraint).err()), ("FRAMES", 4));
    assert_eq!(lack(Matcher::<4, 1, 99>::in_place(&constraint).err()).0, "SCRATCH");
    assert_eq!(lack(Matcher::<4, 99, 14>::in_place(&constraint).err()), ("VALUES", 15));
    assert_eq!(Matcher::<4, 99, 15>::in_place(&constraint).unwrap().capacity(), Some(5));
    assert_eq!(constraint.matcher().capacity(), None);
}

#[test]
fn a_vocabulary_that_needs_an_allocator_is_refused() {
    let grammar = Compiler::new().compile(r#"{"type": "object"}"#).unwrap();
    let constraint = grammar.bind(&vocabs::with_bytes(&[&b"1,".repeat(40)])).unwrap();
    let error = Matcher::<512, 2048, 9000>::in_place(&constraint).unwrap_err();
    assert!(error.to_string().contains("31 values in one token"), "{error}");
}
