//! Runs the tests that are written in C, and those of an export that fails.

use std::process::Command;

use needle_codegen::{Build, BuildError};

#[test]
fn the_tests_in_c_pass() {
    let output = Command::new(env!("CARGO_BIN_EXE_needle-c-tests")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn an_export_needs_a_c_name_of_its_own() {
    for name in ["", "2d", "my shop", "../shop", "größe", "Needle"] {
        assert!(matches!(Build::new().export_c(name), Err(BuildError::ExportName(_))), "{name}");
    }
}

#[test]
fn an_export_says_that_it_needs_the_library() {
    assert!(matches!(Build::new().export_c("shop"), Err(BuildError::NoCLibrary)));
}
