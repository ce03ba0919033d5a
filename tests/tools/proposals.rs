//! Runs one proposed call through an agent's checks, with a model that writes exactly that call.

use needle::tools::Turn;
use needle::{Agent, Toolbox, Tools};

use crate::scripted::{Scripted, calling};

/// A Wednesday.
pub const FACTS: &str = "date: 2028-05-10; locale: en-GB";

const TOOLS: &str = include_str!("tools.json");

/// An agent whose model proposes the calls of each of `turns` in order. It is offered every tool.
pub fn build_agent(turns: &[&[(&str, &str)]]) -> Agent {
    let turns: Vec<_> = turns.iter().map(|calls| calling(calls)).collect();
    let model = Scripted::saying(&turns.iter().map(String::as_str).collect::<Vec<_>>());
    let toolbox = Toolbox::new().handle(Tools::compile(TOOLS).unwrap(), |_, _| "ticket 7741");
    let mut agent = model.agent(toolbox).0.max_tools(32);
    agent.set_facts(FACTS.parse().unwrap());
    agent
}

/// Shows each call of `turn`, and for each blocked call its missing paths or else its objection.
pub fn format_turn(turn: &Turn) -> String {
    let calls = turn.calls.iter().map(|call| call.arguments.to_string());
    let blocked = turn.blocked.iter().map(|blocked| match blocked.missing.is_empty() {
        true => format!("{:?}", blocked.objection),
        false => format!("missing {}", blocked.missing.join(", ")),
    });
    calls.chain(blocked).collect::<Vec<_>>().join("; ")
}

/// Each case is a query, a tool, the proposed arguments, and the expected [`format_turn`]. An empty
/// expectation means that the call passes unchanged.
pub fn assert_cases(cases: &[(&str, &str, &str, &str)]) {
    let failures = cases.iter().filter_map(|&(query, name, arguments, expected)| {
        let actual = format_turn(&build_agent(&[&[(name, arguments)]]).complete(query).unwrap());
        let unchanged = arguments.replace("\": ", "\":").replace(", \"", ",\"");
        let expected = if expected.is_empty() { &unchanged } else { expected };
        (actual != expected).then(|| format!("{query}\n  expected {expected}\n  actual   {actual}"))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
