//! build.rs has baked the masks of `Invoice`, which is derived in the crate next door.
//!
//! `cargo run --manifest-path examples/baked-type/Cargo.toml`

use invoice_types::Invoice;
use needle::NeedleTool;

needle::include_schemas!();

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut matcher = baked::INVOICE.matcher();
    let start = r#"{"vendor": "Acme Corp", "total": 1200.00, "due_date": "2026-02-"#;
    matcher.advance_bytes(start.as_bytes())?;

    // A model would go on from here, token by token. February leaves it no way to write a 30.
    let mut text = start.to_owned();
    for end in [r#"30"}"#, r#"28"}"#] {
        match matcher.advance_bytes(end.as_bytes()) {
            Ok(()) => text += end,
            Err(error) => println!("{end} is refused: {error}"),
        }
    }

    println!("{:#?}", Invoice::from_json(&text)?);
    Ok(())
}
