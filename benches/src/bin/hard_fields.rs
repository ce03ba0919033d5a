//! How often `extract` is right about enums and flags that a text only implies, and about lists.

use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use needle::{Json, Needle, NeedleTool, Schema};
use needle_benches::halves::Halves;
use serde::Deserialize;
use serde_json::Value;

const SETS: [(&str, &str); 3] = [
    ("judgements", include_str!("../../extraction/judgements.jsonl")),
    ("optional", include_str!("../../extraction/optional.jsonl")),
    ("lists", include_str!("../../extraction/lists.jsonl")),
];

#[derive(Parser)]
struct Arguments {
    /// Only `judgements`, `optional` or `lists`
    set: Option<String>,
    #[command(flatten)]
    halves: Halves,
}

#[derive(Deserialize)]
struct Task {
    key: String,
    schema: Value,
    /// The right value under `key`, and the text.
    cases: Vec<(Value, String)>,
}

/// Counts values, and a list's items one by one.
#[derive(Default)]
struct Tally {
    wanted: usize,
    given: usize,
    right: usize,
}

impl Tally {
    fn run(&mut self, needle: &mut Needle, Task { key, schema, cases }: &Task) -> Result<()> {
        let schema = Schema::compile(&schema.to_string())?;
        for (wanted, text) in cases {
            let found = needle.extract_with(&schema, text).map(|found| found.value);
            let given = found.as_ref().ok().and_then(|it| it.get(key)).map_or(&[][..], items);
            let wanted = Json::from_json(&wanted.to_string())?;
            let wanted = items(&wanted);
            let right = wanted.iter().filter(|it| given.contains(it)).count();
            if right < given.len().max(wanted.len()) {
                eprintln!(
                    "{text:?}: {}",
                    found.as_ref().map_or_else(|it| it.to_string(), Json::to_string)
                );
            }
            self.wanted += wanted.len();
            self.given += given.len();
            self.right += right;
        }
        Ok(())
    }
}

fn items(value: &Json) -> &[Json] {
    match value {
        Json::Null => &[],
        Json::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

fn main() -> Result<()> {
    let Arguments { set, halves } = Arguments::parse();
    let mut needle = halves.needle()?;
    for (name, lines) in SETS.into_iter().filter(|it| set.as_ref().is_none_or(|set| set == it.0)) {
        let tasks: Vec<Task> = lines.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        for (half, tasks) in halves.of(&tasks) {
            let (mut tally, start) = (Tally::default(), Instant::now());
            tasks.iter().try_for_each(|task| tally.run(&mut needle, task))?;
            let each = start.elapsed() / tasks.iter().map(|it| it.cases.len() as u32).sum::<u32>();
            let Tally { wanted, given, right } = tally;
            println!(
                "{name}, half {half}: {right} right of {wanted} wanted and {given} given; {each:.1?} a text"
            );
        }
    }
    Ok(())
}
