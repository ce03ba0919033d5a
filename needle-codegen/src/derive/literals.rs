//! The values in attributes. They are literals, because machines are built before constants are.

use std::collections::HashSet;
use std::hash::Hash;

use needle_runtime::internal::Decimal;
use needle_runtime::internal::NONE;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Lit, LitStr, Token};

use super::item::Choices;

pub(super) fn string(tokens: TokenStream) -> syn::Result<LitStr> {
    syn::parse2(tokens.clone()).map_err(|_| Error::new_spanned(tokens, "expected a string literal"))
}

pub(super) fn number(tokens: TokenStream) -> syn::Result<Decimal> {
    let message = "expected a number literal of at most 38 digits, such as `-3` or `0.5`";
    let number = syn::parse2(tokens.clone()).ok().as_ref().and_then(decimal);
    number.ok_or_else(|| Error::new_spanned(tokens, message))
}

fn decimal(expr: &Expr) -> Option<Decimal> {
    match expr {
        Expr::Group(group) => decimal(&group.expr),
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
            decimal(expr).map(Decimal::negated)
        }
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(integer) => Decimal::parse(integer.base10_digits()),
            Lit::Float(float) => Decimal::parse(float.base10_digits().trim_end_matches('.')),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn step(tokens: TokenStream) -> syn::Result<Decimal> {
    let step = Some(number(tokens.clone())?).filter(|&step| step > Decimal::ZERO);
    step.ok_or_else(|| Error::new_spanned(tokens, "`multiple_of` must be above zero"))
}

pub(super) fn count(tokens: TokenStream) -> syn::Result<u32> {
    let count = syn::parse2(tokens.clone()).and_then(|it: syn::LitInt| it.base10_parse());
    count.ok().filter(|&count| count != NONE).ok_or_else(|| {
        Error::new_spanned(tokens, format!("expected an integer literal from 0 to {}", NONE - 1))
    })
}

pub(super) fn choices(tokens: TokenStream) -> syn::Result<Choices> {
    let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens)?;
    let list: Vec<_> = list.iter().map(ToTokens::to_token_stream).collect();
    match list.first().cloned().map(string) {
        Some(Ok(_)) => distinct(list, string, LitStr::value).map(Choices::Strings),
        _ => distinct(list, number, |&number| number).map(Choices::Numbers),
    }
}

fn distinct<T, K: Eq + Hash>(
    list: Vec<TokenStream>,
    parse: fn(TokenStream) -> syn::Result<T>,
    key: fn(&T) -> K,
) -> syn::Result<Vec<T>> {
    let mut seen = HashSet::new();
    let parse_new = |tokens: TokenStream| {
        let choice = Some(parse(tokens.clone())?).filter(|choice| seen.insert(key(choice)));
        choice.ok_or_else(|| Error::new_spanned(tokens, "this choice is listed twice; remove one"))
    };
    list.into_iter().map(parse_new).collect()
}
