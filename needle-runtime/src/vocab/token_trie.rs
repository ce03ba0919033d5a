//! The trie of all tokens, which masks are built from.

use alloc::vec;
use alloc::vec::Vec;

use super::Tokens;
use super::trie::{self, Node, Tries};
use crate::machine::ByteMask;
use crate::table::{NONE, Table};

/// Every token that has bytes. The root is node 0. Binding needs it; a baked program does not.
#[derive(Clone, Debug)]
pub(crate) struct TokenTrie {
    nodes: Table<Node>,
    ids: Table<u32>,
    /// Nodes with many children, by index: where their row of `rows` starts.
    crowded: hashbrown::HashMap<u32, u32>,
    /// For each of them, the child for each byte.
    rows: Vec<u32>,
    /// By node.
    depths: Vec<u16>,
    height: u32,
    /// By node, for those that are large, stand between two characters and have only UTF-8 tokens.
    subtrees: hashbrown::HashMap<u32, Subtree>,
}

/// What lies below a node.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Subtree {
    /// Of its characters.
    pub first_bytes: ByteMask,
    pub height: u32,
}

impl TokenTrie {
    /// Subtrees at least this large are worth a look for a row.
    const CROWDED: usize = 256;
    /// A subtree of fewer nodes is walked sooner than looked up.
    const LARGE: u32 = 32;

    pub fn new(tokens: Tokens<'_>) -> Self {
        // Most pairs differ in their first eight bytes, which compare as one word.
        let head = |bytes: &[u8]| {
            let mut head = [0; 8];
            let len = bytes.len().min(8);
            head[..len].copy_from_slice(&bytes[..len]);
            u64::from_be_bytes(head)
        };
        let ids = (0..tokens.len() as u32).filter(|&id| !tokens.get(id).is_empty());
        let mut sorted: Vec<(u64, u32)> = ids.map(|id| (head(tokens.get(id)), id)).collect();
        sorted.sort_unstable();
        for same_head in sorted.chunk_by_mut(|left, right| left.0 == right.0) {
            same_head.sort_by_key(|&(_, id)| tokens.get(id));
        }
        let (mut nodes, mut ids) = (Table::default(), Table::default());
        trie::append(&mut nodes, &mut ids, sorted.iter().map(|&(_, id)| (tokens.get(id), id)));

        let (mut crowded, mut rows) = (hashbrown::HashMap::new(), Vec::new());
        let tries = Tries { nodes: &nodes, items: &ids };
        let mut pending = Vec::from([0]);
        while let Some(node) = pending.pop() {
            let row = rows.len();
            crowded.insert(node, row as u32);
            rows.resize(row + 256, NONE);
            for (byte, child) in tries.children(node) {
                rows[row + usize::from(byte)] = child;
                if tries.from(child).len() >= Self::CROWDED {
                    pending.push(child);
                }
            }
        }
        let mut depths = vec![0; nodes.len() - 1];
        let mut subtrees = hashbrown::HashMap::new();
        let height = survey(tries, tokens, &mut depths, &mut subtrees);
        Self { nodes, ids, crowded, rows, depths, height, subtrees }
    }

    /// The bytes that lead to `node`.
    #[inline]
    pub fn depth(&self, node: u32) -> u32 {
        self.depths[node as usize].into()
    }

    /// The bytes of the longest token.
    pub fn height(&self) -> u32 {
        self.height
    }

    #[inline]
    pub fn subtree(&self, node: u32) -> Option<&Subtree> {
        (self.tries().span(node).1 - node >= Self::LARGE).then(|| self.subtrees.get(&node))?
    }

    #[inline]
    pub fn tries(&self) -> Tries<'_, u32> {
        Tries { nodes: &self.nodes, items: &self.ids }
    }

    #[inline]
    pub fn child(&self, node: u32, byte: u8) -> Option<u32> {
        if self.tries().from(node).len() >= Self::CROWDED
            && let Some(&row) = self.crowded.get(&node)
        {
            return Some(self.rows[row as usize + usize::from(byte)])
                .filter(|&child| child != NONE);
        }
        self.tries().child(node, byte)
    }
}

/// Finds the depths and the subtrees, and gives the greatest depth.
fn survey(
    tries: Tries<'_, u32>,
    tokens: Tokens<'_>,
    depths: &mut [u16],
    subtrees: &mut hashbrown::HashMap<u32, Subtree>,
) -> u32 {
    for node in 0..depths.len() as u32 {
        let depth = depths[node as usize] + 1;
        tries.children(node).for_each(|(_, child)| depths[child as usize] = depth);
    }
    let is_broken: Vec<_> =
        (0..tokens.len() as u32).map(|id| str::from_utf8(tokens.get(id)).is_err()).collect();
    let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
    let height = depths.iter().copied().max().unwrap_or(0);
    // Backwards, a node comes just after its subtree. By depth: what lies below the next node there,
    // and whether a token in it is broken.
    let mut pending = vec![(Subtree::default(), false); usize::from(height) + 1];
    for node in (1..depths.len() as u32).rev() {
        let ((byte, end), depth) = (tries.span(node), usize::from(depths[node as usize]));
        let (mut below, mut has_broken) = core::mem::take(&mut pending[depth]);
        if end - node >= TokenTrie::LARGE && !has_broken && !is_continuation(tries.span(node + 1).0)
        {
            subtrees.insert(node, below);
        }
        has_broken |= tries.at(node).iter().any(|&id| is_broken[id as usize]);
        if !is_continuation(byte) {
            below.first_bytes.insert(byte);
        }
        let parent = &mut pending[depth - 1];
        parent.0.first_bytes = parent.0.first_bytes.with(below.first_bytes);
        parent.0.height = parent.0.height.max(below.height + 1);
        parent.1 |= has_broken;
    }
    height.into()
}
