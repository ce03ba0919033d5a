//! Reads an invoice with a model that runs in this process.
//!
//! `cargo run --example invoice --features local -- [MODEL] [TEXT]`

use std::process::ExitCode;

use needle::{Needle, NeedleTool};

const MODEL: &str = "HuggingFaceTB/SmolLM2-360M-Instruct";
const TEXT: &str = "Invoice from Acme Corp, $1,200.00, due 1 Sep 2026";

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

fn read(model: &str, text: &str) -> Result<Invoice, needle::Error> {
    eprintln!("Loading {model}");
    let mut needle = Needle::local(model)?;
    eprintln!("Reading {text:?}");
    needle.extract(text)
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let invoice = match arguments.as_slice() {
        [] => read(MODEL, TEXT),
        [model] => read(model, TEXT),
        [model, text] => read(model, text),
        _ => {
            eprintln!("usage: invoice [MODEL] [TEXT], with the text in quotes");
            return ExitCode::FAILURE;
        }
    };
    match invoice {
        Ok(invoice) => {
            println!("{invoice:#?}");
            println!("Pay {:.2} to {} by {}.", invoice.total, invoice.vendor, invoice.due_date);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
