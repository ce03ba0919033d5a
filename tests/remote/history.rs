//! The assistant turns that an agent sends back.

use needle::{Agent, Needle, Toolbox, Tools};
use serde_json::{Value, json};

use crate::mock::{KEY, Mock, choice, content};

const QUERY: &str = "What is the weather in Oslo?";
const OSLO: &str = r#"{"city": "Oslo"}"#;

fn build_agent(needle: Needle) -> Agent {
    let parameters =
        json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]});
    let tools = json!([{"name": "weather", "parameters": parameters}]).to_string();
    let toolbox = Toolbox::new().handle(Tools::compile(&tools).unwrap(), |_, _| "sunny".to_owned());
    Agent::new(needle, toolbox).unwrap()
}

fn build_call(id: &str, arguments: &str) -> Value {
    json!({"id": id, "type": "function", "function": {"name": "weather", "arguments": arguments}})
}

/// Runs `QUERY` on a server whose first turn is `message`. Returns the second request's messages
/// after the query.
fn replay_message(message: &Value, is_in_prompt: bool) -> Vec<Value> {
    let mock = Mock::saying([choice(json!({"message": message})), content(r#"{"calls": []}"#)]);
    let needle = Needle::remote(mock.server().tools_in_prompt(is_in_prompt));
    build_agent(needle.retries(0)).run(QUERY).unwrap();
    mock.seen()[1].body["messages"].as_array().unwrap()[2..].to_vec()
}

#[test]
fn turn_is_sent_back_with_all_its_members_and_its_blocked_calls() {
    let mut invalid_call = build_call("first", r#"{"city": 3}"#);
    invalid_call["extra_content"] = json!({"google": {"thought_signature": "c2ln"}});
    let message = json!({"role": "assistant", "content": null, "reasoning_content": "Look it up.",
        "reasoning_details": [{"data": "opaque"}],
        "tool_calls": [invalid_call, build_call("second", OSLO), build_call("repeat", OSLO)]});
    let messages = replay_message(&message, false);
    assert_eq!(messages[0], message);
    let results = messages[1..]
        .iter()
        .map(|result| (result["tool_call_id"].as_str().unwrap(), result["content"] == "sunny"));
    assert_eq!(Vec::from_iter(results), [("first", false), ("second", true), ("repeat", false)]);
    assert!(messages[1]["content"].as_str().unwrap().contains("not executed"));
}

#[test]
fn unusable_ids_and_arguments_are_replaced() {
    let calls = [build_call("", OSLO), build_call("same", "{\"ci"), build_call("same", "[]")];
    let messages = replay_message(&json!({"tool_calls": calls}), false);
    let expected =
        [build_call("call00001", OSLO), build_call("same", "{}"), build_call("call00003", "{}")];
    assert_eq!(messages[0], json!({"role": "assistant", "content": null, "tool_calls": expected}));
    for (call, result) in expected.iter().zip(&messages[1..]) {
        assert_eq!(call["id"], result["tool_call_id"]);
    }
}

#[test]
fn turn_keeps_its_reasoning_when_tools_are_in_the_prompt() {
    let calls = json!({"calls": [{"name": "weather", "arguments": {"city": "Oslo"}}]});
    let message = json!({"content": calls.to_string(), "reasoning_content": "Look it up."});
    let messages = replay_message(&message, true);
    assert_eq!(messages[0]["reasoning_content"], "Look it up.");
    assert_eq!(messages[0]["content"].as_str().unwrap().parse::<Value>().unwrap(), calls);
    assert_eq!(messages[1]["content"], "weather gave: sunny");
}

#[test]
fn answers_and_rejected_turns_keep_their_reasoning() {
    let rejected = json!({"reasoning_content": "First.", "tool_calls": [build_call("a", "{}")]});
    let answer = json!({"content": "Hello.", "reasoning_content": "Second.", "tool_calls": []});
    let mock = Mock::saying([rejected, answer].map(|message| choice(json!({"message": message}))));
    let mut agent = build_agent(mock.needle());
    agent.complete("Hello").unwrap();
    agent.complete("Goodbye").unwrap();
    let requests = mock.seen();
    assert_eq!(
        requests[1].body["messages"][2],
        json!({"role": "assistant", "content": "weather({})", "reasoning_content": "First."})
    );
    assert_eq!(
        requests[2].body["messages"][2],
        json!({"role": "assistant", "content": "Hello.", "reasoning_content": "Second."})
    );
}

#[test]
fn message_that_is_oversized_or_has_the_key_is_not_retained() {
    for reasoning in ["x".repeat(2 << 20), format!("The key is {KEY}.")] {
        let message =
            json!({"reasoning_content": reasoning, "tool_calls": [build_call("a", OSLO)]});
        let messages = replay_message(&message, false);
        assert!(messages[0].get("reasoning_content").is_none());
        assert_eq!(messages[0]["tool_calls"][0]["id"], messages[1]["tool_call_id"]);
        assert_eq!(messages[1]["content"], "sunny");
    }
}
