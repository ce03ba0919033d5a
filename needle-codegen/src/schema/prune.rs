//! Removes the shapes that have no finite instance, and what the root can then no longer reach.
//!
//! This is a least fixpoint: a shape lives once the values that it needs do.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;

use super::emit::Emitted;
use super::graph::{Graph, Literal};
use super::solve::{numbers, strings};
use crate::form::{About, ArrayShape, Extra, Form, ObjectShape, Shape, ShapeId, Text, ValueId};
use crate::problem::{Problem, ProblemKind};

/// How many levels of arrays and objects are looked into to count a value's instances.
const COUNTED_DEPTH: usize = 2;

pub(super) struct Pruned {
    pub form: Form,
    /// What the schema says of each shape.
    pub shape_abouts: Vec<About>,
    /// The schema of each value.
    pub schemas: Vec<Literal>,
    /// Why the root has no instance. The values at fault then stand as `null` in the form.
    pub problems: Vec<Problem>,
}

pub(super) fn prune(graph: &Graph, emitted: Emitted) -> Pruned {
    let Emitted { mut form, mut sources, blame, .. } = emitted;
    let mut problems = Vec::new();
    let (life, alive) = loop {
        let mut life = Life { form: &form, values: vec![false; form.values.len()] };
        let alive = life.spread();
        if life.has(form.root) {
            break (life, alive);
        }
        let mut faulty = vec![form.root];
        if problems.is_empty() {
            (faulty, problems) = life.explain(graph, &blame).into_iter().unzip();
        }
        for value in faulty {
            form.values[value.0 as usize].shapes = vec![ShapeId(form.shapes.len() as u32)];
        }
        form.shapes.push(Shape::Null);
        sources.push(None);
    };

    let mut value_ids = IndexSet::from([form.root]);
    let mut shape_ids = IndexSet::new();
    let (mut members, mut shapes) = (Vec::new(), Vec::new());
    while let Some(&value) = value_ids.get_index(members.len()) {
        let mut kept = Vec::new();
        for (id, marks) in form[value].marked_shapes().filter(|(id, _)| alive[id.0 as usize]) {
            let (index, is_new) = shape_ids.insert_full(id);
            if is_new {
                let mut shape = life.trim(&form[id]).expect("a shape that lives stays alive");
                for child in children(&mut shape) {
                    *child = ValueId(value_ids.insert_full(*child).0 as u32);
                }
                shapes.push(shape);
            }
            kept.push((ShapeId(index as u32), marks));
        }
        members.push(kept.into_iter().unzip());
    }
    let values = value_ids.iter().zip(members).map(|(id, (shapes, marks))| crate::form::Value {
        shapes,
        marks,
        ..std::mem::take(&mut form.values[id.0 as usize])
    });
    let abouts = shape_ids.iter().map(|id| {
        sources[id.0 as usize].map(|source| graph.about(source).clone()).unwrap_or_default()
    });
    Pruned {
        form: Form { values: values.collect(), shapes, root: ValueId(0) },
        shape_abouts: abouts.collect(),
        schemas: value_ids.iter().map(|id| blame[id.0 as usize]).collect(),
        problems,
    }
}

fn children(shape: &mut Shape) -> Vec<&mut ValueId> {
    match shape {
        Shape::Array(ArrayShape { prefix, rest, contains, .. }) => {
            prefix.iter_mut().chain([rest]).chain(contains.as_mut().map(|it| &mut it.hit)).collect()
        }
        Shape::Object(ObjectShape { properties, extras, .. }) => {
            let named = properties.iter_mut().map(|property| &mut property.value);
            named.chain(extras.iter_mut().map(|extra| &mut extra.value)).collect()
        }
        _ => Vec::new(),
    }
}

struct Life<'f> {
    form: &'f Form,
    /// Whether each value is known to have an instance.
    values: Vec<bool>,
}

impl Life<'_> {
    fn has(&self, value: ValueId) -> bool {
        self.values[value.0 as usize]
    }

    /// Finds the values that live, and returns which shapes do.
    fn spread(&mut self) -> Vec<bool> {
        let Form { values, shapes, .. } = self.form;
        let mut owners = vec![Vec::new(); shapes.len()];
        for (index, value) in values.iter().enumerate() {
            value.shapes.iter().for_each(|shape| owners[shape.0 as usize].push(index));
        }
        let mut waiting: Vec<Vec<usize>> = vec![Vec::new(); values.len()];
        let (mut alive, mut tried) = (vec![false; shapes.len()], vec![false; shapes.len()]);
        // Children mostly come after their parents, so from the end few shapes are tried twice.
        let mut queue: BTreeSet<usize> = (0..shapes.len()).collect();
        while let Some(index) = queue.pop_last() {
            let shape = &shapes[index];
            alive[index] =
                !matches!(shape, Shape::Array(_) | Shape::Object(_)) || self.trim(shape).is_some();
            if alive[index] {
                for &owner in &owners[index] {
                    self.values[owner] = true;
                    queue.extend(waiting[owner].drain(..).filter(|&shape| !alive[shape]));
                }
            } else if !std::mem::replace(&mut tried[index], true) {
                for child in children(&mut shape.clone()) {
                    waiting[child.0 as usize].push(index);
                }
            }
        }
        alive
    }

    /// The shape without the parts that no value can fill, if it has an instance.
    fn trim(&self, shape: &Shape) -> Option<Shape> {
        match shape {
            Shape::Array(array) => self.trim_array(array.clone()).map(Shape::Array),
            Shape::Object(object) => self.trim_object(object).map(Shape::Object),
            scalar => Some(scalar.clone()),
        }
    }

    fn trim_array(&self, mut array: ArrayShape) -> Option<ArrayShape> {
        let start = array.prefix.len() as u32;
        let mut limits = Vec::from_iter(array.max_items);
        limits.extend(array.prefix.iter().position(|&item| !self.has(item)).map(|at| at as u32));
        if let Some(contains) = array.contains.take() {
            if !self.has(contains.hit) {
                (contains.min == 0).then_some(())?;
            } else if !self.has(array.rest) {
                array.rest = contains.hit;
                limits.extend(contains.max.map(|max| start.saturating_add(max)));
            } else {
                array.contains = Some(contains);
            }
        }
        limits.extend((!self.has(array.rest)).then_some(start));
        array.max_items = limits.into_iter().min();
        if let Some(max) = array.max_items {
            (array.min_items <= max).then_some(())?;
            array.prefix.truncate(max as usize);
            array.contains.take_if(|_| max <= start);
        }
        (!array.unique || array.min_items < 2 || self.has_distinct_items(&array)).then_some(array)
    }

    /// Whether there may be as many different items as the shortest array needs.
    fn has_distinct_items(&self, array: &ArrayShape) -> bool {
        let needed = (array.min_items as usize).saturating_sub(array.prefix.len());
        let count = |value, limit| self.count(value, limit, COUNTED_DEPTH);
        let mut alike: HashMap<Vec<&Shape>, (ValueId, usize)> = HashMap::new();
        let places = array.prefix.iter().take(array.min_items as usize).map(|&item| (item, 1));
        for (item, places) in places.chain(array.contains.is_none().then_some((array.rest, needed)))
        {
            let shapes = self.form[item].shapes.iter().map(|&shape| &self.form[shape]);
            alike.entry(shapes.collect()).or_insert((item, 0)).1 += places;
        }
        match &array.contains {
            _ if alike.values().any(|&(item, places)| count(item, places) < places) => false,
            None => true,
            Some(contains) => {
                let (min, most) = (contains.min as usize, contains.max.map_or(0, |it| it as usize));
                count(contains.hit, min) == min
                    && count(array.rest, needed) + count(contains.hit, most) >= needed
            }
        }
    }

    /// A bound from above on the number of a value's instances, and at most `limit`.
    fn count(&self, value: ValueId, limit: usize, depth: usize) -> usize {
        let mut total = 0;
        for &shape in &self.form[value].shapes {
            let left = limit - total;
            total += match &self.form[shape] {
                _ if left == 0 => break,
                Shape::Null | Shape::Bool(_) => 1,
                Shape::Number(shape) => numbers::count(shape, left),
                Shape::String(shape) => strings::count(shape, left),
                Shape::Object(object) if depth > 0 && object.extras.is_empty() => {
                    let choices = object.properties.iter().map(|property| {
                        self.count(property.value, left, depth - 1)
                            + usize::from(!property.required)
                    });
                    choices.fold(1, usize::saturating_mul).min(left)
                }
                Shape::Array(array)
                    if depth > 0 && array.max_items == Some(array.prefix.len() as u32) =>
                {
                    let (mut arrays, mut ways) = (usize::from(array.min_items == 0), 1_usize);
                    for (length, &item) in (1..).zip(&array.prefix) {
                        ways = ways.saturating_mul(self.count(item, left, depth - 1));
                        arrays =
                            arrays.saturating_add(if length < array.min_items { 0 } else { ways });
                    }
                    arrays.min(left)
                }
                _ => left,
            };
        }
        total
    }

    fn trim_object(&self, object: &ObjectShape) -> Option<ObjectShape> {
        object.properties.iter().all(|it| !it.required || self.has(it.value)).then_some(())?;
        let mut object = object.clone();
        let wanted = object.min_properties as usize;
        let mut unnamed = 0;
        for mut extra in std::mem::take(&mut object.extras) {
            let free = if self.has(extra.value) {
                free_keys(&mut extra, &object, wanted.max(1))
            } else {
                0
            };
            if free > 0 {
                unnamed += if extra.required { 0 } else { free };
                object.extras.push(extra);
            } else if extra.required {
                return None;
            }
        }
        let named = object.properties.iter().filter(|property| self.has(property.value)).count();
        let required = object.properties.iter().filter(|property| property.required).count()
            + object.extras.iter().filter(|extra| extra.required).count();
        if wanted > named + unnamed
            || object.max_properties.is_some_and(|max| required > max as usize)
        {
            return None;
        }
        object.extras.iter_mut().for_each(|extra| extra.asked_for |= wanted > named);
        // A key that must be absent needs a mention only if it could pass for an extra one.
        let takers: Vec<_> = object.extras.iter().map(|it| strings::membership(&it.keys)).collect();
        object
            .properties
            .retain(|it| self.has(it.value) || takers.iter().any(|takes| takes(&it.name)));
        drop(takers);
        Some(object)
    }

    /// Follows what the root cannot do without, to each value that is at fault.
    fn explain(&self, graph: &Graph, blame: &[Literal]) -> Vec<(ValueId, Problem)> {
        let mut faults = Vec::new();
        let (mut seen, mut path) = (HashSet::new(), HashSet::new());
        let mut stack = vec![(self.form.root, false)];
        while let Some((value, is_done)) = stack.pop() {
            let schema = blame[value.0 as usize];
            let (keyword, reason) = if is_done {
                path.remove(&value);
                continue;
            } else if path.contains(&value) {
                (None, "it must contain itself without end")
            } else if !seen.insert(value) {
                continue;
            } else {
                match self.lacks(value, schema) {
                    Ok(children) => {
                        path.insert(value);
                        stack.push((value, true));
                        stack.extend(children.into_iter().rev().map(|child| (child, false)));
                        continue;
                    }
                    Err(fault) => fault,
                }
            };
            let at = keyword.and_then(|keyword| graph.find(schema, keyword)).unwrap_or(schema);
            faults.push((value, graph.problem(at, ProblemKind::Unsatisfiable(reason.to_owned()))));
        }
        faults
    }

    /// The children that a value with no instance needs and that have none either, or else its
    /// own fault: the keyword, if the schema has several, and the reason.
    fn lacks(
        &self,
        value: ValueId,
        schema: Literal,
    ) -> Result<Vec<ValueId>, (Option<&'static str>, &'static str)> {
        let (mut needed, keyword, reason): (Vec<_>, _, _) = match self.form[value]
            .shapes
            .first()
            .map(|&shape| &self.form[shape])
        {
            Some(Shape::Object(object)) => {
                let required = object.properties.iter().filter(|property| property.required);
                let keyword =
                    if object.min_properties > 0 { "minProperties" } else { "maxProperties" };
                let reason = "the object needs more properties than it can have";
                (required.map(|property| property.value).collect(), keyword, reason)
            }
            Some(Shape::Array(array)) => {
                let items = array.prefix.iter().copied().chain([array.rest]);
                let keyword = if array.unique { "uniqueItems" } else { "contains" };
                let reason = "the array needs more matching or distinct items than there are";
                (items.take(array.min_items as usize).collect(), keyword, reason)
            }
            _ if !schema.is_positive() => {
                return Err((
                    None,
                    "the other keywords make the value pass it, which `not` or `oneOf` forbids",
                ));
            }
            _ => {
                return Err((None, "it rules out all that the other keywords on this value allow"));
            }
        };
        needed.retain(|&child| !self.has(child));
        if needed.is_empty() {
            return Err((Some(keyword), reason));
        }
        needed
            .retain(|&child| !self.form[child].about.pointer.is_empty() || child == self.form.root);
        if needed.is_empty() {
            return Err((None, "it requires a property or an item that it also forbids"));
        }
        Ok(needed)
    }
}

/// How many of the extra's keys, up to `limit`, the object does not declare. A list loses the others.
fn free_keys(extra: &mut Extra, object: &ObjectShape, limit: usize) -> usize {
    let names = object.properties.iter().map(|property| &*property.name);
    if let Text::OneOf(keys) = &mut extra.keys.text {
        let names: HashSet<_> = names.collect();
        keys.retain(|key| !names.contains(&**key));
        return keys.len().min(limit);
    }
    let is_key = strings::membership(&extra.keys);
    let taken = names.filter(|name| is_key(name)).count();
    strings::count(&extra.keys, limit + taken) - taken
}
