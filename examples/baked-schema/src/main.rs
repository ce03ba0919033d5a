//! build.rs has made the type `Receipt` and its masks, so the first mask needs no set-up.
//!
//! `cargo run -p baked-schema`

use needle::NeedleTool;

needle::include_schemas!();

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let vocab = baked::RECEIPT.vocab();
    let mut matcher = baked::RECEIPT.matcher();
    let mut mask = vec![0; vocab.mask_words()];

    // A model would pick each token from the mask. Here the answer is given, in pieces.
    let pieces = [
        r#"{"shop": "Acme", "date": "2026-02-"#,
        r#"28", "currency": ""#,
        r#"USD", "items": [{"name": "Tea", "price": 3.50}]}"#,
    ];
    for piece in pieces {
        matcher.fill_mask(&mut mask);
        let allowed = (0..vocab.len()).filter(|id| mask[id / 32] >> (id % 32) & 1 == 1);
        let tokens = allowed.filter_map(|id| vocab.token(id as u32)).map(String::from_utf8_lossy);
        println!("allowed: {}\nwritten: {piece}", tokens.collect::<Vec<_>>().join("  "));
        matcher.advance_bytes(piece.as_bytes())?;
    }

    println!("{:#?}", Receipt::from_json(&pieces.concat())?);
    Ok(())
}
