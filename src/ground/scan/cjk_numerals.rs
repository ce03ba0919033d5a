//! Chinese, Japanese and Korean numerals, alone or mixed with digits: `三百五十`, `3万5000`, `3만 5천`.

use super::numerals::Groups;
use super::spoken::{Numbers, Spoken};
use crate::ground::locale::Locale;
use crate::ground::tokens::{At, Class, Gap, Tokens};

/// No numeral has more tokens.
const MAX_TOKENS: usize = 32;
const MYRIAD: f64 = 1e4;
/// Measure words. A numeral of one character is a number only before one, since many words have one.
const COUNTERS: &str = "个個件人位名张張本台只次回份杯瓶箱套间間条條辆枚冊匹つ元块塊円岁歲歳度天日号號月年周週点點時时分秒刻小公米斤克晚泊楼階";

fn get_digit(at: At<'_>) -> Option<f64> {
    let digits =
        ["零〇", "一壹", "二两兩贰貳", "三叁參", "四肆", "五伍", "六陆陸", "七柒", "八捌", "九玖"];
    let is_character = !at.text().is_ascii();
    digits
        .iter()
        .position(|forms| is_character && forms.contains(at.text()))
        .map(|digit| digit as f64)
}

/// Korean units are also common syllables, so they count only if `allows_hangul`.
fn get_unit(at: At<'_>, allows_hangul: bool) -> Option<f64> {
    Some(match at.text() {
        // 千米 is a kilometre.
        "千" if at.next().is_among(&["米", "克", "瓦"]) => return None,
        "十" | "拾" => 1e1,
        "百" | "佰" => 1e2,
        "千" | "仟" => 1e3,
        "万" | "萬" => 1e4,
        "億" | "亿" => 1e8,
        "兆" => 1e12,
        _ if !allows_hangul => return None,
        "십" => 1e1,
        "백" => 1e2,
        "천" => 1e3,
        "만" => 1e4,
        "억" => 1e8,
        _ => return None,
    })
}

/// The value of the digits at `at`, in either script, and the token after them.
fn read_coefficient(at: At<'_>) -> Option<(f64, At<'_>)> {
    if !at.is(Class::Digits) {
        return Some((get_digit(at)?, at.next()));
    }
    let numeral = Groups::read(at, false).numerals(Some("."), Some("")).into_iter().next()?;
    Some((numeral.text.parse().ok()?, numeral.end))
}

/// A numeral with units. In Chinese, but not in Japanese, `三百五` is 350.
fn read_with_units(start: At<'_>, is_chinese: bool) -> Option<(f64, At<'_>)> {
    let (mut total, mut section, mut at) = (0.0, 0.0, start);
    let (mut last_unit, mut last_myriad) = (f64::INFINITY, f64::INFINITY);
    while at.index < start.index + MAX_TOKENS {
        let is_spaced = at.gap() == Gap::Space && at.is(Class::Digits) && last_unit >= MYRIAD;
        if at.index > start.index && !at.is_glued() && !is_spaced {
            break;
        }
        let digits = if at.index > start.index { at.skip(&["零", "〇"]) } else { at };
        let coefficient = read_coefficient(digits);
        let name = coefficient.map_or(digits, |(_, end)| end);
        let unit = get_unit(name, start.is(Class::Digits))
            .filter(|_| name.index == start.index || name.gap() <= Gap::Space);
        match (coefficient.map(|(value, _)| value), unit) {
            (value, Some(unit))
                if unit >= MYRIAD && total + section + value.unwrap_or(0.0) > 0.0 =>
            {
                let factor = section + value.unwrap_or(0.0);
                total = if unit > last_myriad {
                    (total + factor) * unit
                } else {
                    total + factor * unit
                };
                (section, last_unit, last_myriad) = (0.0, unit, unit);
            }
            (value, Some(unit)) if unit < last_unit.min(MYRIAD) => {
                (section, last_unit) = (section + value.unwrap_or(1.0) * unit, unit);
            }
            (Some(value), _) if at.index > start.index && value < last_unit => {
                let is_abbreviated = is_chinese && digits.index == at.index && value < 10.0;
                if !is_spaced || value >= 100.0 {
                    section += if is_abbreviated { value * last_unit / 10.0 } else { value };
                    at = name;
                }
                break;
            }
            _ => break,
        }
        at = name.next();
    }
    (at.index > start.index).then_some((total + section, at))
}

/// Digit characters in a row, as in `二〇二六`, and the token after them.
fn read_positional(start: At<'_>) -> (f64, At<'_>) {
    let tokens = start.until(start.ahead(MAX_TOKENS));
    let digits =
        tokens.map_while(|at| get_digit(at).filter(|_| at.index == start.index || at.is_glued()));
    digits.fold((0.0, start), |(value, end), digit| (value * 10.0 + digit, end.next()))
}

fn read_numeral(start: At<'_>, is_chinese: bool) -> Option<(f64, At<'_>)> {
    let (mut value, mut end) =
        read_with_units(start, is_chinese).unwrap_or_else(|| read_positional(start));
    let token_count = end.index - start.index;
    let (fraction, after) = read_positional(end.next());
    // After 点, digits are decimal places unless they are minutes.
    if token_count > 0
        && end.text() == "点"
        && after.index > end.index + 1
        && !after.is_among(&["十", "分", "刻"])
    {
        value += fraction / 10_f64.powi((after.index - end.index - 1) as i32);
        end = after;
    }
    (token_count > 0).then_some(((value * 1e6).round() / 1e6, end))
}

/// Whether the numeral from `start` to before `end` is a number, and not part of a word.
fn is_number(start: At<'_>, end: At<'_>) -> bool {
    let is_counted = !end.text().is_ascii() && COUNTERS.contains(end.text());
    match end.index - start.index {
        // 一点 is also "a little", 十分 "very", and 百分之 "percent".
        1 if start.text() == "一" && end.text() == "点" => {
            end.next().is_among(&["半", "钟"]) || start.back().is_among(&["午", "晨"])
        }
        1 if end.text() == "分" && get_digit(start).is_none() => {
            end.next().is_among(&["钟", "鐘", "間"])
                || start.back().is_among(&["点", "點", "時", "时"])
        }
        1 => is_counted || start.back().is_among(&["第", "之", "负"]),
        // 三四 is "three or four", and 千万 "by all means".
        2 if get_digit(start).is_some() && get_digit(start.next()).is_some() => {
            start.text() == "零"
        }
        2 if start.after_phrase("千 万").is_some() => is_counted,
        _ => true,
    }
}

pub(super) fn find_cjk_numerals(
    tokens: &Tokens<'_>,
    locale: Option<&Locale>,
    numbers: &mut Numbers,
) {
    if tokens.source.is_ascii() {
        return;
    }
    let has_kana_or_hangul =
        tokens.source.contains(|char| matches!(char, 'ぁ'..='ヿ' | '円' | '가'..='힣'));
    let is_chinese = !has_kana_or_hangul
        && locale.is_none_or(|locale| !["ja", "ko"].contains(&&*locale.language));
    let mut at = tokens.at(0);
    while !at.text().is_empty() {
        let numeral = read_numeral(at, is_chinese).filter(|_| !at.back().joins_digits(&[".", ","]));
        if let Some((value, end)) = numeral.filter(|&(_, end)| is_number(at, end)) {
            numbers.insert(
                at.index,
                Spoken { tokens: end.index - at.index, value, is_ordinal: false },
            );
            at.join_to(end);
        }
        at = numeral.map_or(at.next(), |(_, end)| end);
    }
}
