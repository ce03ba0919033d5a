//! Values that the text negates.

use needle::ground::Reason;
use needle::{Error, Needle};
use serde_json::json;

use crate::schema;
use crate::scripted::Scripted;

fn extract_olives(key: &str) -> Result<needle::Extraction<needle::Json>, Error> {
    let record =
        json!({"type": "object", "properties": {key: {"type": "string"}}, "required": [key]});
    let model = Scripted::weighing(&[(&format!(r#"{{"{key}": "olives"}}"#), 1.0)]);
    Needle::new(model).extract_with(&schema(&record.to_string()), "A pizza without olives")
}

#[test]
fn extract_with_rejects_negated_value() {
    let Err(Error::Ungrounded { json, error }) = extract_olives("topping") else { panic!() };
    assert_eq!(json, r#"{"topping": "olives"}"#);
    assert_eq!((error.0[0].path.as_str(), error.0[0].reason), ("topping", Reason::Negated));
}

#[test]
fn extract_with_returns_negated_value_under_exclusion_key() {
    assert!(extract_olives("excluded_topping").unwrap().fields[0].is_negated);
}
