//! Generated code, compiled under the strictest lints. Its doc comments must hold no doctest.

#![no_std]
#![deny(warnings, clippy::pedantic)]

extern crate alloc;

mod calls;
mod derived;

pub use calls::tool_calls;
pub use derived::{Level, Ticket};

needle::include_schemas!();

/// A second build of the same script, among names that generated code must not pick up.
#[expect(dead_code, non_camel_case_types, non_upper_case_globals)]
pub mod unordered {
    struct Option;
    struct String;
    struct Result;
    struct i64;
    const linker: () = ();
    mod needle {}

    ::needle::include_schemas!("unordered");
}

/// Types made with no build script.
pub mod imported {
    needle::import_schema!("schemas/contact.json");
    needle::import_schema!("schemas/awkward.json");
    needle::import_schema!("parts/fan.json");
    needle::import_schema!("parts/option.json", serde);
}

/// Compiles the pages of the manual whose code needs a build script.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../docs/bindings.md")]
    struct Bindings;

    #[doc = include_str!("../../../docs/build.md")]
    struct Build;

    #[doc = include_str!("../../../docs/devices.md")]
    struct Devices;
}
