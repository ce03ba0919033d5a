//! Chooses the states and the counters of each string.

use std::collections::{HashMap, VecDeque};

use needle_runtime::internal::{
    self as rt, MachineTables, NONE, StateId, StateWriter, TextId, TextKind, push,
};

use super::Refusal;
use super::spelling::spell_out;
use crate::form::{Marks, StringShape, Text};
use crate::language::{Edge, Language};
use crate::problem::ProblemKind;

/// A least length up to this is cheap in states, where it keeps more masks static.
const MAX_UNROLLED_MIN: u32 = 2;

#[derive(Default)]
pub(super) struct Texts<'a> {
    pub writer: StateWriter,
    strings: HashMap<(&'a StringShape, Marks), TextId>,
    /// By language, and by whether its characters are counted.
    starts: HashMap<(Language, bool), StateId>,
    pub pattern_states: usize,
}

impl<'a> Texts<'a> {
    pub fn string(
        &mut self,
        tables: &mut MachineTables,
        shape: &'a StringShape,
        marks: Marks,
    ) -> Result<TextId, Refusal> {
        if let Some(&id) = self.strings.get(&(shape, marks)) {
            return Ok(id);
        }
        let text = match &shape.text {
            Text::OneOf(strings) => {
                self.writer.choices(tables, &Vec::from_iter(strings.iter().map(String::as_str)))
            }
            Text::Matching(language) if !language.is_any() => {
                self.matching(tables, language, shape.min_length, shape.max_length)?
            }
            _ => rt::Text::new(rt::Text::ANY, shape.min_length, shape.max_length.unwrap_or(NONE)),
        };
        let kind = match &shape.text {
            Text::Matching(language) if marks.kind == TextKind::Plain => kind_of(language),
            _ => marks.kind,
        };
        let text = rt::Text { open: text.open | u32::from(marks.free), kind: kind as u32, ..text };
        let id = TextId(push(&mut tables.texts, text));
        self.strings.insert((shape, marks), id);
        Ok(id)
    }

    /// A counter can ask a state one thing: whether its shortest ending still fits. So unless every
    /// longer ending exists too, the least length goes into the states.
    fn matching(
        &mut self,
        tables: &mut MachineTables,
        language: &Language,
        min: u32,
        max: Option<u32>,
    ) -> Result<rt::Text, Refusal> {
        let counted_min = if min > MAX_UNROLLED_MIN && grows_freely(language) { min } else { 0 };
        let language = if counted_min > 0 || language.shortest() >= Some(min) {
            language.clone()
        } else {
            language.with_lengths(min, max.filter(|&max| max == min)).map_err(|_| {
                (
                    "minLength",
                    ProblemKind::Unsupported(
                        "with the pattern or format beside it, it needs too many states; lower it"
                            .into(),
                    ),
                )
            })?
        };
        let max = max.filter(|&max| language.longest().is_none_or(|longest| longest > max));
        let known_states = tables.states.len();
        let start = *self.starts.entry((language, max.is_some())).or_insert_with_key(
            |(language, is_counted)| self.writer.write(tables, spell_out(language, *is_counted)),
        );
        self.pattern_states += tables.states.len() - known_states;
        Ok(rt::Text::new(start, counted_min, max.unwrap_or(NONE)))
    }
}

/// Schemas often state a date or an amount by a pattern. Such a pattern takes an example of its
/// kind, and nothing that is plainly something else.
fn kind_of(language: &Language) -> TextKind {
    const STRANGERS: [&str; 7] = ["a", "some words", "ab-cd", "555-0100", "1.2.3", "1:2", "a.b"];
    const EXAMPLES: [(TextKind, &[&str]); 8] = [
        (TextKind::Date, &["2026-03-14"]),
        (TextKind::DateTime, &["2026-03-14T09:30", "2026-03-14T09:30:00", "2026-03-14T09:30:00Z"]),
        (TextKind::Time, &["09:30", "09:30:00", "09:30:00Z"]),
        (TextKind::Email, &["name@example.com"]),
        (TextKind::Url, &["https://example.com/"]),
        (TextKind::Uuid, &["3f2b8c1e-7d4a-4e9b-a6c5-0b1d2e3f4a5b"]),
        (TextKind::Decimal, &["12.5", "12.50"]),
        (TextKind::Duration, &["PT1H30M", "PT90M", "P3D"]),
    ];
    let takes = |texts: &[&str]| texts.iter().any(|text| language.contains(text));
    // A pattern for alphanumeric codes matches the duration examples too.
    let is_code =
        |kind: TextKind| kind == TextKind::Duration && takes(&["AB1C30D", "AB90C", "A3B"]);
    let kind = EXAMPLES.into_iter().find(|&(kind, examples)| takes(examples) && !is_code(kind));
    kind.filter(|_| !takes(&STRANGERS)).map_or(TextKind::Plain, |(kind, _)| kind)
}

/// Whether each state can end after any count of characters from its fewest up, all of one byte:
/// by such characters it is as near an end as by any, and an end can be put off for ever.
fn grows_freely(language: &Language) -> bool {
    let states = language.states();
    let is_one_byte = |edge: &Edge| {
        (edge.first.max(' ')..=edge.last.min('~')).any(|it| !matches!(it, '"' | '\\'))
    };
    let mut sources = vec![Vec::new(); states.len()];
    for (index, state) in states.iter().enumerate() {
        state.edges.iter().for_each(|edge| sources[edge.target as usize].push(index));
    }
    let mut to_end: Vec<_> = states.iter().map(|state| state.accepting.then_some(0_u32)).collect();
    let mut queue: VecDeque<_> = (0..states.len()).filter(|&it| states[it].accepting).collect();
    while let Some(state) = queue.pop_front() {
        for &source in &sources[state] {
            if to_end[source].is_none() {
                to_end[source] = to_end[state].map(|chars| chars + 1);
                queue.push_back(source);
            }
        }
    }
    states.iter().zip(&to_end).all(|(state, chars)| {
        let nearer = chars.map(|chars| chars.saturating_sub(1));
        state.edges.iter().any(|edge| to_end[edge.target as usize] == nearer && is_one_byte(edge))
    })
}
