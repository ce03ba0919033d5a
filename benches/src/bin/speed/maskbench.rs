//! Steps and compilation on MaskBench.
//!
//! The engines take turns, so that a noisy machine slows them alike. A turn is a block of schemas, so
//! that none mostly runs on caches that another has emptied. Each pair is compared over the schemas
//! that both pass.

use anyhow::Result;
use needle_benches::corpus::Case;
use needle_benches::engine::Needle;
use needle_benches::harness::{Job, Outcome};
use needle_benches::times::Times;
use needle_codegen::Compiler;

use crate::{Arguments, Bench, plot};

const BLOCK: usize = 50;

#[derive(Clone, Default)]
struct Side {
    steps: Times,
    compiles: Times,
}

impl Side {
    fn add(&mut self, outcome: &Outcome) {
        self.steps.0.extend(&outcome.step_nanos);
        self.compiles.0.push(outcome.compile_nanos);
    }
}

#[derive(Clone, Default)]
struct Comparison {
    ours: Side,
    our_binds: Times,
    theirs: Side,
    they_pass: usize,
}

impl Comparison {
    fn add(&mut self, ours: Option<&Outcome>, bind_nanos: u64, theirs: Option<&Outcome>) {
        self.they_pass += usize::from(theirs.is_some());
        if let Some((ours, theirs)) = ours.zip(theirs) {
            self.ours.add(ours);
            self.our_binds.0.push(bind_nanos);
            self.theirs.add(theirs);
        }
    }

    fn print(&self, name: &str) {
        let (both, steps) = (self.ours.compiles.0.len(), self.ours.steps.0.len());
        println!("\n{name} passes {}, and Needle {both} of those: {steps} steps", self.they_pass);
        println!("{:<26}{:>12}{:>12}{:>10}", "µs", "Needle", "other", "ratio");
        for (kind, ours, theirs) in [
            ("step", &self.ours.steps, &self.theirs.steps),
            ("compile and bind", &self.ours.compiles, &self.theirs.compiles),
            ("bind alone", &self.our_binds, &self.theirs.compiles),
        ] {
            for ((what, ours), (_, theirs)) in ours.summary().into_iter().zip(theirs.summary()) {
                println!("{kind:<18}{what:<8}{ours:>12.2}{theirs:>12.2}{:>10.2}", theirs / ours);
            }
        }
    }
}

pub fn run(bench: &mut Bench<'_>, cases: &[Case], arguments: &Arguments) -> Result<()> {
    let compiler = Compiler::new().extra_keys(true);
    let [declared, any_order] =
        [false, true].map(|it| Needle::new(compiler.clone().any_order(it), bench.vocab.clone()));
    let mut mask = vec![0; bench.vocab.mask_words()];
    let (mut peers, mut orders) =
        (vec![Comparison::default(); bench.peers.len()], Comparison::default());
    // Needle's steps and each peer's, over the schemas that all pass.
    let mut curves = vec![Times::default(); 1 + bench.peers.len()];
    let mut costs = Vec::new();
    for block in cases.chunks(BLOCK) {
        let jobs: Vec<_> = block.iter().map(|case| bench.tokenizer.job(case)).collect();
        let passing = |job: &Job, outcome: Outcome| outcome.passes(job).then_some(outcome);
        let mut turn = |needle: &Needle| -> Vec<_> {
            let run = |job| {
                (
                    passing(job, needle_benches::harness::run(needle, job, &mut mask)),
                    needle.bind_nanos(),
                )
            };
            jobs.iter().map(run).collect()
        };
        let (ordered, unordered) = (turn(&declared), turn(&any_order));
        let mut theirs = Vec::new();
        for (_, peer) in &mut bench.peers {
            let outcomes = jobs.iter().map(|job| Ok(passing(job, peer.run(job)?)));
            theirs.push(outcomes.collect::<Result<Vec<_>>>()?);
        }

        for (index, (ours, bind_nanos)) in ordered.iter().enumerate() {
            let theirs = theirs.iter().map(|outcomes| outcomes[index].as_ref());
            for (comparison, theirs) in peers.iter_mut().zip(theirs.clone()) {
                comparison.add(ours.as_ref(), *bind_nanos, theirs);
            }
            orders.add(ours.as_ref(), *bind_nanos, unordered[index].0.as_ref());
            let Some(ours) = ours else { continue };
            let steps = &ours.step_nanos;
            costs.push((steps.iter().sum::<u64>(), steps.len(), &block[index].name));
            if let Some(all) = [Some(ours)].into_iter().chain(theirs).collect::<Option<Vec<_>>>() {
                curves.iter_mut().zip(all).for_each(|(curve, it)| curve.0.extend(&it.step_nanos));
            }
        }
    }

    println!("Needle passes {} of {} schemas in declared order", costs.len(), cases.len());
    bench.peers.iter().zip(&peers).for_each(|((name, _), comparison)| comparison.print(name));
    orders.print("Needle with any_order");
    costs.sort_unstable();
    for (nanos, steps, name) in costs.iter().rev().take(arguments.slowest) {
        println!("{:>8} µs in {steps:>5} steps: {name}", nanos / 1000);
    }
    let names = ["Needle"].into_iter().chain(bench.peers.iter().map(|peer| peer.0));
    arguments.plot.as_ref().map_or(Ok(()), |path| plot::draw(path, names.zip(&curves)))
}
