//! Sets of strings. Every shape that leaves this module has a string.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Body, Pace, Solved, Solver};
use crate::form::{StringShape, Text};
use crate::language::{Language, LanguageError};
use crate::schema::graph::{Formula, Literal, Span, Test};

impl Solver<'_> {
    pub(super) fn restrict_strings(
        &mut self,
        mut shape: StringShape,
        test: &Test,
        at: Literal,
    ) -> Solved<Vec<StringShape>> {
        let positive = at.is_positive();
        self.steps += listed(&shape).map_or(0, <[_]>::len);
        if positive && !self.proving {
            self.watch_partial_formats(&shape, test, at)?;
        }
        let other = match (test, &mut shape.text) {
            (Test::Count(_, span), _) => {
                let spans = span.signed(positive).into_iter();
                return Ok(spans.filter_map(|span| within(shape.clone(), span)).collect());
            }
            (Test::Among(set), Text::OneOf(strings)) => {
                strings.retain(|text| set.strings.contains(text) == positive);
                return Ok(if strings.is_empty() { Vec::new() } else { vec![shape] });
            }
            (Test::Among(set), _) => {
                let text = Text::OneOf(set.strings.iter().cloned().collect());
                &StringShape { text, ..StringShape::default() }
            }
            (Test::Matches { surely, .. }, _) if positive != self.proving => surely,
            (Test::Matches { at_most: Some(at_most), .. }, _) => at_most,
            (Test::Matches { .. }, _) if !positive => {
                let reason = "only a safe part of this format is known, so it cannot be negated";
                return Err(self.refuse(at, reason));
            }
            _ => return Ok(vec![shape]),
        };
        self.steps += cost(&shape, other);
        let parts =
            if positive { meet(shape, other).map(Vec::from_iter) } else { minus(shape, other) };
        parts.map_err(|error| self.refuse(at, error))
    }

    /// Notices where listed strings meet a format that is known only in part, in either order.
    fn watch_partial_formats(
        &mut self,
        shape: &StringShape,
        test: &Test,
        at: Literal,
    ) -> Solved<()> {
        match (test, &shape.text) {
            (Test::Matches { surely, at_most }, _) if at_most.as_ref() != Some(surely) => {
                if let Text::Matching(language) = &surely.text {
                    self.partial_formats.insert(Arc::as_ptr(language), at);
                }
                self.check_listed(at, listed(shape).into_iter().flatten())
            }
            (Test::Among(set), Text::Matching(language)) => {
                let format = self.partial_formats.get(&Arc::as_ptr(language));
                format.map_or(Ok(()), |&format| self.check_listed(format, set.strings.iter()))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a string that may be of the format, but is outside the part that is known.
    fn check_listed<'s>(
        &self,
        format: Literal,
        mut strings: impl Iterator<Item = &'s String>,
    ) -> Solved<()> {
        let Formula::Test(Test::Matches { surely, at_most }) = &self.graph[format].formula else {
            return Ok(());
        };
        let (is_sure, may_be) = (membership(surely), at_most.as_ref().map(membership));
        let doubtful =
            strings.find(|text| !is_sure(text) && may_be.as_ref().is_none_or(|it| it(text)));
        doubtful.map_or(Ok(()), |text| {
            let reason = format!(
                "only a safe part of this format is known, and the listed string {text:?} is \
                 outside it; remove the string or the `format`"
            );
            Err(self.refuse(format, reason))
        })
    }

    /// The strings of `shape` that pass `literal`, as shapes that do not overlap.
    pub(super) fn strings_passing(
        &mut self,
        shape: StringShape,
        literal: Literal,
    ) -> Solved<Vec<StringShape>> {
        let mut parts: Vec<StringShape> = Vec::new();
        for term in self.narrow(vec![Body::String(shape).into()], literal, Pace::Now)? {
            let Body::String(shape) = term.body else { continue };
            let mut new = vec![shape];
            for old in &parts {
                self.spend(new.iter().map(|it| cost(it, old)).sum(), literal)?;
                let rest: Result<Vec<_>, _> = new.into_iter().map(|it| minus(it, old)).collect();
                new = rest.map_err(|error| self.refuse(literal, error))?.concat();
            }
            parts.extend(new);
        }
        Ok(parts)
    }

    pub(super) fn string_passes(&mut self, text: &str, literal: Literal) -> Solved<bool> {
        let shape = StringShape { text: Text::OneOf(vec![text.to_owned()]), ..Default::default() };
        Ok(!self.narrow(vec![Body::String(shape).into()], literal, Pace::Now)?.is_empty())
    }
}

/// The steps that combining two shapes is charged.
fn cost(left: &StringShape, right: &StringShape) -> usize {
    let size = |shape: &StringShape| match &shape.text {
        Text::Matching(language) => {
            language.states().iter().map(|state| 1 + state.edges.len()).sum()
        }
        _ => 0,
    };
    let is_product = matches!(left.text, Text::Matching(_));
    1 + listed(right).map_or(0, <[_]>::len)
        + if is_product { 4 * (size(left) + size(right)) } else { 0 }
}

pub(super) fn listed(shape: &StringShape) -> Option<&[String]> {
    if let Text::OneOf(strings) = &shape.text { Some(strings) } else { None }
}

/// All the strings of the shape, if it plainly has at most `limit`.
pub(super) fn few(shape: &StringShape, limit: usize) -> Option<Vec<String>> {
    let mut strings = match &shape.text {
        Text::OneOf(strings) if strings.len() <= limit => strings.clone(),
        _ if shape.max_length == Some(0) && membership(shape)("") => vec![String::new()],
        Text::Matching(language) => language.strings(limit)?,
        _ => return None,
    };
    strings.retain(|text| has_length(lengths(shape), text));
    Some(strings)
}

fn lengths(shape: &StringShape) -> Span {
    Span { min: shape.min_length, max: shape.max_length }
}

fn has_length(span: Span, text: &str) -> bool {
    let length = text.chars().count();
    length >= span.min as usize && span.max.is_none_or(|max| length <= max as usize)
}

/// A test of membership, which is quick for a long list too.
pub(crate) fn membership(shape: &StringShape) -> impl Fn(&str) -> bool {
    let set: HashSet<&str> = listed(shape).into_iter().flatten().map(String::as_str).collect();
    move |text| {
        has_length(lengths(shape), text)
            && match &shape.text {
                Text::Any => true,
                Text::OneOf(_) => set.contains(text),
                Text::Matching(language) => language.contains(text),
            }
    }
}

fn within(mut shape: StringShape, span: Span) -> Option<StringShape> {
    let span = span.meet(lengths(&shape));
    let inhabited = !span.is_empty()
        && match &mut shape.text {
            Text::Any => true,
            Text::OneOf(strings) => {
                strings.retain(|text| has_length(span, text));
                !strings.is_empty()
            }
            Text::Matching(language) => language.has_length_within(span.min, span.max),
        };
    // A list needs no lengths, and two equal lists should compare equal.
    let span = if listed(&shape).is_some() { Span::default() } else { span };
    inhabited.then_some(StringShape {
        text: shape.text,
        min_length: span.min,
        max_length: span.max,
    })
}

fn filter(mut strings: Vec<String>, keep: impl Fn(&str) -> bool) -> Option<StringShape> {
    strings.retain(|text| keep(text));
    (!strings.is_empty()).then(|| StringShape { text: Text::OneOf(strings), ..Default::default() })
}

fn meet(left: StringShape, right: &StringShape) -> Result<Option<StringShape>, LanguageError> {
    let span = lengths(&left).meet(lengths(right));
    let text = match (left.text, &right.text) {
        (Text::OneOf(strings), _) => return Ok(filter(strings, membership(right))),
        (text, Text::OneOf(strings)) => {
            return Ok(filter(strings.clone(), membership(&StringShape { text, ..left })));
        }
        (Text::Matching(left), Text::Matching(right)) if left != *right => {
            Text::Matching(Arc::new(left.intersection(right)?))
        }
        (Text::Any, text) => text.clone(),
        (text, _) => text,
    };
    Ok(within(StringShape { text, ..Default::default() }, span))
}

/// The strings of `left` that `right` lacks, as shapes that do not overlap.
fn minus(left: StringShape, right: &StringShape) -> Result<Vec<StringShape>, LanguageError> {
    if let Text::OneOf(strings) = left.text {
        let is_member = membership(right);
        return Ok(filter(strings, |text| !is_member(text)).into_iter().collect());
    }
    let spans = lengths(right).signed(false).into_iter();
    let mut parts: Vec<_> = spans.filter_map(|span| within(left.clone(), span)).collect();
    let outside = match &right.text {
        Text::Any => return Ok(parts),
        Text::OneOf(strings) => {
            Language::from_strings(strings.iter().map(String::as_str)).complement()
        }
        Text::Matching(language) => language.complement(),
    };
    let text = if outside.is_any() { Text::Any } else { Text::Matching(Arc::new(outside)) };
    parts.extend(meet(left, &StringShape { text, ..*right })?);
    Ok(parts)
}

pub(super) fn covers(wide: &StringShape, narrow: &StringShape) -> bool {
    match (&wide.text, &narrow.text) {
        (_, Text::OneOf(strings)) => {
            let is_member = membership(wide);
            strings.iter().all(|text| is_member(text))
        }
        (text, other) => {
            (*text == Text::Any || text == other) && lengths(wide).covers(lengths(narrow))
        }
    }
}

/// How many strings the shape has, or `limit` if it has more.
pub(in crate::schema) fn count(shape: &StringShape, limit: usize) -> usize {
    match &shape.text {
        Text::Any if shape.max_length == Some(0) => limit.min(1),
        Text::Any => limit,
        Text::OneOf(strings) => strings.len().min(limit),
        Text::Matching(_) if limit <= 1 => limit,
        Text::Matching(language) if shape.max_length.is_none() && language.longest().is_none() => {
            limit
        }
        // A language too large to unroll has strings enough.
        Text::Matching(language) => (language.with_lengths(shape.min_length, shape.max_length))
            .map_or(limit, |language| language.count(limit as u64) as usize),
    }
}
