//! Makes a matcher with all the room that its steps can need, so that none allocates.
//!
//! The room is in the matcher and on the call stack. What does not fit there is either set aside on
//! the heap, or an error.

use super::Matcher;
use super::fill::TAIL_WORDS;
use super::frame::Frame;
use super::history::KEPT_STACKS;
use super::seen::{ADDED, Seen};
use crate::constraint::Constraint;
use crate::error::RoomError;
use crate::pile::{Inline, Pile};
use crate::table::NONE;

/// A mask that is not written to the caller's words stands on the call stack, up to this many.
pub(super) const MASK_WORDS: usize = 16384;
/// A small vocabulary spares a small stack.
const FEW_MASK_WORDS: usize = 2048;

/// The most that a constraint's matchers can need.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// The frames of a document.
    pub(crate) stack: u32,
    /// The frames that are written while a token is tried.
    pub(crate) scratch: u32,
    /// How many containers that add to the values seen can be open at once.
    pub(crate) sets: u32,
    /// The least that their counts may be limited to.
    pub(crate) least_capacity: u32,
}

impl Needs {
    /// The parameters of a [`Matcher`] whose capacity is `capacity`, or else the least there can be.
    pub fn sizes(self, capacity: usize) -> [usize; 3] {
        let values =
            self.values_per_unit().saturating_mul(capacity.max(self.least_capacity as usize));
        [(self.stack as usize).saturating_mul(KEPT_STACKS), self.scratch as usize, values]
    }

    /// Values are kept for the stack, and for each earlier one that a rollback can return to.
    fn values_per_unit(self) -> usize {
        self.sets as usize * (1 + KEPT_STACKS)
    }
}

impl<const FRAMES: usize, const SCRATCH: usize, const VALUES: usize>
    Matcher<FRAMES, SCRATCH, VALUES>
{
    /// A matcher at the start of a document that never allocates, and so needs no allocator. Its
    /// masks keep to its [`capacity`](Self::capacity). `Build` writes a type with the right sizes
    /// beside each baked constraint: `baked::ReceiptMatcher::in_place(&baked::RECEIPT)`.
    ///
    /// # Errors
    ///
    /// If a size is too small for the constraint, or its vocabulary is past a limit.
    pub fn in_place(constraint: &Constraint) -> Result<Self, RoomError> {
        let (needs, vocab) = (constraint.0.needs, constraint.vocab());
        let given = [("FRAMES", FRAMES), ("SCRATCH", SCRATCH), ("VALUES", VALUES)];
        for ((size, given), needed) in given.into_iter().zip(needs.sizes(0)) {
            if given < needed {
                return Err(RoomError::TooSmall { size, given, needed });
            }
        }
        let by_token = if needs.sets > 0 { vocab.0.tails.reach[0].values as usize } else { 0 };
        for (count, limit, what) in [
            (vocab.len(), 32 * MASK_WORDS, "tokens"),
            (vocab.0.tails.nodes.len(), 32 * TAIL_WORDS, "runs of punctuation in its tokens"),
            // One more stands in for a string that the token closes.
            (by_token, ADDED - 1, "values in one token"),
        ] {
            if count > limit {
                return Err(RoomError::Vocab { what, limit });
            }
        }
        let capacity = VALUES.checked_div(needs.values_per_unit());
        let capacity = capacity.map_or(NONE, |count| count.min(NONE as usize - 1) as u32);
        Ok(Self { seen: Seen::new(capacity), ..Self::new(constraint.clone()) })
    }

    /// The most items that its masks allow in a unique array, and the most members in an object that
    /// takes undeclared keys. Only a matcher [in place](Self::in_place) has such a limit, and only if
    /// its grammar needs a set of values seen.
    pub fn capacity(&self) -> Option<usize> {
        let capacity = self.seen.view().capacity;
        (capacity != NONE).then_some(capacity as usize)
    }

    /// Lends `work` a scratch area.
    #[inline(always)]
    pub(crate) fn with_scratch<R>(&self, work: impl FnOnce(&mut Pile<Frame>) -> R) -> R {
        let scratch: &mut Pile<Frame> = &mut Inline::<Frame, SCRATCH>::new();
        #[cfg(feature = "alloc")]
        let mut spare = self.spare.as_ref().and_then(|spare| spare.scratch.try_lock());
        #[cfg(feature = "alloc")]
        let scratch = spare.as_deref_mut().map_or(scratch, |spare| spare);
        work(scratch)
    }

    /// The same, for work that changes the matcher.
    #[inline(always)]
    pub(super) fn with_own_scratch<R>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Pile<Frame>) -> R,
    ) -> R {
        let scratch: &mut Pile<Frame> = &mut Inline::<Frame, SCRATCH>::new();
        #[cfg(feature = "alloc")]
        if let Some(spare) = self.spare.take() {
            let result =
                work(self, spare.scratch.try_lock().as_deref_mut().map_or(scratch, |it| it));
            self.spare = Some(spare);
            return result;
        }
        work(self, scratch)
    }

    /// Shows `using` the whole mask.
    pub(crate) fn with_mask(&self, using: impl FnOnce(&[u32])) {
        let len = self.constraint.vocab().mask_words();
        let fill = |words: &mut Pile<u32>| {
            words.reset(len, 0);
            self.with_scratch(|scratch| {
                self.snapshot().fill_mask(scratch, super::MaskBuffer::new(words))
            });
            using(words);
        };
        #[cfg(feature = "alloc")]
        if len > MASK_WORDS
            && let Some(mut words) = self.spare.as_ref().and_then(|spare| spare.words.try_lock())
        {
            return fill(&mut *words);
        }
        if len <= FEW_MASK_WORDS {
            on_stack::<FEW_MASK_WORDS>(fill)
        } else {
            on_stack::<MASK_WORDS>(fill)
        }
    }
}

#[inline(never)]
fn on_stack<const WORDS: usize>(work: impl FnOnce(&mut Pile<u32>)) {
    work(&mut Inline::<u32, WORDS>::new());
}
