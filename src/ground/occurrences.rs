//! The places where a source has a value, and the assignment of one of them to each claim.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Evidence, Standing};

/// How many occurrences a claim tries before it shares its span with another value.
const MAX_PROBES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MatchDefect {
    Negated,
    Ambiguous,
}

/// The quality of an occurrence. The lowest is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub defect: Option<MatchDefect>,
    pub is_offset_assumed: bool,
    pub standing: Standing,
    pub source: usize,
}

impl Rank {
    pub fn new(source: usize, evidence: &Evidence, offset: usize, standing: Standing) -> Self {
        let defect = evidence.is_negated(offset).then_some(MatchDefect::Negated);
        let defect = defect.or((standing == Standing::Ambiguous).then_some(MatchDefect::Ambiguous));
        Self { defect, is_offset_assumed: false, standing, source }
    }
}

/// The occurrences of one value that have its best rank, in source order.
pub(super) struct Occurrences {
    pub rank: Rank,
    pub spans: Vec<Range<usize>>,
}

/// An index into an [`OccurrenceTable`].
#[derive(Clone, Copy)]
pub(super) struct OccurrencesId(usize);

#[derive(Default)]
pub(super) struct OccurrenceTable {
    entries: Vec<Occurrences>,
}

impl OccurrenceTable {
    pub fn get(&self, id: OccurrencesId) -> &Occurrences {
        &self.entries[id.0]
    }

    /// Adds an occurrence to the entry `id`, or to a new entry. Spans must arrive in source order.
    pub fn insert(
        &mut self,
        id: Option<OccurrencesId>,
        rank: Rank,
        span: Range<usize>,
    ) -> OccurrencesId {
        let Some(id) = id else {
            self.entries.push(Occurrences { rank, spans: vec![span] });
            return OccurrencesId(self.entries.len() - 1);
        };
        let entry = &mut self.entries[id.0];
        if rank < entry.rank {
            *entry = Occurrences { rank, spans: vec![span] };
        } else if rank == entry.rank
            && entry.spans.last().is_some_and(|last| last.end <= span.start)
        {
            entry.spans.push(span);
        }
        id
    }

    /// The entry with the best rank, and then with the most occurrences.
    pub fn select_best(
        &self,
        ids: impl IntoIterator<Item = OccurrencesId>,
    ) -> Option<OccurrencesId> {
        ids.into_iter()
            .min_by_key(|&id| (self.get(id).rank, std::cmp::Reverse(self.get(id).spans.len())))
    }

    /// One span for each of `claims`. Equal values get different occurrences, in order, while there
    /// are enough. Within that, a value gets the first unused occurrence after the previous value.
    pub fn assign_spans(&self, claims: &[OccurrencesId]) -> Vec<Range<usize>> {
        let mut remaining_claims = vec![0; self.entries.len()];
        claims.iter().for_each(|id| remaining_claims[id.0] += 1);
        let mut cursors = vec![0; self.entries.len()];
        // The end of each assigned span, by its source and start.
        let mut assigned = BTreeMap::<(usize, usize), usize>::new();
        let mut previous_end = (0, 0);
        let spans = claims.iter().map(|id| {
            let Occurrences { rank: Rank { source, .. }, ref spans } = self.entries[id.0];
            let min_index = cursors[id.0].min(spans.len() - 1);
            let max_index = spans.len().saturating_sub(remaining_claims[id.0]).max(min_index);
            let is_unused = |&index: &usize| {
                let mut earlier = assigned.range((source, 0)..(source, spans[index].end));
                earlier.next_back().is_none_or(|(_, &end)| end <= spans[index].start)
            };
            let find_unused = |start: usize| (start..=max_index).take(MAX_PROBES).find(is_unused);
            let next_index = spans.partition_point(|span| (source, span.start) < previous_end);
            let index = find_unused(next_index.max(min_index))
                .or_else(|| find_unused(min_index))
                .unwrap_or(min_index);
            let span = spans[index].clone();
            remaining_claims[id.0] -= 1;
            (cursors[id.0], previous_end) = (index + 1, (source, span.end));
            assigned.insert((source, span.start), span.end);
            span
        });
        spans.collect()
    }
}
