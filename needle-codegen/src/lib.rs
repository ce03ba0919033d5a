//! Needle's compiler: `Build` for build scripts, and `Compiler` for schemas met at run time.
//!
//! `schema` and `derive` lower JSON Schema and Rust items into one normal `form`, with patterns and
//! formats as a regular `language`. `automaton` makes a machine of that, `types` plans Rust types
//! for it, `emit` writes code, and `build` bakes the token masks.

// Each front end needs only a part of the shared modules. The whole crate is held to these lints.
#![cfg_attr(not(feature = "build"), allow(dead_code, unused_imports))]

#[cfg(any(feature = "derive", feature = "schema"))]
mod automaton;
#[cfg(feature = "build")]
mod build;
#[cfg(feature = "schema")]
mod compiler;
#[cfg(feature = "derive")]
mod derive;
#[cfg(feature = "derive")]
mod emit;
#[cfg(any(feature = "derive", feature = "schema"))]
mod form;
#[cfg(feature = "function")]
mod function;
#[cfg(any(feature = "derive", feature = "schema"))]
mod language;
mod problem;
#[cfg(feature = "schema")]
mod schema;
#[cfg(feature = "tokenizer")]
mod tokenizer;
#[cfg(feature = "types")]
mod types;

#[cfg(feature = "build")]
pub use build::{Build, BuildError};
#[cfg(feature = "schema")]
pub use compiler::{Compiled, Compiler};
#[cfg(feature = "derive")]
#[doc(hidden)]
pub use derive::derive_needle_tool;
#[cfg(feature = "function")]
#[doc(hidden)]
pub use function::tool_function;
#[cfg(feature = "schema")]
pub use needle_runtime::Spacing;
pub use problem::{Problem, ProblemKind, SchemaError};
#[cfg(feature = "tokenizer")]
pub use tokenizer::{TokenizerError, Tokens, read_vocab};
#[cfg(feature = "types")]
#[doc(hidden)]
pub use types::{Untyped, import_schema, untyped};
