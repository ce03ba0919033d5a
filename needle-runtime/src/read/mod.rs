//! A pull reader over JSON text, which typed readers drive with no value in between.
//!
//! Every method that reads a value first passes the whitespace before it, and leaves the cursor
//! just after it. An error carries only an offset; its path is worked out from the text afterwards,
//! so reading pays nothing for it. After an error the reader is of no further use.
//!
//! The commonest spellings of keys, names, strings and numbers have quick paths. One that is not
//! sure of its value leaves the cursor where it was, and the general path gives the verdict.

mod blocks;
mod containers;
mod error;
mod escapes;
mod float;
mod hint;
mod json;
mod members;
mod misfit;
mod names;
mod number;
mod path;
mod quick_variants;
mod recogniser;
mod scan;
mod seen;
mod shared;
mod string;
mod tuples;
mod validate;
mod variants;
mod wide;

use alloc::boxed::Box;
use alloc::vec::Vec;

pub use containers::Key;
pub(crate) use containers::check_count;
pub use error::{ReadError, ReadErrorKind};
pub(crate) use float::Float;
pub(crate) use json::Quoted;
pub use json::{Json, JsonNumber};
pub use members::Members;
pub use names::{Name, Names};
pub(crate) use number::{Numeral, Short};
pub use path::{at as path_at, push_key, scalar_paths};
pub use recogniser::Recogniser;
pub(crate) use seen::Seen;
pub use validate::validate;

/// No document nests deeper.
const MAX_NESTING: u32 = 128;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A cursor in a JSON document.
#[derive(Debug)]
#[doc(hidden)]
pub struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: u32,
    verdicts: Option<Box<validate::Verdicts>>,
    /// While set, checks refuse the undeclared keys that a schema does not ask for.
    only_asked_for: bool,
    shared: shared::Shared,
    /// The offsets of the keys that have been taken from each object that is being shared.
    taken: Vec<usize>,
    fits: Option<Box<variants::Fits>>,
    /// Set while an untagged enum seeks the variant that serde would choose. A number with a
    /// fraction or an exponent is then no integer, and an array may stand for an object.
    pub(crate) as_serde: bool,
    /// Set if each number with a fraction or an exponent was printed from an `f64`.
    pub(crate) has_rounded_floats: bool,
    /// The offset just after the tag in such an array, where the rest counts as an array.
    after_tag: usize,
    tag: quick_variants::Tag,
}

impl<'a> Reader<'a> {
    #[inline]
    fn new(text: &'a str, at: usize) -> Self {
        Self {
            text,
            at,
            depth: 0,
            verdicts: None,
            only_asked_for: false,
            shared: shared::Shared::NONE,
            taken: Vec::new(),
            fits: None,
            as_serde: false,
            has_rounded_floats: false,
            after_tag: usize::MAX,
            tag: quick_variants::Tag::NONE,
        }
    }

    /// Runs `read` on the one value that `text` holds.
    #[inline]
    pub fn document<T>(
        text: &'a str,
        read: impl FnOnce(&mut Self) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut reader = Self::new(text, start);
        match read(&mut reader) {
            Ok(value) if reader.peek().is_none() => Ok(value),
            Ok(_) => Err(reader.error(ReadErrorKind::TrailingText).located_in(text)),
            Err(error) => Err(error.located_in(text)),
        }
    }

    /// Runs `read` on a value at `start` in other text, and gives where it ends.
    pub(crate) fn part(
        text: &'a str,
        start: usize,
        read: impl FnOnce(&mut Self) -> Result<(), ReadError>,
    ) -> Result<usize, ReadError> {
        let mut reader = Self::new(text, start);
        read(&mut reader).map(|()| reader.at).map_err(|error| error.located_in_part(text, start))
    }

    /// Passes any value, and gives where it stands.
    pub(crate) fn extent(&mut self) -> Result<core::ops::Range<usize>, ReadError> {
        let start = self.start();
        self.skip().map(|()| start..self.at)
    }

    #[inline]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The next byte that is not whitespace.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        match self.byte() {
            Some(byte) if byte > b' ' => Some(byte),
            None => None,
            _ => {
                core::hint::cold_path();
                self.at = scan::end_of_space(self.text.as_bytes(), self.at);
                self.byte()
            }
        }
    }

    /// Passes a comma or a colon, and the one space that models write after it.
    #[inline]
    fn eat_separator(&mut self, separator: u8) -> bool {
        let is_next = self.eat(separator);
        if is_next {
            self.eat_space();
        }
        is_next
    }

    #[inline]
    fn eat_space(&mut self) {
        if self.byte() == Some(b' ') {
            // A branch is predicted, where arithmetic would wait for the byte.
            core::hint::cold_path();
            self.at += 1;
        }
    }

    /// The offset at which the next value starts.
    #[inline]
    pub fn start(&mut self) -> usize {
        self.peek();
        self.at
    }

    /// How many bytes have been read since `start`, and how many are left.
    #[inline]
    pub(crate) fn progress(&self, start: usize) -> (usize, usize) {
        (self.at - start, self.text.len() - self.at)
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    #[inline]
    fn eat_text<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let is_next = self.peek() == Some(text[0]) && self.rest().first_chunk() == Some(text);
        if is_next {
            self.at += N;
        }
        is_next
    }

    #[cold]
    fn error(&self, kind: ReadErrorKind) -> ReadError {
        ReadError::new(self.at, kind)
    }

    /// An error about the array or object that has just been closed.
    #[cold]
    pub fn error_at_close(&self, kind: ReadErrorKind) -> ReadError {
        ReadError::new(self.at - 1, kind)
    }

    #[cold]
    fn syntax(&self, expected: &'static str) -> ReadError {
        self.error(match self.byte() {
            Some(_) => ReadErrorKind::Syntax { expected },
            None => ReadErrorKind::UnexpectedEnd,
        })
    }

    /// The error for a next value that is not what is `expected`.
    #[cold]
    pub fn wrong_type(&mut self, expected: &str) -> ReadError {
        let found = match self.peek() {
            Some(b'"') => "a string",
            Some(b'[') => "an array",
            _ if self.at == self.after_tag => "an array",
            Some(b'{') => "an object",
            Some(b'-' | b'0'..=b'9') => "a number",
            _ => match ["null", "true", "false"]
                .into_iter()
                .find(|word| self.rest().starts_with(word.as_bytes()))
            {
                Some(word) => word,
                None => return self.syntax("a value"),
            },
        };
        self.error(ReadErrorKind::WrongType { expected: expected.into(), found })
    }

    /// Reads a `null` if that is next.
    #[inline]
    pub fn null(&mut self) -> bool {
        self.eat_text(b"null")
    }

    #[inline]
    pub fn boolean(&mut self) -> Result<bool, ReadError> {
        self.peek();
        let word = scan::word(self.text.as_bytes(), self.at);
        let is_true = word as u32 == u32::from_le_bytes(*b"true");
        let is_false = word << 24 == u64::from_le_bytes(*b"\0\0\0false");
        // No branch depends on the value, which the processor could not predict.
        if u8::from(is_true) + u8::from(is_false) == 0 {
            return Err(self.wrong_type("true or false"));
        }
        self.at += 5 - usize::from(is_true);
        Ok(is_true)
    }
}
