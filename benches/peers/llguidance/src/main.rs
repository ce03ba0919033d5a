//! llguidance, with its default settings and token slices.

use std::sync::Arc;

use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{ApproximateTokEnv, TokEnv, TokRxInfo, TokTrie};
use llguidance::{Matcher, ParserFactory};
use needle_harness::{Engine, Tokens, has, serve};

struct Llguidance(ParserFactory);

impl Llguidance {
    fn new(tokens: &Tokens) -> Self {
        let special =
            |id| [&[TokTrie::SPECIAL_TOKEN_MARKER], format!("<{id}>").as_bytes()].concat();
        let words = tokens.bytes.iter().enumerate();
        let words: Vec<_> =
            words.map(|(id, bytes)| bytes.clone().unwrap_or_else(|| special(id))).collect();
        let trie = TokTrie::from(&TokRxInfo::new(words.len() as u32, tokens.end), &words);
        let env: TokEnv = Arc::new(ApproximateTokEnv::new(trie));
        let mut factory = ParserFactory::new_simple(&env).expect("the default slices compile");
        factory.quiet();
        Self(factory)
    }
}

impl Engine for Llguidance {
    type Compiled = Matcher;
    type State<'a> = Matcher;

    fn compile(&self, schema: &str) -> Result<Matcher, String> {
        let schema = serde_json::from_str(schema).map_err(|error| error.to_string())?;
        let matcher = Matcher::new(self.0.create_parser(TopLevelGrammar::from_json_schema(schema)));
        matcher.get_error().map_or(Ok(matcher), Err)
    }

    /// A shallow clone, so that later instances gain from the lexer states of earlier ones.
    fn start(compiled: &Matcher) -> Matcher {
        compiled.clone()
    }

    fn step(state: &mut Matcher, mask: &mut [u32], token: u32) -> bool {
        let Ok(allowed) = state.compute_mask() else { return false };
        mask.copy_from_slice(&allowed.as_slice()[..mask.len()]);
        has(mask, token) && state.consume_token(token).is_ok()
    }

    fn is_complete(state: &mut Matcher, _: &mut [u32]) -> bool {
        state.is_accepting().unwrap_or(false)
    }
}

fn main() -> std::io::Result<()> {
    serve(Llguidance::new)
}
