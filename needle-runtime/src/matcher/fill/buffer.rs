//! The output buffer of a mask, whose words may be uninitialized.

use core::mem::MaybeUninit;

use crate::vectors;

/// A write-only view of mask words. Each `write_*` method initializes all of them, and no method
/// de-initializes one, so it can also borrow a `[u32]`.
#[derive(Default)]
pub(crate) struct MaskBuffer<'a>(&'a mut [MaybeUninit<u32>]);

impl<'a> MaskBuffer<'a> {
    #[inline]
    pub fn new(words: &'a mut [u32]) -> Self {
        // SAFETY: The layouts are equal, and only initialized values are written through `Self`.
        Self(unsafe { &mut *(core::ptr::from_mut(words) as *mut [MaybeUninit<u32>]) })
    }

    #[inline]
    pub fn from_uninit(words: &'a mut [MaybeUninit<u32>]) -> Self {
        Self(words)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn reborrow(&mut self) -> MaskBuffer<'_> {
        MaskBuffer(self.0)
    }

    /// Returns `None` if there are fewer than `index` words.
    #[inline]
    pub fn split_at(&mut self, index: usize) -> Option<(MaskBuffer<'_>, MaskBuffer<'_>)> {
        let (head, tail) = self.0.split_at_mut_checked(index)?;
        Some((MaskBuffer(head), MaskBuffer(tail)))
    }

    #[inline]
    pub fn write_zeros(&mut self) {
        self.0.fill(MaybeUninit::new(0));
    }

    /// Panics unless `source` has the buffer's length.
    #[inline]
    pub fn write_copy(&mut self, source: &[u32]) {
        self.0.write_copy_of_slice(source);
    }

    /// Panics if `left` or `right` is shorter than the buffer.
    #[inline]
    pub fn write_combined(
        &mut self,
        left: &[u32],
        right: &[u32],
        combine: impl Fn(u32, u32) -> u32,
    ) {
        let operands = (&left[..self.len()], &right[..self.len()]);
        vectors::combine(self.0, operands, |word, left, right| {
            word.write(combine(left, right));
        });
    }

    /// # Safety
    ///
    /// A `write_*` method must have returned, on this buffer or on a reborrow of it.
    #[inline]
    pub unsafe fn assume_init_mut(&mut self) -> &mut [u32] {
        // SAFETY: Guaranteed by the caller.
        unsafe { self.0.assume_init_mut() }
    }
}
