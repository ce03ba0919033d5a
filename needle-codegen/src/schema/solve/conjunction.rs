//! Sets of literals, each stored once.
//!
//! A schema has finitely many of them, which is why expanding a recursive schema ends.

use std::collections::HashMap;
use std::rc::Rc;

use super::Solver;
use crate::schema::graph::Literal;

/// The values that pass every literal of a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::schema) struct Conjunction(u32);

impl Conjunction {
    pub const ANYTHING: Self = Self(0);
    pub const NOTHING: Self = Self(1);
}

pub(super) struct Conjunctions {
    /// The literals in the order in which they first came together, and the set's core.
    entries: Vec<(Rc<[Literal]>, Conjunction)>,
    by_sorted: HashMap<Vec<Literal>, Conjunction>,
}

impl Conjunctions {
    pub fn new() -> Self {
        let entries = vec![
            ([].into(), Conjunction::ANYTHING),
            ([Literal::FALSE].into(), Conjunction::NOTHING),
        ];
        Self { entries, by_sorted: [(Vec::new(), Conjunction::ANYTHING)].into() }
    }

    fn intern(&mut self, literals: Vec<Literal>, core: Option<Conjunction>) -> Conjunction {
        let mut sorted = literals.clone();
        sorted.sort();
        *self.by_sorted.entry(sorted).or_insert_with(|| {
            let id = Conjunction(self.entries.len() as u32);
            self.entries.push((literals.into(), core.unwrap_or(id)));
            id
        })
    }
}

impl Solver<'_> {
    pub fn literals(&self, conjunction: Conjunction) -> &Rc<[Literal]> {
        &self.conjunctions.entries[conjunction.0 as usize].0
    }

    /// The same set without the schemas that only annotate or refer.
    pub fn core(&self, conjunction: Conjunction) -> Conjunction {
        self.conjunctions.entries[conjunction.0 as usize].1
    }

    pub fn and(&mut self, conjunction: Conjunction, literal: Literal) -> Conjunction {
        let plain = self.graph.plain(literal);
        let mut core = self.core(conjunction);
        let held = self.literals(core);
        if conjunction == Conjunction::NOTHING || plain == Literal::FALSE || held.contains(&!plain)
        {
            return Conjunction::NOTHING;
        }
        let all = self.literals(conjunction);
        if held.contains(&plain) || all.contains(&literal) {
            return conjunction;
        }
        let all = [all, &[literal][..]].concat();
        if plain != Literal::TRUE {
            core = self.conjunctions.intern([held, &[plain][..]].concat(), None);
        }
        self.steps += all.len();
        self.conjunctions.intern(all, Some(core))
    }

    /// Whether the literals alone show that `wide` allows all that `narrow` does.
    pub(super) fn includes(&self, wide: Conjunction, narrow: Conjunction) -> bool {
        let (wide, narrow) = (self.core(wide), self.core(narrow));
        wide == narrow
            || narrow == Conjunction::NOTHING
            || self.literals(wide).iter().all(|literal| self.literals(narrow).contains(literal))
    }
}
