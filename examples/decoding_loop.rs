//! A matcher inside a decoding loop of your own. Random logits stand in for the model, and the
//! output is valid all the same.
//!
//! `cargo run --example decoding_loop`

use needle::{NeedleTool, Policy, Spacing, Vocab};

#[derive(Debug, NeedleTool)]
struct Review {
    #[needle(range(min = 1, max = 5))]
    stars: u8,
    #[needle(one_of("price", "quality", "service"))]
    topic: String,
}

/// Your model goes here. It takes a batch of new tokens, and gives the logits after the last.
fn forward(_batch: &[u32], vocab_len: usize) -> Vec<f32> {
    (0..vocab_len).map(|_| fastrand::f32()).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Your model's tokens go here. These are the 256 bytes, and a special token that ends an answer.
    let tokens = (0..=255).map(|byte| Some(vec![byte])).chain([None]);
    let vocab = Vocab::new(tokens, &[256])?;

    // Bind once for each model, and take a matcher for each answer.
    let constraint = Review::grammar().bind_with(&vocab, Policy::new().spacing(Spacing::Spaced))?;
    let mut matcher = constraint.matcher();
    matcher.set_budget(64)?;

    // `fed` of the tokens have been through the model.
    let (mut tokens, mut fed, mut passes) = (Vec::new(), 0, 0);
    loop {
        // Keys and punctuation need no pass of their own: they go in with the next one.
        for token in matcher.forced_tokens() {
            matcher.advance(token)?;
            tokens.push(token);
        }
        if matcher.has_ended() {
            break;
        }
        let mut logits = forward(&tokens[fed..], vocab.len());
        (fed, passes) = (tokens.len(), passes + 1);
        matcher.mask_logits(&mut logits);
        let best = (0..).zip(logits).max_by(|left, right| left.1.total_cmp(&right.1));
        let (token, _) = best.ok_or("the vocabulary is empty")?;
        matcher.advance(token)?;
        tokens.push(token);
    }

    let bytes = tokens.iter().filter_map(|&token| vocab.token(token));
    let text = String::from_utf8(bytes.flatten().copied().collect())?;
    let Review { stars, topic } = Review::from_json(&text)?;
    println!("{text}\n{stars} of 5 for {topic}: {} tokens in {passes} passes", tokens.len());
    Ok(())
}
