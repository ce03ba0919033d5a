//! The trait for the types whose JSON is that of another.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BinaryHeap, LinkedList, VecDeque};
use alloc::rc::Rc;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::cmp::Reverse;
use core::marker::PhantomData;
use core::num::{NonZero, Wrapping};

use smallvec::SmallVec;

use super::collections::read_items;
use super::{Definitions, Effect, Layout, NeedleTool, Outline, Rules, Schema};
use crate::link::Linker;
use crate::machine::ValueId;
use crate::read::{ReadError, Reader};

impl<T: NeedleTool> NeedleTool for Option<T> {
    const OUTLINE: &'static Outline = &Outline::Optional(T::OUTLINE);
    const LAYOUT: &'static Layout = &Layout::Optional(T::LAYOUT);
    const DETAIL: &'static Outline = &Outline::Optional(T::DETAIL);

    fn get_effect(variant_index: Option<usize>, depth: u8) -> Effect {
        T::get_effect(variant_index, depth)
    }

    fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
        let kinds = [T::link(linker, rules), linker.null()];
        linker.either(kinds)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Result<Self, ReadError> {
        if reader.null() {
            return Ok(None);
        }
        let flattened = reader.is_flattened().then(|| reader.mark());
        match (T::read(reader, rules), flattened) {
            (Err(error), Some(mark)) => {
                reader.skip_absent_part(mark, T::LAYOUT, error).map(|()| None)
            }
            (read, _) => read.map(Some),
        }
    }

    fn describe(definitions: &mut Definitions, rules: &Rules) -> Schema {
        T::describe(definitions, rules).or_null()
    }

    #[inline]
    fn absent() -> Option<Self> {
        Some(None)
    }
}

/// Implements the trait for a type that `$wrap` makes of an `$inner`.
macro_rules! same_as {
    ($([$($generics:tt)*] $type:ty = $inner:ty, $wrap:expr;)*) => {$(
        impl<$($generics)*> NeedleTool for $type {
            const OUTLINE: &'static Outline = <$inner>::OUTLINE;
            const LAYOUT: &'static Layout = <$inner>::LAYOUT;
            const DETAIL: &'static Outline = <$inner>::DETAIL;

            fn get_effect(variant_index: Option<usize>, depth: u8) -> Effect {
                <$inner>::get_effect(variant_index, depth)
            }

            fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
                <$inner>::link(linker, rules)
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, rules: &Rules) -> Result<Self, ReadError> {
                <$inner>::read(reader, rules).map($wrap)
            }

            fn describe(definitions: &mut Definitions, rules: &Rules) -> Schema {
                <$inner>::describe(definitions, rules)
            }

            fn absent() -> Option<Self> {
                <$inner>::absent().map($wrap)
            }
        }
    )*};
}

same_as! {
    [T: NeedleTool] Box<T> = T, Self::new;
    [T: NeedleTool] Rc<T> = T, Self::new;
    [T: NeedleTool] Arc<T> = T, Self::new;
    [T: NeedleTool] Cell<T> = T, Self::new;
    [T: NeedleTool] RefCell<T> = T, Self::new;
    [T: NeedleTool] Reverse<T> = T, Self;
    [T: NeedleTool] Wrapping<T> = T, Self;
    [] Box<str> = String, Self::from;
    [] Rc<str> = String, Self::from;
    [] Arc<str> = String, Self::from;
    [T: NeedleTool] Box<[T]> = Vec<T>, Self::from;
    [T: NeedleTool] Rc<[T]> = Vec<T>, Self::from;
    [T: NeedleTool] Arc<[T]> = Vec<T>, Self::from;
    [T: NeedleTool] VecDeque<T> = Vec<T>, Self::from;
    [T: NeedleTool] LinkedList<T> = Vec<T>, Self::from_iter;
    [T: NeedleTool + Ord] BinaryHeap<T> = Vec<T>, Self::from;
    [B: ToOwned<Owned: NeedleTool> + ?Sized] Cow<'static, B> = B::Owned, Self::Owned;
    [T: ?Sized + 'static] PhantomData<T> = (), |()| Self;
}

#[cfg(feature = "std")]
same_as! {
    [T: NeedleTool] std::sync::Mutex<T> = T, Self::new;
    [T: NeedleTool] std::sync::RwLock<T> = T, Self::new;
    [] Box<std::path::Path> = std::path::PathBuf, Self::from;
}

/// Implements the trait for a type that is an `$inner` with `$rules` of its own, which `$convert`
/// relies on.
macro_rules! narrowed {
    ([$($generics:tt)*] $type:ty = $inner:ty, $detail:expr, $rules:expr, $convert:expr) => {
        narrowed!([$($generics)*] $type = $inner, $detail, $rules, <$inner>::read, $convert);
    };
    ([$($generics:tt)*] $type:ty = $inner:ty, $detail:expr, $rules:expr, $read:expr, $convert:expr) => {
        impl<$($generics)*> NeedleTool for $type {
            const OUTLINE: &'static Outline = &Outline::Newtype(&$rules, <$inner>::OUTLINE);
            const DETAIL: &'static Outline = &Outline::Newtype(&$rules, $detail);

            fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
                const { Self::DETAIL.check() };
                <$inner>::link(linker, &Self::OUTLINE.narrow(rules))
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, rules: &Rules) -> Result<Self, ReadError> {
                const { Self::DETAIL.check() };
                let offset = reader.start();
                let inner = ($read)(reader, rules.and_in(const { &$rules }, &mut None))?;
                ($convert)(inner).map_err(|expected: &str| ReadError::mismatch(offset, expected))
            }

            fn describe(definitions: &mut Definitions, rules: &Rules) -> Schema {
                <$inner>::describe(definitions, &Self::OUTLINE.narrow(rules))
            }
        }
    };
}
pub(super) use narrowed;

narrowed!(
    [] char = String,
    String::DETAIL,
    Rules { length: (1, Some(1)), ..*Rules::NONE },
    |text: String| text.parse().or(Err("one character"))
);

narrowed!(
    [T: NeedleTool, const N: usize] [T; N] = Vec<T>,
    Vec::<T>::DETAIL,
    Rules { length: (N as u32, Some(N as u32)), ..*Rules::NONE },
    read_in_place,
    |items: SmallVec<T, N>| items.into_inner().or(Err("an array of the type's length"))
);

/// Reads an array's items with no allocation.
#[inline]
fn read_in_place<T: NeedleTool, const N: usize>(
    reader: &mut Reader<'_>,
    rules: &Rules,
) -> Result<SmallVec<T, N>, ReadError> {
    let mut items = SmallVec::new();
    read_items(reader, rules, |_, item| items.push(item)).map(|()| items)
}

macro_rules! non_zero {
    ($($type:ty)*) => {$(
        narrowed!(
            [] NonZero<$type> = $type,
            <$type>::DETAIL,
            Rules { non_zero: true, ..*Rules::NONE },
            |integer| Self::new(integer).ok_or("an integer other than 0")
        );
    )*};
}

non_zero!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
