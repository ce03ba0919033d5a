//! A slow account of what a format allows, which shares no code with Needle: regular expressions
//! over bytes and tokens, followed by their derivatives. JSON is spelled out in them too.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::rc::Rc;

use needle::Spacing;

#[derive(Clone, Copy)]
pub enum Symbol {
    Byte(u8),
    Token(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expr {
    Bytes(u8, u8),
    Token(u32),
    /// Each with the fewest symbols in a match.
    All(Parts, Option<usize>),
    Any(Parts, Option<usize>),
    /// An item, a separator, and the least and greatest count.
    Repeat(Parts, u32, u32),
    /// With all that has been written of it.
    Text(Rc<Text>, Vec<u8>),
}

/// Compared by address, which is much quicker and merges nearly as many ways.
#[derive(Clone, Debug)]
pub struct Parts(Rc<[Expr]>);

impl Ord for Parts {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.as_ptr().cmp(&other.0.as_ptr())
    }
}

impl PartialOrd for Parts {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Parts {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Parts {}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text {
    pub until: Option<(&'static str, Option<u32>)>,
    pub banned: Vec<&'static str>,
    pub not_first: Option<u8>,
    pub is_reasoning: bool,
}

impl From<Text> for Expr {
    fn from(text: Text) -> Self {
        Self::Text(text.into(), Vec::new())
    }
}

pub fn all(parts: impl IntoIterator<Item = Expr>) -> Expr {
    let parts = Rc::<[_]>::from_iter(parts);
    let shortest = parts.iter().map(Expr::shortest).sum();
    Expr::All(Parts(parts), shortest)
}

pub fn any(parts: impl IntoIterator<Item = Expr>) -> Expr {
    let parts = Rc::<[_]>::from_iter(parts);
    let shortest = parts.iter().filter_map(Expr::shortest).min();
    Expr::Any(Parts(parts), shortest)
}

pub fn lit(text: &str) -> Expr {
    all(text.bytes().map(|byte| Expr::Bytes(byte, byte)))
}

pub fn maybe(part: Expr) -> Expr {
    any([part, lit("")])
}

pub fn repeat(item: Expr, separator: Expr, min: u32, max: u32) -> Expr {
    if min > max { any([]) } else { Expr::Repeat(Parts([item, separator].into()), min, max) }
}

pub fn marker((text, token): (&str, Option<u32>)) -> Expr {
    any(token.map(Expr::Token).into_iter().chain([lit(text)]))
}

/// One byte of some ranges, each given by its two ends.
pub fn class(ends: &[u8]) -> Expr {
    any(ends.chunks(2).map(|range| Expr::Bytes(range[0], range[1])))
}

/// A comma or a colon, and the space after it.
pub fn separator(text: &str, spacing: Spacing) -> Expr {
    match spacing {
        Spacing::Flexible => all([lit(text), maybe(lit(" "))]),
        Spacing::Spaced => all([lit(text), lit(" ")]),
        Spacing::Compact => lit(text),
    }
}

fn json_string() -> Expr {
    let (tail, hex) = (|| class(b"\x80\xbf"), || class(b"09AFaf"));
    let high = all([lit("\\u"), class(b"ddDD"), class(b"89ABab"), hex(), hex()]);
    let character = any([
        class(b" !#[]\x7f"),
        all([class(b"\xc2\xdf"), tail()]),
        all([class(b"\xe0\xe0"), class(b"\xa0\xbf"), tail()]),
        all([class(b"\xed\xed"), class(b"\x80\x9f"), tail()]),
        all([class(b"\xe1\xec\xee\xef"), tail(), tail()]),
        all([class(b"\xf0\xf0"), class(b"\x90\xbf"), tail(), tail()]),
        all([class(b"\xf1\xf3"), tail(), tail(), tail()]),
        all([class(b"\xf4\xf4"), class(b"\x80\x8f"), tail(), tail()]),
        all([lit("\\"), class(b"\"\"\\\\//bbffnnrrtt")]),
        all([lit("\\u"), class(b"09ACEFacef"), hex(), hex(), hex()]),
        all([lit("\\u"), class(b"ddDD"), class(b"07"), hex(), hex()]),
        all([high, lit("\\u"), class(b"ddDD"), class(b"CFcf"), hex(), hex()]),
    ]);
    all([lit("\""), repeat(character, lit(""), 0, u32::MAX), lit("\"")])
}

/// Schemas of every JSON type, each with the documents that a matcher generates. Objects come first.
pub fn schemas(spacing: Spacing) -> Vec<(&'static str, Expr)> {
    let gap = || if spacing == Spacing::Flexible { maybe(lit(" ")) } else { lit("") };
    let comma = || all([gap(), separator(",", spacing)]);
    let member = |key: &str, value| all([lit(key), gap(), separator(":", spacing), value]);
    let within = |open, inside, close| all([lit(open), gap(), inside, gap(), lit(close)]);
    let empty = |open, close| all([lit(open), gap(), lit(close)]);
    let integers = |min: i32, max: i32| any((min..=max).map(|it| lit(&it.to_string())));
    let boolean = || any([lit("true"), lit("false")]);
    let list = |item| any([empty("[", "]"), within("[", repeat(item, comma(), 1, 2), "]")]);
    let flag = maybe(all([comma(), member("\"b\"", boolean())]));
    let inner = any([empty("{", "}"), within("{", member("\"n\"", integers(0, 12)), "}")]);
    vec![
        (
            r#"{"type": "object", "required": ["a"],
                "properties": {"a": {"type": "string"}, "b": {"type": "boolean"}}}"#,
            within("{", all([member("\"a\"", json_string()), flag]), "}"),
        ),
        (r#"{"type": "object", "additionalProperties": false}"#, empty("{", "}")),
        (
            r#"{"type": "object", "required": ["in"], "properties": {"in": {"type": "array",
                "maxItems": 2, "items": {"type": "object",
                "properties": {"n": {"type": "integer", "minimum": 0, "maximum": 12}}}}}}"#,
            within("{", member("\"in\"", list(inner)), "}"),
        ),
        (r#"{"type": "array", "maxItems": 2, "items": {"type": "string"}}"#, list(json_string())),
        (r#"{"type": "string"}"#, json_string()),
        (r#"{"enum": ["a", "ab", null]}"#, any([lit("\"a\""), lit("\"ab\""), lit("null")])),
        (r#"{"type": "boolean"}"#, boolean()),
        (r#"{"type": "integer", "minimum": -3, "maximum": 25}"#, integers(-3, 25)),
        (r#"{"type": "integer", "minimum": 10, "maximum": 110}"#, integers(10, 110)),
    ]
}

/// How many bytes the last character lacks, if the text can be UTF-8.
fn lacking(text: &[u8]) -> Option<usize> {
    let Err(error) = std::str::from_utf8(text) else { return Some(0) };
    let half = &text[error.valid_up_to()..];
    error.error_len().is_none().then(|| half[0].leading_ones() as usize - half.len())
}

impl Expr {
    /// The fewest symbols in a match.
    fn shortest(&self) -> Option<usize> {
        match self {
            Self::Bytes(..) | Self::Token(_) => Some(1),
            Self::All(_, shortest) | Self::Any(_, shortest) => *shortest,
            Self::Repeat(_, 0, _) => Some(0),
            &Self::Repeat(Parts(ref parts), min, _) => Some(
                parts[0].shortest()? * min as usize + parts[1].shortest()? * (min as usize - 1),
            ),
            Self::Text(text, written) => {
                let Some((end, token)) = text.until else { return lacking(written) };
                let begun = (1..end.len()).filter(|&len| written.ends_with(&end.as_bytes()[..len]));
                let afresh = lacking(written)? + if token.is_some() { 1 } else { end.len() };
                begun.map(|len| end.len() - len).chain([afresh]).min()
            }
        }
    }
}

/// Every way to go on, each as the expressions still to come, last first.
#[derive(Clone, Default)]
pub struct Oracle(BTreeSet<Vec<Expr>>);

impl Oracle {
    pub fn new(expr: Expr) -> Self {
        Self::of(vec![vec![expr]])
    }

    /// Opens each way up until it ends or is about to read.
    fn of(mut pending: Vec<Vec<Expr>>) -> Self {
        let (mut met, mut ways) = (BTreeSet::new(), BTreeSet::new());
        while let Some(way) = pending.pop() {
            let Some((next, rest)) = way.split_last() else {
                ways.insert(way);
                continue;
            };
            let then = |parts: &[Expr]| rest.iter().chain(parts.iter().rev()).cloned().collect();
            match next {
                Expr::All(Parts(parts), _) => pending.push(then(parts)),
                Expr::Any(Parts(parts), _) => pending.extend(parts.chunks(1).map(then)),
                Expr::Repeat(..) if !met.insert(way.clone()) => {}
                &Expr::Repeat(ref parts, min, max) => {
                    let (item, separator) = (parts.0[0].clone(), parts.0[1].clone());
                    pending.extend((min == 0).then(|| then(&[])));
                    pending.extend((min <= 1 && max >= 1).then(|| then(&parts.0[..1])));
                    let less = if max == u32::MAX { max } else { max.saturating_sub(1) };
                    let more = Expr::Repeat(parts.clone(), min.max(2) - 1, less);
                    pending.extend((max >= 2).then(|| then(&[item, separator, more])));
                }
                _ => {
                    if matches!(next, Expr::Text(it, text) if it.until.is_none() && lacking(text) == Some(0))
                    {
                        pending.push(then(&[]));
                    }
                    ways.insert(way);
                }
            }
        }
        Self(ways)
    }

    pub fn after(&self, symbol: Symbol) -> Self {
        let step = |way: &Vec<Expr>| {
            let (next, rest) = way.split_last()?;
            let left = match (next, symbol) {
                (&Expr::Bytes(first, last), Symbol::Byte(it)) if (first..=last).contains(&it) => {
                    None
                }
                (&Expr::Token(token), Symbol::Token(it)) if token == it => None,
                (Expr::Text(text, written), Symbol::Token(it))
                    if text.until?.1 == Some(it) && lacking(written) == Some(0) =>
                {
                    None
                }
                (Expr::Text(text, written), Symbol::Byte(byte)) => {
                    let written = [written, &[byte][..]].concat();
                    lacking(&written)?;
                    let first = written.trim_ascii_start().first().copied();
                    if text.banned.iter().any(|it| written.ends_with(it.as_bytes()))
                        || first.is_some() && first == text.not_first
                    {
                        return None;
                    }
                    let has_ended = text.until.is_some_and(|it| written.ends_with(it.0.as_bytes()));
                    (!has_ended).then(|| Expr::Text(text.clone(), written))
                }
                _ => return None,
            };
            Some(rest.iter().cloned().chain(left).collect())
        };
        Self::of(self.0.iter().filter_map(step).collect())
    }

    /// The fewest symbols that end the reply, if any do.
    pub fn distance(&self) -> Option<usize> {
        self.0.iter().filter_map(|way| way.iter().map(Expr::shortest).sum()).min()
    }

    pub fn is_reasoning(&self) -> bool {
        self.0
            .iter()
            .any(|way| matches!(way.last(), Some(Expr::Text(text, _)) if text.is_reasoning))
    }
}
