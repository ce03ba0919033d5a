//! Compiles JSON Schema at run time.

use std::path::Path;

use needle_runtime::internal::{Machine, Signature, ValueId};
use needle_runtime::{BindError, Grammar, Policy, Spacing};

use crate::form::Form;
use crate::problem::{ProblemKind, SchemaError};
use crate::schema::{self, Listed, Lowered, Options, Origins};

/// Turns JSON Schema into a [`Grammar`], for schemas that are not known at build time.
///
/// ```
/// let grammar = needle_codegen::Compiler::new().compile(r#"{"enum": ["yes", "no"]}"#)?;
/// # Ok::<(), needle_codegen::SchemaError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    pub(crate) policy: Policy,
    options: Options,
}

/// A schema's grammar, with what else compiling has learnt of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// What [`Compiler::compile`] gives.
    pub grammar: Grammar,
    /// The schema as one compact document, for prompts and hosted APIs. It is out of any tool
    /// definition, holds the documents that it uses, and refers to them by JSON pointers.
    pub schema_json: String,
    /// What the schema says that has no effect, such as unknown formats.
    pub notes: Vec<String>,
}

impl Compiler {
    /// Keys in declared order, none that the schema does not ask for, and formats asserted.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets an object's keys come in any order.
    #[must_use]
    pub fn any_order(self, any_order: bool) -> Self {
        Self { policy: self.policy.any_order(any_order), ..self }
    }

    /// Allows undeclared keys wherever the schema does not forbid them.
    #[must_use]
    pub fn extra_keys(self, extra_keys: bool) -> Self {
        Self { policy: self.policy.extra_keys(extra_keys), ..self }
    }

    /// Sets where spaces go.
    #[must_use]
    pub fn spacing(self, spacing: Spacing) -> Self {
        Self { policy: self.policy.spacing(spacing), ..self }
    }

    /// With `false`, `format` only annotates.
    #[must_use]
    pub fn assert_formats(mut self, assert_formats: bool) -> Self {
        self.options.assert_formats = assert_formats;
        self
    }

    /// Registers a schema that others may refer to by `uri`. Nothing is ever fetched.
    #[must_use]
    pub fn document(mut self, uri: &str, text: &str) -> Self {
        self.options.documents.push((uri.into(), text.into()));
        self
    }

    /// Compiles a schema or a tool definition. It reads no file.
    ///
    /// # Errors
    ///
    /// Everything that is malformed, unresolved, unsatisfiable or not enforceable, with its place.
    pub fn compile(&self, schema: &str) -> Result<Grammar, SchemaError> {
        self.build(&schema::lower(schema, &self.options)?)
    }

    /// As [`compile`](Self::compile), with the notes and the schema's JSON.
    ///
    /// # Errors
    ///
    /// Likewise.
    pub fn compile_text(&self, schema: &str) -> Result<Compiled, SchemaError> {
        self.compiled(schema::lower(schema, &self.options)?)
    }

    /// As [`compile_text`](Self::compile_text) for a file, which may refer to the files beside it.
    ///
    /// # Errors
    ///
    /// Likewise, or if the file cannot be read.
    pub fn compile_file(&self, path: impl AsRef<Path>) -> Result<Compiled, SchemaError> {
        self.read(path.as_ref(), |text, options| self.compiled(schema::lower(text, options)?))
    }

    /// What `needle::Tools::compile_with` calls.
    #[doc(hidden)]
    pub fn compile_tools(&self, list: &str) -> Result<Vec<Signature>, SchemaError> {
        let tools = schema::lower_list(list, &self.options)?.into_iter();
        let signatures = tools.map(|Listed { name, lowered, pointer }| {
            let grammar = self.build(&lowered).map_err(|it| schema::placed(&it, &pointer, None))?;
            let Lowered { form, schema_json: schema, effect, .. } = lowered;
            let description = form[form.root].about.description.clone().unwrap_or_default();
            Ok(Signature { name, description, schema, grammar, effect })
        });
        signatures.collect()
    }

    pub(crate) fn lower_file(&self, path: &Path) -> Result<Lowered, SchemaError> {
        self.read(path, |text, options| Ok(schema::lower(text, options)?))
    }

    pub(crate) fn read<T>(
        &self,
        path: &Path,
        lower: impl FnOnce(&str, &Options) -> Result<T, SchemaError>,
    ) -> Result<T, SchemaError> {
        let options = Options { path: Some(path.into()), ..self.options.clone() };
        schema::read_file(path)
            .map_err(|error| SchemaError::of_whole(ProblemKind::Unreadable(error.to_string())))
            .and_then(|text| lower(&text, &options))
            .map_err(|error| error.in_file(path))
    }

    fn compiled(&self, lowered: Lowered) -> Result<Compiled, SchemaError> {
        let grammar = self.build(&lowered)?;
        Ok(Compiled { grammar, schema_json: lowered.schema_json, notes: lowered.notes })
    }

    fn build(&self, Lowered { form, origins, .. }: &Lowered) -> Result<Grammar, SchemaError> {
        self.grammar(origins.machine(form)?, form, origins)
    }

    /// Reports now what binding would report for every vocabulary.
    pub(crate) fn grammar(
        &self,
        machine: Machine,
        form: &Form,
        origins: &Origins,
    ) -> Result<Grammar, SchemaError> {
        let grammar = Grammar::from_machine(machine, ValueId(form.root.0)).with_policy(self.policy);
        let kind = match grammar.check() {
            Ok(()) => return Ok(grammar),
            Err(error @ BindError::NoValue) => ProblemKind::Unsatisfiable(error.to_string()),
            Err(error @ BindError::TooLong) => {
                let kind = ProblemKind::Unsupported(error.to_string());
                match origins.at_greatest_count(form, kind.clone()) {
                    Some(problem) => return Err(vec![problem].into()),
                    None => kind,
                }
            }
            Err(error) => ProblemKind::Unsupported(error.to_string()),
        };
        Err(SchemaError::of_whole(kind))
    }
}
