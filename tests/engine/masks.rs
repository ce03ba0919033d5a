//! Every mask is what feeding each token's bytes to the automaton gives.

use fastrand::Rng;
use needle::Compiler;

use crate::support::walk::{SAMPLERS, Sampler, Walk, assert_exact};
use crate::support::{Case, after, any_policy, for_each_case, pick, vocabs};

/// Walks once on an awkward vocabulary, and checks every mask on the way.
fn walk_exactly(case: &Case, rng: &mut Rng, lengths: (usize, usize)) {
    let policy = any_policy(rng);
    let Some(on_bytes) = case.bind(policy) else { return };
    let constraint = case.grammar.bind_with(&vocabs::awkward(rng, &on_bytes), policy).unwrap();
    for sampler in [Sampler::Random, pick(rng, &SAMPLERS)] {
        // A long way to the end shows nothing more after a while.
        let mut checks = 0..40;
        let watch = |walk: &Walk| checks.next().into_iter().for_each(|_| assert_exact(walk));
        case.assert_valid(&Walk::new(&constraint).finish(rng, sampler, lengths, watch));
    }
}

#[test]
fn masks_equal_a_brute_force() {
    for_each_case(120, |case, rng| walk_exactly(case, rng, (25, 0)));
}

#[test]
fn masks_under_a_budget_equal_a_brute_force() {
    for_each_case(120, |case, rng| {
        let lengths = (rng.usize(..6), pick(rng, &[1, 3, 8, 20, 55]));
        walk_exactly(case, rng, lengths);
    });
}

#[test]
fn masks_of_the_byte_vocabulary_equal_a_brute_force() {
    for_each_case(100, |case, rng| {
        let Some(constraint) = case.bind(any_policy(rng)) else { return };
        let lengths = (rng.usize(..60), rng.usize(..12));
        Walk::new(&constraint).finish(rng, Sampler::Random, lengths, assert_exact);
    });
}

#[test]
fn masks_are_exact_at_every_budget_where_a_token_uses_up_the_shortest_fresh_value() {
    let tokens =
        ["\",", "\",\"", "a\",", "a\",\"", "\":0,", "\":0,\"", "a\":0,\"", "\"\",", "\"\":0,"];
    let vocab = vocabs::with_bytes(&tokens.map(str::as_bytes));
    for (schema, text) in [
        (r#"{"items": {"type": "string"}, "uniqueItems": true}"#, r#"["b","a","a"#),
        (r#"{"items": {"type": "string", "pattern": "^a[^]*$"}, "uniqueItems": true}"#, r#"["a"#),
        (r#"{"additionalProperties": {"type": "integer"}}"#, r#"{"b":0,"a":0,"a"#),
    ] {
        let constraint = Compiler::new().compile(schema).unwrap().bind(&vocab).unwrap();
        for (cut, slack) in (0..=text.len()).flat_map(|cut| (0..12).map(move |slack| (cut, slack)))
        {
            let mut matcher = after(&constraint, &text[..cut]).unwrap();
            let left = matcher.min_budget() + slack;
            matcher.set_budget(left).unwrap();
            assert_exact(&Walk { matcher, text: text[..cut].into(), left: Some(left) });
        }
    }
}
