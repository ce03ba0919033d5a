//! How a type is put together, as a constant that the derive writes.
//!
//! A layout goes only as deep as one JSON value: the values inside it are [`Field`]s, which hold
//! functions. So a recursive type has a finite layout, and `flatten` can see all that it merges.

use super::Field;

/// The parts of one JSON value.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Layout {
    /// A type whose members, if it has any, cannot be merged into another object.
    Opaque,
    /// A unit struct or variant.
    Unit,
    /// Another type in the same place, and its layout if that may be needed.
    Held(Field, &'static Layout),
    Optional(&'static Layout),
    /// The keys and the values.
    Map(&'static [Field; 2]),
    Tuple(&'static [Field]),
    Struct(Struct),
    Enum(Enum),
}

/// A struct or a variant with named fields.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Struct {
    /// A key and the struct's name, which serde writes first and reads as an undeclared member.
    pub tag: Option<(&'static str, &'static str)>,
    pub fields: &'static [Field],
    /// Each flattened field, after how many of the others it is declared.
    pub flattened: &'static [(usize, Layout)],
    /// Undeclared keys are errors.
    pub closed: bool,
}

/// An enum. Its untagged variants come last.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Enum {
    pub tagging: Tagging,
    pub variants: &'static [Variant],
    /// How many variants are tagged.
    pub tagged: usize,
    /// The variant that stands for an unknown name.
    pub other: Option<usize>,
    /// Keys beside an adjacent tag and its content are errors.
    pub closed: bool,
}

/// Where a variant's name goes.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Tagging {
    External,
    /// The key of the name.
    Internal(&'static str),
    /// The keys of the name and of the content.
    Adjacent(&'static [&'static str; 2]),
}

/// One variant of an enum.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Variant {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub description: &'static str,
    pub content: &'static Layout,
}

impl Variant {
    #[inline]
    pub(crate) const fn is_unit(&self) -> bool {
        matches!(self.content, Layout::Unit)
    }
}
