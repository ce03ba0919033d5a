//! The choices that are made when a grammar is bound, so that one machine serves every model.

/// Where a matcher allows a space. It never allows a newline, or a space around the root value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spacing {
    /// At most one space wherever JSON allows whitespace.
    #[default]
    Flexible,
    /// Always `", "` and `": "`, and no other space. Small models answer best with this.
    Spaced,
    /// No space.
    Compact,
}

/// Which of a schema's valid documents a matcher generates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    pub(crate) spacing: Spacing,
    pub(crate) any_order: bool,
    pub(crate) extra_keys: bool,
}

impl Policy {
    /// Flexible spacing, keys in declared order, and no key that the schema does not ask for.
    pub const fn new() -> Self {
        Self { spacing: Spacing::Flexible, any_order: false, extra_keys: false }
    }

    /// Sets where spaces go.
    #[must_use]
    pub const fn spacing(self, spacing: Spacing) -> Self {
        Self { spacing, ..self }
    }

    /// Lets an object's keys come in any order.
    #[must_use]
    pub const fn any_order(self, any_order: bool) -> Self {
        Self { any_order, ..self }
    }

    /// Allows undeclared keys wherever the schema does not forbid them.
    #[must_use]
    pub const fn extra_keys(self, extra_keys: bool) -> Self {
        Self { extra_keys, ..self }
    }

    /// The bytes of a comma or a colon, with the space that must follow it.
    #[inline]
    pub(crate) fn separator_bytes(self) -> u32 {
        1 + u32::from(self.spacing == Spacing::Spaced)
    }

    #[doc(hidden)]
    pub const fn to_word(self) -> u32 {
        (self.spacing as u32) << 2 | (self.any_order as u32) << 1 | self.extra_keys as u32
    }

    #[doc(hidden)]
    pub const fn from_word(word: u32) -> Self {
        let spacing = [Spacing::Flexible, Spacing::Spaced, Spacing::Compact][word as usize >> 2];
        Self { spacing, any_order: word & 2 != 0, extra_keys: word & 1 != 0 }
    }
}
