//! What an array or an object may take next. Nothing is offered that leaves no way to close it.

use super::frame::{Frame, Phase};
use super::leaf::Leaf;
use super::seen::{SeenView, Settled};
use crate::machine::{
    Array, Extra, Kind, MAX_DEPTH, Machine, Object, ShapeId, Size, ValueId, join,
};
use crate::pile::Inline;
use crate::policy::{Policy, Spacing};
use crate::table::{NONE, Span};

/// All that a frame's rules depend on, besides the frame.
pub(crate) struct Rules<'a> {
    pub machine: &'a Machine,
    pub policy: Policy,
    pub seen: SeenView<'a>,
}

impl Frame {
    /// The choices of an array that are still free, each with its index.
    #[inline]
    pub fn unwritten<'a>(
        &self,
        choices: &'a [ValueId],
    ) -> impl Iterator<Item = (u32, ValueId)> + Clone + use<'a> {
        let written = self.written;
        (0..).zip(choices.iter().copied()).filter(move |(index, _)| written >> index & 1 == 0)
    }

    /// Whether the shortest instance of something nests no deeper here than the limit.
    #[inline]
    pub fn has_room_for(&self, size: Size) -> bool {
        size.depth <= MAX_DEPTH - u32::from(self.depth)
    }
}

impl<'a> Rules<'a> {
    #[inline]
    pub fn new(machine: &'a Machine, policy: Policy, settled: Settled<'a>) -> Self {
        Self { machine, policy, seen: SeenView { settled, added: Inline::new(), earlier: 0 } }
    }

    #[inline]
    pub fn array(&self, frame: &Frame) -> &'a Array {
        &self.machine.arrays[frame.shape.index()]
    }

    #[inline]
    pub fn object(&self, frame: &Frame) -> &'a Object {
        &self.machine.objects[frame.shape.index()]
    }

    /// The frame that `bracket` opens for `shape`, above `parent`.
    #[inline]
    pub fn open(&self, parent: &Frame, shape: ShapeId, bracket: u8) -> Option<Frame> {
        let frame = Frame {
            shape,
            phase: Phase::Open,
            depth: parent.depth + 1,
            ..Frame::document(ValueId::NEVER)
        };
        match (shape.kind(), bracket) {
            (Kind::Array, b'[') => parent.has_room_for(self.array(&frame).size).then_some(frame),
            (Kind::Object, b'{') => {
                let object = self.object(&frame);
                parent.has_room_for(object.size).then(|| Frame {
                    owed: object.required_bytes,
                    tally: object.required,
                    until: object.first_required,
                    lacks_extra: self.extras(&frame).iter().any(|extra| extra.required == 1),
                    ..frame
                })
            }
            _ => None,
        }
    }

    /// The object that can stand for all those that `parent` expects.
    #[inline]
    pub fn switch(&self, parent: &Frame) -> Option<ShapeId> {
        let switch = self.machine.value(parent.value).switch;
        let object = self.machine.objects.get(switch as usize)?;
        parent.has_room_for(object.size).then(|| ShapeId::new(Kind::Object, switch))
    }

    /// The frame of the `object` that takes over from a switch's, after its key or its tag.
    #[inline(never)]
    pub fn switched(&self, frame: &Frame, object: u32) -> Option<Frame> {
        let parent = Frame { depth: frame.depth - 1, ..*frame };
        let next = self.open(&parent, ShapeId::new(Kind::Object, object), b'{')?;
        let next = Frame {
            below: frame.below,
            serial: frame.serial,
            owed: next.owed + frame.owed,
            ..next
        };
        Some(match self.object(&next) {
            Object { required: 0, .. } => next.at(Phase::BeforeTag),
            variant => self.with_member(&next, self.machine.first_member(variant)).after_value(),
        })
    }

    #[inline]
    pub fn may_close(&self, frame: &Frame) -> bool {
        if frame.shape.kind() == Kind::Array {
            let array = self.array(frame);
            frame.count >= array.min_items && frame.tally >= array.min_hits
        } else {
            frame.tally == 0 && frame.count >= self.object(frame).min_members
        }
    }

    /// Whether something can follow a comma.
    #[inline]
    pub fn may_go_on(&self, frame: &Frame) -> bool {
        if !self.may_close(frame) {
            return true;
        }
        if frame.shape.kind() == Kind::Array {
            self.items(frame).any(|item| !self.is_unique(frame) || self.has_fresh_item(&item))
        } else {
            self.extra_keys(frame).next().is_some()
                || self.offers_any(frame, self.object(frame).members)
        }
    }

    #[inline]
    pub fn allows_space(&self, frame: &Frame) -> bool {
        match self.policy.spacing {
            Spacing::Flexible => !frame.is_spaced && frame.depth > 0,
            Spacing::Spaced => self.needs_space(frame),
            Spacing::Compact => false,
        }
    }

    #[inline]
    pub fn needs_space(&self, frame: &Frame) -> bool {
        self.policy.spacing == Spacing::Spaced
            && matches!(frame.phase, Phase::AfterComma | Phase::BeforeValue)
            && !frame.is_spaced
            && frame.depth > 0
    }

    /// The frame, once for each value that may start at the next byte.
    #[inline]
    pub fn expected_values(&self, frame: &Frame, mut each: impl FnMut(Frame)) {
        match (frame.phase, frame.shape.kind()) {
            _ if self.needs_space(frame) => {}
            (Phase::BeforeValue, _) => each(*frame),
            (Phase::Open | Phase::AfterComma, Kind::Array) => self.items(frame).for_each(each),
            _ => {}
        }
    }

    /// An array's frame with one more item begun, for each kind that the item may be of.
    #[inline]
    pub fn items(&self, frame: &Frame) -> impl Iterator<Item = Frame> {
        let array = self.array(frame);
        let has_room = frame.count < array.max_items
            && (frame.count < self.seen.settled.capacity || !array.is_set());
        let item = move |value, hits| {
            (has_room && frame.has_room_for(self.machine.value(value).size)).then(|| Frame {
                value,
                count: frame.count + 1,
                tally: hits,
                ..*frame
            })
        };
        let hits = frame.tally;
        let lacking = array.min_hits.saturating_sub(hits);
        // With no upper limit, hits past the lower one need not be told apart.
        let counted = if array.max_hits == NONE && lacking == 0 { hits } else { hits + 1 };
        let as_hit = move |value| item(value, counted).filter(|_| hits < array.max_hits);
        let as_rest =
            move |value| item(value, hits).filter(|item| array.max_items - item.count >= lacking);
        let kinds = match array.prefix.of(&self.machine.items).get(frame.count as usize) {
            Some(&value) => [item(value, hits), None],
            None if array.choices.len > 0 => [None, None],
            None => [as_rest(array.rest), as_hit(array.hit)],
        };
        let choices = frame.unwritten(array.choices.of(&self.machine.items));
        kinds.into_iter().flatten().chain(choices.filter_map(move |(index, value)| {
            let item = if index < array.hit_choices { as_hit(value) } else { as_rest(value) };
            Some(Frame { written: frame.written | 1 << index, ..item? })
        }))
    }

    /// An object's frame just inside a declared key, if one may come.
    #[inline]
    pub fn declared_key(&self, frame: &Frame) -> Option<Frame> {
        let object = self.object(frame);
        let may_come =
            frame.tally > u32::from(frame.lacks_extra) && object.min_members <= object.required;
        (may_come || self.offers_any(frame, object.members)).then(|| Frame {
            leaf: Leaf::text(self.machine, object.keys),
            ..frame.at(Phase::InKey)
        })
    }

    #[inline]
    pub fn offers_any(&self, frame: &Frame, members: Span) -> bool {
        members.indices().any(|index| self.offers(frame, index))
    }

    /// Whether the declared member `index` may come next.
    #[inline]
    pub fn offers(&self, frame: &Frame, index: u32) -> bool {
        let member = &self.machine.members[index as usize];
        let is_in_turn = self.policy.any_order || member.position <= frame.until;
        is_in_turn
            && self.is_ahead(frame, index)
            && frame.has_room_for(member.size)
            && self.counts_allow(frame, member.required == 1, || self.with_member(frame, index))
    }

    /// Whether the declared member `index` has been neither written nor passed over.
    #[inline]
    pub fn is_ahead(&self, frame: &Frame, index: u32) -> bool {
        let member = &self.machine.members[index as usize];
        if !self.policy.any_order {
            return member.position >= frame.next;
        }
        match 1_u64.checked_shl(member.position) {
            Some(bit) => frame.written & bit == 0,
            // `next` holds the member that is being tried, which is not yet among the seen.
            None => {
                member.position + 1 != frame.next && !self.seen.had(frame, join(member.key_hash))
            }
        }
    }

    /// Whether one more member keeps both ends of the object's member count in reach.
    #[inline]
    fn counts_allow(&self, frame: &Frame, is_required: bool, after: impl Fn() -> Frame) -> bool {
        let object = self.object(frame);
        let planned = frame.count + frame.tally + u32::from(!is_required);
        planned <= object.max_members
            && (planned <= self.seen.settled.capacity || !self.machine.takes_extras(object))
            && (planned >= object.min_members || self.filler_bytes(&after()).is_some())
    }

    /// The frame after the key of the declared member `index`.
    #[inline]
    pub fn with_member(&self, frame: &Frame, index: u32) -> Frame {
        let member = &self.machine.members[index as usize];
        Frame {
            value: member.value,
            next: member.position + 1,
            until: member.next_required,
            written: frame.written | 1_u64.checked_shl(member.position).unwrap_or(0),
            leaf: Leaf::None,
            ..self.with_one_more(frame.at(Phase::BeforeColon), member.required == 1, member.size)
        }
    }

    #[inline]
    fn with_one_more(&self, mut frame: Frame, was_owed: bool, size: Size) -> Frame {
        frame.count += 1;
        if was_owed {
            frame.tally -= 1;
            frame.owed -= size.bytes + self.policy.separator_bytes();
        }
        frame
    }

    #[inline]
    pub fn extras(&self, frame: &Frame) -> &'a [Extra] {
        self.object(frame).extras.of(&self.machine.extras)
    }

    /// An object's frame just inside an undeclared key, for each kind that may come.
    #[inline]
    pub fn extra_keys(&self, frame: &Frame) -> impl Iterator<Item = Frame> {
        self.extras(frame).iter().filter_map(move |extra| self.extra_key(frame, extra))
    }

    /// The same for one kind.
    #[inline]
    pub fn extra_key(&self, frame: &Frame, extra: &Extra) -> Option<Frame> {
        if !frame.has_room_for(extra.size) {
            return None;
        }
        let is_owed = frame.lacks_extra && extra.required == 1;
        let key = Frame {
            value: extra.value,
            lacks_extra: frame.lacks_extra && !is_owed,
            undeclared: frame.undeclared + 1,
            leaf: Leaf::text(self.machine, extra.keys),
            ..self.with_one_more(frame.at(Phase::InExtraKey), is_owed, extra.size)
        };
        let spares_the_owed = |owed: &Extra| owed.required == 0 || key.undeclared < owed.spare;
        ((!key.lacks_extra || self.extras(frame).iter().all(spares_the_owed))
            && self.counts_allow(frame, is_owed, || key)
            && (self.is_endless(extra.keys) || self.can_stay_fresh(&key)))
        .then_some(key)
    }

    /// The bytes of the optional members that an object needs for its least count, if it has enough.
    pub fn filler_bytes(&self, frame: &Frame) -> Option<u32> {
        let object = self.object(frame);
        let wanted = object.min_members.saturating_sub(frame.count + frame.tally);
        if wanted == 0 {
            return Some(0);
        }
        let members = &self.machine.members;
        let ranked = object.members.of(members).iter().map(|member| member.ranked);
        let declared = ranked
            .filter(|&index| members[index as usize].required == 0 && self.is_ahead(frame, index))
            .map(|index| members[index as usize].size)
            .filter(|&size| frame.has_room_for(size));
        let taken = frame.undeclared + u32::from(frame.lacks_extra);
        let spare = spare_members(self.extras(frame), taken);
        let fillers = cheapest(wanted, declared, spare.filter(|&size| frame.has_room_for(size)))?;
        Some(fillers.bytes + wanted * self.policy.separator_bytes())
    }
}

/// Undeclared members that are sure to be free once any `taken` have been written, shortest first.
pub(crate) fn spare_members(extras: &[Extra], taken: u32) -> impl Iterator<Item = Size> {
    // The required kind may share keys with the others, so only one side can be counted.
    let [others, required] = [0, 1].map(|required| {
        extras.iter().filter(move |it| it.required == required && it.size != Size::ENDLESS)
    });
    let kinds = core::cmp::max_by_key(required, others, |kinds| {
        kinds.clone().map(|it| it.spare).sum::<u32>()
    });
    // There are few kinds, and finding each next one needs no room to sort them in.
    let kinds = kinds.map(|it| (it.size, it.spare)).zip(0..);
    let sorted = core::iter::successors(kinds.clone().min(), move |last| {
        kinds.clone().filter(|kind| kind > last).min()
    });
    // What is really free may be any of the shorter kinds, so each is as deep as those before it.
    let members = sorted.scan(0, |depth, ((size, spare), _)| {
        *depth = size.depth.max(*depth);
        Some(core::iter::repeat_n(Size { depth: *depth, ..size }, spare as usize))
    });
    members.flatten().skip(taken as usize)
}

/// The `wanted` shortest of two sorted lists, taken together.
pub(crate) fn cheapest(
    wanted: u32,
    declared: impl Iterator<Item = Size>,
    spare: impl Iterator<Item = Size>,
) -> Option<Size> {
    let (mut declared, mut spare) = (declared.peekable(), spare.peekable());
    let mut total = Size::default();
    for _ in 0..wanted {
        let next = declared.next_if(|size| spare.peek().is_none_or(|other| size <= other));
        total = total.beside(next.or_else(|| spare.next())?, 1);
    }
    Some(total)
}
