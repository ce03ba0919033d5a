//! Random formats of every part.

use fastrand::Rng;
use needle::{Compiler, Format, FormatError, Grammar, Marker, Policy};

use super::oracle::{self, Expr, Text};
use super::{SPECIALS, crossing_vocab, walk};
use crate::support::{SPACINGS, pick, rounds};

const TEXTS: [&str; 14] =
    ["<a>", "</a>", "aab", "aa", "\n", ", ", "}", "]]", "\"", " ", "é語", "-", ";", "<"];

fn format(rng: &mut Rng, schemas: &[(Grammar, Expr)], depth: u32) -> (Format, Expr) {
    let (text, token) = (pick(rng, &TEXTS), rng.bool().then(|| rng.u32(SPECIALS)));
    let marker = Marker::new(text, token);
    let parts = |rng: &mut Rng| -> (Vec<_>, Vec<_>) {
        (0..rng.usize(2..4)).map(|_| format(rng, schemas, depth - 1)).unzip()
    };
    match if depth == 0 { rng.u32(..12) } else { rng.u32(10..20) } {
        0..2 => (Format::literal(text), oracle::lit(text)),
        2 => (Format::marker(marker), oracle::marker((text, token))),
        3 => (Format::token(SPECIALS.start), Expr::Token(SPECIALS.start)),
        4 => (
            Format::text_until(marker),
            Text { until: Some((text, token)), ..Text::default() }.into(),
        ),
        5 => {
            let expr = Text { until: Some((text, token)), is_reasoning: true, ..Text::default() };
            (Format::reasoning_until(marker), expr.into())
        }
        6 if rng.u32(..4) == 0 => (Format::text(), Text::default().into()),
        6..12 => {
            let (grammar, expr) = pick(rng, schemas);
            (Format::schema(grammar), expr)
        }
        12..16 => {
            let (formats, exprs) = parts(rng);
            (Format::sequence(formats), oracle::all(exprs))
        }
        16..18 => {
            let (formats, exprs) = parts(rng);
            (Format::choice(formats), oracle::any(exprs))
        }
        _ => {
            let (item, separator) = (format(rng, schemas, depth - 1), format(rng, schemas, 0));
            let (min, max) =
                pick(rng, &[(0, 0), (0, 1), (0, 2), (2, 3), (0, u32::MAX), (2, u32::MAX)]);
            (
                Format::repeat(item.0, separator.0, min..=max),
                oracle::repeat(item.1, separator.1, min, max),
            )
        }
    }
}

#[test]
fn the_masks_of_random_formats_are_exact() {
    let mut walked = 0;
    for seed in 0..rounds(120) {
        let rng = &mut Rng::with_seed(seed);
        let spacing = pick(rng, &SPACINGS);
        let schemas = oracle::schemas(spacing).into_iter();
        let schemas: Vec<_> =
            schemas.map(|it| (Compiler::new().compile(it.0).unwrap(), it.1)).collect();
        let (format, expr) = format(rng, &schemas, 2);
        let grammar = match format.grammar() {
            Err(FormatError::AmbiguousStart { .. } | FormatError::AmbiguousNumber { .. }) => {
                continue;
            }
            grammar => grammar.unwrap().with_policy(Policy::new().spacing(spacing)),
        };
        eprintln!("seed {seed}");
        let vocab = crossing_vocab(rng, &expr);
        let constraint = grammar.bind(&vocab).unwrap();
        for _ in 0..2 {
            let tokens = walk(rng, constraint.matcher(), &expr);
            if let Some(bytes) =
                tokens.iter().map(|&id| vocab.token(id)).collect::<Option<Vec<_>>>()
            {
                grammar.validate(&String::from_utf8(bytes.concat()).unwrap()).unwrap();
            }
        }
        walked += 1;
    }
    assert!(walked * 2 >= rounds(120), "only {walked} random formats can be run");
}
