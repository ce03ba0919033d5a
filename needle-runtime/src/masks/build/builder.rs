//! Builds the entries of a machine's strings, one text at a time.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::LazyCell;

use hashbrown::{HashMap, HashSet};

use super::choices::{Choices, fresh_texts};
use super::exits::ExitWriter;
use super::literal_walk::LiteralWalk;
use super::pattern_walk::{Found, PatternWalk};
use super::sets::SetWriter;
use crate::error::BindError;
use crate::machine::{Machine, PLAIN_STATES, Size, StateId};
use crate::masks::{Entry, KeyToken, MaskId, MaskTables, Opening, TailTables, band_shift};
use crate::table::Span;
use crate::vocab::{TokenTrie, Tokens, VocabTables};

/// The most bytes of dense masks and id lists in one constraint.
const MAX_MASK_BYTES: usize = 1 << 30;
/// Past this many, the whole is estimated. Building up to the limit would take minutes.
const SAMPLE_BYTES: usize = 32 << 20;

/// How many of a pattern's states share one walk. It bounds the walk's memory.
const STATES_PER_WALK: usize = 512;

/// How a text's masks are found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// A key trie, whose entries say where each token leads.
    Keys,
    /// Every edge is one byte, so each state allows few tokens.
    Literals,
    Pattern,
}

/// The masks of a linked machine's own states.
pub(crate) fn build_masks(machine: &Machine, vocab: &VocabTables) -> Result<MaskTables, BindError> {
    let trie = &*vocab.token_trie();
    let mut builder = Builder::new(machine, vocab.tokens(), trie, &vocab.tails, Some(vocab));
    let mut is_keys = vec![false; machine.texts.len()];
    for object in machine.objects.iter().filter(|object| object.members.len > 0) {
        is_keys[object.keys.0 as usize] = true;
    }

    let mut entries = vec![Entry::EMPTY; machine.states.len() - PLAIN_STATES as usize];
    let mut is_listed = vec![false; machine.states.len()];
    let mut openings = HashMap::new();
    let is_wide =
        |state: &StateId| machine.edges_of(*state).iter().any(|it| it.first() < it.last());
    let own = (PLAIN_STATES..machine.states.len() as u32).map(StateId);
    let (wide, mut wide_done) = (LazyCell::new(|| own.filter(is_wide).count()), 0);
    let fresh: HashSet<_> = fresh_texts(machine).map(|text| text.start).collect();
    for (text, is_keys) in machine.texts.iter().zip(is_keys) {
        if text.start.0 >= PLAIN_STATES && !openings.contains_key(&text.start) {
            let mut states = reachable(machine, text.start, &mut is_listed);
            let mut edges = states.iter().flat_map(|&state| machine.edges_of(state));
            let method = match edges.all(|edge| edge.first() == edge.last()) {
                _ if is_keys => Method::Keys,
                true => Method::Literals,
                false => Method::Pattern,
            };
            if is_keys {
                builder.find_bands(&states);
            }
            let is_enum = method == Method::Literals && machine.state(text.start).members.len > 0;
            builder.choices = (is_enum && fresh.contains(&text.start))
                .then(|| Choices::write(machine, text.start, &mut builder.tables));
            // Apart, the two kinds of state tell far fewer tokens from each other.
            let is_inside =
                |&it: &StateId| method == Method::Pattern && !machine.state(it).is_boundary();
            states.sort_by_key(is_inside);
            let (between, inside) = states.split_at(states.partition_point(|it| !is_inside(it)));
            for batch in between.chunks(STATES_PER_WALK).chain(inside.chunks(STATES_PER_WALK)) {
                for (state, entry) in batch.iter().zip(builder.entries(batch, None, method)) {
                    entries[(state.0 - PLAIN_STATES) as usize] = entry;
                }
                let mut bytes = (builder.tables.words.len() + builder.tables.ids.len()) * 4;
                if method == Method::Pattern {
                    wide_done += batch.iter().filter(|it| is_wide(it)).count();
                    if bytes > SAMPLE_BYTES {
                        bytes = bytes.max((bytes / wide_done.max(1)).saturating_mul(*wide));
                    }
                }
                if bytes > MAX_MASK_BYTES {
                    return Err(BindError::TooLarge { limit: MAX_MASK_BYTES });
                }
            }
            openings.insert(text.start, builder.openings(text.start, method));
        }
        let found = openings.get(&text.start).copied().unwrap_or([Entry::EMPTY; 3]);
        builder.tables.openings.to_mut().push(found);
    }
    Ok(MaskTables { entries: entries.into(), ..builder.tables })
}

/// Depth first, which is the order in which a trie's states lie in memory.
fn reachable(machine: &Machine, start: StateId, is_listed: &mut [bool]) -> Vec<StateId> {
    let (mut states, mut pending) = (Vec::new(), Vec::from([start]));
    is_listed[start.0 as usize] = true;
    while let Some(state) = pending.pop() {
        states.push(state);
        let targets = machine.edges_of(state).iter().map(|edge| edge.target);
        pending
            .extend(targets.filter(|to| !core::mem::replace(&mut is_listed[to.0 as usize], true)));
    }
    states
}

pub(super) struct Builder<'a> {
    machine: &'a Machine,
    trie: &'a TokenTrie,
    pub tables: MaskTables,
    pub sets: SetWriter<'a>,
    exits: ExitWriter<'a>,
    literals: LiteralWalk<'a>,
    /// By state of a key trie: the bands of the members that it leads to.
    bands: Vec<u64>,
    /// The text in hand, if it is an enum whose values must be unique.
    choices: Option<Choices>,
}

impl<'a> Builder<'a> {
    /// `vocab` is `None` while the vocabulary's own tables are being built.
    pub fn new(
        machine: &'a Machine,
        tokens: Tokens<'a>,
        trie: &'a TokenTrie,
        tails: &'a TailTables,
        vocab: Option<&'a VocabTables>,
    ) -> Self {
        Self {
            machine,
            trie,
            tables: MaskTables::default(),
            sets: SetWriter::new(tokens.len(), vocab),
            exits: ExitWriter::new(machine, tokens, trie, tails),
            literals: LiteralWalk::new(machine, trie),
            bands: vec![0; machine.states.len()],
            choices: None,
        }
    }

    /// `states` are a key trie, each after its parent.
    fn find_bands(&mut self, states: &[StateId]) {
        let machine = self.machine;
        let shift = band_shift(machine.state(states[0]).members.len);
        for &state in states.iter().rev() {
            let record = machine.state(state);
            let ending = record.members.of(&machine.members).first().filter(|_| record.accepts());
            let own = ending.filter(|member| member.size != Size::ENDLESS);
            self.bands[state.0 as usize] = (machine.edges_of(state).iter())
                .map(|edge| self.bands[edge.target.0 as usize])
                .fold(own.map_or(0, |member| 1 << (member.position >> shift)), |all, it| all | it);
        }
    }

    pub fn openings(&mut self, start: StateId, method: Method) -> [Entry; 3] {
        Opening::ALL.map(|opening| self.entries(&[start], Some(opening), method)[0])
    }

    /// For each state, the tokens that go on from there, after `opening` if there is one.
    pub fn entries(
        &mut self,
        states: &[StateId],
        opening: Option<Opening>,
        method: Method,
    ) -> Vec<Entry> {
        let node_of =
            |bytes: &&[u8]| bytes.iter().try_fold(0, |node, &byte| self.trie.child(node, byte));
        let nodes = opening.map_or(&[b"" as &[u8]] as &[_], Opening::spellings).iter();
        let (nodes, opens) = (nodes.filter_map(node_of).collect::<Vec<_>>(), opening.is_some());
        if matches!(method, Method::Keys | Method::Literals) {
            let is_keys = method == Method::Keys;
            return states.iter().map(|&it| self.literal(it, &nodes, opens, is_keys)).collect();
        }
        let walk = PatternWalk::run(self.machine, self.trie, &self.sets, states, &nodes);
        let (by_state, bins) = walk.finish();
        let filled = bins.iter().filter(|bin| bin.count > 0);
        let group_count = filled.clone().count() as u32;
        // Smaller sets first, since a set may be stored as an earlier one and a few more tokens.
        let mut ascending: Vec<_> = by_state.iter().collect();
        ascending.sort_by_key(|found| found.count);
        let (mut sets, mut groups) = (HashMap::new(), None);
        for Found { bins: ids, .. } in ascending {
            let chosen = ids.iter().map(|&id| &bins[id as usize]);
            sets.entry(ids).or_insert_with(|| self.sets.union(&mut self.tables, chosen));
        }
        let entries = states.iter().zip(&by_state).map(|(&state, found)| {
            let (base, ids) = sets[&found.bins];
            // Trying a group costs as much as trying a token.
            let groups = match base != MaskId::NONE || ids.len > 2 * group_count {
                true => *groups.get_or_insert_with(|| {
                    let groups = filled.clone().map(|bin| self.sets.group(&mut self.tables, bin));
                    let groups: Vec<_> = groups.collect();
                    Span::append(&mut self.tables.groups, groups)
                }),
                false => Span::EMPTY,
            };
            let exits = self.exits.write(&mut self.tables, state, opens, &found.closings, false);
            Entry { base, ids, exits, groups, ..found.bounds }
        });
        entries.collect()
    }

    fn literal(&mut self, state: StateId, nodes: &[u32], opens: bool, is_keys: bool) -> Entry {
        let mut entry = self.literals.run(state, nodes);
        let LiteralWalk { stays, closings, .. } = &self.literals;
        if is_keys {
            let tokens = stays.iter().map(|&(token, state)| {
                let bands = self.bands[state.0 as usize];
                KeyToken { token, state, bands: [bands as u32, (bands >> 32) as u32] }
            });
            entry.ids = Span::append(&mut self.tables.key_tokens, tokens);
        } else {
            (entry.base, entry.ids) =
                self.sets.list(&mut self.tables, stays.iter().map(|&(token, _)| token));
        }
        if let Some(choices) = &self.choices {
            choices.add_to(&mut entry, self.machine, stays, &mut self.tables);
        }
        entry.exits = self.exits.write(&mut self.tables, state, opens, closings, is_keys);
        entry
    }
}
