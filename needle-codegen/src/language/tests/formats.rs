use fastrand::Rng;
use serde_json::json;

use super::{pick, walk};
use crate::language::formats::FORMATS;
use crate::language::{Language, format_is_exact, format_max_length};

fn oracle(name: &str) -> impl Fn(&str) -> bool + use<> {
    // The internationalised formats take the strings of the plain ones.
    let schema = json!({ "format": name.trim_start_matches("idn-") });
    let options = jsonschema::options().should_validate_formats(true);
    let validator = options.should_ignore_unknown_formats(false).build(&schema).unwrap();
    move |text| validator.is_valid(&json!(text))
}

fn allows(name: &str, text: &str) -> bool {
    Language::from_format(name).unwrap().contains(text)
        && format_max_length(name).is_none_or(|max| text.chars().count() <= max as usize)
}

/// Removes, doubles or inserts a little.
fn mutate(text: &str, rng: &mut Rng) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    let start = rng.usize(..=characters.len());
    let end = characters.len().min(start + rng.usize(..4));
    let ascii = rng.char(' '..='~');
    let inserted = match rng.u32(..4) {
        0 => Vec::new(),
        1 => characters[start..end].repeat(2),
        2 => vec![rng.digit(10)],
        _ => vec![pick(rng, &[ascii, ascii, ascii, ':', '\n', 'é', '\u{E000}', '\u{FFFE}'])],
    };
    characters.splice(start..end, inserted);
    characters.into_iter().collect()
}

#[test]
fn formats_allow_only_valid_strings_and_the_exact_ones_allow_all() {
    let mut rng = Rng::with_seed(7);
    for name in FORMATS.map(|format| format.name) {
        let (language, is_valid) = (Language::from_format(name).unwrap(), oracle(name));
        for _ in 0..2000 {
            let walked = walk(&language, &mut rng);
            for text in [mutate(&walked, &mut rng), mutate(&walked, &mut rng), walked] {
                if allows(name, &text) || format_is_exact(name) {
                    assert_eq!(allows(name, &text), is_valid(&text), "{name}: {text:?}");
                }
            }
        }
    }
}

#[test]
fn every_date_of_a_400_year_cycle_is_judged_right() {
    let (dates, is_valid) = (Language::from_format("date").unwrap(), oracle("date"));
    for year in 1800..2200 {
        for (month, day) in (0..=13).flat_map(|month| (0..=32).map(move |day| (month, day))) {
            let date = format!("{year}-{month:02}-{day:02}");
            assert_eq!(dates.contains(&date), is_valid(&date), "{date}");
        }
    }
    assert_eq!(dates.count(u64::MAX), 25 * 146_097);
}

#[test]
fn the_subsets_hold_everyday_strings() {
    for (name, text) in [
        ("time", "23:59:60.5-00:00"),
        ("date-time", "2024-02-29t08:30:06.123456789+05:45"),
        ("email", "first.last+tag@mail-1.example.org"),
        ("email", "root@[10.0.0.1]"),
        ("hostname", "a.b--c.3com.example"),
        ("uri-template", "https://example.org/é{/path*}{?q,page:3}"),
        ("regex", r"^(?:[a-z0-9_-]+|(\d{1,3}\.)*)$"),
    ] {
        assert!(allows(name, text), "{name}: {text}");
    }
}

#[test]
fn the_parts_of_a_name_have_their_length_limits() {
    let label = |length| "a".repeat(length);
    assert!(allows("email", &format!("{}@{}.org", label(64), label(63))));
    assert!(!allows("email", &format!("{}@a.org", label(65))));
    assert!(!allows("hostname", &label(64)));
    assert!(allows("hostname", &("a.".repeat(126) + "a")));
    assert!(!allows("hostname", &("a.".repeat(126) + "aa")));
}

#[test]
fn formats_have_few_states() {
    for name in FORMATS.map(|format| format.name) {
        let states = Language::from_format(name).unwrap().states().len();
        assert!(states <= 400, "{name} has {states}");
    }
}

#[test]
fn an_unknown_format_has_no_language() {
    assert_eq!(Language::from_format("colour"), None);
    assert!(!format_is_exact("colour"));
}
