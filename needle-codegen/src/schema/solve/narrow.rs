//! Narrows a union of terms by a formula, one connective at a time.

use super::{Pace, Solved, Solver, Term};
use crate::schema::graph::{Formula, Literal};

impl<'g> Solver<'g> {
    pub(super) fn narrow_by_all(
        &mut self,
        mut terms: Vec<Term<'g>>,
        literals: impl IntoIterator<Item = Literal>,
        pace: Pace,
    ) -> Solved<Vec<Term<'g>>> {
        for literal in literals {
            if terms.is_empty() {
                break;
            }
            terms = self.narrow(terms, literal, pace)?;
        }
        Ok(terms)
    }

    /// The part of `terms` that passes `literal`.
    pub(super) fn narrow(
        &mut self,
        mut terms: Vec<Term<'g>>,
        at: Literal,
        pace: Pace,
    ) -> Solved<Vec<Term<'g>>> {
        let literal = self.graph.plain(at);
        self.spend(1 + terms.len(), at)?;
        if terms.is_empty() || literal == Literal::TRUE {
            return Ok(terms);
        }
        if literal == Literal::FALSE {
            self.blame = at;
            return Ok(Vec::new());
        }
        let waits = !literal.is_positive() || matches!(self.graph[literal].formula, Formula::If(_));
        if waits && pace == Pace::Defer {
            terms.iter_mut().for_each(|term| term.pending.push(literal));
            return Ok(terms);
        }
        self.depth += 1;
        let narrowed = if literal.is_positive() {
            self.affirm(terms, literal, pace)
        } else {
            self.deny(terms, literal)
        };
        self.depth -= 1;
        narrowed
    }

    fn affirm(&mut self, terms: Vec<Term<'g>>, at: Literal, pace: Pace) -> Solved<Vec<Term<'g>>> {
        let (branches, only_one) = match &self.graph[at].formula {
            Formula::All(parts) => return self.narrow_by_all(terms, parts.iter().copied(), pace),
            Formula::Test(test) => return self.apply(terms, test, at),
            &Formula::If(parts) => return self.branch(terms, parts, at),
            Formula::Any(branches) => (branches, false),
            Formula::One(branches) => (branches, !self.is_exclusive(at, branches)?),
        };
        let mut union = Vec::new();
        for (index, &branch) in branches.iter().enumerate() {
            let mut part = self.copy(&terms);
            if pace == Pace::Defer {
                part.iter_mut().for_each(|term| term.source = self.source(term.source, branch));
            }
            part = self.narrow(part, branch, pace)?;
            if only_one && !part.is_empty() {
                let others = branches[..index].iter().chain(&branches[index + 1..]);
                part = self.narrow_by_all(part, others.map(|&other| !other), pace)?;
            }
            union.extend(part);
        }
        if branches.len() != 1 {
            self.blame = at;
        }
        self.tidy(union, at)
    }

    /// A branch names its terms, unless it is written in place without a name and the union has one.
    fn source(&self, union: Option<Literal>, branch: Literal) -> Option<Literal> {
        let is_named = |schema: Literal| self.graph.about(schema).name.is_some();
        let own = self.graph.aliases(branch).last().filter(|&it| self.graph[it].keyword.is_empty());
        own.filter(|&own| own != branch || is_named(own) || !union.is_some_and(is_named)).or(union)
    }

    fn deny(&mut self, terms: Vec<Term<'g>>, at: Literal) -> Solved<Vec<Term<'g>>> {
        // The branches of a union are refuted one by one below.
        let is_union = matches!(self.graph[at].formula, Formula::Any(_));
        let (untouched, open): (Vec<_>, Vec<_>) =
            terms.into_iter().partition(|term| !is_union && self.refutes(term, !at));
        if open.is_empty() {
            return Ok(untouched);
        }
        let mut union = Vec::new();
        match &self.graph[at].formula {
            Formula::Test(test) => union.extend(self.apply(open, test, at)?),
            &Formula::If([condition, then, otherwise]) => {
                union.extend(self.branch(open, [condition, !then, !otherwise], at)?);
            }
            Formula::All(parts) => {
                for &part in parts {
                    let copy = self.copy(&open);
                    union.extend(self.narrow(copy, !part, Pace::Now)?);
                }
            }
            Formula::Any(parts) => {
                union.extend(self.narrow_by_all(open, parts.iter().map(|&it| !it), Pace::Now)?);
            }
            Formula::One(parts) => {
                if !self.is_exclusive(!at, parts)? {
                    union.extend(self.two_of(&open, parts)?);
                }
                union.extend(self.narrow_by_all(open, parts.iter().map(|&it| !it), Pace::Now)?);
            }
        }
        self.blame = at;
        self.extend_union(untouched, union, at)
    }

    fn two_of(&mut self, terms: &[Term<'g>], parts: &[Literal]) -> Solved<Vec<Term<'g>>> {
        let mut union = Vec::new();
        for (index, &first) in parts.iter().enumerate() {
            let copy = self.copy(terms);
            let passing = self.narrow(copy, first, Pace::Now)?;
            for &second in &parts[..index] {
                let copy = self.copy(&passing);
                union.extend(self.narrow(copy, second, Pace::Now)?);
            }
        }
        Ok(union)
    }

    fn branch(
        &mut self,
        terms: Vec<Term<'g>>,
        [condition, then, otherwise]: [Literal; 3],
        at: Literal,
    ) -> Solved<Vec<Term<'g>>> {
        let is_implication = self.graph.plain(otherwise) == Literal::TRUE;
        // What a dependency demands mostly holds for many keys, which then share one term.
        let overlaps = is_implication && self.graph[at].keyword.starts_with("depend");
        let (mut untouched, mut union) = (Vec::new(), Vec::new());
        for term in terms {
            if is_implication && self.refutes(&term, condition)
                || overlaps && self.refutes(&term, !then)
            {
                untouched.push(term);
                continue;
            }
            let copy = self.copy(std::slice::from_ref(&term));
            let condition_met = if overlaps { Literal::TRUE } else { condition };
            union.extend(self.narrow_by_all(copy, [condition_met, then], Pace::Now)?);
            union.extend(self.narrow_by_all(vec![term], [otherwise, !condition], Pace::Now)?);
        }
        self.extend_union(untouched, union, at)
    }
}
