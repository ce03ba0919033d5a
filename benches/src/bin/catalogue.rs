//! Times tool calls in a catalogue of five tools and in one of a thousand.
//!
//! The tools are MaskBench's function schemas. Each way takes each reply in turn, so that a noisy
//! machine slows them alike, and each figure is a median, so that a pause does not count.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use needle_benches::corpus::{self, Case};
use needle_benches::engine::Needle;
use needle_benches::harness::{Engine, timed};
use needle_benches::tokenizer::Tokenizer;
use needle_codegen::Compiler;
use needle_runtime::{Call, CallFormat, CallStyle, Grammar, Matcher, Piece, Policy};
use needle_runtime::{Reasoning, Reply, ToolChoice};

const TOOLS: usize = 1000;
const FEW: usize = 5;

/// Times a step (the whole mask, then one token) of a reply in the Hermes style, on o200k.
#[derive(Parser)]
struct Arguments {
    /// Which schemas to take.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The folder of the corpora.
    #[arg(long, default_value = corpus::DATA)]
    data: PathBuf,
}

struct Tool {
    name: String,
    grammar: Grammar,
    arguments: String,
}

impl Tool {
    /// A function schema that compiles, with a valid instance whose keys are in declared order.
    fn of(case: Case, needle: &Needle) -> Option<Self> {
        let name = case.name.strip_prefix("Glaiveai2K---")?.trim_end_matches(".json").into();
        let arguments = case.tests.into_iter().find(|test| test.valid)?.text;
        let grammar = needle.compiler.compile(&case.schema).ok()?;
        grammar.bind(&needle.vocab).ok()?.matcher().advance_bytes(arguments.as_bytes()).ok()?;
        Some(Self { name, grammar, arguments })
    }
}

/// The nanoseconds of each reply's mean step.
#[derive(Default)]
struct Steps(Vec<u64>);

impl Steps {
    /// Only a second pass counts, since tables that have just been bound are in the cache already.
    fn add(&mut self, start: &Matcher, tokens: &[u32], mask: &mut [u32]) -> Result<()> {
        let [_, (is_allowed, nanos)] = [start.clone(), start.clone()].map(|mut matcher| {
            timed(|| tokens.iter().all(|&token| Needle::step(&mut matcher, mask, token)))
        });
        ensure!(is_allowed, "a valid reply was refused");
        self.0.push(nanos / tokens.len() as u64);
        Ok(())
    }
}

/// In microseconds.
fn median(mut nanos: Vec<u64>) -> f64 {
    nanos.sort_unstable();
    nanos[nanos.len() / 2] as f64 / 1e3
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let tokenizer = Tokenizer::o200k()?;
    let needle = Needle::new(Compiler::new(), tokenizer.vocab()?);
    let cases = corpus::read(&arguments.data.join(corpus::MASKBENCH))?;
    let cases = corpus::sample(cases, usize::MAX, arguments.seed).into_iter();
    let tools: Vec<_> = cases.filter_map(|case| Tool::of(case, &needle)).take(TOOLS).collect();
    ensure!(tools.len() == TOOLS, "the corpus has only {} tools", tools.len());

    let format =
        CallFormat::new(CallStyle::Hermes).reasoning(Reasoning::Optional).policy(Policy::new());
    let bind = |tools: &[Tool]| -> Result<_> {
        let grammar = format.grammar(tools.iter().map(|it| (&it.name, it.grammar.clone())))?;
        Ok(grammar.bind(&needle.vocab)?)
    };
    let text = |reply| -> Result<_> {
        Ok(tokenizer.encode(&String::from_iter(format.write(&reply)?.iter().map(Piece::as_str))))
    };
    let (all, bind_all) = timed(|| bind(&tools));
    let (all, mut mask) = (all?, vec![0; needle.vocab.mask_words()]);
    let mut steps: [Steps; 5] = Default::default();
    let (mut bind_few, mut choosing) = (Vec::new(), Vec::new());
    for (first, group) in (0..).step_by(FEW).zip(tools.chunks(FEW)) {
        let (few, nanos) = timed(|| bind(group));
        let choice = ToolChoice::auto().among(first..first + FEW);
        let (chosen, choice_nanos) = timed(|| all.matcher_for(&choice));
        bind_few.push(nanos);
        choosing.push(choice_nanos);
        let matchers = [few?.matcher(), chosen?, all.matcher()];
        for Tool { name, grammar, arguments } in group {
            let tokens =
                text(Reply { calls: vec![Call::new(name, arguments)], ..Reply::default() })?;
            for (steps, matcher) in steps.iter_mut().zip(&matchers) {
                steps.add(matcher, &tokens, &mut mask)?;
            }
            let alone = grammar.bind(&needle.vocab)?.matcher();
            steps[3].add(&alone, &tokenizer.encode(arguments), &mut mask)?;
            let tokens = text(Reply { reasoning: Some(arguments), ..Reply::default() })?;
            steps[4].add(&matchers[1], &tokens, &mut mask)?;
        }
    }

    let ways = ["5 tools", "5 chosen of 1,000", "all of 1,000", "arguments alone", "reasoning"];
    for (way, Steps(nanos)) in ways.iter().zip(steps) {
        println!("{way:<20}{:>8.2} µs a step", median(nanos));
    }
    let (few, all) = (median(bind_few) / 1e3, bind_all / 1_000_000);
    println!("binding 5 tools takes {few:.0} ms, and 1,000 {all} ms");
    println!("choosing 5 of 1,000 takes {:.0} µs", median(choosing));
    Ok(())
}
