//! Checks a finished text against a format.

use super::Compiled;
use crate::machine::Machine;
use crate::read::{ReadError, Reader};

impl Compiled {
    /// A marker stands as its text, so a way through an exact token never fits.
    pub fn validate(&self, text: &str) -> Result<(), ReadError> {
        // `Machine::run` knows only of one program, so a linked machine runs on its edge table.
        let machine = Machine { tables: self.machine.tables.clone(), ..Machine::default() };
        let (mut state, mut at) = (self.envelope.starts[0], 0);
        loop {
            let (reached, rest) = self.envelope.run(state, &text.as_bytes()[at..]);
            at = text.len() - rest.len();
            if rest.is_empty() && self.envelope.station(reached).ends() {
                return Ok(());
            }
            let edges = self.envelope.value_edges_of(reached).iter();
            let edges =
                edges.filter(|it| rest.first().is_some_and(|&byte| it.firsts.contains(byte)));
            let Some(edge) = edges.clone().next() else {
                let expected =
                    if rest.is_empty() { "more of the format" } else { "the format's text" };
                return Err(ReadError::mismatch(at, expected).located_in_part(text, at));
            };
            let values = edges.map(|edge| edge.value);
            at = Reader::part(text, at, |reader| reader.one_of(&machine, values))?;
            state = edge.target;
        }
    }
}
