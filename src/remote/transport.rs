//! Posts a request until it succeeds, within limits on time and size.
//!
//! Requests run on a thread of their own, so a caller may be inside any async runtime or none.

use std::error::Error;
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, SystemTime};
use std::{io, iter, thread};

use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::Url;
use reqwest::header::{LOCATION, RETRY_AFTER};
use tokio::runtime::{Builder, Runtime};

use super::error::CONNECT_FAILURE;
use super::reply::ErrorBody;
use super::secrets::Secrets;
use super::{RemoteError, Server};

const FIRST_WAIT: Duration = Duration::from_millis(500);

/// OpenAI's error code for a prompt that exceeds the context, whatever the message.
const OVERFLOW_CODE: &str = "context_length_exceeded";
/// Lower-case parts of the messages with which servers report such a prompt.
const OVERFLOW_PHRASES: [&str; 9] = [
    "context length",                       // vLLM, SGLang, OpenAI
    "maximum model length",                 // vLLM
    "maximum allowed length",               // SGLang
    "context size",                         // llama-server
    "context window",                       // OpenAI
    "tokens exceed the configured limit",   // OpenAI
    "prompt is too long",                   // Anthropic
    "exceed context limit",                 // Anthropic
    "exceeds the maximum number of tokens", // Gemini
];

static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(1).thread_name("needle-remote").enable_all().build()
});

impl Server {
    /// The body of a successful reply.
    pub(super) fn post(&self, body: &str) -> Result<String, RemoteError> {
        let mut failures = 0;
        loop {
            let error = match self.post_once(body) {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            thread::sleep(self.wait(&error, failures).ok_or(error)?);
            failures += 1;
        }
    }

    /// How long to wait before the next try, if there is to be one.
    fn wait(&self, error: &RemoteError, earlier_failures: u32) -> Option<Duration> {
        let asked = match error {
            RemoteError::Status { status: 408 | 429 | 500 | 502.., retry_after, .. } => {
                retry_after.unwrap_or_default()
            }
            RemoteError::Connection { .. } | RemoteError::TimedOut(_) => Duration::ZERO,
            _ => return None,
        };
        // With jitter, so that a batch's requests do not all come back together.
        let doubled = FIRST_WAIT * 2_u32.pow(earlier_failures.min(20));
        let back_off = doubled.min(self.max_wait).mul_f64(0.5 + fastrand::f64() / 2.0);
        (earlier_failures < self.retries && asked <= self.max_wait).then(|| back_off.max(asked))
    }

    fn post_once(&self, body: &str) -> Result<String, RemoteError> {
        let failed = |reason: &dyn Error| RemoteError::Connection {
            origin: self.url.origin().ascii_serialization(),
            reason: reason.to_string(),
        };
        let (sender, receiver) = mpsc::channel();
        let (server, body) = (self.clone(), body.to_owned());
        let runtime = RUNTIME.as_ref().map_err(|error| failed(error))?;
        runtime.spawn(async move { sender.send(server.exchange(body).await) });
        receiver.recv().map_err(|error| failed(&error))?
    }

    async fn exchange(&self, body: String) -> Result<String, RemoteError> {
        let failed = |error: reqwest::Error| match error.is_timeout() {
            true => RemoteError::TimedOut(self.timeout),
            false => RemoteError::connection(&self.url, error, &self.secrets),
        };
        let request = self.client.post(self.url.clone()).headers(self.headers.clone());
        let mut reply = request.timeout(self.timeout).body(body).send().await.map_err(failed)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(failed)? {
            if bytes.len() + chunk.len() > self.max_reply_bytes {
                return Err(RemoteError::TooLarge(self.max_reply_bytes));
            }
            bytes.extend_from_slice(&chunk);
        }
        let (status, text) = (reply.status(), String::from_utf8_lossy(&bytes));
        if status.is_success() {
            return Ok(text.into());
        }

        let header = |name| reply.headers().get(name).and_then(|it| it.to_str().ok());
        let ErrorBody { message, code } = ErrorBody::parse(&text);
        let is_overflow = code.as_deref() == Some(OVERFLOW_CODE) || {
            let message = message.to_lowercase();
            OVERFLOW_PHRASES.iter().any(|phrase| message.contains(phrase))
        };
        let message = match header(LOCATION).filter(|_| status.is_redirection()) {
            Some(target) => format!("redirects are not followed; it points to {target}"),
            None if text.trim().is_empty() => status.canonical_reason().unwrap_or("").into(),
            None => message,
        };
        let (status, message) = (status.as_u16(), self.secrets.quote(&message));
        if status == 413 || matches!(status, 400 | 422) && is_overflow {
            return Err(RemoteError::TooLong(message));
        }
        let retry_after = header(RETRY_AFTER).and_then(|it| delay(it, SystemTime::now()));
        Err(RemoteError::Status { status, message, retry_after })
    }
}

impl RemoteError {
    pub(super) fn connection(url: &Url, error: reqwest::Error, secrets: &Secrets) -> RemoteError {
        let prefix = if error.is_connect() { CONNECT_FAILURE } else { "" };
        let error = error.without_url();
        let causes = iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let reason = secrets.quote(&Vec::from_iter(causes.map(ToString::to_string)).join(": "));
        RemoteError::Connection {
            origin: url.origin().ascii_serialization(),
            reason: format!("{prefix}{reason}"),
        }
    }
}

/// What a `Retry-After` header asks for, in seconds or as a date.
fn delay(header: &str, now: SystemTime) -> Option<Duration> {
    if let Ok(seconds) = header.parse::<f64>() {
        let delay = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        return (seconds >= 0.0).then_some(delay);
    }
    let date = DateTimeParser::new().parse_timestamp(header).ok()?;
    let date = Duration::from_secs(date.as_second().try_into().ok()?);
    Some(date.saturating_sub(now.duration_since(SystemTime::UNIX_EPOCH).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        let seconds = |header| delay(header, now).map(|it| it.as_secs());
        assert_eq!(seconds("7"), Some(7));
        assert_eq!(seconds("Sun, 09 Sep 2001 01:47:10 GMT"), Some(30));
        assert_eq!(seconds("Sat, 08 Sep 2001 01:47:10 GMT"), Some(0));
        assert_eq!(seconds("1e99"), Some(u64::MAX));
        assert_eq!(["-1", "NaN", "soon"].map(seconds), [None; 3]);
    }

    #[test]
    fn waits_double_up_to_the_cap_and_are_never_less_than_was_asked() {
        let server = Server::new("http://127.0.0.1").unwrap().retries(100);
        let wait = |asked: Option<u64>, failures| {
            let retry_after = asked.map(Duration::from_secs);
            let error = RemoteError::Status { status: 429, message: String::new(), retry_after };
            server.wait(&error, failures).map(|it| it.as_millis())
        };
        assert!((250..=500).contains(&wait(None, 0).unwrap()));
        assert!((2000..=4000).contains(&wait(None, 3).unwrap()));
        assert!((30_000..=60_000).contains(&wait(None, 99).unwrap()));
        assert_eq!(wait(Some(60), 0), Some(60_000));
        assert_eq!([wait(Some(61), 0), wait(None, 100)], [None; 2]);
    }
}
