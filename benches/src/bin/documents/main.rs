//! How long a whole document takes, from text to answer, on each back end and in a baseline.
//!
//! The contenders take turns on each document, so that a noisy machine slows them alike.

mod meter;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Parser;
use meter::{Counts, Meter, Technique};
use needle::llama_cpp::GgufModel;
use needle::{Agent, Facts, Json, LocalModel, Model, Needle, NeedleTool, Schema, Toolbox, Tools};
use serde_json::{Value, json};

#[derive(Parser)]
struct Arguments {
    /// Lines of {"text"} with --schema, and otherwise of {"query", "tools"}
    cases: PathBuf,
    #[arg(long)]
    schema: Option<PathBuf>,
    #[arg(long, default_value = "")]
    facts: Facts,
    /// Runs candle on this Hugging Face id or folder
    #[arg(long)]
    candle: Option<PathBuf>,
    /// Runs llama.cpp on this file
    #[arg(long)]
    gguf: Option<PathBuf>,
    /// Runs this shell command, which answers each case's line with a line
    #[arg(long)]
    baseline: Option<String>,
    /// Also runs each back end without these techniques; repeat for more such runs
    #[arg(long, value_name = "TECHNIQUE,...")]
    without: Vec<String>,
    #[arg(long, default_value_t = 2)]
    threads: usize,
    /// How many documents a contender gets in a turn, which it may extract as a batch
    #[arg(long, default_value = "1")]
    turn: NonZeroUsize,
    /// A folder for each contender's answers, one a line
    #[arg(long)]
    answers: Option<PathBuf>,
}

type Answerer = Box<dyn FnMut(&[Json]) -> Vec<Result<Value>>>;

fn one_by_one(mut answer: impl FnMut(&Json) -> Result<Value> + 'static) -> Answerer {
    Box::new(move |cases| cases.iter().map(&mut answer).collect())
}

struct Contender {
    name: String,
    answer: Answerer,
    counts: Arc<Mutex<Counts>>,
    time: Duration,
    answers: Vec<Value>,
}

impl Contender {
    fn new(name: String, answer: Answerer, counts: Arc<Mutex<Counts>>) -> Contender {
        Contender { name, answer, counts, time: Duration::ZERO, answers: Vec::new() }
    }
}

fn baseline(command: &str) -> Result<Contender> {
    let mut shell = Command::new("sh");
    let mut child =
        shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(child.stdout.take().context("no output")?).lines();
    let answer = move |case: &Json| {
        writeln!(child.stdin.as_mut().context("no input")?, "{case}")?;
        Ok(lines.next().context("the baseline stopped")??.parse()?)
    };
    Ok(Contender::new("baseline".into(), one_by_one(answer), Arc::default()))
}

fn back_end(
    name: &str,
    model: impl Model + 'static,
    without: &str,
    arguments: &Arguments,
) -> Result<Contender> {
    let name = [name, without].join(if without.is_empty() { "" } else { " without " });
    let without = without.split_terminator(',').map(|it| clap::ValueEnum::from_str(it, false));
    let without = without.collect::<Result<Vec<Technique>, _>>().map_err(anyhow::Error::msg)?;
    let counts = Arc::<Mutex<Counts>>::default();
    let meter = Meter::new(model, without, counts.clone());
    let mut needle = Needle::new(meter).facts(arguments.facts.clone());
    let Some(schema) = &arguments.schema else {
        let mut agent = Agent::new(needle, Toolbox::new())?;
        return Ok(Contender::new(name, one_by_one(move |case| call(&mut agent, case)), counts));
    };
    let source = fs::read_to_string(schema)?;
    let schema = Schema::compile(&source)?;
    let extract = move |cases: &[Json]| {
        let texts = Vec::from_iter(cases.iter().map(|it| string(it, "text").unwrap_or_default()));
        let found = needle.extract_batch_with(&schema, &texts).into_iter();
        found.map(|it| Ok(json!({"value": it?.value.to_string().parse::<Value>()?}))).collect()
    };
    Ok(Contender::new(name, Box::new(extract), counts))
}

fn call(agent: &mut Agent, case: &Json) -> Result<Value> {
    let tools = Tools::compile(&case.get("tools").context("no tools")?.to_string())?;
    agent.set_toolbox(Toolbox::new().declare(tools))?;
    agent.reset();
    let mut calls = Vec::new();
    for call in agent.complete(string(case, "query")?)?.calls {
        let arguments: Value = call.arguments.to_string().parse()?;
        calls.push(json!({"name": call.name, "arguments": arguments}));
    }
    Ok(json!({"calls": calls}))
}

fn string<'a>(case: &'a Json, key: &str) -> Result<&'a str> {
    match case.get(key) {
        Some(Json::String(text)) => Ok(text),
        _ => anyhow::bail!("no {key}"),
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut contenders = Vec::from_iter(arguments.baseline.as_deref().map(baseline).transpose()?);
    for without in [""].into_iter().chain(arguments.without.iter().map(String::as_str)) {
        if let Some(path) = &arguments.gguf {
            let model = GgufModel::load(path)?.threads(arguments.threads);
            contenders.push(back_end("llama-cpp", model, without, &arguments)?);
        }
        if let Some(name) = &arguments.candle {
            let model = LocalModel::load(name)?.threads(arguments.threads);
            contenders.push(back_end("candle", model, without, &arguments)?);
        }
    }

    let cases = fs::read_to_string(&arguments.cases)?;
    let cases = cases.lines().map(Json::from_json).collect::<Result<Vec<_>, _>>()?;
    for cases in cases.chunks(arguments.turn.get()) {
        for contender in &mut contenders {
            let clock = Instant::now();
            let answers = (contender.answer)(cases).into_iter();
            contender.time += clock.elapsed();
            let failed = |error: anyhow::Error| json!({"error": error.to_string()});
            contender.answers.extend(answers.map(|answer| answer.unwrap_or_else(failed)));
        }
    }

    let (count, first) = (cases.len() as f64, contenders.first().context("none to run")?);
    println!("For each of {count} documents; `ratio` and `same` are against the first row.");
    println!("{:40} seconds  ratio in model passes tokens  same", "");
    for Contender { name, counts, time, answers, .. } in &contenders {
        let (counts, seconds) = (counts.lock().unwrap(), |it: Duration| it.as_secs_f64() / count);
        println!(
            "{name:40} {:7.3} {:6.2} {:8.3} {:6.1} {:6.1} {:5}",
            seconds(*time),
            time.div_duration_f64(first.time),
            seconds(counts.time),
            counts.passes as f64 / count,
            counts.tokens as f64 / count,
            answers.iter().zip(&first.answers).filter(|(own, first)| own == first).count(),
        );
        if let Some(folder) = &arguments.answers {
            fs::create_dir_all(folder)?;
            let mut file = File::create(folder.join(format!("{name}.jsonl")))?;
            answers.iter().try_for_each(|answer| writeln!(file, "{answer}"))?;
        }
    }
    Ok(())
}
