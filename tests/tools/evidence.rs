//! Which argument values count as given by the user.

use needle::tools::Objection;

use crate::proposals::{assert_cases, build_agent, format_turn};

#[test]
fn required_value_without_evidence_blocks_call() {
    assert_cases(&[
        (
            "Wire a bit to Noor",
            "wire_funds",
            r#"{"payee": "Noor", "amount": 100}"#,
            "missing amount",
        ),
        ("Wire 40 please", "wire_funds", r#"{"payee": "John", "amount": 40}"#, "missing payee"),
        ("Wire 40", "wire_funds", r#"{"payee": "", "amount": 40}"#, "missing payee"),
        (
            "Open the shutters",
            "set_shutters",
            r#"{"room": "study", "position": "open"}"#,
            "missing room",
        ),
        (
            "Study shutters",
            "set_shutters",
            r#"{"room": "study", "position": "open"}"#,
            "missing position",
        ),
        ("Switch on the cellar fan", "set_fan", r#"{"room": "attic", "on": true}"#, "missing room"),
        ("Set the attic fan", "set_fan", r#"{"room": "attic", "on": true}"#, "missing on"),
        (
            "Send Noor a note",
            "send_note",
            r#"{"to": "Noor", "body": "Hello there"}"#,
            "missing body",
        ),
    ]);
}

#[test]
fn reference_to_value_is_no_value() {
    assert_cases(&[
        ("Erase that album", "erase_album", r#"{"album": "that album"}"#, "missing album"),
        ("Erase the last album", "erase_album", r#"{"album": "last"}"#, "missing album"),
        ("Erase the album called last", "erase_album", r#"{"album": "last"}"#, ""),
        ("Erase the album \"that one\"", "erase_album", r#"{"album": "that one"}"#, ""),
        ("Cancel my 4pm lesson", "cancel_lesson", r#"{"lesson_id": "4pm"}"#, "missing lesson_id"),
        (
            "Cancel my piano lesson",
            "cancel_lesson",
            r#"{"lesson_id": "piano lesson"}"#,
            "missing lesson_id",
        ),
        ("Cancel lesson L-204", "cancel_lesson", r#"{"lesson_id": "L-204"}"#, ""),
        ("Send a note to Noor", "send_note", r#"{"to": "Noor", "body": "Noor"}"#, "missing body"),
        (
            "Send a note to Noor",
            "send_note",
            r#"{"to": "Noor", "body": "Send a note to Noor"}"#,
            "missing body",
        ),
    ]);
}

#[test]
fn optional_value_without_evidence_is_omitted() {
    let arguments = r#"{"payee": "Noor", "amount": 40, "currency": "CHF", "memo": "rent"}"#;
    let turn = build_agent(&[&[("wire_funds", arguments)]]).complete("Wire 40 to Noor").unwrap();
    assert_eq!(format_turn(&turn), r#"{"payee":"Noor","amount":40}"#);
    let omitted: Vec<_> = turn.calls[0].omitted.iter().map(|value| &value.path).collect();
    assert_eq!(omitted, ["currency", "memo"]);
    assert_cases(&[
        (
            "Erase the album Crete",
            "erase_album",
            r#"{"album": "Crete", "force": true}"#,
            r#"{"album":"Crete"}"#,
        ),
        ("Force erase the album Crete", "erase_album", r#"{"album": "Crete", "force": true}"#, ""),
        (
            "Create a task Dust, tagged home",
            "create_task",
            r#"{"title": "Dust", "tags": ["home", "weekly"]}"#,
            r#"{"title":"Dust","tags":["home"]}"#,
        ),
    ]);
}

#[test]
fn value_that_follows_from_query_passes() {
    assert_cases(&[
        ("Heat the sauna for an hour and a half", "run_sauna", r#"{"minutes": 90}"#, ""),
        ("Log a swim of 1.5 km", "log_swim", r#"{"meters": 1500}"#, ""),
        ("Heat the sauna for the next hour", "run_sauna", r#"{"minutes": 60}"#, ""),
        ("A tidy-up: erase album A", "erase_album", r#"{"album": "A"}"#, ""),
        ("Set the budget to 3 million", "set_budget", r#"{"millions": 3}"#, ""),
        ("Pollen in NYC?", "get_pollen", r#"{"city": "New York"}"#, ""),
        ("Pollen in Graz, in German", "get_pollen", r#"{"city": "Graz", "language": "de"}"#, ""),
        (
            "Wire 9 francs to Noor",
            "wire_funds",
            r#"{"payee": "Noor", "amount": 9, "currency": "CHF"}"#,
            "",
        ),
        (
            "Shut the attic shutters",
            "set_shutters",
            r#"{"room": "attic", "position": "closed"}"#,
            "",
        ),
        ("Stop running the attic fan", "set_fan", r#"{"room": "attic", "on": false}"#, ""),
        ("Living room fan off", "set_fan", r#"{"room": "living_room", "on": false}"#, ""),
        (
            "Send Noor a note that I'm late",
            "send_note",
            r#"{"to": "Noor", "body": "I am late"}"#,
            "",
        ),
    ]);
}

#[test]
fn unsupported_value_is_replaced_by_only_stated_one() {
    assert_cases(&[
        ("Heat the sauna for 2 hours", "run_sauna", r#"{"minutes": 2}"#, r#"{"minutes":120}"#),
        ("Log a swim of two dozen", "log_swim", r#"{"meters": 2}"#, r#"{"meters":24}"#),
        ("Log a swim of 2 km", "log_swim", r#"{"meters": 2}"#, r#"{"meters":2000}"#),
        ("Pollen in Paris?", "get_pollen", r#"{"city": "Paris, Texas"}"#, r#"{"city":"Paris"}"#),
        (
            "Turn off the attic fan",
            "set_fan",
            r#"{"room": "study", "on": true}"#,
            r#"{"room":"attic","on":false}"#,
        ),
        (
            "Move 5 from cash to savings",
            "move_funds",
            r#"{"from": "savings", "to": "cash", "amount": 5}"#,
            r#"{"from":"cash","to":"savings","amount":5}"#,
        ),
        (
            "Heat the sauna for 20, no wait, 35",
            "run_sauna",
            r#"{"minutes": 20}"#,
            r#"{"minutes":35}"#,
        ),
        (
            "Erase the album Crete, sorry, Malta",
            "erase_album",
            r#"{"album": "Crete"}"#,
            "missing album",
        ),
    ]);
}

#[test]
fn value_of_another_argument_is_no_evidence() {
    assert_cases(&[
        ("Erase Crete but keep Malta", "erase_album", r#"{"album": "Malta"}"#, "missing album"),
        ("Find Malta and erase it", "erase_album", r#"{"album": "Malta"}"#, ""),
        (
            "Move 5 to savings",
            "move_funds",
            r#"{"from": "savings", "to": "savings", "amount": 5}"#,
            "missing from",
        ),
        (
            "Reserve a court tomorrow at 3pm",
            "reserve_court",
            r#"{"players": 3, "day": "2028-05-11"}"#,
            "missing players",
        ),
        (
            "Reserve a court on 2 June",
            "reserve_court",
            r#"{"players": 2, "day": "2028-06-02"}"#,
            "missing players",
        ),
        (
            "Close ticket 31 and wire money to Noor",
            "wire_funds",
            r#"{"payee": "Noor", "amount": 31}"#,
            "missing amount",
        ),
    ]);
    let calls = [
        ("set_fan", r#"{"room": "study", "on": true}"#),
        ("set_fan", r#"{"room": "attic", "on": true}"#),
    ];
    let turn =
        build_agent(&[&calls]).complete("Turn the study fan on and the attic fan off").unwrap();
    assert_eq!(format_turn(&turn), r#"{"room":"study","on":true}; {"room":"attic","on":false}"#);
}

#[test]
fn date_is_resolved_from_query_and_never_taken_from_date_fact() {
    const TODAY: &str = r#"{"players": 2, "day": "2028-05-10"}"#;
    assert_cases(&[
        ("Reserve a court for 2 tonight", "reserve_court", TODAY, ""),
        ("Reserve a court for 2 today", "reserve_court", TODAY, ""),
        ("Reserve a court for 2", "reserve_court", TODAY, "missing day"),
        (
            "Reserve a court for 2 tomorrow",
            "reserve_court",
            TODAY,
            r#"{"players":2,"day":"2028-05-11"}"#,
        ),
        (
            "Reserve a court for 2 on 3/6/28",
            "reserve_court",
            TODAY,
            r#"{"players":2,"day":"2028-06-03"}"#,
        ),
        (
            "Reserve a court for 2 on Friday at 7pm",
            "reserve_court",
            r#"{"players": 2, "day": "2028-05-05", "time": "07:00"}"#,
            r#"{"players":2,"day":"2028-05-12","time":"19:00"}"#,
        ),
        (
            "Rent a cabin from Friday to Sunday",
            "rent_cabin",
            r#"{"start": "2028-05-14", "end": "2028-05-14"}"#,
            r#"{"start":"2028-05-12","end":"2028-05-14"}"#,
        ),
        (
            "Pollen in Graz tomorrow?",
            "get_pollen",
            r#"{"city": "Graz"}"#,
            r#"{"city":"Graz","day":"2028-05-11"}"#,
        ),
        ("Heat the sauna", "run_sauna", r#"{"minutes": 10}"#, "missing minutes"),
    ]);
}

#[test]
fn optional_date_that_cannot_be_resolved_blocks_call() {
    let mut agent = build_agent(&[&[("create_task", r#"{"title": "Dust"}"#)]]);
    let turn = agent.set_facts(needle::Facts::new()).complete("Create a task Dust for tomorrow");
    assert_eq!(format_turn(&turn.unwrap()), "missing due");
}

#[test]
fn time_gets_offset_only_from_evidence() {
    const UTC: &str = r#"{"at": "2028-05-11T09:00:00Z"}"#;
    assert_cases(&[
        ("Schedule a call tomorrow at 9am", "schedule_call", UTC, "missing at"),
        ("Schedule a call tomorrow at 9am UTC", "schedule_call", UTC, ""),
        (
            "Schedule a call tomorrow at 9am JST",
            "schedule_call",
            UTC,
            r#"{"at":"2028-05-11T09:00:00+09:00"}"#,
        ),
    ]);
    let mut agent = build_agent(&[&[("schedule_call", UTC)]]);
    agent.set_facts("date: 2028-05-10; timezone: Europe/Vienna".parse().unwrap());
    let turn = agent.complete("Schedule a call tomorrow at 9am").unwrap();
    assert_eq!(format_turn(&turn), r#"{"at":"2028-05-11T09:00:00+02:00"}"#);
}

#[test]
fn forbidden_value_is_violation_with_path_value_and_constraint() {
    let cases = [
        (
            "Wire 7000 to Noor",
            "wire_funds",
            r#"{"payee": "Noor", "amount": 700}"#,
            ["amount", "7000", "900"],
        ),
        (
            "Wire 7000 to Noor",
            "wire_funds",
            r#"{"payee": "Noor", "amount": 900}"#,
            ["amount", "7000", "900"],
        ),
        (
            "Wire 50 JPY to Noor",
            "wire_funds",
            r#"{"payee": "Noor", "amount": 50, "currency": "GBP"}"#,
            ["currency", "JPY", "CHF"],
        ),
        (
            "Reserve court 3 for 6 players tomorrow",
            "reserve_court",
            r#"{"players": 3, "day": "2028-05-11"}"#,
            ["players", "6", "4"],
        ),
        (
            "Heat the sauna for 3 hours",
            "run_sauna",
            r#"{"minutes": 3}"#,
            ["minutes", "3 hours", "120"],
        ),
        ("Log a swim of 12.5", "log_swim", r#"{"meters": 12}"#, ["meters", "12.5", "integer"]),
    ];
    for (query, name, arguments, [path, stated, constraint]) in cases {
        let turn = build_agent(&[&[(name, arguments)]]).complete(query).unwrap();
        assert!(turn.calls.is_empty(), "{query}");
        let Objection::Violation(violations) = &turn.blocked[0].objection else {
            panic!("{query}: {turn:?}")
        };
        assert_eq!((&*violations[0].path, &*violations[0].stated), (path, stated));
        assert!(violations[0].constraint.contains(constraint), "{violations:?}");
        assert_eq!(turn.blocked[0].missing, [path]);
    }
}

#[test]
fn earlier_result_is_evidence() {
    let mut agent =
        build_agent(&[&[("find_ticket", "{}")], &[("close_ticket", r#"{"ticket_id": 7741}"#)]]);
    assert_eq!(agent.run("Find the latest ticket and close it").unwrap().results.len(), 2);
}

#[test]
fn earlier_amount_is_evidence_only_if_query_refers_to_it() {
    for (query, expected) in [
        ("Wire money to Ines", "missing amount"),
        ("Wire the same to Ines", r#"{"payee":"Ines","amount":40}"#),
        ("And to Ines", r#"{"payee":"Ines","amount":40}"#),
    ] {
        let mut agent = build_agent(&[
            &[("wire_funds", r#"{"payee": "Noor", "amount": 40}"#)],
            &[("wire_funds", r#"{"payee": "Ines", "amount": 40}"#)],
        ]);
        agent.complete("Wire 40 to Noor").unwrap();
        assert_eq!(format_turn(&agent.complete(query).unwrap()), expected, "{query}");
    }
}

#[test]
fn part_of_name_or_number_with_other_role_is_no_evidence() {
    assert_cases(&[
        (
            "Erase the album trips/2024/crete",
            "erase_album",
            r#"{"album": "trips/2024"}"#,
            "missing album",
        ),
        ("Erase the album crete-drafts", "erase_album", r#"{"album": "crete"}"#, "missing album"),
        (
            "Wire Noor the full amount",
            "wire_funds",
            r#"{"payee": "Noor", "amount": 900}"#,
            "missing amount",
        ),
        (
            "Wire Noor money for invoice 482",
            "wire_funds",
            r#"{"payee": "Noor", "amount": 482}"#,
            "missing amount",
        ),
        (
            "Wire Noor 50 cents",
            "wire_funds",
            r#"{"payee": "Noor", "amount": 50}"#,
            r#"{"payee":"Noor","amount":0.5}"#,
        ),
        (
            "Reserve a court for 6 today at 3",
            "reserve_court",
            r#"{"players": 3, "day": "2028-05-10"}"#,
            "missing players",
        ),
        (
            "Reserve a court for 2 the day before 9 June",
            "reserve_court",
            r#"{"players": 2, "day": "2028-06-09"}"#,
            "missing day",
        ),
        (
            "Rent a cabin from Friday to Sunday",
            "rent_cabin",
            r#"{"start": "2028-05-14", "end": "2028-05-12"}"#,
            r#"{"start":"2028-05-12","end":"2028-05-14"}"#,
        ),
    ]);
}

#[test]
fn misread_optional_value_blocks_action() {
    let arguments = r#"{"payee": "Noor", "amount": 40, "memo": "Monthly rent"}"#;
    assert_cases(&[("Wire Noor 40 for rent", "wire_funds", arguments, "missing memo")]);
}

#[test]
fn negation_within_value_or_as_reason_rules_nothing_out() {
    assert_cases(&[
        (
            "Create a task: login doesn't work",
            "create_task",
            r#"{"title": "login doesn't work"}"#,
            "",
        ),
        ("I don't need Crete anymore, erase it", "erase_album", r#"{"album": "Crete"}"#, ""),
    ]);
}

#[test]
fn calls_of_one_tool_do_not_share_or_repeat_amount() {
    let noor = ("wire_funds", r#"{"payee": "Noor", "amount": 20}"#);
    for (query, second, expected) in [
        (
            "Wire Noor 20 and some money to Ines",
            r#"{"payee": "Ines", "amount": 20}"#,
            "missing amount",
        ),
        ("Wire Noor 20 and Ines 30", r#"{"payee": "Ines", "amount": 20}"#, "missing amount"),
        (
            "Wire 20 to Noor and Ines",
            r#"{"payee": "Ines", "amount": 20}"#,
            r#"{"payee":"Ines","amount":20}"#,
        ),
        ("Wire Noor 20", r#"{"payee": "noor", "amount": 20}"#, "Repeated"),
    ] {
        let turn = build_agent(&[&[noor, ("wire_funds", second)]]).complete(query).unwrap();
        assert_eq!(
            format_turn(&turn),
            format!(r#"{{"payee":"Noor","amount":20}}; {expected}"#),
            "{query}"
        );
    }
}

#[test]
fn optional_number_needs_its_own_part_of_query() {
    assert_cases(&[
        (
            "Print trip_day_2.jpg",
            "print_photo",
            r#"{"file": "trip_day_2.jpg", "copies": 2}"#,
            r#"{"file":"trip_day_2.jpg"}"#,
        ),
        (
            "Print 9 copies of a.jpg",
            "print_photo",
            r#"{"file": "9 copies of a.jpg"}"#,
            "missing file",
        ),
        (
            "Print a.jpg at 80%",
            "print_photo",
            r#"{"file": "a.jpg", "zoom_percent": 0.8}"#,
            r#"{"file":"a.jpg","zoom_percent":80}"#,
        ),
        (
            "Buy 70 shares of QQX, I meant 7",
            "trade_stock",
            r#"{"side": "buy", "symbol": "QQX", "shares": 70, "limit": 7}"#,
            r#"{"side":"buy","symbol":"QQX","shares":7}"#,
        ),
    ]);
    let calls = [
        ("trade_stock", r#"{"side": "sell", "symbol": "QQX", "shares": 4}"#),
        ("trade_stock", r#"{"side": "sell", "symbol": "RRY", "shares": 6, "limit": 4}"#),
    ];
    let turn = build_agent(&[&calls]).complete("Sell 4 QQX and buy 6 RRY").unwrap();
    assert_eq!(turn.calls[1].arguments.to_string(), r#"{"side":"buy","symbol":"RRY","shares":6}"#);
}
