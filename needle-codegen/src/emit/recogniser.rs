//! The dense table by which a reader checks a string against a pattern, a format or a list.

use std::collections::HashMap;

use needle_runtime::internal::{Kind, Machine, Text, TextId, ValueId};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::values::option;

/// What the runtime's `Recogniser` borrows.
struct Tables {
    columns: [u8; 256],
    targets: Vec<u8>,
    ends: Vec<u8>,
    lengths: (u32, u32),
}

/// An expression of type `Option<&'static Recogniser>` for the strings of `value`.
pub(crate) fn recogniser(machine: &Machine, value: u32) -> TokenStream {
    option(tables(machine, ValueId(value)).map(|Tables { columns, targets, ends, lengths }| {
        let [columns, targets, ends] = [&columns[..], &targets, &ends].map(Literal::byte_string);
        let (min, max) = lengths;
        quote!(&__needle::Recogniser {
            columns: #columns, targets: #targets, ends: #ends, lengths: (#min, #max),
        })
    }))
}

/// `None` if there are more states than a byte can number.
fn tables(machine: &Machine, value: ValueId) -> Option<Tables> {
    let shape = machine.shapes_of(value).iter().find(|shape| shape.kind() == Kind::Text)?;
    let text =
        Some(machine.text(TextId(shape.index() as u32))).filter(|it| it.start != Text::ANY)?;

    let (mut states, mut numbers) = (vec![text.start], HashMap::from([(text.start, 1_u8)]));
    // The target of each state by each ASCII byte, from the dead state on.
    let mut rows = vec![[0; 128]];
    while let Some(&state) = states.get(rows.len() - 1) {
        let mut row = [0; 128];
        for edge in machine.edges_of(state) {
            // No edge has a quote or a control character, and a backslash has one to itself.
            if edge.first().is_ascii() && edge.first() != b'\\' {
                let number = *numbers.entry(edge.target).or_insert_with(|| {
                    states.push(edge.target);
                    states.len() as u8
                });
                row[usize::from(edge.first())..=usize::from(edge.last().min(127))].fill(number);
            }
        }
        u8::try_from(states.len()).ok()?;
        rows.push(row);
    }

    // Column 0 is dead.
    let (mut distinct, mut columns) = (vec![vec![0; rows.len()]], [0; 256]);
    for byte in (b' '..=127).filter(|byte| !b"\"\\".contains(byte)).map(usize::from) {
        let column = Vec::from_iter(rows.iter().map(|row| row[byte]));
        columns[byte] = distinct.iter().position(|known| *known == column).unwrap_or_else(|| {
            distinct.push(column);
            distinct.len() - 1
        }) as u8;
    }
    let ends = states.iter().map(|&state| u8::from(machine.state(state).accepts()));
    Some(Tables {
        columns,
        targets: distinct.concat(),
        ends: [0].into_iter().chain(ends).collect(),
        lengths: (text.min_chars, text.max_chars),
    })
}

#[cfg(all(test, feature = "schema"))]
mod tests {
    use needle_runtime::internal::Recogniser;

    use super::*;
    use crate::form::{self, About, Form, Shape, ShapeId, StringShape, Value};
    use crate::language::{Language, format_names};

    fn machine(shape: StringShape) -> Machine {
        let (shapes, about) = (vec![ShapeId(0)], About::default());
        let values = vec![Value { shapes, marks: Vec::new(), link: None, about }];
        let form = Form { values, shapes: vec![Shape::String(shape)], root: form::ValueId(0) };
        crate::automaton::build(&form).unwrap()
    }

    /// A string of the language, or nearly one.
    fn sample(language: &Language, rng: &mut fastrand::Rng) -> String {
        let (mut state, mut chars) = (&language.states()[0], Vec::new());
        while let Some(edge) = rng.choice(&state.edges)
            && !(state.accepting && rng.u8(..4) == 0)
            && chars.len() < 60
        {
            chars.push(rng.char(edge.first..=edge.last.min(edge.first.max('~'))));
            state = &language.states()[edge.target as usize];
        }
        let at = rng.usize(..=chars.len());
        let other = rng.choice(['a', '0', '-', '"', '\\', '\n', '\x7f', 'é']);
        if rng.bool() {
            chars.splice(at..chars.len().min(at + rng.usize(..2)), other.filter(|_| rng.bool()));
        }
        String::from_iter(chars)
    }

    #[test]
    fn a_table_takes_just_the_plain_ascii_strings_that_its_rules_allow() {
        let patterns = [r"^[A-Z]{3}-\d{4}$", r"a\\?b", r#"^[^"]+$"#, "^(é|e|\n)*$", r"^\S*\d$"];
        let patterns = patterns.map(|it| Language::from_pattern(it).unwrap().into());
        let formats = format_names().filter_map(Language::from_format);
        let (mut rng, mut verdicts) = (fastrand::Rng::with_seed(1), [0, 0]);
        let limited = patterns.iter().map(|it| (std::sync::Arc::clone(it), 3, Some(9)));
        let free = patterns.iter().cloned().chain(formats).map(|it| (it, 0, None));
        for (language, min_length, max_length) in limited.chain(free) {
            let text = form::Text::Matching(language.clone());
            let machine = machine(StringShape { text, min_length, max_length });
            let Some(Tables { columns, targets, ends, lengths }) = &tables(&machine, ValueId(0))
            else {
                continue;
            };
            let recogniser = Recogniser { columns, targets, ends, lengths: *lengths };
            for text in (0..300).map(|_| sample(&language, &mut rng)) {
                let is_taken = text
                    .bytes()
                    .all(|it| matches!(it, 32..128) && !b"\"\\".contains(&it))
                    && (min_length..=max_length.unwrap_or(u32::MAX)).contains(&(text.len() as u32))
                    && language.contains(&text);
                assert_eq!(recogniser.takes(&text), is_taken, "{text:?}");
                verdicts[usize::from(is_taken)] += 1;
            }
        }
        assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
    }
}
