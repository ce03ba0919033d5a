//! Which tools a query asks for.
//!
//! A small model that is asked for a tool's name, or for a yes or a no, is little better than
//! chance. What does tell is how much likelier the query is to it once it knows of the tool, together
//! with the words that the two share and whether the query has values for it. The weights are a logistic regression's.

use std::collections::HashSet;

use super::hints::value_stems;
use super::prompt::{self, QUERY_LEAD};
use crate::decode::Decoder;
use crate::tools::Tool;
use crate::tools::backend::Request;
use crate::tools::words::{Word, parameter_text, stems, words};
use crate::words::spans;
use crate::{Error, Json};

/// The log odds against a tool none of whose required values has evidence.
pub const UNSUPPORTED: f64 = -5.2;
/// The same for a further tool, whose values may be another's results.
pub const UNSUPPORTED_FURTHER: f64 = -1.0;
/// What a tool that has no draft is taken to lose by its values.
pub const UNDRAFTED: f64 = -0.6;
/// The bytes of a query that the model weighs.
const MAX_WEIGHED: usize = 400;
/// The most words in a query that only adds to the last one.
const MAX_FOLLOW_UP: usize = 6;

const CONJUNCTIONS: [&str; 6] = ["and", "then", "also", "but", "plus", "afterwards"];
/// These say nothing of what a tool is for: "set a timer" is no word of `set_thermostat`.
const GENERIC: &str = "get set";
/// These ask for nothing in particular.
pub const FILLERS: &str = "actually also another could get instead make next ok okay one please set \
    tell thanks try want well would";

pub struct Query<'a> {
    text: &'a str,
    /// Each with the number of its clause.
    words: Vec<(Word, usize)>,
    /// Where each clause but the first starts.
    breaks: Vec<usize>,
}

/// The stems of a tool's name, of that and its description, and of its parameters alone.
struct Terms {
    name: HashSet<String>,
    about: HashSet<String>,
    parameters: HashSet<String>,
}

impl Terms {
    fn of(tool: &Tool) -> Terms {
        let own = |text: &str| &stems(text) - &stems(GENERIC);
        let name = own(tool.name());
        let about = &name | &own(tool.description());
        Terms { parameters: &own(&parameter_text(tool)) - &about, name, about }
    }

    /// The share of the name that is among some stems, and the logarithms of the other two counts.
    fn overlap<'a>(&self, stems: impl Iterator<Item = &'a Word>) -> [f64; 3] {
        let stems = stems.map(|word| &word.stem).filter(|it| !it.starts_with(char::is_numeric));
        let stems: HashSet<_> = stems.collect();
        let count =
            |own: &HashSet<String>| stems.iter().filter(|it| own.contains(**it)).count() as f64;
        let name = count(&self.name) / self.name.len().max(1) as f64;
        [name, count(&self.about).ln_1p(), count(&self.parameters).ln_1p()]
    }

    fn has(&self, stem: &str) -> bool {
        self.about.contains(stem) || self.parameters.contains(stem)
    }
}

impl<'a> Query<'a> {
    pub fn new(text: &'a str) -> Query<'a> {
        let is_conjunction =
            |word: &str| CONJUNCTIONS.iter().any(|it| it.eq_ignore_ascii_case(word));
        let joins = spans(text).into_iter().filter(|it| is_conjunction(&text[it.clone()]));
        let marks = text.match_indices([',', ';', '.', '?', '!', '\n']).map(|(at, _)| at);
        let marks = marks.filter(|&at| !text[at + 1..].starts_with(char::is_numeric));
        let mut breaks = Vec::from_iter(joins.map(|it| it.start).chain(marks));
        breaks.sort_unstable();
        let placed = words(text).map(|word| {
            let clause = breaks.partition_point(|&at| at <= word.span.start);
            (word, clause)
        });
        Query { text, words: placed.collect(), breaks }
    }

    /// Each offered tool with the log odds that it serves the query, if the query has values for
    /// it. The likeliest is first.
    pub fn ranked<'t>(
        &self,
        decoder: &mut Decoder,
        request: &Request<'t>,
    ) -> Result<Vec<(&'t Tool, f64)>, Error> {
        if request.offered.is_empty() || request.is_required && request.offered.len() == 1 {
            return Ok(request.offered().map(|tool| (tool, 0.0)).collect());
        }
        let text = format!(" {}", &self.text[..self.text.floor_char_boundary(MAX_WEIGHED)]);
        let tokens = decoder.encode(text.as_bytes())?.len().max(1) as f64;
        let mut likelihood = |tool| decoder.likelihood(&prompt::for_query(tool), QUERY_LEAD, &text);
        let (usual, mut ranked) = (likelihood(None)?, Vec::new());
        for tool in request.offered() {
            let gain = likelihood(Some(tool))?.zip(usual).map_or(0.0, |(own, usual)| own - usual);
            let [name, _, parameters] = Terms::of(tool).overlap(self.words.iter().map(|it| &it.0));
            ranked.push((tool, -0.7 + 2.3 * gain / tokens + 5.3 * name + 1.1 * parameters));
        }
        ranked.sort_by(|left, right| right.1.total_cmp(&left.1));
        Ok(ranked)
    }

    /// A tool that fits some clause better than those `taken` do, by words that neither they nor
    /// the `values` of their calls explain.
    pub fn next<'t>(
        &self,
        request: &Request<'t>,
        taken: &[&Tool],
        values: &[&Json],
    ) -> Option<(&'t Tool, f64)> {
        let others = request.offered().filter(|it| taken.iter().all(|own| own.name() != it.name()));
        let others = Vec::from_iter(others.map(|tool| (tool, Terms::of(tool))));
        let taken = Vec::from_iter(taken.iter().map(|it| Terms::of(it)));
        let spent = &value_stems(values) | &stems(FILLERS);
        let is_fresh = |word: &Word| {
            !spent.contains(&word.stem) && !taken.iter().any(|terms| terms.has(&word.stem))
        };
        let mut best = None;
        for clause in self.words.chunk_by(|left, right| left.1 == right.1) {
            let words = || clause.iter().map(|it| &it.0);
            let odds = |terms: &Terms| {
                let [name, about, _] = terms.overlap(words());
                -2.2 + 3.3 * name + 2.2 * about
            };
            let mut least = taken.iter().map(odds).fold(0.5, f64::max);
            least = best.map_or(least, |(_, most)| least.max(most));
            for (tool, terms) in &others {
                let is_named = words().any(|it| is_fresh(it) && terms.about.contains(&it.stem));
                if is_named && odds(terms) > least {
                    least = odds(terms);
                    best = Some((*tool, least));
                }
            }
        }
        best
    }

    /// The first clause of those that fit a tool best.
    pub fn place_of(&self, tool: &Tool) -> usize {
        let terms = Terms::of(tool);
        let clauses = self.words.chunk_by(|left, right| left.1 == right.1).rev();
        let fits = clauses.map(|it| (terms.overlap(it.iter().map(|it| &it.0)), it[0].1));
        let fits = fits.map(|([name, about, _], clause)| (name + about, clause));
        fits.max_by(|left, right| left.0.total_cmp(&right.0)).map_or(0, |it| it.1)
    }

    /// The clauses that fit none of some `tools` better than `tool`. One that fits no tool goes with
    /// the one before.
    pub fn part_for(&self, tool: &Tool, tools: &[&Tool]) -> String {
        let (own, all) = (Terms::of(tool), Vec::from_iter(tools.iter().map(|it| Terms::of(it))));
        let (mut part, mut start, mut is_own) = (String::new(), 0, true);
        let mut clauses = self.words.chunk_by(|left, right| left.1 == right.1).peekable();
        for (nth, &end) in self.breaks.iter().chain([&self.text.len()]).enumerate() {
            let words = clauses.next_if(|it| it[0].1 == nth).unwrap_or_default();
            let fit = |terms: &Terms| {
                let [name, about, _] = terms.overlap(words.iter().map(|it| &it.0));
                name + about
            };
            let best = all.iter().map(fit).fold(0.0, f64::max);
            if best > 0.0 {
                is_own = fit(&own) == best;
            }
            part += if is_own { &self.text[start..end] } else { " " };
            start = end;
        }
        part
    }

    pub fn speaks_of(&self, tool: &Tool) -> bool {
        let terms = Terms::of(tool);
        self.words.iter().any(|(word, _)| terms.has(&word.stem))
    }

    pub fn is_compound(&self) -> bool {
        self.words.first().map(|it| it.1) != self.words.last().map(|it| it.1)
    }

    pub fn is_short(&self) -> bool {
        (1..=MAX_FOLLOW_UP).contains(&self.words.len())
    }

    /// Whether a call accounts for every word.
    pub fn is_spent_by(&self, tool: &Tool, arguments: &Json) -> bool {
        let (terms, values) = (Terms::of(tool), value_stems(&[arguments]));
        let (fillers, mut stems) = (stems(FILLERS), self.words.iter().map(|it| &it.0.stem));
        stems.clone().any(|stem| values.contains(stem))
            && stems.all(|stem| values.contains(stem) || terms.has(stem) || fillers.contains(stem))
    }
}
