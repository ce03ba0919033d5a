use needle::tools::Choice;
use needle::{Agent, Error, Needle, NeedleTool, RemoteError, Schema, Server, Toolbox, Tools};

use crate::mock::Person;

#[derive(Debug, PartialEq, NeedleTool)]
enum Home {
    /// Switches the light on or off.
    #[serde(rename = "light.switch")]
    Light { power: Power },
}

#[derive(Debug, PartialEq, NeedleTool)]
enum Power {
    On,
    Off,
}

#[test]
fn a_real_server_extracts_and_calls_tools() {
    let Ok(url) = std::env::var("NEEDLE_TEST_SERVER") else {
        return eprintln!("skipped: NEEDLE_TEST_SERVER names no server");
    };
    let server = Server::new(&url).unwrap();
    let text = "Name: Maria Gonzalez. Age: 34.";
    let mut needle = Needle::remote(server.clone());
    let texts = [text, "Name: Peter Brown. Age: 51."];
    let found = needle.extract_batch_with(&Schema::<Person>::of(), &texts);
    for (found, (name, age)) in found.into_iter().zip([("Maria Gonzalez", 34), ("Peter Brown", 51)])
    {
        let found = found.unwrap();
        assert_eq!(found.value, Person { name: name.into(), age });
        assert!(found.confidence > 0.0 && found.confidence < 1.0, "{found:?}");
    }
    let long = needle.extract::<Person>(&text.repeat(20_000));
    assert!(matches!(long, Err(Error::Remote(RemoteError::TooLong(_)))), "{long:?}");
    let cut = needle.max_tokens(3).extract::<Person>(text);
    assert!(matches!(cut, Err(Error::Remote(RemoteError::Truncated))), "{cut:?}");

    let toolbox = Toolbox::new().declare(Tools::<Home>::of().unwrap());
    let needle = Needle::remote(server.clone().tools_in_prompt(true));
    let mut agent = Agent::new(needle, toolbox).unwrap();
    let turn = agent.set_choice(Choice::Required).complete("Switch the light on.").unwrap();
    assert_eq!(turn.read::<Home>().unwrap()[0], Home::Light { power: Power::On });
    assert!(turn.confidence > 0.0 && turn.confidence < 1.0, "{turn:?}");
}
