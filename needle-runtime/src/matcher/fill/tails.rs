//! Finds the tails that fit the stack.
//!
//! Their structure is followed frame by frame, and their segments are looked up in the verdicts of
//! the value or key that comes next. What a verdict cannot settle is *asked* of the general walk.

use core::ops::Range;

use crate::constraint::ConstraintTables;
use crate::machine::{Kind, TextId};
use crate::masks::{Junction, Root, TailTables, ones_in};
use crate::matcher::Snapshot;
use crate::matcher::frame::{Frame, Phase};
use crate::matcher::starts::Verdicts;
use crate::matcher::walk::{Cursor, Walk};

pub(super) struct TailWalk<'w, 'a> {
    matcher: &'a Snapshot<'a>,
    tables: &'a ConstraintTables,
    tails: &'a TailTables,
    walk: &'w mut Walk<'a>,
    /// Where the general walk starts from.
    at: Cursor,
    /// With a budget, the most bytes that may be needed after the tail.
    limit: Option<u32>,
    /// The nodes that fit are added here.
    reached: &'w mut [u32],
}

impl<'w, 'a> TailWalk<'w, 'a> {
    #[inline]
    pub fn new(
        matcher: &'a Snapshot<'a>,
        walk: &'w mut Walk<'a>,
        limit: Option<u32>,
        reached: &'w mut [u32],
    ) -> Self {
        let tables = matcher.tables;
        let tails = &tables.vocab.0.tails;
        Self { matcher, tables, tails, walk, at: matcher.cursor(), limit, reached }
    }

    /// From a frame that is in no leaf.
    #[inline]
    pub fn between(&mut self, root: Root, frame: &Frame) {
        self.reach(self.tails.root(root), frame);
    }

    /// From a frame whose leaf ends here.
    #[inline]
    pub fn after_leaf(&mut self, root: Root, frame: &Frame) {
        let before = self.at;
        if let Some(frame) = self.walk.end_leaf(frame) {
            self.at.added = self.walk.rules.seen.added.len() as u32;
            self.walk.rewind(self.at);
            self.between(root, &frame);
        }
        self.at = before;
        self.walk.rewind(before);
    }

    /// From a frame whose leaf goes on.
    pub fn in_leaf(&mut self, root: Root, frame: &Frame) {
        let root = self.tails.root(root);
        self.ask(root, frame, self.subtree(root));
    }

    #[inline]
    fn add(&mut self, node: u32) {
        self.reached[node as usize / 32] |= 1 << (node % 32);
    }

    #[inline]
    fn subtree(&self, node: u32) -> Range<u32> {
        node..self.tails.tries().span(node).1
    }

    /// `frame` has read the bytes of `node`.
    fn reach(&mut self, node: u32, frame: &Frame) {
        let junction = &self.tails.junctions[node as usize];
        if self.limit.is_none_or(|it| self.walk.rules.is_within(frame, self.tables.widest, it)) {
            self.add(node);
        }
        if let Some(child) = junction.next(b' ')
            && self.walk.rules.allows_space(frame)
        {
            self.reach(child, &Frame { is_spaced: true, ..*frame });
        }
        match frame.phase {
            Phase::BeforeColon | Phase::BeforeTag => {
                if let Some(child) = junction.next(b':') {
                    self.reach(child, &frame.after_colon());
                }
            }
            Phase::AfterValue if frame.depth == 0 => {}
            Phase::AfterValue => {
                if let Some(child) = junction.next(b',')
                    && self.walk.rules.may_go_on(frame)
                {
                    self.reach(child, &frame.at(Phase::AfterComma));
                }
                self.close(node, junction, frame);
            }
            Phase::Open => {
                self.close(node, junction, frame);
                self.segments(node, junction, frame);
            }
            _ => self.segments(node, junction, frame),
        }
    }

    #[inline]
    fn close(&mut self, node: u32, junction: &Junction, frame: &Frame) {
        let is_array = frame.shape.kind() == Kind::Array;
        let child = if is_array { junction.next(b']') } else { junction.next(b'}') };
        let Some(child) = child.filter(|_| self.walk.rules.may_close(frame)) else { return };
        let parents = frame.below.of(self.walk.stack);
        if let [parent] = parents {
            return self.reach(child, &parent.after_value());
        }
        let machine = self.walk.rules.machine;
        let mut waiting =
            parents.iter().filter(|it| machine.shapes_of(it.value).contains(&frame.shape));
        match (waiting.next(), waiting.next()) {
            (Some(parent), None) => self.reach(child, &parent.after_value()),
            // Following each on its own would multiply the widths of nested unions.
            _ => self.ask(node, frame, self.subtree(child)),
        }
    }

    #[inline]
    fn segments(&mut self, node: u32, junction: &Junction, frame: &Frame) {
        let nodes = junction.segments(node);
        if nodes.is_empty() || self.walk.rules.needs_space(frame) {
            return;
        }
        let is_known = junction.is_outer() && u32::from(frame.depth) < self.tables.shallow;
        match (frame.phase, frame.shape.kind()) {
            (Phase::Open | Phase::AfterComma, Kind::Object) => self.keys(node, frame, is_known),
            _ if !is_known => self.ask(node, frame, nodes),
            (Phase::BeforeValue, _) => self.value(node, frame, frame, nodes),
            _ => {
                let rules = self.matcher.rules();
                rules.items(frame).for_each(|item| self.value(node, frame, &item, nodes.clone()));
            }
        }
    }

    /// `begun` is `frame` with one kind of item or value begun.
    fn value(&mut self, node: u32, frame: &Frame, begun: &Frame, nodes: Range<u32>) {
        let rules = &self.walk.rules;
        let Some(start) = self.tables.starts.values.get(begun.value.0 as usize) else { return };
        if rules.is_unique(begun) {
            let is_endless = rules.machine.shapes_of(begun.value).iter().all(|shape| {
                shape.kind() == Kind::Text && rules.is_endless(TextId(shape.index() as u32))
            });
            return self.fresh(
                node,
                frame,
                start.verdicts,
                nodes,
                is_endless && self.is_far(frame),
            );
        }
        let is_near =
            |limit| rules.closing_distance(begun).saturating_add(start.most_bytes) > limit;
        if self.limit.is_some_and(is_near) {
            return self.ask(node, frame, nodes);
        }
        for (word, verdicts) in self.verdicts(start.verdicts, nodes) {
            self.reached[word] |= verdicts.fit & !verdicts.end;
            for end in ones_in(word, verdicts.end) {
                self.reach(end, &begun.after_value());
            }
            for past in ones_in(word, verdicts.past) {
                self.ask(node, frame, self.subtree(past));
            }
        }
    }

    fn keys(&mut self, node: u32, frame: &Frame, is_known: bool) {
        let quote = node + 1;
        let (b'"', end) = self.tails.tries().span(quote) else { return };
        if frame.phase == Phase::Open && !self.walk.rules.may_go_on(frame) {
            return;
        }
        if !self.is_far(frame) || !(is_known || end == quote + 1) {
            return self.ask(node, frame, quote..end);
        }
        self.add(quote);
        let (inside, keys) = (quote + 1..end, &self.tables.starts.keys);
        if inside.is_empty() {
            return;
        }
        let object = self.walk.rules.object(frame);
        for extra in self.walk.rules.extras(frame) {
            let (rules, verdicts) = (&self.walk.rules, keys[extra.keys.0 as usize]);
            let is_endless = rules.is_endless(extra.keys);
            if !is_endless || rules.extra_key(frame, extra).is_some() {
                self.fresh(node, frame, verdicts, inside.clone(), is_endless);
            }
        }
        if object.members.len > 0 {
            self.fresh(node, frame, keys[object.keys.0 as usize], inside, false);
        }
    }

    /// The segments of a string or scalar that earlier ones can rule out. If `is_endless`, they
    /// cannot until it ends.
    #[inline]
    fn fresh(&mut self, node: u32, frame: &Frame, start: u32, nodes: Range<u32>, is_endless: bool) {
        for (word, verdicts) in self.verdicts(start, nodes.clone()) {
            if !is_endless && verdicts.fit | verdicts.end != 0 {
                return self.ask(node, frame, nodes);
            }
            self.reached[word] |= verdicts.fit & !verdicts.end;
            for end in ones_in(word, verdicts.end) {
                self.ask(node, frame, self.subtree(end));
            }
        }
    }

    /// Whether the budget leaves room for whichever key or item comes next.
    #[inline]
    fn is_far(&self, frame: &Frame) -> bool {
        self.limit.is_none_or(|limit| {
            self.walk.rules.quick_bound(frame, self.tables.widest).is_some_and(|it| it <= limit)
        })
    }

    /// The verdicts on `nodes`, each with the index of its word.
    #[inline]
    fn verdicts(
        &self,
        start: u32,
        nodes: Range<u32>,
    ) -> impl Iterator<Item = (usize, Verdicts)> + use<'a> {
        let all = &self.tables.starts.verdicts[start as usize..];
        (nodes.start / 32..nodes.end.div_ceil(32)).map(move |word| {
            let below = |node: u32| ((1_u64 << node.saturating_sub(word * 32).min(32)) - 1) as u32;
            let wanted = below(nodes.end) & !below(nodes.start);
            let Verdicts { fit, end, past } = all[word as usize];
            (word as usize, Verdicts { fit: fit & wanted, end: end & wanted, past: past & wanted })
        })
    }

    /// Steps `frame` from `node` to the nodes `wanted`, which are below it.
    #[inline(never)]
    fn ask(&mut self, node: u32, frame: &Frame, wanted: Range<u32>) {
        for (byte, child) in self.towards(node, wanted.clone()) {
            if let Some(at) = self.walk.step_only(self.at, *frame, byte) {
                self.follow(child, at, &wanted);
            }
        }
        self.walk.rewind(self.at);
    }

    fn follow(&mut self, node: u32, at: Cursor, wanted: &Range<u32>) {
        if self.matcher.is_within(self.walk, at, self.limit) {
            self.add(node);
        }
        for (byte, child) in self.towards(node, wanted.clone()) {
            if let Some(next) = self.walk.step(at, byte) {
                self.follow(child, next, wanted);
            }
        }
    }

    #[inline]
    fn towards(&self, node: u32, wanted: Range<u32>) -> impl Iterator<Item = (u8, u32)> + use<'a> {
        let tries = self.tails.tries();
        let children = tries.children(node).take_while(move |child| child.1 < wanted.end);
        children.filter(move |child| tries.span(child.1).1 > wanted.start)
    }
}
