//! Structured output from language models, compiled ahead of time.
//!
//! Derive [`NeedleTool`] for a type, or generate one from a JSON Schema with [`include_schemas!`].
//! [`Needle`] then extracts it from text with a [`Model`]. In a decoding loop of your own, bind its
//! [`Grammar`] to a [`Vocab`], and let a [`Matcher`] mask each step.
//!
//! ```
//! use needle::{NeedleTool, Vocab};
//!
//! #[derive(NeedleTool)]
//! struct Rating {
//!     #[needle(range(min = 1, max = 5))]
//!     stars: u8,
//! }
//!
//! let bytes = (0..=255).map(|byte| Some(vec![byte]));
//! let vocab = Vocab::new(bytes.chain([None]), &[256])?;
//! let mut matcher = Rating::grammar().bind(&vocab)?.matcher();
//! matcher.advance_bytes(br#"{"stars": "#)?;
//! assert!(matcher.allows(b'5'.into()) && !matcher.allows(b'6'.into()));
//! assert_eq!(Rating::from_json(r#"{"stars": 5}"#)?.stars, 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The manual is in the repository's folder `docs`.
//!
//! # Features
//!
//! None is on by default. `Needle` needs `local`, `llama-cpp` or `remote`, or `ground` with a model
//! of your own. The README lists the rest.
//!
#![cfg_attr(not(feature = "ground"), doc = "[`Needle`]: #features")]

#[cfg(feature = "ground")]
mod coercion;
#[cfg(feature = "ground")]
mod decode;
#[cfg(feature = "ground")]
mod error;
#[cfg(feature = "ground")]
mod extract;
#[cfg(feature = "ground")]
pub mod ground;
mod model;
#[cfg(feature = "remote")]
mod remote;
mod schemas;
mod string_type;
#[cfg(feature = "tools")]
pub mod tools;
#[cfg(feature = "ground")]
mod words;

#[cfg(feature = "ground")]
pub use coercion::Violation;
#[cfg(feature = "ground")]
pub use error::Error;
#[cfg(feature = "ground")]
pub use extract::confidence::{Calibration, CalibrationError};
#[cfg(feature = "ground")]
pub use extract::{Extraction, Field, Mode, Needle, Schema};
#[cfg(feature = "ground")]
pub use ground::{Facts, FactsError};
#[cfg(feature = "llama-cpp")]
pub use model::llama_cpp;
#[cfg(feature = "local")]
pub use model::local::{LoadError, LocalModel};
pub use model::{Feed, Message, Model, ModelError, Role};
#[cfg(feature = "compile")]
pub use needle_codegen::{Compiled, Compiler, Problem, ProblemKind, SchemaError};
#[cfg(feature = "tokenizer")]
pub use needle_codegen::{TokenizerError, Tokens, read_vocab};
pub use needle_macros::NeedleTool;
#[cfg(feature = "import")]
#[doc(hidden)]
pub use needle_macros::schema_items;
#[doc(hidden)]
pub use needle_runtime::internal;
pub use needle_runtime::{
    BindError, Call, CallFormat, CallStyle, ChoiceError, Constraint, Format, FormatError, Grammar,
    Json, JsonNumber, Marker, Mask, MaskView, MatchError, Matcher, NeedleTool, Piece, Policy,
    ReadError, ReadErrorKind, Reasoning, Reply, RoomError, Spacing, StrictSchemaError, ToolChoice,
    Vocab, VocabError, include_schemas,
};
#[cfg(feature = "remote")]
pub use remote::{RemoteError, Server};
#[cfg(feature = "tools")]
pub use {
    needle_macros::tool,
    tools::{Agent, Toolbox, Tools},
};

/// Compiles the manual's code. The pages that need a build script are in tests/generated.
#[cfg(doctest)]
mod manual {
    #[cfg(feature = "local")]
    #[doc = include_str!("../README.md")]
    struct Readme;

    #[doc = include_str!("../docs/derive.md")]
    struct Derive;

    #[cfg(feature = "tokenizer")]
    #[doc = include_str!("../docs/engines.md")]
    struct Engines;

    #[cfg(all(feature = "compile", feature = "ground"))]
    #[doc = include_str!("../docs/extraction.md")]
    struct Extraction;

    #[doc = include_str!("../docs/formats.md")]
    struct Formats;

    #[cfg(feature = "ground")]
    #[doc = include_str!("../docs/grounding.md")]
    struct Grounding;

    #[cfg(all(feature = "llama-cpp", feature = "local"))]
    #[doc = include_str!("../docs/models.md")]
    struct Models;

    #[cfg(feature = "remote")]
    #[doc = include_str!("../docs/remote.md")]
    struct Remote;

    #[cfg(feature = "compile")]
    #[doc = include_str!("../docs/schemas.md")]
    struct Schemas;

    #[cfg(all(feature = "compile", feature = "local"))]
    #[doc = include_str!("../docs/tools.md")]
    struct Tools;
}
