//! Stated values that the schema forbids, on a local model.

use needle::{Error, Mode, Needle, NeedleTool, Violation};

use crate::schema;
use crate::scripted::Scripted;

#[derive(Debug, NeedleTool, PartialEq)]
struct Booking {
    #[needle(range(min = 1, max = 8))]
    guests: u8,
}

fn build_needle(answer: &str) -> Needle {
    Needle::new(Scripted::weighing(&[(answer, 1.0)]))
}

#[track_caller]
fn expect_violation<T: std::fmt::Debug>(result: Result<T, Error>) -> Violation {
    match result {
        Err(Error::Violation { mut violations }) if violations.len() == 1 => violations.remove(0),
        other => panic!("expected one violation, got {other:?}"),
    }
}

#[test]
fn extract_reports_path_value_and_constraint_in_both_modes() {
    for mode in [Mode::Narrowed, Mode::Checked] {
        for text in ["Dinner for 12 guests at 7 pm", "Dinner for 12 guests"] {
            let mut needle = build_needle(r#"{"guests": 12}"#).mode(mode);
            let violation = expect_violation(needle.extract::<Booking>(text));
            assert_eq!(violation.span, 11..13);
            assert_eq!(
                violation.to_string(),
                "the text states 12 for `guests`, but the schema requires at most 8"
            );
        }
    }
}

#[test]
fn extract_reports_range_of_integer_type_for_optional_nested_field() {
    #[derive(Debug, NeedleTool)]
    struct Light {
        brightness: Option<u8>,
    }
    #[derive(Debug, NeedleTool)]
    struct Scene {
        light: Light,
    }
    let mut needle = build_needle(r#"{"light": {"brightness": 300}}"#);
    let violation = expect_violation(needle.extract::<Scene>("Set the brightness to 300"));
    assert_eq!((&*violation.path, &*violation.constraint), ("light.brightness", "at most 255"));
    let mut needle = build_needle(r#"{"light": {"brightness": 200}}"#);
    let scene: Scene = needle.extract("Set the brightness to 200").unwrap();
    assert_eq!(scene.light.brightness, Some(200));
}

#[test]
fn extract_with_reports_currency_outside_enum() {
    let currency = schema(
        r#"{"properties": {"currency": {"enum": ["EUR", "USD"]}}, "type": "object", "required": ["currency"]}"#,
    );
    let result = build_needle(r#"{"currency": "JPY"}"#).extract_with(&currency, "It cost 900 JPY");
    assert_eq!(expect_violation(result).constraint, r#"one of "EUR", "USD""#);
}

#[test]
fn model_decides_between_unlabeled_numbers() {
    let text = "A table for 14, number 3";
    let violation = expect_violation(build_needle(r#"{"guests": 14}"#).extract::<Booking>(text));
    assert_eq!(violation.stated, "14");
    assert_eq!(build_needle(r#"{"guests": 3}"#).extract::<Booking>(text).unwrap().guests, 3);
}

#[test]
fn unrelated_number_is_no_violation_when_value_is_missing() {
    let result =
        build_needle(r#"{"guests": null}"#).extract::<Booking>("The bridge opened in 1932");
    assert!(matches!(result, Err(Error::NoMatch { .. } | Error::Missing { .. })), "{result:?}");
}

#[test]
fn labeled_valid_value_needs_no_probe() {
    let count_passes = |text| {
        let model = Scripted::weighing(&[(r#"{"guests": 4}"#, 1.0)]);
        let log = model.log.clone();
        assert_eq!(Needle::new(model).extract::<Booking>(text).unwrap().guests, 4);
        log.lock().unwrap().passes.len()
    };
    assert_eq!(count_passes("4 guests from Harbour Road 221"), count_passes("4 guests"));
}

#[test]
fn free_mode_skips_the_check() {
    let mut needle = build_needle(r#"{"guests": 8}"#).mode(Mode::Free);
    assert_eq!(needle.extract::<Booking>("12 guests").unwrap().guests, 8);
}
