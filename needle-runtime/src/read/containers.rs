//! The punctuation of arrays and objects, their keys, and their counts.

use alloc::borrow::Cow;

use super::{MAX_NESTING, ReadError, ReadErrorKind, Reader, Seen};

/// A decoded key, and the offset of its opening quote.
#[derive(Debug)]
#[doc(hidden)]
pub struct Key<'a> {
    pub name: Cow<'a, str>,
    pub(super) offset: usize,
}

impl Key<'_> {
    #[cold]
    pub(crate) fn repeated(&self) -> ReadError {
        ReadError::new(self.offset, ReadErrorKind::RepeatedKey((*self.name).into()))
    }

    /// The error for a key that its object does not allow.
    #[cold]
    pub fn unknown(&self) -> ReadError {
        ReadError::new(self.offset, ReadErrorKind::UnknownKey((*self.name).into()))
    }
}

impl<'a> Reader<'a> {
    /// Passes the `bracket` that opens an array or an object.
    #[inline]
    pub(super) fn open(&mut self, bracket: u8) -> Result<(), ReadError> {
        if self.peek() == Some(bracket) && self.depth < MAX_NESTING {
            self.at += 1;
            return Ok(());
        }
        if bracket == b'{' && self.at == self.tag.rest {
            return Ok(());
        }
        self.open_otherwise(bracket)
    }

    #[cold]
    fn open_otherwise(&mut self, bracket: u8) -> Result<(), ReadError> {
        if self.peek() == Some(bracket) {
            return Err(self.error(ReadErrorKind::TooDeep { limit: MAX_NESTING }));
        }
        if bracket == b'[' && self.at == self.after_tag {
            self.eat(b',');
            return Ok(());
        }
        Err(self.wrong_type(if bracket == b'[' { "an array" } else { "an object" }))
    }

    /// Calls `element` for each of the comma-separated elements between two brackets.
    #[inline(always)]
    fn sequence(
        &mut self,
        [open, close]: [u8; 2],
        mut element: impl FnMut(&mut Self, usize) -> Result<(), ReadError>,
    ) -> Result<usize, ReadError> {
        let is_array = open == b'[';
        self.open(open)?;
        if self.eat(close) {
            return Ok(0);
        }
        self.depth += 1;
        let mut count = 0;
        loop {
            element(self, count)?;
            count += 1;
            if !self.eat_separator(b',') {
                break;
            }
        }
        if !self.eat(close) {
            return Err(self.syntax(if is_array { "`,` or `]`" } else { "`,` or `}`" }));
        }
        self.depth -= 1;
        Ok(count)
    }

    /// Calls `item` with each index to read that item, and gives the count.
    #[inline]
    pub fn array(
        &mut self,
        item: impl FnMut(&mut Self, usize) -> Result<(), ReadError>,
    ) -> Result<usize, ReadError> {
        self.sequence(*b"[]", item)
    }

    /// Calls `member` at each key, to read it and its value, and gives the count. Keys may repeat.
    #[inline]
    pub(crate) fn each_member(
        &mut self,
        mut member: impl FnMut(&mut Self) -> Result<(), ReadError>,
    ) -> Result<usize, ReadError> {
        let (is_shared, mut passed) = (self.is_shared(), 0);
        let count = self.sequence(*b"{}", |reader, _| {
            if reader.peek() != Some(b'"')
                || (is_shared && reader.taken_keys().contains(&reader.at))
            {
                passed += 1;
                return reader.key().and_then(|_| reader.skip());
            }
            member(reader)
        })?;
        Ok(count - passed)
    }

    /// The same, but `value` is given the key.
    #[inline]
    pub(super) fn entries(
        &mut self,
        mut value: impl FnMut(&mut Self, Key<'a>) -> Result<(), ReadError>,
    ) -> Result<usize, ReadError> {
        self.each_member(|reader| reader.key().and_then(|key| value(reader, key)))
    }

    /// The key that has been read at `offset`.
    pub(crate) fn key_at(&self, offset: usize) -> Result<Key<'a>, ReadError> {
        Self::new(self.text, offset).key()
    }

    /// Reads a key and its colon, and gives a reader at the integer inside its quotes.
    pub(crate) fn integer_key(&mut self) -> Result<Self, ReadError> {
        let key = self.key()?;
        let digits = key.name.strip_prefix('-').unwrap_or(&key.name);
        let is_plain = matches!(key.name, Cow::Borrowed(_))
            && digits.bytes().all(|byte| byte.is_ascii_digit())
            && (key.name == "0" || digits >= "1");
        let inside = is_plain.then(|| Self::new(self.text, key.offset + 1));
        inside.ok_or_else(|| ReadError::mismatch(key.offset, "an integer as the key"))
    }

    /// Calls `value` with each key to read its value, and gives the count.
    pub fn object(
        &mut self,
        mut value: impl FnMut(&mut Self, Key<'a>) -> Result<(), ReadError>,
    ) -> Result<usize, ReadError> {
        let mut seen = Seen::default();
        self.entries(|reader, key| {
            seen.key(&key)?;
            value(reader, key)
        })
    }

    /// Reads a key and its colon.
    #[inline]
    pub(super) fn key(&mut self) -> Result<Key<'a>, ReadError> {
        if self.peek() != Some(b'"') {
            return Err(self.syntax("a key in double quotes"));
        }
        let key = Key { offset: self.at, name: self.string()? };
        self.colon().map(|()| key)
    }

    #[inline]
    pub(crate) fn colon(&mut self) -> Result<(), ReadError> {
        if self.eat_separator(b':') { Ok(()) } else { Err(self.syntax("`:`")) }
    }

    /// Checks the count of the array or object that has just been closed.
    #[inline]
    pub fn check_size(
        &self,
        found: usize,
        limits: (u32, Option<u32>),
        unit: &'static str,
    ) -> Result<(), ReadError> {
        check_count(found, limits, unit, self.at - 1)
    }

    /// Passes any value, checking that it is JSON.
    pub fn skip(&mut self) -> Result<(), ReadError> {
        match self.peek() {
            Some(b'"') => self.string().map(drop),
            Some(b'[') => self.array(|reader, _| reader.skip()).map(drop),
            Some(b'{') => self.object(|reader, _| reader.skip()).map(drop),
            Some(b'-' | b'0'..=b'9') => self.number("a number").map(drop),
            _ if self.null() => Ok(()),
            _ => self.boolean().map(drop),
        }
    }
}

/// Checks a count of `unit`s, for a value whose errors are reported at `offset`.
#[inline]
pub(crate) fn check_count(
    found: usize,
    (min, max): (u32, Option<u32>),
    unit: &'static str,
    offset: usize,
) -> Result<(), ReadError> {
    let kind = match max {
        Some(max) if found > max as usize => ReadErrorKind::TooMany { unit, max, found },
        _ if found < min as usize => ReadErrorKind::TooFew { unit, min, found },
        _ => return Ok(()),
    };
    Err(ReadError::new(offset, kind))
}
