//! Writes the layout and the reader of a struct's or a variant's fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::item::{Content, Field, Style};
use super::lower::Lowering;
use super::{Errors, rules};
use crate::emit::reader;
use crate::emit::values::option;

/// Collects what the fields of one item need beside its impl.
pub(super) struct Writer<'a> {
    pub errors: &'a mut Errors,
    /// The strings that the fields' rules allow.
    pub texts: Lowering,
    pub statics: TokenStream,
    /// Constant expressions that fail if a type is refused, or a rule does not suit it.
    pub assertions: Vec<TokenStream>,
    /// Whether the members of other types are merged into one of the item's objects.
    pub merges: bool,
    fields: usize,
}

pub(super) fn tool(Field { ty, .. }: &Field) -> TokenStream {
    quote!(<#ty as __needle::NeedleTool>)
}

impl<'a> Writer<'a> {
    pub fn new(errors: &'a mut Errors) -> Self {
        let (texts, statics, assertions) = Default::default();
        Self { errors, texts, statics, assertions, merges: false, fields: 0 }
    }

    /// Expressions of the runtime's types `Field` and `&Rules`.
    pub fn field(&mut self, field: &Field) -> (TokenStream, TokenStream) {
        let mut rules = quote!(__needle::Rules::NONE);
        if let Some(constant) = rules::constant(&field.rules, &mut self.texts, self.errors) {
            let name = format_ident!("__RULES_{}", self.fields);
            self.statics.extend(quote!(const #name: &__needle::Rules = #constant;));
            self.assertions.extend(rules::assertions(&field.rules, &field.ty, &name));
            rules = quote!(#name);
        }
        self.fields += 1;
        self.assertions.extend(rules::type_assertion(&field.ty));
        let Field { name: reader::Name { json, aliases, .. }, description, .. } = field;
        let has_default = field.default.is_some();
        let aliased = (!aliases.is_empty()).then(|| quote!(.aliased(&[#(#aliases),*])));
        let tool = tool(field);
        let named = quote!(__needle::Field::named(#tool::AS_FIELD, #json, #description, #rules, #has_default));
        (quote!(#named #aliased), rules)
    }

    /// A `Layout`, and statements that read the struct or variant `path`. `is_in_place` says that
    /// a newtype's value has no key of its own.
    pub fn content(
        &mut self,
        content: &Content,
        path: &TokenStream,
        is_in_place: bool,
    ) -> (TokenStream, TokenStream) {
        let (entries, rules): (Vec<_>, Vec<_>) =
            content.fields.iter().map(|it| self.field(it)).unzip();
        let tools: Vec<_> = content.fields.iter().map(tool).collect();
        let members = content.fields.iter().map(|field| &field.member);
        let skipped = content.skipped.iter().map(|(member, value)| quote!(#member: #value));
        let (layout, read) = match content.style {
            Style::Unit => {
                (quote!(Unit), quote!(::core::result::Result::Ok(#path { #(#skipped),* })))
            }
            Style::Newtype => {
                let tool = &tools[0];
                let inner = if is_in_place {
                    quote!(#tool::LAYOUT)
                } else {
                    quote!(&__needle::Layout::Opaque)
                };
                (
                    quote!(Held(#(#entries,)* #inner)),
                    quote!(#(#tools::read(__reader, #rules).map(#path))*),
                )
            }
            Style::Tuple => {
                let len = entries.len() as u32;
                let required =
                    content.fields.iter().take_while(|it| it.default.is_none()).count() as u32;
                let items =
                    content.fields.iter().zip(&tools).zip(&rules).map(|((field, tool), rules)| {
                        let read = quote!(#tool::read(__items.item()?, #rules)?);
                        match &field.default {
                            Some(default) => {
                                quote!(if __items.is_over() { #default } else { #read })
                            }
                            None => read,
                        }
                    });
                let read = quote! {
                    let mut __items = __reader.tuple(#required, #len)?;
                    let __value = #path { #(#members: #items,)* #(#skipped,)* };
                    __items.end(__value)
                };
                (quote!(Tuple(&[#(#entries),*])), read)
            }
            Style::Named => self.named(content, path, &entries, &rules),
        };
        let default = &content.default;
        (quote!(__needle::Layout::#layout), quote!(#default #read))
    }

    fn named(
        &mut self,
        content: &Content,
        path: &TokenStream,
        entries: &[TokenStream],
        rules: &[TokenStream],
    ) -> (TokenStream, TokenStream) {
        let fields = content.fields.iter().zip(rules).map(|(field, rules)| {
            let tool = tool(field);
            reader::Field {
                name: field.name.clone(),
                read: quote!(#tool::read(__reader, #rules)),
                missing: match &field.default {
                    Some(default) => reader::Missing::Default(default.clone()),
                    None => reader::Missing::Required(quote!(#tool::absent())),
                },
            }
        });
        let (mut flattened, mut unkeyed) = (Vec::new(), Vec::new());
        for (place, field) in &content.flattened {
            let ((entry, rules), tool) = (self.field(field), tool(field));
            flattened.push(quote!((#place, __needle::Layout::Held(#entry, #tool::LAYOUT))));
            unkeyed
                .push((field.name.ident.clone(), quote!(#tool::read(__reader.again(), #rules)?)));
        }
        for (member, value) in &content.skipped {
            if let syn::Member::Named(ident) = member {
                unkeyed.push((ident.clone(), value.clone()));
            }
        }
        let (closed, merges) = (content.closed, !flattened.is_empty());
        self.merges |= merges;
        let others = if closed && !merges { reader::deny_others() } else { reader::skip_others() };
        let readable = reader::Struct { fields: fields.collect(), others, unkeyed };
        let method = if content.is_positional { quote!(fields) } else { quote!(members) };
        let tag = option(content.tag.as_ref().map(|(key, name)| quote!((#key, #name))));
        let mut read = reader::fields_reader(&readable, path, &method, &quote!(__needle));
        if merges {
            read = quote!(__reader.flattening(#closed, |__reader| { #read }));
        }
        let layout = quote!(Struct(__needle::Struct {
            tag: #tag, fields: &[#(#entries),*], flattened: &[#(#flattened),*], closed: #closed
        }));
        (layout, read)
    }
}
