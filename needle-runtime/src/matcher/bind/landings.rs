//! Finds, when a format is bound, where the tokens lead that go from its envelope into a value.
//!
//! Such a token starts its value, so nothing that came before it bears on what it does there.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::envelope::Course;
use crate::machine::Machine;
use crate::masks::Landing;
use crate::matcher::containers::Rules;
use crate::matcher::frame::Level;
use crate::matcher::seen::Settled;
use crate::matcher::walk::{Cursor, Scratch, Walk};
use crate::policy::Policy;
use crate::vocab::trie::Tries;

/// The tokens from `node` on, whose byte follows `state`, by their landing.
#[inline(never)]
pub(crate) fn follow_tokens(
    course: Course<'_>,
    machine: &Machine,
    policy: Policy,
    state: u32,
    tries: Tries<'_, u32>,
    node: u32,
) -> BTreeMap<Landing, Vec<u32>> {
    let (stack, mut scratch) = ([course.start(state)], Scratch::new());
    let rules = Rules::new(machine, policy, Settled::EMPTY);
    let mut walk = Walk { rules, course: Some(course), stack: &stack, scratch: &mut scratch };
    let start = Cursor { top: Level { start: 0, len: 1 }, opened: 0, frames: 0, added: 0 };
    let mut found = BTreeMap::<_, Vec<_>>::new();
    walk.descend(start, tries, node, &mut |walk, at, tokens| {
        found.entry(landing(course, walk, at)).or_default().extend(tokens);
    });
    found
}

fn landing(course: Course<'_>, walk: &Walk<'_>, at: Cursor) -> Landing {
    let top = walk.level(at.top);
    let mut document = &top[0];
    while document.depth > 0 {
        document = walk.frame(document.below.start);
    }
    let distance = top.iter().map(|frame| walk.rules.distance(frame)).min().unwrap_or(0);
    Landing {
        state: document.state(),
        inside: distance - document.owed,
        calls: document.count,
        tool: document.tally,
        is_reasoning: course.is_reasoning(document).into(),
    }
}
