//! Puts a mask together from the tables.
//!
//! Every token falls to exactly one part, by how it starts: the entry of the string that it stays
//! in or opens, that entry's closers, the digit tokens, or the tails of punctuation.

mod buffer;
mod closers;
mod digits;
mod envelope;
mod groups;
mod keys;
mod parts;
mod tails;
mod text;

pub(crate) use buffer::MaskBuffer;
pub(crate) use parts::Base;

use super::Snapshot;
use super::frame::{Frame, Phase};
use super::leaf::Leaf;
use super::walk::Walk;
use crate::constraint::ConstraintTables;
use crate::machine::Kind;
use crate::masks::{IN_VOCAB, MaskId, MaskTables, Opening, Root, ones_in};
use crate::pile::{Inline, Pile};
use crate::vocab::VocabTables;
use closers::Closing;
use parts::Parts;
use tails::TailWalk;

/// The most words in a set of tails that stands on the call stack.
pub(super) const TAIL_WORDS: usize = 256;

/// Gives the mask's base, and how many of `ids` it lists beside that. `words` is exactly as long as
/// the vocabulary's masks, and is written, in full, if and only if the base is [`Base::Written`].
pub(crate) fn compose<'a>(
    matcher: &Snapshot<'a>,
    scratch: &mut Pile<Frame>,
    words: MaskBuffer<'_>,
    ids: &mut [u32],
) -> (Base<'a>, usize) {
    let tables = matcher.tables;
    let vocab = &*tables.vocab.0;
    let set_words = vocab.tails.set_words();
    let mut sets = Inline::<u32, { 3 * TAIL_WORDS }>::new();
    sets.reset(3 * set_words, 0);
    let (reached, sets) = sets.split_at_mut(set_words);
    let (alike, waiting) = sets.split_at_mut(set_words);
    let mut filler = Filler {
        matcher,
        tables,
        vocab,
        mask_words: words.len(),
        walk: matcher.walk(scratch),
        mask: Parts::new(words, ids),
        limit: matcher.budget.map(|left| left.saturating_sub(1)),
        has_every_stay: false,
        closing: None,
        reached,
        alike,
        waiting,
    };
    if !matcher.has_ended && matcher.budget != Some(0) {
        match filler.walk.course {
            None => filler.text_tokens(),
            Some(course) => filler.format_tokens(course),
        }
    }
    if matcher.is_complete() {
        filler.mask.add(vocab.end_ids());
    }
    filler.mask.finish()
}

struct Filler<'a, 'b> {
    matcher: &'b Snapshot<'a>,
    tables: &'a ConstraintTables,
    vocab: &'a VocabTables,
    mask_words: usize,
    walk: Walk<'b>,
    mask: Parts<'a, 'b>,
    /// With a budget, the most bytes that may be needed after the token.
    limit: Option<u32>,
    /// The mask has every token that stays in a plain string, and so those of any other.
    has_every_stay: bool,
    /// The closers that wait to be added, whose tails are `waiting`.
    closing: Option<Closing<'a>>,
    /// Sets of tails.
    reached: &'b mut [u32],
    alike: &'b mut [u32],
    waiting: &'b mut [u32],
}

impl<'a: 'b, 'b> Filler<'a, 'b> {
    fn text_tokens(&mut self) {
        // The frames have read the same text, so any of them says what kind of place this is.
        let frames = self.matcher.frames();
        let root = match (frames[0].phase, frames[0].shape.kind()) {
            _ if matches!(frames[0].leaf, Leaf::Text(_)) => {
                frames.iter().for_each(|frame| self.string(frame, None));
                return self.add_closers();
            }
            (Phase::BeforeValue, _) | (Phase::Open | Phase::AfterComma, Kind::Array) => {
                frames.iter().for_each(|frame| self.openers(frame));
                Root::BeforeValue
            }
            (Phase::Open | Phase::AfterComma, _) => {
                frames.iter().for_each(|frame| self.openers(frame));
                Root::Between
            }
            _ => {
                frames.iter().for_each(|frame| self.digits(frame, false));
                Root::Between
            }
        };
        self.add_closers();
        self.punctuation(root, frames);
    }

    fn punctuation(&mut self, root: Root, frames: &[Frame]) {
        let mut tails = TailWalk::new(self.matcher, &mut self.walk, self.limit, self.waiting);
        for frame in frames {
            match frame.leaf {
                Leaf::Word { .. } => tails.in_leaf(Root::InWord, frame),
                Leaf::Number { .. } => {
                    tails.in_leaf(Root::InNumber, frame);
                    if frame.leaf.is_whole_number(&self.tables.machine) {
                        tails.after_leaf(root, frame);
                    }
                }
                _ => tails.between(root, frame),
            }
        }
        let tries = self.vocab.tails.tries();
        for (word, &bits) in self.waiting.iter().enumerate() {
            for node in ones_in(word, bits) {
                tries.at(node).iter().for_each(|&token| self.mask.add_one(token));
            }
        }
    }

    /// The tokens that open a string or are digits, with or without a space before them.
    fn openers(&mut self, frame: &Frame) {
        let (rules, machine) = (self.matcher.rules(), &self.tables.machine);
        let opening = match rules.allows_space(frame) {
            true if rules.needs_space(frame) => Opening::SpaceQuote,
            true => Opening::Either,
            false => Opening::Quote,
        };
        if frame.phase != Phase::BeforeValue && frame.shape.kind() == Kind::Object {
            rules.extra_keys(frame).for_each(|key| self.string(&key, Some(opening)));
            return rules
                .declared_key(frame)
                .iter()
                .for_each(|key| self.string(key, Some(opening)));
        }
        rules.expected_values(&Frame { is_spaced: true, ..*frame }, |parent| {
            let shapes = machine.shapes_of(parent.value).iter();
            for (leaf, _) in shapes.filter_map(|&shape| Leaf::begin(machine, shape)) {
                let frame = Frame { leaf, ..parent.at(Phase::InValue) };
                match leaf {
                    Leaf::Text(_) if rules.can_go_on(&frame) => self.string(&frame, Some(opening)),
                    Leaf::Number { .. } => {
                        if opening != Opening::SpaceQuote {
                            self.digits(&frame, false);
                        }
                        if opening != Opening::Quote {
                            self.digits(&frame, true);
                        }
                    }
                    _ => {}
                }
            }
        });
    }

    /// Tries one token on the general walk.
    fn allows(&mut self, token: u32) -> bool {
        let is_allowed = self.matcher.try_token(&mut self.walk, token).is_ok();
        self.walk.rewind(self.matcher.cursor());
        is_allowed
    }

    /// A dense mask that `tables` name.
    #[inline]
    fn dense(&self, tables: &'a MaskTables, id: MaskId) -> &'a [u32] {
        let tables = if id.0 & IN_VOCAB == 0 { tables } else { &self.vocab.masks };
        &tables.words[(id.0 & !IN_VOCAB) as usize..][..self.mask_words]
    }

    #[inline]
    fn common(&self, id: MaskId) -> &'a [u32] {
        self.dense(&self.vocab.masks, id)
    }
}
