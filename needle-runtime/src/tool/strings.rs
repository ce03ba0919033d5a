//! The trait for `String`, and what the rules for a string mean to any type that is one.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Definitions, NeedleTool, Outline, Rules, Schema, TextRules};
use crate::error::BindError;
use crate::link::Linker;
use crate::machine::ValueId;
use crate::read::{Json, Quoted, ReadError, Reader, check_count};

/// The least and greatest count of something.
pub(super) type Lengths = (u32, Option<u32>);

impl NeedleTool for String {
    const OUTLINE: &'static Outline = &Outline::String;

    fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
        let Some(text) = rules.text else { return linker.string(rules.length.0, rules.length.1) };
        if !rules.is_text_partial {
            return linker.place(text.place);
        }
        let linked = match common_choices(rules) {
            None => linker.common_strings(rules.texts().map(|text| text.place), rules.length),
            Some(choices) if choices.is_empty() => Err(BindError::NoCommonString),
            Some(choices) => Ok(linker.choices(&choices)),
        };
        linked.unwrap_or_else(|fault| linker.refuse(fault))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Result<Self, ReadError> {
        let offset = reader.start();
        match reader.plain_string() {
            Some(plain) if surely_meets(plain, rules) => Ok(plain.into()),
            plain => read_exactly(reader, plain, rules, offset),
        }
    }

    fn describe(_: &mut Definitions, rules: &Rules) -> Schema {
        describe_string(rules, None)
    }
}

/// Reads the string at `offset`, unless it has been read as `plain`, and checks it.
#[inline(never)]
fn read_exactly(
    reader: &mut Reader<'_>,
    plain: Option<&str>,
    rules: &Rules,
    offset: usize,
) -> Result<String, ReadError> {
    let decoded = plain.map_or_else(|| reader.escaped_string(), |plain| Ok(plain.into()))?;
    check_string(&decoded, rules, offset).map(|()| decoded)
}

/// The quick check, of which little is left where the rules are constants.
#[inline(always)]
fn surely_meets(text: &str, rules: &Rules) -> bool {
    surely_has_length(text, rules.length)
        && rules.further[0].is_none()
        && rules.text.as_ref().is_none_or(
            #[inline(always)]
            |own| matches!(own.recogniser, Some(recogniser) if recogniser.takes(text)),
        )
}

/// A character takes one to four bytes, which mostly settles it with no counting.
#[inline(always)]
fn surely_has_length(text: &str, (min, max): Lengths) -> bool {
    text.len().div_ceil(4) >= min as usize && max.is_none_or(|max| text.len() <= max as usize)
}

#[inline]
pub(super) fn check_string(decoded: &str, rules: &Rules, offset: usize) -> Result<(), ReadError> {
    if !surely_has_length(decoded, rules.length) {
        check_count(decoded.chars().count(), rules.length, "characters", offset)?;
    }
    let broken = rules.texts().find(|text| !text.allows(decoded));
    broken.map_or(Ok(()), |text| Err(text.mismatch(offset, decoded)))
}

/// `own` is the type's own `format` or `pattern`, and its value.
pub(super) fn describe_string(rules: &Rules, own: Option<(&str, &str)>) -> Schema {
    let mut schema = Schema::of_type("string").counted(["minLength", "maxLength"], rules.length);
    let formats = Vec::from_iter(rules.texts().filter_map(|text| text.format));
    let patterns = Vec::from_iter(rules.texts().filter_map(|text| text.pattern));
    let mut repeats = Vec::new();
    for (keyword, values) in [("format", formats), ("pattern", patterns)] {
        let own = own.filter(|own| own.0 == keyword && !values.contains(&own.1));
        let mut values = values.into_iter().map(Json::from).chain(own.map(|own| own.1.into()));
        schema = schema.with_some(keyword, values.next());
        repeats.extend(values.map(|value| Schema::default().with(keyword, value).into()));
    }
    let choices = common_choices(rules);
    let is_empty = choices.as_ref().is_some_and(Vec::is_empty);
    repeats.extend(is_empty.then_some(Json::Bool(false)));
    schema
        .with_some("allOf", (!repeats.is_empty()).then_some(Json::Array(repeats)))
        .among(choices.into_iter().flatten().map(Json::from).collect())
}

/// If any rule lists strings, those that meet all of the rules.
fn common_choices(rules: &Rules) -> Option<Vec<&'static str>> {
    let listed = rules.texts().map(|text| text.one_of).find(|listed| !listed.is_empty())?;
    let is_allowed = |choice: &&str| check_string(choice, rules, 0).is_ok();
    Some(listed.iter().copied().filter(is_allowed).collect())
}

impl TextRules {
    fn allows(&self, decoded: &str) -> bool {
        self.recogniser.is_some_and(|it| it.takes(decoded)) || self.place.allows_text(decoded)
    }

    #[cold]
    fn mismatch(&self, offset: usize, decoded: &str) -> ReadError {
        if !self.one_of.is_empty() {
            return ReadError::not_among(offset, self.one_of.iter().copied().map(Quoted));
        }
        if let (None, Some(text)) = (self.format.or(self.pattern), self.place.texts().next()) {
            return ReadError::misfit(offset, self.place.machine, text, decoded);
        }
        let format = self.format.map(|name| format!(" in the format `{name}`"));
        let pattern = self.pattern.map(|pattern| format!(" that matches `{pattern}`"));
        let (format, pattern) = (format.unwrap_or_default(), pattern.unwrap_or_default());
        ReadError::mismatch(offset, format!("a string{format}{pattern}"))
    }
}

pub(super) const fn common_lengths(left: Lengths, right: Lengths) -> Lengths {
    let most = match (left.1, right.1) {
        (Some(left), Some(right)) if right < left => Some(right),
        (None, right) => right,
        (left, _) => left,
    };
    (if left.0 < right.0 { right.0 } else { left.0 }, most)
}

/// Why no string of the lengths `own` meets the rules of every layer, as far as their lengths and
/// lists can tell. Constants cannot run a pattern.
pub(super) const fn string_refusal(rules: &Rules, own: Lengths) -> Option<&'static str> {
    let (mut lengths, mut listed) = (common_lengths(rules.length, own), &[] as &[&str]);
    let mut index = 0;
    while let Some(layer) = rules.layer(index) {
        if let Some(text) = &layer.text {
            lengths = common_lengths(lengths, text.lengths);
            listed = if listed.is_empty() { text.one_of } else { listed };
        }
        index += 1;
    }
    if matches!(lengths, (min, Some(max)) if min > max) {
        return Some("no length fits both this rule and the field's type");
    }
    if listed.is_empty() {
        return None;
    }
    while let [choice, rest @ ..] = listed {
        if has_length(choice, lengths) && is_in_every_list(choice, rules) {
            return None;
        }
        listed = rest;
    }
    Some("no string of the `one_of` meets both this rule and the field's type")
}

const fn has_length(text: &str, (min, max): Lengths) -> bool {
    let (mut bytes, mut count) = (text.as_bytes(), 0);
    while let [byte, rest @ ..] = bytes {
        (bytes, count) = (rest, count + !matches!(byte, 0x80..0xc0) as u32);
    }
    count >= min && !matches!(max, Some(max) if count > max)
}

const fn is_in_every_list(choice: &str, rules: &Rules) -> bool {
    let mut index = 0;
    // The first layer that has a text either lists nothing, or is where the choice is from.
    while let Some(layer) = rules.layer(index + 1) {
        if let Some(TextRules { one_of: listed @ [_, ..], .. }) = layer.text {
            let mut listed = listed;
            while let [other, rest @ ..] = listed
                && !is_same(other, choice)
            {
                listed = rest;
            }
            if listed.is_empty() {
                return false;
            }
        }
        index += 1;
    }
    true
}

pub(super) const fn is_same(left: &str, right: &str) -> bool {
    let (left, right, mut same) = (left.as_bytes(), right.as_bytes(), 0);
    while left.len() == right.len() && same < left.len() && left[same] == right[same] {
        same += 1;
    }
    same == left.len() && same == right.len()
}
