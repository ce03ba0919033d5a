use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Barrier;

use needle::NeedleTool;
use serde_json::{Value, json};

use crate::mock::{KEY, Mock, Person, RIGHT, TEXT, calls, content};

#[test]
fn extract_and_call_take_a_server_and_the_key_from_the_environment() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("tool.json");
    let tool = format!(r#"{{"name": "note", "parameters": {}}}"#, Person::schema_json());
    fs::write(&file, tool).unwrap();
    let mock = Mock::saying([content(RIGHT), calls(&[("note", RIGHT)])]);
    let run = |arguments: [&str; 2]| -> Value {
        let mut command = Command::new(env!("CARGO_BIN_EXE_needle"));
        command.args(arguments).arg(&file).args(["--server", &mock.url, "--model", "m", TEXT]);
        let output = command.env("NEEDLE_API_KEY", KEY).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    };
    let found = run(["extract", "--schema"]);
    assert_eq!((&found["value"]["age"], &found["confidence"]), (&json!(34), &json!(0.0)));
    assert_eq!(run(["call", "--tools"])["calls"][0]["arguments"]["age"], 34);
    assert!(mock.seen().iter().all(|it| it.head.contains(KEY) && it.body["model"] == "m"));
}

/// Starts `extract --jsonl`. The file must outlive the run.
fn extract_lines(mock: &Mock, arguments: &[&str]) -> (Child, tempfile::NamedTempFile) {
    let schema = tempfile::NamedTempFile::new().unwrap();
    fs::write(&schema, Person::schema_json()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_needle"));
    command.args(["extract", "--jsonl", "--server", &mock.url, "--schema"]).arg(schema.path());
    (command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(), schema)
}

fn ages(child: &mut Child) -> impl Iterator<Item = Value> + use<> {
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.map(|line| line.unwrap().parse::<Value>().unwrap()["value"]["age"].take())
}

fn told_age(message: &str) -> String {
    content(&format!(r#"{{"name": "Ann", "age": {}}}"#, &message[7..9]))
}

#[test]
fn lines_go_to_a_server_together_and_are_answered_in_order() {
    let three = Barrier::new(3);
    let mock = Mock::new(move |_, request| {
        three.wait();
        told_age(request.last_message())
    });
    let (mut child, _schema) = extract_lines(&mock, &["--concurrency", "3"]);
    let jobs =
        String::from_iter((20..32).map(|age| format!("{{\"text\": \"Ann is {age}.\"}}\n\n")));
    child.stdin.take().unwrap().write_all(jobs.as_bytes()).unwrap();
    assert!(ages(&mut child).eq((20..32).map(Value::from)));
    assert!(child.wait().unwrap().success());
}

#[test]
fn an_answer_waits_for_no_later_line_and_the_run_ends_when_nobody_reads() {
    let mock = Mock::new(|_, request| match request.last_message() {
        "Stall." => "HTTP/1.1 200".into(),
        message => told_age(message),
    });
    let (mut child, _schema) = extract_lines(&mock, &[]);
    let (mut input, mut answers) = (child.stdin.take().unwrap(), ages(&mut child));
    input.write_all(b"{\"text\": \"Ann is 20.\"}\n").unwrap();
    assert_eq!(answers.next().unwrap(), 20);
    input.write_all(b"{\"text\": \"Ann is 21.\"}\n{\"text\": \"Stall.\"}\n").unwrap();
    assert_eq!(answers.next().unwrap(), 21);
    child.kill().unwrap();
    child.wait().unwrap();

    let (mut child, _schema) = extract_lines(&mock, &[]);
    drop(child.stdout.take());
    let mut input = child.stdin.take().unwrap();
    while input.write_all(b"{\"text\": \"Ann is 20.\"}\n").is_ok() {}
    assert!(child.wait().unwrap().success());
}
