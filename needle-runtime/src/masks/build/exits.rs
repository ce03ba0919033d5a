//! Lists the tokens that close a string, each with its tail.

use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::machine::{Ending, Machine, StateId, TextHash};
use crate::masks::{Closer, Exit, MaskTables, Opening, Root, TailTables};
use crate::table::{NONE, Span};
use crate::vocab::{TokenTrie, Tokens};

/// Nearly all closers have one of these tails. They come first in an exit, in this order.
pub(super) const COMMON_TAILS: [&[u8]; 2] = [b"", b","];

/// The tokens below a node whose byte is a closing quote.
#[derive(Clone, Copy)]
pub(super) struct Closing {
    /// Where the string ends.
    pub state: StateId,
    pub node: u32,
    /// The bytes of contents before the quote.
    pub depth: u32,
}

/// What the same tokens' characters and endings depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Start {
    /// Nothing: a key is told by its state.
    Key,
    Boundary,
    InsideChar(StateId),
}

pub(super) struct ExitWriter<'a> {
    machine: &'a Machine,
    tokens: Tokens<'a>,
    trie: &'a TokenTrie,
    tails: &'a TailTables,
    /// By their start, whether they open the string, and their nodes.
    known: HashMap<(Start, bool, Vec<u32>), Exit>,
}

impl<'a> ExitWriter<'a> {
    pub fn new(
        machine: &'a Machine,
        tokens: Tokens<'a>,
        trie: &'a TokenTrie,
        tails: &'a TailTables,
    ) -> Self {
        Self { machine, tokens, trie, tails, known: HashMap::new() }
    }

    /// In a key trie each end is another member. Elsewhere one end stands for all.
    pub fn write(
        &mut self,
        tables: &mut MaskTables,
        from: StateId,
        opens: bool,
        closings: &[Closing],
        is_keys: bool,
    ) -> Span {
        let start = match self.machine.state(from).is_boundary() {
            _ if is_keys => Start::Key,
            true => Start::Boundary,
            false => Start::InsideChar(from),
        };
        let first = tables.exits.len() as u32;
        for group in closings.chunk_by(|left, right| !is_keys || left.state == right.state) {
            let key = (start, opens, group.iter().map(|closing| closing.node).collect());
            let exit = match self.known.get(&key) {
                Some(&exit) => exit,
                None => {
                    let exit = self.exit(tables, from, opens, group);
                    *self.known.entry(key).or_insert(exit)
                }
            };
            if exit.closers.len > 0 {
                tables.exits.to_mut().push(Exit { state: group[0].state, ..exit });
            }
        }
        Span { start: first, len: tables.exits.len() as u32 - first }
    }

    fn exit(
        &self,
        tables: &mut MaskTables,
        from: StateId,
        opens: bool,
        closings: &[Closing],
    ) -> Exit {
        let is_boundary = self.machine.state(from).is_boundary();
        let root = if opens { Root::OpenedAndClosed } else { Root::Closed };
        let mut closers = Vec::new();
        for closing in closings {
            for &token in self.trie.tries().from(closing.node) {
                let bytes = self.tokens.get(token);
                let bytes = Opening::strip(bytes).filter(|_| opens).unwrap_or(bytes);
                let (contents, rest) = bytes.split_at(closing.depth as usize);
                if let Some(tail) = self.tails.find(root, &rest[1..])
                    && let Some((chars, _)) = count_chars(self.machine, from, contents)
                {
                    let common = COMMON_TAILS.iter().position(|&tail| *tail == rest[1..]);
                    let rank =
                        (Kind::of(contents, &rest[1..]), common.unwrap_or(usize::MAX), token);
                    let ending = if is_boundary {
                        TextHash::spelled(contents).ending()
                    } else {
                        Ending::UNKNOWN
                    };
                    closers.push((rank, Closer { token, tail, chars, ending }));
                }
            }
        }
        closers.sort_unstable_by_key(|&(rank, _)| rank);
        let of_kind = |kind| closers.iter().filter(move |it| it.0.0 == kind).map(|it| it.1);
        Exit {
            state: from,
            closers: Span::append(&mut tables.closers, closers.iter().map(|&(_, closer)| closer)),
            adding: of_kind(Kind::Adding).count() as u32,
            bare: of_kind(Kind::Bare).count() as u32,
            endings: of_kind(Kind::Adding).fold(0, |all, closer| all | closer.ending),
            merged: Span::EMPTY,
        }
    }
}

/// See [`Exit`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Adding,
    Bare,
    Reentering,
}

impl Kind {
    fn of(contents: &[u8], tail: &[u8]) -> Self {
        let comma = tail.iter().position(|&byte| byte == b',');
        match comma.map(|at| &tail[at..tail.len() - 1]) {
            Some(later) if later.contains(&b'"') => Self::Reentering,
            _ if contents.is_empty() => Self::Bare,
            _ => Self::Adding,
        }
    }
}

/// How many characters `contents` start after a state, and where they lead, if they are allowed.
pub(super) fn count_chars(
    machine: &Machine,
    from: StateId,
    contents: &[u8],
) -> Option<(u32, StateId)> {
    contents.iter().try_fold((0, from), |(chars, state), &byte| {
        Some((
            chars + u32::from(machine.state(state).is_boundary()),
            machine.next(NONE, state, byte)?,
        ))
    })
}
