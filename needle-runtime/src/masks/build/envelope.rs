//! Groups the tokens that can follow each state of an envelope by where they lead.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;

use bytemuck::Zeroable;
use hashbrown::HashMap;

use super::leavers::Leavers;
use super::sets::SetWriter;
use crate::envelope::Course;
use crate::machine::Machine;
use crate::masks::MaskTables;
use crate::masks::envelope::{Departures, EnvelopeMasks, Landing, Passage, TokenSet};
use crate::matcher::follow_tokens;
use crate::policy::Policy;
use crate::table::{NONE, Span, Table, push};
use crate::vocab::{TokenTrie, VocabTables};

/// `course` has every tool.
pub(crate) fn build_envelope_masks(
    course: Course<'_>,
    machine: &Machine,
    policy: Policy,
    vocab: &VocabTables,
) -> EnvelopeMasks {
    let (trie, envelope) = (&*vocab.token_trie(), course.envelope);
    let mut builder = Builder {
        course,
        machine,
        policy,
        trie,
        sets: SetWriter::new(vocab.tokens().len(), Some(vocab)),
        stored: MaskTables::default(),
        known: HashMap::new(),
        unions: HashMap::new(),
    };
    let mut masks = EnvelopeMasks::default();
    for state in 0..envelope.stations.len() as u32 {
        let departures = builder.departures(state, &mut masks.passages);
        push(&mut masks.departures, departures);
    }
    Leavers::new(vocab.tokens()).add_to(&mut masks, envelope);
    EnvelopeMasks { words: builder.stored.words, ids: builder.stored.ids, ..masks }
}

/// The tokens that start with one byte.
#[derive(Default)]
struct Found {
    /// By the state of free text that they end in.
    texts: BTreeMap<u32, Vec<u32>>,
    others: Vec<Passage>,
}

/// The tokens that lead into one state of free text, from the last state that had many.
///
/// The next such state differs in only a few first bytes, so only their tokens are changed.
struct Union {
    /// By their first byte.
    parts: [Option<Rc<Found>>; 256],
    words: Vec<u32>,
}

impl Union {
    fn change_to(&mut self, parts: &[Option<Rc<Found>>; 256], text: u32) {
        for (old, new) in self.parts.iter_mut().zip(parts) {
            if old.as_ref().map(Rc::as_ptr) != new.as_ref().map(Rc::as_ptr) {
                for tokens in old.iter().chain(new).filter_map(|part| part.texts.get(&text)) {
                    tokens.iter().for_each(|&id| self.words[id as usize / 32] ^= 1 << (id % 32));
                }
                old.clone_from(new);
            }
        }
    }
}

struct Builder<'a> {
    course: Course<'a>,
    machine: &'a Machine,
    policy: Policy,
    trie: &'a TokenTrie,
    sets: SetWriter<'a>,
    stored: MaskTables,
    /// By a first byte and the state of free text after it. All states of one text agree on most.
    known: HashMap<(u8, u32), Rc<Found>>,
    unions: HashMap<u32, Union>,
}

impl Builder<'_> {
    fn departures(&mut self, state: u32, passages: &mut Table<Passage>) -> Departures {
        let envelope = self.course.envelope;
        let mut parts = Vec::new();
        for (byte, node) in self.children(state, 0) {
            let text = envelope.next(state, byte).filter(|&it| envelope.station(it).is_text());
            let known = text.and_then(|text| self.known.get(&(byte, text)).cloned());
            let found = known.unwrap_or_else(|| {
                let mut found = Found::default();
                self.step(state, byte, node, &mut found);
                Rc::new(found)
            });
            self.known.extend(text.map(|text| ((byte, text), Rc::clone(&found))));
            parts.push((byte, found));
        }

        let (all_texts, texts) = self.texts(&parts);
        let texts = Span::append(passages, texts);
        let others = parts.iter().flat_map(|(_, part)| &part.others);
        Departures {
            texts,
            all_texts,
            others: Span::append(passages, others.copied()),
            leaving: NONE,
        }
    }

    /// The tokens of `parts` that end in free text: all together, and by their state.
    fn texts(&mut self, parts: &[(u8, Rc<Found>)]) -> (TokenSet, Vec<Passage>) {
        let mut texts = BTreeMap::<u32, Vec<&[u32]>>::new();
        for (&state, tokens) in parts.iter().flat_map(|(_, part)| &part.texts) {
            texts.entry(state).or_default().push(tokens);
        }
        let most_listed = self.sets.most_listed;
        let is_many =
            |lists: &[&[u32]]| lists.iter().map(|it| it.len()).sum::<usize>() > most_listed;
        let few = texts.values().filter(|lists| !is_many(lists)).flatten().copied();
        let few = few.collect::<Vec<_>>().concat();
        let mut all = None;
        for (&state, _) in texts.iter().filter(|(_, lists)| is_many(lists)) {
            let mut by_byte = [const { None }; 256];
            parts.iter().for_each(|(byte, part)| by_byte[usize::from(*byte)] = Some(part.clone()));
            let empty = || Union { parts: [const { None }; _], words: self.sets.words_of([]) };
            let union = self.unions.entry(state).or_insert_with(empty);
            union.change_to(&by_byte, state);
            let all = all.get_or_insert_with(|| self.sets.words_of(few.iter().copied()));
            all.iter_mut().zip(&union.words).for_each(|(word, more)| *word |= more);
        }
        let stored = |(base, ids)| TokenSet { base, ids };
        let all = match all {
            Some(words) => stored(self.sets.difference(&mut self.stored, &words)),
            None => self.set(&few),
        };
        let passages = texts.iter().map(|(&state, lists)| {
            let tokens = match is_many(lists) {
                true => stored(self.sets.difference(&mut self.stored, &self.unions[&state].words)),
                false => self.set(&lists.concat()),
            };
            Passage { landing: self.landing(state), tokens, beyond: 0 }
        });
        (all, passages.collect())
    }

    /// Those children of `node` whose byte `state` has a use for.
    fn children(&self, state: u32, node: u32) -> Vec<(u8, u32)> {
        let envelope = self.course.envelope;
        let edges = envelope.edges_of(state).iter().flat_map(|edge| edge.first()..=edge.last());
        let has_values = envelope.station(state).values.len > 0;
        let firsts =
            (0..0x80).take_while(|_| has_values).filter(|&it| envelope.starts_value(state, it));
        edges.chain(firsts).filter_map(|byte| Some((byte, self.trie.child(node, byte)?))).collect()
    }

    /// Adds the tokens from `node` on, whose byte comes after `before`.
    fn step(&mut self, before: u32, byte: u8, node: u32, found: &mut Found) {
        let (envelope, tries) = (self.course.envelope, self.trie.tries());
        let Some(state) = envelope.next(before, byte) else {
            if envelope.starts_value(before, byte) {
                let landings =
                    follow_tokens(self.course, self.machine, self.policy, before, tries, node);
                found.others.extend(landings.iter().map(|(&it, tokens)| self.passage(it, tokens)));
            }
            return;
        };
        if self.course.distances(0)[state as usize] == NONE {
            return;
        }
        let tokens = tries.at(node);
        if envelope.station(state).is_text() {
            if !tokens.is_empty() {
                found.texts.entry(state).or_default().extend(tokens);
            }
            return tries
                .children(node)
                .for_each(|(byte, child)| self.step(state, byte, child, found));
        }
        let own = found.others.len();
        if !tokens.is_empty() {
            found.others.push(self.passage(self.landing(state), tokens));
        }
        for (byte, child) in self.children(state, node) {
            self.step(state, byte, child, found);
        }
        if !tokens.is_empty() {
            found.others[own].beyond = (found.others.len() - own - 1) as u32;
        }
    }

    fn landing(&self, state: u32) -> Landing {
        let is_reasoning = self.course.envelope.station(state).is_reasoning().into();
        Landing { state, is_reasoning, ..Landing::zeroed() }
    }

    fn passage(&mut self, landing: Landing, tokens: &[u32]) -> Passage {
        Passage { landing, tokens: self.set(tokens), beyond: 0 }
    }

    fn set(&mut self, tokens: &[u32]) -> TokenSet {
        let (base, ids) = self.sets.list(&mut self.stored, tokens.iter().copied());
        TokenSet { base, ids }
    }
}
