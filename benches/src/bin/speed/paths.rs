//! The other ways to use a mask, each beside the plain loop that bounds it, and the sizes of tables.
//!
//! They run under the default policy, along MaskBench's valid instances.

use std::collections::BTreeMap;
use std::hint::black_box;

use needle_benches::corpus::Case;
use needle_benches::harness::timed;
use needle_benches::times::Times;
use needle_codegen::Compiler;
use needle_runtime::{Mask, Matcher};

use crate::Bench;

/// The loops over all logits are slow, so they get fewer schemas and steps.
const SCHEMAS: usize = 300;
const STEPS: usize = 200;
const BATCH: usize = 64;

/// Times by name, in the order of their first use.
#[derive(Default)]
struct Rows(BTreeMap<&'static str, (usize, Times)>);

impl Rows {
    fn time<'a, T>(
        &mut self,
        name: &'static str,
        places: impl IntoIterator<Item = &'a Matcher>,
        mut work: impl FnMut(&Matcher) -> T,
    ) {
        let order = self.0.len();
        let (_, Times(times)) = self.0.entry(name).or_insert((order, Times::default()));
        times.extend(places.into_iter().map(|matcher| timed(|| black_box(work(matcher))).1));
    }
}

pub fn run(bench: &Bench<'_>, cases: &[Case]) {
    let (vocab, len) = (&bench.vocab, bench.vocab.mask_words());
    let (mut words, mut mask, dense) = (vec![0; len], Mask::new(vocab), vec![1; len]);
    let mut rng = fastrand::Rng::with_seed(1);
    let logits: Vec<f32> = (0..vocab.len()).map(|_| rng.f32() * 20.0).collect();
    let (mut masked, mut batch) = (logits.clone(), vec![0; BATCH * len]);
    let (mut rows, mut sizes) = (Rows::default(), Vec::new());
    for (index, case) in cases.iter().enumerate() {
        let Ok(Ok(constraint)) = Compiler::new().compile(&case.schema).map(|it| it.bind(vocab))
        else {
            continue;
        };
        sizes.push(constraint.to_bytes().len());
        let Some(test) = case.tests.iter().find(|test| test.valid && index < SCHEMAS) else {
            continue;
        };
        let (mut matcher, mut all) = (constraint.matcher(), Vec::new());
        for token in bench.tokenizer.encode(&test.text).into_iter().take(STEPS) {
            all.push(matcher.clone());
            if matcher.advance(token).is_err() {
                break;
            }
        }
        let (few, many): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| mask.view(it).base().is_none());

        rows.time("a plain copy of a mask", &all, |_| {
            black_box(&mut words).copy_from_slice(&dense)
        });
        rows.time("fill_mask", &all, |it| it.fill_mask(&mut words));
        rows.time("Mask::refill", &all, |it| mask.refill(it).len());
        rows.time("Mask::view", &all, |it| mask.view(it).ids().len());
        rows.time("cloning a matcher", &all, |it| drop(black_box(it.clone())));
        let batches = || all.first().filter(|_| all.len() >= BATCH);
        rows.time("a plain copy into 64 rows", batches(), |_| {
            black_box(&mut batch).chunks_mut(len).for_each(|row| row.copy_from_slice(&dense));
        });
        rows.time("fill_masks, 64 rows", batches(), |_| {
            Matcher::fill_masks(&all[..BATCH], &mut batch, len)
        });
        rows.time("a plain fill of the logits", &all, |_| {
            black_box(&mut masked).fill(f32::NEG_INFINITY)
        });
        rows.time("mask_logits", &all, |it| it.mask_logits(&mut masked));
        rows.time("a plain argmax", all.iter().take(5), |_| {
            (0..logits.len()).reduce(|best, it| if logits[it] > logits[best] { it } else { best })
        });
        rows.time("view and best, with no base", few.clone(), |it| mask.view(it).best(&logits));
        rows.time("view and best, with a base", many.clone(), |it| mask.view(it).best(&logits));
        rows.time("view and sample, with no base", few, |it| {
            mask.view(it).sample(&logits, 1.0, 0.5)
        });
        rows.time("view and sample, with a base", many.into_iter().take(2), |it| {
            mask.view(it).sample(&logits, 1.0, 0.5)
        });
    }

    println!("\n{:<34}{:>10}{:>10}{:>10}", "µs", "mean", "p50", "calls");
    let mut rows: Vec<_> = rows.0.into_iter().collect();
    rows.sort_by_key(|(_, (order, _))| *order);
    for (name, (_, times)) in rows {
        println!(
            "{name:<34}{:>10.2}{:>10.2}{:>10}",
            times.mean(),
            times.quantile(0.5),
            times.0.len()
        );
    }
    sizes.sort_unstable();
    let [median, p90] = [5, 9].map(|tenths| sizes.get(sizes.len() * tenths / 10).unwrap_or(&0));
    let (tables, tokens) = vocab.to_bytes();
    println!("\nbytes of a matcher: {}", size_of::<Matcher>());
    println!("bytes baked for a schema: {median} at p50, {p90} at p90");
    println!("bytes baked for the vocabulary: {}", tables.len() + tokens.len());
}
