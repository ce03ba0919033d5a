//! The error rates of the grounding check and of its negation flag, and what the check costs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use fastrand::Rng;
use needle::ground::{self, Evidence, Reason};
use needle::{Compiler, Facts, Grammar, Json, NeedleTool};
use needle_benches::memory::{Counting, Peak};
use serde::Deserialize;
use serde_json::{Map, Value, json};

#[derive(Parser)]
struct Arguments {
    /// The folder with receipts.jsonl, receipt.schema.json and cases/grounding.jsonl
    #[arg(long, default_value = "../shared/data")]
    data: PathBuf,
    /// Print each case that is judged wrongly
    #[arg(long)]
    misses: bool,
}

#[derive(Deserialize)]
struct Receipt {
    text: String,
    answer: Map<String, Value>,
}

#[derive(Deserialize)]
struct Sentence {
    text: String,
    value: Value,
    negated: bool,
}

#[derive(Deserialize)]
struct Case {
    text: String,
    facts: Option<String>,
    value: Value,
    is_grounded: bool,
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn main() -> Result<()> {
    let Arguments { data, misses } = Arguments::parse();
    let receipts: Vec<Receipt> = lines(&data.join("receipts.jsonl"))?;
    let grammar = Compiler::new().compile_file(data.join("receipt.schema.json"))?.grammar;
    let facts = Facts::new().locale("en-MY")?;
    answers(&receipts, &grammar, &facts, misses)?;
    check_cases(&data.join("cases"), misses)?;
    for name in ["negation-tuning", "negation-held-out"] {
        negation(name, misses)?;
    }
    cost(&receipts, &facts)
}

fn lines<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    text.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}

/// Wrong values for a field, each with the name of its fault. `other` is another receipt's value.
fn corruptions(value: &Value, other: &Value, rng: &mut Rng) -> Vec<(&'static str, Value)> {
    let mut wrong = vec![("another receipt's value", other.clone())];
    if let Some(amount) = value.as_f64() {
        let cents = (amount * 100.0).round() as i64;
        let place = 10_i64.pow(rng.u32(..=cents.max(1).ilog10()));
        let digit = cents / place % 10;
        let changed = cents + ((digit + rng.i64(1..10)) % 10 - digit) * place;
        wrong.push(("amount, one digit changed", json!(changed as f64 / 100.0)));
        wrong.push(("amount, times ten", json!(cents as f64 / 10.0)));
    } else if let Some(text) = value.as_str() {
        if let [year, month, day] =
            text.split('-').flat_map(str::parse::<u32>).collect::<Vec<_>>()[..]
        {
            let date = |year, month, day| json!(format!("{year}-{month:02}-{day:02}"));
            wrong.push(("date, a year off", date(year + 1, month, day)));
            wrong.push(("date, another day", date(year, month, (day + rng.u32(..27)) % 28 + 1)));
            wrong.extend(
                (day <= 12).then(|| ("date, day and month swapped", date(year, day, month))),
            );
        } else {
            let letters = Vec::from_iter(text.match_indices(|it: char| it.is_ascii_alphabetic()));
            if let Some((at, _)) = rng.choice(letters) {
                wrong.push((
                    "string, one letter dropped",
                    json!([&text[..at], &text[at + 1..]].concat()),
                ));
            }
        }
    }
    wrong.retain(|(_, wrong)| wrong != value);
    wrong
}

fn answers(receipts: &[Receipt], grammar: &Grammar, facts: &Facts, misses: bool) -> Result<()> {
    let (mut rng, mut counts) = (Rng::with_seed(1), BTreeMap::<_, (usize, usize)>::new());
    for (receipt, other) in receipts.iter().zip(receipts.iter().cycle().skip(1)) {
        let evidence = Evidence::new(&receipt.text, facts);
        for (key, right) in &receipt.answer {
            let wrong = corruptions(right, &other.answer[key], &mut rng);
            for (name, value) in [("(as labelled)", right.clone())].into_iter().chain(wrong) {
                let grounding =
                    ground::check(grammar, &json!({ key: value }).to_string(), [&evidence])?;
                let (is_flagged, count) =
                    (!grounding.ungrounded.is_empty(), counts.entry(name).or_default());
                *count = (count.0 + usize::from(is_flagged), count.1 + 1);
                if misses && is_flagged == (value == *right) {
                    println!("miss: {name}: {value} for {right}");
                }
            }
        }
    }
    println!("values flagged, on {} receipts", receipts.len());
    counts.iter().for_each(|(name, (flagged, all))| println!("  {name}: {flagged} of {all}"));
    Ok(())
}

fn check_cases(directory: &Path, prints_misses: bool) -> Result<()> {
    let grammar = Compiler::new().compile_file(directory.join("grounding.schema.json"))?.grammar;
    let cases: Vec<Case> = lines(&directory.join("grounding.jsonl"))?;
    let mut correct_count = 0;
    for Case { text, facts, value, is_grounded } in &cases {
        let evidence = Evidence::new(text, &facts.as_deref().unwrap_or("").parse()?);
        let grounding = ground::check(&grammar, &value.to_string(), [&evidence])?;
        if grounding.ungrounded.is_empty() == *is_grounded {
            correct_count += 1;
        } else if prints_misses {
            println!("miss: {value} in {text:?}");
        }
    }
    println!("cases: {correct_count} of {} correct", cases.len());
    Ok(())
}

fn negation(name: &str, misses: bool) -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("grounding/{name}.jsonl"));
    // For the plain values and then the negated ones: how many are judged wrongly, of how many.
    let mut counts = [(0, 0); 2];
    for Sentence { text, value, negated } in lines(&path)? {
        let evidence = Evidence::new(&text, &Facts::new());
        let grounding = ground::check(&Json::grammar(), &value.to_string(), [&evidence])?;
        let is_wrong =
            grounding.ungrounded.iter().any(|it| it.reason == Reason::Negated) != negated;
        let count = &mut counts[usize::from(negated)];
        *count = (count.0 + usize::from(is_wrong), count.1 + 1);
        if misses && is_wrong && name.ends_with("tuning") {
            println!("miss: {value} in {text:?}");
        }
    }
    let [(flagged, plain), (missed, negated)] = counts;
    println!(
        "{name}: {missed} of {negated} negated values missed, {flagged} of {plain} others flagged"
    );
    Ok(())
}

/// Joins ever more receipts into one source, and checks all of their answers against it.
fn cost(receipts: &[Receipt], facts: &Facts) -> Result<()> {
    println!("receipts  source bytes  evidence µs  check µs  peak bytes");
    for count in [1, 10, 100, 1_000] {
        let (mut bytes, mut times, mut peak) = (0, [0.0; 2], 0);
        let starts = if count < receipts.len() { receipts.len() } else { 1 };
        for start in 0..starts {
            let chosen = || receipts.iter().cycle().skip(start).take(count);
            let text = Vec::from_iter(chosen().map(|it| it.text.as_str())).join("\n\n");
            let value = serde_json::to_string(&Vec::from_iter(chosen().map(|it| &it.answer)))?;
            let memory = Peak::start();
            let mut best = [f64::MAX; 2];
            for _ in 0..9 {
                let clock = Instant::now();
                let evidence = Evidence::new(&text, facts);
                let read = clock.elapsed();
                ground::check(&Json::grammar(), &value, [&evidence])?;
                best = [
                    best[0].min(read.as_secs_f64()),
                    best[1].min((clock.elapsed() - read).as_secs_f64()),
                ];
            }
            (bytes, peak) = (bytes + text.len(), peak + memory.bytes());
            times = [times[0] + best[0], times[1] + best[1]];
        }
        let [read, check] = times.map(|it| it * 1e6 / starts as f64);
        println!(
            "{count:8}  {:12}  {read:11.0}  {check:8.0}  {:10}",
            bytes / starts,
            peak / starts
        );
    }
    Ok(())
}
