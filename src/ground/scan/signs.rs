//! Decides whether a number is negative: `-25.00`, `25.00-`, `−25`, `-$250.00`, `(250.00)`.
//!
//! A dash that is a bullet, a range or a separator is no sign, nor are the brackets of "(5) items".

use super::Scan;
use super::numbers::CURRENCIES;
use crate::ground::tokens::{At, Class, Gap, Tokens};

/// Words after which a number is an amount of money.
#[rustfmt::skip]
const AMOUNT_LABELS: [&str; 24] = [
    "total", "subtotal", "balance", "amount", "net", "price", "cost", "fee", "tax", "due", "paid",
    "loss", "profit", "income", "earnings", "discount", "credit", "refund", "adjustment", "change",
    "variance", "deficit", "saldo", "summe",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Polarity {
    Positive,
    LikelyPositive,
    LikelyNegative,
    Negative,
}

impl Polarity {
    /// Whether each reading is negative, likeliest first.
    pub fn list_readings(self) -> &'static [bool] {
        match self {
            Self::Positive => &[false],
            Self::LikelyPositive => &[false, true],
            Self::LikelyNegative => &[true, false],
            Self::Negative => &[true],
        }
    }
}

/// The polarity of a number, and its tokens with those of its sign.
pub(super) struct Sign<'a> {
    pub polarity: Polarity,
    pub start: At<'a>,
    pub end: At<'a>,
}

/// Whether several lines start with a dash, as those of a bulleted list do.
pub(super) fn has_dash_list(tokens: &Tokens<'_>) -> bool {
    tokens.iter().filter(|at| at.text() == "-" && at.gap() == Gap::Line).nth(1).is_some()
}

/// The first token of the currency before `start`, as in `$5`, `US$5` or `RM 5`.
pub(super) fn find_currency_prefix(start: At<'_>) -> Option<At<'_>> {
    let currency =
        Some(start.back()).filter(|at| at.is_among(&CURRENCIES) && start.gap() < Gap::Line)?;
    let country = currency.back();
    let has_country = currency.text() == "$"
        && currency.is_glued()
        && country.is(Class::Word)
        && country.text().len() <= 2;
    Some(if has_country { country } else { currency })
}

pub(super) fn has_currency(start: At<'_>, end: At<'_>) -> bool {
    find_currency_prefix(start).is_some() || end.is_among(&CURRENCIES) && end.gap() < Gap::Line
}

/// Whether a label such as "Balance:" or "a loss of" precedes `at`.
pub(super) fn has_amount_label(at: At<'_>) -> bool {
    let before = at.back();
    let is_link = before.is_among(&[":", "=", "of", "is", "was"]);
    if is_link { before.back() } else { before }.is_among(&AMOUNT_LABELS)
}

impl<'a> Scan<'a> {
    /// The sign of the number from `start` to before `end`, whose unsigned JSON text is `value`.
    pub(super) fn read_sign(&self, start: At<'a>, end: At<'a>, value: &str) -> Sign<'a> {
        let first = find_currency_prefix(start).unwrap_or(start);
        let (mark, before) = (first.back(), first.back().back());
        let has_cents = value.split_once('.').is_some_and(|(_, fraction)| fraction.len() == 2);
        let is_amount = has_cents
            || has_currency(start, end)
            || start.next().joins_digits(&[","]) && !value.contains('.');
        let after = if end.gap() < Gap::Line { end.skip(&CURRENCIES) } else { end };

        let is_minus =
            mark.is_among(&["−", "minus", "negative", "负", "負"]) && first.gap() < Gap::Line;
        let is_subtraction = before.is(Class::Digits)
            && mark.gap() < Gap::Line
            && !(mark.text() == "−" && !mark.is_glued() && first.is_glued());
        if is_minus && !is_subtraction {
            return Sign { polarity: Polarity::Negative, start: mark, end };
        }
        if before.after_phrase("零 下").is_some()
            || end.skip(&["degrees"]).after_phrase("below zero").is_some()
        {
            return Sign { polarity: Polarity::Negative, start, end };
        }
        if mark.text() == "-" && first.is_glued() {
            return Sign { polarity: self.classify_hyphen(mark, end, is_amount), start: mark, end };
        }
        if mark.text() == "("
            && let Some(closed) = after.skip(&["%"]).after(&[")"])
        {
            let is_labelled =
                has_amount_label(mark) && !(closed.is(Class::Digits) && closed.gap() < Gap::Wide);
            let is_prose =
                before.is(Class::Word) && mark.gap() <= Gap::Space && !before.is_among(&CURRENCIES);
            let polarity = match () {
                _ if after.text() == "%" => Polarity::LikelyPositive,
                _ if is_labelled && (is_amount || !is_prose)
                    || before.is_among(&CURRENCIES)
                        && mark.gap() < Gap::Wide
                        && !before.back().is(Class::Digits) =>
                {
                    Polarity::Negative
                }
                // "A large pizza ($12.50)".
                _ if is_prose && has_currency(start, end) => Polarity::LikelyPositive,
                _ if is_amount => Polarity::Negative,
                _ if value.contains('.') || is_labelled => Polarity::LikelyPositive,
                _ => Polarity::Positive,
            };
            return Sign { polarity, start: mark, end: closed };
        }
        let is_amount = is_amount || has_amount_label(first);
        if is_amount && let Some(next) = end.glued(&["-", "−"]) {
            let is_range = next.gap() < Gap::Wide && next.skip(&CURRENCIES).is(Class::Digits);
            let is_hyphenated = next.is_glued() && (!next.is(Class::Mark) || next.text() == "-");
            if !is_range && !is_hyphenated {
                // "$5- thanks" may be punctuation.
                let is_sure = has_cents || next.gap() == Gap::Line;
                return Sign {
                    polarity: if is_sure { Polarity::Negative } else { Polarity::LikelyPositive },
                    start,
                    end: next,
                };
            }
        }
        let polarity = match mark.text() {
            // "Discount: - 5.00".
            "-" if is_amount
                && before.text() == ":"
                && mark.gap() < Gap::Line
                && first.gap() < Gap::Line =>
            {
                return Sign { polarity: Polarity::LikelyNegative, start: mark, end };
            }
            _ if is_amount && end.text() == "cr" => Polarity::LikelyPositive,
            _ => Polarity::Positive,
        };
        Sign { polarity, start, end }
    }

    /// The polarity that `hyphen`, which is attached to a number that ends before `end`, gives it.
    fn classify_hyphen(&self, hyphen: At<'a>, end: At<'a>, is_amount: bool) -> Polarity {
        let before = hyphen.back();
        // The first end of `5€-10€` or `3月-5月`.
        let is_unit = before.is_glued() && before.back().is(Class::Digits);
        let is_negative = match hyphen.gap() {
            // "Total:-45" is punctuation in much of the world, but not in JSON.
            Gap::None if before.text() == ":" && before.back().text() != "\"" && !is_amount => {
                return Polarity::LikelyNegative;
            }
            Gap::None if before.is_among(&CURRENCIES) => !is_unit,
            Gap::None if before.is(Class::Mark) => {
                !before.is_among(&[")", "]", "%", "/", "-", ".", "°", "+"])
            }
            Gap::None => {
                before.source_text().len() > 2
                    && !before.text().is_ascii()
                    && !is_unit
                    && before.text().chars().count() == 1
            }
            Gap::Line => {
                let precedes_noun = end.is(Class::Word)
                    && end.gap() < Gap::Line
                    && !end.is_among(&["degrees", "c", "f", "db", "dbm", "percent", "points"]);
                if precedes_noun && !is_amount && !self.has_dash_list && before.text() != ":" {
                    return Polarity::LikelyNegative;
                }
                is_amount || !precedes_noun
            }
            // "Pages 10 -20".
            Gap::Space | Gap::Thin
                if before.is(Class::Digits)
                    && !before.is_taken()
                    && !is_amount
                    && !end.back().is_inner() =>
            {
                return Polarity::LikelyPositive;
            }
            _ => true,
        };
        if is_negative { Polarity::Negative } else { Polarity::Positive }
    }
}
