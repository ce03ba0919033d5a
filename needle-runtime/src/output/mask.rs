//! A buffer that is kept from step to step, for the paths that write less than a whole mask.

use super::MaskView;
use crate::masks::{has_bit, set_bits};
use crate::matcher::{Base, MaskBuffer, Matcher, compose};

/// The most tokens that a view lists beside its base.
const MAX_IDS: usize = 1024;

#[cfg(feature = "alloc")]
type Owned = alloc::vec::Vec<u32>;
#[cfg(not(feature = "alloc"))]
type Owned = [u32; 0];

/// Room for one mask, which remembers what it holds. It serves any matcher of its vocabulary.
///
/// ```
/// # use needle_runtime::{Mask, NeedleTool, Vocab};
/// let vocab = Vocab::new([Some(b"no".to_vec()), Some(b"true".to_vec()), None].into_iter()
///     .chain((0..=255).map(|byte| Some(vec![byte]))), &[2])?;
/// let matcher = bool::grammar().bind(&vocab)?.matcher();
/// let mut mask = Mask::new(&vocab);
/// assert_eq!(mask.view(&matcher).best(&[9.0, 1.0, 0.0]), Some(1));
/// assert_eq!(mask.refill(&matcher)[0], 0b10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mask<W = Owned> {
    words: W,
    ids: [u32; MAX_IDS],
    held: Option<Held>,
}

/// The words hold a base of the vocabulary's, or none, and the first `listed` ids.
#[derive(Clone, Copy, Debug)]
struct Held {
    fingerprint: u64,
    /// Where the base starts among the vocabulary's words.
    base: Option<usize>,
    listed: usize,
}

#[cfg(feature = "alloc")]
impl Mask {
    /// Allocates the words of a mask.
    pub fn new(vocab: &crate::Vocab) -> Self {
        Self::over(alloc::vec![0; vocab.mask_words()])
    }
}

impl<W: AsMut<[u32]>> Mask<W> {
    /// Uses the caller's words, such as a row of a pinned tensor. Those past the vocabulary are
    /// cleared.
    pub fn over(mut words: W) -> Self {
        words.as_mut().fill(0);
        Self { words, ids: [0; MAX_IDS], held: None }
    }

    /// The words of `matcher`'s mask, as [`Matcher::fill_mask`] writes them. Where it has the base of
    /// the mask before, only the words that differ are written.
    ///
    /// # Panics
    ///
    /// If there are fewer words than the matcher's vocabulary needs.
    pub fn refill<const FRAMES: usize, const SCRATCH: usize, const VALUES: usize>(
        &mut self,
        matcher: &Matcher<FRAMES, SCRATCH, VALUES>,
    ) -> &[u32] {
        let vocab = matcher.constraint().vocab();
        let (fingerprint, shared) = (vocab.fingerprint(), &*vocab.0.masks.words);
        let all = self.words.as_mut();
        let held = self.held.take().filter(|held| held.fingerprint == fingerprint);
        let (words, beyond) = all.split_at_mut(vocab.mask_words());
        match held {
            Some(Held { base, listed, .. }) => {
                for word in self.ids[..listed].iter().map(|&token| token as usize / 32) {
                    words[word] = base.map_or(0, |start| shared[start + word]);
                }
            }
            None => beyond.fill(0),
        }

        let (base, listed) = matcher.with_scratch(|scratch| {
            compose(&matcher.snapshot(), scratch, MaskBuffer::new(words), &mut self.ids)
        });
        let start = match base {
            Base::Empty => Some(None),
            Base::Shared(dense) => shared.element_offset(&dense[0]).map(Some),
            Base::Written => None,
        };
        if start.is_none() || start != held.map(|held| held.base) {
            base.write(&mut MaskBuffer::new(words));
        }
        set_bits(words, self.ids[..listed].iter().copied());
        self.held = start.map(|base| Held { fingerprint, base, listed });
        all
    }

    /// `matcher`'s mask, borrowed from its tables as far as it can be.
    ///
    /// # Panics
    ///
    /// If there are fewer words than the matcher's vocabulary needs.
    pub fn view<'a, const FRAMES: usize, const SCRATCH: usize, const VALUES: usize>(
        &'a mut self,
        matcher: &'a Matcher<FRAMES, SCRATCH, VALUES>,
    ) -> MaskView<'a> {
        self.held = None;
        let words = &mut self.words.as_mut()[..matcher.constraint().vocab().mask_words()];
        let (base, listed) = matcher.with_scratch(|scratch| {
            compose(&matcher.snapshot(), scratch, MaskBuffer::new(words), &mut self.ids)
        });
        let base = match base {
            Base::Empty => None,
            Base::Shared(dense) => Some(dense),
            Base::Written => Some(&*words),
        };
        MaskView::new(base, distinct(&mut self.ids[..listed], base))
    }
}

/// Drops repeats, and the tokens of `base`.
fn distinct<'a>(ids: &'a mut [u32], base: Option<&[u32]>) -> &'a [u32] {
    // Few ids share their low bits, so the list is seldom searched.
    let (mut met, mut len) = ([0; 256], 0);
    for index in 0..ids.len() {
        let (token, low) = (ids[index], ids[index] % (32 * 256));
        let is_repeat = has_bit(&met, low) && ids[..len].contains(&token);
        set_bits(&mut met, [low]);
        ids[len] = token;
        len += usize::from(!is_repeat && base.is_none_or(|base| !has_bit(base, token)));
    }
    &ids[..len]
}
