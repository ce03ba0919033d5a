//! Where the values of a form are stated, for the problems that its machine meets.

use needle_runtime::internal::Machine;

use super::graph::{Graph, Literal};
use crate::automaton;
use crate::form::{Form, Shape};
use crate::problem::{Problem, ProblemKind};

/// A smaller count is not what makes an instance too long.
const LARGE_COUNT: u32 = 100;

/// For each value, the file and the pointer of the schema that its references lead to.
#[derive(Clone, Debug)]
pub(crate) struct Origins(Vec<(Option<String>, String)>);

impl Origins {
    pub(super) fn new(graph: &Graph, schemas: &[Literal]) -> Self {
        let origins = schemas.iter().map(|&schema| {
            let site = &graph.sites[graph[graph.aliases(schema).last().unwrap_or(schema)].site];
            (graph.files[site.document].clone(), site.about.pointer.clone())
        });
        Self(origins.collect())
    }

    /// The machine of the form, or its problems, each in its own file.
    pub fn machine(&self, form: &Form) -> Result<Machine, Vec<Problem>> {
        automaton::build(form).map_err(|_| self.problems(form.clone()))
    }

    /// Puts a problem with the length of an instance at the greatest `minLength` or `minItems`.
    pub fn at_greatest_count(&self, form: &Form, kind: ProblemKind) -> Option<Problem> {
        let counts = form.values.iter().zip(&self.0).flat_map(|(value, origin)| {
            value.shapes.iter().filter_map(move |&shape| match &form[shape] {
                Shape::String(string) => Some((string.min_length, "minLength", origin)),
                Shape::Array(array) => Some((array.min_items, "minItems", origin)),
                _ => None,
            })
        });
        let (_, keyword, (file, pointer)) = counts.max().filter(|it| it.0 >= LARGE_COUNT)?;
        let pointer = format!("{pointer}/{keyword}");
        Some(Problem { file: file.clone(), pointer, keyword: keyword.into(), kind })
    }

    /// The automaton knows a value by its pointer alone, so the value's index stands in for that.
    pub(super) fn problems(&self, mut form: Form) -> Vec<Problem> {
        for (index, value) in form.values.iter_mut().enumerate().take(self.0.len()) {
            value.about.pointer = index.to_string();
        }
        let mut problems = automaton::build(&form).err().unwrap_or_default();
        for problem in &mut problems {
            let end = problem.pointer.find('/').unwrap_or(problem.pointer.len());
            if let Ok(index) = problem.pointer[..end].parse::<usize>() {
                let (file, pointer) = &self.0[index];
                problem.file.clone_from(file);
                problem.pointer.replace_range(..end, pointer);
            }
        }
        super::distinct(problems)
    }
}
