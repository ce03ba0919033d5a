//! Lowers the normal form into a machine. Value `i` of the form is value `i` of the machine.
//! After those come second copies of the values that stand inside something free.

#[cfg(test)]
mod builtin;
mod finite;
mod spelling;
mod texts;

use std::collections::HashMap;

use needle_runtime::internal::{
    self as rt, Kind, MachineTables, NONE, Precision, Range, Span, StoredBound, push,
};

use crate::form::{
    ArrayShape, Form, Marks, NumberShape, ObjectShape, Shape, ShapeId, Value, ValueId,
};
use crate::problem::{Problem, ProblemKind};
use texts::Texts;

/// The most string states in one machine.
const MAX_STATES: usize = 4_000_000;
/// Fewer of them may come from patterns, which a short schema can make large.
pub(crate) const MAX_PATTERN_STATES: usize = 400_000;

/// Why a shape cannot become part of a machine: the keyword, and the fault.
type Refusal = (&'static str, ProblemKind);

pub(crate) fn build(form: &Form) -> Result<rt::Machine, Vec<Problem>> {
    let (form, choices) = finite::with_choices(form);
    let mut builder = Builder {
        form: &form,
        choices,
        tables: MachineTables::default(),
        texts: Texts::default(),
        shapes: HashMap::new(),
        free_values: Vec::new(),
        free_ids: HashMap::new(),
        problems: Vec::new(),
    };
    for index in 0.. {
        let copied = || builder.free_values.get(index - form.values.len()).map(|&id| &form[id]);
        let Some(value) = form.values.get(index).or_else(copied) else { break };
        builder.value(value, index >= form.values.len());
        let counts = [
            ("string states", builder.tables.states.len(), MAX_STATES),
            ("states for patterns and formats", builder.texts.pattern_states, MAX_PATTERN_STATES),
        ];
        if let Some(&(what, _, limit)) = counts.iter().find(|(_, count, limit)| count > limit) {
            builder.refuse(value, ("", ProblemKind::TooLarge { what, limit }));
            break;
        }
    }
    if builder.problems.is_empty() {
        Ok(rt::Machine { tables: builder.tables, ..rt::Machine::default() })
    } else {
        Err(builder.problems)
    }
}

struct Builder<'a> {
    form: &'a Form,
    choices: finite::Choices,
    tables: MachineTables,
    texts: Texts<'a>,
    shapes: HashMap<(ShapeId, Marks), rt::ShapeId>,
    /// The values that have a free copy, and the ids of the copies.
    free_values: Vec<ValueId>,
    free_ids: HashMap<ValueId, rt::ValueId>,
    problems: Vec<Problem>,
}

impl<'a> Builder<'a> {
    fn value_id(&mut self, id: ValueId, is_free: bool) -> rt::ValueId {
        if !is_free {
            return rt::ValueId(id.0);
        }
        *self.free_ids.entry(id).or_insert_with(|| {
            self.free_values.push(id);
            rt::ValueId((self.form.values.len() + self.free_values.len() - 1) as u32)
        })
    }

    fn items(&mut self, ids: &[ValueId], is_free: bool) -> Span {
        let ids: Vec<_> = ids.iter().map(|&id| self.value_id(id, is_free)).collect();
        Span::append(&mut self.tables.items, ids)
    }

    fn refuse(&mut self, value: &Value, (keyword, kind): Refusal) {
        let pointer = match keyword {
            "" => value.about.pointer.clone(),
            _ => format!("{}/{keyword}", value.about.pointer),
        };
        let problem = Problem { file: None, pointer, keyword: keyword.into(), kind };
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn value(&mut self, value: &Value, is_free: bool) {
        let mut shapes = Vec::new();
        // Numbers that differ only in their range share a shape, and so one frame.
        let mut numbers: Vec<(Vec<&NumberShape>, bool)> = Vec::new();
        for (id, marks) in value.marked_shapes() {
            let marks = Marks { free: marks.free || is_free, ..marks };
            if let Shape::Number(number) = &self.form[id] {
                let is_open = marks.free || marks.listed;
                let mut alike = numbers.iter_mut().filter(|(_, open)| *open == is_open);
                match alike.find(|(group, _)| differ_in_range_only(group[0], number)) {
                    Some((group, _)) => group.push(number),
                    None => numbers.push((vec![number], is_open)),
                }
                continue;
            }
            match self.shape(id, marks) {
                Ok(shape) => shapes.push(shape),
                Err(refusal) => self.refuse(value, refusal),
            }
        }
        if let ([], [(only, _)]) = (&shapes[..], &numbers[..])
            && let Some(refusal) = beyond_its_type(only)
        {
            self.refuse(value, refusal);
        }
        shapes.extend(numbers.iter().map(|(group, is_open)| self.number(group, *is_open)));
        let shapes = Span::append(&mut self.tables.shapes, shapes);
        let link = value.link.unwrap_or(NONE);
        push(&mut self.tables.values, rt::Value { link, ..rt::Value::new(shapes) });
    }

    fn shape(&mut self, id: ShapeId, marks: Marks) -> Result<rt::ShapeId, Refusal> {
        if let Some(&built) = self.shapes.get(&(id, marks)) {
            return Ok(built);
        }
        let built = match &self.form[id] {
            Shape::Null => rt::ShapeId::NULL,
            Shape::Bool(false) => rt::ShapeId::FALSE,
            Shape::Bool(true) => rt::ShapeId::TRUE,
            Shape::Number(number) => self.number(&[number], marks.free),
            Shape::String(string) => {
                rt::ShapeId::new(Kind::Text, self.texts.string(&mut self.tables, string, marks)?.0)
            }
            Shape::Array(array) => self.array(array, marks.free)?,
            Shape::Object(object) => self.object(object, marks.free)?,
        };
        self.shapes.insert((id, marks), built);
        Ok(built)
    }

    fn number(&mut self, group: &[&NumberShape], is_open: bool) -> rt::ShapeId {
        let ranges = group.iter().map(|number| Range {
            min: StoredBound::new(number.min),
            max: StoredBound::new(number.max),
        });
        let divisors = group[0].not_multiple_of.iter().copied().map(StoredBound::exactly);
        let number = rt::Number {
            ranges: Span::append(&mut self.tables.ranges, ranges),
            integer: group[0].integer.into(),
            multiple_of: group[0].multiple_of.map_or(StoredBound::new(None), StoredBound::exactly),
            not_multiple_of: Span::append(&mut self.tables.divisors, divisors),
            open: is_open.into(),
        };
        rt::ShapeId::new(Kind::Number, push(&mut self.tables.numbers, number))
    }

    fn array(&mut self, array: &ArrayShape, is_free: bool) -> Result<rt::ShapeId, Refusal> {
        let max_items = array.max_items.unwrap_or(NONE);
        let mut record =
            rt::Array::of(self.value_id(array.rest, is_free), array.min_items, max_items);
        record.prefix = self.items(&array.prefix, is_free);
        if let Some(contains) = &array.contains {
            record.hit = self.value_id(contains.hit, is_free);
            record.min_hits = contains.min;
            record.max_hits = contains.max.unwrap_or(NONE);
        }
        if array.unique && max_items > 1 {
            let choices = self.unique_choices(array)?;
            record.hit_choices = choices[0].len() as u32;
            record.choices = self.items(&choices.concat(), is_free);
            check_distinct("minItems", array.min_items)?;
            record.unique = 1;
        }
        Ok(rt::ShapeId::new(Kind::Array, push(&mut self.tables.arrays, record)))
    }

    /// The hits and the other instances that a unique array picks from, unless any scalar will do.
    fn unique_choices(&self, array: &ArrayShape) -> Result<[Vec<ValueId>; 2], Refusal> {
        let many = format!("have more than {} possible values", rt::MAX_CHOICES);
        let reason = match self.choices.get(array) {
            _ if !array.prefix.is_empty() => {
                "the items differ by position; use one `items` schema".into()
            }
            Some(choices) => return Ok(choices.clone()),
            None if array.contains.is_some() => {
                format!("the items stand beside `contains`, and {many}")
            }
            None if finite::nests(self.form, array.rest) => {
                format!("the items may be arrays or objects, and {many}; give them a scalar `type`")
            }
            None => return Ok(Default::default()),
        };
        Err(("uniqueItems", ProblemKind::Unsupported(reason)))
    }

    fn object(&mut self, object: &'a ObjectShape, is_free: bool) -> Result<rt::ShapeId, Refusal> {
        if object.extras.iter().any(|extra| extra.asked_for) {
            check_distinct("minProperties", object.min_properties)?;
        }
        let mut extras = Vec::new();
        for extra in &object.extras {
            extras.push(rt::Extra {
                keys: self.texts.string(
                    &mut self.tables,
                    &extra.keys,
                    Marks { free: is_free, ..Marks::default() },
                )?,
                value: self.value_id(extra.value, is_free),
                asked_for: (extra.asked_for || extra.required).into(),
                required: extra.required.into(),
                size: rt::Size::ENDLESS,
                spare: 0,
            });
        }
        let properties = object.properties.iter().map(|it| rt::Property {
            key: &it.name,
            value: self.value_id(it.value, is_free),
            required: it.required,
        });
        let properties: Vec<_> = properties.collect();
        let record = rt::Object {
            extras: Span::append(&mut self.tables.extras, extras),
            min_members: object.min_properties,
            max_members: object.max_properties.unwrap_or(NONE),
            ..self.texts.writer.object(&mut self.tables, &properties)
        };
        Ok(rt::ShapeId::new(Kind::Object, push(&mut self.tables.objects, record)))
    }
}

/// Binding has this limit too, but cannot say where the schema meets it.
fn check_distinct(keyword: &'static str, least: u32) -> Result<(), Refusal> {
    let (what, limit) = ("values that must all differ", rt::MAX_REQUIRED_DISTINCT);
    if least > limit {
        return Err((keyword, ProblemKind::TooLarge { what, limit: limit as usize }));
    }
    Ok(())
}

/// Refuses numbers that exist, but of which none fits the Rust type or the digits generated.
fn beyond_its_type(group: &[&NumberShape]) -> Option<Refusal> {
    let [number] = group else { return None };
    let precision = if number.integer { Precision::Integer } else { Precision::Double };
    if rt::has_number(precision, number.min, number.max, number.multiple_of) {
        return None;
    }
    let keyword = match number.min.filter(|min| !min.value.is_negative()) {
        _ if rt::has_number(precision, number.min, number.max, None) => "multipleOf",
        Some(min) => ["minimum", "exclusiveMinimum"][usize::from(min.exclusive)],
        None => ["maximum", "exclusiveMaximum"][usize::from(number.max?.exclusive)],
    };
    let reason = "no number that it allows fits in 128 bits as an integer, or else in an `f64` \
                  (with at most 15 digits under `multipleOf`)";
    Some((keyword, ProblemKind::Unsupported(reason.into())))
}

fn differ_in_range_only(left: &NumberShape, right: &NumberShape) -> bool {
    (left.integer, left.multiple_of, &left.not_multiple_of)
        == (right.integer, right.multiple_of, &right.not_multiple_of)
}
