//! The one table format: runs of 32-bit words, borrowed from a static or owned on the heap.
//!
//! Stored, a group of tables is the format version and then each table as its length in words
//! and its records, all little-endian. Every record is made of words alone, so the bytes are right
//! on any target, and every access is bounds-checked, so wrong bytes cannot cause an unsound read.

use core::ops::{Deref, Range};

use bytemuck::{Pod, Zeroable};

#[cfg(feature = "alloc")]
pub use owned::push;
#[cfg(feature = "alloc")]
pub(crate) use owned::store;

/// Goes up whenever a record or its meaning changes.
pub const FORMAT_VERSION: u32 = 4;

/// In a word: no such thing, or no limit.
pub const NONE: u32 = u32::MAX;

/// The records of one kind.
#[cfg(feature = "alloc")]
pub type Table<T> = alloc::borrow::Cow<'static, [T]>;
#[cfg(not(feature = "alloc"))]
#[derive(Clone, Debug)]
pub struct Table<T: 'static>(&'static [T]);

#[cfg(not(feature = "alloc"))]
impl<T> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.0
    }
}

pub(crate) const fn borrowed<T: Clone>(records: &'static [T]) -> Table<T> {
    core::cfg_select! {
        feature = "alloc" => Table::Borrowed(records),
        _ => Table(records),
    }
}

/// A run of records in a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub const EMPTY: Self = Self { start: 0, len: 0 };

    #[inline]
    pub fn indices(self) -> Range<u32> {
        self.start..self.start + self.len
    }

    #[inline]
    pub fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.start as usize..][..self.len as usize]
    }

    pub fn of_mut<T>(self, table: &mut [T]) -> &mut [T] {
        &mut table[self.start as usize..][..self.len as usize]
    }

    pub(crate) fn moved(self, by: u32) -> Self {
        Self { start: self.start + by, ..self }
    }
}

/// Aligns stored tables, at compile time.
pub const fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    assert!(bytes.len() == N * 4, "Needle's tables have been cut short");
    // SAFETY: `bytes` has the size of the array, and any four bytes are a `u32`.
    let mut words = unsafe { bytes.as_ptr().cast::<[u32; N]>().read_unaligned() };
    let mut index = 0;
    while cfg!(target_endian = "big") && index < N {
        words[index] = words[index].swap_bytes();
        index += 1;
    }
    words
}

pub(crate) const fn skip_version(words: &'static [u32]) -> &'static [u32] {
    match words {
        [FORMAT_VERSION, tables @ ..] => tables,
        _ => panic!("these tables are from another version of Needle: use one version throughout"),
    }
}

/// Splits the first table off `words`.
pub(crate) const fn take<T: Pod>(words: &mut &'static [u32]) -> Table<T> {
    const { assert!(align_of::<T>() == 4) };
    let (len, rest) = words.split_at(1);
    let (table, rest) = rest.split_at(len[0] as usize);
    *words = rest;
    let count = table.len() * 4 / size_of::<T>();
    // SAFETY: `T` is plain data with the alignment of a word, and `count` of them fit in `table`.
    // This is `bytemuck::cast_slice`, which is not a `const fn`.
    borrowed(unsafe { core::slice::from_raw_parts(table.as_ptr().cast(), count) })
}

#[cfg(feature = "alloc")]
mod owned {
    use alloc::vec::Vec;

    use super::{Pod, Span, Table};

    impl Span {
        /// Adds `records` to the end of `table`.
        pub fn append<T: Clone>(
            table: &mut Table<T>,
            records: impl IntoIterator<Item = T>,
        ) -> Self {
            let start = table.len();
            table.to_mut().extend(records);
            Self { start: start as u32, len: (table.len() - start) as u32 }
        }
    }

    /// Adds `record` to the end of `table`, and gives its index.
    pub fn push<T: Clone>(table: &mut Table<T>, record: T) -> u32 {
        Span::append(table, [record]).start
    }

    pub(crate) fn store<T: Pod>(table: &[T], out: &mut Vec<u8>) {
        let words: &[u32] = bytemuck::cast_slice(table);
        out.extend((words.len() as u32).to_le_bytes());
        if cfg!(target_endian = "little") {
            out.extend_from_slice(bytemuck::cast_slice(words));
        } else {
            out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        }
    }
}

/// Declares a group of tables, with the code that stores and loads it.
macro_rules! tables {
    ($(#[$doc:meta])* $vis:vis struct $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $record:ty,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[cfg_attr(feature = "alloc", derive(Default))]
        $vis struct $name {
            $($(#[$field_doc])* pub $field: $crate::table::Table<$record>,)*
        }

        impl $name {
            pub(crate) const fn load(words: &mut &'static [u32]) -> Self {
                Self { $($field: $crate::table::take(words),)* }
            }

#[cfg(feature = "alloc")]
            pub(crate) fn store(&self, out: &mut alloc::vec::Vec<u8>) {
                $($crate::table::store(&self.$field, out);)*
            }
        }
    };
}
pub(crate) use tables;

/// Baked into the program, or built at run time and shared.
#[derive(Debug)]
pub(crate) enum Shared<T: 'static> {
    Static(&'static T),
    #[cfg(feature = "alloc")]
    Heap(alloc::sync::Arc<T>),
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Static(value) => Self::Static(value),
            #[cfg(feature = "alloc")]
            Self::Heap(value) => Self::Heap(value.clone()),
        }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match self {
            Self::Static(value) => value,
            #[cfg(feature = "alloc")]
            Self::Heap(value) => value,
        }
    }
}
