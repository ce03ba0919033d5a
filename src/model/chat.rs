//! Lays messages out by a model's own chat template.
//!
//! The template never sees a message's text, only a numbered slot in its place. A back end finds the
//! control tokens in what the template wrote, and only then fills the slots, so no text can be
//! evaluated or become a control token.

use std::borrow::Cow;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, ErrorKind, context};

use crate::{Message, ModelError, Role};

/// A private-use character. A slot is a message's index between two of them.
const SLOT: char = '\u{F8F0}';
const NAME: &str = "chat";

pub struct Template(Environment<'static>);

/// What a template wrote for some messages.
pub struct Frame<'a> {
    pub text: String,
    messages: Cow<'a, [Message]>,
}

impl Template {
    /// In an environment like the one that its authors tested it in. `tokens` are the variables that
    /// name control tokens, such as `bos_token`.
    pub fn new(
        source: &str,
        tokens: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Template, minijinja::Error> {
        let mut templates = Environment::new();
        templates
            .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        templates.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        templates.add_function("raise_exception", |message: String| -> Result<(), _> {
            Err(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        tokens.into_iter().for_each(|(name, text)| templates.add_global(name, text));
        // Jinja reads every kind of line ending as a newline.
        templates.add_template_owned(NAME, source.replace("\r\n", "\n"))?;
        Ok(Template(templates))
    }

    pub fn frame<'a>(&self, messages: &'a [Message]) -> Result<Frame<'a>, ModelError> {
        match (self.render(messages), messages) {
            // Not every model has a system role. Those without take instructions from the user.
            (Err(_), [Message { role: Role::System, text: instructions }, first, rest @ ..]) => {
                let first = Message::new(first.role, format!("{instructions}\n\n{}", first.text));
                let messages = [&[first], rest].concat();
                Ok(Frame { text: self.render(&messages)?, messages: messages.into() })
            }
            (text, _) => Ok(Frame { text: text?, messages: messages.into() }),
        }
    }

    fn render(&self, messages: &[Message]) -> Result<String, ModelError> {
        let slot = |index| format!("{SLOT}{index}{SLOT}");
        let turns = messages
            .iter()
            .enumerate()
            .map(|(index, message)| context!(role => message.role.name(), content => slot(index)));
        let variables = context! {
            messages => Vec::from_iter(turns),
            add_generation_prompt => true,
            // The answer starts at once, so a model that can reason first must not expect to.
            enable_thinking => false,
        };
        let text = self.0.get_template(NAME)?.render(variables);
        let text = text.map_err(|error| format!("its chat template failed: {error}"))?;
        match messages.iter().enumerate().find(|(index, _)| !text.contains(&slot(*index))) {
            Some((_, lost)) => {
                Err(format!("its chat template drops a {} message", lost.role.name()).into())
            }
            None => Ok(text),
        }
    }
}

impl Frame<'_> {
    /// Replaces the slots in a part of the text, in one pass, so a message's own slots stay text.
    pub fn fill(&self, part: &str) -> Result<String, ModelError> {
        let pieces = part.split(SLOT).enumerate().map(|(nth, piece)| match nth % 2 {
            0 => Some(piece),
            _ => Some(self.messages.get(piece.parse::<usize>().ok()?)?.text.as_str()),
        });
        let filled = pieces.collect::<Option<_>>();
        filled.ok_or_else(|| "its chat template cuts a message apart".into())
    }
}
