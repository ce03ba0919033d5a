//! A type as tools that a model can call: a struct is one, and an enum has one for each variant.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::derived::describe;
use super::schema::document_of;
use super::{Effect, Layout, NeedleTool, Struct, Tagging};
use crate::grammar::Grammar;
use crate::read::{Json, ReadError};

/// What a model is told of a tool, and the grammar of its arguments.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Signature {
    pub name: String,
    pub description: String,
    /// The JSON Schema of the arguments.
    pub schema: String,
    pub grammar: Grammar,
    pub effect: Effect,
}

/// The nested enums that are searched for a destructive type. The bound ends the search of a recursive one.
const MAX_ENUM_DEPTH: u8 = 4;

static NO_ARGUMENTS: Layout =
    Layout::Struct(Struct { tag: None, fields: &[], flattened: &[], closed: true });

/// The tools of `T`, or the name of a part of it whose JSON is not an object of arguments.
#[doc(hidden)]
pub fn signatures<T: NeedleTool>() -> Result<Vec<Signature>, String> {
    let Layout::Enum(body) = T::LAYOUT else {
        let path = core::any::type_name::<T>().split('<').next().unwrap_or_default();
        let own = path.rsplit("::").next().unwrap_or_default();
        return Ok([signature(
            None,
            own,
            T::schema_json(),
            T::grammar(),
            T::get_effect(None, MAX_ENUM_DEPTH),
        )?]
        .into());
    };
    if let Some(untagged) = body.variants.get(body.tagged) {
        return Err(untagged.name.into());
    }
    // The variant for unknown names is one that no model should call.
    let variants = body.variants.iter().enumerate().filter(|(at, _)| Some(*at) != body.other);
    let signatures = variants.map(|(index, variant)| {
        let content = if variant.is_unit() { &NO_ARGUMENTS } else { variant.content };
        let schema = document_of(&|it| describe(it, content, variant.description), None);
        let (grammar, effect) =
            (Grammar::from_layout(content), T::get_effect(Some(index), MAX_ENUM_DEPTH));
        signature(Some(variant.name), variant.name, schema, grammar, effect)
    });
    signatures.collect()
}

/// With no `name`, the tool has its schema's title, or else `fallback`.
fn signature(
    name: Option<&str>,
    fallback: &str,
    schema: String,
    grammar: Grammar,
    effect: Effect,
) -> Result<Signature, String> {
    fn text<'a>(schema: &'a Json, key: &str) -> Option<&'a str> {
        if let Json::String(text) = schema.get(key)? { Some(text) } else { None }
    }
    let root = Json::from_json(&schema).unwrap_or_default();
    // A type that holds itself is described under `$defs`.
    let key = text(&root, "$ref").and_then(|it| it.strip_prefix("#/$defs/"));
    let body = key.and_then(|key| root.get("$defs")?.get(key)).unwrap_or(&root);
    let name = name.or(text(&root, "title")).unwrap_or(fallback).to_string();
    let forms = match body.get("anyOf") {
        Some(Json::Array(forms)) => &forms[..],
        _ => core::slice::from_ref(body),
    };
    if forms.iter().any(|form| form.get("type").is_some_and(|it| *it != "object".into())) {
        return Err(name);
    }
    let description = text(&root, "description").or(text(body, "description"));
    Ok(Signature {
        name,
        description: description.unwrap_or_default().into(),
        schema,
        grammar,
        effect,
    })
}

/// Reads a call of one of the tools of `T`.
#[doc(hidden)]
pub fn read_call<T: NeedleTool>(name: &str, arguments: &Json) -> Result<T, ReadError> {
    let Layout::Enum(body) = T::LAYOUT else { return T::from_json(&arguments.to_string()) };
    let is_unit = body.variants.iter().any(|it| it.name == name && it.is_unit());
    let tag = |key: &str| (key.to_string(), Json::from(name));
    let value = match (body.tagging, arguments) {
        (Tagging::External, _) if is_unit => name.into(),
        (Tagging::External, _) => Json::Object([(name.into(), arguments.clone())].into()),
        (Tagging::Internal(key), Json::Object(members)) => {
            Json::Object([tag(key)].into_iter().chain(members.iter().cloned()).collect())
        }
        (Tagging::Internal(_), _) => arguments.clone(),
        (Tagging::Adjacent([key, content]), _) => {
            let content = (!is_unit).then(|| (content.to_string(), arguments.clone()));
            Json::Object([tag(key)].into_iter().chain(content).collect())
        }
    };
    T::from_json(&value.to_string())
}
