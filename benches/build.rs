//! Prepares the two benchmarks that need a build script, each under its feature.

// The derive looks for its parts under this name.
#[cfg(feature = "baked")]
extern crate self as needle;
#[cfg(feature = "baked")]
use {
    needle_macros::NeedleTool,
    needle_runtime::{Vocab, internal},
};

#[cfg(feature = "baked")]
#[path = "src/o200k.rs"]
mod o200k;
#[cfg(feature = "baked")]
#[path = "src/bin/baked/order.rs"]
mod order;

fn main() -> anyhow::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "baked")]
    {
        let vocab = Vocab::new(o200k::tokens(&tiktoken_rs::o200k_base()?), &[o200k::END])?;
        needle_codegen::Build::new().tool::<order::Order>().vocab(vocab).compile()?;
    }
    #[cfg(feature = "c")]
    {
        let source = "src/bin/rust_and_c/engine.c";
        println!("cargo::rerun-if-changed={source}");
        cc::Build::new()
            .include(std::env::var("DEP_NEEDLE_INCLUDE")?)
            .file(source)
            .compile("engine");
    }
    Ok(())
}
