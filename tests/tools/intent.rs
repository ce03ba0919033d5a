//! Which queries ask for a call.

use crate::proposals::assert_cases;

const STUDY_FAN_ON: &str = r#"{"room": "study", "on": true}"#;
const NOOR_40: &str = r#"{"payee": "Noor", "amount": 40}"#;

#[test]
fn request_passes_in_any_wording() {
    let queries = [
        "Unlock the gate",
        "Could you unlock the gate?",
        "hey, can you please open the gate",
        "I'd like the gate unlocked",
        "I need you to unlock the gate.",
        "The gate is stuck shut. Unlock it, if you can.",
        "Is the gate locked? Unlock it.",
        "gate",
        "Öffne das Tor",
    ];
    assert_cases(&queries.map(|query| (query, "unlock_gate", "{}", "")));
}

#[test]
fn question_does_not_ask_for_action() {
    const QUESTION: &str = "Unrequested(Question)";
    assert_cases(&[
        ("Is the gate unlocked?", "unlock_gate", "{}", QUESTION),
        ("how do i unlock the gate", "unlock_gate", "{}", QUESTION),
        ("Hi. Did I wire 40 to Noor? Thanks", "wire_funds", NOOR_40, QUESTION),
        ("Did you feed the hens?", "dispense_seed", "{}", QUESTION),
        ("Gate status", "unlock_gate", "{}", QUESTION),
        ("The study fan is on?", "set_fan", STUDY_FAN_ON, QUESTION),
        ("Is there much pollen in Graz?", "get_pollen", r#"{"city": "Graz"}"#, ""),
    ]);
}

#[test]
fn statement_asks_only_for_tool_that_records_it() {
    const STATEMENT: &str = "Unrequested(Statement)";
    assert_cases(&[
        ("I wired 40 to Noor", "wire_funds", NOOR_40, STATEMENT),
        ("The builder set the study fan on", "set_fan", STUDY_FAN_ON, STATEMENT),
        ("Noor sent me 40", "wire_funds", NOOR_40, STATEMENT),
        ("Ines wired Noor 40", "wire_funds", NOOR_40, STATEMENT),
        ("The study fan is on", "set_fan", STUDY_FAN_ON, STATEMENT),
        ("I swam 800 meters", "log_swim", r#"{"meters": 800}"#, ""),
        ("I logged 800 meters", "log_swim", r#"{"meters": 800}"#, STATEMENT),
    ]);
}

#[test]
fn time_or_condition_without_argument_blocks_action() {
    assert_cases(&[
        ("Unlock the gate tomorrow", "unlock_gate", "{}", r#"Unrequested(Deferred("tomorrow"))"#),
        ("At noon, start the mower", "start_mower", "{}", r#"Unrequested(Deferred("At noon"))"#),
        (
            "Start the mower in 20 minutes",
            "start_mower",
            "{}",
            r#"Unrequested(Deferred("in 20 minutes"))"#,
        ),
        (
            "When I leave, start the mower",
            "start_mower",
            "{}",
            r#"Unrequested(Deferred("When I leave"))"#,
        ),
        ("Start the mower, actually never mind", "start_mower", "{}", "Unrequested(Withdrawn)"),
        (
            "Send Noor a note to call if it rains tomorrow",
            "send_note",
            r#"{"to": "Noor", "body": "call if it rains tomorrow"}"#,
            "",
        ),
    ]);
}

#[test]
fn other_verb_or_object_blocks_action() {
    assert_cases(&[
        ("Lock the gate", "unlock_gate", "{}", r#"Unrequested(OtherOperation("Lock"))"#),
        ("Turn off the pump", "turn_on_pump", "{}", r#"Unrequested(OtherOperation("off"))"#),
        (
            "Copy the album Crete",
            "erase_album",
            r#"{"album": "Crete"}"#,
            r#"Unrequested(OtherOperation("Copy"))"#,
        ),
        (
            "Show the album Crete",
            "erase_album",
            r#"{"album": "Crete"}"#,
            r#"Unrequested(OtherOperation("Show"))"#,
        ),
        ("Remove the album Crete", "erase_album", r#"{"album": "Crete"}"#, ""),
        (
            "Erase the task Crete",
            "erase_album",
            r#"{"album": "Crete"}"#,
            r#"Unrequested(OtherObject("task Crete"))"#,
        ),
        ("Start the boiler", "start_mower", "{}", r#"Unrequested(OtherObject("boiler"))"#),
    ]);
}
