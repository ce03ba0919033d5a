//! `Needle` on scripted models.

mod batches;
mod coercion;
mod confidence;
mod decoding;
mod grounded;
mod judged;
mod negation;
mod prompts;
mod scripted;

use needle::Schema;

fn schema(text: &str) -> Schema {
    Schema::compile(text).unwrap()
}
