//! Writes the answers of a `--jsonl` run in input order, and decides when the run must stop.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use needle::tools::ToolError;
use needle::{Error, Json, RemoteError};

use crate::jobs::object;
use crate::streams::tell;

/// This many consecutive errors of [`ErrorScope::Unknown`] stop a run.
const MAX_CONSECUTIVE_ERRORS: usize = 20;

/// The result of one line, or `None` if it is blank.
pub type Answer = Option<Result<Json>>;

/// Which lines an error affects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ErrorScope {
    Line,
    /// The server or the model failed, for this line or for all.
    Unknown,
    Run,
}

pub fn classify_error(error: &anyhow::Error) -> ErrorScope {
    match error.downcast_ref() {
        Some(Error::Remote(error)) if error.affects_all_requests() => ErrorScope::Run,
        Some(Error::InvalidTemperature(_) | Error::TooFewLogits { .. }) => ErrorScope::Run,
        Some(
            Error::Remote(
                RemoteError::Status { .. }
                | RemoteError::Connection { .. }
                | RemoteError::TimedOut(_)
                | RemoteError::Malformed(_)
                | RemoteError::NoLogprobs,
            )
            | Error::Model(_)
            | Error::NanLogit { .. }
            | Error::BudgetTooSmall { .. }
            | Error::Bind(_)
            | Error::Tool(ToolError::UnknownName(_) | ToolError::NoTools),
        ) => ErrorScope::Unknown,
        _ => ErrorScope::Line,
    }
}

/// Writes each answer in one piece, as soon as those before it are out. So a caller can wait for it
/// before sending the next job, and a run that is killed leaves whole lines.
pub struct AnswerWriter<W> {
    out: W,
    next_line_number: usize,
    /// The answers that wait for an earlier one, by line number.
    pending: BTreeMap<usize, Answer>,
    job_count: usize,
    failure_count: usize,
    consecutive_error_count: usize,
}

impl<W: Write> AnswerWriter<W> {
    pub fn new(out: W) -> Self {
        Self {
            out,
            next_line_number: 1,
            pending: BTreeMap::new(),
            job_count: 0,
            failure_count: 0,
            consecutive_error_count: 0,
        }
    }

    /// Breaks with the error that stops the run. Neither that line nor a later one is written.
    pub fn add_answer(
        &mut self,
        line_number: usize,
        answer: Answer,
    ) -> io::Result<ControlFlow<anyhow::Error>> {
        self.pending.insert(line_number, answer);
        while let Some(answer) = self.pending.remove(&self.next_line_number) {
            let line_number = self.next_line_number;
            self.next_line_number += 1;
            let Some(result) = answer else { continue };
            let scope = result.as_ref().err().map(classify_error);
            self.job_count += 1;
            self.failure_count += usize::from(result.is_err());
            self.consecutive_error_count = match scope {
                Some(ErrorScope::Unknown) => self.consecutive_error_count + 1,
                _ => 0,
            };
            let json = match result {
                Ok(json) => json,
                Err(error) if scope == Some(ErrorScope::Run) => {
                    let context =
                        format!("stopped at line {line_number}, since every line would fail");
                    return Ok(ControlFlow::Break(error.context(context)));
                }
                Err(error) if self.consecutive_error_count == MAX_CONSECUTIVE_ERRORS => {
                    return Ok(ControlFlow::Break(error.context(format!(
                        "stopped at line {line_number}, since {MAX_CONSECUTIVE_ERRORS} consecutive lines failed"
                    ))));
                }
                Err(error) => object([("error", Json::String(format!("{error:#}")))]),
            };
            self.out.write_all(format!("{json}\n").as_bytes())?;
            self.out.flush()?;
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Fails if the server or the model failed on each of several lines, and there were no others.
    pub fn check_any_line_was_served(&self) -> Result<()> {
        let has_served = self.job_count < 2 || self.consecutive_error_count < self.job_count;
        ensure!(has_served, "the server or the model failed on every line");
        Ok(())
    }

    /// Writes the number of failed lines to standard error, unless it is 0.
    pub fn report_failures(&self) {
        if self.failure_count > 0 {
            let Self { failure_count, job_count, .. } = self;
            tell("warning", format_args!("{failure_count} of {job_count} lines failed"));
        }
    }
}
