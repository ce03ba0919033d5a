//! A schema and a source, under random logits. An answer is valid, and its spans lie in the source.

#![no_main]

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use needle::{Compiler, Error, Message, Model, ModelError, Needle, Schema, Vocab};
use needle_fuzz::walk::VOCAB;
use needle_fuzz::{mutate, parts, rng_of};

struct Random(Rng);

impl Model for Random {
    fn vocab(&self) -> &Vocab {
        &VOCAB
    }

    fn context_len(&self) -> usize {
        1000
    }

    fn encode_chat(&self, _: &[Message]) -> Result<Vec<u32>, ModelError> {
        Ok(vec![0])
    }

    fn feed(&mut self, _: usize, _: &[u32]) -> Result<Vec<f32>, ModelError> {
        Ok((0..VOCAB.len()).map(|_| self.0.f32() * 8.0).collect())
    }
}

fuzz_target!(|input: &[u8]| {
    let Some((text, source)) = parts(input) else { return };
    let Ok(compiled) = Compiler::new().compile_text(text) else { return };
    let (grammar, schema) = (compiled.grammar.clone(), Schema::from(compiled));
    match Needle::new(Random(rng_of(input))).max_tokens(150).extract_with(&schema, source) {
        Ok(answer) => {
            grammar.validate(&answer.value.to_string()).unwrap();
            let mut spans = answer.fields.into_iter().filter_map(|field| field.span);
            assert!(spans.all(|span| source.get(span).is_some()));
        }
        Err(error @ (Error::Match(_) | Error::Read(_))) => panic!("{error}"),
        Err(_) => {}
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::schema(data, size, max_size, seed)
});
