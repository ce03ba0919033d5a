//! [`Server`]: where a model is, and how to treat it.

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, Url, redirect};

use super::RemoteError;
use super::secrets::Secrets;
use crate::Json;

/// An OpenAI-compatible server, such as vLLM, SGLang, llama-server or a hosted API.
///
/// Its clones share their connections.
///
/// ```no_run
/// use needle::{Needle, NeedleTool, Server};
///
/// #[derive(NeedleTool)]
/// struct Contact {
///     name: String,
/// }
///
/// let server = Server::new("http://localhost:8000/v1")?.model("Qwen/Qwen3-8B");
/// let contact: Contact = Needle::remote(server).extract("Ask for Maria Gonzalez.")?;
/// # Ok::<(), needle::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Server {
    pub(super) client: Client,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) secrets: Secrets,
    pub(super) parameters: Vec<(String, Json)>,
    pub(super) timeout: Duration,
    pub(super) retries: u32,
    pub(super) max_wait: Duration,
    pub(super) max_reply_bytes: usize,
    pub(super) concurrency: usize,
    pub(crate) has_tools_in_prompt: bool,
}

impl Server {
    /// The server whose API is at `url`. A bare host stands for its `/v1`. Nothing is sent yet.
    ///
    /// # Errors
    ///
    /// If that is no HTTP or HTTPS URL, or TLS cannot be set up.
    pub fn new(url: &str) -> Result<Server, RemoteError> {
        let url = endpoint(url)?;
        let mut secrets = Secrets::in_url(&url);
        let failed = |error| RemoteError::connection(&url, error, &secrets);
        let builder = Client::builder().redirect(redirect::Policy::none());
        let builder = if is_loopback(&url) { builder.no_proxy() } else { builder };
        let client = builder.build().map_err(failed)?;
        // A login in the URL is sent encoded, and may be echoed so.
        let request = client.post(url.clone()).build().map_err(failed)?;
        if let Some(login) = request.headers().get(AUTHORIZATION).and_then(|it| it.to_str().ok()) {
            secrets.add(login.trim_start_matches("Basic "));
        }
        let json = HeaderValue::from_static("application/json");
        Ok(Server {
            client,
            url,
            headers: HeaderMap::from_iter([(CONTENT_TYPE, json)]),
            secrets,
            parameters: Vec::new(),
            timeout: Duration::from_secs(120),
            retries: 3,
            max_wait: Duration::from_secs(60),
            max_reply_bytes: 16 << 20,
            concurrency: 8,
            has_tools_in_prompt: false,
        })
    }

    /// Names the model. A server that has only one needs no name.
    pub fn model(self, name: &str) -> Server {
        self.parameter("model", name.into())
    }

    /// Sends `key` as a bearer token, without the whitespace around it. An empty one is not sent.
    ///
    /// # Errors
    ///
    /// If it holds a control character.
    pub fn api_key(mut self, key: &str) -> Result<Server, RemoteError> {
        let key = key.trim_start_matches('\u{feff}').trim();
        if !key.is_empty() {
            let value = HeaderValue::from_str(&format!("Bearer {key}"));
            let mut value = value.map_err(|_| RemoteError::InvalidKey)?;
            value.set_sensitive(true);
            self.headers.insert(AUTHORIZATION, value);
            self.secrets.add(key);
        }
        Ok(self)
    }

    /// Sets a member of every request, in place of Needle's own. `Json::Null` leaves it out, as for
    /// a model that refuses `logprobs` or `temperature`.
    pub fn parameter(mut self, name: &str, value: Json) -> Server {
        self.parameters.retain(|it| it.0 != name);
        self.parameters.push((name.into(), value));
        self
    }

    /// Sets how long one request may take, up to its reply's last byte. The default is 2 minutes.
    pub fn timeout(mut self, timeout: Duration) -> Server {
        self.timeout = timeout;
        self
    }

    /// Sets how often a request is sent again after a time-out, a broken connection or a status
    /// that may pass, such as 429 or 503. The default is 3.
    pub fn retries(mut self, retries: u32) -> Server {
        self.retries = retries;
        self
    }

    /// Sets the longest wait before a retry. If `Retry-After` asks for more, the request fails at
    /// once. The default is a minute.
    pub fn max_wait(mut self, wait: Duration) -> Server {
        self.max_wait = wait;
        self
    }

    /// Sets the size of the largest reply that is read. The default is 16 MiB.
    pub fn max_reply_bytes(mut self, bytes: usize) -> Server {
        self.max_reply_bytes = bytes;
        self
    }

    /// Sets how many requests of a batch are under way at once, from 1 up. The default is 8.
    pub fn concurrency(mut self, requests: usize) -> Server {
        self.concurrency = requests.max(1);
        self
    }

    /// Lists an agent's tools in the prompt and asks for the calls by `response_format`, for a model
    /// or a server that does not take `tools`.
    pub fn tools_in_prompt(mut self, is_on: bool) -> Server {
        self.has_tools_in_prompt = is_on;
        self
    }
}

fn endpoint(url: &str) -> Result<Url, RemoteError> {
    let mut url = Url::parse(url).map_err(|error| RemoteError::InvalidUrl(error.to_string()))?;
    if !["http", "https"].contains(&url.scheme()) {
        return Err(RemoteError::InvalidUrl("it must start with http:// or https://".into()));
    }
    let base = match url.path().trim_end_matches('/') {
        "" => "/v1",
        path => path.trim_end_matches("/chat/completions"),
    };
    url.set_path(&format!("{base}/chat/completions"));
    Ok(url)
}

/// A proxy has no way to this machine's own ports, and would be shown the key.
fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

impl fmt::Debug for Server {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Server")
            .field("origin", &self.url.origin().ascii_serialization())
            .field("timeout", &self.timeout)
            .field("retries", &self.retries)
            .field("concurrency", &self.concurrency)
            .finish_non_exhaustive()
    }
}
