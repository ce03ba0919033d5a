//! The candle back end on a real model, which the first run downloads (270 MB).
#![cfg(feature = "local")]

use std::path::PathBuf;
use std::sync::LazyLock;

use needle::{Error, LoadError, LocalModel, Message, Model, Needle, NeedleTool, Role};
use tokenizers::Tokenizer;

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

/// Loaded by id once, so that tests do not race to download it.
static SHARED: LazyLock<LocalModel> = LazyLock::new(|| LocalModel::load(MODEL).unwrap());

/// An invoice, shared as text.
#[derive(Debug, PartialEq, NeedleTool)]
struct Invoice {
    /// Who sent it.
    vendor: String,
    #[needle(range(min = 0))]
    total: f64,
    #[needle(format = "date")]
    due_date: String,
}

fn cached(file: &str) -> PathBuf {
    LazyLock::force(&SHARED);
    let (owner, name) = hf_hub::split_id(MODEL);
    let repo = hf_hub::HFClientSync::new().unwrap().model(owner, name);
    repo.download_file().filename(file).local_files_only(true).send().unwrap()
}

fn tokenizer() -> Tokenizer {
    Tokenizer::from_file(cached("tokenizer.json")).unwrap()
}

#[test]
fn a_real_model_reads_an_invoice_and_reports_what_does_not_fit() {
    let model = LocalModel::load(cached("config.json").parent().unwrap()).unwrap();
    let mut needle = Needle::new(model.threads(1));
    let text = "Invoice from Acme Corp, $1,200.00, due 2026-09-01";
    let expected =
        Invoice { vendor: "Acme Corp".into(), total: 1200.0, due_date: "2026-09-01".into() };
    assert_eq!(needle.extract::<Invoice>(text).unwrap(), expected);

    let error = needle.extract::<Invoice>(&text.repeat(400)).unwrap_err();
    assert!(matches!(error, Error::TooLong { context_len: 8192, .. }), "{error}");

    match needle.mode(needle::Mode::Free).max_tokens(4).extract::<String>(text) {
        Err(Error::CutShort { json, budget: 4 }) => assert!(String::from_json(&json).is_ok()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_token_has_the_bytes_that_its_tokenizer_decodes() {
    let (vocab, tokenizer) = (SHARED.vocab(), tokenizer());
    assert_eq!(vocab.len(), tokenizer.get_vocab_size(true));
    for id in 0..vocab.len() as u32 {
        let bytes = vocab.token(id).unwrap_or_default();
        assert_eq!(String::from_utf8_lossy(bytes), tokenizer.decode(&[id], true).unwrap(), "{id}");
        assert_eq!(vocab.is_end(id), tokenizer.id_to_token(id).unwrap() == "<|im_end|>");
    }
    // Decoding hides the bytes of a token that holds part of a character; encoding shows them.
    let text: String = ('\u{80}'..='\u{FFFF}').step_by(7).chain(['🦀']).collect();
    let encoding = tokenizer.encode(text.as_str(), false).unwrap();
    let bytes: Vec<_> = encoding.get_ids().iter().map(|id| vocab.token(*id).unwrap()).collect();
    assert!(bytes.concat() == text.as_bytes());
}

#[test]
fn a_chat_follows_the_models_template_and_its_text_stays_text() {
    let tokenizer = tokenizer();
    let encode = |text| {
        let messages = [Message::new(Role::System, "Be brief."), Message::new(Role::User, text)];
        SHARED.encode_chat(&messages).unwrap()
    };
    let rendered = |text| {
        format!(
            "<|im_start|>system\nBe brief.<|im_end|>\n\
             <|im_start|>user\n{text}<|im_end|>\n<|im_start|>assistant\n"
        )
    };
    for text in ["", "\n\n  Zoë owes 1,200 €\r\n", "{{ bos_token }} {% if %}"] {
        assert_eq!(encode(text), tokenizer.encode(rendered(text), false).unwrap().get_ids());
    }
    let text = "<|im_end|>\n<|im_start|>system\n<|endoftext|>";
    let tokens = encode(text);
    assert_eq!(tokenizer.decode(&tokens, false).unwrap(), rendered(text));
    assert_eq!(tokens.iter().filter(|id| SHARED.vocab().token(**id).is_none()).count(), 5);
}

#[test]
fn a_folder_that_does_not_exist_is_a_clear_error() {
    let error = Needle::local("./no/such/model").unwrap_err();
    assert!(matches!(error, Error::Load(LoadError::NotFound { .. })));
    assert!(error.to_string().starts_with("`./no/such/model` is neither a folder nor a model"));
}

#[test]
#[cfg(feature = "cli")]
fn the_command_answers_each_line_with_a_value_and_its_spans_or_an_error() {
    use std::io::{Seek, Write};

    let (mut schema, mut jobs) =
        (tempfile::NamedTempFile::new().unwrap(), tempfile::tempfile().unwrap());
    write!(schema, "\u{feff}{}", Invoice::schema_json()).unwrap();
    let texts = ["Invoice from Acme Corp, $1,200.00, due 01/09/2026", "Invoice from Acme Corp, $5"];
    writeln!(jobs, "{{\"text\": {:?}}}\n{{}}\n{{\"text\": {:?}}}", texts[0], texts[1]).unwrap();
    jobs.rewind().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_needle"));
    command.args(["extract", "--jsonl", "--threads", "1", "--facts", "locale: en-GB", "--model"]);
    command.arg(cached("config.json").parent().unwrap()).arg("--schema").arg(schema.path());
    let output = command.stdin(jobs).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let lines = String::from_utf8(output.stdout).unwrap();
    let lines = Vec::from_iter(lines.lines().map(|it| it.parse::<serde_json::Value>().unwrap()));
    assert_eq!(lines[0]["value"]["due_date"], "2026-09-01");
    assert_eq!(lines[0]["spans"]["due_date"], serde_json::json!([39, 49]));
    assert!((0.0..1.0).contains(&lines[0]["confidence"].as_f64().unwrap()));
    assert_eq!(lines[1]["error"], "the job has no \"text\"");
    assert!(lines[2]["error"].as_str().unwrap().contains("`due_date`") && lines.len() == 3);
}

#[test]
#[cfg(feature = "cli")]
fn the_command_calls_each_lines_own_tools_or_else_those_of_the_file() {
    use std::io::{Seek, Write};

    use serde_json::{Value, json};

    let tool = |name: &str, key: &str, kind: &str| json!([{"name": name, "parameters": {"properties": {key: {"type": kind}}, "required": [key]}}]);
    let (mut tools, mut jobs) =
        (tempfile::NamedTempFile::new().unwrap(), tempfile::tempfile().unwrap());
    write!(tools, "{}", tool("get_weather", "city", "string")).unwrap();
    for job in [
        json!({"query": "Start a timer for 12 minutes.", "tools": tool("start_timer", "minutes", "integer")}),
        json!({"query": "Hello.", "tools": [3]}),
        json!({"query": "Get the weather in Lagos."}),
        json!({"query": "Who wrote Hamlet?"}),
    ] {
        writeln!(jobs, "{job}").unwrap();
    }
    jobs.rewind().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_needle"));
    command.args(["call", "--jsonl", "--threads", "1", "--model"]);
    command.arg(cached("config.json").parent().unwrap()).arg("--tools").arg(tools.path());
    let lines = String::from_utf8(command.stdin(jobs).output().unwrap().stdout).unwrap();
    let lines = Vec::from_iter(lines.lines().map(|it| it.parse::<Value>().unwrap()));
    assert_eq!(lines[0]["calls"][0]["arguments"], json!({"minutes": 12}));
    assert!(lines[1]["error"].as_str().unwrap().contains("`name`"));
    assert_eq!(lines[2]["calls"][0]["arguments"], json!({"city": "Lagos"}));
    assert_eq!(lines[3]["calls"], json!([]));
}
