//! A value inside another: a type, as functions, with the rules that it is given there.

use super::{Definitions, NeedleTool, Outline, Rules, Schema};
use crate::link::Linker;
use crate::machine::ValueId;

/// A field of a struct, a tuple or a variant.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Field {
    pub(super) key: &'static str,
    pub(super) aliases: &'static [&'static str],
    description: &'static str,
    pub(super) rules: &'static Rules,
    pub(crate) required: bool,
    pub(super) has_default: bool,
    pub(super) outline: &'static Outline,
    /// Its type takes every key, or every value.
    pub(super) is_total: bool,
    pub(super) is_integer: bool,
    pub(super) link: fn(&mut Linker, &Rules) -> ValueId,
    pub(super) describe: fn(&mut Definitions, &Rules) -> Schema,
}

impl Field {
    pub(super) const fn of<T: NeedleTool>() -> Self {
        Self {
            key: "",
            aliases: &[],
            description: "",
            rules: Rules::NONE,
            required: !T::OUTLINE.is_optional(),
            has_default: false,
            outline: T::OUTLINE,
            is_total: matches!(T::OUTLINE, Outline::Anything),
            is_integer: T::OUTLINE.is_integer(),
            link: T::link,
            describe: T::describe,
        }
    }

    /// The keys of a map.
    pub(super) const fn of_keys<T: NeedleTool>() -> Self {
        Self { is_total: matches!(T::OUTLINE, Outline::String), ..Self::of::<T>() }
    }

    #[must_use]
    pub const fn named(
        self,
        key: &'static str,
        description: &'static str,
        rules: &'static Rules,
        has_default: bool,
    ) -> Self {
        Self {
            key,
            description,
            rules,
            has_default,
            required: self.required && !has_default,
            ..self
        }
    }

    #[must_use]
    pub const fn aliased(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Even if it is an `Option`.
    pub(super) const fn always_required(self) -> Self {
        Self { required: true, ..self }
    }

    pub(super) fn link(&self, linker: &mut Linker) -> ValueId {
        self.link_under(linker, self.rules)
    }

    pub(super) fn link_under(&self, linker: &mut Linker, rules: &Rules) -> ValueId {
        linker.freed(rules.free, |linker| (self.link)(linker, rules))
    }

    pub(super) fn describe(&self, definitions: &mut Definitions) -> Schema {
        (self.describe)(definitions, self.rules).marked(self.rules).described(self.description)
    }
}
