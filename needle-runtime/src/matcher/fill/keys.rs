//! The tokens that go on with a declared key which may come next.
//!
//! Each knows the positions of the members that it can lead to, so mostly one test of bits decides.

use super::Filler;
use super::text::InString;
use crate::machine::join;
use crate::masks::band_shift;
use crate::matcher::frame::Frame;
use crate::table::NONE;

impl<'a: 'b, 'b> Filler<'a, 'b> {
    #[inline]
    pub(super) fn key_tokens(&mut self, place: &InString<'a, '_>) {
        let (rules, frame) = (&self.walk.rules, place.frame);
        let tokens = place.entry.ids.of(&place.tables.key_tokens);
        let is_near =
            |limit| rules.closing_distance(frame).saturating_add(self.tables.widest) > limit;
        if self.limit.is_some_and(is_near) {
            return self.try_each(place, tokens.iter().map(|it| it.token));
        }
        let (sure, possible) = self.offered_bands(frame);
        self.mask.add_chosen(tokens.iter().map(|it| (it.token, join(it.bands) & sure != 0)));
        if possible != sure {
            let doubtful = tokens
                .iter()
                .filter(|it| join(it.bands) & sure == 0 && join(it.bands) & possible != 0);
            for token in
                doubtful.filter(|it| rules.offers_any(frame, rules.machine.state(it.state).members))
            {
                self.mask.add_one(token.token);
            }
        }
    }

    /// The bands in which every member may come next, and those in which some may.
    #[inline]
    fn offered_bands(&self, frame: &Frame) -> (u64, u64) {
        let object = self.walk.rules.object(frame);
        let shift = band_shift(object.members.len);
        let below =
            |band: u64| 1_u64.checked_shl(band.min(64) as u32).map_or(u64::MAX, |bit| bit - 1);
        let (first, end, width) = (u64::from(frame.next), u64::from(frame.until) + 1, 1 << shift);
        let (sure, possible) = match self.tables.policy.any_order {
            true if shift == 0 => (!frame.written, !frame.written),
            true => (0, u64::MAX),
            false => (
                below(end >> shift) & !below((first + width - 1) >> shift),
                below((end + width - 1) >> shift) & !below(first >> shift),
            ),
        };
        let is_counted = object.max_members != NONE
            || object.min_members > object.required
            || frame.count + frame.tally >= self.matcher.seen.capacity;
        let is_deep = u32::from(frame.depth) >= self.tables.shallow;
        (if is_counted || is_deep { 0 } else { sure }, possible)
    }
}
