//! Types that are strings of their own format, from other crates or from the user.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::path::PathBuf;

use needle::{BindError, NeedleTool, Policy, ReadErrorKind, Vocab};
use serde_json::json;

use crate::agreement::{Serde, agrees, allows, bind};
use crate::newtypes::takes_just;
use crate::types::derived;

derived! {
    struct Letter(#[needle(pattern = "[aé]")] char);
    struct Mark(#[needle(one_of("b", "\""), length(max = 5))] char);
    struct File(#[needle(pattern = "b$", length(max = 3))] PathBuf);
    struct Private(#[needle(pattern = "^10\\.")] IpAddr);
    struct Short(#[needle(length(max = 7))] IpAddr);
    #[derive(Eq, PartialOrd, Ord)]
    struct Random(#[needle(pattern = "^.{14}4[^A-F]*$", format = "uuid")] uuid::Uuid);
    struct Secure(#[needle(pattern = "^https://[a-z]+\\.org/$", length(max = 20))] url::Url);
    struct Recent(#[needle(pattern = "^202")] chrono::NaiveDate);
    struct Whole(#[needle(length(max = 8))] chrono::NaiveTime);
    struct Price(#[needle(pattern = "^[0-9]+\\.[0-9]{2}$")] rust_decimal::Decimal);
    struct Named(#[needle(pattern = "^z")] uuid::Uuid);
}

#[track_caller]
fn tells_apart<T: NeedleTool>(valid: &[&str], invalid: &[&str]) {
    let constraint = bind::<T>(Policy::new());
    for text in valid.iter().chain(invalid) {
        let (json, is_valid) = (json!(text).to_string(), valid.contains(text));
        assert_eq!(allows(&constraint, &json), is_valid, "{json}");
        assert_eq!(T::from_json(&json).is_ok(), is_valid, "{json}");
    }
}

#[test]
fn rules_narrow_a_type_that_has_a_format_of_its_own() {
    takes_just::<Letter>(|text, _| ["a", "é"].contains(&text));
    takes_just::<Mark>(|text, _| ["b", "\""].contains(&text));
    takes_just::<File>(|text, length| length <= 3 && text.ends_with('b'));
    tells_apart::<Private>(&["10.0.0.1"], &["11.0.0.1", "10.0.0.256", "10::"]);
    tells_apart::<Short>(&["1.2.3.4", "::1"], &["1.2.3.44", "1:2:3::4"]);
    tells_apart::<Secure>(&["https://a.org/"], &["http://a.org/", "https://abcdefghi.org/"]);
    tells_apart::<Recent>(&["2024-02-29"], &["2026-02-29", "2019-01-01"]);
    tells_apart::<Price>(&["12.50"], &["12.5", "-1.00"]);
}

#[test]
fn such_rules_have_no_dead_end_and_agree_with_the_schema() {
    agrees::<(Letter, Mark, File, Recent, Whole, Price)>(Serde::Reads, []);
    agrees::<(Private, Secure, BTreeSet<Random>)>(Serde::Reads, []);
}

#[test]
fn a_pattern_that_leaves_nothing_of_the_format_does_not_bind() {
    let vocab = Vocab::new((0..=255).map(|byte| Some(vec![byte])).chain([None]), &[256]).unwrap();
    assert_eq!(Named::grammar().bind(&vocab).err(), Some(BindError::NoCommonString));
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Byte(u8);

impl std::str::FromStr for Byte {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

needle::string_type!(
    /// In decimal.
    Byte,
    pattern = "^[0-9]+$",
    length(max = 3),
);

struct Anything(String);

impl std::str::FromStr for Anything {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(text.to_uppercase()))
    }
}

needle::string_type!(Anything);

#[test]
fn a_string_type_is_read_by_its_parser() {
    tells_apart::<Byte>(&["0", "255"], &["+1", "0001", ""]);
    assert_eq!(Anything::from_json(r#""a""#).unwrap().0, "A");
    let error = Vec::<Byte>::from_json(r#"["1", "256"]"#).unwrap_err();
    let why = "256".parse::<Byte>().unwrap_err().to_string();
    assert_eq!((error.kind(), error.path()), (&ReadErrorKind::Refused(why), "[1]"));
}

#[test]
fn a_string_type_has_a_schema_takes_more_rules_and_can_be_a_key() {
    #[derive(NeedleTool)]
    struct Even(#[needle(pattern = "[02468]$")] Byte);

    let expected = json!({
        "description": "In decimal.", "type": "string", "maxLength": 3, "pattern": "^[0-9]+$"
    });
    assert_eq!(Byte::schema_json().parse::<serde_json::Value>().unwrap(), expected);
    tells_apart::<Even>(&["12"], &["13", "x2"]);
    assert_eq!(Even::from_json(r#""12""#).unwrap().0, Byte(12));
    assert_eq!(BTreeMap::from_json(r#"{"7": true}"#), Ok([(Byte(7), true)].into()));
}
