//! Finds the separators that only group the digits of a phone, card or account number.
//!
//! Those of a decimal, a range, a fraction, a version or an IP address carry meaning, and stay.

use super::tokens::{At, Class, Gap, Tokens};

/// With fewer digits, a string is never compared without its separators.
pub(super) const MIN_GROUPED_DIGITS: usize = 5;
/// The digits of a local phone number.
const MIN_PHONE_DIGITS: usize = 7;
const MIN_DOTTED_DIGITS: usize = 9;

/// A run of digits, and the mark before it: `-`, `.`, `/`, or a space for whitespace and brackets.
struct Group<'a> {
    separator: &'a str,
    digits: At<'a>,
}

/// For each token, whether it continues a grouped number: a separator, or the digits after one.
pub(super) fn find_continuations(tokens: &Tokens<'_>) -> Vec<bool> {
    let mut continuations = vec![false; tokens.iter().count()];
    let mut at = tokens.at(0);
    while !at.text().is_empty() {
        if !at.is(Class::Digits) {
            at = at.next();
            continue;
        }
        let first = Group { separator: " ", digits: at };
        let run = Vec::from_iter(std::iter::successors(Some(first), |group| {
            read_next_group(group.digits)
        }));
        at = run[run.len() - 1].digits.next();
        if count_digits(&run) < MIN_PHONE_DIGITS
            && run.iter().any(|group| group.digits.text().len() == 1)
        {
            continue;
        }
        let mut previous_end = None;
        for chunk in run.chunk_by(|_, next| next.separator != " ") {
            if !is_groupable(chunk, previous_end.is_some()) {
                previous_end = None;
                continue;
            }
            let end = chunk[chunk.len() - 1].digits.index + 1;
            continuations[previous_end.unwrap_or(chunk[0].digits.index + 1)..end].fill(true);
            previous_end = Some(end);
        }
    }
    continuations
}

fn read_next_group(digits: At<'_>) -> Option<Group<'_>> {
    let after = digits.next();
    let mark = after.skip(&[")"]);
    let has_mark = mark.is_among(&["-", "/"]) || mark.is_between_digits(&["."]);
    let next = if has_mark { mark.next() } else { mark }.skip(&["("]);
    // In "10 -20" the hyphen may be a sign.
    let is_sign = mark.text() == "-" && !mark.is_glued() && mark.next().is_glued();
    let is_close = after.until(next.next()).all(|at| at.gap() <= Gap::Space);
    let separator = if has_mark && after.index == mark.index { mark.text() } else { " " };
    (next.is(Class::Digits) && is_close && !is_sign).then_some(Group { separator, digits: next })
}

fn count_digits(groups: &[Group<'_>]) -> usize {
    groups.iter().map(|group| group.digits.text().len()).sum()
}

/// Whether the marks within `chunk`, which has no space separator, only group digits.
fn is_groupable(chunk: &[Group<'_>], follows_group: bool) -> bool {
    let (first, last) = (chunk[0].digits, chunk[chunk.len() - 1].digits);
    if first.back().is_between_digits(&[":", ","]) || last.next().is_between_digits(&[":", ","]) {
        return false;
    }
    let count_marks = |mark| chunk.iter().filter(|group| group.separator == mark).count();
    let has_single_digit =
        |groups: &[Group<'_>]| groups.iter().any(|group| group.digits.text().len() == 1);
    let digit_count = count_digits(chunk);
    match chunk.len() {
        1 => true,
        _ if count_marks(".") > 0 => {
            let is_ip_address = count_marks(".") == 3
                && chunk[..4].iter().all(|group| group.digits.text().len() <= 3);
            count_marks(".") > 1
                && digit_count >= MIN_DOTTED_DIGITS
                && !is_ip_address
                && !has_single_digit(&chunk[1..])
        }
        // An area code, as in `030/123456`.
        _ if count_marks("/") > 0 => first.text().starts_with('0') && first.text().len() > 2,
        2 => follows_group || !is_range(first.text(), last.text()),
        // `2026-1-11` is not `2026-11-1`.
        _ => digit_count > MIN_PHONE_DIGITS || !has_single_digit(chunk),
    }
}

fn is_range(first: &str, last: &str) -> bool {
    let (Ok(low), Ok(high)) = (first.parse::<u64>(), last.parse::<u64>()) else { return false };
    let step = if first.len() == last.len() { 10 } else { 100 };
    let is_round = low % step == 0 && high % step == 0;
    let are_years = [low, high].iter().all(|year| (1900..2100).contains(year));
    !first.starts_with('0')
        && (first.len() + last.len() < MIN_PHONE_DIGITS || low < high && (is_round || are_years))
}
