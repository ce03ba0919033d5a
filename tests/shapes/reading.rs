//! What random documents do not reach: mistakes, other spellings and hard cases.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::net::IpAddr;
use std::num::NonZero;
use std::path::PathBuf;

use needle::{NeedleTool, Policy};
use uuid::Uuid;

use crate::agreement::{allows, bind};
#[allow(clippy::wildcard_imports)]
use crate::types::*;

/// The reader fails with `message`, and the matcher cannot write the text.
#[track_caller]
fn refuses<T: NeedleTool + Debug>(text: &str, message: &str) {
    let error = T::from_json(text).unwrap_err().to_string();
    assert!(error.starts_with(message), "{error}");
    assert!(!allows(&bind::<T>(Policy::new().any_order(true).extra_keys(true)), text));
}

#[test]
fn a_mistake_in_a_variant_is_named_and_placed() {
    refuses::<External>(r#"{"z": 1}"#, r#"z: expected one of "a", "b", "p", "q""#);
    refuses::<External>(r#""b""#, "expected an object with this name");
    refuses::<External>(r#"{"b": 1, "a": null}"#, r#"a: the key "a" is not allowed"#);
    refuses::<External>(r#"{"p": [1]}"#, "p: the count of items must be at least 2, not 1");
    refuses::<External>(r#"{"p": [1, true, 2]}"#, "p: the count of items must be at most 2, not 3");
    refuses::<Internal>(r#"{"x": 1}"#, r#"the key "type" is missing"#);
    refuses::<Internal>(r#"{"x": 256, "type": "B"}"#, "x: the number must be at most 255");
    refuses::<Internal>(r#"{"type": "A", "type": "A"}"#, r#"type: the key "type" is repeated"#);
    refuses::<Adjacent>(r#"{"t": "C"}"#, r#"the key "c" is missing"#);
    refuses::<Alike>(r#"{"a": 1}"#, r#"the key "x" is missing"#);
    refuses::<ClosedFlat>(r#"{"x": 1, "a": null, "z": 1}"#, r#"z: the key "z" is not allowed"#);
}

#[test]
fn flattened_option_rejects_invalid_members() {
    type OptionalPart<T> = Flat<Option<T>>;
    refuses::<OptionalPart<Point>>(r#"{"id": 1, "x": 128}"#, "x: the number must be at most 127");
    refuses::<OptionalPart<Point>>(r#"{"id": 1, "y": true}"#, r#"the key "x" is missing"#);
    refuses::<OptionalPart<External>>(r#"{"id": 1, "b": 256}"#, "b: the number must be at most");
    refuses::<OptionalPart<Event>>(r#"{"id": 1, "type": "Scroll"}"#, "type: expected one of");
    refuses::<OptionalPart<Event>>(r#"{"id": 1, "code": "a"}"#, r#"the key "type" is missing"#);
    refuses::<OptionalPart<Adjacent>>(r#"{"id": 1, "t": "C"}"#, r#"the key "c" is missing"#);
    refuses::<OptionalPart<Counts>>(r#"{"id": 1, "a": 4}"#, "a: the number must be at most 3");
    refuses::<OptionalPart<BTreeMap<String, u8>>>(r#"{"id": 1, "a": 256}"#, "a: the number must");
}

#[test]
fn flattened_option_is_none_without_its_members() {
    let text = r#"{"id": 1, "unrelated": 128}"#;
    assert_eq!(Flat::<Option<Point>>::from_json(text).unwrap().part, None);
    assert_eq!(Flat::<Option<External>>::from_json(text).unwrap().part, None);
    assert_eq!(Flat::<Option<Internal>>::from_json(text).unwrap().part, None);
}

#[test]
fn rules_intersect_through_newtypes() {
    let adult = |age: u8, nick: &str| format!(r#"{{"age": {age}, "nick": "{nick}", "maybe": 1}}"#);
    refuses::<Adult>(&adult(17, "ab"), "age: the number must be at least 18");
    refuses::<Adult>(&adult(151, "ab"), "age: the number must be at most 150");
    refuses::<Adult>(&adult(18, "a"), "nick: the count of characters must be at least 2");
    refuses::<Adult>(&adult(18, "abcd"), "nick: the count of characters must be at most 3");
    refuses::<Adult>("{}", r#"the key "maybe" is missing"#);
    refuses::<Counts>(r#"{"a": 4}"#, "a: the number must be at most 3");
    refuses::<NonZero<i32>>("0", "expected an integer other than 0");
    refuses::<chrono::NaiveDate>(r#""2026-02-29""#, "expected a date");
}

#[test]
fn two_spellings_of_one_value_are_a_repeat() {
    let repeat = "expected items that all differ";
    refuses::<BTreeSet<IpAddr>>(r#"["::1", "0::01"]"#, repeat);
    refuses::<BTreeSet<IpAddr>>(r#"["::ffff:0.0.0.1", "::ffff:0:1"]"#, repeat);
    refuses::<BTreeSet<PathBuf>>(r#"["a/b", "a/./b/"]"#, repeat);
    refuses::<BTreeSet<url::Url>>(r#"["http://a.b/", "http://A.b:80"]"#, repeat);
    refuses::<BTreeSet<rust_decimal::Decimal>>(r#"["1", "1.0"]"#, repeat);
    refuses::<BTreeSet<jiff::Timestamp>>(
        r#"["2026-01-01T01:00:00Z", "2026-01-01T02:00:00+01:00"]"#,
        repeat,
    );
    let id = Uuid::max().to_string();
    refuses::<HashMap<Uuid, bool>>(
        &format!(r#"{{"{id}": true, "{}": true}}"#, id.to_uppercase()),
        "[",
    );
    for key in ["01", "-0", "1.0", " 1", "", "1e1"] {
        assert!(BTreeMap::<i8, u8>::from_json(&format!(r#"{{"{key}": 1}}"#)).is_err(), "{key}");
    }
}

#[test]
fn a_failed_conversion_is_an_error_with_its_message() {
    let error = Vec::<Sku>::from_json(r#"["ZZZ-99999"]"#).unwrap_err();
    assert_eq!(error.to_string(), "[0]: this code is reserved (line 1, column 2)");
}

#[test]
fn spellings_that_are_never_generated_read_as_in_serde() {
    fn same<T: NeedleTool + Debug + PartialEq + serde::de::DeserializeOwned>(text: &str) {
        assert_eq!(T::from_json(text), Ok(serde_json::from_str(text).unwrap()));
    }
    same::<Internal>(r#"{"type": "new", "x": 1}"#);
    same::<Adjacent>(r#"{"t": "B"}"#);
    assert_ne!(External::from_json("\"hidden\""), Ok(External::Hidden));
    same::<Adjacent>(r#"{"c": null, "t": "A"}"#);
    same::<Colour>(r#"{"dark": null}"#);
    same::<Flat<Option<Point>>>(r#"{"id": 1, "z": true, "ba": false}"#);
    same::<Two<Event, serde_json::Value>>(r#"{"type": "Key", "code": "a", "z": 1}"#);
    assert_eq!(Alike::from_json(r#"{"x": 1.0}"#), Ok(Alike::One { x: 1 }));
    assert_eq!(rust_decimal::Decimal::from_json("1200.10").unwrap().to_string(), "1200.10");
}

/// Trying each variant afresh would take 2^100 steps.
#[test]
fn nested_untagged_variants_that_differ_late_are_each_tried_once() {
    let nested =
        |core: &str| format!("{}{core}{}", r#"{"x":"#.repeat(100), r#","b":1}"#.repeat(100));
    assert!(matches!(Late::from_json(&nested("null")), Ok(Late::B { .. })));
    assert!(Late::from_json(&nested("7")).is_err());
}
