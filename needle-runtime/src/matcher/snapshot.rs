//! A matcher as it stands, borrowed.
//!
//! All that only reads a matcher works on this, and so is compiled once, whatever the matcher's room.

use super::containers::Rules;
use super::frame::{Frame, Level, Phase};
use super::seen::{Added, Settled};
use super::walk::{Cursor, Walk};
use crate::constraint::ConstraintTables;
use crate::envelope::Course;
use crate::error::MatchError;
use crate::pile::Pile;
use crate::vocab::Vocab;

pub(crate) struct Snapshot<'a> {
    pub(super) tables: &'a ConstraintTables,
    pub(super) course: Option<Course<'a>>,
    pub(super) stack: &'a [Frame],
    pub(super) top: Level,
    pub(super) opened: u32,
    pub(super) seen: Settled<'a>,
    pub(super) budget: Option<u32>,
    pub(super) has_ended: bool,
    /// The distance that a token which stays in a format's reasoning must beat.
    pub(super) reasoning_limit: u32,
}

impl<'a> Snapshot<'a> {
    #[inline]
    pub fn vocab(&self) -> &'a Vocab {
        &self.tables.vocab
    }

    /// The top level.
    #[inline]
    pub(super) fn frames(&self) -> &'a [Frame] {
        self.top.of(self.stack)
    }

    #[inline]
    pub(super) fn rules(&self) -> Rules<'a> {
        Rules::new(&self.tables.machine, self.tables.policy, self.seen)
    }

    #[inline]
    pub(super) fn walk(&self, scratch: &'a mut Pile<Frame>) -> Walk<'a> {
        Walk { rules: self.rules(), course: self.course, stack: self.stack, scratch }
    }

    #[inline]
    pub(super) fn is_complete(&self) -> bool {
        self.frames().iter().any(|frame| {
            frame.depth == 0
                && frame.owed == 0
                && (frame.phase == Phase::AfterValue
                    || frame.leaf.is_whole_number(&self.tables.machine))
        })
    }

    pub(super) fn min_budget(&self) -> usize {
        let rules = self.rules();
        self.frames().iter().map(|frame| rules.distance(frame)).min().unwrap_or(0) as usize
    }

    #[inline]
    pub(super) fn cursor(&self) -> Cursor {
        Cursor { top: self.top, opened: self.opened, frames: 0, added: 0 }
    }

    /// Where a token leads, or `None` for an end token.
    #[inline]
    pub(super) fn try_token(
        &self,
        walk: &mut Walk<'_>,
        token: u32,
    ) -> Result<Option<Cursor>, MatchError> {
        let vocab = self.vocab();
        let reached = match walk.course {
            _ if self.has_ended => None,
            None => vocab.token(token).and_then(|it| Some((walk.feed(self.cursor(), it)?, true))),
            Some(_) => self.try_in_format(walk, token),
        };
        let Some((at, is_in_time)) = reached else {
            return match vocab.len() {
                len if token as usize >= len => Err(MatchError::UnknownToken { token, len }),
                _ if vocab.is_end(token) && self.is_complete() => Ok(None),
                _ => Err(MatchError::NotAllowed { token }),
            };
        };
        if !is_in_time
            || self.budget == Some(0)
            || !self.is_within(walk, at, self.budget.map(|left| left - 1))
        {
            return Err(MatchError::OverBudget { token });
        }
        Ok(Some(at))
    }

    /// Whether the document can end within `limit` bytes of `at`, the walk's latest point.
    #[inline]
    pub(super) fn is_within(&self, walk: &Walk<'_>, at: Cursor, limit: Option<u32>) -> bool {
        debug_assert!(walk.scratch.len() <= self.tables.needs.scratch as usize);
        debug_assert!(at.added <= self.vocab().0.tails.reach[0].values + 1);
        let widest = self.tables.widest;
        limit.is_none_or(|limit| {
            walk.level(at.top).iter().any(|frame| walk.rules.is_within(frame, widest, limit))
        })
    }

    /// Tries a token, and leaves in `scratch` and `added` what the matcher must keep to consume it.
    pub(super) fn take_token(
        &self,
        scratch: &mut Pile<Frame>,
        added: &mut Pile<Added>,
        token: u32,
    ) -> Result<Option<Cursor>, MatchError> {
        let mut walk = self.walk(scratch);
        let at = self.try_token(&mut walk, token)?;
        added.extend(walk.rules.seen.added.iter().copied());
        Ok(at)
    }

    /// The same for a byte, which does not count against the budget.
    pub(super) fn take_byte(
        &self,
        scratch: &mut Pile<Frame>,
        added: &mut Pile<Added>,
        byte: u8,
    ) -> Option<Cursor> {
        let mut walk = self.walk(scratch);
        let at = walk.step(self.cursor(), byte)?;
        added.extend(walk.rules.seen.added.iter().copied());
        (!self.has_ended && self.is_within(&walk, at, self.budget)).then_some(at)
    }
}
