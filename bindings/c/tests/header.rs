//! include/needle.h is the crate's public items and their docs, written as C.

use std::fs;
use std::path::Path;

use heck::{ToShoutySnakeCase, ToSnakeCase};
use quote::ToTokens;
use syn::{Attribute, Expr, FnArg, GenericArgument, Item, Lit, PathArguments, ReturnType, Type};

/// Each uses only the types of those before it.
const MODULES: [&str; 12] = [
    "arguments",
    "status",
    "vocab",
    "grammar",
    "constraint",
    "masks",
    "matcher",
    "forced",
    "compile",
    "format",
    "calls",
    "reply",
];
const OPAQUE: [&str; 6] = ["vocab", "grammar", "constraint", "matcher", "format", "call_format"];

const START: &str = r#"#ifndef NEEDLE_H
#define NEEDLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

"#;

const END: &str = r#"
/* A C string as bytes. */
static inline needle_bytes needle_str(const char *text) {
    needle_bytes bytes = {text, text ? strlen(text) : 0};
    return bytes;
}

#ifdef __cplusplus
}
#endif

#endif
"#;

#[test]
fn the_header_declares_what_the_crate_exports() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let parse = |name: &str| {
        syn::parse_file(&fs::read_to_string(root.join(format!("src/{name}.rs"))).unwrap()).unwrap()
    };
    assert_eq!(fs::read_dir(root.join("src")).unwrap().count(), MODULES.len() + 1);

    let mut header = format!(
        "/* @generated from the Rust source by tests/header.rs. */\n\n{}\n{START}",
        comment(&parse("lib").attrs, "")
    );
    header.extend(OPAQUE.map(|name| format!("typedef struct needle_{name} needle_{name};\n")));
    for (index, module) in MODULES.map(parse).iter().enumerate() {
        // The first two are about how the crate works.
        if index >= 2 {
            header += &format!("\n/* ---- {} ---- */\n", docs(&module.attrs)[0].trim());
        }
        header.extend(module.items.iter().filter_map(declaration).map(|it| format!("\n{it}\n")));
    }
    header += END;

    let (kept, fresh) =
        (root.join("include/needle.h"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("needle.h"));
    fs::write(&fresh, &header).unwrap();
    let is_current = fs::read_to_string(&kept).unwrap().lines().eq(header.lines());
    assert!(is_current, "the header is stale: cp {} {}", fresh.display(), kept.display());
}

fn declaration(item: &Item) -> Option<String> {
    let is_c = |attrs: &[Attribute]| attrs.iter().any(|it| text(&it.meta) == "repr (C)");
    let (attrs, declaration) = match item {
        Item::Const(it) => (&it.attrs, format!("#define {} {}u", it.ident, text(&it.expr))),
        Item::Enum(it) if is_c(&it.attrs) => {
            let variants = it.variants.iter().map(|variant| {
                let name = variant.ident.to_string().to_shouty_snake_case();
                let value = text(&variant.discriminant.as_ref().unwrap().1);
                format!("{}    NEEDLE_{name} = {value},\n", comment(&variant.attrs, "    "))
            });
            (&it.attrs, definition("enum", &it.ident, variants.collect()))
        }
        Item::Struct(it) if is_c(&it.attrs) && it.ident != "Owned" => {
            let fields = it.fields.iter().filter(|it| !text(&it.ty).starts_with("PhantomData"));
            let fields = fields.map(|it| {
                format!(
                    "{}    {}{};\n",
                    comment(&it.attrs, "    "),
                    c_type(&it.ty),
                    text(&it.ident)
                )
            });
            (&it.attrs, definition("struct", &it.ident, fields.collect()))
        }
        Item::Fn(it) if it.sig.abi.is_some() => (&it.attrs, prototype(&it.sig)),
        Item::Type(syn::ItemType { attrs, ident, ty, .. }) if let Type::FnPtr(it) = &**ty => {
            let name = format!("(*needle_{})", ident.to_string().to_snake_case());
            let arguments =
                it.inputs.iter().map(|it| c_type(&it.ty) + &text(&it.name.as_ref().unwrap().0));
            (attrs, format!("typedef {}", function(&it.output, &name, arguments.collect())))
        }
        _ => return None,
    };
    Some(comment(attrs, "") + &declaration)
}

fn definition(kind: &str, name: &syn::Ident, body: String) -> String {
    let name = name.to_string().to_snake_case();
    format!("typedef {kind} needle_{name} {{\n{body}}} needle_{name};")
}

fn prototype(signature: &syn::Signature) -> String {
    let arguments = Vec::from_iter(signature.inputs.iter().map(|argument| match argument {
        FnArg::Typed(it) => c_type(&it.ty) + &text(&it.pat),
        FnArg::Receiver(_) => panic!("C has no methods"),
    }));
    function(&signature.output, &signature.ident.to_string(), arguments)
}

fn function(output: &ReturnType, name: &str, arguments: Vec<String>) -> String {
    let start = match output {
        ReturnType::Default => format!("void {name}"),
        ReturnType::Type(_, ty) => c_type(ty) + name,
    };
    let line = format!("{start}({});", arguments.join(", ")).replace("()", "(void)");
    if line.len() <= 100 { line } else { format!("{start}(\n    {});", arguments.join(",\n    ")) }
}

/// Ready for a name to follow.
fn c_type(ty: &Type) -> String {
    let pointer = |to: &Type, is_const: bool| match c_type(to) {
        to if !is_const => format!("{to}*"),
        to if to.ends_with('*') => format!("{to}const *"),
        to => format!("const {to}*"),
    };
    let last = match ty {
        Type::Ptr(it) => return pointer(&it.elem, text(&it.mutability) == "const"),
        Type::Reference(it) => return pointer(&it.elem, it.mutability.is_none()),
        Type::Path(it) => it.path.segments.last().unwrap(),
        _ => panic!("C has no {}", text(ty)),
    };
    let inner = || {
        let PathArguments::AngleBracketed(all) = &last.arguments else { panic!("{}", text(ty)) };
        let mut types = all.args.iter();
        types
            .find_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None })
            .unwrap()
    };
    match &*last.ident.to_string() {
        "Option" | "Owned" => c_type(inner()),
        "Box" | "Out" => pointer(inner(), false),
        "New" => pointer(inner(), false) + "*",
        "bool" => "bool ".into(),
        "c_char" => "char ".into(),
        "c_void" => "void ".into(),
        "f32" => "float ".into(),
        "u32" => "uint32_t ".into(),
        "usize" => "size_t ".into(),
        name => format!("needle_{} ", name.to_snake_case()),
    }
}

fn docs(attrs: &[Attribute]) -> Vec<String> {
    let line = |attr: &Attribute| match &attr.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
        _ => None,
    };
    attrs.iter().filter_map(line).collect()
}

fn comment(attrs: &[Attribute], indent: &str) -> String {
    match docs(attrs).join(&format!("\n{indent} *")) {
        lines if lines.is_empty() => lines,
        lines => format!("{indent}/*{lines} */\n"),
    }
}

fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}
