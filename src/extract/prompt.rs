//! What the model is asked. Nothing here is particular to any kind of record.
//!
//! A small model answers best when the text comes first, and after it a short list of the fields in
//! place of their schema. A built-in example did not help.
//!
//! Shown an enum's values, a small model takes the first whatever the text says. So they are listed
//! only for a server, or where they have descriptions and `judge` cannot weigh them.

use std::fmt::{Display, Write};

use super::description::{Document, choices, has_type, is_free, properties, string};
use super::question::is_askable;
use crate::words::spaced;
use crate::{Facts, Json, Message, Role};

/// Past this many lines, an outline names only the outermost fields.
const MAX_LINES: usize = 200;

/// What a schema tells the model.
#[derive(Clone, Debug)]
pub struct Outline {
    request: String,
    /// The same, with each enum's values.
    #[cfg(feature = "remote")]
    full_request: String,
    /// What kind of text holds such a record, as in "a job advert".
    pub subject: Option<String>,
}

impl Outline {
    pub fn new(schema: &Json) -> Outline {
        let about = Document(schema).description(schema);
        Outline {
            request: request(schema, false),
            #[cfg(feature = "remote")]
            full_request: request(schema, true),
            subject: about.or(string(schema, "title")).and_then(subject),
        }
    }

    /// For a model under masks. `examples` are texts and their answers.
    pub fn messages(
        &self,
        facts: &Facts,
        examples: &[(String, String)],
        text: &str,
    ) -> Vec<Message> {
        conversation(&self.request, facts, examples, text)
    }

    /// For a model that may have no masks to offer it an enum's values.
    #[cfg(feature = "remote")]
    pub fn full_messages(
        &self,
        facts: &Facts,
        examples: &[(String, String)],
        text: &str,
    ) -> Vec<Message> {
        conversation(&self.full_request, facts, examples, text)
    }
}

fn request(schema: &Json, lists_choices: bool) -> String {
    let mut lister = Lister::new(schema, lists_choices);
    let (about, hints) = (Document(schema).description(schema), lister.hints(schema, false));
    lister.fields(schema, 0, false);
    let mut request = String::from("From the text above, extract ");
    request += if lister.lines.is_empty() { "this value" } else { "these fields" };
    request += " as JSON, copying each value exactly. Use null if the text does not say.";
    if lister.lines.is_empty() || !hints.is_empty() {
        write!(request, "\n{}", format!("{}{hints}", about.unwrap_or("")).trim()).ok();
    }
    lister.lines.iter().for_each(|line| request.extend(["\n", line]));
    request
}

fn conversation(
    request: &str,
    facts: &Facts,
    examples: &[(String, String)],
    text: &str,
) -> Vec<Message> {
    let ask = |text| Message::new(Role::User, format!("{text}\n\n{request}"));
    let turns = examples
        .iter()
        .flat_map(|(text, json)| [ask(text.as_str()), Message::new(Role::Assistant, json)]);
    [system(facts)].into_iter().chain(turns).chain([ask(text)]).collect()
}

/// A line for each field of a schema.
#[cfg(feature = "tools")]
pub fn field_lines(schema: &Json) -> Vec<String> {
    let mut lister = Lister::new(schema, true);
    lister.fields(schema, 0, false);
    lister.lines
}

/// Asks for the string at `path` alone, unless it is one of some listed values.
pub fn own_words(schema: &Json, path: &str, facts: &Facts, text: &str) -> Option<Vec<Message>> {
    let is_index = |step: &&str| step.starts_with(|it: char| it.is_ascii_digit());
    let mut steps = path.split('[');
    let start = steps.next()?.to_owned();
    let path =
        steps.fold(start, |path, step| match step.split_once(']').filter(|it| is_index(&it.0)) {
            Some((_, rest)) => path + rest,
            None => format!("{path}[{step}"),
        });
    let document = Document(schema);
    let (key, field) = document.fields_at(path.trim_start_matches('.'), true).pop()?;
    if !choices(&document.parts(field, true)).is_empty() {
        return None;
    }
    let about = document.description(field).map(|it| format!(" ({})", it.trim_end_matches('.')));
    let request = format!(
        "{text}\n\nWrite the {} for the text above{}.",
        spaced(key),
        about.unwrap_or_default()
    );
    Some(vec![system(facts), Message::new(Role::User, request)])
}

/// The two turns that ask for a better answer.
pub fn retry(json: &str, error: &impl Display) -> [Message; 2] {
    let request = format!("That is wrong: {error}. Answer again, with only what the text says.");
    [Message::new(Role::Assistant, json), Message::new(Role::User, request)]
}

/// A question whose answer starts with [`KIND_LEAD`] and goes on with the text's subject.
pub fn kind_of_text(facts: &Facts, text: &str) -> [Message; 2] {
    [system(facts), Message::new(Role::User, format!("{text}\n\nWhat kind of text is this?"))]
}

pub const KIND_LEAD: &str = "This is";

/// Stands in for a text, to learn what the model says of any.
pub const ANY_TEXT: &str = "(some text)";

/// A request whose answer says what a text is like, and then gives it.
pub fn any_example(facts: &Facts) -> [Message; 2] {
    [system(facts), Message::new(Role::User, "Write a short text.")]
}

fn system(facts: &Facts) -> Message {
    let text = format!("You extract data from the user's text.\n{facts}");
    Message::new(Role::System, text.trim_end())
}

/// The first clause of a description, as it would follow "This is".
fn subject(description: &str) -> Option<String> {
    let clause = description.split(['.', ',', ';', ':', '(', '\n']).next()?;
    let mut words = Vec::from_iter(clause.split([' ', '_']).filter(|it| !it.is_empty()).take(12));
    let first = words.first()?.to_lowercase();
    words[0] = &first;
    if !["a", "an", "the", "one"].contains(&words[0]) {
        words.insert(0, if first.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" });
    }
    Some(words.join(" "))
}

struct Lister<'a> {
    document: Document<'a>,
    /// Whether an enum's values are always listed.
    lists_choices: bool,
    lines: Vec<String>,
    /// The schemas whose fields are being listed, so that one which contains itself ends.
    open: Vec<&'a Json>,
}

impl<'a> Lister<'a> {
    fn new(root: &'a Json, lists_choices: bool) -> Self {
        Lister { document: Document(root), lists_choices, lines: Vec::new(), open: Vec::new() }
    }

    /// What the model must know of a value that it does not copy.
    fn hints(&self, schema: &'a Json, is_in_list: bool) -> String {
        let (own, all) = (self.document.parts(schema, false), self.document.parts(schema, true));
        let choices = choices(&all);
        let is_judged = !is_in_list && is_askable(&choices) && self.document.is_closed(schema);
        let is_listed = self.lists_choices || !is_judged && choices.iter().any(|it| it.1.is_some());
        let choices = Vec::from_iter(choices.iter().filter(|_| is_listed).map(|(value, about)| {
            about.map_or(value.to_string(), |about| format!("{value}: {about}"))
        }));
        let is_free = own.iter().any(|part| is_free(part));
        let hints = [
            has_type(&own, "array").then(|| "a list".into()),
            has_type(&all, "boolean").then(|| "true or false".into()),
            (is_free && has_type(&all, "string")).then(|| "in your own words".into()),
            (!choices.is_empty()).then(|| choices.join(" or ")),
        ];
        hints.into_iter().flatten().fold(String::new(), |all, hint| format!("{all} ({hint})"))
    }

    fn fields(&mut self, schema: &'a Json, depth: usize, is_in_list: bool) {
        let own = self.document.parts(schema, false);
        for part in self.document.parts(schema, true) {
            let is_among = |parts: &[&Json]| parts.iter().any(|it| std::ptr::eq(*it, part));
            if is_among(&self.open) || depth > 0 && self.lines.len() > MAX_LINES {
                continue;
            }
            let is_in_list = is_in_list || !is_among(&own);
            self.open.push(part);
            for (key, field) in properties(part) {
                let about = self.document.description(field).unwrap_or("");
                let about = Vec::from_iter(about.split_whitespace()).join(" ");
                let colon = if about.is_empty() { "" } else { ": " };
                let (indent, hints) = ("  ".repeat(depth), self.hints(field, is_in_list));
                self.lines.push(format!("{indent}- {key}{colon}{about}{hints}"));
                self.fields(field, depth + 1, is_in_list);
            }
            self.open.pop();
        }
    }
}
