//! The trait for the types that are strings of their own format.
//!
//! Each is read by its own parser, and generated from strings that the parser is sure to take.
//! Where values must differ it has a second set of strings, with one spelling for each value. The
//! machines are compiled ahead, from the patterns in needle-codegen's `automaton/builtin.rs`.

use alloc::format;
use alloc::vec::Vec;
use core::fmt::Display;
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::strings::{check_string, describe_string};
use super::{Definitions, NeedleTool, Outline, Rules, Schema};
use crate::error::BindError;
use crate::link::{Linker, Place};
use crate::machine::{Machine, ValueId};
use crate::read::{ReadError, Reader};

/// Declares a function that gives the one value of the machine of the same name.
macro_rules! machines {
    ($($(#[$condition:meta])* $name:ident)*) => {$(
        $(#[$condition])*
        fn $name() -> Place {
            const BYTES: &[u8] = include_bytes!(concat!("machines/", stringify!($name), ".bin"));
            static WORDS: [u32; BYTES.len() / 4] = crate::table::words(BYTES);
            static MACHINE: Machine = Machine::from_static(&WORDS, &[]);
            Place { machine: &MACHINE, value: ValueId(0) }
        }
    )*};
}

machines! {
    ipv4 ipv6 distinct_ipv6
    #[cfg(feature = "std")] distinct_path
    #[cfg(feature = "uuid")] uuid
    #[cfg(feature = "uuid")] distinct_uuid
    #[cfg(feature = "url")] url
    #[cfg(feature = "url")] distinct_url
    #[cfg(feature = "rust_decimal")] decimal
    #[cfg(feature = "rust_decimal")] distinct_decimal
    #[cfg(any(feature = "chrono", feature = "jiff"))] date
    #[cfg(any(feature = "chrono", feature = "jiff"))] clock
    #[cfg(any(feature = "chrono", feature = "jiff"))] distinct_clock
    #[cfg(any(feature = "chrono", feature = "jiff"))] local
    #[cfg(any(feature = "chrono", feature = "jiff"))] distinct_local
    #[cfg(any(feature = "chrono", feature = "jiff"))] instant
    #[cfg(any(feature = "chrono", feature = "jiff"))] distinct_instant
}

/// Implements the trait from the lengths that are generated, the machines for any value and for
/// distinct ones, a keyword for each kind of string in the schema, and how the text is read.
macro_rules! formatted {
    ($($type:ty: $lengths:expr, $any:expr, $distinct:expr, $keywords:expr, $expected:literal;)*) => {$(
        formatted!($type: $lengths, $any, $distinct, $keywords, $expected, Reader::string, str::parse);
    )*};
    ($type:ty: $lengths:expr, $any:expr, $distinct:expr, $keywords:expr, $expected:literal, $text:expr, $parse:expr) => {
        impl NeedleTool for $type {
            const OUTLINE: &'static Outline = &Outline::Formatted($lengths);

            fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
                link(linker, if rules.distinct { &$distinct } else { &$any }, rules)
            }

            fn read(reader: &mut Reader<'_>, rules: &Rules) -> Result<Self, ReadError> {
                let offset = reader.start();
                let text = ($text)(reader)?;
                check_string(&text, rules, offset)?;
                ($parse)(&text).map_err(|why| unparsed(offset, $expected, &why))
            }

            fn describe(_: &mut Definitions, rules: &Rules) -> Schema {
                Schema::any_of($keywords.map(|own| describe_string(rules, own)).into())
            }
        }
    };
}

/// The strings of any of `kinds` that meet the rules. No kind stands for every string.
fn link(linker: &mut Linker, kinds: &[fn() -> Place], rules: &Rules) -> ValueId {
    if kinds.is_empty() {
        return alloc::string::String::link(linker, rules);
    }
    let mut values = Vec::new();
    for kind in kinds {
        let places = rules.texts().map(|text| text.place).chain([kind()]);
        let linked = match rules.text.is_some() || rules.limits_length() {
            true => linker.common_strings(places, rules.length),
            false => Ok(linker.place(kind())),
        };
        match linked {
            Ok(value) => values.push(value),
            Err(BindError::NoCommonString) => {}
            Err(fault) => return linker.refuse(fault),
        }
    }
    if values.is_empty() { linker.refuse(BindError::NoCommonString) } else { linker.either(values) }
}

#[cold]
fn unparsed(offset: usize, expected: &str, why: &dyn Display) -> ReadError {
    ReadError::mismatch(offset, format!("{expected}: {why}"))
}

const fn named(format: &str) -> Option<(&str, &str)> {
    Some(("format", format))
}

formatted! {
    Ipv4Addr: (7, Some(15)), [ipv4], [ipv4], [named("ipv4")], "an IPv4 address";
    Ipv6Addr: (2, Some(45)), [ipv6], [distinct_ipv6], [named("ipv6")], "an IPv6 address";
    IpAddr: (2, Some(45)), [ipv4, ipv6], [ipv4, distinct_ipv6], [named("ipv4"), named("ipv6")], "an IP address";
}

#[cfg(feature = "std")]
formatted! {
    std::path::PathBuf: (0, None), [], [distinct_path], [None], "a path";
}

#[cfg(feature = "uuid")]
formatted! {
    ::uuid::Uuid: (36, Some(36)), [uuid], [distinct_uuid], [named("uuid")], "a UUID";
}

#[cfg(feature = "url")]
formatted! {
    ::url::Url: (5, None), [url], [distinct_url], [named("uri")], "a URL";
}

#[cfg(feature = "rust_decimal")]
formatted!(
    rust_decimal::Decimal: (1, Some(30)), [decimal], [distinct_decimal],
    [Some(("pattern", r"^-?[0-9]+(\.[0-9]+)?$"))], "a decimal", decimal_text,
    |text: &str| match text.contains(['e', 'E']) {
        true => rust_decimal::Decimal::from_scientific(text),
        false => text.parse(),
    }
);

#[cfg(feature = "rust_decimal")]
fn decimal_text<'a>(reader: &mut Reader<'a>) -> Result<alloc::borrow::Cow<'a, str>, ReadError> {
    match reader.peek() {
        Some(b'"') => reader.string(),
        _ => Ok(reader.number("a decimal")?.text.into()),
    }
}

#[cfg(any(feature = "chrono", feature = "jiff"))]
macro_rules! with_clock {
    ($before:literal) => {
        Some(("pattern", concat!("^", $before, r"[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?$")))
    };
}

#[cfg(any(feature = "chrono", feature = "jiff"))]
macro_rules! calendar {
    ($date:ty, $clock:ty, $local:ty, $($instant:ty),+) => {
        formatted! {
            $date: (10, Some(10)), [date], [date], [named("date")], "a date";
            $clock: (8, Some(18)), [clock], [distinct_clock], [with_clock!("")], "a time";
            $local: (19, Some(29)), [local], [distinct_local],
                [with_clock!("[0-9]{4}-[0-9]{2}-[0-9]{2}T")], "a date and time";
            $($instant: (20, Some(35)), [instant], [distinct_instant], [named("date-time")],
                "a date and time with an offset";)+
        }
    };
}

#[cfg(feature = "chrono")]
calendar!(
    chrono::NaiveDate,
    chrono::NaiveTime,
    chrono::NaiveDateTime,
    chrono::DateTime<chrono::Utc>,
    chrono::DateTime<chrono::FixedOffset>
);

#[cfg(feature = "jiff")]
calendar!(jiff::civil::Date, jiff::civil::Time, jiff::civil::DateTime, jiff::Timestamp);

#[cfg(all(test, feature = "chrono", feature = "rust_decimal", feature = "url", feature = "uuid"))]
mod tests {
    use super::*;

    fn has_its_stated_lengths<T: NeedleTool>() {
        let &Outline::Formatted((min, max)) = T::OUTLINE else { panic!("not formatted") };
        let has_length = |length| {
            let mut linker = Linker::new();
            T::link(&mut linker, &Rules { length, ..*Rules::NONE });
            linker.fault.is_none()
        };
        let name = core::any::type_name::<T>();
        assert!(has_length((0, Some(min))) && !has_length((0, Some(min - 1))), "{name}");
        if let Some(max) = max {
            assert!(has_length((max, None)) && !has_length((max + 1, None)), "{name}");
        }
    }

    #[test]
    fn each_type_states_the_lengths_of_its_machine() {
        has_its_stated_lengths::<Ipv4Addr>();
        has_its_stated_lengths::<Ipv6Addr>();
        has_its_stated_lengths::<IpAddr>();
        has_its_stated_lengths::<::uuid::Uuid>();
        has_its_stated_lengths::<::url::Url>();
        has_its_stated_lengths::<rust_decimal::Decimal>();
        has_its_stated_lengths::<chrono::NaiveDate>();
        has_its_stated_lengths::<chrono::NaiveTime>();
        has_its_stated_lengths::<chrono::NaiveDateTime>();
        has_its_stated_lengths::<chrono::DateTime<chrono::Utc>>();
    }
}
