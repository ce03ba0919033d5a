//! Joins tokens into one word where a part alone means something else: `A` is not in `A+`.

use crate::ground::tokens::{At, Class, Gap, Tokens, stands_alone};

/// A blood group, a school grade, a credit rating or a test result, to which a sign may be attached.
pub(in crate::ground) fn is_grade(at: At<'_>) -> bool {
    at.is(Class::Word) && at.text().len() == 1
        || at.is_among(&["ab", "aa", "aaa", "bb", "bbb", "cc", "ccc", "rh", "hiv"])
}

pub(super) fn join_affixes(tokens: &Tokens<'_>) {
    for mark in tokens.iter().filter(|at| at.is(Class::Mark)) {
        let (before, next) = (mark.back(), mark.next());
        let is_suffix = mark.is_glued() && (!before.is(Class::Mark) || before.is_inner());
        let precedes_word =
            next.is_glued() && !next.is(Class::Mark) && !next.text().starts_with(stands_alone);
        let (joins_left, joins_right) = match mark.text() {
            "+" => (is_suffix && (!precedes_word || before.text() == "+"), false),
            "-" if before.text() == "non" => (is_suffix, precedes_word),
            "-" if is_quantity_range(mark) => (true, true),
            "-" => (
                is_suffix
                    && !precedes_word
                    && is_grade(before)
                    && !(next.is_glued() && next.is_among(&["-", ">"])),
                false,
            ),
            "#" => (is_suffix && !precedes_word && is_grade(before), false),
            // `./` and `../`.
            "/" if mark.is_glued()
                && before.text() == "."
                && (!before.is_glued() || before.back().is(Class::Mark)) =>
            {
                (true, false)
            }
            "." if mark.is_glued() && before.text() == "." && next.glued(&["/"]).is_some() => {
                (true, false)
            }
            "." | "/" => {
                let is_inner = mark.joins_digits(&["."]) || is_fraction_bar(mark);
                (is_inner, is_inner)
            }
            "<" | ">" | "≤" | "≥" => {
                let number = next.glued(&["="]).unwrap_or(next);
                // Not the end of an HTML tag or an arrow, nor an address in angle brackets.
                let is_prefix = !mark.is_glued() || before.is_among(&["(", ":"]);
                if is_prefix && number.is_glued() && number.digits(1..=6).is_some() {
                    mark.join_to(number.next());
                }
                continue;
            }
            text => (is_suffix && text.starts_with(|char| "²³½¼¾⅓⅔⅛".contains(char)), false),
        };
        if joins_left {
            before.join_to(if joins_right { next.next() } else { next });
        }
    }
}

/// The hyphen of "1-2 tablets".
fn is_quantity_range(hyphen: At<'_>) -> bool {
    let (first, last) = (hyphen.back(), hyphen.next());
    let unit = if last.next().joins_digits(&["."]) { last.ahead(3) } else { last.next() };
    hyphen.joins_digits(&["-"])
        && [first, last].iter().all(|number| number.text().len() <= 3)
        && !first.back().is_between_digits(&["-"])
        && unit.gap() < Gap::Wide
        && unit.source_text().starts_with(char::is_lowercase)
        && !unit.is_taken()
}

/// The slash of `1/2`, and not that of a date.
fn is_fraction_bar(slash: At<'_>) -> bool {
    let (numerator, denominator) = (slash.back(), slash.next());
    slash.joins_digits(&["/"])
        && numerator.text().len() == 1
        && denominator.is_among(&["2", "3", "4", "8"])
        && numerator.text() < denominator.text()
}
