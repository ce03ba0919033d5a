//! Values come from the text, whatever the model wants.

use std::sync::{Arc, Mutex};

use needle::ground::{self, Evidence, Reason};
use needle::{Compiler, Error, Facts, Json, Mode, Needle, NeedleTool, Schema};

use crate::schema;
use crate::scripted::Scripted;

const TEXT: &str = "From Acme\r\n  Tools Ltd: $2,450.00 (net 245), due 9 March 2041.";
const ANSWER: &str = r#"{"vendor": "Acme Tools Ltd", "total": 2450.00, "due": "2041-03-09"}"#;

#[derive(Debug, PartialEq, NeedleTool)]
struct Invoice {
    vendor: String,
    total: f64,
    #[needle(format = "date")]
    due: String,
}

fn wanting(answer: &str) -> Needle {
    Needle::new(Scripted::weighing(&[(answer, 1.0)]))
}

fn json(needle: &mut Needle, schema_text: &str, text: &str) -> String {
    needle.extract_with(&schema(schema_text), text).unwrap().value.to_string()
}

#[test]
fn each_value_comes_with_its_bytes_in_the_text_and_streams_as_it_is_written() {
    let pieces = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&pieces);
    let mut needle =
        wanting(ANSWER).on_text(move |text| sink.lock().unwrap().push(text.to_owned()));
    let found = needle.extract_with(&Schema::<Invoice>::of(), TEXT).unwrap();
    assert_eq!(found.value, Invoice::from_json(ANSWER).unwrap());
    let spans = found.fields.iter().map(|it| (&*it.path, &TEXT[it.span.clone().unwrap()]));
    let expected =
        [("vendor", "Acme\r\n  Tools Ltd"), ("total", "2,450.00"), ("due", "9 March 2041")];
    assert_eq!(Vec::from_iter(spans), expected);
    let pieces = pieces.lock().unwrap();
    assert!(pieces.len() > 3 && pieces.concat() == ANSWER, "{pieces:?}");
}

#[test]
fn a_value_is_chosen_whole_and_not_by_its_first_token() {
    let model = Scripted::weighing(&[("120", 0.2), ("130", 0.2), ("140", 0.2), ("75", 0.4)]);
    assert_eq!(Needle::new(model).extract::<u32>("120 or 130 or 140 or 75").unwrap(), 75);
    let model =
        Scripted::weighing(&[(r#""Ann Lee""#, 0.1), (r#""Al""#, 0.5), (r#""Bo Chen""#, 0.4)]);
    assert_eq!(Needle::new(model).extract::<String>("Ann Lee\nBo Chen").unwrap(), "Bo Chen");
}

#[test]
fn a_date_that_the_model_would_copy_comes_out_converted() {
    let date = r#"{"type": "string", "format": "date"}"#;
    let text = "Sent 1 May 2030, due 9 March 2041";
    assert_eq!(json(&mut wanting(r#""9 March 2041""#), date, text), r#""2041-03-09""#);
}

#[test]
fn a_fraction_is_not_taken_for_a_date_beside_a_real_one() {
    let model = Scripted::weighing(&[(r#""1/2""#, 0.95), (r#""9 March 2041""#, 0.05)]);
    let mut needle = Needle::new(model).facts(Facts::new().locale("en-GB").unwrap());
    let date = r#"{"type": "string", "format": "date"}"#;
    assert_eq!(json(&mut needle, date, "Mile 8 1/2, High Road\n9 March 2041"), r#""2041-03-09""#);
}

#[test]
fn a_text_in_capitals_keeps_them() {
    assert_eq!(wanting(r#""Acme Ltd""#).extract::<String>("SOLD BY ACME LTD").unwrap(), "ACME LTD");
}

#[test]
fn marks_quotes_and_other_scripts_are_spans_too() {
    for value in
        ["C++", "(415) 555-0199", r#"the "Ritz" bar"#, r"a\b", "Zoë Müller", "東京", "Acme Inc."]
    {
        let mut needle = wanting(&Json::from(value).to_string());
        assert_eq!(needle.extract::<String>(&format!("see {value} now")).unwrap(), value);
    }
}

#[test]
fn a_required_field_with_no_candidate_is_named() {
    let error = wanting(ANSWER).extract::<Invoice>("From Acme Tools Ltd: 2450").unwrap_err();
    // This model takes the text for an invoice no more than it does any other.
    assert!(matches!(&error, Error::NoMatch { missing: Some(path) } if path == "due"), "{error}");
    let items = r#"{"type": "object", "required": ["items"], "properties": {"items": {"type": "array",
        "minItems": 1, "items": {"type": "object", "required": ["unit price"],
        "properties": {"unit price": {"type": "number", "minimum": 10}}}}}}"#;
    let error = wanting("").extract_with(&schema(items), "3 pens").unwrap_err();
    assert!(
        matches!(&error, Error::Missing { path } if path == r#"items[0]["unit price"]"#),
        "{error}"
    );
}

#[test]
fn a_text_in_which_the_model_finds_nothing_is_no_match() {
    let mut needle = wanting(r#"{"vendor": null, "total": null, "due": null}"#);
    let error = needle.extract::<Invoice>(TEXT).unwrap_err();
    assert!(matches!(error, Error::NoMatch { missing: None }), "{error}");
}

#[test]
fn a_blank_text_is_no_match() {
    assert!(matches!(wanting("").extract::<String>(" \r\n"), Err(Error::NoMatch { .. })));
}

#[test]
fn an_optional_field_is_left_out_with_no_candidate_or_no_support() {
    let optional = r#"{"type": "object", "properties": {"age": {"type": "integer"},
        "city": {"type": "string"}, "name": {"type": "string"}, "vip": {"type": "boolean"}}}"#;
    let mut needle = wanting(r#"{"city": null, "name": "Ann", "vip": null}"#);
    assert_eq!(json(&mut needle, optional, "Ann called"), r#"{"name":"Ann"}"#);
    let nullable = r#"{"type": ["string", "null"]}"#;
    assert_eq!(json(&mut wanting("null"), nullable, "Ann called"), "null");
    assert_eq!(json(&mut wanting(r#""Ann""#), nullable, "Ann called"), r#""Ann""#);
}

#[test]
fn enums_booleans_and_free_fields_stay_open() {
    #[derive(Debug, PartialEq, NeedleTool)]
    #[serde(tag = "kind")]
    enum Event {
        Call {
            who: String,
        },
        Visit {
            #[needle(free)]
            summary: String,
            #[needle(free)]
            minutes: u32,
            urgent: bool,
            who: String,
        },
    }
    let answer = r#"{"kind": "Visit", "summary": "a \"chat\"", "minutes": 120, "urgent": true, "who": "Bo"}"#;
    let event: Event = wanting(answer).extract("Bo came for two hours").unwrap();
    assert_eq!(event, Event::from_json(answer).unwrap());
}

#[test]
fn a_list_ends_when_it_takes_nothing_new_from_the_text() {
    let looping = format!("[{}", "2, 5, 2, ".repeat(50));
    assert_eq!(wanting(&looping).extract::<Vec<u8>>("2 pens, 5 pads, 2 inks").unwrap(), [2, 5, 2]);
}

#[test]
fn an_ambiguous_date_is_an_error_until_a_fact_settles_it() {
    let date = r#"{"type": "string", "format": "date"}"#;
    let mut needle = wanting(r#""2026-03-04""#);
    match needle.extract_with(&schema(date), "due 03/04/2026") {
        Err(Error::Ungrounded { error, .. }) => assert_eq!(error.0[0].reason, Reason::Ambiguous),
        other => panic!("{other:?}"),
    }
    let mut needle = needle.facts("locale: en-GB; date: 2026-03-03".parse().unwrap());
    assert_eq!(json(&mut needle, date, "due tomorrow"), r#""2026-03-04""#);
    let mut needle = wanting(r#""03/04/2026""#).facts(Facts::new().locale("en-GB").unwrap());
    assert_eq!(json(&mut needle, date, "due 03/04/2026"), r#""2026-04-03""#);
}

#[test]
fn a_negated_value_is_flagged_and_is_an_error_where_there_is_no_flag() {
    let (mut needle, text) = (wanting(r#""Friday""#), "Please don't book Friday");
    assert!(matches!(needle.extract::<String>(text), Err(Error::Ungrounded { .. })));
    let mut needle = needle.allow_negated(true);
    assert!(needle.extract_with(&Schema::<String>::of(), text).unwrap().fields[0].is_negated);
}

#[test]
fn a_checked_answer_is_asked_for_again_with_its_failing_paths_named() {
    let model = Scripted::saying(r#"{"vendor": "Acme", "total": 450, "due": "2041-03-09"}"#);
    let log = Arc::clone(&model.log);
    let mut needle = Needle::new(model).mode(Mode::Checked).retries(2);
    let error = needle.extract::<Invoice>(TEXT).unwrap_err();
    assert_eq!(error.to_string(), "total is not in the source");
    assert_eq!(log.lock().unwrap().prompt().matches("total is not in the source").count(), 2);
    assert_eq!(wanting(ANSWER).mode(Mode::Checked).extract::<Invoice>(TEXT).unwrap().total, 2450.0);
}

#[test]
fn a_span_that_the_budget_cuts_is_reported() {
    let mut needle = wanting(r#""Acme Tools Ltd""#).max_tokens(12);
    assert!(matches!(needle.extract::<String>(TEXT), Err(Error::CutShort { .. })));
}

#[test]
fn any_logits_give_a_valid_and_grounded_value_or_an_error_about_the_text() {
    let schemas = [
        Invoice::schema_json(),
        r#"{"type": "array", "items": {"type": ["string", "integer"]}, "uniqueItems": true, "minItems": 3}"#.into(),
        r#"{"type": "object", "additionalProperties": {"type": "number"}, "minProperties": 2}"#.into(),
        r#"{"properties": {"a": {"pattern": "^T", "minLength": 6}, "b": {}, "c": {"type": "integer"}}, "type": "object", "minProperties": 2}"#.into(),
        r#"{"anyOf": [{"type": "array", "prefixItems": [{"const": 1}, {"maxLength": 3}]}, {"type": "object"}]}"#.into(),
    ];
    let (text, mut values) = ("Acme \"Tools\" é 東京: $2,450.00, 0, -3, 9 March 2041 Tea time", 0);
    let levels = [0.0, 2.0, 9.0, -4.0, f32::NEG_INFINITY, f32::MAX];
    for seed in 0..200 {
        let source = &schemas[seed % schemas.len()];
        let rng = Mutex::new(fastrand::Rng::with_seed(seed as u64));
        let model = Scripted::new(move |_| {
            let mut rng = rng.lock().unwrap();
            Ok((0..258)
                .map(|it| if it == 110 { -50.0 } else { levels[rng.usize(..=seed % 6)] })
                .collect())
        });
        let mut needle =
            Needle::new(model).temperature((seed % 2) as f32).seed(1).max_tokens(60 + seed);
        let answer = match needle.extract_with(&schema(source), text) {
            Ok(found) => found.value.to_string(),
            Err(Error::CutShort { json, .. }) => json,
            Err(Error::NoMatch { .. }) => continue,
            Err(error) => panic!("seed {seed}: {error}"),
        };
        let grammar = Compiler::new().compile(source).unwrap();
        grammar.validate(&answer).unwrap();
        let checked = ground::check(&grammar, &answer, [&Evidence::new(text, &Facts::new())]);
        assert_eq!(checked.unwrap().ungrounded, [], "seed {seed}: {answer}");
        values += 1;
    }
    assert!(values > 60, "only {values} answers");
}

#[test]
fn an_items_values_come_from_its_own_line() {
    let items = r#"{"type": "array", "maxItems": 1, "items": {"type": "object",
        "properties": {"name": {"type": "string"}, "count": {"type": "integer"}},
        "required": ["name", "count"]}}"#;
    let model = Scripted::weighing(&[
        (r#"[{"name": "figs", "count": 7}]"#, 0.9),
        (r#"[{"name": "figs", "count": 3}]"#, 0.1),
    ]);
    let mut needle = Needle::new(model);
    let mut found = |text| needle.extract_with(&schema(items), text).unwrap().value.to_string();
    assert_eq!(found("3 figs\n7 plums"), r#"[{"name":"figs","count":3}]"#);
    assert_eq!(found("3 figs 7 plums"), r#"[{"name":"figs","count":7}]"#);
}

#[test]
fn a_list_of_records_goes_on_past_the_models_end_while_the_text_has_more() {
    let items = r#"{"type": "array", "items": {"type": "object", "required": ["name", "count"],
        "properties": {"name": {"type": "string"}, "count": {"type": "integer"}}}}"#;
    let model = Scripted::weighing(&[
        (r#"[{"name": "figs", "count": 3}]"#, 0.9),
        (r#"[{"name": "figs", "count": 3}, {"name": "plums", "count": 7}]"#, 0.1),
    ]);
    let mut needle = Needle::new(model);
    let mut count = |text| needle.extract_with(&schema(items), text).unwrap().fields.len();
    assert_eq!((count("3 figs\n7 plums"), count("3 figs\nOpen at 9")), (4, 2));
    let found = needle.max_tokens(40).extract_with(&schema(items), "3 figs\n7 plums");
    assert_eq!(found.unwrap().fields.len(), 2, "a budget that only the extra record passes");
}

#[test]
fn negative_amount_keeps_its_sign() {
    for written in ["-25.00", "25.00-", "−25.00", "-$25.00", "(25.00)"] {
        let text = format!("Invoice 7\nBalance: {written}");
        assert_eq!(wanting("25.00").extract::<f64>(&text).unwrap(), -25.0, "{written}");
    }
    assert_eq!(wanting("25.00").extract::<f64>("Total 25.00, refund -25.00").unwrap(), 25.0);
}

#[test]
fn grouped_number_is_extracted_under_a_compact_pattern() {
    let text = "Please pay for room 12, IBAN DE02 1203 0000 0000 2020 51 BIC BYLADEM1, tel. +49 (30) 555-0100";
    for (pattern, written, expected) in [
        (
            "^[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}$",
            "DE02 1203 0000 0000 2020 51",
            "DE02120300000000202051",
        ),
        ("^[+][0-9]{8,15}$", "+49 (30) 555-0100", "+49305550100"),
        ("^[A-Z0-9]+$", "BYLADEM1", "BYLADEM1"),
    ] {
        let schema = schema(&format!(r#"{{"type": "string", "pattern": "{pattern}"}}"#));
        let found = wanting(&format!("{written:?}")).extract_with(&schema, text).unwrap();
        assert_eq!(found.value, Json::from(expected));
        assert_eq!(&text[found.fields[0].span.clone().unwrap()], written);
    }
}

#[test]
fn duration_and_zoned_time_are_converted() {
    let duration = r#"{"type": "string", "format": "duration"}"#;
    let text = "Rest 10 minutes, then bake an hour and a half";
    assert_eq!(json(&mut wanting(r#""an hour and a half""#), duration, text), r#""PT1H30M""#);
    let time = r#"{"type": "string", "format": "time"}"#;
    assert_eq!(json(&mut wanting(r#""3 pm JST""#), time, "at 3 pm JST"), r#""15:00:00+09:00""#);
}

#[test]
fn repeated_word_gets_its_own_span() {
    let found = wanting(r#"["Lee", "Lee"]"#)
        .extract_with(&Schema::<[String; 2]>::of(), "Lee\nmet Lee today");
    let spans = Vec::from_iter(found.unwrap().fields.into_iter().map(|field| field.span));
    assert_eq!(spans, [Some(0..3), Some(8..11)]);
}

#[test]
fn time_without_zone_is_not_declared_utc() {
    let record = r#"{"properties": {"at": {"type": "string", "format": "time"}}, "type": "object", "required": ["at"]}"#;
    let extract = |facts: &str| {
        let model = Scripted::weighing(&[(r#"{"at": "7 pm"}"#, 1.0)]);
        Needle::new(model)
            .facts(facts.parse().unwrap())
            .extract_with(&schema(record), "Doors at 7 pm")
    };
    let Err(Error::Ungrounded { error, .. }) = extract("") else { panic!("a time needs a zone") };
    assert_eq!(error.0[0].reason, needle::ground::Reason::UnknownTimezone);
    assert_eq!(
        extract("timezone: +05:30").unwrap().value.to_string(),
        r#"{"at":"19:00:00+05:30"}"#
    );
}
