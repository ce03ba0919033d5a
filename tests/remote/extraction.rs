use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use needle::{Error, Json, Mode, Needle, NeedleTool, RemoteError, Schema};
use serde_json::{Value, json};

use crate::mock::{KEY, Mock, Person, RIGHT, TEXT, choice, content, logprobs};

const INVENTED: &str = r#"{"name": "John Doe", "age": 34}"#;

#[test]
fn a_request_has_the_schema_the_key_and_the_settings() {
    let mock = Mock::saying([content(&format!("```json\n{RIGHT}\n```"))]);
    let server = mock.server().model("m").parameter("logprobs", Json::Null);
    let person: Person = Needle::remote(server).seed(7).max_tokens(50).extract(TEXT).unwrap();
    assert_eq!(person, Person { name: "Zoë Okafor".into(), age: 34 });

    let mut seen = mock.seen().remove(0);
    assert!(seen.head.starts_with("POST /v1/chat/completions "));
    assert!(seen.head.contains(&format!("authorization: Bearer {KEY}")));
    assert!(seen.last_message().starts_with(TEXT));
    seen.body["messages"].take();
    let schema: Value = serde_json::from_str(&Person::schema_json()).unwrap();
    let format =
        json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}});
    let expected = json!({"messages": null, "response_format": format, "model": "m", "seed": 7,
        "max_tokens": 50, "temperature": 0});
    assert_eq!(seen.body, expected);
}

#[test]
fn a_server_is_told_the_values_of_an_enum() {
    #[derive(Debug, NeedleTool, PartialEq)]
    enum Tree {
        Oak,
        Elm,
    }
    let mock = Mock::saying([content(r#""Elm""#)]);
    assert_eq!(mock.needle().extract::<Tree>("An elm.").unwrap(), Tree::Elm);
    assert!(mock.seen()[0].last_message().ends_with(r#"("Oak" or "Elm")"#));
}

#[test]
fn an_invalid_or_ungrounded_answer_is_retried_with_its_path_named() {
    let too_old = r#"{"name": "Zoë Okafor", "age": 340}"#;
    let mock = Mock::saying([too_old, INVENTED, "Sure!", RIGHT].map(content));
    assert_eq!(mock.needle().retries(3).extract::<Person>(TEXT).unwrap().age, 34);
    let seen = mock.seen();
    for (request, fault) in seen[1..].iter().zip(["age: ", "name is not in", "(line 1, column 1)"])
    {
        assert!(request.last_message().contains(fault), "{}", request.last_message());
    }
}

#[test]
fn an_answer_that_stays_wrong_is_an_error() {
    let mock = Mock::saying([content(INVENTED)]);
    let error = mock.needle().extract::<Person>(TEXT).unwrap_err();
    assert!(matches!(error, Error::Ungrounded { error, .. } if error.0[0].path == "name"));
    assert_eq!(mock.seen().len(), 2);
    assert_eq!(mock.needle().mode(Mode::Free).extract::<Person>(TEXT).unwrap().name, "John Doe");
}

#[test]
fn a_run_time_schema_is_unwrapped_for_the_server_and_enforced_here() {
    let inner =
        json!({"type": "object", "properties": {"age": {"type": "integer", "maximum": 99}}});
    let tool = json!({"name": "note", "parameters": inner}).to_string();
    let schema = Schema::compile(&tool).unwrap();
    let mock = Mock::saying([content(r#"{"age": 340}"#)]);
    let error = mock.needle().extract_with(&schema, TEXT).unwrap_err();
    assert!(
        matches!(error, Error::Remote(RemoteError::Invalid { error, .. }) if error.path() == "age")
    );
    assert_eq!(mock.seen()[0].body["response_format"]["json_schema"]["schema"], inner);
}

#[test]
fn each_field_has_the_probability_of_its_own_tokens() {
    let tokens = logprobs(&format!("<think>k 3</think>\n{RIGHT}<|end|>"), b'k');
    let mock = Mock::saying([choice(json!({"message": {"content": RIGHT}, "logprobs": tokens}))]);
    let found = mock.needle().extract_with(&Schema::<Person>::of(), TEXT).unwrap();
    let [name, age] = &found.fields[..] else { panic!("{found:?}") };
    assert_eq!((&*name.path, &TEXT[name.span.clone().unwrap()]), ("name", "Zoë Okafor"));
    assert!((name.confidence - 0.5).abs() < 1e-9 && age.confidence > 0.99, "{found:?}");
    let error = mock.needle().min_confidence(0.6).extract::<Person>(TEXT).unwrap_err();
    assert!(matches!(error, Error::LowConfidence { .. }));
}

#[test]
fn fields_are_found_past_escapes_nulls_and_nesting() {
    let json = r#"{"a\":": ["x\\", null, -1.5e3, {"t": true}], "n": null, "f":false}"#;
    let schema = Schema::compile("{}").unwrap();
    let mut needle = Mock::saying([content(json)]).needle().mode(Mode::Free);
    let fields = needle.extract_with(&schema, "").unwrap().fields;
    let paths = Vec::from_iter(fields.iter().map(|it| it.path.replace(r#"["a\":"]"#, "a")));
    assert_eq!(paths, ["a[0]", "a[2]", "a[3].t", "f"]);
}

#[test]
fn without_logprobs_of_the_answer_there_is_no_confidence_and_no_threshold_is_met() {
    for tokens in [Value::Null, logprobs(INVENTED, 0)] {
        let mock =
            Mock::saying([choice(json!({"message": {"content": RIGHT}, "logprobs": tokens}))]);
        let found = mock.needle().extract_with(&Schema::<Person>::of(), TEXT).unwrap();
        assert_eq!((found.confidence, found.fields[1].confidence), (0.0, 0.0));
        let error = mock.needle().min_confidence(0.01).extract::<Person>(TEXT).unwrap_err();
        assert!(matches!(error, Error::Remote(RemoteError::NoLogprobs)));
    }
}

#[test]
fn a_batch_runs_some_at_once_and_keeps_its_order_and_its_failures_apart() {
    let (busy, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let (peak, three) = (Arc::clone(&most), Barrier::new(3));
    let mock = Mock::new(move |_, request| {
        peak.fetch_max(busy.fetch_add(1, SeqCst) + 1, SeqCst);
        three.wait();
        busy.fetch_sub(1, SeqCst);
        let age = &request.last_message()[7..9];
        content(&format!(r#"{{"name": "Ann", "age": {}}}"#, age.replace("25", "null")))
    });
    let texts = Vec::from_iter((20..32).map(|age| format!("Ann is {age}.")));
    let mut needle = Needle::remote(mock.server().concurrency(3)).retries(0);
    let ages = needle.extract_batch::<Person>(&texts).into_iter().map(|it| Some(it.ok()?.age));
    assert!(ages.eq((20..32).map(|age| (age != 25).then_some(age))));
    assert_eq!(most.load(SeqCst), 3);
}

#[test]
fn it_can_be_called_inside_an_async_runtime() {
    let mock = Mock::saying([content(RIGHT)]);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(runtime.block_on(async { mock.needle().extract::<Person>(TEXT) }).unwrap().age, 34);
}
