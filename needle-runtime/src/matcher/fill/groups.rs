//! The tokens that stay in a string, where an entry's bounds cannot pass them all at once.
//!
//! The tokens of a [`Group`] reach the same state, so a length limit and a budget only ask how many
//! characters each adds, which the ladder knows. A value that is taken can rule out just a token that
//! spells a part of it, and the value's hash tells which that is.

use core::ops::RangeInclusive;

use super::Filler;
use super::text::InString;
use crate::machine::{COMPLETION_SLACK, PLAIN_STATES, StateId, TextHash};
use crate::masks::Group;
use crate::matcher::leaf::{InText, Leaf};
use crate::table::NONE;

/// So many tokens are tried sooner than anything is worked out for them.
const FEW_TOKENS: u32 = 8;

/// Where a group's tokens lead, and what the limits leave of them.
struct Reach {
    state: StateId,
    /// The characters that one may add.
    chars: RangeInclusive<u32>,
    /// The bytes that the budget has to spare, beyond the state's shortest way to an end.
    slack: u32,
}

impl<'a: 'b, 'b> Filler<'a, 'b> {
    /// `groups` are those of the entry that have tokens still to be added.
    #[inline(never)]
    pub(super) fn by_groups(
        &mut self,
        place: &InString<'a, '_>,
        groups: impl Iterator<Item = &'a Group>,
    ) {
        for group in groups {
            let Some(reach) = self.reach(place, group) else { continue };
            let tokens = self.tokens_of(place, group.base, group.ids);
            let is_cut = *reach.chars.start() > 0 || *reach.chars.end() < group.longest;
            let may_repeat = self.may_repeat(place, group, &reach);
            let is_on_ladder = self.tables.machine.state(place.text.state).is_boundary();
            if is_cut && !is_on_ladder || may_repeat && !self.can_look_up(place, group) {
                let (least, most) = reach.chars.into_inner();
                let sure_bytes = if least == 0 && !may_repeat { most } else { 0 };
                self.try_within(place, tokens, most, sure_bytes);
                continue;
            }
            if is_cut {
                self.add_within(tokens, reach.chars.clone());
            } else {
                self.add_all(tokens);
            }
            if may_repeat {
                self.remove_repeats(place, group, &reach);
            }
        }
    }

    /// `None` if the limits leave none of the group's tokens.
    #[inline]
    fn reach(&self, place: &InString<'a, '_>, group: &Group) -> Option<Reach> {
        let (machine, text) = (&self.tables.machine, &place.text);
        let program = machine.text(text.text).program;
        let mut bytes = place.contents(self.vocab, group.sample).iter();
        let state =
            bytes.try_fold(text.state, |state, &byte| machine.next(program, state, byte))?;
        let record = machine.state(state);
        let slack = place.spare.unwrap_or(NONE).checked_sub(record.bytes_to_end + 1)?;
        let least = text.missing_chars(machine).saturating_sub(record.chars_to_end);
        let (least, most) =
            (least.saturating_sub(slack), text.room(machine).checked_sub(record.chars_to_end)?);
        (least <= most.min(group.longest)).then_some(Reach { state, chars: least..=most, slack })
    }

    /// Whether the values that are taken could leave one of the tokens no way to end.
    #[inline]
    fn may_repeat(&self, place: &InString<'a, '_>, group: &Group, reach: &Reach) -> bool {
        let (rules, InString { frame, text, .. }) = (&self.walk.rules, place);
        if !rules.needs_fresh(frame) {
            return false;
        }
        let (limits, longest) = (rules.machine.text(text.text), rules.longest_taken(frame));
        // These can grow by one byte at a time, until they are longer than any that is taken.
        if (reach.state.0 < PLAIN_STATES || limits.min_chars > 0)
            && longest < limits.max_chars
            && longest.max(limits.min_chars) < reach.slack
        {
            return false;
        }
        let state = rules.machine.state(reach.state);
        let detour = rules.fresh_detour(frame, reach.state, state.chars_to_end);
        let has_plenty = state.completions > rules.crowd(frame)
            && text.has_completions(rules.machine)
            && detour.saturating_add(text.missing_chars(rules.machine)) <= reach.slack;
        !has_plenty
            || group.longest + COMPLETION_SLACK > *reach.chars.end()
                && longest.saturating_add(COMPLETION_SLACK) > limits.max_chars
    }

    /// Whether the vocabulary's hashes serve, and are quicker than trying the group's tokens. They
    /// know nothing of openings, or of escapes that are cut short.
    fn can_look_up(&self, place: &InString<'a, '_>, group: &Group) -> bool {
        group.count > FEW_TOKENS + self.walk.rules.crowd(place.frame) / 4
            && !place.opens
            && !place.text.hash.is_in_escape()
            && !TextHash::spelled(self.vocab.tokens().get(group.sample)).is_in_escape()
    }

    /// A token is fine unless it makes a taken value with one shortest ending of its state. So only
    /// those that stand between the string so far and that ending, in some such value, are tried.
    fn remove_repeats(&mut self, place: &InString<'a, '_>, group: &Group, reach: &Reach) {
        let (machine, rules) = (&self.tables.machine, self.matcher.rules());
        let (limits, state) = (machine.text(place.text.text), machine.state(reach.state));
        // The fewer characters a token adds, the more the ending must, to reach a least length.
        let most_padding = place.text.missing_chars(machine).saturating_sub(state.chars_to_end);
        for padding in most_padding.saturating_sub(group.longest)..=most_padding.min(reach.slack) {
            let chars = match padding {
                // The ending must suit the longest token.
                0 if limits.max_chars != NONE => limits.max_chars - state.chars_to_end,
                0 => limits.min_chars,
                _ => limits.min_chars - state.chars_to_end - padding,
            };
            let rest =
                InText { state: reach.state, chars, hash: TextHash::default(), ..place.text };
            let Some(ending) = Leaf::Text(rest).fresh_end(machine, &|_| false) else { continue };
            for hash in place.text.hash.middles(ending, group.longest, rules.taken(place.frame)) {
                for token in self.vocab.common.tokens_by_hash(hash) {
                    if self.mask.has(token) && !self.allows(token) {
                        self.mask.remove(token);
                    }
                }
            }
        }
    }
}
