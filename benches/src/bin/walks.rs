//! Random walks through the masks of every corpus schema that compiles: none may reach a dead end,
//! and each document must be valid to the `jsonschema` crate and to Needle's own reader.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use fastrand::Rng;
use needle_benches::corpus::{self, Case};
use needle_benches::tokenizer::Tokenizer;
use needle_codegen::Compiler;
use needle_runtime::{Constraint, Grammar, Mask, Spacing};
use serde_json::Value;

/// Checks random documents of the MaskBench schemas against an independent validator.
#[derive(Parser)]
struct Arguments {
    /// How many schemas to take; all of them by default.
    #[arg(long, default_value_t = usize::MAX, hide_default_value = true)]
    schemas: usize,
    /// Documents for each schema.
    #[arg(long, default_value_t = 4)]
    walks: usize,
    /// Seeds the choice of schemas, policies and tokens.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The folder of the corpora.
    #[arg(long, default_value = corpus::DATA)]
    data: PathBuf,
}

/// Tokens beyond the least budget.
const SPARE_TOKENS: usize = 300;

/// `closers` are often preferred, or a walk would spend its whole budget in its first string.
fn walk(constraint: &Constraint, closers: &[u32], rng: &mut Rng) -> Result<String> {
    let (vocab, mut matcher) = (constraint.vocab(), constraint.matcher());
    matcher.set_budget(matcher.min_budget() + SPARE_TOKENS)?;
    let (mut mask, mut text) = (Mask::new(vocab), Vec::new());
    while !matcher.has_ended() {
        let (allowed, closer) = (mask.view(&matcher), closers[rng.usize(..closers.len())]);
        let token = if rng.bool() && allowed.contains(closer) {
            Some(closer)
        } else {
            allowed.tokens().nth(rng.usize(..allowed.len().max(1)))
        };
        let token = token
            .with_context(|| format!("a dead end after {}", String::from_utf8_lossy(&text)))?;
        matcher.advance(token).with_context(|| String::from_utf8_lossy(&text).into_owned())?;
        text.extend_from_slice(vocab.token(token).unwrap_or_default());
    }
    Ok(String::from_utf8(text)?)
}

fn check(text: &str, grammar: &Grammar, oracle: Option<&jsonschema::Validator>) -> Result<()> {
    grammar.validate(text)?;
    let value: Value = serde_json::from_str(text)?;
    if let Some(Err(error)) = oracle.map(|oracle| oracle.validate(&value)) {
        anyhow::bail!(
            "invalid at {} by {}: {:.300}",
            error.instance_path(),
            error.schema_path(),
            error.to_string()
        );
    }
    Ok(())
}

/// The oracle does not know OpenAPI's `nullable`, which adds to the `type`.
fn with_nulls(mut schema: Value) -> Value {
    let mut pending = Vec::from_iter(schema.get("$schema").is_none().then_some(&mut schema));
    while let Some(value) = pending.pop() {
        if value["nullable"] == true && value["type"].is_string() {
            value["type"] = Value::from([value["type"].take(), "null".into()]);
        }
        match value {
            Value::Object(members) => pending.extend(members.values_mut()),
            Value::Array(items) => pending.extend(items),
            _ => {}
        }
    }
    schema
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let cases: Vec<Case> = corpus::read(&arguments.data.join(corpus::MASKBENCH))?;
    let tokenizer = Tokenizer::o200k()?;
    let vocab = tokenizer.vocab()?;
    let closers = ["\"", "\"", "\",", "\":", ","].map(|text| tokenizer.encode(text)[0]);
    let mut rng = Rng::with_seed(arguments.seed);
    let (mut walked, mut unjudged, mut failed) = (0, 0, 0);
    for case in corpus::sample(cases, arguments.schemas, arguments.seed) {
        let spacing = [Spacing::Flexible, Spacing::Spaced, Spacing::Compact][rng.usize(..3)];
        let compiler =
            Compiler::new().any_order(rng.bool()).extra_keys(rng.bool()).spacing(spacing);
        let Ok(grammar) = compiler.compile(&case.schema) else { continue };
        let constraint = grammar.bind(&vocab).context(case.name.clone())?;
        let options = jsonschema::options().should_validate_formats(true);
        // In ECMA-262 these escapes are the brackets themselves; the oracle reads word boundaries.
        let schema = case.schema.replace(r"\\<", "<").replace(r"\\>", ">");
        let oracle = options.build(&with_nulls(serde_json::from_str(&schema)?)).ok();
        walked += 1;
        unjudged += usize::from(oracle.is_none());
        let result = (0..arguments.walks).try_for_each(|_| {
            check(&walk(&constraint, &closers, &mut rng)?, &grammar, oracle.as_ref())
        });
        if let Err(error) = result {
            println!("{}: {error:#}", case.name);
            failed += 1;
        }
    }
    println!(
        "{walked} schemas, {} walks each: {failed} with a dead end or an invalid document; \
         jsonschema cannot compile {unjudged} of them",
        arguments.walks
    );
    ensure!(failed == 0, "some walks failed");
    Ok(())
}
