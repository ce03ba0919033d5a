mod interpreter;
mod keywords;
mod limits;
mod random;
mod references;
mod shapes;
mod tools;

use serde_json::Value;

use super::{Lowered, Options, lower};
use crate::problem::Problem;

fn lowered(schema: impl ToString) -> Lowered {
    let lowered = lower(&schema.to_string(), &Options::default()).unwrap();
    interpreter::assert_finished(&lowered.form);
    lowered
}

fn problems(schema: impl ToString) -> Vec<Problem> {
    lower(&schema.to_string(), &Options::default()).map(drop).unwrap_err()
}

/// Both lists are JSON arrays of instances.
#[track_caller]
fn assert_judges(lowered: &Lowered, valid: Value, invalid: Value) {
    for (instances, expected) in [(valid, true), (invalid, false)] {
        for instance in instances.as_array().unwrap() {
            let accepted = interpreter::accepts(&lowered.form, lowered.form.root, instance);
            assert_eq!(accepted, expected, "{instance}");
        }
    }
}
