//! Reads the short numbers that surely meet their rules, in the processor's own arithmetic.
//!
//! Anything else is `None`, and left to the exact path. These are inlined where the rules are
//! constants, so that only their comparisons are left.

use super::Rules;
use crate::decimal::{Decimal, POWERS_OF_TEN};
use crate::read::{Float, Reader, Short};

#[inline(always)]
pub(super) fn quick_integer<T: TryFrom<i64>>(reader: &mut Reader<'_>, rules: &Rules) -> Option<T> {
    reader.short_integer(
        #[inline(always)]
        |integer| {
            if let Some(min) = &rules.min
                && integer < to_i64(min.value)? + i64::from(min.exclusive)
            {
                return None;
            }
            if let Some(max) = &rules.max
                && integer > to_i64(max.value)? - i64::from(max.exclusive)
            {
                return None;
            }
            meets_others(integer.unsigned_abs(), 0, rules)?;
            integer.try_into().ok()
        },
    )
}

#[inline(always)]
pub(super) fn quick_float<F: Float>(reader: &mut Reader<'_>, rules: &Rules) -> Option<F> {
    reader.short_number(
        #[inline(always)]
        |Short { negative, units, places }| {
            let float = F::rounded(negative, units, -(places as i32))?;
            // Rounding keeps order, so a float inside the rounded bounds is inside the true ones.
            if let Some(min) = &rules.min
                && float <= to_float(min.value)?
            {
                return None;
            }
            if let Some(max) = &rules.max
                && float >= to_float(max.value)?
            {
                return None;
            }
            meets_others(units, places, rules).map(|()| float)
        },
    )
}

/// The rules other than the bounds.
#[inline(always)]
fn meets_others(units: u64, places: u32, rules: &Rules) -> Option<()> {
    if let Some(step) = &rules.multiple_of {
        let steps = scaled(units, -(places as i32) - step.exponent())?;
        steps.checked_rem(step.coefficient().try_into().ok()?).filter(|&rest| rest == 0)?;
    }
    rules.numbers.is_empty().then_some(())
}

#[inline(always)]
fn scaled(units: u64, tens: i32) -> Option<u64> {
    units.checked_mul(*POWERS_OF_TEN[..20].get(usize::try_from(tens).ok()?)? as u64)
}

/// An integer. One far beyond every short integer is brought nearer, which changes no comparison.
#[inline(always)]
fn to_i64(number: Decimal) -> Option<i64> {
    let size =
        scaled(number.coefficient().try_into().ok()?, number.exponent())?.min(1 << 62) as i64;
    Some(if number.is_negative() { -size } else { size })
}

#[inline(always)]
fn to_float<F: Float>(number: Decimal) -> Option<F> {
    F::exactly(number.is_negative(), number.coefficient().try_into().ok()?, number.exponent())
}
