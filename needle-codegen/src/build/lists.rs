//! The enum of a tool list, with a variant that holds each tool's arguments.

use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;

use crate::derive::derive_needle_tool;
use crate::types::ident;
use crate::types::names::{Case, Scope};

pub(super) struct List {
    pub name: String,
    /// Each tool's name, and the type of its arguments.
    pub tools: Vec<(String, String)>,
}

impl List {
    pub fn new(path: &Path, scope: &mut Scope) -> Self {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = file.split('.').next().unwrap_or_default();
        Self { name: scope.name(&format!("{stem} call")), tools: Vec::new() }
    }

    /// Its parent must have the runtime's internals in scope as `__needle`, and the tools' types.
    pub fn code(&self) -> TokenStream {
        let (name, module) = (ident(&self.name), ident(&format!("__list_{}", self.name)));
        let (tools, types): (Vec<_>, Vec<_>) =
            self.tools.iter().map(|(tool, ty)| (tool.as_str(), ident(ty))).unzip();
        let variants = Scope::new(Case::Camel).names(tools.iter().copied());
        let variants = Vec::from_iter(variants.iter().map(|it| ident(it)));
        let docs = tools.iter().map(|tool| format!(" A call of `{}`.", tool.escape_debug()));
        let derived = derive_needle_tool(quote! {
            #[needle(crate = self)]
            enum #name { #(#[serde(rename = #tools)] #variants(super::#types)),* }
        });
        quote! {
            #[allow(unused_imports)]
            pub use #module::#name;
            #[allow(non_snake_case, dead_code, clippy::all, clippy::pedantic, clippy::nursery)]
            mod #module {
                use super::__needle as internal;

                /// A call of one of the tools in a list.
                #[derive(Debug, Clone, PartialEq)]
                pub enum #name { #(#[doc = #docs] #variants(super::#types)),* }

                #derived
            }
        }
    }
}
