//! A home assistant with three tools that share a state. It takes a request on each line.
//!
//! ```text
//! cargo run --release --features local --example assistant
//! ```

use std::collections::BTreeSet;

use needle::{Agent, Needle, NeedleTool, Toolbox};

#[derive(Debug, Default)]
struct Home {
    lit: BTreeSet<Room>,
    degrees: Option<u8>,
    shopping: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, NeedleTool)]
#[serde(rename_all = "lowercase")]
enum Room {
    Kitchen,
    Bedroom,
    Hall,
}

#[derive(NeedleTool)]
#[serde(rename_all = "lowercase")]
enum Power {
    On,
    Off,
}

/// Turn the light in a room on or off.
#[needle::tool]
fn switch_light(#[needle(state)] home: &mut Home, room: Room, power: Power) {
    match power {
        Power::On => home.lit.insert(room),
        Power::Off => home.lit.remove(&room),
    };
}

/// Set the temperature of the heating.
#[needle::tool]
fn set_thermostat(
    #[needle(state)] home: &mut Home,
    /// In degrees Celsius.
    #[needle(range(min = 5, max = 30))]
    degrees: u8,
) {
    home.degrees = Some(degrees);
}

/// Add something to buy to the shopping list.
#[needle::tool]
fn add_to_list(
    #[needle(state)] home: &mut Home,
    /// One thing to buy.
    item: String,
) -> Result<String, String> {
    if home.shopping.contains(&item) {
        return Err(format!("{item} is on the list already"));
    }
    home.shopping.push(item);
    Ok(home.shopping.join(", "))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let toolbox = Toolbox::with_state(Home::default())
        .function::<switch_light>()
        .function::<set_thermostat>()
        .function::<add_to_list>();
    let mut agent = Agent::new(Needle::local("HuggingFaceTB/SmolLM2-360M-Instruct")?, toolbox)?;

    println!("Try: Turn on the kitchen light and set the heating to 21 degrees.");
    for query in std::io::stdin().lines() {
        let run = agent.run(&query?)?;
        for outcome in &run.results {
            match &outcome.output {
                Ok(_) => println!("{}", outcome.call),
                Err(message) => println!("{} failed: {message}", outcome.call),
            }
        }
        for blocked in &run.blocked {
            println!("{blocked}");
            if !blocked.missing.is_empty() {
                println!("Reply with: {}", blocked.missing.join(", "));
            }
        }
        run.error.iter().for_each(|error| println!("stopped early: {error}"));
        println!("{:?}, confidence {:.2}\n", agent.state(), run.confidence);
    }
    Ok(())
}
