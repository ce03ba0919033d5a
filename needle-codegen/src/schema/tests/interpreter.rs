//! What a form means, written as plainly as possible.

use needle_runtime::internal::Decimal;
use serde_json::{Map, Value};

use crate::form::{ArrayShape, Form, NumberShape, ObjectShape, Shape, StringShape, Text, ValueId};

pub fn accepts(form: &Form, id: ValueId, value: &Value) -> bool {
    form[id].shapes.iter().any(|&shape| match (&form[shape], value) {
        (Shape::Null, Value::Null) => true,
        (Shape::Bool(shape), Value::Bool(truth)) => shape == truth,
        (Shape::Number(shape), Value::Number(number)) => number_fits(shape, decimal(number)),
        (Shape::String(shape), Value::String(text)) => string_fits(shape, text),
        (Shape::Array(shape), Value::Array(items)) => array_fits(form, shape, items),
        (Shape::Object(shape), Value::Object(members)) => object_fits(form, shape, members),
        _ => false,
    })
}

fn decimal(number: &serde_json::Number) -> Decimal {
    Decimal::parse(&number.to_string()).unwrap()
}

fn is_between(count: usize, min: u32, max: Option<u32>) -> bool {
    count >= min as usize && max.is_none_or(|max| count <= max as usize)
}

pub fn number_fits(shape: &NumberShape, number: Decimal) -> bool {
    (!shape.integer || number.is_integer())
        && shape.min.is_none_or(|min| number > min.value || number == min.value && !min.exclusive)
        && shape.max.is_none_or(|max| number < max.value || number == max.value && !max.exclusive)
        && shape.multiple_of.is_none_or(|step| number.is_multiple_of(step))
        && shape.not_multiple_of.iter().all(|&step| !number.is_multiple_of(step))
}

fn string_fits(shape: &StringShape, text: &str) -> bool {
    is_between(text.chars().count(), shape.min_length, shape.max_length)
        && match &shape.text {
            Text::Any => true,
            Text::OneOf(strings) => strings.iter().any(|string| string == text),
            Text::Matching(language) => language.contains(text),
        }
}

fn are_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => decimal(left) == decimal(right),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| are_equal(a, b))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, a)| right.get(key).is_some_and(|b| are_equal(a, b)))
        }
        _ => left == right,
    }
}

fn array_fits(form: &Form, shape: &ArrayShape, items: &[Value]) -> bool {
    let repeats =
        || (0..items.len()).any(|at| items[..at].iter().any(|it| are_equal(it, &items[at])));
    let (mut fewest, mut most) = (0, 0);
    for item in items.iter().skip(shape.prefix.len()) {
        let is_hit = shape.contains.as_ref().is_some_and(|it| accepts(form, it.hit, item));
        match (is_hit, accepts(form, shape.rest, item)) {
            (false, false) => return false,
            (false, true) => {}
            (true, is_rest) => (fewest, most) = (fewest + u32::from(!is_rest), most + 1),
        }
    }
    is_between(items.len(), shape.min_items, shape.max_items)
        && shape.prefix.iter().zip(items).all(|(&id, item)| accepts(form, id, item))
        && shape
            .contains
            .as_ref()
            .is_none_or(|it| most >= it.min && it.max.is_none_or(|max| fewest <= max))
        && !(shape.unique && repeats())
}

fn object_fits(form: &Form, shape: &ObjectShape, members: &Map<String, Value>) -> bool {
    let mut lacks_extra = shape.extras.iter().any(|extra| extra.required);
    for (key, value) in members {
        if let Some(property) = shape.properties.iter().find(|property| property.name == *key) {
            if !accepts(form, property.value, value) {
                return false;
            }
            continue;
        }
        let owners = shape.extras.iter().filter(|extra| string_fits(&extra.keys, key));
        assert!(owners.clone().filter(|extra| !extra.required).count() <= 1, "extras share {key}");
        let takers: Vec<_> = owners.filter(|extra| accepts(form, extra.value, value)).collect();
        if takers.is_empty() {
            return false;
        }
        lacks_extra &= !takers.iter().any(|extra| extra.required);
    }
    !lacks_extra
        && is_between(members.len(), shape.min_properties, shape.max_properties)
        && shape.properties.iter().all(|it| !it.required || members.contains_key(&it.name))
}

/// Panics unless the form keeps the promises in its documentation.
pub fn assert_finished(form: &Form) {
    let is_empty = |value: ValueId| form[value].shapes.is_empty();
    for shape in &form.shapes {
        match shape {
            Shape::Array(array) => {
                let start = array.prefix.len() as u32;
                assert!(!array.prefix.iter().any(|&item| is_empty(item)));
                assert!(!is_empty(array.rest) || array.max_items.is_some_and(|max| max <= start));
                assert!(array.max_items.is_none_or(|max| max >= array.min_items));
                if let Some(contains) = &array.contains {
                    assert!(!is_empty(contains.hit));
                    assert!(contains.max.is_none_or(|max| max >= contains.min));
                    assert!(array.max_items.is_none_or(|max| max >= start + contains.min));
                }
            }
            Shape::Object(object) => {
                assert!(!object.properties.iter().any(|it| it.required && is_empty(it.value)));
                assert!(!object.extras.iter().any(|extra| is_empty(extra.value)));
                assert!(object.extras.iter().filter(|extra| extra.required).count() <= 1);
            }
            Shape::String(StringShape { text: Text::OneOf(strings), .. }) => {
                assert!(!strings.is_empty());
            }
            _ => {}
        }
    }
}
