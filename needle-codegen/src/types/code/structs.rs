//! Writes structs: with named fields, for tuples, and around one value.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::slots::{check, place};
use super::{Parts, Writer, describe_as, docs, ident, internal, outline};
use crate::emit::reader::{self, Missing};
use crate::emit::values::option;
use crate::types::model::{Field, Item, Slot, Struct, Tuple, Type};

impl Field {
    /// Whether the field is `None` when its key is absent.
    pub(super) fn may_be_absent(&self) -> bool {
        let has_default = self.default.as_ref().is_some_and(|default| {
            default.json != "null" || !matches!(self.slot.ty, Type::Option(_))
        });
        !self.required && !has_default
    }

    /// Whether the field is an `Option` that its slot is not.
    fn is_wrapped(&self) -> bool {
        self.may_be_absent() && !matches!(self.slot.ty, Type::Option(_))
    }
}

fn field_docs(field: &Field) -> TokenStream {
    let fallback = format!("The member \"{}\".", docs::escape(&field.key));
    let mut lines = docs::lines(field.description.as_deref(), &fallback);
    if let Some(default) = field.default.as_ref().filter(|_| !field.may_be_absent()) {
        let default = format!(" Defaults to {}.", docs::escape(&default.json));
        lines.extend(quote!(#[doc = ""] #[doc = #default]));
    }
    lines
}

impl<'a> Writer<'a> {
    pub(super) fn structure(&mut self, item: &Item, body: &'a Struct) -> Parts {
        let (mut members, mut table, mut fields) = (Vec::new(), Vec::new(), Vec::new());
        for field in &body.fields {
            let (name, ty, docs) =
                (ident(&field.name), self.spell(&field.slot.ty), field_docs(field));
            let stored = if field.is_wrapped() { quote!(Option<#ty>) } else { ty.clone() };
            members.push(quote!(#docs pub #name: #stored));
            let (key, rules, optional) =
                (&field.key, self.rules(&field.slot.rules), !field.required);
            let description = field.description.as_deref().unwrap_or_default();
            table.push(quote!(<#ty>::AS_FIELD.named(#key, #description, #rules, #optional)));
            fields.push(self.field_reader(field, !body.exact));
        }

        let mut others = if body.closed { reader::deny_others() } else { reader::skip_others() };
        let (mut unkeyed, mut locals) = (Vec::new(), Vec::new());
        for (index, map) in body.maps.iter().enumerate() {
            let (name, ty) = (ident(&map.name), self.spell(&map.slot.ty));
            let docs = docs::lines(map.description.as_deref(), "Members with undeclared keys.");
            members.push(quote!(#docs pub #name: BTreeMap<String, #ty>));
            let (local, read) = (format_ident!("__map{index}"), self.read(&map.slot, !body.exact));
            let keep = quote!(#read.map(|value| _ = #local.insert(__key.name.into(), value)));
            // The kinds of key do not overlap, so their order does not matter.
            others = match map.keys.map(place) {
                Some(keys) => quote!(if __key.is_among(#keys) { #keep } else { #others }),
                None => keep,
            };
            unkeyed.push((name, quote!(#local)));
            locals.push(local);
        }
        let read = reader::struct_reader(&reader::Struct { fields, others, unkeyed }, &internal());
        let check = (!body.exact).then(|| check(item.value));

        let (name, title) = (ident(&item.name), &item.name);
        let description = item.description.as_deref().unwrap_or_default();
        let (outline, closed) = (outline(&quote!(Struct)), body.closed && body.maps.is_empty());
        Parts {
            definition: quote!(pub struct #name { #(#members,)* }),
            constants: quote!(#outline const FIELDS: &'static [__needle::Field] = &[#(#table),*];),
            read: quote!(#check #(let mut #locals = BTreeMap::new();)* #read),
            describe: quote!(definitions.structure::<Self>(#title, #description, #closed)),
        }
    }

    fn field_reader(&mut self, field: &'a Field, checked: bool) -> reader::Field {
        let read = self.read(&field.slot, checked);
        let missing = match &field.default {
            _ if field.may_be_absent() => Missing::Default(quote!(None)),
            Some(default) => {
                let (json, reader) = (&default.json, reader::reader());
                let read = self.read(&field.slot, true);
                Missing::Default(quote!(__needle::Reader::document(#json, |#reader| #read)?))
            }
            None => Missing::Required(quote!(None)),
        };
        let (ident, json) = (ident(&field.name), field.key.clone());
        reader::Field {
            name: reader::Name { ident, json, aliases: Vec::new() },
            read: if field.is_wrapped() { quote!(#read.map(Some)) } else { read },
            missing,
        }
    }

    pub(super) fn tuple(&mut self, item: &Item, body: &'a Tuple) -> Parts {
        let (reader, checked) = (reader::reader(), body.exact_lengths.is_none());
        let (mut types, mut locals, mut arms, mut values) = (vec![], vec![], vec![], vec![]);
        for (index, slot) in body.prefix.iter().enumerate() {
            let (ty, read) = (self.spell(&slot.ty), self.read(slot, checked));
            let (local, position) =
                (format_ident!("__item{index}"), Literal::usize_unsuffixed(index));
            locals.push(quote!(let mut #local = None;));
            arms.push(quote!(#position => #read.map(|item| #local = Some(item))));
            let is_required = index < body.required;
            types.push(if is_required { ty } else { quote!(Option<#ty>) });
            values.push(if is_required {
                quote!(#reader.item(#local, #position)?)
            } else {
                quote!(#local)
            });
        }
        let prefix: Vec<_> = body.prefix.iter().map(|slot| self.describe(slot)).collect();
        let mut schema = quote! {
            __needle::Schema::of_type("array")
                .with("prefixItems", Json::Array(Vec::from([#(#prefix.into()),*])))
        };
        let mut otherwise = reader::skip_others();
        if let Some(slot) = &body.rest {
            let (ty, read, rest) =
                (self.spell(&slot.ty), self.read(slot, checked), self.describe(slot));
            types.push(quote!(Vec<#ty>));
            locals.push(quote!(let mut __rest = Vec::new();));
            otherwise = quote!(#read.map(|item| __rest.push(item)));
            values.push(quote!(__rest));
            schema.extend(quote!(.with("items", #rest.into())));
        }
        let (name, check) = (ident(&item.name), checked.then(|| check(item.value)));
        let check_size = body.exact_lengths.map(|(min, max)| {
            let max = option(max);
            quote!(#reader.check_size(__count, (#min, #max), "items")?;)
        });
        Parts {
            definition: quote!(pub struct #name(#(pub #types),*);),
            constants: outline(&quote!(Struct)),
            read: quote! {
                #check
                #(#locals)*
                let __count = #reader.array(|#reader, index| match index { #(#arms,)* _ => #otherwise })?;
                #check_size
                Ok(Self(#(#values),*))
            },
            describe: describe_as(item, &schema),
        }
    }

    pub(super) fn newtype(&mut self, item: &Item, slot: &'a Slot) -> Parts {
        let (name, ty, read) = (ident(&item.name), self.spell(&slot.ty), self.read(slot, false));
        Parts {
            definition: quote!(pub struct #name(pub #ty);),
            constants: outline(&quote!(Any)),
            read: quote!(#read.map(Self)),
            describe: describe_as(item, &self.describe(slot)),
        }
    }
}
