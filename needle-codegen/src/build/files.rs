//! What a build reads and writes, and what it tells Cargo.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::quote;

use super::BuildError;

pub(super) fn at(path: &Path) -> impl Fn(std::io::Error) -> BuildError {
    |error| BuildError::Io { path: path.into(), error }
}

/// The .json files in a folder and below it, in an order that no file system changes.
pub(super) fn json_files(folder: &Path) -> Result<Vec<PathBuf>, BuildError> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(at(&folder))? {
            let entry = entry.map_err(at(&folder))?;
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            // A link to a folder is not followed: it could lead in a circle.
            if entry.file_type().map_err(at(&path))?.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) {
                files.push(path);
            }
        }
    }
    files.sort();
    if files.is_empty() { Err(BuildError::EmptyFolder(folder.into())) } else { Ok(files) }
}

/// What a build has made, before any of it is written.
#[derive(Default)]
pub(super) struct Output(Vec<(String, Vec<u8>)>);

impl Output {
    /// Adds a file, and gives the expression that includes it in the generated code beside it.
    pub fn bytes(&mut self, name: String, bytes: Vec<u8>) -> TokenStream {
        let include = quote!(::core::include_bytes!(#name));
        self.0.push((name, bytes));
        include
    }

    /// As [`bytes`](Self::bytes), for a `&str`.
    pub fn text(&mut self, name: String, text: &str) -> TokenStream {
        let include = quote!(::core::include_str!(#name));
        self.0.push((name, text.into()));
        include
    }

    /// Leaves alone a file that would not change, so that rustc has no reason to run.
    pub fn write(&self, folder: &Path) -> Result<(), BuildError> {
        fs::create_dir_all(folder).map_err(at(folder))?;
        for (name, bytes) in &self.0 {
            let path = folder.join(name);
            if !fs::read(&path).is_ok_and(|old| old == *bytes) {
                fs::write(&path, bytes).map_err(at(&path))?;
            }
        }
        Ok(())
    }
}

/// The lines for Cargo to read.
#[derive(Default)]
pub(super) struct Directives(pub Vec<String>);

impl Directives {
    pub fn watch(&mut self, path: &Path) {
        self.add("rerun-if-changed", &path.display().to_string());
    }

    pub fn warn(&mut self, note: &str) {
        self.add("warning", note);
    }

    /// A line break in a schema's text or in a file's name must not start another directive.
    fn add(&mut self, key: &str, value: &str) {
        self.0.push(format!("cargo::{key}={}", value.replace(char::is_control, " ")));
    }
}
