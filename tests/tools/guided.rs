//! The default turn, in which the model writes only values.

use needle::tools::Choice;
use needle::{Agent, Needle, NeedleTool, Toolbox, Tools};

use crate::scripted::{Scripted, shown};

#[derive(NeedleTool)]
#[serde(rename_all = "snake_case")]
#[expect(dead_code)]
enum Action {
    /// Gets the weather in a city.
    GetWeather { city: String, unit: Option<String>, wind: Option<bool> },
    /// Starts a countdown.
    StartTimer { minutes: u32 },
    /// Sounds a bell.
    Ring {
        tone: Option<String>,
        #[needle(free)]
        label: Option<String>,
    },
    /// Finds the phone number of a contact.
    FindContact { name: String },
    /// Makes a call.
    Dial { phone: String },
    /// Buys something.
    Buy { item: String, count: u32 },
}

/// The model has a list of arguments for each tool, and for each text that its prompt may end with.
fn agent(lists: &'static [(&str, &str, &str)]) -> Agent {
    let model = Scripted::new(|prompt, _| {
        let fits = |it: &&(&str, &str, &str)| {
            prompt.contains(&format!("Function {}:", it.0)) && prompt.ends_with(it.1)
        };
        lists.iter().find(fits).map_or("", |it| it.2).into()
    });
    Agent::new(Needle::new(model), toolbox()).unwrap().max_tools(6)
}

fn toolbox() -> Toolbox {
    Toolbox::new().handle(Tools::of().unwrap(), |_, action| match action {
        Action::FindContact { .. } => Ok("555 0100"),
        Action::GetWeather { city, .. } if city == "Bombay" => Err("it is now Mumbai"),
        _ => Ok("fine"),
    })
}

fn calls(agent: &mut Agent, query: &str) -> Vec<String> {
    agent.run(query).unwrap().results.iter().map(|it| it.call.to_string()).collect()
}

const OSLO: (&str, &str, &str) =
    ("get_weather", "", r#"[{"city": "Oslo", "unit": "kelvin", "wind": true}]"#);

#[test]
fn a_query_that_no_tool_serves_gives_no_call_unless_one_is_required() {
    let mut agent = agent(&[OSLO]);
    let turn = agent.complete("Who wrote Hamlet?").unwrap();
    assert!(turn.calls.is_empty() && (0.3..1.0).contains(&turn.confidence));
    agent.set_choice(Choice::Tool("get_weather".into()));
    assert_eq!(agent.complete("Who founded Oslo?").unwrap().calls.len(), 1);
    agent.set_choice(Choice::None);
    assert!(agent.complete("Get the weather in Oslo.").unwrap().calls.is_empty());
}

#[test]
fn a_verb_that_any_tool_might_have_calls_none() {
    let mut agent = agent(&[OSLO]);
    agent.run("Get the weather in Oslo.").unwrap();
    assert!(calls(&mut agent, "Get me a taxi.").is_empty());
}

#[test]
fn a_required_call_is_only_as_sure_as_the_choice_of_its_tool() {
    let mut agent = agent(&[("ring", "", r#"[{"tone": null, "label": null}]"#), OSLO]);
    agent.set_choice(Choice::Required);
    let mut confidence = |query| agent.complete(query).unwrap().calls[0].confidence;
    assert!(confidence("Ring the bell.") > 0.8);
    assert!(confidence("A sound, in the city of Oslo.") < 0.6);
}

#[test]
fn an_optional_flag_stays_only_if_the_query_speaks_of_it() {
    let has_wind = |query| calls(&mut agent(&[OSLO]), query)[0].contains("wind");
    assert!(has_wind("Get the weather and wind in Oslo?") && !has_wind("Get the weather in Oslo?"));
}

#[test]
fn an_optional_guess_is_left_out_unless_it_is_free() {
    let mut agent = agent(&[("ring", "", r#"[{"tone": "ring", "label": "ring"}]"#)]);
    assert_eq!(calls(&mut agent, "Ring the bell."), [r#"ring({"label":"ring"})"#]);
}

#[test]
fn a_value_may_be_derived_from_the_query() {
    let mut agent = agent(&[("start_timer", "", r#"[{"minutes": 150}]"#)]);
    assert!(calls(&mut agent, "Start a timer for a very long film.").is_empty());
    agent.reset();
    assert_eq!(
        calls(&mut agent, "Start a timer for two and a half hours."),
        [r#"start_timer({"minutes":150})"#]
    );
}

#[test]
fn further_calls_need_values_that_the_query_still_has() {
    let mut agent = agent(&[(
        "start_timer",
        "",
        r#"[{"minutes": 5}, {"minutes": 45}, {"minutes": 7}, {"minutes": 5}]"#,
    )]);
    let turn = agent.complete("Start timers of 5 and 45 minutes for the cake.").unwrap();
    assert_eq!(
        shown(&turn.calls),
        [r#"start_timer({"minutes":5})"#, r#"start_timer({"minutes":45})"#]
    );
}

#[test]
fn an_earlier_query_is_no_reason_for_a_further_call() {
    let mut agent = agent(&[("start_timer", "", r#"[{"minutes": 5}, {"minutes": 45}]"#)]);
    agent.run("The cake took 45 minutes.").unwrap();
    assert_eq!(calls(&mut agent, "Start a timer for 5 minutes.").len(), 1);
}

#[test]
fn each_clause_may_call_its_own_tool_and_the_order_is_the_querys() {
    let mut agent = agent(&[OSLO, ("start_timer", "", r#"[{"minutes": 5}]"#)]);
    let turn = agent.complete("Set a timer for 5 and get the weather in Oslo.").unwrap();
    assert_eq!(
        Vec::from_iter(turn.calls.iter().map(|it| &it.name)),
        ["start_timer", "get_weather"]
    );
}

#[test]
fn a_tool_does_not_also_take_the_values_of_another_or_of_an_earlier_query() {
    let mut agent = agent(&[
        ("find_contact", "", r#"[{"name": "Oslo"}, {"name": "Ada"}, {"name": "Grace"}]"#),
        (
            "get_weather",
            "",
            r#"[{"city": "Oslo", "unit": null, "wind": null}, {"city": "Ada", "unit": null, "wind": null}]"#,
        ),
    ]);
    let [weather, ada, grace] = [
        r#"get_weather({"city":"Oslo"})"#,
        r#"find_contact({"name":"Ada"})"#,
        r#"find_contact({"name":"Grace"})"#,
    ];
    let query = "Get the weather in Oslo and find the contacts Ada and Grace.";
    assert_eq!(calls(&mut agent, query), [weather, ada, grace]);
    assert_eq!(calls(&mut agent, "Find the contact Ada."), [ada]);
}

#[test]
fn a_call_waits_for_the_result_that_it_needs() {
    let mut agent = agent(&[
        ("find_contact", "", r#"[{"name": "Ada"}]"#),
        ("dial", "555 0100", r#"[{"phone": "555 0100"}]"#),
        ("dial", "", r#"[{"phone": "123"}]"#),
    ]);
    let wanted = [r#"find_contact({"name":"Ada"})"#, r#"dial({"phone":"555 0100"})"#];
    assert_eq!(calls(&mut agent, "Find the contact Ada and dial her."), wanted);
}

#[test]
fn an_error_leads_to_one_more_try_with_what_it_says() {
    let mut agent = agent(&[
        ("get_weather", "Mumbai", r#"[{"city": "Mumbai", "unit": null, "wind": null}]"#),
        ("get_weather", "", r#"[{"city": "Bombay", "unit": null, "wind": null}]"#),
    ]);
    let wanted = [r#"get_weather({"city":"Bombay"})"#, r#"get_weather({"city":"Mumbai"})"#];
    assert_eq!(calls(&mut agent, "Get the weather in Bombay."), wanted);
}

#[test]
fn a_query_of_nothing_but_new_values_goes_to_the_last_tool() {
    let mut agent = agent(&[
        ("get_weather", "Lagos?", r#"[{"city": "Lagos", "unit": null, "wind": null}]"#),
        OSLO,
    ]);
    assert_eq!(calls(&mut agent, "Get the weather in Oslo.").len(), 1);
    assert_eq!(calls(&mut agent, "And in Lagos?"), [r#"get_weather({"city":"Lagos"})"#]);
    assert!(calls(&mut agent, "Who founded Lagos?").is_empty());
}

#[test]
fn a_query_that_gives_its_own_values_takes_none_from_an_earlier_call() {
    // Whenever it sees the earlier call, the model copies that.
    let model = Scripted::new(|prompt, _| {
        let name = if prompt.contains("Ada") { "Ada" } else { "Grace" };
        format!(r#"[{{"name": "{name}"}}]"#)
    });
    let mut agent = Agent::new(Needle::new(model), toolbox()).unwrap().max_tools(6);
    for name in ["Ada", "Grace"] {
        let wanted = format!(r#"find_contact({{"name":"{name}"}})"#);
        assert_eq!(calls(&mut agent, &format!("Find the contact {name}.")), [wanted]);
    }
}

#[test]
fn a_pronoun_stands_for_the_latest_value() {
    // It takes the first name that it sees.
    let model = Scripted::new(|prompt, _| {
        let name = ["Ada", "Grace"].into_iter().find(|name| prompt.contains(name));
        format!(r#"[{{"name": "{}"}}]"#, name.unwrap_or("her"))
    });
    let mut agent = Agent::new(Needle::new(model), toolbox()).unwrap().max_tools(6);
    agent.run("Find the contact Ada.").unwrap();
    agent.run("Find the contact Grace.").unwrap();
    assert_eq!(calls(&mut agent, "Find her contact again."), [r#"find_contact({"name":"Grace"})"#]);
}

#[test]
fn a_call_that_is_all_guesswork_is_not_made() {
    let mut agent = agent(&[("start_timer", "", r#"[{"minutes": 10}]|[{"minutes": null}]"#)]);
    let run = agent.run("Start a timer for a countdown.").unwrap();
    assert!(run.results.is_empty());
    assert_eq!(run.blocked[0].missing, ["minutes"]);
    assert_eq!(calls(&mut agent, "Start a timer for 10.").len(), 1);
}

#[test]
fn a_count_does_not_stand_in_the_item_too() {
    let mut agent = agent(&[("buy", "", r#"[{"item": "3 apples", "count": 3}]"#)]);
    assert_eq!(calls(&mut agent, "Buy 3 apples."), [r#"buy({"item":"apples","count":3})"#]);
    let bags = calls(&mut agent, "Buy 3 bags of 3 apples.");
    assert_eq!(bags, [r#"buy({"item":"3 apples","count":3})"#]);
}
