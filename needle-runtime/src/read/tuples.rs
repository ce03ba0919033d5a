//! Reads an array whose items each have their own type.

use super::{ReadError, ReadErrorKind, Reader};

/// An open array of a known length.
#[derive(Debug)]
#[doc(hidden)]
pub struct Items<'r, 'a> {
    reader: &'r mut Reader<'a>,
    required: u32,
    len: u32,
    found: usize,
}

impl<'a> Reader<'a> {
    /// Opens an array of `required` to `len` items.
    #[inline]
    pub fn tuple(&mut self, required: u32, len: u32) -> Result<Items<'_, 'a>, ReadError> {
        self.open(b'[')?;
        self.depth += 1;
        Ok(Items { reader: self, required, len, found: 0 })
    }
}

impl<'a> Items<'_, 'a> {
    /// Whether no item is left.
    #[inline]
    pub fn is_over(&mut self) -> bool {
        self.reader.peek() == Some(b']')
    }

    /// Moves to the next item.
    #[inline]
    pub fn item(&mut self) -> Result<&mut Reader<'a>, ReadError> {
        let Self { required: min, found, .. } = *self;
        if self.is_over() {
            return Err(self.reader.error(ReadErrorKind::TooFew { unit: "items", min, found }));
        }
        if found > 0 && !self.reader.eat_separator(b',') {
            return Err(self.reader.syntax("`,` or `]`"));
        }
        self.found += 1;
        Ok(self.reader)
    }

    /// Closes the array, which has been read as `value`.
    #[inline]
    pub fn end<T>(mut self, value: T) -> Result<T, ReadError> {
        while !self.reader.eat(b']') {
            self.item()?.skip()?;
        }
        self.reader.depth -= 1;
        self.reader.check_size(self.found, (self.required, Some(self.len)), "items").map(|()| value)
    }
}
