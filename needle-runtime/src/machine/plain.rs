//! The states of a string with no pattern: valid UTF-8, and every escape that JSON has.
//!
//! They are the first states of every linked machine, so their masks belong to the vocabulary.

use super::StateId;

/// Between two characters.
pub(crate) const BODY: StateId = StateId(0);
const TAIL_1: u32 = 1;
const TAIL_2: u32 = 2;
const TAIL_3: u32 = 3;
const AFTER_E0: u32 = 4;
const AFTER_ED: u32 = 5;
const AFTER_F0: u32 = 6;
const AFTER_F4: u32 = 7;
const ESCAPE: u32 = 8;
const HEX_4: u32 = 9;
const HEX_3: u32 = 10;
const HEX_2: u32 = 11;
const HEX_1: u32 = 12;
const HEX_AFTER_D: u32 = 13;
const HIGH_2: u32 = 14;
const HIGH_1: u32 = 15;
const LOW_BACKSLASH: u32 = 16;
const LOW_U: u32 = 17;
const LOW_D: u32 = 18;
const LOW_C_TO_F: u32 = 19;

/// How many states there are.
pub const PLAIN_STATES: u32 = ROWS.len() as u32;

type Row = (u32, &'static [(u8, u8, u32)]);

macro_rules! hex {
    ($target:expr) => {
        &[(b'0', b'9', $target), (b'A', b'F', $target), (b'a', b'f', $target)]
    };
}

/// Each state's bytes to the end of its character, and its edges.
#[rustfmt::skip]
const ROWS: [Row; 20] = [
    (0, &[
        (0x20, 0x21, BODY.0), (0x23, 0x5b, BODY.0), (b'\\', b'\\', ESCAPE), (0x5d, 0x7f, BODY.0),
        (0xc2, 0xdf, TAIL_1), (0xe0, 0xe0, AFTER_E0), (0xe1, 0xec, TAIL_2), (0xed, 0xed, AFTER_ED),
        (0xee, 0xef, TAIL_2), (0xf0, 0xf0, AFTER_F0), (0xf1, 0xf3, TAIL_3), (0xf4, 0xf4, AFTER_F4),
    ]),
    (1, &[(0x80, 0xbf, BODY.0)]),
    (2, &[(0x80, 0xbf, TAIL_1)]),
    (3, &[(0x80, 0xbf, TAIL_2)]),
    (2, &[(0xa0, 0xbf, TAIL_1)]),
    (2, &[(0x80, 0x9f, TAIL_1)]),
    (3, &[(0x90, 0xbf, TAIL_2)]),
    (3, &[(0x80, 0x8f, TAIL_2)]),
    (1, &[
        (b'"', b'"', BODY.0), (b'/', b'/', BODY.0), (b'\\', b'\\', BODY.0), (b'b', b'b', BODY.0),
        (b'f', b'f', BODY.0), (b'n', b'n', BODY.0), (b'r', b'r', BODY.0), (b't', b't', BODY.0),
        (b'u', b'u', HEX_4),
    ]),
    (4, &[
        (b'0', b'9', HEX_3), (b'A', b'C', HEX_3), (b'D', b'D', HEX_AFTER_D), (b'E', b'F', HEX_3),
        (b'a', b'c', HEX_3), (b'd', b'd', HEX_AFTER_D), (b'e', b'f', HEX_3),
    ]),
    (3, hex!(HEX_2)),
    (2, hex!(HEX_1)),
    (1, hex!(BODY.0)),
    (3, &[(b'0', b'7', HEX_2), (b'8', b'9', HIGH_2), (b'A', b'B', HIGH_2), (b'a', b'b', HIGH_2)]),
    (8, hex!(HIGH_1)),
    (7, hex!(LOW_BACKSLASH)),
    (6, &[(b'\\', b'\\', LOW_U)]),
    (5, &[(b'u', b'u', LOW_D)]),
    (4, &[(b'D', b'D', LOW_C_TO_F), (b'd', b'd', LOW_C_TO_F)]),
    (3, &[(b'C', b'F', HEX_2), (b'c', b'f', HEX_2)]),
];

/// A machine that has these states and nothing else.
#[cfg(feature = "alloc")]
pub(crate) fn machine() -> super::Machine {
    use super::{ByteMask, Edge, Machine, MachineTables, State};
    use crate::table::{NONE, Span, push};

    let mut tables = MachineTables::default();
    for (bytes_to_end, row) in ROWS {
        let edges = row.iter().map(|&(first, last, to)| Edge::new(first, last, StateId(to)));
        let edges = Span::append(&mut tables.edges, edges);
        let state = State {
            edges,
            bytes: push(&mut tables.byte_masks, ByteMask::of(edges.of(&tables.edges))),
            flags: if bytes_to_end == 0 { State::ACCEPTS | State::BOUNDARY } else { 0 },
            members: Span::default(),
            bytes_to_end,
            chars_to_end: 0,
            completions: NONE,
        };
        push(&mut tables.states, state);
    }
    Machine { tables, ..Machine::default() }
}
