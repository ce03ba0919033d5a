//! How much of the conversation the model sees when it writes a call.
//!
//! Shown earlier calls, a small model copies one of them, mostly the oldest. So it sees the query
//! alone, then also the one before, and then all, until the call has what it needs. A value that the
//! query itself gave stays.

use super::Guide;
use super::arguments::Draft;
use super::hints::{Hints, scalars, value_stems};
use super::relevance::FILLERS;
use crate::tools::Tool;
use crate::tools::words::stems;
use crate::{Error, Json};

impl Guide<'_> {
    /// A tool's first call in this turn. With `is_sequel`, the query leans on the one before.
    pub(super) fn opening(&mut self, tool: &Tool, is_sequel: bool) -> Result<Draft, Error> {
        let alone = self.draft(tool, &[], 0)?;
        let all = self.request.history.len();
        if all == 0 {
            return Ok(alone);
        }
        let own = Hints::of_current(self.request);
        let given = given(&own, tool, &alone.arguments);
        let is_whole = alone.required.iter().all(|key| given.iter().any(|it| it.0 == *key));
        if is_whole && !is_sequel {
            return Ok(alone);
        }
        let mut draft = self.draft(tool, &[], 1)?;
        if draft.lacking > 0.0 && all > 1 {
            draft = self.draft(tool, &[], all)?;
        }
        if let Json::Object(mut members) = draft.arguments.clone() {
            for (key, value) in given {
                let is_placed = members.iter().any(|it| it.1 == value);
                match members.iter_mut().find(|it| it.0 == key) {
                    Some(member) if !is_placed && !is_supported(&own, &member.1) => {
                        member.1 = value
                    }
                    _ => {}
                }
            }
            let merged = Json::Object(members);
            if tool.allows(&merged) {
                draft.arguments = merged;
            }
        }
        Ok(draft)
    }
}

/// The arguments that the query gives. One that lacks a value makes the model repeat another, or
/// write a pronoun or the tool's own words.
fn given(own: &Hints, tool: &Tool, arguments: &Json) -> Vec<(String, Json)> {
    let Json::Object(members) = arguments else { return Vec::new() };
    let about = stems(&[tool.name(), tool.description(), FILLERS].join(" "));
    let is_given = |(key, value): &&(String, Json)| {
        let others = Vec::from_iter(members.iter().filter(|it| it.0 != *key).map(|it| &it.1));
        let spent = &(&about | &stems(key)) | &value_stems(&others);
        let is_new = match value {
            Json::Number(_) => !others.contains(&value),
            _ => !value_stems(&[value]).is_subset(&spent),
        };
        matches!(value, Json::Bool(_)) || is_new && is_supported(own, value)
    };
    members.iter().filter(is_given).cloned().collect()
}

fn is_supported(hints: &Hints, value: &Json) -> bool {
    scalars(value).iter().all(|scalar| hints.supports(scalar))
}
