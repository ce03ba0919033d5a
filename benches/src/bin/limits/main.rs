//! How time and memory grow with each kind of input, and how quickly each limit refuses.

mod command;
mod growth;
mod inputs;
mod refusals;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use clap::Parser;
use needle_benches::memory::{Counting, Peak};
use needle_benches::tokenizer::Tokenizer;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Measures inputs of 1, 10 and 100 times the usual size on o200k, and then those past a limit.
#[derive(Parser)]
struct Arguments {
    /// Only the rows whose names hold one of these.
    rows: Vec<String>,
    /// Also time this build of the `needle` command.
    #[arg(long, value_name = "FILE")]
    command: Option<PathBuf>,
}

/// The work that is measured, with its input made already.
type Work<'a> = Box<dyn Fn() -> Result<()> + 'a>;

/// The outcome, with the peak of the heap and the least time of up to five runs.
fn measure(work: &Work<'_>) -> (Result<()>, String) {
    let (memory, start) = (Peak::start(), Instant::now());
    let (outcome, mut least) = (work(), start.elapsed());
    let megabytes = memory.bytes() as f64 / 1e6;
    for _ in (1..5).take_while(|_| start.elapsed().as_millis() < 100) {
        let start = Instant::now();
        _ = work();
        least = least.min(start.elapsed());
    }
    (outcome, format!("{:.1} ms, {megabytes:.1} MB", least.as_secs_f64() * 1e3))
}

fn main() -> Result<()> {
    let Arguments { rows, command } = Arguments::parse();
    let is_wanted = |name: &str| rows.is_empty() || rows.iter().any(|row| name.contains(row));
    let tokenizer = Tokenizer::o200k()?;
    let vocab = tokenizer.vocab()?;

    let commands = command.iter().flat_map(|it| command::rows(it));
    for (name, usual, make) in growth::rows(&tokenizer, &vocab).into_iter().chain(commands) {
        if is_wanted(name) {
            print!("| {name} | {usual} |");
            for times in [1, 10, 100] {
                match measure(&make(usual * times)?) {
                    (Ok(()), cost) => print!(" {cost} |"),
                    (Err(error), cost) => print!(" {cost}: {:.100} |", error.to_string()),
                }
            }
            println!();
        }
    }
    for (name, make) in refusals::rows(&vocab) {
        if is_wanted(name) {
            let (Err(error), cost) = measure(&make()?) else { bail!("{name}: not refused") };
            println!("{name}: {cost}\n    {:.200}", error.to_string().replace('\n', " "));
        }
    }
    Ok(())
}
