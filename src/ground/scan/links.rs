//! Email addresses, URLs and UUIDs.

use std::borrow::Cow;
use std::ops::Range;

use linkify::{LinkFinder, LinkKind};
use unicode_normalization::char::is_combining_mark;

use super::{MentionKind, Scan, Standing};
use crate::ground::tokens::{Class, stands_alone};

const UUID_BYTES: usize = 36;

pub(in crate::ground) fn is_uuid(text: &str) -> bool {
    let mut groups = text.split('-');
    let is_hex = |group: &str| group.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.len() == UUID_BYTES
        && [8, 4, 4, 4, 12]
            .iter()
            .all(|&len| groups.next().is_some_and(|it| it.len() == len && is_hex(it)))
}

/// The links of one kind. One search for both would read `jo.lee+x@a.org` as the URL `jo.lee`.
fn find_links(text: &str, kind: LinkKind) -> Vec<Range<usize>> {
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(kind == LinkKind::Email).kinds(&[kind]);
    finder.links(text).map(|link| link.start()..link.end()).collect()
}

/// Whether `span` overlaps one of the sorted, disjoint `spans`.
fn overlaps_any(spans: &[Range<usize>], span: &Range<usize>) -> bool {
    let next = spans.partition_point(|other| other.end <= span.start);
    spans.get(next).is_some_and(|other| other.start < span.end)
}

/// `text` with spaces in place of the characters that delimit a link although linkify includes them:
/// non-ASCII punctuation, and adjacent words of a script without spaces. Byte offsets are unchanged.
fn mask_delimiters(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let is_unspaced = |char: char| stands_alone(char) && char.is_alphanumeric();
    let (mut masked, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(first) = rest.chars().next() {
        let run_len = rest.find(|char| !is_unspaced(char)).unwrap_or(rest.len());
        let (piece, after) = rest.split_at(run_len.max(first.len_utf8()));
        let is_kept = if is_unspaced(first) {
            // A path segment, a query value, or a part of an internationalised address.
            masked.ends_with(['/', '=', '#', '_', '@'])
                || masked.strip_suffix('.').is_some_and(|label| label.ends_with(is_unspaced))
                || after.starts_with('@')
        } else {
            let is_apostrophe = first == '’'
                && masked.ends_with(char::is_alphabetic)
                && after.starts_with(|char: char| char.is_ascii_alphabetic());
            first.is_ascii()
                || first.is_alphanumeric()
                || is_combining_mark(first) && !masked.ends_with(' ')
                || is_apostrophe
        };
        masked += &if is_kept { Cow::Borrowed(piece) } else { " ".repeat(piece.len()).into() };
        rest = after;
    }
    masked.into()
}

/// What a text is, if the whole of it is an email address or a URL.
pub(in crate::ground) fn link_kind(text: &str) -> Option<MentionKind> {
    let is_whole = |kind| find_links(text, kind).first() == Some(&(0..text.len()));
    let is_email = !text.contains("://") && is_whole(LinkKind::Email);
    if is_email {
        Some(MentionKind::Email)
    } else {
        is_whole(LinkKind::Url).then_some(MentionKind::Url)
    }
}

impl Scan<'_> {
    pub(super) fn links(&mut self) {
        let (tokens, source) = (self.tokens, self.tokens.source);
        self.each(|scan, at| {
            let span = at.span().start..at.span().start + UUID_BYTES;
            let text = source.get(span.clone()).filter(|text| is_uuid(text))?;
            let end = tokens.at_offset(span.end);
            if end.is_glued() && !end.is(Class::Mark) {
                return None;
            }
            scan.add(span, MentionKind::Uuid, text.to_ascii_lowercase(), Standing::Stated);
            at.take_to(end);
            Some(end)
        });
        let masked = mask_delimiters(source);
        let (mut urls, mut emails) =
            (find_links(&masked, LinkKind::Url), find_links(&masked, LinkKind::Email));
        urls.retain(|url| source[url.clone()].contains("://") || !overlaps_any(&emails, url));
        emails.retain(|email| !overlaps_any(&urls, email));
        let links = urls
            .into_iter()
            .map(|span| (span, false))
            .chain(emails.into_iter().map(|span| (span, true)));
        for (span, is_email) in links {
            let text = &source[span.clone()];
            let is_web = text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("www."));
            if is_email {
                // These may be part of an address, but in `to='ann@x.org'` they are not.
                let text = text.rsplit(['=', '/', '|']).next().unwrap_or(text);
                let text = text.trim_start_matches(['\'', '`', '*', '{']);
                self.add(
                    span.end - text.len()..span.end,
                    MentionKind::Email,
                    text,
                    Standing::Stated,
                );
            } else if text.contains("://") {
                self.add(span.clone(), MentionKind::Url, text, Standing::Stated);
            } else if is_web {
                self.add(
                    span.clone(),
                    MentionKind::Url,
                    format!("https://{text}"),
                    Standing::Stated,
                );
            } else {
                // It may as well be a file's name, or two sentences with no space between them.
                self.add(span, MentionKind::Url, format!("https://{text}"), Standing::Alternative);
                continue;
            }
            let (first, end) = (tokens.at_offset(span.start), tokens.at_offset(span.end));
            for at in first.until(end) {
                if let Some(number) = at.digits(1..=9) {
                    self.add_part(at.span(), number);
                }
            }
            first.take_to(end);
        }
    }
}
