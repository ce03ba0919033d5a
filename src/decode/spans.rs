//! Chooses a span of the source as a string's value: ranks the starts by their first token and the
//! layout, follows the best few as drafts, and takes the best span of any.

use std::collections::BTreeMap;
use std::iter::once;
use std::sync::Arc;

use super::answer::{Step, Stop, after};
use super::draft::{Draft, Spans};
use super::reach::Reach;
use super::row::Row;
use super::writer::Choice;
use super::{SPOKEN_FOR, Source, Writer, layout, log, log_sum};
use crate::internal::spell;

const MAX_DRAFTS: usize = 8;

impl Writer<'_> {
    /// `None` if the source offers no span.
    pub(super) fn span(&mut self) -> Step<Option<Choice>> {
        let Some(source) = self.job.source else { return Ok(None) };
        let Some(opened) = after(&self.answer.matcher, b"\"") else { return Ok(None) };
        let context = self.sequence(b"\"")?;
        let rows = self.decoder.rows(&context, context.len() - 1)?;
        let starts = self.starts(source, context[context.len() - 1], &rows);
        let drafts = starts
            .into_iter()
            .filter_map(|(first, score)| Some((Draft::new(source, first, score, &opened)?, score)));
        let (mut spans, mut cut_off) =
            (Spans::new(Reach::new(self.job.sampler.is_random())), Vec::new());
        for (draft, score) in drafts.take(MAX_DRAFTS) {
            if spans.reach.admits(score) {
                cut_off.extend(draft.follow(self, &context, &rows[1], &mut spans)?);
            }
        }
        if cut_off.iter().any(|&score| spans.reach.best.is_none_or(|best| score > best)) {
            return Err(Stop::OverBudget);
        }

        // Spans of the same text are one value, at the best of its places.
        let found = spans.found.iter().map(|(&(first, _), span)| {
            let (words, places, last) = (&source.words, &source.places, span.last.0);
            (span.score, words[first].start..words[last].end, places[first].start..places[last].end)
        });
        let mut found = Vec::from_iter(found);
        found.sort_by(|a, b| {
            a.0.total_cmp(&b.0).then_with(|| self.place_rank(&b.2).cmp(&self.place_rank(&a.2)))
        });
        let values = BTreeMap::from_iter(found.iter().map(|it| (&source.flat[it.1.clone()], it)));
        let values = Vec::from_iter(values.into_values());
        if values.is_empty() {
            return Ok(None);
        }
        let allowed = log_sum(values.iter().map(|it| it.0).chain(spans.reach.dropped));
        let (score, bytes, place) = values[self.pick(values.iter().map(|it| it.0))];
        // A repeated value gets an occurrence of its own, even one for which no draft was scored.
        let unused = source
            .find_occurrences(bytes)
            .filter(|other| self.is_used(place) && !self.is_used(other));
        let span = unused.min_by_key(|other| self.place_rank(other)).unwrap_or(place.clone());
        let quoted = |text: &str| {
            Vec::from_iter(once(b'"').chain(spell(&text[bytes.clone()])).chain(once(b'"')))
        };
        self.push_as(&quoted(&source.flat), &quoted(&source.shown))?;
        Ok(Some(Choice { span: Some(span), share: score - allowed, allowed }))
    }

    /// Each word that a span may start with and its score, best first. `rows` are before and after
    /// the token `quote`.
    fn starts(&self, source: &Source<'_>, quote: u32, rows: &[Arc<Row>]) -> Vec<(usize, f64)> {
        let lexicon = &self.decoder.lexicon;
        let opening = Vec::from_iter(lexicon.extending(self.decoder.bytes(quote)));
        let total = rows[0].of_any(opening.iter().map(|it| it.0));
        let mut starts = Vec::new();
        for (first, word) in source.words.iter().enumerate() {
            let text = Vec::from_iter(spell(&source.shown[word.start..]).take(24));
            let mut mass = rows[0].of(quote) * lexicon.mass(&rows[1], &text, b"");
            if !source.is_wordy(first) {
                if source.words.get(first + 1).is_none_or(|next| next.start > word.end) {
                    continue;
                }
                // A mark shares its token with the quote.
                let merged = opening.iter().filter(|it| !it.1.is_empty() && text.starts_with(it.1));
                mass += rows[0].of_any(merged.map(|it| it.0));
            }
            let prior = layout::edge(source, first, (0..first).rev())
                + self.place_score(&source.places[first]);
            starts.push((
                first,
                log(mass / total) + prior + SPOKEN_FOR * f64::from(self.spoken_for[first]),
            ));
        }
        starts.sort_by(|left, right| right.1.total_cmp(&left.1));
        starts
    }
}
