//! The `needle` command, as a shell sees it.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};

use tempfile::TempDir;

const ORDER: &str = r#"{
    "type": "object",
    "properties": {
        "item": {"enum": ["tea", "té \"verde\""]},
        "count": {"type": "integer", "minimum": 1, "maximum": 9},
        "due": {"$ref": "day.json"}
    },
    "required": ["item", "count"]
}"#;

/// A folder with a schema and its neighbour.
struct Folder(TempDir);

struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("my order.json", ORDER);
        folder.write("day.json", r#"{"type": "string", "format": "date"}"#);
        folder
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn command(&self, name: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_needle"));
        command.args([name, "--schema", "my order.json"]).args(arguments).current_dir(&self.0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, command: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
        let mut child = self.command(command, arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

#[test]
fn check_allows_an_instance_however_its_file_was_saved() {
    let folder = Folder::new();
    folder.write(
        "saved.json",
        "\u{feff}{\r\n\t\"item\": \"té \\\"verde\\\"\",\r\n\t\"count\": 2\r\n}\r\n\r\n",
    );
    let run = folder.run("check", &["saved.json", "-"], r#"{"item":"tea","count":9}"#);
    assert_eq!((run.code, run.out.as_str()), (0, "saved.json: allowed\n-: allowed\n"));
}

#[test]
fn check_says_where_and_why_an_instance_is_invalid() {
    let run = Folder::new().run("check", &[], "{\"item\": \"tea\",\n \"count\": 12}");
    assert_eq!(run.code, 1);
    assert!(run.out.starts_with("-: invalid: count: "), "{}", run.out);
    assert!(run.out.ends_with("(line 2, column 11)\n"), "{}", run.out);
}

#[test]
fn check_says_where_a_string_leaves_its_format() {
    let run =
        Folder::new().run("check", &[], r#"{"item": "tea", "count": 1, "due": "2031-02-30"}"#);
    assert!(run.out.contains(r#"which after "2031-02-" takes '0' to '2' (line 1"#), "{}", run.out);
}

#[test]
fn check_lists_the_values_of_an_enum() {
    let run = Folder::new().run("check", &[], r#"{"item": "teas", "count": 1}"#);
    assert!(run.out.contains(r#"item: expected one of "tea", "té \"verde\"" ("#), "{}", run.out);
}

#[cfg(unix)]
#[test]
fn a_schema_may_come_through_a_pipe() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_needle"));
    command.args(["sample", "--schema", "/dev/stdin"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(br#"{"const": 7}"#).unwrap();
    assert!(child.wait_with_output().unwrap().stdout.starts_with(b"7\n"));
}

#[test]
fn check_names_the_option_that_would_allow_a_valid_instance() {
    let folder = Folder::new();
    for (text, option) in [
        (r#"{"count": 1, "item": "tea"}"#, "--any-order"),
        (r#"{"item": "tea", "count": 1, "gift": true}"#, "--extra-keys"),
    ] {
        let run = folder.run("check", &[], text);
        assert_eq!(run.code, 1);
        assert!(
            run.out.contains("valid, but not allowed") && run.out.contains(option),
            "{}",
            run.out
        );
        assert_eq!(folder.run("check", &[option], text).code, 0);
    }
}

#[test]
fn check_judges_whitespace_only_when_asked() {
    let (folder, text) = (Folder::new(), r#"{"item":  "tea", "count": 1}"#);
    assert_eq!(folder.run("check", &[], text).code, 0);
    let run = folder.run("check", &["--exact"], text);
    assert_eq!(run.code, 1);
    assert!(run.out.contains("whitespace") && run.out.contains("column 10"), "{}", run.out);
}

#[test]
fn check_goes_on_after_a_file_that_is_missing() {
    let run = Folder::new().run("check", &["gone.json", "-"], r#"{"item": "tea", "count": 1}"#);
    assert_eq!((run.code, run.out.as_str()), (2, "-: allowed\n"));
    assert!(run.err.contains("gone.json"), "{}", run.err);
}

#[test]
fn a_bad_schema_is_reported_whole_with_files_and_pointers() {
    let folder = Folder::new();
    folder.write(
        "my order.json",
        r#"{"properties": {"a": {"minimum": "1"}, "b": {"$ref": "no.json"}}}"#,
    );
    let run = folder.run("sample", &[], "");
    assert_eq!(run.code, 2);
    for place in ["my order.json#/properties/a/minimum", "my order.json#/properties/b/$ref"] {
        assert!(run.err.contains(place), "{}", run.err);
    }
}

#[test]
fn samples_are_valid_varied_and_repeat_with_their_seed() {
    let folder = Folder::new();
    let run = folder.run("sample", &["-n", "40", "--seed", "3"], "");
    let schema = ORDER.replace(r#""$ref": "day.json""#, r#""type": "string", "format": "date""#);
    let options = jsonschema::options().should_validate_formats(true);
    let validator = options.build(&serde_json::from_str(&schema).unwrap()).unwrap();
    assert_eq!(run.out.lines().count(), 40);
    for line in run.out.lines() {
        assert!(validator.is_valid(&serde_json::from_str(line).unwrap()), "{line}");
    }
    assert!(run.out.lines().any(|line| line.contains("due")));
    assert!(run.out.lines().any(|line| !line.contains("due")));
    assert_eq!(folder.run("sample", &["-n", "40", "--seed", "3"], "").out, run.out);
}

#[test]
fn explain_shows_what_is_forced() {
    let run = Folder::new().run("explain", &[], "");
    assert!(run.out.contains("declared keys: 3"), "{}", run.out);
    assert!(run.out.contains("least budget: 27 tokens"), "{}", run.out);
    assert!(run.out.ends_with("{\"item\": \"t«e»a\", \"count\": «1}»\n"), "{}", run.out);
}

#[test]
fn the_graph_quotes_the_text_of_keys_and_values() {
    let run = Folder::new().run("explain", &["--dot"], "");
    assert!(run.out.starts_with("digraph needle {") && run.out.ends_with("}\n"));
    assert!(run.out.contains(r#"[label="count"]"#), "{}", run.out);
    for line in run.out.lines() {
        let unescaped = line.replace(r"\\", "").replace("\\\"", "");
        assert_eq!(unescaped.matches('"').count() % 2, 0, "{line}");
    }
}

#[test]
fn ground_answers_each_job_in_order_and_goes_on_after_a_bad_one() {
    let jobs = [
        "\u{feff}{\"text\": \"two by 03/04/26\", \"value\": {\"item\": \"tea\", \"count\": 2, \"due\": \"2026-04-03\"}}\r",
        "",
        r#"{"text": 1, "value": {}}"#,
        "{",
        r#"{"text": "two", "value": {"count": 3, "due": "2026-04-03"}}"#,
    ];
    let run =
        Folder::new().run("ground", &["--jsonl", "--facts", "locale: en-GB"], jobs.join("\n"));
    let lines: Vec<_> = run.out.lines().collect();
    assert_eq!((run.code, lines.len()), (0, 4), "{}", run.err);
    assert_eq!(
        lines[..2],
        [r#"{"ungrounded":[]}"#, r#"{"error":"the job's \"text\" must be a string"}"#]
    );
    assert!(run.err.starts_with("warning: 2 of "), "{}", run.err);
    assert!(lines[2].starts_with(r#"{"error":"line 4, column 2: the text ends"#), "{}", lines[2]);
    assert_eq!(lines[3], r#"{"ungrounded":["count","due"]}"#);
}

#[test]
fn a_line_past_the_limit_fails_alone() {
    let jobs = format!("{}\n{}", "[".repeat(17 << 20), r#"{"text": "", "value": null}"#);
    let run = Folder::new().run("ground", &["--jsonl"], &jobs);
    let expected = [r#"{"error":"line 1 is over 16 MiB; split its text"}"#, r#"{"ungrounded":[]}"#];
    assert_eq!(Vec::from_iter(run.out.lines()), expected);
}

#[test]
fn ground_gives_reasons_and_spans_on_request_and_refuses_bad_facts() {
    let job = r#"{"text": "two by 03/04/26", "value": {"count": 2, "due": "2026-04-03"}}"#;
    let run = Folder::new().run("ground", &["--jsonl", "--details"], job);
    assert_eq!(
        run.out.trim(),
        r#"{"ungrounded":["due"],"reasons":{"due":"ambiguous"},"spans":{"count":[0,3]}}"#
    );
    let run = Folder::new().run("ground", &["--jsonl", "--facts", "date: soon"], "");
    assert!(run.code == 2 && run.err.contains("2026-03-01"), "{}", run.err);
}

#[test]
fn ground_answers_a_job_before_the_next_comes_and_stops_when_nobody_reads() {
    let folder = Folder::new();
    let mut child = Command::new(env!("CARGO_BIN_EXE_needle"))
        .args(["ground", "--schema", "day.json", "--jsonl"])
        .current_dir(&folder.0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut answer) = (child.stdin.take().unwrap(), String::new());
    let mut send = || input.write_all(b"{\"text\": \"\", \"value\": null}\n").unwrap();
    send();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut answer).unwrap();
    assert_eq!(answer, "{\"ungrounded\":[]}\n");
    send();
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn call_refuses_a_bad_list_of_tools_before_it_loads_a_model() {
    let folder = Folder::new();
    folder.write("tools.json", r#"[{"name": "a"}, {"description": "No name."}]"#);
    let mut command = Command::new(env!("CARGO_BIN_EXE_needle"));
    command.args(["call", "--tools", "tools.json", "--model", "missing", "Hi"]);
    let output = command.current_dir(&folder.0).output().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(error.contains("tools.json: #/1: ") && error.contains("has a `name`"), "{error}");
}

#[test]
fn a_file_in_another_encoding_or_with_a_slip_is_refused_by_its_cause() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (bytes, cause) in [
        (utf16("\u{feff}{}"), "is not UTF-8"),
        (utf16("{}"), "may be UTF-16"),
        (b"{\"title\": \"caf\xe9\"}".into(), "is not UTF-8"),
        (r#"{"title": "a", }"#.into(), "no trailing comma"),
        ("// Why.\n{}".into(), "no comments"),
        ("{“title”: 1}".into(), "straight double quotes"),
    ] {
        let folder = Folder::new();
        let mut runs =
            vec![folder.run("check", &[], &bytes), folder.run("ground", &["--jsonl"], &bytes)];
        for name in ["day.json", "my order.json"] {
            folder.write(name, &bytes);
            runs.push(folder.run("sample", &[], ""));
        }
        for Run { out, err, .. } in runs {
            assert!(out.contains(cause) || err.contains(cause), "{cause}: {out}{err}");
        }
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let folder = Folder::new();
    // It has a note for standard error.
    folder.write("day.json", r#"{"type": "string", "format": "day"}"#);
    folder.write("good.json", r#"{"item": "tea", "count": 1}"#);
    folder.write("bad.json", "{}");
    let late_fault = [&["good.json"; 2000][..], &["bad.json"]].concat();
    for (name, arguments, code) in [
        ("check", &["good.json"][..], 0),
        ("check", &["bad.json"], 1),
        ("check", &late_fault, 1),
        ("check", &["gone.json"], 2),
        ("sample", &["-n", "1000000000"], 0),
        ("explain", &["--dot"], 0),
        ("extract", &["--model", "./gone", "Tea."], 2),
    ] {
        let closed = || io::pipe().unwrap().1;
        let status = folder.command(name, arguments).stdout(closed()).stderr(closed()).status();
        assert_eq!(status.unwrap().code(), Some(code), "{name} {}", arguments[0]);
    }
}

#[test]
fn a_run_that_is_killed_leaves_its_answers_whole() {
    let folder = Folder::new();
    let mut child = folder.command("ground", &["--jsonl"]).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (job, answer) = ("{\"text\": \"\", \"value\": null}\n", "{\"ungrounded\":[]}\n");
    input.write_all(job.repeat(500).as_bytes()).unwrap();
    let mut answers = vec![0; 3 * answer.len() + 1];
    output.read_exact(&mut answers).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    output.read_to_end(&mut answers).unwrap();
    assert_eq!(answers, answer.repeat(answers.len() / answer.len()).as_bytes());
}
