//! Holds a llama-cpp-2 decoding loop to a type, and skips the passes that the type makes needless.
//!
//! `cargo run --example llama_cpp_loop --features llama-cpp -- MODEL.gguf`

use std::error::Error;

use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use needle::llama_cpp::{Sampler, llama_cpp_2, vocab};
use needle::{NeedleTool, Policy, Spacing};

#[derive(Debug, NeedleTool)]
struct City {
    name: String,
    country: String,
    population: u32,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a GGUF file")?;
    let mut backend = LlamaBackend::init()?;
    backend.void_logs();
    let model = LlamaModel::load_from_file(&backend, path, &Default::default())?;
    let mut context = model.new_context(&backend, LlamaContextParams::default())?;

    // With fixed spacing, the punctuation is forced too.
    let policy = Policy::default().spacing(Spacing::Spaced);
    let mut matcher = City::grammar().bind_with(&vocab(&model)?, policy)?.matcher();
    matcher.set_budget(100)?;
    let mut sampler = Sampler::new(matcher, LlamaSampler::greedy());

    let mut tokens = model.vocab().tokenize(b"The capital of Norway, as JSON: ", true, false);
    let (prompt_len, mut decoded) = (tokens.len(), 0);
    loop {
        tokens.extend(sampler.accept_forced(&model)?);
        if sampler.matcher().has_ended() {
            break;
        }
        context.decode(&mut LlamaBatch::get_one(&tokens[decoded..])?)?;
        decoded = tokens.len();
        tokens.push(sampler.sample(context.get_logits())?);
    }

    let json = String::from_utf8(model.vocab().detokenize(&tokens[prompt_len..], false, false))?;
    let City { name, country, population } = City::from_json(&json)?;
    println!("{name}, {country}: {population} people");
    Ok(())
}
