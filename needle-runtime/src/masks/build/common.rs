//! Builds the masks that depend on the vocabulary alone.

use alloc::vec;
use alloc::vec::Vec;

use super::builder::{Builder, Method};
use super::exits::{COMMON_TAILS, count_chars};
use super::tails::is_digits;
use crate::machine::{ByteMask, PLAIN_STATES, StateId, TextHash, plain};
use crate::masks::{
    CommonTables, DigitTokens, Entry, LastRun, MaskId, MaskTables, Merged, Opening, Root,
    TailTables, bucket_of, set_bits,
};
use crate::table::Span;
use crate::vocab::{TokenTrie, Tokens, trie};

/// The ladder ends at the rung that leaves this few tokens, or at the highest one.
const FEW_LONG_TOKENS: usize = 64;
const MAX_RUNG: u32 = 32;

const TOKENS_PER_BUCKET: usize = 8;

pub(crate) fn build_common(
    tokens: Tokens<'_>,
    trie: &TokenTrie,
    tails: &TailTables,
) -> (CommonTables, MaskTables) {
    let machine = plain::machine();
    let mut builder = Builder::new(&machine, tokens, trie, tails, None);
    let mut common = CommonTables::default();

    // `BODY` is the only state between two characters.
    let inside: Vec<_> = (1..PLAIN_STATES).map(StateId).collect();
    let entries =
        [&[plain::BODY], &inside[..]].map(|it| builder.entries(it, None, Method::Pattern));
    builder.tables.entries = entries.concat().into();
    let openings = builder.openings(plain::BODY, Method::Pattern);
    builder.tables.openings.to_mut().push(openings);
    let body = builder.tables.entries[plain::BODY.0 as usize];
    merge_closers(&mut builder, &body, tails, Root::Closed);
    for entry in &openings {
        merge_closers(&mut builder, entry, tails, Root::OpenedAndClosed);
    }

    let mut by_chars = vec![Vec::new(); MAX_RUNG as usize + 2];
    for token in 0..tokens.len() as u32 {
        let bytes = tokens.get(token);
        let opened = Opening::strip(bytes);
        if let Some((chars, _)) = count_chars(&machine, plain::BODY, opened.unwrap_or(bytes))
            && !bytes.is_empty()
        {
            by_chars[chars.min(MAX_RUNG + 1) as usize].push([chars, token]);
        }
    }
    add_hashes(&mut common, tokens);
    add_ladder(&mut builder, &mut common, by_chars);

    for prefix in [&b""[..], b" "] {
        let ids = trie.tries().from(0).iter();
        let rests = ids.filter_map(|&id| Some((tokens.get(id).strip_prefix(prefix)?, id)));
        add_digits(&mut builder, &mut common, rests.filter(|it| is_digits(it.0)).collect());
    }

    let mut coverage = [ByteMask::default(); 2];
    let singles = trie.tries().children(0).filter(|&(_, node)| !trie.tries().at(node).is_empty());
    singles.for_each(|(byte, _)| coverage[0].insert(byte));
    tokens.bytes.iter().for_each(|&byte| coverage[1].insert(byte));
    common.coverage = coverage.to_vec().into();
    (common, builder.tables)
}

fn dense(builder: &mut Builder<'_>, ids: impl IntoIterator<Item = u32>) -> MaskId {
    let words = builder.sets.words_of(ids);
    builder.sets.dense(&mut builder.tables, &words)
}

fn merge_closers(builder: &mut Builder<'_>, entry: &Entry, tails: &TailTables, root: Root) {
    if entry.exits.len == 0 || entry.base == MaskId::NONE {
        return;
    }
    let tables = &builder.tables;
    let exit = tables.exits[entry.exits.start as usize];
    let closers = exit.closers.of(&tables.closers)[..exit.adding as usize].to_vec();
    let mut words = builder.sets.words_of([]);
    let len = words.len();
    words.copy_from_slice(&tables.words[entry.base.0 as usize..][..len]);
    let (mut merged, mut count) = (Vec::new(), 0);
    for tail in COMMON_TAILS.iter().filter_map(|tail| tails.find(root, tail)) {
        for closer in closers[count..].iter().take_while(|closer| closer.tail == tail) {
            set_bits(&mut words, [closer.token]);
            count += 1;
        }
        let mask = builder.sets.dense(&mut builder.tables, &words);
        merged.push(Merged { mask, closers: count as u32, tail });
    }
    let tables = &mut builder.tables;
    tables.exits.to_mut()[entry.exits.start as usize].merged =
        Span::append(&mut tables.merged, merged);
}

fn add_hashes(common: &mut CommonTables, tokens: Tokens<'_>) {
    let count = tokens.len().div_ceil(TOKENS_PER_BUCKET);
    let (mut buckets, mut places) = (vec![0; count + 1], Vec::with_capacity(tokens.len()));
    for token in (0..tokens.len() as u32).filter(|&token| !tokens.get(token).is_empty()) {
        let (bucket, tag) = bucket_of(TextHash::spelled(tokens.get(token)).value(), count);
        buckets[bucket] += 1;
        places.push((bucket as u32, token << 8 | u32::from(tag)));
    }
    // Each bucket is filled from its end.
    (1..=count).for_each(|bucket| buckets[bucket] += buckets[bucket - 1]);
    let mut hashed = vec![0; places.len()];
    for (bucket, word) in places {
        buckets[bucket as usize] -= 1;
        hashed[buckets[bucket as usize] as usize] = word;
    }
    (common.hashed, common.buckets) = (hashed.into(), buckets.into());
}

fn add_ladder(
    builder: &mut Builder<'_>,
    common: &mut CommonTables,
    mut by_chars: Vec<Vec<[u32; 2]>>,
) {
    let mut rung = builder.sets.words_of([]);
    let mut left: usize = by_chars.iter().map(Vec::len).sum();
    for tokens in &mut by_chars[..=MAX_RUNG as usize] {
        left -= tokens.len();
        set_bits(&mut rung, tokens.drain(..).map(|[_, token]| token));
        common.ladder.to_mut().push(builder.sets.dense(&mut builder.tables, &rung));
        if left <= FEW_LONG_TOKENS {
            break;
        }
    }
    let mut long = by_chars.concat();
    long.sort_unstable();
    common.long_tokens = long.into();
}

fn add_digits(builder: &mut Builder<'_>, common: &mut CommonTables, sorted: Vec<(&[u8], u32)>) {
    let first = common.digit_ids.len();
    let last_runs = b"01".map(|least| {
        let skipped = sorted.partition_point(|(digits, _)| digits[0] < least);
        let mask = dense(builder, sorted[skipped..].iter().map(|it| it.1));
        LastRun { start: (first + skipped) as u32, mask }
    });
    let tokens = DigitTokens {
        last_runs,
        end: (first + sorted.len()) as u32,
        longest: sorted.iter().map(|(digits, _)| digits.len() as u32).max().unwrap_or(0),
        root: trie::append(&mut common.digit_nodes, &mut common.digit_ids, sorted),
    };
    common.digits.to_mut().push(tokens);
}
