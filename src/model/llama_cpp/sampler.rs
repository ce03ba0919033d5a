//! A matcher in front of llama.cpp's own samplers.

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

use super::tokens;
use crate::{Mask, MatchError, Matcher};

/// Samples only what a grammar allows. The samplers behind it see no other token, so top-k and the
/// like choose among the allowed ones, and cost little where those are few.
///
/// ```no_run
/// use needle::NeedleTool;
/// use needle::llama_cpp::llama_cpp_2::{context::LlamaContext, model::LlamaModel};
/// use needle::llama_cpp::llama_cpp_2::sampling::LlamaSampler;
/// use needle::llama_cpp::{Sampler, vocab};
///
/// # fn step(model: &LlamaModel, context: &LlamaContext) -> Result<(), Box<dyn std::error::Error>> {
/// let constraint = <Vec<u8>>::grammar().bind(&vocab(model)?)?;
/// let mut sampler = Sampler::new(constraint.matcher(), LlamaSampler::greedy());
/// let token = sampler.sample(context.get_logits())?;
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Sampler {
    matcher: Matcher,
    mask: Mask,
    chain: LlamaSampler,
    candidates: LlamaTokenDataArray,
}

/// Why a [`Sampler`] has no token. It is then as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SamplerError {
    /// The logits do not cover the matcher's vocab.
    #[error("there are {logits} logits for a vocab of {tokens} tokens; bind to this model's vocab")]
    TooFewLogits {
        /// How many there are.
        logits: usize,
        /// How many tokens the vocab has.
        tokens: usize,
    },
    /// An allowed token's logit is NaN.
    #[error("the logit of token {0} is NaN; the model's weights may be damaged")]
    NanLogit(u32),
    /// No sampler of the chain picks a token.
    #[error("the chain picked no token; end it with a sampler such as `greedy` or `dist`")]
    NothingPicked,
    /// The grammar does not allow the token.
    #[error(transparent)]
    Match(#[from] MatchError),
}

impl Sampler {
    /// `chain` picks among the allowed tokens: `LlamaSampler::greedy()`, or a chain that ends in a
    /// sampler such as `dist`.
    pub fn new(matcher: Matcher, chain: LlamaSampler) -> Sampler {
        let mask = Mask::new(matcher.constraint().vocab());
        Sampler { matcher, mask, chain, candidates: LlamaTokenDataArray::new(Vec::new(), false) }
    }

    /// Picks the next token from a row of logits, and accepts it.
    pub fn sample(&mut self, logits: &[f32]) -> Result<LlamaToken, SamplerError> {
        let tokens = self.matcher.constraint().vocab().len();
        if logits.len() < tokens {
            return Err(SamplerError::TooFewLogits { logits: logits.len(), tokens });
        }
        let LlamaTokenDataArray { data, selected, sorted } = &mut self.candidates;
        (*selected, *sorted) = (None, false);
        data.clear();
        for token in self.mask.view(&self.matcher).tokens() {
            let logit = logits[token as usize];
            if logit.is_nan() {
                return Err(SamplerError::NanLogit(token));
            }
            data.push(LlamaTokenData::new(LlamaToken(token as i32), logit, 0.0));
        }
        self.chain.apply(&mut self.candidates);
        let token = self.candidates.selected_token().ok_or(SamplerError::NothingPicked)?;
        self.accept(token)?;
        Ok(token)
    }

    /// Accepts the tokens that the grammar leaves no choice about, as `model` would write them, and
    /// gives them to be decoded in one batch.
    pub fn accept_forced(&mut self, model: &LlamaModel) -> Result<Vec<LlamaToken>, MatchError> {
        let forced = self.matcher.forced_tokens_with(|text| tokens::of_text(model, text));
        let forced = Vec::from_iter(forced.into_iter().map(|token| LlamaToken(token as i32)));
        forced.iter().try_for_each(|&token| self.accept(token))?;
        Ok(forced)
    }

    /// Accepts a token that was not sampled here.
    pub fn accept(&mut self, token: LlamaToken) -> Result<(), MatchError> {
        self.matcher.advance(token.0 as u32)?;
        self.chain.accept(token);
        Ok(())
    }

    /// Where the document stands.
    pub fn matcher(&self) -> &Matcher {
        &self.matcher
    }

    /// The same, to set a budget or to roll back. The chain does not learn of that.
    pub fn matcher_mut(&mut self) -> &mut Matcher {
        &mut self.matcher
    }
}
