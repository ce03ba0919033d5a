//! Exports one build without masks and one with them, to strict C and C++.

use needle_codegen::{Build, BuildError};
use needle_runtime::{CallFormat, CallStyle, NeedleTool};

fn main() -> Result<(), BuildError> {
    let calls = CallFormat::new(CallStyle::Json)
        .grammar([("dim", u8::grammar()), ("lock", bool::grammar())])
        .expect("the tools have different names");
    // Inside the other build's folder, so that one path finds both headers.
    Build::new()
        .out_dir("with_masks")
        .format("calls */\n#error", calls)
        .tool::<Vec<bool>>()
        .tokenizer("tokenizer.json")
        .export_c("baked")?;
    let mut compiler = Build::new().schemas("schemas").export_c("plain")?;
    compiler.flag_if_supported("-pedantic").warnings_into_errors(true);
    compiler.clone().std("c99").file("src/main.c").compile("tests");
    compiler.cpp(true).std("c++11").file("src/headers.cpp").compile("headers");
    println!("cargo::rerun-if-changed=src");
    Ok(())
}
