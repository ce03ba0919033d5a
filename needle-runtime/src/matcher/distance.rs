//! How many bytes a frame needs to end the document, which is what a budget is held against.
//!
//! Wherever the distance is above zero, some byte lowers it. Each byte is a token, so a matcher that
//! keeps the distance within the tokens left can always finish.

use super::containers::{Rules, cheapest};
use super::frame::{Frame, Phase};
use super::leaf::Leaf;
use crate::machine::{Array, Kind, Machine, Size};
use crate::table::{NONE, Span};

impl Rules<'_> {
    /// The distance of a frame whose current member or item has ended.
    #[inline]
    pub fn closing_distance(&self, frame: &Frame) -> u32 {
        let lacking = match frame.shape.kind() {
            Kind::Document => return frame.owed,
            _ if self.may_close(frame) => 0,
            Kind::Array => {
                let separator = self.policy.separator_bytes();
                lacking_items(self.machine, self.array(frame), frame, separator).bytes
            }
            _ => self.filler_bytes(frame).unwrap_or(NONE),
        };
        lacking.saturating_add(frame.owed + 1)
    }

    /// The distance of a frame whose leaf, other than a declared key, has ended.
    pub fn distance_after_leaf(&self, frame: &Frame) -> u32 {
        let phase =
            if frame.phase == Phase::InExtraKey { Phase::BeforeColon } else { Phase::AfterValue };
        self.distance(&frame.at(phase))
    }

    pub fn distance(&self, frame: &Frame) -> u32 {
        let space = u32::from(self.needs_space(frame));
        let with_value = |bytes: u32| {
            let value = self.machine.value(frame.value).size.bytes;
            self.closing_distance(frame).saturating_add(bytes).saturating_add(value)
        };
        match (frame.phase, frame.leaf) {
            (Phase::Open, _) if self.may_close(frame) => self.closing_distance(frame),
            (Phase::Open | Phase::AfterComma, _) => {
                self.distance_by_one_more(frame).saturating_add(space)
            }
            (Phase::BeforeColon, _) => with_value(self.policy.separator_bytes()),
            (Phase::BeforeTag, _) => {
                self.distance_by_one_more(frame).saturating_add(self.policy.separator_bytes())
            }
            (Phase::BeforeValue, _) => with_value(space),
            (Phase::InKey, Leaf::Text(key)) => {
                self.distance_by_member(frame, self.machine.state(key.state).members) - key.chars
            }
            (Phase::InKey | Phase::InExtraKey | Phase::InValue, leaf) => {
                self.bytes_to_end(frame, &leaf).saturating_add(self.distance_after_leaf(frame))
            }
            (Phase::Waiting | Phase::AfterValue | Phase::Closed, _) => self.closing_distance(frame),
        }
    }

    /// The fewest bytes that end `leaf` as a value that `frame` can take, or [`NONE`].
    #[inline]
    pub fn bytes_to_end(&self, frame: &Frame, leaf: &Leaf) -> u32 {
        let bytes = if self.needs_fresh(frame) {
            leaf.fresh_end(self.machine, &|hash| self.is_taken(frame, hash)).map(|end| end.0)
        } else {
            leaf.bytes_to_end(self.machine)
        };
        bytes.unwrap_or(NONE)
    }

    /// The distance by way of the best next item or member.
    fn distance_by_one_more(&self, frame: &Frame) -> u32 {
        if frame.shape.kind() == Kind::Array {
            return self
                .items(frame)
                .map(|item| self.distance_by_item(&item))
                .min()
                .unwrap_or(NONE);
        }
        let extras = self.extra_keys(frame).map(|key| self.distance(&key));
        let declared = self.distance_by_member(frame, self.object(frame).members);
        extras.fold(declared, u32::min).saturating_add(1)
    }

    fn distance_by_item(&self, item: &Frame) -> u32 {
        if !self.is_unique(item) {
            return self
                .closing_distance(item)
                .saturating_add(self.machine.value(item.value).size.bytes);
        }
        let shapes = self.machine.shapes_of(item.value).iter();
        let leaves = shapes.filter_map(|&shape| Leaf::begin(self.machine, shape));
        let by_leaf = |(leaf, taken)| {
            self.distance(&Frame { leaf, ..item.at(Phase::InValue) }).saturating_add(taken)
        };
        leaves.map(by_leaf).min().unwrap_or(NONE)
    }

    /// The distance from a key's opening quote, by way of the best of `members`.
    fn distance_by_member(&self, frame: &Frame, members: Span) -> u32 {
        let offered = members.indices().filter(|&index| self.offers(frame, index));
        let by_member = |index: u32| {
            let bytes = self.machine.members[index as usize].size.bytes - 1;
            self.closing_distance(&self.with_member(frame, index)).saturating_add(bytes)
        };
        offered.map(by_member).min().unwrap_or(NONE)
    }

    /// Whether the distance is at most `limit`. `widest` is the machine's most for one member.
    #[inline]
    pub fn is_within(&self, frame: &Frame, widest: u32, limit: u32) -> bool {
        self.quick_bound(frame, widest).is_some_and(|bound| bound <= limit)
            || self.distance(frame) <= limit
    }

    /// Whether a frame in a leaf can end, as a fresh value if need be, and within `limit`.
    pub fn is_open(&self, frame: &Frame, widest: u32, limit: Option<u32>) -> bool {
        self.can_go_on(frame) && limit.is_none_or(|limit| self.is_within(frame, widest, limit))
    }

    /// No less than the distance.
    pub fn distance_at_most(&self, frame: &Frame, widest: u32) -> u32 {
        self.quick_bound(frame, widest).unwrap_or_else(|| self.distance(frame))
    }

    /// No less than the distance, where that takes no search.
    #[inline]
    pub fn quick_bound(&self, frame: &Frame, widest: u32) -> Option<u32> {
        let detour = match frame.phase {
            Phase::Open | Phase::AfterComma => self.next_fresh_detour(frame),
            _ => (!(frame.is_in_leaf() && self.needs_fresh(frame))).then_some(0),
        };
        Some(self.closing_distance(frame).saturating_add(widest).saturating_add(detour?))
    }
}

/// The items that an array still needs after those of `frame`, each with a separator.
pub(crate) fn lacking_items(
    machine: &Machine,
    array: &Array,
    frame: &Frame,
    separator: u32,
) -> Size {
    let (count, hits) = (frame.count, frame.tally);
    let lacking_hits = array.min_hits.saturating_sub(hits);
    let prefix = array.prefix.of(&machine.items);
    let prefix_end =
        if lacking_hits > 0 { array.prefix.len } else { array.prefix.len.min(array.min_items) };
    let prefix = prefix.get(count as usize..prefix_end as usize).unwrap_or_default();
    let planned = (count + prefix.len() as u32).saturating_add(lacking_hits);
    let fillers = array.min_items.saturating_sub(planned);
    let separators = Size { bytes: separator, depth: 0 };
    if array.choices.len > 0 {
        let free = frame.unwritten(array.choices.of(&machine.items));
        let of_kind = |is_hit: bool| {
            let kind = free.clone().filter(move |it| (it.0 < array.hit_choices) == is_hit);
            kind.map(|it| machine.value(it.1).size)
        };
        let spare_hits = of_kind(true).take(array.max_hits.saturating_sub(hits) as usize);
        let needed = cheapest(lacking_hits, of_kind(true), core::iter::empty());
        let filling = cheapest(fillers, of_kind(false), spare_hits.skip(lacking_hits as usize));
        let items = needed.zip(filling).map_or(Size::ENDLESS, |(hits, rest)| hits.beside(rest, 1));
        return items.beside(separators, lacking_hits.saturating_add(fillers));
    }
    if array.unique == 1 && fillers > 0 {
        let bytes = array.lacking_bytes.of(&machine.lacking_bytes).get(count as usize);
        return bytes
            .map_or(Size::ENDLESS, |&bytes| Size { bytes, depth: 0 })
            .beside(separators, fillers);
    }
    let (hit, rest) = (machine.value(array.hit).size, machine.value(array.rest).size);
    // Where hits are shorter than the rest, as many as are allowed stand in for it.
    let spare_hits = if hit < rest {
        array.max_hits.saturating_sub(hits + lacking_hits).min(fillers)
    } else {
        0
    };
    let total =
        prefix.iter().fold(Size::default(), |sum, &item| sum.beside(machine.value(item).size, 1));
    total
        .beside(hit, lacking_hits + spare_hits)
        .beside(rest, fillers - spare_hits)
        .beside(separators, planned.saturating_add(fillers) - count)
}
