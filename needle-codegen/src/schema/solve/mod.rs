//! Expands a conjunction of literals into a union of terms, each about one JSON type.
//!
//! Expansion starts from every value and narrows by one literal at a time. The items and members of
//! a term stay conjunctions. Negations and conditionals wait until all else is known, for by then
//! most of them are plainly true and split nothing.

mod arrays;
mod conjunction;
mod exclusive;
mod narrow;
pub(super) mod numbers;
mod objects;
pub(super) mod strings;
mod term;
mod union;

use std::collections::HashMap;

use super::graph::{Graph, Literal};
use crate::form::StringShape;
use crate::language::Language;
use crate::problem::{Problem, ProblemKind};
pub(super) use arrays::Arrays;
pub(super) use conjunction::Conjunction;
use conjunction::Conjunctions;
use numbers::Numbers;
use objects::KeyClass;
pub(super) use objects::Objects;
pub(super) use term::Body;
use term::{Term, counted, wrap};

/// The steps that any schema may take, and those that each of its nodes adds.
const BASE_STEPS: usize = 20_000_000;
const STEPS_PER_NODE: usize = 50;
/// How many levels of items and members a proof of emptiness looks into.
const MAX_LOOKAHEAD: usize = 4;
/// No look ahead starts deeper in the stack than this.
const MAX_LOOKAHEAD_DEPTH: usize = 64;

pub(super) type Solved<T> = Result<T, Box<Problem>>;

/// Whether negations and conditionals wait in [`Term::pending`].
#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Defer,
    Now,
}

pub(super) struct Solver<'g> {
    graph: &'g Graph,
    conjunctions: Conjunctions,
    /// For each conjunction looked into, the literal that leaves it empty, if one does.
    emptied_by: HashMap<Conjunction, Option<Literal>>,
    exclusive: HashMap<Literal, bool>,
    key_classes: HashMap<(Vec<Literal>, bool), Vec<KeyClass>>,
    /// The latest use of each format that is known only in part.
    partial_formats: HashMap<*const Language, Literal>,
    /// Set within a proof of emptiness, where an inexact test must let too much pass, not too little.
    proving: bool,
    lookahead: usize,
    depth: usize,
    steps: usize,
    /// The test that last ruled out everything, and that of an item or member behind it.
    pub blame: Literal,
    inner_blame: Option<Literal>,
}

impl<'g> Solver<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            conjunctions: Conjunctions::new(),
            emptied_by: HashMap::new(),
            exclusive: HashMap::new(),
            key_classes: HashMap::new(),
            partial_formats: HashMap::new(),
            proving: false,
            lookahead: 0,
            depth: 0,
            steps: 0,
            blame: Literal::TRUE,
            inner_blame: None,
        }
    }

    /// The terms of a conjunction, with nothing left pending or undecided.
    pub fn expand(&mut self, conjunction: Conjunction) -> Solved<Vec<Term<'g>>> {
        let mut literals = self.literals(conjunction).to_vec();
        literals.sort_by_key(|literal| !literal.is_positive());
        let first = literals.first().copied().unwrap_or(Literal::TRUE);
        let bodies = [
            Body::String(StringShape::default()),
            Body::Number(Box::default()),
            Body::Bool(true),
            Body::Bool(false),
            Body::Null,
            Body::Array(Box::default()),
            Body::Object(Box::default()),
        ];
        let source = literals.first().and_then(|&first| self.graph.aliases(first).last());
        let mut terms = bodies.map(|body| Term { source, ..body.into() }).into();
        terms = self.narrow_by_all(terms, literals, Pace::Defer)?;

        let mut settled = Vec::new();
        for mut term in terms {
            let pending = std::mem::take(&mut term.pending);
            for term in self.narrow_by_all(vec![term], pending, Pace::Now)? {
                let bodies = self.decide(term.body)?;
                let Term { source, marks, .. } = term;
                settled.extend(bodies.into_iter().map(|body| Term {
                    source,
                    marks,
                    ..body.into()
                }));
            }
        }
        self.tidy(settled, first)
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps > self.step_limit()
    }

    fn step_limit(&self) -> usize {
        BASE_STEPS + STEPS_PER_NODE * self.graph.len()
    }

    pub fn spend(&mut self, steps: usize, at: Literal) -> Solved<()> {
        self.steps += steps;
        if self.is_exhausted() {
            let kind =
                ProblemKind::TooLarge { what: "steps of expansion", limit: self.step_limit() };
            return Err(self.graph.problem(at, kind).into());
        }
        Ok(())
    }

    fn refuse(&self, at: Literal, reason: impl ToString) -> Box<Problem> {
        self.graph.problem(at, ProblemKind::Unsupported(reason.to_string())).into()
    }

    fn copy(&mut self, terms: &[Term<'g>]) -> Vec<Term<'g>> {
        self.steps += terms.iter().map(|term| term.body.size() + term.pending.len()).sum::<usize>();
        terms.to_vec()
    }

    /// Splits a term by where the items and members that it must have are found.
    fn decide(&mut self, body: Body<'g>) -> Solved<Vec<Body<'g>>> {
        Ok(match body {
            Body::Array(arrays) => wrap(self.place_items(*arrays)?, Body::Array),
            Body::Object(objects) => wrap(self.place_breaches(*objects)?, Body::Object),
            other => vec![other],
        })
    }

    /// Runs a proof of emptiness. One that fails for any reason has proved nothing.
    fn prove(&mut self, proof: impl FnOnce(&mut Self) -> Solved<bool>) -> bool {
        let before = (std::mem::replace(&mut self.proving, true), self.blame);
        let proved = proof(self).unwrap_or(false);
        (self.proving, self.blame) = before;
        proved
    }

    /// Whether a short look shows that no value passes the conjunction.
    fn is_vacant(&mut self, conjunction: Conjunction) -> bool {
        let core = self.core(conjunction);
        match self.literals(core)[..] {
            [Literal::FALSE] => return true,
            // These are seldom empty, and pruning finds those that are.
            [only] if only.is_positive() => return false,
            ref all if !all.iter().any(|literal| literal.is_positive()) => return false,
            _ => {}
        }
        if !self.emptied_by.contains_key(&core) {
            if self.lookahead == MAX_LOOKAHEAD || self.depth > MAX_LOOKAHEAD_DEPTH {
                return false;
            }
            self.emptied_by.insert(core, None);
            self.lookahead += 1;
            self.prove(|solver| {
                if solver.expand(core)?.is_empty() {
                    solver.emptied_by.insert(core, Some(solver.blame));
                }
                Ok(true)
            });
            self.lookahead -= 1;
        }
        self.inner_blame = self.emptied_by[&core];
        self.inner_blame.is_some()
    }

    /// Whether no value of the term passes the literal, as far as can be proved.
    fn refutes(&mut self, term: &Term<'g>, literal: Literal) -> bool {
        self.prove(|solver| {
            let terms = solver.copy(std::slice::from_ref(term));
            for term in solver.narrow(terms, literal, Pace::Now)? {
                if !solver.decide(term.body)?.is_empty() {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }
}
