//! Gives a Rust type to each set of shapes that a place of a document can have.
//!
//! Alternatives that are alike become one type, whose parts are typed for the union of what they
//! allow there. Each such union is added to the form as a value, for the reader to check against.

mod anything;
mod arrays;
mod objects;
mod scalars;
mod unions;

use std::collections::{HashMap, VecDeque};

use indexmap::IndexSet;

use super::model::{Body, Item, ItemId, Kind, Plan, Rules, Slot, Type, Untyped};
use super::names::{self, Scope};
use crate::form::{About, Form, Shape, ShapeId, Value, ValueId};
use crate::problem::ProblemKind;
use anything::Anything;

/// The most structs and enums of one schema.
const MAX_ITEMS: usize = 20_000;
/// How deep `Vec` and maps nest before one of them gets a name, to spare rustc and this stack.
const MAX_UNNAMED_DEPTH: usize = 12;
/// A longer name starts again from the root's.
const MAX_PARENT_NAME: usize = 48;

/// Plans the types of `form`, and adds the values that they need to it.
pub(super) fn plan(
    form: &mut Form,
    shape_abouts: &[About],
    root: String,
    scope: &mut Scope,
) -> Result<Plan, ProblemKind> {
    let mut planner = Planner {
        form,
        shape_abouts,
        anything: Anything::of(form),
        root,
        scope,
        values: HashMap::new(),
        added: Vec::new(),
        added_shapes: Vec::new(),
        slots: HashMap::new(),
        unnamed: Vec::new(),
        waiting: VecDeque::new(),
        items: 0,
        untyped: Untyped::default(),
    };
    for (id, value) in (0..).zip(&form.values) {
        // A type is not free just because its first use is.
        if ValueId(id) == form.root || !value.marks.iter().any(|marks| marks.free) {
            planner.values.entry(sorted(&value.shapes)).or_insert(ValueId(id));
        }
    }
    let root = Place { name: planner.root.clone(), ..planner.place(&[form.root], String::new()) };
    planner.enqueue(root);

    let mut items = Vec::new();
    while let Some(place) = planner.waiting.pop_front() {
        if planner.items > MAX_ITEMS {
            return Err(ProblemKind::TooLarge { what: "Rust types", limit: MAX_ITEMS });
        }
        let (value, body) = (planner.value(&place.shapes), planner.body(&place));
        items.push(Item { name: place.name, description: place.about.description, value, body });
    }
    let Planner { added, added_shapes, untyped, .. } = planner;
    form.values.extend(added);
    form.shapes.extend(added_shapes);
    Ok(Plan { items, untyped })
}

/// Somewhere that needs a type.
#[derive(Clone)]
struct Place {
    /// In the schema's order.
    shapes: Vec<ShapeId>,
    /// What a new struct or enum would be called.
    name: String,
    about: About,
    is_free: bool,
}

struct Planner<'a> {
    form: &'a Form,
    shape_abouts: &'a [About],
    anything: Anything,
    root: String,
    scope: &'a mut Scope,
    /// By their sorted shapes.
    values: HashMap<Vec<ShapeId>, ValueId>,
    added: Vec<Value>,
    added_shapes: Vec<Shape>,
    slots: HashMap<ValueId, Slot>,
    /// The values whose types are being put together, outermost first.
    unnamed: Vec<ValueId>,
    /// The items that have a name but no body yet, in the order of their ids.
    waiting: VecDeque<Place>,
    items: usize,
    untyped: Untyped,
}

fn sorted(shapes: &[ShapeId]) -> Vec<ShapeId> {
    let mut shapes = shapes.to_vec();
    shapes.sort_unstable();
    shapes
}

fn kind(shape: &Shape) -> Kind {
    match shape {
        Shape::Null => Kind::Null,
        Shape::Bool(_) => Kind::Bool,
        Shape::Number(_) => Kind::Number,
        Shape::String(_) => Kind::String,
        Shape::Array(_) => Kind::Array,
        Shape::Object(_) => Kind::Object,
    }
}

impl Rules {
    fn for_items(self) -> Option<Box<Self>> {
        (self != Self::default()).then(|| Box::new(self))
    }
}

impl Planner<'_> {
    /// The value that is the union of `shapes`.
    fn value(&mut self, shapes: &[ShapeId]) -> ValueId {
        *self.values.entry(sorted(shapes)).or_insert_with(|| {
            self.added.push(Value { shapes: shapes.to_vec(), ..Value::default() });
            ValueId((self.form.values.len() + self.added.len() - 1) as u32)
        })
    }

    /// A place that takes any of `values`, called `fallback` unless the schema names it.
    fn place(&self, values: &[ValueId], fallback: String) -> Place {
        let values = || values.iter().map(|&id| &self.form[id]).filter(|it| !it.shapes.is_empty());
        let shapes: IndexSet<_> = values().flat_map(|value| &value.shapes).copied().collect();
        let mut about = values().next().map(|value| value.about.clone()).unwrap_or_default();
        about.description = values().find_map(|value| value.about.description.clone());
        about.name.take_if(|name| values().any(|it| it.about.name.as_ref() != Some(name)));
        about.pattern.take_if(|own| values().any(|it| it.about.pattern.as_ref() != Some(own)));
        about.format.take_if(|own| values().any(|it| it.about.format.as_ref() != Some(own)));
        let name = about.name.as_deref().map_or(fallback, |name| self.titled(name));
        let marked = values().flat_map(Value::marked_shapes);
        let mut marks = marked.filter(|(id, _)| self.form[*id] != Shape::Null).peekable();
        let is_free = marks.peek().is_some() && marks.all(|(_, marks)| marks.free);
        Place { shapes: shapes.into_iter().collect(), name, about, is_free }
    }

    /// Every name starts with the root's, so that another schema in the build never changes it.
    fn titled(&self, title: &str) -> String {
        let title = names::part(names::unqualified(title));
        if title.starts_with(&self.root) { title } else { format!("{}{title}", self.root) }
    }

    fn nested(&self, parent: &str, part: &str) -> String {
        let parent = if parent.len() > MAX_PARENT_NAME { &self.root } else { parent };
        format!("{}{}", parent.trim_end_matches('_'), names::part(part))
    }

    /// `place` has its final name.
    fn enqueue(&mut self, place: Place) -> Slot {
        let slot = self.plain(&place, Type::Named(ItemId(self.items)));
        self.items += 1;
        self.slots.insert(slot.value, slot.clone());
        self.waiting.push_back(place);
        slot
    }

    fn item(&mut self, place: &Place) -> Slot {
        let name = self.scope.claim(place.name.clone());
        self.enqueue(Place { name, ..place.clone() })
    }

    /// A type that needs no rule.
    fn plain(&mut self, place: &Place, ty: Type) -> Slot {
        Slot { ty, rules: Rules::default(), value: self.value(&place.shapes), exact: true }
    }

    fn slot(&mut self, place: &Place) -> Slot {
        let mut slot = self.shared_slot(place);
        slot.rules.free = place.is_free;
        slot
    }

    /// The type of every place that has these shapes.
    fn shared_slot(&mut self, place: &Place) -> Slot {
        let value = self.value(&place.shapes);
        if let Some(known) = self.slots.get(&value) {
            return known.clone();
        }
        if self.unnamed.contains(&value) || self.unnamed.len() > MAX_UNNAMED_DEPTH {
            return self.item(place);
        }
        self.unnamed.push(value);
        let slot = self.unnamed_slot(place);
        self.unnamed.pop();
        // If the type held itself, it has an item by now.
        let slot = self.slots.get(&value).cloned().or(slot).unwrap_or_else(|| self.item(place));
        self.slots.insert(value, slot.clone());
        slot
    }

    /// The type of `place`, unless it takes a struct or an enum.
    fn unnamed_slot(&mut self, place: &Place) -> Option<Slot> {
        if self.anything.is_among(self.form, &place.shapes) {
            self.untyped.widened += usize::from(!self.anything.is_all(&place.shapes));
            return Some(self.plain(place, Type::Plain("Json")));
        }
        let is_null = |id: &ShapeId| self.form[*id] == Shape::Null;
        if place.shapes.iter().all(is_null) {
            let exact = !place.shapes.is_empty();
            return Some(Slot { exact, ..self.plain(place, Type::Null) });
        }
        if place.shapes.iter().any(is_null) {
            let shapes = place.shapes.iter().copied().filter(|id| !is_null(id)).collect();
            // A newtype has taken the name already.
            let is_newtype = self.unnamed.is_empty();
            let name =
                place.name.trim_end_matches('_').to_owned() + if is_newtype { "Value" } else { "" };
            let some =
                self.slot(&Place { shapes, name, about: place.about.clone(), is_free: false });
            let (ty, value) = (Type::Option(Box::new(some.ty)), self.value(&place.shapes));
            return Some(Slot { ty, value, ..some });
        }
        let [(kind, _)] = self.alternatives(&place.shapes)[..] else { return None };
        match kind {
            Kind::Null | Kind::Bool => Some(self.boolean(place)),
            Kind::Number => Some(self.number(place)),
            Kind::String => self.string(place),
            Kind::Array => self.list(place),
            Kind::Object => self.map(place),
        }
    }

    fn body(&mut self, place: &Place) -> Body {
        let alternatives = self.alternatives(&place.shapes);
        let is_union = alternatives.iter().filter(|(kind, _)| *kind != Kind::Null).count() > 1;
        if is_union && !self.anything.is_among(self.form, &place.shapes) {
            return Body::Enum(self.enumeration(place, alternatives));
        }
        if let Some(slot) = self.unnamed_slot(place) {
            return Body::Newtype(slot);
        }
        match alternatives[0].0 {
            Kind::Object => Body::Struct(self.structure(place)),
            Kind::Array => Body::Tuple(self.tuple(place)),
            _ => Body::Enum(self.enumeration(place, alternatives)),
        }
    }
}
