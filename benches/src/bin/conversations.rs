//! How often an agent is right on short queries, as people type them, and later in a conversation.

use anyhow::{Context, Result};
use clap::Parser;
use needle::tools::ToolCall;
use needle::{Agent, Toolbox, Tools};
use needle_benches::halves::Halves;
use serde_json::{Value, json};

/// Whether each turn but the first is right. A wrong call stays in the conversation.
fn converse(agent: &mut Agent, turns: &[Value]) -> Result<Vec<bool>> {
    let mut verdicts = Vec::new();
    for turn in turns {
        let calls = agent.complete(turn["query"].as_str().context("no query")?)?.calls;
        for call in &calls {
            agent.report(call, turn["result"].as_str().unwrap_or("done").to_owned())?;
        }
        let got = calls.iter().map(as_value).collect::<Result<Value>>()?;
        let is_right = got == turn["calls"].to_string().to_lowercase().parse::<Value>()?;
        if !is_right {
            eprintln!("{}: {got}", turn["query"]);
        }
        verdicts.push(is_right);
    }
    Ok(verdicts.split_off(1))
}

fn as_value(call: &ToolCall) -> Result<Value> {
    let arguments: Value = call.arguments.to_string().to_lowercase().parse()?;
    Ok(json!({"name": call.name, "arguments": arguments}))
}

fn lines(text: &str) -> Result<Vec<Value>> {
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn tally(half: usize, what: &str, verdicts: &[bool]) {
    let right = verdicts.iter().filter(|&&is_right| is_right).count();
    println!("half {half}: {right} of {} {what} are right", verdicts.len());
}

fn main() -> Result<()> {
    let halves = Halves::parse();
    let tools: Value = include_str!("../../conversations/tools.json").parse()?;
    let mut agent = Agent::new(halves.needle()?, Toolbox::new())?;
    let start = |agent: &mut Agent, case: &Value| {
        let list = &tools[case["tools"].as_str().context("no tools")?];
        agent.reset();
        anyhow::Ok(agent.set_toolbox(Toolbox::new().declare(Tools::compile(&list.to_string())?))?)
    };
    for (half, cases) in halves.of(&lines(include_str!("../../conversations/queries.jsonl"))?) {
        let (mut served, mut unserved) = (Vec::new(), Vec::new());
        for case in cases {
            start(&mut agent, case)?;
            let calls = agent.complete(case["query"].as_str().context("no query")?)?.calls;
            let wanted = case["tool"].as_str();
            let is_right = calls.iter().map(|call| call.name.as_str()).eq(wanted);
            if !is_right {
                eprintln!(
                    "{}: {}",
                    case["query"],
                    calls.iter().map(as_value).collect::<Result<Value>>()?
                );
            }
            if wanted.is_some() { &mut served } else { &mut unserved }.push(is_right);
        }
        tally(half, "choices of a tool", &served);
        tally(half, "queries that no tool serves", &unserved);
    }
    for (half, cases) in halves.of(&lines(include_str!("../../conversations/turns.jsonl"))?) {
        let mut verdicts = Vec::new();
        for case in cases {
            start(&mut agent, case)?;
            verdicts.extend(converse(&mut agent, case["turns"].as_array().context("no turns")?)?);
        }
        tally(half, "later turns", &verdicts);
    }
    Ok(())
}
