//! Between text and a llama.cpp model's tokens. Text never becomes a token that marks something.

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token_type::LlamaTokenAttr;
use llama_cpp_2::vocab::LlamaVocab;

use crate::model::chat::{Frame, Template};
use crate::{ModelError, Vocab, VocabError};

/// The model's tokens, to bind grammars to. Every token that ends a generation is an end token.
pub fn vocab(model: &LlamaModel) -> Result<Vocab, VocabError> {
    let vocab = model.vocab();
    let pieces = vocab.tokens().map(|token| {
        let piece = vocab.token_to_piece(token, false, None);
        (!piece.is_empty() && !vocab.is_eog(token)).then_some(piece)
    });
    Vocab::new(pieces, &ids(vocab.tokens().filter(|&token| vocab.is_eog(token))))
}

pub fn template(model: &LlamaModel) -> Result<Template, ModelError> {
    let vocab = model.vocab();
    let named = [("bos_token", vocab.bos()), ("eos_token", vocab.eos())];
    let named = named.into_iter().filter(|(_, token)| (0..vocab.n_tokens()).contains(&token.0));
    let texts = named.map(|(name, token)| (name.into(), text(&vocab, token)));
    Ok(Template::new(model.chat_template(None)?.to_str()?, texts)?)
}

pub fn id(model: &LlamaModel, wanted: &str) -> Option<u32> {
    let vocab = model.vocab();
    let is_it = |&token: &_| vocab.text(token).is_some_and(|it| it.to_bytes() == wanted.as_bytes());
    vocab.tokens().find(is_it).map(|token| token.0 as u32)
}

pub fn of_chat(model: &LlamaModel, frame: &Frame<'_>) -> Result<Vec<u32>, ModelError> {
    let vocab = model.vocab();
    let (mut tokens, mut rest) = (Vec::new(), frame.text.as_str());
    let unfilled = vocab.tokenize(rest.as_bytes(), false, true).into_iter();
    for marker in unfilled.filter(|&token| is_marker(&vocab, token)) {
        // A slot that the vocabulary cannot spell is the unknown token, whose text is not there.
        let Some((part, later)) = rest.split_once(&text(&vocab, marker)) else { continue };
        tokens.extend(plain(&vocab, &frame.fill(part)?));
        tokens.push(marker);
        let strips = vocab.attr(marker).contains(LlamaTokenAttr::RStrip);
        rest = if strips { later.trim_ascii_start() } else { later };
    }
    tokens.extend(plain(&vocab, &frame.fill(rest)?));
    if vocab.should_add_bos() && tokens.first() != Some(&vocab.bos()) {
        tokens.insert(0, vocab.bos());
    }
    Ok(ids(tokens))
}

/// The tokens of text that goes on from other text.
pub fn of_text(model: &LlamaModel, text: &str) -> Vec<u32> {
    let vocab = model.vocab();
    ids(unmarked(&vocab, continuing(&vocab, text)))
}

/// The tokens of text that starts a chat or follows a marker.
fn plain(vocab: &LlamaVocab<'_>, text: &str) -> Vec<LlamaToken> {
    unmarked(vocab, vocab.tokenize(text.as_bytes(), false, false))
}

fn continuing(vocab: &LlamaVocab<'_>, text: &str) -> Vec<LlamaToken> {
    // SentencePiece puts a space before a text. A newline, which joins no other piece, takes it.
    let lead = vocab.tokenize(b"\n", false, false);
    match lead.first().is_some_and(|&it| vocab.token_to_piece(it, false, None).starts_with(b" ")) {
        true => vocab.tokenize(format!("\n{text}").as_bytes(), false, false).split_off(lead.len()),
        false => vocab.tokenize(text.as_bytes(), false, false),
    }
}

/// llama.cpp finds added tokens such as `<tool_call>` in any text, so they are spelled out again.
fn unmarked(vocab: &LlamaVocab<'_>, tokens: Vec<LlamaToken>) -> Vec<LlamaToken> {
    let mut spelled = Vec::with_capacity(tokens.len());
    for token in tokens {
        if is_marker(vocab, token) && !vocab.attr(token).contains(LlamaTokenAttr::Unknown) {
            let text = text(vocab, token);
            spelled.extend(text.chars().flat_map(|it| continuing(vocab, &it.to_string())));
        } else {
            spelled.push(token);
        }
    }
    spelled
}

/// Some vocabularies also add runs of spaces, which mark nothing.
fn is_marker(vocab: &LlamaVocab<'_>, token: LlamaToken) -> bool {
    use LlamaTokenAttr::{Control, Unknown, UserDefined};
    vocab.attr(token).intersects(Control | Unknown | UserDefined)
        && !text(vocab, token).trim().is_empty()
}

fn text(vocab: &LlamaVocab<'_>, token: LlamaToken) -> String {
    String::from_utf8_lossy(&vocab.token_to_piece(token, true, None)).into()
}

fn ids(tokens: impl IntoIterator<Item = LlamaToken>) -> Vec<u32> {
    tokens.into_iter().map(|token| token.0 as u32).collect()
}
