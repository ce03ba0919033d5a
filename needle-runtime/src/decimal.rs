//! Exact decimal numbers, for bounds and for the digits that a model has written.

use core::cmp::Ordering;
use core::fmt;

/// `coefficient * 10^exponent`, with no trailing zero in the coefficient and no negative zero,
/// so that equal numbers are equal field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decimal {
    negative: bool,
    coefficient: u128,
    exponent: i32,
}

/// Every power of ten that fits in a `u128`.
pub(crate) const POWERS_OF_TEN: [u128; 39] = {
    let mut powers = [1; 39];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// Exponents are clamped to this, far beyond any number that a float can hold.
const MAX_EXPONENT: i64 = 1_000_000_000;

impl Decimal {
    /// 0.
    pub const ZERO: Self = Self::new(false, 0, 0);
    /// 1.
    pub const ONE: Self = Self::new(false, 1, 0);

    /// `coefficient * 10^exponent`, negated if `negative`.
    pub const fn new(negative: bool, mut coefficient: u128, mut exponent: i32) -> Self {
        if coefficient == 0 {
            return Self { negative: false, coefficient, exponent: 0 };
        }
        while coefficient.is_multiple_of(10) {
            coefficient /= 10;
            exponent += 1;
        }
        Self { negative, coefficient, exponent }
    }

    /// From the parts of another `Decimal`.
    #[inline]
    pub(crate) const fn from_normal(negative: bool, coefficient: u128, exponent: i32) -> Self {
        Self { negative, coefficient, exponent }
    }

    /// A signed integer.
    pub const fn from_i128(value: i128) -> Self {
        Self::new(value < 0, value.unsigned_abs(), 0)
    }

    /// An unsigned integer.
    pub const fn from_u128(value: u128) -> Self {
        Self::new(false, value, 0)
    }

    /// Reads a JSON number. `None` if it is malformed or has more digits than a `u128` holds.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_truncated(text).and_then(|(number, cut)| (!cut).then_some(number))
    }

    /// Reads a JSON number towards zero, and says whether a digit other than zero was cut off.
    pub fn parse_truncated(text: &str) -> Option<(Self, bool)> {
        let (negative, text) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let exponent_digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if !(is_digits(whole) && is_digits(fraction) && is_digits(exponent_digits)) {
            return None;
        }

        let size = exponent_digits.parse().unwrap_or(MAX_EXPONENT).min(MAX_EXPONENT);
        let mut scale = if exponent.starts_with('-') { -size } else { size };
        scale -= fraction.len() as i64;
        let (mut coefficient, mut full, mut cut) = (0_u128, false, false);
        for digit in whole.bytes().chain(fraction.bytes()).map(|byte| u128::from(byte - b'0')) {
            match coefficient.checked_mul(10).and_then(|tens| tens.checked_add(digit)) {
                Some(longer) if !full => coefficient = longer,
                _ => {
                    full = true;
                    cut |= digit != 0;
                    scale += 1;
                }
            }
        }
        let scale = scale.clamp(-MAX_EXPONENT, MAX_EXPONENT) as i32;
        Some((Self::new(negative, coefficient, scale), cut))
    }

    /// Whether it is below zero.
    #[inline]
    pub const fn is_negative(self) -> bool {
        self.negative
    }

    /// Its digits, without trailing zeros.
    #[inline]
    pub const fn coefficient(self) -> u128 {
        self.coefficient
    }

    /// The power of ten that scales the coefficient.
    #[inline]
    pub const fn exponent(self) -> i32 {
        self.exponent
    }

    /// Whether it has no fraction.
    pub const fn is_integer(self) -> bool {
        self.exponent >= 0
    }

    /// The number with the other sign.
    #[must_use]
    pub const fn negated(self) -> Self {
        Self { negative: !self.negative && self.coefficient != 0, ..self }
    }

    /// Whether `self / step` is an integer.
    pub const fn is_multiple_of(self, step: Self) -> bool {
        self.coefficient == 0
            || match step.period_on_grid(self.exponent) {
                Some(period) => self.coefficient.is_multiple_of(period),
                None => false,
            }
    }

    /// The least `n` for which `n * 10^grid` is a multiple of `self`, if a `u128` holds it.
    pub const fn period_on_grid(self, grid: i32) -> Option<u128> {
        let spare_tens = grid as i64 - self.exponent as i64;
        if spare_tens <= 0 {
            return scale_up(self.coefficient, spare_tens.unsigned_abs());
        }
        let mut period = self.coefficient;
        let mut used = 0;
        while used < spare_tens && period > 1 {
            if period.is_multiple_of(2) {
                period /= 2;
            } else if period.is_multiple_of(5) {
                period /= 5;
            } else {
                break;
            }
            used += 1;
        }
        Some(period)
    }

    /// `|self| / 10^grid` rounded down, if a `u128` holds it, and whether nothing was rounded off.
    pub const fn on_grid(self, grid: i32) -> Option<(u128, bool)> {
        let shift = self.exponent as i64 - grid as i64;
        if shift >= 0 || self.coefficient == 0 {
            return match scale_up(self.coefficient, shift.unsigned_abs()) {
                Some(units) => Some((units, true)),
                None => None,
            };
        }
        // The coefficient has no trailing zero, so dividing always rounds something off.
        match scale_up(1, shift.unsigned_abs()) {
            Some(divisor) => Some((self.coefficient / divisor, false)),
            None => Some((0, false)),
        }
    }

    /// [`Ord::cmp`], for constants.
    pub const fn compare(self, other: Self) -> Ordering {
        match (self.negative, other.negative) {
            (false, true) => Ordering::Greater,
            (true, false) => Ordering::Less,
            (false, false) => compare_scaled(self.coefficient, self.exponent, other),
            (true, true) => compare_scaled(other.coefficient, other.exponent, self),
        }
    }
}

const fn scale_up(units: u128, tens: u64) -> Option<u128> {
    if tens < POWERS_OF_TEN.len() as u64 {
        units.checked_mul(POWERS_OF_TEN[tens as usize])
    } else if units == 0 {
        Some(0)
    } else {
        None
    }
}

/// Compares `units * 10^exponent` with `|other|`.
#[inline]
pub(crate) const fn compare_scaled(units: u128, exponent: i32, other: Decimal) -> Ordering {
    let shift = exponent as i64 - other.exponent as i64;
    let sides = if shift >= 0 {
        (scale_up(units, shift.unsigned_abs()), Some(other.coefficient))
    } else {
        (Some(units), scale_up(other.coefficient, shift.unsigned_abs()))
    };
    match sides {
        (None, _) => Ordering::Greater,
        (_, None) => Ordering::Less,
        (Some(left), Some(right)) if left < right => Ordering::Less,
        (Some(left), Some(right)) if left > right => Ordering::Greater,
        _ => Ordering::Equal,
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        self.compare(*other)
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Writes a JSON number, with an exponent only where plain digits would run long.
impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.negative { "-" } else { "" };
        let places = self.exponent.unsigned_abs() as usize;
        match (self.on_grid(0), POWERS_OF_TEN.get(places)) {
            (Some((whole, true)), _) => write!(out, "{sign}{whole}"),
            (Some((whole, false)), Some(unit)) => {
                write!(out, "{sign}{whole}.{:0places$}", self.coefficient % unit)
            }
            _ => write!(out, "{sign}{}e{}", self.coefficient, self.exponent),
        }
    }
}

/// One end of a range of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    /// Where the range ends.
    pub value: Decimal,
    /// Whether `value` itself is outside the range.
    pub exclusive: bool,
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::string::ToString;

    fn number(text: &str) -> Decimal {
        Decimal::parse(text).unwrap()
    }

    #[test]
    fn spellings_of_one_number_are_equal() {
        for text in ["1200.00", "1.2e3", "12E+2", "120000e-2"] {
            assert_eq!(number(text), Decimal::from_i128(1200), "{text}");
        }
        assert_eq!(number("-0.0"), Decimal::ZERO);
    }

    #[test]
    fn order_holds_across_signs_and_magnitudes() {
        let rising = ["-1e400", "-2.5", "-1e-400", "0", "1e-400", "0.1", "0.11", "7", "1e400"];
        for (i, left) in rising.iter().enumerate() {
            for (j, right) in rising.iter().enumerate() {
                assert_eq!(number(left).cmp(&number(right)), i.cmp(&j), "{left} {right}");
            }
        }
    }

    #[test]
    fn multiples_agree_with_integer_arithmetic() {
        for value in 0..400_u128 {
            for step in 1..130_u128 {
                let decimal = |hundredths| Decimal::new(false, hundredths, -2);
                let found = decimal(value * 25).is_multiple_of(decimal(step));
                assert_eq!(found, (value * 25).is_multiple_of(step), "{value} {step}");
            }
        }
    }

    #[test]
    fn digits_past_a_u128_are_reported_as_cut() {
        assert_eq!(number(&u128::MAX.to_string()), Decimal::from_u128(u128::MAX));
        let long = "1.00000000000000000000000000000000000000000001";
        assert_eq!(Decimal::parse_truncated(long), Some((Decimal::ONE, true)));
        assert_eq!(Decimal::parse(long), None);
    }

    #[test]
    fn display_writes_json() {
        for text in ["0", "-12", "1200", "0.005", "-3.25", "17e300", "5e-324"] {
            assert_eq!(number(text).to_string(), text);
        }
    }
}
