//! Tool calls, as each family of models writes them. These need the feature `formats`.

use std::ffi::c_char;

use needle_runtime::{CallFormat, CallStyle, Grammar, Reasoning, Vocab};

use crate::arguments::{Bytes, New, Out, copy_out, create, needed, one_of, slice};
use crate::format::Marker;
use crate::grammar::Policy;
use crate::status::{Result, Status, guard};

/// A plain JSON list of calls.
pub const NEEDLE_STYLE_JSON: u32 = 0;
/// Hermes and Qwen.
pub const NEEDLE_STYLE_HERMES: u32 = 1;
/// SmolLM2.
pub const NEEDLE_STYLE_SMOLLM2: u32 = 2;
/// Llama 3.1.
pub const NEEDLE_STYLE_LLAMA3: u32 = 3;
/// Mistral Nemo.
pub const NEEDLE_STYLE_MISTRAL: u32 = 4;
/// Needle 2.
pub const NEEDLE_STYLE_NEEDLE2: u32 = 5;

/// As the style has it.
pub const NEEDLE_REASONING_DEFAULT: u32 = 0;
/// A reply has no reasoning.
pub const NEEDLE_REASONING_OFF: u32 = 1;
/// A reply may start with reasoning in `<think>` tags.
pub const NEEDLE_REASONING_OPTIONAL: u32 = 2;
/// It must.
pub const NEEDLE_REASONING_REQUIRED: u32 = 3;
/// The prompt ends with `<think>`, so the reply starts inside it.
pub const NEEDLE_REASONING_OPENED: u32 = 4;

/// Makes one model's way to write calls, from a `NEEDLE_STYLE_` and a `NEEDLE_REASONING_` constant.
/// A null `policy` is the style's own. `special_tokens` gives the markers their tokens; those that
/// are no marker are passed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_call_format_new(
    style: u32,
    reasoning: u32,
    policy: Option<&Policy>,
    special_tokens: *const Marker<'_>,
    special_count: usize,
    out: New<'_, CallFormat>,
) -> Status {
    use {CallStyle::*, Reasoning::*};
    create(out, || {
        let styles = [Json, Hermes, SmolLm2, Llama3, Mistral, Needle2];
        let mut format = CallFormat::new(one_of(styles, style, "style")?);
        let reasonings = [None, Some(Off), Some(Optional), Some(Required), Some(Opened)];
        if let Some(reasoning) = one_of(reasonings, reasoning, "reasoning")? {
            format = format.reasoning(reasoning);
        }
        if let Some(policy) = policy {
            format = format.policy(policy.read()?);
        }
        // SAFETY: The caller's promise.
        let markers = unsafe { slice(special_tokens, special_count, "special_tokens") }?;
        let markers = markers.iter().map(|marker| marker.read()).collect::<Result<Vec<_>>>()?;
        Ok(format.special_tokens(|text| markers.iter().find(|it| it.text() == text)?.token()))
    })
}

/// Frees a format of calls.
#[unsafe(no_mangle)]
pub extern "C" fn needle_call_format_free(format: Option<Box<CallFormat>>) {
    drop(format);
}

/// What a reply may call.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Tool<'a> {
    /// Any text.
    pub name: Bytes<'a>,
    /// The grammar of its arguments.
    pub arguments: Option<&'a Grammar>,
}

/// The grammar of a reply that may call `tools`. Bind it once: every choice of tools has its masks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_call_format_grammar(
    format: Option<&CallFormat>,
    tools: *const Tool<'_>,
    tool_count: usize,
    out: New<'_, Grammar>,
) -> Status {
    create(out, || {
        // SAFETY: The caller's promise.
        let tools = unsafe { slice(tools, tool_count, "tools") }?.iter();
        let tools = tools.map(|tool| {
            Ok((tool.name.text("name")?, needed(tool.arguments, "arguments")?.clone()))
        });
        Ok(needed(format, "format")?.grammar(tools.collect::<Result<Vec<_>>>()?)?)
    })
}

/// The text of a reply's tokens with each marker spelled out, and no NUL after it. `len` is set
/// also if it does not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_call_format_decode(
    format: Option<&CallFormat>,
    vocab: Option<&Vocab>,
    tokens: *const u32,
    token_count: usize,
    text: *mut c_char,
    capacity: usize,
    len: Out<'_, usize>,
) -> Status {
    guard(|| {
        // SAFETY: The caller's promise.
        let tokens = unsafe { slice(tokens, token_count, "tokens") }?;
        let decoded = needed(format, "format")?.decode(needed(vocab, "vocab")?, tokens);
        // SAFETY: The caller's promise.
        unsafe { copy_out(decoded.as_bytes(), (text.cast(), capacity, "text"), len) }
    })
}
