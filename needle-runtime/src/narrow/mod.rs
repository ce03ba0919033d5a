//! Specialises a grammar to a source text: each string and number that is not open is replaced by
//! what the source holds and it allows.
//!
//! The result is a grammar like any other. Binding measures it, so a member that has no evidence is
//! never offered, and the masks are as exact as the static ones.

mod missing;
mod spans;
mod suffixes;

use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use crate::decimal::Decimal;
use crate::error::BindError;
use crate::grammar::Grammar;
use crate::link::{StateWriter, measure};
use crate::machine::{
    Kind, Machine, Number, Range, ShapeId, StateId, StoredBound, Text, TextId, TextKind, plain,
};
use crate::table::{NONE, Span, push};
use suffixes::Node;

/// What a source holds.
pub struct Holdings<'a> {
    /// The source, with one space for each run of whitespace.
    pub text: &'a str,
    /// The bytes of the text's words, in order. A span starts where one does, and ends where one does.
    pub words: &'a [core::ops::Range<usize>],
    pub numbers: &'a [Decimal],
    /// The strings of a kind other than the plain one, in every spelling that a text may want.
    pub strings: &'a dyn Fn(TextKind) -> Vec<String>,
    /// Each grouped number, such as an IBAN or a phone number, as written and without separators.
    pub grouped_numbers: &'a [(&'a str, &'a str)],
}

/// Why a grammar cannot be narrowed.
#[derive(Debug)]
pub enum NarrowError {
    /// The source holds nothing for the required value at this path.
    Missing(String),
    Bind(BindError),
}

/// The documents of `grammar` that hold only what the source does.
pub fn narrow(grammar: &Grammar, holdings: &Holdings<'_>) -> Result<Grammar, NarrowError> {
    let (Machine { tables, .. }, root) = grammar.link_to_bind().map_err(NarrowError::Bind)?;
    let mut narrower = Narrower {
        machine: Machine { tables, ..Machine::default() },
        holdings,
        writer: StateWriter::default(),
        suffixes: None,
        starts: HashMap::new(),
    };
    narrower.replace_leaves().map_err(NarrowError::Bind)?;
    let mut machine = narrower.machine;

    let mut measured = machine.clone();
    match measure(&mut measured, root, grammar.policy()) {
        Ok(_) => {}
        Err(BindError::NoValue) => {
            grammar.check().map_err(NarrowError::Bind)?;
            return Err(NarrowError::Missing(missing::path(&measured, root)));
        }
        Err(error) => return Err(NarrowError::Bind(error)),
    }
    // Binding links it once more, and so needs the plain string by the name it has before linking.
    let texts = machine.tables.texts.to_mut().iter_mut();
    texts.filter(|text| text.start == plain::BODY).for_each(|text| text.start = Text::ANY);
    Ok(Grammar::from_machine(machine, root).with_policy(grammar.policy()))
}

struct Narrower<'a> {
    machine: Machine,
    holdings: &'a Holdings<'a>,
    writer: StateWriter,
    suffixes: Option<Vec<Node>>,
    /// The spans' first state, by a text's own first state and least length. Fields share it.
    starts: HashMap<(StateId, u32), Option<StateId>>,
}

impl Narrower<'_> {
    fn replace_leaves(&mut self) -> Result<(), BindError> {
        let mut replaced = HashMap::new();
        for index in 0..self.machine.values.len() {
            let mut shapes = Vec::new();
            for shape in self.machine.values[index].shapes.of(&self.machine.shapes).to_vec() {
                if !replaced.contains_key(&shape) {
                    replaced.insert(shape, self.replace(shape)?);
                }
                shapes.extend(&replaced[&shape]);
            }
            let tables = &mut self.machine.tables;
            tables.values.to_mut()[index].shapes = Span::append(&mut tables.shapes, shapes);
        }
        // Masks are built for every text, and a pattern's are dear. Undeclared keys keep theirs.
        let keys: HashSet<_> = self.machine.extras.iter().map(|it| it.keys.0 as usize).collect();
        for shape in replaced.keys().filter(|shape| shape.kind() == Kind::Text) {
            let text = &mut self.machine.tables.texts.to_mut()[shape.index()];
            if text.open == 0 && !keys.contains(&shape.index()) {
                text.start = plain::BODY;
            }
        }
        Ok(())
    }

    fn replace(&mut self, shape: ShapeId) -> Result<Vec<ShapeId>, BindError> {
        Ok(match shape.kind() {
            Kind::Number if self.machine.numbers[shape.index()].open == 0 => {
                self.numbers(self.machine.numbers[shape.index()])
            }
            Kind::Text if self.machine.texts[shape.index()].open == 0 => {
                let text = self.machine.texts[shape.index()];
                let id = TextId(shape.index() as u32);
                let needs_compact =
                    text.kind() == TextKind::Plain && self.needs_compact_numbers(id);
                let kind = if needs_compact { TextKind::Identifier } else { text.kind() };
                let start = match kind {
                    TextKind::Plain => self.spans(text)?,
                    kind => self.listed(id, kind),
                };
                let text = Text { kind: kind as u32, ..text };
                let text = start.map(|start| Text { start, min_chars: 0, program: NONE, ..text });
                let index = text.map(|text| push(&mut self.machine.tables.texts, text));
                Vec::from_iter(index.map(|index| ShapeId::new(Kind::Text, index)))
            }
            _ => Vec::from([shape]),
        })
    }

    /// Whether the pattern of `id` matches a grouped number of the source only without its
    /// separators. A host name's pattern does that too, but is not meant for numbers.
    fn needs_compact_numbers(&self, id: TextId) -> bool {
        let allows = |string| self.machine.text_allows(id, string);
        self.machine.texts[id.0 as usize].start != plain::BODY
            && !allows("example.com")
            && self
                .holdings
                .grouped_numbers
                .iter()
                .any(|(written, compact)| allows(compact) && !allows(written))
    }

    fn spans(&mut self, text: Text) -> Result<Option<StateId>, BindError> {
        if let Some(&start) = self.starts.get(&(text.start, text.min_chars)) {
            return Ok(start);
        }
        let Holdings { text: source, words, .. } = *self.holdings;
        let suffixes = self.suffixes.get_or_insert_with(|| suffixes::build(source, words));
        let drafts = spans::drafts(suffixes, &self.machine, text)?;
        let start = drafts.map(|drafts| self.writer.write(&mut self.machine.tables, drafts));
        self.starts.insert((text.start, text.min_chars), start);
        Ok(start)
    }

    fn listed(&mut self, text: TextId, kind: TextKind) -> Option<StateId> {
        let mut strings = (self.holdings.strings)(kind);
        strings.retain(|string| self.machine.text_allows(text, string));
        strings.sort_unstable();
        strings.dedup();
        let strings: Vec<_> = strings.iter().map(String::as_str).collect();
        (!strings.is_empty()).then(|| self.writer.choices(&mut self.machine.tables, &strings).start)
    }

    /// The source's numbers among those of `number`, with no exponent: else `2.45` could start 2450.
    ///
    /// A number with a forbidden divisor takes no exponent and at most 15 digits, so one that
    /// divides nothing but zero does it. Zero and longer numbers get shapes of their own.
    fn numbers(&mut self, number: Number) -> Vec<ShapeId> {
        let tables = &mut self.machine.tables;
        let allows = |&value: &Decimal| {
            let is_within =
                |range: &Range| (range.min.value()..=range.max.value()).contains(&value);
            let divides = |divisor: &StoredBound| value.is_multiple_of(divisor.value());
            number.ranges.of(&tables.ranges).iter().any(is_within)
                && (number.integer == 0 || value.is_integer())
                && (number.multiple_of.get().is_none() || divides(&number.multiple_of))
                && !number.not_multiple_of.of(&tables.divisors).iter().any(divides)
        };
        let mut values: Vec<_> = self.holdings.numbers.iter().copied().filter(allows).collect();
        values.sort_unstable();
        values.dedup();

        let bare =
            Number { multiple_of: StoredBound::new(None), not_multiple_of: Span::EMPTY, ..number };
        let huge = StoredBound::exactly(Decimal::new(false, 1, 400));
        let short = Number { not_multiple_of: Span::append(&mut tables.divisors, [huge]), ..bare };
        let mut groups = [short, Number { integer: 1, ..bare }, bare].map(|it| (it, Vec::new()));
        for value in values {
            let group = match plain_digits(value) {
                _ if number.integer == 1 => 1,
                1..=15 => 0,
                16..=39 if value.is_integer() => 1,
                _ => 2,
            };
            let point = StoredBound::exactly(value);
            groups[group].1.push(Range { min: point, max: point });
        }
        let groups = groups.into_iter().filter(|(_, points)| !points.is_empty());
        let shapes = groups.map(|(number, points)| {
            let number = Number { ranges: Span::append(&mut tables.ranges, points), ..number };
            ShapeId::new(Kind::Number, push(&mut tables.numbers, number))
        });
        shapes.collect()
    }
}

/// How many digits a number has with no exponent. Zero has none.
fn plain_digits(value: Decimal) -> i32 {
    let Some(order) = value.coefficient().checked_ilog10() else { return 0 };
    (order as i32 + 1 + value.exponent()).max(1) + (-value.exponent()).max(0)
}
