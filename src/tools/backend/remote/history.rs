//! Sends the model's earlier turns back to the server.
//!
//! A turn keeps every member that it came with: DeepSeek rejects one without its
//! `reasoning_content`, and Gemini one without the thought signature on its first call. So blocked
//! calls stay in the turn too, and each gets a result that says it was not executed.

use std::collections::HashSet;

use super::{Names, parse_call_list};
use crate::remote::{Reply, list, message, object, string};
use crate::tools::conversation::{Made, ServerTurn, Step};
use crate::{Json, Message, NeedleTool, Role};

/// The maximum size of a message that is retained, about 250,000 tokens of reasoning. A larger one
/// is sent back as its answer and its executed calls only.
const MAX_MESSAGE_BYTES: usize = 1 << 20;
const BLOCKED_RESULT: &str = "error: the call was blocked, and was not executed";

pub(super) fn retain_turn(reply: &Reply, is_in_prompt: bool) -> Option<ServerTurn> {
    let message = reply.message.as_ref()?.to_string();
    (message.len() <= MAX_MESSAGE_BYTES)
        .then(|| ServerTurn { message, call_list: is_in_prompt.then(|| reply.json().into()) })
}

/// The assistant message for a turn that is asked for again. It has `text` and no calls, since
/// servers reject a history with calls that they cannot parse.
pub(super) fn build_rejected_message(reply: &Reply, text: &str) -> Json {
    build_text_message(reply.message.clone().unwrap_or_default(), text)
}

/// The messages for `step` in a request that has `tools`. `call_count` numbers the generated ids.
pub(super) fn build_native_messages(
    step: &Step,
    names: &Names,
    call_count: &mut usize,
) -> Vec<Json> {
    let mut assistant = parse_message(step);
    let server_calls = list(&assistant, "tool_calls");
    let calls = pair_calls(server_calls.iter().map(Reply::parse_call).collect(), step, names);
    let (mut tool_calls, mut results, mut used_ids) = (Vec::new(), Vec::new(), HashSet::new());
    for (index, call) in calls.into_iter().enumerate() {
        *call_count += 1;
        let mut tool_call = server_calls.get(index).cloned().unwrap_or_default();
        let id = string(&tool_call, "id").filter(|id| !id.is_empty() && !used_ids.contains(*id));
        // Mistral's template requires nine letters or digits.
        let id = id.map_or_else(|| format!("call{call_count:05}"), String::from);
        let mut function = tool_call.get("function").cloned().unwrap_or_default();
        let original = string(&function, "arguments").and_then(|text| Json::from_json(text).ok());
        if original.as_ref() != Some(&call.arguments) {
            set_member(&mut function, "arguments", Json::String(call.arguments.to_string()));
        }
        set_member(&mut function, "name", Json::String(call.name));
        set_member(&mut tool_call, "id", id.as_str().into());
        set_member(&mut tool_call, "type", "function".into());
        set_member(&mut tool_call, "function", function);
        tool_calls.push(tool_call);
        results.push(object([
            ("role", "tool".into()),
            ("tool_call_id", id.as_str().into()),
            ("content", Json::String(call.result)),
        ]));
        used_ids.insert(id);
    }
    if tool_calls.is_empty() && step.answer.is_none() {
        return Vec::new();
    }
    if assistant.get("content").is_none() {
        set_member(&mut assistant, "content", step.answer.clone().map_or(Json::Null, Json::String));
    }
    set_calls(&mut assistant, tool_calls);
    [vec![assistant], results].concat()
}

/// The messages for `step` in a request whose prompt lists the tools.
pub(super) fn build_in_prompt_messages(step: &Step, names: &Names) -> Vec<Json> {
    let call_list = step.server_turn.as_ref().and_then(|turn| turn.call_list.as_deref());
    let server_calls = call_list.and_then(|json| parse_call_list(json).ok());
    let calls = pair_calls(server_calls.unwrap_or_default(), step, names);
    let call_list = calls.iter().map(|call| {
        object([("name", call.name.as_str().into()), ("arguments", call.arguments.clone())])
    });
    let text = object([("calls", Json::Array(call_list.collect()))]).to_string();
    let results = calls.iter().map(|call| {
        message(Message::new(Role::User, format!("{} gave: {}", call.name, call.result)))
    });
    [build_text_message(parse_message(step), &text)].into_iter().chain(results).collect()
}

/// A call and its result, as the server is told of them.
struct HistoryCall {
    name: String,
    arguments: Json,
    result: String,
}

/// Returns an entry for each of `server_calls`, then one for each call of `step` that is none of them.
///
/// The checks may have dropped or corrected arguments. So an executed call replaces the server's call
/// of that tool with which it shares the most arguments.
fn pair_calls(server_calls: Vec<(String, String)>, step: &Step, names: &Names) -> Vec<HistoryCall> {
    let blocked = server_calls.into_iter().map(|(name, arguments)| HistoryCall {
        name: super::names::sanitize_name(&name),
        // Servers parse the arguments in a history, and reject all but objects.
        arguments: match Json::from_json(&arguments) {
            Ok(arguments @ Json::Object(_)) => arguments,
            _ => object([]),
        },
        result: BLOCKED_RESULT.into(),
    });
    let mut calls: Vec<_> = blocked.collect();
    let mut unpaired_indices: Vec<_> = (0..calls.len()).collect();
    for made in &step.calls {
        let name = names.sent(&made.call.name);
        let candidates =
            unpaired_indices.iter().copied().filter(|&index| calls[index].name == name);
        // Reversed, since the last of equal maxima is chosen.
        let best_index = candidates.rev().max_by_key(|&index| score_match(made, &calls[index]));
        let executed = HistoryCall {
            name: name.into(),
            arguments: made.call.arguments.clone(),
            result: made.told(),
        };
        match best_index {
            Some(index) => calls[index] = executed,
            None => calls.push(executed),
        }
        unpaired_indices.retain(|&index| Some(index) != best_index);
    }
    calls
}

fn score_match(made: &Made, candidate: &HistoryCall) -> (bool, usize) {
    let Json::Object(members) = &made.call.arguments else { return (false, 0) };
    let shared = members.iter().filter(|(key, value)| candidate.arguments.get(key) == Some(value));
    (made.call.arguments == candidate.arguments, shared.count())
}

/// The retained message of `step`, or null.
fn parse_message(step: &Step) -> Json {
    let message = step.server_turn.as_ref().and_then(|turn| Json::from_json(&turn.message).ok());
    message.unwrap_or_default()
}

fn build_text_message(mut assistant: Json, text: &str) -> Json {
    set_member(&mut assistant, "content", text.into());
    set_calls(&mut assistant, Vec::new());
    assistant
}

/// OpenAI rejects an empty `tool_calls`, which other servers return.
fn set_calls(assistant: &mut Json, tool_calls: Vec<Json>) {
    set_member(assistant, "role", "assistant".into());
    if !tool_calls.is_empty() {
        set_member(assistant, "tool_calls", Json::Array(tool_calls));
    } else if let Json::Object(members) = assistant {
        members.retain(|(key, _)| key != "tool_calls");
    }
}

/// Makes `target` an object first, if it is none.
fn set_member(target: &mut Json, key: &str, value: Json) {
    let Json::Object(members) = target else { return *target = object([(key, value)]) };
    match members.iter_mut().find(|(name, _)| name == key) {
        Some((_, member)) => *member = value,
        None => members.push((key.into(), value)),
    }
}
