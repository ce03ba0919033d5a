//! A list of tool definitions, as OpenAI's API takes it or an MCP server gives it.
//!
//! Each tool is compiled on its own, since its references start at its own schema.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde_json::value::RawValue;

use super::json::checked;
use super::{Lowered, Options, lower};
use crate::problem::{Problem, ProblemKind, SchemaError};

/// One tool of a list.
pub(crate) struct Listed {
    pub name: String,
    pub lowered: Lowered,
    /// Where its definition is in the list.
    pub pointer: String,
}

type Members<'a> = BTreeMap<String, &'a RawValue>;

fn members(value: &RawValue) -> Members<'_> {
    serde_json::from_str(value.get()).unwrap_or_default()
}

/// Lowers each tool of an array, of `{"tools": [...]}`, of a JSON-RPC reply that holds one, or a
/// definition that stands alone.
pub(crate) fn lower_list(text: &str, options: &Options) -> Result<Vec<Listed>, SchemaError> {
    let mut list = checked(text).map_err(SchemaError::of_whole)?;
    let mut pointer = String::new();
    for key in ["result", "tools"] {
        let parent = members(list);
        if parent.get("nextCursor").is_some_and(|cursor| cursor.get() != "null") {
            let expected = "the whole list of tools, but `nextCursor` marks this as one page of \
                            it; request the other pages and pass all their `tools` as one array";
            let error = SchemaError::of_whole(ProblemKind::Malformed { expected });
            let pointer = format!("{pointer}/nextCursor");
            return Err(placed(&error, &pointer, options.path.as_deref()).into());
        }
        if let Some(inner) = parent.get(key) {
            (list, pointer) = (inner, format!("{pointer}/{key}"));
        }
    }
    let definitions = match serde_json::from_str::<Vec<&RawValue>>(list.get()) {
        Ok(items) => (0..).zip(items).map(|(at, it)| (format!("{pointer}/{at}"), it)).collect(),
        Err(_) => vec![(pointer, list)],
    };

    let (mut tools, mut problems, mut names) = (Vec::new(), Vec::new(), HashSet::new());
    for (pointer, definition) in definitions {
        match lower_tool(definition, options, &mut names) {
            Ok((name, lowered)) => tools.push(Listed { name, lowered, pointer }),
            Err(error) => problems.extend(placed(&error, &pointer, options.path.as_deref())),
        }
    }
    if problems.is_empty() { Ok(tools) } else { Err(problems.into()) }
}

fn lower_tool(
    definition: &RawValue,
    options: &Options,
    names: &mut HashSet<String>,
) -> Result<(String, Lowered), SchemaError> {
    let malformed = |expected| SchemaError::of_whole(ProblemKind::Malformed { expected });
    let outer = members(definition);
    let inner = outer.get("function").map(|it| members(it));
    let name = inner.as_ref().unwrap_or(&outer).get("name");
    let name = name.and_then(|it| serde_json::from_str::<String>(it.get()).ok());
    let name = name.filter(|it| !it.is_empty()).ok_or(malformed("a tool that has a `name`"))?;
    if !names.insert(name.clone()) {
        return Err(malformed("a tool whose `name` no earlier one has"));
    }
    // On its own, an object with these would be a schema, or not known to be a tool.
    let mut members = outer;
    members.insert("type".into(), serde_json::from_str("\"function\"").expect("it is JSON"));
    let text = serde_json::to_string(&members).expect("its keys are strings");
    Ok((name, lower(&text, options)?))
}

/// A tool's problems, with their places in the list that is in `file`.
pub(crate) fn placed(error: &SchemaError, pointer: &str, file: Option<&Path>) -> Vec<Problem> {
    let file = file.map(|it| it.display().to_string());
    let place = |problem: &Problem| match problem.file.is_none() || problem.file == file {
        true => Problem {
            file: file.clone(),
            pointer: format!("{pointer}{}", problem.pointer),
            ..problem.clone()
        },
        false => problem.clone(),
    };
    error.problems().iter().map(place).collect()
}
