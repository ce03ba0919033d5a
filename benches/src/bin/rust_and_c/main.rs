//! Runs jobs from Rust and from C, in one process and with one mask buffer. speed.py starts it.
//!
//! It reads the tokens, and then lines of an engine's name and jobs. It answers with their outcomes.

use std::io;

use needle_benches::engine;
use needle_benches::harness::{Engine, Job, Tokens, run};
use needle_c::Bytes;
use needle_codegen::Compiler;
use needle_runtime::{Constraint, Matcher, Vocab};

#[expect(improper_ctypes, reason = "C only passes these pointers on")]
unsafe extern "C" {
    safe fn c_compile(schema: Bytes<'_>, vocab: &Vocab) -> Option<Box<Constraint>>;
    fn c_step(matcher: &mut Matcher, mask: *mut u32, words: usize, token: u32) -> bool;
}

struct C(Vocab);

impl Engine for C {
    type Compiled = Box<Constraint>;
    type State<'a> = Box<Matcher>;

    fn compile(&self, schema: &str) -> Result<Box<Constraint>, String> {
        c_compile(Bytes::new(Some(schema)), &self.0).ok_or_else(|| "refused".into())
    }

    fn start(compiled: &Box<Constraint>) -> Box<Matcher> {
        Box::new(compiled.matcher())
    }

    fn step(matcher: &mut Box<Matcher>, mask: &mut [u32], token: u32) -> bool {
        // SAFETY: The mask has a bit for each token of a job.
        unsafe { c_step(matcher, mask.as_mut_ptr(), mask.len(), token) }
    }

    fn is_complete(matcher: &mut Box<Matcher>, _: &mut [u32]) -> bool {
        matcher.is_complete()
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut lines = io::stdin().lines();
    let tokens: Tokens = serde_json::from_str(&lines.next().ok_or("no tokens")??)?;
    let vocab = Vocab::new(tokens.bytes, &[tokens.end])?;
    let mut mask = vec![0; vocab.mask_words()];
    let (rust, c) =
        (engine::Needle::new(Compiler::new().extra_keys(true), vocab.clone()), C(vocab));
    for line in lines {
        let (name, jobs): (String, Vec<Job>) = serde_json::from_str(&line?)?;
        let outcomes = jobs.iter().map(|job| match &*name {
            "C" => run(&c, job, &mut mask),
            _ => run(&rust, job, &mut mask),
        });
        println!("{}", serde_json::to_string(&Vec::from_iter(outcomes))?);
    }
    Ok(())
}
