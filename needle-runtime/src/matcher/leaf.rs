//! A scalar or a key that is being written.

use super::digits::Digits;
use super::number::Numbers;
use crate::machine::{
    ByteMask, Kind, Machine, PLAIN_STATES, ShapeId, StateId, TextHash, TextId, WORDS, mix, plain,
};
use crate::table::NONE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leaf {
    None,
    Word { word: u8, written: u8 },
    Number { number: u32, digits: Digits },
    Text(InText),
}

/// A place after an opening quote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InText {
    pub text: TextId,
    pub state: StateId,
    /// The characters that have been started.
    pub chars: u32,
    pub hash: TextHash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pushed {
    Inside,
    /// The byte was the last. A number has no last byte: it ends where something else begins.
    Closed,
    /// The leaf is as it was.
    Rejected,
}

impl Leaf {
    /// Just after the opening quote.
    #[inline]
    pub fn text(machine: &Machine, text: TextId) -> Self {
        Self::Text(InText::new(machine, text))
    }

    /// A scalar shape before its first byte, or after it if that is a quote; and the bytes taken.
    pub fn begin(machine: &Machine, shape: ShapeId) -> Option<(Self, u32)> {
        let index = shape.index() as u32;
        match shape.kind() {
            Kind::Word => Some((Self::Word { word: index as u8, written: 0 }, 0)),
            Kind::Number => Some((Self::Number { number: index, digits: Digits::default() }, 0)),
            Kind::Text => {
                let text = machine.text(TextId(index));
                let fewest = text.min_chars.max(machine.state(text.start).chars_to_end);
                (fewest <= text.max_chars).then(|| (Self::text(machine, TextId(index)), 1))
            }
            Kind::Array | Kind::Object | Kind::Document => None,
        }
    }

    /// A scalar shape after its first byte.
    #[inline]
    pub fn start(machine: &Machine, shape: ShapeId, byte: u8) -> Option<Self> {
        if (shape.kind() == Kind::Text) != (byte == b'"') {
            return None;
        }
        let (mut leaf, taken) = Self::begin(machine, shape)?;
        (taken == 1 || leaf.push(machine, byte) == Pushed::Inside).then_some(leaf)
    }

    #[inline]
    pub fn push(&mut self, machine: &Machine, byte: u8) -> Pushed {
        match self {
            Self::Text(text) => text.push(machine, byte),
            Self::Number { number, digits }
                if matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E') =>
            {
                Numbers::of(machine, *number).push(digits, byte).map_or(Pushed::Rejected, |next| {
                    *digits = next;
                    Pushed::Inside
                })
            }
            Self::Word { word, written } => {
                match WORDS[usize::from(*word)][usize::from(*written)..] {
                    [last] if last == byte => Pushed::Closed,
                    [next, ..] if next == byte => {
                        *written += 1;
                        Pushed::Inside
                    }
                    _ => Pushed::Rejected,
                }
            }
            _ => Pushed::Rejected,
        }
    }

    /// Whether this is a number that may end here.
    #[inline]
    pub fn is_whole_number(&self, machine: &Machine) -> bool {
        matches!(self, Self::Number { number, digits } if Numbers::of(machine, *number).allows(digits))
    }

    /// The fewest bytes that end it.
    pub fn bytes_to_end(&self, machine: &Machine) -> Option<u32> {
        match self {
            Self::None => Some(0),
            Self::Word { word, written } => {
                Some(WORDS[usize::from(*word)].len() as u32 - u32::from(*written))
            }
            Self::Number { number, digits } => Numbers::of(machine, *number).bytes_to_end(digits),
            Self::Text(text) => {
                let state = machine.state(text.state);
                let padding = text.missing_chars(machine).saturating_sub(state.chars_to_end);
                Some(padding.saturating_add(state.bytes_to_end + 1))
            }
        }
    }

    /// Of the value that it has once it has ended.
    pub fn hash(&self) -> u64 {
        match self {
            Self::None => 0,
            Self::Word { word, .. } => mix(512, u64::from(*word)),
            Self::Number { digits, .. } => digits.hash(),
            Self::Text(text) => text.hash.value(),
        }
    }

    /// The fewest bytes that end it as a value that is not taken, and that value's hash.
    pub fn fresh_end(
        &self,
        machine: &Machine,
        is_taken: &impl Fn(u64) -> bool,
    ) -> Option<(u32, u64)> {
        if matches!(self, Self::Text(_))
            && self.clone().push(machine, b'"') == Pushed::Closed
            && !is_taken(self.hash())
        {
            return Some((1, self.hash()));
        }
        // Deepening by rounds needs no queue, and each round meets only taken values on its way.
        let mut limit = self.bytes_to_end(machine)?;
        loop {
            match self.search(machine, Some(limit), is_taken) {
                Ok(hash) => return Some((limit, hash)),
                Err(longer) => limit = longer?,
            }
        }
    }

    pub fn has_fresh_end(&self, machine: &Machine, is_taken: &impl Fn(u64) -> bool) -> bool {
        match self {
            Self::Text(text) if text.shortest_end(machine).is_some_and(|hash| !is_taken(hash)) => {
                true
            }
            // Only a pattern or a plain string can go on for ever. For the others any way will do.
            Self::Text(text) if machine.state(text.state).members.len == 0 => {
                self.fresh_end(machine, is_taken).is_some()
            }
            _ => self.search(machine, None, is_taken).is_ok(),
        }
    }

    /// No fewer than the bytes that may come next.
    pub fn next_bytes(&self, machine: &Machine, with_exponent: bool) -> ByteMask {
        let (mut bytes, more) = match self {
            Self::Text(text) => {
                (machine.byte_masks[machine.state(text.state).bytes as usize], &b"\""[..])
            }
            Self::Word { word, .. } => (ByteMask::default(), WORDS[usize::from(*word)]),
            _ if with_exponent => (ByteMask::default(), &b"0123456789-.e"[..]),
            _ => (ByteMask::default(), &b"0123456789"[..]),
        };
        more.iter().for_each(|&byte| bytes.insert(byte));
        bytes
    }
}

impl InText {
    #[inline]
    pub fn new(machine: &Machine, text: TextId) -> Self {
        Self { text, state: machine.text(text).start, chars: 0, hash: TextHash::default() }
    }

    /// Whether its state's count of completions holds, which knows nothing of a least length.
    pub fn has_completions(&self, machine: &Machine) -> bool {
        self.state.0 < PLAIN_STATES || self.missing_chars(machine) == 0
    }

    /// The hash of one of the shortest strings that it can become, unless a length rules that out.
    fn shortest_end(mut self, machine: &Machine) -> Option<u64> {
        for left in (0..machine.state(self.state).bytes_to_end).rev() {
            let mut edges = machine.edges_of(self.state).iter();
            let edge = edges.find(|edge| machine.state(edge.target).bytes_to_end == left)?;
            self.chars = self.chars.saturating_add(machine.state(self.state).is_boundary().into());
            self.state = edge.target;
            self.hash.push(edge.first());
        }
        let text = machine.text(self.text);
        (text.min_chars..=text.max_chars).contains(&self.chars).then_some(self.hash.value())
    }

    /// How many characters it lacks of its least length.
    pub fn missing_chars(&self, machine: &Machine) -> u32 {
        machine.text(self.text).min_chars.saturating_sub(self.chars)
    }

    /// How many more characters it may have, or [`NONE`].
    #[inline]
    pub fn room(&self, machine: &Machine) -> u32 {
        let max_chars = machine.text(self.text).max_chars;
        if max_chars == NONE { NONE } else { max_chars - self.chars }
    }

    #[inline]
    pub fn push(&mut self, machine: &Machine, byte: u8) -> Pushed {
        let (text, state) = (machine.text(self.text), machine.state(self.state));
        if byte == b'"' && state.accepts() {
            return if self.chars >= text.min_chars { Pushed::Closed } else { Pushed::Rejected };
        }
        let Some(next) = machine.next(text.program, self.state, byte) else {
            return Pushed::Rejected;
        };
        let chars = self.chars.saturating_add(state.is_boundary().into());
        if chars.saturating_add(machine.state(next).chars_to_end) > text.max_chars {
            return Pushed::Rejected;
        }
        (self.state, self.chars) = (next, chars);
        self.hash.push(byte);
        Pushed::Inside
    }

    /// Pushes bytes that hold no closing quote, and says whether all were allowed. The hash is kept up only
    /// if `is_hashed`.
    #[inline]
    pub fn push_all(&mut self, machine: &Machine, bytes: &[u8], is_hashed: bool) -> bool {
        let text = machine.text(self.text);
        let is_simple = |&byte: &u8| (0x20..0x80).contains(&byte) && byte != b'\\';
        if self.state == plain::BODY && bytes.iter().all(is_simple) {
            self.chars = self.chars.saturating_add(bytes.len() as u32);
        } else {
            for &byte in bytes {
                let Some(next) = machine.next(text.program, self.state, byte) else { return false };
                self.chars =
                    self.chars.saturating_add(machine.state(self.state).is_boundary().into());
                self.state = next;
            }
        }
        if is_hashed {
            bytes.iter().for_each(|&byte| self.hash.push(byte));
        }
        self.chars.saturating_add(machine.state(self.state).chars_to_end) <= text.max_chars
    }
}
