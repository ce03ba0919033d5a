//! Finds a way to end a leaf as a value that is not taken.
//!
//! It keeps no path, so a long string costs it no memory.

use super::leaf::{Leaf, Pushed};
use crate::machine::Machine;

impl Leaf {
    fn pads(&self, before: &Self) -> bool {
        matches!((self, before), (Self::Number { digits, .. }, Self::Number { digits: before, .. }) if digits.pads(before))
    }

    /// The bytes and the hash of its `wanted` shortest ends that differ and are not taken.
    #[cfg(feature = "alloc")]
    pub fn shortest_ends(
        &self,
        machine: &Machine,
        wanted: usize,
        is_taken: impl Fn(u64) -> bool,
    ) -> impl Iterator<Item = (u32, u64)> {
        let ends = core::cell::RefCell::new(hashbrown::HashMap::new());
        let mut limit = self.bytes_to_end(machine).filter(|_| wanted > 0);
        while let Some(bytes) = limit {
            // Each end counts as taken once it is noted, so one search finds all of this length.
            let goes_on = |hash| {
                let mut ends = ends.borrow_mut();
                if !is_taken(hash) {
                    ends.entry(hash).or_insert(bytes);
                }
                ends.len() < wanted
            };
            limit = self.search(machine, limit, &goes_on).err().flatten();
        }
        ends.into_inner().into_iter().map(|(hash, bytes)| (bytes, hash))
    }

    /// Looks for a fresh end within `limit` bytes. The error is the next limit that is worth a try.
    pub(super) fn search(
        &self,
        machine: &Machine,
        limit: Option<u32>,
        is_taken: &impl Fn(u64) -> bool,
    ) -> Result<u64, Option<u32>> {
        let mut search = Search { machine, limit, is_taken, longer: None };
        let start = Lead { leaf: *self, bytes: 0, is_padded: false, escape: &[] };
        let found = search.is_within(&start).then(|| search.below(start)).flatten();
        found.ok_or(search.longer)
    }
}

struct Search<'a, F> {
    machine: &'a Machine,
    limit: Option<u32>,
    is_taken: &'a F,
    /// The fewest bytes of an end that is past the limit.
    longer: Option<u32>,
}

/// A leaf after some bytes of the search.
#[derive(Clone, Copy)]
struct Lead {
    leaf: Leaf,
    bytes: u32,
    /// After one more trailing zero, an exponent gives nothing that it did not before.
    is_padded: bool,
    /// The part of an escape that the search itself has written.
    escape: &'static [u8],
}

impl Lead {
    /// The escape after `byte`, unless its character has a plainer spelling. Following every spelling
    /// of the same few characters would take exponential time.
    fn escape_after(&self, byte: u8) -> Option<&'static [u8]> {
        let is_at_start = matches!(self.leaf, Leaf::Text(text) if !text.hash.is_in_escape());
        match (self.escape, byte) {
            (b"", b'\\') if is_at_start => Some(b"\\"),
            (b"", _) | (b"\\u001", b'0'..=b'9' | b'a'..=b'f') => Some(b""),
            (b"\\", b'u') => Some(b"\\u"),
            (b"\\", _) if byte != b'/' => Some(b""),
            (b"\\u", b'0') => Some(b"\\u0"),
            (b"\\u0", b'0') => Some(b"\\u00"),
            (b"\\u00", b'0') => Some(b"\\u000"),
            (b"\\u00", b'1') => Some(b"\\u001"),
            (b"\\u000", b'0'..=b'7' | b'b' | b'e' | b'f') => Some(b""),
            _ => None,
        }
    }
}

impl<F: Fn(u64) -> bool> Search<'_, F> {
    fn is_within(&mut self, lead: &Lead) -> bool {
        let needed =
            self.limit.and_then(|_| Some(lead.leaf.bytes_to_end(self.machine)? + lead.bytes));
        if needed > self.limit {
            self.longer = self.longer.into_iter().chain(needed).min();
        }
        needed <= self.limit
    }

    /// Goes down by each first byte, and only if that end is taken goes down again to try the other
    /// bytes on the way. So it recurses once for each taken value that it meets, at most.
    fn below(&mut self, start: Lead) -> Option<u64> {
        for tries_others in [false, true] {
            let mut first = Some(start);
            while let Some(at @ Lead { leaf, bytes, is_padded, .. }) = first.take() {
                if leaf.is_whole_number(self.machine) && !(self.is_taken)(leaf.hash()) {
                    return Some(leaf.hash());
                }
                let mut candidates = leaf.next_bytes(self.machine, !is_padded);
                while (first.is_none() || tries_others)
                    && let Some(byte) = candidates.pop_first()
                {
                    let Some(escape) = at.escape_after(byte) else { continue };
                    let mut next = leaf;
                    match next.push(self.machine, byte) {
                        Pushed::Closed if !(self.is_taken)(next.hash()) => {
                            return Some(next.hash());
                        }
                        Pushed::Inside => {}
                        _ => continue,
                    }
                    let lead =
                        Lead { leaf: next, bytes: bytes + 1, is_padded: next.pads(&leaf), escape };
                    if !self.is_within(&lead) {
                        continue;
                    }
                    if first.is_none() {
                        first = Some(lead);
                    } else if let Some(hash) = self.below(lead) {
                        return Some(hash);
                    }
                }
            }
        }
        None
    }
}
