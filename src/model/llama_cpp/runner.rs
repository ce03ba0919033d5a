//! Runs passes in a llama.cpp context, which is replaced by a larger one as the sequences grow.

use std::num::NonZeroU32;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;

use super::backend;
use crate::model::sequences::{SEQUENCES, Sequences, Slot};
use crate::{Feed, ModelError};

/// Tokens in one pass.
const BATCH: usize = 512;
/// The positions of the first context. One for all that a model was trained on can take gigabytes.
const FIRST_CAPACITY: usize = 2048;

type Context<'model> = Option<LlamaContext<'model>>;

self_cell::self_cell! {
    struct Loaded {
        owner: LlamaModel,
        #[covariant]
        dependent: Context,
    }
}

pub struct Runner {
    loaded: Loaded,
    sequences: Sequences,
    threads: usize,
}

impl Runner {
    pub fn new(model: LlamaModel) -> Runner {
        let sequences = Sequences::new(model.n_vocab() as usize, model.n_ctx_train() as usize);
        Runner { loaded: Loaded::new(model, |_| None), sequences, threads: 0 }
    }

    pub fn model(&self) -> &LlamaModel {
        self.loaded.borrow_owner()
    }

    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads;
        self.loaded.with_dependent_mut(|_, context| *context = None);
    }

    /// As [`Model::feed_batch`](crate::Model::feed_batch).
    pub fn feed(&mut self, feeds: &[Feed<'_>]) -> Result<Vec<Vec<f32>>, ModelError> {
        self.sequences.feed(feeds)?;
        let (sequences, threads) = (&self.sequences, self.threads);
        self.loaded.with_dependent_mut(|model, kept| {
            // Taken, so that after an error the next pass has a new one.
            let len = sequences.total_len();
            let mut context = match kept.take().filter(|it| it.n_ctx() as usize >= len) {
                Some(context) => context,
                None => model.new_context(backend(), settings(len, threads))?,
            };
            let mut slots = Vec::new();
            for feed in feeds {
                slots.extend(sequences.slots(feed, cut_back(&mut context, feed)?));
            }
            let rows = decode(&mut context, &slots)?;
            *kept = Some(context);
            Ok(rows)
        })
    }
}

fn settings(len: usize, threads: usize) -> LlamaContextParams {
    let threads = match threads {
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        threads => threads,
    };
    LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new(len.next_power_of_two().max(FIRST_CAPACITY) as u32))
        .with_n_seq_max(SEQUENCES as u32)
        .with_kv_unified(true)
        .with_n_batch(BATCH as u32)
        .with_n_threads(threads as i32)
        .with_n_threads_batch(threads as i32)
}

/// Gives how many tokens the context still has of the sequence. A new context has none, and nor has
/// a recurrent model, which cannot forget only its last.
fn cut_back(context: &mut LlamaContext<'_>, feed: &Feed<'_>) -> Result<usize, ModelError> {
    let sequence = Some(feed.sequence as u32);
    if !context.clear_kv_cache_seq(sequence, Some(feed.keep as u32), None)? {
        context.clear_kv_cache_seq(sequence, None, None)?;
    }
    Ok((context.kv_cache_seq_pos_max(feed.sequence as i32) + 1) as usize)
}

fn decode(context: &mut LlamaContext<'_>, slots: &[Slot]) -> Result<Vec<Vec<f32>>, ModelError> {
    let (mut batch, mut rows) = (LlamaBatch::new(BATCH, 1), Vec::new());
    for slots in slots.chunks(BATCH) {
        batch.clear();
        for &Slot { sequence, position, token, is_wanted } in slots {
            batch.add(LlamaToken(token as i32), position as i32, &[sequence as i32], is_wanted)?;
        }
        context.decode(&mut batch)?;
        let wanted = (0..).zip(slots).filter(|(_, slot)| slot.is_wanted);
        rows.extend(wanted.map(|(nth, _)| context.get_logits_ith(nth).to_vec()));
    }
    Ok(rows)
}
