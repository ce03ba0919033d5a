//! Builds the mask tables: those of a vocabulary, of a machine's strings and of an envelope.

mod builder;
mod choices;
mod common;
mod coverage;
mod envelope;
mod exits;
mod leavers;
mod lexical;
mod literal_walk;
mod pattern_walk;
mod sets;
mod tails;

pub(crate) use builder::build_masks;
pub(crate) use common::build_common;
pub(crate) use coverage::check_coverage;
pub(crate) use envelope::build_envelope_masks;
