//! A grammar, a policy, some tokens and then moves: advance, roll back, fork and set a budget.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use needle::{CallFormat, CallStyle, Compiler, Grammar, Reasoning};
use needle_fuzz::walk::{document, policy, vocab_with};

static GRAMMARS: LazyLock<Vec<Grammar>> = LazyLock::new(|| {
    let schemas = include_str!("../../tests/engine/support/schemas.jsonl").lines();
    let schemas = schemas.chain([include_str!("../../tests/generated/schemas/events.json")]);
    let mut grammars = Vec::from_iter(schemas.map(|it| Compiler::new().compile(it).unwrap()));
    let tools = [("a", grammars[0].clone()), ("ab", grammars[6].clone())];
    for style in [CallStyle::Json, CallStyle::Hermes, CallStyle::Llama3, CallStyle::Mistral] {
        let format = CallFormat::new(style).reasoning(Reasoning::Optional);
        grammars.push(format.grammar(tools.clone()).unwrap());
    }
    grammars
});

fuzz_target!(|input: &[u8]| {
    let [index, bits, rest @ ..] = input else { return };
    let mut tokens = Vec::from_iter(rest.split(|&byte| byte == b'|'));
    let (moves, grammar) = (tokens.pop().unwrap(), &GRAMMARS[usize::from(*index) % GRAMMARS.len()]);
    let Ok(constraint) = grammar.bind_with(&vocab_with(&tokens), policy(*bits)) else { return };
    let mut matcher = constraint.matcher();
    matcher.set_rollback_window([0, 1, 3, 64][usize::from(bits >> 6)]);
    if let Some(text) = document(matcher, &moves[..moves.len().min(300)]) {
        grammar.validate(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
    }
});
