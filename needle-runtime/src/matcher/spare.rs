//! The room that an ordinary matcher sets aside on the heap, where it needs more than there is in
//! the matcher and on the call stack.

use alloc::boxed::Box;

use try_lock::TryLock;

use super::Matcher;
use super::frame::Frame;
use super::room::MASK_WORDS;
use super::walk::SCRATCH_FRAMES;
use crate::constraint::Constraint;
use crate::pile::Inline;

/// The needs are upper bounds, and may be far too high. Past this, room is allocated as it is used.
const MOST_FRAMES: u32 = 1 << 16;

/// Room for the methods that take `&self`. Nobody waits for it: a second thread on the same matcher
/// goes without, and may allocate.
pub(super) struct Spare {
    pub scratch: TryLock<Inline<Frame, 0>>,
    pub words: TryLock<Inline<u32, 0>>,
    /// The room in each.
    sizes: [usize; 2],
}

impl Spare {
    fn new(sizes: [usize; 2]) -> Self {
        let scratch = TryLock::new(Inline::with_room(sizes[0]));
        Self { scratch, words: TryLock::new(Inline::with_room(sizes[1])), sizes }
    }
}

impl Clone for Spare {
    fn clone(&self) -> Self {
        Self::new(self.sizes)
    }
}

impl Constraint {
    /// A matcher at the start of a document. It allocates only for a grammar that is recursive, deep
    /// or has a wide union: then it sets room aside, so that its steps need not.
    pub fn matcher(&self) -> Matcher {
        let mut matcher = Matcher::new(self.clone());
        let [stack, scratch] =
            [self.0.needs.stack, self.0.needs.scratch].map(|it| it.min(MOST_FRAMES) as usize);
        matcher.stack.make_room(stack);
        matcher.history.make_room(stack);
        let words = Some(self.vocab().mask_words()).filter(|&words| words > MASK_WORDS);
        if scratch > SCRATCH_FRAMES || words.is_some() {
            matcher.spare = Some(Box::new(Spare::new([scratch, words.unwrap_or(0)])));
        }
        matcher
    }
}
