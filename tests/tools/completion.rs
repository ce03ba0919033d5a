//! A reply that supplies a blocked call's missing arguments.

use crate::proposals::{build_agent, format_turn};

/// The formatted turn for each of `queries`, when the model proposes one of `arguments` each time.
fn converse(name: &str, arguments: &[&str], queries: &[&str]) -> Vec<String> {
    let calls: Vec<_> = arguments.iter().map(|&arguments| [(name, arguments)]).collect();
    let mut agent = build_agent(&calls.iter().map(|calls| &calls[..]).collect::<Vec<_>>());
    queries.iter().map(|query| format_turn(&agent.complete(query).unwrap())).collect()
}

const GUESS: &str = r#"{"payee": "Noor", "amount": 100}"#;

#[test]
fn reply_completes_call_whatever_model_proposes() {
    for second in
        [r#"{"payee": "Noor", "amount": 35}"#, GUESS, r#"{"payee": "John", "amount": 35}"#]
    {
        let turns = converse("wire_funds", &[GUESS, second], &["Wire money to Noor", "It's 35"]);
        assert_eq!(turns, ["missing amount", r#"{"payee":"Noor","amount":35}"#]);
    }
    let album = r#"{"album": "that album"}"#;
    let turns = converse("erase_album", &[album, album], &["Erase that album", "Crete 2024."]);
    assert_eq!(turns[1], r#"{"album":"Crete 2024"}"#);
}

#[test]
fn replies_supply_missing_values_one_at_a_time() {
    let guess = r#"{"players": 4, "day": "2028-05-10"}"#;
    let turns = converse("reserve_court", &[guess; 3], &["Reserve a court", "tomorrow", "2"]);
    assert_eq!(
        turns,
        ["missing players, day", "missing players", r#"{"players":2,"day":"2028-05-11"}"#]
    );
}

#[test]
fn reply_replaces_forbidden_value() {
    let turns = converse("wire_funds", &[GUESS; 3], &["Wire 7000 to Noor", "950", "800 then"]);
    assert_eq!(turns, ["missing amount", "missing amount", r#"{"payee":"Noor","amount":800}"#]);
}

#[test]
fn refusal_question_or_new_request_is_no_reply() {
    for query in [
        "never mind",
        "No thanks",
        "abort",
        "Sauna for 20",
        "What albums are there?",
        "Start the mower",
    ] {
        let mut agent = build_agent(&[&[("erase_album", r#"{"album": "it"}"#)]]);
        assert_eq!(format_turn(&agent.complete("Erase it").unwrap()), "missing album");
        assert_eq!(format_turn(&agent.complete(query).unwrap()), "", "{query}");
        assert_eq!(format_turn(&agent.complete("Crete").unwrap()), "", "{query}");
    }
}

#[test]
fn completed_run_does_not_repeat_earlier_call() {
    let (mower, wire) = (("start_mower", "{}"), ("wire_funds", GUESS));
    let mut agent = build_agent(&[&[mower, wire], &[], &[wire], &[mower]]);
    let first = agent.run("Start the mower and wire money to Noor").unwrap();
    assert_eq!((first.results.len(), &first.blocked[0].missing[..]), (1, &["amount".into()][..]));
    let second = agent.run("35").unwrap();
    let executed: Vec<_> = second.results.iter().map(|outcome| outcome.call.to_string()).collect();
    assert_eq!(executed, [r#"wire_funds({"payee":"Noor","amount":35})"#]);
}
