//! Settles what the dates of a source mean.
//!
//! The order of day and month comes from the locale, else from the source's other dates. No year is
//! made up: each is written in the source or reckoned from the `date` fact.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use jiff::civil::Date;

use super::dates::{Found, Reading, Year};
use super::moments::nearest;
use super::{MentionKind, Scan, Standing};
use crate::ground::locale::Order;
use crate::ground::tokens::{At, Class};

/// Without a `date` fact, two digits are read as if it were this year.
pub(super) const DEFAULT_YEAR: i16 = 2026;
/// How far ahead a two-digit year may lie: by default, and after a word such as "expires".
const MAX_YEARS_AHEAD: i16 = 25;
const MAX_EXPIRY_YEARS_AHEAD: i16 = 70;
/// Without a `date` fact, how far past `DEFAULT_YEAR` a year of birth may lie.
const MAX_BIRTH_YEARS_AHEAD: i16 = 4;
/// The most tokens between a label and its date, and the most bytes between the ends of a range.
const MAX_LABEL_DISTANCE: usize = 6;
const MAX_RANGE_GAP: usize = 28;
#[rustfmt::skip]
const BIRTH_LABELS: [&str; 13] = [
    "dob", "d . o . b", "born", "birth", "birthday", "birthdate", "geb", "geboren", "geburtsdatum",
    "naissance", "nacimiento", "nascita", "nascimento",
];
const EXPIRY_LABELS: [&str; 7] =
    ["exp", "expires", "expiry", "expiration", "until", "matures", "maturity"];

/// The dates that one span of the source may mean, likeliest first.
pub(super) struct Day {
    pub span: Range<usize>,
    pub dates: Vec<(Date, Standing)>,
    pub is_sure: bool,
}

impl Scan<'_> {
    pub(super) fn calendar(&mut self, mut found: Vec<Found>) -> Vec<Day> {
        self.settle_orders(&mut found);
        // The years that are stated, by place. Those of dates come first, then those that stand alone.
        let own = |it: &Found| self.years(it.readings.first()?.year).first().copied();
        let written = found.iter().filter(|it| it.is_sure);
        let written = written
            .filter(|it| !matches!(it.readings[..], [Reading { year: Year::Implied(_), .. }, ..]));
        let mut stated: Vec<_> = written.filter_map(|it| Some((it.span.start, own(it)?))).collect();
        if stated.is_empty() {
            let alone = self.mentions.iter().filter(|it| it.kind == MentionKind::Year);
            stated.extend(alone.filter_map(|it| Some((it.span.start, it.text.parse().ok()?))));
            stated.retain(|(_, year)| (1900..2100).contains(year));
            stated.sort_unstable();
        }

        let source = self.tokens.source;
        // The text between two dates, if they are the ends of a range or the items of a list.
        let find_link = |first: &Found, last: &Found| {
            let link = source.get(first.span.end..last.span.start)?;
            (first.opens_range && link.len() < MAX_RANGE_GAP).then_some(link)
        };
        let mut days = Vec::<Day>::new();
        for (index, date) in found.iter().enumerate() {
            let closing = found
                .get(index + 1)
                .and_then(|next| Some((next.readings.first()?, find_link(date, next)?)));
            let opening = index.checked_sub(1).and_then(|previous| {
                let day =
                    days.last().filter(|day| day.is_sure && day.span == found[previous].span)?;
                Some((day, find_link(&found[previous], date)?))
            });
            let nearest =
                nearest(&stated, date.span.start, |it| it.0).next().map(|at| stated[at].1);
            let mut dates = Vec::new();
            for (rank, reading) in date.readings.iter().enumerate() {
                let range_years = self.infer_range_years(reading, opening, closing);
                let is_yearless = reading.year == Year::Unstated && range_years.is_none();
                let years = match reading.year {
                    Year::Unstated => {
                        range_years.unwrap_or_else(|| self.unstated_years(date, reading, nearest))
                    }
                    year => self.years(year),
                };
                let valid = years
                    .into_iter()
                    .filter(|&year| year >= 0)
                    .filter_map(|it| Date::new(it, reading.month, reading.day).ok());
                for (choice, day) in valid.enumerate() {
                    let is_first = choice == 0 && (rank == 0 || reading.order.is_some());
                    let least = if is_first { Standing::Stated } else { Standing::Alternative };
                    dates.push((day, date.standing().max(least)));
                }
                if is_yearless {
                    let text = format!("{:02}-{:02}", reading.month, reading.day);
                    self.add(date.span.clone(), MentionKind::MonthDay, text, date.standing());
                }
            }
            self.add_date(date, &dates);
            days.extend((!dates.is_empty()).then(|| Day {
                span: date.span.clone(),
                dates,
                is_sure: date.is_sure,
            }));
        }
        days
    }

    /// Leaves each date one order, or marks it as ambiguous.
    fn settle_orders(&self, found: &mut [Found]) {
        let preferred = self.locale().and_then(|locale| locale.order);
        for date in found.iter_mut().filter(|it| it.readings.iter().any(|it| it.order.is_some())) {
            // Two digits of a year come first only where that is the custom, or nothing else fits.
            let fits = |order| date.readings.iter().any(|it| it.order == Some(order));
            match preferred.filter(|&order| fits(order)) {
                Some(order) => date.readings.retain(|it| it.order == Some(order)),
                None if date.readings.len() > 1 => {
                    date.readings.retain(|it| it.order != Some(Order::Ymd))
                }
                None => {}
            }
        }
        let meaning = |it: &Reading| (self.years(it.year).first().copied(), it.month, it.day);
        let sure = found.iter().filter(|it| it.is_sure);
        let sure: Vec<_> = sure
            .filter_map(|it| if let [only] = it.readings[..] { Some(only) } else { None })
            .collect();
        let mut orders = sure.iter().filter_map(|it| it.order).filter(|&it| it != Order::Ymd);
        let shown = orders.next().filter(|&first| orders.all(|it| it == first));
        let repeated: HashSet<_> = sure.iter().map(meaning).collect();
        for date in found {
            let [first @ Reading { order: Some(_), .. }, second] = date.readings[..] else {
                continue;
            };
            let kept =
                match (repeated.contains(&meaning(&first)), repeated.contains(&meaning(&second))) {
                    _ if first.month == first.day => Some(first),
                    _ if shown.is_some() => {
                        [first, second].into_iter().find(|it| it.order == shown)
                    }
                    (true, false) => Some(first),
                    (false, true) => Some(second),
                    _ => None,
                };
            match kept {
                Some(kept) => date.readings = vec![kept],
                None => date.is_ambiguous = true,
            }
        }
    }

    /// The years that a written one may be, likeliest first.
    pub(super) fn years(&self, year: Year) -> Vec<i16> {
        let now = self.facts.today.map_or(DEFAULT_YEAR, Date::year);
        match year {
            Year::Full(year) | Year::Implied(year) => vec![year],
            Year::Short(digits) => vec![expand_year(digits, now + MAX_YEARS_AHEAD)],
            Year::Unstated => Vec::new(),
        }
    }

    /// Gives a two-digit year its century, if a label before `at` says that it is past or future.
    pub(super) fn resolve_century(&self, at: At<'_>, date: &mut Found) {
        let earlier = std::iter::successors(Some(at.back()), |token| Some(token.back()));
        let mut labels =
            earlier.take(MAX_LABEL_DISTANCE + 1).take_while(|token| !token.is(Class::Digits));
        let Some(label) = labels.find(|token| {
            token.after_any(&BIRTH_LABELS).is_some() || token.is_among(&EXPIRY_LABELS)
        }) else {
            return;
        };
        for reading in &mut date.readings {
            let Year::Short(digits) = reading.year else { continue };
            let max_year = match self.facts.today {
                today if label.is_among(&EXPIRY_LABELS) => {
                    today.map_or(DEFAULT_YEAR, Date::year) + MAX_EXPIRY_YEARS_AHEAD
                }
                Some(today) => {
                    today.year()
                        - i16::from((reading.month, reading.day) > (today.month(), today.day()))
                }
                None => DEFAULT_YEAR + MAX_BIRTH_YEARS_AHEAD,
            };
            reading.year = Year::Full(expand_year(digits, max_year));
        }
    }

    /// The years of a date without one, from the other end of its range. Each end comes with the
    /// text that links it to this date.
    fn infer_range_years(
        &self,
        reading: &Reading,
        opening: Option<(&Day, &str)>,
        closing: Option<(&Reading, &str)>,
    ) -> Option<Vec<i16>> {
        let day = (reading.month, reading.day);
        // The items of a list need not be in order.
        let crosses_new_year = |first: (i8, i8), last: (i8, i8), link: &str| {
            let is_list = link.split_whitespace().any(|word| matches!(word, "and" | "or" | "&"));
            i16::from(first > last && (!is_list || first.0 - last.0 > 6))
        };
        if let Some((last, link)) = closing
            && let Some(&year) = self.years(last.year).first()
        {
            return Some(vec![year - crosses_new_year(day, (last.month, last.day), link)]);
        }
        let (first, link) = opening?;
        let mut years = Vec::from_iter(first.dates.iter().map(|(date, _)| {
            date.year() + crosses_new_year((date.month(), date.day()), day, link)
        }));
        years.dedup();
        Some(years)
    }

    fn unstated_years(&self, date: &Found, reading: &Reading, nearest: Option<i16>) -> Vec<i16> {
        let day = (reading.month, reading.day);
        let mut years = Vec::new();
        if let Some(today) = self.facts.today {
            let (year, has_passed) = (today.year(), day < (today.month(), today.day()));
            let is_far = (reading.month - today.month()).abs() > 6;
            years = match (has_passed, is_far) {
                (true, true) => vec![year + 1, year],
                (true, false) => vec![year, year + 1],
                (false, true) => vec![year, year - 1],
                (false, false) => vec![year],
            };
        }
        years.extend(nearest.filter(|year| !years.contains(year)));
        let fits = |&year: &i16| {
            Date::new(year, day.0, day.1).is_ok_and(|it| Some(it.weekday()) == date.weekday)
        };
        years.sort_by_key(|year| !fits(year));
        years
    }

    fn add_date(&mut self, found: &Found, dates: &[(Date, Standing)]) {
        let span = || found.span.clone();
        let mut parts = BTreeSet::new();
        let mut years = BTreeSet::new();
        for &(date, standing) in dates {
            self.add(span(), MentionKind::Date, date, standing);
            years.insert(date.year());
        }
        let is_written = |it: &&Reading| !matches!(it.year, Year::Implied(_));
        // What may be no date keeps its numbers anyway.
        for reading in found.readings.iter().filter(is_written).filter(|_| found.is_sure) {
            parts.extend([reading.month, reading.day].map(i16::from));
        }
        let has_year =
            found.readings.iter().any(|it| matches!(it.year, Year::Full(_) | Year::Short(_)));
        let is_stated = has_year && found.is_sure;
        for year in years {
            self.add(
                span(),
                MentionKind::Year,
                year,
                if is_stated { Standing::Stated } else { Standing::Alternative },
            );
            parts.extend(is_stated.then_some(year));
        }
        parts.into_iter().for_each(|part| self.add_part(span(), part));
    }
}

/// The last year up to `max_year` that ends in `digits`.
fn expand_year(digits: i16, max_year: i16) -> i16 {
    max_year - (max_year - digits).rem_euclid(100)
}
