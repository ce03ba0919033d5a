//! Writes a schema's types as the items of one module.
//!
//! The module has a namespace of its own, so nothing of the user's can change what a name in it
//! means. Its parent must have the runtime's internals in scope as `__needle`.

mod docs;
mod enums;
mod serde;
mod signs;
mod slots;
mod structs;

use indexmap::IndexSet;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::Types;
use super::model::{Body, Item, Plan, Rules};
use crate::derive::emit_fixed_effect;
use crate::emit::{self, reader};

/// What differs between a build script and a macro.
pub(crate) struct Surroundings {
    /// An expression for [`Types::machine_bytes`].
    pub machine: TokenStream,
    /// An expression for [`Types::schema_json`].
    pub schema_json: TokenStream,
    /// The path of the root's static `Constraint`.
    pub baked: Option<TokenStream>,
    pub serde: bool,
}

/// The parts of an item's code that depend on its kind.
struct Parts {
    definition: TokenStream,
    constants: TokenStream,
    read: TokenStream,
    describe: TokenStream,
}

struct Writer<'a> {
    plan: &'a Plan,
    /// Each becomes a constant.
    rules: IndexSet<&'a Rules>,
}

fn internal() -> TokenStream {
    quote!(__needle)
}

/// `name` is from a [`Scope`](super::names::Scope).
pub(crate) fn ident(name: &str) -> Ident {
    match name.strip_prefix("r#") {
        Some(keyword) => Ident::new_raw(keyword, Span::call_site()),
        None => Ident::new(name, Span::call_site()),
    }
}

impl Types {
    pub fn root_name(&self) -> &str {
        &self.plan.items[0].name
    }

    pub fn machine_bytes(&self) -> Vec<u8> {
        self.machine.to_bytes()
    }

    pub fn schema_json(&self) -> &str {
        &self.schema_json
    }

    /// The module's contents. Its `PROGRAMS` has the transition function, unless that is too large.
    pub fn code(&self, around: &Surroundings) -> TokenStream {
        let mut writer = Writer { plan: &self.plan, rules: IndexSet::new() };
        let mut items = TokenStream::new();
        let mut root_methods = Some(self.root_methods(around));
        for item in &self.plan.items {
            items.extend(writer.item(item, &root_methods.take().unwrap_or_default(), self));
            if around.serde {
                items.extend(serde::implement(item));
            }
        }
        let rules = writer.rule_constants(&self.machine);
        let words = emit::words(&around.machine, self.machine_bytes().len(), &internal());
        let programs = emit::programs(&self.machine, 0, &internal());
        let serde = around.serde.then(|| quote! { use __needle::serde::{self, ser::SerializeMap as _, ser::SerializeSeq as _}; });
        quote! {
            #![allow(dead_code, unused_imports, unused_variables, unreachable_pub)]
            #![allow(clippy::all, clippy::pedantic, clippy::nursery, rustdoc::bare_urls)]

            use super::__needle;
            use __needle::{BTreeMap, Box, Json, NeedleTool, String, Vec};
            #serde

            #items
            #rules

            const fn place(value: u32) -> __needle::Place {
                __needle::Place { machine: &__MACHINE, value: __needle::ValueId(value) }
            }

            static __MACHINE: __needle::Machine = __needle::Machine::from_static(#words, __PROGRAMS);

            pub(super) const __PROGRAMS: &[__needle::Program] = #programs;
        }
    }

    fn root_methods(&self, around: &Surroundings) -> TokenStream {
        let schema_json = &around.schema_json;
        let baked = around.baked.iter();
        let effect = emit_fixed_effect(self.effect);
        quote! {
            #effect

            fn schema_json() -> String {
                String::from(#schema_json)
            }

            #(fn baked() -> Option<&'static __needle::Constraint> {
                Some(&#baked)
            })*
        }
    }
}

impl<'a> Writer<'a> {
    fn item(&mut self, item: &'a Item, methods: &TokenStream, types: &Types) -> TokenStream {
        let Parts { definition, constants, read, describe } = match &item.body {
            Body::Struct(body) => self.structure(item, body),
            Body::Enum(body) => self.enumeration(item, body),
            Body::Tuple(body) => self.tuple(item, body),
            Body::Newtype(slot) => self.newtype(item, slot),
        };
        let docs = docs::lines(item.description.as_deref(), "Generated from a JSON Schema.");
        let (name, reader, place) = (ident(&item.name), reader::reader(), slots::place(item.value));
        let policy = types.grammar.policy();
        let grammar = (policy != needle_runtime::Policy::new()).then(|| {
            let policy = policy.to_word();
            quote! {
                fn grammar() -> __needle::Grammar {
                    __needle::Grammar::from_link(|linker| linker.place(#place))
                        .with_policy(__needle::Policy::from_word(#policy))
                }
            }
        });
        quote! {
            #docs
            #[derive(Debug, Clone, PartialEq)]
            #definition

            impl NeedleTool for #name {
                #constants
                #grammar
                #methods

                fn link(linker: &mut __needle::Linker, _: &__needle::Rules) -> __needle::ValueId {
                    linker.place(#place)
                }

                fn read(
                    #reader: &mut __needle::Reader<'_>,
                    _: &__needle::Rules,
                ) -> Result<Self, __needle::ReadError> {
                    #read
                }

                fn describe(
                    definitions: &mut __needle::Definitions,
                    _: &__needle::Rules,
                ) -> __needle::Schema {
                    #describe
                }
            }
        }
    }
}

/// The `describe` of an item that is not a struct with named fields.
fn describe_as(item: &Item, schema: &TokenStream) -> TokenStream {
    let (name, description) = (&item.name, item.description.iter());
    quote!(definitions.named::<Self>(#name, &|definitions| #schema #(.described(#description))*))
}

fn outline(outline: &TokenStream) -> TokenStream {
    quote!(const OUTLINE: &'static __needle::Outline = &__needle::Outline::#outline;)
}
