//! From what the model's probabilities say of a value to the chance that it is right.
//!
//! That is a logistic regression on three signals, which users can fit again on their own answers.

use std::fmt;
use std::str::FromStr;

use crate::Field;

const TAG: &str = "needle-calibration";
/// Goes up whenever a signal changes its meaning.
const VERSION: &str = "1";
const TERMS: usize = 4;

/// What is known of one value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signals {
    /// The log probability of the value, among those that were allowed. NaN if it is not known.
    pub share: f64,
    /// That of all that were allowed. The lower it is, the harder the constraint pushed.
    pub allowed: f64,
    /// It might have been left out, and perhaps should have been.
    pub may_lack: bool,
}

impl Signals {
    /// Bounded, so that no one value sways a fit.
    fn terms(self) -> [f64; TERMS] {
        let share = self.share.clamp(f64::MIN, 0.0);
        let odds = share - (-share.exp()).ln_1p();
        [1.0, odds.clamp(-5.0, 5.0), self.allowed.clamp(-10.0, 0.0), self.may_lack.into()]
    }
}

/// Turns a model's probabilities into each [`Field`]'s confidence.
///
/// The default was fitted for SmolLM2-360M-Instruct. [`fit`](Self::fit) one for another model or
/// your own kind of text. It displays as one line, and parses from that.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration([f64; TERMS]);

/// Why there is no [`Calibration`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CalibrationError {
    /// The examples are all right or all wrong.
    #[error("a calibration needs examples of both right and wrong fields")]
    OneSided,
    /// The text is not what a calibration displays as.
    #[error("this is no calibration, which is `{TAG}`, a version and {TERMS} numbers")]
    Malformed,
    /// It was fitted on other signals than this version of Needle has.
    #[error("this calibration has version {0}, and Needle reads version {VERSION}; fit it again")]
    Version(String),
}

impl Default for Calibration {
    fn default() -> Calibration {
        Calibration([0.04, 0.7, 0.13, -1.65])
    }
}

impl Calibration {
    /// Leaves a probability as it is, but for the bounds.
    #[cfg(feature = "remote")]
    pub(crate) const IDENTITY: Calibration = Calibration([0.0, 1.0, 0.0, 0.0]);

    /// Fits extracted fields, each with whether it was right. A hundred are enough.
    ///
    /// # Errors
    ///
    /// Unless some are right and some wrong.
    pub fn fit<'a>(
        examples: impl IntoIterator<Item = (&'a Field, bool)>,
    ) -> Result<Calibration, CalibrationError> {
        let examples =
            examples.into_iter().map(|(field, is_right)| (field.signals.terms(), is_right));
        let examples = Vec::from_iter(examples.filter(|(terms, _)| !terms[1].is_nan()));
        if examples.iter().all(|it| it.1) || examples.iter().all(|it| !it.1) {
            return Err(CalibrationError::OneSided);
        }
        // One weight at a time, by a bound on the curvature, so that every step is an improvement.
        // A light penalty on the weights keeps them finite where the examples can be separated.
        let mut fitted = Calibration([0.0; TERMS]);
        for term in (0..TERMS).cycle().take(2000 * TERMS) {
            let penalty = if term == 0 { 0.0 } else { 1.0 };
            let (mut slope, mut curvature) = (-penalty * fitted.0[term], penalty);
            for (terms, is_right) in &examples {
                slope += (f64::from(*is_right) - fitted.chance(terms)) * terms[term];
                curvature += terms[term].powi(2) / 4.0;
            }
            fitted.0[term] += slope / curvature;
        }
        Ok(fitted)
    }

    /// The chance that a field is right, whichever calibration it was extracted with. It is 0 for a
    /// field that a server gave no logprobs for.
    pub fn confidence(&self, field: &Field) -> f64 {
        if field.signals.share.is_nan() { 0.0 } else { self.chance(&field.signals.terms()) }
    }

    fn chance(&self, terms: &[f64; TERMS]) -> f64 {
        let odds: f64 = self.0.iter().zip(terms).map(|(weight, term)| weight * term).sum();
        1.0 / (1.0 + (-odds).exp())
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{TAG} {VERSION}")?;
        self.0.iter().try_for_each(|weight| write!(out, " {weight}"))
    }
}

impl FromStr for Calibration {
    type Err = CalibrationError;

    fn from_str(text: &str) -> Result<Calibration, CalibrationError> {
        match Vec::from_iter(text.trim_start_matches('\u{feff}').split_whitespace())[..] {
            [TAG, VERSION, ref weights @ ..] => {
                let weight = |text: &&str| text.parse().ok().filter(|it: &f64| it.abs() < 1e6);
                let weights: Option<Vec<_>> = weights.iter().map(weight).collect();
                weights
                    .and_then(|it| it.try_into().ok())
                    .map(Calibration)
                    .ok_or(CalibrationError::Malformed)
            }
            [TAG, version, ..] => Err(CalibrationError::Version(version.into())),
            _ => Err(CalibrationError::Malformed),
        }
    }
}
