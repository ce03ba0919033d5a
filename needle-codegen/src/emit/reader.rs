//! The body of `NeedleTool::read` for a struct or a unit enum, derived or made from a schema.
//!
//! The reader is in scope under the name that [`reader`] gives. Every local starts with two
//! underscores, so that no constant of the user's turns its binding into a pattern.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

/// What a field or variant is called, in Rust and in JSON.
#[derive(Clone)]
pub(crate) struct Name {
    pub ident: Ident,
    pub json: String,
    /// Read as well, but never generated.
    pub aliases: Vec<String>,
}

pub(crate) struct Field {
    pub name: Name,
    /// An expression of type `Result<T, ReadError>` that reads the value.
    pub read: TokenStream,
    pub missing: Missing,
}

/// What happens when a field's key is absent.
pub(crate) enum Missing {
    /// This expression of type `Option<T>` is the value, and its `None` is an error.
    Required(TokenStream),
    /// This expression is the value.
    Default(TokenStream),
}

pub(crate) struct Struct {
    pub fields: Vec<Field>,
    /// An expression of type `Result<(), ReadError>` that reads the value of the undeclared key
    /// `__key`, such as [`skip_others`] gives.
    pub others: TokenStream,
    /// The fields that have no key, and their values, which are evaluated after the object.
    pub unkeyed: Vec<(Ident, TokenStream)>,
}

/// The name of the `&mut Reader`.
pub(crate) fn reader() -> Ident {
    format_ident!("__reader")
}

pub(crate) fn skip_others() -> TokenStream {
    quote!(__reader.skip())
}

pub(crate) fn deny_others() -> TokenStream {
    quote!(::core::result::Result::Err(__key.unknown()))
}

/// Statements that end in a `Result<Self, ReadError>`.
#[cfg(feature = "types")]
pub(crate) fn struct_reader(item: &Struct, internal: &TokenStream) -> TokenStream {
    fields_reader(item, &quote!(Self), &quote!(members), internal)
}

/// The same, for the struct or variant `path`, through the reader's `method`.
pub(crate) fn fields_reader(
    item: &Struct,
    path: &TokenStream,
    method: &TokenStream,
    internal: &TokenStream,
) -> TokenStream {
    let Struct { fields, others, unkeyed } = item;
    let names = names(fields.iter().map(|field| &field.name), internal);
    let slots: Vec<_> = (0..fields.len()).map(|index| format_ident!("__field{index}")).collect();
    let reads = fields.iter().zip(&slots).enumerate().map(|(position, (field, slot))| {
        let (read, position) = (&field.read, Literal::usize_unsuffixed(position));
        quote! {
            if __position == #position {
                __position = __members.put(&mut #slot, #read, __reader, __NAMES, #position)?;
            }
        }
    });
    let position = if fields.is_empty() { quote!(__position) } else { quote!(mut __position) };
    let declared = quote!(|__reader, __members, #position| {
        #(#reads)*
        ::core::result::Result::Ok(__position)
    });
    let values = fields.iter().zip(&slots).enumerate().map(|(position, (field, slot))| {
        let (ident, position) = (&field.name.ident, Literal::usize_unsuffixed(position));
        match &field.missing {
            Missing::Required(absent) => {
                quote!(#ident: __reader.required(#slot, #absent, __NAMES, #position)?)
            }
            Missing::Default(default) => quote! {
                #ident: match #slot {
                    ::core::option::Option::Some(__value) => __value,
                    ::core::option::Option::None => #default,
                }
            },
        }
    });
    let unkeyed = unkeyed.iter().map(|(ident, value)| quote!(#ident: #value));
    quote! {
        #names
        #(let mut #slots = ::core::option::Option::None;)*
        __reader.#method(__NAMES, #declared, |__reader, __key| #others)?;
        ::core::result::Result::Ok(#path { #(#values,)* #(#unkeyed,)* })
    }
}

/// Statements that end in a `Result<Self, ReadError>`. There is at least one variant.
#[cfg(feature = "types")]
pub(crate) fn enum_reader(variants: &[Name], internal: &TokenStream) -> TokenStream {
    let names = names(variants.iter(), internal);
    let values = variants.iter().map(|Name { ident, .. }| quote!(Self::#ident));
    let value = by_position(&quote!(__reader.choice(__NAMES)?), values);
    quote! {
        #names
        ::core::result::Result::Ok(#value)
    }
}

/// The last arm is the wildcard, so there is no panic for a position that cannot occur.
pub(crate) fn by_position(
    position: &TokenStream,
    arms: impl ExactSizeIterator<Item = TokenStream>,
) -> TokenStream {
    let numbered = (1..arms.len()).map(|next| Literal::usize_unsuffixed(next - 1));
    let patterns = numbered.map(|number| quote!(#number)).chain([quote!(_)]);
    quote!(match #position { #(#patterns => #arms,)* })
}

fn names<'a>(names: impl Iterator<Item = &'a Name>, internal: &TokenStream) -> TokenStream {
    let mut declared = Vec::new();
    let mut sorted = Vec::new();
    for (position, Name { json, aliases, .. }) in names.enumerate() {
        declared.push(json);
        sorted.extend(aliases.iter().chain([json]).map(|name| (name, position)));
    }
    sorted.sort_by_key(|&(name, _)| (name.len(), name));
    let sorted = sorted.into_iter().map(|(name, position)| {
        let position = Literal::usize_unsuffixed(position);
        quote!((#name, #position))
    });
    quote! {
        const __NAMES: &#internal::Names =
            &#internal::Names { declared: &#internal::Name::each([#(#declared),*]), sorted: &[#(#sorted),*] };
    }
}
