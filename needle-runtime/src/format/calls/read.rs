//! Reads a reply back. It takes all that the masks allow, and also any whitespace and order of keys,
//! as from a server that used no mask.

use alloc::format;

use super::{Call, CallFormat, CallStyle, END_THINK, Reasoning, Reply, THINK};
use crate::read::{ReadError, ReadErrorKind, Reader};

impl CallFormat {
    /// Splits a whole reply, with its markers [spelled out](Self::decode). Each call's arguments
    /// are JSON, but neither they nor its name are held against any tool. Text inside `<think>` tags
    /// is never a call, whatever the [`Reasoning`] setting.
    ///
    /// # Errors
    ///
    /// If the reasoning or a call is cut short or malformed, or if text follows the calls.
    pub fn read<'a>(&self, text: &'a str) -> Result<Reply<'a>, ReadError> {
        let mut reader = ReplyReader { text, at: 0, reply: Reply::default() };
        reader.reply(self).map(|()| reader.reply)
    }

    /// As much of a reply as there is before its text ends or goes wrong: the calls are those that
    /// are whole.
    pub fn read_partial<'a>(&self, text: &'a str) -> Reply<'a> {
        let mut reader = ReplyReader { text, at: 0, reply: Reply::default() };
        // An unmatched `</think>` closes reasoning that the prompt opened, so the calls were drafts.
        if reader.reply(self).is_err_and(|error| *error.kind() == ReadErrorKind::TrailingText)
            && reader.reply.reasoning.is_none()
            && reader.rest().contains(END_THINK)
        {
            reader.reply.calls.clear();
        }
        reader.reply
    }
}

struct ReplyReader<'a> {
    text: &'a str,
    at: usize,
    reply: Reply<'a>,
}

impl<'a> ReplyReader<'a> {
    fn reply(&mut self, format: &CallFormat) -> Result<(), ReadError> {
        let style = format.style;
        self.read_reasoning(format.reasoning == Reasoning::Opened)?;
        if let Some(opener) = style.opener()
            && !(style == CallStyle::Llama3 && self.rest().starts_with('{'))
        {
            self.reply.answer = self.until(opener);
            if !self.rest().starts_with(opener) {
                return Ok(());
            }
            if self.reply.answer.rfind(THINK) > self.reply.answer.rfind(END_THINK) {
                let expected = format!("`{END_THINK}` before `{opener}`");
                return Err(self.error(ReadErrorKind::Mismatch { expected }));
            }
            self.at += opener.len();
        }
        loop {
            self.calls()?;
            style.closer().map_or(Ok(()), |closer| self.expect(closer))?;
            if !style.opener().is_some_and(|opener| self.eat(opener)) {
                break;
            }
        }
        if self.rest().is_empty() { Ok(()) } else { Err(self.error(ReadErrorKind::TrailingText)) }
    }

    /// Reads the leading reasoning blocks, also under [`Reasoning::Off`]: a server that used no mask
    /// may return one, and a call inside it is only a draft. Consecutive blocks form one span.
    fn read_reasoning(&mut self, is_opened: bool) -> Result<(), ReadError> {
        let mut is_inside = is_opened || self.eat(THINK);
        let start = self.at;
        while is_inside {
            self.until(END_THINK);
            self.reply.reasoning = Some(self.text[start..self.at].trim_ascii());
            self.expect(END_THINK)?;
            is_inside = self.eat(THINK);
        }
        Ok(())
    }

    /// One call, or a list of them.
    fn calls(&mut self) -> Result<(), ReadError> {
        let (text, calls) = (self.text, &mut self.reply.calls);
        self.at = Reader::part(text, self.at, |reader| {
            let mut add = |reader: &mut Reader<'a>| call(reader, text).map(|it| calls.push(it));
            match reader.peek() {
                Some(b'[') => reader.array(|reader, _| add(reader)).map(drop),
                _ => add(reader),
            }
        })?;
        Ok(())
    }

    /// Passes whitespace, and gives what is left.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_ascii_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, marker: &str) -> bool {
        let is_next = self.rest().starts_with(marker);
        self.at += if is_next { marker.len() } else { 0 };
        is_next
    }

    fn expect(&mut self, marker: &str) -> Result<(), ReadError> {
        if self.eat(marker) {
            return Ok(());
        }
        Err(self.error(ReadErrorKind::Mismatch { expected: format!("`{marker}`") }))
    }

    /// Passes the text before `marker`, or all of it.
    fn until(&mut self, marker: &str) -> &'a str {
        let rest = self.rest();
        let before = rest.split_once(marker).map_or(rest, |(before, _)| before);
        self.at += before.len();
        before.trim_ascii_end()
    }

    fn error(&self, kind: ReadErrorKind) -> ReadError {
        ReadError::new(self.at, kind).located_in_part(self.text, self.at)
    }
}

fn call<'a>(reader: &mut Reader<'a>, text: &'a str) -> Result<Call<'a>, ReadError> {
    let (mut name, mut range, mut id) = (None, None, None);
    reader.object(|reader, key| {
        let is_repeated = match &*key.name {
            "name" => name.replace(reader.string()?).is_some(),
            "arguments" | "parameters" => range.replace(reader.extent()?).is_some(),
            "id" if reader.peek() == Some(b'"') => id.replace(reader.string()?).is_some(),
            _ => return reader.skip(),
        };
        if is_repeated { Err(key.repeated()) } else { Ok(()) }
    })?;
    let missing = |key: &str| reader.error_at_close(ReadErrorKind::MissingKey(key.into()));
    let name = name.ok_or_else(|| missing("name"))?;
    let range = range.ok_or_else(|| missing("arguments"))?;
    Ok(Call { name, arguments: &text[range.clone()], range, id })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NeedleTool;

    const DRAFT_CALL: &str = "<tool_call>\n{\"name\": \"erase\", \"arguments\": 1}\n</tool_call>";

    #[test]
    fn read_ignores_call_inside_leading_reasoning() {
        let format = CallFormat::new(CallStyle::Hermes).reasoning(Reasoning::Off);
        let text = format!("<think>\nMaybe {DRAFT_CALL}\n</think>\n\nNo.");
        let reasoning = format!("Maybe {DRAFT_CALL}");
        let expected = Reply { reasoning: Some(&reasoning), answer: "No.", ..Reply::default() };
        assert_eq!(format.read(&text), Ok(expected));
        for prefix_length in 0..=text.len() {
            assert_eq!(format.read_partial(&text[..prefix_length]).calls, []);
        }
        let text = format!("<think></think><think>{DRAFT_CALL}</think>{DRAFT_CALL}");
        assert_eq!(format.read(&text).unwrap().calls.len(), 1);
    }

    #[test]
    fn read_rejects_call_inside_other_reasoning() {
        let format = CallFormat::new(CallStyle::Hermes).reasoning(Reasoning::Off);
        for text in [
            format!("<think>{DRAFT_CALL}"),
            format!("Well. <think>{DRAFT_CALL}"),
            format!("Maybe {DRAFT_CALL}, but no.</think>No."),
        ] {
            assert!(format.read(&text).is_err(), "{text}");
            assert_eq!(format.read_partial(&text).calls, [], "{text}");
        }
    }

    #[test]
    fn grammar_forbids_think_marker_with_reasoning_off() {
        let format = CallFormat::new(CallStyle::Hermes).reasoning(Reasoning::Off);
        let grammar = format.grammar([("erase", u8::grammar())]).unwrap();
        assert!(grammar.validate(&format!("Yes. {DRAFT_CALL}")).is_ok());
        assert!(grammar.validate(&format!("<think>{DRAFT_CALL}")).is_err());
    }
}
