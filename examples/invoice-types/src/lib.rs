//! A build script cannot see its own package's types, so a type to be baked has a crate of its own.

use needle::NeedleTool;

/// An invoice, shared as text.
#[derive(Debug, NeedleTool)]
pub struct Invoice {
    /// Who sent it.
    pub vendor: String,
    #[needle(range(min = 0))]
    pub total: f64,
    #[needle(format = "date")]
    pub due_date: String,
}
