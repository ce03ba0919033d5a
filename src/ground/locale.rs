//! How a language and a region write dates and numbers. Names and marks come from glibc's data.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::Weekday;
use pure_rust_locales::{Locale as Glibc, locale_match};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::tokens::fold;

/// The order of a date's three numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Locale {
    pub language: String,
    /// `None` where it takes a region to tell, or the region uses both.
    pub order: Option<Order>,
    pub decimal_mark: Option<&'static str>,
    data: Option<Glibc>,
}

/// Where to look for a language whose code is not that of its country.
const HOMES: &str = "US SE DK CZ JP CN KR IN GR UA NO EE SI VN IL MY IR RS ES";

impl Locale {
    pub fn parse(tag: &str) -> Option<Self> {
        let is_letters = |part: &str| part.bytes().all(|byte| byte.is_ascii_alphabetic());
        let mut parts = tag.split(['.', '@']).next()?.split(['-', '_']);
        let language = parts.next().filter(|it| matches!(it.len(), 2 | 3) && is_letters(it))?;
        let language = language.to_lowercase();
        if !parts
            .clone()
            .all(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_alphanumeric()))
        {
            return None;
        }
        let region = parts.take(2).find(|it| it.len() == 2).map(str::to_uppercase);
        let own = language.to_uppercase();
        let data = (region.as_deref().into_iter().chain([&*own]).chain(HOMES.split(' ')))
            .find_map(|region| Glibc::try_from(&*format!("{language}_{region}")).ok());
        let order = match (&*language, region.as_deref()) {
            ("ja" | "zh" | "ko" | "hu" | "lt", _) | (_, Some("JP" | "CN" | "KR" | "TW")) => {
                Some(Order::Ymd)
            }
            (_, Some("US" | "PH" | "PR" | "GU" | "FM" | "MH")) => Some(Order::Mdy),
            ("en", None | Some("CA")) => None,
            _ => Some(Order::Dmy),
        };
        let decimal_mark = data.map(|data| locale_match!(data => LC_NUMERIC::DECIMAL_POINT));
        Some(Self { language, order, decimal_mark, data })
    }
}

/// What a word may name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Name<T> {
    pub value: T,
    /// It is also a common word, as "out", "sun" and "may" are.
    pub is_doubtful: bool,
}

/// The names of months and weekdays, folded.
#[derive(Clone, Default)]
pub(super) struct Names {
    pub months: HashMap<String, Name<i8>>,
    pub weekdays: HashMap<String, Name<Weekday>>,
}

static COMMON: LazyLock<Names> = LazyLock::new(|| {
    use Glibc::{da_DK, de_AT, de_DE, es_ES, fr_FR, it_IT, nl_NL, pl_PL, pt_BR, sv_SE};
    let mut names = Names::default();
    for data in [pl_PL, da_DK, sv_SE, nl_NL, pt_BR, it_IT, es_ES, fr_FR, de_AT, de_DE] {
        names.add(data, false);
    }
    names.add(Glibc::en_US, true);
    for (word, value) in [("sept", 9), ("mrz", 3), ("maerz", 3)] {
        names.months.insert(word.into(), Name { value, is_doubtful: false });
    }
    for (word, value) in
        [("tues", Weekday::Tuesday), ("thur", Weekday::Thursday), ("thurs", Weekday::Thursday)]
    {
        names.weekdays.insert(word.into(), Name { value, is_doubtful: false });
    }
    names
});

impl Names {
    /// Those of the main European languages, and of the locale.
    pub fn of(locale: Option<&Locale>) -> std::borrow::Cow<'static, Self> {
        let mut names = std::borrow::Cow::Borrowed(&*COMMON);
        if let Some(data) = locale.filter(|it| it.language != "en").and_then(|it| it.data) {
            names.to_mut().add(data, true);
        }
        names
    }

    /// Abbreviations are to be trusted only in a language that the source is expected to be in.
    fn add(&mut self, data: Glibc, is_expected: bool) {
        let months = [
            (locale_match!(data => LC_TIME::ABMON), !is_expected),
            (locale_match!(data => LC_TIME::ALT_MON).unwrap_or_default(), false),
            (locale_match!(data => LC_TIME::MON), false),
        ];
        for (list, is_doubtful) in months {
            for (value, word) in (1..).zip(list) {
                // Also as it is typed without its accents.
                let bare: String = word.nfd().filter(|&it| !is_combining_mark(it)).collect();
                self.months
                    .extend([*word, &*bare].map(|it| (fold(it), Name { value, is_doubtful })));
            }
        }
        let short = if is_expected { locale_match!(data => LC_TIME::ABDAY) } else { &[] };
        for (list, is_doubtful) in [(short, true), (locale_match!(data => LC_TIME::DAY), false)] {
            for (value, word) in Weekday::Sunday.cycle_forward().zip(list) {
                self.weekdays.insert(fold(word), Name { value, is_doubtful });
            }
        }
    }
}
