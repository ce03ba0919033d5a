//! Bakes the schema, and compiles the C and C++ callers.

fn main() -> Result<(), needle_codegen::BuildError> {
    let compiler = needle_codegen::Build::new()
        .schema("receipt.json")
        .tokenizer("tokenizer.json")
        .export_c("shop")?;
    compiler.clone().std("c99").file("src/main.c").compile("main");
    compiler.clone().cpp(true).std("c++17").file("src/own_vocab.cpp").compile("own_vocab");
    println!("cargo::rerun-if-changed=src");
    Ok(())
}
