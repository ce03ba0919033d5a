//! Each kind of input, with its usual size. The `narrowing` benchmark has extraction.

use anyhow::Result;
use needle::ground::{Evidence, check};
use needle::{Agent, CallFormat, CallStyle, Compiler, Facts, Json, Needle, NeedleTool};
use needle::{Toolbox, Tools, Vocab};
use needle_benches::tokenizer::Tokenizer;
use serde_json::{Value, json};

use crate::Work;
use crate::inputs::{Indifferent, bind, chain, field, keyed, list, record, reference};
use crate::inputs::{source, tools, word};

/// A name, the usual size, and the work at any size.
pub type Row<'a> = (&'static str, usize, Box<dyn Fn(usize) -> Result<Work<'a>> + 'a>);

pub fn rows<'a>(tokenizer: &'a Tokenizer, vocab: &'a Vocab) -> Vec<Row<'a>> {
    let schema = |name, usual, make: fn(usize) -> Value| -> Row<'a> {
        (name, usual, Box::new(move |size| bind(make(size), vocab)))
    };
    let output = |name, make: fn(usize) -> (Value, Value)| -> Row<'a> {
        (name, 100, Box::new(move |size| follow(make(size), tokenizer, vocab)))
    };
    vec![
        schema("schema: properties", 50, |size| record(keyed(size, field))),
        schema("schema: optional properties", 50, |size| json!({"properties": keyed(size, field)})),
        schema(
            "schema: enum values",
            500,
            |size| json!({"enum": list(size, |at| word(at).into())}),
        ),
        schema(
            "schema: enum of numbers",
            500,
            |size| json!({"enum": list(size, |at| (at * 3).into())}),
        ),
        schema("schema: variants of a `oneOf`", 10, union),
        schema("schema: definitions", 20, |size| {
            let definitions = keyed(size, |at| record(keyed(5, |index| field(at + index))));
            json!({"properties": keyed(size, reference), "$defs": definitions})
        }),
        schema("schema: levels of optional nesting", 5, |size| {
            chain(size, |next| json!({"type": "object", "properties": {"next": next}}))
        }),
        schema("schema: different patterns", 5, |size| {
            let pattern = |at| format!("^{}-[a-z]+$", word(at));
            record(keyed(size, |at| json!({"type": "string", "pattern": pattern(at)})))
        }),
        ("vocabulary: tokens", 20_000, Box::new(|size| vocabulary(size, tokenizer))),
        ("source: bytes, checked", 5_000, Box::new(ground)),
        ("catalogue: tools in a format", 50, Box::new(|size| call_format(size, vocab))),
        ("catalogue: tools of an agent", 50, Box::new(|size| agent(size, vocab))),
        output("output: records", |size| {
            let item = |at| json!({"id": at, "name": word(at)});
            let properties = json!({"id": {"type": "integer"}, "name": {"type": "string"}});
            (json!({"items": {"properties": properties}}), list(size, item))
        }),
        output("output: undeclared keys", |size| (json!({}), keyed(size, Value::from).into())),
        output("output: unique items", |size| {
            let schema = json!({"items": {"type": "string"}, "uniqueItems": true});
            (schema, list(size, |at| word(at).into()))
        }),
    ]
}

fn union(size: usize) -> Value {
    let variant = |at| {
        let properties = json!({"kind": {"const": word(at)}, "value": field(at)});
        json!({"type": "object", "required": ["kind"], "properties": properties})
    };
    json!({"oneOf": list(size, variant)})
}

/// Builds a vocabulary and binds to it. Past o200k's own tokens come the same with another ending.
fn vocabulary(size: usize, tokenizer: &Tokenizer) -> Result<Work<'_>> {
    let own = &tokenizer.tokens.bytes;
    let token = |id: usize| {
        let ending = (id >= own.len()).then(|| b'a' + (id / own.len()) as u8);
        own[id % own.len()].as_ref().map(|bytes| bytes.iter().copied().chain(ending).collect())
    };
    let tokens = Vec::from_iter((0..size).map(token).chain([None]));
    let grammar = Compiler::new().compile(&record(keyed(50, field)).to_string())?;
    Ok(Box::new(move || {
        Ok(grammar.bind(&Vocab::new(tokens.clone(), &[size as u32])?).map(drop)?)
    }))
}

/// Checks every line of a source against it.
fn ground<'a>(bytes: usize) -> Result<Work<'a>> {
    let text = source(bytes);
    let lines = Value::from_iter(text.lines()).to_string();
    Ok(Box::new(move || {
        Ok(check(&Json::grammar(), &lines, [&Evidence::new(&text, &Facts::new())]).map(drop)?)
    }))
}

fn call_format(count: usize, vocab: &Vocab) -> Result<Work<'_>> {
    let list = tools(count);
    Ok(Box::new(move || {
        let tools = Tools::compile(&list)?;
        let tools = tools.list().iter().map(|tool| (tool.name(), tool.grammar().clone()));
        Ok(CallFormat::new(CallStyle::Hermes).grammar(tools)?.bind(vocab).map(drop)?)
    }))
}

/// Compiles and indexes the tools, and takes one turn.
fn agent(count: usize, vocab: &Vocab) -> Result<Work<'_>> {
    let (list, query) = (tools(count), format!("Look up the {} of order 12.", word(7)));
    Ok(Box::new(move || {
        let toolbox = Toolbox::new().declare(Tools::compile(&list)?);
        Ok(Agent::new(Needle::new(Indifferent(vocab.clone())), toolbox)?
            .complete(&query)
            .map(drop)?)
    }))
}

/// Takes a mask and a step for each token of a document, and then validates and reads it.
fn follow<'a>(
    (schema, document): (Value, Value),
    tokenizer: &Tokenizer,
    vocab: &'a Vocab,
) -> Result<Work<'a>> {
    let (grammar, text) = (Compiler::new().compile(&schema.to_string())?, document.to_string());
    let (constraint, tokens) = (grammar.bind(vocab)?, tokenizer.encode(&text));
    Ok(Box::new(move || {
        let (mut matcher, mut mask) = (constraint.matcher(), vec![0; vocab.mask_words()]);
        for &token in &tokens {
            matcher.fill_mask(&mut mask);
            matcher.advance(token)?;
        }
        grammar.validate(&text)?;
        Ok(Json::from_json(&text).map(drop)?)
    }))
}
