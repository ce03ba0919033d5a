//! Follows a format's envelope.
//!
//! Its state is the index of the document's shape, and between values the document's frame is
//! [`Phase::AfterValue`]. While a value is written, the state is already the one after it, and the
//! frame owes that state's distance. So no part of JSON knows of the envelope.

use super::frame::{Frame, Level, Phase};
use super::walk::{Cursor, Walk, push_distinct};
use super::{Matcher, Snapshot};
use crate::envelope::{Course, ValueEdge};
use crate::machine::{Kind, ShapeId, ValueId};
use crate::table::NONE;

impl<const FRAMES: usize, const SCRATCH: usize, const VALUES: usize>
    Matcher<FRAMES, SCRATCH, VALUES>
{
    /// Lets a format's reasoning run for `tokens` in all. Each further token of it must bring its
    /// terminator nearer, so that takes at most the terminator's bytes and those of half a character.
    pub fn set_reasoning_budget(&mut self, tokens: usize) {
        self.reasoning_budget = tokens.try_into().unwrap_or(NONE);
    }

    /// Whether the next token goes on with a format's reasoning, or ends it.
    #[inline]
    pub fn is_reasoning(&self) -> bool {
        self.course().is_some_and(|course| course.is_reasoning(&self.stack[0]))
    }

    #[inline]
    pub(super) fn course(&self) -> Option<Course<'_>> {
        let tables = &*self.constraint.0;
        Course::new(&tables.envelope, &tables.routes, self.selection.as_deref())
    }

    /// Once the reasoning has had its budget: the distance that a token which stays in it must beat.
    #[inline]
    pub(super) fn reasoning_limit(&self) -> u32 {
        let is_spent = self.reasoned >= self.reasoning_budget && self.is_reasoning();
        if is_spent { self.stack[0].owed } else { NONE }
    }
}

impl Snapshot<'_> {
    /// The document's frame, if the envelope may read the next token from its start.
    #[inline]
    pub(super) fn between_values(&self) -> Option<Frame> {
        let (frames, machine) = (self.frames(), &self.tables.machine);
        let has_ended =
            |it: &&Frame| it.phase == Phase::AfterValue || it.leaf.is_whole_number(machine);
        frames.iter().take_while(|it| it.depth == 0).find(has_ended).map(|it| it.after_value())
    }

    /// Where a token leads in a format, and whether the reasoning's budget allows that.
    #[inline(never)]
    pub(super) fn try_in_format(&self, walk: &mut Walk<'_>, token: u32) -> Option<(Cursor, bool)> {
        let course = walk.course?;
        let exact = self.between_values().and_then(|frame| {
            let edges = course.envelope.token_edges_of(frame.state());
            Some((frame, edges.iter().find(|edge| edge.token == token)?.target))
        });
        let at = match exact {
            Some((frame, target)) => walk.jump(self.cursor(), course.arrive(&frame, target)?),
            None => walk.feed(self.cursor(), self.vocab().token(token)?)?,
        };
        let frame = walk.frame(at.top.start);
        Some((at, !course.is_reasoning(frame) || frame.owed < self.reasoning_limit))
    }
}

impl Walk<'_> {
    /// A byte after a value, or before the first.
    #[inline(never)]
    pub(super) fn step_envelope(&mut self, at: Cursor, frame: &Frame, byte: u8) {
        let Some(course) = self.course else { return };
        if let Some(target) = course.envelope.next(frame.state(), byte) {
            let frame = course.arrive(frame, target);
            return frame.into_iter().for_each(|it| push_distinct(self.scratch, at.frames, it));
        }
        let edges = course.envelope.value_edges_of(frame.state()).iter();
        for parent in
            edges.filter(|it| it.firsts.contains(byte)).filter_map(|it| course.enter(frame, it))
        {
            self.step_between(at, &parent, byte);
        }
    }

    /// The point at which `frame` is the whole stack.
    fn jump(&mut self, at: Cursor, frame: Frame) -> Cursor {
        self.rewind(at);
        let top = Level { start: self.stack.len() as u32 + at.frames, len: 1 };
        self.scratch.push(frame);
        Cursor { top, frames: at.frames + 1, ..at }
    }
}

impl Frame {
    /// The envelope's state, in the document's frame.
    #[inline]
    pub fn state(&self) -> u32 {
        self.shape.index() as u32
    }
}

impl Course<'_> {
    /// The document's frame at `state`, before any call.
    pub fn start(self, state: u32) -> Frame {
        let shape = ShapeId::new(Kind::Document, state);
        Frame { shape, owed: self.distances(0)[state as usize], ..Frame::document(ValueId::NEVER) }
            .after_value()
    }

    /// The document's frame at `state`, if it can end from there.
    #[inline]
    pub(super) fn arrive(self, frame: &Frame, state: u32) -> Option<Frame> {
        let owed = self.distances(frame.count)[state as usize];
        (owed != NONE).then(|| Frame { shape: ShapeId::new(Kind::Document, state), owed, ..*frame })
    }

    /// The document's frame before the value of `edge`. It counts the calls, and its tally is the
    /// latest one's tool.
    fn enter(self, frame: &Frame, edge: &ValueEdge) -> Option<Frame> {
        let frame = match edge.tool {
            NONE => *frame,
            tool if self.allows(tool, frame.count) => {
                Frame { count: frame.count + 1, tally: tool, ..*frame }
            }
            _ => return None,
        };
        Some(Frame {
            value: edge.value,
            ..self.arrive(&frame, edge.target)?.at(Phase::BeforeValue)
        })
    }

    #[inline]
    pub fn is_reasoning(self, frame: &Frame) -> bool {
        frame.depth == 0
            && frame.phase == Phase::AfterValue
            && self.envelope.station(frame.state()).is_reasoning()
    }
}
