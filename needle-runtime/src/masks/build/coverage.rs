//! Checks that a vocabulary can finish whatever it can start.
//!
//! The matcher has no dead end, and keeps to a budget, because it can always go on a byte at a
//! time. Real vocabularies lack a few bytes, so only those on a shortest way to the end are required,
//! and more where that way may be closed: in keys, in unique items and below a least length.

use alloc::vec;
use alloc::vec::Vec;

use super::choices::fresh_texts;
use crate::error::BindError;
use crate::machine::{Kind, Machine, StateId, WORDS};
use crate::policy::{Policy, Spacing};
use crate::vocab::VocabTables;

/// With fewer endings than this, a document can use up those that are spelled in ASCII.
const SCARCE: u32 = 1 << 16;

/// Which of a state's bytes must be tokens.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// One on a shortest way to the end of the string.
    Shortest,
    Ascii,
    All,
}

pub(crate) fn check_coverage(
    machine: &Machine,
    policy: Policy,
    vocab: &VocabTables,
) -> Result<(), BindError> {
    let (singles, used) = (vocab.common.coverage[0], vocab.common.coverage[1]);
    let require = |bytes: &[u8]| match bytes.iter().find(|&&byte| !singles.contains(byte)) {
        Some(&byte) => Err(BindError::MissingByte { byte }),
        None => Ok(()),
    };
    if require(&core::array::from_fn::<u8, 256, _>(|byte| byte as u8)).is_ok() {
        return Ok(());
    }
    if policy.spacing == Spacing::Spaced {
        require(b" ")?;
    }
    for shape in machine.shapes.iter() {
        require(match shape.kind() {
            Kind::Word => WORDS[shape.index()],
            Kind::Number if machine.numbers[shape.index()].integer == 1 => b"0123456789-",
            Kind::Number => b"0123456789-.e",
            Kind::Text => b"\"",
            Kind::Array => b"[],",
            Kind::Object | Kind::Document => b"{}\":,",
        })?;
    }

    let mut met = vec![None; machine.states.len()];
    let mut pending = starts(machine);
    while let Some((state, mut need)) = pending.pop() {
        let record = machine.state(state);
        if need > Need::Shortest && record.is_boundary() {
            need = if record.completions < SCARCE { Need::All } else { Need::Ascii };
        }
        if met[state.0 as usize] >= Some(need) {
            continue;
        }
        met[state.0 as usize] = Some(need);
        let edges = machine.edges_of(state).iter();
        let writable = edges
            .clone()
            .filter(|edge| (edge.first()..=edge.last()).any(|byte| used.contains(byte)));
        pending.extend(writable.map(|edge| (edge.target, need)));

        let is_needed = |&byte: &u8| need == Need::All || need == Need::Ascii && byte < 0x7f;
        let bytes = edges.clone().flat_map(|edge| edge.first()..=edge.last());
        bytes.filter(is_needed).try_for_each(|byte| require(&[byte]))?;

        let bytes_to_end = record.bytes_to_end;
        let nearer = edges.filter(|edge| machine.state(edge.target).bytes_to_end < bytes_to_end);
        let mut bytes = nearer.flat_map(|edge| edge.first()..=edge.last()).peekable();
        if let Some(&byte) = bytes.peek()
            && !bytes.any(|byte| singles.contains(byte))
        {
            return Err(BindError::MissingByte { byte });
        }
    }
    Ok(())
}

/// Where each text starts, and again those in which the matcher may rule the shortest ending out.
fn starts(machine: &Machine) -> Vec<(StateId, Need)> {
    let objects = machine.objects.iter().filter(|object| object.members.len > 0);
    let choosy = (objects.map(|object| machine.text(object.keys)))
        .chain(fresh_texts(machine))
        .chain(machine.texts.iter().filter(|text| text.min_chars > 0));
    let all = machine.texts.iter().map(|text| (text.start, Need::Shortest));
    all.chain(choosy.map(|text| (text.start, Need::Ascii))).collect()
}
