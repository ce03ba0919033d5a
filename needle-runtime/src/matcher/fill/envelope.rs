//! The tokens that start in a format's envelope, or reach it from inside a value.

use super::Filler;
use crate::envelope::Course;
use crate::masks::{IN_VOCAB, Landing, LeaverTrie, MaskId, Passage, TokenSet, ones};
use crate::matcher::frame::{Frame, Phase};
use crate::matcher::leaf::Leaf;
use crate::table::NONE;
use crate::vocab::trie::Tries;

impl<'a: 'b, 'b> Filler<'a, 'b> {
    /// All the tokens of a format.
    #[inline(never)]
    pub(super) fn format_tokens(&mut self, course: Course<'_>) {
        let (document, top) =
            (&self.matcher.stack[0], &self.matcher.stack[self.matcher.top.start as usize]);
        if document.phase != Phase::AfterValue {
            self.text_tokens();
            let masks = &self.tables.envelope_masks;
            let leaving =
                &masks.leavings[masks.departures[document.state() as usize].leaving as usize];
            let LeaverTrie { root, depth } =
                leaving[usize::from(matches!(top.leaf, Leaf::Text(_)))];
            if u32::from(top.depth) <= depth {
                self.leavers(root);
            }
        }
        if let Some(frame) = self.matcher.between_values() {
            self.departures(course, &frame);
        }
    }

    fn leavers(&mut self, root: u32) {
        let (matcher, masks, limit) = (self.matcher, &self.tables.envelope_masks, self.limit);
        let tries = Tries { nodes: &masks.leaver_nodes, items: &masks.leaver_ids };
        for (_, node) in tries.children(root) {
            self.walk.descend(matcher.cursor(), tries, node, &mut |walk, at, tokens| {
                if matcher.is_within(walk, at, limit) {
                    self.mask.add(tokens);
                }
            });
        }
    }

    fn departures(&mut self, course: Course<'_>, frame: &Frame) {
        let masks = &self.tables.envelope_masks;
        let departures = &masks.departures[frame.state() as usize];
        let (limit, reasoning_limit) =
            (self.limit.unwrap_or(NONE - 1), self.matcher.reasoning_limit);
        let fits = |&Landing { state, inside, calls, tool, is_reasoning }: &Landing| {
            let distance = course.distances(frame.count + calls)[state as usize];
            distance.saturating_add(inside) <= limit
                && (calls == 0 || course.allows(tool, frame.count))
                && (is_reasoning == 0 || distance < reasoning_limit)
        };

        let texts = departures.texts.of(&masks.passages);
        if texts.iter().all(|passage| fits(&passage.landing)) {
            self.add_set(departures.all_texts);
        } else {
            texts.iter().filter(|it| fits(&it.landing)).for_each(|it| self.add_set(it.tokens));
        }

        let (distances, mut others) =
            (course.distances(frame.count), departures.others.of(&masks.passages));
        while let [Passage { landing, tokens, beyond }, rest @ ..] = others {
            others = rest;
            if landing.calls > 1 {
                self.try_set(*tokens);
            } else if fits(landing) {
                self.add_set(*tokens);
            } else if distances[landing.state as usize] == NONE {
                others = &rest[*beyond as usize..];
            }
        }

        for edge in course.envelope.token_edges_of(frame.state()) {
            let is_reasoning = course.envelope.station(edge.target).is_reasoning().into();
            if fits(&Landing { state: edge.target, inside: 0, calls: 0, tool: 0, is_reasoning }) {
                self.mask.add_one(edge.token);
            }
        }
    }

    #[inline]
    fn parts_of(&self, TokenSet { base, ids }: TokenSet) -> (Option<&'a [u32]>, &'a [u32]) {
        let masks = &self.tables.envelope_masks;
        let base = match base {
            MaskId::NONE => None,
            MaskId(start) if start & IN_VOCAB == 0 => {
                Some(&masks.words[start as usize..][..self.mask_words])
            }
            _ => Some(self.common(base)),
        };
        (base, ids.of(&masks.ids))
    }

    #[inline]
    fn add_set(&mut self, set: TokenSet) {
        self.add_all(self.parts_of(set));
    }

    #[cold]
    fn try_set(&mut self, set: TokenSet) {
        let (base, ids) = self.parts_of(set);
        let tokens = ones(base.unwrap_or_default().iter().copied()).chain(ids.iter().copied());
        for token in tokens {
            if self.allows(token) {
                self.mask.add_one(token);
            }
        }
    }
}
