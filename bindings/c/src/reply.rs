//! Reading and writing replies that call tools. These need the feature `formats`.

use needle_runtime::CallFormat;

use crate::arguments::{Bytes, New, create, needed, slice};
use crate::format::NEEDLE_NO_TOKEN;
use crate::status::{Result, Status};

/// One call in a reply.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The tool's name.
    pub name: Bytes<'a>,
    /// A JSON value.
    pub arguments: Bytes<'a>,
    /// Mistral's calls have one. Otherwise its data is null.
    pub id: Bytes<'a>,
}

/// What a model said in one turn.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Reply<'a> {
    /// What stood between the tags. Without them, its data is null.
    pub reasoning: Bytes<'a>,
    /// The plain text before the calls or in their place.
    pub answer: Bytes<'a>,
    /// In the order in which they were written.
    pub calls: *const Call<'a>,
    /// How many calls there are.
    pub call_count: usize,
}

/// A stretch of a written reply. They are apart so that users' text need never become a token of
/// control, whatever it spells.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    /// How it is spelled.
    pub text: Bytes<'a>,
    /// Whether it is a marker, and not text to encode as plain tokens.
    pub is_marker: bool,
    /// A marker's token, or `NEEDLE_NO_TOKEN`.
    pub token: u32,
}

/// A written reply.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Pieces<'a> {
    /// In order.
    pub items: *const Piece<'a>,
    /// How many there are.
    pub count: usize,
}

/// A result with the items and the texts that it points to. C sees only the first field.
#[repr(C)]
#[derive(Debug)]
pub struct Owned<T, Item> {
    view: T,
    items: Vec<Item>,
    texts: Texts,
}

#[derive(Debug, Default)]
struct Texts(Vec<String>);

impl Texts {
    /// A copy that lasts as long as `self`, wherever that moves.
    fn keep(&mut self, text: Option<&str>) -> Bytes<'static> {
        let kept = text.map(|text| std::ptr::from_ref(self.0.push_mut(text.into()).as_str()));
        // SAFETY: The result only goes into the `Owned` that holds these texts, and is private there.
        Bytes::new(kept.map(|text| unsafe { &*text }))
    }
}

/// Splits a reply whose markers are spelled out. Neither a call's name nor its arguments are held
/// against any tool. With `is_partial` the text may stop anywhere, and the calls are those that are
/// whole.
#[unsafe(no_mangle)]
pub extern "C" fn needle_call_format_read(
    format: Option<&CallFormat>,
    text: Bytes<'_>,
    is_partial: bool,
    out: New<'_, Owned<Reply<'static>, Call<'static>>>,
) -> Status {
    create(out, || {
        let (format, text) = (needed(format, "format")?, text.text("text")?);
        let reply = if is_partial { format.read_partial(text) } else { format.read(text)? };
        let mut texts = Texts::default();
        let items = Vec::from_iter(reply.calls.iter().map(|call| Call {
            name: texts.keep(Some(&call.name)),
            arguments: texts.keep(Some(call.arguments)),
            id: texts.keep(call.id.as_deref()),
        }));
        let (reasoning, answer) = (texts.keep(reply.reasoning), texts.keep(Some(reply.answer)));
        let view = Reply { reasoning, answer, calls: items.as_ptr(), call_count: items.len() };
        Ok(Owned { view, items, texts })
    })
}

/// Frees a reply that `needle_call_format_read` made, with its texts.
#[unsafe(no_mangle)]
pub extern "C" fn needle_reply_free(reply: Option<Box<Owned<Reply<'static>, Call<'static>>>>) {
    drop(reply);
}

/// Writes a reply as its family's chat template would, for a conversation's history.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_call_format_write(
    format: Option<&CallFormat>,
    reply: Option<&Reply<'_>>,
    out: New<'_, Owned<Pieces<'static>, Piece<'static>>>,
) -> Status {
    create(out, || {
        let reply = needed(reply, "reply")?;
        // SAFETY: The caller's promise.
        let calls = unsafe { slice(reply.calls, reply.call_count, "calls") }?.iter().map(|call| {
            let (name, arguments) = (call.name.text("name")?, call.arguments.text("arguments")?);
            let id = call.id.optional_text("id")?.map(Into::into);
            Ok(needle_runtime::Call { id, ..needle_runtime::Call::new(name, arguments) })
        });
        let pieces = needed(format, "format")?.write(&needle_runtime::Reply {
            reasoning: reply.reasoning.optional_text("reasoning")?,
            answer: reply.answer.text("answer")?,
            calls: calls.collect::<Result<_>>()?,
        })?;
        let mut texts = Texts::default();
        let items = Vec::from_iter(pieces.iter().map(|piece| {
            let (is_marker, token) = match piece {
                needle_runtime::Piece::Marker(marker) => (true, marker.token()),
                needle_runtime::Piece::Text(_) => (false, None),
            };
            let text = texts.keep(Some(piece.as_str()));
            Piece { text, is_marker, token: token.unwrap_or(NEEDLE_NO_TOKEN) }
        }));
        Ok(Owned { view: Pieces { items: items.as_ptr(), count: items.len() }, items, texts })
    })
}

/// Frees a written reply, with its texts.
#[unsafe(no_mangle)]
pub extern "C" fn needle_pieces_free(pieces: Option<Box<Owned<Pieces<'static>, Piece<'static>>>>) {
    drop(pieces);
}
