//! What executing a tool does to its environment.

/// The effect that a tool declares. Where declarations combine, the greatest one applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Effect {
    #[default]
    Unspecified,
    /// The tool modifies nothing.
    ReadOnly,
    /// The tool may delete or overwrite, so each call needs confirmation.
    Destructive,
}
