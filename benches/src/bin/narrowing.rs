//! The time and memory that an extraction takes besides the model's, as its text grows.
//!
//! The model is a stand-in with a real vocabulary, which always gives the same logits.

use std::time::Instant;

use anyhow::Result;
use needle::{Facts, LocalModel, Message, Model, ModelError, Needle, Schema, Vocab};
use needle_benches::memory::{Counting, Peak};
use serde_json::{Map, Value, json};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct StandIn(LocalModel, Vec<f32>);

impl Model for StandIn {
    fn vocab(&self) -> &Vocab {
        self.0.vocab()
    }

    fn context_len(&self) -> usize {
        1 << 20
    }

    fn encode_chat(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError> {
        self.0.encode_chat(messages)
    }

    fn encode(&self, text: &str) -> Result<Option<Vec<u32>>, ModelError> {
        self.0.encode(text)
    }

    fn feed(&mut self, _: usize, _: &[u32]) -> Result<Vec<f32>, ModelError> {
        Ok(self.1.clone())
    }
}

fn main() -> Result<()> {
    let mut model = LocalModel::load("HuggingFaceTB/SmolLM2-135M-Instruct")?;
    let logits = model.feed(0, &[1]).map_err(anyhow::Error::from_boxed)?;
    let mut needle = Needle::new(StandIn(model, logits)).facts(Facts::new().locale("en-GB")?);
    let cases = include_str!("../../extraction/texts.jsonl").lines().map(str::parse::<Value>);
    let cases = cases.collect::<Result<Vec<_>, _>>()?;
    let texts = Vec::from_iter(cases.iter().filter_map(|case| case["text"].as_str()));
    let mut rng = fastrand::Rng::with_seed(1);

    for strings in [2, 40] {
        let string =
            |index| (format!("s{index}"), json!({"type": "string", "maxLength": 60 + index}));
        let mut fields: Map<_, _> = (0..strings).map(string).collect();
        fields.insert("date".into(), json!({"type": "string", "format": "date"}));
        fields.insert("total".into(), json!({"type": "number"}));
        let source = json!({"type": "object", "properties": fields}).to_string();
        let schema = Schema::compile(&source)?;
        for bytes in [700, 7_000, 70_000] {
            // Fresh digits and a fresh order, or a long text would only repeat itself.
            let mut text = String::new();
            while text.len() < bytes {
                let part = texts[rng.usize(..texts.len())];
                text.extend(
                    part.chars()
                        .map(|it| if it.is_ascii_digit() { rng.char('1'..='2') } else { it }),
                );
                text += &format!(" {}\n", rng.u32(..100_000));
            }
            let (memory, start) = (Peak::start(), Instant::now());
            needle.extract_with(&schema, &text)?;
            let megabytes = memory.bytes() as f64 / 1e6;
            println!(
                "{strings} strings, {bytes} bytes: {} ms, {megabytes:.1} MB",
                start.elapsed().as_millis()
            );
        }
    }
    Ok(())
}
