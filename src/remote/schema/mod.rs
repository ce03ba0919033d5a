//! Prepares a schema for a request. No step changes which values are valid.

mod definitions;
mod strict;

use crate::Json;
pub(crate) use definitions::remove_unused_definitions;

/// Returns the members that carry `schema` in a request: the schema under `key`, then
/// `"strict": true` if OpenAI's strict mode accepts it.
pub(crate) fn build_schema_members(key: &str, schema: &Json) -> Vec<(String, Json)> {
    let schema = remove_unused_definitions(schema);
    match strict::convert_to_strict(&schema) {
        Some(schema) => vec![(key.into(), schema), ("strict".into(), Json::Bool(true))],
        None => vec![(key.into(), schema)],
    }
}
