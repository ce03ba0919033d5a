//! A struct or enum with its attributes understood.

use needle_runtime::internal::{Bound, Decimal, Effect};
use proc_macro2::{Ident, Span, TokenStream};

use crate::emit::reader::Name;

pub(super) struct Item {
    pub ident: Ident,
    pub generics: syn::Generics,
    /// Its name in a schema.
    pub title: String,
    /// An expression of type `&str`, as every description is.
    pub description: TokenStream,
    /// The path of the `needle` crate.
    pub krate: syn::Path,
    /// Whether schemars' trait is implemented too.
    pub json_schema: bool,
    pub effect: Effect,
    pub body: Body,
    /// The types that are read.
    pub read: Vec<syn::Type>,
    /// The types whose `Default` is used.
    pub defaulted: Vec<syn::Type>,
}

pub(super) enum Body {
    /// Its style is not [`Style::Newtype`].
    Struct(Content),
    Wrapper(Wrapper),
    Enum(Enum),
    /// A shape that has been reported as an error.
    Refused,
}

/// The fields of a struct or a variant.
pub(super) struct Content {
    pub style: Style,
    /// The key under which serde writes a struct's name, and that name.
    pub tag: Option<(String, String)>,
    /// Whether serde also reads named fields from an array.
    pub is_positional: bool,
    pub fields: Vec<Field>,
    /// Each flattened field, after how many of the others it is declared.
    pub flattened: Vec<(usize, Field)>,
    /// The fields that are never read, and their values.
    pub skipped: Vec<(syn::Member, TokenStream)>,
    /// A statement that binds `__default`, if the fields' defaults come from the whole struct's.
    pub default: Option<TokenStream>,
    /// Undeclared keys are errors.
    pub closed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Unit,
    Newtype,
    Tuple,
    Named,
}

/// A type whose JSON is that of its one field, or of the type that it is converted from.
pub(super) struct Wrapper {
    pub kind: Wrapping,
    pub field: Box<Field>,
    pub skipped: Vec<(syn::Member, TokenStream)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wrapping {
    Newtype,
    Transparent,
    From,
    TryFrom,
}

/// There is at least one variant, and the untagged ones come last.
pub(super) struct Enum {
    pub tagging: Tagging,
    pub variants: Vec<Variant>,
    /// How many variants are tagged.
    pub tagged: usize,
    /// The variant that stands for an unknown name.
    pub other: Option<usize>,
    pub closed: bool,
}

pub(super) enum Tagging {
    External,
    Internal(String),
    Adjacent(String, String),
}

pub(super) struct Variant {
    pub name: Name,
    pub description: TokenStream,
    pub effect: Effect,
    pub content: Content,
}

pub(super) struct Field {
    pub member: syn::Member,
    pub name: Name,
    pub ty: syn::Type,
    pub description: TokenStream,
    pub default: Option<TokenStream>,
    pub rules: Rules,
}

/// What an attribute says, and where.
pub(super) type Stated<T> = Option<(T, Span)>;

#[derive(Default)]
pub(super) struct Rules {
    pub min: Stated<Bound>,
    pub max: Stated<Bound>,
    pub multiple_of: Stated<Decimal>,
    pub length: Stated<(u32, Option<u32>)>,
    pub pattern: Stated<syn::LitStr>,
    pub format: Stated<syn::LitStr>,
    pub one_of: Stated<Choices>,
    pub unique: Stated<()>,
    pub free: Stated<()>,
    pub inner: Stated<Box<Rules>>,
}

/// At least one, and all different.
pub(super) enum Choices {
    Strings(Vec<syn::LitStr>),
    Numbers(Vec<Decimal>),
}

impl Rules {
    pub fn strings(&self) -> &[syn::LitStr] {
        match &self.one_of {
            Some((Choices::Strings(strings), _)) => strings,
            _ => &[],
        }
    }

    pub fn lengths(&self) -> (u32, Option<u32>) {
        self.length.map_or((0, None), |(lengths, _)| lengths)
    }
}
