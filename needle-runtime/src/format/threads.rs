//! A format as a graph in which several *threads* may read the same text.
//!
//! Each part is built in front of the node that follows it. A part that meets the same follower
//! again is not built twice.

use alloc::sync::Arc;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Format, FormatError, Part};
use crate::grammar::Grammar;
use crate::link::Linker;
use crate::machine::{ByteMask, Machine, ValueId};
use crate::policy::Policy;

/// The most nodes, and the most states of an envelope.
pub(super) const MAX_STATES: usize = 1 << 22;

/// The node at which a reply may end.
pub(super) const END: u32 = 0;

#[derive(Clone, Debug)]
pub(super) enum Node {
    End,
    /// Goes on at each of these, without reading.
    Fork(Vec<u32>),
    /// The flags are those of a [`Station`](crate::envelope::Station) that has this thread.
    Bytes {
        first: u8,
        last: u8,
        next: u32,
        flags: u32,
    },
    Token {
        token: u32,
        next: u32,
    },
    Value {
        value: ValueId,
        tool: u32,
        next: u32,
    },
}

pub(super) struct Threads {
    pub nodes: Vec<Node>,
    /// The bytes of literals and terminators.
    pub spelled: ByteMask,
}

pub(super) struct Builder {
    pub threads: Threads,
    linker: Linker,
    /// By a part's address and its follower.
    built: HashMap<(*const Part, u32), u32>,
    /// By the identity of a grammar.
    values: HashMap<(usize, u32), ValueId>,
    /// Of each grammar that has been linked.
    roots: Vec<(ValueId, Policy)>,
}

impl Builder {
    pub fn new() -> Self {
        let threads = Threads { nodes: Vec::from([Node::End]), spelled: ByteMask::default() };
        let (built, values, roots) = Default::default();
        Self { threads, linker: Linker::new(), built, values, roots }
    }

    /// Also gives the linked schemas, one of their values and their policy.
    pub fn finish(mut self) -> Result<(Threads, Machine, ValueId, Policy), FormatError> {
        if let Some(fault) = self.linker.fault.take() {
            return Err(FormatError::Schema(fault));
        }
        let first = self.roots.first().copied();
        let (root, policy) = first.unwrap_or_else(|| (self.linker.null(), Policy::new()));
        let is_shared = self.roots.iter().all(|it| it.1 == policy);
        Ok((
            self.threads,
            self.linker.finish(),
            root,
            if is_shared { policy } else { Policy::new() },
        ))
    }

    pub fn push(&mut self, node: Node) -> u32 {
        self.threads.nodes.push(node);
        self.threads.nodes.len() as u32 - 1
    }

    /// The node that reads `format` and goes on at `next`.
    pub fn add(&mut self, format: &Format, next: u32) -> Result<u32, FormatError> {
        let key = (Arc::as_ptr(&format.part), next);
        if let Some(&node) = self.built.get(&key) {
            return Ok(node);
        }
        let node = match &*format.part {
            Part::Literal(text) => text.bytes().rev().fold(next, |next, byte| {
                self.threads.spelled.insert(byte);
                self.push(Node::Bytes { first: byte, last: byte, next, flags: 0 })
            }),
            &Part::Token(token) => self.push(Node::Token { token, next }),
            Part::Schema(grammar, tool) => {
                let value = self.value(grammar);
                self.push(Node::Value { value, tool: *tool, next })
            }
            Part::Sequence(parts) => parts.iter().try_rfold(next, |next, it| self.add(it, next))?,
            Part::Choice(options) => {
                let options =
                    options.iter().map(|it| self.add(it, next)).collect::<Result<_, _>>()?;
                self.push(Node::Fork(options))
            }
            Part::Repeat { item, separator, min, max } => {
                self.repeat(item, separator, (*min, *max), next)?
            }
            Part::Text(text) => text.add_to(self, next)?,
            Part::Refused(error) => return Err(error.clone()),
        };
        if self.threads.nodes.len() > MAX_STATES {
            return Err(FormatError::TooLarge { limit: MAX_STATES });
        }
        self.built.insert(key, node);
        Ok(node)
    }

    /// Each counted item is a copy. With no greatest count, the last copy loops.
    fn repeat(
        &mut self,
        item: &Format,
        separator: &Format,
        (min, max): (u32, u32),
        next: u32,
    ) -> Result<u32, FormatError> {
        let is_open = max == u32::MAX;
        let copies = if is_open { min.max(1) } else { max };
        if copies as usize > MAX_STATES {
            return Err(FormatError::TooLarge { limit: MAX_STATES });
        }
        let mut first = next;
        for count in (1..=copies).rev() {
            let after = self.push(Node::Fork(Vec::new()));
            let this = self.add(item, after)?;
            let again = if count < copies { Some(first) } else { is_open.then_some(this) };
            let again = again.map(|node| self.add(separator, node)).transpose()?;
            let ways = again.into_iter().chain((count >= min).then_some(next));
            self.threads.nodes[after as usize] = Node::Fork(ways.collect());
            first = this;
        }
        Ok(if min == 0 { self.push(Node::Fork(Vec::from([first, next]))) } else { first })
    }

    fn value(&mut self, grammar: &Grammar) -> ValueId {
        let value = self.values.entry(grammar.identity());
        let value = *value.or_insert_with(|| grammar.link_into(&mut self.linker));
        self.roots.push((value, grammar.policy()));
        value
    }
}
