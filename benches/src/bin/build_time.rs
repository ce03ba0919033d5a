//! Times what a build script over 20 MaskBench schemas and o200k adds to a crate's builds, under
//! Cargo's default profiles. The figures are CPU times. It needs Linux.
//!
//! The crate is first built with a script that does nothing, which compiles the dependencies.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;
use needle_benches::tokenizer::Tokenizer;
use needle_benches::{cargo, corpus};
use needle_codegen::Compiler;
use serde_json::{Map, json};

/// Times a build script that generates types and bakes their masks.
#[derive(Parser)]
struct Arguments {
    /// Seeds the choice of schemas.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The folder of the corpora.
    #[arg(long, default_value = corpus::DATA)]
    data: PathBuf,
}

const SCHEMAS: usize = 20;

const IDLE_SCRIPT: &str = r#"fn main() { println!("cargo::rerun-if-changed=build.rs"); }"#;
const SCRIPT: &str = r#"fn main() -> Result<(), needle_codegen::BuildError> {
    needle_codegen::Build::new().schemas("schemas").tokenizer("tokenizer.json").compile()
}"#;

/// o200k as Hugging Face stores it: byte-level pieces, and each way to merge two into a third.
fn tokenizer_json() -> Result<String> {
    let tokens = Tokenizer::o200k()?.tokens;
    let is_printable = |byte: &u8| matches!(byte, 0x21..=0x7e | 0xa1..=0xac | 0xae..=0xff);
    let mut spare = '\u{100}'..;
    let letters: Vec<char> = (0..=255)
        .filter_map(|byte| if is_printable(&byte) { Some(byte.into()) } else { spare.next() })
        .collect();
    let piece = |bytes: &[u8]| String::from_iter(bytes.iter().map(|&it| letters[usize::from(it)]));
    let known: HashSet<&[u8]> = tokens.bytes.iter().flatten().map(Vec::as_slice).collect();
    let (mut vocab, mut merges) = (Map::new(), Vec::new());
    for (id, bytes) in tokens.bytes.iter().enumerate() {
        let Some(bytes) = bytes else { continue };
        vocab.insert(piece(bytes), id.into());
        let splits = (1..bytes.len()).map(|middle| <[_; 2]>::from(bytes.split_at(middle)));
        let splits = splits.filter(|halves| halves.iter().all(|half| known.contains(half)));
        merges.extend(splits.map(|halves| halves.map(piece)));
    }
    Ok(serde_json::to_string_pretty(&json!({
        "added_tokens": [{"id": tokens.end, "content": "<|endoftext|>", "special": true}],
        "decoder": {"type": "ByteLevel"},
        "model": {"type": "BPE", "vocab": vocab, "merges": merges},
    }))?)
}

fn write_crate(folder: &Path, arguments: &Arguments) -> Result<()> {
    let root = cargo::checkout()?;
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder.join("src"))?;
    fs::create_dir_all(folder.join("schemas"))?;
    let codegen = root.join("needle-codegen");
    let manifest = format!(
        "[package]\nname = \"with-schemas\"\nedition = \"2024\"\n\
         [dependencies]\nneedle-aot = {{ path = {root:?} }}\n\
         [build-dependencies]\nneedle-codegen = {{ path = {codegen:?} }}\n[workspace]\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    fs::write(folder.join("tokenizer.json"), tokenizer_json()?)?;

    let cases = corpus::read(&arguments.data.join(corpus::MASKBENCH))?;
    let cases = corpus::sample(cases, usize::MAX, arguments.seed).into_iter();
    let cases = cases.filter(|case| Compiler::new().compile(&case.schema).is_ok());
    for (index, case) in cases.take(SCHEMAS).enumerate() {
        fs::write(folder.join(format!("schemas/schema-{index}.json")), case.schema)?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let folder = cargo::checkout()?.join("target/build-time");
    write_crate(&folder, &Arguments::parse())?;
    let build = |files: &[(&str, &str)]| {
        files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        cargo::time(&folder, &["build"])
    };
    // The library exports every type and table, so that rustc leaves none out.
    let library =
        |edit: u32| format!("needle::include_schemas!();\npub fn edit() -> u32 {{ {edit} }}");

    let dependencies = build(&[("build.rs", IDLE_SCRIPT), ("src/lib.rs", "")])?;
    let script = build(&[("build.rs", SCRIPT)])?;
    let code = build(&[("src/lib.rs", &library(0))])?;
    let unchanged = build(&[])?;
    let edited = build(&[("src/lib.rs", &library(1))])?;
    for (what, seconds) in [
        ("the dependencies", dependencies),
        ("compiling and running the script", script),
        ("compiling what it wrote", code),
        ("a rebuild with no change", unchanged),
        ("a rebuild after an edit of the crate", edited),
    ] {
        println!("{what:<40}{seconds:>6.2} s");
    }
    println!(
        "the script and its code, over the dependencies: {:.2}",
        (script + code) / dependencies
    );
    Ok(())
}
