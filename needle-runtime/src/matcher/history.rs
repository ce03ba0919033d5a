//! Takes tokens back.
//!
//! A step only notes its token. Once in a window's length a *mark* is set, and a frame is saved when
//! it is first overwritten after one. Rolling back returns to a mark and feeds the tokens since.

use super::Matcher;
use super::frame::{Frame, Level};
use super::seen::Added;
use crate::error::MatchError;
use crate::pile::Inline;
use crate::table::NONE;

const DEFAULT_WINDOW: usize = 64;
/// A longer window is allocated as it fills.
const MOST_RESERVED: usize = 4096;
/// There are two marks at most, and each may have to save the whole stack.
pub(super) const KEPT_STACKS: usize = 2;

#[derive(Clone)]
pub(super) struct History<const FRAMES: usize> {
    window: usize,
    /// How many tokens can be taken back.
    reach: usize,
    /// Since the first mark.
    tokens: Inline<u32, { KEPT_STACKS * DEFAULT_WINDOW }>,
    /// For each mark in turn, the frames that have been overwritten, from the top down.
    saved: Inline<Frame, FRAMES>,
    marks: Inline<Mark, KEPT_STACKS>,
}

#[derive(Clone, Copy)]
struct Mark {
    /// The lengths of the tokens, the saved frames and the values seen, when it was set.
    tokens: usize,
    saved: usize,
    seen: usize,
    top: Level,
    opened: u32,
    reasoned: u32,
    has_ended: bool,
    /// How many frames of the stack have stayed as they were.
    untouched: usize,
}

impl<const FRAMES: usize> History<FRAMES> {
    pub fn new() -> Self {
        let (tokens, saved, marks) = (Inline::new(), Inline::new(), Inline::new());
        Self { window: DEFAULT_WINDOW, reach: 0, tokens, saved, marks }
    }

    /// `stack` is the most frames of the document.
    pub fn make_room(&mut self, stack: usize) {
        self.saved.make_room(KEPT_STACKS * stack);
    }

    /// Must be told before `stack` is cut to `len`.
    #[inline]
    pub fn save(&mut self, stack: &[Frame], len: usize) {
        if let Some(mark) = self.marks.last_mut().filter(|mark| len < mark.untouched) {
            self.saved.extend(stack[len..mark.untouched].iter().rev().copied());
            mark.untouched = len;
        }
    }

    pub fn clear(&mut self) {
        self.reach = 0;
        self.tokens.truncate(0);
        self.saved.truncate(0);
        self.marks.truncate(0);
    }
}

impl<const FRAMES: usize, const SCRATCH: usize, const VALUES: usize>
    Matcher<FRAMES, SCRATCH, VALUES>
{
    /// Takes back the last `count` tokens, end tokens among them, and returns them to the budget. A
    /// budget that was set after them is raised to [`min_budget`](Self::min_budget) if need be.
    ///
    /// # Errors
    ///
    /// If they reach past the rollback window, the start of the document or a
    /// call of [`advance_bytes`](Self::advance_bytes). The matcher is then as it was.
    pub fn rollback(&mut self, count: usize) -> Result<(), MatchError> {
        let History { reach, tokens, .. } = &self.history;
        let reach =
            reach.checked_sub(count).ok_or(MatchError::RollbackTooFar { count, reach: *reach })?;
        if count == 0 {
            return Ok(());
        }
        let (vocab, kept) = (self.constraint.vocab(), tokens.len() - count);
        let returned = tokens[kept..].iter().filter(|&&token| !vocab.is_end(token)).count();
        let budget = self.budget.take().map(|left| left as usize + returned);
        let reasoning_budget = core::mem::replace(&mut self.reasoning_budget, NONE);

        let mut first = self.return_to_mark();
        if first > kept {
            self.history.marks.truncate(1);
            first = self.return_to_mark();
        }
        self.history.tokens.truncate(kept);
        for index in first..kept {
            self.consume(self.history.tokens[index], false)
                .expect("a token fits where it did before");
        }
        (self.history.reach, self.reasoning_budget) = (reach, reasoning_budget);
        budget.map_or(Ok(()), |tokens| self.set_budget(tokens.max(self.min_budget())))
    }

    /// How many of a draft's first tokens are allowed, one after the other. None is consumed.
    pub fn check_draft(&self, tokens: &[u32]) -> usize {
        let mut ahead = self.clone();
        tokens.iter().take_while(|&&token| ahead.advance(token).is_ok()).count()
    }

    /// Notes a token that is about to be consumed.
    #[inline]
    pub(super) fn remember(&mut self, token: u32) {
        let History { window, tokens, marks, .. } = &self.history;
        if marks.last().is_none_or(|mark| tokens.len() - mark.tokens >= *window) {
            self.set_mark();
        }
        self.history.tokens.push(token);
        self.history.reach = self.history.window.min(self.history.reach + 1);
    }

    #[cold]
    fn set_mark(&mut self) {
        let History { tokens, saved, marks, .. } = &mut self.history;
        if let [older, newer] = &mut marks[..] {
            tokens.drop_first(newer.tokens);
            saved.drop_first(newer.saved);
            *older = Mark { tokens: 0, saved: 0, ..*newer };
            marks.truncate(1);
        }
        marks.push(Mark {
            tokens: tokens.len(),
            saved: saved.len(),
            seen: self.seen.len(),
            top: self.top,
            opened: self.opened,
            reasoned: self.reasoned,
            has_ended: self.has_ended,
            untouched: self.stack.len(),
        });
    }

    /// Goes back to the last mark. Gives the tokens before it.
    fn return_to_mark(&mut self) -> usize {
        let History { marks, saved, .. } = &mut self.history;
        let mark = marks.last_mut().expect("a token that can be taken back follows a mark");
        self.stack.truncate(mark.untouched);
        self.stack.extend(saved[mark.saved..].iter().rev().copied());
        saved.truncate(mark.saved);
        mark.untouched = self.stack.len();
        self.seen.truncate(mark.seen);
        (self.top, self.opened, self.has_ended) = (mark.top, mark.opened, mark.has_ended);
        self.reasoned = mark.reasoned;
        mark.tokens
    }

    /// Notes a value of the token that has just been consumed.
    #[inline(never)]
    pub(super) fn see(&mut self, value: Added) {
        if self.seen.is_full() {
            // A container matters only while it is open, now or at a mark.
            let (stack, saved) = (&*self.stack, &*self.history.saved);
            let is_open = |serial| stack.iter().chain(saved).any(|frame| frame.serial == serial);
            for mark in self.history.marks.iter_mut() {
                mark.seen = self.seen.count(mark.seen, is_open);
            }
            self.seen.retain(is_open);
        }
        // All that can be open fit, so if it is still full the token has closed this value's container.
        if !self.seen.is_full() {
            self.seen.insert(value);
        }
    }
}

#[cfg(feature = "alloc")]
impl Matcher {
    /// Sets how many of the latest tokens [`rollback`](Self::rollback) can take back, from the next
    /// one on. The default is 64; a longer window allocates.
    pub fn set_rollback_window(&mut self, tokens: usize) {
        self.history.window = tokens;
        self.history.clear();
        self.history.tokens.make_room(KEPT_STACKS * tokens.min(MOST_RESERVED));
    }
}
