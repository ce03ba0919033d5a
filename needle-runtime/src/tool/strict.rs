//! Rewrites a schema into the subset that OpenAI's strict mode takes.
//!
//! Every object is closed and requires all of its keys, so an `Option` is written as `null`. What
//! the subset cannot say of a string, a number or a set is left to `from_json`.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::read::Json;

/// Why a type has no schema for strict mode.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StrictSchemaError {
    /// The type is not always one kind of object.
    #[error("strict mode needs a struct at the root; make this type a field of one")]
    Root,
    /// The type holds a map, a tuple or an untyped value.
    #[error("strict mode has no maps, tuples or untyped values, as at #{pointer}; use a struct")]
    Unsupported {
        /// Where it is in the type's ordinary schema.
        pointer: String,
    },
}

const KEPT: [&str; 14] = [
    "$ref",
    "title",
    "description",
    "type",
    "enum",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
    "format",
];
const FORMATS: [&str; 9] =
    ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

pub(super) fn document(schema: &str) -> Result<String, StrictSchemaError> {
    let mut root = <Json as super::NeedleTool>::from_json(schema).unwrap_or_default();
    // A recursive root is a reference, where an object must stand.
    if let Some(Json::String(reference)) = root.get("$ref")
        && let Some(Json::Object(own)) =
            root.get("$defs").and_then(|it| it.get(reference.rsplit('/').next()?))
        && let Json::Object(around) = &root
    {
        let is_kept = |(keyword, _): &&(String, Json)| {
            keyword != "$ref" && own.iter().all(|it| it.0 != *keyword)
        };
        root = Json::Object(own.iter().chain(around.iter().filter(is_kept)).cloned().collect());
    }
    if root.get("type") != Some(&"object".into()) {
        return Err(StrictSchemaError::Root);
    }
    Ok(strict(&root, "")?.to_string())
}

fn strict(schema: &Json, pointer: &str) -> Result<Json, StrictSchemaError> {
    let unsupported = || StrictSchemaError::Unsupported { pointer: pointer.into() };
    let is_typed = ["type", "anyOf", "$ref"].iter().any(|keyword| schema.get(keyword).is_some());
    let (Json::Object(keywords), true) = (schema, is_typed) else { return Err(unsupported()) };
    let mut kept = Vec::new();
    for (keyword, value) in keywords {
        let below = |step: &str| {
            format!("{pointer}/{keyword}/{}", step.replace('~', "~0").replace('/', "~1"))
        };
        let value = match (keyword.as_str(), value) {
            ("prefixItems" | "additionalProperties", Json::Array(_) | Json::Object(_)) => {
                return Err(unsupported());
            }
            ("items", item) => strict(item, &format!("{pointer}/items"))?,
            ("anyOf", Json::Array(forms)) => {
                let forms =
                    forms.iter().enumerate().map(|(at, it)| strict(it, &below(&at.to_string())));
                Json::Array(forms.collect::<Result<_, _>>()?)
            }
            ("properties" | "$defs", Json::Object(named)) => {
                let named =
                    named.iter().map(|(key, it)| Ok((key.clone(), strict(it, &below(key))?)));
                Json::Object(named.collect::<Result<_, _>>()?)
            }
            ("format", Json::String(name)) if !FORMATS.contains(&name.as_str()) => continue,
            // Nothing may stand beside a reference.
            ("description", _) if schema.get("$ref").is_some() => continue,
            (keyword, _) if KEPT.contains(&keyword) => value.clone(),
            _ => continue,
        };
        kept.push((keyword.clone(), value));
    }
    if let Some(Json::Object(properties)) = schema.get("properties") {
        let keys = properties.iter().map(|(key, _)| key.as_str().into());
        kept.push(("required".into(), Json::Array(keys.collect())));
        kept.push(("additionalProperties".into(), Json::Bool(false)));
    }
    Ok(Json::Object(kept))
}
