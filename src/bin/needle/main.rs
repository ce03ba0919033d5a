//! The `needle` command.

mod answers;
mod call;
mod check;
mod explain;
mod extract;
mod graph;
mod ground;
mod jobs;
mod model;
mod sample;
mod schema;
mod streams;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Shows what a JSON Schema lets a language model write, and extracts such values from text.
#[derive(Parser)]
#[command(name = "needle", version, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const ERROR_EXIT_CODE: u8 = 2;
const EXIT_CODES: &str = "\
Exit codes:
  0  success
  1  an instance is not allowed, or a text gives no value
  2  bad arguments, a file that cannot be read, a schema that does not compile, or a model or
     server that fails";

#[derive(Subcommand)]
enum Command {
    Check(check::Check),
    Sample(sample::Sample),
    Explain(explain::Explain),
    Extract(extract::Extract),
    Ground(ground::Ground),
    Call(call::Call),
}

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout());
    let status = match Arguments::parse().command {
        Command::Check(check) => check.run(&mut out),
        Command::Sample(sample) => sample.run(&mut out).map(|()| ExitCode::SUCCESS),
        Command::Explain(explain) => explain.run(&mut out).map(|()| ExitCode::SUCCESS),
        Command::Extract(extract) => extract.run(&mut out),
        Command::Ground(ground) => ground.run(&mut out).map(|()| ExitCode::SUCCESS),
        Command::Call(call) => call.run(&mut out).map(|()| ExitCode::SUCCESS),
    };
    let flushed = streams::unless_closed(out.flush());
    match status.and_then(|status| Ok(flushed.map(|()| status)?)) {
        Ok(status) => status,
        Err(error) if error.downcast_ref().is_some_and(streams::is_closed) => ExitCode::SUCCESS,
        Err(error) => {
            streams::tell("error", error);
            ExitCode::from(ERROR_EXIT_CODE)
        }
    }
}
