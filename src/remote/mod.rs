//! The same calls against an OpenAI-compatible server, whose replies are never trusted.
//!
//! A [`Server`] posts a chat, and `reply` takes what comes back apart. `extract` holds that to the
//! schema and the text, as the agent's back end does for calls. `logprobs` gives the confidence.

mod error;
mod extract;
mod logprobs;
mod reply;
mod schema;
mod secrets;
mod server;
mod transport;

pub use error::RemoteError;
pub(crate) use extract::{Answer, Extractor};
pub(crate) use reply::{Reply, list, string};
pub(crate) use schema::{build_schema_members, remove_unused_definitions};
pub use server::Server;

use crate::decode::sample::Sampler;
use crate::{Error, Json, Message, Needle, NeedleTool};

/// The request members that limit an answer's tokens. Servers obey the first that is present.
const TOKEN_LIMIT_MEMBERS: [&str; 3] = ["n_predict", "max_completion_tokens", "max_tokens"];

/// A server, and how its model is to sample.
pub(crate) struct Chat<'a> {
    server: &'a Server,
    max_tokens: usize,
    temperature: f32,
    seed: Option<u64>,
}

impl<'a> Chat<'a> {
    pub fn new(server: &'a Server, needle: &Needle) -> Chat<'a> {
        let Needle { max_tokens, temperature, seed, .. } = *needle;
        Chat { server, max_tokens, temperature, seed }
    }

    fn sampling(&self) -> Result<Vec<(&'static str, Json)>, Error> {
        // It refuses the temperatures that JSON has no number for.
        Sampler::new(self.temperature, self.seed)?;
        let mut sampling = vec![
            ("max_tokens", Json::from_json(&self.max_tokens.to_string())?),
            ("temperature", Json::from_json(&self.temperature.to_string())?),
            ("logprobs", Json::Bool(true)),
            // llama-server gives none for 0, and twenty a token if it is not told.
            ("top_logprobs", number(1)),
        ];
        sampling.extend(self.seed.map(|seed| ("seed", number(seed.cast_signed()))));
        Ok(sampling)
    }

    /// `shape` holds the members of the request that say what the answer must be.
    pub fn ask(&self, messages: &[Json], shape: &[(&str, Json)]) -> Result<Reply, Error> {
        let sampling = self.sampling()?;
        let parameters = &self.server.parameters;
        let is_unset = |name: &str| parameters.iter().all(|(key, _)| key != name);
        let has_token_limit = parameters.iter().any(|(key, value)| {
            TOKEN_LIMIT_MEMBERS.contains(&key.as_str()) && *value != Json::Null
        });
        let sampling = sampling.iter().filter(|(name, _)| match *name {
            "max_tokens" => !has_token_limit,
            "top_logprobs" => is_unset("logprobs"),
            _ => true,
        });
        let members = shape.iter().chain(sampling).filter(|(name, _)| is_unset(name));
        let mut body = vec![("messages".to_owned(), Json::Array(messages.into()))];
        body.extend(members.map(|(name, value)| ((*name).to_owned(), value.clone())));
        body.extend(parameters.iter().filter(|(_, value)| *value != Json::Null).cloned());
        let body = Json::Object(body);
        // llama-server takes -1 for no limit.
        let token_limit =
            TOKEN_LIMIT_MEMBERS.iter().find_map(|name| reply::get_integer(&body, name));
        let token_limit = token_limit.filter(|&limit| limit > 0);
        let body = body.to_string();

        let secrets = &self.server.secrets;
        let mut reply = Reply::read(&self.server.post(&body)?, token_limit, secrets)?;
        if reply.texts().any(|text| secrets.are_leaked(text, &body)) {
            return Err(RemoteError::Malformed("the answer repeats the credentials".into()).into());
        }
        // Sent back, a credential would reach the model, and pass this check in later answers.
        reply.message.take_if(|message| secrets.are_leaked(&message.to_string(), &body));
        Ok(reply)
    }
}

fn needs_json_escape(character: char) -> bool {
    matches!(character, '"' | '\\' | ..'\u{20}')
}

pub(crate) fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    Json::Object(members.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

pub(crate) fn number(integer: i64) -> Json {
    Json::Number(integer.into())
}

pub(crate) fn message(message: Message) -> Json {
    object([("role", message.role.name().into()), ("content", Json::String(message.text))])
}

/// The member of a request that asks for an answer under `schema`.
pub(crate) fn response_format(schema: &Json) -> (&'static str, Json) {
    let name = vec![("name".into(), "answer".into())];
    let json_schema = Json::Object([name, build_schema_members("schema", schema)].concat());
    ("response_format", object([("type", "json_schema".into()), ("json_schema", json_schema)]))
}
