//! Numbers, in exact decimal arithmetic: a register holds the digits so far, and a byte is allowed
//! if some way to go on ends inside the range.
//!
//! An exponent may follow one whole digit other than zero, or digits that are valid without it.
//! Otherwise `73` would be a fine start for a number below 8, and the model be forced into `73e-1`.

use core::ops::RangeInclusive;

use super::digits::{Digits, Part};
use crate::decimal::{Decimal, POWERS_OF_TEN, compare_scaled};
use crate::machine::{Machine, Range, StoredBound};
use crate::table::NONE;

/// The most digits before the exponent.
const MAX_DIGITS: u32 = 38;
/// An integer may need one more, to reach the end of a `u128`.
const MAX_INTEGER_DIGITS: u32 = 39;
/// What an `f64` keeps. With more, rounding would change what a number is a multiple of.
const MAX_DIVISIBLE_DIGITS: u32 = 15;
const MAX_EXPONENT_DIGITS: u32 = 3;

/// No number needs more bytes than this to end.
pub(crate) const MAX_NUMBER_BYTES: u32 = 48;

/// The numbers of one shape of a linked machine.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Numbers<'a> {
    ranges: &'a [Range],
    is_integer: bool,
    multiple_of: Option<Decimal>,
    not_multiple_of: &'a [StoredBound],
    max_digits: u32,
}

impl<'a> Numbers<'a> {
    #[inline]
    pub fn of(machine: &'a Machine, index: u32) -> Self {
        let number = &machine.numbers[index as usize];
        let is_integer = number.integer == 1;
        let multiple_of = number.multiple_of.get().map(|step| step.value);
        let max_digits = match multiple_of.is_some() || number.not_multiple_of.len > 0 {
            _ if is_integer => MAX_INTEGER_DIGITS,
            true => MAX_DIVISIBLE_DIGITS,
            false => MAX_DIGITS,
        };
        let ranges = number.ranges.of(&machine.ranges);
        let not_multiple_of = number.not_multiple_of.of(&machine.divisors);
        Self { ranges, is_integer, multiple_of, not_multiple_of, max_digits }
    }

    /// `digits` and `byte`, if they can still end as one of these numbers.
    pub fn push(&self, digits: &Digits, byte: u8) -> Option<Digits> {
        let next = digits.then(byte)?;
        let is_spelled_so = match next.part {
            Part::Point => !self.is_integer,
            Part::E => self.takes_exponent() && (digits.is_scientific() || self.allows(digits)),
            Part::Exponent => u32::from(next.exponent_digits) <= MAX_EXPONENT_DIGITS,
            _ => u32::from(next.written) <= self.max_digits,
        };
        (is_spelled_so && (self.allows(&next) || self.can_end(&next))).then_some(next)
    }

    /// Whether `digits` are a whole number, and one of these.
    pub fn allows(&self, digits: &Digits) -> bool {
        let (units, scale) = (digits.units(), digits.scale());
        let divides = |divisor: Decimal| {
            divisor.period_on_grid(scale).map_or(units == 0, |period| units.is_multiple_of(period))
        };
        matches!(digits.part, Part::Whole | Part::Fraction | Part::Exponent)
            && (self.magnitudes(digits, units, scale).next())
                .is_some_and(|(least, _)| compare_scaled(units, scale, least).is_ge())
            && self.multiple_of.is_none_or(divides)
            && !self.not_multiple_of.iter().any(|divisor| divides(divisor.value()))
    }

    /// The fewest bytes that end the number.
    pub fn bytes_to_end(&self, digits: &Digits) -> Option<u32> {
        if self.allows(digits) {
            return Some(0);
        }
        let room = self.room(digits);
        match digits.part {
            Part::Start | Part::Minus => {
                let mut fewest = None;
                for next in b"0123456789-".iter().filter_map(|&byte| self.push(digits, byte)) {
                    fewest = fewest.into_iter().chain(self.bytes_to_end(&next)).min();
                    if fewest == Some(0) {
                        break;
                    }
                }
                fewest.map(|bytes| bytes + 1)
            }
            Part::Whole | Part::Point | Part::Fraction => {
                let least_places = u32::from(digits.part == Part::Point);
                let point = |places| u32::from(places > 0 && digits.part == Part::Whole);
                let most_places = |whole| if self.is_integer { 0 } else { room - whole };
                // Each search stops where it could no longer beat the best so far.
                let mut fewest = NONE;
                for whole in self.whole_digits(digits) {
                    let bytes = |places| whole + point(places) + places;
                    let fits = |&places: &u32| self.fits_plain(digits, whole, places);
                    if whole >= fewest {
                        break;
                    } else if fits(&most_places(whole)) {
                        let places = least_places..=most_places(whole);
                        let places = places.take_while(|&it| bytes(it) < fewest).find(fits);
                        fewest = places.map_or(fewest, bytes);
                    }
                }
                for places in least_places..=room {
                    let before_e = point(places) + places;
                    if before_e + 2 >= fewest {
                        break;
                    }
                    let exponent = self.scientific_bytes(digits, places);
                    fewest = exponent.map_or(fewest, |bytes| fewest.min(before_e + bytes));
                }
                (fewest != NONE).then_some(fewest)
            }
            Part::E | Part::ExponentSign | Part::Exponent => self.exponent_bytes(digits, 0),
        }
    }

    /// Whether [`bytes_to_end`](Self::bytes_to_end) finds a way, without looking for the shortest.
    fn can_end(&self, digits: &Digits) -> bool {
        let room = self.room(digits);
        match digits.part {
            Part::Start | Part::Minus => {
                (b'0'..=b'9').any(|byte| self.push(digits, byte).is_some())
            }
            Part::Point if room == 0 => false,
            Part::Whole | Part::Point | Part::Fraction => {
                let places = |whole| if self.is_integer { 0 } else { room - whole };
                self.whole_digits(digits).any(|whole| self.fits_plain(digits, whole, places(whole)))
                    || self.scientific_bytes(digits, room).is_some()
            }
            Part::E | Part::ExponentSign | Part::Exponent => {
                self.exponent_bytes(digits, 0).is_some()
            }
        }
    }

    /// How many digits, up to `wanted`, are sure to be allowed next, whichever they are.
    pub fn sure_digits(&self, digits: &Digits, wanted: u32) -> u32 {
        let ([_], [], Some((least, most))) =
            (self.ranges, self.not_multiple_of, self.magnitudes(digits, 0, 0).next())
        else {
            return 0;
        };
        let (units, scale) = (digits.units(), digits.scale());
        match digits.part {
            Part::Whole if units > 0 => self.sure_whole_digits(units, least, most, wanted),
            Part::Point | Part::Fraction => {
                let is_inside = |&grid: &i32| {
                    compare_scaled(units, grid, least).is_ge()
                        && compare_scaled(units + 1, grid, most).is_le()
                };
                // An exponent can move these digits up to the top of the range.
                let top = coarsest_grid(units, most).filter(|grid| {
                    self.takes_exponent() && digits.is_scientific() && grid.abs() < 900
                });
                let grids = top.into_iter().flat_map(|top| [top, top - 1]).chain([scale]);
                let free = grids.filter(is_inside).max().map_or(0, |grid| {
                    let is_multiple = |count: &u32| self.period(grid - *count as i32) == Some(1);
                    (1..=wanted).take_while(is_multiple).count() as u32
                });
                free.min(self.room(digits))
            }
            _ => 0,
        }
    }

    fn sure_whole_digits(&self, units: u128, least: Decimal, most: Decimal, wanted: u32) -> u32 {
        let (Some(least), Some(period)) = (round_up(least, 0), self.period(0)) else { return 0 };
        let longest = POWERS_OF_TEN.get(self.max_digits as usize).map_or(u128::MAX, |n| n - 1);
        let most = round_down(most, 0).min(longest);
        // A start below the range grows into it, if the range spans a factor of ten.
        if units < least && (period > 1 || least.saturating_mul(10) > most) {
            return 0;
        }
        // This many last digits must stay free, to make a multiple.
        let reserved = if period > 1 { period.ilog10() + 1 } else { 0 };
        let stays_below = |count: &u32| {
            let end = POWERS_OF_TEN.get((count + reserved) as usize);
            end.and_then(|end| end.checked_mul(units.checked_add(1)?))
                .is_some_and(|end| end - 1 <= most)
        };
        (1..=wanted).take_while(stays_below).count() as u32
    }

    /// No lower than the greatest digit that can come next, if any can.
    pub fn greatest_next_digit(&self, digits: &Digits) -> Option<u8> {
        match digits.part {
            Part::Whole => self.whole_digits(digits).nth(1).map(|_| b'9'),
            Part::Exponent if u32::from(digits.exponent_digits) == MAX_EXPONENT_DIGITS => None,
            Part::Point | Part::Fraction
                if self.multiple_of.is_some_and(|step| digits.scale() <= step.exponent())
                    && !digits.is_scientific() =>
            {
                Some(b'0')
            }
            _ => Some(b'9'),
        }
    }

    fn takes_exponent(&self) -> bool {
        !self.is_integer && self.not_multiple_of.is_empty()
    }

    fn room(&self, digits: &Digits) -> u32 {
        self.max_digits - u32::from(digits.written)
    }

    fn period(&self, grid: i32) -> Option<u128> {
        self.multiple_of.map_or(Some(1), |step| step.period_on_grid(grid))
    }

    /// The ranges of sizes that a number with this sign may have, in rising order, from the first
    /// that reaches `units * 10^grid`. An integer has no negative zero.
    #[inline]
    fn magnitudes(
        &self,
        digits: &Digits,
        units: u128,
        grid: i32,
    ) -> impl Iterator<Item = (Decimal, Decimal)> {
        let (ranges, negative) = (self.ranges, digits.negative);
        let mirrored = move |range: &Range| {
            let (min, max) = (range.min.value(), range.max.value());
            if negative { (max.negated(), min.negated()) } else { (min, max) }
        };
        let split = ranges.partition_point(|range| {
            let (_, most) = mirrored(range);
            negative == (!most.is_negative() && compare_scaled(units, grid, most).is_le())
        });
        let (below, above) =
            if negative { (&ranges[..split], &[][..]) } else { (&[][..], &ranges[split..]) };
        let smallest = if negative && self.is_integer { Decimal::ONE } else { Decimal::ZERO };
        below.iter().rev().chain(above).map(mirrored).map(move |(least, most)| {
            let is_positive = !least.is_negative() && least != Decimal::ZERO;
            (if is_positive { least } else { smallest }, most)
        })
    }

    /// How many more digits may come before the point.
    fn whole_digits(&self, digits: &Digits) -> impl Iterator<Item = u32> {
        let (this, digits) = (*self, *digits);
        let can_grow = digits.part == Part::Whole && digits.units() > 0;
        (0..=if can_grow { self.room(&digits) } else { 0 }).take_while(move |&more| {
            more == 0 || this.magnitudes(&digits, digits.units(), more as i32).next().is_some()
        })
    }

    fn fits_plain(&self, digits: &Digits, whole: u32, places: u32) -> bool {
        let grid = digits.scale() - places as i32;
        extended(digits, whole + places).is_some_and(|units| {
            self.magnitudes(digits, *units.start(), grid)
                .take_while(|&(least, _)| compare_scaled(*units.end(), grid, least).is_ge())
                .any(|range| self.meets(&units, grid, range))
        })
    }

    /// The bytes of the shortest exponent that helps after `places` more digits, with its `e`.
    fn scientific_bytes(&self, digits: &Digits, places: u32) -> Option<u32> {
        if !(self.takes_exponent() && digits.is_scientific()) {
            return None;
        }
        Some(1 + self.exponent_bytes(&Digits { part: Part::E, ..*digits }, places)?)
    }

    /// The fewest bytes that end an exponent, if `places` free digits stand before it.
    fn exponent_bytes(&self, digits: &Digits, places: u32) -> Option<u32> {
        let units = extended(digits, places)?;
        let grid = -i32::from(digits.places) - places as i32;
        let fits = |more: u32, negative: bool| {
            let width = 10_i32.pow(more);
            let (first, last) = (i32::from(digits.exponent) * width, width - 1);
            let (low, high) =
                if negative { (-first - last, -first) } else { (first, first + last) };
            self.meets_scaled(digits, &units, grid + low..=grid + high)
        };
        let written = u32::from(digits.exponent_digits);
        let lengths = || u32::from(written == 0)..=MAX_EXPONENT_DIGITS - written;
        let as_signed = lengths().find(|&more| fits(more, digits.exponent_negative));
        let with_minus = lengths().find(|&more| digits.part == Part::E && fits(more, true));
        as_signed.into_iter().chain(with_minus.map(|more| more + 1)).min()
    }

    /// Whether one of `units` is allowed on one of `grids`. Ten times a multiple is a multiple, so
    /// only the two coarsest grids that do not overshoot need a look.
    fn meets_scaled(
        &self,
        digits: &Digits,
        units: &RangeInclusive<u128>,
        grids: RangeInclusive<i32>,
    ) -> bool {
        self.magnitudes(digits, 0, 0).any(|range @ (_, most)| {
            let coarsest =
                coarsest_grid(*units.start(), most).unwrap_or(i32::MAX).min(*grids.end());
            (coarsest - 1..=coarsest)
                .any(|grid| grids.contains(&grid) && self.meets(units, grid, range))
        })
    }

    /// Whether one of `units`, times `10^grid`, is in the range and is a multiple of the right things.
    fn meets(
        &self,
        units: &RangeInclusive<u128>,
        grid: i32,
        (least, most): (Decimal, Decimal),
    ) -> bool {
        /// Far more than the longest run of multiples that a few divisors can rule out.
        const TRIES: usize = 64;
        let Some(least) = round_up(least, grid) else { return false };
        let (first, last) = (least.max(*units.start()), round_down(most, grid).min(*units.end()));
        if first > last {
            return false;
        }
        let period = self.period(grid).unwrap_or(u128::MAX);
        let first = if period == 1 { Some(first) } else { first.checked_next_multiple_of(period) };
        let multiples = core::iter::successors(first, |units| units.checked_add(period));
        multiples.take_while(|&units| units <= last).take(TRIES).any(|units| {
            let divides = |divisor: &StoredBound| {
                units.is_multiple_of(divisor.value().period_on_grid(grid).unwrap_or(u128::MAX))
            };
            !self.not_multiple_of.iter().any(divides)
        })
    }
}

/// The grid on which `units` have as many digits as `most`, unless either is zero.
fn coarsest_grid(units: u128, most: Decimal) -> Option<i32> {
    Some(
        most.coefficient().checked_ilog10()? as i32 + most.exponent()
            - units.checked_ilog10()? as i32,
    )
}

/// The units that `digits` can become with `free` more digits.
fn extended(digits: &Digits, free: u32) -> Option<RangeInclusive<u128>> {
    let width = *POWERS_OF_TEN.get(free as usize)?;
    let first = digits.units().checked_mul(width)?;
    Some(first..=first.saturating_add(width - 1))
}

fn round_up(bound: Decimal, grid: i32) -> Option<u128> {
    bound.on_grid(grid).map(|(units, is_exact)| units + u128::from(!is_exact))
}

fn round_down(bound: Decimal, grid: i32) -> u128 {
    bound.on_grid(grid).map_or(u128::MAX, |(units, _)| units)
}
