//! What the model is asked. All prompts start alike, so the model reads the example only once.
//!
//! Arguments are asked of one tool at a time, with its fields as a short list and the query last.

use std::fmt::Write;

use crate::extract::prompt::field_lines;
use crate::tools::Tool;
use crate::tools::backend::Request;
use crate::tools::conversation::Exchange;
use crate::{Message, Role};

const TASK: &str = "You turn a request into calls of a function, as a JSON list. \
    Copy each value from the request. Use null if the request does not say.";
const EXAMPLE: &str = "\
Function rent_bike: Reserve a bicycle at a station.
- station: Where to pick it up.
- hours: For how long.
- extras: What else to rent. (a list)
- color: The color of the bicycle.

Request: I need a bike with a lock, a helmet and a map at Elm Park for 3 hours, and one with lights \
at the harbor for two.";
const EXAMPLE_CALLS: &str = r#"[{"station": "Elm Park", "hours": 3, "extras": ["lock", "helmet", "map"], "color": null}, {"station": "harbor", "hours": 2, "extras": ["lights"], "color": null}]"#;

/// What the answer to [`for_query`] starts with.
pub const QUERY_LEAD: &str = "Request:";

fn asking(question: String) -> [Message; 4] {
    [
        Message::new(Role::System, TASK),
        Message::new(Role::User, EXAMPLE),
        Message::new(Role::Assistant, EXAMPLE_CALLS),
        Message::new(Role::User, question),
    ]
}

/// Asks for a query that a tool serves. With none, any query will do.
pub fn for_query(tool: Option<&Tool>) -> [Message; 4] {
    let heading = tool.map_or("ask: Answer any question.".into(), heading);
    asking(format!("Write a request for the function {heading}"))
}

pub fn for_arguments(tool: &Tool, request: &Request<'_>) -> [Message; 4] {
    let mut text = format!("Function {}\n", heading(tool));
    field_lines(tool.schema()).iter().for_each(|line| text.extend([line, "\n"]));
    if !request.facts.is_empty() {
        write!(text, "\n{}\n", request.facts).ok();
    }
    let results = |text: &mut String, exchange: &Exchange| {
        for made in exchange.made() {
            write!(text, "\n{} gave: {}", made.call, made.told()).ok();
        }
    };
    for exchange in request.history {
        write!(text, "\nEarlier request: {}", exchange.query.text()).ok();
        results(&mut text, exchange);
        text += "\n";
    }
    write!(text, "\n{QUERY_LEAD} {}", request.current.query.text()).ok();
    results(&mut text, request.current);
    asking(text)
}

fn heading(tool: &Tool) -> String {
    format!("{}: {}", tool.name(), Vec::from_iter(tool.description().split_whitespace()).join(" "))
}
