//! Finds a vocabulary's tails.

use alloc::vec::Vec;

use bytemuck::Zeroable;

use super::lexical::Context;
use crate::masks::tails::{Junction, Reach, Root, STRUCTURE, TailTables};
use crate::masks::{Opening, set_bits};
use crate::table::{NONE, push};
use crate::vocab::{Tokens, trie};

impl TailTables {
    pub(crate) fn new(tokens: Tokens<'_>) -> Self {
        let mut tails: [Vec<(&[u8], u32)>; 6] = Default::default();
        for token in 0..tokens.len() as u32 {
            let bytes = tokens.get(token);
            let mut add = |root: Root, context: Context, tail| {
                if context.could_take(tail) {
                    tails[root as usize].push((tail, token));
                }
            };
            let (opened, unspaced) = (Opening::strip(bytes), bytes.strip_prefix(b" "));
            if bytes.contains(&b'"') {
                // A token may start after a backslash, which takes its first byte.
                for tail in [bytes, &bytes[1..]].into_iter().filter_map(after_closing_quote) {
                    add(Root::Closed, Context::Between, tail);
                }
                if let Some(tail) = opened.and_then(after_closing_quote) {
                    add(Root::OpenedAndClosed, Context::Between, tail);
                }
            }
            let Some(first) = bytes.first().filter(|_| opened.is_none()) else { continue };
            if !is_digits(unspaced.unwrap_or(bytes)) {
                add(Root::Between, Context::Between, bytes);
                add(Root::BeforeValue, Context::BeforeValue, bytes);
                add(Root::InWord, Context::InWord, bytes);
                if !STRUCTURE.contains(first) {
                    add(Root::InNumber, Context::InNumber, bytes);
                }
            }
        }

        let mut tables = Self::default();
        for mut tails in tails {
            // With structure last, the segments of a node are one run of nodes.
            let rank = |byte: &u8| (STRUCTURE.contains(byte), *byte);
            tails.sort_by(|left, right| left.0.iter().map(rank).cmp(right.0.iter().map(rank)));
            let root = trie::append(&mut tables.nodes, &mut tables.ids, tails);
            tables.roots.to_mut().push(root);
        }
        tables.junctions = tables.find_junctions().into();
        tables.before_comma = tables.find_before_comma().into();
        let tail = tables.roots.iter().map(|&root| tables.tries().height(root)).max();
        let values = (0..tokens.len() as u32).map(|token| values_in(tokens.get(token))).max();
        push(&mut tables.reach, Reach { tail: tail.unwrap_or(0), values: values.unwrap_or(0) });
        tables
    }

    fn find_junctions(&self) -> Vec<Junction> {
        let mut junctions = alloc::vec![Junction::zeroed(); self.nodes.len()];
        self.roots.iter().for_each(|&root| junctions[root as usize].is_outer = 1);
        for node in 0..self.nodes.len() as u32 {
            let mut junction =
                Junction { next: [NONE; 5], segments_end: node + 1, ..junctions[node as usize] };
            for (byte, child) in self.tries().children(node) {
                match STRUCTURE.iter().position(|&known| known == byte) {
                    Some(index) => {
                        junction.next[index] = child;
                        junctions[child as usize].is_outer = junction.is_outer;
                    }
                    None => junction.segments_end = self.tries().span(child).1,
                }
            }
            junctions[node as usize] = junction;
        }
        junctions
    }

    fn find_before_comma(&self) -> Vec<u32> {
        let (mut set, mut pending) = (alloc::vec![0; self.set_words()], self.roots.to_vec());
        while let Some(node) = pending.pop() {
            set_bits(&mut set, [node]);
            pending.extend(self.tries().children(node).filter(|it| it.0 != b',').map(|it| it.1));
        }
        set
    }

    /// The node of a tail. There is none if it could not stand in JSON.
    pub(super) fn find(&self, root: Root, tail: &[u8]) -> Option<u32> {
        tail.iter().try_fold(self.root(root), |node, &byte| {
            Some(self.tries().children(node).find(|child| child.0 == byte)?.1)
        })
    }
}

pub(super) fn is_digits(bytes: &[u8]) -> bool {
    !bytes.is_empty() && bytes.iter().all(u8::is_ascii_digit)
}

/// What follows the first quote that is not escaped.
fn after_closing_quote(mut bytes: &[u8]) -> Option<&[u8]> {
    loop {
        bytes = match bytes {
            [] => return None,
            [b'"', tail @ ..] => return Some(tail),
            [b'\\', _, rest @ ..] | [_, rest @ ..] => rest,
        };
    }
}

/// No fewer than the keys and values in a token, since a separator stands between any two.
fn values_in(bytes: &[u8]) -> u32 {
    let (mut values, mut was_separator) = (1, false);
    for byte in bytes {
        let is_separator = matches!(byte, b',' | b':');
        values += u32::from(is_separator && !was_separator);
        was_separator = is_separator;
    }
    values
}
