//! A set of values of one JSON type, and how one test narrows it.

use needle_runtime::internal::TextKind;

use super::{Arrays, Numbers, Objects, Solved, Solver, strings};
use crate::form::{Marks, StringShape};
use crate::schema::graph::{Literal, Span, Test, Type};

#[derive(Clone)]
pub(in crate::schema) struct Term<'g> {
    pub body: Body<'g>,
    /// The schema that names it best.
    pub source: Option<Literal>,
    pub marks: Marks,
    /// Literals that it has yet to be narrowed by.
    pub(super) pending: Vec<Literal>,
}

#[derive(Clone)]
pub(in crate::schema) enum Body<'g> {
    Null,
    Bool(bool),
    Number(Box<Numbers>),
    String(StringShape),
    Array(Box<Arrays>),
    Object(Box<Objects<'g>>),
}

impl<'g> From<Body<'g>> for Term<'g> {
    fn from(body: Body<'g>) -> Self {
        Self { body, source: None, marks: Marks::default(), pending: Vec::new() }
    }
}

impl Body<'_> {
    fn json_type(&self) -> Type {
        match self {
            Self::Null => Type::Null,
            Self::Bool(_) => Type::Boolean,
            Self::Number(_) => Type::Number,
            Self::String(_) => Type::String,
            Self::Array(_) => Type::Array,
            Self::Object(_) => Type::Object,
        }
    }

    /// A measure of what it costs to copy.
    pub(super) fn size(&self) -> usize {
        1 + match self {
            Self::Null | Self::Bool(_) => 0,
            Self::Number(numbers) => numbers.listed.as_ref().map_or(0, Vec::len),
            Self::String(shape) => strings::listed(shape).map_or(0, <[_]>::len),
            Self::Array(arrays) => arrays.prefix.len(),
            Self::Object(objects) => objects.size(),
        }
    }
}

impl<'g> Solver<'g> {
    pub(super) fn apply(
        &mut self,
        terms: Vec<Term<'g>>,
        test: &'g Test,
        at: Literal,
    ) -> Solved<Vec<Term<'g>>> {
        self.inner_blame = None;
        let mut passing = Vec::new();
        for Term { body, source, mut marks, mut pending } in terms {
            if let Test::Mark(more) = test {
                marks.free |= more.free;
                if matches!(body, Body::String(_)) && more.kind != TextKind::Plain {
                    marks.kind = more.kind;
                }
            }
            let bodies = self.restrict(body, test, at)?;
            let last = bodies.len().saturating_sub(1);
            for (index, body) in bodies.into_iter().enumerate() {
                let pending =
                    if index == last { std::mem::take(&mut pending) } else { pending.clone() };
                passing.push(Term { body, source, marks, pending });
            }
        }
        if passing.is_empty() {
            self.blame = self.inner_blame.take().unwrap_or(at);
        }
        Ok(passing)
    }

    fn restrict(&mut self, body: Body<'g>, test: &'g Test, at: Literal) -> Solved<Vec<Body<'g>>> {
        let passes = match (test, &body) {
            (Test::Type(types), Body::Number(_))
                if types.contains(&Type::Number) || types.contains(&Type::Integer) =>
            {
                None
            }
            (Test::Type(types), _) => Some(types.contains(&body.json_type())),
            (Test::Among(constants), Body::Null) => Some(constants.null),
            (Test::Among(constants), &Body::Bool(truth)) => {
                Some(constants.booleans[usize::from(truth)])
            }
            (Test::Among(_), Body::Array(_) | Body::Object(_)) => Some(false),
            (Test::Count(counted, _), _) if *counted == body.json_type() => None,
            (Test::Among(_) | Test::Limit { .. } | Test::MultipleOf(_), Body::Number(_))
            | (Test::Among(_) | Test::Matches { .. }, Body::String(_))
            | (Test::Prefix(_) | Test::Items { .. } | Test::Contains { .. }, Body::Array(_))
            | (Test::Unique, Body::Array(_))
            | (Test::Members { .. } | Test::Each(_), Body::Object(_)) => None,
            _ => Some(true),
        };
        Ok(match (passes, body) {
            (None, Body::Number(it)) => wrap(self.restrict_numbers(*it, test, at)?, Body::Number),
            (None, Body::Array(it)) => wrap(self.restrict_arrays(*it, test, at)?, Body::Array),
            (None, Body::Object(it)) => wrap(self.restrict_objects(*it, test, at)?, Body::Object),
            (None, Body::String(shape)) => {
                self.restrict_strings(shape, test, at)?.into_iter().map(Body::String).collect()
            }
            (passes, body) if passes == Some(at.is_positive()) => vec![body],
            _ => Vec::new(),
        })
    }
}

pub(super) fn wrap<'g, T>(parts: Vec<T>, body: fn(Box<T>) -> Body<'g>) -> Vec<Body<'g>> {
    parts.into_iter().map(Box::new).map(body).collect()
}

/// A copy of `term` for each part of the counts that pass a count test.
pub(super) fn counted<T: Clone>(
    term: T,
    span: Span,
    at: Literal,
    count: fn(&mut T) -> &mut Span,
) -> Vec<T> {
    let spans = span.signed(at.is_positive());
    let parts = std::iter::repeat_n(term, spans.len()).zip(spans).filter_map(|(mut part, span)| {
        let count = count(&mut part);
        *count = count.meet(span);
        (!count.is_empty()).then_some(part)
    });
    parts.collect()
}
