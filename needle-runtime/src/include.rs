//! The macro that brings in what a build script made.

/// Brings in what `needle_codegen::Build` made in the build script: the types of each schema and,
/// if it had a tokenizer, the module `baked` with a static [`Constraint`](crate::Constraint) each.
///
/// `include_schemas!("folder")` is for a build that had `out_dir("folder")`.
#[macro_export]
macro_rules! include_schemas {
    ($($folder:literal)?) => {
        mod __needle_schemas {
            #[allow(unused_imports)]
            use $crate::internal as __needle;
            ::core::include!(::core::concat!(::core::env!("OUT_DIR"), $("/", $folder,)? "/needle.rs"));
        }
        #[allow(unused_imports)]
        pub use __needle_schemas::*;
    };
}
