//! A grammar that is narrowed to a source, against the list of all the documents that it should have.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use needle::internal::{Decimal, Holdings, NarrowError, TextKind, narrow};
use needle::{Compiler, Grammar, Policy, Spacing};
use serde_json::{Value, json};

use crate::support::walk::{Sampler, Walk, allowed, assert_exact};
use crate::support::{any_policy, for_each_case, oracle, pick, rounds, vocabs};

const DATES: [&str; 3] = ["2041-03-09", "2041-03-19", "1999-12-31"];

struct Source {
    text: String,
    words: Vec<Range<usize>>,
    numbers: Vec<&'static str>,
    dates: Vec<&'static str>,
}

impl Source {
    /// Words may touch, so that one string is cut into words in several ways.
    fn random(rng: &mut Rng, most_words: usize, numbers: &[&'static str]) -> Self {
        let pieces =
            ["a", "b", "ab", "a", "ba", "1", ".", "é", "è", "語", "\"", "\\", "\u{1}", "🦀"];
        let (mut text, mut words) = (String::new(), Vec::new());
        let pieces = &pieces[..pick(rng, &[2, 5, pieces.len()])];
        for _ in 0..rng.usize(..=most_words) {
            text += if !text.is_empty() && rng.bool() { " " } else { "" };
            let start = text.len();
            text += pick(rng, pieces);
            words.push(start..text.len());
        }
        let mut some =
            |all: &[&'static str]| all.iter().copied().filter(|_| rng.u8(..3) == 0).collect();
        Self { text, words, numbers: some(numbers), dates: some(&DATES) }
    }

    fn narrow(&self, grammar: &Grammar) -> Result<Grammar, NarrowError> {
        let numbers = Vec::from_iter(self.numbers.iter().map(|it| Decimal::parse(it).unwrap()));
        let strings = &|kind| {
            self.dates.iter().filter(|_| kind == TextKind::Date).map(|&it| it.into()).collect()
        };
        narrow(
            grammar,
            &Holdings {
                text: &self.text,
                words: &self.words,
                numbers: &numbers,
                strings,
                grouped_numbers: &[],
            },
        )
    }

    /// Each spelling of each scalar that the source holds and `leaf` allows.
    fn scalars(&self, leaf: &Value) -> BTreeSet<String> {
        let pairs =
            self.words.iter().flat_map(|first| self.words.iter().map(|last| first.start..last.end));
        let spans = pairs.filter(|span| !span.is_empty()).map(|span| &self.text[span]);
        let strings = if leaf["format"] == "date" { self.dates.clone() } else { spans.collect() };
        let numbers = self.numbers.iter().flat_map(|number| {
            let room = 15 - number.bytes().filter(u8::is_ascii_digit).count();
            let point = if number.contains('.') { "" } else { "." };
            let padded =
                (1..=room).map(move |zeros| format!("{number}{point}{}", "0".repeat(zeros)));
            padded.filter(|_| leaf["type"] != "integer").chain([number.to_string()])
        });
        let oracle = oracle(leaf);
        let scalars = strings.into_iter().map(|it| json!(it).to_string()).chain(numbers);
        scalars.filter(|it| oracle.is_valid(&it.parse().unwrap())).collect()
    }
}

fn random_leaf(rng: &mut Rng) -> Value {
    let leaves = [
        json!({"type": "string"}),
        json!({"type": "string", "minLength": rng.u8(..5), "maxLength": rng.u8(5..8)}),
        json!({"type": "string", "maxLength": rng.u8(1..4)}),
        json!({"type": "string", "pattern": pick(rng, &["^a", "b$", "^[ab]+$", "é|\"", "^[^b]*$"])}),
        json!({"type": "string", "pattern": "a.", "minLength": 3, "maxLength": rng.u8(3..7)}),
        json!({"type": "string", "format": "date"}),
        json!({"type": "integer", "minimum": rng.i8(-9..30)}),
        json!({"type": "number", "maximum": rng.i16(..3000)}),
        json!({"type": "number", "multipleOf": 0.5}),
        json!({"type": ["string", "number"], "maxLength": 2}),
    ];
    pick(rng, &leaves)
}

/// A schema, all its compact documents under `source`, and the path to blame if there are none.
fn random_case(rng: &mut Rng, source: &Source) -> (Value, BTreeSet<String>, &'static str) {
    let (leaf, other) = (random_leaf(rng), random_leaf(rng));
    let (ones, others) = (source.scalars(&leaf), source.scalars(&other));
    match rng.u8(..3) {
        0 => (leaf, ones, ""),
        1 => {
            let schema =
                json!({"type": "object", "properties": {"a": other, "b": leaf}, "required": ["b"]});
            let starts = others.iter().map(|it| format!(r#""a":{it},"#)).chain([String::new()]);
            let documents =
                starts.flat_map(|a| ones.iter().map(move |b| format!(r#"{{{a}"b":{b}}}"#)));
            (schema, documents.collect(), "b")
        }
        _ => {
            let schema = json!({"type": "array", "items": leaf, "uniqueItems": true, "minItems": 2, "maxItems": 2});
            let differ =
                |a: &str, b: &str| a != b && (a.starts_with('"') || a.parse::<f64>() != b.parse());
            let pairs = ones.iter().flat_map(|a| ones.iter().map(move |b| (a, b)));
            let documents = pairs.filter(|(a, b)| differ(a, b)).map(|(a, b)| format!("[{a},{b}]"));
            (schema, documents.collect(), if ones.is_empty() { "[0]" } else { "" })
        }
    }
}

#[test]
fn narrowed_masks_allow_just_the_starts_of_the_listed_documents() {
    let mut walked = 0;
    for seed in 0..rounds(300) {
        let rng = &mut Rng::with_seed(seed);
        let source = Source::random(rng, 12, &["2450", "245", "2.45", "24.5", "-7", "0.05", "2"]);
        let (schema, documents, path) = random_case(rng, &source);
        let compiled = Compiler::new().spacing(Spacing::Compact).compile(&schema.to_string());
        let place = format!("seed {seed}: {schema} on {:?}", source.text);
        let grammar = match source.narrow(&compiled.unwrap()) {
            Err(NarrowError::Missing(blamed)) => {
                assert!(documents.is_empty() && blamed == path, "{place}: {blamed}");
                continue;
            }
            narrowed => narrowed.unwrap(),
        };
        let documents = BTreeSet::from_iter(documents.into_iter().map(String::into_bytes));
        let vocab = vocabs::awkward(rng, &grammar.bind(&vocabs::BYTES).unwrap());
        let constraint = grammar.bind(&vocab).unwrap();
        for _ in 0..4 {
            let (mut matcher, mut text) = (constraint.matcher(), Vec::new());
            while !matcher.has_ended() {
                let is_listed = |&token: &u32| match vocab.token(token) {
                    Some(bytes) => {
                        let start = [&text, bytes].concat();
                        documents
                            .range(start.clone()..)
                            .next()
                            .is_some_and(|it| it.starts_with(&start))
                    }
                    None => vocab.is_end(token) && documents.contains(&text),
                };
                let expected = Vec::from_iter((0..vocab.len() as u32).filter(is_listed));
                assert_eq!(allowed(&matcher), expected, "{place} after `{}`", text.escape_ascii());
                let token = pick(rng, &expected);
                matcher.advance(token).unwrap();
                text.extend(vocab.token(token).unwrap_or_default());
            }
        }
        walked += 1;
    }
    assert!(walked > rounds(150));
}

#[test]
fn any_narrowed_schema_ends_within_its_budget_in_a_valid_document() {
    for_each_case(80, |case, rng| {
        let numbers = ["0", "1", "2", "-1", "3.5", "10", "12345678901234567", "0.1234567890123456"];
        let (source, policy) = (Source::random(rng, 40, &numbers), any_policy(rng));
        let Ok(grammar) = source.narrow(&case.grammar.clone().with_policy(policy)) else { return };
        let vocab = vocabs::awkward(rng, &grammar.bind(&vocabs::BYTES).unwrap());
        let (mut checks, lengths) = (0..20, (rng.usize(..12), pick(rng, &[0, 3, 20])));
        let watch = |walk: &Walk| checks.next().into_iter().for_each(|_| assert_exact(walk));
        let walk = Walk::new(&grammar.bind(&vocab).unwrap());
        case.assert_valid(&walk.finish(rng, Sampler::Random, lengths, watch));
    });
}

#[test]
fn the_states_of_many_fields_grow_as_the_source_does_even_if_it_repeats_itself() {
    let field = |index| (format!("f{index}"), json!({"type": "string", "maxLength": 9 + index}));
    let schema = json!({"properties": serde_json::Map::from_iter((0..30).map(field))});
    let grammar = Compiler::new().compile(&schema.to_string()).unwrap();
    let rng = &mut Rng::with_seed(0);
    for letters in [&["a"][..], &["a", "b"], &["a", "b", "c", "d", "e", "f"]] {
        let text = Vec::from_iter((0..3000).map(|_| pick(rng, letters))).join(" ");
        let words = (0..3000).map(|word| 2 * word..2 * word + 1).collect();
        let source = Source { text, words, numbers: Vec::new(), dates: Vec::new() };
        let constraint = source.narrow(&grammar).unwrap().bind_with(&vocabs::BYTES, Policy::new());
        assert!(constraint.unwrap().machine().states.len() < 2 * source.text.len() + 200);
    }
}
