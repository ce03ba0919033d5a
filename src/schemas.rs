//! The macro that defines the types of a schema.

/// Defines the types of a schema file, with no build script. It needs the feature `import`.
///
/// The path starts at the folder of the package's `Cargo.toml`, and the crate is compiled again when
/// the file changes. `import_schema!("path", serde)` implements serde's traits too.
#[cfg(feature = "import")]
#[macro_export]
macro_rules! import_schema {
    ($($arguments:tt)*) => {
        $crate::schema_items!($crate, $($arguments)*);
    };
}

/// Defines the types of a schema file, with no build script. It needs the feature `import`.
#[cfg(not(feature = "import"))]
#[macro_export]
macro_rules! import_schema {
    ($($arguments:tt)*) => {
        ::core::compile_error!(
            "`import_schema!` needs a feature: add `features = [\"import\"]` to needle-aot in Cargo.toml"
        );
    };
}
