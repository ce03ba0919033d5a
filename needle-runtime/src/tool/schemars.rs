//! A derived type's schema, as schemars wants it.

use alloc::format;

use schemars::SchemaGenerator;

use super::collections::to_value;
use super::{NeedleTool, schema};

/// The body of `JsonSchema::json_schema`. The types that `T` shares go among the generator's
/// definitions, under keys that start with `name` and that it does not have yet.
pub fn json_schema<T: NeedleTool>(name: &str, generator: &mut SchemaGenerator) -> schemars::Schema {
    let mut stem = format!("{}_", schema::plain_key(name));
    while generator.definitions().keys().any(|key| key.starts_with(&stem)) {
        stem.push('_');
    }
    let path = generator.settings().definitions_path.trim_start_matches('#').trim_end_matches('/');
    let (root, shared) = schema::parts::<T>(&format!("#{path}/{stem}"));
    let convert = |json| to_value(json).unwrap_or(true.into());
    let shared = shared.into_iter().map(|(key, json)| (format!("{stem}{key}"), convert(json)));
    generator.definitions_mut().extend(shared);
    convert(root).try_into().unwrap_or_default()
}
