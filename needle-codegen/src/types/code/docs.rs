//! A schema's text as a doc comment that holds nothing but that text.
//!
//! Each line is an attribute of its own, so nothing ends the comment. No line is indented and all
//! of Markdown's signs are escaped, so nothing is a link, a tag or a block that runs as a test.

use proc_macro2::TokenStream;
use quote::quote;

/// `fallback` is Markdown of our own, for when the schema says nothing.
pub(super) fn lines(text: Option<&str>, fallback: &str) -> TokenStream {
    let text = text.map(str::trim).filter(|text| text.contains(char::is_alphanumeric));
    let lines: Vec<_> = match text {
        Some(text) => text.lines().map(escape).collect(),
        None => vec![fallback.into()],
    };
    let lines = lines.iter().map(|line| format!(" {line}").trim_end().to_owned());
    quote!(#(#[doc = #lines])*)
}

/// One line of Markdown that shows `text`.
pub(super) fn escape(text: &str) -> String {
    // rustc refuses a comment that changes the direction of text.
    let is_gap = |c: char| {
        c.is_whitespace()
            || c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let words: Vec<_> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
    let mut escaped = String::new();
    for c in words.join(" ").chars() {
        if "\\`~[]<>#&|*".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
