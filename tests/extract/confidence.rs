//! Confidence, its threshold and its calibration.

use needle::{Calibration, CalibrationError, Error, Field, Needle, Schema};

use crate::scripted::Scripted;

/// A model that has these weights for the text's two numbers, and for one that is not in it.
fn torn(weights: [f32; 3]) -> Needle {
    Needle::new(Scripted::weighing(&[("12", weights[0]), ("34", weights[1]), ("56", weights[2])]))
}

fn field(weights: [f32; 3]) -> Field {
    torn(weights).extract_with(&Schema::<u8>::of(), "12 or 34").unwrap().fields.remove(0)
}

#[test]
fn confidence_falls_with_a_rival_and_with_the_push_of_the_constraint() {
    let sure = field([1.0, 0.01, 0.0]).confidence;
    assert!(field([1.0, 0.9, 0.0]).confidence < sure);
    assert!(field([1.0, 0.01, 20.0]).confidence < sure && sure < 1.0);
}

#[test]
fn an_answer_below_the_threshold_is_an_error_that_carries_it() {
    let extract = |weights| torn(weights).min_confidence(0.8).extract::<u8>("12 or 34");
    assert_eq!(extract([1.0, 0.01, 0.0]).unwrap(), 12);
    assert!(
        matches!(extract([1.0, 0.9, 0.0]), Err(Error::LowConfidence { json, .. }) if json == "12")
    );
}

#[test]
fn a_fitted_calibration_gives_the_rates_that_it_saw_and_survives_being_stored() {
    let (sure, unsure) = (field([1.0, 0.01, 0.0]), field([1.0, 0.9, 0.0]));
    let examples = (0..200).flat_map(|nth| [(&sure, nth % 10 < 7), (&unsure, nth % 10 < 2)]);
    let fitted: Calibration = Calibration::fit(examples).unwrap().to_string().parse().unwrap();
    assert!((fitted.confidence(&unsure) - 0.2).abs() < 0.01);
    let found =
        torn([1.0, 0.01, 0.0]).calibration(fitted).extract_with(&Schema::<u8>::of(), "12 or 34");
    assert!((found.unwrap().confidence - 0.7).abs() < 0.01);
    assert_eq!(Calibration::fit([(&sure, true)]), Err(CalibrationError::OneSided));
}

#[test]
fn a_stored_calibration_of_another_version_or_shape_is_refused() {
    let parse = |text: &str| text.parse::<Calibration>();
    assert_eq!(parse("needle-calibration 0 1 2 3 4"), Err(CalibrationError::Version("0".into())));
    for text in ["", "needle-calibration 1 1 2", "needle-calibration 1 1 2 3 NaN"] {
        assert_eq!(parse(text), Err(CalibrationError::Malformed));
    }
    assert_eq!(
        parse(&format!("\u{feff}{}\r\n", Calibration::default())),
        Ok(Calibration::default())
    );
}
