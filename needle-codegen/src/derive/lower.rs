//! Lowers an item, and the strings that its fields' rules allow, into the normal form.

use std::sync::Arc;

use needle_runtime::internal::Machine;
use proc_macro2::Span;
use syn::{Error, LitStr};

use super::Errors;
use super::item::{Content, Rules};
use crate::automaton;
use crate::form::{
    About, Extra, Form, Marks, ObjectShape, Property, Shape, ShapeId, StringShape, Text, Value,
    ValueId,
};
use crate::language::{Language, format_max_length, format_names, pattern_with_lengths};

type Lengths = (u32, Option<u32>);

/// A form under construction. Its last value is its root.
#[derive(Default)]
pub(super) struct Lowering {
    values: Vec<Value>,
    shapes: Vec<Shape>,
    /// Where to report each value's problems.
    spans: Vec<Span>,
}

impl Lowering {
    fn value(&mut self, shape: Option<Shape>, link: Option<usize>, span: Span) -> ValueId {
        let id = ValueId(self.values.len() as u32);
        let shapes = shape.iter().map(|_| ShapeId(self.shapes.len() as u32)).collect();
        // A problem comes back with this pointer, and so finds its span.
        let about = About { pointer: id.0.to_string(), ..About::default() };
        self.values.push(Value {
            shapes,
            marks: Vec::new(),
            link: link.map(|link| link as u32),
            about,
        });
        self.shapes.extend(shape);
        self.spans.push(span);
        id
    }

    /// Which fields are required depends on their types, so linking sets that.
    pub fn structure(&mut self, item: &Content, span: Span) -> ValueId {
        let mut object = ObjectShape::default();
        let property =
            |name: &String, value| Property { name: name.clone(), value, required: false };
        for (link, field) in item.fields.iter().enumerate() {
            let value = self.value(None, Some(link), span);
            object.properties.push(property(&field.name.json, value));
        }
        if !item.closed {
            // The reader takes an alias for its field, so it must not pass for an undeclared key.
            for alias in item.fields.iter().flat_map(|field| &field.name.aliases) {
                object.properties.push(property(alias, self.value(None, None, span)));
            }
            let value = self.value(None, Some(item.fields.len()), span);
            let keys = StringShape::default();
            object.extras.push(Extra { keys, value, asked_for: false, required: false });
        }
        self.value(Some(Shape::Object(object)), None, span)
    }

    pub fn enumeration(&mut self, names: Vec<String>, span: Span) -> ValueId {
        let text = Text::OneOf(names);
        self.value(Some(Shape::String(StringShape { text, ..StringShape::default() })), None, span)
    }

    /// The strings of a field's pattern, format and choices, if it has any of those, and their lengths.
    pub fn text(&mut self, rules: &Rules, errors: &mut Errors) -> Option<(ValueId, Lengths)> {
        let literals = [&rules.pattern, &rules.format].into_iter().flatten().map(|(it, _)| it);
        let span = literals.chain(rules.strings()).next()?.span();
        let shape = errors.note(string_shape(rules, span))?;
        let (mut min, mut max) = (shape.min_length, shape.max_length);
        if let Text::Matching(language) = &shape.text {
            min = min.max(language.shortest().unwrap_or(0));
            max = max.into_iter().chain(language.longest()).min();
        }
        let id = self.value(Some(Shape::String(shape)), None, span);
        let marks = rules.format.iter().map(|(name, _)| Marks::of_format(&name.value()));
        self.values[id.0 as usize].marks = marks.collect();
        Some((id, (min, max)))
    }

    /// How many values there are.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// `None` if there is no value.
    pub fn build(self, errors: &mut Errors) -> Option<Machine> {
        let root = ValueId(self.values.len().checked_sub(1)? as u32);
        let form = Form { values: self.values, shapes: self.shapes, root };
        Some(automaton::build(&form).unwrap_or_else(|problems| {
            for problem in problems {
                let span = self.spans[problem.pointer.parse().unwrap_or(0)];
                errors.add(span, format!("this {}", problem.kind));
            }
            Machine::default()
        }))
    }
}

fn string_shape(rules: &Rules, span: Span) -> syn::Result<StringShape> {
    let (mut min_length, mut max_length) = rules.lengths();
    let mut narrow = |min: u32, max: Option<u32>| {
        min_length = min_length.max(min);
        max_length = max_length.into_iter().chain(max).min();
    };
    let mut language = None;
    if let Some((name, _)) = &rules.format {
        language = Some(format(name)?);
        narrow(0, format_max_length(&name.value()));
    }
    if let Some((pattern, _)) = &rules.pattern {
        let refused = |error| Error::new(pattern.span(), error);
        let (matches, min, max) = pattern_with_lengths(&pattern.value()).map_err(refused)?;
        narrow(min, max);
        language = Some(Arc::new(match language {
            Some(format) => format.intersection(&matches).map_err(refused)?,
            None => matches,
        }));
    }

    let language = language.unwrap_or_else(|| Arc::new(Language::any()));
    let lengths = min_length as usize..=max_length.map_or(usize::MAX, |max| max as usize);
    let is_allowed =
        |text: &str| lengths.contains(&text.chars().count()) && language.contains(text);
    if let Some(choice) = rules.strings().iter().find(|choice| !is_allowed(&choice.value())) {
        let message =
            "this choice breaks the field's length, pattern or format; remove one of them";
        return Err(Error::new(choice.span(), message));
    }
    if lengths.is_empty() || !language.has_length_within(min_length, max_length) {
        let message = "no string meets this together with the field's other rules; loosen one";
        return Err(Error::new(span, message));
    }
    let text = match rules.strings() {
        [] => Text::Matching(language),
        choices => Text::OneOf(choices.iter().map(LitStr::value).collect()),
    };
    Ok(StringShape { text, min_length, max_length })
}

fn format(name: &LitStr) -> syn::Result<Arc<Language>> {
    Language::from_format(&name.value()).ok_or_else(|| {
        let known = format_names().collect::<Vec<_>>().join(", ");
        Error::new(name.span(), format!("unknown format {:?}; use one of {known}", name.value()))
    })
}
