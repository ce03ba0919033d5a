//! What the generated readers of structs and enums call.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::quick_variants::Tag;
use super::shared::Mark;
use super::{Key, Names, ReadError, ReadErrorKind, Reader, Seen};
use crate::link::Place;

impl Key<'_> {
    /// Whether the key is one of the strings of `place`.
    #[inline]
    pub fn is_among(&self, place: Place) -> bool {
        place.allows_text(&self.name)
    }
}

/// The position once the object has been closed.
const CLOSED: usize = usize::MAX;

/// The position when the quick path has not found the key that was expected.
const UNSURE: usize = usize::MAX - 1;

/// An open object that is read into a struct.
///
/// Its reader goes through the fields in declared order, and reads each whose position is the
/// current one. Keys mostly come in that order, so all is read in one pass of straight code.
#[doc(hidden)]
pub struct Members<'a> {
    /// The offset of the last key.
    offset: usize,
    /// The position after that of the last declared key.
    expected: usize,
    after: After,
    /// Whether it is neither shared nor an array, so that the quick path may be taken.
    is_plain: bool,
    is_array: bool,
    is_shared: bool,
    is_flattened: bool,
    tag: Option<Tag>,
    seen: Seen<'a>,
}

/// What has last been passed, when the position is unsure.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Bracket,
    Value,
    Comma,
}

impl Members<'_> {
    /// Stores the field at `position`, and gives the next position.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put<T>(
        &mut self,
        slot: &mut Option<T>,
        read: Result<T, ReadError>,
        reader: &mut Reader<'_>,
        names: &Names,
        position: usize,
    ) -> Result<usize, ReadError> {
        let value = read?;
        if slot.is_some() {
            return Err(names.repeated(position, self.offset));
        }
        *slot = Some(value);
        Ok(self.expect(reader, names, position + 1))
    }

    /// Passes the key at `position` with the punctuation around it, or else the closing brace.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn expect(&mut self, reader: &mut Reader<'_>, names: &Names, position: usize) -> usize {
        let mut after = if position == 0 { After::Bracket } else { After::Value };
        if self.is_plain {
            if let Some(name) = names.declared.get(position)
                && (position == 0 || reader.eat(b','))
            {
                self.offset = reader.start_of_key();
                if reader.eat_constant_key(name) {
                    return position;
                }
                after = if position == 0 { After::Bracket } else { After::Comma };
            } else if reader.eat(b'}') {
                return CLOSED;
            }
        }
        (self.expected, self.after) = (position, after);
        UNSURE
    }
}

/// What stands where a key was expected.
enum Stray<'a> {
    Declared(usize),
    Other(Key<'a>),
    /// Another type's key or an enum's tag, whose value has been passed.
    Passed,
    Closed,
}

impl<'a> Reader<'a> {
    /// Reads an object. `declared` reads one or more fields from a position on, each through
    /// [`Members::put`], and gives the position that it ends at; `other` reads the value of any
    /// other key.
    #[inline(always)]
    pub fn members(
        &mut self,
        names: &Names,
        declared: impl FnMut(&mut Self, &mut Members<'a>, usize) -> Result<usize, ReadError>,
        other: impl FnMut(&mut Self, Key<'a>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.record(false, names, declared, other)
    }

    /// Reads what [`members`](Self::members) does. While an untagged enum tries its variants, it
    /// also reads an array of the fields in order, since serde would stop at this variant for one.
    #[inline(always)]
    pub fn fields(
        &mut self,
        names: &Names,
        declared: impl FnMut(&mut Self, &mut Members<'a>, usize) -> Result<usize, ReadError>,
        other: impl FnMut(&mut Self, Key<'a>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let array = self.is_array_for_object().then(|| self.mark());
        let read = self.record(array.is_some(), names, declared, other);
        read.map_err(|error| self.as_wrong_type(array, error))
    }

    /// An array is no struct's own form, so a misfit in one is not worth explaining.
    #[cold]
    fn as_wrong_type(&mut self, array: Option<Mark>, error: ReadError) -> ReadError {
        let Some(start) = array.filter(|_| !error.kind().is_malformed()) else { return error };
        self.rewind(start);
        self.wrong_type("an object")
    }

    /// `declared` is called in one place only, so that it is inlined and its fields stay local.
    #[inline(always)]
    fn record(
        &mut self,
        is_array: bool,
        names: &Names,
        mut declared: impl FnMut(&mut Self, &mut Members<'a>, usize) -> Result<usize, ReadError>,
        mut other: impl FnMut(&mut Self, Key<'a>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let is_shared = self.is_shared();
        let mut members = Members {
            offset: 0,
            expected: 0,
            after: After::Bracket,
            is_plain: !is_shared && !is_array,
            is_array,
            is_shared,
            is_flattened: is_shared && self.is_flattened(),
            tag: (self.at == self.tag.rest).then_some(self.tag),
            seen: Seen::default(),
        };
        self.open(if is_array { b'[' } else { b'{' })?;
        self.depth += 1;
        let mut position = members.expect(self, names, 0);
        loop {
            position = match declared(self, &mut members, position)? {
                CLOSED => break,
                _ => match self.stray(names, &mut members)? {
                    Stray::Declared(found) => found,
                    Stray::Other(key) => other(self, key).map(|()| UNSURE)?,
                    Stray::Passed => UNSURE,
                    Stray::Closed => break,
                },
            };
        }
        self.depth -= 1;
        Ok(())
    }

    /// Reads any key with the punctuation around it. In an array there is no key.
    #[inline(never)]
    fn stray(&mut self, names: &Names, members: &mut Members<'a>) -> Result<Stray<'a>, ReadError> {
        let after = core::mem::replace(&mut members.after, After::Value);
        if after != After::Comma && self.eat(if members.is_array { b']' } else { b'}' }) {
            return Ok(Stray::Closed);
        }
        if after == After::Value && !self.eat_separator(b',') {
            return Err(self.syntax(if members.is_array { "`,` or `]`" } else { "`,` or `}`" }));
        }
        members.offset = self.start();
        let expected = members.expected;
        if members.is_array {
            let declared = (expected < names.declared.len()).then_some(Stray::Declared(expected));
            return declared.ok_or_else(|| self.wrong_type("the end of the array"));
        }
        if !members.is_shared
            && let Some(position) = self.eat_near_name(names.declared, expected)
        {
            return self.colon().map(|()| Stray::Declared(position));
        }
        self.any_key(names, members)
    }

    #[inline(never)]
    fn any_key(
        &mut self,
        names: &Names,
        members: &mut Members<'a>,
    ) -> Result<Stray<'a>, ReadError> {
        let key = self.key()?;
        if members.is_shared && self.taken_keys().contains(&key.offset) {
            return self.skip().map(|()| Stray::Passed);
        }
        if let Some(position) = names.position(&key.name) {
            self.taken.extend(members.is_shared.then_some(key.offset));
            return Ok(Stray::Declared(position));
        }
        if let Some(tag) = members.tag.filter(|tag| tag.key == key.name) {
            let skipped = if tag.offset == key.offset { self.skip() } else { Err(key.repeated()) };
            return skipped.map(|()| Stray::Passed);
        }
        members.seen.key(&key)?;
        if members.is_flattened {
            self.skip().map(|()| Stray::Passed)
        } else {
            Ok(Stray::Other(key))
        }
    }

    /// The value of the key at `position`, in the object that has just been closed: what was
    /// read, else what stands for an absent key.
    #[inline]
    pub fn required<T>(
        &self,
        slot: Option<T>,
        absent: Option<T>,
        names: &Names,
        position: usize,
    ) -> Result<T, ReadError> {
        // In an array not even an `Option` may be left out.
        slot.or_else(|| absent.filter(|_| self.text.as_bytes()[self.at - 1] != b']'))
            .ok_or_else(|| self.missing(names, position))
    }

    #[cold]
    fn missing(&self, names: &Names, position: usize) -> ReadError {
        self.error_at_close(ReadErrorKind::MissingKey(names.declared[position].text.into()))
    }

    /// The item at `index` of the array that has just been closed.
    #[inline]
    pub fn item<T>(&self, slot: Option<T>, index: u32) -> Result<T, ReadError> {
        let kind = ReadErrorKind::TooFew { unit: "items", min: index + 1, found: index as usize };
        slot.ok_or_else(|| self.error_at_close(kind))
    }
}

impl Names {
    #[cold]
    fn repeated(&self, position: usize, offset: usize) -> ReadError {
        ReadError::new(offset, ReadErrorKind::RepeatedKey(self.declared[position].text.into()))
    }
}

impl ReadError {
    #[cold]
    pub(crate) fn not_among(
        offset: usize,
        choices: impl IntoIterator<Item: core::fmt::Display>,
    ) -> Self {
        const MOST_SHOWN: usize = 20;
        let mut choices = choices.into_iter();
        let shown: Vec<_> = choices.by_ref().take(MOST_SHOWN).map(|it| format!("{it}")).collect();
        let more = match choices.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Self::mismatch(offset, format!("one of {}{more}", shown.join(", ")))
    }
}
