//! Times the same documents through each way of getting a constraint. They take each in turn.

mod order;

use anyhow::{Result, ensure};
use fastrand::Rng;
use needle::NeedleTool;
use needle_benches::engine::Needle;
use needle_benches::harness::{Engine, timed};
use needle_benches::times::Times;
use needle_benches::tokenizer::Tokenizer;
use needle_codegen::Compiler;
use order::Order;

needle::include_schemas!();

fn document(rng: &mut Rng) -> String {
    let line = |rng: &mut Rng| {
        let thing = ["oak shelf, 80 cm", "box of screws", "Lamp (brass)"][rng.usize(..3)];
        let (quantity, cents) = (rng.u32(1..500), rng.u32(..100_000));
        let price = f64::from(cents) / 100.0;
        format!(r#"{{"description": "{thing}", "quantity": {quantity}, "unit_price": {price}}}"#)
    };
    let lines: Vec<_> = (0..rng.u32(1..5)).map(|_| line(rng)).collect();
    let (number, day, lines) = (rng.u32(..1_000_000), rng.u32(10..29), lines.join(", "));
    let status = ["Pending", "Shipped", "Delivered"][rng.usize(..3)];
    let customer =
        format!(r#"{{"full_name": "A. Customer", "email": "user{number}@example.com"}}"#);
    format!(
        r#"{{"reference": "NL-{number:06}", "placed_on": "2026-03-{day}", "status": "{status}", "customer": {customer}, "lines": [{lines}]}}"#
    )
}

fn main() -> Result<()> {
    let mut mask = vec![1; baked::ORDER.vocab().mask_words()];
    let ((), first) = timed(|| baked::ORDER.matcher().fill_mask(&mut mask));
    println!("the first baked mask, page faults included: {:.1} µs", first as f64 / 1e3);

    let tokenizer = Tokenizer::o200k()?;
    let vocab = tokenizer.vocab()?;
    let mut ways = [
        ("baked, on generated code", baked::ORDER.clone()),
        ("derived and bound, on generated code", Order::grammar().bind(&vocab)?),
        (
            "compiled and bound, on tables",
            Compiler::new().compile(&Order::schema_json())?.bind(&vocab)?,
        ),
    ]
    .map(|(name, constraint)| (name, constraint, Times::default()));
    let rng = &mut Rng::with_seed(1);
    for _ in 0..2000 {
        let tokens = tokenizer.encode(&document(rng));
        for (_, constraint, times) in &mut ways {
            let mut matcher = constraint.matcher();
            for &token in &tokens {
                let (is_allowed, nanos) = timed(|| Needle::step(&mut matcher, &mut mask, token));
                ensure!(is_allowed, "a document is not an `Order`");
                times.0.push(nanos);
            }
        }
        rng.shuffle(&mut ways);
    }
    ways.sort_by_key(|way| way.0);
    println!("{:<40}{:>10}{:>10}{:>12}", "a step in µs", "mean", "p50", "over baked");
    for (name, _, times) in &ways {
        let (mean, ratio) = (times.mean(), times.mean() / ways[0].2.mean());
        println!("{name:<40}{mean:>10.3}{:>10.3}{ratio:>12.2}", times.quantile(0.5));
    }
    Ok(())
}
