//! Free text, as nodes that keep it UTF-8 and watch for its markers.
//!
//! A place in it is the longest end of the text so far that could still become a marker, so no
//! marker slips by, however it overlaps itself or is split over tokens.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::threads::{Builder, Node};
use super::{FormatError, Marker};
use crate::envelope::Station;
use crate::machine::{StateId, plain};
use crate::table::NONE;

const MAX_TERMINATOR_BYTES: usize = 256;

#[derive(Debug, Default)]
pub(super) struct FreeText {
    /// With none, the text may end after any character.
    pub until: Option<Marker>,
    /// It never holds these.
    pub banned: Vec<Marker>,
    /// Nor this, as its first byte other than whitespace.
    pub not_first: Option<u8>,
    pub is_reasoning: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place<'a> {
    begun: &'a [u8],
    /// The plain string's state for the same place in a character.
    utf8: StateId,
    banned_byte: Option<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Step<'a> {
    Refused,
    Ended,
    To(Place<'a>),
}

impl FreeText {
    pub fn add_to(&self, builder: &mut Builder, next: u32) -> Result<u32, FormatError> {
        if let Some(Marker { text, .. }) = &self.until {
            if !(1..=MAX_TERMINATOR_BYTES).contains(&text.len()) {
                let text = text.clone();
                return Err(FormatError::BadTerminator { text, limit: MAX_TERMINATOR_BYTES });
            }
            text.bytes().for_each(|byte| builder.threads.spelled.insert(byte));
        }
        let strings = plain::machine();
        let flags = Station::TEXT | if self.is_reasoning { Station::REASONING } else { 0 };
        let start = Place { begun: &[], utf8: plain::BODY, banned_byte: self.not_first };
        let first = builder.push(Node::End);
        let (mut nodes, mut pending) =
            (HashMap::<_, _>::from([(start, first)]), Vec::from([start]));
        while let Some(place) = pending.pop() {
            let is_boundary = place.utf8 == plain::BODY;
            let steps = (0..=u8::MAX).map(|byte| {
                let utf8 = match byte {
                    ..0x80 if is_boundary => Some(plain::BODY),
                    _ => strings.next(NONE, place.utf8, byte),
                };
                (byte, utf8.map_or(Step::Refused, |utf8| self.step(place, byte, utf8)))
            });
            let mut ways = Vec::new();
            for run in steps.collect::<Vec<_>>().chunk_by(|left, right| left.1 == right.1) {
                let next = match run[0].1 {
                    Step::Refused => continue,
                    Step::Ended => next,
                    Step::To(place) => *nodes.entry(place).or_insert_with(|| {
                        pending.push(place);
                        builder.push(Node::End)
                    }),
                };
                let (first, last) = (run[0].0, run[run.len() - 1].0);
                ways.push(builder.push(Node::Bytes { first, last, next, flags }));
            }
            ways.extend(match self.until {
                None if is_boundary => Some(next),
                Some(Marker { token: Some(token), .. }) if is_boundary => {
                    Some(builder.push(Node::Token { token, next }))
                }
                _ => None,
            });
            builder.threads.nodes[nodes[&place] as usize] = Node::Fork(ways);
        }
        Ok(first)
    }

    fn step<'a>(&'a self, from: Place<'_>, byte: u8, utf8: StateId) -> Step<'a> {
        // The longest start of a marker that the text now ends with.
        let begun = |marker: &'a Marker| {
            let text = marker.text.as_bytes();
            let fits = |&at: &usize| text[at] == byte && from.begun.ends_with(&text[..at]);
            (0..text.len().min(from.begun.len() + 1)).rfind(fits).map_or(&[][..], |at| &text[..=at])
        };
        let is_whole = |marker: &'a Marker| begun(marker).len() == marker.text.len();
        if from.banned_byte == Some(byte) || self.banned.iter().any(is_whole) {
            return Step::Refused;
        }
        if self.until.iter().any(is_whole) {
            return Step::Ended;
        }
        let begun = self.until.iter().chain(&self.banned).map(begun).max_by_key(|it| it.len());
        let banned_byte = from.banned_byte.filter(|_| byte.is_ascii_whitespace());
        Step::To(Place { begun: begun.unwrap_or_default(), utf8, banned_byte })
    }
}
