//! Stores token masks in files, and writes the statics that borrow them.

use needle_runtime::internal::PLAIN_STATES;
use needle_runtime::{Grammar, Vocab};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::BuildError;
use super::files::Output;
use crate::emit;
use crate::types::ident;
use crate::types::names::{Case, Scope};

const DEFAULT_CAPACITY: usize = 32;

/// A grammar that gets a static in the module `baked`.
pub(super) struct Recipe {
    /// Its Rust type.
    pub name: String,
    pub constant: String,
    pub grammar: Grammar,
    /// The path of the programs of its own machine, if it is a schema's and so has just one.
    pub programs: Option<TokenStream>,
}

/// The module `baked`.
pub(super) fn bake(
    recipes: &[Recipe],
    vocab: &Vocab,
    capacity: Option<usize>,
    output: &mut Output,
) -> Result<TokenStream, BuildError> {
    let internal = quote!(__needle);
    let mut words = |name: String, bytes: Vec<u8>| {
        let len = bytes.len();
        emit::words(&output.bytes(name, bytes), len, &internal)
    };
    let (mut statics, mut matchers) = (Vec::new(), Scope::new(Case::Camel));
    for Recipe { name, constant, grammar, programs } in recipes {
        let constraint =
            grammar.bind(vocab).map_err(|error| BuildError::Bind { name: name.clone(), error })?;
        let words = words(format!("{}.masks", constant.to_lowercase()), constraint.to_bytes());
        let programs = match programs
            .as_ref()
            .filter(|_| emit::runs_as_code(constraint.machine(), PLAIN_STATES))
        {
            // Linking put the machine's states after those of the plain string.
            Some(own) => {
                quote!(const { &[__needle::Program { first_state: #PLAIN_STATES, step: #own[0].step }] })
            }
            None => emit::programs(constraint.machine(), PLAIN_STATES, &internal),
        };
        let matcher = ident(&matchers.name(&format!("{constant} matcher")));
        let matcher_docs = format!(
            " A matcher of [`{constant}`] that needs no allocator. Make one with `in_place`."
        );
        let sizes = constraint.needs().sizes(capacity.unwrap_or(DEFAULT_CAPACITY));
        let sizes = sizes.map(Literal::usize_unsuffixed);
        let (constant, docs) = (ident(constant), format!(" The masks of `{name}`."));
        statics.push(quote! {
            #[doc = #docs]
            pub static #constant: __needle::Constraint = {
                static __TABLES: __needle::ConstraintTables =
                    __needle::ConstraintTables::from_static(#words, #programs, &__VOCAB);
                __needle::Constraint::from_static(&__TABLES)
            };

            #[doc = #matcher_docs]
            pub type #matcher = __needle::Matcher<#(#sizes),*>;
        });
    }
    let (tables, tokens) = vocab.to_bytes();
    let tables = words("vocab.tables".into(), tables);
    let tokens = output.bytes("vocab.tokens".into(), tokens.into());
    Ok(quote! {
        /// Constraints whose token masks are part of the program.
        pub mod baked {
            #![allow(dead_code, unreachable_pub, clippy::all, clippy::pedantic, clippy::nursery)]

            use super::__needle;

            #(#statics)*

            static __VOCAB: __needle::VocabTables =
                __needle::VocabTables::from_static(#tables, #tokens);
        }
    })
}
