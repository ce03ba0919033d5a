//! Adds many entries to a map at once. Of equal keys, the last one's value stands.
//!
//! Each entry is `Some` until it is moved into the map.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;

/// Up to this many entries are best inserted one by one.
pub(super) const FEW: usize = 11;

pub(super) fn extend<K, V>(map: &mut impl Extend<(K, V)>, entries: Vec<Option<(K, V)>>) {
    map.extend(unwrapped(entries.into_iter()));
}

pub(super) fn extend_tree<K: Ord + 'static, V>(
    map: &mut BTreeMap<K, V>,
    entries: Vec<Option<(K, V)>>,
) {
    if entries.len() <= FEW {
        return extend(map, entries);
    }
    for (key, value) in core::mem::replace(map, sorted(entries)) {
        map.entry(key).or_insert(value);
    }
}

/// Unlike `flatten`, it keeps the count, by which a collection makes room.
fn unwrapped<T>(entries: impl Iterator<Item = Option<T>>) -> impl Iterator<Item = T> {
    entries.map(|entry| entry.expect("each entry is moved once"))
}

/// Sorting takes most of a tree's time, and numbers sort many times faster than strings. So string
/// keys are first ordered by their leading bytes, which leaves the tree's own sort little to do.
fn sorted<K: Ord + 'static, V>(mut entries: Vec<Option<(K, V)>>) -> BTreeMap<K, V> {
    let keys = entries.iter().flatten().map(|(key, _)| match (key as &dyn Any).downcast_ref() {
        Some(text) => String::as_bytes(text),
        None => &[],
    });
    let first = keys.clone().next().unwrap_or_default();
    let shared = keys.clone().fold(first.len(), |shared, key| {
        first[..shared].iter().zip(key).take_while(|(left, right)| left == right).count()
    });
    // The low bits hold the entry's index.
    let indices = entries.len().next_power_of_two() as u64 - 1;
    let rank = |(key, index): (&[u8], u64)| leading(&key[shared..]) & !indices | index;
    let mut ranks = Vec::with_capacity(entries.len());
    ranks.extend(keys.zip(0..).map(rank));
    ranks.sort_unstable();
    unwrapped(ranks.iter().map(|rank| entries[(rank & indices) as usize].take())).collect()
}

/// The first eight bytes, as a number that sorts as they do.
#[inline]
fn leading(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&word) => u64::from_be_bytes(word),
        None => bytes.iter().rfold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
    }
}

#[test]
fn a_tree_built_at_once_is_the_one_built_by_inserting() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let (shared, count) = (["", "key-", "a long shared start"][rng.usize(..3)], rng.u8(..80));
        let mut key = || -> String {
            let own = (0..rng.u8(..12)).map(|_| ["a", "b", "\0", "é"][rng.usize(..4)]);
            [shared].into_iter().chain(own).collect()
        };
        let all = Vec::from_iter((0..count).map(|value| (key(), value)));
        let (few, later) = all.split_at(all.len().min(FEW));
        let (mut built, mut inserted) = (BTreeMap::from_iter(few.to_vec()), BTreeMap::new());
        extend_tree(&mut built, later.iter().cloned().map(Some).collect());
        for (key, value) in all {
            inserted.insert(key, value);
        }
        assert_eq!(built, inserted);
    }
}
