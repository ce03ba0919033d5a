//! [`Toolbox`]: tools, what executes each, and the state that they share.

use std::any::Any;
use std::collections::HashMap;
use std::fmt;
use std::future::ready;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;

use super::{Function, IntoOutput, Output, Running, Tool, ToolCall, ToolError, Tools};

type Handler<S> = Box<dyn for<'a> FnMut(&'a mut S, &ToolCall) -> Running<'a> + Send>;

/// The tools of an [`Agent`](super::Agent), and a state `S` that they may work on.
///
/// ```
/// use needle::{NeedleTool, Toolbox, Tools};
///
/// /// Adds an item to the shopping list.
/// #[needle::tool]
/// fn add_item(#[needle(state)] list: &mut Vec<String>, item: String) {
///     list.push(item);
/// }
///
/// #[derive(NeedleTool)]
/// enum Review {
///     /// Counts the items on the shopping list.
///     Count,
/// }
///
/// let toolbox = Toolbox::with_state(Vec::new())
///     .function::<add_item>()
///     .handle(Tools::of()?, |list, Review::Count| list.len());
/// # Ok::<(), needle::Error>(())
/// ```
#[must_use]
pub struct Toolbox<S = ()> {
    pub(super) state: S,
    pub(super) tools: Vec<Tool>,
    /// By name, a tool's index and that of its handler.
    places: HashMap<String, (usize, Option<usize>)>,
    handlers: Vec<Handler<S>>,
    /// Building never fails, so the first mistake waits here for an agent.
    pub(super) mistake: Option<ToolError>,
}

impl Toolbox {
    /// No tools yet, and no state.
    pub fn new() -> Toolbox {
        Toolbox::with_state(())
    }
}

impl<S: Default> Default for Toolbox<S> {
    fn default() -> Self {
        Toolbox::with_state(S::default())
    }
}

impl<S> Toolbox<S> {
    /// No tools yet, and a state that each will be lent.
    pub fn with_state(state: S) -> Toolbox<S> {
        let (tools, places, handlers, mistake) = Default::default();
        Toolbox { state, tools, places, handlers, mistake }
    }

    /// Adds a function that has [`#[needle::tool]`](crate::tool), by its name.
    pub fn function<F: Function<S>>(mut self) -> Self {
        match Tools::of() {
            Ok(tools) => self.executed(tools, |state, arguments: F| arguments.call(state)),
            Err(mistake) => {
                self.mistake.get_or_insert(mistake);
                self
            }
        }
    }

    /// Adds tools whose calls the application takes from a [`Turn`](super::Turn) and executes itself.
    pub fn declare<T>(self, tools: Tools<T>) -> Self {
        self.add(tools.list, None)
    }

    /// Adds tools, and a closure that executes their calls.
    pub fn handle<T: 'static, R: IntoOutput>(
        self,
        tools: Tools<T>,
        mut handler: impl FnMut(&mut S, T) -> R + Send + 'static,
    ) -> Self {
        self.executed(tools, move |state, call| Box::pin(ready(handler(state, call).into_output())))
    }

    /// The same for a closure that gives a future, which takes what it needs of the state with it.
    pub fn handle_async<T: 'static, R: Future<Output: IntoOutput> + Send + 'static>(
        self,
        tools: Tools<T>,
        mut handler: impl FnMut(&mut S, T) -> R + Send + 'static,
    ) -> Self {
        self.executed(tools, move |state, call| {
            let future = handler(state, call);
            Box::pin(async { future.await.into_output() })
        })
    }

    fn executed<T: 'static>(
        mut self,
        Tools { list, read }: Tools<T>,
        mut handler: impl for<'a> FnMut(&'a mut S, T) -> Running<'a> + Send + 'static,
    ) -> Self {
        let index = self.handlers.len();
        self.handlers.push(Box::new(move |state, call| match read(call) {
            Ok(arguments) => handler(state, arguments),
            Err(error) => Box::pin(ready(Err(error.to_string()))),
        }));
        self.add(list, Some(index))
    }

    fn add(mut self, tools: Vec<Tool>, handler: Option<usize>) -> Self {
        for tool in tools {
            if self.places.insert(tool.name().into(), (self.tools.len(), handler)).is_some() {
                self.mistake.get_or_insert(ToolError::RepeatedName(tool.name().into()));
            }
            self.tools.push(tool);
        }
        self
    }

    pub(super) fn index_of(&self, name: &str) -> Option<usize> {
        Some(self.places.get(name)?.0)
    }

    /// `None` if the tool is only declared. A panic is an error like any other.
    pub(super) async fn execute(&mut self, call: &ToolCall) -> Option<Output> {
        let handler = &mut self.handlers[self.places.get(&call.name)?.1?];
        let running = AssertUnwindSafe(async { handler(&mut self.state, call).await });
        Some(running.catch_unwind().await.unwrap_or_else(|panic| Err(panic_message(&*panic))))
    }
}

fn panic_message(panic: &dyn Any) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    format!("the tool panicked: {}", text.unwrap_or("it gave no message"))
}

impl<S> fmt::Debug for Toolbox<S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Toolbox").field("tools", &self.tools).finish_non_exhaustive()
    }
}
