//! The texts of a batch share a model's passes, and get the answers that each would alone.

use std::sync::{Arc, Mutex};

use needle::{Error, Feed, Message, Model, ModelError, Needle, NeedleTool, Vocab};

use crate::scripted::Scripted;

#[derive(Debug, PartialEq, NeedleTool)]
struct Order {
    count: u32,
}

/// Holds each sequence in a model of its own.
struct Several {
    models: Vec<Scripted>,
    /// How many sequences each pass had.
    widths: Arc<Mutex<Vec<usize>>>,
    failing_pass: usize,
}

impl Model for Several {
    fn vocab(&self) -> &Vocab {
        self.models[0].vocab()
    }

    fn context_len(&self) -> usize {
        self.models[0].context_len()
    }

    fn encode_chat(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError> {
        self.models[0].encode_chat(messages)
    }

    fn feed(&mut self, keep: usize, tokens: &[u32]) -> Result<Vec<f32>, ModelError> {
        self.models[0].feed(keep, tokens)
    }

    fn sequences(&self) -> usize {
        self.models.len()
    }

    fn feed_batch(&mut self, feeds: &[Feed<'_>]) -> Result<Vec<Vec<f32>>, ModelError> {
        let mut widths = self.widths.lock().unwrap();
        widths.push(feeds.len());
        if widths.len() == self.failing_pass {
            return Err("out of memory".into());
        }
        let rows = feeds.iter().map(|&feed| self.models[feed.sequence].feed_batch(&[feed]));
        Ok(rows.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

fn needle(failing_pass: usize) -> (Needle, Arc<Mutex<Vec<usize>>>) {
    let answers = Vec::from_iter((1..10).map(|count| format!(r#"{{"count": {count}}}"#)));
    let answers = Vec::from_iter(answers.iter().map(|answer| (answer.as_str(), 1.0)));
    let models = (0..3).map(|_| Scripted::weighing(&answers)).collect();
    let widths = Arc::<Mutex<_>>::default();
    (Needle::new(Several { models, widths: widths.clone(), failing_pass }), widths)
}

fn counts(found: Vec<Result<Order, Error>>) -> Vec<Option<u32>> {
    found.into_iter().map(|it| it.ok().map(|order| order.count)).collect()
}

const TEXTS: [&str; 5] =
    ["Send 3.", "Send nothing.", "Please send 5 more.", "7", "Just 2, please."];

#[test]
fn answers_come_in_order_and_a_failed_text_stops_no_other() {
    let (mut needle, widths) = needle(0);
    assert_eq!(needle.extract::<Order>("Send 9.").unwrap().count, 9);
    assert_eq!(counts(needle.extract_batch(&TEXTS)), [Some(3), None, Some(5), Some(7), Some(2)]);
    assert!(widths.lock().unwrap().contains(&3));
    assert_eq!(needle.extract::<Order>("Send 9.").unwrap().count, 9);
}

#[test]
fn a_failed_pass_fails_only_the_texts_in_it() {
    let found = needle(1).0.extract_batch::<Order>(&["1", "2", "3", "4", "5"]);
    assert!(found[0].as_ref().unwrap_err().to_string().contains("out of memory"));
    assert_eq!(counts(found), [None, None, None, Some(4), Some(5)]);
}

#[test]
fn streamed_answers_do_not_mix() {
    let (sender, pieces) = std::sync::mpsc::channel();
    let mut needle = needle(0).0.on_text(move |piece| sender.send(piece.to_owned()).unwrap());
    assert_eq!(counts(needle.extract_batch(&["1", "2"])), [Some(1), Some(2)]);
    assert_eq!(String::from_iter(pieces.try_iter()), r#"{"count": 1}{"count": 2}"#);
}
