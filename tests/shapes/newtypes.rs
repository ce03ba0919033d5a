//! A field's rules together with those of its newtype.

use std::collections::{BTreeMap, BTreeSet};

use needle::{BindError, NeedleTool, Policy, Vocab};

use crate::agreement::{Serde, agrees, allows, bind};
use crate::types::derived;

derived! {
    #[derive(Eq, PartialOrd, Ord)]
    struct Word(#[needle(pattern = "^(a|é|\"|😀b)+$")] String);
    #[derive(Eq, PartialOrd, Ord)]
    struct Bounded(#[needle(length(min = 2, max = 4))] Word);
    struct Short(#[needle(length(min = 1, max = 3))] String);
    struct Patterned(#[needle(pattern = "^[aé]*b$")] Short);
    struct Twice(#[needle(pattern = "é.*a")] Bounded);
    struct Thrice(#[needle(pattern = "b$")] Option<Twice>);
    struct Listed(#[needle(one_of("a", "aa", "ab", "é\"", "aaaaa"))] Bounded);
    struct Relisted(#[needle(one_of("b", "ab", "aa", "a"))] Pick);
    struct Pick(#[needle(one_of("a", "b", "é"))] String);
    struct Email(#[needle(format = "email")] String);
    struct Work(#[needle(pattern = "@a\\.org$", length(max = 12))] Email);
    struct Distinct(#[needle(length(min = 9), inner(length(equal = 2)))] BTreeSet<Word>);
    struct Words(#[needle(inner(pattern = "^a"))] Vec<Word>);
    struct Narrower(#[needle(inner(pattern = "é$", length(max = 3)))] Words);

    struct Quarter(#[needle(multiple_of = 0.25, range(min = 0, max = 9))] f64);
    struct Half(#[needle(multiple_of = 0.1)] Quarter);
    struct Size(#[needle(one_of(1, 2, 3, 4, 6))] u8);
    struct Even(#[needle(multiple_of = 2, range(max = 5))] Size);
    struct Chosen(#[needle(one_of(4, 5, 6))] Size);

    struct Impossible { #[needle(pattern = "z")] word: Option<Word> }
    struct Endless(#[needle(length(min = 1_000_000))] Word);
    struct Link(#[needle(format = "uri")] String);
    struct Secure(#[needle(pattern = "^https://", length(min = 40, max = 60))] Link);
    struct Unlisted(#[needle(pattern = "z")] Pick);
}

/// Tries every string of up to five of a few characters.
#[track_caller]
pub fn takes_just<T: NeedleTool>(is_valid: impl Fn(&str, usize) -> bool) {
    let (constraint, mut texts) = (bind::<T>(Policy::new()), vec![String::new()]);
    for length in 0..=5 {
        for text in &texts {
            let (json, expected) = (serde_json::to_string(text).unwrap(), is_valid(text, length));
            assert_eq!(allows(&constraint, &json), expected, "{json}");
            assert_eq!(T::from_json(&json).is_ok(), expected, "{json}");
        }
        let longer = |text| "abé\"😀".chars().map(move |next| format!("{text}{next}"));
        texts = texts.iter().flat_map(longer).collect();
    }
}

#[test]
fn a_string_must_meet_the_rules_of_every_layer() {
    let bounded = |text: &str, length| {
        (2..=4).contains(&length) && !text.replace("😀b", "").contains(['😀', 'b'])
    };
    let twice = |text: &str, length| {
        bounded(text, length) && text.split_once('é').is_some_and(|(_, rest)| rest.contains('a'))
    };
    takes_just::<Bounded>(bounded);
    takes_just::<Twice>(twice);
    takes_just::<Thrice>(|text, length| twice(text, length) && text.ends_with('b'));
    takes_just::<Patterned>(|text, length| {
        length <= 3 && text.trim_start_matches(['a', 'é']) == "b"
    });
    takes_just::<Listed>(|text, _| ["aa", "é\""].contains(&text));
    takes_just::<Relisted>(|text, _| ["a", "b"].contains(&text));
}

#[test]
fn a_number_must_meet_the_rules_of_every_layer() {
    fn taken<T: NeedleTool>() -> Vec<f64> {
        let constraint = bind::<T>(Policy::new());
        let numbers = (0..=140).map(|twentieths| f64::from(twentieths) / 20.0);
        let is_taken = |number: &f64| {
            let text = number.to_string();
            assert_eq!(allows(&constraint, &text), T::from_json(&text).is_ok(), "{text}");
            allows(&constraint, &text)
        };
        numbers.filter(is_taken).collect()
    }
    assert_eq!(taken::<Half>(), (0..=14).map(|it| f64::from(it) / 2.0).collect::<Vec<_>>());
    assert_eq!(taken::<Even>(), [2.0, 4.0]);
    assert_eq!(taken::<Chosen>(), [4.0, 6.0]);
}

#[test]
fn rules_for_items_add_up() {
    let constraint = bind::<Narrower>(Policy::new());
    for (text, is_valid) in
        [("aé", true), ("éé", false), ("aa", false), ("aaaé", false), ("abé", false)]
    {
        let json = format!(r#"["{text}"]"#);
        assert_eq!(allows(&constraint, &json), is_valid, "{json}");
        assert_eq!(Narrower::from_json(&json).is_ok(), is_valid, "{json}");
    }
}

#[test]
fn combined_rules_have_no_dead_end_and_agree_with_the_schema() {
    agrees::<(Bounded, Patterned, Thrice, Listed, Relisted)>(Serde::Reads, []);
    agrees::<(Half, Even, Chosen)>(Serde::Reads, []);
    agrees::<Work>(Serde::Reads, []);
    agrees::<Secure>(Serde::Reads, []);
    agrees::<Narrower>(Serde::Reads, []);
    agrees::<Distinct>(Serde::Reads, []);
    agrees::<BTreeMap<Bounded, bool>>(Serde::Reads, []);
}

#[test]
fn rules_that_leave_no_string_or_are_too_large_do_not_bind() {
    let vocab = Vocab::new((0..=255).map(|byte| Some(vec![byte])).chain([None]), &[256]).unwrap();
    assert_eq!(Impossible::grammar().bind(&vocab).err(), Some(BindError::NoCommonString));
    assert_eq!(Unlisted::grammar().bind(&vocab).err(), Some(BindError::NoCommonString));
    assert!(matches!(Endless::grammar().bind(&vocab), Err(BindError::TooManyStates { .. })));
}
