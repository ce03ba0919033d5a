//! Rounds decimal numbers to floats, always to the nearest, and mostly with one division or product.

use alloc::string::ToString;
use core::hint::select_unpredictable;
use core::str::FromStr;

use crate::decimal::Decimal;

/// `f32` and `f64`.
pub(crate) trait Float: Copy + PartialOrd + FromStr {
    const NAN: Self;

    /// `units * 10^tens`, where both factors are exact, so that one rounding gives the nearest.
    fn exactly(negative: bool, units: u64, tens: i32) -> Option<Self>;

    /// The nearest to `digits * 2^twos`, which is a normal number.
    fn scaled(digits: i64, twos: i32) -> Self;

    /// The nearest to `units * 10^tens`, unless that takes long arithmetic.
    #[inline]
    fn rounded(negative: bool, units: u64, tens: i32) -> Option<Self> {
        // Floats that are written in full lie on both sides of the limit of `exactly`, where a
        // branch could not be predicted.
        if (units >> 40 == 0 || tens >= 0)
            && let Some(float) = Self::exactly(negative, units, tens)
        {
            return Some(float);
        }
        let (digits, twos) = quotient(units, tens)?;
        Some(Self::scaled(select_unpredictable(negative, -digits, digits), twos))
    }

    /// From a JSON number, all of which Rust's parser takes.
    fn nearest(text: &str) -> Self {
        text.parse().unwrap_or(Self::NAN)
    }

    #[inline]
    fn from_decimal(decimal: Decimal) -> Self {
        let units = u64::try_from(decimal.coefficient()).ok();
        units
            .and_then(|units| Self::exactly(decimal.is_negative(), units, decimal.exponent()))
            .unwrap_or_else(|| Self::nearest(&decimal.to_string()))
    }
}

macro_rules! float {
    ($float:ty, $bits:ty, exact_powers = $count:literal) => {
        impl Float for $float {
            const NAN: Self = <$float>::NAN;

            #[inline]
            fn scaled(digits: i64, twos: i32) -> Self {
                // Only the first conversion rounds.
                (digits as Self as f64 * f64::from_bits(((1023 + twos) as u64) << 52)) as Self
            }

            #[inline]
            fn exactly(negative: bool, units: u64, tens: i32) -> Option<Self> {
                const POWERS: [$float; $count] = {
                    let mut powers = [1.0; $count];
                    let mut index = 1;
                    while index < $count {
                        powers[index] = powers[index - 1] * 10.0;
                        index += 1;
                    }
                    powers
                };
                let power = POWERS.get(tens.unsigned_abs() as usize)?;
                let units =
                    (units >> Self::MANTISSA_DIGITS == 0).then_some(units as i64 as Self)?;
                let magnitude = if tens < 0 { units / power } else { units * power };
                let sign = Self::from_bits((-0.0 as Self).to_bits() * negative as $bits);
                Some(magnitude.copysign(sign))
            }
        }
    };
}
float!(f32, u32, exact_powers = 11);
float!(f64, u64, exact_powers = 23);

/// A fraction `units * 10^tens` as `digits * 2^twos`. There are about 62 bits of digits, which
/// round as the fraction itself does.
#[inline]
fn quotient(units: u64, tens: i32) -> Option<(i64, i32)> {
    /// Each power of five shifted up to fill a word, 2^127 - 1 over that, and the shift.
    const FIVES: [(u64, u64, u32); 28] = {
        let (mut powers, mut index) = ([(0, 0, 0); 28], 0);
        while index < powers.len() {
            let power = 5_u64.pow(index as u32);
            let divisor = power << power.leading_zeros();
            let inverse = (u128::MAX >> 1) / divisor as u128;
            powers[index] = (divisor, inverse as u64, power.leading_zeros());
            index += 1;
        }
        powers
    };
    let (divisor, inverse, down) =
        *FIVES.get(usize::try_from(-tens).ok()?).filter(|_| units > 0)?;
    let up = units.leading_zeros();
    let (units, twos) = (u128::from(units << up), tens - 62 - up as i32 + down as i32);
    // The true quotient is above this by less than 2. No float, and no point halfway between two,
    // has any of the low 8 bits set, so mostly both lie between the same two of those points.
    let estimate = ((units * u128::from(inverse)) >> 65) as i64;
    if (1..0xfe).contains(&(estimate & 0xff)) {
        return Some((estimate, twos));
    }
    let (dividend, divisor) = (units << 62, u128::from(divisor));
    let digits = dividend / divisor;
    Some((digits as i64 | i64::from(digits * divisor != dividend), twos))
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use super::*;

    #[test]
    fn short_arithmetic_rounds_as_the_standard_parser_does() {
        let mut rng = fastrand::Rng::with_seed(3);
        for round in 0..200_000 {
            let (units, tens) = match round % 2 {
                0 => (rng.u64(1..) >> rng.u32(..48) | 1, rng.i32(-27..=0)),
                // Halfway between two floats, or next to that.
                _ => {
                    let (bits, places) = ([25, 54][rng.usize(..2)], rng.u32(..5));
                    let halfway = (rng.u64(1 << (bits - 1)..1 << bits) | 1) * 5_u64.pow(places);
                    (halfway + rng.u64(..3) - 1, -(places as i32))
                }
            };
            let negative = rng.bool();
            let text = format!("{}{units}e{tens}", if negative { "-" } else { "" });
            assert_eq!(f64::rounded(negative, units, tens), text.parse().ok(), "{text}");
            assert_eq!(f32::rounded(negative, units, tens), text.parse().ok(), "{text}");
        }
    }
}
