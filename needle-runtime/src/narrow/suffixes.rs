//! The automaton of a text's spans, with at most two nodes for each character.
//!
//! It is a suffix automaton over characters that are marked with whether a span may start at them.
//! The first node keeps only its marked edges, so every path starts where a word does.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

/// Node 0 is the start.
#[derive(Clone, Default)]
pub(super) struct Node {
    /// Sorted: a character, its mark, and the next node.
    pub edges: Vec<((char, bool), u32)>,
    pub accepts: bool,
    /// The length of the longest span that leads here.
    longest: u32,
    /// The node of the longest suffix that also occurs elsewhere.
    shorter: Option<u32>,
}

impl Node {
    fn find(&self, symbol: (char, bool)) -> Result<usize, usize> {
        self.edges.binary_search_by_key(&symbol, |edge| edge.0)
    }
}

pub(super) fn build(text: &str, words: &[Range<usize>]) -> Vec<Node> {
    let mut nodes = vec![Node::default()];
    let (mut whole, mut ends, mut words) = (0, Vec::new(), words.iter().peekable());
    for (at, char) in text.char_indices() {
        let starts = words.peek().is_some_and(|word| word.start == at);
        whole = extend(&mut nodes, whole, (char, starts));
        if words.next_if(|word| word.end == at + char.len_utf8()).is_some() {
            ends.push(whole);
        }
    }
    for end in ends {
        let mut next = Some(end);
        while let Some(node) = next.map(|it| &mut nodes[it as usize]).filter(|it| !it.accepts) {
            (node.accepts, next) = (true, node.shorter);
        }
    }
    nodes[0].accepts = false;
    nodes[0].edges.retain(|&((_, starts), _)| starts);
    nodes
}

/// Adds a symbol to the text that ends at the node `whole`, and gives the node where it then ends.
fn extend(nodes: &mut Vec<Node>, whole: u32, symbol: (char, bool)) -> u32 {
    let (fresh, longest) = (nodes.len() as u32, nodes[whole as usize].longest + 1);
    nodes.push(Node { longest, shorter: Some(0), ..Node::default() });
    let mut suffix = Some(whole);
    let (mut known, longest) = loop {
        let Some(node) = suffix.map(|it| &mut nodes[it as usize]) else { return fresh };
        match node.find(symbol) {
            Ok(at) => break (node.edges[at].1, node.longest + 1),
            Err(at) => node.edges.insert(at, (symbol, fresh)),
        }
        suffix = node.shorter;
    };
    // Only the shorter of the known node's spans now end in one more place, so they move out.
    if nodes[known as usize].longest > longest {
        let split = nodes.len() as u32;
        nodes.push(Node { longest, ..nodes[known as usize].clone() });
        while let Some(node) = suffix.map(|it| &mut nodes[it as usize])
            && let Ok(at) = node.find(symbol)
            && node.edges[at].1 == known
        {
            (node.edges[at].1, suffix) = (split, node.shorter);
        }
        nodes[known as usize].shorter = Some(split);
        known = split;
    }
    nodes[fresh as usize].shorter = Some(known);
    fresh
}
