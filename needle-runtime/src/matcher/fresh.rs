//! Keeps undeclared keys and unique items from repeating, without steering into a repeat.

use super::containers::Rules;
use super::frame::{Frame, Phase};
use super::leaf::{InText, Leaf};
use crate::machine::{COMPLETION_SLACK, Kind, PLAIN_STATES, StateId, TextId, join};
use crate::table::{NONE, Span};

/// The bytes of a character that is spelled as a surrogate pair.
const LONGEST_CHAR: u32 = 12;

impl Rules<'_> {
    /// Whether the frame is an array whose items are told apart by the values seen.
    #[inline]
    pub fn is_unique(&self, frame: &Frame) -> bool {
        frame.shape.kind() == Kind::Array && self.array(frame).is_set()
    }

    /// Whether the frame's leaf must differ from those before it.
    #[inline]
    pub fn needs_fresh(&self, frame: &Frame) -> bool {
        frame.phase == Phase::InExtraKey || self.is_unique(frame)
    }

    pub fn is_declared(&self, frame: &Frame, hash: u64) -> bool {
        let declared = self.declared(frame).of(&self.machine.key_hashes);
        declared.binary_search(&[hash as u32, (hash >> 32) as u32]).is_ok()
    }

    pub fn is_taken(&self, frame: &Frame, hash: u64) -> bool {
        self.seen.has(frame, hash) || self.is_declared(frame, hash)
    }

    /// The hashes of the values that are taken in the frame's container, before any token is tried.
    pub fn taken(&self, frame: &Frame) -> impl Iterator<Item = u64> + Clone {
        let declared = self.declared(frame).of(&self.machine.key_hashes);
        declared.iter().copied().map(join).chain(self.seen.settled.of(frame))
    }

    #[inline]
    fn declared(&self, frame: &Frame) -> Span {
        if frame.shape.kind() == Kind::Object { self.object(frame).members } else { Span::EMPTY }
    }

    /// No fewer than the values that are taken in the frame's container, and one more.
    #[inline]
    pub fn crowd(&self, frame: &Frame) -> u32 {
        frame.count + self.declared(frame).len
    }

    /// No fewer than the characters of the longest string that is taken in the frame's container.
    pub fn longest_taken(&self, frame: &Frame) -> u32 {
        let declared = self.declared(frame).of(&self.machine.members).iter();
        declared.map(|member| member.key_bytes).fold(self.seen.settled.longest, u32::max)
    }

    /// Whether the frame's leaf, which must be fresh, can end so.
    #[inline]
    pub fn can_stay_fresh(&self, frame: &Frame) -> bool {
        let is_sure = matches!(&frame.leaf, Leaf::Text(text) if {
            self.has_plenty(frame, text) || self.machine.state(text.state).members.len >= self.crowd(frame)
        });
        is_sure || frame.leaf.has_fresh_end(self.machine, &|hash| self.is_taken(frame, hash))
    }

    /// Whether there are more ways to end a string than can be taken, even after one more is.
    #[inline]
    fn has_plenty(&self, frame: &Frame, at: &InText) -> bool {
        let (text, state) = (self.machine.text(at.text), self.machine.state(at.state));
        state.completions > self.crowd(frame) + 1
            && at.has_completions(self.machine)
            && at.chars.saturating_add(state.chars_to_end + COMPLETION_SLACK) <= text.max_chars
    }

    /// Whether a text has plenty of ends from every place in it.
    #[inline]
    pub fn is_endless(&self, text: TextId) -> bool {
        let text = self.machine.text(text);
        text.start.0 < PLAIN_STATES && text.max_chars == NONE
    }

    /// Whether the item that `frame` has begun can be fresh.
    pub fn has_fresh_item(&self, frame: &Frame) -> bool {
        let shapes = self.machine.shapes_of(frame.value).iter();
        let mut leaves = shapes.filter_map(|&shape| Leaf::begin(self.machine, shape));
        leaves.any(|(leaf, _)| self.can_stay_fresh(&Frame { leaf, ..*frame }))
    }

    /// At most how many bytes a string with plenty of ends needs beyond its shortest, to be fresh.
    pub fn fresh_detour(&self, frame: &Frame, state: StateId, chars_to_end: u32) -> u32 {
        if state.0 < PLAIN_STATES {
            // More than 90 characters take one byte each.
            (self.crowd(frame) + 1).ilog(90) + 1
        } else {
            (chars_to_end + COMPLETION_SLACK).saturating_mul(LONGEST_CHAR)
        }
    }

    /// The same for the next key or item of a container. `None` if fresh ones may be scarce.
    pub fn next_fresh_detour(&self, frame: &Frame) -> Option<u32> {
        let detour = |most: u32, text: TextId| {
            let start = self.machine.text(text).start;
            let chars_to_end = self.machine.state(start).chars_to_end;
            self.has_plenty(frame, &InText::new(self.machine, text))
                .then(|| most.max(self.fresh_detour(frame, start, chars_to_end)))
        };
        if self.is_unique(frame) {
            let mut shapes = self.machine.shapes_of(self.array(frame).rest).iter();
            shapes.try_fold(0, |most, shape| {
                detour(most, (shape.kind() == Kind::Text).then_some(TextId(shape.index() as u32))?)
            })
        } else if frame.shape.kind() == Kind::Object {
            let mut extras = self.extras(frame).iter().filter(|it| frame.has_room_for(it.size));
            extras.try_fold(0, |most, extra| detour(most, extra.keys))
        } else {
            Some(0)
        }
    }
}
