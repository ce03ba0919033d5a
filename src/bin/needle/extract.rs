//! `needle extract`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use needle::{
    Calibration, Error, Extraction, Facts, Json, Mode, Needle, NeedleTool, RemoteError, Spacing,
};

use crate::jobs::{self, Job, object};
use crate::model::Model;
use crate::schema::Schema;
use crate::streams::{read, tell};

/// Read a value out of a text, with a model on this machine or a server
#[derive(Args)]
pub struct Extract {
    #[command(flatten)]
    schema: Schema,
    #[command(flatten)]
    model: Model,
    /// What the text does not say, such as "date: 2026-03-01; locale: en-GB"
    #[arg(long, value_name = "TEXT")]
    facts: Option<Facts>,
    /// How values are held to the text
    #[arg(long, value_enum, default_value = "narrowed")]
    mode: Grounding,
    /// Return a value that the text negates, and list it under "negated"
    #[arg(long)]
    allow_negated: bool,
    /// Fail below this confidence, from 0 to 1
    #[arg(long, value_name = "P", default_value_t = 0.0)]
    min_confidence: f64,
    /// A calibration that the library has fitted and displayed
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
    /// The most tokens in an answer
    #[arg(long, value_name = "N", default_value_t = 1024)]
    max_tokens: usize,
    /// Read {"text"} from each line of standard input, and write a line for it
    #[arg(long, conflicts_with = "text")]
    jsonl: bool,
    /// The text, or - for standard input
    #[arg(required_unless_present = "jsonl")]
    text: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Grounding {
    /// The model can write only what the text holds
    Narrowed,
    /// The model writes freely, and its answer is checked
    Checked,
    /// Only the schema holds
    Free,
}

impl Extract {
    pub fn run(&self, out: &mut (impl Write + Send)) -> Result<ExitCode> {
        let schema = needle::Schema::from(self.schema.compile(Spacing::Spaced)?);
        let text = match self.text.as_deref() {
            Some("-") => Some(read("-")?),
            text => text.map(String::from),
        };
        let mut needles = self.needles()?;
        if let Some(text) = text {
            return match needles[0].extract_with(&schema, &text) {
                Ok(found) => Ok(writeln!(out, "{}", answer(found)?).map(|()| ExitCode::SUCCESS)?),
                Err(error) if is_about_the_text(&error) => {
                    tell("error", error);
                    Ok(ExitCode::FAILURE)
                }
                Err(error) => Err(error.into()),
            };
        }
        // It shows only on a terminal. Answers that go there too are their own progress.
        let style = ProgressStyle::with_template("{pos} texts done in {elapsed}")?;
        let progress = if io::stdout().is_terminal() {
            ProgressBar::hidden()
        } else {
            ProgressBar::new_spinner()
        };
        progress.set_style(style);
        let (schema, progress) = (&schema, &progress);
        let workers = needles.into_iter().map(|mut needle| {
            move |job: &Job| {
                progress.force_draw();
                let found = job.string("text").and_then(|it| Ok(needle.extract_with(schema, it)?));
                progress.inc(1);
                answer(found?)
            }
        });
        jobs::serve(out, workers.collect())?;
        progress.finish();
        Ok(ExitCode::SUCCESS)
    }

    /// One for each text that may be under way.
    fn needles(&self) -> Result<Vec<Needle>> {
        let calibration = self.calibration.as_ref().map(|path| {
            read(path)?.parse::<Calibration>().with_context(|| path.display().to_string())
        });
        let calibration = calibration.transpose()?;
        let mode = match self.mode {
            Grounding::Narrowed => Mode::Narrowed,
            Grounding::Checked => Mode::Checked,
            Grounding::Free => Mode::Free,
        };
        let needles = match self.model.servers()? {
            Some(servers) => servers.into_iter().map(Needle::remote).collect(),
            None => vec![self.model.local(None)?.0],
        };
        let set_up = |needle| {
            (calibration.iter().cloned().fold(needle, Needle::calibration))
                .facts(self.facts.clone().unwrap_or_default())
                .mode(mode)
                .allow_negated(self.allow_negated)
                .min_confidence(self.min_confidence)
                .max_tokens(self.max_tokens)
        };
        Ok(needles.into_iter().map(set_up).collect())
    }
}

fn is_about_the_text(error: &Error) -> bool {
    use Error::*;
    matches!(
        error,
        NoMatch { .. }
            | Missing { .. }
            | Violation { .. }
            | Ungrounded { .. }
            | LowConfidence { .. }
            | CutShort { .. }
            | TooLong { .. }
            | Remote(
                RemoteError::TooLong(_)
                    | RemoteError::Refused(_)
                    | RemoteError::Truncated
                    | RemoteError::Invalid { .. }
            )
    )
}

pub fn chance(confidence: f64) -> Result<Json> {
    Ok(Json::from_json(&format!("{confidence:.4}"))?)
}

fn answer(found: Extraction<Json>) -> Result<Json> {
    let offset = |offset: usize| Json::Number((offset as i64).into());
    let (mut spans, mut fields, mut negated) = (Vec::new(), Vec::new(), Vec::new());
    for field in found.fields {
        let span = field.span.map(|span| Json::Array([span.start, span.end].map(offset).into()));
        spans.extend(span.map(|span| (field.path.clone(), span)));
        negated.extend(field.is_negated.then(|| field.path.as_str().into()));
        fields.push((field.path, chance(field.confidence)?));
    }
    Ok(object([
        ("value", found.value),
        ("confidence", chance(found.confidence)?),
        ("spans", Json::Object(spans)),
        ("field_confidence", Json::Object(fields)),
        ("negated", Json::Array(negated)),
    ]))
}
