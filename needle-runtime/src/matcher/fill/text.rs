//! The tokens that stay in a string.
//!
//! An entry is exact unless a length limit, the budget or a value already seen is close. The
//! entry's bounds say when; only then are tokens taken by the ladder of lengths, by [groups](super::groups)
//! or, where they are few, one by one.

use core::ops::RangeInclusive;

use super::Filler;
use crate::machine::{COMPLETION_SLACK, PLAIN_STATES, join};
use crate::masks::{CommonTables, Entry, Group, MaskId, MaskTables, Opening, has_bit};
use crate::matcher::frame::{Frame, Phase};
use crate::matcher::leaf::{InText, Leaf};
use crate::table::{NONE, Span};
use crate::vocab::VocabTables;

/// A dense base, if there is one, and a list.
type Tokens<'a> = (Option<&'a [u32]>, &'a [u32]);

/// A string's frame, with the entry that its tokens come from.
pub(super) struct InString<'a, 'f> {
    pub frame: &'f Frame,
    pub text: InText,
    pub tables: &'a MaskTables,
    pub entry: &'a Entry,
    /// Each token starts by opening the string, which the frame has already read.
    pub opens: bool,
    /// With a budget, the most bytes that ending the string may take after a token, quote included.
    /// A declared key has none, since what follows depends on which it is.
    pub spare: Option<u32>,
}

impl InString<'_, '_> {
    /// A token's bytes after its opening.
    pub fn contents<'v>(&self, vocab: &'v VocabTables, token: u32) -> &'v [u8] {
        let bytes = vocab.tokens().get(token);
        Opening::strip(bytes).filter(|_| self.opens).unwrap_or(bytes)
    }
}

impl<'a: 'b, 'b> Filler<'a, 'b> {
    /// `frame` is in a string, which each token is to open if there is an `opening`.
    pub(super) fn string(&mut self, frame: &Frame, opening: Option<Opening>) {
        let Leaf::Text(text) = frame.leaf else { return };
        let (tables, state, text_id) = match text.state.0.checked_sub(PLAIN_STATES) {
            Some(state) => (&self.tables.masks, state, text.text.0),
            None => (&self.vocab.masks, text.state.0, 0),
        };
        let entry = match opening {
            Some(opening) => &tables.openings[text_id as usize][opening as usize],
            None => &tables.entries[state as usize],
        };
        let limit = self.limit.filter(|_| frame.phase != Phase::InKey);
        let spare = limit.map(|it| it.saturating_sub(self.walk.rules.distance_after_leaf(frame)));
        let place = InString { frame, text, tables, entry, opens: opening.is_some(), spare };
        match frame.phase {
            _ if self.has_every_stay => {}
            Phase::InKey => self.key_tokens(&place),
            _ => self.contents(&place),
        }
        for exit in entry.exits.of(&tables.exits) {
            self.closers(&place, exit);
        }
    }

    /// The tokens that stay in a value or an undeclared key.
    #[inline]
    fn contents(&mut self, place: &InString<'a, '_>) {
        let InString { frame, text, entry, .. } = place;
        let rules = &self.walk.rules;
        let tokens = self.tokens_of(place, entry.base, entry.ids);
        let is_on_ladder = rules.machine.state(text.state).is_boundary();
        let needs_fresh = rules.needs_fresh(frame);
        let mut is_sure = !needs_fresh
            || (entry.fewest_completions > rules.crowd(frame)
                && text.has_completions(rules.machine));

        // A token is within the length limit if it adds at most `sure_chars`, and never above `room`.
        let room = text.room(rules.machine);
        let sure_chars =
            room.checked_sub(entry.most_chars_to_end + u32::from(needs_fresh) * COMPLETION_SLACK);
        let is_short = sure_chars.is_none_or(|chars| chars < entry.most_chars);

        if needs_fresh
            && entry.choices.len > 0
            && (room, text.missing_chars(rules.machine)) == (NONE, 0)
            && place.spare.is_none_or(|spare| entry.most_bytes_to_end < spare)
        {
            let is_free = |&hash: &[u32; 2]| !rules.is_taken(frame, join(hash));
            let tokens = entry.choices.of(&place.tables.choice_tokens).iter();
            let hashes = &place.tables.value_hashes;
            return self
                .mask
                .add_chosen(tokens.map(|it| (it.token, it.values.of(hashes).iter().any(is_free))));
        }
        if let Some(spare) = place.spare {
            if entry.least_bytes_to_end >= spare {
                return;
            }
            let detour = if needs_fresh {
                rules.fresh_detour(frame, text.state, entry.most_chars_to_end)
            } else {
                0
            };
            // From between two characters, every token starts at least one.
            let starts_char = is_on_ladder && !place.opens;
            let missing = text.missing_chars(rules.machine).saturating_sub(starts_char.into());
            is_sure &=
                entry.most_bytes_to_end.saturating_add(missing).saturating_add(detour) < spare;
        }

        if is_sure && !is_short {
            self.add_all(tokens);
            self.has_every_stay = text.state.0 < PLAIN_STATES;
            return;
        }
        let sure_chars = sure_chars.filter(|_| is_sure && is_on_ladder);
        if let Some(chars) = sure_chars {
            self.add_within(tokens, 0..=chars);
            if chars == room {
                return;
            }
        }
        match entry.groups.of(&place.tables.groups) {
            [] => self.try_within(place, tokens, room, 0),
            groups => {
                let is_left = |it: &&Group| sure_chars.is_none_or(|chars| it.longest > chars);
                self.by_groups(place, groups.iter().filter(is_left));
            }
        }
    }

    #[inline]
    pub(super) fn tokens_of(
        &self,
        place: &InString<'a, '_>,
        base: MaskId,
        ids: Span,
    ) -> Tokens<'a> {
        let base = (base != MaskId::NONE).then(|| self.dense(place.tables, base));
        (base, ids.of(&place.tables.ids))
    }

    #[inline]
    pub(super) fn add_all(&mut self, (base, ids): Tokens<'a>) {
        base.into_iter().for_each(|base| self.mask.add_dense(base));
        self.mask.add(ids);
    }

    /// Adds the tokens that add so many characters, from between two.
    pub(super) fn add_within(&mut self, (base, ids): Tokens<'_>, chars: RangeInclusive<u32>) {
        let CommonTables { ladder, long_tokens, .. } = &self.vocab.common;
        let rung = |chars: u32| self.common(ladder[(chars as usize).min(ladder.len() - 1)]);
        let (rung, without) = (rung(*chars.end()), chars.start().checked_sub(1).map(rung));
        let long = &long_tokens[..long_tokens.partition_point(|it| it[0] <= *chars.end())];
        let long = &long[long.partition_point(|it| it[0] < *chars.start())..];
        if let Some(base) = base {
            match without {
                None => self.mask.add_shared(base, rung),
                Some(without) => self.mask.add_shared_without(base, rung, without),
            }
            self.mask.add_chosen(long.iter().map(|&[_, token]| (token, has_bit(base, token))));
        }
        let fits = |token| has_bit(rung, token) || long.iter().any(|it| it[1] == token);
        let is_left_out = |token| without.is_some_and(|rung| has_bit(rung, token));
        self.mask.add_chosen(ids.iter().map(|&token| (token, fits(token) && !is_left_out(token))));
    }

    /// Tries the tokens, but may spare those that add more than `chars` characters. Those of at most
    /// `sure_bytes` are known to pass.
    pub(super) fn try_within(
        &mut self,
        place: &InString<'a, '_>,
        (base, ids): Tokens<'_>,
        chars: u32,
        sure_bytes: u32,
    ) {
        let is_on_ladder = self.tables.machine.state(place.text.state).is_boundary();
        let rung = self.vocab.common.ladder.get(chars as usize).filter(|_| is_on_ladder);
        let longest = rung.map(|&id| self.common(id));
        if let Some(base) = base {
            let candidates =
                base.iter().zip(longest.unwrap_or(base)).map(|(base, rung)| base & rung);
            let mut mask = core::mem::take(&mut self.mask);
            let is_sure = |token| self.vocab.tokens().get(token).len() <= sure_bytes as usize;
            mask.add_passing(candidates, |token| is_sure(token) || self.stays(place, token));
            self.mask = mask;
        }
        let is_possible = |&token: &u32| longest.is_none_or(|rung| has_bit(rung, token));
        self.try_each(place, ids.iter().copied().filter(is_possible));
    }

    pub(super) fn try_each(&mut self, place: &InString<'a, '_>, tokens: impl Iterator<Item = u32>) {
        for token in tokens {
            if self.stays(place, token) {
                self.mask.add_one(token);
            }
        }
    }

    fn stays(&self, place: &InString<'a, '_>, token: u32) -> bool {
        let (rules, mut text) = (&self.walk.rules, place.text);
        let bytes = place.contents(self.vocab, token);
        if !text.push_all(rules.machine, bytes, rules.needs_fresh(place.frame)) {
            return false;
        }
        let leaf = Leaf::Text(text);
        if place.frame.phase == Phase::InKey {
            return rules.is_open(&Frame { leaf, ..*place.frame }, self.tables.widest, self.limit);
        }
        match place.spare {
            Some(spare) => rules.bytes_to_end(place.frame, &leaf) <= spare,
            None => rules.can_go_on(&Frame { leaf, ..*place.frame }),
        }
    }
}
