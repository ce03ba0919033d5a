//! The trait that gives a Rust type a grammar, a reader and a schema.
//!
//! The three are built from the same [`Rules`], which a field hands to its type. So a constraint
//! reaches through aliases, `Option` and `Box`, and no macro needs to know how a type is spelled.

mod collections;
mod counts;
mod derived;
mod effect;
mod entries;
mod fields;
mod formatted;
mod forms;
mod layout;
mod merging;
mod outline;
mod quick_numbers;
mod records;
mod rules;
mod scalars;
mod schema;
#[cfg(feature = "schemars")]
mod schemars;
mod signatures;
mod strict;
mod strings;
mod wrappers;

use alloc::string::String;

#[cfg(feature = "schemars")]
pub use self::schemars::json_schema;
pub(crate) use derived::link as link_layout;
pub use effect::Effect;
pub use fields::Field;
pub use layout::{Enum, Layout, Struct, Tagging, Variant};
pub use outline::{Outline, Rule};
pub use rules::{Rules, TextRules};
pub use schema::{Definitions, Schema};
pub use signatures::{Signature, read_call, signatures};
pub use strict::StrictSchemaError;

use crate::grammar::Grammar;
use crate::link::Linker;
use crate::machine::ValueId;
use crate::read::{ReadError, Reader};

/// A type that a model can be made to write. Derive it for structs and enums.
///
/// Whatever a matcher of its [`grammar`](Self::grammar) lets finish is valid under its
/// [`schema_json`](Self::schema_json) and reads with [`from_json`](Self::from_json).
#[diagnostic::on_unimplemented(
    message = "Needle cannot generate or read a `{Self}`",
    label = "this type does not implement `NeedleTool`",
    note = "add `#[derive(NeedleTool)]` to a struct or enum of your own",
    note = "for a type that is parsed from a string, write `needle::string_type!(Type);`",
    note = "chrono, jiff, uuid, url, rust_decimal and serde_json each need the feature of that name"
)]
pub trait NeedleTool: Sized + 'static {
    /// The automaton of this type's JSON.
    fn grammar() -> Grammar {
        Grammar::from_link(|linker| Self::link(linker, Rules::NONE))
    }

    /// Reads any spelling of a valid value, and checks every constraint.
    ///
    /// # Errors
    ///
    /// If the text is not JSON or breaks a constraint. The error says where.
    fn from_json(text: &str) -> Result<Self, ReadError> {
        Reader::document(text, |reader| Self::read(reader, Rules::NONE))
    }

    /// This type's JSON Schema (draft 2020-12) as compact JSON, for prompts and hosted APIs.
    fn schema_json() -> String {
        schema::document::<Self>()
    }

    /// The schema in the subset that OpenAI's strict mode takes: every key is required, and an
    /// `Option` stays nullable. [`from_json`](Self::from_json) checks the rules that it leaves out.
    ///
    /// # Errors
    ///
    /// If the type is not a struct, or holds a map, a tuple or an untyped value.
    fn strict_schema_json() -> Result<String, StrictSchemaError> {
        strict::document(&Self::schema_json())
    }

    /// The masks that a build script baked for this type.
    #[doc(hidden)]
    fn baked() -> Option<&'static crate::Constraint> {
        None
    }

    /// The effect of the tool that is the variant at `variant_index`, or else the whole type.
    /// An enum as a whole consults the types in its variants while `depth` is above 0.
    #[doc(hidden)]
    #[inline]
    fn get_effect(_variant_index: Option<usize>, _depth: u8) -> Effect {
        Effect::Unspecified
    }

    /// What kind of value this is, for checking rules at compile time.
    #[doc(hidden)]
    const OUTLINE: &'static Outline;

    /// How it is put together, for merging its members into another object.
    #[doc(hidden)]
    const LAYOUT: &'static Layout = &Layout::Opaque;

    /// The outline with the layouts of what it holds, and with any set or map that is refused.
    /// Layouts hold outlines, so only assertions may use this.
    #[doc(hidden)]
    const DETAIL: &'static Outline = &Outline::WithLayout(Self::OUTLINE, Self::LAYOUT);

    /// The fields of a struct that is made from a schema.
    #[doc(hidden)]
    const FIELDS: &'static [Field] = &[];

    /// A field of this type, yet to be named.
    #[doc(hidden)]
    const AS_FIELD: Field = Field::of::<Self>();

    /// Holds the assertions that wait for a generic type's arguments.
    #[doc(hidden)]
    #[inline]
    fn assertions() {}

    /// Adds the values that meet `rules` to a machine.
    #[doc(hidden)]
    fn link(linker: &mut Linker, rules: &Rules) -> ValueId;

    /// Reads a value that meets `rules`.
    #[doc(hidden)]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Result<Self, ReadError>;

    /// The schema of the values that meet `rules`.
    #[doc(hidden)]
    fn describe(definitions: &mut Definitions, rules: &Rules) -> Schema;

    /// The value of a field whose key is absent. It is `Some` just if the outline is optional.
    #[doc(hidden)]
    #[inline]
    fn absent() -> Option<Self> {
        None
    }
}
