//! What `#[needle::tool]` implements, and what a tool may return.

use std::fmt::Display;
use std::pin::Pin;

use crate::{Json, NeedleTool};

/// What goes back to the model: a tool's result, or the message of its error.
pub type Output = Result<Json, String>;

/// A tool at work.
pub type Running<'a> = Pin<Box<dyn Future<Output = Output> + Send + 'a>>;

/// The arguments of a function that works on a state `S`. [`#[needle::tool]`](crate::tool)
/// implements it for a type that has the function's name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool for a toolbox whose state is `{S}`",
    note = "put `#[needle::tool]` on the function",
    note = "if it takes a state, start from `Toolbox::with_state` with a value of that type"
)]
pub trait Function<S>: NeedleTool {
    /// Calls the function.
    #[doc(hidden)]
    fn call(self, state: &mut S) -> Running<'_>;
}

/// What a tool may return.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}` to a model",
    note = "return text, a number, a `bool`, `()` or `needle::Json`, or a `Vec`, an `Option` or \
            a `Result` of these; or implement `needle::tools::IntoOutput`"
)]
pub trait IntoOutput {
    /// The value as the model sees it.
    fn into_output(self) -> Output;
}

macro_rules! outputs {
    ($($($ty:ty),+ => |$value:pat_param| $output:expr;)*) => {$($(
        impl IntoOutput for $ty {
            fn into_output(self) -> Output {
                let $value = self;
                $output
            }
        }
    )+)*};
}

outputs! {
    Json => |json| Ok(json);
    () => |()| Ok(Json::Null);
    bool => |truth| Ok(Json::Bool(truth));
    String => |text| Ok(Json::String(text));
    &String, &str, std::borrow::Cow<'_, str> => |text| Ok(Json::String(text.into()));
    // NaN and the infinities are no JSON, so they are told as text.
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64 => |number| {
        let text = number.to_string();
        Ok(Json::from_json(&text).unwrap_or(Json::String(text)))
    };
}

#[cfg(feature = "serde_json")]
outputs! {
    serde_json::Value => |value| Json::from_json(&value.to_string()).into_output();
}

impl<T: IntoOutput> IntoOutput for Option<T> {
    fn into_output(self) -> Output {
        self.map_or(Ok(Json::Null), T::into_output)
    }
}

impl<T: IntoOutput> IntoOutput for Vec<T> {
    fn into_output(self) -> Output {
        self.into_iter().map(T::into_output).collect::<Result<_, _>>().map(Json::Array)
    }
}

impl<T: IntoOutput, E: Display> IntoOutput for Result<T, E> {
    fn into_output(self) -> Output {
        self.map_err(|error| error.to_string())?.into_output()
    }
}
