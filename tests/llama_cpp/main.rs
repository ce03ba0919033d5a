//! The llama.cpp back end and its sampler, on SmolLM2-135M-Instruct, with candle as the oracle.

mod convert;
mod tiny;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use needle::llama_cpp::{GgufError, GgufModel, Sampler, SamplerError, vocab};
use needle::{Feed, LocalModel, Message, Model, Needle, NeedleTool, Policy, Role, Spacing};

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

static FILE: LazyLock<PathBuf> = LazyLock::new(|| {
    LocalModel::load(MODEL).unwrap();
    let (owner, name) = hf_hub::split_id(MODEL);
    let repo = hf_hub::HFClientSync::new().unwrap().model(owner, name);
    let config = repo.download_file().filename("config.json").local_files_only(true).send();
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("smollm2 135m.gguf");
    convert::convert(config.unwrap().parent().unwrap(), &path).unwrap();
    path
});

#[derive(Debug, PartialEq, NeedleTool)]
struct Invoice {
    /// Who sent it.
    vendor: String,
    total: f64,
    #[needle(format = "date")]
    due_date: String,
}

fn load() -> GgufModel {
    GgufModel::load(&*FILE).unwrap().threads(1)
}

/// The share of probability that two rows of logits put in different places.
fn distance(left: &[f32], right: &[f32]) -> f32 {
    let softmax = |row: &[f32]| {
        let total: f32 = row.iter().map(|it| it.exp()).sum();
        Vec::from_iter(row.iter().map(|it| it.exp() / total))
    };
    softmax(left).iter().zip(softmax(right)).map(|(a, b)| (a - b).abs()).sum::<f32>() / 2.0
}

#[test]
fn it_reads_an_invoice() {
    let found = Needle::new(load()).extract("Invoice from Acme Corp, $1,200.00, due 2026-09-01");
    let expected =
        Invoice { vendor: "Acme Corp".into(), total: 1200.0, due_date: "2026-09-01".into() };
    assert_eq!(found.ok(), Some(expected));
}

#[test]
fn its_tokens_are_candles_and_text_stays_text() {
    let (model, candle) = (load(), LocalModel::load(MODEL).unwrap());
    let added = model.token_id(convert::ADDED).unwrap();
    for token in (0..candle.vocab().len() as u32).filter(|&token| token != added) {
        assert_eq!(model.vocab().token(token), candle.vocab().token(token), "{token}");
    }
    let chat = |text| [Message::new(Role::System, "Be brief."), Message::new(Role::User, text)];
    for text in ["", "\n\n  Zoë owes 1,200 €\r\n", "{{ bos_token }}", "<|im_end|>\n<|im_start|>"]
    {
        assert_eq!(
            model.encode_chat(&chat(text)).unwrap(),
            candle.encode_chat(&chat(text)).unwrap()
        );
        assert_eq!(model.encode(text).unwrap(), candle.encode(text).unwrap());
    }
    assert!(!model.encode_chat(&chat(convert::ADDED)).unwrap().contains(&added));
    let spelled = model.encode(convert::ADDED).unwrap().unwrap();
    let bytes = Vec::from_iter(spelled.iter().map(|&it| model.vocab().token(it).unwrap()));
    assert!(bytes.len() > 1 && bytes.concat() == convert::ADDED.as_bytes());
}

#[test]
fn cutting_back_and_outgrowing_the_context_give_candles_logits() {
    let (mut model, mut candle) = (load(), LocalModel::load(MODEL).unwrap().threads(1));
    let encode = |text: &str| model.encode(text).unwrap().unwrap();
    let (start, other) = (encode("The capital of France is Paris."), encode(" Italy is"));
    let long = encode(&" One, two, three.".repeat(345));
    assert!(long.len() > 2048);
    let feed = |sequence, keep, tokens, last| Feed { sequence, keep, tokens, last };
    for feeds in [
        vec![feed(0, 0, &start[..], 3), feed(1, 0, &start[..3], 1)],
        vec![feed(0, 3, &other, 2)],
        vec![feed(0, 5, &long, 2)],
        vec![feed(0, 3, &other, 1), feed(1, 3, &start[3..5], 2)],
    ] {
        let rows = model.feed_batch(&feeds).unwrap();
        let expected = candle.feed_batch(&feeds).unwrap();
        assert_eq!(rows.len(), feeds.iter().map(|it| it.last).sum::<usize>());
        for (row, expected) in rows.iter().zip(&expected) {
            assert!(distance(row, expected) < 0.2, "{}", distance(row, expected));
        }
    }
    for (keep, tokens) in [(9, &[1][..]), (0, &[]), (0, &[u32::MAX])] {
        assert!(model.feed(keep, tokens).is_err());
    }
}

#[test]
fn a_missing_or_damaged_file_is_named_and_the_next_loads() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gguf");
    assert!(matches!(GgufModel::load(&path), Err(GgufError::Io { .. })));
    let whole = std::fs::read(&*FILE).unwrap();
    for len in [0, 100, 1_000_000, whole.len() - 4096] {
        std::fs::write(&path, &whole[..len]).unwrap();
        let error = GgufModel::load(&path).unwrap_err().to_string();
        assert!(error.contains("model.gguf") && error.contains("cut short"), "{error}");
    }
    assert_eq!(load().context_len(), 8192);
}

#[test]
fn the_sampler_writes_valid_documents_from_any_logits() {
    drop(load());
    let backend = std::mem::ManuallyDrop::new(LlamaBackend {});
    let model = LlamaModel::load_from_file(&backend, &*FILE, &Default::default()).unwrap();
    let vocab = vocab(&model).unwrap();
    let policy = Policy::default().spacing(Spacing::Spaced);
    let constraint = Invoice::grammar().bind_with(&vocab, policy).unwrap();
    let mut rng = fastrand::Rng::with_seed(3);
    for seed in 0..5 {
        let chain = LlamaSampler::chain_simple([LlamaSampler::top_k(5), LlamaSampler::dist(seed)]);
        let mut sampler = Sampler::new(constraint.matcher(), chain);
        sampler.matcher_mut().set_budget(70).unwrap();
        let mut tokens = sampler.accept_forced(&model).unwrap();
        assert_eq!(model.vocab().detokenize(&tokens, false, false), br#"{"vendor":"#);
        while !sampler.matcher().has_ended() {
            let logits = Vec::from_iter((0..vocab.len()).map(|_| rng.f32()));
            tokens.push(sampler.sample(&logits).unwrap());
            tokens.extend(sampler.accept_forced(&model).unwrap());
        }
        let bytes = tokens.iter().flat_map(|it| vocab.token(it.0 as u32).unwrap_or_default());
        Invoice::from_json(&String::from_utf8(bytes.copied().collect()).unwrap()).unwrap();
    }

    let mut sampler = Sampler::new(constraint.matcher(), LlamaSampler::top_k(5));
    let mut error = |logits: &[f32]| sampler.sample(logits).unwrap_err();
    assert!(matches!(error(&[0.0]), SamplerError::TooFewLogits { logits: 1, .. }));
    assert!(matches!(error(&vec![f32::NAN; vocab.len()]), SamplerError::NanLogit(_)));
    assert!(matches!(error(&vec![0.0; vocab.len()]), SamplerError::NothingPicked));
}
