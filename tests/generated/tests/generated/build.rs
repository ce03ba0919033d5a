//! `Build` as a build script calls it: its files, its errors and what it tells Cargo.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use needle_codegen::{Build, BuildError};
use needle_generated_tests::Ticket;

use crate::{TOKENIZER, path};

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let read =
        |it: fs::DirEntry| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap());
    entries.map(read).collect()
}

/// A folder with these files in it.
fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn code_of(build: Build) -> Result<String, BuildError> {
    let out = folder(&[]);
    build.out_dir(out.path()).compile()?;
    Ok(fs::read_to_string(out.path().join("needle.rs")).unwrap())
}

#[test]
fn the_generated_code_is_as_its_snapshot_shows() {
    let build = Build::new().schema(path("snapshot/order.json")).tokenizer(path(TOKENIZER));
    // The sizes of the tables are no part of how the code reads.
    let without_sizes = |code: &str| -> Vec<String> {
        let lines = code.lines().map(|line| match line.trim_start().starts_with("static WORDS") {
            true => line.replace(|c: char| c.is_ascii_digit(), ""),
            false => line.into(),
        });
        lines.collect()
    };
    let code = code_of(build).unwrap();
    let found = Path::new(env!("CARGO_TARGET_TMPDIR")).join("order.rs");
    fs::write(&found, &code).unwrap();
    let expected = fs::read_to_string(path("snapshot/order.rs")).unwrap();
    let is_same = without_sizes(&code) == without_sizes(&expected);
    assert!(is_same, "if the change is meant, copy {} over snapshot/order.rs", found.display());
}

#[test]
fn a_build_gives_the_same_bytes_anywhere_and_rewrites_no_file_that_is_unchanged() {
    let [first, second] = [(); 2].map(|()| folder(&[]));
    let build = |schemas: &Path, out: &Path| {
        let build = Build::new().schemas(schemas).tool::<Ticket>().tokenizer(path(TOKENIZER));
        build.tools(path("tools/home.json")).serde(true).out_dir(out).compile().unwrap();
    };
    build(&path("schemas"), first.path());
    build(Path::new("parts/../schemas"), second.path());
    assert!(contents(first.path()) == contents(second.path()));

    let files: Vec<_> =
        contents(first.path()).into_keys().map(|it| first.path().join(it)).collect();
    for file in &files {
        let file = fs::File::options().write(true).open(file).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    build(&path("schemas"), first.path());
    for file in &files {
        assert_eq!(file.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
    }
}

/// Each hash table has a seed of its own, so an order that leaks from one shows here.
#[test]
fn the_macros_expand_alike_every_time() {
    let expand = || {
        let item = r#"struct Stay {
            #[needle(pattern = "^[A-Z]{2}-(x|y+)$")] code: String,
            #[needle(format = "date")] day: Option<String>,
            #[needle(range(min = 1, max = 9))] beds: u8,
        }"#;
        let imports =
            ["schemas/awkward.json", "schemas/drawing.json", "parts/fan.json"].map(|file| {
                needle_codegen::import_schema(format!("needle, {file:?}").parse().unwrap())
            });
        let derived = needle_codegen::derive_needle_tool(item.parse().unwrap());
        String::from_iter(imports.iter().chain([&derived]).map(ToString::to_string))
    };
    let first = expand();
    assert!(!first.contains("compile_error"));
    assert!((0..4).all(|_| expand() == first));
}

#[test]
fn one_error_has_the_problems_of_every_file() {
    let schemas = folder(&[
        ("a.json", r#"{"properties": {"n": {"minimum": "0"}, "m": {"$ref": "gone.json"}}}"#),
        ("deep/b.json", "{"),
        ("fine.json", "\u{feff}{\r\n\"type\": \"string\"}"),
        ("notes.txt", "not a schema"),
    ]);
    let build = Build::new().schema(schemas.path()).schema(schemas.path().join("missing.json"));
    let shown = format!("{:?}", code_of(build).unwrap_err());
    let expected = [
        "a.json#/properties/n/minimum: `minimum` must be",
        "a.json#/properties/m/$ref: `$ref` cannot resolve",
        "b.json#: the schema cannot be read as JSON",
        "missing.json#: the schema cannot be read: ",
    ];
    assert_eq!(shown.lines().count(), expected.len(), "{shown}");
    assert!(expected.iter().all(|part| shown.contains(part)), "{shown}");
}

#[test]
fn a_build_of_masks_only_has_no_types_and_sizes_its_matchers_by_the_capacity() {
    let build = Build::new().schema(path("../device/report.json")).masks_only(true);
    assert!(matches!(code_of(build.clone()), Err(BuildError::NoTokenizer)));
    let code = code_of(build.tokenizer(path(TOKENIZER)).capacity(100)).unwrap();
    assert!(code.contains("pub static REPORT") && !code.contains("pub struct"));
    let matcher = code.lines().find(|line| line.contains("pub type ReportMatcher")).unwrap();
    assert!(matcher.ends_with(", 300>;"), "{matcher}");
}

#[test]
fn a_build_that_could_make_nothing_says_so() {
    let empty = folder(&[]);
    assert!(matches!(code_of(Build::new().schemas(empty.path())), Err(BuildError::EmptyFolder(_))));
    assert!(matches!(code_of(Build::new().tool::<Ticket>()), Err(BuildError::NoTokenizer)));
    let unknown_end = Build::new().tokenizer(path(TOKENIZER)).end_tokens(["<|im_end|>"]);
    assert!(code_of(unknown_end).unwrap_err().to_string().contains("<|im_end|>"));
}

#[test]
fn names_from_several_schemas_do_not_collide_and_a_file_counts_once() {
    let schemas = folder(&[
        (
            "a.json",
            r#"{"title": "Cart", "type": "object", "properties": {"item": {"enum": ["x"]}}}"#,
        ),
        ("b.json", r#"{"title": "Cart", "type": "string"}"#),
        ("cart-item.json", r#"{"type": "integer"}"#),
    ]);
    let build = Build::new().schemas(schemas.path()).schema(schemas.path().join("a.json"));
    let code = code_of(build).unwrap();
    let items = code.lines().filter_map(|line| {
        let line = line.trim_start();
        line.strip_prefix("pub struct ")
            .or(line.strip_prefix("pub enum "))?
            .split([' ', '('])
            .next()
    });
    assert_eq!(items.collect::<Vec<_>>(), ["Cart", "CartItem2", "Cart2", "CartItem"]);
}

/// The test runs itself again as the build script, to read what that prints.
#[test]
fn cargo_is_told_what_to_watch_and_no_schema_adds_a_directive() {
    if let Some(folder) = std::env::var_os("BUILD_SCRIPT_INPUT") {
        let build = Build::new().schemas(Path::new(&folder).join("schemas"));
        return build.tokenizer(Path::new(&folder).join("tokenizer.json")).compile().unwrap();
    }
    let input = folder(&[
        (
            "schemas/a.json",
            r#"{"$ref": "../b.json", "format": "x\ncargo::error=y\rcargo::error=z"}"#,
        ),
        ("b.json", r#"{"type": "string"}"#),
        ("tokenizer.json", &fs::read_to_string(path(TOKENIZER)).unwrap()),
        ("tokenizer_config.json", "{}"),
    ]);
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--nocapture", "--quiet", "cargo_is_told_what_to_watch"])
        .env("BUILD_SCRIPT_INPUT", input.path())
        .env("OUT_DIR", input.path().join("out"))
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let after = |key: &'static str| printed.lines().filter_map(move |line| line.strip_prefix(key));
    let watched = after("cargo::rerun-if-changed=").filter_map(|it| Path::new(it).file_name());
    let expected = ["schemas", "a.json", "b.json", "tokenizer.json", "tokenizer_config.json"];
    assert_eq!(watched.collect::<Vec<_>>(), expected, "{printed}");
    assert_eq!(after("cargo::warning=").count(), 1, "{printed}");
    assert_eq!(after("cargo:").count(), expected.len() + 1, "{printed}");
    assert!(input.path().join("out/needle.rs").exists());
}
