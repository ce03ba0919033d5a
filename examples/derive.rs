//! A derived type has a schema for prompts and a reader that checks every rule. No model is needed.
//!
//! `cargo run --example derive`

use needle::{NeedleTool, ReadError};

/// An invoice, shared as text.
#[derive(Debug, NeedleTool)]
struct Invoice {
    /// Who sent it.
    vendor: String,
    #[needle(range(min = 0))]
    total: f64,
    #[needle(format = "date")]
    due_date: String,
}

fn main() -> Result<(), ReadError> {
    println!("{}", Invoice::schema_json());

    let text = r#"{"vendor": "Acme Corp", "total": 1200.00, "due_date": "2026-09-01"}"#;
    let Invoice { vendor, total, due_date } = Invoice::from_json(text)?;
    println!("Pay {total:.2} to {vendor} by {due_date}.");

    if let Err(error) = Invoice::from_json(&text.replace("09-01", "02-30")) {
        println!("Refused: {error}");
    }
    Ok(())
}
