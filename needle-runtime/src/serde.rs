//! serde's traits for [`Json`], and through it for the types of a schema.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};

use crate::read::Reader;
use crate::tool::Rules;
use crate::{Json, JsonNumber, NeedleTool};

/// Reads a `T` from any self-describing format, and checks every constraint.
pub fn deserialize<'de, T: NeedleTool, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    let text = Json::deserialize(from)?.to_string();
    let result = Reader::document(&text, |reader| {
        reader.has_rounded_floats = true;
        T::read(reader, Rules::NONE)
    });
    // The line and column would be those of a text that the caller never sees.
    result.map_err(|error| match error.path() {
        "" => de::Error::custom(error.kind()),
        path => de::Error::custom(format_args!("{path}: {}", error.kind())),
    })
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => to.serialize_unit(),
            Self::Bool(truth) => to.serialize_bool(*truth),
            Self::Number(number) => number.serialize(to),
            Self::String(text) => to.serialize_str(text),
            Self::Array(items) => to.collect_seq(items),
            Self::Object(members) => to.collect_map(members.iter().map(|(key, it)| (key, it))),
        }
    }
}

/// An integer is exact, or an error beyond 128 bits. A number that is written with a fraction or an
/// exponent becomes the nearest `f64`.
impl Serialize for JsonNumber {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let text = self.as_str();
        if text.contains(['.', 'e', 'E']) {
            return match self.to_f64() {
                float if float.is_finite() => to.serialize_f64(float),
                _ => Err(ser::Error::custom(format_args!("{self} is too large for an f64"))),
            };
        }
        // Not every format supports 128 bits, so the narrowest type is used.
        if let Ok(integer) = text.parse() {
            to.serialize_i64(integer)
        } else if let Ok(integer) = text.parse() {
            to.serialize_u64(integer)
        } else if let Ok(integer) = text.parse() {
            to.serialize_i128(integer)
        } else if let Ok(integer) = text.parse() {
            to.serialize_u128(integer)
        } else {
            Err(ser::Error::custom(format_args!("{self} is too large for a 128-bit integer")))
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

macro_rules! integers {
    ($($visit:ident: $type:ty),*) => {$(
        fn $visit<E>(self, integer: $type) -> Result<Json, E> {
            Ok(Json::Number(JsonNumber(integer.to_string().into())))
        }
    )*};
}

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON value")
    }

    integers!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);

    fn visit_f64<E: de::Error>(self, float: f64) -> Result<Json, E> {
        if !float.is_finite() {
            return Err(E::invalid_value(de::Unexpected::Float(float), &self));
        }
        Ok(Json::Number(JsonNumber(format!("{float:?}").into())))
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_none<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Json, D::Error> {
        Json::deserialize(from)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Json, E> {
        Ok(Json::Bool(truth))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<Json, A::Error> {
        let items = core::iter::from_fn(|| from.next_element().transpose());
        items.collect::<Result<_, _>>().map(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<Json, A::Error> {
        let members = core::iter::from_fn(|| from.next_entry().transpose());
        let members: Vec<(String, Json)> = members.collect::<Result<_, _>>()?;
        let mut seen = hashbrown::HashSet::new();
        if let Some((key, _)) = members.iter().find(|(key, _)| !seen.insert(key.clone())) {
            return Err(de::Error::custom(format_args!("the key {key:?} is repeated")));
        }
        Ok(Json::Object(members))
    }
}
