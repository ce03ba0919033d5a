//! The tokens that are all digits.

use core::ops::Range;

use super::Filler;
use crate::masks::DigitTokens;
use crate::matcher::digit_runs::DigitWalk;
use crate::matcher::digits::Digits;
use crate::matcher::frame::Frame;
use crate::matcher::leaf::Leaf;
use crate::matcher::number::{MAX_NUMBER_BYTES, Numbers};

impl<'a: 'b, 'b> Filler<'a, 'b> {
    #[inline]
    pub(super) fn digits(&mut self, frame: &Frame, is_spaced: bool) {
        let (common, starts, widest) =
            (&self.vocab.common, &self.tables.starts, self.tables.widest);
        let tokens = &common.digits[usize::from(is_spaced)];
        let (Leaf::Number { number, digits }, 1..) = (frame.leaf, tokens.longest) else { return };
        let (rules, limit) = (self.matcher.rules(), self.limit);
        let has_room =
            |limit| rules.closing_distance(frame).saturating_add(MAX_NUMBER_BYTES) <= limit;
        // A number that must be fresh needs more ways to go on than there are taken values.
        let spare = if rules.needs_fresh(frame) { rules.crowd(frame).ilog10() + 1 } else { 0 };
        let spare_digits = limit.is_none_or(has_room).then_some(spare);
        if digits.is_empty() && spare_digits == Some(0) {
            let runs =
                starts.numbers[number as usize][usize::from(is_spaced)].of(&starts.digit_runs);
            return runs.iter().for_each(|run| self.add_digits(tokens, run.indices()));
        }
        let test = |digits: &Digits| {
            let frame = Frame { leaf: Leaf::Number { number, digits: *digits }, ..*frame };
            rules.is_open(&frame, widest, limit)
        };
        let (numbers, found) =
            (Numbers::of(rules.machine, number), |run| self.add_digits(tokens, run));
        DigitWalk { numbers, spare_digits, test, found }.run(common, tokens, &digits);
    }

    fn add_digits(&mut self, tokens: &DigitTokens, mut run: Range<u32>) {
        let dense =
            tokens.last_runs.iter().find(|it| it.start >= run.start && run.end == tokens.end);
        if let Some(dense) = dense {
            self.mask.add_dense(self.common(dense.mask));
            run.end = dense.start;
        }
        self.mask.add(&self.vocab.common.digit_ids[run.start as usize..run.end as usize]);
    }
}
