//! `#[needle::tool]`.
//!
//! The function stays as it is. Beside it goes a struct of the same name, which lives in the other
//! namespace: it has a field for each parameter, the derive's impl, and one that calls the function.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Attribute, Error, FnArg, ItemFn, Pat, PatType, Type, parse_quote};

use crate::derive::derive_needle_tool;

/// Expands the attribute, to the function with its tool or with compile errors.
pub fn tool_function(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        let message = "`#[needle::tool]` goes on a function with a body; \
                       for a struct or an enum, use `#[derive(NeedleTool)]`";
        let error = Error::new(Span::call_site(), message).into_compile_error();
        return quote!(#error #item);
    };
    let mut tool = Tool::new(&function);
    tool.read_options(options);
    tool.check_signature(&function.sig);
    for input in &mut function.sig.inputs {
        match input {
            FnArg::Typed(parameter) => tool.add(parameter),
            FnArg::Receiver(own) => tool.refuse(
                own,
                "a tool is a free function; take its state as `#[needle(state)] state: &mut State`",
            ),
        }
    }
    let code = tool.expand(&function);
    quote!(#function #code)
}

struct Tool {
    name: String,
    krate: syn::Path,
    /// `destructive` and `read_only`, which the derive reads.
    effects: Vec<syn::Path>,
    docs: Docs,
    /// Each with the attributes that the derive reads.
    fields: Vec<(Vec<Attribute>, TokenStream)>,
    /// What the function is called with.
    arguments: Vec<TokenStream>,
    state: Option<Type>,
    errors: Vec<Error>,
}

impl Tool {
    fn new(function: &ItemFn) -> Self {
        Self {
            name: function.sig.ident.unraw().to_string(),
            krate: parse_quote!(::needle),
            effects: Vec::new(),
            docs: Docs::new(&function.attrs),
            fields: Vec::new(),
            arguments: Vec::new(),
            state: None,
            errors: Vec::new(),
        }
    }

    fn refuse(&mut self, tokens: impl ToTokens, message: &str) {
        self.errors.push(Error::new_spanned(tokens, message));
    }

    fn read_options(&mut self, options: TokenStream) {
        let parser = syn::meta::parser(|option| {
            if option.path.is_ident("name") {
                self.name = option.value()?.parse::<syn::LitStr>()?.value();
            } else if option.path.is_ident("crate") {
                self.krate = option.value()?.parse()?;
            } else if option.path.is_ident("destructive") || option.path.is_ident("read_only") {
                self.effects.push(option.path);
            } else {
                let message =
                    "expected `name = \"...\"`, `destructive`, `read_only` or `crate = path`";
                return Err(option.error(message));
            }
            Ok(())
        });
        let error = parser.parse2(options).err();
        self.errors.extend(error);
    }

    fn check_signature(&mut self, signature: &syn::Signature) {
        for parameter in &signature.generics.params {
            if !matches!(parameter, syn::GenericParam::Lifetime(_)) {
                self.refuse(parameter, "a tool has one schema, so it cannot be generic");
            }
        }
        if let Some(word) = find(signature.to_token_stream(), &|it| it == "unsafe") {
            self.refuse(word, "a model chooses a tool's arguments, so a tool cannot be `unsafe`");
        }
    }

    /// Takes the attributes that are the derive's off the parameter.
    fn add(&mut self, parameter: &mut PatType) {
        let is_ours = |it: &mut Attribute| {
            ["doc", "needle", "serde", "schemars"].iter().any(|name| it.path().is_ident(name))
        };
        let mut attributes: Vec<_> = parameter.attrs.extract_if(.., is_ours).collect();
        let is_state = |it: &Attribute| {
            it.path().is_ident("needle")
                && it.parse_args::<syn::Ident>().is_ok_and(|it| it == "state")
        };
        if attributes.iter().any(is_state) {
            return self.add_state(&parameter.ty);
        }
        let Pat::Ident(syn::PatIdent { ident, .. }) = &*parameter.pat else {
            return self.refuse(&parameter.pat, "the model needs a name for this parameter");
        };
        if !attributes.iter().any(|it| it.path().is_ident("doc")) {
            let text = self.docs.of_parameter(&ident.unraw().to_string());
            attributes.extend(text.map(|text| parse_quote!(#[doc = #text])));
        }
        let (ty, argument) = owned(&parameter.ty, quote!(self.#ident));
        if find(ty.clone(), &|it| it == "impl").is_some() {
            return self.refuse(ty, "a tool has one schema, so this must be a named type");
        } else if find(ty.clone(), &|it| it == "&").is_some() {
            let message = "take this argument by value, or mark it `#[needle(state)]` if it is the \
                           toolbox's state";
            return self.refuse(ty, message);
        }
        self.fields.push((attributes, quote!(#ident: #ty)));
        self.arguments.push(argument);
    }

    fn add_state(&mut self, ty: &Type) {
        match ungrouped(ty) {
            _ if self.state.is_some() => {
                self.refuse(ty, "a tool has one state; put both in a struct");
            }
            Type::Reference(reference) => self.state = Some((*reference.elem).clone()),
            _ => self.refuse(ty, "the toolbox keeps the state, so take it as `&` or `&mut`"),
        }
        self.arguments.push(quote!(__state));
    }

    fn expand(self, function: &ItemFn) -> TokenStream {
        let Self { name, krate, effects, docs, fields, arguments, state, errors } = self;
        let (ident, visibility) = (&function.sig.ident, &function.vis);
        let description = docs.description();
        let described = fields.iter().map(|(attributes, field)| quote!(#(#attributes)* #field));
        let derived = derive_needle_tool(quote! {
            #description
            #[needle(crate = #krate #(, #effects)*)]
            #[serde(rename = #name)]
            struct #ident { #(#described),* }
        });

        let span = function.sig.output.span();
        let output = |value| quote_spanned!(span=> #krate::tools::IntoOutput::into_output(#value));
        let call = quote_spanned!(span=> #ident(#(#arguments),*));
        let future = match function.sig.asyncness {
            // Each use of the tool would otherwise add an error of its own.
            _ if !errors.is_empty() => quote!(::core::future::pending()),
            Some(_) => {
                let output = output(quote_spanned!(span=> #call.await));
                quote!(async move { #output })
            }
            None => {
                let output = output(call);
                quote!(::core::future::ready(#output))
            }
        };
        let generics = state.is_none().then(|| quote!(<__State>));
        let state = state.unwrap_or_else(|| parse_quote!(__State));
        let fields = fields.iter().map(|(_, field)| field);
        let errors = errors.into_iter().map(Error::into_compile_error);
        quote! {
            #(#errors)*

            #[doc(hidden)]
            #[allow(non_camel_case_types, missing_debug_implementations)]
            #visibility struct #ident { #(#fields),* }

            #derived

            #[automatically_derived]
            impl #generics #krate::tools::Function<#state> for #ident {
                fn call(self, __state: &mut #state) -> #krate::tools::Running<'_> {
                    #krate::internal::Box::pin(#future)
                }
            }
        }
    }
}

/// A type that a declarative macro has passed on is in a group with no brackets.
fn ungrouped(ty: &Type) -> &Type {
    if let Type::Group(group) = ty { ungrouped(&group.elem) } else { ty }
}

/// The type that holds an argument of type `ty`, and that argument from such a `field`.
fn owned(ty: &Type, field: TokenStream) -> (TokenStream, TokenStream) {
    let holder = |ty: &Type| match ungrouped(ty) {
        Type::Reference(reference) if reference.mutability.is_none() => {
            match ungrouped(&reference.elem) {
                Type::Path(it) if it.path.is_ident("str") => Some(quote!(::std::string::String)),
                Type::Slice(syn::TypeSlice { elem, .. }) => Some(quote!(::std::vec::Vec<#elem>)),
                _ => None,
            }
        }
        _ => None,
    };
    if let Some(holder) = holder(ty) {
        return (holder, quote!(&#field));
    }
    if let Type::Path(path) = ungrouped(ty)
        && let Some(last) = path.path.segments.last().filter(|it| it.ident == "Option")
        && let syn::PathArguments::AngleBracketed(list) = &last.arguments
        && let Some(syn::GenericArgument::Type(inner)) = list.args.first()
        && let Some(holder) = holder(inner)
    {
        return (quote!(::core::option::Option<#holder>), quote!(#field.as_deref()));
    }
    (ty.to_token_stream(), field)
}

fn find(tokens: TokenStream, is_wanted: &dyn Fn(&str) -> bool) -> Option<TokenTree> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => find(group.stream(), is_wanted),
        token => is_wanted(&token.to_string()).then_some(token),
    })
}

/// A function's doc comment, in which a list item such as ``* `city` - Where.`` is a parameter's.
struct Docs {
    lines: Vec<String>,
    /// Those that only rustc can expand, such as `#[doc = include_str!(...)]`.
    unexpanded: Vec<Attribute>,
}

impl Docs {
    fn new(attributes: &[Attribute]) -> Self {
        let mut docs = Self { lines: Vec::new(), unexpanded: Vec::new() };
        for attribute in attributes.iter().filter(|it| it.path().is_ident("doc")) {
            let Ok(pair) = attribute.meta.require_name_value() else { continue };
            match syn::parse2::<syn::LitStr>(pair.value.to_token_stream()) {
                Ok(text) => docs.lines.extend(text.value().split('\n').map(|it| it.trim().into())),
                Err(_) => docs.unexpanded.push(attribute.clone()),
            }
        }
        docs
    }

    /// Takes a parameter's item out of the comment.
    fn of_parameter(&mut self, name: &str) -> Option<String> {
        let is_item = |line: &str| line.starts_with("* ") || line.starts_with("- ");
        let label = format!("`{name}`");
        let first = self.lines.iter().position(|it| is_item(it) && it[2..].starts_with(&label))?;
        let goes_on = |it: &&String| !(it.is_empty() || is_item(it) || it.starts_with('#'));
        let count = self.lines[first + 1..].iter().take_while(goes_on).count();
        let item = Vec::from_iter(self.lines.drain(first..=first + count)).join(" ");
        Some(item[2 + label.len()..].trim_start_matches([' ', '-', '–', '—', ':']).into())
    }

    /// What comes before the first heading. The rest is for programmers.
    fn description(&self) -> TokenStream {
        let lines = self.lines.iter().take_while(|line| !line.starts_with("# "));
        let unexpanded = &self.unexpanded;
        quote!(#(#[doc = #lines])* #(#unexpanded)*)
    }
}
