//! How a type is spelled, read and described in one place.

use needle_runtime::internal::Machine;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{Writer, ident};
use crate::emit::values::{bound, decimal, option, some};
use crate::emit::{self, reader};
use crate::form::ValueId;
use crate::types::model::{Rules, Slot, TextRules, Type};

pub(super) fn place(ValueId(value): ValueId) -> TokenStream {
    let value = Literal::u32_unsuffixed(value);
    quote!(place(#value))
}

/// A statement that refuses the next value unless it conforms.
pub(super) fn check(value: ValueId) -> TokenStream {
    let (reader, place) = (reader::reader(), place(value));
    quote!(#reader.check(#place)?;)
}

fn rules_name(index: usize) -> Ident {
    format_ident!("__RULES_{index}")
}

impl<'a> Writer<'a> {
    pub(super) fn spell(&self, ty: &Type) -> TokenStream {
        let (open, inner) = match ty {
            Type::Null => return quote!(()),
            Type::Plain(name) => return ident(name).into_token_stream(),
            Type::Named(id) => return ident(&self.plan.items[id.0].name).into_token_stream(),
            Type::Option(inner) => (quote!(Option<), inner),
            Type::Box(inner) => (quote!(Box<), inner),
            Type::Vec(inner) => (quote!(Vec<), inner),
            Type::Map(inner) => (quote!(BTreeMap < String,), inner),
        };
        let inner = self.spell(inner);
        quote!(#open #inner>)
    }

    /// An expression of type `&'static Rules`.
    pub(super) fn rules(&mut self, rules: &'a Rules) -> TokenStream {
        if *rules == Rules::default() {
            return quote!(__needle::Rules::NONE);
        }
        rules_name(self.rules.insert_full(rules).0).into_token_stream()
    }

    /// An expression of type `Result<T, ReadError>`. `checked` says that the value conforms.
    pub(super) fn read(&mut self, slot: &'a Slot, checked: bool) -> TokenStream {
        let (ty, reader) = (self.spell(&slot.ty), reader::reader());
        let rules = self.rules(&slot.rules);
        let read = quote!(<#ty>::read(#reader, #rules));
        if slot.exact || checked {
            return read;
        }
        let place = place(slot.value);
        quote!(#reader.check(#place).and_then(|()| #read))
    }

    /// An expression of type `Schema`.
    pub(super) fn describe(&mut self, slot: &'a Slot) -> TokenStream {
        let (ty, rules) = (self.spell(&slot.ty), self.rules(&slot.rules));
        quote!(<#ty>::describe(definitions, #rules))
    }

    pub(super) fn rule_constants(&self, machine: &Machine) -> TokenStream {
        let constants = self.rules.iter().enumerate().map(|(index, rules)| {
            let (name, rules) = (rules_name(index), constant(rules, machine));
            quote!(const #name: &__needle::Rules = #rules;)
        });
        constants.collect()
    }
}

fn constant(rules: &Rules, machine: &Machine) -> TokenStream {
    let Rules { min, max, multiple_of, numbers, length, text, unique, free, inner } = rules;
    let text = text.as_ref().map(|TextRules { value, pattern, format }| {
        let (place, pattern, format) =
            (place(*value), option(pattern.as_ref()), option(format.as_ref()));
        let recogniser = emit::recogniser(machine, value.0);
        quote!(__needle::TextRules { place: #place, recogniser: #recogniser, pattern: #pattern, format: #format, one_of: &[], lengths: (0, ::core::option::Option::None) })
    });
    let (least, most) = (length.0, option(length.1));
    let listed = numbers.iter().copied().map(decimal);
    let fields = [
        ("min", min.map(bound).map(some)),
        ("max", max.map(bound).map(some)),
        ("multiple_of", multiple_of.map(decimal).map(some)),
        ("numbers", (!numbers.is_empty()).then(|| quote!(&[#(#listed),*]))),
        ("length", (*length != (0, None)).then(|| quote!((#least, #most)))),
        ("text", text.map(some)),
        ("unique", unique.then(|| quote!(true))),
        ("free", free.then(|| quote!(true))),
        ("inner", inner.as_deref().map(|inner| constant(inner, machine)).map(some)),
    ];
    let (names, values): (Vec<_>, Vec<_>) =
        fields.into_iter().filter_map(|(name, value)| Some((ident(name), value?))).unzip();
    quote!(&__needle::Rules { #(#names: #values,)* ..*__needle::Rules::NONE })
}
