//! Inputs of any size, and the work that is done on them.

use anyhow::Result;
use fastrand::Rng;
use needle::{Compiler, Message, Model, ModelError, Vocab};
use serde_json::{Map, Value, json};

use crate::Work;

/// The same for the same index, and different for another.
pub fn word(index: usize) -> String {
    let mut rng = Rng::with_seed(index as u64);
    format!("{}{index}", String::from_iter((0..6).map(|_| rng.lowercase())))
}

pub fn list(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

pub fn keyed(count: usize, value: impl Fn(usize) -> Value) -> Map<String, Value> {
    (0..count).map(|index| (word(index), value(index))).collect()
}

pub fn record(properties: Map<String, Value>) -> Value {
    let required = Vec::from_iter(properties.keys());
    json!({"type": "object", "required": required, "properties": properties})
}

pub fn reference(index: usize) -> Value {
    json!({"$ref": format!("#/$defs/{}", word(index))})
}

/// Each definition but the last is `link` of a reference to the next, and the root is the first.
pub fn chain(length: usize, link: impl Fn(Value) -> Value) -> Value {
    let definition =
        |at| if at < length { link(reference(at + 1)) } else { json!({"type": "null"}) };
    json!({"allOf": [reference(0)], "$defs": keyed(length + 1, definition)})
}

/// One of five common kinds of field.
pub fn field(index: usize) -> Value {
    match index % 5 {
        0 => json!({"type": "string"}),
        1 => json!({"type": "integer", "minimum": 0, "maximum": 100_000 + index}),
        2 => json!({"enum": [word(index), word(index + 1)]}),
        3 => json!({"type": "string", "maxLength": 20 + index}),
        _ => json!({"type": "array", "items": {"type": "number"}}),
    }
}

/// A list of definitions with five arguments each.
pub fn tools(count: usize) -> String {
    let tool = |at: usize| {
        let arguments = (at..at + 5).map(|index| (word(index), field(index))).collect();
        let description = format!("Looks up the {} of an order.", word(at));
        json!({"name": word(at), "description": description, "parameters": record(arguments)})
    };
    list(count, tool).to_string()
}

/// Lines of an invoice, with words, amounts and dates.
pub fn source(bytes: usize) -> String {
    let (mut text, mut rng) = (String::new(), Rng::with_seed(1));
    while text.len() < bytes {
        let (name, day, cents) = (word(rng.usize(..999)), rng.u8(1..29), rng.u32(100..99_999));
        text +=
            &format!("Sent {name} on {day} March 2041, for ${}.{:02}.\n", cents / 100, cents % 100);
    }
    text
}

/// Compiles and binds a schema.
pub fn bind(schema: impl ToString, vocab: &Vocab) -> Result<Work<'_>> {
    let schema = schema.to_string();
    Ok(Box::new(move || Ok(Compiler::new().compile(&schema)?.bind(vocab).map(drop)?)))
}

/// A model that takes no time, likes all tokens the same, and has one for four bytes of a prompt.
pub struct Indifferent(pub Vocab);

impl Model for Indifferent {
    fn vocab(&self) -> &Vocab {
        &self.0
    }

    fn context_len(&self) -> usize {
        1 << 20
    }

    fn encode_chat(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError> {
        Ok(vec![0; messages.iter().map(|it| it.text.len()).sum::<usize>() / 4 + 1])
    }

    fn feed(&mut self, _: usize, _: &[u32]) -> Result<Vec<f32>, ModelError> {
        Ok(vec![0.0; self.0.len()])
    }
}
