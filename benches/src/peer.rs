//! Another engine, running as a child process behind the harness.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::harness::{Job, Outcome, Tokens};
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A peer that takes longer over one schema has failed it.
const PATIENCE: Duration = Duration::from_secs(30);

/// One of the programs in `peers/`.
pub struct Peer<'a> {
    program: PathBuf,
    tokens: &'a Tokens,
    process: Process,
    /// How long it took over the vocabulary.
    pub set_up_nanos: u64,
}

impl<'a> Peer<'a> {
    /// Builds the peer if need be, and starts it.
    pub fn start(name: &str, tokens: &'a Tokens) -> Result<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(name);
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--target-dir", "target"]).current_dir(&folder);
        let status = cargo.status().with_context(|| format!("there is no peer named {name}"))?;
        ensure!(status.success(), "cannot build {name}");
        let program = folder.join(format!("target/release/{name}-peer"));
        let mut process = Process::spawn(&program)?;
        let set_up_nanos = process.ask(tokens)?;
        Ok(Self { program, tokens, process, set_up_nanos })
    }

    /// A crash or a time-out is a refusal, after which the peer is started again.
    pub fn run(&mut self, job: &Job) -> Result<Outcome> {
        self.process.ask(job).or_else(|error| {
            self.process = Process::spawn(&self.program)?;
            self.process.ask::<u64>(self.tokens)?;
            Ok(Outcome { refusal: Some(error.to_string()), ..Outcome::default() })
        })
    }
}

struct Process {
    child: Child,
    input: ChildStdin,
    answers: Receiver<String>,
}

impl Process {
    fn spawn(program: &Path) -> Result<Self> {
        let mut child =
            Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let (sender, answers) = channel();
        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        Ok(Self { child, input, answers })
    }

    fn ask<T: DeserializeOwned>(&mut self, question: &impl Serialize) -> Result<T> {
        self.input.write_all((serde_json::to_string(question)? + "\n").as_bytes())?;
        Ok(serde_json::from_str(&self.answers.recv_timeout(PATIENCE)?)?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only if it has already ended.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
