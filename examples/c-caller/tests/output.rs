//! Runs the program.

use std::process::Command;

use needle::NeedleTool;

needle::include_schemas!();

#[test]
fn c_writes_a_valid_receipt_and_cpp_knows_the_days_of_february() {
    let output = Command::new(env!("CARGO_BIN_EXE_c-caller")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let output = String::from_utf8(output.stdout).unwrap();
    let (receipt, days) = output.split_once('\n').unwrap();
    Receipt::from_json(receipt).unwrap();
    assert!(days.trim_end().ends_with("may come: 0 1 2"), "{days}");
}
