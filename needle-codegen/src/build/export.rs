//! Exports a build's grammars to C: a function for each in Rust, and a header that declares them.
//!
//! Users' text reaches the header only as the ASCII names that Rust has for it, so a schema cannot
//! end a comment or start a directive. Everything else is the library `needle-c`.

use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;

use super::bake::Recipe;
use super::{Build, BuildError};
use crate::types::ident;

impl Build {
    /// Does what [`compile`](Self::compile) does, exports the grammars to C, and gives a compiler
    /// that finds `NAME.h` and `needle.h`. It needs the feature `cc`, and the package must depend
    /// on `needle-c`.
    ///
    /// ```no_run
    /// needle_codegen::Build::new()
    ///     .schema("schemas/receipt.json")
    ///     .tokenizer("tokenizer.json")
    ///     .export_c("shop")?
    ///     .file("src/main.c")
    ///     .compile("caller");
    /// # Ok::<(), needle_codegen::BuildError>(())
    /// ```
    ///
    /// `shop.h` then declares `shop_receipt_grammar`, `shop_receipt_schema` and, as there is a
    /// tokenizer, `shop_receipt_constraint`. `needle::include_schemas!()` defines them.
    ///
    /// # Errors
    ///
    /// As for `compile`, or if `name` is not a C name.
    pub fn export_c(&self, name: &str) -> Result<cc::Build, BuildError> {
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name || name.eq_ignore_ascii_case("needle") {
            return Err(BuildError::ExportName(name.into()));
        }
        let library = std::env::var_os("DEP_NEEDLE_INCLUDE").ok_or(BuildError::NoCLibrary)?;
        let library = Path::new(&library).join("needle.h");
        let library = std::fs::read(&library).map_err(super::files::at(&library))?;
        let folder = self.write(|recipes, is_baked, output| {
            let functions =
                Vec::from_iter(recipes.iter().flat_map(|it| functions(name, it, is_baked)));
            output.bytes("needle.h".into(), library);
            output.text(format!("{name}.h"), &header(name, &functions));
            code(&functions)
        })?;
        let mut compiler = cc::Build::new();
        compiler.include(folder);
        Ok(compiler)
    }
}

/// One that takes nothing, and gives a pointer to what lasts as long as the program.
struct Function {
    name: String,
    about: String,
    c_type: &'static str,
    rust_type: TokenStream,
    body: TokenStream,
}

fn functions(prefix: &str, recipe: &Recipe, is_baked: bool) -> Vec<Function> {
    let (constant, stem) = (&recipe.constant, recipe.constant.to_lowercase());
    let mut functions = Vec::new();
    // Only a schema file has a type in this build.
    if recipe.programs.is_some() {
        let (name, json) = (&recipe.name, format!("{stem}.json"));
        let ty = ident(name);
        functions.push(Function {
            name: format!("{prefix}_{stem}_grammar"),
            about: format!("The grammar of {name}, to bind to any vocabulary."),
            c_type: "needle_grammar",
            rust_type: quote!(__needle::Grammar),
            body: quote! {
                static GRAMMAR: ::std::sync::OnceLock<__needle::Grammar> = ::std::sync::OnceLock::new();
                GRAMMAR.get_or_init(<super::#ty as __needle::NeedleTool>::grammar)
            },
        });
        functions.push(Function {
            name: format!("{prefix}_{stem}_schema"),
            about: format!("The JSON Schema of {name}, for a prompt. It ends with a NUL."),
            c_type: "char",
            rust_type: quote!(::core::ffi::c_char),
            body: quote!(::core::concat!(::core::include_str!(#json), "\0").as_ptr().cast()),
        });
    }
    if is_baked {
        let baked = ident(constant);
        functions.push(Function {
            name: format!("{prefix}_{stem}_constraint"),
            about: format!("The baked masks of {constant}."),
            c_type: "needle_constraint",
            rust_type: quote!(__needle::Constraint),
            body: quote!(&super::baked::#baked),
        });
    }
    functions
}

fn code(functions: &[Function]) -> TokenStream {
    let functions = functions.iter().map(|Function { name, rust_type, body, .. }| {
        let name = ident(name);
        quote! {
            #[unsafe(no_mangle)]
            extern "C" fn #name() -> *const #rust_type { #body }
        }
    });
    quote! {
        #[allow(non_snake_case, clippy::all, clippy::pedantic, clippy::nursery)]
        mod __C {
            #[allow(unused_imports)]
            use super::__needle;
            // No Rust calls the library, so it would not be linked.
            use ::needle_c as _;

            #(#functions)*
        }
    }
}

fn header(name: &str, functions: &[Function]) -> String {
    let declarations = functions.iter().map(|Function { name, about, c_type, .. }| {
        format!("/* {about} */\nconst {c_type} *{name}(void);\n\n")
    });
    let declarations = String::from_iter(declarations);
    format!(
        r#"/* @generated by Needle. Do not edit.
 *
 * What these functions give lasts as long as the program, and is never freed. */

#ifndef NEEDLE_EXPORT_{name}
#define NEEDLE_EXPORT_{name}

#include "needle.h"

#ifdef __cplusplus
extern "C" {{
#endif

{declarations}#ifdef __cplusplus
}}
#endif

#endif
"#
    )
}
