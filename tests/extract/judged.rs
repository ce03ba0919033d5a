//! Enums and flags that a text only implies.

use needle::{Json, Needle};

use crate::schema;
use crate::scripted::{Scripted, next_of};

const TEXT: &str = "Charged twice!";

/// Its answer is always `favourite`, but it expects [`TEXT`] only once it is told `claim`.
fn extract(field: &str, favourite: &'static str, claim: &'static str, text: &str) -> Json {
    let model = Scripted::new(move |answer| {
        let told = format!("{claim}:\n\"{TEXT}");
        let is_told = answer.iter().zip(told.bytes()).all(|(&own, byte)| own == u32::from(byte));
        Ok(next_of(if is_told && answer.len() > 2 { &told } else { favourite }, answer))
    });
    Needle::new(model).extract_with(&schema(field), text).unwrap().value
}

fn record(field: &str) -> String {
    format!(r#"{{"type": "object", "properties": {{"topic": {field}}}, "required": ["topic"]}}"#)
}

const LOGIN: &str = r#"{"topic": "login"}"#;

#[test]
fn the_value_that_explains_the_text_beats_the_models_favourite() {
    let described = r#"{"oneOf": [{"const": "login"}, {"const": "xy", "description": "Money"}]}"#;
    let derived =
        r#"{"enum": ["login", "xy"], "description": "What.\nxy: Money\nowed\nlogin: Keys"}"#;
    for (field, favourite, claim, wanted) in [
        (r#"{"enum": ["login", "bad_bill"]}"#, LOGIN, "The topic is bad bill", r#""bad_bill""#),
        (derived, LOGIN, "The topic is xy (Money\nowed)", r#""xy""#),
        (described, LOGIN, "The topic is xy (Money)", r#""xy""#),
        (r#"{"type": "boolean"}"#, r#"{"topic": true}"#, "It is not topic", "false"),
    ] {
        let found = extract(&record(field), favourite, claim, TEXT);
        assert_eq!(found.get("topic").unwrap().to_string(), wanted);
    }
    let root = r#"{"title": "Topic", "enum": ["login", "bill"]}"#;
    assert_eq!(extract(root, r#""login""#, "The Topic is bill", TEXT), "bill".into());
}

#[test]
fn a_value_is_not_judged_if_the_text_states_one_or_it_need_not_be_listed() {
    let open = r#"{"anyOf": [{"enum": ["login", "bill"]}, {"type": "string", "x-needle": {"free": true}}]}"#;
    for (field, text) in [(r#"{"enum": ["login", "bill"]}"#, "Charged twice! Login."), (open, TEXT)]
    {
        let found = extract(&record(field), LOGIN, "The topic is bill", text);
        assert_eq!(found.get("topic"), Some(&"login".into()));
    }
}

const LIST: &str = r#"{"type": "array", "items": {"enum": ["login", "bill"]}}"#;
const ENDLESS: &str = r#"{"topic": ["login", "login", "login", "login", "login"]}"#;

#[test]
fn a_list_of_an_enum_has_the_values_that_explain_the_text() {
    let found = extract(&record(LIST), ENDLESS, "The topic is bill", TEXT);
    assert_eq!(found.to_string(), r#"{"topic":["bill"]}"#);
}

#[test]
fn a_listed_value_comes_only_as_often_as_the_text_has_it() {
    let found = extract(&record(LIST), ENDLESS, "", "Login, and then login.");
    assert_eq!(found.to_string(), r#"{"topic":["login","login"]}"#);
}

const FLAG: &str = r#"{"type": "object", "properties": {"has_parking": {"type": "boolean"}}}"#;
const PARKING: &str = r#"{"has_parking": true}"#;

#[test]
fn an_optional_flag_is_left_out_unless_it_explains_the_text() {
    assert_eq!(
        extract(FLAG, PARKING, "It has no parking", TEXT).to_string(),
        r#"{"has_parking":false}"#
    );
    assert_eq!(extract(FLAG, PARKING, "It is sunny", TEXT).to_string(), "{}");
}

#[test]
fn a_flag_that_the_text_denies_is_false_whatever_the_model_wants() {
    let flag =
        |text| extract(FLAG, PARKING, "", text).get("has_parking") == Some(&Json::Bool(true));
    for text in ["No parking.", "There isn't any parking", "Parking: no", "PARKING is not included"]
    {
        assert!(!flag(text), "{text}");
    }
    for text in ["Parking, no pets", "Pets: no\nParking: yes", "parking no pets", "No, parking"] {
        assert!(flag(text), "{text}");
    }
}

#[test]
fn a_stated_value_that_explains_the_text_stays_though_the_model_wants_null() {
    let optional = r#"{"type": "object", "properties": {"topic": {"enum": ["login", "charged"]}}}"#;
    let found = extract(optional, r#"{"topic": null}"#, "The topic is charged", TEXT);
    assert_eq!(found.to_string(), r#"{"topic":"charged"}"#);
}
