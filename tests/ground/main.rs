//! Evidence and the grounding check, through the public API.

mod dates;
mod durations;
mod facts;
mod numbers;
mod properties;
mod punctuation;
mod schemas;
mod spans;
mod strings;
mod zones;

use needle::ground::{self, Evidence, Reason};
use needle::{Json, NeedleTool};

/// Why `value`, which is JSON, is flagged where anything is allowed.
fn flag(text: &str, facts: &str, value: &str) -> Option<Reason> {
    let evidence = Evidence::new(text, &facts.parse().unwrap());
    let grounding = ground::check(&Json::grammar(), value, [&evidence]).unwrap();
    grounding.ungrounded.first().map(|it| it.reason)
}

/// Each case is a text, the values that it holds and some that it does not, with `|` between them.
/// A value that is no number is taken as a string.
#[track_caller]
fn expect(facts: &str, cases: &[(&str, &str, &str)]) {
    assert_cases(facts, cases, |value| Json::from_json(value).unwrap_or_else(|_| value.into()));
}

/// As [`expect`], with no facts and with each value taken as a string.
#[track_caller]
fn expect_strings(cases: &[(&str, &str, &str)]) {
    assert_cases("", cases, |value| value.into());
}

#[track_caller]
fn assert_cases(facts: &str, cases: &[(&str, &str, &str)], parse_value: fn(&str) -> Json) {
    let mut failures = Vec::new();
    for (text, grounded, ungrounded) in cases {
        for (values, is_grounded) in [(grounded, true), (ungrounded, false)] {
            for value in values.split('|').filter(|value| !value.is_empty()) {
                let flag = flag(text, facts, &parse_value(value).to_string());
                if flag.is_none() != is_grounded {
                    failures.push(format!("{value} in {text:?}: {flag:?}"));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
