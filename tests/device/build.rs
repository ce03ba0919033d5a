//! Bakes the masks, and records what a matcher that is bound on this machine allows.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use fastrand::Rng;
use needle_codegen::{Build, Compiler, Tokens};
use needle_runtime::{Mask, Vocab};

const SCHEMA: &str = "report.json";
const TOKENIZER: &str = "tokenizer.json";

fn main() -> Result<(), Box<dyn Error>> {
    let masks_only = env::var_os("CARGO_FEATURE_READER").is_none();
    // The recording matcher has no capacity, so this one's is more than a budget can fill.
    let build = Build::new().schema(SCHEMA).tokenizer(TOKENIZER).capacity(400);
    build.masks_only(masks_only).compile()?;

    let tokens = Tokens::read(TOKENIZER)?;
    let vocab = Vocab::new(tokens.bytes, &tokens.end_ids)?;
    let constraint = Compiler::new().compile(&fs::read_to_string(SCHEMA)?)?.bind(&vocab)?;
    let (mut script, mut mask, mut rng) = (Vec::new(), Mask::new(&vocab), Rng::with_seed(1));
    for _ in 0..100 {
        let (mut matcher, budget) = (constraint.matcher(), rng.u32(100..400));
        matcher.set_budget(budget as usize)?;
        script.push(budget);
        while !matcher.has_ended() {
            // A lean towards punctuation ends strings early, and so fills the sets.
            let liked = b"\",a\\"[rng.usize(..4)];
            let allowed: Vec<u32> = mask.view(&matcher).tokens().collect();
            let is_liked = |&id: &u32| vocab.token(id).is_some_and(|it| it.contains(&liked));
            let token = rng.choice(allowed.iter().copied().filter(is_liked).collect::<Vec<_>>());
            let token = token.filter(|_| rng.bool()).unwrap_or(allowed[rng.usize(..allowed.len())]);
            script.extend(mask.refill(&matcher));
            script.push(token);
            matcher.advance(token)?;
        }
    }
    let bytes: Vec<u8> = script.into_iter().flat_map(u32::to_le_bytes).collect();
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    Ok(fs::write(out_dir.join("script.bin"), bytes)?)
}
