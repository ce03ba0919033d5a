//! Parses an item as serde would read it. No other module knows of serde's internals.
//!
//! Attributes are honoured from a list, so one that serde gains later is an error too.

use std::collections::{BTreeSet, HashSet};

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use serde_derive_internals::name::{self, MultiName};
use serde_derive_internals::{Ctxt, Derive, ast, attr, replace_receiver};
use syn::spanned::Spanned;

use super::Errors;
use super::attributes::{self, Position, entries};
use super::item::{
    Body, Content, Enum, Field, Item, Rules, Style, Tagging, Variant, Wrapper, Wrapping,
};
use crate::emit::reader::Name;

const HONOURED: [&str; 16] = [
    "flatten",
    "tag",
    "content",
    "untagged",
    "other",
    "transparent",
    "from",
    "try_from",
    "rename",
    "rename_all",
    "rename_all_fields",
    "alias",
    "default",
    "deny_unknown_fields",
    "skip",
    "skip_deserializing",
];

/// These change nothing about the JSON that is read.
const UNRELATED: [&str; 8] = [
    "bound",
    "borrow",
    "crate",
    "expecting",
    "into",
    "serialize_with",
    "skip_serializing",
    "skip_serializing_if",
];

pub(super) fn parse(input: &mut syn::DeriveInput, errors: &mut Errors) -> Item {
    replace_receiver(input);
    refuse_unsupported(&input.attrs, errors);
    let context = Ctxt::new();
    let container = match &input.data {
        syn::Data::Union(data) => {
            errors.add(data.union_token.span, "a union has no JSON form; use a struct or an enum");
            None
        }
        _ => ast::Container::from_ast(&context, input, Derive::Deserialize, &format_ident!("_")),
    };
    errors.note(context.check());

    let wrapping = container.as_ref().and_then(wrapping);
    let position = if wrapping.is_some() { Position::Wrapper } else { Position::Item };
    let own = attributes::parse(&input.attrs, position, errors);
    let mut parser = Parser { errors, rules: own.rules, read: Vec::new(), defaulted: Vec::new() };
    let body = container.as_ref().map_or(Body::Refused, |it| parser.body(it, wrapping));
    Item {
        ident: input.ident.clone(),
        generics: input.generics.clone(),
        title: container
            .map(|it| it.attrs.name().deserialize_name().value.clone())
            .unwrap_or_default(),
        description: own.description,
        krate: own.krate.unwrap_or_else(|| syn::parse_quote!(::needle)),
        json_schema: own.json_schema,
        effect: own.effect,
        body,
        read: parser.read,
        defaulted: parser.defaulted,
    }
}

fn wrapping(ast::Container { attrs, data, .. }: &ast::Container<'_>) -> Option<Wrapping> {
    match data {
        _ if attrs.transparent() => Some(Wrapping::Transparent),
        _ if attrs.type_from().is_some() => Some(Wrapping::From),
        _ if attrs.type_try_from().is_some() => Some(Wrapping::TryFrom),
        ast::Data::Struct(ast::Style::Newtype, _) => Some(Wrapping::Newtype),
        _ => None,
    }
}

fn refuse_unsupported(attrs: &[syn::Attribute], errors: &mut Errors) {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("serde"));
    // serde reports its malformed attributes itself.
    let lists = lists.filter_map(|attr| attr.meta.require_list().ok());
    for entry in lists.flat_map(|list| entries(list.tokens.clone(), &mut Errors::default())) {
        let hint = match entry.name.to_string().as_str() {
            name if HONOURED.contains(&name) || UNRELATED.contains(&name) => continue,
            "with" | "deserialize_with" => {
                "its JSON is unknown here, so use a newtype with `#[serde(try_from = \"...\")]` \
                 that names the type which the JSON holds"
            }
            _ => "remove it, or derive `NeedleTool` on a type without it",
        };
        let message = format!("`NeedleTool` does not support `#[serde({})]`; {hint}", entry.name);
        errors.add(entry.name.span(), message);
    }
}

struct Parser<'a> {
    errors: &'a mut Errors,
    /// Those on the type, which go to the one field of a wrapper.
    rules: Rules,
    read: Vec<syn::Type>,
    defaulted: Vec<syn::Type>,
}

impl Parser<'_> {
    fn body(&mut self, container: &ast::Container<'_>, wrapping: Option<Wrapping>) -> Body {
        let ast::Container { ident, attrs, data, .. } = container;
        if let (Some(kind), Some(source)) = (wrapping, attrs.type_from().or(attrs.type_try_from()))
        {
            return self.converted(container, kind, source);
        }
        let (style, fields) = match data {
            ast::Data::Struct(style, fields) => (*style, fields),
            ast::Data::Enum(variants) => return self.enumeration(container, variants),
        };
        let mut content = self.content(attrs, style, fields);
        if let attr::TagType::Internal { tag } = attrs.tag() {
            let is_tag = |name: &Name| name.json == *tag || name.aliases.contains(tag);
            if content.closed || content.fields.iter().any(|field| is_tag(&field.name)) {
                let message = "serde writes this struct's `tag` and could not read it back; \
                               remove `deny_unknown_fields`, and give no field the tag's name";
                self.errors.add(ident.span(), message);
            }
            content.tag = Some((tag.clone(), attrs.name().serialize_name().value.clone()));
        }
        match wrapping {
            None => Body::Struct(content),
            Some(kind) if content.fields.len() == 1 => {
                let field = Box::new(content.fields.remove(0));
                Body::Wrapper(Wrapper { kind, field, skipped: content.skipped })
            }
            Some(_) => {
                self.errors.add(ident.span(), "a newtype needs one field that is read");
                Body::Refused
            }
        }
    }

    fn converted(
        &mut self,
        container: &ast::Container<'_>,
        kind: Wrapping,
        source: &syn::Type,
    ) -> Body {
        let attrs = container.data.all_fields().flat_map(|field| &field.original.attrs);
        for attr in attrs.filter(|attr| attr.path().is_ident("needle")) {
            let message =
                "this field is never read; put the rule on the type, for what it is converted from";
            self.errors.add(attr.path().span(), message);
        }
        self.read.push(source.clone());
        let field = Field {
            member: 0.into(),
            name: Name { ident: container.ident.clone(), json: String::new(), aliases: Vec::new() },
            ty: source.clone(),
            description: quote!(""),
            default: None,
            rules: std::mem::take(&mut self.rules),
        };
        Body::Wrapper(Wrapper { kind, field: Box::new(field), skipped: Vec::new() })
    }

    fn content(
        &mut self,
        attrs: &attr::Container,
        style: ast::Style,
        fields: &[ast::Field<'_>],
    ) -> Content {
        let whole = self.default(attrs.default(), &syn::parse_quote!(Self));
        let mut content = Content {
            style: match style {
                ast::Style::Unit => Style::Unit,
                ast::Style::Newtype if fields[0].attrs.skip_deserializing() => Style::Unit,
                ast::Style::Newtype => Style::Newtype,
                ast::Style::Tuple => Style::Tuple,
                ast::Style::Struct => Style::Named,
            },
            tag: None,
            is_positional: !fields.iter().any(|field| field.attrs.flatten()),
            fields: Vec::new(),
            flattened: Vec::new(),
            skipped: Vec::new(),
            default: whole.as_ref().map(|value| quote!(let __default: Self = #value;)),
            closed: attrs.deny_unknown_fields(),
        };
        let mut taken = HashSet::new();
        for ast::Field { member, attrs: serde, ty, original } in fields {
            refuse_unsupported(&original.attrs, self.errors);
            let default = self.default(serde.default(), ty);
            let default = default.or_else(|| whole.as_ref().map(|_| quote!(__default.#member)));
            if serde.skip_deserializing() || (attrs.transparent() && !serde.transparent()) {
                attributes::parse(&original.attrs, Position::SkippedField, self.errors);
                let default = default.unwrap_or_else(|| quote!(::core::marker::PhantomData));
                content.skipped.push((member.clone(), default));
                continue;
            }
            let rules = std::mem::take(&mut self.rules);
            let own = attributes::parse_more(&original.attrs, Position::Field, rules, self.errors);
            let ident = original.ident.clone().unwrap_or_else(|| format_ident!("_"));
            let taken = if serde.flatten() { &mut HashSet::new() } else { &mut taken };
            let field = Field {
                member: member.clone(),
                name: name(&ident, serde.name(), serde.aliases(), taken, self.errors),
                ty: (*ty).clone(),
                description: own.description,
                default,
                rules: own.rules,
            };
            self.read.push(field.ty.clone());
            match serde.flatten() && !attrs.transparent() {
                true => content.flattened.push((content.fields.len(), field)),
                false => content.fields.push(field),
            }
        }
        content
    }

    fn default(&mut self, default: &attr::Default, ty: &syn::Type) -> Option<TokenStream> {
        match default {
            attr::Default::None => None,
            attr::Default::Path(path) => Some(quote_spanned!(path.span()=> #path())),
            attr::Default::Default => {
                self.defaulted.push(ty.clone());
                Some(quote!(<#ty as ::core::default::Default>::default()))
            }
        }
    }

    fn enumeration(
        &mut self,
        container: &ast::Container<'_>,
        variants: &[ast::Variant<'_>],
    ) -> Body {
        let tagging = match container.attrs.tag() {
            attr::TagType::External | attr::TagType::None => Tagging::External,
            attr::TagType::Internal { tag } => Tagging::Internal(tag.clone()),
            attr::TagType::Adjacent { tag, content } => {
                Tagging::Adjacent(tag.clone(), content.clone())
            }
        };
        let closed = container.attrs.deny_unknown_fields();
        let mut parsed = Enum { tagging, variants: Vec::new(), tagged: 0, other: None, closed };
        let mut taken = HashSet::new();
        for ast::Variant { ident, attrs, style, fields, original } in variants {
            refuse_unsupported(&original.attrs, self.errors);
            let own = attributes::parse(&original.attrs, Position::Variant, self.errors);
            if attrs.skip_deserializing() {
                continue;
            }
            let is_tagged =
                !attrs.untagged() && !matches!(container.attrs.tag(), attr::TagType::None);
            parsed.tagged += usize::from(is_tagged);
            parsed.other = parsed.other.or(attrs.other().then_some(parsed.variants.len()));
            let taken = if is_tagged { &mut taken } else { &mut HashSet::new() };
            let name = name(ident, attrs.name(), attrs.aliases(), taken, self.errors);
            let mut content = self.content(&container.attrs, *style, fields);
            content.is_positional &= is_tagged && !matches!(parsed.tagging, Tagging::Adjacent(..));
            parsed.variants.push(Variant {
                name,
                description: own.description,
                effect: own.effect,
                content,
            });
        }
        if parsed.variants.is_empty() {
            let message = "this enum has no value to generate; give it a variant";
            self.errors.add(container.ident.span(), message);
            return Body::Refused;
        }
        Body::Enum(parsed)
    }
}

/// The names of a field or variant, none of which an earlier one has `taken`.
fn name(
    ident: &Ident,
    own: &MultiName,
    aliases: &BTreeSet<name::Name>,
    taken: &mut HashSet<String>,
    errors: &mut Errors,
) -> Name {
    let json = own.deserialize_name();
    let aliases: Vec<_> = aliases.iter().filter(|&alias| alias != json).collect();
    for name::Name { value, span } in aliases.iter().copied().chain([json]) {
        if !taken.insert(value.clone()) {
            errors.add(*span, format!("the JSON name {value:?} is used twice; rename one of them"));
        }
    }
    let aliases = aliases.into_iter().map(|alias| alias.value.clone()).collect();
    Name { ident: ident.clone(), json: json.value.clone(), aliases }
}
