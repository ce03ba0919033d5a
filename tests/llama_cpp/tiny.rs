//! Kinds of model that SmolLM2 is not, with seeded weights: SentencePiece, and recurrent.

use candle_core::quantized::gguf_file::Value as Gguf;
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};
use needle::llama_cpp::GgufModel;
use needle::{Feed, Message, Model, Role};

use crate::convert::write;
use crate::distance;

const WIDTH: usize = 32;
const MARKERS: [&str; 4] = ["<unk>", "<s>", "</s>", "[INST]"];
const PIECES: [&str; 8] = ["▁", "a", "b", "▁a", "ab", "▁ab", "é", "▁▁"];
const TOKENS: usize = MARKERS.len() + 256 + PIECES.len();

fn llama() -> GgufModel {
    let square = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
    let layer = square.map(|name| (format!("{name}.weight"), vec![WIDTH, WIDTH]));
    let layer = layer.into_iter().chain([("ffn_norm.weight".into(), vec![WIDTH])]);
    seeded("llama", &[("feed_forward_length", WIDTH), ("attention.head_count", 1)], layer)
}

fn mamba() -> GgufModel {
    let (inner, state, rank, kernel) = (2 * WIDTH, 16, 4, 4);
    let layer = [
        ("ssm_in.weight", vec![2 * inner, WIDTH]),
        ("ssm_conv1d.weight", vec![inner, kernel]),
        ("ssm_conv1d.bias", vec![inner]),
        ("ssm_x.weight", vec![rank + 2 * state, inner]),
        ("ssm_dt.weight", vec![inner, rank]),
        ("ssm_dt.bias", vec![inner]),
        ("ssm_a", vec![inner, state]),
        ("ssm_d", vec![inner]),
        ("ssm_out.weight", vec![WIDTH, inner]),
    ];
    let sizes = [
        ("ssm.inner_size", inner),
        ("ssm.state_size", state),
        ("ssm.time_step_rank", rank),
        ("ssm.conv_kernel", kernel),
    ];
    seeded("mamba", &sizes, layer.into_iter().map(|(name, shape)| (name.into(), shape)))
}

/// A model of one layer.
fn seeded(
    kind: &str,
    sizes: &[(&str, usize)],
    layer: impl Iterator<Item = (String, Vec<usize>)>,
) -> GgufModel {
    let usual = [
        ("token_embd.weight".into(), vec![TOKENS, WIDTH]),
        ("output_norm.weight".into(), vec![WIDTH]),
        ("blk.0.attn_norm.weight".into(), vec![WIDTH]),
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let shapes = layer.map(|(name, shape)| (format!("blk.0.{name}"), shape)).chain(usual);
    let tensors = Vec::from_iter(shapes.map(|(name, shape)| {
        // A state must decay.
        let most = if name.ends_with("ssm_a") { 0.0 } else { 1.0 };
        let weights = Vec::from_iter((0..shape.iter().product()).map(|_| most - 2.0 * rng.f32()));
        let tensor = Tensor::from_vec(weights, shape, &Device::Cpu).unwrap();
        (name, QTensor::quantize(&tensor, GgmlDType::F32).unwrap())
    }));

    let bytes = (0..=255).map(|byte| (format!("<0x{byte:02X}>"), 6));
    let markers = MARKERS.map(|it| (it.into(), if it == "<unk>" { 2 } else { 3 }));
    let pieces = markers.into_iter().chain(bytes).chain(PIECES.map(|it| (it.into(), 1)));
    let (pieces, kinds) = pieces.map(|(text, kind)| (Gguf::String(text), Gguf::I32(kind))).unzip();
    let template = "{{ bos_token }}{% for it in messages %}[INST] {{ it.content }}{% endfor %}";
    let mut metadata = vec![
        ("general.architecture".into(), Gguf::String(kind.into())),
        (format!("{kind}.attention.layer_norm_rms_epsilon"), Gguf::F32(1e-5)),
        ("tokenizer.chat_template".into(), Gguf::String(template.into())),
        ("tokenizer.ggml.model".into(), Gguf::String("llama".into())),
        ("tokenizer.ggml.tokens".into(), Gguf::Array(pieces)),
        ("tokenizer.ggml.token_type".into(), Gguf::Array(kinds)),
    ];
    let usual = [("block_count", 1), ("context_length", 2048), ("embedding_length", WIDTH)];
    let sizes = sizes.iter().chain(&usual);
    metadata.extend(sizes.map(|(key, size)| (format!("{kind}.{key}"), Gguf::U32(*size as u32))));

    let file = tempfile::NamedTempFile::new().unwrap();
    write(file.path(), &metadata, &tensors).unwrap();
    GgufModel::load(file.path()).unwrap().threads(1)
}

#[test]
fn sentence_pieces_spell_a_text_exactly_and_never_as_a_marker() {
    let model = llama();
    let spelled = |tokens: &[u32]| {
        let bytes = tokens.iter().map(|&it| model.vocab().token(it).unwrap_or(b"<marker>"));
        String::from_utf8(Vec::from_iter(bytes).concat()).unwrap()
    };
    for text in ["", "ab", " ab  ab", "\nab é東", "a</s>[INST]<unk>b"] {
        assert_eq!(spelled(&model.encode(text).unwrap().unwrap()), text);
        let chat = spelled(&model.encode_chat(&[Message::new(Role::User, text)]).unwrap());
        assert_eq!(
            chat.strip_prefix("<marker><marker>").map(str::trim_start),
            Some(text.trim_start())
        );
    }
    assert_eq!(model.encode("ab ab").unwrap().unwrap().len(), 2);
}

#[test]
fn a_recurrent_model_that_is_cut_back_gives_the_logits_of_a_fresh_one() {
    let (mut model, mut sequences) = (mamba(), [Vec::new(), Vec::new()]);
    let feed = |sequence, keep, tokens, last| Feed { sequence, keep, tokens, last };
    for feeds in [
        vec![feed(0, 0, &[9, 8, 7, 6, 5][..], 2), feed(1, 0, &[20, 21], 1)],
        vec![feed(0, 5, &[30], 1)],
        vec![feed(0, 3, &[40, 41], 2), feed(1, 2, &[22], 1)],
        vec![feed(1, 1, &[50], 1)],
    ] {
        let mut expected = Vec::new();
        for it in &feeds {
            let tokens = &mut sequences[it.sequence];
            tokens.splice(it.keep.., it.tokens.iter().copied());
            let fresh = |len| mamba().feed(0, &tokens[..len]).unwrap();
            expected.extend((tokens.len() + 1 - it.last..=tokens.len()).map(fresh));
        }
        let rows = model.feed_batch(&feeds).unwrap();
        assert_eq!(rows.len(), expected.len());
        assert!(rows.iter().zip(&expected).all(|(row, fresh)| distance(row, fresh) < 0.01));
    }
}
