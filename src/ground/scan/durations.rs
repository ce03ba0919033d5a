//! Durations: "45 minutes", "an hour and a half", `1h30m`, `PT90M`.
//!
//! A duration takes no tokens, so its numbers are also mentions of their own.

use super::numbers::{CURRENCIES, fraction};
use super::numerals::Groups;
use super::{MentionKind, Scan, Standing, after_range_mark};
use crate::ground::duration::{DAY, DurationValue, HOUR, MINUTE, SECOND, WEEK};
use crate::ground::tokens::{At, Class, Gap};

/// Nominal lengths, which order the units and convert a fraction of a month to days.
const MONTH: i128 = 30 * DAY;
const YEAR: i128 = 12 * MONTH;
const MAX_QUANTITY: f64 = 1e9;
/// The most tokens of an ISO 8601 duration.
const MAX_ISO_TOKENS: usize = 18;

/// Each unit's length in nanoseconds, and its names.
#[rustfmt::skip]
const UNITS: [(i128, &[&str]); 9] = [
    (SECOND / 1_000, &["ms", "millisecond", "milliseconds", "毫 秒"]),
    (SECOND, &["s", "sec", "secs", "second", "seconds", "sekunde", "sekunden", "seconde", "secondes",
        "segundos", "secondi", "seconden", "秒 钟", "秒", "초"]),
    (MINUTE, &["m", "min", "mins", "minute", "minutes", "minuten", "minuto", "minutos", "minuti",
        "minuut", "分 钟", "分 鐘", "分 間", "分", "분"]),
    (HOUR, &["h", "hr", "hrs", "hour", "hours", "stunde", "stunden", "std", "heure", "heures", "hora",
        "horas", "ora", "ore", "uur", "小 时", "小 時", "時 間", "시 간"]),
    (DAY, &["d", "day", "days", "tag", "tage", "tagen", "jour", "jours", "día", "días", "dia", "dias",
        "giorno", "giorni", "dag", "dagen", "天", "日 間"]),
    (WEEK, &["w", "wk", "wks", "week", "weeks", "woche", "wochen", "semaine", "semaines", "semana",
        "semanas", "settimana", "settimane", "weken", "週 間", "周", "星 期"]),
    (2 * WEEK, &["fortnight", "fortnights"]),
    (MONTH, &["mo", "mos", "month", "months", "monat", "monate", "monaten", "mois", "mes", "meses",
        "mese", "mesi", "maand", "maanden", "个 月", "個 月", "ヶ 月", "か 月", "개 월"]),
    (YEAR, &["y", "yr", "yrs", "year", "years", "jahr", "jahre", "jahren", "ans", "año", "años", "ano",
        "anos", "anno", "anni", "jaar", "年 間"]),
];

/// Phrases that are a quantity before a unit. A longer phrase comes before its prefix.
#[rustfmt::skip]
const QUANTITIES: [(f64, &[&str]); 5] = [
    (0.75, &["three quarters of an", "three - quarters of an", "three quarters of a"]),
    (0.25, &["a quarter of an", "a quarter of a", "quarter of an", "a quarter", "quarter"]),
    (0.5, &["half an", "half a", "a half", "half", "eine halbe", "halbe", "une demi", "demi", "media",
        "meia", "半"]),
    (2.0, &["a couple of", "a couple"]),
    (1.0, &["an", "a", "another"]),
];

/// One quantity with its unit.
struct Component<'a> {
    quantity: f64,
    unit: i128,
    end: At<'a>,
}

/// The unit at `at`, and the token after it.
fn read_unit(at: At<'_>) -> Option<(i128, At<'_>)> {
    let find = |name: At<'_>| {
        UNITS.iter().find_map(|&(unit, names)| Some((unit, name.after_any(names)?.index)))
    };
    let name = at.glued(&["-"]).filter(|name| name.is_glued()).unwrap_or(at);
    let name = name.skip(&["more"]);
    let (unit, end_index) = find(name).or_else(|| find(name.after(&["个", "個"])?))?;
    let end = name.ahead(end_index - name.index);
    // "5 m" is a length and "5 y" starts a Spanish phrase.
    let is_letter = name.text().len() == 1;
    let is_detached_letter = is_letter && !name.is_among(&["h", "s"]) && !at.is_glued();
    let is_other_unit = is_letter && end.glued(&["/", "²", "³"]).is_some() || end.text() == "之";
    (name.gap() < Gap::Line && !name.is_taken() && !is_detached_letter && !is_other_unit)
        .then_some((unit, end))
}

/// The sum of `components`, whose units decrease, as ISO 8601 text.
fn format_duration(components: &[Component<'_>]) -> Option<String> {
    let (mut value, mut max_unit) = (DurationValue::default(), SECOND);
    for component in components {
        let microseconds = component.quantity * (component.unit / 1_000) as f64;
        let nanoseconds = microseconds.round() as i128 * 1_000;
        let months = if component.unit >= MONTH { nanoseconds / MONTH } else { 0 };
        value.months += months as i64;
        value.nanoseconds += nanoseconds - months * MONTH;
        max_unit = max_unit.max(component.unit.min(WEEK));
    }
    let text = value.format(components[0].unit == YEAR, max_unit);
    DurationValue::parse(&text).map(|_| text)
}

impl<'a> Scan<'a> {
    pub(super) fn scan_durations(&mut self) {
        self.each(|scan, at| {
            let (text, end, standing) =
                scan.read_iso_duration(at).or_else(|| scan.read_duration(at))?;
            scan.add(at.span_to(end), MentionKind::Duration, text, standing);
            Some(end)
        });
    }

    fn read_iso_duration(&self, at: At<'a>) -> Option<(String, At<'a>, Standing)> {
        if !at.is_among(&["p", "pt"]) || at.is_glued() && !at.back().is(Class::Mark) {
            return None;
        }
        let is_inside = |token: &At<'_>| {
            token.is_glued() && (!token.is(Class::Mark) || token.joins_digits(&["."]))
        };
        let end = at.next().until(at.ahead(MAX_ISO_TOKENS)).find(|token| !is_inside(token))?;
        let text = &self.tokens.source[at.span_to(end)];
        DurationValue::parse(text).map(|_| (text.into(), end, Standing::Stated))
    }

    fn read_duration(&self, at: At<'a>) -> Option<(String, At<'a>, Standing)> {
        let before = at.back();
        let is_in_token = at.is_glued() && before.is(Class::Word) && before.text().is_ascii()
            || before.joins_digits(&[".", ",", ":", "/"]);
        // "$5 a day" and "twice a week" are rates.
        let is_rate = at.is_among(&["a", "an"])
            && at.gap() < Gap::Line
            && (before.is(Class::Digits) && !before.is_taken()
                || before.is_among(&["once", "twice", "times", "dollars", "miles"]));
        if is_in_token || is_rate || before.is_among(&CURRENCIES) && at.gap() < Gap::Line {
            return None;
        }
        let Some(first) = self.read_component(at) else { return self.read_range_start(at) };
        let mut components = vec![first];
        while let Some(last) = components.last()
            && let start = last.end.skip(&[","]).skip(&["and", "und", "et", "y", "e", "en"])
            && start.gap() < Gap::Line
            && !(last.end.text() == "," && start.is_among(&["a", "an"]))
            && let Some(next) = self.read_component(start).filter(|next| next.unit < last.unit)
        {
            components.push(next);
        }
        let end = components.last()?.end;
        // "3D", "Apt 4H" and "the 1990s".
        let name = end.back();
        let is_label = name.text().len() == 1
            && (name.is_capitalised() || name.text() == "s" && at.text().len() == 4);
        // "A second opinion".
        let is_ordinal = name.text() == "second" && at.text() == "a" && end.is(Class::Word);
        if components.len() == 1 && (is_label || is_ordinal) {
            return None;
        }
        Some((format_duration(&components)?, end, Standing::Stated))
    }

    /// The first end of "5-10 minutes".
    fn read_range_start(&self, at: At<'a>) -> Option<(String, At<'a>, Standing)> {
        let (quantity, end) = self.read_quantity(at)?;
        let last =
            self.read_component(after_range_mark(end)?).filter(|last| last.quantity > quantity)?;
        let text = format_duration(&[Component { quantity, ..last }])?;
        Some((text, end, Standing::Alternative))
    }

    fn read_component(&self, at: At<'a>) -> Option<Component<'a>> {
        let phrase = QUANTITIES.iter().find_map(|&(quantity, phrases)| {
            let after = at.after_any(phrases)?;
            // After an article, only an English unit in full counts: not "a tag" or "an ore".
            let name = after.skip(&["-"]);
            let is_english = name.is_among(&[
                "second",
                "minute",
                "min",
                "hour",
                "day",
                "week",
                "fortnight",
                "month",
                "year",
            ]);
            (name.text().len() > 1 && (quantity != 1.0 || is_english)).then_some((quantity, after))
        });
        let (mut quantity, after) = phrase.or_else(|| self.read_quantity(at))?;
        let (unit, mut end) = read_unit(after)?;
        let suffixes = [
            (0.5, &["and a half", "y media", "et demie", "e meia", "半"][..]),
            (0.25, &["and a quarter"]),
        ];
        if let Some((extra, after)) =
            suffixes.iter().find_map(|&(extra, phrases)| Some((extra, end.after_any(phrases)?)))
            && read_unit(after).is_none()
        {
            (quantity, end) = (quantity + extra, after);
        }
        (quantity < MAX_QUANTITY).then_some(Component { quantity, unit, end })
    }

    /// A number in digits or words, with any fraction after it.
    fn read_quantity(&self, at: At<'a>) -> Option<(f64, At<'a>)> {
        if let Some((value, end)) = fraction(at).filter(|_| at.text() != "and") {
            return Some((value, end.after_any(&["of an", "of a", "an"]).unwrap_or(end)));
        }
        let (whole, end) = match self.spoken.get(&at.index) {
            Some(spoken) => {
                (!spoken.is_ordinal).then(|| (spoken.value, at.ahead(spoken.tokens)))?
            }
            None if at.is(Class::Digits) && !at.is_taken() => {
                let groups = Groups::read(at, false);
                let numerals = groups.numerals(self.decimal_mark, None);
                let numeral =
                    numerals.first().filter(|numeral| numeral.end.index == groups.end().index)?;
                (numeral.text.parse().ok()?, numeral.end)
            }
            None => return None,
        };
        let half = end.after_any(&["个 半", "個 半"]).map(|after| (0.5, after));
        Some(fraction(end).or(half).map_or((whole, end), |(part, after)| (whole + part, after)))
    }
}
