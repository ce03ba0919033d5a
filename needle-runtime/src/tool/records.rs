//! The trait for the standard types that serde writes as structs and enums.

use core::ops::{Range, RangeInclusive};
use core::time::Duration;

use super::{
    Definitions, Enum, Layout, NeedleTool, Outline, Rules, Schema, Struct, Tagging, Variant,
};
use crate::decimal::{Bound, Decimal};
use crate::link::Linker;
use crate::machine::ValueId;
use crate::read::{Members, Name, Names, ReadError, Reader};

/// Implements the trait for a closed struct of two fields, whose keys differ in length.
macro_rules! pair {
    ($name:literal [$($generics:tt)*] $type:ty = $make:expr, $($field:ident: $held:ty, $rules:expr, $position:literal);+) => {
        impl<$($generics)*> NeedleTool for $type {
            const OUTLINE: &'static Outline = &Outline::Struct;
            const LAYOUT: &'static Layout = &Layout::Struct(Struct {
                tag: None,
                fields: &[$(<$held>::AS_FIELD.named(stringify!($field), "", $rules, false).always_required()),+],
                flattened: &[],
                closed: true,
            });

            fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
                linker.derived::<Self>(rules)
            }

            fn read(reader: &mut Reader<'_>, _: &Rules) -> Result<Self, ReadError> {
                const NAMES: &Names = &Names {
                    declared: &[$(Name::new(stringify!($field))),+],
                    sorted: &by_length([$((stringify!($field), $position)),+]),
                };
                $(let mut $field = None;)+
                let declared = |reader: &mut Reader<'_>, members: &mut Members<'_>, mut position| {
                    $(if position == $position {
                        let read = <$held>::read(reader, $rules);
                        position = members.put(&mut $field, read, reader, NAMES, $position)?;
                    })+
                    Ok(position)
                };
                reader.fields(NAMES, declared, |_, key| Err(key.unknown()))?;
                Ok(($make)($(reader.required($field, None, NAMES, $position)?),+))
            }

            fn describe(definitions: &mut Definitions, rules: &Rules) -> Schema {
                definitions.derived::<Self>($name, "", rules)
            }
        }
    };
}

const fn by_length([first, second]: [(&'static str, usize); 2]) -> [(&'static str, usize); 2] {
    if first.0.len() < second.0.len() { [first, second] } else { [second, first] }
}

const NANOSECONDS: &Rules = &Rules {
    max: Some(Bound { value: Decimal::from_u128(999_999_999), exclusive: false }),
    ..*Rules::NONE
};

pair!("Duration" [] Duration = Self::new, secs: u64, Rules::NONE, 0; nanos: u32, NANOSECONDS, 1);
pair!(
    "Range" [T: NeedleTool] Range<T> = |start, end| start..end,
    start: T, Rules::NONE, 0; end: T, Rules::NONE, 1
);
pair!(
    "RangeInclusive" [T: NeedleTool] RangeInclusive<T> = Self::new,
    start: T, Rules::NONE, 0; end: T, Rules::NONE, 1
);

const fn variant(name: &'static str, content: &'static Layout) -> Variant {
    Variant { name, aliases: &[], description: "", content }
}

impl<T: NeedleTool, E: NeedleTool> NeedleTool for Result<T, E> {
    const OUTLINE: &'static Outline = &Outline::Any;
    const LAYOUT: &'static Layout = &Layout::Enum(Enum {
        tagging: Tagging::External,
        variants: &[
            variant("Ok", &Layout::Held(T::AS_FIELD, &Layout::Opaque)),
            variant("Err", &Layout::Held(E::AS_FIELD, &Layout::Opaque)),
        ],
        tagged: 2,
        other: None,
        closed: false,
    });

    fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
        linker.derived::<Self>(rules)
    }

    fn read(reader: &mut Reader<'_>, _: &Rules) -> Result<Self, ReadError> {
        reader.variant(|reader, position| match position {
            0 => T::read(reader, Rules::NONE).map(Ok),
            _ => E::read(reader, Rules::NONE).map(Err),
        })
    }

    fn describe(definitions: &mut Definitions, rules: &Rules) -> Schema {
        definitions.derived::<Self>("Result", "", rules)
    }
}
