//! Narrows a stated range to what its Rust type can hold, so that every number that the matcher
//! finishes reads into the type and is still inside the range once it has been rounded.

use alloc::format;
use alloc::vec::Vec;
use core::fmt::LowerExp;

use crate::decimal::{Bound, Decimal};
use crate::machine::{Range, StoredBound};

/// How a number will be held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Integer,
    /// An `f32`.
    Single,
    /// An `f64`.
    Double,
}

impl Precision {
    /// Both ends, inclusive. The first is above the second if nothing lies between them.
    pub(crate) fn close(self, min: Option<Bound>, max: Option<Bound>) -> Range {
        let (min, max) = match self {
            Self::Integer => integer_range(min, max),
            _ => (self.least_float(min), self.least_float(max.map(mirrored)).negated()),
        };
        Range { min: StoredBound::exactly(min), max: StoredBound::exactly(max) }
    }

    /// As [`close`](Self::close), for multiples of `step`. A huge float rounds to what is no
    /// multiple, so an open end stops where an `f64` holds every integer, unless more is asked for.
    pub(crate) fn close_multiples(
        self,
        min: Option<Bound>,
        max: Option<Bound>,
        step: Option<Decimal>,
    ) -> Range {
        let is_small = |number: Decimal| number.max(number.negated()) <= Decimal::new(false, 1, 14);
        let stated = [min.map(|it| it.value), max.map(|it| it.value), step];
        if self == Self::Integer || step.is_none() || !stated.into_iter().flatten().all(is_small) {
            return self.close(min, max);
        }
        let end = Bound { value: Decimal::new(false, 1, 15), exclusive: false };
        self.close(min.or(Some(mirrored(end))), max.or(Some(end)))
    }

    fn least_float(self, min: Option<Bound>) -> Decimal {
        let least = if self == Self::Single { LEAST_F32 } else { LEAST_F64 };
        match min {
            Some(Bound { value, exclusive: false }) => value.max(least),
            Some(Bound { value, exclusive: true }) if value >= least => {
                let text = format!("{value}");
                let above = match self {
                    Self::Single => text.parse().ok().map(f32::next_up).and_then(exact),
                    _ => text.parse().ok().map(f64::next_up).and_then(exact),
                };
                above.unwrap_or(BEYOND_EVERY_TYPE)
            }
            _ => least,
        }
    }
}

pub(crate) const LEAST_F32: Decimal = Decimal::new(true, 34_028_235, 31);
pub(crate) const LEAST_F64: Decimal = Decimal::new(true, 17_976_931_348_623_157, 292);
/// The same numbers as closed `ranges`, in order and without overlap, so that they can be searched.
pub(super) fn disjoint(ranges: impl Iterator<Item = Range>) -> Vec<Range> {
    let mut ranges: Vec<Range> = ranges.filter(|it| it.min.value() <= it.max.value()).collect();
    ranges.sort_by_key(|range| range.min.value());
    ranges.dedup_by(|next, range| {
        let overlaps = next.min.value() <= range.max.value();
        if overlaps && next.max.value() > range.max.value() {
            range.max = next.max;
        }
        overlaps
    });
    ranges
}

const BEYOND_EVERY_TYPE: Decimal = Decimal::new(false, 1, 400);

fn exact(float: impl LowerExp) -> Option<Decimal> {
    Decimal::parse(&format!("{float:e}"))
}

fn mirrored(bound: Bound) -> Bound {
    Bound { value: bound.value.negated(), ..bound }
}

/// The least integer that a lower bound allows.
fn least_integer(Bound { value, exclusive }: Bound) -> Decimal {
    let Some((whole, is_whole)) = value.on_grid(0) else { return value };
    match (value.is_negative(), is_whole) {
        (_, true) if !exclusive => value,
        (true, true) => Decimal::new(true, whole - 1, 0),
        (true, false) => Decimal::new(true, whole, 0),
        (false, _) => whole.checked_add(1).map_or(BEYOND_EVERY_TYPE, Decimal::from_u128),
    }
}

/// The least and greatest integer that are generated for a pair of bounds.
///
/// An open end stops where an `i64` does, unless the other end needs a wider type. No end goes
/// past an `i128`, or past a `u128` if nothing is negative.
pub fn integer_range(min: Option<Bound>, max: Option<Bound>) -> (Decimal, Decimal) {
    let min = min.map(least_integer);
    let max = max.map(|max| least_integer(mirrored(max)).negated());
    let narrow = Decimal::from_i128(i64::MIN.into())..=Decimal::from_i128(i64::MAX.into());
    if [min, max].iter().flatten().all(|end| narrow.contains(end)) {
        return (min.unwrap_or(*narrow.start()), max.unwrap_or(*narrow.end()));
    }
    let least = Decimal::from_i128(i128::MIN);
    let min = min.map_or(least, |min| min.max(least));
    let most = if min.is_negative() { i128::MAX.unsigned_abs() } else { u128::MAX };
    let most = Decimal::from_u128(most);
    (min, max.map_or(most, |max| max.min(most)))
}
