//! Taking tokens back gives the matcher that had never seen them.

use needle::{MatchError, Matcher, Policy};

use crate::support::walk::allowed;
use crate::support::{any_policy, bind, for_each_case, pick, vocabs};

fn state(matcher: &Matcher) -> (Vec<u32>, usize, bool, bool) {
    (allowed(matcher), matcher.min_budget(), matcher.is_complete(), matcher.has_ended())
}

#[test]
fn any_mix_of_steps_and_rollbacks_ends_where_a_clone_stood() {
    for_each_case(40, |case, rng| {
        let policy = any_policy(rng);
        let Some(on_bytes) = case.bind(policy) else { return };
        let constraint = case.grammar.bind_with(&vocabs::awkward(rng, &on_bytes), policy).unwrap();
        let (mut matcher, window) = (constraint.matcher(), pick(rng, &[0, 1, 3, 10, 64]));
        matcher.set_rollback_window(window);
        if rng.bool() {
            matcher.set_budget(matcher.min_budget() + rng.usize(10..60)).unwrap();
        }
        let (mut earlier, mut reach) = (Vec::new(), 0);
        for _ in 0..150 {
            if rng.u32(..6) > 0 {
                earlier.push(matcher.clone());
                let tokens = allowed(&matcher);
                let closes = |id: &&u32| {
                    let bytes = constraint.vocab().token(**id).unwrap_or(b",");
                    bytes.iter().any(|byte| b"\",".contains(byte))
                };
                let closing = rng.choice(tokens.iter().filter(closes).collect::<Vec<_>>());
                matcher
                    .advance(*closing.filter(|_| rng.bool()).unwrap_or(&pick(rng, &tokens)))
                    .unwrap();
                reach = window.min(reach + 1);
                continue;
            }
            let count = reach + 1;
            assert_eq!(matcher.rollback(count), Err(MatchError::RollbackTooFar { count, reach }));
            let most = pick(rng, &[2, 2, 2, 64]);
            let count = rng.usize(..=reach.min(most));
            earlier.push(matcher.clone());
            matcher.rollback(count).unwrap();
            earlier.truncate(earlier.len() - count);
            assert_eq!(state(&matcher), state(&earlier.pop().unwrap()));
            reach -= count;
        }
    });
}

fn feed(matcher: &mut Matcher, text: &str) {
    text.bytes().for_each(|byte| matcher.advance(byte.into()).unwrap());
}

#[test]
fn an_item_that_is_taken_back_is_free_again() {
    let mut matcher =
        bind(r#"{"items": {"enum": ["a", "b"]}, "uniqueItems": true}"#, Policy::new()).matcher();
    feed(&mut matcher, r#"["a",""#);
    assert!(!matcher.allows(b'a'.into()));
    matcher.rollback(4).unwrap();
    feed(&mut matcher, r#"b","a"]"#);
    assert!(matcher.is_complete());
}

#[test]
fn rolling_back_over_the_end_token_lets_the_document_go_on() {
    let mut matcher = bind(r#"{"type": "integer"}"#, Policy::new()).matcher();
    feed(&mut matcher, "12");
    let before = state(&matcher);
    matcher.advance(vocabs::END).unwrap();
    assert_eq!(allowed(&matcher), [vocabs::END]);
    matcher.rollback(1).unwrap();
    assert_eq!(state(&matcher), before);
}

#[test]
fn a_budget_that_was_set_later_still_leaves_a_way_to_end() {
    let vocab = vocabs::with_bytes(&[b"\"abcdefgh"]);
    let grammar = needle::Compiler::new().compile(r#"{"const": "abcdefgh"}"#).unwrap();
    let mut matcher = grammar.bind(&vocab).unwrap().matcher();
    matcher.advance(257).unwrap();
    matcher.set_budget(1).unwrap();
    matcher.rollback(1).unwrap();
    feed(&mut matcher, "\"abcdefgh\"");
}

#[test]
fn text_that_was_fed_as_bytes_is_not_taken_back() {
    let mut matcher = bind(r#"{"type": "string"}"#, Policy::new()).matcher();
    feed(&mut matcher, "\"a");
    matcher.advance_bytes(b"b").unwrap();
    feed(&mut matcher, "c");
    assert_eq!(matcher.rollback(2), Err(MatchError::RollbackTooFar { count: 2, reach: 1 }));
}

#[test]
fn a_draft_is_checked_without_being_consumed() {
    let matcher = bind(r#"{"type": "boolean"}"#, Policy::new()).matcher();
    let draft = |text: &str| text.bytes().map(u32::from).chain([vocabs::END]).collect::<Vec<_>>();
    assert_eq!((matcher.check_draft(&draft("true")), matcher.check_draft(&draft("fast"))), (5, 2));
    assert!(matcher.allows(b't'.into()));
}
