//! Runs the corpora through real masks, and holds the results against the ratchet.
//!
//! The ratchet lists each case that does not pass, by how it fails. A case that gets worse fails
//! the run, and so does any false accept or crash.

use std::collections::BTreeMap;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use needle_benches::corpus::{self, Case};
use needle_benches::engine::Needle;
use needle_benches::harness::{Outcome, run};
use needle_benches::tokenizer::Tokenizer;
use needle_codegen::Compiler;
use serde::{Deserialize, Serialize};

/// Checks Needle against MaskBench, the JSON Schema Test Suite and the fault cases.
#[derive(Parser)]
struct Arguments {
    /// Run only the sets whose name contains this.
    #[arg(default_value = "")]
    set: String,
    /// The folder of the corpora.
    #[arg(long, default_value = corpus::DATA)]
    data: PathBuf,
    /// Print each case that does not pass, with the reason.
    #[arg(long)]
    list: bool,
    /// Write the results as the new ratchet.
    #[arg(long)]
    bless: bool,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Pass,
    Refusal,
    FalseReject,
    FalseAccept,
    Crash,
}

type Ratchet = BTreeMap<Verdict, Vec<String>>;

struct Set {
    name: String,
    file: PathBuf,
    compiler: Compiler,
    /// Whether refusing a schema passes where none of its instances is valid.
    may_refuse_empty: bool,
}

fn sets(data: &Path) -> Result<Vec<Set>> {
    #[derive(Deserialize)]
    struct Remote {
        uri: String,
        schema: String,
    }
    let declared = Compiler::new().extra_keys(true);
    let any_order = declared.clone().any_order(true);
    let remotes: Vec<Remote> = corpus::read(&data.join("suite/remotes.jsonl"))?;
    let suite =
        remotes.iter().fold(any_order.clone(), |it, doc| it.document(&doc.uri, &doc.schema));
    let set = |name: &str, file: &str, compiler| Set {
        name: name.into(),
        file: data.join(file),
        compiler,
        may_refuse_empty: name.starts_with("suite"),
    };
    let mut sets = vec![set("faults", "faults.jsonl", any_order.clone())];
    for draft in ["draft4", "draft7", "draft2020-12"] {
        let compiler = suite.clone().assert_formats(false);
        sets.push(set(&format!("suite-{draft}"), &format!("suite/{draft}.jsonl"), compiler));
    }
    sets.push(set("maskbench-declared-order", corpus::MASKBENCH, declared));
    sets.push(set("maskbench-any-order", corpus::MASKBENCH, any_order));
    Ok(sets)
}

/// The verdict, how many instances were judged rightly, and what went wrong.
fn judge(set: &Set, case: &Case, outcome: Option<Outcome>) -> (Verdict, usize, String) {
    let Some(outcome) = outcome else { return (Verdict::Crash, 0, String::new()) };
    if let Some(refusal) = outcome.refusal {
        let is_right = set.may_refuse_empty && case.tests.iter().all(|test| !test.valid);
        return if is_right {
            (Verdict::Pass, case.tests.len(), refusal)
        } else {
            (Verdict::Refusal, 0, refusal)
        };
    }
    let judged = case.tests.iter().zip(outcome.allowed);
    let wrong: Vec<_> =
        judged.filter(|(test, allowed)| test.valid != *allowed).map(|it| it.0).collect();
    let right = case.tests.len() - wrong.len();
    match wrong.iter().min_by_key(|test| test.valid) {
        None => (Verdict::Pass, right, String::new()),
        Some(test) if test.valid => (Verdict::FalseReject, right, test.text.clone()),
        Some(test) => (Verdict::FalseAccept, right, test.text.clone()),
    }
}

/// Says whether the set holds.
fn check(set: &Set, tokenizer: &Tokenizer, arguments: &Arguments) -> Result<bool> {
    let needle = Needle::new(set.compiler.clone(), tokenizer.vocab()?);
    let mut mask = vec![0; needle.vocab.mask_words()];
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("ratchet/{}.json", set.name));
    let before: Ratchet =
        if arguments.bless { Ratchet::new() } else { serde_json::from_slice(&fs::read(&path)?)? };

    let cases: Vec<Case> = corpus::read(&set.file)?;
    let (mut now, mut holds, mut right, mut slowest) = (Ratchet::new(), true, 0, (0, ""));
    for case in &cases {
        let job = tokenizer.job(case);
        let outcome = catch_unwind(AssertUnwindSafe(|| run(&needle, &job, &mut mask))).ok();
        slowest = slowest.max((outcome.as_ref().map_or(0, |it| it.compile_nanos), &case.name));
        let (verdict, judged_rightly, reason) = judge(set, case, outcome);
        right += judged_rightly;
        let was = before
            .iter()
            .find(|(_, names)| names.contains(&case.name))
            .map_or(Verdict::Pass, |it| *it.0);
        let is_worse = verdict >= Verdict::FalseAccept || (verdict > was && !arguments.bless);
        holds &= !is_worse;
        if is_worse || (arguments.list && verdict != Verdict::Pass) {
            println!("  {verdict:?} {}: {:.200}", case.name, reason.replace('\n', "; "));
        }
        now.entry(verdict).or_default().push(case.name.clone());
    }

    let share = |part: usize, whole: usize| {
        format!("{part} of {whole} ({:.2}%)", 100.0 * part as f64 / whole as f64)
    };
    let count = |verdict| now.get(&verdict).map_or(0, Vec::len);
    println!(
        "{}: {} schemas pass, {} refused, {} false rejects, {} false accepts, {} crashes; \
         {} instances right; slowest to compile and bind: {} ms ({})",
        set.name,
        share(count(Verdict::Pass), cases.len()),
        count(Verdict::Refusal),
        count(Verdict::FalseReject),
        count(Verdict::FalseAccept),
        count(Verdict::Crash),
        share(right, cases.iter().map(|case| case.tests.len()).sum()),
        slowest.0 / 1_000_000,
        slowest.1,
    );
    now.remove(&Verdict::Pass);
    if arguments.bless && holds {
        fs::write(path, serde_json::to_string_pretty(&now)? + "\n")?;
    } else if holds && now != before {
        println!("  better than the ratchet: tighten it with --bless");
    }
    Ok(holds)
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let tokenizer = Tokenizer::o200k()?;
    let mut sets = sets(&arguments.data)?;
    sets.retain(|set| set.name.contains(&arguments.set));
    ensure!(!sets.is_empty(), "no set is named {:?}", arguments.set);
    let mut holds = true;
    for set in &sets {
        holds &= check(set, &tokenizer, &arguments)?;
    }
    ensure!(holds, "the cases above are false accepts, crashes, or worse than the ratchet");
    Ok(())
}
