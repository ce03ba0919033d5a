//! Builds the schemas that the tests use, under two policies.

extern crate alloc;

#[path = "src/calls.rs"]
mod calls;
#[expect(dead_code, reason = "only the grammar is used here")]
#[path = "src/derived.rs"]
mod derived;

use needle_codegen::{Build, BuildError};

fn main() -> Result<(), BuildError> {
    let build =
        Build::new().schema("receipt.json").tool::<derived::Ticket>().tokenizer("tokenizer.json");
    build
        .clone()
        .any_order(true)
        .spacing(needle::Spacing::Compact)
        .out_dir("unordered")
        .compile()?;
    build
        .format("tool calls", calls::tool_calls())
        .schemas("schemas")
        .tools("tools/home.json")
        .serde(true)
        .compile()
}
