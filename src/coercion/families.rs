//! Closed sets that an enum can be a subset of. A member outside the enum is a rival.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use iso_currency::{Currency, IntoEnumIterator};
use pure_rust_locales::en_US::LC_TIME;

use super::text::{Text, Token};
use crate::Json;
use crate::extract::description::Choice;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Family {
    Currency,
    Weekday,
    Month,
}

/// A word or symbol of the text, and the members that it can mean: `$` has many.
pub(super) struct FamilyMention {
    pub span: Range<usize>,
    pub members: Vec<&'static str>,
}

/// ISO 4217 codes by lowercase symbol, by noun ("dollar") and by qualified noun ("canadian dollar").
static CURRENCY_CODES: LazyLock<HashMap<String, Vec<&'static str>>> = LazyLock::new(|| {
    let mut codes = HashMap::<_, Vec<_>>::new();
    for currency in
        Currency::iter().filter(|currency| !currency.is_special() && !currency.is_fund())
    {
        let name = currency.name().to_lowercase().replace(['(', ')'], "");
        let mut words = Vec::from_iter(name.split(' '));
        // "Pound sterling" is the one name whose noun comes first.
        let mut names = Vec::from_iter(
            words.first().filter(|_| currency == Currency::GBP).map(|noun| noun.to_string()),
        );
        for noun in words.pop().into_iter().flat_map(|nouns| nouns.split('/')) {
            names.push(noun.into());
            names.extend(words.last().map(|qualifier| format!("{qualifier} {noun}")));
        }
        let symbol = currency.symbol().symbol;
        names.extend((!symbol.contains(char::is_alphabetic)).then_some(symbol));
        for name in names {
            codes.entry(name).or_default().push(currency.code());
        }
    }
    codes
});

/// Returns the currencies that `name` can mean, in the singular or the plural.
fn find_currencies(name: &str) -> Option<&'static [&'static str]> {
    let name = name.to_lowercase();
    let codes = CURRENCY_CODES.get(&name).or_else(|| CURRENCY_CODES.get(name.strip_suffix('s')?));
    codes.map(Vec::as_slice)
}

/// Whether `token` is a currency's code, symbol or noun.
pub(super) fn is_currency(token: &Token<'_>) -> bool {
    Currency::from_code(token.text).is_some() || find_currencies(token.text).is_some()
}

impl Family {
    /// Returns the family that has every one of `choices`.
    pub fn detect(choices: &[Choice<'_>]) -> Option<Family> {
        [Family::Weekday, Family::Month, Family::Currency].into_iter().find(|family| {
            !choices.is_empty()
                && choices.iter().all(|(value, _)| !family.parse_members(value).is_empty())
        })
    }

    /// Returns the members that an enum value can stand for.
    pub fn parse_members(self, value: &Json) -> Vec<&'static str> {
        let Json::String(name) = value else { return Vec::new() };
        let find_name = |full_names: &[&'static str], abbreviations: &[&str]| {
            let names = full_names.iter().zip(abbreviations);
            let matching = names.filter(|(full, short)| {
                [full, short].iter().any(|known| known.eq_ignore_ascii_case(name))
            });
            matching.map(|(full, _)| *full).collect()
        };
        match self {
            Family::Weekday => find_name(LC_TIME::DAY, LC_TIME::ABDAY),
            Family::Month => find_name(LC_TIME::MON, LC_TIME::ABMON),
            Family::Currency => match Currency::from_code(&name.to_uppercase()) {
                Some(currency) => vec![currency.code()],
                None => find_currencies(name).unwrap_or_default().to_vec(),
            },
        }
    }

    pub fn find_mentions(self, text: &Text<'_>) -> Vec<FamilyMention> {
        let find_mention = |(index, token): (usize, &Token<'_>)| {
            let names = match self {
                Family::Currency => return find_currency_mention(text, index),
                Family::Weekday => LC_TIME::DAY,
                // In lowercase, "may" and "march" are verbs.
                Family::Month if token.text.starts_with(char::is_lowercase) => return None,
                Family::Month => LC_TIME::MON,
            };
            let singular = token.text.strip_suffix('s').unwrap_or(token.text);
            let name = names.iter().find(|name| name.eq_ignore_ascii_case(singular))?;
            let is_modal_verb = *name == "May"
                && text.get_neighbors(&token.span)[1]
                    .is_some_and(|next| next.is_any_of(&["I", "we"]));
            (!is_modal_verb)
                .then(|| FamilyMention { span: token.span.clone(), members: vec![name] })
        };
        text.tokens.iter().enumerate().filter_map(find_mention).collect()
    }
}

/// Codes and nouns such as "ALL" and "real" are also ordinary words, so they count only next to an
/// amount or after a word that introduces a currency.
fn find_currency_mention(text: &Text<'_>, index: usize) -> Option<FamilyMention> {
    let token = &text.tokens[index];
    let [previous, next] = text.get_neighbors(&token.span);
    let is_introduced = previous.is_some_and(|previous| {
        previous.is_number()
            || previous.is_any_of(&[
                "in", "to", "into", "from", "currency", ":", "(", "hundred", "thousand", "million",
            ])
    });
    if let Some(currency) = Currency::from_code(token.text) {
        let members = vec![currency.code()];
        let is_currency = is_introduced || next.is_some_and(|next| !next.is_word());
        return is_currency.then(|| FamilyMention { span: token.span.clone(), members });
    }
    let members = find_currencies(token.text)?;
    if let Some(previous) = previous
        && let Some(members) = find_currencies(&format!("{} {}", previous.text, token.text))
    {
        return Some(FamilyMention {
            span: previous.span.start..token.span.end,
            members: members.to_vec(),
        });
    }
    // In "5 pounds of flour" and "in real time", the noun is no currency.
    let is_modifier = next.is_some_and(|next| {
        next.is_any_of(&["of"])
            || next.get_stem().is_some() && !previous.is_some_and(Token::is_number)
    });
    (!token.is_word() || is_introduced && !is_modifier)
        .then(|| FamilyMention { span: token.span.clone(), members: members.to_vec() })
}
