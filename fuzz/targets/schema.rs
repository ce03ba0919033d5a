//! A schema and an instance. Whatever compiles and binds gives only valid documents.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use needle::Compiler;
use needle_fuzz::walk::{VOCAB, document, policy};
use needle_fuzz::{mutate, parts, rng_of};

fuzz_target!(|input: &[u8]| {
    let Some((schema, instance)) = parts(input) else { return };
    let grammar = match Compiler::new().compile(schema) {
        Ok(grammar) => grammar,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    let (mut rng, is_valid) = (rng_of(input), grammar.validate(instance).is_ok());
    let Ok(constraint) = grammar.bind_with(&VOCAB, policy(rng.u8(..))) else { return };
    let mut matcher = constraint.matcher();
    assert!(
        is_valid || matcher.advance_bytes(instance.as_bytes()).is_err() || !matcher.is_complete()
    );

    let moves = Vec::from_iter((0..rng.usize(..80)).map(|_| rng.u8(..)));
    if let Some(text) = document(constraint.matcher(), &moves) {
        grammar.validate(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::schema(data, size, max_size, seed)
});
