//! Sets of numbers, in exact decimal arithmetic.

use indexmap::IndexMap;
use needle_runtime::internal::{Bound, Decimal};

use super::union::MAX_WIDTH;
use super::{Solved, Solver};
use crate::form::NumberShape;
use crate::schema::graph::{Literal, Test, Type};

/// How many multiples in a row may be excluded before a range is taken to have a number anyway.
const MAX_PROBES: i128 = 10_000;

#[derive(Clone, Default)]
pub(in crate::schema) struct Numbers {
    shape: NumberShape,
    /// The constants left, each with whether it is written as an integer.
    pub listed: Option<Vec<(Decimal, bool)>>,
    /// Whether the schema says `type: number`, which lets a whole constant have a fraction.
    typed_number: bool,
}

impl Solver<'_> {
    pub(super) fn restrict_numbers(
        &mut self,
        mut numbers: Numbers,
        test: &Test,
        at: Literal,
    ) -> Solved<Vec<Numbers>> {
        self.steps += numbers.listed.as_ref().map_or(0, Vec::len);
        let shape = &mut numbers.shape;
        match (test, at.is_positive()) {
            (Test::Type(types), false) if types.contains(&Type::Number) => return Ok(Vec::new()),
            (Test::Type(types), true) if types.contains(&Type::Number) => {
                numbers.typed_number = true
            }
            (Test::Type(_), true) => shape.integer = true,
            (Test::Type(_), false) => exclude_multiples(shape, Decimal::ONE),
            (&Test::MultipleOf(step), false) => exclude_multiples(shape, step),
            (&Test::MultipleOf(step), true) => {
                let common =
                    shape.multiple_of.map_or(Some(step), |other| common_multiple(step, other));
                let reason = "its common multiple with another has over 38 digits";
                shape.multiple_of = Some(common.ok_or_else(|| self.refuse(at, reason))?);
            }
            (&Test::Limit { upper, holds, fails }, positive) => {
                let (own, opposite) = if positive { (holds, fails) } else { (fails, holds) };
                let generous = Bound { exclusive: !opposite.exclusive, ..opposite };
                tighten(shape, upper == positive, if self.proving { generous } else { own });
            }
            (Test::Among(set), positive) => match &mut numbers.listed {
                Some(listed) => listed.retain(|(it, _)| set.numbers.contains_key(it) == positive),
                None if positive => {
                    self.steps += set.numbers.len();
                    numbers.listed =
                        Some(set.numbers.iter().map(|(&it, &whole)| (it, whole)).collect());
                }
                None => {
                    self.steps += set.numbers.len();
                    return Ok(numbers.without(set.numbers.keys().copied().collect()));
                }
            },
            _ => {}
        }
        Ok(numbers.inhabited().into_iter().collect())
    }
}

impl Numbers {
    fn inhabited(mut self) -> Option<Self> {
        let inhabited = match &mut self.listed {
            Some(listed) => {
                listed.retain(|&(number, _)| allows(&self.shape, number));
                !listed.is_empty()
            }
            None => count(&self.shape, 1) > 0,
        };
        inhabited.then_some(self)
    }

    /// The ranges between the points.
    fn without(mut self, mut points: Vec<Decimal>) -> Vec<Self> {
        points.retain(|&point| allows(&self.shape, point));
        points.sort();
        let mut ranges = Vec::new();
        for value in points {
            let mut below = self.clone();
            tighten(&mut below.shape, true, Bound { value, exclusive: true });
            tighten(&mut self.shape, false, Bound { value, exclusive: true });
            ranges.extend(below.inhabited());
        }
        ranges.extend(self.inhabited());
        ranges
    }

    /// Each constant, and whether it is generated as an integer.
    fn constants(&self) -> impl Iterator<Item = (Decimal, bool)> {
        let listed = self.listed.iter().flatten();
        listed.map(|&(number, whole)| (number, self.shape.integer || whole && !self.typed_number))
    }

    pub(super) fn unite(lists: &[Self]) -> Self {
        let mut all = IndexMap::new();
        for (number, whole) in lists.iter().flat_map(Self::constants) {
            *all.entry(number).or_insert(whole) &= whole;
        }
        Self { listed: Some(all.into_iter().collect()), ..Self::default() }
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        let (wide, narrow) = (&self.shape, &other.shape);
        if self.listed.is_some() {
            return false;
        }
        if other.listed.is_some() {
            return other
                .constants()
                .all(|(it, whole)| allows(wide, it) && (whole || !wide.integer));
        }
        let mut both = narrow.clone();
        wide.min.into_iter().for_each(|min| tighten(&mut both, false, min));
        wide.max.into_iter().for_each(|max| tighten(&mut both, true, max));
        let divides = |step| step_of(narrow).is_some_and(|it| it.is_multiple_of(step));
        both == *narrow
            && (narrow.integer || !wide.integer)
            && wide.multiple_of.is_none_or(divides)
            && wide.not_multiple_of.iter().all(|step| narrow.not_multiple_of.contains(step))
    }

    /// A shape for each constant. In a very long list, integers in a row make one range.
    pub fn into_shapes(self) -> Vec<NumberShape> {
        if self.listed.is_none() {
            return vec![self.shape];
        }
        let mut constants: Vec<_> = self.constants().collect();
        let is_long = constants.len() > MAX_WIDTH;
        if is_long {
            constants.sort();
        }
        let mut shapes: Vec<NumberShape> = Vec::new();
        for (value, integer) in constants {
            let end = Some(Bound { value, exclusive: false });
            let previous = units(value, 0).map(|(it, _)| Decimal::from_i128(it - 1));
            let continues =
                |run: &NumberShape| run.integer && run.max.map(|it| it.value) == previous;
            match shapes.last_mut() {
                Some(run) if is_long && integer && continues(run) => run.max = end,
                _ => shapes.push(NumberShape { integer, min: end, max: end, ..Default::default() }),
            }
        }
        shapes
    }
}

fn exclude_multiples(shape: &mut NumberShape, step: Decimal) {
    if !shape.not_multiple_of.contains(&step) {
        shape.not_multiple_of.push(step);
    }
}

fn tighten(shape: &mut NumberShape, upper: bool, bound: Bound) {
    let end = if upper { &mut shape.max } else { &mut shape.min };
    if end.is_none_or(|old| is_within(old, upper, bound.value)) {
        *end = Some(bound);
    }
}

fn is_within(bound: Bound, upper: bool, number: Decimal) -> bool {
    if number == bound.value { !bound.exclusive } else { (number < bound.value) == upper }
}

fn allows(shape: &NumberShape, number: Decimal) -> bool {
    (number.is_integer() || !shape.integer)
        && shape.min.is_none_or(|min| is_within(min, false, number))
        && shape.max.is_none_or(|max| is_within(max, true, number))
        && shape.multiple_of.is_none_or(|step| number.is_multiple_of(step))
        && !shape.not_multiple_of.iter().any(|&step| number.is_multiple_of(step))
}

fn common_multiple(left: Decimal, right: Decimal) -> Option<Decimal> {
    let grid = left.exponent().max(right.exponent());
    let (left, right) = (left.period_on_grid(grid)?, right.period_on_grid(grid)?);
    let (mut divisor, mut rest) = (left, right);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    Some(Decimal::new(false, (left / divisor).checked_mul(right)?, grid))
}

/// The least step of which all its numbers are multiples.
fn step_of(shape: &NumberShape) -> Option<Decimal> {
    match shape.multiple_of {
        Some(step) if shape.integer => common_multiple(step, Decimal::ONE),
        step => step.or(shape.integer.then_some(Decimal::ONE)),
    }
}

/// `number / 10^grid` rounded towards zero, and whether that is exact.
fn units(number: Decimal, grid: i32) -> Option<(i128, bool)> {
    let (size, exact) = number.on_grid(grid)?;
    let size = i128::try_from(size).ok()?;
    Some((if number.is_negative() { -size } else { size }, exact))
}

/// How many numbers the shape has, or `limit` if it has more.
pub(in crate::schema) fn count(shape: &NumberShape, limit: usize) -> usize {
    let step = step_of(shape);
    if step.is_some_and(|step| shape.not_multiple_of.iter().any(|&it| step.is_multiple_of(it))) {
        return 0;
    }
    let (Some(min), Some(max)) = (shape.min, shape.max) else { return limit };
    if min.value >= max.value {
        return usize::from(allows(shape, min.value)).min(limit);
    }
    let Some(step) = step else { return limit };
    let grid = step.exponent();
    let (Some((low, _)), Some((high, _)), Some((stride, _))) =
        (units(min.value, grid), units(max.value, grid), units(step, grid))
    else {
        return limit;
    };
    // Division rounds towards zero, which may take in one multiple too many at an end, never too few.
    let (first, last) = (low / stride, high / stride);
    let probes = first..=last.min(first.saturating_add(MAX_PROBES));
    let unprobed = usize::try_from(last.abs_diff(*probes.end())).unwrap_or(limit);
    let multiple = |times: i128| Decimal::new(times < 0, (times * stride).unsigned_abs(), grid);
    let found = probes.filter(|&times| allows(shape, multiple(times))).take(limit).count();
    found.saturating_add(unprobed).min(limit)
}
