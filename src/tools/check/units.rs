//! Units of measure, so that "an hour and a half" is 90 for a parameter in minutes.

use jiff::Span;

use super::arguments::Argument;
use super::source::{Token, contains_word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dimension {
    Time,
    Length,
    Mass,
    Volume,
    Temperature,
}

/// An amount in this unit is `amount * factor + offset` in the dimension's base unit.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Unit {
    pub dimension: Dimension,
    factor: f64,
    offset: f64,
}

const DAY_SECONDS: f64 = 86_400.0;
const MONTH_SECONDS: f64 = 30.0 * DAY_SECONDS;
const YEAR_SECONDS: f64 = 365.0 * DAY_SECONDS;

/// Names that are also common words in a key, such as `min` and `in`, are left out.
const UNITS: [(&str, Unit); 25] = [
    ("ms millis milliseconds", Unit::new(Dimension::Time, 0.001)),
    ("secs seconds", Unit::new(Dimension::Time, 1.0)),
    ("mins minutes", Unit::new(Dimension::Time, 60.0)),
    ("hrs hours", Unit::new(Dimension::Time, 3600.0)),
    ("days nights", Unit::new(Dimension::Time, DAY_SECONDS)),
    ("weeks", Unit::new(Dimension::Time, 7.0 * DAY_SECONDS)),
    ("months", Unit::new(Dimension::Time, MONTH_SECONDS)),
    ("years", Unit::new(Dimension::Time, YEAR_SECONDS)),
    ("mm millimeter millimeters millimetre millimetres", Unit::new(Dimension::Length, 0.001)),
    ("cm centimeter centimeters centimetre centimetres", Unit::new(Dimension::Length, 0.01)),
    ("meter meters metre metres", Unit::new(Dimension::Length, 1.0)),
    ("km kilometer kilometers kilometre kilometres", Unit::new(Dimension::Length, 1000.0)),
    ("inch inches", Unit::new(Dimension::Length, 0.0254)),
    ("ft foot feet", Unit::new(Dimension::Length, 0.3048)),
    ("mile miles", Unit::new(Dimension::Length, 1609.344)),
    ("mg milligram milligrams", Unit::new(Dimension::Mass, 0.001)),
    ("gram grams", Unit::new(Dimension::Mass, 1.0)),
    ("kg kilo kilos kilogram kilograms", Unit::new(Dimension::Mass, 1000.0)),
    ("oz ounce ounces", Unit::new(Dimension::Mass, 28.349_523_125)),
    ("lb lbs pounds", Unit::new(Dimension::Mass, 453.592_37)),
    ("ml milliliter milliliters millilitre millilitres", Unit::new(Dimension::Volume, 0.001)),
    ("liter liters litre litres", Unit::new(Dimension::Volume, 1.0)),
    ("celsius", Unit::new(Dimension::Temperature, 1.0)),
    (
        "fahrenheit",
        Unit { dimension: Dimension::Temperature, factor: 5.0 / 9.0, offset: -160.0 / 9.0 },
    ),
    ("kelvin", Unit { dimension: Dimension::Temperature, factor: 1.0, offset: -273.15 }),
];

impl Unit {
    const fn new(dimension: Dimension, factor: f64) -> Unit {
        Unit { dimension, factor, offset: 0.0 }
    }

    fn find_by_name(name: &str) -> Option<Unit> {
        UNITS.iter().find(|(names, _)| contains_word(names, name)).map(|(_, unit)| *unit)
    }

    /// The unit that `token` names after a number, where a single letter is unambiguous.
    pub fn parse(token: &Token) -> Option<Unit> {
        Unit::find_by_name(match token.text.as_str() {
            "m" => "meter",
            "g" => "gram",
            "l" => "liter",
            "c" => "celsius",
            "f" => "fahrenheit",
            name => name,
        })
    }

    /// The unit that the key of `argument` names, or else the only one that its description names.
    /// A rate, such as "km per hour", has none.
    pub fn find_declared(argument: &Argument<'_>) -> Option<Unit> {
        let find_only = |tokens: &[Token]| {
            let mut units = tokens.iter().filter_map(|token| Unit::find_by_name(&token.text));
            units.next().filter(|first| units.all(|other| other == *first))
        };
        let is_rate = argument.has_word("per squared square cubic");
        find_only(&argument.key).or_else(|| find_only(&argument.description).filter(|_| !is_rate))
    }

    pub fn list_time_units() -> impl Iterator<Item = Unit> {
        UNITS.iter().map(|(_, unit)| *unit).filter(|unit| unit.dimension == Dimension::Time)
    }

    /// `amount` in the unit `target`, which has the same dimension.
    pub fn convert(self, amount: f64, target: Unit) -> f64 {
        (amount * self.factor + self.offset - target.offset) / target.factor
    }
}

/// An ISO 8601 `duration` in `unit`. A year is 12 months or 365 days, and a month is 30 days.
pub(super) fn convert_duration(duration: &str, unit: Unit) -> Option<f64> {
    let span: Span = duration.parse().ok().filter(|_| unit.dimension == Dimension::Time)?;
    let (years, months) = (f64::from(span.get_years()), f64::from(span.get_months()));
    let calendar_seconds = match unit.factor {
        MONTH_SECONDS => (years * 12.0 + months) * MONTH_SECONDS,
        YEAR_SECONDS => (years + months / 12.0) * YEAR_SECONDS,
        _ => years * YEAR_SECONDS + months * MONTH_SECONDS,
    };
    let relative_to = jiff::SpanRelativeTo::days_are_24_hours();
    let seconds = span.years(0).months(0).total((jiff::Unit::Second, relative_to)).ok()?;
    Some((calendar_seconds + seconds) / unit.factor)
}
