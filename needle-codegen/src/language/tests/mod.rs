//! Languages against independent oracles, on seeded random input.

mod formats;
mod patterns;
mod sets;

use fastrand::Rng;

use super::{Language, State};

const QUANTIFIERS: [&str; 10] =
    ["*", "+", "?", "*?", "{2}", "{0}", "{0,2}", "{1,3}", "{0,3}?", "{2,}"];

fn language(pattern: &str) -> Language {
    Language::from_pattern(pattern).unwrap_or_else(|error| panic!("{pattern}: {error}"))
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// Every string of up to `length` of these characters.
fn all_strings(characters: &str, length: usize) -> Vec<String> {
    let mut strings = vec![String::new()];
    let mut from = 0;
    for _ in 0..length {
        let shorter = from..strings.len();
        from = strings.len();
        for index in shorter {
            for c in characters.chars() {
                strings.push(format!("{}{c}", strings[index]));
            }
        }
    }
    strings
}

/// A string of a non-empty language. Each walk favours a few edges, so that it goes deep.
fn walk(language: &Language, rng: &mut Rng) -> String {
    let (patience, loyalty) = (pick(rng, &[2, 10, 100]), pick(rng, &[0, 5, 9]));
    let mut text = String::new();
    let mut state: &State = &language.states()[0];
    while !(state.edges.is_empty() || state.accepting && rng.u32(..patience) == 0) {
        let again = text.chars().next_back().filter(|_| rng.u32(..10) < loyalty);
        let c = again.filter(|&c| state.next(c).is_some()).unwrap_or_else(|| {
            let edge = pick(rng, &state.edges);
            let inside = rng.char(edge.first..=edge.last);
            pick(rng, &[edge.first, edge.last, inside])
        });
        text.push(c);
        state = &language.states()[state.next(c).unwrap() as usize];
    }
    text
}

/// A valid pattern that mostly speaks of `a`, `b`, `-` and the line feed. Its groups nest `depth`
/// deep and its quantifiers `loops` deep: a backtracking oracle cannot take more than two.
fn random_pattern(rng: &mut Rng, depth: u32, loops: u32) -> String {
    let mut pattern = String::new();
    for _ in 0..rng.usize(1..4) {
        let repeated = loops > 0 && rng.bool();
        match rng.u32(..if depth == 0 { 7 } else { 12 }) {
            0 => pattern += pick(rng, &["^", "$", "^", "$", r"\b", r"\B", "(?<=a)", "(?<!^b+|-a)"]),
            1 => pattern += "|",
            7 | 8 => {
                let body = random_pattern(rng, depth - 1, loops).replace("(?<", "(?");
                pattern += &format!("(?{}{body})", pick(rng, &["=", "!"]));
            }
            2..7 => {
                pattern += pick(rng, &["a", "a", "b", "b", "-", ".", "[ab]", "[^a]", r"\w", r"\s"]);
                pattern += if repeated { pick(rng, &QUANTIFIERS) } else { "" };
            }
            _ => {
                let body = random_pattern(rng, depth - 1, loops - u32::from(repeated));
                pattern +=
                    &format!("({body}){}", if repeated { pick(rng, &QUANTIFIERS) } else { "" });
            }
        }
    }
    pattern
}
