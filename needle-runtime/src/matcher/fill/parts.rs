//! A mask while it is put together: a dense base, and a list of further tokens.
//!
//! A token is taken out again only if no frame allows it, so the frames of a union can fill one mask
//! in any order. Nothing dense is written until a second dense part comes or the list is full.

use super::MaskBuffer;
use crate::masks::{has_bit, ones_in, set_bits};
use crate::vectors::combine;

/// The dense part of a mask.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Base<'a> {
    #[default]
    Empty,
    /// One of the tables' masks.
    Shared(&'a [u32]),
    /// In the words that were lent for it.
    Written,
}

impl Base<'_> {
    #[inline]
    pub fn write(self, words: &mut MaskBuffer<'_>) {
        match self {
            Self::Empty => words.write_zeros(),
            Self::Shared(dense) => words.write_copy(dense),
            Self::Written => {}
        }
    }
}

#[derive(Default)]
pub(super) struct Parts<'a, 'b> {
    base: Base<'a>,
    /// Initialized whenever `base` is [`Base::Written`].
    words: MaskBuffer<'b>,
    ids: &'b mut [u32],
    len: usize,
    /// The latest dense part, which the frames of a union often share.
    latest: *const u32,
}

impl<'a, 'b> Parts<'a, 'b> {
    #[inline]
    pub fn new(words: MaskBuffer<'b>, ids: &'b mut [u32]) -> Self {
        Self { words, ids, ..Self::default() }
    }

    /// The base, and how many ids were listed. They may repeat, and be in the base.
    #[inline]
    pub fn finish(&self) -> (Base<'a>, usize) {
        (self.base, self.len)
    }

    fn written(&mut self) -> &mut [u32] {
        core::mem::replace(&mut self.base, Base::Written).write(&mut self.words);
        // SAFETY: The base has just been written, or was `Base::Written` already.
        unsafe { self.words.assume_init_mut() }
    }

    #[inline]
    pub fn add(&mut self, tokens: &[u32]) {
        match self.ids.get_mut(self.len..self.len + tokens.len()) {
            Some(room) => {
                room.copy_from_slice(tokens);
                self.len += tokens.len();
            }
            None => set_bits(self.written(), tokens.iter().copied()),
        }
    }

    #[inline]
    pub fn add_one(&mut self, token: u32) {
        self.add(&[token]);
    }

    /// Adds the tokens that are paired with `true`. No branch depends on which those are.
    #[inline]
    pub fn add_chosen(&mut self, tokens: impl ExactSizeIterator<Item = (u32, bool)>) {
        let Some(room) = self.ids.get_mut(self.len..self.len + tokens.len()) else {
            return set_bits(self.written(), tokens.filter(|it| it.1).map(|it| it.0));
        };
        let mut count = 0;
        for (token, is_chosen) in tokens {
            room[count] = token;
            count += usize::from(is_chosen);
        }
        self.len += count;
    }

    #[inline]
    pub fn add_dense(&mut self, dense: &'a [u32]) {
        match self.base {
            Base::Empty => self.base = Base::Shared(dense),
            _ if self.latest == dense.as_ptr() => {}
            Base::Shared(base) => {
                self.words.write_combined(base, dense, |base, more| base | more);
                self.base = Base::Written;
            }
            Base::Written => combine(self.written(), (dense, dense), |word, more, _| *word |= more),
        }
        self.latest = dense.as_ptr();
    }

    /// Writes the whole mask, and leaves no list.
    fn unlisted(&mut self) -> &mut [u32] {
        let ids = core::mem::take(&mut self.ids);
        let id_count = core::mem::take(&mut self.len);
        set_bits(self.written(), ids[..id_count].iter().copied());
        self.ids = ids;
        self.written()
    }

    pub fn has(&mut self, token: u32) -> bool {
        has_bit(self.unlisted(), token)
    }

    pub fn remove(&mut self, token: u32) {
        self.unlisted()[token as usize / 32] &= !(1 << (token % 32));
    }

    /// Puts `wider` in the place of its subset `dense`, if that is the whole base.
    #[inline]
    pub fn widen(&mut self, dense: &[u32], wider: &'a [u32]) -> bool {
        let is_base = matches!(self.base, Base::Shared(base) if base.as_ptr() == dense.as_ptr());
        if is_base {
            self.base = Base::Shared(wider);
        }
        is_base
    }

    /// Adds the tokens that are in both.
    pub fn add_shared(&mut self, left: &[u32], right: &[u32]) {
        if matches!(self.base, Base::Empty) {
            self.words.write_combined(left, right, |left, right| left & right);
            self.base = Base::Written;
        } else {
            combine(self.written(), (left, right), |word, left, right| *word |= left & right);
        }
    }

    /// Adds the tokens that are in both, and not in `without`.
    pub fn add_shared_without(&mut self, left: &[u32], right: &[u32], without: &[u32]) {
        let more =
            left.iter().zip(right).zip(without).map(|((left, right), not)| left & right & !not);
        self.written().iter_mut().zip(more).for_each(|(word, more)| *word |= more);
    }

    /// Adds those of `candidates`, given word by word, that pass `test`. It spares tokens that are
    /// in the base.
    pub fn add_passing(
        &mut self,
        candidates: impl Iterator<Item = u32>,
        mut test: impl FnMut(u32) -> bool,
    ) {
        for (index, (word, candidates)) in self.written().iter_mut().zip(candidates).enumerate() {
            for token in ones_in(index, candidates & !*word) {
                *word |= u32::from(test(token)) << (token % 32);
            }
        }
    }
}
