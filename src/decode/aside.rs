//! Writes a string in the model's own words, under a prompt that asks for nothing else.
//!
//! Asked to copy a record's values, a small model copies a free field's description too.

use super::Writer;
use super::answer::Step;
use super::writer::Choice;
use crate::Message;

/// From a string's path to the request for it, if it has its own.
pub type Aside<'a> = dyn Fn(&str) -> Option<Vec<Message>> + 'a;

impl Writer<'_> {
    pub(super) fn free_string(&mut self) -> Step<Choice> {
        let request = self.job.aside.and_then(|aside| aside(&self.path()));
        let prompt = request.map(|request| self.decoder.prompt(&request)).transpose()?;
        let room = self.decoder.model.context_len() - (self.most_tokens - self.prompt_len);
        let Some(prompt) = prompt.filter(|prompt| prompt.len() <= room) else {
            return self.open_string();
        };
        let usual = self.replace_prompt(prompt);
        let choice = self.open_string();
        self.replace_prompt(usual);
        choice
    }

    /// Gives the old one. The answer and its budget stay.
    fn replace_prompt(&mut self, prompt: Vec<u32>) -> Vec<u32> {
        let old_len = std::mem::replace(&mut self.prompt_len, prompt.len());
        self.most_tokens = self.most_tokens - old_len + prompt.len();
        self.answer.tokens.splice(..old_len, prompt).collect()
    }
}
