//! What can be wrong with a schema, and where.

use std::fmt;

/// One reason why a schema does not compile.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The path or URI of the document, if it has one.
    pub file: Option<String>,
    /// The JSON pointer of the keyword, or of the schema where no single keyword is at fault.
    pub pointer: String,
    /// The keyword at fault, or empty.
    pub keyword: String,
    /// What is wrong.
    pub kind: ProblemKind,
}

/// The kinds of [`Problem`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProblemKind {
    /// The file cannot be read.
    #[error("cannot be read: {0}")]
    Unreadable(String),
    /// The text is not JSON.
    #[error("cannot be read as JSON: {0}")]
    Syntax(String),
    /// A keyword has a value that means nothing.
    #[error("must be {expected}")]
    Malformed {
        /// What the keyword takes.
        expected: &'static str,
    },
    /// A member of a tool definition is misplaced or unknown, so its constraints would be lost.
    #[error("{0}")]
    InvalidDefinition(String),
    /// A reference leads nowhere.
    #[error("cannot resolve {reference:?}: {reason}")]
    Unresolved {
        /// The reference as the schema writes it.
        reference: String,
        /// Why it leads nowhere, and what to do.
        reason: String,
    },
    /// A valid construct that cannot be enforced exactly.
    #[error("cannot be enforced: {0}")]
    Unsupported(String),
    /// The schema has no instance.
    #[error("allows no value: {0}")]
    Unsatisfiable(String),
    /// The schema is past a stated limit.
    #[error("is past the limit of {limit} {what}; simplify or split the schema")]
    TooLarge {
        /// What is counted.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}#{}: ", self.file.as_deref().unwrap_or_default(), self.pointer)?;
        match self.keyword.as_str() {
            "" => write!(out, "the schema {}", self.kind),
            keyword => write!(out, "`{keyword}` {}", self.kind),
        }
    }
}

impl std::error::Error for Problem {}

/// Every reason why a schema does not compile.
#[derive(Clone, PartialEq, Eq)]
pub struct SchemaError(Vec<Problem>);

impl SchemaError {
    /// There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }
}

#[cfg(feature = "schema")]
impl SchemaError {
    /// A problem that no one keyword causes.
    pub(crate) fn of_whole(kind: ProblemKind) -> Self {
        Self(vec![Problem { file: None, pointer: String::new(), keyword: String::new(), kind }])
    }

    /// Names the file, which the steps after lowering do not know.
    pub(crate) fn in_file(mut self, path: &std::path::Path) -> Self {
        for problem in &mut self.0 {
            problem.file.get_or_insert_with(|| path.display().to_string());
        }
        self
    }
}

impl From<Vec<Problem>> for SchemaError {
    fn from(problems: Vec<Problem>) -> Self {
        Self(problems)
    }
}

/// One problem a line.
impl fmt::Display for SchemaError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

/// The message, since that is what a `main` that returns this error prints.
impl fmt::Debug for SchemaError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for SchemaError {}
