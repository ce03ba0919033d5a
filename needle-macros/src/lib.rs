//! Needle's macros. Applications use them through the `needle` crate, which re-exports them.

use proc_macro::TokenStream;

/// Implements `NeedleTool` for a struct or an enum.
///
/// Doc comments become descriptions. A field or a newtype takes these rules in `#[needle(...)]`:
///
/// | rule | applies to |
/// | --- | --- |
/// | `range(min = 0, max = 9)`, also `exclusive_min` and `exclusive_max` | numbers |
/// | `multiple_of = 0.01` | numbers |
/// | `length(min = 1, max = 80)`, also `equal` | strings, vectors, maps |
/// | `pattern = "^[A-Z]{3}$"` | strings |
/// | `format = "date"` | strings |
/// | `one_of("a", "b")`, `one_of(1, 2)` | strings, numbers |
/// | `unique` | vectors of scalars, or of items with at most 64 values |
/// | `inner(...)`, with rules for each item | vectors, maps |
/// | `free`, for a value that need not stand in the source text | anything |
///
/// serde's attributes mean what they do to serde, and one whose JSON cannot be known, such as
/// `deserialize_with`, is an error. On the type, `#[needle(crate = path)]` names a renamed `needle`
/// crate, and `#[needle(json_schema)]` implements schemars' `JsonSchema` too.
///
/// On a type or a variant that is a tool, `#[needle(destructive)]` makes each call wait for
/// confirmation, and `#[needle(read_only)]` declares that it modifies nothing.
#[proc_macro_derive(NeedleTool, attributes(needle, serde, schemars))]
pub fn derive_needle_tool(input: TokenStream) -> TokenStream {
    needle_codegen::derive_needle_tool(input.into()).into()
}

/// Makes a function, sync or async, a tool for `Toolbox::function`.
///
/// Its parameters are the arguments, and take doc comments and the attributes of a derived field.
/// The one marked `#[needle(state)]` is instead a reference to the toolbox's state. The function's
/// doc comment, up to its first heading, is the tool's description; a list item in it such as
/// ``* `city` - Where.`` describes a parameter.
///
/// `#[needle::tool(name = "lights.set")]` renames the tool, and `crate = path` names a renamed
/// `needle` crate. `destructive` makes each call wait for confirmation, and `read_only` declares that
/// the tool modifies nothing.
#[cfg(feature = "tools")]
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    needle_codegen::tool_function(options.into(), item.into()).into()
}

/// What `needle::import_schema!` expands to.
#[cfg(feature = "import")]
#[doc(hidden)]
#[proc_macro]
pub fn schema_items(input: TokenStream) -> TokenStream {
    needle_codegen::import_schema(input.into()).into()
}
