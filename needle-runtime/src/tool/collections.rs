//! The trait for vectors, sets, maps and untyped values.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use super::entries;
use super::wrappers::narrowed;
use super::{Definitions, Field, Layout, NeedleTool, Outline, Rules, Schema};
use crate::link::{Linker, Others};
use crate::machine::ValueId;
use crate::read::{Json, ReadError, Reader, Seen};

impl<T: NeedleTool> NeedleTool for Vec<T> {
    const OUTLINE: &'static Outline = &Outline::Array(T::OUTLINE);
    const DETAIL: &'static Outline = &Outline::Array(T::DETAIL);

    fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
        let inner = Rules { distinct: rules.unique, ..rules.for_items() };
        let item = linker.freed(inner.free, |linker| T::link(linker, &inner));
        match rules.unique && !T::OUTLINE.is_scalar() {
            true => linker.array_of_choices(item, rules.length),
            false => linker.array(item, rules.length.0, rules.length.1, rules.unique),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Result<Self, ReadError> {
        let mut items = Vec::new();
        let start = reader.start();
        read_items(reader, rules, |reader, item| {
            if items.len() == items.capacity() {
                let more = room::<T>(items.len(), reader.progress(start), rules);
                match items.is_empty() {
                    true => items = Vec::with_capacity(more),
                    false => items.reserve_exact(more),
                }
            }
            items.push(item);
        })?;
        Ok(items)
    }

    fn describe(definitions: &mut Definitions, rules: &Rules) -> Schema {
        let items = T::describe(definitions, &rules.for_items()).marked(&rules.for_items());
        Schema::of_type("array")
            .with("items", items.into())
            .counted(["minItems", "maxItems"], rules.length)
            .with_some("uniqueItems", rules.unique.then_some(Json::Bool(true)))
    }
}

/// Reads an array, and hands each item to `keep`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn read_items<T: NeedleTool>(
    reader: &mut Reader<'_>,
    rules: &Rules,
    mut keep: impl FnMut(&Reader<'_>, T),
) -> Result<(), ReadError> {
    let (mut seen, room) = (Seen::default(), &mut None);
    let inner = rules.for_items_in(room);
    let count = reader.array(|reader, _| {
        let start = reader.start();
        let item = T::read(reader, inner)?;
        keep(reader, item);
        if rules.unique { seen.item(reader, start) } else { Ok(()) }
    })?;
    reader.check_size(count, rules.length, "items")
}

/// How much a full vector of `len` grows by, for an item that has just been read. Its array has
/// taken `read` bytes of the text so far, and `left` follow.
#[inline]
fn room<T>(len: usize, (read, left): (usize, usize), rules: &Rules) -> usize {
    // Growing by a few small items would take longer than reading them.
    let mut more = (64 / size_of::<T>().max(1)).max(4).max(len);
    // Near the text's end, one step makes room for all that is likely to come.
    if left / 4 < read + 64 {
        let likely = (left + left / 8) / (read / (len + 1)).max(1) + 2;
        more = more.max(likely.min(4 * len + 16));
    }
    rules
        .length
        .1
        .filter(|&max| max as usize > len)
        .map_or(more, |max| more.min(max as usize - len))
}

macro_rules! set {
    ([$($generics:tt)*] $type:ty) => {
        narrowed!(
            [$($generics)*] $type = Vec<T>,
            &Outline::of_set(T::DETAIL),
            Rules { unique: true, ..*Rules::NONE },
            |items: Vec<T>| {
                let (count, set) = (items.len(), Self::from_iter(items));
                let is_whole = set.len() == count || const { T::OUTLINE.may_merge() };
                is_whole.then_some(set).ok_or("items that all differ")
            }
        );
    };
}

set!([T: NeedleTool + Ord] BTreeSet<T>);
#[cfg(feature = "std")]
set!([T: NeedleTool + Eq + Hash, S: BuildHasher + Default + 'static] HashSet<T, S>);

/// Implements the trait for a map from `$key` to `$value`, which has `insert`. `$extend` adds
/// many entries to it.
macro_rules! map {
    ([$($generics:tt)*] $type:ty, $key:ty, $value:ty, $extend:expr) => {
        impl<$($generics)*> NeedleTool for $type {
            const OUTLINE: &'static Outline = &Outline::Map(<$value>::OUTLINE);
            const DETAIL: &'static Outline = &Outline::of_map(<$key>::OUTLINE, <$value>::DETAIL);
            const LAYOUT: &'static Layout = &Layout::Map(&entry::<$key, $value>());

            fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
                const { Self::DETAIL.check() };
                let others = link_entries(linker, &entry::<$key, $value>(), rules);
                linker.object(&[], Some(others), rules.length)
            }

            fn read(reader: &mut Reader<'_>, rules: &Rules) -> Result<Self, ReadError> {
                const { Self::DETAIL.check() };
                // Building a large map at once is far quicker than inserting into it.
                let (start, mut map, mut later) = (reader.mark(), Self::default(), Vec::new());
                read_map(reader, rules, |key: $key, value: $value| {
                    if map.len() < entries::FEW {
                        return map.insert(key, value).is_none();
                    }
                    later.push(Some((key, value)));
                    true
                })?;
                let count = map.len() + later.len();
                if !later.is_empty() {
                    ($extend)(&mut map, later);
                }
                if map.len() < count && !const { <$key>::OUTLINE.may_merge() } {
                    // This finds the key that is repeated.
                    reader.rewind(start);
                    map.clear();
                    read_map(reader, rules, |key, value| map.insert(key, value).is_none())?;
                }
                Ok(map)
            }

            fn describe(definitions: &mut Definitions, rules: &Rules) -> Schema {
                let object = Schema::of_type("object");
                describe_map(definitions, object, &entry::<$key, $value>(), rules, Vec::new())
            }
        }
    };
}

map!([K: NeedleTool + Ord, V: NeedleTool] BTreeMap<K, V>, K, V, entries::extend_tree);
#[cfg(feature = "std")]
map!([K: NeedleTool + Eq + Hash, V: NeedleTool, S: BuildHasher + Default + 'static] HashMap<K, V, S>, K, V, entries::extend);
#[cfg(feature = "serde_json")]
map!([] serde_json::Map<alloc::string::String, serde_json::Value>, alloc::string::String, serde_json::Value, entries::extend);

pub(super) const fn entry<K: NeedleTool, V: NeedleTool>() -> [Field; 2] {
    [Field::of_keys::<K>(), Field::of::<V>()]
}

pub(super) fn link_entries(
    linker: &mut Linker,
    [key, value]: &[Field; 2],
    rules: &Rules,
) -> Others {
    let keys = (key.link)(linker, &Rules { distinct: true, ..*Rules::NONE });
    Others { keys, values: value.link_under(linker, &rules.for_items()), asked_for: true }
}

/// `insert` says whether the key is new.
fn read_map<K: NeedleTool, V: NeedleTool>(
    reader: &mut Reader<'_>,
    rules: &Rules,
    mut insert: impl FnMut(K, V) -> bool,
) -> Result<(), ReadError> {
    let (mut seen, room) = (Seen::default(), &mut None);
    let inner = rules.for_items_in(room);
    let count = reader.each_member(|reader| {
        let offset = reader.start();
        let key = match const { K::OUTLINE.is_integer() } {
            true => K::read(&mut reader.integer_key()?, Rules::NONE)?,
            false => K::read(reader, Rules::NONE).and_then(|key| reader.colon().map(|()| key))?,
        };
        match insert(key, V::read(reader, inner)?) {
            // A newtype may make one key of two, and then the later value stands, as in serde.
            _ if const { K::OUTLINE.may_merge() } => seen.key(&reader.key_at(offset)?),
            true => Ok(()),
            false => Err(reader.key_at(offset)?.repeated()),
        }
    })?;
    reader.check_size(count, rules.length, "members")
}

/// Adds a map's members to an `object` that has the keys `declared`.
pub(super) fn describe_map(
    definitions: &mut Definitions,
    object: Schema,
    [key, value]: &[Field; 2],
    rules: &Rules,
    declared: Vec<Json>,
) -> Schema {
    let names = (!key.is_total).then(|| {
        let own = match key.is_integer {
            true => Schema::default().with("pattern", "^(0|-?[1-9][0-9]*)$".into()),
            false => key.describe(definitions),
        };
        let declared = (!declared.is_empty()).then(|| Schema::default().among(declared));
        Schema::any_of([own].into_iter().chain(declared).collect()).into()
    });
    let values = (value.describe)(definitions, &rules.for_items()).marked(&rules.for_items());
    object
        .with_some("propertyNames", names)
        .with("additionalProperties", values.into())
        .counted(["minProperties", "maxProperties"], rules.length)
}

/// Implements the trait for a type that `$convert` makes of any JSON. Flattened, it is a map.
macro_rules! untyped {
    ($type:ty, $convert:expr) => {
        impl NeedleTool for $type {
            const OUTLINE: &'static Outline = &Outline::Anything;
            const LAYOUT: &'static Layout = &Layout::Map(&entry::<alloc::string::String, Self>());

            fn link(linker: &mut Linker, _: &Rules) -> ValueId {
                linker.any()
            }

            fn read(reader: &mut Reader<'_>, _: &Rules) -> Result<Self, ReadError> {
                let offset = reader.start();
                ($convert)(reader.json()?)
                    .ok_or_else(|| ReadError::mismatch(offset, "numbers that an `f64` holds"))
            }

            fn describe(_: &mut Definitions, _: &Rules) -> Schema {
                Schema::default()
            }
        }
    };
}

untyped!(Json, Some);
#[cfg(feature = "serde_json")]
untyped!(serde_json::Value, to_value);

/// `None` if a number is too large.
#[cfg(feature = "serde_json")]
pub(super) fn to_value(json: Json) -> Option<serde_json::Value> {
    use serde_json::{Number, Value};
    Some(match json {
        Json::Null => Value::Null,
        Json::Bool(value) => Value::Bool(value),
        Json::Number(number) => {
            let (text, nearest) = (number.as_str(), Number::from_f64(number.to_f64())?);
            // By default serde_json may be a digit off for a float, and so overflow near the top.
            let integer = text.parse().ok().filter(|it: &Number| !it.is_f64());
            Value::Number(integer.unwrap_or(nearest))
        }
        Json::String(text) => Value::String(text),
        Json::Array(items) => Value::Array(items.into_iter().map(to_value).collect::<Option<_>>()?),
        Json::Object(members) => {
            let members = members.into_iter().map(|(key, value)| Some((key, to_value(value)?)));
            Value::Object(members.collect::<Option<_>>()?)
        }
    })
}
