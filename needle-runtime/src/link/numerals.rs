//! The states of an integer that is a map's key. Each integer has one spelling, so keys that differ
//! as text differ as numbers.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::cmp::Ordering;

use hashbrown::HashMap;

use super::states::Draft;
use crate::decimal::Decimal;
use crate::machine::State;

/// The integers from `min` to `max`. `None` if there are none.
pub(super) fn numerals(min: Decimal, max: Decimal) -> Option<Vec<Draft>> {
    let magnitude = |end: Decimal| end.on_grid(0).map_or(u128::MAX, |(units, _)| units);
    let mut drafts = Vec::from([Draft::default()]);
    let mut edges = Vec::new();
    if min.is_negative() && min <= max {
        let least = if max.is_negative() { magnitude(max) } else { 1 };
        let digits = Magnitudes::first_digits(&mut drafts, least, magnitude(min));
        edges.extend(add(&mut drafts, digits, false).map(|state| (b'-', b'-', state)));
    }
    if !max.is_negative() && min <= max {
        let least = if min.is_negative() { 0 } else { magnitude(min) };
        if least == 0 {
            edges.extend(add(&mut drafts, Vec::new(), true).map(|state| (b'0', b'0', state)));
        }
        edges.extend(Magnitudes::first_digits(&mut drafts, least, magnitude(max)));
    }
    add(&mut drafts, edges, false)?;
    drafts.swap_remove(0);
    Some(drafts)
}

/// Adds a state whose targets are there already, unless it is a dead end.
fn add(drafts: &mut Vec<Draft>, edges: Vec<(u8, u8, u32)>, accepts: bool) -> Option<u32> {
    let targets = edges.iter().map(|edge| &drafts[edge.2 as usize]);
    let to_end = if accepts { 0 } else { targets.clone().map(|it| it.bytes_to_end + 1).min()? };
    let nearest = targets.filter(|target| target.bytes_to_end + 1 == to_end);
    let completions = nearest.fold(accepts.into(), |sum, it| it.completions.saturating_add(sum));
    drafts.push(Draft {
        edges,
        flags: State::BOUNDARY | if accepts { State::ACCEPTS } else { 0 },
        bytes_to_end: to_end,
        chars_to_end: to_end,
        completions,
        ..Draft::default()
    });
    Some(drafts.len() as u32 - 1)
}

/// How many digits have been written, and how they compare with as many of each end of the range.
type Prefix = (usize, [Ordering; 2]);

struct Magnitudes<'a> {
    ends: [Vec<u8>; 2],
    drafts: &'a mut Vec<Draft>,
    known: HashMap<Prefix, Option<u32>>,
}

impl<'a> Magnitudes<'a> {
    fn first_digits(drafts: &'a mut Vec<Draft>, least: u128, most: u128) -> Vec<(u8, u8, u32)> {
        let ends = [least, most].map(|end| end.to_string().into_bytes());
        Self { ends, drafts, known: HashMap::new() }.edges((0, [Ordering::Equal; 2]))
    }

    fn edges(&mut self, (len, orders): Prefix) -> Vec<(u8, u8, u32)> {
        if len == self.ends[1].len() {
            return Vec::new();
        }
        let edge = |digit: u8| {
            let order = |end: usize| match self.ends[end].get(len) {
                Some(own) => orders[end].then(digit.cmp(own)),
                None => Ordering::Greater,
            };
            Some((digit, digit, self.state((len + 1, [order(0), order(1)]))?))
        };
        (if len == 0 { b'1' } else { b'0' }..=b'9').filter_map(edge).collect()
    }

    fn state(&mut self, prefix @ (len, orders): Prefix) -> Option<u32> {
        if let Some(&known) = self.known.get(&prefix) {
            return known;
        }
        let whole = |end: usize| len.cmp(&self.ends[end].len()).then(orders[end]);
        let accepts = whole(0).is_ge() && whole(1).is_le();
        let edges = self.edges(prefix);
        let state = add(self.drafts, edges, accepts);
        self.known.insert(prefix, state);
        state
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numerals_of_a_range_are_those_that_rust_writes() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let [min, max] = [(); 2].map(|()| rng.i128(-1200..1200) >> rng.u8(..11));
            let drafts = numerals(Decimal::from_i128(min), Decimal::from_i128(max));
            let mut open = Vec::from_iter(drafts.iter().map(|_| (0, "".to_string())));
            let (drafts, mut found) = (drafts.unwrap_or_default(), Vec::new());
            while let Some((state, text)) = open.pop() {
                let Draft { edges, flags, .. } = &drafts[state as usize];
                open.extend(
                    edges.iter().map(|it| (it.2, alloc::format!("{text}{}", it.0 as char))),
                );
                found.extend((flags & State::ACCEPTS != 0).then_some(text));
            }
            let mut expected: Vec<_> = (min..=max).map(|it| it.to_string()).collect();
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "{min}..={max}");
        }
    }
}
