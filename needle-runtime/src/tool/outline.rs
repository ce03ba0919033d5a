//! What is known of a type at compile time, and whether a field's rules suit it.

use super::counts::{count_allowed, holds};
use super::strings::{Lengths, string_refusal};
use super::{Layout, Rules};
use crate::decimal::{Bound, Decimal};
use crate::link::MAX_CHOICES;

/// The kind of JSON that a type is.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Outline {
    Null,
    Bool,
    Number {
        integer: bool,
        least: Decimal,
        most: Decimal,
    },
    String,
    /// A string with a format of its own, and the lengths that are generated.
    Formatted(Lengths),
    /// One of this many strings.
    Enum(usize),
    Array(&'static Outline),
    /// An object with any keys, and the outline of its values.
    Map(&'static Outline),
    Struct,
    /// A value of more than one kind.
    Any,
    /// Every JSON value.
    Anything,
    /// May be absent or `null`.
    Optional(&'static Outline),
    /// Another type, with rules of its own. Its key may not be absent.
    Newtype(&'static Rules, &'static Outline),
    /// The same, but optional if the other type is.
    Transparent(&'static Rules, &'static Outline),
    /// Only in a type's `DETAIL`, as are the next two.
    WithLayout(&'static Outline, &'static Layout),
    Tuple(&'static [&'static Outline]),
    /// A set or map that cannot be generated, and why.
    Refused(&'static str),
}

/// One attribute of a field.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Rule {
    Range,
    MultipleOf,
    OneOfNumbers,
    OneOfStrings,
    Length,
    Pattern,
    Format,
    Unique,
    Inner,
}

impl Outline {
    pub(super) const fn is_optional(&self) -> bool {
        match self {
            Self::Transparent(_, inner) => inner.is_optional(),
            _ => matches!(self, Self::Optional(_)),
        }
    }

    pub(super) const fn wrapped(&self) -> Option<(&'static Rules, &'static Self)> {
        match *self {
            Self::Newtype(own, inner) | Self::Transparent(own, inner) => Some((own, inner)),
            _ => None,
        }
    }

    /// `rules` and the type's own.
    pub(super) const fn narrow(&self, rules: &Rules) -> Rules {
        if let Some((own, _)) = self.wrapped() { rules.and(own) } else { *rules }
    }

    pub(super) const fn is_scalar(&self) -> bool {
        self.most_values(Rules::NONE).is_some()
    }

    pub(super) const fn is_integer(&self) -> bool {
        match self.wrapped() {
            Some((_, inner)) => inner.is_integer(),
            None => matches!(self, Self::Number { integer: true, .. }),
        }
    }

    const fn is_key(&self) -> bool {
        match self.wrapped() {
            Some((own, inner)) => {
                own.multiple_of.is_none() && own.numbers.is_empty() && inner.is_key()
            }
            None => {
                self.is_integer()
                    || matches!(self, Self::String | Self::Formatted(_) | Self::Enum(_))
            }
        }
    }

    /// Whether the type may be the user's, whose conversion or `Eq` could make one value of two.
    pub(super) const fn may_merge(&self) -> bool {
        match self {
            Self::Optional(inner) => inner.may_merge(),
            _ => self.wrapped().is_some() || !self.is_scalar(),
        }
    }

    const fn is_float(&self) -> bool {
        match self {
            Self::Optional(inner)
            | Self::Newtype(_, inner)
            | Self::Transparent(_, inner)
            | Self::WithLayout(inner, _) => inner.is_float(),
            _ => matches!(self, Self::Number { integer: false, .. }),
        }
    }

    pub(super) const fn of_set(items: &'static Self) -> Self {
        if (items.is_scalar() && !items.is_float())
            || items.instances(Rules::NONE) <= MAX_CHOICES as u128
        {
            return Self::Array(items);
        }
        Self::Refused(
            "a set is kept unique while it is generated only if its items are strings, integers, \
             bools or enums without data, or tuples, structs or enums of those with at most 64 \
             values in all; use a `Vec`, or let repeats merge in a newtype with \
             `#[serde(from = \"Vec<Item>\")]`",
        )
    }

    pub(super) const fn of_map(keys: &Self, values: &'static Self) -> Self {
        if keys.is_key() {
            return Self::Map(values);
        }
        Self::Refused(
            "a map's keys must be strings, enums without data, or integers with no \
             `one_of` or `multiple_of`; use a `Vec` of pairs",
        )
    }

    /// Fails if the type is or holds a set or map that is refused.
    #[track_caller]
    pub const fn check(&self) {
        match self {
            Self::Refused(why) => panic!("{}", *why),
            Self::Optional(inner)
            | Self::Array(inner)
            | Self::Map(inner)
            | Self::Newtype(_, inner)
            | Self::Transparent(_, inner) => inner.check(),
            Self::Tuple([first, rest @ ..]) => {
                first.check();
                Self::Tuple(rest).check();
            }
            _ => {}
        }
    }

    /// Why `rule`, which is among `rules` under `depth` levels of `inner`, cannot be met.
    pub const fn refusal(&self, rules: &Rules, depth: u32, rule: Rule) -> Option<&'static str> {
        if let Self::Optional(value) | Self::WithLayout(value, _) = self {
            return value.refusal(rules, depth, rule);
        }
        if let Some((own, inner)) = self.wrapped() {
            return inner.refusal(&rules.and(own), depth, rule);
        }
        if matches!(self, Self::Refused(_)) {
            return None;
        }
        if depth > 0 {
            return match self {
                Self::Array(item) | Self::Map(item) => {
                    item.refusal(&rules.for_items(), depth - 1, rule)
                }
                // The `inner` itself is refused.
                _ => None,
            };
        }
        match (rule, *self) {
            (
                Rule::Range | Rule::MultipleOf | Rule::OneOfNumbers,
                Self::Number { integer, least, most },
            ) => number_refusal(rules, rule, integer, rules.within(least, most)),
            (Rule::Length, _) if matches!(rules.length, (min, Some(max)) if min > max) => {
                Some("no length fits both this rule and the field's type")
            }
            (Rule::OneOfStrings | Rule::Pattern | Rule::Format | Rule::Length, Self::String) => {
                string_refusal(rules, (0, None))
            }
            (
                Rule::OneOfStrings | Rule::Pattern | Rule::Format | Rule::Length,
                Self::Formatted(own),
            ) => string_refusal(rules, own),
            (Rule::Unique | Rule::Length, Self::Array(item)) if rules.unique => {
                unique_refusal(rules, rule, item)
            }
            (Rule::Length | Rule::Inner, Self::Array(_) | Self::Map(_)) => None,
            (
                Rule::Range
                | Rule::MultipleOf
                | Rule::OneOfNumbers
                | Rule::OneOfStrings
                | Rule::Pattern
                | Rule::Format,
                Self::Array(_) | Self::Map(_),
            ) => {
                Some("this rule is for one value; to apply it to each item, put it in `inner(...)`")
            }
            (Rule::Range, Self::String) => Some("`range` needs a number; a string takes `length`"),
            (Rule::Range, _) => Some("`range` needs a number"),
            (Rule::MultipleOf, _) => Some("`multiple_of` needs a number"),
            (Rule::OneOfNumbers, _) => Some("`one_of` lists numbers, but the type is not a number"),
            (Rule::OneOfStrings, _) => Some("`one_of` lists strings, but the type is not a String"),
            (Rule::Length, Self::Number { .. }) => {
                Some("`length` needs a String, a Vec or a map; a number takes `range`")
            }
            (Rule::Length, _) => Some("`length` needs a String, a Vec or a map"),
            (Rule::Pattern, _) => Some("`pattern` needs a String"),
            (Rule::Format, _) => Some("`format` needs a String"),
            (Rule::Unique, _) => Some("`unique` needs a Vec"),
            (Rule::Inner, _) => Some("`inner` needs a Vec or a map"),
        }
    }
}

const fn unique_refusal(rules: &Rules, rule: Rule, item: &Outline) -> Option<&'static str> {
    let count = match (item.most_values(&rules.for_items()), item.instances(&rules.for_items())) {
        (Some(count), _) => count,
        (None, count) if count <= MAX_CHOICES as u128 || matches!(rule, Rule::Length) => count,
        (None, _) => {
            return Some(
                "`unique` needs items that are strings, numbers, bools or enums without data, \
                 or tuples, structs or enums of those with at most 64 values in all",
            );
        }
    };
    match count < rules.length.0 as u128 {
        true => Some("`unique` items of this type are too few to reach the least `length`"),
        false => None,
    }
}

const fn number_refusal(
    rules: &Rules,
    rule: Rule,
    integer: bool,
    bounds: (Bound, Bound),
) -> Option<&'static str> {
    if count_allowed(rules, bounds, integer, None) == 0 {
        return match rule {
            Rule::Range => Some("no value of the field's type lies in this `range`"),
            _ => None,
        };
    }
    let (mut rest, mut is_met) = (rules.numbers, rules.numbers.is_empty());
    while let [number, others @ ..] = rest {
        (rest, is_met) = (others, is_met || allows_listed(rules, bounds, integer, *number));
    }
    match rule {
        Rule::Range | Rule::MultipleOf
            if count_allowed(rules, bounds, integer, rules.multiple_of) == 0 =>
        {
            Some("no value in the field's range is such a multiple")
        }
        Rule::OneOfNumbers => {
            let mut rest = rules.numbers;
            while let [number, others @ ..] = rest {
                if !fits(rules, bounds, integer, *number) {
                    return Some("`one_of` lists a number that the type or another rule excludes");
                }
                rest = others;
            }
            if is_met { None } else { Some(NONE_LISTED) }
        }
        _ if !is_met => Some(NONE_LISTED),
        _ => None,
    }
}

const NONE_LISTED: &str = "no number of the `one_of` meets both this rule and the field's type";

/// Whether one of `rules.numbers` meets the other rules.
pub(super) const fn allows_listed(
    rules: &Rules,
    bounds: (Bound, Bound),
    integer: bool,
    number: Decimal,
) -> bool {
    fits(rules, bounds, integer, number) && rules.further_lists(number)
}

const fn fits(rules: &Rules, bounds: (Bound, Bound), integer: bool, number: Decimal) -> bool {
    let only = Bound { value: number, exclusive: false };
    holds(bounds, number) && count_allowed(rules, (only, only), integer, rules.multiple_of) > 0
}
