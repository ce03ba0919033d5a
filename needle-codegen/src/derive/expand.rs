//! Writes the impl, inside an anonymous constant where the runtime's internals are `__needle`.

use needle_runtime::internal::Machine;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::Errors;
use super::bounds::{bounded, mentions, mentions_parameter};
use super::contents::{Writer, tool};
use super::effects::emit_effect;
use super::item::{Body, Content, Enum, Item, Style, Tagging, Wrapper, Wrapping};
use super::lower::Lowering;
use crate::emit::values::option;
use crate::emit::{self, reader};
use crate::form::ValueId;

/// The parts of an impl that depend on the kind of item.
struct Parts {
    outline: TokenStream,
    layout: TokenStream,
    /// The item's own machine. Without one, it is linked from its layout.
    machine: Option<Lowering>,
    link: TokenStream,
    read: TokenStream,
    absent: Option<TokenStream>,
}

impl Parts {
    fn new(outline: TokenStream, layout: TokenStream, read: TokenStream) -> Self {
        let link = quote!(__linker.derived::<Self>(__rules));
        Self { outline, layout, machine: None, link, read, absent: None }
    }

    /// Stands beside compile errors, so that each use of the type does not add another.
    fn placeholder() -> Self {
        let fields = quote!(__needle::Struct {
            tag: ::core::option::Option::None,
            fields: &[],
            flattened: &[],
            closed: false
        });
        Self::new(
            quote!(Any),
            quote!(__needle::Layout::Struct(#fields)),
            quote!(::core::unreachable!()),
        )
    }
}

pub(super) fn expand(item: &Item, errors: &mut Errors) -> TokenStream {
    let mut writer = Writer::new(errors);
    let mut parts = match &item.body {
        Body::Struct(content) => structure(item, content, &mut writer),
        Body::Wrapper(body) => wrapper(item, body, &mut writer),
        Body::Enum(body) => enumeration(item, body, &mut writer),
        Body::Refused => Parts::placeholder(),
    };
    let Writer { texts, mut statics, mut assertions, merges, .. } = writer;
    // The fields' strings have a machine of their own, which a generic item's copies then share.
    let count = texts.len() as u32;
    if let Some(texts) = texts.build(errors) {
        let recognisers = (0..count).map(|value| emit::recogniser(&texts, value));
        statics.extend(machine("__TEXTS", &texts));
        statics.extend(quote! {
            const __RECOGNISERS: &[::core::option::Option<&__needle::Recogniser<'_>>] = &[#(#recognisers),*];
        });
    }
    if let (Some(form), true) = (parts.machine.take(), errors.0.is_empty()) {
        statics.extend(form.build(errors).map(|it| machine("__MACHINE", &it)));
    }
    let effect = errors.0.is_empty().then(|| emit_effect(item));
    if !errors.0.is_empty() {
        // The assertions may have more to report.
        parts = Parts::placeholder();
    }

    let Item { ident, krate, title, description, .. } = item;
    let generics = bounded(item);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let layout = quote!(<#ident #arguments as __needle::NeedleTool>::LAYOUT);
    let span = Span::call_site().located_at(ident.span());
    assertions.extend(merges.then(|| {
        quote_spanned! {span=>
            if let ::core::option::Option::Some(__why) = #layout.refusal() {
                ::core::panic!("{}", __why)
            }
        }
    }));
    // Each is a constant of its own, so that one failure hides no other. Those that name a
    // parameter wait in the impl until it is known.
    let (waiting, ready): (Vec<_>, Vec<_>) =
        assertions.into_iter().partition(|it| mentions_parameter(it, &item.generics));
    statics.extend(quote!(#(const _: () = #ready;)*));
    let (asserted, waiting) = (!waiting.is_empty())
        .then(|| {
            let call = quote!(<Self as __needle::NeedleTool>::assertions(););
            (call, quote!(fn assertions() { #(const { #waiting };)* }))
        })
        .unzip();

    let Parts { outline, layout, link, read, absent, .. } = parts;
    let (reader, absent) = (reader::reader(), absent.iter());
    let json_schema = item.json_schema.then(|| {
        quote! {
            #[automatically_derived]
            impl #parameters __needle::schemars::JsonSchema for #ident #arguments #bounds {
                fn schema_name() -> __needle::Cow<'static, ::core::primitive::str> {
                    __needle::Cow::Borrowed(#title)
                }

                fn schema_id() -> __needle::Cow<'static, ::core::primitive::str> {
                    __needle::Cow::Borrowed(::core::any::type_name::<Self>())
                }

                fn json_schema(__generator: &mut __needle::schemars::SchemaGenerator) -> __needle::schemars::Schema {
                    __needle::json_schema::<Self>(#title, __generator)
                }
            }
        }
    });
    quote! {
        const _: () = {
            use #krate::internal as __needle;

            #statics

            #[automatically_derived]
            impl #parameters __needle::NeedleTool for #ident #arguments #bounds {
                const OUTLINE: &'static __needle::Outline = &__needle::Outline::#outline;
                const LAYOUT: &'static __needle::Layout = &#layout;

                #waiting
                #effect

                fn link(__linker: &mut __needle::Linker, __rules: &__needle::Rules) -> __needle::ValueId {
                    #asserted
                    #link
                }

                fn read(
                    #reader: &mut __needle::Reader<'_>,
                    __rules: &__needle::Rules,
                ) -> ::core::result::Result<Self, __needle::ReadError> {
                    #asserted
                    #read
                }

                fn describe(
                    __definitions: &mut __needle::Definitions,
                    __rules: &__needle::Rules,
                ) -> __needle::Schema {
                    #asserted
                    __definitions.derived::<Self>(#title, #description, __rules)
                }

                #(fn absent() -> ::core::option::Option<Self> { #absent })*
            }

            #json_schema
        };
    }
}

/// The static `name`.
fn machine(name: &str, machine: &Machine) -> TokenStream {
    let (name, machine) = (format_ident!("{name}"), emit::machine(machine, &quote!(__needle)));
    quote!(static #name: __needle::Machine = #machine;)
}

fn place(ValueId(value): ValueId) -> TokenStream {
    quote!(__needle::Place { machine: &__MACHINE, value: __needle::ValueId(#value) })
}

fn structure(item: &Item, content: &Content, writer: &mut Writer<'_>) -> Parts {
    let (layout, read) = writer.content(content, &quote!(Self), false);
    if content.style == Style::Unit {
        let read = quote!(<() as __needle::NeedleTool>::read(__reader, __rules)?; #read);
        return Parts::new(quote!(Null), layout, read);
    }
    let parts = Parts::new(quote!(Struct), layout, read);
    if content.style == Style::Tuple || content.tag.is_some() || !content.flattened.is_empty() {
        return parts;
    }
    let mut form = Lowering::default();
    let place = place(form.structure(content, item.ident.span()));
    Parts { machine: Some(form), link: quote!(__linker.structure::<Self>(#place)), ..parts }
}

fn wrapper(
    item: &Item,
    Wrapper { kind, field, skipped }: &Wrapper,
    writer: &mut Writer<'_>,
) -> Parts {
    let (entry, own) = writer.field(field);
    let (tool, ty, member) = (tool(field), &field.ty, &field.member);
    let skipped = skipped.iter().map(|(member, value)| quote!(#member: #value));
    let (outline, made) = match kind {
        Wrapping::Newtype => (quote!(Newtype), quote!(Self(__value))),
        Wrapping::Transparent => {
            (quote!(Transparent), quote!(Self { #member: __value, #(#skipped),* }))
        }
        Wrapping::From => {
            (quote!(Transparent), quote!(<Self as ::core::convert::From<#ty>>::from(__value)))
        }
        Wrapping::TryFrom => (
            quote!(Transparent),
            quote!(<Self as ::core::convert::TryFrom<#ty>>::try_from(__value)),
        ),
    };
    let result = match kind {
        Wrapping::TryFrom => {
            quote!(#made.map_err(|__why| __needle::ReadError::refused(__offset, &__why)))
        }
        _ => quote!(::core::result::Result::Ok(#made)),
    };
    let read = quote! {
        let __offset = __reader.start();
        let __value = #tool::read(__reader, __rules.and_in(#own, &mut ::core::option::Option::None))?;
        #result
    };
    // An outline goes down to the items, so one that holds itself would have no end.
    let is_recursive = mentions(ty, &item.ident);
    let outline = if is_recursive { quote!(Any) } else { quote!(#outline(#own, #tool::OUTLINE)) };
    let absent = match kind {
        _ if is_recursive => None,
        Wrapping::Newtype => None,
        Wrapping::TryFrom => Some(quote!(#tool::absent().and_then(|__value| #made.ok()))),
        _ => Some(quote!(#tool::absent().map(|__value| #made))),
    };
    let layout = quote!(__needle::Layout::Held(#entry, #tool::LAYOUT));
    Parts { absent, ..Parts::new(outline, layout, read) }
}

fn enumeration(item: &Item, body: &Enum, writer: &mut Writer<'_>) -> Parts {
    let Enum { tagging, variants, tagged, other, closed } = body;
    let is_internal = matches!(tagging, Tagging::Internal(_));
    writer.merges |= is_internal;
    let (mut entries, mut reads) = (Vec::new(), Vec::new());
    for (position, variant) in variants.iter().enumerate() {
        let (reader::Name { ident, json, aliases }, description) =
            (&variant.name, &variant.description);
        let is_in_place = is_internal || position >= *tagged;
        let (content, read) = writer.content(&variant.content, &quote!(Self::#ident), is_in_place);
        entries.push(quote!(__needle::Variant {
            name: #json, aliases: &[#(#aliases),*], description: #description, content: &#content
        }));
        reads.push(quote!({ #read }));
    }
    let (other, is_external) = (option(*other), matches!(tagging, Tagging::External));
    let tagging = match tagging {
        Tagging::External => quote!(External),
        Tagging::Internal(tag) => quote!(Internal(#tag)),
        Tagging::Adjacent(tag, content) => quote!(Adjacent(&[#tag, #content])),
    };
    let layout = quote!(__needle::Layout::Enum(__needle::Enum {
        tagging: __needle::Tagging::#tagging,
        variants: &[#(#entries),*],
        tagged: #tagged,
        other: #other,
        closed: #closed,
    }));
    let read = reader::by_position(&quote!(__position), reads.into_iter());
    let parts =
        Parts::new(quote!(Any), layout, quote!(__reader.variant(|__reader, __position| #read)));

    let has_data = variants.iter().any(|variant| variant.content.style != Style::Unit);
    if has_data || !is_external || *tagged < variants.len() {
        return parts;
    }
    let mut form = Lowering::default();
    let names = variants.iter().map(|variant| variant.name.json.clone()).collect();
    let place = place(form.enumeration(names, item.ident.span()));
    Parts {
        outline: quote!(Enum(#tagged)),
        machine: Some(form),
        link: quote!(__linker.place(#place)),
        ..parts
    }
}
