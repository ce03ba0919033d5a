//! How often `extract` reports a stated value that the schema forbids, and how often it does so wrongly.

use anyhow::Result;
use clap::Parser;
use needle::{Error, Mode, Needle, Schema};
use needle_benches::halves::Halves;
use serde::Deserialize;
use serde_json::Value;

const TASKS: &str = include_str!("../../extraction/coercion.jsonl");

#[derive(Parser)]
struct Arguments {
    /// Use `Mode::Checked`
    #[arg(long)]
    checked: bool,
    #[command(flatten)]
    halves: Halves,
}

#[derive(Deserialize)]
struct Task {
    schema: Value,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    text: String,
    #[serde(flatten)]
    label: Label,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Label {
    Violation {
        path: String,
        stated: String,
    },
    /// Some members of the right value. Null stands for an absent one.
    Expected(serde_json::Map<String, Value>),
}

#[derive(Default)]
struct Counts {
    forbidden: usize,
    /// Violations with the labelled field and value.
    reported: usize,
    /// Texts with a forbidden value that gave a value.
    coerced: usize,
    valid: usize,
    correct: usize,
    false_violations: usize,
}

impl Counts {
    fn score_case(&mut self, needle: &mut Needle, schema: &Schema, case: &Case) -> Result<()> {
        let result = needle.extract_with(schema, &case.text).map(|found| found.value.to_string());
        let violations = match &result {
            Err(Error::Violation { violations }) => &violations[..],
            _ => &[],
        };
        let is_correct = match &case.label {
            Label::Violation { path, stated } => {
                let is_reported = violations.iter().any(|violation| {
                    strip_indices(&violation.path) == strip_indices(path)
                        && violation.stated == *stated
                });
                self.forbidden += 1;
                self.reported += usize::from(is_reported);
                self.coerced += usize::from(result.is_ok());
                is_reported
            }
            Label::Expected(members) => {
                let value: Option<Value> =
                    result.as_deref().ok().map(serde_json::from_str).transpose()?;
                let is_correct = value.is_some_and(|value| {
                    members.iter().all(|(key, expected)| value[key] == *expected)
                });
                self.valid += 1;
                self.correct += usize::from(is_correct);
                self.false_violations += usize::from(!violations.is_empty());
                is_correct
            }
        };
        if !is_correct {
            eprintln!("{:?}: {}", case.text, result.unwrap_or_else(|error| error.to_string()));
        }
        Ok(())
    }
}

/// The index of an item depends on which other items the answer has.
fn strip_indices(path: &str) -> String {
    path.replace(|character: char| character.is_ascii_digit(), "")
}

fn main() -> Result<()> {
    let Arguments { checked, halves } = Arguments::parse();
    let mut needle = halves.needle()?.mode(if checked { Mode::Checked } else { Mode::Narrowed });
    let tasks: Vec<Task> = TASKS.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    for (half, tasks) in halves.of(&tasks) {
        let mut counts = Counts::default();
        for task in tasks {
            let schema = Schema::compile(&task.schema.to_string())?;
            task.cases.iter().try_for_each(|case| counts.score_case(&mut needle, &schema, case))?;
        }
        let Counts { forbidden, reported, coerced, valid, correct, false_violations } = counts;
        println!(
            "half {half}: of {forbidden} forbidden values, {reported} reported and {coerced} coerced or dropped"
        );
        println!(
            "half {half}: of {valid} valid texts, {correct} correct and {false_violations} false violations"
        );
    }
    Ok(())
}
