//! One call's arguments: written under the tool's masks, and then rid of optional guesses.

use super::hints::{Hints, scalars};
use super::{Guide, prompt};
use crate::decode::{Job, Steering, Writer};
use crate::extract::description::{Document, is_free};
use crate::extract::spaced;
use crate::internal::{push_key, scalar_paths};
use crate::tools::Tool;
use crate::tools::backend::Request;
use crate::tools::words::stems;
use crate::{Error, Json, NeedleTool};

/// Above this log probability, an optional value with no evidence is taken to be derived.
const DERIVED: f64 = -0.1;
/// What a required value that is derived counts as, beside one that is made up.
const DERIVED_LACK: f64 = 0.2;
/// These words of a flag's key say nothing of what it is for.
const FLAG_WORDS: &str = "include use show enable is has with allow";

pub struct Draft {
    /// Valid under the tool's schema.
    pub arguments: Json,
    /// That all their values are right.
    pub probability: f64,
    /// The share of the required arguments that have no evidence. One that seems derived counts less.
    pub lacking: f64,
    /// The log odds of the model's going on to another call.
    pub sequel: f64,
    /// The keys that it cannot do without.
    pub required: Vec<String>,
    /// How many earlier queries the model was shown.
    pub recalled: usize,
}

impl Guide<'_> {
    /// The call that follows the `earlier` ones of the tool in this turn, from the query and the
    /// `recalled` ones before it.
    pub(super) fn draft(
        &mut self,
        tool: &Tool,
        earlier: &[&Json],
        recalled: usize,
    ) -> Result<Draft, Error> {
        let history = &self.request.history[self.request.history.len() - recalled..];
        let request = &Request { history, ..*self.request };
        let hints = Hints::with_errors(request.sources(), request);
        let decoder = self.needle.engine.decoder()?;
        let constraint = tool.bind(decoder.model.vocab())?;
        let prompt = decoder.prompt(&prompt::for_arguments(tool, request))?;
        // Older queries give way before the answer does.
        let context_len = decoder.model.context_len();
        let needed = prompt.len() + self.needle.max_tokens.min(context_len / 4);
        if needed > context_len && recalled > 0 {
            return Err(Error::TooLong { needed, context_len });
        }
        let earlier = earlier.iter().map(|it| spaced(it, &|text| text.into()) + ", ");
        let steering = Steering {
            lead: &format!("[{}", String::from_iter(earlier)),
            favour: &|json, is_whole| hints.favour(json, is_whole),
        };
        let job = Job {
            constraint: &constraint,
            source: None,
            steering: Some(steering),
            judge: None,
            aside: None,
            sampler: &mut self.sampler,
            max_tokens: self.needle.max_tokens,
            on_text: &mut |_| {},
        };
        let written = Writer::write(decoder, prompt, job)?;
        let mut path_at = scalar_paths(&written.json);
        let paths = written.scalars.iter().map(move |it| (path_at(it.offset), it));
        let paths = Vec::from_iter(paths);
        let written_at = |key: &str| {
            let mut own = String::new();
            push_key(&mut own, key);
            let is_under = move |path: &str| {
                path.strip_prefix(&own)
                    .is_some_and(|it| it.is_empty() || it.starts_with(['.', '[']))
            };
            paths.iter().filter(move |it| is_under(&it.0)).map(|it| it.1)
        };

        let Json::Object(all) = Json::from_json(&written.json)? else {
            return Err(Error::Model("its arguments are not an object".into()));
        };
        let (mut kept, mut required, mut lacking) = (all.clone(), Vec::new(), 0.0);
        for (key, value) in &all {
            let without = Vec::from_iter(kept.iter().filter(|it| it.0 != *key).cloned());
            let field = tool.schema().get("properties").and_then(|it| it.get(key));
            let is_free = field.is_some_and(is_free);
            let score = written_at(key).map(|it| it.signals.share + it.signals.allowed).sum();
            if !tool.allows(&Json::Object(without.clone())) {
                let scalars = scalars(value);
                let is_fine = scalars.is_empty() || scalars.iter().any(|it| hints.supports(it));
                required.push(key.clone());
                if !is_fine && !is_free {
                    let null = written_at(key).map(|it| it.null).fold(f64::MIN, f64::max);
                    let is_listed = field.is_some_and(|it| Document(tool.schema()).is_closed(it));
                    lacking += if is_listed { DERIVED_LACK } else { lack(null) };
                }
            } else if !is_free && !is_asked_for(&hints, tool, key, value, &without, score) {
                kept = without;
            }
        }
        let shares = kept.iter().flat_map(|(key, _)| written_at(key)).map(|it| it.signals.share);
        Ok(Draft {
            // Much of a model's doubt is between spellings that are equally right.
            probability: (shares.sum::<f64>() / 2.0).exp(),
            lacking: lacking / required.len().max(1) as f64,
            arguments: without_counts(&hints, tool, kept),
            sequel: written.sequel,
            required,
            recalled,
        })
    }
}

/// Whether an optional argument stays. `score` is the log probability of its value.
fn is_asked_for(
    hints: &Hints,
    tool: &Tool,
    key: &str,
    value: &Json,
    others: &[(String, Json)],
    score: f64,
) -> bool {
    match value {
        Json::Null => false,
        Json::Bool(_) => {
            let subject = &stems(key) - &stems(FLAG_WORDS);
            subject.is_empty() || subject.iter().any(|stem| hints.mentions(stem))
        }
        // A model with nothing to say repeats another argument, or the tool's own words.
        Json::String(text)
            if others.iter().any(|(_, other)| other == value)
                || Some(stems(text)).is_some_and(|own| {
                    !own.is_empty() && own.is_subset(&stems(&format!("{} {key}", tool.name())))
                }) =>
        {
            false
        }
        Json::Object(members) => members
            .iter()
            .any(|(key, value)| is_asked_for(hints, tool, key, value, &[], f64::NEG_INFINITY)),
        _ => {
            let scalars = scalars(value);
            scalars.iter().any(|it| hints.supports(it)) || !scalars.is_empty() && score > DERIVED
        }
    }
}

/// The model writes "3 apples" for the item although it gives the 3 as the quantity too.
fn without_counts(hints: &Hints, tool: &Tool, members: Vec<(String, Json)>) -> Json {
    let counts = members.iter().filter(|it| matches!(it.1, Json::Number(_)));
    let counts = counts.map(|it| it.1.to_string()).filter(|count| hints.has_once(count));
    let counts = Vec::from_iter(counts.map(|count| count + " "));
    let bare = members.iter().map(|(key, value)| {
        let Json::String(text) = value else { return (key.clone(), value.clone()) };
        let rest = counts.iter().find_map(|count| text.strip_prefix(count));
        let rest = rest.filter(|rest| rest.chars().all(char::is_lowercase) && !rest.is_empty());
        (key.clone(), rest.unwrap_or(text).into())
    });
    let bare = Json::Object(bare.collect());
    if tool.allows(&bare) { bare } else { Json::Object(members) }
}

/// How much a value with no evidence is made up, from the log probability of null in its place. The
/// model hardly thinks of null where it derives 60 from "an hour".
fn lack(null: f64) -> f64 {
    ((null + 5.5) / 1.5).clamp(DERIVED_LACK, 1.0)
}
