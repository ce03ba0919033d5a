//! Rewrites `unevaluatedItems` and `unevaluatedProperties` as plain formulas.
//!
//! What a schema evaluates depends on which of its branches hold, so the keyword becomes a union of
//! cases. Evaluating more never makes a value invalid, so a case need not deny the other branches.

use super::graph::{Formula, Graph, Literal, Rule, Test, Unevaluated};
use crate::problem::{Problem, ProblemKind};

const MAX_CASES: usize = 1_000;
const MAX_STEPS: usize = 10_000_000;

/// What has surely been evaluated where all the `conditions` hold.
#[derive(Clone, Default, PartialEq)]
struct Case<'g> {
    conditions: Vec<Literal>,
    everything: bool,
    names: Vec<&'g str>,
    prefix: usize,
    /// The keys, or the items, that pass one of these.
    matching: Vec<Literal>,
}

pub(super) fn rewrite(graph: &mut Graph) -> Result<(), Problem> {
    if graph.unevaluated.is_empty() {
        return Ok(());
    }
    let mut steps = 0;
    for Unevaluated { schema, node, value } in std::mem::take(&mut graph.unevaluated) {
        let (site, keyword) = (graph[node].site, graph[node].keyword);
        let of_items = keyword == "unevaluatedItems";
        let cases = Walk { graph, node, of_items, steps: &mut steps }.cases(schema);
        let cases: Vec<_> = (cases.map_err(|kind| graph.problem(node, kind))?.into_iter())
            .map(|case| {
                let names = case.names.iter().map(|&name| name.to_owned()).collect();
                (names, Case { names: Vec::new(), ..case })
            })
            .collect();
        let mut add = |formula| graph.add(site, keyword, formula);
        let mut branches = Vec::new();
        for (except, Case { mut conditions, everything, prefix, mut matching, .. }) in cases {
            if !everything {
                let test = if of_items {
                    matching.push(value);
                    let value =
                        if matching.len() > 1 { add(Formula::Any(matching)) } else { value };
                    Test::Items { from: prefix, value }
                } else {
                    let keys = add(Formula::All(matching.into_iter().map(|keys| !keys).collect()));
                    Test::Each(Box::new(Rule { keys, except, value }))
                };
                conditions.push(add(Formula::Test(test)));
            }
            branches.push(add(Formula::All(conditions)));
        }
        let formula = if branches.len() == 1 { Formula::All } else { Formula::Any };
        graph.set(node, formula(branches));
    }
    graph.check_depth()
}

struct Walk<'g, 's> {
    graph: &'g Graph,
    /// The keyword being rewritten.
    node: Literal,
    of_items: bool,
    steps: &'s mut usize,
}

type Cases<'g> = Result<Vec<Case<'g>>, ProblemKind>;

impl<'g> Walk<'g, '_> {
    /// For a value that passes `literal`, one of these cases holds and has all that it evaluates.
    fn cases(&mut self, literal: Literal) -> Cases<'g> {
        let node = &self.graph[literal];
        let nothing = vec![Case::default()];
        if !literal.is_positive() || matches!(node.keyword, "const" | "enum") {
            return Ok(nothing);
        }
        if node.keyword.starts_with("unevaluated") {
            let everything = literal != self.node && node.keyword == self.graph[self.node].keyword;
            return Ok(vec![Case { everything, ..Case::default() }]);
        }
        let cases = match &node.formula {
            Formula::Test(test) => vec![self.evaluated(test, node.keyword)],
            Formula::All(parts) => parts.iter().try_fold(nothing.clone(), |so_far, &part| {
                let cases = self.cases(part)?;
                self.product(so_far, &cases)
            })?,
            Formula::Any(parts) => parts.iter().try_fold(nothing.clone(), |so_far, &part| {
                let mut cases = given(part, self.cases(part)?);
                cases.retain(Case::evaluates);
                cases.push(Case::default());
                self.product(so_far, &cases)
            })?,
            Formula::One(parts) => {
                let mut cases = Vec::new();
                for &part in parts {
                    cases.extend(given(part, self.cases(part)?));
                }
                cases
            }
            &Formula::If([condition, then, otherwise]) => {
                let (first, second) = (self.cases(condition)?, self.cases(then)?);
                let mut cases = given(condition, self.product(first, &second)?);
                cases.extend(given(!condition, self.cases(otherwise)?));
                cases
            }
        };
        Ok(if cases.iter().any(Case::evaluates) { cases } else { nothing })
    }

    fn evaluated(&self, test: &'g Test, keyword: &str) -> Case<'g> {
        let mut case = Case::default();
        match (test, self.of_items) {
            (Test::Prefix(prefix), true) => case.prefix = prefix.len(),
            (Test::Items { .. }, true) => case.everything = true,
            (Test::Contains { value, evaluates: true, .. }, true) => case.matching.push(*value),
            (Test::Members { members, .. }, false) => {
                let declared = members.iter().filter(|member| member.value.is_some());
                case.names.extend(declared.map(|member| &*member.name));
            }
            (Test::Each(rule), false) if keyword == "patternProperties" => {
                case.matching.push(rule.keys);
            }
            (Test::Each(_), false) => case.everything = keyword == "additionalProperties",
            _ => {}
        }
        case
    }

    fn product(&mut self, left: Vec<Case<'g>>, right: &[Case<'g>]) -> Cases<'g> {
        if left.len() * right.len() > MAX_CASES {
            return Err(ProblemKind::TooLarge {
                what: "combinations of branches",
                limit: MAX_CASES,
            });
        }
        let mut cases = Vec::new();
        for case in left {
            for (mut case, other) in std::iter::repeat_n(case, right.len()).zip(right) {
                case.conditions.extend(&other.conditions);
                case.everything |= other.everything;
                case.names.extend(&other.names);
                case.prefix = case.prefix.max(other.prefix);
                case.matching.extend(&other.matching);
                let copied = if right.len() > 1 { &case } else { other };
                *self.steps += 1 + copied.names.len() + copied.conditions.len();
                *self.steps += copied.matching.len();
                if *self.steps > MAX_STEPS {
                    return Err(ProblemKind::TooLarge { what: "steps", limit: MAX_STEPS });
                }
                cases.push(case);
            }
        }
        Ok(cases)
    }
}

impl Case<'_> {
    fn evaluates(&self) -> bool {
        self.everything || self.prefix > 0 || !self.names.is_empty() || !self.matching.is_empty()
    }
}

fn given(condition: Literal, mut cases: Vec<Case>) -> Vec<Case> {
    cases.iter_mut().for_each(|case| case.conditions.push(condition));
    cases
}
