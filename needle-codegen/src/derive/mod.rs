//! `#[derive(NeedleTool)]`.
//!
//! `serde` and `attributes` parse an item into an [`item::Item`], `lower` builds its machines, and
//! `rules`, `contents` and `expand` write the code. What a field's type means is left to the trait.
//! Each step notes its mistakes and carries on, so that all of them are reported at once.

mod attributes;
mod bounds;
mod contents;
mod effects;
mod expand;
mod item;
mod literals;
mod lower;
mod rules;
mod serde;

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};

#[cfg(feature = "types")]
pub(crate) use effects::emit_fixed_effect;

/// Expands the derive, to an impl or to compile errors.
pub fn derive_needle_tool(input: TokenStream) -> TokenStream {
    let mut input: syn::DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let item = serde::parse(&mut input, &mut errors);
    let code = expand::expand(&item, &mut errors);
    errors.0.into_iter().map(syn::Error::into_compile_error).chain([code]).collect()
}

#[derive(Default)]
struct Errors(Vec<syn::Error>);

impl Errors {
    fn add(&mut self, span: Span, message: impl Display) {
        self.0.push(syn::Error::new(span, message));
    }

    fn note<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }
}
