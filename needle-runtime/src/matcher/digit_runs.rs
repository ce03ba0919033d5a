//! Finds the all-digit tokens that a number can take, as runs of the sorted list of them.
//!
//! Mostly a number takes them all; near a bound, only the paths along that bound are looked at.

use core::ops::Range;

use super::digits::Digits;
use super::number::Numbers;
use crate::masks::{CommonTables, DigitTokens};
use crate::vocab::trie::Tries;

pub(super) struct DigitWalk<'a, Test, Found> {
    pub numbers: Numbers<'a>,
    /// A token is sure to pass `test` if any this many digits may follow it. With `None`, none is.
    pub spare_digits: Option<u32>,
    pub test: Test,
    /// Is given the runs in order, and never two that touch.
    pub found: Found,
}

impl<Test: Fn(&Digits) -> bool, Found: FnMut(Range<u32>)> DigitWalk<'_, Test, Found> {
    #[inline]
    pub fn run(&mut self, common: &CommonTables, tokens: &DigitTokens, digits: &Digits) {
        let mut run = 0..0;
        self.below(common.digit_tries(), tokens.root, digits, tokens.longest, &mut run);
        self.add(&mut run, u32::MAX..u32::MAX);
    }

    /// The tokens below `node`, which have at most `height` more digits.
    fn below(
        &mut self,
        tries: Tries<'_, u32>,
        node: u32,
        digits: &Digits,
        height: u32,
        run: &mut Range<u32>,
    ) {
        let wanted = height + self.spare_digits.unwrap_or(0);
        let sure = if wanted == 0 { 0 } else { self.numbers.sure_digits(digits, wanted) };
        if sure == wanted && self.spare_digits.is_some() {
            return self.add(run, tries.indices(node..tries.span(node).1));
        }
        let own = tries.indices(node..node + 1);
        if !own.is_empty() && (self.spare_digits == Some(0) || (self.test)(digits)) {
            self.add(run, own);
        }
        let last = if height > 0 { self.numbers.greatest_next_digit(digits) } else { None };
        for (byte, child) in tries.children(node).take_while(|child| Some(child.0) <= last) {
            let next = if sure > 0 { digits.then(byte) } else { self.numbers.push(digits, byte) };
            next.iter().for_each(|next| self.below(tries, child, next, height - 1, run));
        }
    }

    #[inline]
    fn add(&mut self, run: &mut Range<u32>, next: Range<u32>) {
        if run.end == next.start {
            run.end = next.end;
        } else if let ended @ Range { start, end } = core::mem::replace(run, next)
            && start < end
        {
            (self.found)(ended);
        }
    }
}
