use needle::tools::{Choice, Objection};
use needle::{Agent, Error, Needle, RemoteError, Toolbox, Tools};
use serde_json::json;

use crate::mock::{Mock, call_message, calls, choice, content, http, logprobs};

const QUERY: &str = "What is the weather in Oslo?";
const OSLO: &str = r#"{"city": "Oslo"}"#;

/// Its state is the names of the tools that have been executed.
fn agent(needle: Needle, names: &[&str]) -> Agent<Vec<String>> {
    let schema = json!({"type": "object", "properties": {"city": {"$ref": "#/$defs/city"}},
        "required": ["city"], "$defs": {"city": {"type": "string"}}});
    let tools =
        Vec::from_iter(names.iter().map(|name| json!({"name": name, "parameters": schema})));
    let tools = Tools::compile(&json!(tools).to_string()).unwrap();
    let toolbox = Toolbox::with_state(Vec::new()).handle(tools, |executed, call| {
        executed.push(call.name);
        "sunny".to_owned()
    });
    Agent::new(needle, toolbox).unwrap()
}

#[test]
fn a_run_executes_calls_once_and_feeds_their_results_back() {
    let mock = Mock::saying([calls(&[("weather", OSLO); 2]), content("It is sunny.")]);
    let mut agent = agent(mock.needle(), &["weather"]);
    let run = agent.run(QUERY).unwrap();
    assert_eq!(agent.state(), &["weather"]);
    assert_eq!(run.answer.as_deref(), Some("It is sunny."));
    assert_eq!(run.confidence, 0.0);

    let body = &mock.seen()[1].body;
    let id = &body["messages"][2]["tool_calls"][0]["id"];
    assert_eq!(
        body["messages"][3],
        json!({"role": "tool", "tool_call_id": id, "content": "sunny"})
    );
    assert_eq!(body["tools"][0]["function"]["parameters"]["required"][0], "city");
}

#[test]
fn unknown_unselected_and_invalid_calls_are_never_executed() {
    let bad = [("erase", OSLO), ("news", OSLO), ("weather", "{\"city\": 3}"), ("weather", "{\"ci")];
    let mock = Mock::saying([calls(&bad)]);
    let mut agent = agent(mock.needle(), &["weather", "news"]);
    let run = agent.set_choice(Choice::Tool("weather".into())).run(QUERY).unwrap();
    assert!(agent.state().is_empty());
    assert_eq!(run.blocked.len(), 4);
    assert!(run.blocked.iter().all(|it| matches!(it.objection, Objection::Invalid(_))));

    let retry = &mock.seen()[1];
    assert!(
        ["no tool named news", "in weather, city: "]
            .iter()
            .all(|it| retry.last_message().contains(it))
    );
    assert_eq!(retry.body["tool_choice"], "required");
    assert_eq!(retry.body["tools"].as_array().unwrap().len(), 1);
}

#[test]
fn a_corrected_call_is_taken_and_checked_against_the_query() {
    let mock = Mock::saying([calls(&[("weather", "")]), calls(&[("weather", OSLO)])]);
    let mut agent = agent(mock.needle(), &["weather"]).strict(true);
    assert_eq!(agent.complete(QUERY).unwrap().calls.len(), 1);
    agent.reset();
    let turn = agent.complete("What is the weather in Lima?").unwrap();
    assert!(matches!(turn.blocked[0].objection, Objection::Ungrounded(_)));
}

#[test]
fn names_that_servers_refuse_are_sent_plain_and_distinct() {
    let long = "x".repeat(70);
    let names = ["sky.get", "sky get", "sky_get", "天気", &format!("{long}1"), &format!("{long}2")];
    let mock = Mock::new(|_, request| {
        let tools = request.body["tools"].as_array().unwrap().iter();
        let sent = Vec::from_iter(tools.map(|it| (it["function"]["name"].as_str().unwrap(), OSLO)));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
        match sent.iter().all(|(name, _)| name.len() <= 64 && name.chars().all(is_plain)) {
            true => calls(&sent),
            false => http(400, "", "bad name"),
        }
    });
    let mut agent = agent(mock.needle(), &names).max_tools(6);
    agent.run(QUERY).unwrap();
    assert_eq!(agent.state(), &names);
    assert!(!mock.seen()[1].body.to_string().contains("sky.get"));
}

#[test]
fn a_threshold_blocks_calls_that_are_unsure_or_have_no_logprobs() {
    let message = call_message(&[("weather", OSLO), ("news", OSLO)]);
    let written = r#"{"name":"weather","arguments":{"city":"Oslo"}} {"name":"news","arguments":{"city":"Oslo"}}"#;
    let scored = choice(json!({"message": message, "logprobs": logprobs(written, b'h')}));
    let mock = Mock::saying([scored, calls(&[("weather", OSLO)])]);
    let mut agent = agent(mock.needle(), &["weather", "news"]).min_confidence(0.6);
    let turn = agent.complete(QUERY).unwrap();
    assert_eq!((&*turn.calls[0].name, turn.confidence), ("news", 1.0));
    assert!((turn.blocked[0].call.confidence - 0.5).abs() < 1e-9);
    assert_eq!(agent.complete(QUERY).unwrap().blocked[0].objection, Objection::NoConfidence);
}

#[test]
fn a_missing_required_call_and_a_truncated_turn_are_errors() {
    let cut = json!({"message": call_message(&[("weather", OSLO)]), "finish_reason": "length"});
    let mock = Mock::saying([choice(cut), content("No.")]);
    let mut agent = agent(mock.needle(), &["weather"]);
    assert!(matches!(agent.run(QUERY), Err(Error::Remote(RemoteError::Truncated))));
    let run = agent.set_choice(Choice::Required).run(QUERY);
    assert!(matches!(run, Err(Error::Remote(RemoteError::NoCall))));
    assert!(agent.state().is_empty());
}

#[test]
fn old_queries_give_way_when_the_servers_context_is_full() {
    let mock = Mock::new(|_, request| match request.body["messages"].as_array().unwrap().len() {
        ..=4 => content("Hello."),
        _ => http(400, "", "the request exceeds the available context size"),
    });
    let mut agent = agent(mock.needle(), &["weather"]);
    for query in ["One", "Two", "Three"] {
        agent.complete(query).unwrap();
    }
    assert_eq!(mock.seen().pop().unwrap().body["messages"][1]["content"], "Two");
}

#[test]
fn tools_in_the_prompt_are_called_under_a_response_format() {
    let call = |city| json!({"calls": [{"name": "sky_get", "arguments": {"city": city}}]});
    let replies = [json!([]), call(json!("Oslo")), json!({"calls": []})];
    let mock = Mock::saying(replies.map(|it| content(&it.to_string())));
    let mut agent = agent(Needle::remote(mock.server().tools_in_prompt(true)), &["sky.get"]);
    agent.run(QUERY).unwrap();
    assert_eq!(agent.state(), &["sky.get"]);

    let last = mock.seen().pop().unwrap();
    assert_eq!(last.last_message(), "sky_get gave: sunny");
    let schema = &last.body["response_format"]["json_schema"]["schema"];
    assert!(jsonschema::is_valid(schema, &call(json!("Oslo"))));
    assert!(!jsonschema::is_valid(schema, &call(json!(3))));
}
