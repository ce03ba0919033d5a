//! Numbers, with what stands around them: currencies, scales, percentages and fractions.

use needle_runtime::internal::Decimal;

use super::dates::Year;
use super::numerals::{Groups, Numeral};
use super::signs::{Polarity, Sign, has_amount_label, has_currency};
use super::{Mention, MentionKind, Scan, Standing, after_range_mark};
use crate::ground::mention::DigitMatch;
use crate::ground::tokens::{At, Class, Gap};

pub(in crate::ground) const CURRENCIES: [&str; 40] = [
    "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₱", "₫", "฿", "₪", "₦", "usd", "eur", "gbp", "jpy",
    "cny", "inr", "chf", "cad", "aud", "nzd", "sgd", "hkd", "myr", "sek", "nok", "dkk", "pln",
    "brl", "mxn", "zar", "rm", "rs", "rp", "kr", "zł", "euro", "euros",
];

/// Powers of ten, and whether the word can be nothing else after a number.
const SCALES: [(i32, bool, &[&str]); 13] = [
    (2, true, &["hundred"]),
    (3, true, &["thousand", "tsd", "tausend", "mille", "ألف", "آلاف", "هزار", "हज़ार", "हजार"]),
    (3, false, &["k", "mil", "grand"]),
    (4, true, &["万", "萬", "만"]),
    (5, true, &["lakh", "lakhs", "lac", "लाख"]),
    (
        6,
        true,
        &[
            "million",
            "millions",
            "mn",
            "mln",
            "mio",
            "millionen",
            "millones",
            "milioni",
            "milhões",
            "miljoen",
            "مليون",
            "ملايين",
            "میلیون",
        ],
    ),
    (6, false, &["m"]),
    (7, true, &["crore", "crores"]),
    (8, true, &["億", "亿", "억"]),
    (9, true, &["billion", "bn", "mrd", "milliard", "milliards", "milliarden", "مليار", "میلیارد"]),
    (9, false, &["b"]),
    (12, true, &["trillion", "tn"]),
    (-2, false, &["%", "percent", "cents", "cent", "¢", "pence", "per cent"]),
];

/// Words after which a number and a letter are a label: "Apt 4B".
const LABELS: [&str; 22] = [
    "#",
    "no",
    "apt",
    "apartment",
    "flat",
    "unit",
    "suite",
    "room",
    "seat",
    "row",
    "gate",
    "block",
    "floor",
    "level",
    "platform",
    "class",
    "section",
    "exit",
    "lot",
    "building",
    "form",
    "size",
];

/// Whether the single letter at `letter` may scale the number that starts at `start`.
fn is_scale_letter(start: At<'_>, letter: At<'_>) -> bool {
    let label = if start.back().is_among(&[".", ":"]) { start.back().back() } else { start.back() };
    let is_in_code =
        start.is_glued() && start.back().is(Class::Word) && start.back().text().is_ascii()
            || letter.next().is_glued() && letter.next().is(Class::Digits);
    let noun = letter.next();
    let counts_plural = noun.gap() == Gap::Space
        && noun.source_text().starts_with(char::is_lowercase)
        && (noun.text().ends_with('s') && noun.text().len() > 3 || noun.text() == "people");
    // A bare "5m" is more likely metres or minutes, and "221B" a house number.
    let is_quantity = letter.text() == "k"
        || has_amount_label(start)
        || letter.is_capitalised() && (counts_plural || start.next().text() == ".");
    has_currency(start, letter.next()) || is_quantity && !is_in_code && !label.is_among(&LABELS)
}

/// The power of ten that the words here multiply by, whether they must, and the place after them.
fn scale(at: At<'_>) -> Option<(i32, bool, At<'_>)> {
    let is_close =
        at.is_glued() || at.gap() < Gap::Line && (at.text().len() > 1 || at.is_among(&["k", "%"]));
    let scale =
        |&(power, is_sure, words): &(_, _, &[&str])| Some((power, is_sure, at.after_any(words)?));
    is_close.then(|| SCALES.iter().find_map(scale))?
}

fn scaled(text: &str, power: i32) -> Option<String> {
    let number = Decimal::parse(text)?;
    Some(
        Decimal::new(false, number.coefficient(), number.exponent().checked_add(power)?)
            .to_string(),
    )
}

fn vulgar_fraction(at: At<'_>) -> Option<f64> {
    let fractions = [("½", 0.5), ("¼", 0.25), ("¾", 0.75), ("⅛", 0.125)];
    fractions.into_iter().find(|(mark, _)| at.text() == *mark).map(|(_, value)| value)
}

/// `½`, `3/4` or "and a half", and the place after it.
pub(super) fn fraction(at: At<'_>) -> Option<(f64, At<'_>)> {
    if let Some(end) = at.after_phrase("and a half") {
        return Some((0.5, end));
    }
    if let Some(value) = vulgar_fraction(at) {
        return Some((value, at.next()));
    }
    let (above, below) = (at.digits(1..=1)?, at.ahead(2).digits(1..=2)?);
    let is_fraction =
        at.next().joins_digits(&["/"]) && above < below && [2, 4, 5, 8, 10, 16].contains(&below);
    is_fraction.then(|| (f64::from(above) / f64::from(below), at.ahead(3)))
}

impl<'a> Scan<'a> {
    pub(super) fn numbers(&mut self) {
        let decimal_mark = self.decimal_mark;
        // The end of digits that have been read as one number with spaces in it.
        let mut spaced_end = 0;
        self.each(|scan, at| {
            if !at.is(Class::Digits) || scan.spoken.contains_key(&at.index) {
                return scan.in_words(at);
            }
            let mut groups = Groups::read(at, at.index >= spaced_end);
            let beside = [at.back(), groups.end().after_phrase(", -").unwrap_or(groups.end())]
                .into_iter()
                .find(|it| it.is_among(&CURRENCIES));
            let currency = beside.map(At::text);
            if groups.has_spaces() && !groups.is_one_spaced_number() {
                let is_likely = currency.is_some() || decimal_mark == Some(",");
                let standing = if is_likely { Standing::Stated } else { Standing::Alternative };
                if let [numeral] = &groups.numerals(decimal_mark, currency)[..] {
                    scan.add_number(Numeral { standing, ..numeral.clone() });
                }
                (spaced_end, groups) = (groups.end().index, Groups::read(at, false));
            }
            let mut numerals = groups.numerals(decimal_mark, currency);
            if let [only] = &mut numerals[..] {
                *only = with_point_and_exponent(only.clone());
            }
            let Some(first) = numerals.first() else { return Some(groups.end()) };
            if numerals.iter().all(|numeral| numeral.end.index == first.end.index) {
                first.start.join_to(first.end);
            }
            if groups.end().index == at.index + 1 && currency.is_none() {
                scan.year(at);
            }
            if let Some((value, end)) = fraction(at) {
                let standing = if at.back().is(Class::Digits) && at.gap() < Gap::Line {
                    Standing::Part
                } else {
                    Standing::Alternative
                };
                scan.add(at.span_to(end), MentionKind::Number, value, standing);
            }
            numerals.into_iter().map(|it| scan.add_number(it)).max_by_key(|end| end.index)
        });
    }

    /// `1998`, `'98` or "nineteen ninety-eight", with no date around it.
    fn year(&mut self, at: At<'a>) -> Option<()> {
        let (years, end) = match self.count(at, 4)? {
            (year @ 1000..3000, end) if at.is(Class::Digits) || year % 100 != 0 => {
                (vec![year as i16], end)
            }
            (digits, end)
                if at.text().len() == 2
                    && at.is_glued()
                    && at.back().text() == "'"
                    && !at.back().is_glued() =>
            {
                (self.years(Year::Short(digits as i16)), end)
            }
            (century @ (19 | 20), rest) if at.is(Class::Word) && rest.is(Class::Word) => {
                let (digits, end) = self.count(rest, 2).filter(|&(digits, _)| digits >= 10)?;
                (vec![(century * 100 + digits) as i16], end)
            }
            _ => return None,
        };
        for year in years {
            self.add(at.span_to(end), MentionKind::Year, year, Standing::Stated);
            if at.text().len() != 4 {
                self.add(at.span_to(end), MentionKind::Number, year, Standing::Alternative);
            }
        }
        Some(())
    }

    fn in_words(&mut self, at: At<'a>) -> Option<At<'a>> {
        self.year(at);
        let (value, end, standing) = match (self.spoken.get(&at.index), at.text()) {
            (Some(spoken), _) => (spoken.value, at.ahead(spoken.tokens), Standing::Stated),
            (_, "dozen")
                if at.back().is_among(&["a", "half"])
                    && [at.back(), at.back().back()].iter().any(|it| it.text() == "half") =>
            {
                (6.0, at.next(), Standing::Stated)
            }
            (_, "dozen") => (12.0, at.next(), Standing::Stated),
            (_, "half") => (0.5, at.next(), Standing::Alternative),
            (_, "once" | "single") => (1.0, at.next(), Standing::Alternative),
            (_, "twice" | "couple" | "pair" | "both" | "double") => {
                (2.0, at.next(), Standing::Alternative)
            }
            _ => (vulgar_fraction(at)?, at.next(), Standing::Stated),
        };
        Some(self.add_number(Numeral { start: at, end, text: value.to_string(), standing }))
    }

    /// Adds each meaning that a numeral has where it stands, and gives the place after it.
    fn add_number(&mut self, numeral: Numeral<'a>) -> At<'a> {
        let Numeral { start, mut end, text, standing } = numeral;
        let whole = text.parse::<u32>().ok().filter(|_| end.gap() < Gap::Line);
        let mut values = vec![(text.clone(), standing)];
        let second = standing.max(Standing::Alternative);
        if let Some((whole, (part, after))) = whole.zip(fraction(end)) {
            values.insert(0, ((f64::from(whole) + part).to_string(), standing));
            values[1].1 = standing.max(Standing::Part);
            end = if end.is(Class::Digits) { end } else { after };
        } else if let Some((whole, after)) = whole.zip(end.after(&["dozen"])) {
            values = vec![
                ((u64::from(whole) * 12).to_string(), standing),
                (text, standing.max(Standing::Part)),
            ];
            end = after;
        }
        let value = values[0].0.clone();
        let is_letter = end.is_among(&["k", "m", "b"]);
        if let Some((power, is_sure, after)) =
            scale(end).filter(|_| !is_letter || is_scale_letter(start, end))
        {
            // The 3 of "3 million" or of "$3k" is not the value, but that of "a 3k run" may be.
            let is_sure = is_sure || power > 0 && has_currency(start, after);
            let is_likely = is_sure || is_letter;
            if is_likely {
                values[0].1 = second;
                values.truncate(usize::from(!is_sure));
                end = after;
            }
            values.extend(
                scaled(&value, power).map(|it| (it, if is_likely { standing } else { second })),
            );
        } else if let Some(last) =
            after_range_mark(end).map(|it| it.skip(&CURRENCIES)).filter(|it| it.is(Class::Digits))
            && let Some((power, ..)) = scale(Groups::read(last, false).end())
        {
            // The first end of "80-100k".
            values.extend(scaled(&value, power).map(|it| (it, second)));
        }

        let sign = self.read_sign(start, end, &value);
        join_negative_number(&sign, start);
        let is_padded = start.text().len() > 1 && start.text().starts_with('0');
        let is_bound = start.is_glued() && start.back().is_among(&["<", ">", "≤", "≥"]);
        let is_amount = has_currency(start, end) || has_amount_label(start);
        for (rank, &is_negative) in sign.polarity.list_readings().iter().enumerate() {
            for (text, standing) in &values {
                let is_zero = text.bytes().all(|byte| matches!(byte, b'0' | b'.'));
                let (minus, span) = match is_negative && !is_zero {
                    true => ("-", sign.start.span_to(sign.end)),
                    false => ("", start.span_to(end)),
                };
                let standing = if rank == 0 { *standing } else { second.max(*standing) };
                let is_integer = text
                    .split_once('.')
                    .is_none_or(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
                let digit_match = match () {
                    _ if is_padded || is_bound || standing == Standing::Part => DigitMatch::Literal,
                    _ if is_amount || is_integer || is_negative => DigitMatch::Value,
                    _ => DigitMatch::Text,
                };
                let mention =
                    Mention::new(span, MentionKind::Number, format!("{minus}{text}"), standing);
                self.mentions.push(Mention { digit_match, ..mention });
            }
        }
        end
    }
}

/// Makes one word of a negative number and its sign, so that no string has the digits alone.
/// Words such as `USD` stay separate.
fn join_negative_number(sign: &Sign<'_>, digits: At<'_>) {
    if sign.polarity != Polarity::Negative {
        return;
    }
    match sign.start.until(sign.end).find(|at| at.is(Class::Word)) {
        None => sign.start.join_to(sign.end),
        Some(word) if word.index > digits.index && sign.start.text() != "(" => {
            sign.start.join_to(word)
        }
        Some(_) => {}
    }
}

/// Takes in the point of `.5` and the exponent of `1.5e-3`.
fn with_point_and_exponent(mut numeral: Numeral<'_>) -> Numeral<'_> {
    let (start, point) = (numeral.start, numeral.start.back());
    let stands_apart =
        !point.is_glued() || point.back().is_among(&["$", "€", "£", "(", "-", "=", ":"]);
    if point.text() == "."
        && start.is_glued()
        && stands_apart
        && numeral.end.index == start.index + 1
    {
        (numeral.start, numeral.text) = (point, format!("0.{}", start.text()));
    }
    if let Some(sign) = numeral.end.glued(&["e"])
        && let digits = sign.glued(&["-", "+"]).unwrap_or(sign)
        && let Some(power) = digits.glued_digits(1..=2)
        // Otherwise it is part of a code such as `A1E5B`.
        && [start, digits.next()].iter().zip([start.back(), digits.next()]).all(|(at, word)| !at.is_glued() || word.is(Class::Mark))
        && let Some(text) = scaled(&numeral.text, if sign.text() == "-" { -power } else { power })
    {
        (numeral.text, numeral.end) = (text, digits.next());
    }
    numeral
}
