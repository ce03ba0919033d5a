//! Writes enums: of strings, of the alternatives of a union, or of both.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::signs::signs;
use super::slots::place;
use super::{Parts, Writer, describe_as, docs, ident, internal, outline};
use crate::emit::reader;
use crate::types::model::{Enum, Item, Kind, Variant};

impl Kind {
    /// The bytes that such a value starts with, and what errors call it.
    fn signs(self) -> (TokenStream, &'static str) {
        match self {
            Self::Null => (quote!(b'n'), "null"),
            Self::Bool => (quote!(b't' | b'f'), "a boolean"),
            Self::Number => (quote!(b'-' | b'0'..=b'9'), "a number"),
            Self::String => (quote!(b'"'), "a string"),
            Self::Array => (quote!(b'['), "an array"),
            Self::Object => (quote!(b'{'), "an object"),
        }
    }
}

impl<'a> Writer<'a> {
    pub(super) fn enumeration(&mut self, item: &Item, body: &'a Enum) -> Parts {
        let name = ident(&item.name);
        let (idents, texts): (Vec<_>, Vec<_>) =
            body.constants.iter().map(|(name, text)| (ident(name), text)).unzip();
        let names = idents.iter().zip(&texts).map(|(ident, &json)| reader::Name {
            ident: ident.clone(),
            json: json.clone(),
            aliases: Vec::new(),
        });
        let names: Vec<_> = names.collect();
        let docs = texts.iter().map(|it| docs::lines(None, &format!("\"{}\"", docs::escape(it))));
        let constants = quote!(#(#docs #idents,)*);
        let choices = quote!(__needle::Schema::of_variants("", &[#((#texts, "")),*]));
        if body.variants.is_empty() {
            let count = names.len();
            return Parts {
                definition: quote! {
                    #[derive(Copy, Eq, Hash)]
                    pub enum #name { #constants }

                    impl #name {
                        /// The string that this stands for.
                        pub const fn as_str(self) -> &'static str {
                            match self { #(Self::#idents => #texts,)* }
                        }
                    }
                },
                constants: outline(&quote!(Enum(#count))),
                read: reader::enum_reader(&names, &internal()),
                describe: describe_as(item, &choices),
            };
        }

        let (mut reads, mut schemas) = (Vec::new(), Vec::new());
        if !names.is_empty() {
            let read = reader::enum_reader(&names, &internal());
            reads.push((Kind::String, quote!({ #read })));
            schemas.push(choices);
        }
        let mut by_kind: Vec<_> = body.variants.iter().collect();
        by_kind.sort_by_key(|variant| variant.kind);
        for variants in by_kind.chunk_by(|left, right| left.kind == right.kind) {
            reads.push((variants[0].kind, self.read_one_of(variants)));
        }
        schemas.extend(body.variants.iter().map(|variant| self.describe(&variant.slot)));

        let (starts, expected): (Vec<_>, Vec<_>) = reads.iter().map(|it| it.0.signs()).unzip();
        let (reads, expected) = (reads.iter().map(|it| &it.1), expected.join(" or "));
        let variants = body.variants.iter().map(|variant| self.variant(variant));
        let reader = reader::reader();
        let schema = quote! {
            __needle::Schema::default().with("anyOf", Json::Array(Vec::from([#(#schemas.into()),*])))
        };
        Parts {
            definition: quote!(pub enum #name { #constants #(#variants,)* }),
            constants: outline(&quote!(Any)),
            read: quote! {
                match #reader.peek() {
                    #(Some(#starts) => #reads,)*
                    _ => Err(#reader.wrong_type(#expected)),
                }
            },
            describe: describe_as(item, &schema),
        }
    }

    fn variant(&self, variant: &Variant) -> TokenStream {
        let fallback = format!("The value is {}.", variant.kind.signs().1);
        let docs = docs::lines(variant.description.as_deref(), &fallback);
        let (name, ty) = (ident(&variant.name), self.spell(&variant.slot.ty));
        if variant.kind == Kind::Null { quote!(#docs #name) } else { quote!(#docs #name(#ty)) }
    }

    /// Reads whichever of some variants of one kind the value is.
    fn read_one_of(&mut self, variants: &[&'a Variant]) -> TokenStream {
        let reads = variants.iter().map(|variant| {
            let (name, read) = (ident(&variant.name), self.read(&variant.slot, variants.len() > 1));
            match variant.kind {
                Kind::Null => quote!(#read.map(|_| Self::#name)),
                _ => quote!(#read.map(Self::#name)),
            }
        });
        let mut reads: Vec<_> = reads.collect();
        let last = reads.pop().unwrap_or_default();
        if reads.is_empty() {
            return last;
        }
        let places = variants.iter().map(|variant| place(variant.slot.value));
        let (reader, positions) =
            (reader::reader(), (0..reads.len()).map(Literal::usize_unsuffixed));
        let (places, signs) = (quote!(const { &[#(#places),*] }), signs(self.plan, variants));
        let pick = match signs.is_empty() {
            true => quote!(#reader.pick(#places)),
            false => quote!(#reader.pick_by_sign(const { &[#(#signs),*] }, #places)),
        };
        quote!(match #pick? { #(#positions => #reads,)* _ => #last })
    }
}
