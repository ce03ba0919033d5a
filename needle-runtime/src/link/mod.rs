//! Joins the machines of a type and of its fields into one.
//!
//! A derive sees one item, so its machine leaves each field as a link: a function that adds the
//! field's type to a [`Linker`]. Standard types add their shapes directly.

mod containers;
mod endings;
mod fields;
mod import;
mod instances;
mod measure;
mod numerals;
mod product;
mod ranges;
mod states;
mod switches;
mod trie;
mod unions;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::TypeId;

use hashbrown::HashMap;

pub(crate) use containers::Others;
pub use endings::measure_drafts;
pub use instances::MAX_CHOICES;
pub use measure::has_number;
pub(crate) use measure::measure;
pub(crate) use ranges::{LEAST_F32, LEAST_F64};
pub use ranges::{Precision, integer_range};
pub use states::{Draft, Property, StateWriter};
pub(crate) use switches::{add_switches, switch_texts};

use crate::decimal::{Bound, Decimal};
use crate::error::BindError;
use crate::machine::{
    Array, Kind, Machine, Number, ShapeId, StoredBound, Text, TextId, Value, ValueId, plain,
};
use crate::table::{NONE, Span, push};

/// Adds a type to a linker, and gives its value.
pub type Link = fn(&mut Linker) -> ValueId;

/// One value of a static machine.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub machine: &'static Machine,
    pub value: ValueId,
}

impl Place {
    /// Whether a decoded string is among the value's instances.
    pub(crate) fn allows_text(self, decoded: &str) -> bool {
        self.texts().any(|text| self.machine.text_allows(text, decoded))
    }

    pub(crate) fn texts(self) -> impl Iterator<Item = TextId> {
        let shapes = self.machine.shapes_of(self.value).iter();
        shapes.filter(|it| it.kind() == Kind::Text).map(|it| TextId(it.index() as u32))
    }
}

/// A machine under construction.
#[derive(Debug, Default)]
pub struct Linker {
    machine: Machine,
    /// The first value of each machine that has been copied in. A generic item has one machine
    /// and a copy for each instantiation, hence the type.
    imported: HashMap<(*const Machine, Option<TypeId>, bool), u32>,
    texts: HashMap<Text, TextId>,
    /// The types that have no machine of their own.
    types: HashMap<(TypeId, bool), ValueId>,
    /// Set inside a `free` value, where each type is linked a second time with all its shapes open.
    is_free: bool,
    /// The unions that have no shapes yet, and their parts.
    pending: BTreeMap<u32, Vec<ValueId>>,
    writer: StateWriter,
    /// Why the machine must not be bound.
    pub(crate) fault: Option<BindError>,
}

impl Linker {
    pub(crate) fn new() -> Self {
        Self { machine: plain::machine(), ..Self::default() }
    }

    pub(crate) fn finish(mut self) -> Machine {
        while let Some(&union) = self.pending.keys().next() {
            self.settle(ValueId(union));
        }
        self.machine
    }

    /// What `link` gives, and if `is_free` then with every string and number in it open.
    pub(crate) fn freed<T>(&mut self, is_free: bool, link: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.is_free;
        self.is_free |= is_free;
        let linked = link(self);
        self.is_free = outside;
        linked
    }

    /// A value of a machine that has no links.
    pub fn place(&mut self, place: Place) -> ValueId {
        self.import_once(place, None, &|_, _| ValueId::NEVER)
    }

    pub(crate) fn import_once(
        &mut self,
        place: Place,
        owner: Option<TypeId>,
        link: &dyn Fn(&mut Self, usize) -> ValueId,
    ) -> ValueId {
        let key = (core::ptr::from_ref(place.machine), owner, self.is_free);
        if let Some(first) = self.imported.get(&key) {
            return ValueId(first + place.value.0);
        }
        let first = self.import(place.machine);
        // Noted before the links are followed, so that a recursive type finds itself.
        self.imported.insert(key, first);
        for (index, value) in place.machine.values.iter().enumerate() {
            if value.link != NONE {
                let linked = link(self, value.link as usize);
                self.pending.insert(first + index as u32, Vec::from([linked]));
            }
        }
        ValueId(first + place.value.0)
    }

    fn union(&mut self, shapes: impl IntoIterator<Item = ShapeId>) -> ValueId {
        let tables = &mut self.machine.tables;
        let shapes = Span::append(&mut tables.shapes, shapes);
        ValueId(push(&mut tables.values, Value::new(shapes)))
    }

    /// Allows nothing, and makes binding fail even if the value is optional.
    pub(crate) fn refuse(&mut self, fault: BindError) -> ValueId {
        self.fault.get_or_insert(fault);
        self.union([])
    }

    /// `null`.
    pub fn null(&mut self) -> ValueId {
        self.union([ShapeId::NULL])
    }

    /// `true` or `false`.
    pub fn boolean(&mut self) -> ValueId {
        self.union([ShapeId::FALSE, ShapeId::TRUE])
    }

    fn plain_text(&mut self, min_chars: u32, max_chars: Option<u32>) -> TextId {
        let text = Text::new(plain::BODY, min_chars, max_chars.unwrap_or(NONE));
        let text = Text { open: self.is_free.into(), ..text };
        let texts = &mut self.machine.tables.texts;
        *self.texts.entry(text).or_insert_with(|| TextId(push(texts, text)))
    }

    /// A string with no pattern.
    pub fn string(&mut self, min_chars: u32, max_chars: Option<u32>) -> ValueId {
        let text = self.plain_text(min_chars, max_chars);
        self.union([ShapeId::new(Kind::Text, text.0)])
    }

    /// A number. The caller has put an integer type's own range into the bounds.
    pub fn number(
        &mut self,
        precision: Precision,
        min: Option<Bound>,
        max: Option<Bound>,
        multiple_of: Option<Decimal>,
    ) -> ValueId {
        let tables = &mut self.machine.tables;
        let number = Number {
            ranges: Span::append(
                &mut tables.ranges,
                [precision.close_multiples(min, max, multiple_of)],
            ),
            integer: u32::from(precision == Precision::Integer),
            multiple_of: multiple_of.map_or(StoredBound::new(None), StoredBound::exactly),
            not_multiple_of: Span::default(),
            open: self.is_free.into(),
        };
        let index = push(&mut tables.numbers, number);
        self.union([ShapeId::new(Kind::Number, index)])
    }

    /// An array of `item`. Binding fails if it is `unique` and `item` is not a scalar.
    pub fn array(&mut self, item: ValueId, min: u32, max: Option<u32>, unique: bool) -> ValueId {
        let array = Array { unique: unique.into(), ..Array::of(item, min, max.unwrap_or(NONE)) };
        let index = push(&mut self.machine.tables.arrays, array);
        self.union([ShapeId::new(Kind::Array, index)])
    }

    /// Any JSON value.
    pub fn any(&mut self) -> ValueId {
        self.once(TypeId::of::<crate::Json>(), &|linker| {
            let (keys, values) = (linker.string(0, None), linker.any());
            let kinds = [
                linker.null(),
                linker.boolean(),
                linker.number(Precision::Double, None, None, None),
                keys,
                linker.array(values, 0, None, false),
                linker.object(&[], Some(Others { keys, values, asked_for: true }), (0, None)),
            ];
            linker.either(kinds)
        })
    }
}
