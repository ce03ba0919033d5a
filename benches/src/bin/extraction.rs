//! How often `extract` is right, and how well it knows when it is.
//!
//! It runs receipts and the labelled texts of `benches/extraction`. Needle's defaults were set on
//! the first half of each, so the second half shows how they do on texts that they were not set on.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use needle::{Calibration, Error, Facts, Field, Needle, Schema};
use needle_benches::halves::Halves;
use serde_json::{Value, json};

#[derive(Parser)]
struct Arguments {
    /// The folder with receipts.jsonl and receipt.schema.json
    #[arg(long)]
    data: Option<PathBuf>,
    /// Leave out the labelled texts
    #[arg(long)]
    no_texts: bool,
    /// Where to write the receipts' answers, one a line
    #[arg(long)]
    answers: Option<PathBuf>,
    #[command(flatten)]
    halves: Halves,
}

/// What has been seen of one half of one set.
#[derive(Default)]
struct Tally {
    /// For each question, how often the answer was yes, and how often it was asked.
    counts: BTreeMap<String, (u32, u32)>,
    /// Each extracted field, and whether it was right.
    fields: Vec<(Field, bool)>,
}

impl Tally {
    fn count(&mut self, question: &str, is_yes: bool) {
        let (yes, all) = self.counts.entry(question.into()).or_default();
        (*yes, *all) = (*yes + u32::from(is_yes), *all + 1);
    }

    /// Runs one case, and gives its answer.
    fn run(&mut self, needle: &mut Needle, schema: &Value, case: &Value) -> Result<Value> {
        let source = schema.to_string();
        let compiled = Schema::compile(&source)?;
        let found = needle.extract_with(&compiled, case["text"].as_str().unwrap_or_default());
        let is_no_match = matches!(found, Err(Error::NoMatch { .. }));
        let (answer, fields) = match found {
            Ok(found) => {
                (json!({"value": found.value.to_string().parse::<Value>()?}), found.fields)
            }
            Err(error) => (json!({"error": error.to_string()}), Vec::new()),
        };
        let (value, wanted) = (&answer["value"], &case["answer"]);
        if wanted.is_null() {
            self.count("no record, but no NoMatch", !is_no_match);
            self.count("no record, but a value", !value.is_null());
            return Ok(answer);
        }
        self.count("a record, but NoMatch", is_no_match);
        for key in schema["properties"].as_object().into_iter().flat_map(|it| it.keys()) {
            let is_required =
                schema["required"].as_array().is_some_and(|it| it.contains(&json!(key)));
            let (got, wanted) = (&value[key], &wanted[key]);
            if !wanted.is_null() {
                self.count("right", same(got, wanted));
                if case["schema"].is_null() {
                    self.count(&format!("right: {key}"), same(got, wanted));
                }
            }
            match (is_required || value.is_null(), wanted.is_null()) {
                (true, _) => {}
                (_, true) => self.count("optional and absent, but filled in", !got.is_null()),
                (_, false) => self.count("optional and present, but left out", got.is_null()),
            }
        }
        for field in fields {
            let is_right = same(&value[&field.path], &wanted[&field.path]);
            self.fields.push((field, is_right));
        }
        Ok(answer)
    }
}

/// Strings are compared by their letters and digits.
fn same(got: &Value, wanted: &Value) -> bool {
    let plain = |text: &str| text.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    match (got, wanted) {
        (Value::String(got), Value::String(wanted)) => plain(got) == plain(wanted),
        _ => got.is_number() && got.as_f64() == wanted.as_f64(),
    }
}

/// The chance that a right field has a higher confidence than a wrong one.
fn auroc(fields: &[(Field, bool)]) -> f64 {
    let scores =
        |are_right| fields.iter().filter(move |it| it.1 == are_right).map(|it| it.0.confidence);
    let pairs =
        scores(true).flat_map(|right| scores(false).map(move |wrong| right.total_cmp(&wrong)));
    let wins = Vec::from_iter(pairs.map(|order| f64::from(order as i8 + 1) / 2.0));
    wins.iter().sum::<f64>() / wins.len() as f64
}

fn lines(text: &str) -> Result<Vec<Value>> {
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut schemas: Value = include_str!("../../extraction/schemas.json").parse()?;
    let mut sets = Vec::new();
    if let Some(data) = &arguments.data {
        schemas["receipt"] = fs::read_to_string(data.join("receipt.schema.json"))?.parse()?;
        let cases = lines(&fs::read_to_string(data.join("receipts.jsonl"))?)?;
        sets.push(("receipts", cases, Facts::new().locale("en-MY")?));
    }
    if !arguments.no_texts {
        sets.push(("texts", lines(include_str!("../../extraction/texts.jsonl"))?, Facts::new()));
    }

    let mut needle = arguments.halves.needle()?;
    let mut answers = arguments.answers.map(File::create).transpose()?;
    let mut halves = [Vec::new(), Vec::new()];
    for (name, cases, facts) in sets {
        needle = needle.facts(facts);
        for (half, cases) in arguments.halves.of(&cases) {
            let (mut tally, start) = (Tally::default(), Instant::now());
            for case in cases {
                let schema = &schemas[case["schema"].as_str().unwrap_or("receipt")];
                let answer = tally.run(&mut needle, schema, case)?;
                eprintln!("{}", json!({"got": answer, "wanted": case["answer"]}));
                if let Some(file) = answers.as_mut().filter(|_| name == "receipts") {
                    writeln!(file, "{answer}")?;
                }
            }
            println!("{name}, half {half}: {:.1?} each", start.elapsed() / cases.len() as u32);
            for (question, (yes, all)) in &tally.counts {
                println!(
                    "  {question}: {yes} of {all} ({:.0}%)",
                    f64::from(100 * yes) / f64::from(*all)
                );
            }
            println!("  AUROC: {:.3}", auroc(&tally.fields));
            halves[half - 1].extend(tally.fields);
        }
    }
    println!(
        "fitted on the first halves: {}",
        Calibration::fit(halves[0].iter().map(|it| (&it.0, it.1)))?
    );
    let (fields, count) = (&halves[1], halves[1].len() as f64);
    println!(
        "second halves: AUROC {:.3}, mean confidence {:.2}, share right {:.2}",
        auroc(fields),
        fields.iter().map(|it| it.0.confidence).sum::<f64>() / count,
        fields.iter().filter(|it| it.1).count() as f64 / count,
    );
    Ok(())
}
