//! Files with one JSON value on each line.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

/// Returns the value on each line of the file at `path`.
pub fn read_lines(path: &Path) -> Result<Vec<Value>> {
    let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

/// Returns the items of `list`, or none if it is not an array.
pub fn get_items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
