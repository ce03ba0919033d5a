//! `NeedleTool` for a type that parses itself from a string.

/// Implements [`NeedleTool`](trait@crate::NeedleTool) for a type whose JSON is a string, and which
/// implements [`FromStr`](core::str::FromStr) with an error that can be displayed.
///
/// After the type come any of the rules that `#[needle(...)]` takes for a `String`: `pattern`,
/// `format`, `length`, `one_of` and `free`. A doc comment before it is its description. If
/// `from_str` refuses a string that the rules allow, `from_json` returns that error.
///
/// ```
/// use needle::NeedleTool;
///
/// pub struct Colour(u32);
///
/// impl std::str::FromStr for Colour {
///     type Err = std::num::ParseIntError;
///
///     fn from_str(text: &str) -> Result<Self, Self::Err> {
///         u32::from_str_radix(text.trim_start_matches('#'), 16).map(Self)
///     }
/// }
///
/// needle::string_type!(Colour, pattern = "^#[0-9a-f]{6}$");
///
/// assert_eq!(Colour::from_json(r##""#0000ff""##)?.0, 255);
/// # Ok::<(), needle::ReadError>(())
/// ```
#[macro_export]
macro_rules! string_type {
    ($(#[doc = $doc:literal])* $type:ty $(, $($rule:tt)*)?) => {
        const _: () = {
            use $crate::internal as __needle;

            $(#[doc = $doc])*
            #[derive($crate::NeedleTool)]
            #[needle(crate = $crate, $($($rule)*)?)]
            struct __Text(__needle::String);

            impl __needle::NeedleTool for $type {
                const OUTLINE: &'static __needle::Outline = <__Text as __needle::NeedleTool>::OUTLINE;

                fn link(linker: &mut __needle::Linker, rules: &__needle::Rules) -> __needle::ValueId {
                    <__Text as __needle::NeedleTool>::link(linker, rules)
                }

                fn read(
                    reader: &mut __needle::Reader<'_>,
                    rules: &__needle::Rules,
                ) -> ::core::result::Result<Self, __needle::ReadError> {
                    let offset = reader.start();
                    let text = <__Text as __needle::NeedleTool>::read(reader, rules)?;
                    text.0.parse().map_err(|why| __needle::ReadError::refused(offset, &why))
                }

                fn describe(
                    definitions: &mut __needle::Definitions,
                    rules: &__needle::Rules,
                ) -> __needle::Schema {
                    <__Text as __needle::NeedleTool>::describe(definitions, rules)
                }
            }
        };
    };
}
