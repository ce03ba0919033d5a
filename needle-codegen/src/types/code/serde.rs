//! serde's traits, with the wire form that the schema has.
//!
//! serde's derive cannot say what a schema can, such as which map a key belongs in or which variant
//! a value conforms to. So a value is deserialised through its reader, with every constraint checked.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::ident;
use crate::types::model::{Body, Enum, Item, Kind, Struct, Tuple};

pub(super) fn implement(item: &Item) -> TokenStream {
    let name = ident(&item.name);
    let serialize = match &item.body {
        Body::Struct(body) => structure(body),
        Body::Enum(body) => enumeration(body),
        Body::Tuple(body) => tuple(body),
        Body::Newtype(_) => quote!(serde::Serialize::serialize(&self.0, serializer)),
    };
    quote! {
        impl serde::Serialize for #name {
            fn serialize<__S: serde::Serializer>(&self, serializer: __S) -> Result<__S::Ok, __S::Error> {
                #serialize
            }
        }

        impl<'de> serde::Deserialize<'de> for #name {
            fn deserialize<__D: serde::Deserializer<'de>>(deserializer: __D) -> Result<Self, __D::Error> {
                __needle::deserialize(deserializer)
            }
        }
    }
}

fn structure(body: &Struct) -> TokenStream {
    let fields = body.fields.iter().map(|field| {
        let (name, key) = (ident(&field.name), &field.key);
        let write = quote!(map.serialize_entry(#key, &self.#name)?;);
        if field.may_be_absent() { quote!(if self.#name.is_some() { #write }) } else { write }
    });
    let maps = body.maps.iter().map(|map| ident(&map.name));
    let mutable = (body.fields.len() + body.maps.len() > 0).then(|| quote!(mut));
    quote! {
        let #mutable map = serializer.serialize_map(None)?;
        #(#fields)*
        #(for (key, value) in &self.#maps {
            map.serialize_entry(key, value)?;
        })*
        map.end()
    }
}

fn enumeration(body: &Enum) -> TokenStream {
    let constants = body.constants.iter().map(|(name, text)| {
        let name = ident(name);
        quote!(Self::#name => serializer.serialize_str(#text))
    });
    let variants = body.variants.iter().map(|variant| match (ident(&variant.name), variant.kind) {
        (name, Kind::Null) => quote!(Self::#name => serializer.serialize_unit()),
        (name, _) => quote!(Self::#name(value) => serde::Serialize::serialize(value, serializer)),
    });
    quote!(match self { #(#constants,)* #(#variants,)* })
}

fn tuple(body: &Tuple) -> TokenStream {
    let items = (0..body.prefix.len() + usize::from(body.rest.is_some())).map(|index| {
        let field = Literal::usize_unsuffixed(index);
        if index < body.required.min(body.prefix.len()) {
            quote!(items.serialize_element(&self.#field)?;)
        } else {
            quote!(for item in self.#field.iter() { items.serialize_element(item)?; })
        }
    });
    quote! {
        let mut items = serializer.serialize_seq(None)?;
        #(#items)*
        items.end()
    }
}
