//! Numbers in words: in English, and in the locale's language.

use std::borrow::Cow;
use std::collections::HashMap;

use text2num::digit_string::DigitString;
use text2num::error::Error;
use text2num::lang::MorphologicalMarker;
use text2num::{LangInterpreter, Language};

use super::Scan;
use super::cjk_numerals::find_cjk_numerals;
use crate::ground::locale::Locale;
use crate::ground::tokens::{At, Class, Gap, Tokens};

/// By the index of their first token.
pub(super) type Numbers = HashMap<usize, Spoken>;

#[derive(Clone, Copy)]
pub(super) struct Spoken {
    pub tokens: usize,
    pub value: f64,
    pub is_ordinal: bool,
}

impl text2num::Token for At<'_> {
    fn text(&self) -> Cow<'_, str> {
        self.text_lowercase()
    }

    fn text_lowercase(&self) -> Cow<'_, str> {
        // A dash with a space before it joins nothing.
        if At::text(*self) == "-" && !self.is_glued() { "," } else { At::text(*self) }.into()
    }

    fn nt_separated(&self, _: &Self) -> bool {
        self.gap() >= Gap::Wide
    }

    fn not_a_number_part(&self) -> bool {
        // Words that the library would take for numbers, and seldom are.
        let is_unit = self.is_among(&["second"]) && self.back().is_among(&["a", "per", "one"]);
        !self.is(Class::Word)
            || is_unit
            || self.is_among(&["o", "ones", "tens", "hundreds", "thousands", "millions"])
    }
}

/// A language whose numbers may have any count of digits. The library's own overflow a `u64`.
struct Unbounded(Language);

impl LangInterpreter for Unbounded {
    fn apply(&self, word: &str, digits: &mut DigitString) -> Result<(), Error> {
        self.0.apply(word, digits)
    }

    fn apply_decimal(&self, word: &str, digits: &mut DigitString) -> Result<(), Error> {
        self.0.apply_decimal(word, digits)
    }

    fn get_morph_marker(&self, word: &str) -> MorphologicalMarker {
        self.0.get_morph_marker(word)
    }

    fn check_decimal_separator(&self, word: &str) -> Option<char> {
        self.0.check_decimal_separator(word)
    }

    fn is_linking(&self, word: &str) -> bool {
        self.0.is_linking(word)
    }

    fn format_and_value(&self, whole: &DigitString) -> (String, f64) {
        self.format_decimal_and_value(whole, &DigitString::new(), '.')
    }

    fn format_decimal_and_value(
        &self,
        whole: &DigitString,
        fraction: &DigitString,
        _: char,
    ) -> (String, f64) {
        let text = format!("0{whole}.{fraction}");
        let value = text.parse().unwrap_or_default();
        (text, value)
    }
}

pub(super) fn find(tokens: &Tokens<'_>, locale: Option<&Locale>) -> Numbers {
    let own = locale.map(|it| it.language.as_str()).filter(|&language| language != "en");
    let mut numbers = Numbers::new();
    for language in ["en"].into_iter().chain(own).filter_map(text2num::get_interpreter_for) {
        for found in text2num::find_numbers_iter(tokens.iter(), &Unbounded(language), 0.0) {
            let (tokens, value) = (found.end - found.start, found.value);
            numbers.insert(found.start, Spoken { tokens, value, is_ordinal: found.is_ordinal });
        }
    }
    find_cjk_numerals(tokens, locale, &mut numbers);
    numbers
}

impl<'a> Scan<'a> {
    /// A whole number of up to `digits` digits, or in words, and the place after it.
    pub(super) fn count(&self, at: At<'a>, digits: usize) -> Option<(i32, At<'a>)> {
        if let Some(count) = at.digits(1..=digits).filter(|_| !self.spoken.contains_key(&at.index))
        {
            return Some((count, at.next()));
        }
        let spoken = self.spoken.get(&at.index).filter(|it| !it.is_ordinal && !at.is_taken())?;
        let fits = spoken.value.fract() == 0.0 && spoken.value < 10_f64.powi(digits as i32);
        fits.then(|| (spoken.value as i32, at.ahead(spoken.tokens)))
    }
}
