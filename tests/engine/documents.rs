//! A matcher finishes the valid documents, and no others.

use needle::{Policy, Spacing};

use crate::support::instances::{near, spelled};
use crate::support::walk::random_document;
use crate::support::{SPACINGS, after, any_policy, bind, for_each_case, open_policy, pick, takes};

#[test]
fn random_walks_end_in_valid_documents() {
    for_each_case(600, |case, rng| {
        let Some(constraint) = case.bind(any_policy(rng)) else { return };
        (0..6).for_each(|_| case.assert_valid(&random_document(rng, &constraint)));
    });
}

#[test]
fn a_document_is_taken_exactly_if_it_is_valid() {
    let verdicts = std::cell::Cell::new([0, 0]);
    for_each_case(1000, |case, rng| {
        let spacing = pick(rng, &SPACINGS);
        let constraint = case.bind(open_policy().spacing(spacing)).unwrap();
        for _ in 0..60 {
            let value = near(rng, &case.schema);
            let is_spaced =
                spacing == Spacing::Spaced || spacing == Spacing::Flexible && rng.bool();
            let (text, is_valid) = (spelled(&value, is_spaced), case.oracle.is_valid(&value));
            assert_eq!(takes(&constraint, &text), is_valid, "the matcher on {text}");
            assert_eq!(case.grammar.validate(&text).is_ok(), is_valid, "`validate` on {text}");
            let mut counts = verdicts.get();
            counts[usize::from(is_valid)] += 1;
            verdicts.set(counts);
        }
    });
    let [invalid, valid] = verdicts.get();
    assert!(valid * 4 > invalid && invalid * 4 > valid, "{valid} valid, {invalid} invalid");
}

#[test]
fn a_stricter_policy_only_leaves_documents_out() {
    for_each_case(200, |case, rng| {
        let Some(strict) = case.bind(any_policy(rng)) else { return };
        let open = case.bind(open_policy()).unwrap();
        for _ in 0..3 {
            let document = random_document(rng, &strict);
            assert!(takes(&open, &document), "{}", document.escape_ascii());
        }
    });
}

const ABC: &str =
    r#"{"type": "object", "properties": {"a": {}, "b": {}, "c": {}}, "required": ["b"]}"#;

#[test]
fn keys_come_in_declared_order_unless_any_order_is_set() {
    let (ordered, free) = (bind(ABC, Policy::new()), bind(ABC, Policy::new().any_order(true)));
    for keys in ["b", "ab", "bc", "abc", "ba", "cb", "cba", "acb", "", "ac", "bb", "aba"] {
        let members: Vec<_> = keys.chars().map(|key| format!(r#""{key}":0"#)).collect();
        let text = format!("{{{}}}", members.join(","));
        let is_valid = !matches!(keys, "" | "ac" | "bb" | "aba");
        assert_eq!(takes(&free, &text), is_valid, "{text}");
        assert_eq!(takes(&ordered, &text), is_valid && "abc".contains(keys), "{text}");
    }
}

#[test]
fn undeclared_keys_come_only_when_asked_for() {
    let text = r#"{"b":0,"z":0}"#;
    assert!(!takes(&bind(ABC, Policy::new()), text));
    assert!(takes(&bind(ABC, Policy::new().extra_keys(true)), text));
    let asked = r#"{"properties": {"b": {}}, "additionalProperties": true}"#;
    assert!(takes(&bind(asked, Policy::new()), text));
    assert!(takes(&bind(r#"{"type": "object"}"#, Policy::new()), text));
}

#[test]
fn a_least_count_may_need_every_key_of_every_kind() {
    let schema = r#"{"properties": {"d": {}}, "required": ["d"], "minProperties": 4,
        "patternProperties": {"^a$": {"const": 1}, "^[bc]$": {"const": 2}},
        "additionalProperties": false}"#;
    let constraint = bind(schema, Policy::new());
    assert!(takes(&constraint, r#"{"d":0,"c":2,"a":1,"b":2}"#));
    assert!(takes(&constraint, r#"{"a":1,"b":2,"c":2,"d":0}"#));
    assert!(!takes(&constraint, r#"{"d":0,"c":2,"a":1}"#));
}

#[test]
fn each_spacing_takes_its_own_spaces() {
    let bound = SPACINGS.map(|spacing| bind("{}", Policy::new().spacing(spacing)));
    for (text, expected) in [
        (r#"{"a":[1,2]}"#, [true, false, true]),
        (r#"{"a": [1, 2]}"#, [true, true, false]),
        (r#"{ "a" : [ 1 , { } ] }"#, [true, false, false]),
        ("[1,  2]", [false; 3]),
        ("[1,\n2]", [false; 3]),
        ("[1,\t2]", [false; 3]),
        (" 1", [false; 3]),
        ("1 ", [false; 3]),
        ("[] ", [false; 3]),
    ] {
        assert_eq!(bound.each_ref().map(|constraint| takes(constraint, text)), expected, "{text}");
    }
}

#[test]
fn nesting_stops_at_64_and_leaves_room_for_what_is_required() {
    let any = bind("{}", Policy::new());
    assert!(takes(&any, "[".repeat(64) + &"]".repeat(64)));
    assert!(after(&any, "[".repeat(65)).is_none());
    assert!(after(&any, r#"{"a":"#.repeat(64) + "{").is_none());

    let schema = r##"{"type": "object", "required": ["z"],
        "properties": {"a": {"$ref": "#"}, "z": {"const": [[]]}}}"##;
    let linked = bind(schema, Policy::new());
    let deepest = r#"{"a":"#.repeat(61) + "{";
    assert!(takes(&linked, deepest.clone() + &[r#""z":[[]]}"#; 62].join(",")));
    assert!(after(&linked, deepest + "\"a").is_none());
}

#[test]
fn a_date_is_a_day_of_the_calendar() {
    let constraint = bind(r#"{"type": "string", "format": "date"}"#, Policy::new());
    for year in [1900, 2000, 2023, 2024, 2100] {
        let february = if [2000, 2024].contains(&year) { 29 } else { 28 };
        let lengths = [0, 31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0];
        for (month, length) in lengths.into_iter().enumerate() {
            for day in 0..=32 {
                let text = format!("\"{year}-{month:02}-{day:02}\"");
                assert_eq!(takes(&constraint, &text), (1..=length).contains(&day), "{text}");
            }
        }
    }
    assert!(after(&constraint, "\"2024-02-3").is_none());
}
