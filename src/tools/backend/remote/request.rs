//! A conversation and its tools, as a server takes them: in `tools`, or else in the prompt.

use super::MAX_LISTED_CALLS;
use super::{Names, Request, history};
use crate::remote::{
    build_schema_members, message, number, object, remove_unused_definitions, response_format,
    string,
};
use crate::tools::Tool;
use crate::tools::conversation::Step;
use crate::{Json, Message, Role};

const TASK: &str = "Call the tools that serve the user's request, and none if none does.";

/// The messages, and the members that say what the answer must be.
type Parts = (Vec<Json>, Vec<(&'static str, Json)>);

pub(super) fn native(request: &Request<'_>, names: &Names) -> Parts {
    let mut call_count = 0;
    let messages = messages(request, TASK, |step| {
        history::build_native_messages(step, names, &mut call_count)
    });
    if request.offered.is_empty() {
        return (messages, Vec::new());
    }
    let tools = request.offered().map(|tool| {
        let definition =
            build_definition(tool, names, build_schema_members("parameters", tool.schema()));
        object([("type", "function".into()), ("function", definition)])
    });
    let choice = if request.is_required { "required" } else { "auto" };
    (messages, vec![("tools", Json::Array(tools.collect())), ("tool_choice", choice.into())])
}

pub(super) fn in_prompt(request: &Request<'_>, names: &Names) -> Parts {
    let tools = Vec::from_iter(request.offered().map(|tool| {
        let parameters = ("parameters".into(), remove_unused_definitions(tool.schema()));
        build_definition(tool, names, vec![parameters]).to_string()
    }));
    let task = format!(
        "{TASK} Answer with JSON like {{\"calls\": [{{\"name\": NAME, \"arguments\": {{...}}}}]}}, \
         or {{\"calls\": []}}. The tools:\n{}",
        tools.join("\n")
    );
    let messages = messages(request, &task, |step| history::build_in_prompt_messages(step, names));

    let (mut forms, mut schemas) = (Vec::new(), Vec::new());
    for (index, tool) in request.offered().enumerate() {
        let (key, name) = (format!("tool{index}"), names.sent(tool.name()).into());
        let place = format!("#/$defs/{key}");
        let name = object([("type", "string".into()), ("enum", Json::Array(vec![name]))]);
        forms.push(record([
            ("name", name),
            ("arguments", object([("$ref", place.as_str().into())])),
        ]));
        let mut schema = moved(tool.schema(), &place);
        // Under an `$id`, the references would resolve from the tool's schema and not from the root.
        if let Json::Object(keywords) = &mut schema {
            keywords.retain(|(keyword, _)| keyword != "$id");
        }
        schemas.push((key, schema));
    }
    let calls = object([
        ("type", "array".into()),
        ("items", object([("anyOf", Json::Array(forms))])),
        ("minItems", number(request.is_required.into())),
        ("maxItems", number(MAX_LISTED_CALLS as i64 + 1)),
    ]);
    let mut schema = record([("calls", calls)]);
    if let Json::Object(keywords) = &mut schema {
        keywords.push(("$defs".into(), Json::Object(schemas)));
    }
    (messages, vec![response_format(&schema)])
}

fn messages(
    request: &Request<'_>,
    task: &str,
    mut turn: impl FnMut(&Step) -> Vec<Json>,
) -> Vec<Json> {
    let system = format!("{task}\n{}", request.facts);
    let mut messages = vec![message(Message::new(Role::System, system.trim_end()))];
    for exchange in request.exchanges() {
        messages.push(message(Message::new(Role::User, exchange.query.text())));
        messages.extend(exchange.steps.iter().flat_map(&mut turn));
    }
    // Many chat templates insist that the roles alternate.
    let runs = messages.chunk_by(|a, b| [a, b].iter().all(|it| string(it, "role") == Some("user")));
    let merged = runs.map(|run| match run {
        [only] => only.clone(),
        _ => message(Message::new(
            Role::User,
            Vec::from_iter(run.iter().filter_map(|it| string(it, "content"))).join("\n"),
        )),
    });
    merged.collect()
}

/// `schema_members` are the members that follow the description.
fn build_definition(tool: &Tool, names: &Names, schema_members: Vec<(String, Json)>) -> Json {
    let name = ("name".into(), names.sent(tool.name()).into());
    let description = ("description".into(), tool.description().into());
    Json::Object([vec![name, description], schema_members].concat())
}

/// The schema of an object that has just these keys.
fn record<const N: usize>(properties: [(&str, Json); N]) -> Json {
    let keys = Json::Array(properties.iter().map(|it| it.0.into()).collect());
    object([
        ("type", "object".into()),
        ("properties", object(properties)),
        ("required", keys),
        ("additionalProperties", Json::Bool(false)),
    ])
}

/// A schema whose references to its own parts hold when it stands at `place` in another.
fn moved(schema: &Json, place: &str) -> Json {
    let member = |(key, value): &(String, Json)| match value {
        Json::String(target) if key == "$ref" && (target == "#" || target.starts_with("#/")) => {
            (key.clone(), Json::String(format!("{place}{}", &target[1..])))
        }
        _ => (key.clone(), moved(value, place)),
    };
    match schema {
        Json::Object(members) => Json::Object(members.iter().map(member).collect()),
        Json::Array(items) => Json::Array(items.iter().map(|it| moved(it, place)).collect()),
        scalar => scalar.clone(),
    }
}
