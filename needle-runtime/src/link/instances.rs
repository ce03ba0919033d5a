//! Lists the instances of a linked value that has few, for a set of arrays or objects.
//!
//! The matcher tells scalars apart as it writes them. Anything else must be one of the array's
//! choices, each of which it takes at most once. An instance has every key and every item of its
//! type, because leaving one out would be a second spelling of some other instance.

use alloc::collections::VecDeque;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::{Linker, Precision, Property};
use crate::decimal::Decimal;
use crate::error::BindError;
use crate::machine::{Array, Kind, Machine, Number, Object, ShapeId, TextId, ValueId};
use crate::read::Json;
use crate::table::{NONE, Span, push};
use crate::tool::NeedleTool;

/// The most choices of an array: one for each bit of a frame.
pub const MAX_CHOICES: usize = 64;

/// Listing gives up past this, which also ends it on a recursive value.
const MAX_NESTING: u32 = 16;

/// `None` stands for too many.
type Listed = Option<Vec<Json>>;

impl Linker {
    /// An array in which no instance of `item` comes twice.
    pub(crate) fn array_of_choices(
        &mut self,
        item: ValueId,
        (min, max): (u32, Option<u32>),
    ) -> ValueId {
        let Some(mut instances) = self.instances(item, 0) else {
            return self.refuse(BindError::UniqueContainers);
        };
        instances.sort_by_cached_key(|instance| instance.to_string().len());
        let choices: Vec<_> = instances.iter().map(|instance| self.exactly(instance)).collect();
        let tables = &mut self.machine.tables;
        let array = Array {
            unique: u32::from(!choices.is_empty()),
            choices: Span::append(&mut tables.items, choices),
            ..Array::of(item, min, max.unwrap_or(NONE))
        };
        let index = push(&mut tables.arrays, array);
        self.union([ShapeId::new(Kind::Array, index)])
    }

    fn exactly(&mut self, instance: &Json) -> ValueId {
        match instance {
            Json::Null => self.null(),
            Json::Bool(value) => self.union([if *value { ShapeId::TRUE } else { ShapeId::FALSE }]),
            Json::Number(number) => {
                self.numbers(Precision::Integer, Decimal::parse(number.as_str()).as_slice())
            }
            Json::String(text) => self.choices(&[text]),
            Json::Array(items) => {
                let values = items.iter().map(|item| self.exactly(item)).collect();
                self.tuple(values, items.len() as u32)
            }
            Json::Object(members) => {
                let properties = Vec::from_iter(members.iter().map(|(key, value)| Property {
                    key,
                    value: self.exactly(value),
                    required: true,
                }));
                self.object(&properties, None, (0, None))
            }
        }
    }

    fn instances(&mut self, value: ValueId, depth: u32) -> Listed {
        let mut found = Vec::new();
        for shape in self.settle(value) {
            let index = shape.index();
            let instances = match shape.kind() {
                _ if depth > MAX_NESTING => return None,
                _ if shape == ShapeId::NULL => [Json::Null].into(),
                Kind::Word | Kind::Document => [Json::Bool(shape == ShapeId::TRUE)].into(),
                Kind::Number => self.integers(&self.machine.numbers[index])?,
                Kind::Text => {
                    let strings = self.machine.strings(TextId(index as u32), MAX_CHOICES)?;
                    strings.into_iter().map(Json::String).collect()
                }
                Kind::Array => self.arrays(self.machine.arrays[index], depth + 1)?,
                Kind::Object => self.objects(self.machine.objects[index], depth + 1)?,
            };
            for instance in instances {
                if !found.contains(&instance) {
                    found.push(instance);
                }
            }
            if found.len() > MAX_CHOICES {
                return None;
            }
        }
        Some(found)
    }

    fn integers(&self, number: &Number) -> Listed {
        let step = number.multiple_of.get().map_or(Decimal::ONE, |step| step.value);
        let period = step.period_on_grid(0).filter(|_| number.integer == 1)?;
        let size = |end: Decimal| Some(if end.is_negative() { 0 } else { end.on_grid(0)?.0 });
        let mut found = Vec::new();
        for range in number.ranges.of(&self.machine.ranges) {
            let (min, max) = (range.min.value(), range.max.value());
            found.extend((min..=max).contains(&Decimal::ZERO).then_some(Decimal::ZERO));
            for (negative, near, far) in [(false, min, max), (true, max.negated(), min.negated())] {
                let counts = size(near)?.div_ceil(period).max(1)..=size(far)? / period;
                let multiples = counts.map(|count| Decimal::new(negative, count * period, 0));
                found.extend(multiples.take(MAX_CHOICES + 1));
            }
        }
        let found = (found.len() <= MAX_CHOICES).then_some(found)?;
        Some(found.into_iter().map(|integer| Json::Number(integer.into())).collect())
    }

    fn arrays(&mut self, array: Array, depth: u32) -> Listed {
        if array.rest == ValueId::NEVER {
            let items = array.prefix.of(&self.machine.items).to_vec();
            return Some(self.combinations(&items, depth)?.into_iter().map(Json::Array).collect());
        }
        if array.unique == 1 || array.max_items as usize > MAX_CHOICES {
            return None;
        }
        let mut found = Vec::new();
        for length in array.min_items..=array.max_items {
            found.extend(self.combinations(&[array.rest].repeat(length as usize), depth)?);
        }
        Some(found.into_iter().map(Json::Array).collect())
    }

    fn objects(&mut self, object: Object, depth: u32) -> Listed {
        if object.extras.of(&self.machine.extras).iter().any(|extra| extra.asked_for == 1) {
            return None;
        }
        let members = object.members.of(&self.machine.members).to_vec();
        let keys = if members.is_empty() {
            Vec::new()
        } else {
            self.machine.strings(object.keys, members.len())?
        };
        let mut members: Vec<_> = keys.into_iter().zip(members).collect();
        // An alias is a member with no value.
        members.retain(|(_, member)| member.required == 1 || !self.settle(member.value).is_empty());
        members.sort_by_key(|(_, member)| member.position);
        let (keys, values): (Vec<_>, Vec<_>) =
            members.into_iter().map(|(key, member)| (key, member.value)).unzip();
        let object = |values| Json::Object(keys.iter().cloned().zip(values).collect());
        Some(self.combinations(&values, depth)?.into_iter().map(object).collect())
    }

    /// Each way to take one instance of each of `values`.
    fn combinations(&mut self, values: &[ValueId], depth: u32) -> Option<Vec<Vec<Json>>> {
        values.iter().try_fold(Vec::from([Vec::new()]), |starts, &value| {
            let instances = self.instances(value, depth)?;
            let longer = starts.iter().flat_map(|start| {
                instances.chunks(1).map(move |instance| [&start[..], instance].concat())
            });
            (starts.len() * instances.len() <= MAX_CHOICES).then(|| longer.collect())
        })
    }
}

impl Machine {
    /// The strings of a text, in the order of their spellings, if there are at most `limit`.
    pub(crate) fn strings(&self, text: TextId, limit: usize) -> Option<Vec<String>> {
        let mut found = Vec::new();
        let mut starts = VecDeque::from([(self.text(text).start, Vec::new())]);
        while let Some((state, spelled)) = starts.pop_front() {
            for edge in self.edges_of(state) {
                let longer = |byte| (edge.target, [&spelled[..], &[byte]].concat());
                starts.extend((edge.first()..=edge.last()).map(longer));
            }
            found.extend(self.state(state).accepts().then_some(spelled));
            // Each start leads to a string of its own.
            if found.len() + starts.len() > limit {
                return None;
            }
        }
        found.sort_unstable();
        let decode = |spelled: &Vec<u8>| {
            String::from_json(&["\"", str::from_utf8(spelled).ok()?, "\""].concat()).ok()
        };
        found.iter().map(decode).collect()
    }
}
