//! Feeds bytes to a matcher's stack without changing it.
//!
//! Each byte appends its frames to a scratch area, and a [`Cursor`] names them. Stepping from an
//! older cursor drops what came after it, so trying many tokens with common starts needs no undoing.

use super::containers::Rules;
use super::frame::{Frame, Level, Phase};
use super::leaf::{Leaf, Pushed};
use crate::envelope::Course;
use crate::machine::{Kind, join};
use crate::pile::{Inline, Pile};
use crate::table::NONE;
use crate::vocab::trie::Tries;

/// The frames that an ordinary matcher has room for on the call stack.
pub(super) const SCRATCH_FRAMES: usize = 192;
/// Past this many frames, feeding a token drops those that it has left behind.
pub(super) const UNTIDY_FRAMES: u32 = 16;

pub(crate) type Scratch = Inline<Frame, SCRATCH_FRAMES>;

/// A point in a walk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor {
    pub top: Level,
    /// How many containers have been opened.
    pub opened: u32,
    /// How much of the scratch area and of the added values it relies on.
    pub frames: u32,
    pub added: u32,
}

pub(crate) struct Walk<'a> {
    pub rules: Rules<'a>,
    /// In a format, what comes around the values.
    pub course: Option<Course<'a>>,
    /// Frames are numbered through the stack and on through the scratch area.
    pub stack: &'a [Frame],
    pub scratch: &'a mut Pile<Frame>,
}

impl Walk<'_> {
    #[inline]
    pub fn frame(&self, index: u32) -> &Frame {
        let index = index as usize;
        self.stack.get(index).unwrap_or_else(|| &self.scratch[index - self.stack.len()])
    }

    #[inline]
    pub fn level(&self, level: Level) -> &[Frame] {
        match (level.start as usize).checked_sub(self.stack.len()) {
            Some(start) => &self.scratch[start..][..level.len as usize],
            None => level.of(self.stack),
        }
    }

    /// The point after `bytes`. Only the matcher's own cursor outlasts this.
    pub fn feed(&mut self, mut at: Cursor, mut bytes: &[u8]) -> Option<Cursor> {
        while let [byte, rest @ ..] = bytes {
            if at.frames > UNTIDY_FRAMES {
                at = self.tidy(at);
            }
            (at, bytes) = if *byte != b'"' && matches!(self.frame(at.top.start).leaf, Leaf::Text(_))
            {
                let len = bytes.iter().position(|&byte| byte == b'"').unwrap_or(bytes.len());
                (self.step_inside(at, &bytes[..len])?, &bytes[len..])
            } else {
                (self.step(at, *byte)?, rest)
            };
        }
        Some(at)
    }

    /// Keeps only the frames that `at` stands on, so that text of any length fits the scratch area.
    #[cold]
    pub fn tidy(&mut self, at: Cursor) -> Cursor {
        let top = self.compact(at.top);
        Cursor { top, frames: self.end_in_scratch(top), ..at }
    }

    /// Moves a level, and those below it, to the start of the scratch area.
    fn compact(&mut self, level: Level) -> Level {
        let first = self.stack.len() as u32;
        if level.len == 0 || level.start < first {
            return level;
        }
        let below = self.compact(self.frame(level.start).below);
        let start = self.end_in_scratch(below);
        for (to, from) in (start as usize..).zip(level.indices()) {
            self.scratch[to] = Frame { below, ..*self.frame(from) };
        }
        Level { start: first + start, ..level }
    }

    fn end_in_scratch(&self, level: Level) -> u32 {
        level.indices().end.saturating_sub(self.stack.len() as u32)
    }

    /// Steps to `node` and on through its subtree, and shows `visit` the tokens that fit.
    pub fn descend(
        &mut self,
        before: Cursor,
        tries: Tries<'_, u32>,
        node: u32,
        visit: &mut impl FnMut(&Self, Cursor, &[u32]),
    ) {
        let Some(at) = self.step(before, tries.span(node).0) else { return };
        if let tokens @ [_, ..] = tries.at(node) {
            visit(self, at, tokens);
        }
        tries.children(node).for_each(|(_, child)| self.descend(at, tries, child, visit));
    }

    /// The point after bytes that hold no quote, from one in a string.
    #[inline]
    fn step_inside(&mut self, at: Cursor, bytes: &[u8]) -> Option<Cursor> {
        self.rewind(at);
        for index in at.top.indices() {
            let mut frame = *self.frame(index);
            let is_hashed = self.rules.needs_fresh(&frame);
            if let Leaf::Text(text) = &mut frame.leaf
                && text.push_all(self.rules.machine, bytes, is_hashed)
                && self.rules.can_go_on(&frame)
            {
                self.scratch.push(frame);
            }
        }
        let top = self.level_from(at.frames as usize);
        (top.len > 0).then_some(Cursor { top, frames: self.scratch.len() as u32, ..at })
    }

    /// The point after one more byte, if the document can still end.
    #[inline]
    pub fn step(&mut self, at: Cursor, byte: u8) -> Option<Cursor> {
        self.rewind(at);
        for index in at.top.indices() {
            let frame = *self.frame(index);
            self.step_frame(at, frame, byte);
        }
        self.settle(at, byte)
    }

    /// Steps `frame` alone, as if it were the top level at `at`.
    #[inline]
    pub fn step_only(&mut self, at: Cursor, frame: Frame, byte: u8) -> Option<Cursor> {
        self.rewind(at);
        self.step_frame(at, frame, byte);
        self.settle(at, byte)
    }

    /// Drops what came after `at`.
    #[inline]
    pub fn rewind(&mut self, at: Cursor) {
        self.scratch.truncate(at.frames as usize);
        self.rules.seen.added.truncate(at.added as usize);
        self.rules.seen.earlier = at.added as usize;
    }

    /// Makes a level of the frames that a byte gave. They agree on whether it was a bracket.
    #[inline]
    fn settle(&mut self, at: Cursor, byte: u8) -> Option<Cursor> {
        let (mut start, mut opened) = (at.frames as usize, at.opened);
        let phase = self.scratch.get(start)?.phase;
        if matches!(phase, Phase::Waiting | Phase::Closed) {
            let given = self.level_from(start);
            start = self.scratch.len();
            if phase == Phase::Waiting {
                opened = opened.wrapping_add(1);
                self.push_children(given, byte, opened);
            } else {
                self.resume_parents(given);
            }
        }
        let (top, added) = (self.level_from(start), self.rules.seen.added.len() as u32);
        (top.len > 0).then_some(Cursor { top, opened, frames: self.scratch.len() as u32, added })
    }

    #[inline]
    fn level_from(&self, start: usize) -> Level {
        Level { start: (self.stack.len() + start) as u32, len: (self.scratch.len() - start) as u32 }
    }

    fn push_children(&mut self, parents: Level, bracket: u8, serial: u32) {
        let start = self.scratch.len();
        for index in parents.indices() {
            let parent = *self.frame(index);
            let (owed, from_others) = (self.rules.closing_distance(&parent), self.scratch.len());
            let switch = self.rules.switch(&parent).filter(|_| parents.len == 1 && bracket == b'{');
            let shapes = self.rules.machine.shapes_of(parent.value);
            for &shape in switch.as_ref().map_or(shapes, core::slice::from_ref) {
                let Some(child) = self.rules.open(&parent, shape, bracket) else { continue };
                let child = Frame { below: parents, serial, owed: child.owed + owed, ..child };
                match self.scratch[start..from_others].iter_mut().find(|known| known.shape == shape)
                {
                    Some(known) => known.owed = known.owed.min(child.owed),
                    None => self.scratch.push(child),
                }
            }
        }
    }

    fn resume_parents(&mut self, closed: Level) {
        let (start, parents) = (self.scratch.len() as u32, self.frame(closed.start).below);
        for index in parents.indices() {
            let parent = *self.frame(index);
            let awaited = self.rules.machine.shapes_of(parent.value);
            if parents.len == 1
                || self.level(closed).iter().any(|child| awaited.contains(&child.shape))
            {
                push_distinct(self.scratch, start, parent.after_value());
            }
        }
    }

    #[inline]
    fn step_frame(&mut self, at: Cursor, mut frame: Frame, byte: u8) {
        if frame.is_in_leaf() {
            match frame.leaf.push(self.rules.machine, byte) {
                Pushed::Inside if self.rules.can_go_on(&frame) => self.scratch.push(frame),
                Pushed::Closed => {
                    if let Some(frame) = self.end_leaf(&frame) {
                        push_distinct(self.scratch, at.frames, frame);
                    }
                }
                Pushed::Rejected
                    if (Frame::may_follow_number(byte) || frame.depth == 0)
                        && frame.leaf.is_whole_number(self.rules.machine) =>
                {
                    if let Some(frame) = self.end_leaf(&frame) {
                        self.step_between(at, &frame, byte);
                    }
                }
                _ => {}
            }
        } else {
            self.step_between(at, &frame, byte);
        }
    }

    /// The frame after its leaf, if the container can take that.
    #[inline]
    pub fn end_leaf(&mut self, frame: &Frame) -> Option<Frame> {
        let rules = &mut self.rules;
        if let (Phase::InKey, Leaf::Text(key)) = (frame.phase, frame.leaf) {
            let index = rules.machine.state(key.state).members.start;
            let member = &rules.machine.members[index as usize];
            if !rules.offers(frame, index) {
                return None;
            }
            if rules.policy.any_order && member.position >= u64::BITS {
                rules.seen.add(frame, join(member.key_hash), None);
            }
            let after = rules.with_member(frame, index);
            return if member.switches_to == NONE {
                Some(after)
            } else {
                rules.switched(&after, member.switches_to)
            };
        }
        if rules.needs_fresh(frame) {
            let hash = frame.leaf.hash();
            if rules.seen.had(frame, hash) || rules.is_declared(frame, hash) {
                return None;
            }
            let text = if let Leaf::Text(text) = &frame.leaf { Some(text) } else { None };
            rules.seen.add(frame, hash, text);
        }
        Some(match frame.phase {
            Phase::InExtraKey => Frame { leaf: Leaf::None, ..frame.at(Phase::BeforeColon) },
            _ => frame.after_value(),
        })
    }

    /// A byte outside any scalar or key.
    pub(super) fn step_between(&mut self, at: Cursor, frame: &Frame, byte: u8) {
        use Phase::*;
        let (rules, scratch) = (&self.rules, &mut *self.scratch);
        let next = match (byte, frame.phase, frame.shape.kind()) {
            (_, AfterValue, Kind::Document) => return self.step_envelope(at, frame, byte),
            (b' ', ..) if rules.allows_space(frame) => Frame { is_spaced: true, ..*frame },
            (b':', BeforeColon | BeforeTag, _) => frame.after_colon(),
            (b',', AfterValue, Kind::Array | Kind::Object) if rules.may_go_on(frame) => {
                frame.at(AfterComma)
            }
            (b']', Open | AfterValue, Kind::Array) | (b'}', Open | AfterValue, Kind::Object)
                if rules.may_close(frame) =>
            {
                frame.at(Closed)
            }
            (b'"', Open | AfterComma, Kind::Object) if !rules.needs_space(frame) => {
                // Undeclared keys first: their masks are dense, and so best written first.
                rules.extra_keys(frame).for_each(|key| scratch.push(key));
                return scratch.extend(rules.declared_key(frame));
            }
            (b'{' | b'[', ..) => {
                return rules.expected_values(frame, |parent| scratch.push(parent.at(Waiting)));
            }
            (b'"' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n', ..) => {
                return rules.expected_values(frame, |parent| {
                    let shapes = rules.machine.shapes_of(parent.value).iter();
                    for leaf in shapes.filter_map(|&shape| Leaf::start(rules.machine, shape, byte))
                    {
                        let frame = Frame { leaf, ..parent.at(InValue) };
                        if rules.can_go_on(&frame) {
                            scratch.push(frame);
                        }
                    }
                });
            }
            _ => return,
        };
        push_distinct(scratch, at.frames, next);
    }
}

/// Frames of one shape stay side by side, so an equal one is among the last few.
#[inline]
pub(super) fn push_distinct(scratch: &mut Pile<Frame>, level_start: u32, frame: Frame) {
    let level = scratch[level_start as usize..].iter().rev();
    if !level.take_while(|known| known.shape == frame.shape).any(|known| *known == frame) {
        scratch.push(frame);
    }
}

impl Rules<'_> {
    /// Whether the container has a use for the leaf as far as it has been written.
    #[inline]
    pub fn can_go_on(&self, frame: &Frame) -> bool {
        match (frame.phase, &frame.leaf) {
            (Phase::InKey, Leaf::Text(key)) => {
                self.offers_any(frame, self.machine.state(key.state).members)
            }
            _ => !self.needs_fresh(frame) || self.can_stay_fresh(frame),
        }
    }
}
