//! Checks any spelling of a value against a machine that has no links.
//!
//! Wherever one stretch of text is tried in more than one way, the verdict is remembered, so nested
//! unions that overlap take polynomial time.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Key, ReadError, ReadErrorKind, Reader, Seen, check_count};
use crate::link::Place;
use crate::machine::{
    Array, Kind, Machine, Number, Object, Range, ShapeId, State, TextId, ValueId, WORDS,
};
use crate::table::NONE;

type Verdict = Result<(), ReadError>;

/// For a machine's address, a value, an offset and `only_asked_for`:
/// where the value ends, or why it does not fit.
pub(super) type Verdicts = HashMap<(usize, ValueId, usize, bool), Result<usize, ReadError>>;

/// Checks a whole document.
#[doc(hidden)]
pub fn validate(machine: &Machine, value: ValueId, text: &str) -> Verdict {
    Reader::document(text, |reader| Validator(machine).value(reader, value))
}

impl Reader<'_> {
    /// Checks the next value against `place`, without consuming it.
    pub fn check(&mut self, place: Place) -> Verdict {
        let (at, depth) = (self.start(), self.depth);
        let verdict = Validator(place.machine).remembered(self, place.value);
        (self.at, self.depth) = (at, depth);
        verdict
    }

    /// Which is the first of `places` that the next value conforms to, without consuming it. One
    /// whose type keeps every member goes before one that would skip some. If there is none, the
    /// error is from the one that got furthest.
    pub fn pick(&mut self, places: &[Place]) -> Result<usize, ReadError> {
        let mut pick = |only_asked_for| {
            self.only_asked_for = only_asked_for;
            let picked = self.first_to_fit(places, |reader, place| reader.check(*place));
            self.only_asked_for = false;
            picked
        };
        pick(true).or_else(|_| pick(false))
    }

    /// Passes a value that conforms to one of `values`.
    pub(crate) fn one_of(
        &mut self,
        machine: &Machine,
        values: impl Iterator<Item = ValueId>,
    ) -> Verdict {
        self.first_to_fit(values, |reader, value| Validator(machine).value(reader, value)).map(drop)
    }

    /// Tries each option from here, and stays after the first that fits.
    pub(super) fn first_to_fit<T>(
        &mut self,
        options: impl IntoIterator<Item = T>,
        mut attempt: impl FnMut(&mut Self, T) -> Verdict,
    ) -> Result<usize, ReadError> {
        let (at, depth) = (self.start(), self.depth);
        // A value of the right type says more than one of the wrong type.
        let progress = |error: &ReadError| {
            (error.offset(), !matches!(error.kind(), ReadErrorKind::WrongType { .. }))
        };
        let mut furthest: Option<ReadError> = None;
        for (index, option) in options.into_iter().enumerate() {
            let Err(error) = attempt(self, option) else { return Ok(index) };
            if error.kind().is_malformed() {
                return Err(error);
            }
            (self.at, self.depth) = (at, depth);
            if furthest.as_ref().is_none_or(|best| progress(best) < progress(&error)) {
                furthest = Some(error);
            }
        }
        Err(furthest.unwrap_or_else(|| self.wrong_type("no value")))
    }
}

#[derive(Clone, Copy)]
struct Validator<'m>(&'m Machine);

fn limits(min: u32, max: u32) -> (u32, Option<u32>) {
    (min, (max != NONE).then_some(max))
}

fn can_start(shape: ShapeId, byte: Option<u8>) -> bool {
    byte.is_some_and(|byte| match shape.kind() {
        Kind::Word => WORDS[shape.index()][0] == byte,
        Kind::Number => matches!(byte, b'-' | b'0'..=b'9'),
        Kind::Text => byte == b'"',
        Kind::Array => byte == b'[',
        Kind::Object => byte == b'{',
        Kind::Document => false,
    })
}

impl Validator<'_> {
    fn value(self, reader: &mut Reader<'_>, value: ValueId) -> Verdict {
        let first = reader.peek();
        let mut shapes = self.0.shapes_of(value).iter().filter(|&&shape| can_start(shape, first));
        match (shapes.next(), shapes.next()) {
            (Some(&only), None) => self.shape(reader, only),
            _ => self.remembered(reader, value),
        }
    }

    fn remembered(self, reader: &mut Reader<'_>, value: ValueId) -> Verdict {
        // A scalar has nothing inside it to try twice.
        if !matches!(reader.peek(), Some(b'[' | b'{')) {
            return self.union(reader, value);
        }
        let key = (core::ptr::from_ref(self.0).addr(), value, reader.at, reader.only_asked_for);
        if let Some(known) = reader.verdicts.get_or_insert_default().get(&key) {
            return known.clone().map(|end| reader.at = end);
        }
        let verdict = self.union(reader, value);
        let end = verdict.clone().map(|()| reader.at);
        reader.verdicts.get_or_insert_default().insert(key, end);
        verdict
    }

    fn union(self, reader: &mut Reader<'_>, value: ValueId) -> Verdict {
        let first = reader.peek();
        let shapes = self.0.shapes_of(value).iter().filter(|&&shape| can_start(shape, first));
        if shapes.clone().next().is_none() {
            return Err(reader.wrong_type(&self.types_of(value)));
        }
        reader.first_to_fit(shapes, |reader, &shape| self.shape(reader, shape)).map(drop)
    }

    fn types_of(self, value: ValueId) -> String {
        let mut names = Vec::new();
        for shape in self.0.shapes_of(value) {
            let name = match shape.kind() {
                Kind::Word => ["null", "false", "true"][shape.index()],
                Kind::Number if self.0.numbers[shape.index()].integer == 1 => "an integer",
                Kind::Number => "a number",
                Kind::Text => "a string",
                Kind::Array => "an array",
                Kind::Object | Kind::Document => "an object",
            };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        if names.is_empty() { "no value".into() } else { names.join(" or ") }
    }

    /// The next byte can start `shape`.
    fn shape(self, reader: &mut Reader<'_>, shape: ShapeId) -> Verdict {
        let index = shape.index();
        match shape.kind() {
            Kind::Word | Kind::Document => reader.skip(),
            Kind::Number => self.number(reader, &self.0.numbers[index]),
            Kind::Text => self.text(reader, TextId(index as u32)),
            Kind::Array => self.array(reader, &self.0.arrays[index]),
            Kind::Object => self.object(reader, &self.0.objects[index]),
        }
    }

    fn number(self, reader: &mut Reader<'_>, number: &Number) -> Verdict {
        let numeral = reader.number("a number")?;
        if number.integer == 1 {
            numeral.check_integer()?;
        }
        let holds = |range: &Range| {
            numeral.meets(range.min.get(), Ordering::Greater)
                && numeral.meets(range.max.get(), Ordering::Less)
        };
        match number.ranges.of(&self.0.ranges) {
            [only] => numeral.check_range(only.min.get(), only.max.get())?,
            ranges if ranges.iter().any(holds) => {}
            _ => return Err(numeral.out_of_range("one that the schema allows".into())),
        }
        numeral.check_multiple(number.multiple_of.get().map(|step| step.value))?;
        let mut banned = number.not_multiple_of.of(&self.0.divisors).iter().map(|it| it.value());
        banned.find(|&step| numeral.is_multiple_of(step)).map_or(Ok(()), |step| {
            Err(ReadError::mismatch(numeral.offset, format!("no multiple of {step}")))
        })
    }

    fn text(self, reader: &mut Reader<'_>, id: TextId) -> Verdict {
        let offset = reader.at;
        let decoded = reader.string()?;
        if self.0.text_allows(id, &decoded) {
            return Ok(());
        }
        let text = self.0.text(id);
        let lengths = limits(text.min_chars, text.max_chars);
        check_count(decoded.chars().count(), lengths, "characters", offset)?;
        Err(ReadError::misfit(offset, self.0, id, &decoded))
    }

    fn array(self, reader: &mut Reader<'_>, array: &Array) -> Verdict {
        let prefix = array.prefix.of(&self.0.items);
        let mut seen = Seen::default();
        let mut hits = 0;
        let count = reader.array(|reader, index| {
            let start = reader.start();
            match prefix.get(index) {
                // Only the count can be reported of an item that has no place.
                _ if index >= array.max_items as usize => return reader.skip(),
                Some(&value) => self.value(reader, value)?,
                None if array.hit == ValueId::NEVER => self.value(reader, array.rest)?,
                None => {
                    let kinds = [array.hit, array.rest];
                    let kind = reader.first_to_fit(kinds, |it, kind| self.remembered(it, kind))?;
                    hits += usize::from(kind == 0);
                }
            }
            if array.unique == 1 { seen.item(reader, start) } else { Ok(()) }
        })?;
        reader.check_size(count, limits(array.min_items, array.max_items), "items")?;
        reader.check_size(hits, limits(array.min_hits, array.max_hits), "matching items")
    }

    fn object(self, reader: &mut Reader<'_>, object: &Object) -> Verdict {
        let members = object.members.of(&self.0.members);
        let mut present: SmallVec<bool, 64> = core::iter::repeat_n(false, members.len()).collect();
        let mut lacks_extra = object.extras.of(&self.0.extras).iter().any(|it| it.required == 1);
        let mut others = Seen::default();
        let count = reader.entries(|reader, key| {
            let Some(index) = self.0.member(object, &key.name) else {
                others.key(&key)?;
                lacks_extra &= !self.extra(reader, object, &key)?;
                return Ok(());
            };
            if core::mem::replace(&mut present[index], true) {
                return Err(key.repeated());
            }
            if self.0.shapes_of(members[index].value).is_empty() {
                return Err(key.unknown());
            }
            self.value(reader, members[index].value)
        })?;

        let missing = (0..members.len()).filter(|&it| members[it].required == 1 && !present[it]);
        if let Some(index) = missing.min_by_key(|&index| members[index].position) {
            let name = self.key_of(object, object.members.start + index as u32);
            return Err(reader.error_at_close(ReadErrorKind::MissingKey(name)));
        }
        reader.check_size(count, limits(object.min_members, object.max_members), "members")?;
        if lacks_extra {
            let expected = "an undeclared member of the kind that the schema requires".into();
            return Err(reader.error_at_close(ReadErrorKind::Mismatch { expected }));
        }
        Ok(())
    }

    /// Spells out a declared key by following it down the trie.
    fn key_of(self, object: &Object, member: u32) -> String {
        let ends_here = |state: &State| state.accepts() && state.members.start == member;
        let mut spelled = Vec::from(*b"\"");
        let mut state = self.0.text(object.keys).start;
        while !ends_here(self.0.state(state))
            && let Some(edge) = (self.0.edges_of(state).iter())
                .find(|edge| self.0.state(edge.target).members.indices().contains(&member))
        {
            spelled.push(edge.first());
            state = edge.target;
        }
        spelled.push(b'"');
        let spelled = String::from_utf8_lossy(&spelled);
        Reader::new(&spelled, 0).string().unwrap_or_default().into_owned()
    }

    /// Checks an undeclared member, and says whether it is of the required kind.
    fn extra(self, reader: &mut Reader<'_>, of: &Object, key: &Key<'_>) -> Result<bool, ReadError> {
        let extras = of.extras.of(&self.0.extras).iter();
        let extras = extras.filter(|extra| extra.asked_for == 1 || !reader.only_asked_for);
        let mut fitting: SmallVec<_, 2> =
            extras.filter(|extra| self.0.text_allows(extra.keys, &key.name)).collect();
        fitting.sort_by_key(|extra| extra.required == 0);
        let taken = match fitting[..] {
            [] => return Err(key.unknown()),
            [only] => self.value(reader, only.value).map(|()| 0)?,
            _ => reader.first_to_fit(&fitting, |it, extra| self.remembered(it, extra.value))?,
        };
        Ok(fitting[taken].required == 1)
    }
}
