//! The ways in which a date is written. What each one means is settled in `calendar`.

use std::ops::Range;

use jiff::civil::{Date, Weekday};

use super::numeric_dates::{days_before_numbers, run_together, three_numbers, two_numbers};
use super::{Scan, Standing, after_range_mark};
use crate::ground::locale::Order;
use crate::ground::tokens::{At, Class, Gap};

const MAX_TIME_TOKENS: usize = 8;

/// One date in the source.
pub(super) struct Found {
    pub span: Range<usize>,
    /// Each is a day of the calendar. With an order, at most one of them is meant.
    pub readings: Vec<Reading>,
    /// The text can be nothing but a date, unlike `3/4`.
    pub is_sure: bool,
    /// Nothing decides between its orders.
    pub is_ambiguous: bool,
    pub weekday: Option<Weekday>,
    /// It is the first end of a range, and takes its year from the next date.
    pub opens_range: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Reading {
    pub year: Year,
    pub month: i8,
    pub day: i8,
    pub order: Option<Order>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Year {
    Full(i16),
    /// Its last two digits.
    Short(i16),
    /// Reckoned from the `date` fact.
    Implied(i16),
    Unstated,
}

impl Reading {
    pub fn new(year: Year, month: i32, day: i32, order: Option<Order>) -> Option<Self> {
        let (month, day) = (month.try_into().ok()?, day.try_into().ok()?);
        let sample = match year {
            Year::Full(year) | Year::Implied(year) => year,
            Year::Short(year) => 2000 + year,
            Year::Unstated => 2000,
        };
        Date::new(sample, month, day).ok().map(|_| Self { year, month, day, order })
    }
}

impl Found {
    pub fn new(span: Range<usize>, readings: Vec<Reading>, is_sure: bool) -> Self {
        Self { span, readings, is_sure, is_ambiguous: false, weekday: None, opens_range: false }
    }

    pub fn standing(&self) -> Standing {
        match (self.is_ambiguous, self.is_sure) {
            (true, _) => Standing::Ambiguous,
            (_, true) => Standing::Stated,
            _ => Standing::Alternative,
        }
    }
}

/// The dates that start at one place, and the place after them.
pub(super) type Read<'a> = Option<(Vec<Found>, At<'a>)>;

pub(super) fn full_year(at: At<'_>) -> Option<Year> {
    at.digits(4..=4).filter(|year| (1000..3000).contains(year)).map(|it| Year::Full(it as i16))
}

pub(super) fn any_year(at: At<'_>) -> Option<Year> {
    full_year(at).or(at.digits(2..=2).map(|it| Year::Short(it as i16)))
}

pub(super) fn one<'a>(at: At<'a>, end: At<'a>, readings: Vec<Reading>, is_sure: bool) -> Read<'a> {
    (!readings.is_empty()).then(|| (vec![Found::new(at.span_to(end), readings, is_sure)], end))
}

impl<'a> Scan<'a> {
    pub(super) fn dates(&mut self) -> Vec<Found> {
        let mut dates = Vec::new();
        self.each(|scan, at| {
            let weekday = scan.names.weekdays.get(at.text()).map(|name| name.value);
            let start = if weekday.is_some() { at.next().skip(&["."]).skip(&[","]) } else { at };
            let start =
                if weekday.is_some() { start.skip(&["the", "den", "der", "le"]) } else { start };
            let Some((mut found, end)) = scan.written_date(start) else {
                let (found, end) = scan.relative_date(at)?;
                dates.push(found);
                return Some(end);
            };
            found[0].weekday = weekday;
            found.iter_mut().for_each(|date| scan.resolve_century(at, date));
            if let [only] = &mut found[..] {
                // A time may stand between the date and the dash.
                let time = end.skip(&[",", "at"]);
                let after_time = time.until(time.ahead(MAX_TIME_TOKENS)).find(|at| !at.is_taken());
                let mark = after_time.filter(|after| after.index > time.index).unwrap_or(end);
                only.opens_range = after_range_mark(mark).is_some();
                only.is_sure |= weekday.is_some();
            }
            if found[0].is_sure {
                start.take_to(end);
            }
            dates.extend(found);
            Some(end)
        });
        dates
    }

    fn written_date(&self, at: At<'a>) -> Read<'a> {
        three_numbers(at)
            .or_else(|| self.day_first(at))
            .or_else(|| self.month_first(at))
            .or_else(|| self.year_first(at))
            .or_else(|| days_before_numbers(at))
            .or_else(|| self.read_date_with_units(at))
            .or_else(|| run_together(at))
            .or_else(|| two_numbers(at))
    }

    /// `9`, `9th`, `9.` or `ninth`, and whether it is an ordinal.
    pub(super) fn day(&self, at: At<'a>) -> Option<(i32, At<'a>, bool)> {
        if let Some(spoken) = self.spoken.get(&at.index).filter(|it| it.is_ordinal) {
            return Some((spoken.value as i32, at.ahead(spoken.tokens), true));
        }
        let (day, after) = (at.digits(1..=2)?, at.next());
        let ordinal = after.glued(&["st", "nd", "rd", "th", "er", "e", "o", "°"]);
        let is_within = at.back().joins_digits(&[".", ",", ":"]) || after.joins_digits(&[".", ":"]);
        (!is_within).then_some((day, ordinal.unwrap_or(after), ordinal.is_some()))
    }

    /// A month's name, the place after it, and whether it may be just a word.
    fn month(&self, at: At<'a>) -> Option<(i32, At<'a>, bool)> {
        let name = self.names.months.get(at.text()).filter(|_| at.is(Class::Word))?;
        let is_verb = at.text() == "may" && !at.is_capitalised();
        Some((name.value.into(), at.next(), name.is_doubtful || is_verb))
    }

    /// The days of "3-5" or of "3, 4 and 5", each with its start, and the place after the last.
    fn more_days(&self, first: (i32, At<'a>), after: At<'a>) -> (Vec<(i32, At<'a>)>, At<'a>) {
        let (mut days, mut end) = (vec![first], after);
        loop {
            let mark = end.skip(&["."]);
            let closing = after_range_mark(mark).map(|it| it.skip(&["the"]));
            let start = closing.or(mark.after(&[","]));
            let next = start.and_then(|start| Some((self.day(start)?, start)));
            let Some(((day, next, _), start)) =
                next.filter(|((day, ..), _)| (days[days.len() - 1].0 + 1..=31).contains(day))
            else {
                return (vec![first], after);
            };
            days.push((day, start));
            end = next;
            if closing.is_some() {
                return (days, end);
            }
        }
    }

    /// `9 March 2041`, `05-JAN-17`, `the ninth of March`, `3-5 March 2027`.
    fn day_first(&self, at: At<'a>) -> Read<'a> {
        let (first, after, is_ordinal) = self.day(at)?;
        let (days, after) = self.more_days((first, at), after);
        let name = after
            .skip(&[".", "-", "/"])
            .after_any(&["day of", "of", "de"])
            .unwrap_or(after.skip(&[".", "-", "/"]));
        let (month, after, is_doubtful) = self.month(name)?;
        // In "Table 12, March 5" the day comes after the month.
        let is_claimed = self
            .month_first(name)
            .is_some_and(|(found, _)| matches!(found[0].readings[0].year, Year::Full(_)));
        if is_claimed {
            return None;
        }
        let (year, end, is_sure) = match year_after(after) {
            // The 12 of "28 December - 12 January" is a day.
            (Year::Short(_), end, _) if self.month(end).is_some() => (Year::Unstated, after, true),
            year => year,
        };
        let is_wrapped = name.gap() == Gap::Line && year == Year::Unstated;
        let is_word = is_doubtful && year == Year::Unstated && !is_ordinal;
        let mut found = ranged(&days, month, year, end, !is_word && !is_wrapped)?;
        if !is_sure {
            found = [
                ranged(&days, month, Year::Unstated, after, !is_doubtful)?,
                ranged(&days, month, year, end, false)?,
            ]
            .into_iter()
            .flatten()
            .collect();
            return Some((found, after));
        }
        Some((found, end))
    }

    /// `March 9th, 2041`, `Mar-09-2041`, `March 3-5, 2027`.
    fn month_first(&self, at: At<'a>) -> Read<'a> {
        let (month, after, is_doubtful) = self.month(at)?;
        let start = after.skip(&[".", "-", "/"]).skip(&["the"]);
        let (first, after, is_ordinal) = self.day(start)?;
        let (days, after) = match self.more_days((first, at), after) {
            // The last number is the year of `Mar-09-41`, or the day of "March 3 - 5 April".
            (_, end) if at.next().text() == "-" || self.month(end).is_some() => {
                (vec![(first, at)], after)
            }
            more => more,
        };
        let (year, end) = match year_after(after) {
            (year, end, true) => (year, end),
            _ => (Year::Unstated, after),
        };
        let is_sure =
            year != Year::Unstated || is_ordinal || !(is_doubtful || start.gap() == Gap::Line);
        Some((ranged(&days, month, year, end, is_sure)?, end))
    }

    /// `2026年3月1日` or `三月一日`, with or without its year.
    fn read_date_with_units(&self, at: At<'a>) -> Read<'a> {
        let read = |at, digits, units: &[&str]| {
            let (count, unit) = self.count(at, digits)?;
            Some((count, unit.after(units)?))
        };
        let stated = read(at, 4, &["年", "년"]).filter(|(year, _)| (1000..3000).contains(year));
        let (year, start) =
            stated.map_or((Year::Unstated, at), |(year, end)| (Year::Full(year as i16), end));
        let (month, after) = read(start, 2, &["月", "월"])?;
        let (day, end) = read(after, 2, &["日", "号", "號", "일"])?;
        one(at, end, vec![Reading::new(year, month, day, None)?], true)
    }

    /// `2017-Jan-05`, `2027. március 3.`
    fn year_first(&self, at: At<'a>) -> Read<'a> {
        let year = full_year(at)?;
        let name = at.next().skip(&[".", "-", "/"]);
        let (month, after, _) = self.month(name).filter(|_| name.gap() < Gap::Line)?;
        let (day, end, _) = self.day(after.skip(&[".", "-", "/"]))?;
        let has_own_year = matches!(year_after(end), (Year::Full(_), ..));
        let reading = Reading::new(year, month, day, None).filter(|_| !has_own_year)?;
        one(at, end, vec![reading], true)
    }
}

/// One date for each day, all of which end at `end`.
pub(super) fn ranged(
    days: &[(i32, At<'_>)],
    month: i32,
    year: Year,
    end: At<'_>,
    is_sure: bool,
) -> Option<Vec<Found>> {
    let date = |&(day, start): &(i32, At<'_>)| {
        Some(Found::new(start.span_to(end), vec![Reading::new(year, month, day, None)?], is_sure))
    };
    days.iter().map(date).collect()
}

/// The year after a day and a month, where the date ends, and whether that is sure: the 12 of
/// "5 March 12 guests" may be no year.
fn year_after(at: At<'_>) -> (Year, At<'_>, bool) {
    let start = at.skip(&[".", "-", "/"]).skip(&[","]).skip(&["de", "del", "of", "'"]);
    let end = start.next();
    let is_amount = end.joins_digits(&[".", ",", "/"]) || end.is_among(&["%"]);
    let is_sentence_end = at.text() == "." && start.gap() == Gap::Line;
    match any_year(start).filter(|_| !is_amount) {
        Some(year @ Year::Full(1900..2200)) => (year, end, true),
        Some(year @ Year::Full(_)) if start.gap() < Gap::Line => (year, end, true),
        Some(year @ Year::Short(_)) if !is_sentence_end => {
            let is_counted = !end.is(Class::Mark) && end.gap() < Gap::Line && !end.is_taken();
            let is_apart = start.gap() == Gap::Line || start.index > at.index || is_counted;
            (year, end, start.is_glued() || !is_apart)
        }
        _ => (Year::Unstated, at, true),
    }
}
