//! Every form of a mask says what `fill_mask` does, and picks agree with plain loops.

use fastrand::Rng;
use needle::{Mask, Matcher, Policy};

use crate::support::walk::{Sampler, Walk, allowed};
use crate::support::{after, any_policy, bind, for_each_case, pick, vocabs};

fn words(matcher: &Matcher, len: usize) -> Vec<u32> {
    let mut words = vec![u32::MAX; len];
    matcher.fill_mask(&mut words);
    words
}

/// With many ties, and at times nothing but NaN and minus infinity.
fn logits(rng: &mut Rng, len: usize) -> Vec<f32> {
    let odd = [f32::NAN, f32::NEG_INFINITY, 0.0, -0.0, 3.0, f32::INFINITY];
    let (kinds, one_in) = (rng.usize(1..=odd.len()), pick(rng, &[1, 5, 5000]));
    let logit = |_| if rng.u32(..one_in) == 0 { pick(rng, &odd[..kinds]) } else { rng.f32() - 0.9 };
    (0..len).map(logit).collect()
}

#[test]
fn views_refills_logits_and_picks_agree_with_the_whole_mask() {
    for_each_case(40, |case, rng| {
        let policy = any_policy(rng);
        let Some(on_bytes) = case.bind(policy) else { return };
        let vocab = vocabs::awkward(rng, &on_bytes);
        let constraint = case.grammar.bind_with(&vocab, policy).unwrap();
        let len = vocab.mask_words() + 2;
        let (mut kept, mut lent) = (Mask::over(vec![7; len]), Mask::new(&vocab));
        let (mut other, mut checks) = (rng.fork(), 0..30);
        Walk::new(&constraint).finish(rng, Sampler::Random, (25, 20), |walk| {
            let (rng, matcher) = (&mut other, &walk.matcher);
            if checks.next().is_none() {
                return;
            }
            // A buffer may serve views and other vocabularies in between.
            match rng.u32(..12) {
                0 => drop(kept.view(matcher).base()),
                1 => drop(kept.refill(&on_bytes.matcher()).first()),
                _ => {}
            }
            assert_eq!(kept.refill(matcher), words(matcher, len), "{}", walk.place());

            let (view, tokens) = (lent.view(matcher), allowed(matcher));
            let mut listed: Vec<u32> = view.tokens().collect();
            listed.sort_unstable();
            assert_eq!((&listed, view.len()), (&tokens, tokens.len()), "{}", walk.place());
            let is_allowed = |id: u32| tokens.binary_search(&id).is_ok();
            assert!((0..len as u32 * 32).step_by(7).all(|id| view.contains(id) == is_allowed(id)));

            let count = pick(rng, &[vocab.len(), vocab.len() + 70, vocab.len() / 2]);
            let mut logits = logits(rng, count);
            let score = |id: u32| Some(logits[id as usize]).filter(|it| !it.is_nan());
            let score = |id| score(id).unwrap_or(f32::NEG_INFINITY);
            let scored = tokens.iter().copied().filter(|&id| (id as usize) < count);
            let best = scored.reduce(|best, id| if score(id) > score(best) { id } else { best });
            assert_eq!(view.best(&logits), best, "{}", walk.place());
            assert_eq!(view.sample(&logits, 0.0, rng.f64()), best);
            assert_eq!(view.sample(&logits, 1.0, rng.f64()).map(is_allowed), best.map(|_| true));

            let expected = (0..).zip(&logits).map(|(id, &logit)| {
                (if is_allowed(id) { logit } else { f32::NEG_INFINITY }).to_bits()
            });
            let expected: Vec<u32> = expected.collect();
            let offset = rng.usize(..16);
            logits.splice(..0, vec![0.0; offset]);
            matcher.mask_logits(&mut logits[offset..]);
            assert!(
                logits[offset..].iter().map(|it| it.to_bits()).eq(expected),
                "{}",
                walk.place()
            );
        });
    });
}

#[test]
fn samples_follow_the_softmax_of_the_allowed_logits() {
    for (schema, text) in [(r#"{"enum": ["a", "b", "c"]}"#, "\""), (r#"{"type": "string"}"#, "\"")]
    {
        let matcher = after(&bind(schema, Policy::new()), text).unwrap();
        let mut logits = vec![-1e4; 257];
        logits[0] = 50.0;
        logits[b'a'.into()..b'd'.into()]
            .copy_from_slice(&[1_f32, 3.0, 6.0].map(|it| 2.0 * it.ln()));
        let mut mask = Mask::new(&vocabs::BYTES);
        let (view, mut counts) = (mask.view(&matcher), [0; 3]);
        for draw in (0..100).map(|step| (f64::from(step) + 0.5) / 100.0) {
            counts[view.sample(&logits, 2.0, draw).unwrap() as usize - usize::from(b'a')] += 1;
        }
        assert_eq!(counts, [10, 30, 60]);
    }
}

#[test]
fn a_batch_has_a_row_for_each_matcher() {
    let constraint = bind(r#"{"items": {"type": "string"}}"#, Policy::new());
    let matchers = ["", "[", "[\"a"].map(|text| after(&constraint, text).unwrap());
    let mut batch = vec![5; 4 * 12];
    Matcher::fill_masks(&matchers, &mut batch, 12);
    let rows = matchers.iter().map(|matcher| words(matcher, 12)).chain([vec![5; 12]]);
    assert_eq!(batch, rows.collect::<Vec<_>>().concat());
}
