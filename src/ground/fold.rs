//! The three forms in which a string is compared with a source. All ignore case.
//!
//! A string has evidence if its text in some form equals that of whole words of the source.

use std::ops::Range;

use super::digit_groups::find_continuations;
use super::scan::{CURRENCIES, is_grade};
use super::tokens::{At, Class, Gap, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Every mark, and one space for each run of whitespace.
    Exact,
    /// Only the marks that carry meaning, and a space only between two numbers.
    Normal,
    /// `Normal`, without the separators inside a phone, card or account number.
    Compact,
}

impl Form {
    pub const ALL: [Form; 3] = [Form::Exact, Form::Normal, Form::Compact];
}

/// A text in one form.
#[derive(Clone, Debug)]
pub(super) struct Folded {
    pub text: String,
    /// The bytes of each word in `text`. The range of an ignored mark is empty.
    pub words: Vec<Range<usize>>,
}

impl Folded {
    pub fn new(tokens: &Tokens<'_>, form: Form) -> Self {
        let mut folded = Self { text: String::new(), words: Vec::new() };
        let continuations =
            if form == Form::Compact { find_continuations(tokens) } else { Vec::new() };
        let (mut is_in_path, mut follows_digits) = (false, false);
        for at in tokens.iter() {
            if form != Form::Exact && (!at.is_glued() || at.back().text() == "@") {
                is_in_path = starts_path(at);
            }
            let is_continuation = continuations.get(at.index) == Some(&true);
            let piece = match form {
                Form::Exact => at.text(),
                _ if !at.is(Class::Mark) => at.text(),
                _ if is_continuation => "",
                _ => fold_mark(at, is_in_path),
            };
            let needs_space = match form {
                Form::Exact => !at.is_glued() && at.span().start > at.back().span().end,
                _ => {
                    at.is(Class::Digits)
                        && follows_digits
                        && !is_continuation
                        && !is_thousands_separator(at.back())
                }
            };
            folded.push(piece, needs_space, at.is_inner());
            follows_digits = at.is(Class::Digits) || follows_digits && piece.is_empty();
        }
        folded
    }

    fn push(&mut self, piece: &str, needs_space: bool, continues_word: bool) {
        self.text.extend(needs_space.then_some(' '));
        let word = self.words.pop_if(|_| continues_word).filter(|word| !word.is_empty());
        let start = word.map_or(self.text.len(), |word| word.start);
        self.text += piece;
        self.words.push(start..self.text.len());
    }

    /// The indices of the words that make up exactly the non-empty byte range `bytes`.
    pub fn find_words(&self, bytes: Range<usize>) -> Option<Range<usize>> {
        let first = self.words.partition_point(|word| word.end <= bytes.start);
        let last = self.words.partition_point(|word| word.end < bytes.end);
        (self.words[first].start == bytes.start && self.words[last].end == bytes.end)
            .then_some(first..last + 1)
    }
}

fn is_attached_left(mark: At<'_>) -> bool {
    mark.is_glued() && !mark.back().is(Class::Mark)
}

fn is_attached_right(mark: At<'_>) -> bool {
    mark.next().is_glued() && !mark.next().is(Class::Mark)
}

/// Whether the tokens from `start` to the next whitespace are a path, a domain or a name in code.
fn starts_path(start: At<'_>) -> bool {
    let ends_chunk = |at: &At<'_>| at.text() == "@" || at.index > start.index && !at.is_glued();
    let end = (0..).map(|count| start.ahead(count)).find(ends_chunk).unwrap_or(start);
    // The local part of an email address is evidence for a name.
    let is_local_part = end.text() == "@" && end.is_glued();
    !is_local_part
        && start.until(end).any(|at| {
            let is_inside = is_attached_left(at) && is_attached_right(at);
            match at.text() {
                "_" | "\\" => is_inside,
                "/" => !is_attached_left(at) && is_attached_right(at),
                // A file extension or a domain.
                "." => {
                    is_inside
                        && at.next().text().len() > 1
                        && at.next().source_text().starts_with(char::is_lowercase)
                }
                _ => false,
            }
        })
}

fn is_thousands_separator(mark: At<'_>) -> bool {
    let (before, next) = (mark.back(), mark.next());
    let is_first_group = !before.back().is_between_digits(&[",", "'"]);
    let is_lakh = next.text().len() == 2
        && next.next().is_between_digits(&[","])
        && next.ahead(2).text().len() == 3;
    mark.is_between_digits(&[",", "'"])
        && before.text().len() <= 3
        && !(is_first_group && before.text().starts_with('0'))
        && (next.text().len() == 3 || is_lakh)
}

/// What `mark` contributes to the normal form: nothing, if it leaves the meaning unchanged.
fn fold_mark(mark: At<'_>, is_in_path: bool) -> &str {
    let (text, before, next) = (mark.text(), mark.back(), mark.next());
    let (is_left, is_right) = (is_attached_left(mark), is_attached_right(mark));
    let is_infix = before.is(Class::Digits) && next.is(Class::Digits) && mark.gap() < Gap::Line;
    let is_significant = match text {
        "." | "-" | ":" if is_in_path && is_left && is_right => true,
        "," | "'" if is_thousands_separator(mark) => false,
        "," if mark.is_between_digits(&[","]) => {
            let is_list = before.back().is_between_digits(&[",", "."])
                || next.next().is_between_digits(&[",", "."]);
            return if is_list || next.text().len() > 2 && before.text() != "0" { "" } else { "." };
        }
        "." | ":" if mark.is_between_digits(&[".", ":"]) => true,
        // `./` and `../`.
        "." if next.glued(&["."]).unwrap_or(next).glued(&["/", "\\"]).is_some() => !is_left,
        // `.5` and `.env`.
        "." => {
            is_right && (!mark.is_glued() || before.is_among(&["/", "(", "-", "$", "€", "£", "*"]))
        }
        "-" | "—" | "~" if is_infix => return "-",
        "−" => return "-",
        "-" => is_sign(mark),
        "(" => next.is_inner() || mark.index == 0 && encloses_amount(mark),
        ")" => mark.is_inner(),
        "#" => is_left && before.is(Class::Word) && before.text().len() == 1,
        "*" => is_infix || is_left && is_grade(before) || next.glued(&["."]).is_some(),
        "!" => next.glued(&["="]).is_some(),
        "_" => is_left || is_right,
        // Feet and inches.
        "'" | "\"" => is_left && before.is(Class::Digits) && next.text() != "s",
        "&" => return "and",
        _ => !text.starts_with(is_neutral),
    };
    if is_significant { text } else { "" }
}

/// Whether a hyphen is the sign of a number or a grade: `-5`, `RM-8.00`, `25.00-`, `O-`.
fn is_sign(hyphen: At<'_>) -> bool {
    let (before, next) = (hyphen.back(), hyphen.next());
    let precedes_number = next.is_glued()
        && (next.is(Class::Digits) || next.is_among(&CURRENCIES) || next.text() == ".");
    let follows_operand = hyphen.is_glued()
        && !before.is_among(&CURRENCIES)
        && (!before.is(Class::Mark) || before.is_among(&[")", "%", "."]));
    let is_trailing = is_attached_left(hyphen)
        && !is_attached_right(hyphen)
        && (is_grade(before) || next.text().is_empty() || next.glued(&[",", ".", ";"]).is_some());
    let is_joined = (hyphen.is_inner() || next.is_inner()) && !next.is(Class::Word);
    precedes_number && !follows_operand || is_trailing || is_joined
}

/// Whether `bracket` opens an amount such as `(250.00)` that ends the text.
fn encloses_amount(bracket: At<'_>) -> bool {
    let digits = bracket.next().skip(&CURRENCIES);
    let separators = (0..).map(|group| digits.ahead(2 * group + 1));
    let last = separators.take_while(|mark| mark.is_between_digits(&[".", ","])).last();
    last.and_then(|mark| mark.ahead(2).after(&[")"])).is_some_and(|end| end.text().is_empty())
}

/// Sentence punctuation, quotes, brackets, bullets and trademark signs. Any other symbol has meaning.
fn is_neutral(mark: char) -> bool {
    mark.is_control()
        || ",;:?`|[]{}¡¿«»‹›·°®©™،؛؟۔।॥・｡｢｣､･".contains(mark)
        || matches!(mark, '\u{2010}'..='\u{2027}' | '\u{2500}'..='\u{25af}' | '\u{25cb}'..='\u{25cf}' | '\u{3001}'..='\u{301f}')
}
