use std::collections::BTreeSet;

use fastrand::Rng;

use super::{all_strings, language, random_pattern};
use crate::language::{Language, LanguageError};

fn random_language(rng: &mut Rng) -> Language {
    language(&format!("^({})$", random_pattern(rng, 1, 2)))
}

fn union(left: &Language, right: &Language) -> Language {
    left.complement().intersection(&right.complement()).unwrap().complement()
}

#[test]
fn set_operations_agree_with_membership() {
    let mut rng = Rng::with_seed(4);
    let texts = all_strings("ab-\n", 4);
    for _ in 0..300 {
        let (a, b) = (random_language(&mut rng), random_language(&mut rng));
        let (both, either) = (a.intersection(&b).unwrap(), union(&a, &b));
        let (only_a, not_a) = (a.intersection(&b.complement()).unwrap(), a.complement());
        for text in &texts {
            let (in_a, in_b) = (a.contains(text), b.contains(text));
            let found = [&both, &either, &only_a, &not_a].map(|set| set.contains(text));
            assert_eq!(found, [in_a && in_b, in_a || in_b, in_a && !in_b, !in_a]);
        }
        // Equality by different routes shows that every result is minimal and canonical.
        assert_eq!(union(&only_a, &both), a);
        assert_eq!(either.intersection(&a).unwrap(), a);
        assert!(union(&a, &not_a).is_any() && a.intersection(&not_a).unwrap().is_empty());
    }
}

#[test]
fn the_empty_and_the_full_language_are_complements() {
    let (nothing, any) = (Language::nothing(), Language::any());
    assert_eq!((nothing.complement(), any.complement()), (any.clone(), nothing.clone()));
    assert_eq!(union(&nothing, &any), any);
    assert_eq!(Language::from_strings([]), nothing);
    assert_eq!((nothing.shortest(), nothing.longest(), nothing.count(9)), (None, None, 0));
    assert_eq!((any.shortest(), any.longest(), any.count(9)), (Some(0), None, 9));
    assert_eq!((nothing.strings(0), any.strings(usize::MAX)), (Some(Vec::new()), None));
}

#[test]
fn lengths_agree_with_enumeration() {
    let mut rng = Rng::with_seed(5);
    let mut texts = all_strings("ab", 7);
    texts.sort();
    for _ in 0..500 {
        let whole = random_language(&mut rng).intersection(&language("^[ab]*$")).unwrap();
        let (min, max) = (rng.u32(..7), rng.u32(..8));
        let fits = |text: &&String| (min..=max).contains(&(text.len() as u32));
        let expected = texts.iter().filter(fits).filter(|text| whole.contains(text));
        let expected: Vec<String> = expected.cloned().collect();
        let cut = whole.with_lengths(min, Some(max)).unwrap();
        let lengths = || expected.iter().map(|text| text.len() as u32);
        assert_eq!((cut.shortest(), cut.longest()), (lengths().min(), lengths().max()));
        assert_eq!(whole.has_length_within(min, Some(max)), !expected.is_empty());
        assert_eq!(cut.count(1000), expected.len() as u64);
        assert_eq!(cut, Language::from_strings(expected.iter().map(String::as_str)));
        assert!(expected.is_empty() || cut.strings(expected.len() - 1).is_none());
        assert_eq!(cut.strings(expected.len()), Some(expected));
        let long = whole.intersection(&language(&format!("^.{{{min}}}")));
        assert_eq!(whole.with_lengths(min, None), long);
    }
}

#[test]
fn far_lengths_are_found_without_unrolling() {
    let periodic = language("^x((a{7})*|(b{11})*)$");
    for length in (100_000..100_100).chain(u32::MAX - 100..=u32::MAX) {
        let expected = (length - 1) % 7 == 0 || (length - 1) % 11 == 0;
        assert_eq!(periodic.has_length_within(length, Some(length)), expected);
    }
}

#[test]
fn counts_leave_out_surrogates_and_saturate() {
    assert_eq!(language("^[^]$").count(u64::MAX), 0x11_0000 - 0x800);
    assert_eq!(language("^[^]{9}$").count(u64::MAX), u64::MAX);
    assert_eq!(language(r"^[\uD7FF-\uE000]$").strings(2).unwrap(), ["\u{D7FF}", "\u{E000}"]);
}

#[test]
fn fifty_thousand_strings_come_back_and_combine() {
    let mut rng = Rng::with_seed(6);
    let mut word = || (0..rng.usize(..14)).map(|_| rng.lowercase()).collect::<String>();
    let words: Vec<String> = (0..50_000).map(|_| word()).collect();
    let language = Language::from_strings(words.iter().map(String::as_str));
    assert_eq!(language.strings(50_000), Some(Vec::from_iter(BTreeSet::from_iter(words))));
    assert_eq!(language.intersection(&Language::any()), Ok(language));
}

#[test]
fn long_chains_unroll_up_to_a_limit() {
    let chain = Language::any().with_lengths(0, Some(50_000)).unwrap();
    assert_eq!((chain.states().len(), chain.longest()), (50_001, Some(50_000)));
    let refused = Language::any().with_lengths(0, Some(u32::MAX));
    assert!(matches!(refused, Err(LanguageError::TooLarge { .. })));
}
