//! A field's attributes, as a constant.

use core::cmp::Ordering;

use super::strings::{Lengths, common_lengths};
use crate::decimal::{Bound, Decimal};
use crate::link::Place;
use crate::read::Recogniser;

/// What a field asks of its value. [`Outline::refusal`](super::Outline::refusal) has made sure
/// that each rule suits the type, so a type looks only at those that it has a use for.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Rules {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    pub multiple_of: Option<Decimal>,
    /// If there are any, the only numbers that may be allowed.
    pub numbers: &'static [Decimal],
    /// The least and greatest count of characters, items or members.
    pub length: (u32, Option<u32>),
    pub text: Option<TextRules>,
    pub unique: bool,
    pub non_zero: bool,
    /// The value must differ from its neighbours, so it is generated in only one spelling.
    pub distinct: bool,
    /// The value need not stand in the source text.
    pub free: bool,
    /// For a collection's items or a map's values.
    pub inner: Option<&'static Rules>,
    /// Newtypes' own rules, whose `numbers`, `text` and `inner` hold as well as those above.
    pub further: [Option<&'static Rules>; MAX_FURTHER],
    /// Some of the rules for a string are not in the machine of `text`.
    pub is_text_partial: bool,
}

/// How many newtypes in a row may repeat a kind of rule that does not merge.
const MAX_FURTHER: usize = 4;

/// The strings of a pattern, a format and a list of choices.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct TextRules {
    /// Enforces all three, and the length.
    pub place: Place,
    /// Takes most of the place's strings, more quickly.
    pub recogniser: Option<&'static Recogniser<'static>>,
    pub pattern: Option<&'static str>,
    pub format: Option<&'static str>,
    pub one_of: &'static [&'static str],
    /// No string of the place is shorter or longer.
    pub lengths: Lengths,
}

impl Rules {
    /// Asks nothing.
    pub const NONE: &'static Self = &Self {
        min: None,
        max: None,
        multiple_of: None,
        numbers: &[],
        length: (0, None),
        text: None,
        unique: false,
        non_zero: false,
        distinct: false,
        free: false,
        inner: None,
        further: [None; MAX_FURTHER],
        is_text_partial: false,
    };

    #[inline]
    pub(super) const fn for_items(&self) -> Self {
        let mut items = if let Some(inner) = self.inner { *inner } else { *Self::NONE };
        let mut index = 0;
        while index < MAX_FURTHER
            && let Some(further) = self.further[index]
        {
            if let Some(inner) = further.inner {
                items = items.and(inner);
            }
            index += 1;
        }
        items
    }

    /// [`and`](Self::and) for a reader, which is mostly spared the copy into `room`.
    #[inline]
    pub fn and_in<'a>(&self, own: &'static Self, room: &'a mut Option<Self>) -> &'a Self {
        if self.is_none() { own } else { room.insert(self.and(own)) }
    }

    /// The same for [`for_items`](Self::for_items).
    #[inline]
    pub(super) fn for_items_in<'a>(&self, room: &'a mut Option<Self>) -> &'a Self {
        match self.further[0] {
            None => self.inner.unwrap_or(Self::NONE),
            Some(_) => room.insert(self.for_items()),
        }
    }

    /// These rules, then each of the `further` ones.
    pub(super) const fn layer(&self, index: usize) -> Option<&Self> {
        match index {
            0 => Some(self),
            1..=MAX_FURTHER => self.further[index - 1],
            _ => None,
        }
    }

    /// These, and `free` for each item.
    pub(super) const fn with_free_items(&self) -> Self {
        const FREE: &Rules = &Rules { free: true, ..*Rules::NONE };
        self.and(&const { Self { inner: Some(FREE), ..*Self::NONE } })
    }

    /// Each pattern, format and list of choices.
    #[inline]
    pub(super) fn texts(&self) -> impl Iterator<Item = &TextRules> + Clone {
        self.text.iter().chain(self.further.iter().map_while(|it| *it).flat_map(|it| &it.text))
    }

    /// Whether every newtype that lists numbers has this one.
    pub(super) const fn further_lists(&self, number: Decimal) -> bool {
        let mut index = 0;
        while index < MAX_FURTHER
            && let Some(further) = self.further[index]
        {
            let (mut rest, mut is_listed) = (further.numbers, further.numbers.is_empty());
            while let [listed, others @ ..] = rest {
                (rest, is_listed) = (others, is_listed || listed.compare(number).is_eq());
            }
            if !is_listed {
                return false;
            }
            index += 1;
        }
        true
    }

    #[inline]
    pub(super) const fn limits_numbers(&self) -> bool {
        self.min.is_some()
            || self.max.is_some()
            || self.multiple_of.is_some()
            || !self.numbers.is_empty()
    }

    #[inline]
    pub(super) const fn limits_length(&self) -> bool {
        !matches!(self.length, (0, None))
    }

    #[inline]
    pub(super) const fn is_none(&self) -> bool {
        let has_flag = self.unique || self.non_zero || self.distinct;
        let has_part = self.text.is_some() || self.inner.is_some();
        !(has_flag || has_part || self.limits_numbers() || self.limits_length())
    }

    /// These and a newtype's `own` together. A derive's assertions run this at compile time, so
    /// that is where it fails.
    #[must_use]
    pub const fn and(&self, own: &'static Self) -> Self {
        let mut further = self.further;
        let is_repeat = (self.text.is_some() && own.text.is_some())
            || (self.inner.is_some() && own.inner.is_some())
            || !(self.numbers.is_empty() || own.numbers.is_empty());
        if is_repeat {
            let mut index = 0;
            while further[index].is_some() {
                index += 1;
                assert!(
                    index < MAX_FURTHER,
                    "more than 4 nested newtypes repeat this kind of rule"
                );
            }
            further[index] = Some(own);
        }
        Self {
            min: tightest(self.min, own.min, Ordering::Less),
            max: tightest(self.max, own.max, Ordering::Greater),
            multiple_of: match (self.multiple_of, own.multiple_of) {
                (Some(left), Some(right)) => Some(common_multiple(left, right)),
                (left, right) => either(left, right),
            },
            numbers: if self.numbers.is_empty() { own.numbers } else { self.numbers },
            length: common_lengths(self.length, own.length),
            text: either(self.text, own.text),
            unique: self.unique || own.unique,
            non_zero: self.non_zero || own.non_zero,
            distinct: self.distinct,
            free: self.free || own.free,
            inner: either(self.inner, own.inner),
            further,
            is_text_partial: self.is_text_partial
                || (self.text.is_some() && (own.text.is_some() || own.limits_length()))
                || (own.text.is_some() && self.limits_length()),
        }
    }

    /// The bounds that are left of these within a type's own range.
    pub(super) const fn within(&self, least: Decimal, most: Decimal) -> (Bound, Bound) {
        (tighter(self.min, least, Ordering::Less), tighter(self.max, most, Ordering::Greater))
    }
}

const fn tighter(stated: Option<Bound>, own: Decimal, outside: Ordering) -> Bound {
    match stated {
        Some(bound) if bound.value.compare(own) as i8 != outside as i8 => bound,
        _ => Bound { value: own, exclusive: false },
    }
}

const fn tightest(left: Option<Bound>, right: Option<Bound>, outside: Ordering) -> Option<Bound> {
    match (left, right) {
        (Some(_), Some(right)) if right.exclusive => {
            Some(match tighter(left, right.value, outside) {
                bound if bound.value.compare(right.value).is_eq() => right,
                bound => bound,
            })
        }
        (Some(_), Some(right)) => Some(tighter(left, right.value, outside)),
        _ => either(left, right),
    }
}

const fn common_multiple(left: Decimal, right: Decimal) -> Decimal {
    const TOO_LONG: &str = "the common multiple of the `multiple_of` rules has too many digits";
    let grid = if left.exponent() < right.exponent() { left.exponent() } else { right.exponent() };
    let left = left.period_on_grid(grid).expect(TOO_LONG);
    let right = right.period_on_grid(grid).expect(TOO_LONG);
    let (mut divisor, mut rest) = (left, right);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    Decimal::new(false, (left / divisor).checked_mul(right).expect(TOO_LONG), grid)
}

const fn either<T: Copy>(first: Option<T>, second: Option<T>) -> Option<T> {
    if first.is_some() { first } else { second }
}
