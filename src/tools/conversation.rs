//! What has been asked, called and answered, in bounded memory.

use super::{Output, ToolCall};
use crate::ground::Evidence;
use crate::{Facts, Json};

/// The most bytes of a tool's output that are kept for the model. The caller gets all of it.
const MAX_OUTPUT: usize = 4096;

/// A query, and all that followed from it.
pub(super) struct Exchange {
    pub query: Evidence,
    /// The model's turns so far.
    pub steps: Vec<Step>,
}

/// One turn of the model's, without the calls that were blocked.
pub(super) struct Step {
    pub answer: Option<String>,
    pub calls: Vec<Made>,
    #[cfg_attr(not(feature = "remote"), expect(dead_code, reason = "only servers need it"))]
    pub server_turn: Option<ServerTurn>,
}

/// A turn as a server returned it, with the blocked calls. It is kept as JSON text, whose size is
/// bounded.
#[cfg_attr(not(feature = "remote"), expect(dead_code, reason = "only servers need it"))]
pub(super) struct ServerTurn {
    /// The assistant message.
    pub message: String,
    /// The `{"calls": [...]}` in its content, if the tools were listed in the prompt.
    pub call_list: Option<String>,
}

/// A call that has been handed out, and so never is again for its query.
pub(super) struct Made {
    pub call: ToolCall,
    /// `None` while it waits for one. An error often echoes the arguments, so it is no evidence.
    pub result: Option<Result<Evidence, String>>,
}

impl Exchange {
    pub fn made(&self) -> impl DoubleEndedIterator<Item = &Made> {
        self.steps.iter().flat_map(|step| &step.calls)
    }

    pub fn has_made(&self, name: &str, arguments: &Json) -> bool {
        self.made().any(|made| made.call.is(name, arguments))
    }

    pub fn results(&self) -> impl Iterator<Item = &Evidence> {
        self.made().filter_map(|made| made.result.as_ref()?.as_ref().ok())
    }
}

impl Made {
    pub fn finish(&mut self, output: &Output, facts: &Facts) {
        let cut = |text: &str| match text.len() > MAX_OUTPUT {
            true => {
                // The start of a number or an id would be evidence for another value.
                let head = &text[..text.floor_char_boundary(MAX_OUTPUT)];
                let separators = head.rmatch_indices([' ', '\n', '\t', '"', '[', '{', '，', '。']);
                let end = separators.map(|(offset, _)| offset).next().unwrap_or(head.len());
                format!("{} …", &head[..end])
            }
            false => text.into(),
        };
        self.result = Some(match output {
            Ok(Json::Null) => Ok(Evidence::new("done", facts)),
            Ok(Json::String(text)) => Ok(Evidence::new(&cut(text), facts)),
            Ok(value) => Ok(Evidence::new(&cut(&value.to_string()), facts)),
            Err(message) => Err(cut(message)),
        });
    }

    /// What the model is told of the result.
    pub fn told(&self) -> String {
        match &self.result {
            Some(Ok(result)) => result.text().into(),
            Some(Err(message)) => format!("error: {message}"),
            None => "no result".into(),
        }
    }
}
