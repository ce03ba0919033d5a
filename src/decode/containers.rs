//! Objects and arrays.
//!
//! A small model writes every key that it is told of, or stops at random. So it does not choose
//! among one object's declared keys: each is put to it in turn, and an optional member stays only if
//! its value has support.

use std::ops::Range;

use super::answer::{Step, Stop};
use super::writer::{Support, is_absent};
use super::{Writer, log};
use crate::internal::{Kind, Machine, NONE, Object, ShapeId, State, TextId, ValueId};

impl Writer<'_> {
    pub(super) fn object(&mut self, shapes: Vec<ShapeId>) -> Step<Support> {
        let machine = self.machine;
        let mut objects: Vec<_> = shapes.iter().map(|it| &machine.objects[it.index()]).collect();
        let mut is_declared_done = false;
        let first_scalar = self.answer.scalars.len();
        self.push(b"{")?;
        loop {
            if let ([object], false) = (&objects[..], is_declared_done) {
                is_declared_done = true;
                self.declared_members(object)?;
            }
            let mut extras = objects.iter().flat_map(|object| object.extras.of(&machine.extras));
            let has_more = !is_declared_done || extras.any(|extra| self.has_instance(extra.value));
            if !has_more && self.takes(b"}") || !self.goes_on(b'}', b"\"")? {
                self.push(b"}")?;
                let is_hollow = self.answer.scalars.len() == first_scalar
                    && self.attempts > 0
                    && objects.iter().any(|object| object.required == 0 && object.members.len > 0);
                return Ok(if is_hollow {
                    Support::NEG_INFINITY
                } else {
                    self.mean_support(first_scalar)
                });
            }
            self.comma()?;
            let start = self.answer.json.len();
            self.open_string()?;
            let key = self.answer.json[start + 1..self.answer.json.len() - 1].to_vec();
            self.separator(b':', false)?;

            let values = objects.iter().flat_map(|object| values_of(machine, object, &key));
            let start = self.answer.json.len();
            self.value(&Vec::from_iter(values), false)?;
            let written = &self.answer.json[start..];
            objects.retain(|object| {
                values_of(machine, object, &key)
                    .iter()
                    .any(|&value| may_be(machine, value, written))
            });
        }
    }

    fn declared_members(&mut self, object: &Object) -> Step {
        let machine = self.machine;
        let mut indices: Vec<_> = object.members.indices().collect();
        indices.sort_by_key(|&index| machine.members[index as usize].position);
        for index in indices {
            let member = &machine.members[index as usize];
            let key = [b"\"", &machine.spelled_key(object, index)[..], b"\""].concat();
            let comma: &[u8] = if self.answer.json.ends_with(b"{") { b"" } else { b", " };
            if !self.takes(&[comma, &key].concat()) {
                continue;
            }
            let write = |writer: &mut Self, may_lack| {
                writer.comma()?;
                writer.push(&key)?;
                writer.separator(b':', false)?;
                writer.value(&[member.value], may_lack)
            };
            if member.required == 1 {
                write(self, false)?;
            } else if !self.attempt(|writer| Ok(!is_absent(write(writer, true)?)))? {
                self.show_null(&key)?;
            }
        }
        Ok(())
    }

    /// Shows the model that a member has been dealt with, so that its value does not go to the next.
    fn show_null(&mut self, key: &[u8]) -> Step {
        let comma: &[u8] = if self.answer.pending.ends_with(b"{") { b"" } else { b", " };
        match self.push_as(b"", &[comma, key, b": null"].concat()) {
            Err(Stop::OverBudget) => Ok(()),
            shown => shown,
        }
    }

    /// Writes the comma before a member or an item, unless it is the first.
    pub(super) fn comma(&mut self) -> Step {
        let is_first = |text: &[u8]| matches!(text.last(), Some(b'{' | b'['));
        match is_first(&self.answer.json) {
            true if is_first(&self.answer.pending) => Ok(()),
            is_only_shown => self.separator(b',', is_only_shown),
        }
    }

    /// Whether the container takes more, and the model wants more if it has the choice. `starts`
    /// holds the bytes that its first member or item may start with.
    fn goes_on(&mut self, closer: u8, starts: &[u8]) -> Step<bool> {
        let is_first = matches!(self.answer.json.last(), Some(b'{' | b'['));
        let more = if is_first { starts } else { b"," };
        let may_go_on = more.iter().any(|&byte| self.takes(&[byte]));
        if !(may_go_on && self.takes(&[closer])) {
            return Ok(may_go_on);
        }
        let next = self.next_bytes()?;
        let mass = |bytes: &[u8]| bytes.iter().map(|&byte| next[usize::from(byte)]).sum::<f64>();
        // A model that lays its JSON out in lines has a line break before the first item, and after
        // the last.
        let breaks = mass(b" \n");
        let (stop, go) = if is_first { (0.0, breaks) } else { (breaks, 0.0) };
        Ok(self.pick([stop + mass(&[closer]), go + mass(more)].into_iter().map(log)) == 1)
    }

    pub(super) fn array(&mut self, shapes: &[ShapeId]) -> Step<Support> {
        let first_scalar = self.answer.scalars.len();
        self.push(b"[")?;
        self.items(shapes)?;
        self.push(b"]")?;
        Ok(self.mean_support(first_scalar))
    }

    fn items(&mut self, shapes: &[ShapeId]) -> Step {
        let (machine, mut items) = (self.machine, Vec::<Range<usize>>::new());
        let mut was_record = false;
        loop {
            let is_wanted = self.goes_on(b']', b"{[\"-0123456789tfn")?;
            // Small models also stop early, so one more record is tried, for the source to vouch for.
            if !(is_wanted || was_record && self.takes(b",")) {
                break;
            }
            let is_first = |writer: &Self| writer.answer.json.ends_with(b"[");
            if is_first(self) && self.judged_items()? && self.takes(b"]") {
                break;
            }
            let arrays = shapes.iter().map(|shape| &machine.arrays[shape.index()]);
            let values =
                arrays.flat_map(|array| match array.prefix.of(&machine.items).get(items.len()) {
                    Some(&item) => vec![item],
                    None => [array.choices.of(&machine.items), &[array.rest, array.hit]].concat(),
                });
            let values: Vec<_> = values.collect();
            let first_scalar = self.answer.scalars.len();
            let start = self.answer.json.len() + if is_first(self) { 0 } else { b", ".len() };
            let write = |writer: &mut Self| {
                writer.comma()?;
                let outer = writer.item.replace(first_scalar);
                let support = writer.value(&values, false);
                writer.item = outer;
                support
            };
            // Small models go round in circles, so an item must take something new from the source.
            let is_kept = |writer: &mut Self| match (write(writer), is_wanted) {
                (Err(Stop::OverBudget), false) => Ok(false),
                (support, false) => {
                    Ok(support? > LEAST_UNWANTED_SUPPORT && writer.is_record(first_scalar))
                }
                (support, true) => {
                    Ok(support? > LEAST_ITEM_SUPPORT && writer.is_new(first_scalar, start, &items))
                }
            };
            if !self.takes(b"]") {
                write(self)?;
            } else if !self.attempt(is_kept)? {
                break;
            }
            was_record = self.is_record(first_scalar);
            items.push(start..self.answer.json.len());
        }
        Ok(())
    }

    /// Whether the scalars from `first` on have several places in the source, all their own.
    fn is_record(&self, first: usize) -> bool {
        let scalars = &self.answer.scalars[first..];
        scalars.iter().filter(|it| it.span.is_some()).count() > 1
            && !scalars.iter().any(|it| it.is_repeat)
    }

    /// Whether the last item, which is at `start` in the JSON, adds to the `earlier` ones. One with no
    /// place in the source may come again only as often as the source has its text.
    fn is_new(&self, first_scalar: usize, start: usize, earlier: &[Range<usize>]) -> bool {
        let (scalars, json) = (&self.answer.scalars[first_scalar..], &self.answer.json);
        if scalars.iter().any(|scalar| scalar.span.is_some()) {
            return scalars.iter().any(|scalar| scalar.span.is_some() && !scalar.is_repeat);
        }
        let item = String::from_utf8_lossy(&json[start..]).to_lowercase();
        let repeats = earlier.iter().filter(|&it| json[it.clone()] == json[start..]).count();
        self.job.source.filter(|_| repeats > 0 && item.contains('"')).is_none_or(|source| {
            repeats < source.flat.to_lowercase().matches(item.trim_matches('"')).count()
        })
    }
}

/// The model has chosen to write an item, so it takes more to drop one than to drop a member.
const LEAST_ITEM_SUPPORT: Support = -6.0;
/// For an item that it has not chosen to write.
const LEAST_UNWANTED_SUPPORT: Support = -2.0;

/// The state that a spelled string ends in, if the text's states accept it.
fn run<'a>(machine: &'a Machine, text: TextId, spelled: &[u8]) -> Option<&'a State> {
    let start = machine.text(text).start;
    let end = spelled.iter().try_fold(start, |state, &byte| machine.next(NONE, state, byte))?;
    Some(machine.state(end)).filter(|state| state.accepts())
}

/// The values that an object may have under a key.
fn values_of(machine: &Machine, object: &Object, key: &[u8]) -> Vec<ValueId> {
    if let Some(state) = (object.members.len > 0).then(|| run(machine, object.keys, key)).flatten()
    {
        return vec![machine.members[state.members.start as usize].value];
    }
    let extras = object.extras.of(&machine.extras).iter();
    let fitting =
        extras.filter(|it| it.value != ValueId::NEVER && run(machine, it.keys, key).is_some());
    fitting.map(|extra| extra.value).collect()
}

/// False if `written` is a string that the value does not have, as with another variant's tag.
fn may_be(machine: &Machine, value: ValueId, written: &[u8]) -> bool {
    let [b'"', spelled @ .., b'"'] = written else { return true };
    let mut texts = machine.shapes_of(value).iter().filter(|shape| shape.kind() == Kind::Text);
    texts.any(|shape| run(machine, TextId(shape.index() as u32), spelled).is_some())
}
