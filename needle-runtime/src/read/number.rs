//! Numbers, judged exactly as they are written.
//!
//! Up to 19 digits are gathered in a word while scanning. Longer numbers go digit by digit, in
//! time that is linear in their length.

use alloc::format;
use alloc::string::{String, ToString};
use core::cmp::Ordering;
use core::fmt;
use core::num::NonZeroUsize;

use super::scan::DigitWord;
use super::{Float, ReadError, ReadErrorKind, Reader, scan};
use crate::decimal::{Bound, Decimal};

/// A number in a document.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numeral<'a> {
    pub text: &'a str,
    pub offset: usize,
    negative: bool,
    /// The magnitude as units and a power of ten, if both are small.
    short: Option<(u64, i32)>,
}

/// A number with at most 19 digits and no exponent: `units / 10^places`.
#[derive(Clone, Copy)]
pub(crate) struct Short {
    pub negative: bool,
    pub units: u64,
    pub places: u32,
}

impl<'a> Reader<'a> {
    /// Reads an integer of at most 18 digits, if one is next and `take` makes a value of it.
    #[inline(always)]
    pub(crate) fn short_integer<T>(&mut self, take: impl FnOnce(i64) -> Option<T>) -> Option<T> {
        self.peek();
        let (integer, end) = self.integer_ahead()?;
        take(integer).inspect(|_| self.at = end.get())
    }

    /// The same for any short number.
    #[inline(always)]
    pub(crate) fn short_number<T>(&mut self, take: impl FnOnce(Short) -> Option<T>) -> Option<T> {
        self.peek();
        let (number, end) = self.number_ahead()?;
        take(number).inspect(|_| self.at = end)
    }

    /// The word at the cursor with a 0 for any sign, whether it had one, and how many digits it
    /// then starts with. `None` for no digit of its own, or a leading zero.
    #[inline(always)]
    fn first_word(&self) -> Option<(DigitWord, bool, u32)> {
        let word = DigitWord::at(self.text.as_bytes(), self.at);
        let negative = word.has(0, b'-');
        let sign = u32::from(negative);
        // The cursor waits for this count, so it does not wait for the first byte's verdict.
        let count = DigitWord(word.0 & !0xff).count();
        let word = DigitWord(word.0 & !(0xff * u64::from(negative)));
        let most = if word.has(sign, b'0') { 1 } else { 8 };
        (word.0 as u8 <= 9 && count.wrapping_sub(sign + 1) < most)
            .then_some((word, negative, count))
    }

    /// The value and the end of the digits that start with `count` of those of `word`.
    #[inline(always)]
    fn rest_of_digits(&self, word: DigitWord, count: u32) -> (u64, usize) {
        let mut units = word.value(count);
        let end = match count {
            8 => scan::end_of_digits(self.text.as_bytes(), self.at + 8, &mut units),
            _ => self.at + count as usize,
        };
        (units, end)
    }

    #[inline]
    fn integer_ahead(&self) -> Option<(i64, NonZeroUsize)> {
        let (word, negative, count) = self.first_word()?;
        let (units, end) = self.rest_of_digits(word, count);
        let goes_on = matches!(self.text.as_bytes().get(end), Some(b'.' | b'e' | b'E'));
        // To serde, -0 is no integer.
        if goes_on || end - self.at > 18 || units < u64::from(negative) {
            return None;
        }
        Some((if negative { -(units as i64) } else { units as i64 }, NonZeroUsize::new(end)?))
    }

    #[inline]
    fn number_ahead(&self) -> Option<(Short, usize)> {
        let (word, negative, whole) = self.first_word()?;
        let has_point = whole < 8 && word.has(whole, b'.');
        let word = if has_point { word.without(whole) } else { word };
        let (units, end) = self.rest_of_digits(word, word.count());
        let len = end - self.at;
        let places = if has_point { NonZeroUsize::new(len - whole as usize - 1)?.get() } else { 0 };
        let goes_on = matches!(self.text.as_bytes().get(end), Some(b'.' | b'e' | b'E'));
        let is_short = !goes_on && len - usize::from(negative) - usize::from(has_point) <= 19;
        is_short.then_some((Short { negative, units, places: places as u32 }, end))
    }

    /// Reads a number, or fails as a value that is not what is `expected`.
    #[inline]
    pub(crate) fn number(&mut self, expected: &str) -> Result<Numeral<'a>, ReadError> {
        let Some(first @ (b'-' | b'0'..=b'9')) = self.peek() else {
            return Err(self.wrong_type(expected));
        };
        let (offset, negative) = (self.at, first == b'-');
        self.at += usize::from(negative);

        let mut units = 0;
        let mut digits = 0;
        if self.byte() == Some(b'0') {
            self.at += 1;
        } else {
            digits = self.digits(&mut units)?;
        }
        let mut places = 0;
        if self.byte() == Some(b'.') {
            self.at += 1;
            places = self.digits(&mut units)?;
        }
        let mut is_short = digits + places <= 19;
        let mut exponent = (places as i32).wrapping_neg();
        if let Some(b'e' | b'E') = self.byte() {
            self.at += 1;
            let sign = if self.byte() == Some(b'-') { -1 } else { 1 };
            self.at += usize::from(matches!(self.byte(), Some(b'-' | b'+')));
            let mut size = 0;
            is_short &= self.digits(&mut size)? <= 6;
            exponent = exponent.wrapping_add((size as i32).wrapping_mul(sign));
        }
        let short = is_short.then_some((units, exponent));
        Ok(Numeral { text: &self.text[offset..self.at], offset, negative, short })
    }

    /// Appends one or more digits to `units`, which may wrap, and counts them.
    #[inline]
    fn digits(&mut self, units: &mut u64) -> Result<usize, ReadError> {
        let count = scan::end_of_digits(self.text.as_bytes(), self.at, units) - self.at;
        self.at += count;
        if count == 0 { Err(self.syntax("a digit")) } else { Ok(count) }
    }
}

impl Numeral<'_> {
    #[inline]
    fn decimal(&self) -> Option<Decimal> {
        let (mut units, mut exponent) = self.short?;
        if units == 0 {
            return Some(Decimal::ZERO);
        }
        while units.is_multiple_of(10) {
            units /= 10;
            exponent += 1;
        }
        Some(Decimal::from_normal(self.negative, units.into(), exponent))
    }

    #[inline]
    pub fn compare(&self, other: Decimal) -> Ordering {
        if let (Some((1.., _)), Decimal::ZERO) = (self.short, other) {
            return if self.negative { Ordering::Less } else { Ordering::Greater };
        }
        match self.decimal() {
            Some(decimal) => decimal.compare(other),
            None => Digits::of(self.text).compare(&Digits::of(&other.to_string())),
        }
    }

    pub fn is_multiple_of(&self, step: Decimal) -> bool {
        match self.decimal() {
            Some(decimal) => decimal.is_multiple_of(step),
            None => Digits::of(self.text).is_multiple_of(step),
        }
    }

    /// Whether it lies on the side of `bound` that is `inside`.
    #[inline]
    pub fn meets(&self, bound: Option<Bound>, inside: Ordering) -> bool {
        bound.is_none_or(|Bound { value, exclusive }| match self.compare(value) {
            Ordering::Equal => !exclusive,
            side => side == inside,
        })
    }

    #[inline]
    pub fn check_range(&self, min: Option<Bound>, max: Option<Bound>) -> Result<(), ReadError> {
        for (bound, inside) in [(min, Ordering::Greater), (max, Ordering::Less)] {
            if let Some(broken) = bound.filter(|_| !self.meets(bound, inside)) {
                return Err(self.breaks(broken, inside));
            }
        }
        Ok(())
    }

    #[inline]
    pub fn check_multiple(&self, step: Option<Decimal>) -> Result<(), ReadError> {
        match step {
            Some(step) if !self.is_multiple_of(step) => {
                Err(ReadError::mismatch(self.offset, format!("a multiple of {step}")))
            }
            _ => Ok(()),
        }
    }

    pub fn check_integer(&self) -> Result<(), ReadError> {
        if self.is_multiple_of(Decimal::ONE) {
            return Ok(());
        }
        let kind = ReadErrorKind::WrongType { expected: "an integer".into(), found: "a fraction" };
        Err(ReadError::new(self.offset, kind))
    }

    #[cold]
    pub fn breaks(&self, bound: Bound, inside: Ordering) -> ReadError {
        let relation = match (inside, bound.exclusive) {
            (Ordering::Greater, false) => "at least",
            (Ordering::Greater, true) => "above",
            (_, false) => "at most",
            (_, true) => "below",
        };
        self.out_of_range(format!("{relation} {}", bound.value))
    }

    #[cold]
    pub fn out_of_range(&self, expected: String) -> ReadError {
        ReadError::new(self.offset, ReadErrorKind::OutOfRange { expected })
    }

    /// Its value, if it is an integer that a `T` holds.
    #[inline]
    pub fn integer<T: TryFrom<i128> + TryFrom<u128>>(&self) -> Option<T> {
        let magnitude = match self.short {
            Some((units, 0)) => units.into(),
            _ => self.whole_magnitude()?,
        };
        if self.negative {
            0_i128.checked_sub_unsigned(magnitude)?.try_into().ok()
        } else {
            magnitude.try_into().ok()
        }
    }

    fn whole_magnitude(&self) -> Option<u128> {
        let decimal = self.decimal().or_else(|| Decimal::parse(self.text))?;
        decimal.on_grid(0).and_then(|(whole, is_exact)| is_exact.then_some(whole))
    }

    /// The nearest float, which may be infinite.
    #[inline]
    pub fn float<F: Float>(&self) -> F {
        let quick = self.short.and_then(|(units, tens)| F::rounded(self.negative, units, tens));
        quick.unwrap_or_else(|| F::nearest(self.text))
    }
}

/// A number of any length as `digits * 10^exponent`, with no zero at either end of the digits.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Digits {
    sign: i8,
    digits: String,
    exponent: i64,
}

impl Digits {
    /// Exponents are clamped to this, which no bound and no length of text comes near.
    const MAX_EXPONENT: i64 = i64::MAX / 4;

    /// From a valid JSON number.
    pub fn of(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        let padded = all.trim_start_matches(['-', '0']);
        let digits = padded.trim_end_matches('0');
        if digits.is_empty() {
            return Self { sign: 0, digits: String::new(), exponent: 0 };
        }
        let overflow = if exponent.starts_with('-') { i64::MIN } else { i64::MAX };
        let stated = exponent.parse().unwrap_or(overflow);
        let exponent = stated.clamp(-Self::MAX_EXPONENT, Self::MAX_EXPONENT)
            - fraction.len() as i64
            + (padded.len() - digits.len()) as i64;
        Self { sign: if text.starts_with('-') { -1 } else { 1 }, digits: digits.into(), exponent }
    }

    fn compare(&self, other: &Self) -> Ordering {
        let order = |it: &Self| it.exponent + it.digits.len() as i64;
        let by_size = (order(self), &self.digits).cmp(&(order(other), &other.digits));
        self.sign.cmp(&other.sign).then(if self.sign < 0 { by_size.reverse() } else { by_size })
    }

    fn is_multiple_of(&self, step: Decimal) -> bool {
        if self.sign == 0 || self.exponent < step.exponent().into() {
            return self.sign == 0;
        }
        let grid = i32::try_from(self.exponent).unwrap_or(i32::MAX);
        let Some(period @ 1..) = step.period_on_grid(grid) else { return false };
        // Sums of residues, because ten times one could overflow.
        let add = |a: u128, b: u128| if a >= period - b { a - (period - b) } else { a + b };
        let residue = self.digits.bytes().fold(0, |residue, digit| {
            (0..10).fold(u128::from(digit - b'0') % period, |sum, _| add(sum, residue))
        });
        residue == 0
    }
}

/// One spelling for each value.
impl fmt::Display for Digits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.sign < 0 { "-" } else { "" };
        write!(out, "{sign}{:0>1}e{}", self.digits, self.exponent)
    }
}
