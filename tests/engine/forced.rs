//! Forced text is what trying every byte and every token leaves. `formats` checks it in envelopes.

use std::cell::Cell;

use fastrand::Rng;
use needle::{Compiler, Format, Marker, Matcher, Policy, Spacing, Vocab};

use crate::support::vocabs::{self, END};
use crate::support::walk::{Sampler, Walk, allowed};
use crate::support::{after, any_policy, bind, for_each_case, pick};

/// `matcher` is on the byte vocabulary.
fn forced_by_masks(mut matcher: Matcher) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let [byte @ 0..END] = allowed(&matcher)[..] {
        matcher.advance(byte).unwrap();
        bytes.push(byte as u8);
    }
    bytes
}

/// Splits a text at random.
fn any_split(rng: &mut Rng, vocab: &Vocab, mut text: &[u8]) -> Vec<u32> {
    let mut tokens = Vec::new();
    while !text.is_empty() {
        let starts = |id: &u32| vocab.token(*id).is_some_and(|it| text.starts_with(it));
        let token = pick(rng, &Vec::from_iter((0..vocab.len() as u32).filter(starts)));
        text = &text[vocab.token(token).unwrap().len()..];
        tokens.push(token);
    }
    tokens
}

/// Checks that `tokens` spell `forced` up to the first place where an allowed token reaches past
/// it, and shows `each` the longest allowed length before each of them.
fn assert_held_back(walk: &Walk, mut forced: &[u8], tokens: &[u32], each: impl Fn(usize, usize)) {
    let (mut matcher, vocab) = (walk.matcher.clone(), walk.matcher.constraint().vocab());
    let longest = |matcher: &Matcher| {
        allowed(matcher).iter().filter_map(|&it| Some(vocab.token(it)?.len())).max().unwrap_or(0)
    };
    for &token in tokens {
        let bytes = vocab.token(token).unwrap_or_default();
        assert!(longest(&matcher) <= forced.len(), "{}", walk.place());
        each(bytes.len(), longest(&matcher));
        forced = forced.strip_prefix(bytes).unwrap();
        matcher.advance(token).unwrap();
    }
    assert!(forced.is_empty() || longest(&matcher) > forced.len(), "{}", walk.place());
}

#[test]
fn forced_bytes_and_tokens_equal_a_brute_force() {
    let forced_tokens = Cell::new(0);
    for_each_case(100, |case, rng| {
        let policy = any_policy(rng);
        let Some(on_bytes) = case.bind(policy) else { return };
        // Long tokens span most forced text, and would leave little to check.
        let (all, longest) = (vocabs::awkward(rng, &on_bytes), pick(rng, &[2, 3, 5, usize::MAX]));
        let short = |id| all.token(id).filter(|it| it.len() <= longest).map(Vec::from);
        let vocab = Vocab::new((0..all.len() as u32).map(short), all.end_ids()).unwrap();
        let constraint = case.grammar.bind_with(&vocab, policy).unwrap();
        let (lengths, splits) = ((rng.usize(..30), pick(rng, &[0, 1, 8])), &mut rng.fork());
        let mut checks = 0..40;
        Walk::new(&constraint).finish(rng, Sampler::Random, lengths, |walk| {
            let Some(_) = checks.next() else { return };
            let forced = forced_by_masks(after(&on_bytes, &walk.text).unwrap());
            assert_eq!(Vec::from_iter(walk.matcher.forced_bytes()), forced, "{}", walk.place());

            let tokens = walk.matcher.forced_tokens();
            assert_eq!(walk.matcher.forced_token().as_ref(), tokens.first());
            assert_held_back(walk, &forced, &tokens, |len, longest| assert_eq!(len, longest));
            forced_tokens.set(forced_tokens.get() + tokens.len());

            let mut split = Vec::new();
            let tokens = walk.matcher.forced_tokens_with(|text| {
                let tokens = any_split(splits, &vocab, text.as_bytes());
                split.extend(&tokens);
                tokens
            });
            assert_held_back(walk, &forced, &tokens, |_, _| {});
            if str::from_utf8(&forced).is_ok() {
                let texts = Vec::from_iter(tokens.into_iter().filter(|&it| !vocab.is_end(it)));
                assert!(split.starts_with(&texts), "{}", walk.place());
            }
        });
    });
    assert!(forced_tokens.get() > 200, "only {forced_tokens:?} tokens were forced");
}

fn spaced(schema: &str, vocab: &Vocab) -> Matcher {
    let grammar = Compiler::new().spacing(Spacing::Spaced).compile(schema).unwrap();
    grammar.bind(vocab).unwrap().matcher()
}

#[test]
fn a_tail_is_held_back_only_if_a_token_that_spans_it_is_allowed() {
    let vocab = vocabs::with_bytes(&[b"{\"", b"price", b"\":", b" \"", b" \"$"]);
    let tokens = |value: &str| {
        let schema = format!(
            r#"{{"type": "object", "properties": {{"price": {value}}}, "required": ["price"]}}"#
        );
        spaced(&schema, &vocab).forced_tokens()
    };
    assert_eq!(tokens(r#"{"type": "string"}"#), [257, 258, 259]);
    assert_eq!(tokens(r#"{"enum": ["low", "high"]}"#), [257, 258, 259, 260]);
}

#[test]
fn an_encoder_that_does_not_spell_the_text_gives_way_to_the_longest_tokens() {
    let matcher = spaced(r#"{"const": "abc"}"#, &vocabs::with_bytes(&[b"\"ab", b"c\""]));
    for wrong in [vec![], vec![32, 34], vec![END, 34], vec![u32::MAX]] {
        assert_eq!(matcher.forced_tokens_with(|_| wrong.clone()), [257, 258, END]);
    }
}

#[test]
fn forced_text_of_any_length_and_depth_is_found_whole() {
    let row = format!(r#"{{"a":[[{{"b":"{}"}}],1,true]}}"#, "é".repeat(150));
    let text = format!("[{}]", [&*row; 8].join(","));
    let policy = Policy::new().spacing(Spacing::Compact);
    let matcher = bind(&format!(r#"{{"const": {text}}}"#), policy).matcher();
    let forced = forced_by_masks(matcher.clone());
    assert!(forced.len() > 300);
    assert_eq!(Vec::from_iter(matcher.forced_bytes()), forced);
}

#[test]
fn the_last_unused_item_of_a_set_is_forced() {
    let schema = r#"{"type": "array", "items": {"enum": ["red", "green"]}, "uniqueItems": true,
        "minItems": 2}"#;
    let mut matcher = spaced(schema, &vocabs::BYTES);
    matcher.advance_bytes(b"[\"r").unwrap();
    assert_eq!(Vec::from_iter(matcher.forced_bytes()), br#"ed", "green"]"#);
}

#[test]
fn a_marker_is_forced_as_its_token_unless_something_else_may_come() {
    let bytes = (0..=255).map(|byte| Some(vec![byte]));
    let vocab = Vocab::new(bytes.chain([None, None]), &[END]).unwrap();
    let marker = || Format::marker(Marker::new("<call>", Some(257)));
    let forced = |middle| {
        let format = Format::sequence([Format::literal("a"), middle, Format::literal("b")]);
        let matcher = format.grammar().unwrap().bind(&vocab).unwrap().matcher();
        (Vec::from_iter(matcher.forced_bytes()), matcher.forced_tokens())
    };
    for middle in [marker(), Format::token(257)] {
        assert_eq!(forced(middle), (vec![b'a'], vec![97, 257, 98, END]));
    }
    for middle in [Format::optional(marker()), Format::choice([marker(), Format::literal("<c>")])] {
        assert_eq!(forced(middle), (vec![b'a'], vec![97]));
    }
}

#[test]
fn the_end_is_forced_once_and_only_where_nothing_else_can_follow() {
    let mut matcher = spaced(r#"{"enum": [1, 12]}"#, &vocabs::BYTES);
    matcher.advance(b'1'.into()).unwrap();
    assert_eq!((matcher.forced_bytes().next(), matcher.forced_token()), (None, None));

    let mut matcher = spaced(r#"{"type": "null"}"#, &vocabs::BYTES);
    assert_eq!(matcher.forced_tokens(), [110, 117, 108, 108, END]);
    matcher.forced_tokens().into_iter().for_each(|token| matcher.advance(token).unwrap());
    assert_eq!(matcher.forced_token(), None);
}
