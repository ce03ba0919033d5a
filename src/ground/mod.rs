//! What a source text is evidence for, and a check of any value against it.
//!
//! ```
//! use needle::ground::{self, Evidence, Reason};
//! use needle::{Facts, NeedleTool};
//!
//! #[derive(NeedleTool)]
//! struct Invoice {
//!     total: f64,
//!     #[needle(format = "date")]
//!     due: String,
//! }
//!
//! let evidence = Evidence::new("Pay $2,450.00 by 9 March 2041.", &Facts::new());
//! let answer = r#"{"total": 2450, "due": "2024-03-09"}"#;
//! let grounding = ground::check(&Invoice::grammar(), answer, [&evidence])?;
//! assert_eq!(&evidence.text()[grounding.spans[0].span.clone()], "2,450.00");
//! assert_eq!(grounding.ungrounded[0].path, "due");
//! assert_eq!(grounding.ungrounded[0].reason, Reason::UnlicensedYear);
//! # Ok::<(), needle::ReadError>(())
//! ```

mod check;
mod claims;
mod digit_groups;
mod duration;
mod evidence;
mod facts;
mod fold;
mod identifiers;
mod keys;
mod literals;
mod locale;
mod mention;
mod occurrences;
mod report;
mod scan;
mod tokens;

pub use check::check;
pub use evidence::Evidence;
pub use facts::{Facts, FactsError};
pub use mention::{Mention, MentionKind, Standing};
pub use report::{Grounding, GroundingError, Located, Reason, Ungrounded};
