//! Derived types in a crate that has only `core` and `alloc`.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::collections::BTreeMap;
use alloc::string::String;

use needle_macros::NeedleTool;

/// A sensor's name.
#[derive(NeedleTool)]
#[needle(crate = needle_runtime, pattern = "^[a-z]+$")]
pub struct Name(pub String);

/// What a sensor reports.
#[derive(NeedleTool)]
#[needle(crate = needle_runtime)]
#[serde(tag = "kind")]
pub enum Report<T> {
    /// Nothing.
    Idle,
    /// Some values.
    Values {
        /// Where they come from.
        #[needle(length(max = 4))]
        sensor: Name,
        /// By channel.
        #[serde(flatten)]
        channels: BTreeMap<String, T>,
    },
}

#[test]
fn a_derived_type_reads_and_validates_without_std() {
    use needle_runtime::NeedleTool;

    let text = r#"{"kind": "Values", "sensor": "roof", "a": 7}"#;
    let report = Report::<u8>::from_json(text);
    assert!(matches!(report, Ok(Report::Values { channels, .. }) if channels["a"] == 7));
    assert!(Report::<u8>::grammar().validate(text).is_ok());
    assert!(Report::<u8>::grammar().validate(&text.replace("roof", "cellar")).is_err());
}
