//! The text that every way on starts with, which a model need not be asked for.
//!
//! Bytes are found by walking the grammar. A token is forced only while the longest allowed token
//! lies within those bytes: were a model made to stop where that token runs on, it would see a split
//! that it was never trained on, and start the next value with stray punctuation.

#[cfg(feature = "alloc")]
use {alloc::vec::Vec, core::iter, core::mem};

use super::Matcher;
use super::frame::{Frame, Phase};
use super::leaf::Leaf;
use super::walk::{Cursor, Walk};
use crate::envelope::TokenEdge;
use crate::machine::ByteMask;
use crate::masks::ones;
use crate::table::NONE;
use crate::vocab::Vocab;

/// Every byte that JSON has outside strings, but for the later letters of its words.
const BARE_BYTES: &[u8] = b"\" ,:{}[]0123456789-+.eEtfn";

/// A way on that is not a byte.
enum Exit {
    End,
    Token(TokenEdge),
}

/// How many bytes may come next.
enum Bytes {
    None,
    One(u8),
    Several,
}

impl<const FRAMES: usize, const SCRATCH: usize, const VALUES: usize>
    Matcher<FRAMES, SCRATCH, VALUES>
{
    /// The next token, if the model need not be asked for it. It is not consumed, and it is one of:
    ///
    /// - the longest token of the forced bytes, unless an allowed token reaches past them;
    /// - a format's exact token or a marker's, where nothing but that marker can follow;
    /// - the first end token, where nothing else can follow.
    pub fn forced_token(&self) -> Option<u32> {
        let now = self.snapshot();
        let (at, vocab) = (now.cursor(), now.vocab());
        let has_forced_bytes = |count| {
            self.with_scratch(|scratch| {
                let (mut walk, mut at) = (now.walk(scratch), at);
                (0..count).all(|_| walk.take_forced_byte(&mut at).is_some())
            })
        };
        if self.has_ended {
            return None;
        }
        if !has_forced_bytes(1) {
            let token = self.with_scratch(|scratch| now.walk(scratch).only_exit(at, vocab));
            return token.filter(|&token| self.allows(token));
        }
        // Every allowed token is a start of the longest, if all its bytes are forced.
        let (len, mut longest) = (|token| vocab.token(token).map_or(0, <[u8]>::len), None);
        // Of equal tokens this takes the last: SentencePiece lists its fallback bytes first.
        self.with_mask(|mask| longest = ones(mask.iter().copied()).max_by_key(|&token| len(token)));
        longest.filter(|&token| has_forced_bytes(len(token)))
    }
}

#[cfg(feature = "alloc")]
impl Matcher {
    /// The bytes that every way on starts with, such as a key and its punctuation or the rest of an
    /// enum value. They stop where the document may end, and where a format offers an exact token.
    /// None is consumed.
    ///
    /// They are the grammar's, whatever the budget, and any tokens that spell them fit a budget.
    pub fn forced_bytes(&self) -> impl Iterator<Item = u8> {
        let now = self.snapshot();
        let (mut scratch, mut at, mut added) =
            (super::walk::Scratch::new(), now.cursor(), now.rules().seen.added);
        iter::from_fn(move || {
            let mut walk = now.walk(&mut scratch);
            mem::swap(&mut walk.rules.seen.added, &mut added);
            let byte = if self.has_ended { None } else { walk.take_forced_byte(&mut at) };
            mem::swap(&mut walk.rules.seen.added, &mut added);
            byte
        })
    }

    /// Each [`forced_token`](Self::forced_token) in turn, up to the model's next choice. None is
    /// consumed. With a tokenizer at hand, [`forced_tokens_with`](Self::forced_tokens_with) is better.
    pub fn forced_tokens(&self) -> Vec<u32> {
        self.forced_tokens_with(|_| Vec::new())
    }

    /// As [`forced_tokens`](Self::forced_tokens), with the text split as the model's own tokenizer
    /// splits it. `encode` gives the tokens of a text, with no start token and no space put before
    /// it. Where they do not spell the text, the longest tokens stand in.
    ///
    /// ```
    /// # use needle_runtime::{NeedleTool, Vocab};
    /// let words = ["al", "alse", "se"].map(|word| Some(word.as_bytes().to_vec()));
    /// let bytes = (0..=255).map(|byte| Some(vec![byte]));
    /// let vocab = Vocab::new(bytes.chain(words).chain([None]), &[259])?;
    /// let mut matcher = bool::grammar().bind(&vocab)?.matcher();
    /// matcher.advance(b'f'.into())?;
    /// assert!(matcher.forced_bytes().eq(*b"alse"));
    /// assert_eq!(matcher.forced_tokens(), [257, 259]);
    /// assert_eq!(matcher.forced_tokens_with(|_text| vec![256, 258]), [256, 258, 259]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn forced_tokens_with(&self, mut encode: impl FnMut(&str) -> Vec<u32>) -> Vec<u32> {
        let (mut tokens, vocab) = (Vec::new(), self.constraint.vocab());
        let Some(mut longest) = self.forced_token() else { return tokens };
        let (mut ahead, mut encoded) = (self.clone(), Vec::new().into_iter());
        // An encoder that has failed is not asked again, or each token would cost the whole text.
        let mut is_trusted = true;
        loop {
            if is_trusted && encoded.as_slice().is_empty() {
                let bytes: Vec<u8> = ahead.forced_bytes().collect();
                let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
                if !text.is_empty() {
                    encoded = encode(text).into_iter();
                    is_trusted = !encoded.as_slice().is_empty();
                }
            }
            let spells_it =
                |&token: &u32| vocab.token(token).is_some() && ahead.allows(token) && is_trusted;
            let own = encoded.next().map(|token| Some(token).filter(spells_it));
            is_trusted &= own != Some(None);
            let token = own.flatten().unwrap_or(longest);
            ahead.advance(token).expect("a forced token is allowed");
            tokens.push(token);
            let Some(next) = ahead.forced_token() else { return tokens };
            longest = next;
        }
    }
}

impl<'a> Walk<'a> {
    fn exits(&self, at: Cursor) -> impl Iterator<Item = Exit> + use<'a> {
        let has_ended = |it: &&Frame| {
            it.phase == Phase::AfterValue || it.leaf.is_whole_number(self.rules.machine)
        };
        let document = self.level(at.top).iter().take_while(|it| it.depth == 0).find(has_ended);
        let tokens = document.zip(self.course).map(|(frame, course)| {
            let distances = course.distances(frame.count);
            let edges = course.envelope.token_edges_of(frame.state()).iter();
            edges.filter(|edge| distances[edge.target as usize] != NONE).copied().map(Exit::Token)
        });
        let end = document.filter(|frame| frame.owed == 0).map(|_| Exit::End);
        end.into_iter().chain(tokens.into_iter().flatten())
    }

    /// The token of the one exit, if no other text can follow.
    fn only_exit(&mut self, at: Cursor, vocab: &Vocab) -> Option<u32> {
        let mut exits = self.exits(at);
        match (exits.next()?, exits.next()) {
            (Exit::End, None) if matches!(self.next_bytes(at), Bytes::None) => {
                vocab.end_ids().first().copied()
            }
            (Exit::Token(edge), None) if self.can_only_spell(at, edge.target) => Some(edge.token),
            _ => None,
        }
    }

    fn take_forced_byte(&mut self, at: &mut Cursor) -> Option<u8> {
        self.exits(*at).next().is_none().then(|| self.take_only_byte(at))?
    }

    fn next_bytes(&mut self, at: Cursor) -> Bytes {
        let (mut tried, mut found) = (ByteMask::default(), Bytes::None);
        for index in at.top.indices() {
            let mut candidates = self.candidates(self.frame(index));
            while let Some(byte) = candidates.pop_first() {
                if !tried.contains(byte) && self.step(at, byte).is_some() {
                    let Bytes::None = found else { return Bytes::Several };
                    found = Bytes::One(byte);
                }
                tried.insert(byte);
            }
        }
        found
    }

    /// No fewer than the bytes that `frame` takes.
    fn candidates(&self, frame: &Frame) -> ByteMask {
        let mut bytes = match (frame.leaf, self.course) {
            (Leaf::Text(_) | Leaf::Word { .. }, _) => {
                return frame.leaf.next_bytes(self.rules.machine, true);
            }
            (_, Some(course)) if frame.depth == 0 => {
                ByteMask::of(course.envelope.edges_of(frame.state()))
            }
            _ => ByteMask::default(),
        };
        BARE_BYTES.iter().for_each(|&byte| bytes.insert(byte));
        bytes
    }

    /// Moves `at` past the next byte if there is just one, and drops the frames that it leaves
    /// behind, so that text of any length fits the scratch area.
    fn take_only_byte(&mut self, at: &mut Cursor) -> Option<u8> {
        let Bytes::One(byte) = self.next_bytes(*at) else { return None };
        let next = self.step(*at, byte)?;
        *at = self.tidy(next);
        Some(byte)
    }

    /// Whether the only bytes that can follow, if any, are a marker's: they lead to its `state`.
    fn can_only_spell(&mut self, mut at: Cursor, state: u32) -> bool {
        if matches!(self.next_bytes(at), Bytes::None) {
            return true;
        }
        while self.take_only_byte(&mut at).is_some() {
            let frame = self.frame(at.top.start);
            let is_between_values = frame.depth == 0 && frame.phase == Phase::AfterValue;
            if is_between_values && frame.state() == state {
                return true;
            } else if !is_between_values || self.exits(at).next().is_some() {
                break;
            }
        }
        false
    }
}
