//! What a model is told of a tool, and sets of tools whose calls read as one type.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use super::{ToolCall, ToolError};
use crate::internal::{Effect, Signature, signatures};
use crate::{BindError, Constraint, Grammar, Json, NeedleTool, ReadError, Spacing, Vocab};

/// A tool's name, its description and the grammar of its arguments. Cloning it is cheap.
#[derive(Clone)]
pub struct Tool(Arc<Inner>);

struct Inner {
    signature: Signature,
    schema: Json,
    /// For the last vocab. A tool that is never called is never bound.
    bound: Mutex<Option<Constraint>>,
}

impl Tool {
    fn new(signature: Signature) -> Tool {
        // A schema can nest too deep to be read back. The model is then told of no argument.
        let schema = Json::from_json(&signature.schema).unwrap_or_default();
        Tool(Arc::new(Inner { signature, schema, bound: Mutex::default() }))
    }

    /// What the model calls it.
    pub fn name(&self) -> &str {
        &self.0.signature.name
    }

    /// What it does. It may be empty.
    pub fn description(&self) -> &str {
        &self.0.signature.description
    }

    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> &Json {
        &self.0.schema
    }

    /// The grammar of its arguments.
    pub fn grammar(&self) -> &Grammar {
        &self.0.signature.grammar
    }

    /// Whether its calls wait for confirmation.
    pub fn is_destructive(&self) -> bool {
        self.get_effect() == Effect::Destructive
    }

    pub(super) fn get_effect(&self) -> Effect {
        self.0.signature.effect
    }

    /// Its definition, as OpenAI's API takes it.
    pub fn definition(&self) -> Json {
        let function = [
            ("name".into(), self.name().into()),
            ("description".into(), self.description().into()),
            ("parameters".into(), self.schema().clone()),
        ];
        let function = Json::Object(function.into());
        Json::Object([("type".into(), "function".into()), ("function".into(), function)].into())
    }

    pub(super) fn allows(&self, arguments: &Json) -> bool {
        self.grammar().validate(&arguments.to_string()).is_ok()
    }

    pub(super) fn bind(&self, vocab: &Vocab) -> Result<Constraint, BindError> {
        let mut bound = self.0.bound.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(constraint) = bound.as_ref().filter(|it| it.check_vocab(vocab).is_ok()) {
            return Ok(constraint.clone());
        }
        let policy = self.grammar().policy().spacing(Spacing::Spaced);
        Ok(bound.insert(self.grammar().bind_with(vocab, policy)?).clone())
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Tool").field(&self.name()).finish()
    }
}

/// Some tools, whose calls read as a `T`.
pub struct Tools<T = ToolCall> {
    pub(super) list: Vec<Tool>,
    pub(super) read: fn(&ToolCall) -> Result<T, ReadError>,
}

impl<T: NeedleTool> Tools<T> {
    /// A struct as one tool, or an enum as a tool for each variant. Names are as serde has them.
    ///
    /// # Errors
    ///
    /// If the arguments of one would not be an object, as with a tuple variant.
    pub fn of() -> Result<Tools<T>, ToolError> {
        let signatures = signatures::<T>().map_err(ToolError::NotArguments)?;
        Ok(Tools { list: signatures.into_iter().map(Tool::new).collect(), read: ToolCall::read })
    }
}

#[cfg(feature = "compile")]
impl Tools {
    /// Compiles tool definitions in OpenAI's or MCP's form: an array of them, `{"tools": [...]}`,
    /// the JSON-RPC reply to `tools/list`, or one alone.
    ///
    /// # Errors
    ///
    /// What is wrong with the definitions, and where. A reply with a `nextCursor` is an error, since
    /// it is only one page of the list.
    pub fn compile(list: &str) -> Result<Tools, crate::SchemaError> {
        Tools::compile_with(&crate::Compiler::new(), list)
    }

    /// The same, with a compiler's options.
    ///
    /// # Errors
    ///
    /// As for [`compile`](Self::compile).
    pub fn compile_with(
        compiler: &crate::Compiler,
        list: &str,
    ) -> Result<Tools, crate::SchemaError> {
        let list = compiler.compile_tools(list)?.into_iter().map(Tool::new).collect();
        Ok(Tools { list, read: |call| Ok(call.clone()) })
    }
}

impl<T> Tools<T> {
    /// Each tool, in the order of its declaration.
    pub fn list(&self) -> &[Tool] {
        &self.list
    }
}

impl<T> Clone for Tools<T> {
    fn clone(&self) -> Self {
        Tools { list: self.list.clone(), read: self.read }
    }
}

impl<T> fmt::Debug for Tools<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(&self.list).finish()
    }
}
