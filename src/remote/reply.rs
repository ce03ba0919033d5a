//! Parses a chat completion. Only an answer that the model has finished gets through.

use super::RemoteError;
use super::logprobs::Logprobs;
use super::secrets::Secrets;
pub(crate) use crate::extract::description::string;
use crate::{Json, NeedleTool};

const REASONING_START: &str = "<think>";
const REASONING_END: &str = "</think>";

pub(crate) struct Reply {
    pub content: String,
    /// Each call's name, and its arguments as they were written.
    pub calls: Vec<(String, String)>,
    pub logprobs: Logprobs,
    /// The assistant message with all its members, unless it contains a credential.
    pub message: Option<Json>,
}

impl Reply {
    /// `token_limit` is the request's limit on completion tokens, if it had one.
    pub(super) fn read(
        body: &str,
        token_limit: Option<i64>,
        secrets: &Secrets,
    ) -> Result<Reply, RemoteError> {
        let malformed = |problem: &str, quotation: &str| {
            RemoteError::Malformed(format!("{problem}: {}", secrets.quote(quotation)))
        };
        let reply = Json::from_json(body).map_err(|_| malformed("it is not JSON", body))?;
        let choice = list(&reply, "choices").first();
        let Some((choice, message)) =
            choice.and_then(|choice| Some((choice, choice.get("message")?)))
        else {
            return Err(malformed("it has no message", &ErrorBody::parse(body).message));
        };
        if let Some(refusal) = string(message, "refusal").filter(|refusal| !refusal.is_empty()) {
            return Err(RemoteError::Refused(secrets.quote(refusal)));
        }
        // vLLM reports `tool_calls` for a reply that it cut, and drops the unfinished argument.
        let token_count =
            reply.get("usage").and_then(|usage| get_integer(usage, "completion_tokens"));
        let is_at_limit = token_count.zip(token_limit).is_some_and(|(count, limit)| count >= limit);
        let calls = list(message, "tool_calls");
        match string(choice, "finish_reason").unwrap_or_default() {
            "content_filter" => {
                return Err(RemoteError::Refused("a content filter withheld the answer".into()));
            }
            "length" | "model_length" => return Err(RemoteError::Truncated),
            _ if is_at_limit => return Err(RemoteError::Truncated),
            reason @ ("abort" | "error" | "repetition" | "insufficient_system_resource") => {
                return Err(malformed("it ended early", reason));
            }
            reason @ ("tool_calls" | "function_call") if calls.is_empty() => {
                return Err(malformed("it has no tool call, despite its finish_reason", reason));
            }
            _ => {}
        }
        let parts = list(message, "content").iter().filter_map(|part| string(part, "text"));
        Ok(Reply {
            content: string(message, "content").into_iter().chain(parts).collect(),
            calls: calls.iter().map(Reply::parse_call).collect(),
            logprobs: choice.get("logprobs").and_then(Logprobs::read).unwrap_or_default(),
            message: Some(message.clone()),
        })
    }

    /// The name and the arguments of `{"name": ..., "arguments": ...}`, or of its `function` member.
    pub fn parse_call(call: &Json) -> (String, String) {
        let call = call.get("function").unwrap_or(call);
        let arguments = match call.get("arguments") {
            None | Some(Json::Null) => "{}".into(),
            Some(Json::String(text)) if text.trim().is_empty() => "{}".into(),
            Some(Json::String(text)) => text.clone(),
            Some(value) => value.to_string(),
        };
        (string(call, "name").unwrap_or_default().into(), arguments)
    }

    /// The content without the reasoning, which a server that has no reasoning parser leaves in it.
    pub fn text(&self) -> &str {
        let content = self.content.trim();
        match content.split_once(REASONING_END) {
            // Some chat templates put the start tag in the prompt.
            Some((reasoning, text))
                if reasoning.starts_with(REASONING_START) || reasoning.ends_with('\n') =>
            {
                text.trim_start()
            }
            _ => content,
        }
    }

    /// The content without reasoning, and without a Markdown code fence around it.
    pub fn json(&self) -> &str {
        let json = strip_code_fence(self.text());
        // An end tag inside valid JSON is part of a string.
        match self.text().split_once(REASONING_END) {
            Some((_, rest)) if Json::from_json(json).is_err() => {
                let rest = strip_code_fence(rest.trim_start());
                if Json::from_json(rest).is_ok() { rest } else { json }
            }
            _ => json,
        }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &String> {
        self.calls.iter().flat_map(|(name, arguments)| [name, arguments]).chain([&self.content])
    }
}

fn strip_code_fence(text: &str) -> &str {
    let code = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    code.map_or(text, |code| code.strip_prefix("json").unwrap_or(code).trim())
}

/// The body of an error response.
pub(super) struct ErrorBody {
    /// The server's message, or else the whole body.
    pub message: String,
    /// Such as `context_length_exceeded`.
    pub code: Option<String>,
}

impl ErrorBody {
    pub fn parse(body: &str) -> ErrorBody {
        let Ok(json) = Json::from_json(body) else {
            return ErrorBody { message: body.into(), code: None };
        };
        // Gemini wraps the error in an array.
        let json = match &json {
            Json::Array(items) if !items.is_empty() => &items[0],
            json => json,
        };
        let error = json.get("error").unwrap_or(json);
        let message = string(error, "message").or(string(json, "error")).or(string(json, "detail"));
        ErrorBody {
            message: message.map_or_else(|| json.to_string(), String::from),
            code: string(error, "code").map(String::from),
        }
    }
}

pub(crate) fn list<'a>(object: &'a Json, key: &str) -> &'a [Json] {
    if let Some(Json::Array(items)) = object.get(key) { items } else { &[] }
}

pub(super) fn get_integer(object: &Json, key: &str) -> Option<i64> {
    if let Json::Number(number) = object.get(key)? { number.to_i64() } else { None }
}
