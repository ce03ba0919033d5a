//! The matcher's stack.
//!
//! `{` and `[` push a level and their closers pop it. A level is a set of frames, one for each
//! reading of that container that is still possible; mostly there is one. All frames of a level
//! have read the same text, so a shape stands in it once however many frames below wait for it, and
//! nested unions do not multiply.

use super::leaf::Leaf;
use crate::machine::{Kind, ShapeId, ValueId};
use crate::table::{NONE, Span};

/// The frames of one container.
pub(crate) type Level = Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// After the opening bracket.
    Open,
    AfterComma,
    InKey,
    InExtraKey,
    BeforeColon,
    /// The same in a switch, where the colon is followed by a tag that is read as a key.
    BeforeTag,
    BeforeValue,
    /// In a scalar.
    InValue,
    /// In a container, which is the level above.
    Waiting,
    AfterValue,
    /// After the closing bracket. No such frame outlives its byte.
    Closed,
}

/// One reading of an array, an object or the document. A member or item is counted as it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub shape: ShapeId,
    pub phase: Phase,
    /// The last byte was a space.
    pub is_spaced: bool,
    /// The object's required extra is still to come.
    pub lacks_extra: bool,
    pub depth: u8,
    pub below: Level,
    /// Tells this container from the others in the document, among the values seen.
    pub serial: u32,
    /// The bytes of the required members still to come, and of ending the levels below. The
    /// document owes those of a format's envelope.
    pub owed: u32,
    /// The value that is expected or being written.
    pub value: ValueId,
    /// Items or members.
    pub count: u32,
    /// The members whose keys are not declared.
    pub undeclared: u32,
    /// An array's hits, or an object's required members still to come.
    pub tally: u32,
    /// In declared order, the positions that the next key may have.
    pub next: u32,
    pub until: u32,
    /// Which of the first 64 members, or of an array's choices, have been written.
    pub written: u64,
    pub leaf: Leaf,
}

impl Frame {
    pub const fn document(root: ValueId) -> Self {
        Self {
            shape: ShapeId::new(Kind::Document, 0),
            phase: Phase::BeforeValue,
            is_spaced: false,
            lacks_extra: false,
            depth: 0,
            below: Level::EMPTY,
            serial: 0,
            owed: 0,
            value: root,
            count: 0,
            undeclared: 0,
            tally: 0,
            next: 0,
            until: NONE,
            written: 0,
            leaf: Leaf::None,
        }
    }

    #[inline]
    pub fn at(self, phase: Phase) -> Self {
        Self { phase, is_spaced: false, ..self }
    }

    #[inline]
    pub fn after_colon(self) -> Self {
        self.at(if self.phase == Phase::BeforeTag { Phase::AfterComma } else { Phase::BeforeValue })
    }

    /// Forgets how the value was read, so that readings which now agree become one.
    #[inline]
    pub fn after_value(self) -> Self {
        Self { value: ValueId::NEVER, leaf: Leaf::None, ..self.at(Phase::AfterValue) }
    }

    /// A number has no last byte: it ends at one of these.
    #[inline]
    pub fn may_follow_number(byte: u8) -> bool {
        matches!(byte, b',' | b'}' | b']' | b' ')
    }

    #[inline]
    pub fn is_in_leaf(&self) -> bool {
        matches!(self.phase, Phase::InKey | Phase::InExtraKey | Phase::InValue)
    }
}
