//! Works out what can start each value and key, by the same walk that the matcher would use.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::Zeroable;
use hashbrown::HashMap;

use crate::machine::{MAX_DEPTH, Machine, Size, TextId, ValueId};
use crate::masks::{CommonTables, TailTables};
use crate::matcher::containers::Rules;
use crate::matcher::digit_runs::DigitWalk;
use crate::matcher::digits::Digits;
use crate::matcher::frame::{Frame, Level, Phase};
use crate::matcher::leaf::{InText, Leaf, Pushed};
use crate::matcher::number::Numbers;
use crate::matcher::seen::Settled;
use crate::matcher::starts::{Start, StartTables, Verdicts};
use crate::matcher::walk::{Cursor, Scratch, Walk};
use crate::policy::Policy;
use crate::table::Span;
use crate::vocab::VocabTables;

/// Also gives the depth below which the verdicts hold, because the limit on nesting is out of reach.
pub(crate) fn find_starts(
    machine: &Machine,
    policy: Policy,
    widest: u32,
    vocab: &VocabTables,
) -> (StartTables, u32) {
    let tails = &vocab.tails;
    let outer = (0..).zip(tails.junctions.iter()).filter(|(_, junction)| junction.is_outer());
    let firsts = outer.flat_map(|(node, junction)| {
        tails.tries().children(node).take_while(move |it| junction.segments(node).contains(&it.1))
    });
    let mut finder = Finder {
        machine,
        widest,
        tails,
        firsts: firsts.collect(),
        tables: StartTables::default(),
        known: HashMap::new(),
        verdicts: vec![Verdicts::zeroed(); tails.set_words()],
        most_bytes: 0,
        deepest: 0,
    };

    let mut by_shapes = HashMap::new();
    let values = (0..machine.values.len() as u32).map(ValueId).map(|value| {
        *by_shapes.entry(machine.shapes_of(value)).or_insert_with(|| finder.value(value, policy))
    });
    let values = values.collect();

    let mut keys = vec![None; machine.texts.len()];
    let declared = machine.objects.iter().filter(|it| it.members.len > 0).map(|it| it.keys);
    for text in declared.chain(machine.extras.iter().map(|extra| extra.keys)) {
        keys[text.0 as usize].get_or_insert_with(|| finder.key(text));
    }
    let keys = keys.into_iter().map(Option::unwrap_or_default).collect();

    finder.first_digits(&vocab.common);

    let sizes = machine.sizes().filter(|&size| size != Size::ENDLESS);
    let nesting = sizes.map(|size| size.depth).max().unwrap_or(0) + finder.deepest;
    (StartTables { values, keys, ..finder.tables }, MAX_DEPTH.saturating_sub(nesting))
}

struct Finder<'a> {
    machine: &'a Machine,
    widest: u32,
    tails: &'a TailTables,
    /// The first byte and node of every segment.
    firsts: Vec<(u8, u32)>,
    tables: StartTables,
    known: HashMap<Vec<Verdicts>, u32>,
    /// Of the value or key in hand.
    verdicts: Vec<Verdicts>,
    most_bytes: u32,
    /// The most containers that a segment has left open.
    deepest: u32,
}

impl Finder<'_> {
    fn value(&mut self, value: ValueId, policy: Policy) -> Start {
        let (stack, mut scratch) = ([Frame::document(value)], Scratch::new());
        let rules = Rules::new(self.machine, policy, Settled::EMPTY);
        let mut walk = Walk { rules, course: None, stack: &stack, scratch: &mut scratch };
        let start = Cursor { top: Level { start: 0, len: 1 }, opened: 0, frames: 0, added: 0 };
        for index in 0..self.firsts.len() {
            self.in_value(&mut walk, start, self.firsts[index]);
        }
        Start { verdicts: self.store(), most_bytes: core::mem::take(&mut self.most_bytes) }
    }

    fn in_value(&mut self, walk: &mut Walk<'_>, before: Cursor, (byte, node): (u8, u32)) {
        let (word, bit) = (&mut self.verdicts[node as usize / 32], 1 << (node % 32));
        let Some(at) = walk.step(before, byte) else {
            let frame = walk.level(before.top)[0];
            let is_number = matches!(frame.leaf, Leaf::Number { .. });
            if frame.depth == 0 && is_number && Frame::may_follow_number(byte) {
                word.past |= bit;
            }
            return;
        };
        word.fit |= bit;
        let frames = walk.level(at.top);
        if frames[0].depth == 0 && frames[0].phase == Phase::AfterValue {
            word.end |= bit;
            return;
        }
        let bytes = frames.iter().map(|frame| walk.rules.distance_at_most(frame, self.widest));
        self.most_bytes = self.most_bytes.max(bytes.min().unwrap_or(0));
        self.deepest = self.deepest.max(frames[0].depth.into());
        self.tails.tries().children(node).for_each(|child| self.in_value(walk, at, child));
    }

    /// Leaves out the opening quote, which fits if any key does.
    fn key(&mut self, text: TextId) -> u32 {
        for index in 0..self.firsts.len() {
            if let (b'"', node) = self.firsts[index] {
                self.in_key(InText::new(self.machine, text), node);
            }
        }
        self.store()
    }

    fn in_key(&mut self, before: InText, node: u32) {
        for (byte, child) in self.tails.tries().children(node) {
            let (word, bit) = (&mut self.verdicts[child as usize / 32], 1 << (child % 32));
            let mut text = before;
            match text.push(self.machine, byte) {
                Pushed::Inside => {
                    word.fit |= bit;
                    self.in_key(text, child);
                }
                // A key that ends is of use only to a token that ends too, or goes on to a colon.
                Pushed::Closed => {
                    let junction = &self.tails.junctions[child as usize];
                    if junction.next(b':').or(junction.next(b' ')).is_some()
                        || !self.tails.tries().at(child).is_empty()
                    {
                        word.end |= bit;
                    }
                }
                Pushed::Rejected => {}
            }
        }
    }

    fn first_digits(&mut self, common: &CommonTables) {
        let StartTables { numbers: by_number, digit_runs, .. } = &mut self.tables;
        let mut known = HashMap::new();
        for index in 0..self.machine.numbers.len() as u32 {
            let numbers = Numbers::of(self.machine, index);
            let find = || {
                [0, 1].map(|spaces| {
                    let mut runs = Vec::new();
                    let found = |run: Range<u32>| {
                        runs.push(Span { start: run.start, len: run.len() as u32 })
                    };
                    let mut walk =
                        DigitWalk { numbers, spare_digits: Some(0), test: |_: &_| true, found };
                    walk.run(common, &common.digits[spaces], &Digits::default());
                    Span::append(digit_runs, runs)
                })
            };
            by_number.to_mut().push(*known.entry(numbers).or_insert_with(find));
        }
    }

    /// Keeps the verdicts in hand, and clears them.
    fn store(&mut self) -> u32 {
        let start = self.known.get(&self.verdicts).copied().unwrap_or_else(|| {
            let span = Span::append(&mut self.tables.verdicts, self.verdicts.iter().copied());
            *self.known.entry(self.verdicts.clone()).or_insert(span.start)
        });
        self.verdicts.fill(Verdicts::zeroed());
        start
    }
}
