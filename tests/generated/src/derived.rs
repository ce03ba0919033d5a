use alloc::{string::String, vec::Vec};

use needle::NeedleTool;

/// A derived type that the build script bakes.
#[derive(Debug, NeedleTool)]
pub struct Ticket {
    /// Such as `AB-12`.
    #[needle(pattern = "^[A-Z]{2}-[0-9]+$")]
    pub code: String,
    /// How urgent it is.
    pub level: Level,
    /// The tickets that it waits for.
    #[needle(length(max = 2))]
    pub blockers: Vec<Ticket>,
}

/// How urgent a ticket is.
#[derive(Debug, NeedleTool)]
pub enum Level {
    /// It can wait.
    Low,
    /// It cannot.
    High,
}
