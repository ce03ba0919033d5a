//! The normal form that schemas and Rust items lower into.
//!
//! A value is a union of shapes, and a shape describes one JSON type with no combinator left in
//! it. Shapes refer to their children by [`ValueId`], so the graph may have cycles. In a finished
//! form every shape has an instance, which is why the automaton has no dead end; a value with no
//! shape allows nothing. The shapes of a value may overlap.

use std::sync::Arc;

use needle_runtime::internal::{Bound, Decimal, TextKind};

use crate::language::Language;

/// An index into [`Form::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub u32);

/// An index into [`Form::shapes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub u32);

/// Everything that one schema or Rust item allows.
#[derive(Clone, Debug)]
pub struct Form {
    pub values: Vec<Value>,
    pub shapes: Vec<Shape>,
    pub root: ValueId,
}

impl std::ops::Index<ValueId> for Form {
    type Output = Value;

    fn index(&self, id: ValueId) -> &Value {
        &self.values[id.0 as usize]
    }
}

impl std::ops::Index<ShapeId> for Form {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0 as usize]
    }
}

/// What may stand in one place of a document.
#[derive(Clone, Debug, Default)]
pub struct Value {
    pub shapes: Vec<ShapeId>,
    /// One for each shape, or none at all. Marks belong to the place, since a definition keeps its
    /// shapes wherever it is used.
    pub marks: Vec<Marks>,
    /// Set where a Rust type that the macro cannot see supplies the shapes: its index among the
    /// item's links.
    pub link: Option<u32>,
    pub about: About,
}

impl Value {
    pub fn marked_shapes(&self) -> impl Iterator<Item = (ShapeId, Marks)> {
        let marks = self.marks.iter().copied().chain(std::iter::repeat(Marks::default()));
        self.shapes.iter().copied().zip(marks)
    }
}

/// What decides the evidence that a shape needs in a source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks {
    /// Neither it nor anything inside it needs any.
    pub free: bool,
    /// It is a number of an `enum` or a `const`.
    pub listed: bool,
    /// What its `format` says, enforced or not.
    pub kind: TextKind,
}

impl Marks {
    pub fn of_format(name: &str) -> Self {
        let kind = match name {
            "date" => TextKind::Date,
            "time" | "partial-time" | "time-local" => TextKind::Time,
            "date-time" | "partial-date-time" | "date-time-local" => TextKind::DateTime,
            "email" | "idn-email" => TextKind::Email,
            "uri" | "iri" | "url" => TextKind::Url,
            "uuid" => TextKind::Uuid,
            "duration" => TextKind::Duration,
            "decimal" => TextKind::Decimal,
            _ => TextKind::Plain,
        };
        Self { kind, ..Self::default() }
    }
}

/// What a schema says of a value without constraining it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct About {
    /// Where the schema states it, as a JSON pointer, for errors.
    pub pointer: String,
    /// Its title, else the name of the definition that it came from.
    pub name: Option<String>,
    pub description: Option<String>,
    /// JSON text.
    pub default: Option<String>,
    /// As the schema writes them. The shapes enforce them.
    pub pattern: Option<String>,
    pub format: Option<String>,
}

/// The instances of one JSON type that a value allows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Null,
    Bool(bool),
    Number(NumberShape),
    String(StringShape),
    Array(ArrayShape),
    Object(ObjectShape),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NumberShape {
    /// A whole number, generated without a fraction or an exponent.
    pub integer: bool,
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    pub multiple_of: Option<Decimal>,
    /// "Not an integer" is a 1 here.
    pub not_multiple_of: Vec<Decimal>,
}

/// Lengths count Unicode scalar values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StringShape {
    pub text: Text,
    pub min_length: u32,
    pub max_length: Option<u32>,
}

/// A set of decoded strings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Text {
    #[default]
    Any,
    /// Distinct strings in the schema's order, each within the lengths of its shape.
    OneOf(Vec<String>),
    Matching(Arc<Language>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayShape {
    /// The first items, by position. None of them is an empty value.
    pub prefix: Vec<ValueId>,
    /// The items after the prefix. If it is empty, `max_items` is at most the prefix's length.
    pub rest: ValueId,
    pub min_items: u32,
    pub max_items: Option<u32>,
    pub contains: Option<Contains>,
    pub unique: bool,
}

/// A second kind of item after the prefix, counted apart from [`ArrayShape::rest`].
///
/// Each item after the prefix is taken as a `hit` or as a `rest`, and the array is valid if some
/// such reading has between `min` and `max` hits. With a `max`, the two do not overlap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Contains {
    pub hit: ValueId,
    pub min: u32,
    pub max: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ObjectShape {
    /// In declared order. A key that must be absent has an empty value.
    pub properties: Vec<Property>,
    /// An undeclared key is valid if one of these takes it and its value.
    pub extras: Vec<Extra>,
    pub min_properties: u32,
    pub max_properties: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Property {
    pub name: String,
    pub value: ValueId,
    pub required: bool,
}

/// Members whose keys are not declared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Extra {
    /// Declared keys never count, even where this allows them.
    pub keys: StringShape,
    /// Never an empty value.
    pub value: ValueId,
    /// Whether the schema asks for such keys, so that they are generated without `extra_keys`.
    pub asked_for: bool,
    /// At least one member is of this kind, as after `not` over `additionalProperties`. An object
    /// has at most one such extra, and only that one may share keys with the others.
    pub required: bool,
}
