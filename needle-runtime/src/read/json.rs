//! The untyped value, for places where anything is allowed.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::Float;
use super::number::Digits;
use super::{ReadError, Reader};
use crate::decimal::Decimal;
use crate::machine::spell;

/// Any JSON value. It displays as compact JSON.
///
/// Equality is JSON Schema's: `1.0` equals `1`, and the order of keys does not count.
#[derive(Clone, Debug, Default)]
pub enum Json {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number of any size.
    Number(JsonNumber),
    /// A decoded string.
    String(String),
    /// An array.
    Array(Vec<Json>),
    /// An object's members in the order of the text. No key is repeated.
    Object(Vec<(String, Json)>),
}

/// A number, kept as it was written.
#[derive(Clone, Debug)]
pub struct JsonNumber(pub(crate) Box<str>);

impl JsonNumber {
    /// The number as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The nearest `f64`, which is infinite if the number is too large.
    pub fn to_f64(&self) -> f64 {
        f64::nearest(&self.0)
    }

    /// The number, if it is an integer that fits.
    pub fn to_i64(&self) -> Option<i64> {
        Reader::new(&self.0, 0).number("a number").ok()?.integer()
    }
}

impl From<Decimal> for JsonNumber {
    fn from(decimal: Decimal) -> Self {
        Self(decimal.to_string().into())
    }
}

impl From<i64> for JsonNumber {
    fn from(integer: i64) -> Self {
        Self(integer.to_string().into())
    }
}

impl PartialEq for JsonNumber {
    fn eq(&self, other: &Self) -> bool {
        Digits::of(&self.0) == Digits::of(&other.0)
    }
}

impl Eq for JsonNumber {}

impl fmt::Display for JsonNumber {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Json {
    /// The value of `key`, if this is an object that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The same value with its keys sorted and one spelling for each number.
    fn normalised(&self) -> Self {
        match self {
            Self::Number(number) => {
                Self::Number(JsonNumber(Digits::of(&number.0).to_string().into()))
            }
            Self::Array(items) => Self::Array(items.iter().map(Self::normalised).collect()),
            Self::Object(members) => {
                let members = members.iter().map(|(key, value)| (key.clone(), value.normalised()));
                let mut members: Vec<_> = members.collect();
                members.sort_by(|left, right| left.0.cmp(&right.0));
                Self::Object(members)
            }
            other => other.clone(),
        }
    }
}

/// The one spelling that every text of an equal value has.
pub(super) fn canonical(text: &str) -> Result<Cow<'_, str>, ReadError> {
    if text.starts_with('"') && !text.contains('\\') {
        return Ok(text.into());
    }
    Ok(Reader::new(text, 0).json()?.normalised().to_string().into())
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right,
            (Self::String(left), Self::String(right)) => left == right,
            (Self::Array(left), Self::Array(right)) => left == right,
            (Self::Object(_), Self::Object(_)) => {
                self.normalised().to_string() == other.normalised().to_string()
            }
            _ => false,
        }
    }
}

impl Eq for Json {}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

/// Displays a string as JSON.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled: Vec<u8> = spell(self.0).collect();
        write!(out, "\"{}\"", String::from_utf8_lossy(&spelled))
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Number(number) => number.fmt(out),
            Self::String(text) => Quoted(text).fmt(out),
            Self::Array(items) => {
                out.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(out, "{}{item}", comma(index))?;
                }
                out.write_char(']')
            }
            Self::Object(members) => {
                out.write_char('{')?;
                for (index, (key, value)) in members.iter().enumerate() {
                    write!(out, "{}{}:{value}", comma(index), Quoted(key))?;
                }
                out.write_char('}')
            }
        }
    }
}

impl Reader<'_> {
    /// Reads any value.
    pub fn json(&mut self) -> Result<Json, ReadError> {
        Ok(match self.peek() {
            Some(b'"') => Json::String(self.string()?.into_owned()),
            Some(b'-' | b'0'..=b'9') => {
                Json::Number(JsonNumber(self.number("a number")?.text.into()))
            }
            next if next == Some(b'[') || self.at == self.after_tag => {
                let mut items = Vec::new();
                self.array(|reader, _| reader.json().map(|item| items.push(item)))?;
                Json::Array(items)
            }
            Some(b'{') => {
                let mut members = Vec::new();
                self.object(|reader, key| {
                    reader.json().map(|value| members.push((key.name.into_owned(), value)))
                })?;
                Json::Object(members)
            }
            _ if self.null() => Json::Null,
            _ => Json::Bool(self.boolean()?),
        })
    }
}
