//! Works out how much room a constraint's matchers can need. Every figure is an upper bound.
//!
//! A level is no wider than the widest that any union in the grammar can make one, and no wider than
//! all the shapes that can stand at its depth.

use alloc::vec;
use alloc::vec::Vec;

use crate::constraint::ConstraintTables;
use crate::machine::{Array, Kind, MAX_DEPTH, Machine, ShapeId, Size, ValueId};
use crate::matcher::room::Needs;
use crate::matcher::walk::UNTIDY_FRAMES;
use crate::table::{NONE, Span};
use crate::vocab::trie::Tries;

/// The frames of one level.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Width {
    /// While it waits for the level above.
    waiting: u32,
    top: u32,
}

impl Width {
    fn with(self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self { waiting: combine(self.waiting, other.waiting), top: combine(self.top, other.top) }
    }

    fn plus(self, other: Self) -> Self {
        self.with(other, u32::saturating_add)
    }

    fn max(self, other: Self) -> Self {
        self.with(other, u32::max)
    }

    fn sum(widths: impl Iterator<Item = Self>) -> Self {
        widths.fold(Self::default(), Self::plus)
    }
}

pub(crate) fn find_needs(tables: &ConstraintTables) -> Needs {
    let ConstraintTables { machine, envelope, envelope_masks, .. } = tables;
    let reach = tables.vocab.0.tails.reach[0];
    let mut roots = Vec::from([Vec::from([tables.root])]);
    if !envelope.is_empty() {
        let stations = envelope.stations.iter().filter(|it| it.values.len > 0);
        let values = |span: Span| span.of(&envelope.values).iter().map(|it| it.value).collect();
        roots = stations.map(|station| values(station.values)).collect();
    }
    let (graph, mut document) = (Graph::new(machine), Width { waiting: 1, top: 1 });
    let (inner, mut widest) = (graph.widest_levels(), Width::default());
    for values in &roots {
        document = document.max(Width::sum(values.iter().map(|&it| graph.expecting(it))));
        widest = widest.max(Width::sum(values.iter().map(|&it| graph.of_value(it, &inner))));
    }
    if !envelope.is_empty() {
        // Each reading of a number can go on into the next value.
        let top = document.top.saturating_mul(document.top);
        document = Width { waiting: top, top };
    }

    let mut needs = Needs { stack: document.top, ..Needs::default() };
    let (mut below, mut most) = (document.waiting, document);
    let mut shapes = graph.containers(roots.concat());
    let mut is_settled = false;
    for _ in 0..MAX_DEPTH {
        let width = Width::sum(shapes.iter().map(|&it| graph.own[it])).with(widest, u32::min);
        needs.stack = needs.stack.max(below.saturating_add(width.top));
        (below, most) = (below.saturating_add(width.waiting), most.max(width));
        let least = shapes.iter().filter_map(|&it| least_capacity(tables, graph.shape(it))).max();
        needs.sets += u32::from(least.is_some());
        needs.least_capacity = needs.least_capacity.max(least.unwrap_or(0));
        if !is_settled {
            let mut values = Vec::new();
            for &shape in &shapes {
                graph.for_each_group(graph.shape(shape), |group| values.extend(group));
            }
            let next = graph.containers(values);
            is_settled = next == shapes;
            shapes = next;
        }
    }

    // A byte adds a level, or two if it is a bracket.
    let by_byte = most.top.saturating_add(most.waiting);
    let leavers = Tries { nodes: &envelope_masks.leaver_nodes, items: &envelope_masks.leaver_ids };
    let leavers = envelope_masks.leavings.as_flattened().iter().map(|it| leavers.height(it.root));
    let tried = by_byte.saturating_mul(leavers.fold(reach.tail, u32::max));
    needs.scratch = tried.max(needs.stack.max(UNTIDY_FRAMES).saturating_add(by_byte));
    needs
}

/// For a container that adds to the values seen: the least limit on its count that takes away
/// nothing it requires or declares, and that no token can reach from outside it. So what was
/// measured and tried when binding holds under any such limit.
fn least_capacity(tables: &ConstraintTables, shape: ShapeId) -> Option<u32> {
    let (machine, by_token) = (&tables.machine, tables.vocab.0.tails.reach[0].values);
    if shape.kind() == Kind::Array {
        let array = &machine.arrays[shape.index()];
        return array.is_set().then(|| array.min_items.max(by_token));
    }
    let object = &machine.objects[shape.index()];
    let has_late_members = tables.policy.any_order && object.members.len > u64::BITS;
    (machine.takes_extras(object) || has_late_members)
        .then(|| (object.members.len + 1).max(object.min_members).max(object.required + by_token))
}

/// A machine's containers, numbered through its arrays and on through its objects.
struct Graph<'a> {
    machine: &'a Machine,
    /// By container: its own frames in a level.
    own: Vec<Width>,
}

impl<'a> Graph<'a> {
    fn new(machine: &'a Machine) -> Self {
        let mut graph = Self { machine, own: Vec::new() };
        let containers = 0..machine.arrays.len() + machine.objects.len();
        graph.own = containers.map(|index| graph.own_width(graph.shape(index))).collect();
        graph
    }

    fn shape(&self, index: usize) -> ShapeId {
        match index.checked_sub(self.machine.arrays.len()) {
            Some(index) => ShapeId::new(Kind::Object, index as u32),
            None => ShapeId::new(Kind::Array, index as u32),
        }
    }

    fn index(&self, shape: ShapeId) -> Option<usize> {
        match shape.kind() {
            Kind::Array => Some(shape.index()),
            Kind::Object => Some(self.machine.arrays.len() + shape.index()),
            _ => None,
        }
    }

    /// The containers among the shapes of `values`, each once.
    fn containers(&self, mut values: Vec<ValueId>) -> Vec<usize> {
        values.sort_unstable_by_key(|value| value.0);
        values.dedup();
        let shapes = values.iter().flat_map(|&value| self.machine.shapes_of(value));
        let mut found: Vec<usize> = shapes.filter_map(|&shape| self.index(shape)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Shows `visit` each group of values that a container can expect at one place.
    fn for_each_group(&self, shape: ShapeId, mut visit: impl FnMut(&[ValueId])) {
        let machine = self.machine;
        if shape.kind() == Kind::Array {
            let array = &machine.arrays[shape.index()];
            array.prefix.of(&machine.items).chunks(1).for_each(&mut visit);
            match array.choices.of(&machine.items) {
                [] => visit(&[array.rest, array.hit]),
                choices => visit(choices),
            }
        } else {
            let object = &machine.objects[shape.index()];
            object.members.of(&machine.members).iter().for_each(|it| visit(&[it.value]));
            match object.extras.of(&machine.extras) {
                [extra] => visit(&[extra.value]),
                extras => visit(&extras.iter().map(|it| it.value).collect::<Vec<_>>()),
            }
        }
    }

    /// The most that `width` adds up to over one of a container's groups.
    fn widest_group(&self, shape: ShapeId, width: impl Fn(ValueId) -> Width) -> Width {
        let mut widest = Width::default();
        self.for_each_group(shape, |group| {
            widest = widest.max(Width::sum(group.iter().map(|&value| width(value))));
        });
        widest
    }

    /// The frames that a container has for one value that it expects.
    fn expecting(&self, value: ValueId) -> Width {
        if self.machine.value(value).size == Size::ENDLESS {
            return Width::default();
        }
        let shapes = self.machine.shapes_of(value);
        let count = |kind| shapes.iter().filter(|shape| shape.kind() == kind).count() as u32;
        Width { waiting: 1, top: count(Kind::Text).max(count(Kind::Number)).max(1) }
    }

    fn own_width(&self, shape: ShapeId) -> Width {
        // Its frames can differ on what has been counted only where an item or key may count or not.
        let (readings, keys) = if shape.kind() == Kind::Array {
            let Array { min_hits, max_hits, .. } = self.machine.arrays[shape.index()];
            (if max_hits == NONE { min_hits.saturating_add(1) } else { 1 }, 1)
        } else {
            let extras = self.machine.objects[shape.index()].extras.of(&self.machine.extras);
            let keys = extras.iter().filter(|it| it.size != Size::ENDLESS).count() as u32;
            (1 + u32::from(extras.iter().any(|it| it.required == 1)), keys + 1)
        };
        let width = self.widest_group(shape, |value| self.expecting(value));
        let readings = Width { waiting: readings, top: readings };
        width.max(Width { waiting: 1, top: keys }).with(readings, u32::saturating_mul)
    }

    /// By container: the widest that it and what is inside it can make any one level.
    fn widest_levels(&self) -> Vec<Width> {
        let (mut widest, mut by_value) =
            (self.own.clone(), vec![Width::default(); self.machine.values.len()]);
        let all = Width::sum(self.own.iter().copied());
        // After pass `n`, they hold for `n` levels further in.
        for _ in 0..MAX_DEPTH {
            for (value, width) in (0..).zip(&mut by_value) {
                *width = self.of_value(ValueId(value), &widest);
            }
            let (inside, mut changed) = (|it: ValueId| by_value.get(it.0 as usize), false);
            for (index, known) in widest.iter_mut().enumerate() {
                let width = self
                    .widest_group(self.shape(index), |it| inside(it).copied().unwrap_or_default());
                let width = width.with(all, u32::min).max(*known);
                changed |= core::mem::replace(known, width) != width;
            }
            if !changed {
                break;
            }
        }
        widest
    }

    /// A bracket opens all of a value's arrays, or all of its objects.
    fn of_value(&self, value: ValueId, by_container: &[Width]) -> Width {
        let [arrays, objects] = [Kind::Array, Kind::Object].map(|kind| {
            let shapes = self.machine.shapes_of(value).iter().filter(|it| it.kind() == kind);
            Width::sum(shapes.filter_map(|&shape| Some(by_container[self.index(shape)?])))
        });
        arrays.max(objects)
    }
}
