//! Needle's run time: vocabularies, grammars, token masks and typed reading.
//!
//! Applications use it through the `needle` crate, which re-exports it. A crate without `std` uses it
//! directly. Without the feature `alloc`, it has only what runs baked masks.

#![no_std]
#![cfg_attr(
    not(feature = "alloc"),
    expect(dead_code, reason = "some of the tables' methods serve only binding")
)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "alloc")]
mod bind;
mod constraint;
mod decimal;
mod envelope;
mod error;
#[cfg(feature = "alloc")]
mod format;
#[cfg(feature = "alloc")]
mod grammar;
mod include;
#[cfg(feature = "alloc")]
#[expect(missing_docs, reason = "public only through `internal`")]
mod link;
#[expect(missing_docs, reason = "public only through `internal`")]
mod machine;
mod masks;
mod matcher;
#[cfg(feature = "alloc")]
#[expect(missing_docs, reason = "public only through `internal`")]
mod narrow;
mod output;
mod pile;
mod policy;
#[cfg(feature = "alloc")]
mod read;
#[cfg(feature = "serde")]
mod serde;
#[expect(missing_docs, reason = "public only through `internal`")]
mod table;
#[cfg(feature = "alloc")]
mod tool;
mod vectors;
mod vocab;

pub use constraint::Constraint;
pub use error::{BindError, MatchError, RoomError, VocabError};
#[cfg(feature = "alloc")]
pub use format::{
    Call, CallFormat, CallStyle, ChoiceError, Format, FormatError, Marker, Piece, Reasoning, Reply,
    ToolChoice,
};
#[cfg(feature = "alloc")]
pub use grammar::Grammar;
pub use matcher::Matcher;
pub use output::{Mask, MaskView};
pub use policy::{Policy, Spacing};
#[cfg(feature = "alloc")]
pub use read::{Json, JsonNumber, ReadError, ReadErrorKind};
#[cfg(feature = "alloc")]
pub use tool::{NeedleTool, StrictSchemaError};
pub use vocab::Vocab;

/// What the compiler and generated code use. It changes with every version.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "serde")]
    pub use {crate::serde::deserialize, ::serde};
    #[cfg(feature = "schemars")]
    pub use {crate::tool::json_schema, ::schemars, alloc::borrow::Cow};

    #[cfg(feature = "alloc")]
    pub use self::allocating::*;
    pub use crate::constraint::ConstraintTables;
    pub use crate::decimal::{Bound, Decimal};
    pub use crate::machine::*;
    pub use crate::masks::ones;
    pub use crate::matcher::Needs;
    pub use crate::table::{NONE, Span, words};
    pub use crate::vocab::VocabTables;
    pub use crate::{Constraint, Matcher, Policy};

    #[cfg(feature = "alloc")]
    mod allocating {
        pub use alloc::{boxed::Box, collections::BTreeMap, string::String, vec::Vec};

        pub use crate::link::{
            Draft, Link, Linker, MAX_CHOICES, Place, Precision, Property, StateWriter, has_number,
            integer_range, measure_drafts,
        };
        pub use crate::narrow::{Holdings, NarrowError, narrow};
        pub use crate::read::{
            Key, Members, Name, Names, Reader, Recogniser, push_key, scalar_paths, validate,
        };
        pub use crate::table::push;
        pub use crate::tool::{
            Definitions, Enum, Field, Layout, Outline, Rule, Rules, Schema, Struct, Tagging,
            TextRules, Variant,
        };
        pub use crate::tool::{Effect, Signature, read_call, signatures};
        pub use crate::{Grammar, Json, NeedleTool, ReadError, ReadErrorKind};
    }
}
