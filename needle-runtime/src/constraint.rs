//! A grammar bound to a vocabulary.

use core::fmt;

use crate::envelope::{Envelope, Routes};
use crate::error::BindError;
use crate::machine::{Machine, MachineTables, Program, ValueId};
use crate::masks::{EnvelopeMasks, MaskTables};
use crate::matcher::{Needs, StartTables};
use crate::policy::Policy;
use crate::table::{self, Shared};
use crate::vocab::{Vocab, VocabTables};

/// What a [`Constraint`] holds.
pub struct ConstraintTables {
    pub(crate) vocab: Vocab,
    pub(crate) machine: Machine,
    pub(crate) masks: MaskTables,
    pub(crate) starts: StartTables,
    /// These three are empty but for a format.
    pub(crate) envelope: Envelope,
    pub(crate) routes: Routes,
    pub(crate) envelope_masks: EnvelopeMasks,
    pub(crate) root: ValueId,
    pub(crate) policy: Policy,
    /// The most bytes that any one member or item needs to end.
    pub(crate) widest: u32,
    /// Below this depth, no token comes near the limit on nesting.
    pub(crate) shallow: u32,
    pub(crate) needs: Needs,
}

impl ConstraintTables {
    /// Borrows what [`Constraint::to_bytes`] stored. `programs` is empty, or runs every state but
    /// those of the plain string and of switches.
    pub const fn from_static(
        words: &'static [u32],
        programs: &'static [Program],
        vocab: &'static VocabTables,
    ) -> Self {
        let (header, mut words) = table::skip_version(words).split_at(8);
        Self {
            vocab: Vocab(Shared::Static(vocab)),
            root: ValueId(header[0]),
            policy: Policy::from_word(header[1]),
            widest: header[2],
            shallow: header[3],
            needs: Needs {
                stack: header[4],
                scratch: header[5],
                sets: header[6],
                least_capacity: header[7],
            },
            machine: Machine {
                tables: MachineTables::load(&mut words),
                programs: table::borrowed(programs),
            },
            masks: MaskTables::load(&mut words),
            starts: StartTables::load(&mut words),
            envelope: Envelope::load(&mut words),
            routes: Routes::load(&mut words),
            envelope_masks: EnvelopeMasks::load(&mut words),
        }
    }
}

/// A grammar with the token masks of one vocabulary. Every table is ready, so it can be shared
/// between threads, and cloning it is cheap.
#[derive(Clone)]
pub struct Constraint(pub(crate) Shared<ConstraintTables>);

impl Constraint {
    #[doc(hidden)]
    pub const fn from_static(tables: &'static ConstraintTables) -> Self {
        Self(Shared::Static(tables))
    }

    /// The tokens that the masks are for.
    pub fn vocab(&self) -> &Vocab {
        &self.0.vocab
    }

    /// The policy that it was bound under.
    pub fn policy(&self) -> Policy {
        self.0.policy
    }

    /// Confirms that the masks are for `vocab`, as baked ones may not be.
    ///
    /// # Errors
    ///
    /// [`BindError::WrongVocab`] if any token or end token differs.
    pub fn check_vocab(&self, vocab: &Vocab) -> Result<(), BindError> {
        let (expected, found) = (self.vocab().fingerprint(), vocab.fingerprint());
        if expected == found { Ok(()) } else { Err(BindError::WrongVocab { expected, found }) }
    }

    /// The room that its matchers need.
    #[doc(hidden)]
    pub fn needs(&self) -> Needs {
        self.0.needs
    }

    /// The linked machine.
    #[doc(hidden)]
    pub fn machine(&self) -> &Machine {
        &self.0.machine
    }

    /// The linked machine's root value.
    #[doc(hidden)]
    pub fn root(&self) -> ValueId {
        self.0.root
    }
}

impl fmt::Debug for Constraint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("Constraint");
        out.field("vocab", self.vocab()).field("policy", &self.policy()).finish_non_exhaustive()
    }
}
