//! For each limit that a short description can reach, an input that is past it.

use std::fs::File;

use anyhow::Result;
use needle::{Compiler, Facts, Format, Json, Needle, NeedleTool, Schema, Vocab};
use serde_json::{Value, json};

use crate::Work;
use crate::inputs::{Indifferent, bind, chain, keyed, list, record, source, word};

type Row<'a> = (&'static str, Box<dyn Fn() -> Result<Work<'a>> + 'a>);

pub fn rows(vocab: &Vocab) -> Vec<Row<'_>> {
    let schema =
        |name, make: fn() -> Value| -> Row<'_> { (name, Box::new(move || bind(make(), vocab))) };
    let pattern = |name, make: fn() -> String| -> Row<'_> {
        (name, Box::new(move || bind(string(make()), vocab)))
    };
    let format = |name, make: fn() -> Format| -> Row<'_> {
        (name, Box::new(move || Ok(Box::new(move || Ok(make().grammar()?.bind(vocab).map(drop)?)))))
    };
    let work = |name, work: fn() -> Result<()>| -> Row<'_> {
        (name, Box::new(move || Ok(Box::new(work))))
    };
    vec![
        schema("past the bytes of a schema", || json!({"title": "a".repeat(65 << 20)})),
        (
            "past the nesting of a schema",
            Box::new(|| bind(format!("{}{}", "[".repeat(1 << 20), "]".repeat(1 << 20)), vocab)),
        ),
        (
            "past the objects",
            Box::new(|| {
                bind(
                    format!(
                        r#"{{"prefixItems": [{}true]}}"#,
                        r#"{"type":"null"},"#.repeat(2_100_000)
                    ),
                    vocab,
                )
            }),
        ),
        ("past the distance of documents", Box::new(|| documents(1))),
        ("past the documents", Box::new(|| documents(30))),
        (
            "past the subschemas",
            Box::new(|| {
                let item = r#"{"not":true,"if":true,"then":true,"items":true,"contains":true},"#;
                bind(format!(r#"{{"prefixItems": [{}true]}}"#, item.repeat(490_000)), vocab)
            }),
        ),
        schema(
            "past the bytes of pointers",
            || json!({"properties": {"k".repeat(1 << 20): {"prefixItems": list(1000, |_| json!({}))}}}),
        ),
        schema("past the bytes of masks", || {
            let mut rng = fastrand::Rng::with_seed(1);
            let mut class =
                || format!("[ A-Z{}]", String::from_iter(('a'..='z').filter(|_| rng.u8(..8) > 0)));
            let patterns =
                Vec::from_iter((0..1000).map(|_| String::from_iter((0..100).map(|_| class()))));
            record(keyed(1000, |at| string(format!("^{}$", patterns[at]))))
        }),
        schema("past the nested references", || chain(10_000, |next| next)),
        schema("past the alternatives", || {
            let either =
                |at| json!({"anyOf": list(2, |it| json!({"required": [word(2 * at + it)]}))});
            json!({"allOf": list(40, either)})
        }),
        schema("past the unevaluated combinations", || {
            let branch = |at| json!({"properties": {word(at): {"type": "null"}}});
            json!({"anyOf": list(40, branch), "unevaluatedProperties": false})
        }),
        schema("past the steps", || chain(60, |next| json!({"allOf": [next, next]}))),
        schema("past the shortest instance", || json!({"type": "array", "minItems": u32::MAX})),
        schema("past the distinct keys", || json!({"type": "object", "minProperties": 1_000_000})),
        schema(
            "past the string states",
            || json!({"enum": list(50_000, |at| word(at).repeat(10).into())}),
        ),
        schema("past the pattern states", || {
            record(keyed(1000, |at| string(format!("^{}(ab){{1,2000}}$", word(at)))))
        }),
        schema("past the nesting of a document", || {
            chain(10_000, |next| json!({"type": "array", "items": next, "minItems": 1}))
        }),
        schema("past the states of wide patterns", || {
            let prose = |at| format!(r"^[^{}\n]{{1,50}}\n[^{}]{{1,50}}$", word(at), word(at + 1));
            record(keyed(1000, |at| string(prose(at))))
        }),
        pattern("past the length of a pattern", || "a".repeat(1 << 20)),
        pattern("past the nesting of groups", || "(".repeat(50_000)),
        pattern("past the items of a pattern", || "((ab){1000}c){1000}".into()),
        pattern("past the kinds of character", || {
            ('一'..).take(20_000).flat_map(|it| [it, '|']).collect()
        }),
        pattern("past the states of a pattern", || "a.{40}$".into()),
        pattern("past the ranges of a pattern", || r"^(\p{L}\P{Lu}){9000}$".into()),
        schema(
            "past the states of a product",
            || json!({"allOf": list(2, |at| string(format!("[{at}x].{{10}}$")))}),
        ),
        format("past the nesting of a format", || {
            (0..100_000).fold(Format::text(), |inner, _| Format::optional(inner))
        }),
        format("past the states of a format", || {
            Format::repeat(Format::literal("a"), Format::literal(","), 0..u32::MAX - 1)
        }),
        format("past the states of free text", || {
            Format::repeat(Format::text_until("</end>"), Format::literal(""), 0..10_000)
        }),
        format("past the bytes of a terminator", || Format::text_until(&*"a".repeat(1 << 20))),
        work(
            "past the nesting of a value",
            || Ok(Json::from_json(&"[".repeat(1 << 20)).map(drop)?),
        ),
        work("past the facts", || {
            Ok(String::from_iter((0..100_000).map(|at| format!("{}: 1\n", word(at))))
                .parse::<Facts>()
                .map(drop)?)
        }),
        work("past the bytes of a token", || {
            Ok(Vocab::new([Some(vec![0; 4096]), None], &[1]).map(drop)?)
        }),
        work("past the size of a vocabulary", || {
            Ok(Vocab::new(std::iter::repeat(Some(vec![0; 8])), &[0]).map(drop)?)
        }),
        work("past the bytes of a tokenizer", || {
            let file = tempfile::NamedTempFile::new()?;
            File::set_len(file.as_file(), 1 << 33)?;
            Ok(needle_codegen::read_vocab(file.path()).map(drop)?)
        }),
        work("past the bytes of a schema file", || {
            let file = tempfile::NamedTempFile::new()?;
            File::set_len(file.as_file(), 1 << 33)?;
            Ok(Compiler::new().compile_file(file.path()).map(drop)?)
        }),
        (
            "past the context",
            Box::new(|| extract(r#"{"type": "string"}"#, source(1 << 20).repeat(10), vocab)),
        ),
        (
            "past the spans of a source",
            Box::new(|| {
                extract(
                    r#"{"type": "string", "pattern": "^[^!]*$", "minLength": 500}"#,
                    source(100_000),
                    vocab,
                )
            }),
        ),
    ]
}

/// Documents that each refer to the one that is `width` further on. The schema refers to the first few.
fn documents<'a>(width: usize) -> Result<Work<'a>> {
    let to = |at| json!({"$ref": word(at)});
    let compiler = (0..2000).fold(Compiler::new(), |compiler, at| {
        compiler.document(&word(at), &json!({"items": to(at + width)}).to_string())
    });
    let schema = json!({"properties": keyed(width, to)}).to_string();
    Ok(Box::new(move || Ok(compiler.compile(&schema).map(drop)?)))
}

fn string(pattern: String) -> Value {
    json!({"type": "string", "pattern": pattern})
}

fn extract<'a>(schema: &str, text: String, vocab: &'a Vocab) -> Result<Work<'a>> {
    let schema = Schema::compile(schema)?;
    Ok(Box::new(move || {
        Ok(Needle::new(Indifferent(vocab.clone())).extract_with(&schema, &text).map(drop)?)
    }))
}
