//! What the caller knows that a source does not say.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::locale::Locale;
use super::scan::parse_timezone;

/// Each new fact is compared with those before it.
const MAX_FACTS: usize = 1_000;

/// Today's date, the locale, the time zone, and anything else that a model should be told.
///
/// It parses from `key: value` pairs, one a line or between semicolons, and displays as lines.
///
/// ```
/// let facts: needle::Facts = "date: 2026-03-01; locale: en-MY; user: Aini".parse()?;
/// assert_eq!(facts, needle::Facts::new().date("2026-03-01")?.locale("en-MY")?.with("user", "Aini")?);
/// # Ok::<(), needle::FactsError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pairs: Vec<(String, String)>,
    pub(super) today: Option<Date>,
    pub(super) locale: Option<Locale>,
    pub(super) timezone: Option<TimeZone>,
}

/// Why facts cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FactsError {
    /// A fact lacks its key, its colon or its value.
    #[error("{0:?} is no fact; write `key: value`, one a line or between semicolons")]
    NotAPair(String),
    /// The text states one key twice.
    #[error("the fact `{0}` is stated twice; remove one")]
    Repeated(String),
    /// The `date` fact does not start with a date.
    #[error("the date {0:?} must start with a day of the calendar, written like 2026-03-01")]
    Date(String),
    /// The `locale` fact is no language tag.
    #[error("the locale {0:?} must be a language and perhaps a region, written like en-GB or de")]
    Locale(String),
    /// The `timezone` fact is neither an IANA name nor a UTC offset.
    #[error(
        "the timezone {0:?} must be an IANA name such as Europe/Berlin, or an offset such as +02:00"
    )]
    Timezone(String),
    /// They are past the limit.
    #[error("there are more than {MAX_FACTS} facts; keep those that the model needs")]
    TooMany,
}

impl Facts {
    /// No facts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets today's date, which gives "tomorrow" and "9 March" their meaning.
    ///
    /// # Errors
    ///
    /// Unless it displays like `2026-03-01`. A weekday or a time may follow, for the model to read.
    pub fn date(self, date: impl fmt::Display) -> Result<Self, FactsError> {
        self.with("date", date)
    }

    /// Sets the locale, which settles the order of day and month, and the decimal mark.
    ///
    /// # Errors
    ///
    /// Unless it is a tag such as `en-GB`, `de` or `pt_BR.UTF-8`.
    pub fn locale(self, tag: &str) -> Result<Self, FactsError> {
        self.with("locale", tag)
    }

    /// Sets the time zone of each time for which the source names none.
    ///
    /// # Errors
    ///
    /// Unless `name` is an IANA name such as `Europe/Berlin`, or an offset such as `+02:00` or `UTC-5`.
    pub fn timezone(self, name: &str) -> Result<Self, FactsError> {
        self.with("timezone", name)
    }

    /// Sets any fact, in place of an earlier one with that key.
    ///
    /// # Errors
    ///
    /// If either part is blank, past 1,000 facts, or as for [`date`](Self::date),
    /// [`locale`](Self::locale) and [`timezone`](Self::timezone).
    pub fn with(mut self, key: &str, value: impl fmt::Display) -> Result<Self, FactsError> {
        let (key, value) = (key.trim(), value.to_string().trim().to_owned());
        if key.is_empty() || value.is_empty() {
            return Err(FactsError::NotAPair(format!("{key}: {value}")));
        }
        if key.eq_ignore_ascii_case("date") {
            self.today = Some(leading_date(&value).ok_or_else(|| FactsError::Date(value.clone()))?);
        } else if key.eq_ignore_ascii_case("locale") {
            self.locale =
                Some(Locale::parse(&value).ok_or_else(|| FactsError::Locale(value.clone()))?);
        } else if key.eq_ignore_ascii_case("timezone") {
            self.timezone =
                Some(parse_timezone(&value).ok_or_else(|| FactsError::Timezone(value.clone()))?);
        }
        self.pairs.retain(|(known, _)| !known.eq_ignore_ascii_case(key));
        self.pairs.push((key.into(), value));
        if self.pairs.len() > MAX_FACTS { Err(FactsError::TooMany) } else { Ok(self) }
    }

    /// Each key and its value, in the order in which they were set.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.pairs.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Whether there are no facts.
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }
}

fn leading_date(text: &str) -> Option<Date> {
    let (date, rest) = text.split_at_checked(10)?;
    date.parse().ok().filter(|_| !rest.starts_with(|it: char| it.is_ascii_digit()))
}

impl FromStr for Facts {
    type Err = FactsError;

    fn from_str(text: &str) -> Result<Self, FactsError> {
        let parts = text.trim_start_matches('\u{feff}').split(['\n', ';']).map(str::trim);
        parts.filter(|part| !part.is_empty()).try_fold(Self::new(), |facts, part| {
            let (key, value) = part.split_once(':').ok_or(FactsError::NotAPair(part.into()))?;
            if facts.iter().any(|(known, _)| known.eq_ignore_ascii_case(key.trim())) {
                return Err(FactsError::Repeated(key.trim().into()));
            }
            // Otherwise `date: 2026-03-01, locale: de` would lose its locale in silence.
            let lowered = value.to_lowercase();
            let has_nested_fact = lowered.contains("locale:") || lowered.contains("timezone:");
            if key.trim().eq_ignore_ascii_case("date") && has_nested_fact {
                return Err(FactsError::NotAPair(part.into()));
            }
            facts.with(key, value)
        })
    }
}

impl fmt::Display for Facts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.iter().map(|(key, value)| format!("{key}: {value}")).collect();
        out.write_str(&lines.join("\n"))
    }
}
