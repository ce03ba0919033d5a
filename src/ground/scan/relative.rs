//! Dates that are reckoned from the `date` fact: "tomorrow", "next Friday", "in two weeks".

use jiff::Span;
use jiff::civil::{Date, Weekday};

use super::dates::{Found, Reading, Year};
use super::{MentionKind, Scan, Standing};
use crate::ground::tokens::{At, Class, Gap};

/// Days from today. A longer phrase comes before one that it starts with.
const DAYS: [(i64, &[&str]); 6] = [
    (3, &["大 后 天", "大 後 天"]),
    (
        2,
        &[
            "day after tomorrow",
            "übermorgen",
            "après - demain",
            "pasado mañana",
            "dopodomani",
            "overmorgen",
            "后 天",
            "後 天",
            "明 後 日",
            "모 레",
        ],
    ),
    (
        -2,
        &[
            "day before yesterday",
            "vorgestern",
            "avant - hier",
            "anteayer",
            "eergisteren",
            "前 天",
            "一 昨 日",
        ],
    ),
    (
        1,
        &[
            "tomorrow", "tmrw", "morgen", "demain", "mañana", "domani", "amanhã", "明 天", "明 日",
            "明 早", "明 晚", "내 일",
        ],
    ),
    (
        -1,
        &[
            "yesterday",
            "last night",
            "gestern",
            "ayer",
            "ieri",
            "ontem",
            "gisteren",
            "昨 天",
            "昨 日",
            "어 제",
        ],
    ),
    (
        0,
        &[
            "today",
            "tonight",
            "this morning",
            "this afternoon",
            "this evening",
            "heute",
            "aujourd ' hui",
            "hoy",
            "oggi",
            "hoje",
            "vandaag",
            "今 天",
            "今 日",
            "今 晚",
            "오 늘",
        ],
    ),
];
const NEXT: [&str; 12] = [
    "next",
    "following",
    "nächsten",
    "nächster",
    "prochain",
    "próximo",
    "próxima",
    "prossimo",
    "prossima",
    "volgende",
    "coming",
    "kommenden",
];
const LAST: [&str; 9] =
    ["last", "past", "previous", "letzten", "dernier", "pasado", "scorso", "passado", "vorige"];

/// The dates that a phrase may mean, likeliest first; the place after it; and whether it is surely
/// about one day.
type Meant<'a> = Option<(Vec<Date>, At<'a>, bool)>;

fn unit(at: At<'_>, count: i32) -> Option<Span> {
    let span = Span::new();
    let span = match at.text().trim_end_matches('s') {
        "day" => span.try_days(count),
        "week" => span.try_weeks(count),
        "fortnight" => span.try_weeks(2 * count),
        "month" => span.try_months(count),
        "year" => span.try_years(count),
        _ => return None,
    };
    span.ok()
}

/// Whether the abbreviation `name` is a weekday here, and not a word as in "I sat in the sun".
fn is_weekday_abbreviation(name: At<'_>) -> bool {
    let (before, next) = (name.back(), name.next().skip(&[".", ","]));
    let has_preposition =
        before.is_among(&["on", "by", "until", "till", "every", "this", "next", "last"]);
    let precedes_time = next.gap() < Gap::Line
        && (next.is_taken()
            || next.text() == "at" && next.next().is(Class::Digits)
            || next.is_among(&["morning", "afternoon", "evening", "night"]));
    let is_title_case = name.is_capitalised() && !name.is_upper_case();
    let ends_phrase = !name.next().is(Class::Word) || name.next().gap() == Gap::Line;
    let starts_name = !ends_phrase && name.next().is_capitalised() && !name.next().is_upper_case();
    // "We sat at 3 tables".
    let is_noun_or_verb =
        before.is_among(&["the", "a", "my", "i", "we", "he", "she", "they", "you", "were"]);
    name.is_among(&["tue", "thu", "fri"])
        || !is_noun_or_verb
            && !starts_name
            && (has_preposition || precedes_time || is_title_case && ends_phrase)
}

fn after_days(date: Date, days: i64) -> Option<Date> {
    date.checked_add(Span::new().days(days)).ok()
}

impl<'a> Scan<'a> {
    pub(super) fn relative_date(&mut self, at: At<'a>) -> Option<(Found, At<'a>)> {
        let today = self.facts.today?;
        let (mut dates, end, is_sure) = (self.named_day(at, today))
            .or_else(|| self.read_nth_weekday(at, today))
            .or_else(|| self.weekday(at, today))
            .or_else(|| self.counted(at, today))
            .or_else(|| self.day_of_month(at, today))
            .or_else(|| self.period(at, today))?;
        dates.dedup();
        let reading = |date: Date| Reading {
            year: Year::Implied(date.year()),
            month: date.month(),
            day: date.day(),
            order: None,
        };
        Some((Found::new(at.span_to(end), dates.into_iter().map(reading).collect(), is_sure), end))
    }

    fn named_day(&self, at: At<'a>, today: Date) -> Meant<'a> {
        let (days, end) = DAYS
            .iter()
            .find_map(|(days, phrases)| Some((*days, at.after_any(phrases)?)))
            // German has it for "here".
            .or_else(|| {
                at.after(&["hier"])
                    .filter(|_| self.locale().is_some_and(|it| it.language == "fr"))
                    .map(|end| (-1, end))
            })?;
        let is_morning = at.back().is_among(&["guten", "heute", "am", "la", "esta"]) && days == 1;
        (!is_morning).then_some((vec![after_days(today, days)?], end, true))
    }

    /// "The first Monday of February", "the last Friday of next month".
    fn read_nth_weekday(&self, at: At<'a>, today: Date) -> Meant<'a> {
        let ordinal =
            self.day(at).filter(|&(.., is_ordinal)| is_ordinal).map(|(nth, name, _)| (nth, name));
        let (nth, name) = ordinal.or(at.after(&["last"]).map(|name| (-1, name)))?;
        let weekday = self.names.weekdays.get(name.text())?.value;
        let period = name.next().after(&["of", "in"])?;
        let find_date =
            |month: Date| month.nth_weekday_of_month(nth.try_into().ok()?, weekday).ok();
        if let Some(end) = period.after_any(&["next month", "this month", "the month"]) {
            let month = today.checked_add(Span::new().months(i32::from(period.text() == "next")));
            return Some((vec![find_date(month.ok()?)?], end, true));
        }
        let month = self.names.months.get(period.text())?.value;
        let find_in_year = |year| find_date(Date::new(year, month, 1).ok()?);
        if let Some(year) = period.next().digits(4..=4) {
            return Some((vec![find_in_year(year as i16)?], period.ahead(2), true));
        }
        let this_year = find_in_year(today.year())?;
        let next_year = find_in_year(today.year() + 1).filter(|_| this_year < today);
        Some((next_year.into_iter().chain([this_year]).collect(), period.next(), true))
    }

    /// People differ on which Friday is "next Friday", so it has both meanings.
    fn weekday(&self, at: At<'a>, today: Date) -> Meant<'a> {
        let name = at.after(&NEXT).or(at.after(&LAST)).or(at.after(&["this"])).unwrap_or(at);
        let (weekdays, is_sure) = match self.names.weekdays.get(name.text()) {
            _ if name.text() == "weekend" => (vec![Weekday::Saturday, Weekday::Sunday], false),
            Some(known) if !known.is_doubtful || is_weekday_abbreviation(name) => {
                (vec![known.value], true)
            }
            _ => return None,
        };
        // "Next Friday, 6 March" is that date.
        if self
            .day(name.next().skip(&[","]).skip(&["the"]))
            .is_some_and(|(_, after, _)| self.names.months.contains_key(after.skip(&["of"]).text()))
        {
            return None;
        }
        let after = name.next();
        if let Some(end) = after.after_phrase("after next") {
            let coming = today.nth_weekday(1, weekdays[0]).ok()?;
            return Some((vec![after_days(coming, 7)?], end, is_sure));
        }
        let has_week = after.next().text() == "week";
        let trails =
            has_week || after.is_among(&["prochain", "dernier", "pasado", "prossimo", "scorso"]);
        let (which, end) =
            if trails { (after, after.ahead(1 + usize::from(has_week))) } else { (at, after) };
        let mut dates = Vec::new();
        for weekday in weekdays {
            let ahead = i64::from(today.weekday().until(weekday));
            let in_week = i64::from(
                weekday.to_monday_zero_offset() - today.weekday().to_monday_zero_offset(),
            );
            let (coming, past) = (if ahead == 0 { 7 } else { ahead }, ahead - 7);
            let days = match (which.is_among(&NEXT), which.is_among(&LAST)) {
                (true, _) if has_week => vec![in_week + 7],
                (true, _) => vec![coming, in_week + 7],
                (_, true) if has_week => vec![in_week - 7, past],
                (_, true) => vec![past, in_week - 7],
                _ if which.text() == "this" => vec![ahead, in_week],
                _ => vec![ahead, coming, past],
            };
            dates.extend(days.into_iter().filter_map(|days| after_days(today, days)));
        }
        Some((dates, end, is_sure))
    }

    /// "In three days", "two weeks ago", "a week from tomorrow", "two days before Friday".
    fn counted(&self, at: At<'a>, today: Date) -> Meant<'a> {
        let start = at.skip(&["in", "within"]);
        let (count, name) = self.count(start, 3).or(start.after(&["a"]).map(|name| (1, name)))?;
        let (span, after) = (unit(name, count)?, name.next());
        let base =
            after.after(&["from", "after", "before"]).and_then(|base| match base.after(&["now"]) {
                Some(end) => Some((today, end)),
                None => self
                    .named_day(base, today)
                    .or_else(|| self.weekday(base, today))
                    .and_then(|(dates, end, _)| Some((*dates.first()?, end))),
            });
        let (date, end) = match base {
            Some((base, end)) if after.text() == "before" => (base.checked_sub(span), end),
            Some((base, end)) => (base.checked_add(span), end),
            None if after.text() == "ago" => (today.checked_sub(span), after.next()),
            None if start.index > at.index => (today.checked_add(span), after),
            None => return None,
        };
        Some((vec![date.ok()?], end, true))
    }

    /// "The 15th" of this month, or of the next if it has passed.
    fn day_of_month(&self, at: At<'a>, today: Date) -> Meant<'a> {
        let start = at.after(&["the"]).filter(|it| it.digits(1..=2).is_some())?;
        let (day, after, _) = self.day(start).filter(|&(.., is_ordinal)| is_ordinal)?;
        let is_dated = |at: At<'a>| self.names.months.contains_key(at.skip(&["of"]).text());
        let closing = super::after_range_mark(after).and_then(|it| self.day(it.skip(&["the"])));
        if is_dated(after) || closing.is_some_and(|(_, after, _)| is_dated(after)) {
            return None;
        }
        let (months, end) = match after.skip(&["of"]).after_phrase("next month") {
            Some(end) => (1..=1, end),
            None => (0..=i32::from(day < today.day().into()), after),
        };
        let date = |months| {
            let month = today.checked_add(Span::new().months(months)).ok()?;
            Date::new(month.year(), month.month(), day as i8).ok()
        };
        Some((months.rev().filter_map(date).collect(), end, false))
    }

    /// "Next week", "the end of the month", and "last year" as a year.
    fn period(&mut self, at: At<'a>, today: Date) -> Meant<'a> {
        let which = at.after_phrase("end of").unwrap_or(at);
        let count = i32::from(which.text() == "next") - i32::from(which.text() == "last");
        let name = which.skip(&["next", "last", "this", "the"]);
        let (date, end) = (today.checked_add(unit(name, count)?).ok()?, name.next());
        match name.text() {
            "month" if which.index > at.index => Some((vec![date.last_of_month()], end, true)),
            "year" if which.index > at.index => Some((vec![date.last_of_year()], end, true)),
            "year" if count != 0 => {
                self.add(at.span_to(end), MentionKind::Year, date.year(), Standing::Stated);
                self.add_part(at.span_to(end), date.year());
                None
            }
            "week" | "month" if count != 0 => Some((vec![date], end, false)),
            _ => None,
        }
    }
}
