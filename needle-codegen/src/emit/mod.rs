//! Writes Rust code.

mod machine;
pub(crate) mod reader;
mod recogniser;
pub(crate) mod values;

pub(crate) use machine::machine;
#[cfg(feature = "build")]
pub(crate) use machine::runs_as_code;
#[cfg(feature = "types")]
pub(crate) use machine::{programs, words};
pub(crate) use recogniser::recogniser;
