//! `import_schema!`: the types of one schema, with no build script.

use std::path::Path;

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::quote;

use super::names::Scope;
use super::{Source, Surroundings};
use crate::Compiler;

/// Expands `$crate, "path"` or `$crate, "path", serde` to items, or to a compile error.
pub fn import_schema(input: TokenStream) -> TokenStream {
    let arguments = |input: syn::parse::ParseStream<'_>| {
        let krate = input.parse()?;
        input.parse::<syn::Token![,]>()?;
        let path = input.parse()?;
        input.parse::<Option<syn::Token![,]>>()?;
        match input.parse::<Option<syn::Ident>>()? {
            Some(option) if option != "serde" => {
                Err(syn::Error::new(option.span(), "the only option is `serde`"))
            }
            option => expand(&krate, &path, option.is_some()),
        }
    };
    syn::parse::Parser::parse2(arguments, input).unwrap_or_else(syn::Error::into_compile_error)
}

fn expand(krate: &TokenTree, path: &syn::LitStr, serde: bool) -> syn::Result<TokenStream> {
    let refuse = |error| syn::Error::new(path.span(), error);
    let folder = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let compiler = Compiler::new();
    let source = Source::read(&Path::new(&folder).join(path.value()), &compiler).map_err(refuse)?;
    let files: Vec<_> = source.files().map(|file| file.to_string_lossy().into_owned()).collect();

    let mut scope = Scope::of_types();
    let root = scope.name(&source.title());
    let types = source.into_types(root, &mut scope, &compiler).map_err(refuse)?;
    let machine = Literal::byte_string(&types.machine_bytes());
    let schema_json = types.schema_json();
    let (machine, schema_json) = (quote!(#machine), quote!(#schema_json));
    let items = types.code(&Surroundings { machine, schema_json, baked: None, serde });
    let module = quote::format_ident!("__needle_{}", types.root_name());
    // Including a file is the one way to tell Cargo that the expansion depends on it.
    Ok(quote! {
        #[allow(non_snake_case)]
        mod #module {
            use #krate::internal as __needle;
            pub use types::*;
            mod types { #items }
            #(const _: &[u8] = ::core::include_bytes!(#files);)*
        }
        #[allow(unused_imports)]
        pub use #module::*;
    })
}
