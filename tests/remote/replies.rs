//! Replies in the shapes that particular servers produce.

use needle::{Agent, Error, Json, Mode, Needle, NeedleTool, RemoteError, Schema, Toolbox, Tools};
use serde_json::{Value, json};

use crate::mock::{Mock, Person, RIGHT, TEXT, call_message, choice, content, http};

const QUERY: &str = "Get the forecast for Oslo for 3 days.";

fn build_agent(needle: Needle) -> Agent {
    let properties = json!({"city": {"type": "string"}, "days": {"type": "integer"},
        "hourly": {"type": "boolean"}});
    let parameters = json!({"type": "object", "properties": properties});
    let tools = json!([{"name": "forecast", "parameters": parameters}]).to_string();
    Agent::new(needle, Toolbox::new().declare(Tools::compile(&tools).unwrap())).unwrap()
}

/// Tokens as SGLang reports them: `bytes` is the encoding of the decoded text.
fn build_logprobs(tokens: &[(&str, f64)]) -> Value {
    let tokens = tokens.iter().map(|(text, probability)| {
        json!({"token": text, "bytes": text.as_bytes(), "logprob": probability.ln()})
    });
    json!({"content": Vec::from_iter(tokens)})
}

/// The confidence of each call that a reply with `tokens` gives for `query`.
fn compute_confidences(query: &str, arguments: &[&str], tokens: &[(&str, f64)]) -> Vec<f64> {
    let calls = Vec::from_iter(arguments.iter().map(|arguments| ("forecast", *arguments)));
    let reply = json!({"message": call_message(&calls), "logprobs": build_logprobs(tokens)});
    let turn = build_agent(Mock::saying([choice(reply)]).needle()).complete(query).unwrap();
    let calls = turn.calls.iter().chain(turn.blocked.iter().map(|blocked| &blocked.call));
    calls.map(|call| (call.confidence * 1e6).round() / 1e6).collect()
}

#[test]
fn usage_at_the_sent_token_limit_is_truncation_despite_finish_reason() {
    let number = |value: i64| Json::Number(value.into());
    for (parameter, completion_tokens, is_truncated) in [
        (None, 49, false),
        (None, 50, true),
        (Some(("max_tokens", number(20))), 20, true),
        (Some(("max_tokens", number(90))), 50, false),
        (Some(("max_tokens", number(-1))), 50, false),
        (Some(("max_tokens", Json::Null)), 50, false),
        (Some(("max_completion_tokens", number(90))), 50, false),
        (Some(("max_completion_tokens", number(90))), 90, true),
        (Some(("max_completion_tokens", Json::Null)), 50, true),
    ] {
        let message = call_message(&[("forecast", r#"{"city": "Oslo"}"#)]);
        let body = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}],
            "usage": {"completion_tokens": completion_tokens}});
        let mock = Mock::saying([http(200, "", &body.to_string())]);
        let server = parameter
            .iter()
            .fold(mock.server(), |server, (name, value)| server.parameter(name, value.clone()));
        match build_agent(Needle::remote(server).max_tokens(50)).complete(QUERY) {
            Err(Error::Remote(RemoteError::Truncated)) if is_truncated => {}
            Ok(turn) if !is_truncated => assert_eq!(turn.calls.len(), 1),
            result => panic!("{parameter:?} with {completion_tokens} tokens gave {result:?}"),
        }
        let request = &mock.seen()[0].body;
        assert!(request["max_tokens"].is_null() || request["max_completion_tokens"].is_null());
    }
}

#[test]
fn finish_reason_tool_calls_without_a_call_is_an_error() {
    for message in [json!({"content": null}), json!({"content": "Sure.", "tool_calls": []})] {
        let mock =
            Mock::saying([choice(json!({"message": message, "finish_reason": "tool_calls"}))]);
        let error = build_agent(mock.needle()).complete(QUERY).unwrap_err();
        assert!(matches!(error, Error::Remote(RemoteError::Malformed(_))), "{error}");
    }
}

#[test]
fn reasoning_before_the_json_is_skipped() {
    let draft = r#"Perhaps {"name": "May", "age": 3}."#;
    for text in [
        format!("<think>\n{draft}\n</think>\n\n{RIGHT}"),
        format!("\n<think></think>```json\n{RIGHT}\n```"),
        format!("{draft}\n</think>\n{RIGHT}"),
        format!("{draft}</think>{RIGHT}"),
    ] {
        let mut needle = Mock::saying([content(&text)]).needle().retries(0);
        assert_eq!(needle.extract::<Person>(TEXT).unwrap().age, 34, "{text}");
    }
    let mut needle = Mock::saying([content(&format!("<think>{RIGHT}"))]).needle();
    let error = needle.extract::<Person>(TEXT).unwrap_err();
    assert!(matches!(error, Error::Remote(RemoteError::Invalid { .. })), "{error}");
}

#[test]
fn reasoning_tags_inside_a_json_string_are_text() {
    let json = r#"{"name": "<think>a</think>1", "age": 34}"#;
    for text in [json.into(), format!("<think>b</think>{json}")] {
        let mut needle = Mock::saying([content(&text)]).needle().mode(Mode::Free);
        assert_eq!(needle.extract::<Person>(TEXT).unwrap(), Person::from_json(json).unwrap());
    }
}

#[test]
fn agent_answer_excludes_reasoning() {
    let mock = Mock::saying([content("<think>No tool is needed.</think>\nHello.")]);
    let turn = build_agent(mock.needle()).complete("Hello").unwrap();
    assert_eq!(turn.answer.as_deref(), Some("Hello."));
}

#[test]
fn field_confidence_includes_the_tokens_of_a_split_character() {
    // SGLang reports U+FFFD for each part. vLLM reports nothing, then the whole character.
    for [first_part, second_part] in [["\u{fffd}", "\u{fffd}"], ["", "ë"]] {
        let logprobs = build_logprobs(&[
            (r#"{"name": "Zo"#, 1.0),
            (first_part, 0.5),
            (second_part, 0.8),
            (r#" Okafor", "age": "#, 1.0),
            ("34", 0.9),
            ("}", 1.0),
        ]);
        let reply = choice(json!({"message": {"content": RIGHT}, "logprobs": logprobs}));
        let found = Mock::saying([reply]).needle().extract_with(&Schema::<Person>::of(), TEXT);
        for (field, expected) in found.unwrap().fields.iter().zip([0.4, 0.9]) {
            assert!((field.confidence - expected).abs() < 1e-9, "{field:?}");
        }
    }
}

#[test]
fn calls_that_differ_only_in_split_characters_get_their_own_confidence() {
    let opening = (r#"{"name": "forecast", "arguments": {"city": ""#, 1.0);
    let closing = (r#""}}"#, 1.0);
    let tokens =
        [opening, ("\u{fffd}", 0.5), ("\u{fffd}京", 0.5), closing, opening, ("大阪", 0.9), closing];
    let arguments = [r#"{"city": "東京"}"#, r#"{"city": "大阪"}"#];
    let query = "Get the forecast for 東京 and 大阪.";
    assert_eq!(compute_confidences(query, &arguments, &tokens), [0.25, 0.9]);
}

#[test]
fn xml_style_calls_have_the_probability_of_their_tokens() {
    let query = "Get the hourly forecast for Oslo for 3 days, and the forecast for Lima.";
    let arguments = [r#"{"city": "Oslo", "days": 3, "hourly": true}"#, r#"{"city": "Lima"}"#];
    let draft = (r#"<think>forecast with {"city": "Lima"}</think>"#, 0.1);
    let qwen = [
        draft,
        ("<tool_call>\n<function=", 0.3),
        ("forecast", 0.5),
        (">\n<parameter=city>\nOslo\n</parameter>\n<parameter=days>\n3", 1.0),
        ("\n</parameter>\n<parameter=hourly>\n", 1.0),
        ("True", 0.8),
        ("\n</parameter>\n</function>\n</tool_call>", 1.0),
        ("\n<tool_call>\n<function=", 0.3),
        ("forecast>\n<parameter=city>\nLima", 0.9),
        ("\n</parameter>\n</function>\n</tool_call>", 1.0),
    ];
    assert_eq!(compute_confidences(query, &arguments, &qwen), [0.4, 0.9]);
    let glm = [
        ("<tool_call>", 0.3),
        ("forecast<arg_key>city</arg_key><arg_value>", 1.0),
        ("Lima", 0.7),
        ("</arg_value></tool_call>", 1.0),
    ];
    assert_eq!(compute_confidences(query, &arguments[1..], &glm), [0.7]);
    assert_eq!(compute_confidences(query, &[r#"{"city": "Oslo"}"#], &glm), [0.0]);
}

#[test]
fn context_overflow_is_recognized_in_each_servers_wording() {
    let with_message = |message: &str| json!({"error": {"message": message}});
    for body in [
        json!({"object": "error", "message": "Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens)."}),
        with_message(
            "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
        ),
        with_message(
            "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
        ),
        with_message("Input tokens exceed the configured limit of 8192 tokens."),
        with_message(&format!("{} exceeds the Context Window", "A long preamble. ".repeat(40))),
        json!({"error": {"message": "Shorten it.", "code": "context_length_exceeded"}}),
        json!([with_message(
            "The input token count (9) exceeds the maximum number of tokens allowed (8)."
        )]),
    ] {
        let mock = Mock::saying([http(400, "", &body.to_string())]);
        let error = mock.needle().extract::<Person>(TEXT).unwrap_err();
        assert!(matches!(error, Error::Remote(RemoteError::TooLong(_))), "{error}");
    }
}
