//! Doc comments, `#[needle(...)]`, and the constraints that are written as `#[schemars(...)]`.

use needle_runtime::internal::{Bound, Effect};
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::Errors;
use super::item::{Rules, Stated};
use super::literals;

/// What the attributes are on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Item,
    /// A type that stands for one other, and so takes rules.
    Wrapper,
    Field,
    SkippedField,
    Variant,
}

pub(super) struct Attributes {
    pub description: TokenStream,
    pub krate: Option<syn::Path>,
    pub json_schema: bool,
    pub effect: Effect,
    pub rules: Rules,
}

/// `name`, `name = value` or `name(list)`.
pub(super) struct Entry {
    pub name: Ident,
    rest: Vec<TokenTree>,
}

/// Splits a list at its commas, so that a mistake in one entry does not hide the next.
pub(super) fn entries(list: TokenStream, errors: &mut Errors) -> Vec<Entry> {
    let tokens: Vec<_> = list.into_iter().collect();
    let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ',');
    let mut found = Vec::new();
    for tokens in tokens.split(is_comma) {
        match tokens {
            [] => {}
            [TokenTree::Ident(name), rest @ ..] => {
                found.push(Entry { name: name.clone(), rest: rest.to_vec() });
            }
            // What a declarative macro passed on as a `meta`.
            [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
                found.extend(entries(group.stream(), errors));
            }
            [other, ..] => errors.add(other.span(), "expected a name here, as in `min = 1`"),
        }
    }
    found
}

impl Entry {
    fn error(&self, message: impl std::fmt::Display) -> syn::Error {
        syn::Error::new(self.name.span(), message)
    }

    fn flag(&self) -> syn::Result<()> {
        match self.rest.is_empty() {
            true => Ok(()),
            false => Err(self.error(format!("`{}` takes no value", self.name))),
        }
    }

    fn value(&self, example: &str) -> syn::Result<TokenStream> {
        match &self.rest[..] {
            [TokenTree::Punct(it), value @ ..] if it.as_char() == '=' && !value.is_empty() => {
                Ok(value.iter().cloned().collect())
            }
            _ => Err(self.error(format!("write this as `{} = {example}`", self.name))),
        }
    }

    /// What is in `name(...)` or `name = [...]`, which is not empty.
    fn list(&self, example: &str) -> syn::Result<TokenStream> {
        match &self.rest[..] {
            [TokenTree::Group(list)] | [TokenTree::Punct(_), TokenTree::Group(list)]
                if !list.stream().is_empty() =>
            {
                Ok(list.stream())
            }
            _ => Err(self.error(format!("write this as `{}({example})`", self.name))),
        }
    }

    fn state<T>(&self, slot: &mut Stated<T>, value: T) -> syn::Result<()> {
        match slot.replace((value, self.name.span())) {
            None => Ok(()),
            Some(_) => Err(self.error(format!("`{}` repeats a rule; keep only one", self.name))),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Needle,
    Schemars,
}

/// schemars' attributes that constrain nothing.
const ANNOTATIONS: [&str; 6] = ["bound", "crate", "deprecated", "example", "inline", "title"];

pub(super) fn parse(attrs: &[syn::Attribute], on: Position, errors: &mut Errors) -> Attributes {
    parse_more(attrs, on, Rules::default(), errors)
}

/// Adds to the `rules` that are stated elsewhere.
pub(super) fn parse_more(
    attrs: &[syn::Attribute],
    on: Position,
    rules: Rules,
    errors: &mut Errors,
) -> Attributes {
    let mut parsed = Attributes {
        description: docs(attrs),
        krate: None,
        json_schema: false,
        effect: Effect::Unspecified,
        rules,
    };
    for attr in attrs {
        let dialect = match attr.path() {
            path if path.is_ident("needle") => Dialect::Needle,
            path if path.is_ident("schemars") => Dialect::Schemars,
            _ => continue,
        };
        let Some(list) = errors.note(attr.meta.require_list()) else { continue };
        for entry in entries(list.tokens.clone(), errors) {
            let result = parsed.add(&entry, dialect, on, errors);
            errors.note(result);
        }
    }
    parsed
}

impl Attributes {
    fn add(
        &mut self,
        entry: &Entry,
        dialect: Dialect,
        on: Position,
        errors: &mut Errors,
    ) -> syn::Result<()> {
        match (dialect, entry.name.to_string().as_str(), on) {
            (Dialect::Needle, "json_schema", Position::Item | Position::Wrapper) => {
                self.json_schema = entry.flag().map(|()| true)?;
            }
            (Dialect::Needle, "crate", Position::Item | Position::Wrapper) => {
                let value = entry.value("path::to::needle")?;
                let quoted = syn::parse2::<syn::LitStr>(value.clone());
                self.krate = Some(quoted.map_or_else(|_| syn::parse2(value), |it| it.parse())?);
            }
            (
                Dialect::Needle,
                name @ ("destructive" | "read_only"),
                Position::Item | Position::Wrapper | Position::Variant,
            ) => {
                entry.flag()?;
                if self.effect != Effect::Unspecified {
                    return Err(entry.error("a tool has one effect: `destructive` or `read_only`"));
                }
                self.effect =
                    if name == "destructive" { Effect::Destructive } else { Effect::ReadOnly };
            }
            (Dialect::Schemars, "description", _) => self.description = entry.value("\"...\"")?,
            (Dialect::Schemars, name, _) if ANNOTATIONS.contains(&name) => {}
            (_, _, Position::Field | Position::Wrapper) => {
                self.rules.add(entry, dialect, errors)?
            }
            (_, _, Position::SkippedField) => {
                return Err(entry.error("a skipped field is never read; remove this attribute"));
            }
            (Dialect::Schemars, ..) => return Err(unknown(entry, dialect)),
            (Dialect::Needle, _, Position::Item) => {
                return Err(entry.error("rules go on fields and newtypes; this type takes only `crate = path`, `json_schema`, `destructive` and `read_only`"));
            }
            (Dialect::Needle, _, Position::Variant) => {
                return Err(entry.error("a variant takes no rules; `#[serde(rename)]` renames it"));
            }
        }
        Ok(())
    }
}

fn unknown(entry: &Entry, dialect: Dialect) -> syn::Error {
    let name = &entry.name;
    entry.error(match dialect {
        Dialect::Needle => format!(
            "unknown attribute `{name}`; a field takes range, multiple_of, length, pattern, \
             format, one_of, unique, inner and free, and is renamed or defaulted by `#[serde(...)]`"
        ),
        Dialect::Schemars => format!(
            "`NeedleTool` does not support `#[schemars({name})]` here; \
             say it with `#[needle(...)]` or `#[serde(...)]`"
        ),
    })
}

impl Rules {
    fn add(&mut self, entry: &Entry, dialect: Dialect, errors: &mut Errors) -> syn::Result<()> {
        use Dialect::{Needle, Schemars};
        let span = entry.name.span();
        match (dialect, entry.name.to_string().as_str()) {
            (_, "range") => {
                for end in entries(entry.list("min = 0, max = 10")?, errors) {
                    let result = self.bound(&end, span);
                    errors.note(result);
                }
                Ok(())
            }
            (_, "length") => entry.state(&mut self.length, length(entry, errors)?),
            (_, "inner") => {
                let list = entry.list("length(max = 10)")?;
                let (inner, _) = self.inner.get_or_insert_with(|| (Box::default(), span));
                for entry in entries(list, errors) {
                    let result = inner.add(&entry, dialect, errors);
                    errors.note(result);
                }
                Ok(())
            }
            (Needle, "multiple_of") => {
                entry.state(&mut self.multiple_of, literals::step(entry.value("5")?)?)
            }
            (Needle, "pattern") => {
                entry.state(&mut self.pattern, literals::string(entry.value("\"^[a-z]+$\"")?)?)
            }
            (Needle, "format") => {
                entry.state(&mut self.format, literals::string(entry.value("\"date\"")?)?)
            }
            (Needle, "one_of") => {
                entry.state(&mut self.one_of, literals::choices(entry.list("\"a\", \"b\"")?)?)
            }
            (Needle, "unique") => entry.state(&mut self.unique, entry.flag()?),
            (Needle, "free") => entry.state(&mut self.free, entry.flag()?),
            (Schemars, "pattern") => {
                entry.state(&mut self.pattern, literals::string(entry.list("\"^[a-z]+$\"")?)?)
            }
            (Schemars, "regex") => match &entries(entry.list("pattern = \"a\"")?, errors)[..] {
                [only] if only.name == "pattern" => {
                    entry.state(&mut self.pattern, literals::string(only.value("\"a\"")?)?)
                }
                _ => Err(entry.error("write this as `regex(pattern = \"^[a-z]+$\")`")),
            },
            (Schemars, "email") => entry.state(&mut self.format, syn::LitStr::new("email", span)),
            (Schemars, "url") => entry.state(&mut self.format, syn::LitStr::new("uri", span)),
            _ => Err(unknown(entry, dialect)),
        }
    }

    fn bound(&mut self, end: &Entry, range: Span) -> syn::Result<()> {
        let (slot, exclusive) = match end.name.to_string().as_str() {
            "min" => (&mut self.min, false),
            "max" => (&mut self.max, false),
            "exclusive_min" => (&mut self.min, true),
            "exclusive_max" => (&mut self.max, true),
            _ => return Err(end.error("`range` takes min, max, exclusive_min and exclusive_max")),
        };
        let bound = Bound { value: literals::number(end.value("10")?)?, exclusive };
        match slot.replace((bound, range)) {
            None => Ok(()),
            Some(_) => Err(end.error("this end of the range is already stated; keep only one")),
        }
    }
}

fn length(entry: &Entry, errors: &mut Errors) -> syn::Result<(u32, Option<u32>)> {
    let (mut min, mut max) = (None, None);
    for end in entries(entry.list("min = 1, max = 10")?, errors) {
        let count = || literals::count(end.value("10")?);
        errors.note(match end.name.to_string().as_str() {
            "min" => count().and_then(|count| end.state(&mut min, count)),
            "max" => count().and_then(|count| end.state(&mut max, count)),
            "equal" => count().and_then(|it| end.state(&mut min, it).and(end.state(&mut max, it))),
            _ => Err(end.error("`length` takes min, max and equal")),
        });
    }
    match (min.map_or(0, |(min, _)| min), max.map(|(max, _)| max)) {
        (min, Some(max)) if min > max => Err(entry.error("no length fits: `min` is above `max`")),
        lengths => Ok(lengths),
    }
}

/// The doc comments, without the space around each line.
fn docs(attrs: &[syn::Attribute]) -> TokenStream {
    let docs = attrs.iter().filter(|attr| attr.path().is_ident("doc"));
    let values: Vec<_> =
        docs.filter_map(|it| Some(&it.meta.require_name_value().ok()?.value)).collect();
    let texts =
        values.iter().map(|value| Some(literals::string(value.to_token_stream()).ok()?.value()));
    match texts.collect::<Option<Vec<_>>>() {
        Some(texts) => {
            let text = texts.join("\n");
            text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n").to_token_stream()
        }
        // Only rustc can expand a `#[doc = include_str!(...)]`.
        None => quote!(::core::concat!(#(#values, "\n"),*).trim_ascii()),
    }
}
