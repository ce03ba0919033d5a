//! Follows a script of the build machine's masks with a baked matcher, on a target without `std`.
//!
//! A script is little-endian words. Each document is its budget and then, up to its end token, the
//! mask of each step and the token that was taken.

#![no_std]

#[cfg(feature = "reader")]
extern crate alloc;

#[cfg(target_arch = "wasm32")]
mod wasm;

needle_runtime::include_schemas!();

/// Gives how many masks there were, or `None` at the first difference.
pub fn replay(script: &[u8]) -> Option<u32> {
    let mut words = script.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let (vocab, mut room, mut steps) = (baked::REPORT.vocab(), [0; 32], 0);
    let mask = room.get_mut(..vocab.mask_words())?;
    while let Some(budget) = words.next() {
        let mut matcher = baked::ReportMatcher::in_place(&baked::REPORT).ok()?;
        matcher.set_budget(budget as usize).ok()?;
        #[cfg(feature = "reader")]
        let mut text = alloc::vec::Vec::new();
        while !matcher.has_ended() {
            matcher.fill_mask(mask);
            mask.iter().all(|&word| words.next() == Some(word)).then_some(())?;
            let token = words.next()?;
            matcher.advance(token).ok()?;
            steps += 1;
            #[cfg(feature = "reader")]
            text.extend_from_slice(vocab.token(token).unwrap_or_default());
        }
        #[cfg(feature = "reader")]
        <Report as needle_runtime::NeedleTool>::from_json(str::from_utf8(&text).ok()?).ok()?;
    }
    Some(steps)
}
