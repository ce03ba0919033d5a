//! An automaton that is not yet tied to a vocabulary.

use alloc::sync::Arc;

use crate::error::BindError;
use crate::format::Compiled;
use crate::link::{Link, Linker};
use crate::machine::{Machine, ValueId};
use crate::policy::Policy;
use crate::read::{ReadError, validate};
use crate::table::NONE;
use crate::tool::{Layout, link_layout};

/// The automaton of a schema, a type or a [`Format`](crate::Format). Bind it to a vocabulary to get masks.
#[derive(Clone, Debug)]
pub struct Grammar {
    source: Source,
    policy: Policy,
}

#[derive(Clone, Debug)]
enum Source {
    Static(Link),
    /// The content of a variant, which has no type of its own.
    Layout(&'static Layout),
    Compiled(Arc<Machine>, ValueId),
    Format(Arc<Compiled>),
}

impl Grammar {
    #[doc(hidden)]
    pub const fn from_link(link: Link) -> Self {
        Self { source: Source::Static(link), policy: Policy::new() }
    }

    pub(crate) const fn from_layout(layout: &'static Layout) -> Self {
        Self { source: Source::Layout(layout), policy: Policy::new() }
    }

    #[doc(hidden)]
    pub fn from_machine(machine: Machine, root: ValueId) -> Self {
        Self { source: Source::Compiled(Arc::new(machine), root), policy: Policy::new() }
    }

    pub(crate) fn from_format(format: Compiled) -> Self {
        Self { source: Source::Format(Arc::new(format)), policy: Policy::new() }
    }

    pub(crate) fn format(&self) -> Option<&Compiled> {
        if let Source::Format(format) = &self.source { Some(format) } else { None }
    }

    /// Equal only for grammars of the same documents.
    pub(crate) fn identity(&self) -> (usize, u32) {
        match &self.source {
            Source::Static(link) => (*link as usize, NONE),
            Source::Layout(layout) => (core::ptr::from_ref(*layout).addr(), NONE),
            Source::Compiled(machine, root) => (Arc::as_ptr(machine).addr(), root.0),
            Source::Format(format) => (Arc::as_ptr(format).addr(), NONE),
        }
    }

    /// The policy that [`bind`](Self::bind) uses.
    pub const fn policy(&self) -> Policy {
        self.policy
    }

    /// Sets the policy that [`bind`](Self::bind) uses.
    #[must_use]
    pub const fn with_policy(mut self, policy: Policy) -> Self {
        self.policy = policy;
        self
    }

    /// Checks a document in any spelling, whatever the policy. A format's markers stand as their text.
    ///
    /// # Errors
    ///
    /// If the text is not JSON or breaks a constraint. The error says where.
    pub fn validate(&self, text: &str) -> Result<(), ReadError> {
        if let Some(format) = self.format() {
            return format.validate(text);
        }
        let (machine, root) = self.tables();
        validate(&machine, root, text)
    }

    /// A machine with no links, to hold finished values against.
    #[doc(hidden)]
    pub fn tables(&self) -> (Arc<Machine>, ValueId) {
        if let Source::Compiled(machine, root) = &self.source {
            return (Arc::clone(machine), *root);
        }
        // `Machine::run` knows only of one program, so a linked machine runs on its edge table.
        let (Machine { tables, .. }, root) = self.link();
        (Arc::new(Machine { tables, ..Machine::default() }), root)
    }

    #[doc(hidden)]
    pub fn link(&self) -> (Machine, ValueId) {
        let (linker, root) = self.linker();
        (linker.finish(), root)
    }

    /// The same, unless the rules of two items could not be combined.
    pub(crate) fn link_to_bind(&self) -> Result<(Machine, ValueId), BindError> {
        let (mut linker, root) = self.linker();
        linker.fault.take().map_or_else(|| Ok((linker.finish(), root)), Err)
    }

    /// The same, or all the schemas of a format.
    pub(crate) fn link_values(&self) -> Result<(Machine, ValueId), BindError> {
        self.format().map_or_else(|| self.link_to_bind(), |it| Ok((it.machine.clone(), it.root)))
    }

    fn linker(&self) -> (Linker, ValueId) {
        let mut linker = Linker::new();
        let root = self.link_into(&mut linker);
        (linker, root)
    }

    /// A format is no JSON value, so it is refused.
    pub(crate) fn link_into(&self, linker: &mut Linker) -> ValueId {
        match &self.source {
            Source::Static(link) => link(linker),
            Source::Layout(layout) => link_layout(linker, layout),
            Source::Compiled(machine, root) => ValueId(linker.import(machine) + root.0),
            Source::Format(_) => linker.refuse(BindError::NotJson),
        }
    }
}
