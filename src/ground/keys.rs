//! One spelling for each value, so that a claim finds its mentions by hash.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use needle_runtime::internal::Decimal;

use super::duration::DurationValue;
use super::mention::{DigitMatch, split_offset};
use super::scan::{is_uuid, link_kind};
use super::{Mention, MentionKind};

/// A claim and a mention are the same value if they share a key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// The canonical encoding of a value. For a time, that is its clock time.
    Value(MentionKind, String),
    /// A time with an offset, converted to UTC.
    Instant(String),
    /// The clock time of a mention without an offset. A claim with any offset matches it.
    Zoneless(String),
    /// The JSON text of a number, for a plain string.
    NumberText(String),
    /// The canonical encoding of a number whose trailing zeros have no meaning, for a plain string.
    Amount(String),
}

/// What a string is, if it has the look of a mention's text.
pub(super) fn kind_of(text: &str) -> Option<MentionKind> {
    let has = |index: usize, byte| text.as_bytes().get(index) == Some(&byte);
    let kind = match text.len() {
        10 if has(4, b'-') && has(7, b'-') => MentionKind::Date,
        _ if is_uuid(text) => MentionKind::Uuid,
        _ if has(4, b'-') && has(13, b':') => MentionKind::DateTime,
        _ if DurationValue::parse(text).is_some() => MentionKind::Duration,
        _ if has(2, b':') => MentionKind::Time,
        _ => link_kind(text).unwrap_or(MentionKind::Number),
    };
    (!compute_claim_keys(kind, text).is_empty()).then_some(kind)
}

/// The keys under which a check finds `mention`.
pub(super) fn compute_mention_keys(mention: &Mention) -> Vec<Key> {
    let (kind, text) = (mention.kind, mention.text.as_str());
    let Some(value) = canonicalize(kind, text) else { return Vec::new() };
    let mut keys = vec![Key::Value(kind, value.clone())];
    match kind {
        MentionKind::Time | MentionKind::DateTime if split_offset(text).1.is_empty() => {
            keys.push(Key::Zoneless(value));
        }
        MentionKind::Time | MentionKind::DateTime => {
            keys.extend(convert_to_utc(kind, text).map(Key::Instant));
        }
        MentionKind::Number if mention.digit_match != DigitMatch::Literal => {
            keys.push(Key::NumberText(text.into()));
            keys.extend((mention.digit_match == DigitMatch::Value).then_some(Key::Amount(value)));
        }
        MentionKind::Url => {
            let address = value.split_once("://").map_or(&*value, |(_, address)| address);
            keys.push(Key::Value(kind, address.into()));
            // The scanner added `https://`, so the source allows either web scheme.
            if mention.span.len() < text.len() {
                keys.push(Key::Value(kind, format!("http://{address}")));
            }
        }
        _ => {}
    }
    keys
}

/// The keys to look up for a claim. Empty if `text` is no valid value of `kind`.
pub(super) fn compute_claim_keys(kind: MentionKind, text: &str) -> Vec<Key> {
    let Some(value) = canonicalize(kind, text) else { return Vec::new() };
    let is_time = matches!(kind, MentionKind::Time | MentionKind::DateTime);
    if !is_time || split_offset(text).1.is_empty() {
        return vec![Key::Value(kind, value)];
    }
    convert_to_utc(kind, text)
        .map_or(Vec::new(), |utc| vec![Key::Instant(utc), Key::Zoneless(value)])
}

/// The keys to look up for a plain string that parses as a number. It may be a code or a version.
pub(super) fn compute_digit_keys(text: &str) -> Vec<Key> {
    let whole = text.trim_start_matches('-').split('.').next().unwrap_or(text);
    let is_code = whole.len() > 1 && whole.starts_with('0') || text.contains(['e', 'E', '+']);
    let amount = canonicalize(MentionKind::Number, text).filter(|_| !is_code);
    [Key::NumberText(text.into())].into_iter().chain(amount.map(Key::Amount)).collect()
}

fn canonicalize(kind: MentionKind, text: &str) -> Option<String> {
    Some(match kind {
        MentionKind::Number => Decimal::parse_truncated(text)?.0.to_string(),
        MentionKind::Date => text.parse::<Date>().ok()?.to_string(),
        MentionKind::Time => split_offset(text).0.parse::<Time>().ok()?.to_string(),
        MentionKind::DateTime => split_offset(text).0.parse::<DateTime>().ok()?.to_string(),
        MentionKind::Duration => {
            let DurationValue { months, nanoseconds } = DurationValue::parse(text)?;
            format!("{months} {nanoseconds}")
        }
        MentionKind::Url => canonicalize_url(text),
        _ => text.to_lowercase(),
    })
}

/// The same instant as a time or date-time `text`, with the offset `Z`.
pub(super) fn convert_to_utc(kind: MentionKind, text: &str) -> Option<String> {
    let (local, offset) = split_offset(text);
    let minutes = match offset.split_once(':') {
        Some((hours, minutes)) => {
            let size = i64::from(hours[1..].parse::<u8>().ok()?) * 60
                + i64::from(minutes.parse::<u8>().ok()?);
            if offset.starts_with('-') { -size } else { size }
        }
        None if offset.len() <= 1 => 0,
        None => return None,
    };
    let shift = SignedDuration::from_mins(minutes);
    Some(if kind == MentionKind::Time {
        format!("{}Z", local.parse::<Time>().ok()?.wrapping_sub(shift))
    } else {
        let utc = local.parse::<DateTime>().ok()?.checked_sub(shift).ok()?;
        (utc.year() >= 0).then(|| format!("{utc}Z"))?
    })
}

/// Removes trailing slashes, and lowercases the scheme and the host.
fn canonicalize_url(text: &str) -> String {
    let host_start = text.find("://").map_or(0, |index| index + 3);
    let host_len = text[host_start..].find(['/', '?', '#']).unwrap_or(text.len() - host_start);
    let (origin, path) = text.split_at(host_start + host_len);
    origin.to_lowercase() + path.trim_end_matches('/')
}
