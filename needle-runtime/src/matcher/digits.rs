//! The register that holds a number while it is written.

use crate::decimal::{Decimal, POWERS_OF_TEN};
use crate::machine::mix;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Part {
    #[default]
    Start,
    Minus,
    Whole,
    Point,
    Fraction,
    E,
    ExponentSign,
    Exponent,
}

/// What has been written of a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Digits {
    /// The digits before the exponent, as an integer. In halves, to keep frames word-aligned.
    pub(super) halves: [u64; 2],
    pub(super) part: Part,
    pub(super) negative: bool,
    pub(super) written: u8,
    pub(super) places: u8,
    pub(super) exponent: u16,
    pub(super) exponent_digits: u8,
    pub(super) exponent_negative: bool,
}

impl Digits {
    pub fn is_empty(&self) -> bool {
        self.part == Part::Start
    }

    #[inline]
    pub(super) fn units(&self) -> u128 {
        u128::from(self.halves[0]) | u128::from(self.halves[1]) << 64
    }

    /// The power of ten that one unit is worth.
    #[inline]
    pub(super) fn scale(&self) -> i32 {
        let exponent = i32::from(self.exponent);
        (if self.exponent_negative { -exponent } else { exponent }) - i32::from(self.places)
    }

    pub(super) fn is_scientific(&self) -> bool {
        self.written == self.places + 1 && self.units() >= POWERS_OF_TEN[usize::from(self.places)]
    }

    /// Whether it is the fraction `before` with a trailing zero.
    pub fn pads(&self, before: &Self) -> bool {
        before.part == Part::Fraction
            && self.part == Part::Fraction
            && self.units().is_multiple_of(10)
    }

    /// Equal for equal numbers, however they are written.
    pub fn hash(&self) -> u64 {
        let value = Decimal::new(self.negative, self.units(), self.scale());
        let coefficient = value.coefficient();
        // The sign is mixed on its own, and is no byte that a string could start with.
        let sign = mix(256, value.is_negative().into());
        let words = [coefficient as u64, (coefficient >> 64) as u64, value.exponent() as u64];
        words.into_iter().fold(sign, mix)
    }

    /// Follows JSON's syntax alone.
    #[inline]
    pub fn then(mut self, byte: u8) -> Option<Self> {
        use Part::*;
        self.part = match (self.part, byte) {
            (Whole, b'0'..=b'9') if self.units() == 0 => return None,
            (Start | Minus | Whole | Point | Fraction, b'0'..=b'9') => {
                let units = self.units().checked_mul(10)?.checked_add((byte - b'0').into())?;
                self.halves = [units as u64, (units >> 64) as u64];
                self.written += 1;
                let is_fraction = matches!(self.part, Point | Fraction);
                self.places += u8::from(is_fraction);
                if is_fraction { Fraction } else { Whole }
            }
            (E | ExponentSign | Exponent, b'0'..=b'9') => {
                self.exponent = self.exponent * 10 + u16::from(byte - b'0');
                self.exponent_digits += 1;
                Exponent
            }
            (Start, b'-') => {
                self.negative = true;
                Minus
            }
            (Whole, b'.') => Point,
            (Whole | Fraction, b'e' | b'E') => E,
            (E, b'+' | b'-') => {
                self.exponent_negative = byte == b'-';
                ExponentSign
            }
            _ => return None,
        };
        Some(self)
    }
}
