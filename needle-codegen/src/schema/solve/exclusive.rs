//! Spots, in linear time, a `oneOf` whose branches are told apart by constants.
//!
//! It then means `anyOf`. Any other `oneOf` is compared branch by branch.

use std::collections::{HashMap, HashSet};

use super::{Solved, Solver};
use crate::schema::graph::{Constants, Formula, Literal, Test, Type};

/// The constants that a branch allows for the value itself (`None`), or for a required member.
type Tags<'g> = HashMap<Option<&'g str>, &'g Constants>;

impl<'g> Solver<'g> {
    pub(super) fn is_exclusive(&mut self, one_of: Literal, branches: &[Literal]) -> Solved<bool> {
        if let Some(&known) = self.exclusive.get(&one_of) {
            return Ok(known);
        }
        let tags: Vec<_> = branches.iter().map(|&it| self.tags(it)).collect::<Solved<_>>()?;
        let exclusive = tags.first().into_iter().flat_map(Tags::keys).any(|place| {
            let sets: Option<Vec<_>> = tags.iter().map(|tags| tags.get(place).copied()).collect();
            sets.is_some_and(|sets| are_disjoint(&sets))
        });
        self.exclusive.insert(one_of, exclusive);
        Ok(exclusive)
    }

    fn tags(&mut self, branch: Literal) -> Solved<Tags<'g>> {
        let tests = self.tests_within(branch)?;
        let mut tags: Tags = constants(&tests).map(|set| (None, set)).into_iter().collect();
        if !tests.iter().any(|test| matches!(test, Test::Type(types) if *types == [Type::Object])) {
            return Ok(tags);
        }
        for test in tests {
            let Test::Members { members, .. } = test else { continue };
            for member in members.iter().filter(|member| member.required) {
                let tests = self.tests_within(member.value.unwrap_or(Literal::TRUE))?;
                tags.extend(constants(&tests).map(|set| (Some(&*member.name), set)));
            }
        }
        Ok(tags)
    }

    /// Tests that hold wherever `literal` does.
    fn tests_within(&mut self, literal: Literal) -> Solved<Vec<&'g Test>> {
        let (mut tests, mut stack) = (Vec::new(), vec![literal]);
        while let Some(literal) = stack.pop() {
            self.spend(1, literal)?;
            match &self.graph[literal].formula {
                Formula::All(parts) if literal.is_positive() => stack.extend(parts),
                Formula::Test(test) if literal.is_positive() => tests.push(test),
                _ => {}
            }
        }
        Ok(tests)
    }
}

fn constants<'g>(tests: &[&'g Test]) -> Option<&'g Constants> {
    tests.iter().find_map(|test| if let Test::Among(set) = test { Some(&**set) } else { None })
}

fn are_disjoint(sets: &[&Constants]) -> bool {
    let (mut strings, mut numbers, mut words) = (HashSet::new(), HashSet::new(), HashSet::new());
    sets.iter().all(|set| {
        let has_words = [set.null, set.booleans[0], set.booleans[1]];
        set.strings.iter().all(|text| strings.insert(text))
            && set.numbers.keys().all(|number| numbers.insert(number))
            && has_words.iter().enumerate().all(|(word, &has)| !has || words.insert(word))
    })
}
