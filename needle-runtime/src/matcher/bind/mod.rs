//! What binding works out for the matcher, so that a step need not.

mod landings;
mod needs;
mod starts;

pub(crate) use landings::follow_tokens;
pub(crate) use needs::find_needs;
pub(crate) use starts::find_starts;
