//! The credentials in a key and a URL, in each spelling that a server may echo.

use std::cmp::Reverse;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::Url;

use crate::Json;

/// Anything shorter turns up by chance, like the `EMPTY` that stands for no key.
const MIN_LEN: usize = 8;
/// Some gateways take a token in the path. The names of routes are shorter than this.
const MIN_SEGMENT_LEN: usize = 20;
/// The most bytes of a server's words that an error quotes.
const MAX_QUOTE: usize = 400;
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The longest is first, so that no part of it outlasts a shorter one's removal.
#[derive(Clone, Default)]
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub fn in_url(url: &Url) -> Secrets {
        let pairs = url.query().unwrap_or_default().split('&');
        let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or(("", pair)));
        let values = pairs.filter(|(name, _)| !name.ends_with("version")).map(|(_, value)| value);
        let segments = url.path().split('/').filter(|it| it.len() >= MIN_SEGMENT_LEN);
        let login = url.password().unwrap_or(url.username());
        let likely = values.chain([url.username()]).filter(|it| it.len() >= MIN_LEN);
        let mut secrets = Secrets::default();
        for part in likely.chain(segments).chain([login]) {
            secrets.add(part);
            secrets.add(&percent_decode_str(part).decode_utf8_lossy());
        }
        secrets
    }

    pub fn add(&mut self, secret: &str) {
        let quoted = Json::from(secret).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        let encoded = utf8_percent_encode(secret, ENCODED).to_string();
        self.0.extend([secret.into(), escaped.into(), escaped.replace('/', "\\/"), encoded]);
        self.0.retain(|it| !it.is_empty());
        self.0.sort_by_key(|it| Reverse(it.len()));
    }

    /// The start of `text`, on one line and without the secrets.
    pub fn quote(&self, text: &str) -> String {
        let text = self.0.iter().fold(text.to_owned(), |text, it| text.replace(it, "***"));
        let end = text.floor_char_boundary(MAX_QUOTE);
        let words = text[..end].split(|c: char| c.is_whitespace() || c.is_control());
        let words = words.filter(|it| !it.is_empty()).chain((end < text.len()).then_some("…"));
        Vec::from_iter(words).join(" ")
    }

    /// Whether an answer holds a secret that it cannot have read in the request's own text.
    pub fn are_leaked(&self, answer: &str, request: &str) -> bool {
        self.0.iter().any(|it| it.len() >= MIN_LEN && answer.contains(it) && !request.contains(it))
    }
}
