//! Times of day. `moments` gives them their dates and offsets.

use std::ops::Range;

use super::zones::Zone;
use super::{MentionKind, Scan, Standing, after_range_mark};
use crate::ground::tokens::{At, Class, Gap};

/// One time in the source.
pub(super) struct Time {
    pub span: Range<usize>,
    /// Each clock time that it may mean, without an offset.
    pub readings: Vec<(String, Standing)>,
    /// The zone that the source names for it.
    pub zone: Option<Zone>,
}

/// Words that precede a time in Chinese, Japanese and Korean, with the first hour of their period.
const DAY_PERIODS: [(i32, &[&str]); 4] = [
    (
        0,
        &[
            "上 午", "早 上", "早 晨", "清 晨", "凌 晨", "明 早", "午 前", "朝", "오 전", "아 침",
            "새 벽",
        ],
    ),
    (10, &["中 午", "昼"]),
    (12, &["下 午", "傍 晚", "午 後", "夕 方", "오 후", "저 녁"]),
    (17, &["晚 上", "今 晚", "明 晚", "夜 里", "深 夜", "夜", "밤"]),
];

#[derive(Clone, Copy, Default)]
struct Clock<'a> {
    hour: i32,
    minute: i32,
    second: Option<i32>,
    fraction: &'a str,
    /// It is written as only a time is.
    is_sure: bool,
    /// Minutes to add, as in "quarter to".
    shift: i32,
}

/// The hours of the day that a clock may mean.
type Hours = Vec<(i32, Standing)>;

/// The one hour of the 12 from `first_hour` on that a 12-hour clock shows as `hour`.
fn resolve_hour(hour: i32, first_hour: i32) -> i32 {
    if hour > 12 { hour } else { first_hour + (hour - first_hour).rem_euclid(12) }
}

/// The first hour of the period of the day that is named before `at`, and the start of that name.
fn find_day_period(at: At<'_>) -> Option<(i32, At<'_>)> {
    [at.back().back(), at.back()].into_iter().find_map(|start| {
        let ends_here = |phrases| start.after_any(phrases).is_some_and(|end| end.index == at.index);
        DAY_PERIODS.iter().find(|(_, phrases)| ends_here(phrases)).map(|&(hour, _)| (hour, start))
    })
}

impl<'a> Scan<'a> {
    pub(super) fn times(&mut self) -> Vec<Time> {
        let mut times = Vec::<Time>::new();
        // Where the second end of a range would start, after the last time.
        let mut range_end_index = None;
        self.each(|scan, at| {
            let (clock, after) = scan.clock(at)?;
            let (mut hours, end, is_sure) = scan.hours(at, clock, after)?;
            let period = find_day_period(at).filter(|_| is_sure);
            let start = period.map_or(at, |(_, start)| start);
            let is_range_end = range_end_index == Some(start.index);
            if let Some((first_hour, _)) = period {
                hours = vec![(resolve_hour(clock.hour, first_hour), Standing::Stated)];
            }
            let suffix = scan.read_time_suffix(end, clock.second.is_some());
            let end = suffix.as_ref().map_or(end, |(_, end)| *end);
            let zone = suffix.map(|(zone, _)| zone).or_else(|| scan.read_time_prefix(start));
            let span = start.span_to(end);
            let mut readings = Vec::new();
            for (hour, standing) in hours {
                let minutes = (hour * 60 + clock.minute + clock.shift).rem_euclid(24 * 60);
                let (hour, minute, second) =
                    (minutes / 60, minutes % 60, clock.second.unwrap_or(0));
                let dot = if clock.fraction.is_empty() { "" } else { "." };
                if standing == Standing::Stated {
                    // "1:30" may be a duration or a score, too.
                    let mut parts = vec![clock.hour, hour, minute];
                    parts.dedup();
                    parts.into_iter().for_each(|part| scan.add_part(span.clone(), part));
                }
                let text = format!("{hour:02}:{minute:02}:{second:02}{dot}{}", clock.fraction);
                readings.push((text, standing));
            }
            if at.next().text() == "h" && clock.minute > 0 {
                let text = format!("PT{}H{}M", clock.hour, clock.minute);
                scan.add(span.clone(), MentionKind::Duration, text, Standing::Alternative);
            }
            // Both ends of "7-9 pm EST" have the zone.
            let range_start = times.last_mut().filter(|_| is_range_end);
            let zone = match range_start {
                Some(first) => {
                    first.zone = first.zone.take().or_else(|| zone.clone());
                    zone.or_else(|| first.zone.clone())
                }
                None => zone,
            };
            times.push(Time { span, readings, zone });
            range_end_index = after_range_mark(end).map(|next| next.index);
            is_sure.then(|| at.take_to(end)).map(|()| end)
        });
        times
    }

    /// `0930 hrs`, `1430Z` or `at 0930`.
    fn read_military_clock(at: At<'a>) -> Option<(Clock<'a>, At<'a>)> {
        let digits = at.digits(4..=4).filter(|digits| digits / 100 < 24 && digits % 100 < 60)?;
        let is_announced = at.back().is_among(&["at", "by", "until", "till"]);
        let is_padded = at.text().starts_with('0');
        let end = match at.next().after(&["hrs", "hours", "hr", "h"]) {
            Some(end) if is_padded || is_announced || at.next().text() == "hrs" => end,
            None if at.next().is_among(&["z", "utc", "gmt"])
                && (is_announced || at.next().is_glued()) =>
            {
                at.next()
            }
            None if is_padded
                && is_announced
                && !at.next().next().is(Class::Digits)
                && !at.next().is(Class::Digits) =>
            {
                at.next()
            }
            _ => return None,
        };
        let (hour, minute) = (digits / 100, digits % 100);
        Some((Clock { hour, minute, second: Some(0), is_sure: true, ..Clock::default() }, end))
    }

    /// `3点`, `3点半`, `三点一刻` or `15時30分`. `unit` is the token after the hour.
    fn read_cjk_clock(&self, hour: i32, unit: At<'a>) -> Option<(Clock<'a>, At<'a>)> {
        let after = unit.after(&["時", "时", "点", "點", "시"])?;
        if after.is_among(&["間", "间", "간"]) {
            return None;
        }
        let (minute, end) = match self.count(after, 2) {
            _ if after.is_among(&["半", "반"]) => (30, after.next()),
            Some((quarters @ 1..4, end)) if end.text() == "刻" => (quarters * 15, end.next()),
            Some((minute @ ..60, end)) if end.is_among(&["分", "분"]) => (minute, end.next()),
            Some((minute @ 10..60, end)) if after.is_glued() => (minute, end),
            // The decimal point of 三点五.
            Some(_) if after.is_glued() => return None,
            _ => (0, after),
        };
        Some((Clock { hour, minute, is_sure: true, ..Clock::default() }, end))
    }

    fn clock(&self, at: At<'a>) -> Option<(Clock<'a>, At<'a>)> {
        if let Some(military) = Self::read_military_clock(at) {
            return Some(military);
        }
        let sure = Clock { is_sure: true, ..Clock::default() };
        let named = at.digits(2..=2).filter(|&hour| hour == 12).map_or(at, |_| at.next());
        if let Some(end) = named.after(&["noon", "midday", "midnight"]) {
            return Some((
                Clock { hour: if named.text() == "midnight" { 24 } else { 12 }, ..sure },
                end,
            ));
        }
        for (phrase, shift) in [("half past", 30), ("quarter past", 15), ("quarter to", -15)] {
            if let Some((hour, end)) = at.after_phrase(phrase).and_then(|it| self.count(it, 2)) {
                return (hour <= 12).then_some((Clock { hour, shift, ..sure }, end));
            }
        }
        if let Some((shift @ 1..30, past)) = self.count(at, 2)
            && let Some((hour @ 1..=12, end)) =
                past.skip(&["minutes"]).after(&["past"]).and_then(|it| self.count(it, 2))
        {
            return Some((Clock { hour, shift, ..sure }, end));
        }
        let (hour, mut end) = self.count(at, 2).filter(|&(hour, _)| hour <= 24)?;
        let before = at.back();
        if before.joins_digits(&[".", ",", "/"]) && end.text() != ":"
            || before.joins_digits(&[":"]) && before.back().text().len() <= 2
        {
            return None;
        }
        if let Some(clock) = self.read_cjk_clock(hour, end) {
            return Some(clock);
        }
        let mut clock = Clock { hour, ..Clock::default() };
        let sixtieths =
            |at: At<'a>, marks| at.glued(marks)?.glued_digits(2..=2).filter(|&it| it < 60);
        if let Some(minute) = sixtieths(end, &[":", ".", "h"]) {
            // "1h30m" is a duration.
            if end.text() == "h" && end.ahead(2).is_among(&["m", "min", "mins", "minutes"]) {
                return None;
            }
            (clock.minute, clock.is_sure, end) = (minute, end.text() != ".", end.ahead(2));
            if let Some(second) = sixtieths(end, &[":"]) {
                (clock.second, end) = (Some(second), end.ahead(2));
                // Logs write milliseconds after a comma, but in a CSV row more fields follow.
                let is_milliseconds = end.joins_digits(&[","])
                    && end.next().text().len() == 3
                    && end.ahead(2).glued(&[",", "."]).is_none_or(|next| !next.is_glued());
                if end.joins_digits(&["."]) && end.next().text().len() <= 9 || is_milliseconds {
                    (clock.fraction, end) = (end.next().text(), end.ahead(2));
                }
            }
        } else if at.is(Class::Word)
            && let Some((minute @ 10..60, after)) = self.count(end, 2)
        {
            (clock.minute, end) = (minute, after);
        }
        (!end.joins_digits(&[":", "."]) && (hour < 24 || clock.minute == 0)).then_some((clock, end))
    }

    /// A clock's hours, where it ends, and whether it is surely a time.
    fn hours(&self, at: At<'a>, clock: Clock<'a>, end: At<'a>) -> Option<(Hours, At<'a>, bool)> {
        let (hour, o_clock) = (clock.hour, end.after_any(&["o ' clock", "oclock"]));
        let end = o_clock.unwrap_or(end);
        // In "a table for 4 tonight" the number is a count.
        let is_count = end.is_among(&["tonight"])
            && !clock.is_sure
            && o_clock.is_none()
            && !at.back().is_among(&["at", "around", "by", "until", "till", "before", "after"]);
        if let Some((half, after)) = self.half_day(end, clock.is_sure)
            && (hour <= 12 || clock.is_sure)
            && !is_count
        {
            let hour = resolve_hour(hour, half);
            return Some((vec![(hour, Standing::Stated)], after, true));
        }
        // The first end of "7-9 pm" or of "11 to 1 pm".
        if let Some((last, after)) = after_range_mark(end).and_then(|it| self.clock(it))
            && let Some((half, _)) = self.half_day(after, last.is_sure)
            && hour <= 12
            && !(at.is_glued() && at.back().is_among(&["-", "/"]))
        {
            let hour = resolve_hour(hour, resolve_hour(last.hour, half) - 11);
            return Some((vec![(hour, Standing::Stated)], end, clock.is_sure));
        }
        if let Some(after) = end.after(&["uhr", "uur"]) {
            return Some((vec![(hour, Standing::Stated)], after, true));
        }
        let is_sure = clock.is_sure || o_clock.is_some();
        let is_announced =
            at.back().is_among(&["at", "around", "à", "um", "las", "alle", "às", "om"]);
        if !is_sure && !is_announced && end.glued(&["h"]).is_none()
            || end.is_among(&["%", "/"]) && !is_sure
        {
            return None;
        }
        let first = if is_sure { Standing::Stated } else { Standing::Alternative };
        let mut hours = vec![(hour, first)];
        if (1..12).contains(&hour) && !at.text().starts_with('0') && clock.second.is_none() {
            hours.push((hour + 12, Standing::Alternative));
        }
        Some((hours, end, is_sure))
    }

    /// The first hour of the 12 that words such as "pm" select, and the token after those words.
    fn half_day(&self, at: At<'a>, may_wrap: bool) -> Option<(i32, At<'a>)> {
        const MORNING: [&str; 4] = ["a . m", "in the morning", "du matin", "am"];
        const LATER: [&str; 6] =
            ["pm", "p . m", "in the afternoon", "in the evening", "du soir", "de la tarde"];
        if at.gap() == Gap::Line && !may_wrap {
            return None;
        }
        // German has "am" before a day.
        let is_german = self.locale().is_some_and(|it| it.language == "de");
        let morning = at.after_any(&MORNING[..MORNING.len() - usize::from(is_german)]);
        let later = at.after_any(&LATER);
        // "2 at night" is 02:00.
        let night = at.after_phrase("at night").or(at.is_among(&["tonight"]).then_some(at));
        morning.map(|end| (0, end)).or(later.map(|end| (12, end))).or(night.map(|end| (17, end)))
    }
}
