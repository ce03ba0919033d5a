//! Cuts a text into runs of digits, words and marks, and reads them with a cursor.
//!
//! No token splits a grapheme. In a script that is written without spaces, each grapheme is a word.

use std::cell::Cell;
use std::ops::{Range, RangeInclusive};

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Digits,
    Word,
    Mark,
}

/// The whitespace before a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    /// One space that does not break.
    Thin,
    Space,
    Wide,
    Line,
}

struct Token {
    span: Range<usize>,
    folded: Range<usize>,
    class: Class,
    gap: Gap,
    /// It is part of something that has been read, and so of nothing else.
    is_taken: Cell<bool>,
    /// It goes on with the word before it, as the end of `85.54` does.
    is_inner: Cell<bool>,
}

pub(super) struct Tokens<'a> {
    pub source: &'a str,
    list: Vec<Token>,
    /// The tokens in lower case, with one spelling for each digit, letter and mark.
    folded: String,
}

/// The letters and digits of a text, as they are compared.
pub(super) fn fold(text: &str) -> String {
    let tokens = Tokens::new(text);
    tokens.iter().filter(|at| !at.is(Class::Mark)).map(At::text).collect()
}

fn digit(char: char) -> Option<char> {
    // ASCII, Arabic, Persian, the scripts of India and Southeast Asia, and full width.
    let zeros = [
        0x30, 0x660, 0x6f0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xe50,
        0xed0, 0xf20, 0x1040, 0x17e0, 0xff10,
    ];
    zeros.into_iter().find_map(|zero| char::from_digit(u32::from(char).checked_sub(zero)?, 10))
}

/// Thai to Myanmar, Khmer, the scripts of China and Japan, and Korean, whose particles are glued on.
pub(super) fn stands_alone(char: char) -> bool {
    matches!(u32::from(char), 0xe00..=0x11ff | 0x1780..=0x17ff | 0x2e80..=0x9fff | 0xac00..=0xd7ff
        | 0xf900..=0xfaff | 0xff66..=0xff9f | 0x2_0000..=0x3_ffff)
}

fn plain_mark(char: char) -> char {
    match char {
        '\u{2010}'..='\u{2013}' => '-',
        // U+066C is the Arabic thousands separator, and U+066B the decimal separator.
        '’' | '‘' | '´' | '′' | '\u{66c}' => '\'',
        '\u{66b}' => '.',
        '٪' => '%',
        '“' | '”' | '„' | '″' => '"',
        '￥' => '¥',
        '\u{ff01}'..='\u{ff5e}' => char.nfkc().next().unwrap_or(char),
        _ => char,
    }
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        let (mut list, mut folded) = (Vec::<Token>::new(), String::with_capacity(source.len()));
        let (mut gap, mut was_alone) = (Gap::Line, false);
        for (start, grapheme) in source.grapheme_indices(true) {
            let (first, from) = (grapheme.chars().next().unwrap_or(' '), folded.len());
            let class = match first {
                '\u{ad}' | '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' => {
                    continue;
                }
                _ if first.is_whitespace() => {
                    gap = gap.max(match first {
                        '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => Gap::Line,
                        _ if gap != Gap::None || first == '\t' => Gap::Wide,
                        '\u{a0}' | '\u{2009}' | '\u{202f}' => Gap::Thin,
                        _ => Gap::Space,
                    });
                    continue;
                }
                _ if let Some(digit) = digit(first) => {
                    folded.push(digit);
                    Class::Digits
                }
                _ if first.is_alphabetic() => {
                    push_letters(grapheme, &mut folded);
                    Class::Word
                }
                _ => {
                    folded.push(plain_mark(first));
                    Class::Mark
                }
            };
            let is_alone = class == Class::Mark || (class == Class::Word && stands_alone(first));
            let (span, end) = (start..start + grapheme.len(), folded.len());
            match list.last_mut() {
                Some(last)
                    if gap == Gap::None && last.class == class && !is_alone && !was_alone =>
                {
                    (last.span.end, last.folded.end) = (span.end, end);
                }
                _ => {
                    let (is_taken, is_inner) = Default::default();
                    list.push(Token { span, folded: from..end, class, gap, is_taken, is_inner });
                }
            }
            (gap, was_alone) = (Gap::None, is_alone);
        }
        let mut tokens = Self { source, list, folded };
        tokens.part_dates_from_times();
        tokens
    }

    /// Cuts the digits in the middle of `21/03/201809:13`.
    fn part_dates_from_times(&mut self) {
        let cut = |at: At<'_>| {
            let ends_date = at.is_glued() && at.back().is_among(&["/", "-", "."]);
            let minutes = at.next().glued(&[":"])?.glued_digits(2..=2);
            // A log's `21/Mar/2018:09:13:31` has its colon after the year.
            let is_log = at.ahead(5).glued(&[":"]).is_some();
            let hours = match at.text().len() {
                4 | 6 => 2,
                5 => 1,
                _ => return None,
            };
            let is_ascii = at.span().len() == at.text().len();
            (at.is(Class::Digits) && is_ascii && ends_date && minutes.is_some() && !is_log)
                .then_some(hours)
        };
        let cuts: Vec<_> = self.iter().filter_map(|at| Some((at.index, cut(at)?))).collect();
        for (index, hours) in cuts {
            let date = &mut self.list[index];
            (date.span.end, date.folded.end) = (date.span.end - hours, date.folded.end - hours);
            let [span, folded] = [date.span.end, date.folded.end].map(|it| it..it + hours);
            let (class, gap, (is_taken, is_inner)) =
                (Class::Digits, Gap::Space, Default::default());
            self.list.push(Token { span, folded, class, gap, is_taken, is_inner });
        }
        // Two sorted runs, which this merges in one pass.
        self.list.sort_by_key(|token| token.span.start);
    }

    pub fn at(&self, index: usize) -> At<'_> {
        At { tokens: self, index }
    }

    /// The first token that ends after a byte offset.
    pub fn at_offset(&self, offset: usize) -> At<'_> {
        self.at(self.list.partition_point(|token| token.span.end <= offset))
    }

    pub fn iter(&self) -> impl Iterator<Item = At<'_>> {
        (0..self.list.len()).map(|index| self.at(index))
    }
}

fn push_letters(grapheme: &str, folded: &mut String) {
    if grapheme.is_ascii() {
        return folded.extend(grapheme.chars().map(|it| it.to_ascii_lowercase()));
    }
    // By way of upper case, so that ß is ss and each Greek sigma is the same.
    let lower = grapheme.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    folded.extend(lower.filter(|it| !matches!(it, '\u{307}' | '\u{200c}' | '\u{200d}')).nfc());
}

/// A place among the tokens. Beyond either end it has no text, and a line break before it.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    tokens: &'a Tokens<'a>,
    pub index: usize,
}

impl<'a> At<'a> {
    fn token(self) -> Option<&'a Token> {
        self.tokens.list.get(self.index)
    }

    pub fn ahead(self, count: usize) -> Self {
        Self { index: self.index.wrapping_add(count), ..self }
    }

    pub fn next(self) -> Self {
        self.ahead(1)
    }

    pub fn back(self) -> Self {
        Self { index: self.index.wrapping_sub(1), ..self }
    }

    /// Each token from here to before `end`.
    pub fn until(self, end: Self) -> impl Iterator<Item = Self> {
        (self.index..end.index).map(move |index| Self { index, ..self })
    }

    /// Folded.
    pub fn text(self) -> &'a str {
        self.token().map_or("", |token| &self.tokens.folded[token.folded.clone()])
    }

    pub fn span(self) -> Range<usize> {
        let end = self.tokens.source.len();
        self.token().map_or(end..end, |token| token.span.clone())
    }

    /// The bytes from here to before `end`.
    pub fn span_to(self, end: Self) -> Range<usize> {
        self.span().start..end.back().span().end
    }

    /// The token as the source writes it.
    pub fn source_text(self) -> &'a str {
        &self.tokens.source[self.span()]
    }

    pub fn is_capitalised(self) -> bool {
        self.tokens.source[self.span()].starts_with(char::is_uppercase)
    }

    pub fn is_upper_case(self) -> bool {
        !self.tokens.source[self.span()].contains(char::is_lowercase)
    }

    pub fn is(self, class: Class) -> bool {
        self.token().is_some_and(|token| token.class == class)
    }

    pub fn gap(self) -> Gap {
        self.token().map_or(Gap::Line, |token| token.gap)
    }

    pub fn is_glued(self) -> bool {
        self.gap() == Gap::None
    }

    pub fn is_among(self, texts: &[&str]) -> bool {
        texts.contains(&self.text())
    }

    /// The place after this token, if it is one of `texts`.
    pub fn after(self, texts: &[&str]) -> Option<Self> {
        self.is_among(texts).then(|| self.next())
    }

    /// The same, with no space before the token.
    pub fn glued(self, texts: &[&str]) -> Option<Self> {
        self.after(texts).filter(|_| self.is_glued())
    }

    pub fn skip(self, texts: &[&str]) -> Self {
        self.after(texts).unwrap_or(self)
    }

    /// The place after a phrase, whose tokens are written with spaces between them.
    pub fn after_phrase(self, phrase: &str) -> Option<Self> {
        let first = self.text();
        if first.is_empty() || !phrase.starts_with(first) {
            return None;
        }
        phrase.split(' ').try_fold(self, |at, word| at.after(&[word]))
    }

    /// The place after the first of some phrases that stands here.
    pub fn after_any(self, phrases: &[&str]) -> Option<Self> {
        phrases.iter().find_map(|phrase| self.after_phrase(phrase))
    }

    /// The value of a run of so many digits, unless it is taken.
    pub fn digits(self, count: RangeInclusive<usize>) -> Option<i32> {
        let fits = self.is(Class::Digits) && !self.is_taken() && count.contains(&self.text().len());
        fits.then(|| self.text().parse().ok())?
    }

    pub fn glued_digits(self, count: RangeInclusive<usize>) -> Option<i32> {
        self.digits(count).filter(|_| self.is_glued())
    }

    /// Whether this is one of `marks`, with digits that are not taken glued to both its sides.
    pub fn joins_digits(self, marks: &[&str]) -> bool {
        let is_open = |at: Self| at.is(Class::Digits) && !at.is_taken();
        self.glued(marks)
            .is_some_and(|next| next.is_glued() && is_open(next) && is_open(self.back()))
    }

    /// Whether this is one of `marks`, with any digits glued to both its sides.
    pub fn is_between_digits(self, marks: &[&str]) -> bool {
        self.glued(marks).is_some_and(|next| {
            next.is_glued() && next.is(Class::Digits) && self.back().is(Class::Digits)
        })
    }

    pub fn is_taken(self) -> bool {
        self.token().is_some_and(|token| token.is_taken.get())
    }

    pub fn take_to(self, end: Self) {
        self.until(end).filter_map(Self::token).for_each(|token| token.is_taken.set(true));
    }

    pub fn is_inner(self) -> bool {
        self.token().is_some_and(|token| token.is_inner.get())
    }

    /// Makes one word of the tokens from here to before `end`.
    pub fn join_to(self, end: Self) {
        self.next().until(end).filter_map(Self::token).for_each(|token| token.is_inner.set(true));
    }
}
