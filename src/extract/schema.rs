//! [`Schema`]: what to extract, ready for many texts.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use crate::extract::prompt::Outline;
use crate::{BindError, Constraint, Grammar, Json, NeedleTool, ReadError, Spacing, Vocab};
#[cfg(feature = "compile")]
use crate::{Compiled, Compiler, SchemaError};

/// What to extract: a type, or a schema that is known only at run time, with any examples.
///
/// ```
/// # #[derive(needle::NeedleTool)]
/// # struct Contact { name: String }
/// let schema = needle::Schema::<Contact>::of()
///     .example("Ask for Mr Li at the desk.", r#"{"name": "Mr Li"}"#)?;
/// # Ok::<(), needle::ReadError>(())
/// ```
pub struct Schema<T = Json> {
    pub(super) plan: Plan,
    value: PhantomData<fn() -> T>,
}

/// A schema without its type.
#[derive(Clone)]
pub(crate) struct Plan {
    pub grammar: Grammar,
    pub outline: Outline,
    /// Each text, and its answer.
    pub examples: Vec<(String, Json)>,
    pub schema: Arc<Json>,
    /// Reads an answer as the type, which may refuse more than its grammar does.
    #[cfg(feature = "remote")]
    pub check: fn(&str) -> Result<(), ReadError>,
    baked: Option<&'static Constraint>,
    /// For the last vocab, where it was not narrowed to a source.
    bound: Arc<Mutex<Option<Constraint>>>,
}

#[cfg(feature = "compile")]
impl Schema {
    /// Compiles a JSON Schema or a tool definition. For a file or other options, convert what a
    /// [`Compiler`] gives: `Schema::from(compiler.compile_file(path)?)`.
    ///
    /// # Errors
    ///
    /// As for [`Compiler::compile`].
    pub fn compile(schema: &str) -> Result<Schema, SchemaError> {
        Compiler::new().compile_text(schema).map(Schema::from)
    }
}

#[cfg(feature = "compile")]
impl From<Compiled> for Schema {
    fn from(compiled: Compiled) -> Schema {
        Schema::from_parts(compiled.grammar, &compiled.schema_json, None)
    }
}

impl<T: NeedleTool> Schema<T> {
    /// The schema of a type.
    pub fn of() -> Schema<T> {
        Schema::from_parts(T::grammar(), &T::schema_json(), T::baked())
    }

    fn from_parts(grammar: Grammar, schema_json: &str, baked: Option<&'static Constraint>) -> Self {
        // A schema can nest too deep to be read back. The model is then told of no field.
        let schema = Json::from_json(schema_json).unwrap_or_default();
        // Models have seen far more `", "` and `": "` than compact JSON, and answer better.
        let policy = grammar.policy().spacing(Spacing::Spaced);
        let (grammar, outline) = (grammar.with_policy(policy), Outline::new(&schema));
        let plan = Plan {
            grammar,
            outline,
            examples: Vec::new(),
            schema: Arc::new(schema),
            #[cfg(feature = "remote")]
            check: |json| T::from_json(json).map(drop),
            baked,
            bound: Arc::default(),
        };
        Schema { plan, value: PhantomData }
    }

    /// Adds a text and its right answer, which the model is shown before each text.
    ///
    /// # Errors
    ///
    /// If the answer is not valid.
    pub fn example(mut self, text: &str, json: &str) -> Result<Schema<T>, ReadError> {
        self.plan.grammar.validate(json)?;
        self.plan.examples.push((text.into(), Json::from_json(json)?));
        Ok(self)
    }
}

impl Plan {
    pub fn bind(&self, vocab: &Vocab) -> Result<Constraint, BindError> {
        let fits = |constraint: &&Constraint| constraint.check_vocab(vocab).is_ok();
        let mut bound = self.bound.lock().unwrap_or_else(PoisonError::into_inner);
        let constraint = match (bound.as_ref().filter(fits), self.baked.filter(fits)) {
            (Some(bound), _) => bound.clone(),
            (_, Some(baked)) => baked.with_spacing(Spacing::Spaced)?,
            _ => self.grammar.bind(vocab)?,
        };
        Ok(bound.insert(constraint).clone())
    }
}

/// JSON with the spacing that answers have, and each string as `show` gives it.
pub(crate) fn spaced(json: &Json, show: &dyn Fn(&str) -> String) -> String {
    match json {
        Json::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|item| spaced(item, show))).join(", "))
        }
        Json::Object(members) => {
            let member = |(key, value): &(String, _)| {
                format!("{}: {}", Json::from(key.as_str()), spaced(value, show))
            };
            format!("{{{}}}", Vec::from_iter(members.iter().map(member)).join(", "))
        }
        Json::String(text) => Json::String(show(text)).to_string(),
        scalar => scalar.to_string(),
    }
}

impl<T> Clone for Schema<T> {
    fn clone(&self) -> Self {
        Schema { plan: self.plan.clone(), value: PhantomData }
    }
}

impl<T> fmt::Debug for Schema<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Schema").field("outline", &self.plan.outline).finish_non_exhaustive()
    }
}
