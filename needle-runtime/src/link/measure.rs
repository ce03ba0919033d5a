//! Finds the shortest instance of everything in a linked machine, under a policy.
//!
//! The matcher offers only what has an instance within the nesting limit, and holds these sizes
//! against a budget. Recursion makes them a least fixed point, found by passes from "endless" down.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::{Linker, Precision};
use crate::decimal::{Bound, Decimal};
use crate::error::BindError;
use crate::machine::{
    Array, Extra, Kind, MAX_DEPTH, MAX_REQUIRED_DISTINCT, Machine, Object, ShapeId, Size, TextId,
    ValueId, join,
};
use crate::matcher::{Frame, Leaf, MAX_NUMBER_BYTES, cheapest, lacking_items, spare_members};
use crate::policy::Policy;
use crate::table::{NONE, Span};

/// How many other members may come before an object's one required undeclared key.
const SPARE_KEYS: u32 = 64;
/// Pass `n` finds the instances that nest `n` deep. One far past the limit is refused even where
/// it is optional, since measuring it takes quadratic time.
const MAX_PASSES: u32 = 4 * MAX_DEPTH;

/// Fills in the measured fields, and gives the most bytes that any one member or item needs to end.
pub(crate) fn measure(
    machine: &mut Machine,
    root: ValueId,
    policy: Policy,
) -> Result<u32, BindError> {
    machine.tables.values.to_mut().iter_mut().for_each(|value| value.size = Size::ENDLESS);
    if !policy.extra_keys {
        let extras = machine.tables.extras.to_mut().iter_mut();
        extras.filter(|extra| extra.asked_for == 0).for_each(|extra| extra.value = ValueId::NEVER);
    }
    let scalars: Vec<Size> =
        machine.shapes.iter().map(|&shape| scalar_size(machine, shape)).collect();
    // A union is as short as its shortest shape, but a document may be in any of them.
    let widest_scalar = scalars.iter().copied().filter(|&size| size != Size::ENDLESS).max();
    let mut measurer =
        Measurer { separator: policy.separator_bytes(), scalars, keys: Vec::new(), machine };
    measurer.measure_distinct()?;
    if (0..MAX_PASSES).all(|_| measurer.pass()) {
        return Err(BindError::TooDeep);
    }

    let sizes = machine.sizes().chain(widest_scalar);
    let widest = sizes.map(|size| size.bytes).filter(|&bytes| bytes != NONE).max().unwrap_or(0);
    let in_text = machine.states.iter().map(|state| state.bytes_to_end).max().unwrap_or(0);
    match machine.value(root).size {
        Size::ENDLESS => Err(BindError::NoValue),
        size if size.depth > MAX_DEPTH => Err(BindError::TooDeep),
        _ if widest >= Size::MAX_BYTES => Err(BindError::TooLong),
        _ => Ok(widest.max(in_text) + MAX_NUMBER_BYTES),
    }
}

/// Whether a matcher can write some number with these bounds.
pub fn has_number(
    precision: Precision,
    min: Option<Bound>,
    max: Option<Bound>,
    multiple_of: Option<Decimal>,
) -> bool {
    let mut linker = Linker::default();
    let value = linker.number(precision, min, max, multiple_of);
    let machine = &linker.machine;
    scalar_size(machine, machine.shapes_of(value)[0]) != Size::ENDLESS
}

fn flat(bytes: Option<u32>) -> Size {
    bytes.map_or(Size::ENDLESS, |bytes| Size { bytes: bytes.min(Size::MAX_BYTES), depth: 0 })
}

fn scalar_size(machine: &Machine, shape: ShapeId) -> Size {
    let leaf = Leaf::begin(machine, shape);
    flat(leaf.and_then(|(leaf, taken)| Some(leaf.bytes_to_end(machine)?.saturating_add(taken))))
}

/// Takes up to `wanted` values of `shapes`, shortest first. Gives the bytes of each.
fn take_distinct(
    machine: &Machine,
    shapes: &[ShapeId],
    wanted: u32,
    declared: &[[u32; 2]],
) -> Result<Vec<u32>, BindError> {
    if wanted > MAX_REQUIRED_DISTINCT {
        return Err(BindError::TooManyDistinct { limit: MAX_REQUIRED_DISTINCT });
    }
    let is_declared = |hash| declared.iter().any(|&key| join(key) == hash);
    let mut ends = Vec::new();
    for (leaf, opening) in shapes.iter().filter_map(|&shape| Leaf::begin(machine, shape)) {
        // A search goes a byte at a time.
        if leaf.bytes_to_end(machine) >= Some(Size::MAX_BYTES) {
            return Err(BindError::TooLong);
        }
        let own = leaf.shortest_ends(machine, wanted as usize, is_declared);
        ends.extend(own.map(|(bytes, hash)| (bytes.saturating_add(opening), hash)));
    }
    ends.sort_unstable();
    let mut taken = HashSet::new();
    let distinct = ends.into_iter().filter(|&(_, hash)| taken.insert(hash));
    Ok(distinct.map(|(bytes, _)| bytes).take(wanted as usize).collect())
}

struct Measurer<'a> {
    machine: &'a mut Machine,
    separator: u32,
    /// Beside the machine's shapes.
    scalars: Vec<Size>,
    /// Beside the machine's extras.
    keys: Vec<Size>,
}

impl Measurer<'_> {
    /// Unique items and undeclared keys are scalars, so they can be measured before the passes.
    fn measure_distinct(&mut self) -> Result<(), BindError> {
        let machine = &mut *self.machine;
        for index in 0..machine.arrays.len() {
            let Array { unique: 1, choices: Span { len: 0, .. }, rest, min_items, .. } =
                machine.arrays[index]
            else {
                continue;
            };
            let shapes = machine.shapes_of(rest);
            if shapes.iter().any(|shape| matches!(shape.kind(), Kind::Array | Kind::Object)) {
                return Err(BindError::UniqueContainers);
            }
            // With `n` values taken, one of the `n + 1` shortest is still free.
            let mut bytes = take_distinct(machine, shapes, min_items, &[])?;
            for later in (1..bytes.len()).rev() {
                bytes[later - 1] = bytes[later - 1].saturating_add(bytes[later]);
            }
            if bytes.len() == min_items as usize {
                let tables = &mut machine.tables;
                tables.arrays.to_mut()[index].lacking_bytes =
                    Span::append(&mut tables.lacking_bytes, bytes);
            }
        }

        self.keys = alloc::vec![Size::ENDLESS; machine.extras.len()];
        for object in machine.objects.to_vec() {
            for index in object.extras.indices().map(|index| index as usize) {
                let Extra { keys: TextId(keys), value, required, .. } = machine.extras[index];
                let is_crowded = required == 1 && object.extras.len > 1;
                let wanted = object.min_members.max(if is_crowded { SPARE_KEYS } else { 1 });
                if value != ValueId::NEVER {
                    let declared = object.members.of(&machine.key_hashes);
                    let keys = [ShapeId::new(Kind::Text, keys)];
                    let bytes = take_distinct(machine, &keys, wanted, declared)?;
                    machine.tables.extras.to_mut()[index].spare = bytes.len() as u32;
                    self.keys[index] = flat(bytes.last().copied());
                }
            }
        }
        Ok(())
    }

    /// Measures every container from its children's sizes so far, and says whether a value changed.
    fn pass(&mut self) -> bool {
        let mut changed = false;
        let arrays: Vec<Array> =
            self.machine.arrays.iter().map(|array| self.array(*array)).collect();
        self.machine.tables.arrays = arrays.into();
        for index in 0..self.machine.objects.len() {
            let object = self.object(self.machine.objects[index]);
            self.machine.tables.objects.to_mut()[index] = object;
        }
        for index in 0..self.machine.values.len() {
            let machine = &*self.machine;
            let sizes = machine.values[index].shapes.indices().map(|at| {
                let shape = machine.shapes[at as usize];
                match shape.kind() {
                    Kind::Array => machine.arrays[shape.index()].size,
                    Kind::Object => machine.objects[shape.index()].size,
                    _ => self.scalars[at as usize],
                }
            });
            let size = sizes.min().unwrap_or(Size::ENDLESS);
            let known = &mut self.machine.tables.values.to_mut()[index].size;
            changed |= core::mem::replace(known, size) != size;
        }
        changed
    }

    /// Brackets around `inside`, in which each part came with a separator.
    fn bracketed(&self, inside: Size) -> Size {
        match inside {
            Size::ENDLESS => inside,
            Size { bytes, depth } => Size {
                bytes: (bytes.saturating_sub(self.separator) + 2).min(Size::MAX_BYTES),
                depth: (depth + 1).min(MAX_DEPTH + 1),
            },
        }
    }

    fn array(&self, mut array: Array) -> Array {
        let hits_end =
            if array.min_hits > 0 { array.prefix.len.saturating_add(array.min_hits) } else { 0 };
        array.size = if array.min_items.max(hits_end) <= array.max_items
            && array.min_hits <= array.max_hits
        {
            self.bracketed(lacking_items(
                self.machine,
                &array,
                &Frame::document(ValueId::NEVER),
                self.separator,
            ))
        } else {
            Size::ENDLESS
        };
        array
    }

    fn object(&mut self, mut object: Object) -> Object {
        let separator = flat(Some(self.separator));
        let (mut required, mut count) = (Size::default(), 0);
        let mut add = |machine: &Machine, key: Size, value: ValueId, is_required: u32| {
            let size = key.beside(separator, 1).beside(machine.value(value).size, 1);
            required = required.beside(size, is_required).beside(separator, is_required);
            count += is_required;
            size
        };
        for index in object.members.indices().map(|index| index as usize) {
            let member = self.machine.members[index];
            let size =
                add(self.machine, flat(Some(member.key_bytes + 2)), member.value, member.required);
            self.machine.tables.members.to_mut()[index].size = size;
        }
        for index in object.extras.indices().map(|index| index as usize) {
            let extra = self.machine.extras[index];
            let size = add(self.machine, self.keys[index], extra.value, extra.required);
            self.machine.tables.extras.to_mut()[index].size = size;
        }
        (object.required, object.required_bytes) = (count, required.bytes);

        let wanted = object.min_members.saturating_sub(count);
        let fillers = if wanted == 0 { Size::default() } else { self.fillers(&object, wanted) };
        let inside = required.beside(fillers, 1).beside(separator, wanted);
        let fits = count.max(object.min_members) <= object.max_members;
        Object { size: if fits { self.bracketed(inside) } else { Size::ENDLESS }, ..object }
    }

    /// Ranks an object's members for the matcher, and gives the `wanted` shortest optional ones.
    fn fillers(&mut self, object: &Object, wanted: u32) -> Size {
        let tables = &mut self.machine.tables;
        let mut ranked: Vec<u32> = object.members.indices().collect();
        ranked.sort_by_key(|&index| tables.members[index as usize].size);
        for (member, &index) in
            object.members.of_mut(tables.members.to_mut()).iter_mut().zip(&ranked)
        {
            member.ranked = index;
        }
        let extras = object.extras.of(&tables.extras);
        let spare = spare_members(extras, extras.iter().map(|extra| extra.required).sum());
        let declared = ranked.iter().map(|&index| tables.members[index as usize]);
        let optional = declared.filter(|member| member.required == 0).map(|member| member.size);
        cheapest(wanted, optional, spare).unwrap_or(Size::ENDLESS)
    }
}
