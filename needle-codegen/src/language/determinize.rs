//! The subset construction, with lookaround.
//!
//! A state is a set of threads. A thread that passes a lookahead takes on a promise: a state in the
//! lookahead's own deterministic automaton, which reads the rest of the text along with it. The
//! thread dies when a promise does, and accepts only if all of them do. Each lookbehind has an
//! automaton too, which reads the whole text.

use std::collections::{HashMap, HashSet};

use super::alphabet::Alphabet;
use super::nfa::{ANYTHING, Nfa, Step};
use super::{Edge, Language, LanguageError, Numbering, State, check_limit, explore, push_edge};

const MAX_STATES: usize = 20_000;
const MAX_WORK: usize = 10_000_000;

/// Counts the work done on one pattern, since a few states can still be very costly.
pub(super) struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, work: usize) -> Result<(), LanguageError> {
        self.0 += work;
        check_limit(self.0, MAX_WORK, "steps to build")
    }
}

pub(super) fn determinize(nfa: &Nfa) -> Result<Language, LanguageError> {
    let mut budget = Budget(0);
    let mut builder = Builder {
        nfa,
        alphabet: Alphabet::new(&nfa.sets.keys, &mut budget)?,
        budget,
        look_states: Vec::new(),
        look_starts: HashMap::new(),
        lookaheads: HashMap::new(),
        promises: Numbering::starting_with(Vec::new()),
    };
    let mut behind = Vec::new();
    for &start in &nfa.lookbehinds {
        let language = builder.language(start, Before::Nothing, Vec::new())?;
        behind.push(builder.adopt(language));
    }
    let language = builder.language(nfa.start, Before::Nothing, behind)?;
    builder.alphabet.spell_out(&language)
}

/// What the last character was.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Before {
    Nothing,
    Word,
    Other,
}

/// A step, and the number of a set of promises.
type Thread = (u32, u32);
const NO_PROMISES: u32 = 0;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Subset {
    /// Sorted, and not yet followed through the steps that read nothing.
    threads: Vec<Thread>,
    before: Before,
    /// The state of each lookbehind, while it can still match.
    behind: Vec<Option<u32>>,
}

struct Builder<'a> {
    nfa: &'a Nfa,
    alphabet: Alphabet,
    budget: Budget,
    /// The states of all lookaround automata, in one numbering.
    look_states: Vec<State>,
    /// Where each distinct one starts, so that the copies of a repeat make the same promises.
    look_starts: HashMap<Language, u32>,
    /// The start of each lookahead, by body, negation and context. `None` if it cannot hold.
    lookaheads: HashMap<(u32, bool, Before), Option<u32>>,
    /// Sorted sets of `look_states`.
    promises: Numbering<Vec<u32>>,
}

impl Builder<'_> {
    /// The language, over letters, that is accepted from the step `start`.
    fn language(
        &mut self,
        start: u32,
        before: Before,
        behind: Vec<Option<u32>>,
    ) -> Result<Language, LanguageError> {
        let start = Subset { threads: vec![(start, NO_PROMISES)], before, behind };
        explore(start, MAX_STATES, |subset, found| self.expand(&subset, found))
    }

    fn expand(
        &mut self,
        subset: &Subset,
        found: &mut Numbering<Subset>,
    ) -> Result<State, LanguageError> {
        let mut accepting = false;
        let mut moves: Vec<Vec<Thread>> = self.alphabet.letters().map(|_| Vec::new()).collect();
        self.budget.spend(moves.len())?;
        for (step, promises) in self.closure(subset)? {
            if let Step::Char { set, next } = self.nfa.steps[step as usize] {
                self.budget.spend(self.alphabet.sets[set].len())?;
                for &letter in &self.alphabet.sets[set] {
                    moves[letter].push((next, promises));
                }
                continue;
            }
            let mut states = self.promises.keys[promises as usize].iter();
            accepting |= states.all(|&state| self.look_states[state as usize].accepting);
            if step == ANYTHING {
                self.budget.spend(moves.len())?;
                moves.iter_mut().for_each(|threads| threads.push((step, promises)));
            }
        }
        let mut edges = Vec::new();
        for ((letter, c), threads) in self.alphabet.letters().zip(moves) {
            let threads = self.advance(threads, c)?;
            if threads.is_empty() {
                continue;
            }
            self.budget.spend(subset.behind.len())?;
            let is_word = |set: usize| self.alphabet.sets[set].binary_search(&letter).is_ok();
            let before =
                if self.nfa.word.is_some_and(is_word) { Before::Word } else { Before::Other };
            let behind = subset.behind.iter().map(|&at| self.look_states[at? as usize].next(c));
            let target = found.number(Subset { threads, before, behind: behind.collect() });
            push_edge(&mut edges, Edge { first: c, last: c, target });
        }
        Ok(State { accepting, edges })
    }

    /// The threads that read or accept, after following every step that does neither.
    fn closure(&mut self, subset: &Subset) -> Result<Vec<Thread>, LanguageError> {
        let mut stack = subset.threads.clone();
        let mut seen = HashSet::new();
        let mut threads = Vec::new();
        while let Some(thread @ (step, promises)) = stack.pop() {
            self.budget.spend(1)?;
            match self.nfa.steps[step as usize] {
                // A match is certain, so the other threads no longer matter.
                Step::Anything if promises == NO_PROMISES => return Ok(vec![thread]),
                Step::Finish | Step::Anything | Step::Char { .. } => threads.push(thread),
                // Every cycle passes through a fork.
                Step::Fork(ref branches) => {
                    self.budget.spend(4)?;
                    if seen.insert(thread) {
                        stack.extend(branches.iter().map(|&branch| (branch, promises)));
                    }
                }
                Step::Start { next } => {
                    stack.extend((subset.before == Before::Nothing).then_some((next, promises)));
                }
                Step::After { word, other } => {
                    stack
                        .push((if subset.before == Before::Word { word } else { other }, promises));
                }
                Step::Behind { index, negated, next } => {
                    let state = subset.behind[index];
                    let matches = state.is_some_and(|at| self.look_states[at as usize].accepting);
                    stack.extend((matches != negated).then_some((next, promises)));
                }
                Step::Ahead { body, negated, next } => {
                    if let Some(start) = self.lookahead(body, negated, subset.before)? {
                        let mut states = self.promises.keys[promises as usize].clone();
                        states.push(start);
                        stack.push((next, self.promise(states)?));
                    }
                }
            }
        }
        Ok(threads)
    }

    /// Lets the promises of `threads` read the letter `c`, and keeps the threads that still matter.
    fn advance(&mut self, threads: Vec<Thread>, c: char) -> Result<Vec<Thread>, LanguageError> {
        let mut alive = Vec::with_capacity(threads.len());
        for (step, promises) in threads {
            if promises == NO_PROMISES {
                alive.push((step, promises));
                continue;
            }
            let states = self.promises.keys[promises as usize].iter();
            let states = states.map(|&state| self.look_states[state as usize].next(c));
            if let Some(states) = states.collect() {
                alive.push((step, self.promise(states)?));
            }
        }
        if alive.len() > 1 {
            alive.sort_unstable();
            alive.dedup();
            self.drop_outdone(&mut alive)?;
        }
        Ok(alive)
    }

    /// Of the threads at one place in a counted repeat, keeps the one with most copies left.
    /// Without this, `a.{0,30}$` would remember where each of the last 30 `a`s stood.
    fn drop_outdone(&mut self, threads: &mut Vec<Thread>) -> Result<(), LanguageError> {
        let mut taken = Vec::new();
        let mut work = 0;
        threads.reverse();
        threads.retain(|&(step, promises)| {
            let mut outdone = false;
            for &place in &self.nfa.places[step as usize] {
                work += 1;
                match taken.binary_search(&(place, promises)) {
                    Ok(_) => outdone = true,
                    Err(index) => taken.insert(index, (place, promises)),
                }
            }
            !outdone
        });
        threads.reverse();
        self.budget.spend(work)
    }

    /// The number of a set of promises, leaving out those that no text can break.
    fn promise(&mut self, mut states: Vec<u32>) -> Result<u32, LanguageError> {
        self.budget.spend(4 + states.len())?;
        let letters = self.alphabet.letters().size_hint().0;
        states.retain(|&number| {
            let state = &self.look_states[number as usize];
            let stays = matches!(state.edges[..], [Edge { first: '\0', last, target }]
                if target == number && last as usize + 1 >= letters);
            !(state.accepting && stays)
        });
        states.sort_unstable();
        states.dedup();
        Ok(self.promises.number(states))
    }

    fn lookahead(
        &mut self,
        body: u32,
        negated: bool,
        before: Before,
    ) -> Result<Option<u32>, LanguageError> {
        if let Some(&start) = self.lookaheads.get(&(body, negated, before)) {
            return Ok(start);
        }
        let language = self.language(body, before, Vec::new())?;
        let start = self.adopt(if negated { language.complement() } else { language });
        self.lookaheads.insert((body, negated, before), start);
        Ok(start)
    }

    /// Adds a lookaround's states to `look_states`, and gives its start.
    fn adopt(&mut self, language: Language) -> Option<u32> {
        if language.is_empty() {
            return None;
        }
        Some(*self.look_starts.entry(language).or_insert_with_key(|language| {
            let start = self.look_states.len() as u32;
            for mut state in language.states.iter().cloned() {
                state.edges.iter_mut().for_each(|edge| edge.target += start);
                self.look_states.push(state);
            }
            start
        }))
    }
}
