//! Lets several decoders share a model's passes.
//!
//! Each runs on a thread of its own, on a [`Lane`] that stands for one of the model's sequences. The
//! model stays on the caller's thread, and runs a pass once every lane that is left waits for one.

use std::sync::mpsc::{Sender, channel};

use super::Decoder;
use crate::{Feed, Message, Model, ModelError, Vocab};

type Reply<T> = Sender<Result<T, ModelError>>;

enum Request {
    Chat(Vec<Message>, Reply<Vec<u32>>),
    Encode(String, Reply<Option<Vec<u32>>>),
    Feed(Waiting),
    Leave,
}

struct Waiting {
    sequence: usize,
    keep: usize,
    tokens: Vec<u32>,
    last: usize,
    reply: Reply<Vec<Vec<f32>>>,
}

struct Lane {
    sequence: usize,
    vocab: Vocab,
    context_len: usize,
    requests: Sender<Request>,
}

impl Decoder {
    /// Calls `work` on so many threads at once, each with a decoder of its own.
    pub fn in_lanes(&mut self, mut lanes: usize, work: impl Fn(Decoder) + Sync) {
        // The first lane takes over this decoder's sequence.
        (self.held, self.rows) = Default::default();
        std::thread::scope(|scope| {
            // Made in here, so that the lanes stop waiting if the model panics.
            let ((sender, requests), mut waiting) = (channel(), Vec::new());
            for sequence in 0..lanes {
                let (vocab, context_len) = (self.model.vocab().clone(), self.model.context_len());
                let model =
                    Box::new(Lane { sequence, vocab, context_len, requests: sender.clone() });
                let (lexicon, work) = (self.lexicon.clone(), &work);
                scope.spawn(|| {
                    work(Decoder { model, lexicon, held: Vec::new(), rows: (0, Vec::new()) })
                });
            }
            drop(sender);
            for request in requests {
                match request {
                    Request::Chat(chat, reply) => drop(reply.send(self.model.encode_chat(&chat))),
                    Request::Encode(text, reply) => drop(reply.send(self.model.encode(&text))),
                    Request::Feed(feed) => waiting.push(feed),
                    Request::Leave => lanes -= 1,
                }
                if lanes > 0 && waiting.len() == lanes {
                    pass(&mut *self.model, std::mem::take(&mut waiting));
                }
            }
        });
    }
}

fn pass(model: &mut dyn Model, mut waiting: Vec<Waiting>) {
    waiting.sort_by_key(|it| it.sequence);
    let feeds = waiting.iter().map(|&Waiting { sequence, keep, ref tokens, last, .. }| Feed {
        sequence,
        keep,
        tokens,
        last,
    });
    let mut rows = model.feed_batch(&Vec::from_iter(feeds)).map(Vec::into_iter);
    for Waiting { last, reply, .. } in waiting {
        let own = rows.as_mut().map(|rows| rows.take(last).collect());
        reply.send(own.map_err(|error| error.to_string().into())).ok();
    }
}

impl Lane {
    fn ask<T>(&self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T, ModelError> {
        let (reply, answer) = channel();
        self.requests.send(request(reply)).ok();
        answer.recv()?
    }

    fn rows(&self, keep: usize, tokens: &[u32], last: usize) -> Result<Vec<Vec<f32>>, ModelError> {
        let (sequence, tokens) = (self.sequence, tokens.into());
        self.ask(|reply| Request::Feed(Waiting { sequence, keep, tokens, last, reply }))
    }
}

impl Model for Lane {
    fn vocab(&self) -> &Vocab {
        &self.vocab
    }

    fn context_len(&self) -> usize {
        self.context_len
    }

    fn encode_chat(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError> {
        self.ask(|reply| Request::Chat(messages.into(), reply))
    }

    fn encode(&self, text: &str) -> Result<Option<Vec<u32>>, ModelError> {
        self.ask(|reply| Request::Encode(text.into(), reply))
    }

    fn feed(&mut self, keep: usize, tokens: &[u32]) -> Result<Vec<f32>, ModelError> {
        Ok(self.rows(keep, tokens, 1)?.concat())
    }

    fn feed_batch(&mut self, feeds: &[Feed<'_>]) -> Result<Vec<Vec<f32>>, ModelError> {
        feeds.first().map_or(Ok(Vec::new()), |it| self.rows(it.keep, it.tokens, it.last))
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        self.requests.send(Request::Leave).ok();
    }
}
