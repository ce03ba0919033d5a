//! Byte strings in a trie whose nodes are in depth-first order, so a subtree is a run of nodes
//! and its items are a run of items.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

/// The most nodes in one trie.
pub(crate) const MAX_NODES: usize = 1 << 24;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// The byte that leads here, and above it the size of the subtree.
    packed: u32,
    /// Its items end where those of the next node start.
    first_item: u32,
}

impl Node {
    #[inline]
    fn byte(self) -> u8 {
        self.packed as u8
    }

    #[inline]
    fn size(self) -> u32 {
        self.packed >> 8
    }
}

/// Adds a trie of strings that are in order, and gives its root.
#[cfg(feature = "alloc")]
pub(crate) fn append<'a, T: Clone>(
    nodes: &mut crate::table::Table<Node>,
    items: &mut crate::table::Table<T>,
    sorted: impl IntoIterator<Item = (&'a [u8], T)>,
) -> u32 {
    use alloc::vec::Vec;

    let (nodes, items) = (nodes.to_mut(), items.to_mut());
    let root = nodes.len();
    let mut path = Vec::from([root]);
    let close = |nodes: &mut Vec<Node>, path: &mut Vec<usize>, keep: usize| {
        for index in path.drain(keep..) {
            nodes[index].packed |= ((nodes.len() - index) as u32) << 8;
        }
    };
    nodes.push(Node { packed: 0, first_item: items.len() as u32 });
    let mut previous: &[u8] = &[];
    for (string, item) in sorted {
        let shared = previous.iter().zip(string).take_while(|(a, b)| a == b).count();
        close(nodes, &mut path, shared + 1);
        for &byte in &string[shared..] {
            path.push(nodes.len());
            nodes.push(Node { packed: byte.into(), first_item: items.len() as u32 });
        }
        items.push(item);
        previous = string;
    }
    close(nodes, &mut path, 0);
    nodes.push(Node { packed: 0, first_item: items.len() as u32 });
    root as u32
}

/// Any number of tries over shared tables.
pub(crate) struct Tries<'a, T> {
    pub nodes: &'a [Node],
    pub items: &'a [T],
}

impl<T> Clone for Tries<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Tries<'_, T> {}

impl<'a, T> Tries<'a, T> {
    /// Each child's byte and index.
    #[inline]
    pub fn children(self, node: u32) -> impl Iterator<Item = (u8, u32)> + use<'a, T> {
        let mut rest = node + 1..node + self.nodes[node as usize].size();
        core::iter::from_fn(move || {
            let index = rest.clone().next()?;
            let child = self.nodes[index as usize];
            rest.start += child.size();
            Some((child.byte(), index))
        })
    }

    /// A node's byte, and the node after its subtree.
    #[inline]
    pub fn span(self, node: u32) -> (u8, u32) {
        let record = self.nodes[node as usize];
        (record.byte(), node + record.size())
    }

    #[inline]
    pub fn child(self, node: u32, byte: u8) -> Option<u32> {
        let (found, child) = self.children(node).find(|child| child.0 >= byte)?;
        (found == byte).then_some(child)
    }

    /// The most bytes that lead on from `node`.
    pub fn height(self, node: u32) -> u32 {
        self.children(node).map(|(_, child)| 1 + self.height(child)).max().unwrap_or(0)
    }

    /// The items whose string ends at `node`.
    #[inline]
    pub fn at(self, node: u32) -> &'a [T] {
        self.of(node..node + 1)
    }

    /// The items at `node` and below it.
    #[inline]
    pub fn from(self, node: u32) -> &'a [T] {
        self.of(node..node + self.nodes[node as usize].size())
    }

    #[inline]
    fn of(self, nodes: Range<u32>) -> &'a [T] {
        let Range { start, end } = self.indices(nodes);
        &self.items[start as usize..end as usize]
    }

    /// Where the items of a run of nodes are.
    #[inline]
    pub fn indices(self, nodes: Range<u32>) -> Range<u32> {
        self.nodes[nodes.start as usize].first_item..self.nodes[nodes.end as usize].first_item
    }
}
