//! Writes SmolLM2 as a GGUF, so that llama.cpp and candle can be held against each other.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;

use candle_core::quantized::gguf_file::{self, Value as Gguf};
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{DType, Device, Result, safetensors};
use serde_json::Value;

/// This token is stored as one that a user added, which llama.cpp finds in any text.
pub const ADDED: &str = "<repo_name>";

const NAMES: [(&str, &str); 12] = [
    ("model.embed_tokens", "token_embd"),
    ("model.norm", "output_norm"),
    ("model.layers", "blk"),
    ("input_layernorm", "attn_norm"),
    ("post_attention_layernorm", "ffn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

pub fn convert(folder: &Path, to: &Path) -> Result<()> {
    let mut tensors = Vec::new();
    for (name, tensor) in safetensors::load(folder.join("model.safetensors"), &Device::Cpu)? {
        let name = NAMES.iter().fold(name, |name, (from, to)| name.replace(from, to));
        let mut tensor = tensor.to_dtype(DType::F32)?;
        if name.contains("attn_q") || name.contains("attn_k") {
            // llama.cpp rotates neighbours, where the checkpoint pairs the halves of a head.
            let halves = tensor.reshape(((), 2, 32, tensor.dim(1)?))?;
            tensor = halves.transpose(1, 2)?.reshape(tensor.shape())?;
        }
        let kind = if tensor.rank() == 2 { GgmlDType::Q8_0 } else { GgmlDType::F32 };
        tensors.push((name, QTensor::quantize(&tensor, kind)?));
    }
    write(to, &metadata(folder), &tensors)
}

pub fn write(
    to: &Path,
    metadata: &[(impl AsRef<str>, Gguf)],
    tensors: &[(String, QTensor)],
) -> Result<()> {
    gguf_file::write(
        &mut BufWriter::new(File::create(to)?),
        &Vec::from_iter(metadata.iter().map(|(key, value)| (key.as_ref(), value))),
        &Vec::from_iter(tensors.iter().map(|(name, tensor)| (name.as_str(), tensor))),
    )
}

fn metadata(folder: &Path) -> Vec<(&'static str, Gguf)> {
    let read = |name| fs::read_to_string(folder.join(name)).unwrap().parse::<Value>().unwrap();
    let (config, tokenizer) = (read("config.json"), read("tokenizer.json"));
    let count = |key: &str| Gguf::U32(config[key].as_u64().unwrap() as u32);
    let float = |key: &str| Gguf::F32(config[key].as_f64().unwrap() as f32);
    let text = |text: &str| Gguf::String(text.into());

    let mut tokens = Vec::from_iter(tokenizer["model"]["vocab"].as_object().unwrap());
    tokens.sort_by_key(|(_, id)| id.as_u64());
    let added = tokenizer["added_tokens"].as_array().unwrap();
    let kinds = tokens.iter().map(|(token, id)| match added.iter().any(|it| it["id"] == **id) {
        true if *token == ADDED => Gguf::I32(4),
        true => Gguf::I32(3),
        false => Gguf::I32(1),
    });
    let merges = tokenizer["model"]["merges"].as_array().unwrap().iter();
    let template = read("tokenizer_config.json")["chat_template"].clone();
    vec![
        ("general.architecture", text("llama")),
        ("llama.block_count", count("num_hidden_layers")),
        ("llama.context_length", count("max_position_embeddings")),
        ("llama.embedding_length", count("hidden_size")),
        ("llama.feed_forward_length", count("intermediate_size")),
        ("llama.attention.head_count", count("num_attention_heads")),
        ("llama.attention.head_count_kv", count("num_key_value_heads")),
        ("llama.attention.layer_norm_rms_epsilon", float("rms_norm_eps")),
        ("llama.rope.freq_base", float("rope_theta")),
        ("tokenizer.chat_template", text(template.as_str().unwrap())),
        ("tokenizer.ggml.model", text("gpt2")),
        ("tokenizer.ggml.pre", text("smollm")),
        ("tokenizer.ggml.bos_token_id", count("bos_token_id")),
        ("tokenizer.ggml.eos_token_id", count("eos_token_id")),
        ("tokenizer.ggml.add_bos_token", Gguf::Bool(false)),
        ("tokenizer.ggml.tokens", Gguf::Array(tokens.iter().map(|it| text(it.0)).collect())),
        ("tokenizer.ggml.token_type", Gguf::Array(kinds.collect())),
        (
            "tokenizer.ggml.merges",
            Gguf::Array(merges.map(|it| text(it.as_str().unwrap())).collect()),
        ),
    ]
}
