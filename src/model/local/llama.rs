//! The forward pass of Llama and Qwen, over the tokens of one sequence or several.

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::RmsNorm;
use candle_nn::rotary_emb::rope_thd;

use super::activations::gated;
use super::attention::Cache;
use super::config::Family;
use super::linear::Linear;
use super::{Config, LoadError, Weights};
use crate::model::sequences::{SEQUENCES, Sequences, Slot};
use crate::{Feed, ModelError};

/// Tokens in one pass: few enough for their states to stay in the processor's cache.
const CHUNK: usize = 96;
const EMBEDDING: &str = "model.embed_tokens";
const HEAD: &str = "lm_head";

pub struct Llama {
    config: Config,
    embedding: Tensor,
    layers: Vec<Layer>,
    norm: RmsNorm,
    head: Linear,
    frequencies: Vec<f32>,
    sequences: Sequences,
}

impl Llama {
    pub fn new(config: Config, mut weights: Weights) -> std::result::Result<Llama, LoadError> {
        let table = [config.vocab, config.hidden];
        // As in transformers, a stored `lm_head` wins over `tie_word_embeddings`, and a tied
        // checkpoint may store the shared table under either name.
        let has_both = weights.contains(EMBEDDING) && weights.contains(HEAD);
        let (embedding, head) = if config.tied_embeddings && !has_both {
            let name = if weights.contains(HEAD) { HEAD } else { EMBEDDING };
            weights.take(name, &table, |table| Ok((table.clone(), Linear::new(table)?)))?
        } else {
            let embedding = weights.take(EMBEDDING, &table, |table| Ok(table.clone()))?;
            (embedding, weights.take(HEAD, &table, Linear::new)?)
        };
        let mut layers = Vec::new();
        for index in 0..config.layers {
            layers.push(Layer::new(&config, index, &mut weights)?);
        }
        let norm = weights.take("model.norm", &[config.hidden], |weight| norm(weight, &config))?;
        weights.finish()?;
        let frequencies = config.rope_frequencies();
        let sequences = Sequences::new(config.vocab, config.context_len);
        Ok(Llama { config, embedding, layers, norm, head, frequencies, sequences })
    }

    pub fn context_len(&self) -> usize {
        self.config.context_len
    }

    /// As [`Model::feed_batch`](crate::Model::feed_batch).
    pub fn feed(&mut self, feeds: &[Feed<'_>]) -> std::result::Result<Vec<Vec<f32>>, ModelError> {
        self.sequences.feed(feeds)?;
        let slots = Vec::from_iter(feeds.iter().flat_map(|it| self.sequences.slots(it, it.keep)));
        let mut logits = Vec::new();
        for slots in slots.chunks(CHUNK) {
            let positions = Positions::new(slots, &self.frequencies)?;
            let ids = Tensor::from_iter(slots.iter().map(|slot| slot.token), &Device::Cpu)?;
            let mut state = self.embedding.embedding(&ids)?.to_dtype(DType::F32)?;
            for layer in &mut self.layers {
                state = layer.forward(&state, &positions, &self.config)?;
            }
            let wanted = (0u32..).zip(slots).filter(|(_, slot)| slot.is_wanted).map(|it| it.0);
            let wanted = Tensor::from_iter(wanted, &Device::Cpu)?;
            if wanted.elem_count() > 0 {
                let state = self.norm.forward(&state.index_select(&wanted, 0)?)?;
                logits.extend(self.head.forward(&state)?.to_vec2()?);
            }
        }
        Ok(logits)
    }
}

fn norm(weight: &Tensor, config: &Config) -> Result<RmsNorm> {
    Ok(RmsNorm::new(weight.to_dtype(DType::F32)?, config.norm_eps))
}

/// Where a chunk's tokens stand, in the forms that every layer needs.
struct Positions<'a> {
    slots: &'a [Slot],
    cos: Tensor,
    sin: Tensor,
}

impl<'a> Positions<'a> {
    fn new(slots: &'a [Slot], frequencies: &[f32]) -> Result<Positions<'a>> {
        let turn = |slot: &'a Slot| frequencies.iter().map(|it| slot.position as f32 * it);
        let angles = Tensor::from_iter(slots.iter().flat_map(turn), &Device::Cpu)?;
        let angles = angles.reshape((slots.len(), ()))?;
        Ok(Positions { slots, cos: angles.cos()?, sin: angles.sin()? })
    }

    fn rotate(&self, heads: &Tensor) -> Result<Tensor> {
        rope_thd(&heads.unsqueeze(0)?, &self.cos, &self.sin)?.squeeze(0)
    }
}

/// Makes the queries, the keys or the values. The families differ only here.
struct Projection {
    linear: Linear,
    bias: Option<Tensor>,
    head_norm: Option<RmsNorm>,
}

impl Projection {
    /// `name` ends in `q`, `k` or `v`.
    fn new(
        config: &Config,
        name: &str,
        heads: usize,
        weights: &mut Weights,
    ) -> std::result::Result<Projection, LoadError> {
        let (module, outputs) = (format!("{name}_proj"), heads * config.head_dim);
        let linear = weights.take(&module, &[outputs, config.hidden], Linear::new)?;
        let bias = (config.family == Family::Qwen2).then(|| weights.take_bias(&module, outputs));
        let head_norm = (config.family == Family::Qwen3 && !name.ends_with('v')).then(|| {
            weights.take(&format!("{name}_norm"), &[config.head_dim], |weight| norm(weight, config))
        });
        Ok(Projection { linear, bias: bias.transpose()?, head_norm: head_norm.transpose()? })
    }

    /// From `[tokens, hidden]` to `[tokens, heads, head_dim]`.
    fn by_head(&self, state: &Tensor, head_dim: usize) -> Result<Tensor> {
        let mut rows = self.linear.forward(state)?;
        if let Some(bias) = &self.bias {
            rows = rows.broadcast_add(bias)?;
        }
        let heads = rows.reshape((state.dim(0)?, (), head_dim))?;
        self.head_norm.as_ref().forward(&heads)
    }
}

struct Layer {
    attention_norm: RmsNorm,
    query: Projection,
    key: Projection,
    value: Projection,
    output: Linear,
    mlp_norm: RmsNorm,
    gate: Linear,
    up: Linear,
    down: Linear,
    caches: [Cache; SEQUENCES],
}

impl Layer {
    fn new(
        config: &Config,
        index: usize,
        weights: &mut Weights,
    ) -> std::result::Result<Layer, LoadError> {
        let Config { hidden, intermediate, heads, kv_heads, head_dim, .. } = *config;
        let path = |name| format!("model.layers.{index}.{name}");
        let mut norm = |name| weights.take(&path(name), &[hidden], |weight| norm(weight, config));
        let (attention_norm, mlp_norm) =
            (norm("input_layernorm")?, norm("post_attention_layernorm")?);
        let mut project = |name, heads| Projection::new(config, &path(name), heads, weights);
        let query = project("self_attn.q", heads)?;
        let (key, value) = (project("self_attn.k", kv_heads)?, project("self_attn.v", kv_heads)?);
        let mut linear = |name, shape: [usize; 2]| weights.take(&path(name), &shape, Linear::new);
        Ok(Layer {
            attention_norm,
            query,
            key,
            value,
            output: linear("self_attn.o_proj", [hidden, heads * head_dim])?,
            mlp_norm,
            gate: linear("mlp.gate_proj", [intermediate, hidden])?,
            up: linear("mlp.up_proj", [intermediate, hidden])?,
            down: linear("mlp.down_proj", [hidden, intermediate])?,
            caches: Default::default(),
        })
    }

    /// `state` is `[tokens, hidden]`, and so is the result.
    fn forward(&mut self, state: &Tensor, at: &Positions<'_>, config: &Config) -> Result<Tensor> {
        let state = (state + self.attend(&self.attention_norm.forward(state)?, at, config)?)?;
        let normed = self.mlp_norm.forward(&state)?;
        let gated = gated(&self.gate.forward(&normed)?, &self.up.forward(&normed)?)?;
        state + self.down.forward(&gated)?
    }

    fn attend(&mut self, state: &Tensor, at: &Positions<'_>, config: &Config) -> Result<Tensor> {
        let by_head = |projection: &Projection| projection.by_head(state, config.head_dim);
        let queries = at.rotate(&by_head(&self.query)?)?;
        let (keys, values) = (at.rotate(&by_head(&self.key)?)?, by_head(&self.value)?);
        let (mut mixed, mut first) = (Vec::new(), 0);
        for own in at.slots.chunk_by(|left, right| left.sequence == right.sequence) {
            let part = |all: &Tensor| all.narrow(0, first, own.len());
            let (cache, start) = (&mut self.caches[own[0].sequence], own[0].position);
            mixed.push(cache.attend(start, &part(&queries)?, &part(&keys)?, &part(&values)?)?);
            first += own.len();
        }
        self.output.forward(&Tensor::cat(&mixed, 0)?)
    }
}
