//! Generates Rust types for corpus schemas in one scratch crate, compiles that with warnings denied,
//! and has `from_json` read every instance. Also counts where types fall back to `Json`.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use needle_benches::corpus::{self, Case};
use needle_codegen::{Build, Compiler};

/// Checks the Rust types of MaskBench schemas.
#[derive(Parser)]
struct Arguments {
    /// How many of the schemas that compile go into the crate.
    #[arg(long, default_value_t = 300)]
    schemas: usize,
    /// Seeds their choice.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many schemas to search for untyped values; all of them by default.
    #[arg(long, default_value_t = usize::MAX, hide_default_value = true)]
    survey: usize,
    /// The folder of the corpora.
    #[arg(long, default_value = corpus::DATA)]
    data: PathBuf,
}

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Prints one line for each instance, in order: `ok`, or the error.
const READER: &str = r#"
fn read<T: needle::NeedleTool>(case: usize, instances: usize) {
    for index in 0..instances {
        match T::from_json(&std::fs::read_to_string(format!("{case}/{index}.json")).unwrap()) {
            Ok(_) => println!("ok"),
            Err(error) => println!("{:?}", error.to_string()),
        }
    }
}
"#;

/// Writes a case's code and instances into `folder`. Gives its root type, unless it is refused.
fn generate(case: &Case, folder: &Path) -> Result<Option<String>> {
    fs::create_dir_all(folder)?;
    let schema = folder.join("root.json");
    fs::write(&schema, &case.schema)?;
    if let Err(error) = Build::new().schema(schema).serde(true).out_dir(folder).compile() {
        let is_refused = Compiler::new().compile(&case.schema).is_err();
        ensure!(is_refused, "{} compiles, but has no types: {error}", case.name);
        return Ok(None);
    }
    for (index, test) in case.tests.iter().enumerate() {
        fs::write(folder.join(format!("{index}.json")), &test.text)?;
    }
    let code = fs::read_to_string(folder.join("needle.rs"))?;
    // The root's impl comes first.
    let mut words =
        code.lines().filter(|it| !it.trim().starts_with("///")).flat_map(str::split_whitespace);
    let root = words
        .find(|&word| word == "impl")
        .and_then(|_| words.find(|word| !["NeedleTool", "for"].contains(word)));
    Ok(Some(root.context("there is no type")?.into()))
}

/// Writes the crate, and gives the cases that are in it.
fn write_crate<'c>(cases: &'c [Case], count: usize, scratch: &Path) -> Result<Vec<&'c Case>> {
    let (mut chosen, mut modules, mut calls) = (Vec::new(), String::new(), String::new());
    for case in cases {
        let index = chosen.len();
        if index == count {
            break;
        }
        if let Some(root) = generate(case, &scratch.join(index.to_string()))? {
            writeln!(modules, "/// {}", case.name)?;
            writeln!(modules, "pub mod case{index} {{ needle::include_schemas!(\"{index}\"); }}")?;
            writeln!(calls, "    read::<case{index}::{root}>({index}, {});", case.tests.len())?;
            chosen.push(case);
        }
    }
    let head = "//! Generated.\n#![deny(warnings, missing_docs)]";
    fs::write(
        scratch.join("main.rs"),
        format!("{head}\n{modules}{READER}fn main() {{\n{calls}}}\n"),
    )?;
    let manifest = format!(
        r#"package = {{ name = "scratch", edition = "2024" }}
bin = [{{ name = "scratch", path = "main.rs" }}]
dependencies.needle-aot = {{ path = {CHECKOUT:?}, features = ["serde"] }}
profile.dev = {{ debug = false, incremental = false }}
workspace = {{}}
"#
    );
    fs::write(scratch.join("Cargo.toml"), manifest)?;
    fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), scratch.join("Cargo.lock"))?;
    Ok(chosen)
}

/// Compiles and runs the crate, and gives the count of instances that it got wrong.
fn check(chosen: &[&Case], scratch: &Path) -> Result<usize> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet"]).current_dir(scratch).env("OUT_DIR", scratch);
    let output = cargo.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the crate in {} fails", scratch.display());
    let output = String::from_utf8(output.stdout)?;

    let mut verdicts = output.lines();
    // By whether the instance is valid, and then by whether it was read.
    let mut counts = [[0; 2]; 2];
    for (index, case) in chosen.iter().enumerate() {
        for (number, test) in case.tests.iter().enumerate() {
            let verdict = verdicts.next().context("an instance has no verdict")?;
            counts[usize::from(test.valid)][usize::from(verdict == "ok")] += 1;
            if test.valid != (verdict == "ok") {
                println!("wrong: {} ({index}/{number}.json): {verdict}", case.name);
            }
        }
    }
    let [[refused, false_accepts], [false_rejects, read]] = counts;
    println!("{} schemas compile without warnings", chosen.len());
    println!("valid instances:   {read} read, {false_rejects} refused");
    println!("invalid instances: {refused} refused, {false_accepts} read");
    Ok(false_accepts + false_rejects)
}

fn survey(cases: &[Case], scratch: &Path) -> Result<()> {
    let (file, compiler) = (scratch.join("surveyed.json"), Compiler::new());
    let (mut typed, mut fallbacks, mut widened) = (0_u32, 0_u32, 0_u32);
    for case in cases {
        fs::write(&file, &case.schema)?;
        match needle_codegen::untyped(&file, &compiler) {
            Ok(untyped) => {
                typed += 1;
                fallbacks += u32::from(untyped.fallbacks > 0);
                widened += u32::from(untyped.widened > 0);
            }
            Err(error) if compiler.compile(&case.schema).is_ok() => {
                println!("compiles, but has no types: {}: {error}", case.name);
            }
            Err(_) => {}
        }
    }
    let share = |count| format!("{count} ({:.2}%)", 100.0 * f64::from(count) / f64::from(typed));
    println!("{typed} of {} schemas have types", cases.len());
    println!("with a Json where the schema does not allow anything:  {}", share(fallbacks));
    println!("with a Json where only some alternatives allow anything: {}", share(widened));
    Ok(())
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let cases = corpus::read(&arguments.data.join(corpus::MASKBENCH))?;
    let cases = corpus::sample(cases, usize::MAX, arguments.seed);
    let scratch = Path::new(CHECKOUT).canonicalize()?.join("target/generated-types");
    fs::create_dir_all(&scratch)?;

    let wrong = check(&write_crate(&cases, arguments.schemas, &scratch)?, &scratch)?;
    if arguments.survey > 0 {
        survey(&cases[..arguments.survey.min(cases.len())], &scratch)?;
    }
    ensure!(wrong == 0, "{wrong} instances were judged wrongly");
    Ok(())
}
