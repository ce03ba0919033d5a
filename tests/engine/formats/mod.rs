//! Formats and tool calls. Every mask on a walk is held against the [`oracle`], token by token.

mod api;
mod calls;
mod oracle;
mod random;

use fastrand::Rng;
use needle::{Mask, Matcher, Vocab};

use crate::support::pick;
use crate::support::vocabs::END;
use crate::support::walk::allowed;
use oracle::{Expr, Oracle, Symbol};

/// The ids of special tokens, which follow the bytes and the end token.
const SPECIALS: std::ops::Range<u32> = END + 1..END + 8;

/// Each byte as its own id, the end token, the special tokens, and then `more`.
fn vocab(more: impl IntoIterator<Item = Vec<u8>>) -> Vocab {
    let bytes = (0..=255).map(|byte| Some(vec![byte]));
    let specials = (END..SPECIALS.end).map(|_| None);
    Vocab::new(bytes.chain(specials).chain(more.into_iter().map(Some)), &[END]).unwrap()
}

/// Tokens that cross every seam of `expr`: pieces of its own replies, some of them spliced.
fn crossing_vocab(rng: &mut Rng, expr: &Expr) -> Vocab {
    let mut text = b"x".to_vec();
    for _ in 0..6 {
        let (mut oracle, free) = (Oracle::new(expr.clone()), rng.usize(..120));
        for step in 0.. {
            let mut bytes: Vec<u8> =
                "<>/\"\"{}[],: \né語".bytes().chain(0x20..0x7f).chain([0x80, 0xa0]).collect();
            rng.shuffle(&mut bytes);
            let distance = oracle.distance();
            let must_near = step >= free || rng.u32(..3) == 0 && distance != Some(0);
            let symbols = bytes.into_iter().map(Symbol::Byte).chain(SPECIALS.map(Symbol::Token));
            let mut ways =
                symbols.map(|it| (it, oracle.after(it))).filter(|it| it.1.distance().is_some());
            let Some((symbol, next)) = ways.find(|it| !must_near || it.1.distance() < distance)
            else {
                break;
            };
            oracle = next;
            if let Symbol::Byte(byte) = symbol {
                text.push(byte);
            }
        }
    }
    let piece = |rng: &mut Rng| {
        let (start, longest) = (rng.usize(..text.len()), pick(rng, &[2, 3, 6, 16, 90]));
        text[start..text.len().min(start + rng.usize(1..=longest))].to_vec()
    };
    let seams =
        ["\"}\n", "}}<", ">{\"", "[{\"", "\"}}", "\"}},", "}}]", ".\"}}\n", " {}}", "a<", "\n\n"];
    let whole = ["<think>", "</think>", "<tool_call>", "a</think>b", "</tool_call>\n<tool_call>"];
    let pieces = (0..250).map(|index| match index % 5 {
        0 => [piece(rng), piece(rng)].concat(),
        _ => piece(rng),
    });
    vocab(pieces.chain(seams.into_iter().chain(whole).map(Vec::from)))
}

/// Writes a reply under random budgets, and gives its tokens.
fn walk(rng: &mut Rng, mut matcher: Matcher, expr: &Expr) -> Vec<u32> {
    let vocab = matcher.constraint().vocab().clone();
    let (mut oracle, mut tokens, mut mask) = (Oracle::new(expr.clone()), vec![], Mask::new(&vocab));
    let (free, mut left, mut thoughts) = (rng.usize(..40), None, pick(rng, &[0, 2, 5, 1000_usize]));
    matcher.set_reasoning_budget(thoughts);
    loop {
        let spelled = |&id: &u32| {
            vocab.token(id).map_or(format!("<{id}>"), |it| it.escape_ascii().to_string())
        };
        let distance = oracle.distance().unwrap();
        if tokens.len() == free {
            left = Some(distance + rng.usize(..12));
            matcher.set_budget(left.unwrap()).unwrap();
        }
        let place =
            format!("after {:?} with {left:?} left", Vec::from_iter(tokens.iter().map(spelled)));
        assert_eq!(matcher.min_budget(), distance, "{place}");
        assert_eq!(matcher.is_reasoning(), oracle.is_reasoning(), "{place}");

        let firsts: Vec<_> = (0..=255).map(|byte| oracle.after(Symbol::Byte(byte))).collect();
        let after = |token| match vocab.token(token) {
            Some([first, rest @ ..]) => (rest.iter())
                .fold(firsts[usize::from(*first)].clone(), |it, &byte| {
                    it.after(Symbol::Byte(byte))
                }),
            _ => oracle.after(Symbol::Token(token)),
        };
        let is_hurried = oracle.is_reasoning() && thoughts == 0;
        let fits = |next: Oracle| {
            next.distance().is_some_and(|needed| {
                left.is_none_or(|left| needed < left)
                    && !(is_hurried && next.is_reasoning() && needed >= distance)
            })
        };
        let ids = 0..vocab.len() as u32;
        let expected = Vec::from_iter(
            ids.clone().filter(|&id| if id == END { distance == 0 } else { fits(after(id)) }),
        );
        let mut viewed = Vec::from_iter(mask.view(&matcher).tokens());
        viewed.sort_unstable();
        for found in [allowed(&matcher), viewed, ids.filter(|&id| matcher.allows(id)).collect()] {
            let wrong = found
                .iter()
                .chain(&expected)
                .find(|id| found.contains(id) != expected.contains(id));
            assert!(found == expected, "{:?} is wrong {place}", wrong.map(spelled));
        }

        // The bytes are the grammar's, whatever the budgets.
        let (mut ahead, mut bytes) = (oracle.clone(), Vec::new());
        loop {
            let symbols = (0..=255).map(Symbol::Byte).chain(SPECIALS.map(Symbol::Token));
            let mut ways = symbols.filter(|&it| ahead.after(it).distance().is_some());
            let (Some(Symbol::Byte(byte)), None, Some(1..)) =
                (ways.next(), ways.next(), ahead.distance())
            else {
                break;
            };
            bytes.push(byte);
            ahead = ahead.after(Symbol::Byte(byte));
        }
        assert_eq!(Vec::from_iter(matcher.forced_bytes()), bytes, "{place}");
        assert!(matcher.forced_token().is_none_or(|it| expected.contains(&it)), "{place}");

        // Long and special tokens are few, and they are the ones that cross.
        let lean = pick(rng, &[0, END + 1, END + 1, END + 1]);
        let mut liked = Vec::from_iter(expected.iter().copied().filter(|&id| id >= lean));
        if rng.u32(..4) == 0 {
            liked.retain(|&id| after(id).distance() < Some(distance));
        }
        let token = pick(rng, if liked.is_empty() { &expected } else { &liked });
        matcher.advance(token).unwrap();
        if token == END {
            return tokens;
        }
        if rng.u32(..4) == 0 {
            matcher.rollback(1).unwrap();
            assert_eq!(allowed(&matcher), expected, "rolled back {place}");
            matcher.advance(token).unwrap();
        }
        thoughts = thoughts.saturating_sub(oracle.is_reasoning().into());
        (oracle, left) = (after(token), left.map(|left| left - 1));
        tokens.push(token);
    }
}
