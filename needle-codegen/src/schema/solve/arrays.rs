//! Sets of arrays.
//!
//! What an array must contain waits in [`Arrays::wanted`] until its prefix is final. It is then
//! split by the places of the prefix, so that only a count over the remaining items is left.

use super::{Conjunction, Solved, Solver, counted};
use crate::schema::graph::{Literal, Span, Test};

/// An array with at most this many items can have each of them told apart by its place.
const MAX_UNROLLED: u32 = 8;

#[derive(Clone, Default)]
pub(in crate::schema) struct Arrays {
    pub prefix: Vec<Conjunction>,
    pub rest: Conjunction,
    pub length: Span,
    pub unique: bool,
    /// Once placed, at most one, which starts after the prefix.
    pub wanted: Vec<Wanted>,
    /// A negated `uniqueItems`.
    repeats: Option<Literal>,
}

/// Of the items at `from` and after, a number within `count` pass `value`.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::schema) struct Wanted {
    pub value: Literal,
    pub count: Span,
    from: usize,
    at: Literal,
}

impl Arrays {
    fn item(&self, index: usize) -> Conjunction {
        self.prefix.get(index).copied().unwrap_or(self.rest)
    }

    fn extend_prefix(&mut self, length: usize) {
        self.prefix.resize(length.max(self.prefix.len()), self.rest);
    }

    fn at_least(&mut self, items: usize) {
        self.length = self.length.meet(Span::at_least(items));
    }

    fn want(mut self, wanted: Wanted) -> Self {
        if wanted.count.min > 0 {
            self.at_least(wanted.from + wanted.count.min as usize);
        }
        self.extend_prefix(wanted.from);
        if !self.wanted.contains(&wanted) {
            self.wanted.push(wanted);
        }
        self
    }
}

impl Solver<'_> {
    pub(super) fn restrict_arrays(
        &mut self,
        mut arrays: Arrays,
        test: &Test,
        at: Literal,
    ) -> Solved<Vec<Arrays>> {
        let mut parts = Vec::new();
        match (test, at.is_positive()) {
            (&Test::Count(_, span), _) => parts = counted(arrays, span, at, |it| &mut it.length),
            (Test::Prefix(values), true) => {
                arrays.extend_prefix(values.len());
                for (item, &value) in arrays.prefix.iter_mut().zip(values) {
                    *item = self.and(*item, value);
                }
                parts.push(arrays);
            }
            (Test::Prefix(values), false) => {
                for (index, &value) in values.iter().enumerate() {
                    self.spend(index + arrays.prefix.len(), at)?;
                    parts.push(self.with_item(arrays.clone(), index, !value));
                }
            }
            (&Test::Items { from, value }, true) => {
                arrays.extend_prefix(from);
                for item in arrays.prefix[from..].iter_mut().chain([&mut arrays.rest]) {
                    *item = self.and(*item, value);
                }
                parts.push(arrays);
            }
            (&Test::Items { from, value }, false) => {
                parts.push(arrays.want(Wanted {
                    value: !value,
                    count: Span::at_least(1),
                    from,
                    at,
                }));
            }
            (&Test::Contains { value, count, .. }, positive) => {
                let counts = count.signed(positive).into_iter().filter(|count| !count.is_empty());
                parts.extend(
                    counts.map(|count| arrays.clone().want(Wanted { value, count, from: 0, at })),
                );
            }
            (_, true) => parts.push(Arrays { unique: true, ..arrays }),
            (_, false) => {
                arrays.at_least(2);
                parts.push(Arrays { repeats: Some(at), ..arrays });
            }
        }
        parts.retain(|part| self.may_have_array(part));
        Ok(parts)
    }

    /// The arrays that have an item at `index`, which passes `value`.
    fn with_item(&mut self, mut arrays: Arrays, index: usize, value: Literal) -> Arrays {
        arrays.extend_prefix(index + 1);
        arrays.at_least(index + 1);
        arrays.prefix[index] = self.and(arrays.prefix[index], value);
        arrays
    }

    fn may_have_array(&mut self, arrays: &Arrays) -> bool {
        let needed = (arrays.length.min as usize).min(arrays.prefix.len() + 1);
        self.steps += needed;
        !(arrays.length.is_empty()
            || arrays.unique && arrays.repeats.is_some()
            || (0..needed).any(|index| self.is_vacant(arrays.item(index))))
    }

    pub(super) fn place_items(&mut self, mut arrays: Arrays) -> Solved<Vec<Arrays>> {
        let all = std::mem::take(&mut arrays.wanted);
        if let Some(max) = arrays.length.max.filter(|&max| all.len() > 1 && max <= MAX_UNROLLED) {
            arrays.extend_prefix(max as usize);
        }
        let mut parts = vec![arrays];
        for wanted in all {
            let mut placed = Vec::new();
            for part in parts {
                self.place_in_prefix(part, wanted, &mut placed)?;
            }
            parts = placed;
        }
        let mut placed = Vec::new();
        for part in parts {
            let Some(part) = self.place_in_rest(part)? else { continue };
            if let Some(at) = part.repeats {
                return Err(self.refuse(at, "it is negated, so that some item must repeat"));
            }
            placed.push(part);
        }
        Ok(placed)
    }

    fn place_in_prefix(
        &mut self,
        arrays: Arrays,
        wanted: Wanted,
        out: &mut Vec<Arrays>,
    ) -> Solved<()> {
        let mut stack = vec![(arrays, wanted)];
        while let Some((mut arrays, Wanted { value, count, from, at })) = stack.pop() {
            self.spend(1 + arrays.prefix.len(), at)?;
            if !self.may_have_array(&arrays) {
                continue;
            }
            let is_met = count == Span::default();
            if is_met || from >= arrays.prefix.len() {
                arrays.wanted.extend((!is_met).then_some(Wanted { value, count, from, at }));
                out.push(arrays);
                self.check_width(out.len(), at)?;
                continue;
            }
            if count.max != Some(0) {
                let hit = self.with_item(arrays.clone(), from, value);
                let count =
                    Span { min: count.min.saturating_sub(1), max: count.max.map(|it| it - 1) };
                stack.push((hit, Wanted { value, count, from: from + 1, at }));
            }
            if count.max.is_some() {
                arrays.prefix[from] = self.and(arrays.prefix[from], !value);
            }
            stack.push((arrays, Wanted { value, count, from: from + 1, at }));
        }
        Ok(())
    }

    fn place_in_rest(&mut self, mut arrays: Arrays) -> Solved<Option<Arrays>> {
        let start = arrays.prefix.len();
        let mut all = std::mem::take(&mut arrays.wanted);
        all.sort_by_key(|wanted| wanted.count.max != Some(0));
        for wanted @ Wanted { value, count, .. } in all {
            if count.min > 0 {
                arrays.at_least(start + count.min as usize);
            }
            let (hit, miss) = (self.and(arrays.rest, value), self.and(arrays.rest, !value));
            let ends_early = arrays.length.max.is_some_and(|max| max as usize <= start);
            if ends_early || self.is_vacant(hit) {
                if count.min > 0 {
                    self.blame = wanted.at;
                    return Ok(None);
                }
            } else if count.max == Some(0) {
                arrays.rest = miss;
            } else if self.is_vacant(miss) {
                let most = count.max.map(|max| Span::at_most(start + max as usize));
                arrays.length = arrays.length.meet(most.unwrap_or_default());
            } else {
                arrays.wanted.push(wanted);
            }
        }
        if !self.may_have_array(&arrays) {
            return Ok(None);
        }
        while let [.., first, second] = arrays.wanted[..] {
            arrays.wanted.truncate(arrays.wanted.len() - 2);
            let reason = "one array would have to contain two kinds of item";
            let both = self.combine(arrays.rest, first, second);
            arrays.wanted.push(both.ok_or_else(|| self.refuse(second.at, reason))?);
        }
        Ok(arrays.wanted.iter().all(|wanted| !wanted.count.is_empty()).then_some(arrays))
    }

    /// One demand that says as much as the two.
    fn combine(&mut self, items: Conjunction, first: Wanted, second: Wanted) -> Option<Wanted> {
        let mut implies = |strong: Wanted, weak: Wanted| {
            let passing = self.and(items, strong.value);
            let between = self.and(passing, !weak.value);
            self.is_vacant(between)
        };
        let follows = |strong: Wanted, weak: Wanted| {
            weak.count.max.is_none() && weak.count.min <= strong.count.min
        };
        match (implies(first, second), implies(second, first)) {
            (true, true) => Some(Wanted { count: first.count.meet(second.count), ..first }),
            (true, _) if follows(first, second) => Some(first),
            (_, true) if follows(second, first) => Some(second),
            _ => None,
        }
    }

    pub(super) fn covers_arrays(&self, wide: &Arrays, narrow: &Arrays) -> bool {
        let places = wide.prefix.len().max(narrow.prefix.len());
        wide.length.covers(narrow.length)
            && (narrow.unique || !wide.unique)
            && (narrow.repeats.is_some() || wide.repeats.is_none())
            && wide.wanted.iter().all(|wanted| narrow.wanted.contains(wanted))
            && (0..=places).all(|index| self.includes(wide.item(index), narrow.item(index)))
    }
}
