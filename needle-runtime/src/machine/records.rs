//! The records of a machine. Fields marked "measured" are filled in when a grammar is bound,
//! because they depend on the policy and on the other machines that it links to.

use bytemuck::{Pod, Zeroable};

use crate::decimal::{Bound, Decimal};
use crate::table::{NONE, Span};

/// What may stand in one place of a document: an index into the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ValueId(pub u32);

impl ValueId {
    /// The value that allows nothing.
    pub const NEVER: Self = Self(NONE);
}

/// An index into the states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct StateId(pub u32);

/// An index into the texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct TextId(pub u32);

/// The JSON type of a shape, which also names the table that describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The index is into [`WORDS`].
    Word,
    Number,
    Text,
    Array,
    Object,
    /// The frame around the root value.
    Document,
}

/// JSON's three literals.
pub const WORDS: [&[u8]; 3] = [b"null", b"false", b"true"];

/// A kind, and an index into that kind's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ShapeId(u32);

impl ShapeId {
    pub const NULL: Self = Self::new(Kind::Word, 0);
    pub const FALSE: Self = Self::new(Kind::Word, 1);
    pub const TRUE: Self = Self::new(Kind::Word, 2);

    pub const fn new(kind: Kind, index: u32) -> Self {
        Self(index << 3 | kind as u32)
    }

    #[inline]
    pub const fn kind(self) -> Kind {
        match self.0 & 7 {
            0 => Kind::Word,
            1 => Kind::Number,
            2 => Kind::Text,
            3 => Kind::Array,
            4 => Kind::Object,
            _ => Kind::Document,
        }
    }

    #[inline]
    pub const fn index(self) -> usize {
        (self.0 >> 3) as usize
    }
}

/// The size of the shortest instance. Both are [`NONE`] where there is no instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Size {
    pub bytes: u32,
    /// How deep it nests.
    pub depth: u32,
}

impl Size {
    pub const ENDLESS: Self = Self { bytes: NONE, depth: NONE };
    /// Sizes stop growing here, so that those of a whole stack add up within a word.
    pub const MAX_BYTES: u32 = 1 << 25;

    /// This and `count` of `other`, side by side.
    #[must_use]
    pub fn beside(self, other: Self, count: u32) -> Self {
        if count == 0 {
            return self;
        }
        if self == Self::ENDLESS || other == Self::ENDLESS {
            return Self::ENDLESS;
        }
        let bytes = self.bytes.saturating_add(other.bytes.saturating_mul(count));
        Self { bytes: bytes.min(Self::MAX_BYTES), depth: self.depth.max(other.depth) }
    }
}

/// A union of shapes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Value {
    pub shapes: Span,
    /// Which of the machine's links supplies the shapes instead, or [`NONE`].
    pub link: u32,
    /// Measured: an object that stands for all its objects until their tag is read, or [`NONE`].
    pub switch: u32,
    /// Measured.
    pub size: Size,
}

impl Value {
    pub const NEVER: Self = Self::new(Span::EMPTY);

    pub const fn new(shapes: Span) -> Self {
        Self { shapes, link: NONE, switch: NONE, size: Size::ENDLESS }
    }
}

/// An optional [`Bound`] in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct StoredBound {
    coefficient: [u32; 4],
    exponent: i32,
    flags: u32,
}

impl StoredBound {
    const PRESENT: u32 = 1;
    const NEGATIVE: u32 = 2;
    const EXCLUSIVE: u32 = 4;

    pub fn new(bound: Option<Bound>) -> Self {
        let Some(Bound { value, exclusive }) = bound else { return Self::zeroed() };
        Self {
            coefficient: [0, 32, 64, 96].map(|shift| (value.coefficient() >> shift) as u32),
            exponent: value.exponent(),
            flags: Self::PRESENT
                | (u32::from(value.is_negative()) * Self::NEGATIVE)
                | (u32::from(exclusive) * Self::EXCLUSIVE),
        }
    }

    pub fn exactly(value: Decimal) -> Self {
        Self::new(Some(Bound { value, exclusive: false }))
    }

    #[inline]
    pub fn get(&self) -> Option<Bound> {
        let exclusive = self.flags & Self::EXCLUSIVE != 0;
        (self.flags & Self::PRESENT != 0).then(|| Bound { value: self.value(), exclusive })
    }

    /// Zero if there is no bound.
    #[inline]
    pub fn value(&self) -> Decimal {
        let [a, b, c, d] = self.coefficient.map(u128::from);
        let coefficient = a | b << 32 | c << 64 | d << 96;
        Decimal::from_normal(self.flags & Self::NEGATIVE != 0, coefficient, self.exponent)
    }
}

/// After linking, both ends are present and inclusive, and a number's ranges are in order and apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Range {
    pub min: StoredBound,
    pub max: StoredBound,
}

/// Numbers in any of some ranges.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Number {
    pub ranges: Span,
    /// 1 for whole numbers, written with no fraction or exponent.
    pub integer: u32,
    pub multiple_of: StoredBound,
    /// Among the divisors.
    pub not_multiple_of: Span,
    /// As [`Text::open`](super::Text::open).
    pub open: u32,
}

/// Items by position, then items of one or two kinds: `rest`, and the `hit`s that are counted.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Array {
    pub prefix: Span,
    pub rest: ValueId,
    pub min_items: u32,
    pub max_items: u32,
    pub hit: ValueId,
    pub min_hits: u32,
    pub max_hits: u32,
    /// 1 if no two items are equal. Unless there are choices, they are then scalars, and all `rest`.
    pub unique: u32,
    /// Among the items: each of the at most 64 instances of an item, to be taken at most once.
    pub choices: Span,
    /// How many of the first choices are hits.
    pub hit_choices: u32,
    /// Measured, if unique: for each count below `min_items`, the most bytes that the items still
    /// lacking can need. It is empty if there are not that many values.
    pub lacking_bytes: Span,
    /// Measured.
    pub size: Size,
}

impl Array {
    pub fn of(rest: ValueId, min_items: u32, max_items: u32) -> Self {
        Self { rest, min_items, max_items, hit: ValueId::NEVER, ..Self::zeroed() }
    }

    /// Whether its items are told apart by the values seen.
    #[inline]
    pub(crate) fn is_set(&self) -> bool {
        self.unique == 1 && self.choices.len == 0
    }
}

/// Declared members behind one key trie, and undeclared ones.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Object {
    /// Sorted by the spelling of their keys. The same span of the key hashes is sorted by hash.
    pub members: Span,
    /// The key trie, if there are members.
    pub keys: TextId,
    pub extras: Span,
    pub min_members: u32,
    pub max_members: u32,
    /// The position of the first required member, or [`NONE`].
    pub first_required: u32,
    /// The union of the declared keys' endings.
    pub endings: u32,
    /// Measured: how many members and extras are required.
    pub required: u32,
    /// Measured: their bytes, each with its separator.
    pub required_bytes: u32,
    /// Measured.
    pub size: Size,
}

impl Object {
    /// `{}`.
    pub const EMPTY: Self = Self {
        max_members: NONE,
        first_required: NONE,
        members: Span::EMPTY,
        keys: TextId(0),
        extras: Span::EMPTY,
        min_members: 0,
        endings: 0,
        required: 0,
        required_bytes: 0,
        size: Size::ENDLESS,
    };
}

/// A declared key and its value.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Member {
    pub value: ValueId,
    /// Its place in declared order.
    pub position: u32,
    pub required: u32,
    /// The position of the next required member, or [`NONE`].
    pub next_required: u32,
    /// The length of the key as it is spelled, without quotes.
    pub key_bytes: u32,
    pub key_hash: [u32; 2],
    /// Measured: the key, the colon and the value.
    pub size: Size,
    /// Measured, with `min_members`: in the object's `i`th member, the index of its `i`th shortest.
    pub ranked: u32,
    /// In a [switch](Value::switch), the object that takes over after this key. Otherwise [`NONE`].
    pub switches_to: u32,
}

/// Undeclared keys of one kind, and their values.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Extra {
    pub keys: TextId,
    pub value: ValueId,
    /// 0 if such keys are valid, but generated only with `extra_keys`.
    pub asked_for: u32,
    /// 1 if at least one member is of this kind.
    pub required: u32,
    /// Measured: a key that is sure to be free when one is needed, the colon and the value.
    pub size: Size,
    /// Measured: there is such a key as long as fewer undeclared keys than this have been written.
    pub spare: u32,
}
