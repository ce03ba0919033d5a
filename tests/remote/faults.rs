use std::time::Duration;

use needle::{Agent, Error, Needle, RemoteError, Server, Toolbox, Tools};
use serde_json::json;

use crate::mock::{KEY, Mock, Person, RIGHT, TEXT, calls, choice, content, http};

fn failure(server: Server) -> RemoteError {
    match Needle::remote(server).extract::<Person>(TEXT) {
        Err(Error::Remote(error)) => error,
        other => panic!("{other:?}"),
    }
}

#[test]
fn passing_faults_are_retried_up_to_the_limit() {
    let busy = http(429, "retry-after: Sun, 09 Sep 2001 01:47:10 GMT\r\n", "");
    let mock =
        Mock::saying([busy, String::new(), http(503, "retry-after: 0\r\n", ""), content(RIGHT)]);
    assert!(mock.needle().extract::<Person>(TEXT).is_ok());

    let mock = Mock::saying([http(500, "", "")]);
    assert!(matches!(failure(mock.server().retries(2)), RemoteError::Status { status: 500, .. }));
    assert_eq!(mock.seen().len(), 3);
}

#[test]
fn a_server_that_asks_for_a_longer_wait_than_the_cap_is_left_alone() {
    for wait in ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        let mock = Mock::saying([http(429, &format!("retry-after: {wait}\r\n"), "")]);
        let RemoteError::Status { retry_after, .. } = failure(mock.server()) else { panic!() };
        assert!(retry_after >= Some(Duration::from_secs(3600)));
        assert_eq!(mock.seen().len(), 1);
    }
}

#[test]
fn each_lasting_fault_is_named_and_not_retried() {
    let ended = |reason| choice(json!({"message": {"content": RIGHT}, "finish_reason": reason}));
    let cases = [
        (http(401, "", r#"{"error": {"message": "Bad key."}}"#), "HTTP 401: Bad key."),
        (http(404, "", ""), "HTTP 404: Not Found"),
        (http(400, "", r#"{"message": "over the context length"}"#), "too long for the server"),
        (http(200, "", "<html>\n\u{1b}Log in</html>"), "not JSON: <html> Log in</html>"),
        (http(200, "", &"[".repeat(100_000)), "not JSON: [[["),
        (http(200, "", r#"{"error": "no credit"}"#), "no message: no credit"),
        (choice(json!({"message": {"refusal": "I cannot."}})), "refused: I cannot."),
        (ended("content_filter"), "refused: a content filter"),
        (ended("length"), "raise max_tokens"),
        (ended("abort"), "ended early"),
    ];
    for (reply, expected) in cases {
        let mock = Mock::saying([reply]);
        let message = failure(mock.server()).to_string();
        assert!(message.contains(expected) && message.len() < 500, "{message}");
        assert_eq!(mock.seen().len(), 1);
    }
}

#[test]
fn a_server_that_stalls_in_the_head_or_the_body_times_out_and_the_next_call_works() {
    for start in ["HTTP/1.1 200", "HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{\"choices\""] {
        let mock = Mock::saying([start.into(), content(RIGHT)]);
        let server = mock.server().timeout(Duration::from_secs(1));
        let mut needle = Needle::remote(server.retries(0));
        let error = needle.extract::<Person>(TEXT).unwrap_err();
        assert!(matches!(error, Error::Remote(RemoteError::TimedOut(_))));
        assert_eq!(needle.extract::<Person>(TEXT).unwrap().age, 34);
    }
}

#[test]
fn a_reply_is_dropped_once_it_passes_the_cap() {
    let endless = format!("HTTP/1.1 200 OK\r\n\r\n{}", " ".repeat(5000));
    let server = Mock::saying([endless]).server().max_reply_bytes(4000);
    assert!(matches!(failure(server), RemoteError::TooLarge(4000)));
}

#[test]
fn a_reply_with_a_flood_of_values_or_of_calls_is_refused() {
    let values = Mock::saying([content(&format!("[{}1]", "1,".repeat(1 << 20)))]);
    let error = values.needle().extract::<Vec<u8>>("1").unwrap_err();
    assert!(error.to_string().contains("more values than max_tokens"), "{error}");

    let flood = Mock::saying([calls(&[("Person", RIGHT); 10_000])]);
    let toolbox = Toolbox::new().declare(Tools::<Person>::of().unwrap());
    let error = Agent::new(flood.needle(), toolbox).unwrap().complete(TEXT).unwrap_err();
    assert!(error.to_string().contains("128"), "{error}");
}

#[test]
fn a_redirect_is_not_followed() {
    let other = Mock::saying([content(RIGHT)]);
    let mock = Mock::saying([http(307, &format!("location: {}/?k={KEY}\r\n", other.url), "")]);
    let message = failure(mock.server()).to_string();
    assert!(message.ends_with(&format!("{}/?k=***", other.url)), "{message}");
    assert!(other.seen().is_empty());
}

#[test]
fn no_credential_shows_wherever_it_is_given_and_however_it_is_echoed() {
    let echoes: [fn(&str) -> String; 8] = [
        |_| String::new(),
        |head| http(401, "", head),
        |head| {
            // An error's quotation ends in the middle of the secret.
            let secret = &head[head.find("01234").unwrap()..];
            let lead = if head.contains(KEY) { "sk-test/" } else { "" };
            http(401, "", &format!("{}{lead}{secret}", "x".repeat(392 - lead.len())))
        },
        |head| http(500, "", &json!({"error": {"message": head}}).to_string().replace('/', "\\/")),
        |head| http(200, "", head),
        |head| choice(json!({"message": {"refusal": head}})),
        content,
        |head| content(&json!({"name": head, "age": 34}).to_string()),
    ];
    for echo in echoes {
        let mock = Mock::new(move |_, request| echo(&request.head));
        let url = mock.url.replace("//", "//me:0123456789%21@");
        let url = format!("{url}/0123456789-0123456789/v1?key=q0123456789");
        for server in [Server::new(&url).unwrap().retries(0), mock.server()] {
            let error = failure(server.clone());
            let shown = format!("{server:?} {error} {error:?}");
            // The second is how the login starts in Base64.
            assert!(!shown.contains("01234") && !shown.contains("bWU6MDEy"), "{shown}");
        }
    }
}

#[test]
fn a_bad_url_or_key_is_refused_without_being_repeated() {
    for url in ["localhost:1/?key=secret", "http://me:secret@/", "secret", ""] {
        let error = Server::new(url).unwrap_err();
        assert!(matches!(&error, RemoteError::InvalidUrl(why) if !why.contains("secret")));
    }
    let server = Mock::saying([String::new()]).server();
    assert!(matches!(server.api_key("a\nb"), Err(RemoteError::InvalidKey)));
}

#[test]
fn the_url_may_be_a_host_a_base_or_the_endpoint() {
    let mock = Mock::saying([content(RIGHT)]);
    for path in ["", "/", "/v1/", "/v1/chat/completions"] {
        let server = Server::new(&format!("{}{path}?a=b", mock.url)).unwrap();
        Needle::remote(server).extract::<Person>(TEXT).unwrap();
    }
    assert!(mock.seen().iter().all(|it| it.head.starts_with("POST /v1/chat/completions?a=b ")));
}
