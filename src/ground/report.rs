//! What a check finds.

use std::fmt;
use std::ops::Range;

/// Where a value's strings and numbers stand in the sources, and which do not.
///
/// Each list is in the order of the value. An open value that no source contains is in none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grounding {
    /// The values that have evidence.
    pub spans: Vec<Located>,
    /// The values that are flagged.
    pub ungrounded: Vec<Ungrounded>,
    /// The times whose clock time has evidence and whose UTC offset has none, each with
    /// [`Reason::UnknownTimezone`]. They are in `spans` too, and not in `ungrounded`.
    pub assumed_offsets: Vec<Ungrounded>,
}

impl Grounding {
    /// The spans, if nothing is flagged.
    ///
    /// # Errors
    ///
    /// Lists every value that is.
    pub fn into_result(self) -> Result<Vec<Located>, GroundingError> {
        if self.ungrounded.is_empty() {
            Ok(self.spans)
        } else {
            Err(GroundingError(self.ungrounded))
        }
    }
}

/// A value and its evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Located {
    /// Such as `items[2].price`. It is empty for the root.
    pub path: String,
    /// Which of the sources, counted from 0.
    pub source: usize,
    /// The bytes in that source. It is empty for a year that only the `date` fact gives.
    pub span: Range<usize>,
}

/// A value that is flagged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ungrounded {
    /// Such as `items[2].price`. It is empty for the root.
    pub path: String,
    /// Why.
    pub reason: Reason,
}

/// Why a value is flagged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// No source writes or implies it.
    Absent,
    /// Its year is neither stated by a source nor licensed by the `date` fact.
    UnlicensedYear,
    /// It is one reading of something like `03/04/2026`, and nothing says which is meant.
    Ambiguous,
    /// Wherever it stands, the source negates it.
    Negated,
    /// It has a UTC offset that neither a source nor the `timezone` fact determines.
    UnknownTimezone,
}

impl fmt::Display for Ungrounded {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.reason {
            Reason::Absent => "is not in the source",
            Reason::UnlicensedYear => "has a year that neither the source nor a `date` fact gives",
            Reason::Ambiguous => "is ambiguous in the source; a `locale` fact would settle it",
            Reason::Negated => "is negated in the source",
            Reason::UnknownTimezone => {
                "has a UTC offset that the source does not determine; give a `timezone` fact (and \
                 a `date` fact, if the zone has daylight saving time), or use a type without an offset"
            }
        };
        write!(out, "{} {reason}", if self.path.is_empty() { "the value" } else { &self.path })
    }
}

/// Every value that a check flags.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", Vec::from_iter(.0.iter().map(Ungrounded::to_string)).join("; "))]
pub struct GroundingError(pub Vec<Ungrounded>);
