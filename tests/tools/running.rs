//! The loop, the conversation and the choice of tools.

use std::task::Poll;

use needle::tools::{Choice, Objection, ToolCall, ToolError};
use needle::{Agent, CallFormat, CallStyle, Error, Json, Needle, Toolbox, Tools};

use crate::scripted::{Scripted, calling, last, shown};

type Log = Vec<String>;

/// Notes a word.
#[needle::tool]
fn note(#[needle(state)] log: &mut Log, word: String) -> Result<usize, String> {
    match word.as_str() {
        "bad" => return Err("that word is bad".into()),
        "worse" => panic!("that word is worse"),
        _ => log.push(word),
    }
    Ok(log.len())
}

/// Finds the secret word.
#[needle::tool]
async fn secret(#[needle(state)] log: &mut Log) -> &'static str {
    let mut is_woken = false;
    let later = std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut is_woken, true) { Poll::Ready(()) } else { Poll::Pending }
    });
    later.await;
    log.push("asked".into());
    "xyzzy"
}

fn toolbox() -> Toolbox<Log> {
    Toolbox::with_state(Log::new()).function::<note>().function::<secret>()
}

fn noting(words: &[&str]) -> String {
    let arguments = Vec::from_iter(words.iter().map(|word| format!(r#"{{"word": "{word}"}}"#)));
    calling(&Vec::from_iter(arguments.iter().map(|it| ("note", it.as_str()))))
}

#[test]
fn several_calls_run_in_order_and_their_results_go_back() {
    let (mut agent, prompts) = Scripted::saying(&[&noting(&["red", "blue"])]).agent(toolbox());
    let run = agent.run("Note red and blue.").unwrap();
    assert_eq!(agent.state(), &["red", "blue"]);
    assert_eq!(run.results[1].output, Ok(Json::Number(2.into())));
    assert!(run.confidence > 0.99 && !run.hit_step_limit && run.error.is_none());
    assert!(last(&prompts).ends_with("<tool_response>\n2\n</tool_response>"));
}

#[test]
fn complete_executes_nothing() {
    let (mut agent, _) = Scripted::saying(&[&noting(&["red"])]).agent(toolbox());
    assert_eq!(shown(&agent.complete("Note red.").unwrap().calls), [r#"note({"word":"red"})"#]);
    assert!(agent.state().is_empty());
}

#[test]
fn an_argument_may_come_from_an_async_tools_result_on_any_thread() {
    let turns = [&*calling(&[("secret", "{}")]), &noting(&["xyzzy"])];
    let mut agent = Scripted::saying(&turns).agent(toolbox()).0.strict(true);
    let future = agent.run_async("Note the secret word.");
    let run = std::thread::scope(|scope| scope.spawn(|| pollster::block_on(future)).join())
        .unwrap()
        .unwrap();
    assert!(run.blocked.is_empty());
    assert_eq!(agent.state(), &["asked", "xyzzy"]);
}

#[test]
fn a_looping_model_gets_no_call_executed_twice() {
    let model = Scripted::new(|_, _| noting(&["red"; 200]));
    let (mut agent, _) = model.agent(toolbox());
    let run = agent.run("Note red.").unwrap();
    assert_eq!(agent.state(), &["red"]);
    assert_eq!(Vec::from_iter(run.blocked.iter().map(|it| &it.objection)), [&Objection::Repeated]);
    agent.run("Note red again.").unwrap();
    assert_eq!(agent.state(), &["red", "red"]);
}

#[test]
fn a_model_that_never_ends_is_stopped_at_the_step_limit() {
    let model = Scripted::new(|_, nth| noting(&[&format!("w{nth}")]));
    let mut agent = model.agent(toolbox()).0.max_steps(3);
    assert!(agent.run("Note w0 w1 w2 w3.").unwrap().hit_step_limit);
    assert!(agent.resume().unwrap().calls.is_empty());
    assert_eq!(agent.state().len(), 3);
}

#[test]
fn an_error_or_a_panic_goes_back_to_the_model() {
    let turns = [&*noting(&["bad", "worse"]), &noting(&["good"])];
    let (mut agent, prompts) = Scripted::saying(&turns).agent(toolbox());
    let run = agent.run("Note bad, worse or good.").unwrap();
    assert_eq!(run.results[1].output, Err("the tool panicked: that word is worse".into()));
    assert!(last(&prompts).contains("error: that word is bad"));
    assert!(last(&prompts).contains("that word is worse"));
    assert_eq!(agent.state(), &["good"]);
}

#[test]
fn a_failure_after_a_call_has_run_loses_no_result() {
    let (mut agent, _) = Scripted::saying(&[&noting(&["red"]), "[!"]).agent(toolbox());
    let run = agent.run("Note red.").unwrap();
    assert!(run.results.len() == 1 && matches!(run.error, Some(Error::Model(_))));
}

#[test]
fn a_call_that_is_cut_short_is_never_executed() {
    let needle = Needle::new(Scripted::saying(&[&noting(&[&"long".repeat(50)])])).max_tokens(100);
    let mut agent = Agent::new(needle, toolbox()).unwrap().format(CallFormat::new(CallStyle::Json));
    assert!(matches!(agent.run("Note it."), Err(Error::CutShort { .. })));
    assert!(agent.state().is_empty());
}

#[test]
fn the_caller_executes_declared_tools_and_reports_back() {
    let toolbox = Toolbox::new().declare(Tools::<secret>::of().unwrap());
    let (mut agent, prompts) = Scripted::saying(&[&calling(&[("secret", "{}")])]).agent(toolbox);
    let pending = agent.run("What is the secret?").unwrap().pending;
    agent.report(&pending[0], "plugh").unwrap();
    assert!(matches!(agent.report(&pending[0], ()), Err(Error::Tool(ToolError::NotPending(_)))));
    assert!(agent.resume().unwrap().calls.is_empty());
    assert!(last(&prompts).contains("plugh"));
}

#[test]
fn closures_execute_tools_that_are_compiled_at_run_time() {
    let list = |name| Tools::compile(&format!(r#"{{"name": "{name}"}}"#)).unwrap();
    let toolbox = Toolbox::with_state(0)
        .handle(list("count"), |count, _| *count += 1)
        .handle_async(list("name"), |_, call: ToolCall| async { call.name });
    let turn = calling(&[("count", "{}"), ("name", "{}")]);
    let (mut agent, _) = Scripted::saying(&[&turn]).agent(toolbox);
    assert_eq!(agent.run("Count and name.").unwrap().results[1].output, Ok("name".into()));
    assert_eq!(*agent.state(), 1);
}

#[test]
fn the_choice_of_tools_holds_whatever_the_model_wants() {
    let names = |choice, wanted: String| {
        let (mut agent, _) = Scripted::new(move |_, _| wanted.clone()).agent(toolbox());
        let turn = agent.set_choice(choice).complete("Note red.");
        turn.map(|turn| {
            let blocked = turn.blocked.into_iter().map(|blocked| blocked.call);
            Vec::from_iter(turn.calls.into_iter().chain(blocked).map(|call| call.name))
        })
    };
    assert!(names(Choice::Auto, "[]".into()).unwrap().is_empty());
    assert!(names(Choice::None, noting(&["red"])).unwrap().is_empty());
    assert_eq!(names(Choice::Required, "[]".into()).unwrap().len(), 1);
    assert_eq!(names(Choice::Tool("secret".into()), noting(&["red"])).unwrap(), ["secret"]);
    assert!(names(Choice::Tool("nothing".into()), "[]".into()).is_err());
}

#[test]
fn reasoning_has_its_own_budget_and_an_answer_is_passed_on() {
    let (agent, _) = Scripted::new(|_, _| "Hello.".into()).agent(toolbox());
    let mut agent = agent.format(CallFormat::new(CallStyle::Hermes));
    assert_eq!(agent.run("Hi.").unwrap().answer.as_deref(), Some("Hello."));

    let (agent, _) = Scripted::new(|_, _| format!("<think>{}", "hm ".repeat(500))).agent(toolbox());
    let mut agent = agent.format(CallFormat::new(CallStyle::Needle2)).max_reasoning(20);
    assert!(agent.complete("Hi.").unwrap().calls.is_empty());
}

#[test]
fn old_queries_are_dropped_and_reset_drops_all_but_the_tools_and_facts() {
    let (agent, prompts) = Scripted::saying(&[]).agent(toolbox());
    let mut agent = agent.max_history(2);
    agent.set_facts("user: Ada".parse().unwrap());
    (0..50).for_each(|nth| drop(agent.run(&format!("query {nth}.")).unwrap()));
    assert!(last(&prompts).ends_with("user: Ada\nquery 47.\nquery 48.\nquery 49."));
    agent.reset();
    agent.run("Anew.").unwrap();
    assert!(
        last(&prompts).ends_with("user: Ada\nAnew.") && last(&prompts).contains("Notes a word.")
    );
}

#[test]
fn old_queries_give_way_when_the_context_is_full() {
    let mut model = Scripted::saying(&[]);
    model.context_len = 2000;
    let (mut agent, prompts) = model.agent(toolbox());
    for word in ["one ", "two ", "six "] {
        agent.run(&word.repeat(90)).unwrap();
    }
    assert!(last(&prompts).contains("two two") && !last(&prompts).contains("one one"));
    assert!(matches!(agent.run(&"ten ".repeat(490)), Err(Error::TooLong { .. })));
    agent.run("Still here?").unwrap();
    assert!(last(&prompts).contains("six six") && !last(&prompts).contains("ten ten"));
}

#[test]
fn a_huge_result_reaches_the_caller_whole_and_the_model_cut() {
    let toolbox = Toolbox::new().handle(Tools::<secret>::of().unwrap(), |_, _| "é".repeat(100_000));
    let (mut agent, prompts) = Scripted::saying(&[&calling(&[("secret", "{}")])]).agent(toolbox);
    let run = agent.run("The secret?").unwrap();
    assert_eq!(run.results[0].output, Ok(Json::String("é".repeat(100_000))));
    assert!(last(&prompts).len() < 6000);
}

#[test]
fn cut_result_is_no_evidence_for_part_of_value() {
    let result = format!("{}1234567", "a ".repeat(2046));
    let toolbox = Toolbox::with_state(Log::new())
        .function::<note>()
        .handle(Tools::<secret>::of().unwrap(), move |_, _| result.clone());
    let turns = [&*calling(&[("secret", "{}")]), &noting(&["1234"])];
    let run = Scripted::saying(&turns).agent(toolbox).0.run("Note the secret word.").unwrap();
    assert_eq!(run.blocked[0].missing, ["word"]);
}

#[test]
fn turn_past_call_limit_is_error_and_no_call_is_dropped() {
    for (call_count, executed_count) in [(20, 20), (129, 0)] {
        let words: Vec<_> = (0..call_count).map(|index| format!("w{index}")).collect();
        let turn = noting(&words.iter().map(String::as_str).collect::<Vec<_>>());
        let needle = Needle::new(Scripted::saying(&[&turn])).max_tokens(10_000);
        let mut agent =
            Agent::new(needle, toolbox()).unwrap().format(CallFormat::new(CallStyle::Json));
        let result = agent.run(&format!("Note {}.", words.join(", ")));
        let is_rejected = matches!(result, Err(Error::Tool(ToolError::TooManyCalls(128))));
        assert_eq!((is_rejected, agent.state().len()), (executed_count == 0, executed_count));
    }
}
