//! Fetching from a hub on the loopback interface, which fails on request.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use super::*;

const LLAMA: &str = r#"{"model_type": "llama", "vocab_size": 8, "max_position_embeddings": 8,
    "num_hidden_layers": 1, "hidden_size": 2, "intermediate_size": 2, "num_attention_heads": 1}"#;

/// A hub on the loopback interface, and an empty cache.
struct Hub {
    endpoint: String,
    cache: TempDir,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    files: Vec<(&'static str, &'static str)>,
    /// The status of every answer, whatever was asked.
    status: Option<u16>,
    /// A file, and what goes wrong with it.
    fault: Option<(&'static str, Fault)>,
    requested: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// The connection closes half way through the body.
    BreaksOff,
    /// It stays open half way through the body.
    Stalls,
    /// It stays open with no answer at all.
    IsSilent,
    /// The file is announced, and then an error page comes.
    ErrorPage,
}

impl State {
    /// What is sent, and whether the connection is left open after it.
    fn answer(&mut self, request: &str) -> (String, bool) {
        let name = request.split(' ').nth(1).unwrap().rsplit('/').next().unwrap();
        self.requested.push(name.into());
        let file = self.files.iter().find(|(file, _)| *file == name);
        let (status, body) = file.map_or((404, ""), |(_, body)| (200, body));
        let fault = self.fault.filter(|(file, _)| *file == name).map(|(_, fault)| fault);
        let (status, body, sent) = match fault {
            Some(Fault::IsSilent) => return (String::new(), true),
            _ if request.starts_with("HEAD") => (status, body, 0),
            Some(Fault::ErrorPage) => (403, "no", 2),
            Some(Fault::BreaksOff | Fault::Stalls) => (status, body, body.len() / 2),
            None => (status, body, body.len()),
        };
        let answer = format!(
            "HTTP/1.1 {} -\r\nConnection: close\r\nContent-Length: {}\r\nETag: \"{name}\"\r\n\
             X-Repo-Commit: {}\r\n\r\n{}",
            self.status.unwrap_or(status),
            body.len(),
            "a".repeat(40),
            &body[..sent],
        );
        (answer, fault == Some(Fault::Stalls))
    }
}

impl Hub {
    fn new(config: &'static str) -> Hub {
        let index = r#"{"weight_map": {"x": "1.safetensors", "y": "2.safetensors"}}"#;
        let files = vec![
            (CONFIG, config),
            (TOKENIZER, "{}"),
            (TOKENIZER_CONFIG, "{}"),
            (SHARD_INDEX, index),
            ("1.safetensors", "first"),
            ("2.safetensors", "second"),
        ];
        let state = Arc::new(Mutex::new(State { files, ..State::default() }));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            let mut open = Vec::new();
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let (answer, stays_open) = shared.lock().unwrap().answer(&head[0]);
                stream.write_all(answer.as_bytes()).unwrap();
                open.extend(stays_open.then_some(stream));
            }
        });
        Hub { endpoint, cache: TempDir::new().unwrap(), state }
    }

    fn open_repo(&self, id: &str) -> Result<Repo, LoadError> {
        let client = HFClientBuilder::new().endpoint(&self.endpoint).token("test");
        let client = client.cache_dir(self.cache.path()).retry_max_attempts(1);
        let fault = self.state.lock().unwrap().fault;
        let hangs = matches!(fault, Some((_, Fault::Stalls | Fault::IsSilent)));
        Repo::new(client, id, Duration::from_secs(if hangs { 1 } else { IDLE_TIMEOUT_SECS }))
    }

    fn fetch(&self, id: &str) -> Result<PathBuf, LoadError> {
        // Stands in for reading a model, whose own tests show that damage names its file.
        load_from(&self.open_repo(id)?, |folder| {
            Config::read(folder)?;
            let path = folder.join("2.safetensors");
            let is_whole = std::fs::read(&path).unwrap() == b"second";
            is_whole.then(|| folder.into()).ok_or_else(|| LoadError::damaged(&path, "it is cut"))
        })
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requested)
    }
}

#[test]
fn a_cached_model_needs_no_request() {
    let hub = Hub::new(LLAMA);
    let folder = hub.fetch("owner/model").unwrap();
    assert!(!hub.take_requests().is_empty());
    assert_eq!(hub.fetch("owner/model").unwrap(), folder);
    assert!(hub.take_requests().is_empty());
}

#[test]
fn file_that_a_cached_snapshot_lacks_is_fetched() {
    let hub = Hub::new(LLAMA);
    hub.state.lock().unwrap().files.extend(OPTIONAL_FILES.map(|file| (file, "{}")));
    let snapshot = hub.fetch("owner/model").unwrap();
    for file in OPTIONAL_FILES.into_iter().chain([TOKENIZER, SHARD_INDEX, "1.safetensors"]) {
        std::fs::remove_file(snapshot.join(file)).unwrap();
        hub.take_requests();
        assert_eq!(hub.fetch("owner/model").unwrap(), snapshot);
        assert!(snapshot.join(file).is_file(), "{file}");
        assert_eq!(hub.take_requests(), [file]);
    }
}

#[test]
fn snapshot_without_an_optional_file_loads_while_the_hub_fails() {
    let hub = Hub::new(LLAMA);
    hub.state.lock().unwrap().files.push((CHAT_TEMPLATE, "template"));
    let snapshot = hub.fetch("owner/model").unwrap();
    std::fs::remove_file(snapshot.join(CHAT_TEMPLATE)).unwrap();
    hub.state.lock().unwrap().status = Some(503);
    assert_eq!(hub.fetch("owner/model").unwrap(), snapshot);
}

#[test]
fn offline_lookup_names_the_missing_file_and_makes_no_request() {
    let hub = Hub::new(LLAMA);
    let find_snapshot = || find_offline_snapshot(&hub.open_repo("owner/model")?);
    assert!(matches!(find_snapshot(), Err(LoadError::Offline { file, .. }) if file == CONFIG));
    assert!(hub.take_requests().is_empty());

    let snapshot = hub.fetch("owner/model").unwrap();
    hub.take_requests();
    assert_eq!(find_snapshot().unwrap(), snapshot);
    std::fs::remove_file(snapshot.join("2.safetensors")).unwrap();
    let error = find_snapshot().unwrap_err().to_string();
    assert!(error.contains("2.safetensors") && error.contains("HF_HUB_OFFLINE"), "{error}");
    assert!(hub.take_requests().is_empty());
}

#[test]
fn offline_variables_are_read_as_in_huggingface_hub() {
    for (hub_value, transformers_value, expected) in [
        (None, None, false),
        (Some("1"), None, true),
        (Some("True"), None, true),
        (Some("0"), Some("1"), false),
        (Some(""), Some("yes"), true),
    ] {
        let get_variable = |name: &str| {
            if name == "HF_HUB_OFFLINE" { hub_value } else { transformers_value }.map(String::from)
        };
        assert_eq!(is_offline(get_variable), expected, "{hub_value:?}, {transformers_value:?}");
    }
}

#[test]
fn a_failed_transfer_is_an_error_and_the_next_try_fetches_only_what_is_missing() {
    for (fault, reason) in [
        (Fault::BreaksOff, "body"),
        (Fault::Stalls, "no data came for 2.safetensors in 1s"),
        (Fault::IsSilent, "no data came for 2.safetensors in 1s"),
        (Fault::ErrorPage, "2 bytes came for 2.safetensors, which has 6"),
    ] {
        let hub = Hub::new(LLAMA);
        hub.state.lock().unwrap().fault = Some(("2.safetensors", fault));
        let error = hub.fetch("owner/model").unwrap_err().to_string();
        assert!(error.starts_with("cannot download `owner/model`"), "{error}");
        assert!(error.contains(reason), "{error}");

        hub.state.lock().unwrap().fault = None;
        hub.take_requests();
        hub.fetch("owner/model").unwrap();
        assert!(!hub.take_requests().contains(&"1.safetensors".into()), "{fault:?}");
    }
}

#[test]
fn damaged_files_in_the_cache_are_fetched_again_once_the_hub_answers() {
    let hub = Hub::new(LLAMA);
    let folder = hub.fetch("owner/model").unwrap();
    for file in [CONFIG, SHARD_INDEX, "2.safetensors"] {
        std::fs::write(folder.join(file), "{").unwrap();
    }
    hub.state.lock().unwrap().status = Some(503);
    let error = hub.fetch("owner/model").unwrap_err().to_string();
    assert!(error.contains("config.json is damaged") && error.contains("503"), "{error}");

    hub.state.lock().unwrap().status = None;
    hub.take_requests();
    assert_eq!(hub.fetch("owner/model").unwrap(), folder);
    assert!(!hub.take_requests().contains(&"1.safetensors".into()));
}

#[test]
fn a_file_that_is_damaged_on_the_hub_is_an_error_and_not_a_loop() {
    let error = Hub::new("{").fetch("owner/model").unwrap_err();
    assert!(matches!(error, LoadError::Damaged { .. }), "{error}");
}

#[test]
fn a_missing_model_is_told_apart_from_a_failing_hub() {
    for (status, missing) in [(401, true), (403, true), (404, true), (503, false)] {
        let hub = Hub::new(LLAMA);
        hub.state.lock().unwrap().status = Some(status);
        match hub.fetch("owner/model").unwrap_err() {
            LoadError::NotFound { .. } if missing => {}
            LoadError::Download { reason, .. } if !missing => assert!(reason.contains("503")),
            error => panic!("{status} gave {error}"),
        }
    }
}

#[test]
fn an_unsupported_model_is_refused_before_its_weights_are_fetched() {
    let hub = Hub::new(r#"{"model_type": "mamba"}"#);
    let error = hub.fetch("owner/model").unwrap_err();
    assert!(error.to_string().contains("the architecture \"mamba\""), "{error}");
    assert!(hub.take_requests().iter().all(|file| file == CONFIG));
}

#[test]
fn a_mistyped_path_is_not_sent_to_the_hub() {
    let hub = Hub::new(LLAMA);
    for path in ["", "model", "./model", "../model", "/srv/model", "a/b/c", "my models/x"] {
        assert!(matches!(hub.fetch(path), Err(LoadError::NotFound { .. })), "{path}");
    }
    assert!(hub.take_requests().is_empty());
}
