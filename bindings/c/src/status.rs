//! Turns each failure, a panic too, into a status and a message for the calling thread.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use needle_runtime::{BindError, ChoiceError, FormatError, MatchError, ReadError, VocabError};

/// How a call went.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Status {
    /// It did what was asked.
    Ok = 0,
    /// A pointer that is needed is null.
    NullPointer = 1,
    /// A buffer has too little room.
    ShortBuffer = 2,
    /// A pointer is misaligned, a text is not UTF-8, or a number is none of its constants.
    BadArgument = 3,
    /// An id is past the last token.
    UnknownToken = 4,
    /// The grammar does not allow the token or the bytes here.
    NotAllowed = 5,
    /// The document could not end within the budget.
    OverBudget = 6,
    /// The matcher does not remember that many tokens.
    RollbackTooFar = 7,
    /// The tokens, or their file, do not make a vocabulary.
    BadVocab = 8,
    /// The schema is malformed, allows nothing or cannot be enforced.
    BadSchema = 9,
    /// The format is ambiguous or past a limit, or cannot hold the reply.
    BadFormat = 10,
    /// The grammar and the vocabulary do not make a constraint.
    CannotBind = 11,
    /// The masks are for another vocabulary.
    WrongVocab = 12,
    /// The choice of tools cannot be followed.
    BadChoice = 13,
    /// The document or the reply is not valid.
    InvalidText = 14,
    /// A bug in Needle. Do nothing more with the matcher that was given, but free it.
    InternalError = 15,
}

/// Its message is already the thread's last error, so that a `Result` fits in a register.
#[derive(Debug)]
pub(crate) struct Failure(Status);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why this thread's latest failed call failed, in UTF-8. It lasts until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn needle_last_error() -> *const c_char {
    // A destructor in C++ may call this after the thread's storage has gone.
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

impl Status {
    #[cold]
    pub(crate) fn because(self, why: impl Display) -> Failure {
        let message = CString::new(why.to_string().replace('\0', "\\0")).unwrap_or_default();
        _ = LAST_ERROR.try_with(|last| last.replace(message));
        Failure(self)
    }
}

/// Runs the body of an exported function.
#[inline]
pub(crate) fn guard(body: impl FnOnce() -> Result) -> Status {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let why = owned.or(panic.downcast_ref().copied()).unwrap_or("a panic");
        Err(Status::InternalError.because(format_args!("a bug in Needle: {why}")))
    });
    result.map_or_else(|Failure(status)| status, |()| Status::Ok)
}

impl From<MatchError> for Failure {
    fn from(error: MatchError) -> Self {
        let status = match error {
            MatchError::UnknownToken { .. } => Status::UnknownToken,
            MatchError::OverBudget { .. } | MatchError::BudgetTooSmall { .. } => Status::OverBudget,
            MatchError::RollbackTooFar { .. } => Status::RollbackTooFar,
            _ => Status::NotAllowed,
        };
        status.because(error)
    }
}

impl From<BindError> for Failure {
    fn from(error: BindError) -> Self {
        let is_wrong = matches!(error, BindError::WrongVocab { .. });
        if is_wrong { Status::WrongVocab } else { Status::CannotBind }.because(error)
    }
}

macro_rules! failures {
    ($($error:ty => $status:ident),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Status::$status.because(error)
            }
        }
    )*};
}

failures!(VocabError => BadVocab, FormatError => BadFormat);
failures!(ChoiceError => BadChoice, ReadError => InvalidText);
#[cfg(feature = "compile")]
failures!(needle_codegen::SchemaError => BadSchema, needle_codegen::TokenizerError => BadVocab);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_a_message_for_its_thread_alone() {
        let message = || LAST_ERROR.with_borrow(CString::clone);
        assert_eq!(guard(|| panic!("at \0")), Status::InternalError);
        assert_eq!(&*message(), c"a bug in Needle: at \\0");
        assert_eq!(&*std::thread::spawn(message).join().unwrap(), c"");
    }
}
