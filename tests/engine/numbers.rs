//! Every short number, judged by whole-number arithmetic that shares nothing with the matcher's.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;
use needle::{Compiler, Policy};

use crate::support::{after, bind, pick, rounds, takes, vocabs};

const LONGEST: usize = 4;
const ONE: i128 = 10_i128.pow(15);

/// In units of 10⁻¹⁵. An exponent past 12 counts as 12, which no bound or divisor here can tell.
fn units(text: &str) -> i128 {
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
    let shift = 15 + exponent.parse::<i32>().unwrap().clamp(-12, 12) - places;
    digits.replace('.', "").parse::<i128>().unwrap() * 10_i128.pow(shift as u32)
}

/// Every JSON number of up to [`LONGEST`] bytes, with a small `e`.
static TEXTS: LazyLock<Vec<(String, i128)>> = LazyLock::new(|| {
    let (mut level, mut texts) = (vec![String::new()], Vec::new());
    for _ in 0..LONGEST {
        let longer = |text| "0123456789-+.e".chars().map(move |next| format!("{text}{next}"));
        level = level.into_iter().flat_map(longer).collect();
        let numbers = level.iter().filter(|text| serde_json::from_str::<f64>(text).is_ok());
        texts.extend(numbers.map(|text| (text.clone(), units(text))));
    }
    texts
});

/// A schema, as keywords with the text of their numbers.
fn random_keywords(rng: &mut Rng) -> Vec<(&'static str, &'static str)> {
    let bounds = [
        "-1000", "-99.5", "-12", "-1", "-0.05", "0", "0", "0.001", "0.3", "1", "7", "7.25", "10",
        "19", "99", "100", "255", "1001", "5e4",
    ];
    let steps = ["0.01", "0.05", "0.1", "0.3", "1", "1.5", "2", "7", "10", "25", "300"];
    let mut ends = [pick(rng, &bounds), pick(rng, &bounds)];
    ends.sort_by_key(|end| units(end));
    let mut keywords = vec![
        (pick(rng, &["minimum", "exclusiveMinimum", ""]), ends[0]),
        (pick(rng, &["maximum", "exclusiveMaximum", ""]), ends[1]),
        (pick(rng, &["multipleOf", ""]), pick(rng, &steps)),
        (pick(rng, &["not", "", "", ""]), pick(rng, &steps)),
    ];
    keywords.retain(|(name, _)| !name.is_empty());
    keywords
}

fn holds(keyword: &str, operand: i128, value: i128) -> bool {
    match keyword {
        "minimum" => value >= operand,
        "exclusiveMinimum" => value > operand,
        "maximum" => value <= operand,
        "exclusiveMaximum" => value < operand,
        "multipleOf" => value % operand == 0,
        _ => value % operand != 0,
    }
}

#[test]
fn short_numbers_are_taken_exactly_if_valid_and_set_the_least_budget() {
    for seed in 0..rounds(80) {
        let rng = &mut Rng::with_seed(seed);
        let (kind, keywords) = (pick(rng, &["integer", "number", "number"]), random_keywords(rng));
        let members = keywords.iter().map(|&(name, operand)| match name {
            "not" => format!(r#","not":{{"multipleOf":{operand}}}"#),
            _ => format!(r#","{name}":{operand}"#),
        });
        let schema = format!(r#"{{"type":"{kind}"{}}}"#, members.collect::<String>());
        let operands: Vec<_> = keywords.iter().map(|&(name, text)| (name, units(text))).collect();
        let is_valid = |value: i128| {
            (kind == "number" || value % ONE == 0)
                && operands.iter().all(|&(name, operand)| holds(name, operand, value))
        };
        let Ok(grammar) = Compiler::new().compile(&schema) else {
            assert_eq!(TEXTS.iter().find(|(_, value)| is_valid(*value)), None, "{schema}");
            continue;
        };
        let constraint = grammar.bind(&vocabs::BYTES).unwrap();

        let mut shortest = HashMap::new();
        for (text, value) in TEXTS.iter() {
            let is_taken = takes(&constraint, text);
            let is_plain = !text.contains('e') && (kind == "number" || !text.contains('.'));
            let is_minus_zero = *value == 0 && text.starts_with('-');
            if is_taken || is_plain && !(is_minus_zero && kind == "integer") {
                assert_eq!(is_taken, is_valid(*value), "{text} under {schema}");
            }
            // The texts come shortest first.
            for cut in (0..=text.len()).filter(|_| is_taken) {
                shortest.entry(&text[..cut]).or_insert(text.len() - cut);
            }
        }
        for (start, bytes) in shortest {
            let needed = after(&constraint, start).unwrap().min_budget();
            assert_eq!(needed, bytes, "after {start:?} under {schema}");
        }
    }
}

#[test]
fn bounds_hold_to_the_last_digit_at_any_size() {
    for (keywords, inside, outside) in [
        (r#""type":"integer","maximum":9007199254740993"#, "9007199254740993", "9007199254740994"),
        (r#""type":"integer""#, "-9223372036854775808", "-9223372036854775809"),
        (
            r#""type":"integer","minimum":0,"maximum":340282366920938463463374607431768211455"#,
            "340282366920938463463374607431768211455",
            "340282366920938463463374607431768211456",
        ),
        (r#""maximum":0.1"#, "0.1000000000000000000000", "0.1000000000000000000001"),
        (r#""minimum":1e-40,"maximum":2e-40"#, "1.5e-40", "2.1e-40"),
        (r#""maximum":-1e300"#, "-1E+300", "-9.9e299"),
        (r#""type":"number""#, "1.7e308", "1.8e308"),
        (r#""multipleOf":7"#, "7e14", "7e173"),
        (r#""multipleOf":7,"minimum":1e100"#, "7e173", "8e173"),
        (r#""multipleOf":0.01"#, "1200.070", "1200.075"),
    ] {
        let constraint = bind(&format!("{{{keywords}}}"), Policy::new());
        assert!(takes(&constraint, inside), "{inside} under {keywords}");
        assert!(!takes(&constraint, outside), "{outside} under {keywords}");
    }
}

#[test]
fn different_scalars_are_never_taken_for_each_other() {
    let schema =
        r#"{"items": {"type": ["number", "string", "boolean", "null"]}, "uniqueItems": true}"#;
    let numbers = (-600..600).flat_map(|n| [format!("{n}"), format!("{n}.5")]);
    let others = ["null", "true", "false", r#""""#, r#""1""#, r#""a\u0000\u0000""#];
    let items: Vec<_> = numbers.chain(others.map(String::from)).collect();
    assert!(takes(&bind(schema, Policy::new()), format!("[{}]", items.join(","))));
}

#[test]
fn equal_numbers_are_not_unique_however_they_are_spelled() {
    let constraint = bind(r#"{"items": {"type": "number"}, "uniqueItems": true}"#, Policy::new());
    for text in ["[1,1.0]", "[0,-0]", "[0.0,0e5]", "[100,1e2]", "[0.5,5E-1]", "[2,1,2.00]"] {
        assert!(!takes(&constraint, text), "{text}");
    }
    assert!(takes(&constraint, "[1,-1,10,0.1,1.01]"));
}
