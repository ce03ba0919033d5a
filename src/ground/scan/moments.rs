//! Pairs the times of a source with its dates, and gives each its UTC offset.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::civil::Date;

use super::calendar::Day;
use super::times::Time;
use super::zones::Zone;
use super::{Mention, MentionKind, Scan, Standing};

/// A date and a time with a greater distance are at best an alternative reading of one moment.
const MAX_NEAR_DISTANCE: usize = 50;
/// The greatest distance within one phrase, as in "9 March at 7 pm".
const MAX_PHRASE_DISTANCE: usize = 6;
/// Added to a distance that crosses a clause boundary.
const BOUNDARY_DISTANCE: usize = 10;

impl Scan<'_> {
    /// Each time goes with the dates on both its sides, and each date with the nearest time.
    pub(super) fn add_moments(&mut self, days: &[Day], mut times: Vec<Time>) {
        let source = self.tokens.source;
        let distance =
            |day: usize, time: &Time| measure_distance(source, &days[day].span, &time.span);
        let adjacent_days = |time: &Time| nearest(days, time.span.start, |day| day.span.start);
        let closest_days = Vec::from_iter(times.iter().map(|time| {
            adjacent_days(time).min_by_key(|&day| (!days[day].is_sure, distance(day, time)))
        }));
        let default_zone =
            self.find_declared_zone().or(self.facts.timezone.clone().map(Zone::Known));
        for (time, &closest) in times.iter_mut().zip(&closest_days) {
            // "3 pm on 9 March EST".
            let near_day = closest.filter(|&day| distance(day, time) <= MAX_NEAR_DISTANCE);
            let day_zone =
                near_day.and_then(|day| self.read_zone(self.tokens.at_offset(days[day].span.end)));
            time.zone =
                time.zone.take().or(day_zone.map(|(zone, _)| zone)).or(default_zone.clone());
            let day = closest.filter(|&day| days[day].is_sure).map(|day| days[day].dates[0].0);
            for (clock, standing) in &time.readings {
                let mention = Mention::new(time.span.clone(), MentionKind::Time, clock, *standing);
                self.add_with_offsets(mention, time.zone.as_ref(), day.or(self.facts.today), clock);
            }
        }

        let mut pairs = BTreeSet::new();
        for (index, time) in times.iter().enumerate() {
            pairs.extend(adjacent_days(time).map(|day| (day, index)));
        }
        let adjacent_times =
            |day: usize| nearest(&times, days[day].span.start, |time| time.span.start);
        for (index, day) in days.iter().enumerate() {
            pairs.extend(adjacent_times(index).take(1).map(|time| (index, time)));
            // Only a date without a time of its own means midnight.
            let has_time = adjacent_times(index).any(|time| {
                closest_days[time] == Some(index)
                    && times[time].readings[0].1 == Standing::Stated
                    && distance(index, &times[time]) <= MAX_PHRASE_DISTANCE + BOUNDARY_DISTANCE
            });
            for &(date, standing) in day.dates.iter().filter(|_| !has_time) {
                let standing = standing.max(Standing::Alternative);
                self.add_moment(&day.span, date, "00:00:00", default_zone.as_ref(), standing);
            }
        }
        for (day_index, time_index) in pairs {
            let (day, time) = (&days[day_index], &times[time_index]);
            let pair_distance = distance(day_index, time);
            let min_distance = closest_days[time_index].map_or(0, |day| distance(day, time));
            // In "5 March at 3 pm, 6 March at 4 pm", 3 pm is not on 6 March.
            let is_day_paired = adjacent_times(day_index)
                .any(|other| distance(day_index, &times[other]) <= MAX_PHRASE_DISTANCE);
            if is_day_paired
                && min_distance <= MAX_PHRASE_DISTANCE
                && pair_distance > MAX_PHRASE_DISTANCE
            {
                continue;
            }
            let is_near = pair_distance <= MAX_NEAR_DISTANCE;
            let is_closest = is_near && pair_distance <= min_distance;
            let pair_standing = if is_closest { Standing::Stated } else { Standing::Alternative };
            let joint_span = day.span.start.min(time.span.start)..day.span.end.max(time.span.end);
            let span = if is_near { &joint_span } else { &day.span };
            for &(date, date_standing) in &day.dates {
                for (clock, clock_standing) in &time.readings {
                    let standing = pair_standing.max(date_standing).max(*clock_standing);
                    self.add_moment(span, date, clock, time.zone.as_ref(), standing);
                }
            }
        }

        // With no date in the source, a time is today's or tomorrow's.
        let Some(today) = self.facts.today.filter(|_| days.iter().all(|day| !day.is_sure)) else {
            return;
        };
        for date in today.series(jiff::Span::new().days(1)).take(2) {
            for time in &times {
                for (clock, standing) in &time.readings {
                    let standing = if date == today { *standing } else { Standing::Alternative };
                    self.add_moment(&time.span, date, clock, time.zone.as_ref(), standing);
                }
            }
        }
    }

    fn add_moment(
        &mut self,
        span: &Range<usize>,
        date: Date,
        clock: &str,
        zone: Option<&Zone>,
        standing: Standing,
    ) {
        let mention =
            Mention::new(span.clone(), MentionKind::DateTime, format!("{date}T{clock}"), standing);
        self.add_with_offsets(mention, zone, Some(date), clock);
    }

    /// Adds `mention` once for each offset that `zone` may have at `clock` on `day`.
    fn add_with_offsets(
        &mut self,
        mention: Mention,
        zone: Option<&Zone>,
        day: Option<Date>,
        clock: &str,
    ) {
        let offsets = zone.map_or(Vec::new(), |zone| zone.compute_offsets(day, clock));
        let is_offset_assumed = offsets.len() > 1;
        self.mentions.extend(offsets.iter().map(|offset| Mention {
            text: format!("{}{offset}", mention.text),
            is_offset_assumed,
            ..mention.clone()
        }));
        self.mentions.extend(offsets.is_empty().then_some(mention));
    }
}

/// The bytes between two spans, plus a penalty if a clause ends there.
fn measure_distance(source: &str, left: &Range<usize>, right: &Range<usize>) -> usize {
    let gap = source.get(left.end.min(right.end)..left.start.max(right.start)).unwrap_or("");
    let has_boundary = gap.len() > MAX_NEAR_DISTANCE
        || gap.contains([',', ';', '.', '\n'])
        || gap.split(' ').any(|word| matches!(word, "and" | "or" | "to" | "until" | "-" | "–"));
    gap.len() + if has_boundary { BOUNDARY_DISTANCE } else { 0 }
}

/// The indices of the items on either side of a byte offset, nearer first.
pub(super) fn nearest<T, F: Fn(&T) -> usize>(
    items: &[T],
    offset: usize,
    start: F,
) -> std::vec::IntoIter<usize> {
    let after = items.partition_point(|item| start(item) < offset);
    let mut sides: Vec<_> = (after.saturating_sub(1)..items.len().min(after + 1)).collect();
    sides.sort_by_key(|&index| start(&items[index]).abs_diff(offset));
    sides.into_iter()
}
