//! A type with keys, an enum, a pattern, formats and numbers.

#![expect(dead_code, reason = "only the grammar is used")]

use needle::NeedleTool;

#[derive(NeedleTool)]
pub struct Order {
    #[needle(pattern = "^[A-Z]{2}-[0-9]{6}$")]
    reference: String,
    #[needle(format = "date")]
    placed_on: String,
    status: Status,
    customer: Customer,
    lines: Vec<Line>,
}

#[derive(NeedleTool)]
enum Status {
    Pending,
    Shipped,
    Delivered,
}

#[derive(NeedleTool)]
struct Customer {
    full_name: String,
    #[needle(format = "email")]
    email: String,
    phone: Option<String>,
}

#[derive(NeedleTool)]
struct Line {
    #[needle(length(max = 80))]
    description: String,
    quantity: u16,
    unit_price: f64,
}
