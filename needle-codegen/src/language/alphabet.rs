//! Groups the characters that a pattern cannot tell apart, so that building its automaton costs
//! the same for `\p{L}` as for `a`.
//!
//! Each group is a letter, written as the character with its number, which makes an automaton
//! over letters an ordinary [`Language`]. Letters are numbered in order of their first character,
//! so spelling them out keeps that language's numbering canonical.

use std::collections::HashMap;

use super::determinize::Budget;
use super::syntax::CharSet;
use super::{
    Edge, Language, LanguageError, MAX_EDGES, State, char_after, char_before, check_limit,
    push_edge,
};

const MAX_LETTERS: usize = 10_000;

pub(super) struct Alphabet {
    /// The characters of each letter.
    letters: Vec<CharSet>,
    /// The sorted letters of each set that the alphabet was made for.
    pub sets: Vec<Vec<usize>>,
}

impl Alphabet {
    pub fn new(sets: &[CharSet], budget: &mut Budget) -> Result<Self, LanguageError> {
        let ends = sets.iter().flatten().flat_map(|&(first, last)| [Some(first), char_after(last)]);
        let mut starts: Vec<char> = ends.flatten().chain(['\0']).collect();
        starts.sort();
        starts.dedup();
        // For the run of characters from each start to the next: the sets that hold it.
        let mut holders = vec![Vec::new(); starts.len()];
        for (index, set) in sets.iter().enumerate() {
            for &(first, last) in set {
                let runs = starts.partition_point(|&start| start < first)
                    ..starts.partition_point(|&start| start <= last);
                budget.spend(runs.len())?;
                holders[runs].iter_mut().for_each(|holders| holders.push(index));
            }
        }
        let mut alphabet = Self { letters: Vec::new(), sets: vec![Vec::new(); sets.len()] };
        let mut letter_of = HashMap::new();
        for (run, holders) in holders.iter().enumerate() {
            let letter = *letter_of.entry(holders).or_insert(alphabet.letters.len());
            if letter == alphabet.letters.len() {
                alphabet.letters.push(Vec::new());
                holders.iter().for_each(|&set| alphabet.sets[set].push(letter));
            }
            alphabet.letters[letter].push((starts[run], char_before(starts.get(run + 1).copied())));
        }
        check_limit(alphabet.letters.len(), MAX_LETTERS, "kinds of character")?;
        Ok(alphabet)
    }

    /// Each letter's number and the character that it is written as.
    pub fn letters(&self) -> impl Iterator<Item = (usize, char)> + use<> {
        ('\0'..).take(self.letters.len()).enumerate()
    }

    /// Turns a language over letters into one over characters.
    pub fn spell_out(&self, language: &Language) -> Result<Language, LanguageError> {
        let mut states = Vec::with_capacity(language.states.len());
        let mut total = 0;
        for state in &language.states {
            let mut pieces = Vec::new();
            for &Edge { first, last, target } in &state.edges {
                for letter in &self.letters[first as usize..=last as usize] {
                    pieces.extend(letter.iter().map(|&(first, last)| Edge { first, last, target }));
                }
            }
            total += pieces.len();
            check_limit(total, MAX_EDGES, "character ranges")?;
            pieces.sort_by_key(|edge| edge.first);
            let mut edges = Vec::new();
            pieces.into_iter().for_each(|edge| push_edge(&mut edges, edge));
            states.push(State { accepting: state.accepting, edges });
        }
        Ok(Language { states })
    }
}
