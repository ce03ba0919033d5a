//! Needle's C ABI.
//!
//! A function that can fail returns a `needle_status`. Unless that is `NEEDLE_OK` it has changed no
//! object, and `needle_last_error` says why. Results come through the last arguments.
//!
//! A new object is the caller's, to free once with the function for its type, in any order: each
//! keeps what it needs of those that it was made from. After a failure it is null, and freeing null
//! does nothing. No function keeps a pointer that it was given.
//!
//! Null, short or misaligned buffers and unknown ids give a status. A pointer that is not null must
//! be to a live object of its type, or to as many items as its count says. Null with a count of 0
//! is an empty array. A buffer that only receives a result may be uninitialized.
//!
//! Any number of threads may use an object through a `const` pointer. Only a matcher ever changes.

#![expect(clippy::missing_safety_doc, reason = "the rule above holds for every function")]

mod arguments;
#[cfg(feature = "formats")]
mod calls;
#[cfg(feature = "compile")]
mod compile;
mod constraint;
mod forced;
#[cfg(feature = "formats")]
mod format;
mod grammar;
mod masks;
mod matcher;
#[cfg(feature = "formats")]
mod reply;
mod status;
mod vocab;

pub use arguments::{Bytes, New, Out};
#[cfg(feature = "compile")]
pub use compile::*;
pub use status::{Status, needle_last_error};
#[cfg(feature = "formats")]
pub use {calls::*, format::*, reply::*};
pub use {constraint::*, forced::*, grammar::*, masks::*, matcher::*, vocab::*};
