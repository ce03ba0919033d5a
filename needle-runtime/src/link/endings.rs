//! Measures how far each state of a text is from an end, and in how many ways it gets there. The
//! compiler and the linker both do.

use alloc::collections::BinaryHeap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::Draft;
use crate::machine::{COMPLETION_SLACK, State};
use crate::table::NONE;

/// Fills in the measures of states that can all reach an end.
///
/// The states between characters come first, and `steps` has for each how many characters lead to
/// which of them. With `is_counted`, the way to the end is the one with the fewest characters,
/// which is sure to fit.
pub fn measure_drafts(drafts: &mut [Draft], steps: &[Vec<(u32, u32)>], is_counted: bool) {
    let fewest_chars = distances(drafts, true);
    let fewest_bytes = if is_counted { fewest_chars.clone() } else { distances(drafts, false) };
    for (index, draft) in drafts.iter_mut().enumerate() {
        (draft.chars_to_end, draft.bytes_to_end) = (fewest_chars[index].0, fewest_bytes[index].1);
    }
    count_completions(drafts, steps);
}

/// Each state's characters and bytes to an accepting one, with the fewest of the first if
/// `chars_first`. Otherwise characters are not counted.
pub(super) fn distances(drafts: &[Draft], chars_first: bool) -> Vec<(u32, u32)> {
    // The edges into a state are a chain: each has its source, and the index of the one before.
    let (mut last_into, mut sources) = (vec![NONE; drafts.len()], Vec::new());
    let (mut found, mut queue) = (vec![(NONE, NONE); drafts.len()], BinaryHeap::new());
    for (index, draft) in drafts.iter().enumerate() {
        for edge in &draft.edges {
            let before = core::mem::replace(&mut last_into[edge.2 as usize], sources.len() as u32);
            sources.push((index, before));
        }
        if draft.flags & State::ACCEPTS != 0 {
            found[index] = (0, 0);
            queue.push(Reverse((found[index], index)));
        }
    }
    while let Some(Reverse(((chars, bytes), index))) = queue.pop() {
        let mut edge = core::mem::replace(&mut last_into[index], NONE);
        while let Some(&(source, before)) = sources.get(edge as usize) {
            let counts = chars_first && drafts[source].flags & State::BOUNDARY != 0;
            let distance = (chars + u32::from(counts), bytes + 1);
            if distance < found[source] {
                found[source] = distance;
                queue.push(Reverse((distance, source)));
            }
            edge = before;
        }
    }
    found
}

fn count_completions(drafts: &mut [Draft], steps: &[Vec<(u32, u32)>]) {
    let mut nearest_first: Vec<usize> = (0..steps.len()).collect();
    nearest_first.sort_by_key(|&index| drafts[index].chars_to_end);

    // For each state, the strings that are so many characters longer than its shortest.
    let mut longer_by = vec![[0_u32; COMPLETION_SLACK as usize + 1]; steps.len()];
    for surplus in 0..=COMPLETION_SLACK {
        for &index in &nearest_first {
            let mut count = u32::from(drafts[index].flags & State::ACCEPTS != 0 && surplus == 0);
            for &(chars, target) in &steps[index] {
                let target = target as usize;
                let detour = drafts[target].chars_to_end + 1 - drafts[index].chars_to_end;
                if let Some(left) = surplus.checked_sub(detour) {
                    count = count
                        .saturating_add(chars.saturating_mul(longer_by[target][left as usize]));
                }
            }
            longer_by[index][surplus as usize] = count;
        }
    }

    for (draft, counts) in drafts.iter_mut().zip(longer_by) {
        draft.completions = counts.iter().fold(0, |sum, &count| count.saturating_add(sum));
    }
    for index in steps.len()..drafts.len() {
        completions_inside(drafts, index);
    }
}

/// A state inside a character has the count of its best target. Zero stands for not yet known.
fn completions_inside(drafts: &mut [Draft], index: usize) -> u32 {
    if drafts[index].completions == 0 {
        for edge in 0..drafts[index].edges.len() {
            let target = drafts[index].edges[edge].2 as usize;
            if drafts[target].chars_to_end == drafts[index].chars_to_end {
                let count = completions_inside(drafts, target);
                drafts[index].completions = drafts[index].completions.max(count);
            }
        }
    }
    drafts[index].completions
}
