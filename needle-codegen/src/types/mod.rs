//! The normal form as Rust types.
//!
//! [`plan`] gives each set of shapes a type of the [`model`], [`cycles`] makes the recursive ones
//! finite, and [`code`] writes them. A type reads exactly the instances of its shapes: through its
//! own structure and rules where those say it all, and else after a check against the machine.

mod code;
mod cycles;
mod import;
mod model;
pub(crate) mod names;
mod plan;

use std::path::{Path, PathBuf};

use needle_runtime::Grammar;
use needle_runtime::internal::{self as rt, Machine};

pub(crate) use code::{Surroundings, ident};
pub use import::import_schema;
pub use model::Untyped;

use crate::Compiler;
use crate::form::ValueId;
use crate::problem::SchemaError;
use crate::schema::{Listed, Lowered, lower_list, placed};
use model::Plan;
use names::Scope;

/// A schema file in normal form.
pub(crate) struct Source {
    path: PathBuf,
    /// Where it is in a list of tools.
    pointer: String,
    lowered: Lowered,
}

/// A schema with its types and its machine.
pub(crate) struct Types {
    plan: Plan,
    machine: Machine,
    schema_json: String,
    effect: rt::Effect,
    pub grammar: Grammar,
    /// What the schema says that has no effect.
    pub notes: Vec<String>,
}

impl Source {
    pub fn read(path: &Path, compiler: &Compiler) -> Result<Self, SchemaError> {
        Ok(Self { path: path.into(), pointer: String::new(), lowered: compiler.lower_file(path)? })
    }

    /// Each tool of a list, and its name.
    pub fn read_list(path: &Path, compiler: &Compiler) -> Result<Vec<(String, Self)>, SchemaError> {
        let tools = compiler.read(path, lower_list)?.into_iter();
        Ok(tools
            .map(|Listed { name, lowered, pointer }| {
                (name, Self { path: path.into(), pointer, lowered })
            })
            .collect())
    }

    /// The schema's file and the neighbours that it refers to.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path].into_iter().chain(&self.lowered.files)
    }

    /// What the root type is called after: the title, else the file.
    pub fn title(&self) -> String {
        let form = &self.lowered.form;
        let file = self.path.file_name().unwrap_or_default().to_string_lossy();
        let stem = file.strip_suffix(".json").unwrap_or(&file);
        let stem = stem.strip_suffix(".schema").unwrap_or(stem);
        let title = form[form.root].about.name.as_deref().filter(|it| !it.trim().is_empty());
        title.unwrap_or(stem).to_owned()
    }

    /// `root` is a name that `scope` has given out. The other types take theirs from it now.
    pub fn into_types(
        self,
        root: String,
        scope: &mut Scope,
        compiler: &Compiler,
    ) -> Result<Types, SchemaError> {
        let Lowered { mut form, shape_abouts, origins, mut notes, schema_json, effect, .. } =
            self.lowered;
        let build = || {
            let mut plan =
                plan::plan(&mut form, &shape_abouts, root, scope).map_err(SchemaError::of_whole)?;
            let machine = origins.machine(&form)?;
            let grammar = compiler.grammar(machine.clone(), &form, &origins)?;
            cycles::add_boxes(&mut plan);
            cycles::drop_endless_defaults(&mut plan);
            for value in drop_invalid_defaults(&mut plan, &grammar, form.root) {
                let (file, pointer) = (self.path.display(), &form[value].about.pointer);
                notes
                    .push(format!("{file}#{pointer}: the default is not valid, so it is not used"));
            }
            Ok(Types { plan, machine, schema_json, effect, grammar, notes })
        };
        build().map_err(|error| placed(&error, &self.pointer, Some(&self.path)).into())
    }
}

/// Where the types of the schema at `path` hold a `Json` though the schema constrains the value.
pub fn untyped(path: &Path, compiler: &Compiler) -> Result<Untyped, SchemaError> {
    let source = Source::read(path, compiler)?;
    Ok(source.into_types("Root".into(), &mut Scope::of_types(), compiler)?.plan.untyped)
}

/// JSON Schema lets a default break its own schema. Linking narrows numbers to what their types
/// hold, so a default that the linked machine takes is one that reads.
fn drop_invalid_defaults(plan: &mut Plan, grammar: &Grammar, root: ValueId) -> Vec<ValueId> {
    let mut dropped = Vec::new();
    let (linked, linked_root) = grammar.link();
    for field in plan.items.iter_mut().flat_map(model::Item::fields_mut) {
        let invalid = field.default.take_if(|default| {
            let value = rt::ValueId(linked_root.0 - root.0 + default.value.0);
            rt::validate(&linked, value, &default.json).is_err()
        });
        // `"default": null` is how many generators say that a field is optional.
        dropped.extend(invalid.filter(|it| it.json != "null").map(|default| default.value));
    }
    dropped
}
