//! The tokens that may end a format's value and go on in its envelope, such as `"}}\n`.
//!
//! A vocabulary has few for any one envelope. They stand in tries, which the matcher tries against
//! its stack once that is shallow enough. The tries may hold too much, never too little.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::lexical::Context;
use crate::envelope::Envelope;
use crate::masks::envelope::{EnvelopeMasks, LeaverTrie};
use crate::table::push;
use crate::vocab::{Tokens, trie};

/// A place in a token at which a value could end.
struct Cut<'a> {
    token: u32,
    bytes: &'a [u8],
    at: usize,
    /// The first byte of such a value.
    first: u8,
    /// Whether the token could start outside a string, and inside one.
    starts: [bool; 2],
}

pub(super) struct Leavers<'a>(Vec<Cut<'a>>);

impl<'a> Leavers<'a> {
    pub fn new(tokens: Tokens<'a>) -> Self {
        use Context::*;
        let mut cuts = Vec::new();
        for token in 0..tokens.len() as u32 {
            let bytes = tokens.get(token);
            for at in 1..bytes.len() {
                let before = &bytes[..at];
                let firsts: &[u8] = match before {
                    [.., b'}'] => b"{",
                    [.., b']'] => b"[",
                    [.., b'"'] => b"\"",
                    [.., b'0'..=b'9'] if !bytes[at].is_ascii_digit() => b"-",
                    _ if at > b"false".len() => continue,
                    [.., b'l'] if b"null".ends_with(before) => b"n",
                    [.., b'e'] if b"true".ends_with(before) || b"false".ends_with(before) => b"tf",
                    _ => continue,
                };
                let is_json =
                    [BeforeValue, Between, InNumber, InWord].iter().any(|it| it.could_take(before));
                let starts = [is_json, before.contains(&b'"')];
                cuts.extend(firsts.iter().map(|&first| Cut { token, bytes, at, first, starts }));
            }
        }
        cuts.sort_by_key(|cut| cut.bytes);
        Self(cuts)
    }

    pub fn add_to(&self, masks: &mut EnvelopeMasks, envelope: &Envelope) {
        let mut firsts = BTreeMap::<u32, [bool; 128]>::new();
        for edge in envelope.values.iter() {
            let known = firsts.entry(edge.target).or_insert([false; _]);
            (0..).zip(known).for_each(|(byte, is_first)| *is_first |= edge.firsts.contains(byte));
        }
        for (state, is_first) in firsts {
            let fits = |cut: &&Cut<'_>| {
                is_first[usize::from(cut.first)] && envelope.could_take(state, &cut.bytes[cut.at..])
            };
            let cuts: Vec<_> = self.0.iter().filter(fits).collect();
            let leaving = [0, 1].map(|start| {
                let cuts = cuts.iter().filter(|cut| cut.starts[start]);
                let closers = |cut: &&Cut<'_>| {
                    cut.bytes[..cut.at].iter().filter(|it| b"]}".contains(it)).count()
                };
                let depth = cuts.clone().map(closers).max().unwrap_or(0) as u32;
                let mut tokens: Vec<_> = cuts.map(|cut| (cut.bytes, cut.token)).collect();
                tokens.dedup();
                LeaverTrie {
                    root: trie::append(&mut masks.leaver_nodes, &mut masks.leaver_ids, tokens),
                    depth,
                }
            });
            masks.departures.to_mut()[state as usize].leaving = push(&mut masks.leavings, leaving);
        }
    }
}
