//! JSON values whose numbers keep their spelling.
//!
//! serde_json rounds numbers unless a feature is on that would change every program that links it.
//! So before parsing, each number but a small integer gives way to `N.5`, where `N` is the index of
//! its spelling. No other float is ever in a parsed value.

use std::borrow::Cow;

use needle_runtime::{Json, NeedleTool};
use serde_json::value::RawValue;
use serde_json::{Number, Value};

use crate::problem::ProblemKind;

/// The most bytes in one document.
pub(super) const MAX_BYTES: usize = 64 << 20;
/// Each object takes some two kilobytes to compile, however little of the text it is.
const MAX_BRACES: usize = 500_000;

/// The spellings of the numbers in every document parsed so far.
#[derive(Default)]
pub(super) struct Spellings(Vec<String>);

impl Spellings {
    pub fn parse(&mut self, text: &str) -> Result<Value, ProblemKind> {
        if text.len() > MAX_BYTES {
            return Err(ProblemKind::TooLarge { what: "bytes", limit: MAX_BYTES });
        }
        if text.bytes().filter(|&byte| byte == b'{').count() > MAX_BRACES {
            return Err(ProblemKind::TooLarge { what: "opening braces", limit: MAX_BRACES });
        }
        // Checked as it was written, so that the columns in an error are true.
        checked(text)?;
        let text = text.trim_start_matches('\u{feff}');
        let text = replace_numbers(text, |number| {
            (number == "-0" || number.parse::<i64>().is_err()).then(|| {
                self.0.push(number.to_owned());
                format!("{}.5", self.0.len() - 1)
            })
        });
        serde_json::from_str(&text).map_err(|error| match error.to_string() {
            reason if reason.starts_with("recursion limit") => {
                ProblemKind::TooLarge { what: "levels of JSON nesting", limit: 127 }
            }
            reason => ProblemKind::Syntax(reason),
        })
    }

    /// The number as its document spells it.
    pub fn of(&self, number: &Number) -> Cow<'_, str> {
        match number.as_f64().filter(|_| number.is_f64()) {
            Some(index) => Cow::Borrowed(&self.0[index as usize]),
            None => Cow::Owned(number.to_string()),
        }
    }

    /// Compact JSON text.
    pub fn write(&self, value: &Value) -> String {
        replace_numbers(&value.to_string(), |number| {
            let index: usize = number.strip_suffix(".5")?.parse().ok()?;
            Some(self.0[index].clone())
        })
    }
}

/// The value in a text, or why the text is not JSON.
pub(super) fn checked(text: &str) -> Result<&RawValue, ProblemKind> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).map_err(|error| {
        if text.trim().is_empty() {
            return ProblemKind::Syntax("it is empty".into());
        }
        // The runtime's reader knows the usual slips by name.
        let hinted = Json::from_json(text).err().filter(|it| it.hint().is_some());
        ProblemKind::Syntax(hinted.map_or(error.to_string(), |it| it.to_string()))
    })
}

/// Copies valid JSON text, with the numbers for which `replace` has something else replaced.
fn replace_numbers(text: &str, mut replace: impl FnMut(&str) -> Option<String>) -> String {
    let bytes = text.as_bytes();
    let mut out = String::with_capacity(text.len());
    let (mut copied, mut at) = (0, 0);
    while at < bytes.len() {
        let start = at;
        at += 1;
        match bytes[start] {
            b'"' => {
                while bytes[at] != b'"' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at += 1;
            }
            b'-' | b'0'..=b'9' => {
                while matches!(bytes.get(at), Some(b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'))
                {
                    at += 1;
                }
                if let Some(other) = replace(&text[start..at]) {
                    out.push_str(&text[copied..start]);
                    out.push_str(&other);
                    copied = at;
                }
            }
            _ => {}
        }
    }
    out + &text[copied..]
}

/// `pointer` extended by one key.
pub(super) fn join(pointer: &str, key: &str) -> String {
    if key.contains(['~', '/']) {
        [pointer, "/", &key.replace('~', "~0").replace('/', "~1")].concat()
    } else {
        [pointer, "/", key].concat()
    }
}
