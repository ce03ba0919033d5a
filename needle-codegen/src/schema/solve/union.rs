//! Keeps unions narrow, since a matcher runs the shapes of one type side by side.

use indexmap::IndexSet;

use super::{Body, Solved, Solver, Term, strings};
use crate::form::{StringShape, Text};
use crate::problem::ProblemKind;
use crate::schema::graph::Literal;

/// The most terms in one union. All the constants of one type count as one.
pub(in crate::schema) const MAX_WIDTH: usize = 1_000;

impl<'g> Solver<'g> {
    /// The same union, with its constants merged and without the terms that others cover.
    pub(super) fn tidy(&mut self, terms: Vec<Term<'g>>, at: Literal) -> Solved<Vec<Term<'g>>> {
        self.extend_union(Vec::new(), terms, at)
    }

    /// Adds terms to a union that is tidy already.
    pub(super) fn extend_union(
        &mut self,
        mut kept: Vec<Term<'g>>,
        terms: Vec<Term<'g>>,
        at: Literal,
    ) -> Solved<Vec<Term<'g>>> {
        for term in merge_constants(terms, at) {
            self.spend(1 + kept.len() / 4, at)?;
            if kept.iter().any(|other| self.covers(other, &term)) {
                continue;
            }
            kept.retain(|other| !self.covers(&term, other));
            kept.push(term);
            self.check_width(kept.len(), at)?;
        }
        Ok(kept)
    }

    pub(super) fn check_width(&self, width: usize, at: Literal) -> Solved<()> {
        if width > MAX_WIDTH {
            let kind =
                ProblemKind::TooLarge { what: "alternatives for one value", limit: MAX_WIDTH };
            return Err(self.graph.problem(at, kind).into());
        }
        Ok(())
    }

    fn covers(&mut self, wide: &Term<'g>, narrow: &Term<'g>) -> bool {
        (wide.pending.is_empty() || wide.pending == narrow.pending)
            && (wide.marks.free
                || !narrow.marks.free
                || matches!(wide.body, Body::Null | Body::Bool(_)))
            && match (&wide.body, &narrow.body) {
                (Body::Null, Body::Null) => true,
                (Body::Bool(wide), Body::Bool(narrow)) => wide == narrow,
                (Body::Number(wide), Body::Number(narrow)) => wide.covers(narrow),
                (Body::String(wide), Body::String(narrow)) => strings::covers(wide, narrow),
                (Body::Array(wide), Body::Array(narrow)) => self.covers_arrays(wide, narrow),
                (Body::Object(wide), Body::Object(narrow)) => self.covers_objects(wide, narrow),
                _ => false,
            }
    }
}

/// Moves all listed strings into the first term that has some, and likewise numbers.
fn merge_constants(terms: Vec<Term>, union: Literal) -> Vec<Term> {
    let mut merged: Vec<Term> = Vec::new();
    let (mut strings, mut numbers) = (Vec::new(), Vec::new());
    for term in terms {
        let group = match &term.body {
            _ if !term.pending.is_empty() => None,
            Body::String(shape) if strings::listed(shape).is_some() => Some(&mut strings),
            Body::Number(it) if it.listed.is_some() => Some(&mut numbers),
            _ => None,
        };
        match group {
            Some(group) if !group.is_empty() => group.push((0, term.body)),
            Some(group) => {
                group.push((merged.len(), term.body));
                merged.push(Term { body: Body::Null, ..term });
            }
            None => merged.push(term),
        }
    }
    for group in [strings, numbers] {
        let Some(&(first, _)) = group.first() else { continue };
        if group.len() > 1 {
            merged[first].source = Some(union);
        }
        merged[first].body = unite(group.into_iter().map(|(_, body)| body).collect());
    }
    merged
}

/// One list from several lists of strings, or from several of numbers.
fn unite(mut lists: Vec<Body>) -> Body {
    if lists.len() == 1 {
        return lists.remove(0);
    }
    let (mut strings, mut numbers) = (IndexSet::new(), Vec::new());
    for list in lists {
        match list {
            Body::String(StringShape { text: Text::OneOf(list), .. }) => strings.extend(list),
            Body::Number(list) => numbers.push(*list),
            _ => {}
        }
    }
    if numbers.is_empty() {
        let text = Text::OneOf(strings.into_iter().collect());
        Body::String(StringShape { text, ..StringShape::default() })
    } else {
        Body::Number(Box::new(super::Numbers::unite(&numbers)))
    }
}
