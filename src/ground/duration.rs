//! The value of an ISO 8601 duration, so that `PT90M` equals `PT1H30M`.

use jiff::Span;

pub(super) const SECOND: i128 = 1_000_000_000;
pub(super) const MINUTE: i128 = 60 * SECOND;
pub(super) const HOUR: i128 = 60 * MINUTE;
pub(super) const DAY: i128 = 24 * HOUR;
pub(super) const WEEK: i128 = 7 * DAY;

/// A day counts as 24 hours. Months have no fixed length, so they are counted separately.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct DurationValue {
    pub months: i64,
    pub nanoseconds: i128,
}

impl DurationValue {
    /// `None` unless `text` is an unsigned ISO 8601 duration in upper case.
    pub fn parse(text: &str) -> Option<Self> {
        let span: Span = text.starts_with('P').then(|| text.parse().ok())??;
        let components = [
            (span.get_weeks().into(), WEEK),
            (span.get_days().into(), DAY),
            (span.get_hours().into(), HOUR),
            (span.get_minutes(), MINUTE),
            (span.get_seconds(), SECOND),
            (span.get_milliseconds(), 1_000_000),
            (span.get_microseconds(), 1_000),
            (span.get_nanoseconds(), 1),
        ];
        Some(Self {
            months: i64::from(span.get_years()) * 12 + i64::from(span.get_months()),
            nanoseconds: components.iter().map(|&(count, unit)| i128::from(count) * unit).sum(),
        })
    }

    /// Its encodings in each single unit that divides it, and in hours, minutes and seconds.
    pub fn encode(&self) -> Vec<String> {
        if self.months > 0 {
            return Vec::from_iter((self.nanoseconds == 0).then(|| format!("P{}M", self.months)));
        }
        let units = [("P", DAY, 'D'), ("PT", HOUR, 'H'), ("PT", MINUTE, 'M'), ("PT", SECOND, 'S')];
        let divisors = units.into_iter().filter(|(_, unit, _)| self.nanoseconds % unit == 0);
        let single = divisors
            .map(|(prefix, unit, name)| format!("{prefix}{}{name}", self.nanoseconds / unit));
        let encodings = single.chain([self.format(false, HOUR)]);
        encodings.filter(|text| Self::parse(text).is_some()).collect()
    }

    /// ISO 8601 text whose largest fixed unit is `max_unit` nanoseconds long.
    ///
    /// RFC 3339 allows weeks only alone, and no gap between two units, so a gap is filled with zero.
    pub fn format(&self, has_years: bool, max_unit: i128) -> String {
        if max_unit == WEEK && self.months == 0 && self.nanoseconds % WEEK == 0 {
            return format!("P{}W", self.nanoseconds / WEEK);
        }
        let mut remainder = self.nanoseconds;
        let [days, hours, minutes] = [DAY, HOUR, MINUTE].map(|unit| {
            let count = if unit <= max_unit { remainder / unit } else { 0 };
            remainder -= count * unit;
            count as f64
        });
        let years = if has_years { self.months / 12 } else { 0 };
        let date =
            format_components([years as f64, (self.months - years * 12) as f64, days], "YMD");
        let time = format_components([hours, minutes, remainder as f64 / SECOND as f64], "HMS");
        match (date.is_empty(), time.is_empty()) {
            (true, true) => "PT0S".into(),
            (_, true) => format!("P{date}"),
            _ => format!("P{date}T{time}"),
        }
    }
}

/// The counts from the first that is not zero to the last, each with its designator.
fn format_components(counts: [f64; 3], designators: &str) -> String {
    let has_value = |counts: &[f64]| counts.iter().any(|&count| count > 0.0);
    let needed = designators
        .char_indices()
        .filter(|&(index, _)| has_value(&counts[..=index]) && has_value(&counts[index..]));
    needed.map(|(index, designator)| format!("{}{designator}", counts[index])).collect()
}
