//! The bounds of a generic item's impl.
//!
//! They are on its parameters and not on its fields' types, which would be circular for a type that
//! holds itself.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::item::{Body, Item, Wrapper, Wrapping};

pub(super) fn bounded(item: &Item) -> syn::Generics {
    let mut generics = item.generics.clone();
    if generics.params.is_empty() {
        return generics;
    }
    let bounds = &mut generics.make_where_clause().predicates;
    for syn::TypeParam { ident, .. } in item.generics.type_params() {
        bounds.push(syn::parse_quote!(#ident: 'static));
        for ty in item.read.iter().filter(|ty| !is_phantom(ty)) {
            bounds.extend(uses(ty.to_token_stream(), ident).iter().map(
                |used| -> syn::WherePredicate { syn::parse_quote!(#used: __needle::NeedleTool) },
            ));
        }
    }
    for syn::LifetimeParam { lifetime, .. } in item.generics.lifetimes() {
        bounds.push(syn::parse_quote!(#lifetime: 'static));
    }
    for ty in &item.defaulted {
        bounds.push(syn::parse_quote!(#ty: ::core::default::Default));
    }
    if let Body::Wrapper(Wrapper { kind: Wrapping::From, field, .. }) = &item.body {
        let source = &field.ty;
        bounds.push(syn::parse_quote!(Self: ::core::convert::From<#source>));
    }
    generics
}

fn is_phantom(ty: &syn::Type) -> bool {
    matches!(ty, syn::Type::Path(it) if it.path.segments.last().is_some_and(|it| it.ident == "PhantomData"))
}

/// Whether `name` is the first word of any path in `ty`.
pub(super) fn mentions(ty: &syn::Type, name: &Ident) -> bool {
    !uses(ty.to_token_stream(), name).is_empty()
}

pub(super) fn mentions_parameter(code: &TokenStream, generics: &syn::Generics) -> bool {
    generics.params.iter().any(|parameter| {
        let name = match parameter {
            syn::GenericParam::Lifetime(it) => &it.lifetime.ident,
            syn::GenericParam::Type(it) => &it.ident,
            syn::GenericParam::Const(it) => &it.ident,
        };
        !uses(code.clone(), name).is_empty()
    })
}

/// Each `name` or `name::Associated` among `tokens`.
fn uses(tokens: TokenStream, name: &Ident) -> Vec<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ':');
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match (token, &tokens[index + 1..]) {
            (TokenTree::Group(group), _) => found.extend(uses(group.stream(), name)),
            _ if index > 0 && is_colon(&tokens[index - 1]) => {}
            (TokenTree::Ident(word), [colon, _, TokenTree::Ident(next), ..])
                if word == name && is_colon(colon) =>
            {
                found.push(quote!(#name::#next));
            }
            (TokenTree::Ident(word), _) if word == name => found.push(quote!(#name)),
            _ => {}
        }
    }
    found
}
