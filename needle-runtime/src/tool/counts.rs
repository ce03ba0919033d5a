//! Counts a type's values at compile time. A count may be too high, but never too low.

use super::{Field, Layout, Outline, Rules};
use crate::decimal::{Bound, Decimal};
use crate::link::MAX_CHOICES;

/// Too many to tell.
const MANY: u128 = u128::MAX;

impl Outline {
    /// No fewer than the count of a scalar's values. `None` for any other kind.
    pub(super) const fn most_values(&self, rules: &Rules) -> Option<u128> {
        if let Some((own, inner)) = self.wrapped() {
            return inner.most_values(&rules.and(own));
        }
        Some(match (*self, &rules.text) {
            (Self::Optional(value), _) => match value.most_values(rules) {
                Some(count) => count.saturating_add(1),
                None => return None,
            },
            (Self::WithLayout(value, _), _) => return value.most_values(rules),
            (Self::Null, _) => 1,
            (Self::Bool, _) => 2,
            (Self::Enum(count), _) => count as u128,
            (Self::String, Some(text)) if !text.one_of.is_empty() => text.one_of.len() as u128,
            (Self::Number { .. }, _) if !rules.numbers.is_empty() => rules.numbers.len() as u128,
            (Self::Number { integer, least, most }, _) => {
                count_allowed(rules, rules.within(least, most), integer, rules.multiple_of)
            }
            (Self::String | Self::Formatted(_), _) => u128::MAX,
            _ => return None,
        })
    }

    /// The count of the values that linking lists, when they are the items of a set.
    pub(super) const fn instances(&self, rules: &Rules) -> u128 {
        match *self {
            Self::Newtype(own, inner) | Self::Transparent(own, inner) => {
                inner.instances(&rules.and(own))
            }
            Self::Optional(inner) => inner.instances(rules).saturating_add(1),
            Self::WithLayout(inner, layout) => fewer(inner.instances(rules), layout.instances()),
            Self::Tuple(mut items) => {
                let mut count = 1_u128;
                while let [item, rest @ ..] = items {
                    (count, items) = (count.saturating_mul(item.instances(Rules::NONE)), rest);
                }
                count
            }
            // Two orders of one set would be two instances.
            Self::Array(item) if !rules.unique => match rules.length {
                (min, Some(max)) => count_arrays(item.instances(&rules.for_items()), min, max),
                _ => MANY,
            },
            Self::Number { integer: false, .. } => MANY,
            _ => match self.most_values(rules) {
                Some(count) => count,
                None => MANY,
            },
        }
    }
}

impl Layout {
    const fn instances(&self) -> u128 {
        match self {
            Self::Unit => 1,
            Self::Held(field, inner) => {
                fewer(field.outline.instances(field.rules), inner.instances())
            }
            Self::Optional(inner) => inner.instances().saturating_add(1),
            Self::Tuple(fields) => count_combinations(fields),
            Self::Struct(body) if body.flattened.is_empty() => count_combinations(body.fields),
            Self::Enum(body) => {
                let (mut count, mut variants) = (0_u128, body.variants);
                while let [variant, rest @ ..] = variants {
                    (count, variants) = (count.saturating_add(variant.content.instances()), rest);
                }
                count
            }
            Self::Opaque | Self::Map(_) | Self::Struct(_) => MANY,
        }
    }
}

const fn fewer(left: u128, right: u128) -> u128 {
    if left < right { left } else { right }
}

const fn count_combinations(mut fields: &[Field]) -> u128 {
    let mut count = 1_u128;
    while let [field, rest @ ..] = fields {
        (count, fields) = (count.saturating_mul(field.outline.instances(field.rules)), rest);
    }
    count
}

const fn count_arrays(items: u128, mut length: u32, max: u32) -> u128 {
    if items > MAX_CHOICES as u128 || max as usize > MAX_CHOICES {
        return MANY;
    }
    let mut count = 0_u128;
    while length <= max {
        (count, length) = (count.saturating_add(items.saturating_pow(length)), length + 1);
    }
    count
}

pub(super) const fn count_allowed(
    rules: &Rules,
    bounds: (Bound, Bound),
    integer: bool,
    step: Option<Decimal>,
) -> u128 {
    let zero = rules.non_zero && holds(bounds, Decimal::ZERO);
    count_numbers(bounds, integer, step).saturating_sub(zero as u128)
}

pub(super) const fn holds((min, max): (Bound, Bound), number: Decimal) -> bool {
    number.compare(min.value) as i8 >= min.exclusive as i8
        && max.value.compare(number) as i8 >= max.exclusive as i8
}

/// How many numbers lie within the bounds. The largest `u128` stands for too many to tell.
const fn count_numbers((min, max): (Bound, Bound), integer: bool, step: Option<Decimal>) -> u128 {
    match min.value.compare(max.value) as i8 {
        1 => return 0,
        0 if min.exclusive || max.exclusive => return 0,
        _ => {}
    }
    // The numbers are the multiples of `period * 10^grid`.
    let (grid, period) = match (integer, step) {
        (false, None) => return if min.value.compare(max.value).is_eq() { 1 } else { u128::MAX },
        (false, Some(step)) => (step.exponent(), Some(step.coefficient())),
        (true, None) => (0, Some(1)),
        (true, Some(step)) => (0, step.period_on_grid(0)),
    };
    let zero = holds((min, max), Decimal::ZERO) as u128;
    let Some(period) = period else { return zero };
    let positive = count_positive(min, max, grid, period);
    let negative = count_positive(mirrored(max), mirrored(min), grid, period);
    positive.saturating_add(negative).saturating_add(zero)
}

const fn mirrored(bound: Bound) -> Bound {
    Bound { value: bound.value.negated(), ..bound }
}

const fn count_positive(min: Bound, max: Bound, grid: i32, period: u128) -> u128 {
    let too_small = multiples_up_to(min.value, min.exclusive, grid, period);
    match (too_small, multiples_up_to(max.value, !max.exclusive, grid, period)) {
        (Some(too_small), Some(small_enough)) => small_enough.saturating_sub(too_small),
        _ => u128::MAX,
    }
}

/// How many positive multiples of `period * 10^grid` there are before `end`, or up to it.
const fn multiples_up_to(end: Decimal, inclusive: bool, grid: i32, period: u128) -> Option<u128> {
    match end.on_grid(grid) {
        _ if end.is_negative() => Some(0),
        Some((units, true)) if !inclusive => Some(units.saturating_sub(1) / period),
        Some((units, _)) => Some(units / period),
        None => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_of_numbers_agree_with_trying_each() {
        let mut rng = fastrand::Rng::with_seed(2);
        let tenths = |count: i32| Decimal::new(count < 0, count.unsigned_abs().into(), -1);
        for _ in 0..5000 {
            let [min, max] =
                [(); 2].map(|()| Bound { value: tenths(rng.i32(-40..40)), exclusive: rng.bool() });
            let (integer, step) = (rng.bool(), rng.i32(1..25));
            let fits = |&count: &i32| {
                holds((min, max), tenths(count))
                    && count % step == 0
                    && (!integer || count % 10 == 0)
            };
            let counted = count_numbers((min, max), integer, Some(tenths(step)));
            assert_eq!(counted, (-40..40).filter(fits).count() as u128, "{min:?} {max:?} {step}");
        }
    }
}
