//! Drives a matcher by a list of moves, and checks each mask on the way.

use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::Unstructured;
use needle::{Mask, Matcher, Policy, Spacing, Vocab};

/// The end token, which follows the bytes.
pub const END: u32 = 256;

/// Tokens that cross from one part of a document to the next, between bars.
const CROSSING: &str = r#"ab|abc|aa| a|é|🦀|\n|\"|\u00|00|12|100|255| 1| -|1.|.5|e-|e3|1,|0}|true|null|
    ""|"a| "|"a"|a"|",|":|": |":"|","|", "|"}|"]|"},{"|"]}|,"|, |{"|{}|[]|[[|[{|["|]]|}}|}]|},|],[|
    abcabcabcabcabcabcabcabcabcabcabcabc|a","a"|<tool_call>|</|think>|"}}"#;

/// Every byte, the end token and some awkward tokens.
pub static VOCAB: LazyLock<Vocab> = LazyLock::new(|| vocab_with(&[]));

/// [`VOCAB`] and then `more`.
pub fn vocab_with(more: &[&[u8]]) -> Vocab {
    let bytes = (0..=255).map(|byte| Some(vec![byte])).chain([None]);
    let crossing = CROSSING.split('|').map(|it| it.trim_start_matches("\n    ").as_bytes());
    let tokens = crossing.chain(more.iter().copied()).map(|it| Some(it.to_vec()));
    Vocab::new(bytes.chain(tokens), &[END]).unwrap()
}

/// Any policy, by the bits of a byte.
pub fn policy(bits: u8) -> Policy {
    let spacing =
        [Spacing::Flexible, Spacing::Spaced, Spacing::Compact][usize::from(bits >> 2) % 3];
    Policy::new().spacing(spacing).any_order(bits & 1 != 0).extra_keys(bits & 2 != 0)
}

/// The mask, which must not be empty and must be the same in each way of asking.
fn allowed(matcher: &Matcher, kept: &mut Mask) -> Vec<u32> {
    let vocab = matcher.constraint().vocab();
    let mut words = vec![!0; vocab.mask_words()];
    matcher.fill_mask(&mut words);
    assert_eq!(kept.refill(matcher), words);
    let is_set = |id: u32| words[id as usize / 32] >> (id % 32) & 1 == 1;
    for id in 0..vocab.len() as u32 {
        assert_eq!(is_set(id), matcher.allows(id), "{:?}", vocab.token(id).map(str::from_utf8));
    }
    let tokens = Vec::from_iter((0..vocab.len() as u32).filter(|&id| is_set(id)));
    assert!(!tokens.is_empty(), "a dead end");
    tokens
}

/// Follows the moves, and then ends within the least budget. It gives the text, unless that would
/// take long.
pub fn document(mut matcher: Matcher, moves: &[u8]) -> Option<String> {
    let vocab = matcher.constraint().vocab().clone();
    let (mut moves, mut kept) = (Unstructured::new(moves), Mask::new(&vocab));
    // Each token so far, with the mask that it came from unless the budget has changed since.
    let mut taken: Vec<(u32, Option<Vec<u32>>)> = Vec::new();
    while let (Some(&[kind, amount]), false) = (moves.bytes(2).ok(), matcher.has_ended()) {
        let amount = usize::from(amount);
        match kind % 16 {
            0 if matcher.rollback(amount % 8).is_ok() => {
                if let Some((_, Some(mask))) = taken.split_off(taken.len() - amount % 8).first() {
                    assert_eq!(&allowed(&matcher, &mut kept), mask, "after a rollback");
                }
            }
            1 => {
                matcher.set_budget(matcher.min_budget() + amount % 64).unwrap();
                taken.iter_mut().for_each(|(_, mask)| *mask = None);
            }
            2 => matcher = matcher.clone(),
            _ => {
                let mask = allowed(&matcher, &mut kept);
                let liked =
                    [&b""[..], b"\",:", b"ab1", b"[{,", b"\\0.e"][usize::from(kind / 16) % 5];
                let is_liked = |id: &&u32| {
                    vocab.token(**id).is_some_and(|it| it.iter().all(|byte| liked.contains(byte)))
                };
                let some = Vec::from_iter(mask.iter().filter(is_liked));
                let any = mask[amount * mask.len() / 256];
                let token = if some.is_empty() { any } else { *some[amount % some.len()] };
                assert!(matcher.forced_token().is_none_or(|forced| mask.contains(&forced)));
                matcher.advance(token).unwrap();
                taken.push((token, Some(mask)));
            }
        }
    }
    let budget = Some(matcher.min_budget()).filter(|&it| it < 150)?;
    matcher.set_budget(budget).unwrap();
    for step in 0..=budget {
        let mask = allowed(&matcher, &mut kept);
        let token = mask[step * 31 % mask.len()];
        matcher.advance(token).unwrap();
        taken.push((token, None));
        if matcher.has_ended() {
            let bytes = taken.iter().filter_map(|(token, _)| vocab.token(*token));
            return Some(String::from_utf8(bytes.flatten().copied().collect()).unwrap());
        }
    }
    panic!("past the budget");
}
