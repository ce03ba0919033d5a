//! Scores the spans that start at one word, by feeding the source's own next words as a draft.
//!
//! One pass tells, for every place in some tokens, how much the model wants to go on or to close the
//! string. A span's score is that of its first tokens, of not closing sooner and of closing at its
//! end, with the layout's. No score rises along a draft, so one that has fallen behind is dropped.

use std::collections::BTreeMap;

use super::answer::{Step, after};
use super::reach::Reach;
use super::row::Row;
use super::{REUSE, SPOKEN_FOR, Source, Writer, layout, log, log_sum};
use crate::Matcher;
use crate::internal::spell;

/// The tokens that are drafted first, and then at a time. Most drafts are dropped in the first.
const DRAFTS: [usize; 2] = [6, 12];
/// The first tokens, which tell spans apart. Later ones mostly show how well the model copies, and
/// count only by `COPYING`.
const HEAD: usize = 3;
const COPYING: f64 = 0.3;

/// The spans found so far, by their first word and their last that is no mark.
pub struct Spans {
    pub found: BTreeMap<(usize, usize), Span>,
    pub reach: Reach,
    /// By word, the best score that a draft had after it.
    passed: BTreeMap<usize, f64>,
}

pub struct Span {
    pub score: f64,
    /// The word or mark that it best ends with, and the score for ending just there.
    pub last: (usize, f64),
}

impl Spans {
    pub fn new(reach: Reach) -> Spans {
        Spans { found: BTreeMap::new(), reach, passed: BTreeMap::new() }
    }

    /// Notes a draft's score after a word, and says whether an earlier draft that came the same way
    /// makes it needless. Past their first tokens, the model goes on with both alike.
    fn is_outrun(&mut self, word: usize, score: f64, is_head: bool) -> bool {
        let lead = self.passed.entry(word).or_insert(score);
        *lead = lead.max(score);
        let behind = *lead - score;
        if is_head || !self.reach.is_too_far(behind) {
            return false;
        }
        let later = self.found.iter().filter(|((_, last), _)| *last >= word);
        self.reach.dropped.extend(later.map(|(_, span)| span.score - behind).reduce(f64::max));
        true
    }
}

pub struct Draft<'a> {
    source: &'a Source<'a>,
    first: usize,
    /// The next word, which the matcher has yet to take.
    next: usize,
    matcher: Matcher,
    score: f64,
    /// How much the model wanted the marks since the last word. They cost the score nothing.
    marks: f64,
    has_wrapped: bool,
}

impl<'a> Draft<'a> {
    /// `None` unless the matcher, which is inside a string, takes some span that starts at `first`.
    pub fn new(
        source: &'a Source<'a>,
        first: usize,
        score: f64,
        matcher: &Matcher,
    ) -> Option<Self> {
        let draft = Draft {
            source,
            first,
            next: first,
            matcher: matcher.clone(),
            score,
            marks: 0.0,
            has_wrapped: false,
        };
        let mut ahead = matcher.clone();
        let pieces = (first..).map_while(|word| draft.piece(word));
        let mut ends =
            pieces.map_while(|piece| ahead.advance_bytes(&piece).ok().map(|()| may_close(&ahead)));
        ends.any(|is_end| is_end).then_some(draft)
    }

    /// Adds its spans. `context` ends with the opening quote, and `row` comes after that. Gives its
    /// score if the budget has cut it off.
    pub fn follow(
        mut self,
        writer: &mut Writer<'_>,
        context: &[u32],
        row: &Row,
        spans: &mut Spans,
    ) -> Step<Option<f64>> {
        let source = self.source;
        let text = Vec::from_iter(spell(&source.shown[source.words[self.first].start..]));
        // How many bytes of `text` the model has been fed, and how many the matcher has taken.
        let (mut tokens, mut fed, mut taken) = (context.to_vec(), 0, 0);
        loop {
            // A part of the text ends in other tokens than the whole has there, so there is more.
            let ends_char = |&end: &usize| text.get(end).is_none_or(|byte| byte & 0xc0 != 0x80);
            let wanted = DRAFTS[usize::from(fed > 0)];
            let end = (fed + 24 * wanted..text.len()).find(ends_char).unwrap_or(text.len());
            let drafted = writer.decoder.encode(&text[fed..end])?;
            let room = writer.most_tokens.saturating_sub(tokens.len());
            let (count, from) = (drafted.len().min(wanted).min(room), tokens.len() + 1);
            if count == 0 {
                return Ok((room == 0).then_some(self.score));
            }
            if fed == 0 && source.is_wordy(self.first) {
                let mass = |own: &[u8]| log(writer.decoder.lexicon.mass(row, &text, own));
                self.score += mass(writer.decoder.bytes(drafted[0])) - mass(b"");
            }
            tokens.extend(&drafted[..count]);
            spans.reach.passes += 1;
            for (nth, row) in writer.decoder.rows(&tokens, from)?.iter().enumerate() {
                fed += writer.decoder.bytes(drafted[nth]).len();
                let is_head = from + nth < context.len() + HEAD;
                while let Some(piece) = self.piece(self.next).filter(|it| taken + it.len() <= fed) {
                    if !self.take(writer, &piece) {
                        return Ok(None);
                    }
                    taken += piece.len();
                    let word = self.next - 1;
                    if source.is_wordy(word) && spans.is_outrun(word, self.score, is_head) {
                        return Ok(None);
                    }
                }
                let closing = if taken == fed { self.close(writer, row, spans) } else { 0.0 };
                let Some(&token) = drafted.get(nth + 1).filter(|_| fed < text.len()) else {
                    return Ok(None);
                };
                self.go_on(writer, row, (&text[fed..], token), closing, is_head);
                if spans.reach.is_beyond(self.score) {
                    spans.reach.give_up(self.score);
                    return Ok(None);
                }
            }
        }
    }

    /// What a word adds to the span.
    fn piece(&self, word: usize) -> Option<Vec<u8>> {
        let words = &self.source.words;
        let end = words.get(word)?.end;
        let start = if word == self.first { words[word].start } else { words[word - 1].end };
        Some(spell(&self.source.flat[start..end]).collect())
    }

    /// Moves past the next word, if the matcher takes it.
    fn take(&mut self, writer: &Writer<'_>, piece: &[u8]) -> bool {
        let (source, word) = (self.source, self.next);
        if word > self.first {
            self.has_wrapped |= layout::starts_line(source, word);
            let is_used = |word: usize| writer.is_used(&source.places[word]);
            self.score += layout::inside(source, word)
                + REUSE * f64::from(is_used(word) && !is_used(word - 1));
            self.score +=
                SPOKEN_FOR * f64::from(writer.spoken_for[word] && !writer.spoken_for[word - 1]);
        }
        self.marks *= f64::from(!source.is_wordy(word));
        self.next += 1;
        self.matcher.advance_bytes(piece).is_ok()
    }

    /// Charges for going on with `rest`, which starts with `token`.
    fn go_on(
        &mut self,
        writer: &Writer<'_>,
        row: &Row,
        (rest, token): (&[u8], u32),
        closing: f64,
        is_head: bool,
    ) {
        let (lexicon, own) = (&writer.decoder.lexicon, writer.decoder.bytes(token));
        // Models change marks freely, and the space before a digit is a token of its own.
        if own == b" " || !self.source.is_wordy(self.next) {
            self.score += log(1.0 - closing);
            self.marks += row.log(token);
            return;
        }
        let mut going = lexicon.mass(row, rest, own);
        if rest.starts_with(b" ") && layout::starts_line(self.source, self.next) {
            going += row.of_any(lexicon.separators.iter().copied());
        }
        let weight = if is_head { 1.0 } else { COPYING };
        self.score +=
            weight * log(going.min(1.0)) + (1.0 - weight) * (log(going) - log(going + closing));
    }

    /// Scores the span that ends here, or with the marks that are glued on. Gives the probability
    /// that the model closes the string.
    fn close(&self, writer: &Writer<'_>, row: &Row, spans: &mut Spans) -> f64 {
        let (source, closers) = (self.source, &writer.decoder.lexicon.closers);
        let closing = row.of_any(closers.iter().map(|it| it.0));
        let Some(core) = (self.first..self.next).rfind(|&word| source.is_wordy(word)) else {
            return closing;
        };
        let score =
            self.score + log(closing) + layout::edge(source, core, core + 1..source.words.len());
        let score = score + layout::wrapped_end(source, core) * f64::from(self.has_wrapped);
        let (mut matcher, mut marks, mut ends) = (self.matcher.clone(), Vec::new(), Vec::new());
        for last in self.next - 1..self.next + 3 {
            if may_close(&matcher) {
                let exact = row.of_any(closers.iter().filter(|it| it.1 == marks).map(|it| it.0));
                let shape = layout::shape(
                    &source.flat[source.words[self.first].start..source.words[last].end],
                );
                ends.push((last, self.marks + log(exact + closing / 50.0) + shape, shape));
            }
            let glued =
                self.piece(last + 1).filter(|it| it[0] != b' ' && !source.is_wordy(last + 1));
            let Some(mark) = glued.filter(|mark| matcher.advance_bytes(mark).is_ok()) else {
                break;
            };
            marks.extend(mark);
        }
        if let Some(shape) = ends.iter().map(|it| it.2).reduce(f64::max) {
            let span = Span { score: f64::MIN, last: (core, f64::MIN) };
            let span = spans.found.entry((self.first, core)).or_insert(span);
            span.score = log_sum([span.score, score + shape].into_iter());
            span.last = ends
                .iter()
                .fold(span.last, |best, it| if it.1 > best.1 { (it.0, it.1) } else { best });
            spans.reach.find(span.score);
        }
        closing
    }
}

fn may_close(matcher: &Matcher) -> bool {
    after(matcher, b"\"").is_some()
}
