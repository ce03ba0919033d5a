//! Builds a constraint's tables from a grammar and a vocabulary, and stores them.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::constraint::{Constraint, ConstraintTables};
use crate::envelope::{Course, Envelope, Routes};
use crate::error::BindError;
use crate::grammar::Grammar;
use crate::link::{add_switches, measure, switch_texts};
use crate::machine::{Machine, ValueId};
use crate::masks::{MaskTables, build_envelope_masks, build_masks, check_coverage};
use crate::matcher::{Needs, find_needs, find_starts};
use crate::policy::{Policy, Spacing};
use crate::table::{FORMAT_VERSION, NONE, Shared};
use crate::vocab::Vocab;

impl Grammar {
    /// Builds the token masks for `vocab`, under the grammar's own [`policy`](Self::policy).
    ///
    /// # Errors
    ///
    /// If no document is valid, if the vocabulary lacks a byte that is needed, or at a limit.
    pub fn bind(&self, vocab: &Vocab) -> Result<Constraint, BindError> {
        self.bind_with(vocab, self.policy())
    }

    /// Builds the token masks for `vocab`, under `policy`.
    ///
    /// # Errors
    ///
    /// As for [`bind`](Self::bind).
    pub fn bind_with(&self, vocab: &Vocab, policy: Policy) -> Result<Constraint, BindError> {
        let (machine, root) = self.link_values()?;
        let envelope = self.format().map(|format| format.envelope.clone()).unwrap_or_default();
        Constraint::new(machine, root, envelope, policy, vocab, |machine| {
            build_masks(machine, &vocab.0)
        })
    }

    /// Finds the faults that [`bind`](Self::bind) would report for every vocabulary.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), BindError> {
        let (mut machine, root) = self.link_values()?;
        measure(&mut machine, root, self.policy()).map(drop)
    }
}

impl Constraint {
    fn new(
        mut machine: Machine,
        root: ValueId,
        envelope: Envelope,
        policy: Policy,
        vocab: &Vocab,
        masks: impl FnOnce(&Machine) -> Result<MaskTables, BindError>,
    ) -> Result<Self, BindError> {
        let widest = measure(&mut machine, root, policy)?;
        check_coverage(&machine, policy, &vocab.0)?;
        add_switches(&mut machine, policy);
        let (masks, vocab) = (masks(&machine)?, vocab.clone());
        let (starts, shallow) = find_starts(&machine, policy, widest, &vocab.0);
        let mut routes = Routes::default();
        if !envelope.is_empty() {
            envelope.check_vocab(&vocab)?;
            routes = Routes::new(&envelope, &machine)?;
        }
        let envelope_masks = Course::new(&envelope, &routes, None)
            .map(|course| build_envelope_masks(course, &machine, policy, &vocab.0))
            .unwrap_or_default();
        let mut tables = ConstraintTables {
            needs: Needs::default(),
            vocab,
            machine,
            masks,
            starts,
            envelope,
            routes,
            envelope_masks,
            root,
            policy,
            widest,
            shallow,
        };
        tables.needs = find_needs(&tables);
        Ok(Self(Shared::Heap(Arc::new(tables))))
    }

    /// The same masks under another spacing. No mask is built again, and baked ones stay in place.
    /// In a format it changes only the values, and the masks around them are built again.
    ///
    /// # Errors
    ///
    /// If the spacing needs a space and the vocabulary has none, or at a limit.
    #[doc(hidden)]
    pub fn with_spacing(&self, spacing: Spacing) -> Result<Self, BindError> {
        let ConstraintTables { vocab, machine, masks, root, envelope, policy, .. } = &*self.0;
        Self::new(machine.clone(), *root, envelope.clone(), policy.spacing(spacing), vocab, |_| {
            Ok(masks.clone())
        })
    }

    /// Its own tables, without the vocabulary's, for one program that runs all its own states.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        let ConstraintTables { machine, masks, starts, root, policy, widest, shallow, .. } =
            &*self.0;
        let Needs { stack, scratch, sets, least_capacity } = self.0.needs;
        let header = [FORMAT_VERSION, root.0, policy.to_word(), *widest, *shallow];
        let header = header.into_iter().chain([stack, scratch, sets, least_capacity]);
        let mut bytes: Vec<u8> = header.flat_map(u32::to_le_bytes).collect();
        let mut tables = machine.tables.clone();
        let texts = tables.texts.to_mut().iter_mut();
        texts
            .filter(|text| text.start != crate::machine::plain::BODY)
            .for_each(|text| text.program = 0);
        switch_texts(machine)
            .for_each(|text| tables.texts.to_mut()[text.0 as usize].program = NONE);
        tables.store(&mut bytes);
        masks.store(&mut bytes);
        starts.store(&mut bytes);
        self.0.envelope.store(&mut bytes);
        self.0.routes.store(&mut bytes);
        self.0.envelope_masks.store(&mut bytes);
        bytes
    }
}
