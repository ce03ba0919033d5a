//! JSON Schema text to the normal form.
//!
//! [`documents`] loads texts and resolves references, [`read`] turns keywords into a [`graph`] of
//! boolean formulas, [`solve`] expands a conjunction of those into a union of shapes, [`emit`] does
//! so for every place of a document, and [`prune`] removes what has no instance. Each step is exact
//! or reports a [`Problem`].

mod definition;
mod documents;
mod emit;
mod graph;
mod json;
mod list;
mod origins;
mod prune;
mod read;
mod solve;
#[cfg(test)]
mod tests;
mod tool;
mod unevaluated;

use std::collections::HashSet;
use std::path::PathBuf;

use needle_runtime::internal::Effect;

use crate::form::{About, Form};
use crate::problem::Problem;
use documents::Documents;
pub(crate) use list::{Listed, lower_list, placed};
pub(crate) use {documents::read_file, origins::Origins, solve::strings::membership};

/// How to read a schema.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub assert_formats: bool,
    /// The URI and the text of each document that the schema may refer to.
    pub documents: Vec<(String, String)>,
    /// The schema's file, whose neighbours it may refer to. Without one no file is read.
    pub path: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { assert_formats: true, documents: Vec::new(), path: None }
    }
}

/// A schema in normal form.
#[derive(Clone, Debug)]
pub(crate) struct Lowered {
    pub form: Form,
    /// For each shape, the definition or the branch of a union that it came from.
    pub shape_abouts: Vec<About>,
    pub origins: Origins,
    /// What the schema says that has no effect, such as unknown formats.
    pub notes: Vec<String>,
    /// The neighbouring files that were read.
    pub files: Vec<PathBuf>,
    /// The schema as compact JSON, out of its tool definition, with the documents that it uses.
    pub schema_json: String,
    /// What the tool definition around the schema declares.
    pub effect: Effect,
}

/// Lowers a schema or a tool definition, or lists everything that stands in the way.
pub(crate) fn lower(text: &str, options: &Options) -> Result<Lowered, Vec<Problem>> {
    let mut documents = Documents::new(text, options)?;
    // Only reading shows which other documents matter, so it starts again when it finds some.
    let reading = loop {
        let reading = read::read(&documents, options.assert_formats);
        if reading.wanted.is_empty() {
            break reading;
        }
        documents.load(reading.wanted);
    };
    let read::Reading { mut graph, root, mut problems, notes, links, .. } = reading;

    let emitted = graph
        .check_depth()
        .and_then(|()| unevaluated::rewrite(&mut graph))
        .map_err(|problem| vec![problem])
        .and_then(|()| emit::emit(&graph, root));
    let mut emitted = match emitted {
        Ok(emitted) => emitted,
        Err(more) => return Err(distinct([problems, more].concat())),
    };
    problems.append(&mut emitted.problems);
    let prune::Pruned { mut form, shape_abouts, schemas, problems: unsatisfiable } =
        prune::prune(&graph, emitted);
    let origins = Origins::new(&graph, &schemas);
    add_unrelated(&mut problems, unsatisfiable);
    if !problems.is_empty() {
        add_unrelated(&mut problems, origins.problems(form));
        return Err(distinct(problems));
    }

    let about = &mut form.values[form.root.0 as usize].about;
    about.name = documents.tool.name.clone().or(about.name.take());
    about.description = documents.tool.description.clone().or(about.description.take());
    let schema_json = documents.bundle(&links);
    let effect = documents.tool.effect;
    Ok(Lowered { form, shape_abouts, origins, notes, files: documents.files, schema_json, effect })
}

/// Adds the problems of a later step, except for schemas that hold an earlier problem: that step
/// saw those with a part missing.
fn add_unrelated(problems: &mut Vec<Problem>, mut later: Vec<Problem>) {
    let mut damaged = HashSet::new();
    for Problem { file, pointer, .. } in problems.iter() {
        let ends = pointer.match_indices('/').map(|(end, _)| end).chain([pointer.len()]);
        damaged.extend(ends.map(|end| (file, &pointer[..end])));
    }
    later.retain(|Problem { file, pointer, keyword, .. }| {
        let schema = pointer.strip_suffix(&format!("/{keyword}")).unwrap_or(pointer);
        !damaged.contains(&(file, schema))
    });
    problems.extend(later);
}

fn distinct(mut problems: Vec<Problem>) -> Vec<Problem> {
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert(problem.to_string()));
    problems
}
