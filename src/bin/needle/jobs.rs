//! The `--jsonl` loop: one job a line in, one answer a line out, in order.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{iter, panic, process, thread};

use anyhow::{Context, Result, anyhow, bail};
use needle::{Json, NeedleTool};

use crate::answers::{Answer, AnswerWriter, ErrorScope, classify_error};
use crate::streams::{NOT_UTF8, tell};

/// As much as a main thread usually has.
const STACK_BYTES: usize = 8 << 20;
/// Checking a text takes some sixty times its size.
const MAX_LINE_BYTES: usize = 16 << 20;

/// One line of input, which is a JSON object.
pub struct Job(Json);

impl Job {
    fn parse(number: usize, line: &[u8]) -> Result<Self> {
        let Ok(line) = str::from_utf8(line) else { bail!("line {number} {NOT_UTF8}") };
        match Json::from_json(line) {
            Ok(object @ Json::Object(_)) => Ok(Self(object)),
            Ok(_) => bail!("line {number} is no JSON object; put one job on each line"),
            Err(error) => {
                let hint = error.hint().unwrap_or("put one whole job on each LF or CRLF line");
                bail!("line {number}, column {}: {}; {hint}", error.column(), error.kind())
            }
        }
    }

    pub fn get(&self, key: &str) -> Result<&Json> {
        self.0.get(key).with_context(|| format!("the job has no \"{key}\""))
    }

    pub fn string(&self, key: &str) -> Result<&str> {
        match self.get(key)? {
            Json::String(text) => Ok(text),
            _ => bail!("the job's \"{key}\" must be a string"),
        }
    }
}

pub fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    Json::Object(members.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// Answers each line of standard input that is not blank, with as many at once as there are
/// `workers`. A job that fails gives `{"error": ...}`, and the run goes on.
///
/// An error that later lines would have too ends the process, once the lines before it are written.
pub fn serve(
    out: &mut (impl Write + Send),
    workers: Vec<impl FnMut(&Job) -> Result<Json> + Send>,
) -> Result<()> {
    let is_stopping = AtomicBool::new(false);
    let mut input = BufReader::new(io::stdin());
    let lines = (1..).zip(iter::from_fn(move || read_line(&mut input).transpose()));
    let lines = Mutex::new(lines.take_while(|_| !is_stopping.load(Ordering::Relaxed)).fuse());
    let writer = Mutex::new(AnswerWriter::new(out));
    let work = |mut worker| {
        while let Some((number, line)) = lines.lock().ok().and_then(|mut lines| lines.next()) {
            let answer = run_job(&mut worker, number, &line.context("cannot read the jobs")?);
            if let Some(Err(error)) = &answer
                && classify_error(error) == ErrorScope::Run
            {
                is_stopping.store(true, Ordering::Relaxed);
            }
            let mut writer = writer.lock().expect("writing does not panic");
            if let ControlFlow::Break(error) = writer.add_answer(number, answer)? {
                writer.report_failures();
                // Other workers may be blocked on standard input or on a request, so they are not joined.
                tell("error", error);
                process::exit(crate::ERROR_EXIT_CODE.into());
            }
        }
        anyhow::Ok(())
    };
    let work = |worker| work(worker).inspect_err(|_| is_stopping.store(true, Ordering::Relaxed));
    let result = thread::scope(|scope| {
        let start = |worker| {
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || work(worker))
        };
        let threads = workers.into_iter().map(start).collect::<io::Result<Vec<_>>>()?;
        threads.into_iter().try_for_each(|thread| {
            thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
        })
    });
    let writer = writer.into_inner().expect("writing does not panic");
    writer.report_failures();
    result.and_then(|()| writer.check_any_line_was_served())
}

/// Returns `None` for a blank line.
fn run_job(worker: impl FnOnce(&Job) -> Result<Json>, number: usize, line: &[u8]) -> Answer {
    if line.len() > MAX_LINE_BYTES {
        let limit = MAX_LINE_BYTES >> 20;
        return Some(Err(anyhow!("line {number} is over {limit} MiB; split its text")));
    }
    // On any line, since files get joined.
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
    (!line.is_empty()).then(|| Job::parse(number, line).and_then(|job| worker(&job)))
}

/// Of a line that is past the limit, it keeps one byte more than that and skips the rest.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let count = input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    if line.pop_if(|byte| *byte == b'\n').is_none() && count > MAX_LINE_BYTES {
        input.skip_until(b'\n')?;
    }
    Ok((count > 0).then_some(line))
}
