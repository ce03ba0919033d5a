//! One meaning of one stretch of a source.

use std::ops::Range;

use super::duration::DurationValue;
use super::keys::convert_to_utc;

/// A number, date, time, duration or address that a source writes or implies.
///
/// One stretch of text may have several, as `12%` has 12 and 0.12.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mention {
    /// Its bytes in the source.
    pub span: Range<usize>,
    /// What it is.
    pub kind: MentionKind,
    /// Its value as JSON would have it, without quotes or escapes.
    pub text: String,
    /// How sure it is that the source means this.
    pub standing: Standing,
    /// The offset in `text` is one of several that its zone has, and no date selects it.
    pub(super) is_offset_assumed: bool,
    pub(super) digit_match: DigitMatch,
}

/// Which plain strings of digits a number is evidence for, other than its literal text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DigitMatch {
    /// None: `02139` is not "2139".
    Literal,
    /// Its JSON text: version 1.10 is not "1.1".
    Text,
    /// Any with its value: `$12.50` is "12.5".
    Value,
}

/// What a [`Mention`] is, and how its text is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MentionKind {
    /// `-2450.00`, with the decimal places that the source has.
    Number,
    /// `2026-03-01`.
    Date,
    /// `19:00:00`, and `Z` or `+02:00` after it if the source or a fact names a zone.
    Time,
    /// A date, `T` and a time.
    DateTime,
    /// As the source writes it.
    Email,
    /// As the source writes it, after `https://` if it has no scheme.
    Url,
    /// In lower case.
    Uuid,
    /// `2026`: a year that stands alone or in a date.
    Year,
    /// `03-01`: a date that is written without its year.
    MonthDay,
    /// `PT1H30M` or `P3D`: ISO 8601, in the units of the source.
    Duration,
    /// A candidate for a string with a pattern. [`Evidence::mentions`](super::Evidence::mentions) has none.
    #[doc(hidden)]
    Identifier,
}

/// How sure it is that a source means a [`Mention`], from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standing {
    /// It is the plain meaning.
    Stated,
    /// It is a second meaning: 0.12 for `12%`, or last Friday for "Friday".
    Alternative,
    /// It is a number within something else: the 9 of "9 March", or the 3 of "3 dozen".
    Part,
    /// It is one of several meanings that nothing decides between. A check flags it.
    Ambiguous,
}

impl Mention {
    pub(super) fn new(
        span: Range<usize>,
        kind: MentionKind,
        text: impl ToString,
        standing: Standing,
    ) -> Self {
        Self {
            span,
            kind,
            text: text.to_string(),
            standing,
            is_offset_assumed: false,
            digit_match: DigitMatch::Literal,
        }
    }

    /// Its text and the other ways to write that value, for a schema to take the first that it
    /// allows: a number with other decimal places, a duration in one unit, and a time without
    /// seconds, without its offset or in UTC. An offset that has no evidence comes last.
    pub fn spellings(&self) -> Vec<String> {
        let text = self.text.as_str();
        let mut spellings = vec![text.to_owned()];
        match self.kind {
            MentionKind::Number if !text.contains('e') => {
                let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
                let fraction = fraction.trim_end_matches('0');
                spellings.push(format!("{whole}.{fraction}").trim_end_matches('.').into());
                spellings.push(format!("{whole}.{fraction:0<2}"));
            }
            MentionKind::Time | MentionKind::DateTime => {
                let (local, offset) = split_offset(text);
                let short = local.strip_suffix(":00").unwrap_or(local);
                let zoneless = [local, short].map(String::from);
                let offset = if offset.is_empty() { "Z" } else { offset };
                let mut zoned = vec![format!("{local}{offset}"), format!("{short}{offset}")];
                zoned.extend(convert_to_utc(self.kind, text));
                spellings = if local == text || self.is_offset_assumed {
                    [&zoneless[..], &zoned].concat()
                } else {
                    [&zoned[..], &zoneless].concat()
                };
            }
            MentionKind::Duration => {
                spellings.extend(DurationValue::parse(text).iter().flat_map(DurationValue::encode));
            }
            _ => {}
        }
        let mut seen = std::collections::HashSet::new();
        spellings.retain(|spelling| seen.insert(spelling.clone()));
        spellings
    }
}

/// Parts a time, or a date and time, from the `Z` or offset after it.
pub(super) fn split_offset(text: &str) -> (&str, &str) {
    let clock = text.find(':').unwrap_or(text.len());
    text.split_at(text[clock..].find(['Z', 'z', '+', '-']).map_or(text.len(), |at| clock + at))
}
