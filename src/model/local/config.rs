//! A model's `config.json`. A setting that would change the forward pass is either implemented or
//! refused by name, because ignoring one gives wrong logits and no error.

use std::f32::consts::TAU;
use std::num::NonZeroU32;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{CONFIG, LoadError, read_json};

/// The architectures that the forward pass implements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Llama,
    /// Llama with biases on queries, keys and values. Qwen2.5 is one too.
    Qwen2,
    /// Llama with a norm on each head's query and key.
    Qwen3,
}

pub struct Config {
    pub family: Family,
    pub vocab: usize,
    pub context_len: usize,
    pub layers: usize,
    pub hidden: usize,
    pub intermediate: usize,
    pub heads: usize,
    pub kv_heads: usize,
    pub head_dim: usize,
    pub norm_eps: f64,
    pub tied_embeddings: bool,
    rope_theta: f32,
    rope_scaling: RopeScaling,
}

#[derive(Deserialize)]
struct File {
    vocab_size: NonZeroU32,
    max_position_embeddings: NonZeroU32,
    num_hidden_layers: NonZeroU32,
    hidden_size: NonZeroU32,
    intermediate_size: NonZeroU32,
    num_attention_heads: NonZeroU32,
    num_key_value_heads: Option<NonZeroU32>,
    head_dim: Option<NonZeroU32>,
    rms_norm_eps: Option<f64>,
    rope_theta: Option<f32>,
    #[serde(default)]
    tie_word_embeddings: bool,
}

enum RopeScaling {
    None,
    Linear(Linear),
    Llama3(Llama3),
}

#[derive(Deserialize)]
struct Linear {
    factor: f32,
}

#[derive(Deserialize)]
struct Llama3 {
    factor: f32,
    low_freq_factor: f32,
    high_freq_factor: f32,
    original_max_position_embeddings: f32,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Config, LoadError> {
        let path = folder.join(CONFIG);
        let damaged = |error| LoadError::damaged(&path, error);
        let json: Value = read_json(&path)?;
        let family = match json["model_type"].as_str() {
            Some("llama") => Family::Llama,
            Some("qwen2") => Family::Qwen2,
            Some("qwen3") => Family::Qwen3,
            _ => {
                let what = format!("the architecture {}", json["model_type"]);
                return Err(LoadError::unsupported(&path, what));
            }
        };
        if let Some(what) = unsupported_setting(&json, family) {
            return Err(LoadError::unsupported(&path, what));
        }
        let file = File::deserialize(&json).map_err(damaged)?;

        // The rotary settings have had two homes, and their kind two names.
        let rope = either(&json["rope_scaling"], &json["rope_parameters"]);
        let kind = either(&rope["rope_type"], &rope["type"]);
        let rope_scaling = match kind.as_str() {
            None if rope.get("factor").is_none() => RopeScaling::None,
            Some("default") => RopeScaling::None,
            Some("linear") => RopeScaling::Linear(Linear::deserialize(rope).map_err(damaged)?),
            Some("llama3") => RopeScaling::Llama3(Llama3::deserialize(rope).map_err(damaged)?),
            _ => return Err(LoadError::unsupported(&path, format!("the rope scaling {kind}"))),
        };
        let rope_theta = rope["rope_theta"].as_f64().map(|theta| theta as f32).or(file.rope_theta);

        let size = |size: NonZeroU32| size.get() as usize;
        let (hidden, heads) = (size(file.hidden_size), size(file.num_attention_heads));
        let kv_heads = file.num_key_value_heads.map_or(heads, size);
        let usual_head_dim = if family == Family::Qwen3 { 128 } else { hidden / heads };
        let head_dim = file.head_dim.map_or(usual_head_dim, size);
        if heads % kv_heads != 0 || head_dim == 0 || head_dim % 2 != 0 {
            let reason = format!("{heads} heads of size {head_dim} cannot share {kv_heads} keys");
            return Err(LoadError::damaged(&path, reason));
        }
        Ok(Config {
            family,
            vocab: size(file.vocab_size),
            context_len: size(file.max_position_embeddings),
            layers: size(file.num_hidden_layers),
            hidden,
            intermediate: size(file.intermediate_size),
            heads,
            kv_heads,
            head_dim,
            norm_eps: file.rms_norm_eps.unwrap_or(1e-6),
            tied_embeddings: file.tie_word_embeddings,
            rope_theta: rope_theta.unwrap_or(10_000.0),
            rope_scaling,
        })
    }

    /// How far each pair of a head's dimensions turns from one position to the next, in radians.
    pub fn rope_frequencies(&self) -> Vec<f32> {
        let pairs = self.head_dim / 2;
        let plain = (0..pairs).map(|pair| self.rope_theta.powf(-(pair as f32) / pairs as f32));
        plain.map(|frequency| self.rope_scaling.apply(frequency)).collect()
    }
}

impl RopeScaling {
    fn apply(&self, frequency: f32) -> f32 {
        match self {
            RopeScaling::None => frequency,
            RopeScaling::Linear(linear) => frequency / linear.factor,
            // Slow waves are stretched, fast ones kept, and those in between blended.
            RopeScaling::Llama3(bands) => {
                let turns = bands.original_max_position_embeddings * frequency / TAU;
                let (low, high) = (bands.low_freq_factor, bands.high_freq_factor);
                let kept = ((turns - low) / (high - low)).clamp(0.0, 1.0);
                frequency * (kept + (1.0 - kept) / bands.factor)
            }
        }
    }
}

fn unsupported_setting(json: &Value, family: Family) -> Option<String> {
    // Qwen's configs give a window's size even when they use none.
    let unused_window = ("/use_sliding_window", json!(false));
    let (class, window) = match family {
        Family::Llama => ("LlamaForCausalLM", ("/sliding_window", Value::Null)),
        Family::Qwen2 => ("Qwen2ForCausalLM", unused_window),
        Family::Qwen3 => ("Qwen3ForCausalLM", unused_window),
    };
    let mut layers = json["layer_types"].as_array().into_iter().flatten();
    if let Some(kind) = layers.find(|&kind| kind != "full_attention") {
        return Some(format!("a layer of the type {kind}"));
    }
    let implemented = [
        ("/architectures/0", json!(class)),
        ("/hidden_act", json!("silu")),
        ("/attention_bias", json!(false)),
        ("/mlp_bias", json!(false)),
        ("/rope_interleaved", json!(false)),
        ("/partial_rotary_factor", json!(1.0)),
        ("/rope_parameters/partial_rotary_factor", json!(1.0)),
        window,
        ("/dual_chunk_attention_config", Value::Null),
        ("/quantization_config", Value::Null),
    ];
    implemented.into_iter().find_map(|(pointer, only)| {
        let found = json.pointer(pointer).filter(|found| !found.is_null() && **found != only)?;
        Some(format!("`{}` set to {found}", &pointer[1..]))
    })
}

fn either<'a>(first: &'a Value, second: &'a Value) -> &'a Value {
    if first.is_null() { second } else { first }
}
