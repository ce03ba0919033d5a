//! A turn that the model writes itself, token by token, under the masks of its own format.
//!
//! The whole catalogue is bound once. Each turn's tools are then only a choice in the matcher.

use super::{MAX_CALLS, Proposal, Proposed, Request};
use crate::decode::sample::{Sampler, allowed};
use crate::{
    CallFormat, Constraint, Error, Json, Message, Needle, NeedleTool, Piece, Reply, Role,
    ToolChoice, Vocab,
};

pub(super) struct Formatted {
    format: CallFormat,
    bound: Option<Constraint>,
}

/// A token of the reply, and its log probability among those that were allowed.
type Scored = (u32, f64);

impl Formatted {
    pub fn new(format: CallFormat) -> Formatted {
        Formatted { format, bound: None }
    }

    pub fn forget_tools(&mut self) {
        self.bound = None;
    }

    pub fn propose(
        &mut self,
        needle: &mut Needle,
        request: &Request<'_>,
        max_reasoning: Option<usize>,
    ) -> Result<Proposed, Error> {
        let vocab = needle.engine.decoder()?.model.vocab().clone();
        let constraint = match &mut self.bound {
            Some(bound) => bound,
            unbound => {
                let tools = request.catalogue.iter().map(|it| (it.name(), it.grammar().clone()));
                unbound.insert(self.format.grammar(tools)?.bind(&vocab)?)
            }
        };
        let choice = if request.is_required { ToolChoice::required() } else { ToolChoice::auto() };
        let choice = choice.among(request.offered.iter().copied()).at_most(MAX_CALLS + 1);
        let mut matcher = constraint.matcher_for(&choice)?;

        let mut tokens = needle.engine.decoder()?.prompt(&self.messages(request)?)?;
        let context_len = needle.engine.decoder()?.model.context_len();
        // Older queries give way before the reply does.
        let wanted =
            needle.max_tokens.min(context_len / 4) * usize::from(!request.history.is_empty());
        let needed = tokens.len() + matcher.min_budget().max(wanted);
        if needed > context_len {
            return Err(Error::TooLong { needed, context_len });
        }
        let budget = needle.max_tokens.min(context_len - tokens.len());
        matcher.set_reasoning_budget(max_reasoning.unwrap_or(budget / 2));

        let mut sampler = Sampler::new(needle.temperature, needle.seed)?;
        let (mut mask, mut reply) = (vec![0; vocab.mask_words()], Vec::<Scored>::new());
        let mut text = String::new();
        loop {
            matcher.fill_mask(&mut mask);
            let options = Vec::from_iter(allowed(&mask));
            let (token, score) = match options[..] {
                [only] => (only, 0.0),
                _ => needle.engine.decoder()?.pick(&tokens, &options, &mut sampler)?,
            };
            if vocab.is_end(token) {
                break;
            } else if reply.len() == budget {
                return Err(Error::CutShort { json: text, budget });
            }
            matcher.advance(token)?;
            tokens.push(token);
            reply.push((token, score));
            text = self.format.decode(&vocab, &tokens[tokens.len() - reply.len()..]);
            if vocab.token(token).is_some_and(|it| it.contains(&b'}')) && self.is_looping(&text) {
                break;
            }
        }
        self.read(&text, &reply, &vocab)
    }

    /// A model that has written a call twice would go on so until its tokens ran out.
    fn is_looping(&self, text: &str) -> bool {
        self.format.read_partial(text).calls.split_last().is_some_and(|(last, earlier)| {
            earlier.iter().any(|it| (&it.name, it.arguments) == (&last.name, last.arguments))
        })
    }

    fn read(&self, text: &str, tokens: &[Scored], vocab: &Vocab) -> Result<Proposed, Error> {
        let (reply, mut calls) = (self.format.read_partial(text), Vec::new());
        let length = |token| {
            vocab
                .token(token)
                .map_or_else(|| self.format.decode(vocab, &[token]).len(), <[u8]>::len)
        };
        let ends = tokens.iter().scan(0, |end, &(token, score)| {
            *end += length(token);
            Some((*end, score))
        });
        let ends = Vec::from_iter(ends);
        for call in &reply.calls {
            let start = text[..call.range.start].rfind('{').unwrap_or(0);
            let own = ends.iter().filter(|(end, _)| (start + 1..=call.range.end).contains(end));
            let probability = Some(own.map(|(_, score)| score).sum::<f64>().exp());
            let (name, arguments) = (call.name.to_string(), Json::from_json(call.arguments)?);
            calls.push(Proposal { name, arguments, probability });
        }
        let answer = Some(reply.answer.to_owned()).filter(|it| !it.is_empty());
        Ok(Proposed { calls, answer, ..Proposed::default() })
    }

    fn messages(&self, request: &Request<'_>) -> Result<Vec<Message>, Error> {
        let tools = Vec::from_iter(request.offered().map(|tool| tool.definition().to_string()));
        let example = [("NAME", r#"{"KEY": "VALUE"}"#.to_owned())];
        let system = format!(
            "Call the tools that serve the user's request, and none if none does.\n\
             <tools>\n{}\n</tools>\nWrite a call like this:\n{}\n{}",
            tools.join("\n"),
            self.write("", &example)?,
            request.facts,
        );
        let mut messages = vec![Message::new(Role::System, system.trim_end())];
        // Many chat templates insist that the roles alternate.
        let mut add = |role, text: String| match messages.last_mut() {
            Some(last) if last.role == role => last.text.extend(["\n", &text]),
            _ => messages.push(Message::new(role, text)),
        };
        for exchange in request.exchanges() {
            add(Role::User, exchange.query.text().into());
            for step in
                exchange.steps.iter().filter(|it| it.answer.is_some() || !it.calls.is_empty())
            {
                let calls =
                    step.calls.iter().map(|it| (&*it.call.name, it.call.arguments.to_string()));
                let answer = step.answer.as_deref().unwrap_or_default();
                add(Role::Assistant, self.write(answer, &Vec::from_iter(calls))?);
                for made in &step.calls {
                    add(Role::User, format!("<tool_response>\n{}\n</tool_response>", made.told()));
                }
            }
        }
        Ok(messages)
    }

    fn write(&self, answer: &str, calls: &[(&str, String)]) -> Result<String, Error> {
        let calls = calls.iter().map(|(name, arguments)| crate::Call::new(*name, arguments));
        let pieces =
            self.format.write(&Reply { reasoning: None, answer, calls: calls.collect() })?;
        Ok(pieces.iter().map(Piece::as_str).collect())
    }
}
