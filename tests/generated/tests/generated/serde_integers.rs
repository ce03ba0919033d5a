//! Large integers through serde are exact or an error.

use needle::{Json, NeedleTool};

needle::import_schema!("parts/ledger.json", serde);

#[test]
fn deserialize_rejects_rounded_integer() {
    for number in ["18446744073709551617", "-9223372036854775809", "9007199254740993.0"] {
        let text = format!(r#"{{"balance": {number}}}"#);
        let message = serde_json::from_str::<Ledger>(&text).unwrap_err().to_string();
        assert!(message.starts_with("balance: expected an exact integer"), "{message}");
        let expected_balance: i128 = number.trim_end_matches(".0").parse().unwrap();
        assert_eq!(Ledger::from_json(&text).unwrap().balance, expected_balance);
    }
}

#[test]
fn deserialize_accepts_exact_integer_and_large_float() {
    let parse_ledger = |text| serde_json::from_str::<Ledger>(text).unwrap();
    assert_eq!(parse_ledger(r#"{"balance": 18446744073709551615}"#).balance, i128::from(u64::MAX));
    let expected = Ledger { balance: 1000, rate: Some(1e30) };
    assert_eq!(parse_ledger(r#"{"balance": 1e3, "rate": 1e30}"#), expected);
}

#[test]
fn serialize_json_keeps_integer_or_fails() {
    let serialize_number = |text: &str| serde_json::to_string(&Json::from_json(text).unwrap());
    for text in ["18446744073709551617".to_owned(), i128::MIN.to_string(), u128::MAX.to_string()] {
        assert_eq!(serialize_number(&text).unwrap(), text);
    }
    assert!(serialize_number(&format!("{}0", u128::MAX)).is_err());
    assert_eq!(serialize_number("2.5").unwrap(), "2.5");
}
