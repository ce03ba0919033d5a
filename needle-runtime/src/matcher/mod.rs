//! Follows one document, token by token.

#[cfg(feature = "alloc")]
mod bind;
#[cfg(feature = "alloc")]
mod choice;
mod containers;
mod digit_runs;
mod digits;
mod distance;
mod envelope;
mod fill;
mod forced;
mod frame;
mod fresh;
mod history;
mod leaf;
mod number;
mod room;
mod search;
mod seen;
mod snapshot;
#[cfg(feature = "alloc")]
mod spare;
mod starts;
mod walk;

use core::fmt;

pub(crate) use fill::{Base, MaskBuffer, compose};
pub(crate) use frame::Frame;
pub use room::Needs;
pub(crate) use snapshot::Snapshot;
pub(crate) use starts::StartTables;
#[cfg(feature = "alloc")]
pub(crate) use {
    bind::{find_needs, find_starts, follow_tokens},
    containers::{cheapest, spare_members},
    distance::lacking_items,
    leaf::Leaf,
    number::MAX_NUMBER_BYTES,
};

use crate::constraint::Constraint;
use crate::envelope::{Course, Selection};
use crate::error::MatchError;
use crate::pile::Inline;
use crate::table::{NONE, Shared};
use frame::Level;
use history::History;
use seen::{ADDED, Added, Seen};
use walk::{Cursor, SCRATCH_FRAMES};

/// Where one document stands in its grammar. Get one from `Constraint::matcher`, and clone it to
/// fork the document.
///
/// The parameters matter only to one that is made [`in_place`](Self::in_place), with no allocator.
/// They are its room for the open arrays and objects, for trying a token (on the call stack), and for
/// the values seen.
#[derive(Clone)]
pub struct Matcher<
    const FRAMES: usize = 16,
    const SCRATCH: usize = SCRATCH_FRAMES,
    const VALUES: usize = 0,
> {
    constraint: Constraint,
    stack: Inline<Frame, FRAMES>,
    top: Level,
    opened: u32,
    seen: Seen<VALUES>,
    /// The tokens left before the end token.
    budget: Option<u32>,
    has_ended: bool,
    history: History<FRAMES>,
    /// In a grammar of calls, those that it may make. `None` for any.
    selection: Option<Shared<Selection>>,
    /// The tokens of a format's reasoning so far, and how many it may have.
    reasoned: u32,
    reasoning_budget: u32,
    #[cfg(feature = "alloc")]
    spare: Option<alloc::boxed::Box<spare::Spare>>,
}

impl<const FRAMES: usize, const SCRATCH: usize, const VALUES: usize>
    Matcher<FRAMES, SCRATCH, VALUES>
{
    fn new(constraint: Constraint) -> Self {
        let (tables, mut stack) = (&*constraint.0, Inline::new());
        stack.push(match Course::new(&tables.envelope, &tables.routes, None) {
            Some(course) => course.start(tables.envelope.starts[0]),
            None => Frame::document(tables.root),
        });
        Self {
            constraint,
            stack,
            top: Level { start: 0, len: 1 },
            opened: 0,
            seen: Seen::new(NONE),
            budget: None,
            has_ended: false,
            history: History::new(),
            selection: None,
            reasoned: 0,
            reasoning_budget: NONE,
            #[cfg(feature = "alloc")]
            spare: None,
        }
    }

    /// The constraint that it follows.
    pub fn constraint(&self) -> &Constraint {
        &self.constraint
    }

    /// Consumes a token.
    ///
    /// # Errors
    ///
    /// If the token is not in the mask. The matcher is then as it was.
    pub fn advance(&mut self, token: u32) -> Result<(), MatchError> {
        self.consume(token, true)
    }

    /// A token that is not new is in the history already.
    fn consume(&mut self, token: u32, is_new: bool) -> Result<(), MatchError> {
        self.with_own_scratch(|this, scratch| {
            let mut added = Inline::<Added, ADDED>::new();
            let at = this.snapshot().take_token(scratch, &mut added, token)?;
            if is_new {
                this.remember(token);
            }
            this.reasoned += u32::from(this.is_reasoning());
            match at {
                Some(at) => {
                    this.commit(at, scratch, &added);
                    this.budget = this.budget.map(|left| left - 1);
                }
                None => this.has_ended = true,
            }
            Ok(())
        })
    }

    /// Consumes text, such as the start of an answer that a prompt has already given. It does not
    /// count against the budget, and [`rollback`](Self::rollback) does not reach past it.
    ///
    /// # Errors
    ///
    /// At the first byte that is not allowed, or that leaves no way to end within the budget.
    /// The matcher is then as it was.
    pub fn advance_bytes(&mut self, bytes: &[u8]) -> Result<(), MatchError> {
        let mut ahead = self.clone();
        ahead.history.clear();
        ahead.with_own_scratch(|ahead, scratch| {
            bytes.iter().enumerate().try_for_each(|(offset, &byte)| {
                let mut added = Inline::<Added, ADDED>::new();
                let at = ahead.snapshot().take_byte(scratch, &mut added, byte);
                let at = at.ok_or(MatchError::ByteNotAllowed { offset })?;
                ahead.commit(at, scratch, &added);
                Ok(())
            })
        })?;
        *self = ahead;
        Ok(())
    }

    /// Whether a token is in the mask.
    pub fn allows(&self, token: u32) -> bool {
        self.check(token).is_ok()
    }

    /// Whether a token is left out of the mask by the budget alone. If that is the token that the
    /// model prefers, the budget is cutting the document short.
    pub fn budget_blocks(&self, token: u32) -> bool {
        matches!(self.check(token), Err(MatchError::OverBudget { .. }))
    }

    /// Whether the document is valid as it stands: an end token is allowed, or has been consumed.
    /// A number at the root may still go on.
    pub fn is_complete(&self) -> bool {
        self.snapshot().is_complete()
    }

    /// Whether an end token has been consumed.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Makes the masks steer the document to a valid end within `tokens` more, not counting the
    /// end token. They narrow only as that end comes near.
    ///
    /// # Errors
    ///
    /// If `tokens` is below [`min_budget`](Self::min_budget).
    pub fn set_budget(&mut self, tokens: usize) -> Result<(), MatchError> {
        let needed = self.min_budget();
        if tokens < needed {
            return Err(MatchError::BudgetTooSmall { budget: tokens, needed });
        }
        self.budget = Some(tokens.min(NONE as usize - 1) as u32);
        Ok(())
    }

    /// The least budget that is accepted now: the bytes of the shortest way to end the document.
    ///
    /// It may be a little more where keys or items must differ from each other, and in a string
    /// that has both a pattern and a greatest length.
    pub fn min_budget(&self) -> usize {
        self.snapshot().min_budget()
    }

    fn check(&self, token: u32) -> Result<(), MatchError> {
        let now = self.snapshot();
        self.with_scratch(|scratch| now.try_token(&mut now.walk(scratch), token).map(drop))
    }

    #[inline(always)]
    pub(crate) fn snapshot(&self) -> Snapshot<'_> {
        Snapshot {
            tables: &self.constraint.0,
            course: self.course(),
            stack: &self.stack,
            top: self.top,
            opened: self.opened,
            seen: self.seen.view(),
            budget: self.budget,
            has_ended: self.has_ended,
            reasoning_limit: self.reasoning_limit(),
        }
    }

    #[inline]
    fn commit(&mut self, at: Cursor, scratch: &[Frame], added: &[Added]) {
        self.top = self.keep(at.top, self.stack.len() as u32, scratch);
        debug_assert!(self.stack.len() <= self.constraint.0.needs.stack as usize);
        self.opened = at.opened;
        added.iter().for_each(|&value| self.see(value));
    }

    /// Moves a level and those below it from the scratch area, which starts at `first`, to the stack.
    fn keep(&mut self, level: Level, first: u32, scratch: &[Frame]) -> Level {
        if level.start < first {
            let len = level.indices().end as usize;
            self.history.save(&self.stack, len);
            self.stack.truncate(len);
            return level;
        }
        let frames = Level { start: level.start - first, ..level }.of(scratch);
        let below = self.keep(frames[0].below, first, scratch);
        let start = self.stack.len() as u32;
        frames.iter().for_each(|frame| self.stack.push(Frame { below, ..*frame }));
        Level { start, ..level }
    }
}

impl<const FRAMES: usize, const SCRATCH: usize, const VALUES: usize> fmt::Debug
    for Matcher<FRAMES, SCRATCH, VALUES>
{
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Matcher")
            .field("depth", &self.top.of(&self.stack)[0].depth)
            .field("is_complete", &self.is_complete())
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
