//! The Rust types of one schema, before they are written.

use needle_runtime::internal::{Bound, Decimal};

use crate::form::ValueId;

/// An index into [`Plan::items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ItemId(pub usize);

pub(super) struct Plan {
    /// The root comes first.
    pub items: Vec<Item>,
    pub untyped: Untyped,
}

/// Counts of the places that are a `Json` for some other reason than that their schema is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Untyped {
    /// No Rust type holds what the schema allows.
    pub fallbacks: usize,
    /// One alternative allows anything, and another one does not.
    pub widened: usize,
}

/// A type as a field spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Null,
    /// A type that needs no argument, such as `i64`, `String` or `Json`.
    Plain(&'static str),
    Named(ItemId),
    Option(Box<Type>),
    Box(Box<Type>),
    Vec(Box<Type>),
    Map(Box<Type>),
}

/// The runtime's `Rules`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Rules {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    pub multiple_of: Option<Decimal>,
    pub numbers: Vec<Decimal>,
    pub length: (u32, Option<u32>),
    pub text: Option<TextRules>,
    pub unique: bool,
    pub free: bool,
    pub inner: Option<Box<Rules>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct TextRules {
    pub value: ValueId,
    /// These two are for messages and descriptions. `value` enforces them.
    pub pattern: Option<String>,
    pub format: Option<String>,
}

/// A type, and how it is read in one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    pub ty: Type,
    pub rules: Rules,
    /// What is allowed here.
    pub value: ValueId,
    /// Whether the type and its rules allow no more than `value` does.
    pub exact: bool,
}

/// A struct or an enum.
pub(super) struct Item {
    pub name: String,
    pub description: Option<String>,
    /// What it allows.
    pub value: ValueId,
    pub body: Body,
}

pub(super) enum Body {
    Struct(Struct),
    Enum(Enum),
    Tuple(Tuple),
    /// A name for a type that has none: at the root, or where only a name ends a recursion.
    Newtype(Slot),
}

pub(super) struct Struct {
    pub fields: Vec<Field>,
    /// An undeclared member goes to the first of these that takes its key.
    pub maps: Vec<MapField>,
    /// Whether a member that has no field and no map is an error. Otherwise it is skipped.
    pub closed: bool,
    /// Whether the above allow no more than the item's value does.
    pub exact: bool,
}

pub(super) struct Field {
    pub name: String,
    pub key: String,
    pub description: Option<String>,
    pub slot: Slot,
    pub required: bool,
    pub default: Option<DefaultValue>,
}

pub(super) struct DefaultValue {
    pub json: String,
    /// What it must conform to.
    pub value: ValueId,
}

pub(super) struct MapField {
    pub name: String,
    pub description: Option<String>,
    /// The strings that are its keys. `None` for any.
    pub keys: Option<ValueId>,
    pub slot: Slot,
}

pub(super) struct Enum {
    /// The name and the text of each variant that stands for one string.
    pub constants: Vec<(String, String)>,
    pub variants: Vec<Variant>,
}

pub(super) struct Variant {
    pub name: String,
    pub description: Option<String>,
    pub kind: Kind,
    pub slot: Slot,
}

/// The JSON types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// Always checked against its value before it is read.
pub(super) struct Tuple {
    pub prefix: Vec<Slot>,
    /// How many of the prefix are always there.
    pub required: usize,
    pub rest: Option<Slot>,
    /// The least and greatest count of items, if that and the items' types say it all.
    pub exact_lengths: Option<(u32, Option<u32>)>,
}

impl Item {
    pub fn fields_mut(&mut self) -> &mut [Field] {
        match &mut self.body {
            Body::Struct(body) => &mut body.fields,
            _ => &mut [],
        }
    }

    /// The slots that are stored in the item itself, and then those in a collection of its own.
    pub fn slots_mut(&mut self) -> (Vec<&mut Slot>, Vec<&mut Slot>) {
        match &mut self.body {
            Body::Struct(Struct { fields, maps, .. }) => (
                fields.iter_mut().map(|field| &mut field.slot).collect(),
                maps.iter_mut().map(|map| &mut map.slot).collect(),
            ),
            Body::Enum(body) => {
                (body.variants.iter_mut().map(|variant| &mut variant.slot).collect(), Vec::new())
            }
            Body::Tuple(Tuple { prefix, rest, .. }) => {
                (prefix.iter_mut().collect(), rest.iter_mut().collect())
            }
            Body::Newtype(slot) => (vec![slot], Vec::new()),
        }
    }
}

impl Type {
    /// The item at the bottom of this type.
    pub fn item(&self) -> Option<ItemId> {
        match self {
            Self::Null | Self::Plain(_) => None,
            Self::Named(id) => Some(*id),
            Self::Option(it) | Self::Box(it) | Self::Vec(it) | Self::Map(it) => it.item(),
        }
    }
}
