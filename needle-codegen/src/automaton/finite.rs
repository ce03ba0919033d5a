//! Lists the instances of a value that has few, for unique items that may be arrays or objects,
//! or that stand beside `contains`.
//!
//! The matcher tells scalars apart as it writes them. For anything else it needs each instance as
//! a value of its own, of which an array takes each at most once.

use std::borrow::Cow;
use std::collections::HashMap;

use needle_runtime::internal::{Bound, Decimal, MAX_CHOICES, integer_range};

use crate::form::{
    ArrayShape, Form, Marks, NumberShape, ObjectShape, Property, Shape, ShapeId, StringShape, Text,
    Value, ValueId,
};

/// Listing gives up past these, which also ends it on a recursive value.
const MAX_NESTING: usize = 16;
const MAX_PARTS: usize = 100_000;

/// A value for each instance of an array's items: those that `contains` counts, then the others,
/// each shortest first.
pub(super) type Choices = HashMap<ArrayShape, [Vec<ValueId>; 2]>;

pub(super) fn nests(form: &Form, value: ValueId) -> bool {
    form[value].shapes.iter().any(|&id| matches!(form[id], Shape::Array(_) | Shape::Object(_)))
}

/// The form with those values added after its own.
pub(super) fn with_choices(form: &Form) -> (Cow<'_, Form>, Choices) {
    let (mut extended, mut choices) = (Cow::Borrowed(form), Choices::new());
    for shape in &form.shapes {
        if let Shape::Array(array @ ArrayShape { unique: true, .. }) = shape
            && (nests(form, array.rest) || array.contains.is_some())
            && let Some(kinds) = (Lister { form, parts: 0 }).items(array)
        {
            let values = kinds.map(|mut instances| {
                instances.sort_by_key(|instance| instance.text.len());
                instances.iter().map(|it| it.add_to(extended.to_mut())).collect()
            });
            choices.insert(array.clone(), values);
        }
    }
    (extended, choices)
}

#[derive(Clone)]
struct Instance {
    /// Equal for equal instances, and about as long as their JSON.
    text: String,
    parts: Parts,
}

#[derive(Clone)]
enum Parts {
    Scalar(Shape),
    Items(Vec<Instance>),
    Members(Vec<(String, Instance)>),
}

impl Instance {
    fn scalar(text: String, shape: Shape) -> Self {
        Self { text, parts: Parts::Scalar(shape) }
    }

    fn array(items: Vec<Self>) -> Self {
        let texts: Vec<&str> = items.iter().map(|item| item.text.as_str()).collect();
        Self { text: format!("[{}]", texts.join(",")), parts: Parts::Items(items) }
    }

    fn object(members: Vec<(String, Self)>) -> Self {
        let mut texts: Vec<_> =
            members.iter().map(|(key, it)| format!("{key:?}:{}", it.text)).collect();
        texts.sort_unstable();
        Self { text: format!("{{{}}}", texts.join(",")), parts: Parts::Members(members) }
    }

    fn add_to(&self, form: &mut Form) -> ValueId {
        let shape = match &self.parts {
            Parts::Scalar(shape) => shape.clone(),
            Parts::Items(items) => Shape::Array(ArrayShape {
                prefix: items.iter().map(|item| item.add_to(form)).collect(),
                rest: add_value(form, Vec::new()),
                min_items: items.len() as u32,
                max_items: Some(items.len() as u32),
                contains: None,
                unique: false,
            }),
            Parts::Members(members) => {
                let property = |(name, it): &(String, Self)| Property {
                    name: name.clone(),
                    value: it.add_to(form),
                    required: true,
                };
                Shape::Object(ObjectShape {
                    properties: members.iter().map(property).collect(),
                    ..ObjectShape::default()
                })
            }
        };
        form.shapes.push(shape);
        add_value(form, vec![ShapeId(form.shapes.len() as u32 - 1)])
    }
}

fn add_value(form: &mut Form, shapes: Vec<ShapeId>) -> ValueId {
    let marks = vec![Marks { listed: true, ..Marks::default() }; shapes.len()];
    form.values.push(Value { shapes, marks, ..Value::default() });
    ValueId(form.values.len() as u32 - 1)
}

/// Each method gives `None` if there may be too many instances.
struct Lister<'a> {
    form: &'a Form,
    parts: usize,
}

impl Lister<'_> {
    fn items(&mut self, array: &ArrayShape) -> Option<[Vec<Instance>; 2]> {
        let hits = array.contains.as_ref().map_or(Some(Vec::new()), |it| self.value(it.hit, 0))?;
        let mut others = self.value(array.rest, 0)?;
        others.retain(|other| hits.iter().all(|hit| hit.text != other.text));
        self.spend(hits.len() + others.len(), 1).map(|()| [hits, others])
    }

    fn value(&mut self, value: ValueId, depth: usize) -> Option<Vec<Instance>> {
        let mut found: Vec<Instance> = Vec::new();
        for &id in &self.form[value].shapes {
            let instances = match &self.form[id] {
                _ if depth > MAX_NESTING => return None,
                Shape::Null => vec![Instance::scalar("null".into(), Shape::Null)],
                &Shape::Bool(it) => vec![Instance::scalar(it.to_string(), Shape::Bool(it))],
                Shape::Number(number) => numbers(number)?,
                Shape::String(string) => strings(string)?,
                Shape::Array(array) => self.arrays(array, depth + 1)?,
                Shape::Object(object) => self.objects(object, depth + 1)?,
            };
            for instance in instances {
                if found.iter().all(|known| known.text != instance.text) {
                    found.push(instance);
                }
            }
            self.spend(found.len(), 1)?;
        }
        Some(found)
    }

    fn spend(&mut self, instances: usize, parts_each: usize) -> Option<()> {
        self.parts += instances * parts_each;
        (instances <= MAX_CHOICES && self.parts <= MAX_PARTS).then_some(())
    }

    fn arrays(&mut self, array: &ArrayShape, depth: usize) -> Option<Vec<Instance>> {
        let max_items = array.max_items.filter(|_| array.contains.is_none())?;
        let (mut found, mut starts) = (Vec::new(), vec![Vec::<Instance>::new()]);
        for count in 0..=max_items {
            if count >= array.min_items {
                found.extend(starts.iter().cloned().map(Instance::array));
            }
            if count < max_items {
                let item = array.prefix.get(count as usize).unwrap_or(&array.rest);
                let items = self.value(*item, depth)?;
                let longer = starts.iter().flat_map(|start| {
                    let may_follow = |item: &&Instance| {
                        !array.unique || start.iter().all(|it| it.text != item.text)
                    };
                    items
                        .iter()
                        .filter(may_follow)
                        .map(|item| [start, std::slice::from_ref(item)].concat())
                        .collect::<Vec<_>>()
                });
                starts = longer.collect();
            }
            self.spend(starts.len().max(found.len()), count as usize + 1)?;
        }
        Some(found)
    }

    fn objects(&mut self, object: &ObjectShape, depth: usize) -> Option<Vec<Instance>> {
        if !object.extras.is_empty() {
            return None;
        }
        let mut starts = vec![Vec::new()];
        for (index, Property { name, value, required }) in object.properties.iter().enumerate() {
            let values = self.value(*value, depth)?;
            let mut longer = if *required { Vec::new() } else { starts.clone() };
            for (start, value) in
                starts.iter().flat_map(|start| values.iter().map(move |it| (start, it)))
            {
                longer.push([start, &[(name.clone(), value.clone())][..]].concat());
            }
            starts = longer;
            self.spend(starts.len(), index + 1)?;
        }
        let counts = object.min_properties..=object.max_properties.unwrap_or(u32::MAX);
        starts.retain(|members| counts.contains(&(members.len() as u32)));
        Some(starts.into_iter().map(Instance::object).collect())
    }
}

fn numbers(shape: &NumberShape) -> Option<Vec<Instance>> {
    let whole = |it: Decimal| it.to_string().parse::<i128>().ok();
    let values = match (shape.min?, shape.max?) {
        (min, max) if min == max => vec![min.value],
        (min, max) if shape.integer => {
            let (first, last) = integer_range(Some(min), Some(max));
            let (first, last) = (whole(first)?, whole(last)?);
            (last.checked_sub(first)? < MAX_PARTS as i128)
                .then(|| (first..=last).map(Decimal::from_i128).collect())?
        }
        _ => return None,
    };
    let is_allowed = |value: &Decimal| {
        shape.multiple_of.is_none_or(|step| value.is_multiple_of(step))
            && !shape.not_multiple_of.iter().any(|&step| value.is_multiple_of(step))
    };
    let exactly = |value: Decimal| {
        let end = Some(Bound { value, exclusive: false });
        let number =
            NumberShape { integer: shape.integer, min: end, max: end, ..NumberShape::default() };
        Instance::scalar(value.to_string(), Shape::Number(number))
    };
    let found: Vec<_> =
        values.into_iter().filter(is_allowed).take(MAX_CHOICES + 1).map(exactly).collect();
    (found.len() <= MAX_CHOICES).then_some(found)
}

fn strings(shape: &StringShape) -> Option<Vec<Instance>> {
    let strings = match &shape.text {
        Text::OneOf(strings) if strings.len() <= MAX_CHOICES => strings.clone(),
        Text::Matching(language) => {
            language.with_lengths(shape.min_length, shape.max_length).ok()?.strings(MAX_CHOICES)?
        }
        _ => return None,
    };
    let exactly = |string: String| {
        let text = format!("{string:?}");
        Instance::scalar(
            text,
            Shape::String(StringShape {
                text: Text::OneOf(vec![string]),
                ..StringShape::default()
            }),
        )
    };
    Some(strings.into_iter().map(exactly).collect())
}
