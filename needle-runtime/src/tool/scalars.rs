//! The trait for `()`, `bool` and numbers.

use alloc::format;
use alloc::vec::Vec;
use core::cmp::Ordering;

use super::outline::allows_listed;
use super::quick_numbers::{quick_float, quick_integer};
use super::{Definitions, NeedleTool, Outline, Rules, Schema};
use crate::decimal::{Bound, Decimal};
use crate::link::{LEAST_F32, LEAST_F64, Linker, Precision, integer_range};
use crate::machine::ValueId;
use crate::read::{Float, Json, JsonNumber, Numeral, ReadError, Reader};

impl NeedleTool for () {
    const OUTLINE: &'static Outline = &Outline::Null;

    fn link(linker: &mut Linker, _: &Rules) -> ValueId {
        linker.null()
    }

    fn read(reader: &mut Reader<'_>, _: &Rules) -> Result<Self, ReadError> {
        if reader.null() { Ok(()) } else { Err(reader.wrong_type("null")) }
    }

    fn describe(_: &mut Definitions, _: &Rules) -> Schema {
        Schema::of_type("null")
    }
}

impl NeedleTool for bool {
    const OUTLINE: &'static Outline = &Outline::Bool;

    fn link(linker: &mut Linker, _: &Rules) -> ValueId {
        linker.boolean()
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, _: &Rules) -> Result<Self, ReadError> {
        reader.boolean()
    }

    fn describe(_: &mut Definitions, _: &Rules) -> Schema {
        Schema::of_type("boolean")
    }
}

/// What a number type holds.
#[derive(Clone, Copy)]
struct Numbers {
    precision: Precision,
    least: Decimal,
    most: Decimal,
}

impl Numbers {
    const fn outline(self) -> Outline {
        let integer = matches!(self.precision, Precision::Integer);
        Outline::Number { integer, least: self.least, most: self.most }
    }

    /// The listed numbers that meet all of the rules.
    fn listed(self, rules: &Rules) -> Vec<Decimal> {
        let (bounds, integer) =
            (rules.within(self.least, self.most), self.precision == Precision::Integer);
        rules
            .numbers
            .iter()
            .copied()
            .filter(|&it| allows_listed(rules, bounds, integer, it))
            .collect()
    }

    fn link(self, linker: &mut Linker, rules: &Rules) -> ValueId {
        if !rules.numbers.is_empty() {
            return linker.numbers(self.precision, &self.listed(rules));
        }
        let (min, max) = rules.within(self.least, self.most);
        if !rules.non_zero {
            return linker.number(self.precision, Some(min), Some(max), rules.multiple_of);
        }
        const ZERO: Option<Bound> = Some(Bound { value: Decimal::ZERO, exclusive: true });
        const SIDES: [&Rules; 2] =
            [&Rules { max: ZERO, ..*Rules::NONE }, &Rules { min: ZERO, ..*Rules::NONE }];
        let sides =
            SIDES.map(|side| self.link(linker, &Rules { non_zero: false, ..rules.and(side) }));
        linker.either(sides)
    }

    fn describe(self, rules: &Rules) -> Schema {
        let is_integer = self.precision == Precision::Integer;
        let mut schema = Schema::of_type(if is_integer { "integer" } else { "number" });
        let number = |decimal: Decimal| Json::Number(decimal.into());
        if !rules.numbers.is_empty() {
            return schema.among(self.listed(rules).into_iter().map(number).collect());
        }
        let (min, max) = rules.within(self.least, self.most);
        if is_integer {
            let (min, max) = integer_range(Some(min), Some(max));
            let min =
                if rules.non_zero && min == Decimal::ZERO { Decimal::from_u128(1) } else { min };
            schema = schema.with("minimum", number(min)).with("maximum", number(max));
            if rules.non_zero && min.is_negative() {
                schema = schema
                    .with("not", Schema::default().with("const", number(Decimal::ZERO)).into());
            }
        } else {
            let ends = [
                (min, self.least, "minimum", "exclusiveMinimum"),
                (max, self.most, "maximum", "exclusiveMaximum"),
            ];
            for (Bound { value, exclusive }, own, inclusive_keyword, exclusive_keyword) in ends {
                let keyword = if exclusive { exclusive_keyword } else { inclusive_keyword };
                if exclusive || value != own {
                    schema = schema.with(keyword, number(value));
                } else if self.precision == Precision::Single {
                    // A schema's numbers stop where an `f64` does, so only this needs saying.
                    let short = format!("{:e}", f32::from_decimal(own));
                    schema = schema.with(keyword, Json::Number(JsonNumber(short.into())));
                }
            }
        }
        schema.with_some("multipleOf", rules.multiple_of.map(number))
    }

    /// The error for a number that the type does not hold.
    #[cold]
    fn misfit(self, numeral: &Numeral<'_>, rules: &Rules) -> ReadError {
        let (min, max) = rules.within(self.least, self.most);
        let whole = match self.precision {
            Precision::Integer => numeral.check_integer(),
            _ => Ok(()),
        };
        let broken = whole.and_then(|()| numeral.check_range(Some(min), Some(max))).err();
        broken.unwrap_or_else(|| numeral.out_of_range("one that its type holds".into()))
    }
}

#[inline]
fn check_rules(numeral: &Numeral<'_>, rules: &Rules) -> Result<(), ReadError> {
    for list in
        [rules].into_iter().chain(rules.further.iter().map_while(|it| *it)).map(|it| it.numbers)
    {
        if !list.is_empty() && !list.iter().any(|&number| numeral.compare(number).is_eq()) {
            return Err(ReadError::not_among(numeral.offset, list));
        }
    }
    numeral.check_range(rules.min, rules.max)?;
    numeral.check_multiple(rules.multiple_of)
}

/// Rejects an integer that was printed from an `f64` to which several integers round.
#[cold]
fn check_exact_integer(numeral: &Numeral<'_>) -> Result<(), ReadError> {
    const MAX_SAFE_INTEGER: f64 = ((1_u64 << f64::MANTISSA_DIGITS) - 1) as f64;
    if numeral.text.contains(['.', 'e', 'E']) && numeral.float::<f64>().abs() > MAX_SAFE_INTEGER {
        let expected = format!(
            "an exact integer, but the deserializer returned the float {}, which may be rounded; \
             use `from_json` for this value",
            numeral.text
        );
        return Err(ReadError::mismatch(numeral.offset, expected));
    }
    Ok(())
}

#[inline(never)]
fn read_integer<T: TryFrom<i128> + TryFrom<u128>>(
    reader: &mut Reader<'_>,
    rules: &Rules,
    own: &Numbers,
) -> Result<T, ReadError> {
    let numeral = reader.number("an integer")?;
    if reader.as_serde && (numeral.text.contains(['.', 'e', 'E']) || numeral.text == "-0") {
        return Err(ReadError::mismatch(numeral.offset, "an integer"));
    }
    let integer = numeral.integer().ok_or_else(|| own.misfit(&numeral, rules))?;
    if reader.has_rounded_floats {
        check_exact_integer(&numeral)?;
    }
    if rules.limits_numbers() {
        check_rules(&numeral, rules)?;
    }
    Ok(integer)
}

#[inline(never)]
fn read_float<F: Float + Into<f64>>(
    reader: &mut Reader<'_>,
    rules: &Rules,
    own: &Numbers,
) -> Result<F, ReadError> {
    let numeral = reader.number("a number")?;
    let float: F = numeral.float();
    if !float.into().is_finite() {
        return Err(own.misfit(&numeral, rules));
    }
    if rules.limits_numbers() {
        check_rules(&numeral, rules)?;
        // A program that excludes zero must not be handed the zero that 1e-400 rounds to.
        for (bound, inside) in [(rules.min, Ordering::Greater), (rules.max, Ordering::Less)] {
            if let Some(bound @ Bound { value, exclusive: true }) = bound
                && F::from_decimal(value) == float
            {
                return Err(numeral.breaks(bound, inside));
            }
        }
    }
    Ok(float)
}

macro_rules! number {
    ($type:ty, $quick:ident, $read:ident, $precision:ident, $least:expr, $most:expr) => {
        const _: () = {
            const OWN: Numbers =
                Numbers { precision: Precision::$precision, least: $least, most: $most };

            impl NeedleTool for $type {
                const OUTLINE: &'static Outline = &OWN.outline();

                fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
                    OWN.link(linker, rules)
                }

                // Unoptimised, a copy for each field would only slow the build.
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn read(reader: &mut Reader<'_>, rules: &Rules) -> Result<Self, ReadError> {
                    $quick(reader, rules).map_or_else(|| $read(reader, rules, &OWN), Ok)
                }

                fn describe(_: &mut Definitions, rules: &Rules) -> Schema {
                    OWN.describe(rules)
                }
            }
        };
    };
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        number!(
            $type,
            quick_integer,
            read_integer,
            Integer,
            Decimal::from_i128(<$type>::MIN as i128),
            Decimal::from_u128(<$type>::MAX as u128)
        );
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
number!(f32, quick_float, read_float, Single, LEAST_F32, LEAST_F32.negated());
number!(f64, quick_float, read_float, Double, LEAST_F64, LEAST_F64.negated());
