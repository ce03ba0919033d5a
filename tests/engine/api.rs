//! The edges of the interface: errors, special tokens, buffers and vocabularies.

use needle::{
    BindError, Compiler, Constraint, Grammar, MatchError, Matcher, Policy, ProblemKind, Spacing,
    Vocab, VocabError,
};

use crate::support::vocabs::{self, END};
use crate::support::walk::{Sampler, Walk, allowed};
use crate::support::{after, any_policy, bind, for_each_case};

fn compile(schema: &str) -> Grammar {
    Compiler::new().compile(schema).unwrap()
}

#[test]
fn a_refused_token_leaves_the_matcher_as_it_was() {
    for_each_case(20, |case, rng| {
        let policy = any_policy(rng);
        let Some(on_bytes) = case.bind(policy) else { return };
        let vocab = vocabs::awkward(rng, &on_bytes);
        let constraint = case.grammar.bind_with(&vocab, policy).unwrap();
        let mut checks = 0..20;
        Walk::new(&constraint).finish(rng, Sampler::Random, (8, 6), |walk| {
            if checks.next().is_none() {
                return;
            }
            let (mut matcher, mask) = (walk.matcher.clone(), allowed(&walk.matcher));
            for token in (0..=vocab.len() as u32).filter(|id| mask.binary_search(id).is_err()) {
                assert!(matcher.advance(token).is_err(), "{token} {}", walk.place());
            }
            assert_eq!(allowed(&matcher), mask, "{}", walk.place());
            assert_eq!(matcher.min_budget(), walk.matcher.min_budget());
        });
    });
}

#[test]
fn refused_text_is_not_remembered_as_seen() {
    let vocab = vocabs::with_bytes(&[b"{\"a\":1,\"b\":x"]);
    let mut matcher = compile(r#"{"type": "object"}"#).bind(&vocab).unwrap().matcher();
    assert_eq!(matcher.advance(257), Err(MatchError::NotAllowed { token: 257 }));
    let refusal = matcher.advance_bytes(br#"{"a":1,"b":x"#);
    assert_eq!(refusal, Err(MatchError::ByteNotAllowed { offset: 11 }));
    matcher.advance_bytes(br#"{"a":1,"b":2}"#).unwrap();
}

#[test]
fn each_refusal_of_a_token_says_why() {
    let mut matcher = bind(r#"{"type": "array"}"#, Policy::new()).matcher();
    assert_eq!(matcher.advance(END), Err(MatchError::NotAllowed { token: END }));
    for token in [257, u32::MAX] {
        assert_eq!(matcher.advance(token), Err(MatchError::UnknownToken { token, len: 257 }));
    }
    matcher.set_budget(2).unwrap();
    matcher.advance(b'['.into()).unwrap();
    assert_eq!(matcher.advance(b'1'.into()), Err(MatchError::OverBudget { token: b'1'.into() }));
    assert_eq!(matcher.advance_bytes(b"[["), Err(MatchError::ByteNotAllowed { offset: 0 }));
}

#[test]
fn end_tokens_come_only_at_the_end_and_special_tokens_never() {
    let bytes = (0..=255).map(|byte| Some(vec![byte]));
    let more = [None, Some(b"<stop>".to_vec()), None, Some(Vec::new())];
    let vocab = Vocab::new(bytes.chain(more), &[257, 256, 257]).unwrap();
    let constraint = compile(r#"{"type": ["string", "integer"]}"#).bind(&vocab).unwrap();
    for (text, expected) in
        [("", &[][..]), ("\"a", &[]), ("-", &[]), ("\"a\"", &[256, 257]), ("1", &[256, 257])]
    {
        let mut special = allowed(&after(&constraint, text).unwrap());
        special.retain(|&id| id > 255);
        assert_eq!(special, expected, "after {text}");
    }

    let mut matcher = after(&constraint, "1").unwrap();
    assert!(matcher.is_complete() && !matcher.has_ended() && matcher.allows(b'2'.into()));
    matcher.advance(257).unwrap();
    assert!(matcher.is_complete() && matcher.has_ended());
    assert_eq!(allowed(&matcher), [256, 257]);
    assert!(matcher.advance(b'2'.into()).is_err() && matcher.advance_bytes(b"2").is_err());
    matcher.advance(256).unwrap();
}

#[test]
fn buffers_of_any_length_get_the_same_mask() {
    let matcher = after(&bind("{}", Policy::new()), "\"").unwrap();
    let mask = allowed(&matcher);
    for len in [0, 1, 31, 32, 100, 256, 257, 288, 1000] {
        let mut logits: Vec<f32> = (0..len).map(|id| id as f32).collect();
        matcher.mask_logits(&mut logits);
        let mut words = vec![u32::MAX; len as usize / 32];
        matcher.fill_mask(&mut words);
        for id in 0..len {
            let is_allowed = mask.contains(&id);
            assert_eq!(logits[id as usize], if is_allowed { id as f32 } else { f32::NEG_INFINITY });
            let bit = words.get(id as usize / 32).map(|word| word >> (id % 32) & 1 == 1);
            assert!(bit.is_none_or(|bit| bit == is_allowed), "token {id} of {len}");
        }
    }
}

#[test]
fn a_list_that_is_no_vocabulary_is_refused() {
    let error = |tokens: Vec<Option<Vec<u8>>>, ends: &[u32]| Vocab::new(tokens, ends).unwrap_err();
    assert_eq!(error(vec![None], &[]), VocabError::NoEndToken);
    assert_eq!(error(vec![], &[0]), VocabError::UnknownEndToken { id: 0, len: 0 });
    assert_eq!(error(vec![None], &[7, 0]), VocabError::UnknownEndToken { id: 7, len: 1 });
    let long = vec![None, Some(vec![b'a'; 2049])];
    assert_eq!(error(long, &[0]), VocabError::TokenTooLong { id: 1, limit: 2048 });
}

#[test]
fn tokens_of_the_greatest_length_work() {
    let tokens = [vec![b'a'; 2048], vec![b'1'; 2048], b"[]".repeat(1024), b"1,".repeat(1024)];
    let vocab = vocabs::with_bytes(&tokens.each_ref().map(Vec::as_slice));
    let constraint = compile(r#"{"items": {"pattern": "^a*$"}}"#).bind(&vocab).unwrap();
    for (text, expected) in [("[", 260), ("[\"", 257)] {
        let mut matcher = after(&constraint, text).unwrap();
        assert_eq!(allowed(&matcher).split(|&id| id <= END).next_back(), Some(&[expected][..]));
        matcher.advance(expected).unwrap();
    }
}

#[test]
fn a_constraint_knows_its_own_vocabulary() {
    let constraint = bind("{}", Policy::new());
    assert_eq!(constraint.check_vocab(&vocabs::with_bytes(&[])), Ok(()));
    let other = constraint.check_vocab(&vocabs::with_bytes(&[b"a"]));
    assert!(matches!(other, Err(BindError::WrongVocab { .. })));
}

fn lacking(missing: impl Fn(u8) -> bool) -> Vocab {
    Vocab::new((0..=255).map(|byte| (!missing(byte)).then(|| vec![byte])).chain([None]), &[END])
        .unwrap()
}

#[test]
fn a_vocabulary_may_lack_the_bytes_that_nothing_needs() {
    let vocab = lacking(|byte| !(b' '..=b'~').contains(&byte));
    for schema in [
        "{}",
        r#"{"pattern": "^[aé]+$"}"#,
        r#"{"uniqueItems": true, "items": {"minLength": 1, "type": "string"}}"#,
    ] {
        compile(schema).bind(&vocab).unwrap();
    }
}

#[test]
fn a_vocabulary_that_lacks_a_needed_byte_is_refused() {
    for (schema, byte) in [
        (r#"{"type": "array"}"#, b']'),
        (r#"{"type": "boolean"}"#, b'f'),
        (r#"{"type": "integer", "minimum": 7, "maximum": 7}"#, b'7'),
        (r#"{"type": "string", "pattern": "^aé$"}"#, 0xa9),
        (
            r#"{"type": "object", "properties": {"a": {"const": 1}, "éa": {"const": 1}}, "required": ["éa"]}"#,
            0xc3,
        ),
        (r#"{"type": "array", "items": {"enum": ["a", "z"]}, "uniqueItems": true}"#, b'z'),
        (
            r#"{"type": "array", "items": {"type": "string", "pattern": "^[az]$"}, "uniqueItems": true}"#,
            b'z',
        ),
    ] {
        let bound = compile(schema).bind(&lacking(|it| it == byte));
        assert_eq!(bound.err(), Some(BindError::MissingByte { byte }), "{schema}");
    }
    let spaced = Policy::new().spacing(Spacing::Spaced);
    let bound = compile("{}").bind_with(&lacking(|byte| byte == b' '), spaced);
    assert_eq!(bound.err(), Some(BindError::MissingByte { byte: b' ' }));
    let bound =
        compile(r#"{"type": "string", "minLength": 1}"#).bind(&lacking(|byte| byte != b'"'));
    assert!(matches!(bound, Err(BindError::MissingByte { .. })));
}

#[test]
fn threads_share_one_constraint() {
    fn is_shared<T: Send + Sync + 'static>() {}
    is_shared::<(Vocab, Grammar, Constraint, Matcher)>();
    let constraint = bind("{}", Policy::new());
    let there = std::thread::scope(|scope| scope.spawn(|| allowed(&constraint.matcher())).join());
    assert_eq!(there.unwrap(), allowed(&constraint.matcher()));
}

#[test]
fn a_refusal_names_the_keyword_and_its_place() {
    for (inner, keyword) in [
        (r#"{"type": "string", "pattern": "(a)\\1"}"#, "pattern"),
        (r#"{"type": "string", "maxLength": "3"}"#, "maxLength"),
        (r##"{"$ref": "#/$defs/gone"}"##, "$ref"),
        (r#"{"type": "array", "items": {"type": "object"}, "uniqueItems": true}"#, "uniqueItems"),
        (
            r#"{"type": "array", "items": {"type": "string"}, "uniqueItems": true, "minItems": 5000}"#,
            "minItems",
        ),
        (r#"{"type": "object", "minProperties": 5000}"#, "minProperties"),
    ] {
        let schema = format!(r#"{{"properties": {{"a/b": {inner}}}}}"#);
        let error = Compiler::new().compile(&schema).unwrap_err();
        let [problem] = error.problems() else { panic!("{error}") };
        assert_eq!(problem.keyword, keyword, "{error}");
        assert_eq!(problem.pointer, format!("/properties/a~1b/{keyword}"), "{error}");
    }
}

#[test]
fn a_schema_with_no_document_is_refused() {
    for schema in [
        "false",
        r#"{"type": "integer", "minimum": 1.2, "maximum": 1.8}"#,
        r##"{"type": "object", "properties": {"a": {"$ref": "#"}}, "required": ["a"]}"##,
        r#"{"type": "array", "items": {"type": "boolean"}, "uniqueItems": true, "minItems": 3}"#,
    ] {
        let error = Compiler::new().compile(schema).unwrap_err();
        assert!(matches!(error.problems()[0].kind, ProblemKind::Unsatisfiable(_)), "{error}");
    }
}

#[test]
fn another_spacing_keeps_the_masks_and_changes_the_least_budget() {
    let schema = r##"{"type": "object", "required": ["a", "b"],
        "properties": {"a": {"const": 1}, "b": {"type": "array", "items": {"$ref": "#"}}}}"##;
    let flexible = bind(schema, Policy::new());
    let spaced = flexible.with_spacing(Spacing::Spaced).unwrap();
    let text = r#"{"a": 1, "b": []}"#;
    assert!(crate::support::takes(&spaced, text));
    assert!(!crate::support::takes(&spaced, text.replace(' ', "")));
    assert_eq!(spaced.matcher().min_budget(), text.len());
    let compact = spaced.with_spacing(Spacing::Compact).unwrap();
    assert_eq!(compact.matcher().min_budget(), text.len() - 3);
}
