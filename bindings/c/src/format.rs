//! Replies of markers, free text and values. These need the feature `formats`.

use needle_runtime::{Format, Grammar};

use crate::arguments::{Bytes, New, create, needed, slice};
use crate::status::{Result, Status};

/// In place of a token, for a marker that has none.
pub const NEEDLE_NO_TOKEN: u32 = 4294967295;
/// In place of a greatest count.
pub const NEEDLE_UNBOUNDED: u32 = 4294967295;

/// Text that a model may also have as one special token.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Marker<'a> {
    /// How it is spelled.
    pub text: Bytes<'a>,
    /// Its token, or `NEEDLE_NO_TOKEN`.
    pub token: u32,
}

impl Marker<'_> {
    pub(crate) fn read(self) -> Result<needle_runtime::Marker> {
        let token = Some(self.token).filter(|&token| token != NEEDLE_NO_TOKEN);
        Ok(needle_runtime::Marker::new(self.text.text("text")?, token))
    }
}

/// Exactly this text, over any plain tokens.
#[unsafe(no_mangle)]
pub extern "C" fn needle_format_literal(text: Bytes<'_>, out: New<'_, Format>) -> Status {
    create(out, || text.text("text").map(Format::literal))
}

/// Exactly this token, special or plain.
#[unsafe(no_mangle)]
pub extern "C" fn needle_format_token(token: u32, out: New<'_, Format>) -> Status {
    create(out, || Ok(Format::token(token)))
}

/// A marker, in either of its forms.
#[unsafe(no_mangle)]
pub extern "C" fn needle_format_marker(
    marker: Option<&Marker<'_>>,
    out: New<'_, Format>,
) -> Status {
    create(out, || needed(marker, "marker")?.read().map(Format::marker))
}

/// A document of `grammar`.
#[unsafe(no_mangle)]
pub extern "C" fn needle_format_schema(grammar: Option<&Grammar>, out: New<'_, Format>) -> Status {
    create(out, || needed(grammar, "grammar").cloned().map(Format::schema))
}

/// Each of `parts` in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_format_sequence(
    parts: *const Option<&Format>,
    count: usize,
    out: New<'_, Format>,
) -> Status {
    // SAFETY: The caller's promise.
    create(out, || each(unsafe { slice(parts, count, "parts") }?).map(Format::sequence))
}

/// Any one of `parts`. With an empty literal among them, the others are optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_format_choice(
    parts: *const Option<&Format>,
    count: usize,
    out: New<'_, Format>,
) -> Status {
    // SAFETY: The caller's promise.
    create(out, || each(unsafe { slice(parts, count, "parts") }?).map(Format::choice))
}

fn each(parts: &[Option<&Format>]) -> Result<Vec<Format>> {
    parts.iter().map(|&part| needed(part, "parts[i]").cloned()).collect()
}

/// `item` from `min` to `max` times, with `separator` between each two.
#[unsafe(no_mangle)]
pub extern "C" fn needle_format_repeat(
    item: Option<&Format>,
    separator: Option<&Format>,
    min: u32,
    max: u32,
    out: New<'_, Format>,
) -> Status {
    create(out, || {
        let (item, separator) = (needed(item, "item")?, needed(separator, "separator")?);
        Ok(Format::repeat(item.clone(), separator.clone(), min..=max))
    })
}

/// Any UTF-8 text, or none.
#[unsafe(no_mangle)]
pub extern "C" fn needle_format_text(out: New<'_, Format>) -> Status {
    create(out, || Ok(Format::text()))
}

/// Any UTF-8 text up to the first `marker`, and the marker.
#[unsafe(no_mangle)]
pub extern "C" fn needle_format_text_until(
    marker: Option<&Marker<'_>>,
    out: New<'_, Format>,
) -> Status {
    create(out, || needed(marker, "marker")?.read().map(Format::text_until))
}

/// The same, held to the reasoning budget.
#[unsafe(no_mangle)]
pub extern "C" fn needle_format_reasoning_until(
    marker: Option<&Marker<'_>>,
    out: New<'_, Format>,
) -> Status {
    create(out, || needed(marker, "marker")?.read().map(Format::reasoning_until))
}

/// The grammar of the whole reply.
#[unsafe(no_mangle)]
pub extern "C" fn needle_format_grammar(format: Option<&Format>, out: New<'_, Grammar>) -> Status {
    create(out, || Ok(needed(format, "format")?.grammar()?))
}

/// Frees a format.
#[unsafe(no_mangle)]
pub extern "C" fn needle_format_free(format: Option<Box<Format>>) {
    drop(format);
}
