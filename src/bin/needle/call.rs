//! `needle call`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{ArgAction, Args, ValueEnum};
use needle::ground::Ungrounded;
use needle::tools::{Choice, ToolCall, Turn};
use needle::{Agent, CallFormat, CallStyle, Facts, Json, Needle, Toolbox, Tools};

use crate::extract::chance;
use crate::jobs::{self, Job, object};
use crate::model::Model;
use crate::streams::read;

/// Turn a query into tool calls, with a model on this machine or a server; nothing is executed
#[derive(Args)]
pub struct Call {
    /// A list of tools, in OpenAI's or MCP's JSON form
    #[arg(long, value_name = "FILE", required_unless_present = "jsonl")]
    tools: Option<PathBuf>,
    #[command(flatten)]
    model: Model,
    /// What the query does not say, such as "date: 2026-03-01; city: Oslo"
    #[arg(long, value_name = "TEXT")]
    facts: Option<Facts>,
    /// auto, required, none, or the name of the one tool to call
    #[arg(long, value_name = "CHOICE", default_value = "auto")]
    choice: String,
    /// Let the model write calls itself, in the format that it was trained on
    #[arg(long, value_enum, conflicts_with = "server")]
    format: Option<Style>,
    /// List the tools in the prompt, for a server or a model that does not take them otherwise
    #[arg(long, requires = "server")]
    tools_in_prompt: bool,
    /// Block calls whose required values have no evidence; with =false they are only listed
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    strict: bool,
    /// Block calls below this confidence, from 0 to 1
    #[arg(long, value_name = "P", default_value_t = 0.0)]
    min_confidence: f64,
    /// Read {"query", "tools", "facts"} from each line of standard input, and write a line for it
    #[arg(long, conflicts_with = "query")]
    jsonl: bool,
    /// The query
    #[arg(required_unless_present = "jsonl")]
    query: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Style {
    Json,
    Hermes,
    Smollm2,
    Llama3,
    Mistral,
    Needle2,
}

impl Call {
    pub fn run(&self, out: &mut (impl Write + Send)) -> Result<()> {
        let tools = self.tools.as_ref().map(|path| {
            Tools::compile(&read(path)?)
                .with_context(|| format!("cannot read the tools in {}", path.display()))
        });
        let tools = tools.transpose()?;
        let mut agents = self
            .needles()?
            .into_iter()
            .map(|(needle, format)| self.agent(needle, format, toolbox(tools.clone())));
        if let Some(query) = &self.query {
            let turn = agents.next().context("there is no model")??.complete(query)?;
            return Ok(writeln!(out, "{}", answer(turn)?)?);
        }
        let workers = agents
            .map(|agent| Ok(worker(agent?, tools.clone(), self.facts.clone().unwrap_or_default())));
        jobs::serve(out, workers.collect::<Result<_>>()?)
    }

    /// One for each query that may be under way.
    fn needles(&self) -> Result<Vec<(Needle, Option<CallFormat>)>> {
        if let Some(servers) = self.model.servers()? {
            let servers = servers.into_iter().map(|it| it.tools_in_prompt(self.tools_in_prompt));
            return Ok(servers.map(|server| (Needle::remote(server), None)).collect());
        }
        let format = self.format.map(|style| {
            CallFormat::new(match style {
                Style::Json => CallStyle::Json,
                Style::Hermes => CallStyle::Hermes,
                Style::Smollm2 => CallStyle::SmolLm2,
                Style::Llama3 => CallStyle::Llama3,
                Style::Mistral => CallStyle::Mistral,
                Style::Needle2 => CallStyle::Needle2,
            })
        });
        Ok(vec![self.model.local(format)?])
    }

    fn agent(&self, needle: Needle, format: Option<CallFormat>, toolbox: Toolbox) -> Result<Agent> {
        let needle = needle.facts(self.facts.clone().unwrap_or_default());
        let agent =
            Agent::new(needle, toolbox)?.strict(self.strict).min_confidence(self.min_confidence);
        let mut agent = format.into_iter().fold(agent, Agent::format);
        agent.set_choice(match self.choice.as_str() {
            "auto" => Choice::Auto,
            "required" => Choice::Required,
            "none" => Choice::None,
            name => Choice::Tool(name.into()),
        });
        Ok(agent)
    }
}

fn toolbox(tools: Option<Tools>) -> Toolbox {
    tools.into_iter().fold(Toolbox::new(), Toolbox::declare)
}

/// `agent` starts with `tools`, which like `facts` serve the jobs that have none of their own.
fn worker(
    mut agent: Agent,
    tools: Option<Tools>,
    facts: Facts,
) -> impl FnMut(&Job) -> Result<Json> {
    // The tools that the agent has, if they are a line's. Equal ones are compiled only once.
    let mut held: Option<String> = None;
    move |job| {
        let query = job.string("query")?;
        let own = if tools.is_some() { job.get("tools").ok() } else { Some(job.get("tools")?) };
        let own = own.map(Json::to_string);
        if own != held {
            let compiled = own.as_deref().map(Tools::compile).transpose()?;
            agent.set_toolbox(toolbox(compiled.or_else(|| tools.clone())))?;
            held = own;
        }
        agent.set_facts(match job.get("facts") {
            Ok(Json::Null) | Err(_) => facts.clone(),
            Ok(_) => job.string("facts")?.parse()?,
        });
        agent.reset();
        answer(agent.complete(query)?)
    }
}

fn answer(turn: Turn) -> Result<Json> {
    let members = |call: ToolCall| {
        let list_paths = |values: &[Ungrounded]| {
            Json::Array(values.iter().map(|value| value.path.as_str().into()).collect())
        };
        let mut members = vec![
            ("name".into(), Json::String(call.name)),
            ("arguments".into(), call.arguments),
            ("confidence".into(), chance(call.confidence)?),
            ("ungrounded".into(), list_paths(&call.ungrounded)),
        ];
        members.extend(
            (!call.omitted.is_empty()).then(|| ("omitted".into(), list_paths(&call.omitted))),
        );
        members.extend(
            call.needs_confirmation.then(|| ("needs_confirmation".into(), Json::Bool(true))),
        );
        anyhow::Ok(members)
    };
    let calls = turn.calls.into_iter().map(|call| members(call).map(Json::Object));
    let blocked = turn.blocked.into_iter().map(|blocked| {
        let mut members = members(blocked.call)?;
        members.push(("reason".into(), Json::String(blocked.objection.to_string())));
        if !blocked.missing.is_empty() {
            let paths = blocked.missing.into_iter().map(Json::String).collect();
            members.push(("missing".into(), Json::Array(paths)));
        }
        Ok(Json::Object(members))
    });
    Ok(object([
        ("calls", Json::Array(calls.collect::<Result<_>>()?)),
        ("confidence", chance(turn.confidence)?),
        ("blocked", Json::Array(blocked.collect::<Result<_>>()?)),
        ("answer", turn.answer.map_or(Json::Null, Json::String)),
    ]))
}
