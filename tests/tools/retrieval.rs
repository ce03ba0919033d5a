//! Catalogues of more tools than a query is offered.

use needle::tools::{Bm25, Retriever, Tool};
use needle::{ModelError, Toolbox, Tools};

use crate::scripted::{Scripted, calling, last};

fn catalogue() -> Tools {
    let filler =
        (0..998).map(|nth| format!(r#"{{"name": "tool{nth}", "description": "Does a job."}}"#));
    let named = [
        r#"{"name": "weather.getForecast", "description": "Tells of rain and sun."}"#.into(),
        r#"{"name": "send", "parameters": {"properties": {"emails": {"type": "array"}}}}"#.into(),
    ];
    Tools::compile(&format!("[{}]", Vec::from_iter(filler.chain(named)).join(","))).unwrap()
}

#[test]
fn bm25_finds_a_tool_by_its_name_its_description_or_its_parameters() {
    let mut bm25 = Bm25::default();
    bm25.index(catalogue().list()).unwrap();
    for (query, found) in [("the forecasts", 998), ("Is it raining?", 998), ("an email", 999)] {
        assert_eq!(bm25.search(query, 5).unwrap(), [found]);
    }
    assert_eq!(bm25.search("a job", 3).unwrap(), [0, 1, 2]);
    assert!(bm25.search("", 5).unwrap().is_empty());
}

#[test]
fn a_tool_that_is_not_retrieved_is_neither_shown_nor_reachable() {
    let model = Scripted::new(|_, _| calling(&[("tool7", "{}")]));
    let (mut agent, prompts) = model.agent(Toolbox::new().declare(catalogue()));
    let turn = agent.complete("What is the forecast?").unwrap();
    assert!(turn.calls[0].name == "weather.getForecast" && turn.blocked.is_empty());
    assert!(!last(&prompts).contains("tool7"));
    // The tool that was just used stays on offer.
    assert_eq!(agent.complete("And in Oslo?").unwrap().calls[0].name, "weather.getForecast");
}

#[test]
fn a_retriever_of_ones_own_is_asked_and_not_trusted() {
    struct Parsing;
    impl Retriever for Parsing {
        fn index(&mut self, _: &[Tool]) -> Result<(), ModelError> {
            Ok(())
        }
        fn search(&mut self, query: &str, _: usize) -> Result<Vec<usize>, ModelError> {
            Ok(vec![query.parse()?])
        }
    }
    let model = Scripted::new(|_, _| calling(&[("tool7", "{}")]));
    let mut agent = model.agent(Toolbox::new().declare(catalogue())).0.retriever(Parsing);
    assert_eq!(agent.complete("7").unwrap().calls[0].name, "tool7");
    assert!(agent.complete("1000").is_err() && agent.complete("seven").is_err());
}
