//! `--jsonl` runs in which lines fail.

use std::io::Write;
use std::process::{Command, Stdio};
use std::{fs, io};

use needle::NeedleTool;
use serde_json::{Value, json};

use crate::mock::{Mock, Person, RIGHT, TEXT, content, http};

struct BatchOutput {
    exit_code: i32,
    lines: Vec<Value>,
    stderr: String,
}

/// Runs `subcommand` with a line for each of `texts`. With `keeps_input_open` the process must exit
/// without reaching the end of its input.
fn run_batch(subcommand: &str, url: &str, texts: &[&str], keeps_input_open: bool) -> BatchOutput {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!(r#"{{"name": "note", "parameters": {}}}"#, Person::schema_json()))
        .unwrap();
    let option = if subcommand == "call" { "--tools" } else { "--schema" };
    let mut command = Command::new(env!("CARGO_BIN_EXE_needle"));
    command.args([subcommand, "--jsonl", "--server", url, option]).arg(file.path());
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let jobs = texts.iter().map(|text| format!("{}\n", json!({"text": text, "query": text})));
    let mut input = child.stdin.take();
    input.as_mut().unwrap().write_all(String::from_iter(jobs).as_bytes()).unwrap();
    input.take_if(|_| !keeps_input_open);
    let output = child.wait_with_output().unwrap();
    let stdout = io::read_to_string(output.stdout.as_slice()).unwrap();
    BatchOutput {
        exit_code: output.status.code().unwrap(),
        lines: stdout.lines().map(|line| line.parse().unwrap()).collect(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// A server that answers `status` and `message` to a text that starts with "Fail".
fn start_failing_server(status: u16, message: &'static str) -> Mock {
    Mock::new(move |_, request| match request.last_message().starts_with("Fail") {
        true => http(status, "", &json!({"error": {"message": message}}).to_string()),
        false => content(RIGHT),
    })
}

#[test]
fn run_stops_at_an_error_that_affects_every_line() {
    let texts = [vec![TEXT; 2], vec!["Fail"; 100]].concat();
    for (subcommand, status, message) in [
        ("extract", 401, "Bad key."),
        ("call", 401, "Bad key."),
        ("extract", 403, "Forbidden."),
        ("extract", 404, "No such model."),
        ("call", 400, "The model `m` does not exist."),
        ("extract", 400, "Unsupported parameter: logprobs."),
    ] {
        let mock = start_failing_server(status, message);
        let output = run_batch(subcommand, &mock.url, &texts, true);
        assert_eq!((output.exit_code, output.lines.len()), (2, 2), "{}", output.stderr);
        assert!(output.lines.iter().all(|line| line.get("error").is_none()));
        for expected in ["1 of 3 lines failed", "stopped at line 3", message] {
            assert!(output.stderr.contains(expected), "{}", output.stderr);
        }
        assert!(mock.seen().len() <= 2 + 8, "only the requests under way may follow");
    }
}

#[test]
fn run_stops_when_the_server_is_unreachable() {
    // The port stays bound to this socket, which does not listen.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let output = run_batch("extract", &url, &[TEXT], true);
    assert_eq!((output.exit_code, output.lines.len()), (2, 0));
    assert!(output.stderr.contains("cannot connect"), "{}", output.stderr);
}

#[test]
fn run_fails_when_the_server_rejects_every_line_or_twenty_in_a_row() {
    let mock = start_failing_server(400, "Rejected.");
    let output = run_batch("extract", &mock.url, &[vec![TEXT], vec!["Fail"; 40]].concat(), true);
    assert_eq!((output.exit_code, output.lines.len()), (2, 20));
    assert!(output.stderr.contains("20 of 21 lines failed"), "{}", output.stderr);

    let output = run_batch("extract", &mock.url, &["Fail"; 3], false);
    assert_eq!((output.exit_code, output.lines.len()), (2, 3));
}

#[test]
fn run_with_only_line_errors_succeeds_and_counts_them() {
    let mock = start_failing_server(400, "Rejected.");
    let output = run_batch("extract", &mock.url, &["Fail", TEXT].repeat(25), false);
    assert_eq!((output.exit_code, &*output.stderr), (0, "warning: 25 of 50 lines failed\n"));
    assert!(output.lines.iter().map(|line| line["error"].is_string()).eq([true, false].repeat(25)));

    let mock = start_failing_server(400, "It exceeds the context length.");
    let output = run_batch("extract", &mock.url, &["Fail"; 25], false);
    assert_eq!((output.exit_code, output.lines.len()), (0, 25));
    assert_eq!(run_batch("extract", &mock.url, &[TEXT], false).stderr, "");
}
