//! A turn that a server's model writes, with no masks of ours.
//!
//! It is asked again when a call is not valid. The calls that stay so are proposed all the same,
//! and the check blocks them.

mod history;
mod names;
mod request;

use super::{MAX_CALLS, Proposal, Proposed, Request};
use crate::extract::prompt;
use crate::internal::Reader;
use crate::remote::{Chat, Reply, message};
use crate::{Error, Json, Needle, NeedleTool, ReadError, RemoteError, Server};
use names::Names;

/// The most calls where the tools are listed in the prompt. The schema of the answer allows one more,
/// and so also ends a model that repeats a call before its tokens run out.
const MAX_LISTED_CALLS: usize = 16;

pub(super) fn propose(
    server: &Server,
    needle: &Needle,
    request: &Request<'_>,
) -> Result<Proposed, Error> {
    let is_in_prompt = server.has_tools_in_prompt;
    if is_in_prompt && request.offered.is_empty() {
        return Ok(Proposed { none: Some(1.0), ..Proposed::default() });
    }
    let (chat, names) = (Chat::new(server, needle), Names::new(request));
    let (mut messages, shape) = match is_in_prompt {
        true => request::in_prompt(request, &names),
        false => request::native(request, &names),
    };
    let mut retries = needle.retries;
    loop {
        let reply = chat.ask(&messages, &shape)?;
        let calls =
            if is_in_prompt { parse_call_list(reply.json()) } else { Ok(reply.calls.clone()) };
        let (said, fault) = match calls {
            Err(error) if retries == 0 => {
                return Err(RemoteError::Invalid { text: reply.content, error }.into());
            }
            Err(error) => (reply.content.clone(), error.to_string()),
            Ok(calls) if calls.len() > MAX_CALLS => {
                let fault = format!("it has more than {MAX_CALLS} calls");
                return Err(RemoteError::Malformed(fault).into());
            }
            Ok(calls)
                if is_in_prompt
                    && calls.len() == MAX_LISTED_CALLS + 1
                    && !calls[..MAX_LISTED_CALLS].contains(&calls[MAX_LISTED_CALLS]) =>
            {
                return Err(crate::tools::ToolError::TooManyCalls(MAX_LISTED_CALLS).into());
            }
            Ok(calls) if calls.is_empty() && request.is_required => match retries {
                0 => return Err(RemoteError::NoCall.into()),
                _ => (reply.content.clone(), "a tool must be called".into()),
            },
            Ok(calls) => {
                let faults =
                    Vec::from_iter(calls.iter().filter_map(|it| fault(it, request, &names)));
                if faults.is_empty() || retries == 0 {
                    return Ok(proposed(&reply, calls, &names, is_in_prompt));
                }
                let said = calls.iter().map(|(name, arguments)| format!("{name}({arguments})"));
                let said = Vec::from_iter(said).join("\n");
                let said = if is_in_prompt { reply.content.clone() } else { said };
                (said, format!("{}. No call was executed", faults.join("; ")))
            }
        };
        retries -= 1;
        let [_, correction] = prompt::retry(&said, &fault);
        messages.extend([history::build_rejected_message(&reply, &said), message(correction)]);
    }
}

/// The calls in `{"calls": [...]}`.
fn parse_call_list(json: &str) -> Result<Vec<(String, String)>, ReadError> {
    match Json::from_json(json)?.get("calls") {
        Some(Json::Array(calls)) => Ok(calls.iter().map(Reply::parse_call).collect()),
        _ => Reader::document(json, |_| Err(ReadError::refused(0, &"expected {\"calls\": [...]}"))),
    }
}

fn fault(call: &(String, String), request: &Request<'_>, names: &Names) -> Option<String> {
    let (name, arguments) = call;
    match request.offered().find(|tool| tool.name() == names.own(name)) {
        Some(tool) => Some(format!("in {name}, {}", tool.grammar().validate(arguments).err()?)),
        None => Some(format!("there is no tool named {name}")),
    }
}

fn proposed(
    reply: &Reply,
    calls: Vec<(String, String)>,
    names: &Names,
    is_in_prompt: bool,
) -> Proposed {
    // How likely some words were says nothing of how right it was to make no call.
    let is_empty_list = is_in_prompt && calls.is_empty();
    let none = reply.logprobs.compute_empty_list_probability().filter(|_| is_empty_list);
    let probabilities = reply.logprobs.compute_call_probabilities(&calls);
    let calls =
        calls.into_iter().zip(probabilities).map(|((name, arguments), probability)| Proposal {
            probability: Some(probability),
            name: names.own(&name).into(),
            arguments: Json::from_json(&arguments).unwrap_or(Json::String(arguments)),
        });
    Proposed {
        calls: calls.collect(),
        answer: Some(reply.text().to_owned()).filter(|text| !text.is_empty() && !is_in_prompt),
        none: Some(none.unwrap_or(0.0)),
        server_turn: history::retain_turn(reply, is_in_prompt),
    }
}
