//! Masks are exact at the edges of the shortcuts that build them, which random walks seldom reach.

use needle::{Compiler, Policy, Vocab};

use crate::support::walk::{Walk, assert_exact};
use crate::support::{SPACINGS, after, vocabs};

const UNIQUE_ENUM: &str =
    r#"{"items": {"enum": ["a", "ab", "aba", "b", "é\"@", "é\"b"]}, "uniqueItems": true}"#;

/// Every string of up to `longest` of the atoms.
fn strings_of(atoms: &[&str], longest: usize) -> Vec<Vec<u8>> {
    let (mut level, mut tokens) = (vec![String::new()], Vec::new());
    for _ in 0..longest {
        level = level
            .iter()
            .flat_map(|it| atoms.iter().map(move |atom| format!("{it}{atom}")))
            .collect();
        tokens.extend(level.clone());
    }
    tokens.into_iter().map(String::into_bytes).collect()
}

fn vocab_with(tokens: &[Vec<u8>]) -> Vocab {
    vocabs::with_bytes(&tokens.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

fn vocab_of(atoms: &[&str], longest: usize) -> Vocab {
    vocab_with(&strings_of(atoms, longest))
}

/// Checks the mask at each byte of `text` from `first` on.
fn assert_exact_along(schema: &str, vocab: &Vocab, policy: Policy, text: &str, first: usize) {
    let grammar = Compiler::new().compile(schema).unwrap();
    let constraint = grammar.bind_with(vocab, policy).unwrap();
    for text in (first..=text.len()).map(|len| &text.as_bytes()[..len]) {
        let matcher = after(&constraint, text).unwrap();
        assert_exact(&Walk { matcher, text: text.into(), left: None });
    }
}

#[test]
fn digits_are_exact_where_an_exponent_or_a_step_decides() {
    let vocab = vocab_of(&["0", "1", "2", "5", "7", "9"], 3);
    for (keywords, texts) in [
        (r#""minimum": 0, "maximum": 1"#, &["1.00", "0.99", "9.5"][..]),
        (r#""minimum": 20, "maximum": 75.5"#, &["7.55", "2.0", "75.5"]),
        (r#""minimum": -120, "maximum": -0.5"#, &["-1.20", "-0.5", "-5.0"]),
        (r#""multipleOf": 0.01"#, &["0.050", "599.90", "1.234"]),
        (r#""multipleOf": 0.25, "maximum": 300"#, &["2.975", "0.750", "1.2"]),
        (r#""multipleOf": 500, "maximum": 1e6"#, &["9.995", "1500.0"]),
    ] {
        for text in texts {
            let schema = format!(r#"{{"type": "number", {keywords}}}"#);
            assert_exact_along(&schema, &vocab, Policy::new(), text, 0);
        }
    }
    let schema = r#"{"items": {"type": "integer", "maximum": 12000}, "uniqueItems": true}"#;
    assert_exact_along(schema, &vocab, Policy::new(), "[12000,1200,5,1201,120", 0);
}

#[test]
fn lengths_are_exact_in_patterns_and_in_keys_that_must_be_fresh() {
    let vocab = vocab_of(&["a", "b", "@", "é", "\""], 4);
    for (schema, text) in [
        (r#"{"type": "string", "pattern": "^[^@]+@[^@]+@.+$", "maxLength": 9}"#, r#""aéba@b@a""#),
        (r#"{"type": "string", "pattern": "aab", "maxLength": 6}"#, r#""béaaab""#),
        (UNIQUE_ENUM, r#"["ab","a","é\"@","aba","b"]"#),
        (r#"{"propertyNames": {"maxLength": 3}}"#, r#"{"a":1,"aé":1,"aéb":1,"aéa""#),
        (r#"{"propertyNames": {"pattern": "^[ab]+$", "maxLength": 2}}"#, r#"{"aa":1,"a":1,"ab""#),
        (
            r#"{"items": {"type": "string", "maxLength": 5}, "uniqueItems": true}"#,
            r#"["ab","abab@","abab"#,
        ),
    ] {
        assert_exact_along(schema, &vocab, Policy::new(), text, 0);
    }
}

#[test]
fn patterns_are_exact_where_many_tokens_have_the_same_effect() {
    let mut tokens = strings_of(&["a", "b", "é", "語"], 4);
    // Each stands alone among many that a pattern cannot tell apart.
    let odd: [&[u8]; 7] = [
        "aa\u{2028}".as_bytes(),
        b"ab\xc3",
        b"ba\\",
        b"bb\\n",
        b"a\xc3\xa9\"",
        b"b\xc3\xa9\xa9",
        b"\xa9aa",
    ];
    tokens.extend(odd.map(<[u8]>::to_vec));
    let vocab = vocab_with(&tokens);
    for pattern in ["^.*$", "^[^é]*$", "^[^è]+$", "^[ab語]*$", "^a[^]*$", "bé", "^[^\\\\n]*$"] {
        for limit in ["", r#", "maxLength": 5"#] {
            let schema = format!(r#"{{"type": "string", "pattern": "{pattern}"{limit}}}"#);
            assert_exact_along(&schema, &vocab, Policy::new(), "\"ab語", 0);
        }
    }
}

#[test]
fn strings_are_exact_at_every_budget_whichever_values_are_taken() {
    let mut tokens = strings_of(&["a", "b", "é", "\\n"], 3);
    for end in [&b"\xc3"[..], b"\\", b"\\u00"] {
        tokens.extend(strings_of(&["a", "b", " "], 3).iter().map(|it| [it, end].concat()));
    }
    tokens.extend([1, 2, 3].map(|more| vec![b'a'; 255 + more]));
    let (vocab, long) = (vocab_with(&tokens), "a".repeat(258));
    let set = |keywords: &str| {
        format!(r#"{{"items": {{"type": "string", {keywords}}}, "uniqueItems": true}}"#)
    };
    let either =
        r#"{"anyOf": [{"properties": {"ab": {}}}, {"properties": {"abb": {}, "ab": false}}]}"#;
    for (schema, taken, text) in [
        (
            r#"{"properties": {"abb": false}}"#.into(),
            r#"{"ab":1,"aé":1,"a\n":1,"aÀ":1,"#,
            r#""a\na"#,
        ),
        (either.into(), r#"{"aa":{"aab":1},"#, r#""ab"#),
        (set(r#""minLength": 0"#), &format!(r#"["{long}","#), r#""aa"#),
        (set(r#""maxLength": 3"#), r#"["aab","aéb","a\u0061a","ab","#, r#""aé"#),
        (set(r#""minLength": 4, "maxLength": 4"#), r#"["ab  ","abb ","abab","#, r#""ab"#),
        (
            set(r#""minLength": 4, "pattern": "^[ab]*$""#),
            r#"["abaa","abab","abba","aaaa","#,
            r#""ab"#,
        ),
        (set(r#""pattern": "^[abé]{3}$""#), r#"["aaa","aab","aaé","aba","éaa","#, r#""ab"#),
        (
            set(r#""pattern": "^[ab]+(é|xy)$", "maxLength": 4"#),
            r#"["abaé","abxy","abé","#,
            r#""abb"#,
        ),
        (r#"{"type": "string", "pattern": "ab$", "minLength": 3}"#.into(), "", r#""éa\na"#),
    ] {
        let policy = Policy::new().extra_keys(true);
        let constraint =
            Compiler::new().compile(&schema).unwrap().bind_with(&vocab, policy).unwrap();
        for len in 0..=text.len() {
            let text = [taken.as_bytes(), &text.as_bytes()[..len]].concat();
            let mut walk = Walk { matcher: after(&constraint, &text).unwrap(), text, left: None };
            assert_exact(&walk);
            for left in (walk.matcher.min_budget()..).take(8) {
                walk.matcher.set_budget(left).unwrap();
                walk.left = Some(left);
                assert_exact(&walk);
            }
        }
    }
}

#[test]
fn keys_are_exact_in_objects_with_more_members_than_a_word_has_bits() {
    let vocab = vocab_of(&["k", "1", "2", "7", "\""], 3);
    let members: Vec<_> = (0..200).map(|index| format!(r#""k{index}": {{"const": 0}}"#)).collect();
    let schema =
        format!(r#"{{"properties": {{{}}}, "required": ["k22", "k121"]}}"#, members.join(","));
    for any_order in [false, true] {
        let text = r#"{"k1":0,"k21":0,"k22":0,"k117":0,"k121":0,"k122":0,"k199":0}"#;
        assert_exact_along(&schema, &vocab, Policy::new().any_order(any_order), text, 0);
    }
}

#[test]
fn tails_are_exact_up_to_the_limit_on_nesting() {
    let vocab = vocab_of(&["[", "]", "{", "}", "\"", ",", ":", " "], 3);
    let schema = r##"{"type": ["array", "string", "object"], "items": {"$ref": "#"},
        "properties": {"": {"type": "array", "minItems": 1, "items": {"type": "array"}}}}"##;
    for spacing in SPACINGS {
        let policy = Policy::new().spacing(spacing);
        assert_exact_along(schema, &vocab, policy, &("[".repeat(64) + "\"\"]"), 55);
        assert_exact_along(schema, &vocab, policy, &("[".repeat(61) + "{\"\""), 61);
    }
}
