use fastrand::Rng;
use regress::Regex;
use regress::backends::{PikeVMExecutor, find};

use super::{all_strings, language, pick, random_pattern};
use crate::language::{Language, LanguageError, pattern_with_lengths};

fn assert_agrees(pattern: &str, flags: &str, language: &Language, texts: &[String]) {
    let oracle = Regex::with_flags(pattern, flags).unwrap();
    for text in texts {
        // The default back end miscounts nested repeats, and does not return from some.
        let expected = find::<PikeVMExecutor>(&oracle, text, 0).next().is_some();
        assert_eq!(language.contains(text), expected, "{pattern} on {text:?}");
    }
}

#[test]
fn random_patterns_match_what_an_ecma_engine_matches() {
    let mut rng = Rng::with_seed(1);
    let texts = [all_strings("ab-\n", 3), all_strings("ab", 6)].concat();
    let mut refused = 0;
    for _ in 0..2000 {
        let (open, close) = (pick(&mut rng, &["(", "^("]), pick(&mut rng, &[")", ")$"]));
        let pattern = format!("{open}{}{close}", random_pattern(&mut rng, 2, 2));
        match Language::from_pattern(&pattern) {
            Ok(language) => assert_agrees(&pattern, "u", &language, &texts),
            Err(LanguageError::TooLarge { .. }) => refused += 1,
            Err(error) => panic!("{pattern}: {error}"),
        }
    }
    assert!(refused < 20, "{refused} were too large");
}

#[test]
fn classes_and_escapes_hold_the_same_characters_as_in_an_ecma_engine() {
    let far = "\u{180E}\u{1680}\u{3000}\u{D7FF}\u{E000}\u{FEFF}😀😁\u{10FFFF}".chars();
    let characters = ('\0'..'\u{400}').chain('\u{2000}'..'\u{2060}').chain(far);
    let texts: Vec<String> = characters.map(String::from).collect();
    let strict = r". \d \D \w \W \s \S [^] [] [\b] \cJ \cj \0 \x41 \u00e9 \t \v \f \r \n
        \uD83D\uDE00 [\uD83D\uDE00-\uD83D\uDE01] \u{1F600} \uD83D [\u0100-\uD900] [\uDC00-\uFFFF]
        [^\0-\uD7FF\uE000-\uFFFF] \p{L} \P{Lu} \p{Letter} \p{Script=Greek} \p{Zl} \p{ASCII}
        [^\p{N}\s] [^\W\d] [a-] [-a] [--0] [a-c-e] [[] (?<name>a) (?:é)";
    let lenient = r"\- \/ \_ \@ \é { } ] [\w-.] [.-\d] [\d-\s] [\_\:] \01 [\101] [\47]";
    for (flags, patterns) in [("u", strict), ("", lenient)] {
        for pattern in patterns.split_whitespace().map(|pattern| format!("^{pattern}$")) {
            assert_agrees(&pattern, flags, &language(&pattern), &texts);
        }
    }
}

#[test]
fn braces_that_are_no_count_are_text() {
    for text in ["a{", "a{,2}", "a{1,x}", "{a}", "a{1"] {
        assert_eq!(language(&format!("^{text}$")), Language::from_strings([text]));
    }
}

#[test]
fn patterns_for_the_same_strings_give_equal_languages() {
    assert_eq!(language("^(a|b)*$"), language("^(a*b*)*$"));
    assert_eq!(language(r"^((a|)*(\b|$)+)+(b?){2,4}$"), language("^(a*|b{1,4})$"));
    assert_eq!(language("^(?!foo)"), language("^foo").complement());
    assert_eq!(language(r"^([\0-\uD7FF]|[\uE000-\u{10FFFF}])*$"), Language::any());
    assert!(language("").is_any() && language("a^").is_empty());
}

#[test]
fn a_refusal_names_the_construct_and_its_offset() {
    for (pattern, message) in [
        (r"(é)\1", "a backreference at offset 3"),
        (r"(?<a>.)\k<a>", "a backreference at offset 7"),
        ("(?i)a", "an inline flag at offset 0"),
        ("a++", "a possessive quantifier at offset 1"),
        ("(?=(?<=a))", "a lookbehind nested with another lookaround at offset 3"),
        ("(?<=a$)", "in a lookbehind at offset 5"),
        (r"a\Z", "another dialect at offset 1"),
        (r"\p{Nope}", "an unknown Unicode property at offset 0"),
        (r"a\u12", "a malformed character escape at offset 1"),
        ("a(b", "unclosed `(` at offset 1"),
        ("a)", "unmatched `)` at offset 1"),
        ("a[b-", "unclosed `[` at offset 1"),
        ("[z-a]", "out of order at offset 1"),
        ("a{2,1}", "out of order at offset 1"),
        ("a|*", "nothing to repeat at offset 2"),
        ("a\\", "a backslash at the end at offset 1"),
        (&"(".repeat(100_000), "nested more than 100 deep at offset 100"),
    ] {
        let error = Language::from_pattern(pattern).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn random_text_is_read_as_an_ecma_engine_reads_it_or_refused() {
    let mut rng = Rng::with_seed(2);
    let texts = all_strings("a1-{]é", 2);
    let characters: Vec<char> = r"aab12dwé\\()[]{}^$|?*+.,-:=!<>".chars().collect();
    for _ in 0..20_000 {
        let pattern: String = (0..rng.usize(..7)).map(|_| pick(&mut rng, &characters)).collect();
        if let (Ok(language), Ok(_)) = (Language::from_pattern(&pattern), Regex::new(&pattern)) {
            assert_agrees(&pattern, "", &language, &texts);
        }
    }
}

#[test]
fn patterns_that_explode_are_refused() {
    let long = "a|".repeat(50_001);
    for pattern in
        [&long, "a[ab]{40}$", "^((a{999}){999}){999}$", "(){99999999999}", r"^\p{L}{15000}$"]
    {
        let result = Language::from_pattern(pattern);
        assert!(matches!(result, Err(LanguageError::TooLarge { .. })), "{pattern}");
    }
}

#[test]
fn the_deepest_nesting_compiles() {
    let nested = |open: &str, close: &str| format!("{}a{}", open.repeat(100), close.repeat(100));
    assert_eq!(language(&nested("(?=", ")")), language("a"));
    assert!(language(&nested("(b|c", ")+")).contains("cb"));
}

#[test]
fn a_counted_repeat_in_a_search_costs_a_state_for_each_count() {
    assert_eq!(language("[a-z][a-z0-9]{0,200}$").states().len(), 202);
}

#[test]
fn long_counts_move_into_the_lengths() {
    for (pattern, rest, min, max) in [
        ("^.{0,65535}$", "^.*$", 0, Some(65_535)),
        ("^[a-z]{1,100000}$", "^[a-z]*$", 1, Some(100_000)),
        ("^([a-z][a-z0-9]{0,254})$", "^[a-z][a-z0-9]*$", 1, Some(255)),
        ("^(?!-)(a|b){20,}x{30}$", "^[ab]*x{30}$", 50, None),
        ("^a{1,20}", "^a", 0, None),
        ("^a{1,20}b?$", "^a{1,20}b?$", 0, None),
    ] {
        assert_eq!(pattern_with_lengths(pattern), Ok((language(rest), min, max)), "{pattern}");
    }
}

#[test]
fn a_language_with_its_lengths_equals_the_pattern() {
    let mut rng = Rng::with_seed(3);
    let around = ["", "", "a", "[ab]{2}", "(ab|b-)", "b?", "(a|bb)", r"\b", "(?!a)", "$", "^", "|"];
    let repeats = ["[ab]{0,9}", "a{9}", ".{10,}", "(a|-){2,12}", "(ab){9}", "((?!ab).){1,9}"];
    let mut moved = 0;
    for _ in 0..500 {
        let parts = [&["^", "^", ""][..], &around, &repeats, &around, &["$", "$", ""]];
        let pattern = parts.map(|choices| pick(&mut rng, choices)).concat();
        let (rest, min, max) = pattern_with_lengths(&pattern).expect(&pattern);
        moved += usize::from((min, max) != (0, None));
        assert_eq!(rest.with_lengths(min, max), Ok(language(&pattern)), "{pattern}");
    }
    assert!(moved > 50);
}
