//! For a file of queries with their tools: the retriever's recall with all those tools in one
//! catalogue, and whether the calls that `needle call --jsonl` gave are valid.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use needle::Tools;
use needle::tools::{Bm25, Retriever};
use needle_benches::json_lines::{get_items, read_lines};
use serde_json::Value;

#[derive(Parser)]
struct Arguments {
    /// Lines of {"query", "tools", "answers": [{NAME: ...}]}
    cases: PathBuf,
    /// A line of {"calls"} for each case
    answers: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let cases = read_lines(&arguments.cases)?;
    recall(&cases)?;
    let Some(answers) = arguments.answers else { return Ok(()) };
    let (mut valid, mut all) = (0, 0);
    for (case, answer) in cases.iter().zip(read_lines(&answers)?) {
        for call in get_items(&answer["calls"]) {
            let tool = get_items(&case["tools"]).iter().find(|it| it["name"] == call["name"]);
            let schema = &tool.context("a call names no tool of its case")?["parameters"];
            valid += usize::from(jsonschema::is_valid(schema, &call["arguments"]));
            all += 1;
        }
    }
    println!("{valid} of {all} calls are valid");
    Ok(())
}

/// Of the tools that share a name, the catalogue has the first.
fn recall(cases: &[Value]) -> Result<()> {
    let mut names = HashSet::new();
    let pooled = cases.iter().flat_map(|case| get_items(&case["tools"]));
    let pooled = Vec::from_iter(pooled.filter(|tool| names.insert(tool["name"].as_str())));
    let tools = Tools::compile(&serde_json::to_string(&pooled)?)?;
    let (mut bm25, start) = (Bm25::default(), Instant::now());
    bm25.index(tools.list()).map_err(|error| anyhow!(error))?;
    println!("{} tools, indexed in {:.0?}", pooled.len(), start.elapsed());

    let (mut ranks, start) = (Vec::new(), Instant::now());
    for case in cases {
        let Some(wanted) = case["answers"][0].as_object() else { continue };
        let found = bm25.search(case["query"].as_str().context("a case has no query")?, 10);
        let mut found = found.map_err(|error| anyhow!(error))?.into_iter();
        ranks.push(found.position(|index| wanted.contains_key(tools.list()[index].name())));
    }
    println!("{} queries, {:.0?} each", ranks.len(), start.elapsed() / ranks.len().max(1) as u32);
    for limit in [1, 5, 10] {
        let hits = ranks.iter().flatten().filter(|&&rank| rank < limit).count();
        println!("recall at {limit}: {:.1}%", 100.0 * hits as f64 / ranks.len() as f64);
    }
    Ok(())
}
