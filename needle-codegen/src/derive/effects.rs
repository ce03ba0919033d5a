//! Emits `NeedleTool::get_effect`.
//!
//! A tool has the greatest effect of its own attribute, its enum's attribute, and the types whose
//! members are its arguments. So wrapping or flattening a destructive type keeps it destructive.

use needle_runtime::internal::Effect;
use proc_macro2::TokenStream;
use quote::quote;

use super::contents::tool;
use super::item::{Body, Content, Enum, Item, Style};

/// The method for a derived `item`. It is empty where the trait's default is right.
pub(super) fn emit_effect(item: &Item) -> TokenStream {
    emit_method(match &item.body {
        Body::Struct(content) => emit_content_effect(item.effect, content),
        Body::Wrapper(wrapper) => {
            let (effect, inner) = (emit_constant(item.effect), tool(&wrapper.field));
            Some(quote!(::core::cmp::max(#effect, #inner::get_effect(__variant_index, __depth))))
        }
        Body::Enum(body) => emit_enum_effect(item.effect, body),
        Body::Refused => None,
    })
}

/// The method for a type that has `effect` whatever its variant.
#[cfg(feature = "types")]
pub(crate) fn emit_fixed_effect(effect: Effect) -> TokenStream {
    emit_method((effect != Effect::Unspecified).then(|| emit_constant(effect)))
}

fn emit_method(body: Option<TokenStream>) -> TokenStream {
    let body = body.iter();
    quote!(#(
        #[inline]
        fn get_effect(__variant_index: ::core::option::Option<::core::primitive::usize>, __depth: ::core::primitive::u8) -> __needle::Effect {
            #body
        }
    )*)
}

fn emit_constant(effect: Effect) -> TokenStream {
    match effect {
        Effect::Unspecified => quote!(__needle::Effect::Unspecified),
        Effect::ReadOnly => quote!(__needle::Effect::ReadOnly),
        Effect::Destructive => quote!(__needle::Effect::Destructive),
    }
}

/// The expression for a struct or a variant that declares `effect`, unless it is always unspecified.
fn emit_content_effect(effect: Effect, content: &Content) -> Option<TokenStream> {
    let newtype_field = content.fields.iter().filter(|_| content.style == Style::Newtype);
    let flattened_fields = content.flattened.iter().map(|(_, field)| field);
    let inner_types: Vec<_> = newtype_field.chain(flattened_fields).map(tool).collect();
    (effect != Effect::Unspecified || !inner_types.is_empty()).then(|| {
        inner_types.iter().fold(emit_constant(effect), |expression, inner| {
            quote!(::core::cmp::max(#expression, #inner::get_effect(::core::option::Option::None, __depth)))
        })
    })
}

fn emit_enum_effect(effect: Effect, body: &Enum) -> Option<TokenStream> {
    let arms = body.variants.iter().enumerate().filter_map(|(index, variant)| {
        let expression = emit_content_effect(effect.max(variant.effect), &variant.content)?;
        Some(quote!(::core::option::Option::Some(#index) => #expression,))
    });
    let arms: Vec<_> = arms.collect();
    let variant_count = body.variants.len();
    let (effect, destructive) = (emit_constant(effect), emit_constant(Effect::Destructive));
    (!arms.is_empty()).then(|| {
        quote!(match __variant_index {
            #(#arms)*
            ::core::option::Option::None if __depth > 0 && ::core::iter::Iterator::any(
                &mut (0..#variant_count),
                |__index| <Self as __needle::NeedleTool>::get_effect(::core::option::Option::Some(__index), __depth - 1) == #destructive,
            ) => #destructive,
            _ => #effect,
        })
    })
}
