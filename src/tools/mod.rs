//! Tool calls, and the loop that executes them.
//!
//! ```no_run
//! use needle::{Agent, Needle, Toolbox};
//!
//! /// Gets the weather in a city.
//! #[needle::tool]
//! fn get_weather(city: &str) -> String {
//!     format!("It is sunny in {city}.")
//! }
//!
//! # #[cfg(feature = "local")] {
//! let needle = Needle::local("HuggingFaceTB/SmolLM2-360M-Instruct")?;
//! let mut agent = Agent::new(needle, Toolbox::new().function::<get_weather>())?;
//! for outcome in agent.run("What's the weather in Lagos and in Oslo?")?.results {
//!     println!("{}: {:?}", outcome.call, outcome.output);
//! }
//! # }
//! # Ok::<(), needle::Error>(())
//! ```

// A turn goes: `retrieve` picks from the `toolbox`, a `backend` proposes calls for the
// `conversation`, `check` passes or blocks each, and `run` executes them. `completion` finishes a
// blocked call from the user's reply.
mod agent;
mod backend;
mod call;
mod check;
mod completion;
mod conversation;
mod error;
mod function;
mod retrieve;
mod run;
mod tool;
mod toolbox;
mod words;

pub use agent::{Agent, Choice};
pub use call::{Blocked, Objection, ToolCall, Turn, Unrequested};
pub use error::ToolError;
#[doc(hidden)]
pub use function::Running;
pub use function::{Function, IntoOutput, Output};
pub use retrieve::{Bm25, Retriever};
pub use run::{Outcome, Run};
pub use tool::{Tool, Tools};
pub use toolbox::Toolbox;
