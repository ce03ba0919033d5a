//! Writes a field's rules as a constant, and the assertions about the field's type.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::Errors;
use super::item::{Choices, Rules, Stated};
use super::lower::Lowering;
use crate::emit::values::{bound, decimal, option, some};

/// An expression of type `&'static Rules`, or `None` for no rules. Their strings become values of
/// `texts`, whose machine is the static `__TEXTS`.
pub(super) fn constant(
    rules: &Rules,
    texts: &mut Lowering,
    errors: &mut Errors,
) -> Option<TokenStream> {
    let mut fields = Vec::new();
    let mut set = |name: &str, value: Option<TokenStream>| {
        let name = format_ident!("{name}");
        fields.extend(value.map(|value| quote!(#name: #value)));
    };
    set("min", rules.min.map(|(min, _)| some(bound(min))));
    set("max", rules.max.map(|(max, _)| some(bound(max))));
    set("multiple_of", rules.multiple_of.map(|(step, _)| some(decimal(step))));
    set("unique", rules.unique.map(|_| quote!(true)));
    set("free", rules.free.map(|_| quote!(true)));
    if let Some(((min, max), _)) = rules.length {
        let max = option(max);
        set("length", Some(quote!((#min, #max))));
    }
    if let Some((Choices::Numbers(numbers), _)) = &rules.one_of {
        let numbers = numbers.iter().copied().map(decimal);
        set("numbers", Some(quote!(&[#(#numbers),*])));
    }
    if let Some((value, (min, max))) = texts.text(rules, errors) {
        let (value, one_of, max) = (value.0, rules.strings(), option(max));
        let [pattern, format] =
            [&rules.pattern, &rules.format].map(|it| option(it.as_ref().map(|(text, _)| text)));
        let text = quote!(__needle::TextRules {
            place: __needle::Place { machine: &__TEXTS, value: __needle::ValueId(#value) },
            recogniser: __RECOGNISERS[#value as ::core::primitive::usize],
            pattern: #pattern,
            format: #format,
            one_of: &[#(#one_of),*],
            lengths: (#min, #max),
        });
        set("text", Some(some(text)));
    }
    if let Some((inner, _)) = &rules.inner {
        set("inner", constant(inner, texts, errors).map(some));
    }
    (!fields.is_empty()).then(|| quote!(&__needle::Rules { #(#fields,)* ..*__needle::Rules::NONE }))
}

/// For each rule, an expression that fails constant evaluation at the rule's attribute unless it
/// suits the type `ty`. `constant` names the rules.
pub(super) fn assertions(rules: &Rules, ty: &syn::Type, constant: &Ident) -> Vec<TokenStream> {
    let levels = std::iter::successors(Some(rules), |it| it.inner.as_ref().map(|(it, _)| &**it));
    let mut assertions = Vec::new();
    for (depth, rules) in (0_u32..).zip(levels) {
        for (rule, span) in stated(rules) {
            let (rule, span) = (format_ident!("{rule}"), Span::call_site().located_at(span));
            let outline = quote!(<#ty as __needle::NeedleTool>::DETAIL);
            assertions.push(quote_spanned! {span=>
                if let ::core::option::Option::Some(__why) =
                    #outline.refusal(#constant, #depth, __needle::Rule::#rule)
                {
                    ::core::panic!("{}", __why)
                }
            });
        }
    }
    assertions
}

/// An expression that fails constant evaluation at `ty` if it holds a set or a map that is refused.
///
/// Each costs rustc time, so the commonest types go without. If their names have been given other
/// meanings, building the set or the map still fails.
pub(super) fn type_assertion(ty: &syn::Type) -> Option<TokenStream> {
    const PLAIN: &str =
        "< > Option Vec String bool char f32 f64 i8 i16 i32 i64 u8 u16 u32 u64 usize";
    let is_plain = |token: TokenTree| {
        let token = token.to_string();
        PLAIN.split(' ').any(|word| word == token)
    };
    let span = Span::call_site().located_at(ty.span());
    (!ty.to_token_stream().into_iter().all(is_plain)).then(
        || quote_spanned!(span=> __needle::Outline::check(<#ty as __needle::NeedleTool>::DETAIL)),
    )
}

/// The name in the runtime's `Rule` of each rule that is stated.
fn stated(rules: &Rules) -> impl Iterator<Item = (&'static str, Span)> {
    fn span<T>(stated: &Stated<T>) -> Option<Span> {
        stated.as_ref().map(|(_, span)| *span)
    }
    let one_of = if rules.strings().is_empty() { "OneOfNumbers" } else { "OneOfStrings" };
    let all = [
        ("Range", span(&rules.min).or(span(&rules.max))),
        ("MultipleOf", span(&rules.multiple_of)),
        ("Length", span(&rules.length)),
        ("Pattern", span(&rules.pattern)),
        ("Format", span(&rules.format)),
        (one_of, span(&rules.one_of)),
        ("Unique", span(&rules.unique)),
        ("Inner", span(&rules.inner)),
    ];
    all.into_iter().filter_map(|(rule, span)| Some((rule, span?)))
}
