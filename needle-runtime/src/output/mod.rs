//! The forms in which a matcher hands out its mask.

mod mask;
mod view;

pub use mask::Mask;
pub use view::MaskView;

use core::mem::MaybeUninit;

use crate::masks::set_bits;
use crate::matcher::{Frame, MaskBuffer, Matcher, Snapshot, compose};
use crate::pile::Pile;
use crate::vectors;

impl<const FRAMES: usize, const SCRATCH: usize, const VALUES: usize>
    Matcher<FRAMES, SCRATCH, VALUES>
{
    /// Writes the whole mask: bit `v % 32` of word `v / 32` is set if token `v` is allowed.
    ///
    /// Words past the vocabulary are cleared, and tokens past the buffer are left out. After the
    /// end token, only end tokens are allowed.
    pub fn fill_mask(&self, words: &mut [u32]) {
        self.fill_mask_buffer(MaskBuffer::new(words));
    }

    /// As [`fill_mask`](Self::fill_mask), for memory that may be uninitialized. It initializes
    /// every word, and reads none before writing it.
    pub fn fill_uninit_mask(&self, words: &mut [MaybeUninit<u32>]) {
        self.fill_mask_buffer(MaskBuffer::from_uninit(words));
    }

    fn fill_mask_buffer(&self, mut buffer: MaskBuffer<'_>) {
        let Some((words, mut padding)) = buffer.split_at(self.constraint().vocab().mask_words())
        else {
            return self.with_mask(|mask| buffer.write_copy(&mask[..buffer.len()]));
        };
        self.with_scratch(|scratch| self.snapshot().fill_mask(scratch, words));
        if padding.len() > 0 {
            padding.write_zeros();
        }
    }

    /// Fills a `[batch, row_words]` buffer, a row for each matcher, as [`fill_mask`](Self::fill_mask)
    /// does. Rows after the last matcher's are left as they are.
    ///
    /// # Panics
    ///
    /// If the buffer has fewer rows than there are matchers.
    pub fn fill_masks<'a>(
        matchers: impl IntoIterator<Item = &'a Self>,
        mut batch: &mut [u32],
        row_words: usize,
    ) {
        for matcher in matchers {
            let row = batch.split_off_mut(..row_words);
            matcher.fill_mask(row.expect("the batch needs a row for each matcher"));
        }
    }

    /// Sets the logit of every token that is not allowed to minus infinity, and so too any logit
    /// past the vocabulary.
    pub fn mask_logits(&self, logits: &mut [f32]) {
        let len = logits.len().min(self.constraint().vocab().len());
        let (logits, beyond) = logits.split_at_mut(len);
        self.with_mask(|mask| vectors::mask_logits(mask, logits));
        beyond.fill(f32::NEG_INFINITY);
    }
}

impl Snapshot<'_> {
    /// `words` is exactly as long as the vocabulary's masks.
    pub fn fill_mask(&self, scratch: &mut Pile<Frame>, mut words: MaskBuffer<'_>) {
        let mut ids = [0; 128];
        let (base, len) = compose(self, scratch, words.reborrow(), &mut ids);
        base.write(&mut words);
        // SAFETY: `compose` has written the words if the base is `Base::Written`, else `write` has.
        set_bits(unsafe { words.assume_init_mut() }, ids[..len].iter().copied());
    }
}
