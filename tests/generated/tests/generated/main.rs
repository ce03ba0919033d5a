//! What a build script makes: its masks, its types and its files.

mod build;
mod masks;
mod serde_integers;
mod types;

use std::path::{Path, PathBuf};

const TOKENIZER: &str = "tokenizer.json";

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}
