//! Strings: scanned a block at a time, and copied only if they hold an escape.

use alloc::borrow::Cow;
use alloc::string::String;

use super::escapes::{Decode, ESCAPED, HEX};
use super::{ReadError, ReadErrorKind, Reader, scan, wide};

impl<'a> Reader<'a> {
    /// Reads a string and decodes it.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'a, str>, ReadError> {
        self.peek();
        match self.plain_string() {
            Some(plain) => Ok(Cow::Borrowed(plain)),
            None => self.escaped_string().map(Cow::Owned),
        }
    }

    /// Reads a string that has no escape, if the cursor is at one.
    #[inline]
    pub(crate) fn plain_string(&mut self) -> Option<&'a str> {
        let (bytes, start) = (self.text.as_bytes(), self.at + 1);
        self.byte().filter(|&byte| byte == b'"')?;
        let end = scan::end_of_plain(bytes, start);
        bytes.get(end).filter(|&&byte| byte == b'"')?;
        self.at = end + 1;
        self.text.get(start..end)
    }

    /// Reads the string at the cursor, which is likely to have an escape.
    pub(crate) fn escaped_string(&mut self) -> Result<String, ReadError> {
        let inside = self.text[self.at..].strip_prefix('"');
        let Some((string, len)) = inside.and_then(|inside| wide::widest(Decode(inside))) else {
            return self.any_string();
        };
        self.at += len + 2;
        Ok(string)
    }

    /// The general path, which says what is wrong.
    #[cold]
    pub(super) fn any_string(&mut self) -> Result<String, ReadError> {
        if !self.eat(b'"') {
            return Err(self.wrong_type("a string"));
        }
        let mut decoded = String::new();
        loop {
            let end = scan::end_of_plain(self.text.as_bytes(), self.at);
            decoded.push_str(&self.text[self.at..end]);
            self.at = end;
            match self.byte() {
                Some(b'"') => break,
                Some(b'\\') => decoded.push(self.escape()?),
                _ => return Err(self.syntax("an escape in place of this control character")),
            }
        }
        self.at += 1;
        Ok(decoded)
    }

    /// Reads any escape, or says what is wrong with it.
    #[cold]
    fn escape(&mut self) -> Result<char, ReadError> {
        let start = self.at;
        self.at += 1;
        if let Some(raw @ 1..) = self.byte().map(|letter| ESCAPED[usize::from(letter)]) {
            self.at += 1;
            return Ok(raw.into());
        }
        if self.byte() != Some(b'u') {
            return Err(self.syntax("one of `\"\\/bfnrtu` after the backslash"));
        }
        self.at += 1;
        let mut units = [self.code_unit()?, 0];
        if (0xd800..0xdc00).contains(&units[0]) && self.rest().starts_with(b"\\u") {
            self.at += 2;
            units[1] = self.code_unit()?;
        }
        let decoded = char::decode_utf16(units).next().and_then(Result::ok);
        decoded.ok_or_else(|| ReadError::new(start, ReadErrorKind::LoneSurrogate))
    }

    fn code_unit(&mut self) -> Result<u16, ReadError> {
        (0..4).try_fold(0, |unit, _| {
            let digit = self.byte().map(|byte| HEX[usize::from(byte)]).filter(|&digit| digit >= 0);
            let digit = digit.ok_or_else(|| self.syntax("four hex digits after `\\u`"))?;
            self.at += 1;
            Ok(unit << 4 | digit as u16)
        })
    }
}
