//! Splits a query into segments that each make one request, question or statement, by English syntax.
//!
//! A segment in another language is a [`Mood::Fragment`], which blocks nothing.

use std::ops::Range;

use super::source::{DETERMINERS, PRONOUNS, Source, Token, match_phrase};
use super::verbs::{Classes, classify_imperative, classify_verb, is_past_form};

/// Words before a segment's content that leave its mood open.
const DISCOURSE_MARKERS: &str = "and,then,but,so,also,now,just,hey,hi,hello,ok,okay,well,oh,\
    actually,first,next,finally,after that,afterwards,fyi,btw,by the way,yes,yeah,sorry";
/// Words that make what follows a request. A phrase precedes its own prefixes.
const REQUEST_PREFIXES: &str = "please,pls,kindly,go ahead and,can you,could you,will you,\
    would you mind,would you be able to,are you able to,would you,do you mind,\
    do you think you could,any chance you could,can i,could i,may i,can we,could we,can u,\
    is it possible to,would it be possible to,i wonder if you could,i was wondering if you could,\
    how about,what about,why don t you,why not,let s,lets,help me,time to,don t forget to";
/// Words that make a sentence with a subject a request.
const DESIRES: &str = "need,needs,want,wants,wanna,d like,would like,d love,would love,d prefer,\
    should,must,have to,has to,got to,gotta,ll have,ll take,ready to,trying to,looking to,\
    looking for,hoping to,time to,please,pls";
const QUESTION_WORDS: &str = "what whats why when where who whom whose which how";
const FINITE_VERBS: &str = "is are was were am does did has had will would can could should shall \
    might isn aren wasn weren didn doesn hasn";
const SUBJECTS: &str = "i we you he she it they there someone somebody anyone anybody nobody";
/// These start a subordinate clause, whose verb says nothing of the segment's mood.
const SUBORDINATORS: &str =
    "that saying which who because since if when while until as called named titled";
const SEGMENT_CONJUNCTIONS: &str = "and then but so";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mood {
    Request,
    Question,
    Statement,
    /// It has no known verb, as in "Table for 3".
    Fragment,
}

pub(super) struct Segment {
    /// Not empty.
    pub token_range: Range<usize>,
    pub mood: Mood,
    /// The index of the token that names the requested operation, if that is a known verb.
    pub verb_index: Option<usize>,
}

/// `tool_verbs` are the stems of the offered tools' main verbs, which may not be in the lexicon.
pub(super) fn split_segments(source: &Source<'_>, tool_verbs: &[&str]) -> Vec<Segment> {
    let token_count = source.tokens.len();
    let starts =
        (0..token_count).filter(|&index| index == 0 || starts_segment(source, index, tool_verbs));
    let starts: Vec<_> = starts.collect();
    let ends = starts.iter().copied().skip(1).chain([token_count]);
    let mut segments = Vec::<Segment>::new();
    for (&start, end) in starts.iter().zip(ends) {
        let mut segment = classify_segment(source, start..end, tool_verbs);
        // In "how do I stop it and delete it?" the second verb is part of the question.
        if let Some(previous) = segments.last()
            && previous.mood == Mood::Question
            && segment.verb_index == Some(start + 1)
            && source.tokens[start].text == "and"
            && !source.has_pause_before(start)
        {
            segment.mood = Mood::Question;
        }
        segments.push(segment);
    }
    segments
}

fn starts_segment(source: &Source<'_>, index: usize, tool_verbs: &[&str]) -> bool {
    let (tokens, gap) = (&source.tokens[index..], source.get_gap_before(index));
    if source.is_quoted(tokens[0].span.start) {
        return false;
    }
    let is_title = source.tokens[index - 1].is_in("mr mrs ms dr prof st no vs");
    if gap.contains('\n') || gap.contains(' ') && gap.contains(['.', '!', '?', ';']) && !is_title {
        return true;
    }
    let is_conjunction = tokens[0].is_in(SEGMENT_CONJUNCTIONS)
        && !source.tokens[index - 1].is_in(SEGMENT_CONJUNCTIONS)
        && source.tokens[index - 1].text != "ahead";
    if !is_conjunction && (!source.has_pause_before(index) || gap.contains(':')) {
        return false;
    }
    let rest = &tokens[skip_phrases(tokens, DISCOURSE_MARKERS)..];
    let prefix_len = skip_phrases(rest, REQUEST_PREFIXES);
    rest.get(prefix_len).is_some_and(|first| {
        is_verb(first, tool_verbs) || prefix_len > 0 || first.is_in(SUBJECTS) || is_question(rest)
    })
}

/// The token count of the leading run of `phrases`, of which at most four are read.
fn skip_phrases(tokens: &[Token], phrases: &str) -> usize {
    (0..4).fold(0, |start, _| start + match_phrase(&tokens[start..], phrases).unwrap_or(0))
}

fn is_verb(token: &Token, tool_verbs: &[&str]) -> bool {
    let is_inflected = is_past_form(token) || token.text.ends_with("ing");
    !classify_imperative(token).is_empty() || tool_verbs.contains(&&*token.stem) && !is_inflected
}

fn is_question(tokens: &[Token]) -> bool {
    let [first, second, ..] = tokens else { return false };
    match first.text.as_str() {
        // "Do the laundry", "Have it delivered" and "When I leave, lock up" are no questions.
        "do" | "have" => second.is_in("i you we they"),
        "am" => second.text == "i",
        "when" => second.is_in(FINITE_VERBS) || second.is_in("do s"),
        "will" => second.is_in(SUBJECTS) || second.is_in(DETERMINERS),
        _ => first.is_in(QUESTION_WORDS) || first.is_in(FINITE_VERBS),
    }
}

fn classify_segment(
    source: &Source<'_>,
    token_range: Range<usize>,
    tool_verbs: &[&str],
) -> Segment {
    let tokens = &source.tokens[..token_range.end];
    let mut start = token_range.start;
    start += skip_phrases(&tokens[start..], DISCOURSE_MARKERS);
    let prefix_len = skip_phrases(&tokens[start..], REQUEST_PREFIXES);
    start += prefix_len;
    start += skip_phrases(&tokens[start..], DISCOURSE_MARKERS);
    let find_verb =
        |index: usize| tokens.get(index).filter(|token| is_verb(token, tool_verbs)).map(|_| index);

    let is_subordinate = |&index: &usize| {
        index > start
            && (tokens[index].is_in(SUBORDINATORS) || source.get_gap_before(index).contains(": "))
            || source.is_quoted(tokens[index].span.start)
    };
    let main_end = (start..tokens.len()).find(is_subordinate).unwrap_or(tokens.len());
    let main_clause = &tokens[start..main_end];
    let desire_end =
        (start..main_end).find_map(|index| Some(index + match_phrase(&tokens[index..], DESIRES)?));

    let (mood, verb_index) = if prefix_len > 0 {
        (Mood::Request, find_verb(start))
    } else if is_question(main_clause) {
        (Mood::Question, None)
    } else if is_imperative(main_clause, tool_verbs) {
        (Mood::Request, Some(start))
    } else if let Some(desire_end) = desire_end {
        let verb_start = desire_end + skip_phrases(&tokens[desire_end..], "you,to,for");
        let is_infinitive = tokens[verb_start - 1].is_in("to should must wanna gotta");
        (Mood::Request, find_verb(verb_start).filter(|_| is_infinitive))
    } else if is_statement(main_clause) {
        let is_asked = source.get_gap_before(token_range.end).contains('?');
        (if is_asked { Mood::Question } else { Mood::Statement }, None)
    } else {
        (Mood::Fragment, None)
    };
    Segment { token_range, mood, verb_index }
}

/// In "Order 45 was late" the first word is a noun.
fn is_imperative(tokens: &[Token], tool_verbs: &[&str]) -> bool {
    let Some((first, rest)) = tokens.split_first() else { return false };
    let has_predicate = match rest {
        [label, verb, ..] if label.text.starts_with(char::is_numeric) => verb.is_in(FINITE_VERBS),
        [verb, ..] => verb.is_in("is are was were has had"),
        [] => false,
    };
    is_verb(first, tool_verbs) && !has_predicate
}

fn is_statement(tokens: &[Token]) -> bool {
    let Some((first, rest)) = tokens.split_first() else { return false };
    if first.is_in(SUBJECTS) {
        return !rest.is_empty();
    }
    // An unknown first word with an object, as in "Water the plants I have repotted", is a verb.
    let is_unknown_imperative = !first.is_in(DETERMINERS)
        && !is_past_form(first)
        && !first.is_in("yesterday today last earlier")
        && rest.first().is_some_and(|next| next.is_in(DETERMINERS) || next.is_in(PRONOUNS));
    let has_finite_verb = tokens.iter().enumerate().any(|(index, token)| {
        // These verbs have one form for the imperative and the past.
        let is_inflected = is_past_form(token)
            || index > 1 && first.is_in(DETERMINERS) && token.is_in("set put cut shut reset")
            || index > 0 && token.text.ends_with('s') && classify_verb(token) != Classes::default();
        let has_object = tokens.get(index + 1).is_some_and(|next| {
            next.is_in(DETERMINERS)
                || next.is_in(PRONOUNS)
                || next.text.starts_with(char::is_numeric)
        });
        index > 0 && token.is_in(FINITE_VERBS) || is_inflected && has_object
    });
    has_finite_verb && !is_unknown_imperative
}
