//! Reads digits with marks between them: `1,200.00`, `3.480,75`, `1 200`, `1'200`, `12,34,567`.

use super::Standing;
use crate::ground::tokens::{At, Class, Gap, Tokens};

/// No amount has more groups. A longer run is read as a list, a few groups at a time.
const MAX_GROUPS: usize = 12;

/// A number without its sign, and where its digits stand.
#[derive(Clone)]
pub(super) struct Numeral<'a> {
    pub start: At<'a>,
    pub end: At<'a>,
    /// As JSON writes it.
    pub text: String,
    pub standing: Standing,
}

/// Runs of digits, each after the mark that joins it to the one before. A space counts as a mark.
pub(super) struct Groups<'a> {
    groups: Vec<(&'a str, At<'a>)>,
}

/// The decimal mark that a source's own amounts show, if they agree.
pub(super) fn shown_decimal_mark(tokens: &Tokens<'_>) -> Option<&'static str> {
    let is_start = |at: &At<'_>| {
        at.is(Class::Digits) && !at.is_taken() && !at.back().joins_digits(&[",", "."])
    };
    let mut marks = tokens.iter().filter(is_start).filter_map(|at| {
        let groups = Groups::read(at, false);
        let (mark, last) = *groups.groups.last()?;
        let mark = [".", ","].into_iter().find(|&it| it == mark)?;
        let is_plain = groups.groups.len() > 2 || last.text().len() == 2;
        (is_plain && groups.with_decimal(mark).is_some()).then_some(mark)
    });
    marks.next().filter(|&first| marks.all(|mark| mark == first))
}

impl<'a> Groups<'a> {
    pub fn read(start: At<'a>, may_have_spaces: bool) -> Self {
        let mut groups = vec![("", start)];
        let mut end = start.next();
        while groups.len() < MAX_GROUPS {
            let is_spaced = matches!(end.gap(), Gap::Thin | Gap::Space)
                && groups.iter().all(|(mark, _)| mark.trim().is_empty())
                && start.text().len() <= 3;
            if end.joins_digits(&[",", "."])
                || end.joins_digits(&["'"]) && end.next().text().len() == 3
            {
                groups.push((end.text(), end.next()));
                end = end.ahead(2);
            } else if may_have_spaces && is_spaced && end.digits(3..=3).is_some() {
                groups.push((" ", end));
                end = end.next();
            } else {
                break;
            }
        }
        Self { groups }
    }

    pub fn start(&self) -> At<'a> {
        self.groups[0].1
    }

    pub fn end(&self) -> At<'a> {
        self.groups[self.groups.len() - 1].1.next()
    }

    pub fn has_spaces(&self) -> bool {
        self.groups.get(1).is_some_and(|(mark, _)| *mark == " ")
    }

    /// Whether its spaces surely part thousands, and not numbers.
    pub fn is_one_spaced_number(&self) -> bool {
        let is_sign = |&(mark, at): &(&str, At<'_>)| {
            mark == "," && at.text().len() != 3
                || mark == " " && (at.gap() == Gap::Thin || at.text().starts_with('0'))
        };
        self.groups.iter().any(is_sign)
            && self.whole().or(self.with_decimal(",")).or(self.with_decimal(".")).is_some()
    }

    /// As a whole number, if the groups are thousands or lakhs.
    fn whole_of(groups: &[(&str, At<'_>)]) -> Option<String> {
        let digits: String = groups.iter().map(|(_, at)| at.text()).collect();
        if let [(_, first), middle @ .., (mark, last)] = groups {
            let are = |size| middle.iter().all(|(own, at)| own == mark && at.text().len() == size);
            let is_lakh = *mark == "," && first.text().len() <= 2 && are(2);
            let is_led = first.text().len() <= 3 && !first.text().starts_with('0');
            if !is_led || last.text().len() != 3 || !(are(3) || is_lakh) {
                return None;
            }
        }
        let significant = digits.trim_start_matches('0');
        Some(if significant.is_empty() { "0" } else { significant }.into())
    }

    fn whole(&self) -> Option<String> {
        Self::whole_of(&self.groups)
    }

    fn with_decimal(&self, mark: &str) -> Option<String> {
        let ((own, fraction), whole) = self.groups.split_last()?;
        let is_decimal = *own == mark && whole.iter().all(|(other, _)| *other != mark);
        is_decimal.then(|| Some(format!("{}.{}", Self::whole_of(whole)?, fraction.text())))?
    }

    /// Each number that the groups may be. `decimal_mark` is the source's, if that is known, and
    /// `currency` the one beside the digits.
    pub fn numerals(&self, decimal_mark: Option<&str>, currency: Option<&str>) -> Vec<Numeral<'a>> {
        let (start, end) = (self.start(), self.end());
        let numeral = |text, standing| Numeral { start, end, text, standing };
        let mark = self.groups[self.groups.len() - 1].0;
        let decimal = self.with_decimal(mark).filter(|_| matches!(mark, "." | ","));
        let mut numerals = match (self.whole(), decimal) {
            (Some(whole), Some(decimal)) => {
                let is_euro = matches!(currency, Some("€" | "eur" | "euro" | "euros"));
                let is_decimal = decimal_mark.map_or(mark == "." && !is_euro, |it| it == mark);
                let (first, second) = if is_decimal { (decimal, whole) } else { (whole, decimal) };
                let doubt = decimal_mark.is_none().then(|| numeral(second, Standing::Ambiguous));
                [numeral(first, Standing::Stated)].into_iter().chain(doubt).collect()
            }
            (Some(only), None) | (None, Some(only)) => vec![numeral(only, Standing::Stated)],
            (None, None) => return self.listed(Standing::Stated),
        };
        // Commas also part the items of a list: `1,2`, `[100,200]`, or a row of CSV.
        let is_comma = |at: At<'_>| at.text() == "," && at.is_glued() && at.next().is_glued();
        let is_in_list = start.back().text() == "["
            || end.text() == "]"
            || is_comma(start.back())
            || is_comma(end);
        let is_odd = mark == ","
            && self.whole().is_none()
            && decimal_mark != Some(",")
            && self.groups.len() == 2;
        if self.groups.iter().any(|(mark, _)| *mark == ",")
            && currency.is_none()
            && (is_in_list || is_odd)
        {
            numerals.extend(self.listed(Standing::Alternative));
        }
        numerals
    }

    /// The numbers between the commas. Those between the dots of a version are only parts.
    fn listed(&self, standing: Standing) -> Vec<Numeral<'a>> {
        let mut numerals = Vec::new();
        for item in self.groups.chunk_by(|_, (mark, _)| *mark == ".") {
            let mut item = Self { groups: item.to_vec() };
            item.groups[0].0 = "";
            match item.with_decimal(".").or(item.whole()) {
                Some(text) => {
                    numerals.push(Numeral { start: item.start(), end: item.end(), text, standing })
                }
                // The octets of an IP address are no numbers.
                None if item.groups.len() > 3 => {}
                None => numerals.extend(item.groups.iter().filter_map(|&(_, start)| {
                    let text = Self::whole_of(&[("", start)])?;
                    Some(Numeral { start, end: start.next(), text, standing: Standing::Part })
                })),
            }
        }
        numerals
    }
}
