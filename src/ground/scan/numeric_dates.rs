//! Dates that are written in digits only.

use super::dates::{Read, Reading, Year, any_year, full_year, one, ranged};
use crate::ground::locale::Order;
use crate::ground::tokens::{At, Gap};

fn either_order(year: Year, first: i32, second: i32) -> Vec<Reading> {
    let orders = [(second, first, Order::Dmy), (first, second, Order::Mdy)];
    orders
        .iter()
        .filter_map(|&(month, day, order)| Reading::new(year, month, day, Some(order)))
        .collect()
}

/// `25/12/18`, `2018-12-25`, `25. 12. 2018`, and with a line break after either mark.
pub(super) fn three_numbers(at: At<'_>) -> Read<'_> {
    let first = at.digits(1..=4)?;
    let mark = at.next().text();
    if !at.next().is_among(&["/", "-", "."]) {
        let (second, year) = (at.next().digits(2..=2)?, full_year(at.ahead(2))?);
        let is_close = at.text().len() == 2
            && [1, 2].iter().all(|&distance| at.ahead(distance).gap() == Gap::Space);
        return one(at, at.ahead(3), either_order(year, first, second), false).filter(|_| is_close);
    }
    let (second, last) = (at.ahead(2).digits(1..=2)?, at.ahead(3).after(&[mark])?);
    let end = last.next();
    let is_tight = at.next().until(end).all(At::is_glued);
    // "12.10. 15.50" holds two amounts.
    if !is_tight && end.joins_digits(&[".", ","]) {
        return None;
    }
    // An address, a version or a reference has more such numbers, and so does a range of dates.
    let is_range = [2, 4].iter().all(|&distance| end.ahead(distance).joins_digits(&[mark]));
    let has_more = at.back().joins_digits(&[mark]) || end.joins_digits(&[mark]) && !is_range;
    if let Some(year) = full_year(at) {
        return one(
            at,
            end,
            Reading::new(year, second, last.digits(1..=2)?, None).into_iter().collect(),
            !has_more,
        );
    }
    let year =
        if has_more { full_year(last) } else { any_year(last) }.filter(|_| at.text().len() <= 2)?;
    let mut readings = either_order(year, first, second);
    if let (Year::Short(day), 2) = (year, at.text().len()) {
        readings.extend(Reading::new(
            Year::Short(first as i16),
            second,
            day.into(),
            Some(Order::Ymd),
        ));
    }
    let is_version =
        mark == "." && at.ahead(2).text().len() == 1 && at.back().is_among(&["v", "version"]);
    let is_wrapped = at.next().until(end).all(|token| matches!(token.gap(), Gap::None | Gap::Line));
    one(at, end, readings, !has_more && (matches!(year, Year::Full(_)) || is_wrapped))
        .filter(|_| !is_version)
}

/// `3-5/03/2027` and `3.-5.3.2027`.
pub(super) fn days_before_numbers(at: At<'_>) -> Read<'_> {
    let first = at.digits(1..=2).filter(|_| !at.back().joins_digits(&["/", ".", "-"]))?;
    let start = at
        .next()
        .skip(&["."])
        .glued(&["-"])
        .filter(|token| token.is_glued() && token.next().text() != "-")?;
    let (found, end) = three_numbers(start)?;
    let last = found[0]
        .readings
        .iter()
        .find(|reading| reading.order == Some(Order::Dmy) && first < reading.day.into())?;
    // It may as well be a till's number before a date, so the last date keeps its other readings.
    let mut dates = ranged(&[(first, at)], last.month.into(), last.year, end, false)?;
    dates.extend(found);
    start.take_to(end);
    Some((dates, end))
}

/// `20180321` and `21032018`, which may as well be numbers.
pub(super) fn run_together(at: At<'_>) -> Read<'_> {
    let digits = at.digits(8..=8)?;
    let year = |year: i32| (1970..2070).contains(&year).then_some(Year::Full(year as i16));
    let iso = year(digits / 10_000)
        .and_then(|year| Reading::new(year, digits / 100 % 100, digits % 100, None));
    let others =
        || Some(either_order(year(digits % 10_000)?, digits / 1_000_000, digits / 10_000 % 100));
    one(at, at.next(), iso.map(|reading| vec![reading]).or_else(others)?, false)
}

/// `25/12` and `25.12.`, which may as well be a fraction and an amount.
pub(super) fn two_numbers(at: At<'_>) -> Read<'_> {
    let (first, second) = (at.digits(1..=2)?, at.ahead(2).glued_digits(1..=2)?);
    let end = match at.next().text() {
        "/" => at.ahead(3),
        "." => at.ahead(3).glued(&["."]).filter(|end| !end.is_glued())?,
        _ => return None,
    };
    let marks = ["/", ".", "-"];
    let is_alone = !at.back().joins_digits(&marks[..2]) && !end.joins_digits(&marks[..2]);
    one(at, end, either_order(Year::Unstated, first, second), false)
        .filter(|_| is_alone && at.next().is_glued())
}
