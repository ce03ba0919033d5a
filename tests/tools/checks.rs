//! Which calls are blocked, and why.

use needle::tools::{Objection, Run};
use needle::{Agent, NeedleTool, Toolbox, Tools};

use crate::scripted::{Scripted, calling};

#[derive(NeedleTool)]
#[serde(rename_all = "snake_case")]
#[expect(dead_code)]
enum Action {
    SetLight {
        room: String,
        on: bool,
    },
    /// Bolts the entrance.
    LockDoor,
    Remind {
        date: String,
    },
    FindRecipe {
        exclude: String,
    },
}

fn agent(turns: &[&[(&str, &str)]]) -> Agent {
    let turns = Vec::from_iter(turns.iter().map(|calls| calling(calls)));
    let toolbox = Toolbox::new().handle(Tools::<Action>::of().unwrap(), |_, _| ());
    Scripted::saying(&Vec::from_iter(turns.iter().map(String::as_str))).agent(toolbox).0
}

fn only_objection(run: Run) -> Objection {
    assert!(run.results.is_empty() && run.blocked.len() == 1, "{run:?}");
    run.blocked[0].objection.clone()
}

const HALL: (&str, &str) = ("set_light", r#"{"room": "hall", "on": true}"#);
const KITCHEN: (&str, &str) = ("set_light", r#"{"room": "kitchen", "on": true}"#);

#[test]
fn a_call_with_a_negated_value_is_blocked_and_its_neighbour_runs() {
    for query in
        ["Light the hall, not the kitchen.", "Don't turn on the kitchen light. Light the hall."]
    {
        let run = agent(&[&[KITCHEN, HALL]]).run(query).unwrap();
        assert_eq!(run.results.len(), 1, "{query}");
        assert_eq!(run.results[0].call.arguments.get("room"), Some(&"hall".into()));
        assert!(
            matches!(&run.blocked[0].objection, Objection::Negated(it) if it.contains("kitchen"))
        );
    }
}

#[test]
fn a_negated_tool_is_blocked_though_it_has_no_arguments() {
    for query in [
        "Don't lock the door.",
        "Check the door but do not lock it",
        "Never bolt it.",
        "No need to lock the door.",
    ] {
        let objection = only_objection(agent(&[&[("lock_door", "{}")]]).run(query).unwrap());
        assert!(matches!(objection, Objection::Negated(_)), "{query}");
    }
    for query in ["Don't forget to lock the door.", "Lock the door, and don't light the hall."] {
        assert_eq!(
            agent(&[&[("lock_door", "{}")]]).run(query).unwrap().results.len(),
            1,
            "{query}"
        );
    }
}

#[test]
fn only_the_latest_query_rules_a_call_out() {
    let mut agent = agent(&[&[HALL], &[], &[HALL], &[HALL]]);
    assert_eq!(agent.run("Light the hall.").unwrap().results.len(), 1);
    assert!(matches!(
        only_objection(agent.run("Any room except the hall.").unwrap()),
        Objection::Negated(_)
    ));
    assert_eq!(agent.run("Fine, the hall.").unwrap().results.len(), 1);
}

#[test]
fn an_argument_may_name_what_is_to_be_left_out() {
    let mut agent = agent(&[&[("find_recipe", r#"{"exclude": "nuts"}"#)]]).strict(true);
    assert_eq!(agent.run("Find a recipe without nuts.").unwrap().results.len(), 1);
}

#[test]
fn a_year_needs_the_query_or_the_date_fact() {
    let turn = [("remind", r#"{"date": "2031-03-09"}"#)];
    let objection = only_objection(agent(&[&turn]).run("Remind me on 9 March.").unwrap());
    assert!(matches!(objection, Objection::UnlicensedYear(error) if error.0[0].path == "date"));
    assert_eq!(agent(&[&turn]).run("Remind me on 9 March 2031.").unwrap().results.len(), 1);
    let mut agent = agent(&[&turn]);
    agent.set_facts("date: 2031-03-08".parse().unwrap());
    assert!(agent.run("Remind me tomorrow.").unwrap().results[0].call.ungrounded.is_empty());
}

#[test]
fn value_without_evidence_blocks_call_unless_strict_is_off() {
    let run = agent(&[&[HALL]]).strict(false).run("Light the entrance.").unwrap();
    assert_eq!(run.results[0].call.ungrounded[0].path, "room");
    assert!((0.49..=0.5).contains(&run.confidence));

    let strict = agent(&[&[HALL]]).run("Light the entrance.").unwrap();
    assert!(strict.blocked[0].to_string().ends_with("not executed: room is not in the source"));
    assert!(matches!(only_objection(strict), Objection::Ungrounded(_)));
    let unsure =
        agent(&[&[HALL]]).strict(false).min_confidence(0.6).run("Light the entrance.").unwrap();
    assert_eq!(only_objection(unsure), Objection::LowConfidence(0.6));
}

#[test]
fn a_fact_is_evidence() {
    let mut agent = agent(&[&[HALL]]).strict(true);
    agent.set_facts("current room: hall".parse().unwrap());
    assert_eq!(agent.run("Lights on.").unwrap().results.len(), 1);
}
