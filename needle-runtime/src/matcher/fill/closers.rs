//! The tokens that close a string.
//!
//! Their tails are tried against the stack once, after a stand-in string that has a valid length and
//! has not been seen. Each token then only has to be such a string itself.

use core::ops::RangeInclusive;

use super::Filler;
use super::tails::TailWalk;
use super::text::InString;
use crate::machine::Ending;
use crate::masks::{Closer, Exit, MaskId, Merged, Root, has_bit};
use crate::matcher::frame::{Frame, Phase};
use crate::matcher::leaf::{InText, Leaf, Pushed};
use crate::table::NONE;

/// Closers that are allowed if their tail and length fit. The frames of a union mostly have the same.
pub(super) struct Closing<'a> {
    closers: &'a [Closer],
    /// The characters that one may add.
    lengths: RangeInclusive<u32>,
    base: MaskId,
    merged: &'a [Merged],
}

impl<'a: 'b, 'b> Filler<'a, 'b> {
    #[inline]
    pub(super) fn closers(&mut self, place: &InString<'a, '_>, exit: &'a Exit) {
        let (machine, frame) = (&self.tables.machine, place.frame);
        let limits = machine.text(place.text.text);
        let closing = Closing {
            closers: exit.closers.of(&place.tables.closers),
            lengths: place.text.missing_chars(machine)..=place.text.room(machine),
            base: place.entry.base,
            merged: exit.merged.of(&place.tables.merged),
        };
        let mut stand_in = InText { state: exit.state, chars: limits.min_chars, ..place.text };
        stand_in.hash.scramble();
        let stand_in = Frame { leaf: Leaf::Text(stand_in), ..*frame };
        let root = if place.opens { Root::OpenedAndClosed } else { Root::Closed };
        if self.walk.rules.needs_fresh(frame) {
            return self.fresh_closers(place, exit, closing, root, &stand_in);
        }
        self.wait_for(closing);
        TailWalk::new(self.matcher, &mut self.walk, self.limit, self.waiting)
            .after_leaf(root, &stand_in);
    }

    /// Makes `closing` what waits for its tails.
    #[inline]
    fn wait_for(&mut self, closing: Closing<'a>) {
        match &self.closing {
            Some(it)
                if core::ptr::eq(it.closers, closing.closers) && it.lengths == closing.lengths => {}
            _ => {
                self.add_closers();
                self.closing = Some(closing);
            }
        }
    }

    /// Adds the closers that wait, and clears their tails.
    #[inline]
    pub(super) fn add_closers(&mut self) {
        let Some(Closing { mut closers, lengths, base, merged }) = self.closing.take() else {
            return;
        };
        // A merged closer adds at least one character.
        if *lengths.start() <= 1
            && *lengths.end() == NONE
            && let Some(widest) =
                merged.iter().take_while(|it| has_bit(self.waiting, it.tail)).last()
            && self.mask.widen(self.common(base), self.common(widest.mask))
        {
            closers = &closers[widest.closers as usize..];
        }
        let (least, most, tails) = (*lengths.start(), *lengths.end(), &*self.waiting);
        self.mask.add_chosen(closers.iter().map(|it| {
            (it.token, has_bit(tails, it.tail) & (least <= it.chars) & (it.chars <= most))
        }));
        self.waiting.fill(0);
    }

    /// For a key or an item that must differ from those before it.
    fn fresh_closers(
        &mut self,
        place: &InString<'a, '_>,
        exit: &Exit,
        closing: Closing<'a>,
        root: Root,
        stand_in: &Frame,
    ) {
        let (matcher, frame, rules) = (self.matcher, place.frame, &self.walk.rules);
        let declared =
            if frame.phase == Phase::InExtraKey { rules.object(frame).endings } else { 0 };
        let repeating = Ending::UNKNOWN | declared | matcher.seen.endings;
        let is_taken = exit.bare > 0 && rules.is_taken(frame, frame.leaf.hash());
        // How many bytes the string's being taken can add to the next one, unless fresh ones are scarce.
        let detour = rules.next_fresh_detour(frame);

        self.reached.fill(0);
        TailWalk::new(matcher, &mut self.walk, self.limit, self.reached).after_leaf(root, stand_in);
        // After the tails that are `alike`, all goes as for the stand-in, whichever string is taken.
        let is_all_alike = detour.is_some() && self.limit.is_none() || {
            // Only a later key or item can tell which it was.
            let before_comma = self.reached.iter().zip(&*self.vocab.tails.before_comma);
            self.alike.iter_mut().zip(before_comma).for_each(|(word, it)| *word = it.0 & it.1);
            if let Some(limit) = self.limit.zip(detour).and_then(|(it, by)| it.checked_sub(by)) {
                TailWalk::new(matcher, &mut self.walk, Some(limit), self.alike)
                    .after_leaf(root, stand_in);
            }
            self.alike == self.reached
        };

        let (adding, rest) = closing.closers.split_at(exit.adding as usize);
        let (bare, reentering) = rest.split_at(exit.bare as usize);
        let lengths = closing.lengths.clone();
        let is_possible =
            |reached: &[u32], it: &Closer| has_bit(reached, it.tail) && lengths.contains(&it.chars);
        for closer in reentering {
            if is_possible(self.reached, closer) && self.allows(closer.token) {
                self.mask.add_one(closer.token);
            }
        }
        let bare = if is_taken { &[] } else { bare };
        let mut sure =
            Closing { closers: &closing.closers[..adding.len() + bare.len()], ..closing };
        let repeats = |it: &Closer| it.ending & repeating != 0 && !self.ends_fresh(place, it.token);
        if !is_all_alike || exit.endings & repeating != 0 && adding.iter().any(repeats) {
            for closer in adding {
                let is_allowed = match closer.ending & repeating {
                    _ if !is_possible(self.reached, closer) => continue,
                    _ if !is_all_alike && !has_bit(self.alike, closer.tail) => {
                        self.allows(closer.token)
                    }
                    0 => true,
                    _ => self.ends_fresh(place, closer.token),
                };
                self.mask.add_chosen([(closer.token, is_allowed)].into_iter());
            }
            sure = Closing { closers: bare, merged: &[], ..sure };
        }
        self.wait_for(sure);
        if is_all_alike {
            self.waiting.iter_mut().zip(&*self.reached).for_each(|(word, more)| *word |= more);
        } else if !bare.is_empty() {
            TailWalk::new(matcher, &mut self.walk, self.limit, self.waiting)
                .after_leaf(root, frame);
        }
    }

    fn ends_fresh(&self, place: &InString<'a, '_>, token: u32) -> bool {
        let (rules, mut text) = (&self.walk.rules, place.text);
        let mut bytes = place.contents(self.vocab, token).iter();
        bytes.any(|&byte| text.push(rules.machine, byte) != Pushed::Inside)
            && !rules.is_taken(place.frame, text.hash.value())
    }
}
