//! The `needle` command from start to exit, on files of any size. The heap that is counted is not its own.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::Work;
use crate::growth::Row;
use crate::inputs::{field, keyed, list, record, source, word};

/// The arguments, the schema and the standard input.
type Run = (Vec<String>, Value, String);

pub fn rows(command: &Path) -> Vec<Row<'_>> {
    let row = |name, usual, make: fn(usize) -> Run| -> Row<'_> {
        (name, usual, Box::new(move |size| work(command, make(size))))
    };
    vec![
        row("command: check, records", 1000, |size| {
            let item = record(keyed(2, field));
            let records = list(size, |at| json!({word(0): word(at), word(1): at}));
            (arguments("check --any-order"), json!({"items": item}), format!("{records:#}"))
        }),
        row("command: sample, documents", 100, |size| {
            (arguments(&format!("sample --count {size}")), record(keyed(10, field)), String::new())
        }),
        row("command: explain, properties", 50, |size| {
            (arguments("explain"), record(keyed(size, field)), String::new())
        }),
        row("command: ground, jobs of 1 kB", 100, |size| {
            let text = source(1000);
            let job = json!({"text": text, "value": Value::from_iter(text.lines().take(5))});
            (arguments("ground --jsonl"), json!({}), format!("{job}\n").repeat(size))
        }),
    ]
}

fn arguments(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

fn work(command: &Path, (arguments, schema, input): Run) -> Result<Work<'_>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("schema"), schema.to_string())?;
    fs::write(folder.path().join("input"), input)?;
    Ok(Box::new(move || {
        let mut command = Command::new(command);
        command.args(&arguments).arg("--schema").arg(folder.path().join("schema"));
        command.stdin(File::open(folder.path().join("input"))?).stdout(Stdio::null());
        let status = command.status()?;
        ensure!(status.success(), "{status}");
        Ok(())
    }))
}
