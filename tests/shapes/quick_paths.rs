//! The reader's quick paths against its general ones, and against serde.
//!
//! An exponent keeps a number off the quick paths, and an escape keeps a key or a name off them.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;

use fastrand::Rng;
use needle::NeedleTool;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::table::arbitrary;
use crate::types::{Adjacent, Block, External, Flat, Internal, Mixed, Settings, derived};

derived! {
    struct Small(#[needle(range(exclusive_min = -10, max = 900), multiple_of = 3)] i16);
    struct Halves(#[needle(range(min = 0.5, exclusive_max = 99), multiple_of = 1.5)] u64);
    struct Hundreds(#[needle(range(max = 1e19), multiple_of = 100)] i128);
    struct Price(#[needle(range(min = 0, max = 99.9), multiple_of = 0.09)] f64);
    struct Share(#[needle(range(exclusive_min = -0.1, exclusive_max = 1))] f32);
    struct Listed(#[needle(one_of(0, 9, 0.1))] f64);

    enum Long { FourteenLetter, FifteenLettersA, FifteenLettersAB, FifteenLettersAC }
    struct Wordy {
        a_key_that_is_longer_than_a_block: Vec<Long>,
        a_key_that_is_longer: Option<[u8; 2]>,
        #[serde(rename = "a\\n")]
        escaped: Option<bool>,
        #[serde(rename = "a\n")]
        its_spelling: u8,
    }
}

fn pieces(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

#[test]
fn a_number_reads_as_it_does_with_an_exponent() {
    fn check<T: NeedleTool + Debug>(number: &str, space: &str) -> bool {
        let read = |text: String| T::from_json(&text).map(|it| format!("{it:?}")).ok();
        let quick = read(format!("{number}{space}"));
        assert_eq!(quick, read(format!("{number}e0")), "{number}");
        quick.is_some()
    }
    let checks = [
        check::<Small>,
        check::<Halves>,
        check::<Hundreds>,
        check::<Price>,
        check::<Share>,
        check::<Listed>,
        check::<u8>,
        check::<i64>,
        check::<u64>,
        check::<f32>,
    ];
    let (mut rng, mut taken) = (Rng::with_seed(1), checks.map(|_| 0));
    for _ in 0..10_000 {
        let parts = ["0", "0", "1", "9", "9", "5", ".", ".", "-", "000000", "9999999", "2718"];
        let number = pieces(&mut rng, &["-"], 1) + &pieces(&mut rng, &parts, 6);
        let space = " ".repeat(rng.usize(..20));
        for (check, taken) in checks.iter().zip(&mut taken) {
            *taken += usize::from(check(&number, &space));
        }
        let theirs = serde_json::from_str(&number).ok().map(f64::to_bits);
        assert_eq!(
            f64::from_json(&(number.clone() + &space)).ok().map(f64::to_bits),
            theirs,
            "{number}"
        );
    }
    assert!(taken.iter().all(|&count| count > 100), "{taken:?}");
}

#[test]
fn a_string_reads_as_it_does_in_serde() {
    let plain =
        ["a", "é", "😀", "seven b", "a run of plain text that fills half a window", "u", "/"];
    let escapes = [r"\n", r"\\", r#"\""#, r"\/", r"\u00e9", r"\u8ACB", r"\ud83d\ude00", r"\u0000"];
    let faults = [r"\", "\"", "\n", r"\x", r"\u12", r"\u00g0", r"\ud83d", r"\ude00", r"\ué"];
    let mut rng = Rng::with_seed(2);
    for _ in 0..10_000 {
        let sound = [&plain[..], &escapes].concat();
        let inside = [(&sound[..], 30), (&faults, 1), (&sound, 10)];
        let text =
            format!("[\"{}\"]", inside.map(|(all, most)| pieces(&mut rng, all, most)).concat());
        let cut = text.floor_char_boundary(rng.usize(..10 * text.len()));
        let text = &text[..cut];
        assert_eq!(Vec::<String>::from_json(text).ok(), serde_json::from_str(text).ok(), "{text}");
    }
}

/// The tokens of compact JSON.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while !text.is_empty() {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        let len = match strings.next() {
            Some(Ok(_)) => strings.byte_offset(),
            _ => text.find(|c| "[]{},:".contains(c)).unwrap_or(text.len()).max(1),
        };
        tokens.push(&text[..len]);
        text = &text[len..];
    }
    tokens
}

fn with_an_escape(token: &str) -> String {
    match token.as_bytes() {
        [b'"', first, ..] if first.is_ascii_alphabetic() => {
            format!("\"\\u{first:04x}{}", &token[2..])
        }
        _ => token.into(),
    }
}

/// Compact JSON, with each object's members in any order.
fn shuffled(value: &Value, rng: &mut Rng) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|it| shuffled(it, rng)).collect::<Vec<_>>().join(","))
        }
        Value::Object(members) => {
            let member = |(key, value)| format!("{}:{}", json!(key), shuffled(value, rng));
            let mut members: Vec<_> = members.iter().map(member).collect();
            rng.shuffle(&mut members);
            format!("{{{}}}", members.join(","))
        }
        scalar => scalar.to_string(),
    }
}

/// Spoils what serde writes, by dropping tokens and by copying runs of them elsewhere.
fn reads_as_with_escapes<T>(values: &[T])
where
    T: NeedleTool + Debug + PartialEq + Serialize + DeserializeOwned,
{
    let mut rng = Rng::with_seed(3);
    for value in values.iter().cycle().take(3000) {
        let mut written = serde_json::to_string(value).unwrap();
        if rng.bool() {
            written = shuffled(&serde_json::from_str(&written).unwrap(), &mut rng);
        }
        let mut tokens = tokens(&written);
        let (from, to) = (rng.usize(..tokens.len()), rng.usize(..tokens.len()));
        let member = tokens[from..tokens.len().min(from + 3)].to_vec();
        match rng.u8(..7) {
            0 => drop(tokens.remove(from)),
            1 => tokens.insert(to, tokens[from]),
            2 => drop(tokens.splice(to..to, [&[","], &member[..]].concat())),
            3 => drop(tokens.splice(to..to, [",", "\"other\"", ":", "1"])),
            4 => drop(tokens.drain(from..from + member.len())),
            _ => {}
        }
        let space = ["", "", " ", "\n\t  "][rng.usize(..4)];
        let is_spaced = rng.bool();
        for token in tokens.iter_mut().filter(|_| is_spaced) {
            *token = match *token {
                "," => ", ",
                ":" => ": ",
                other => other,
            };
        }
        let text = tokens.join(space);
        let escaped: Vec<_> = tokens.into_iter().map(with_an_escape).collect();
        let read = T::from_json(&text).ok();
        assert_eq!(read, T::from_json(&escaped.join(space)).ok(), "{text}");
        if read.is_some() {
            assert_eq!(read, serde_json::from_str(&text).ok(), "{text}");
        }
    }
}

#[test]
fn keys_and_names_read_as_they_do_with_an_escape() {
    reads_as_with_escapes::<Vec<External>>(&arbitrary());
    reads_as_with_escapes::<Internal>(&arbitrary());
    reads_as_with_escapes::<Adjacent>(&arbitrary());
    reads_as_with_escapes::<Vec<Block>>(&arbitrary());
    reads_as_with_escapes::<Mixed>(&arbitrary());
    reads_as_with_escapes::<Flat<Adjacent>>(&arbitrary());
    let names = [
        Long::FourteenLetter,
        Long::FifteenLettersA,
        Long::FifteenLettersAB,
        Long::FifteenLettersAC,
    ];
    reads_as_with_escapes(&[Wordy {
        a_key_that_is_longer_than_a_block: names.into(),
        a_key_that_is_longer: Some([1, 2]),
        escaped: None,
        its_spelling: 3,
    }]);
    reads_as_with_escapes::<Settings>(&arbitrary());
    reads_as_with_escapes::<BTreeMap<String, bool>>(&arbitrary());
}

#[test]
fn a_map_of_any_size_reads_as_in_serde_unless_a_key_repeats() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..1000 {
        let keys: Vec<_> = (0..rng.u8(..50)).map(|_| rng.u16(..1000)).collect();
        let text = format!(
            "{{{}}}",
            keys.iter().map(|it| format!("\"{it}\":{it}")).collect::<Vec<_>>().join(",")
        );
        let theirs: BTreeMap<String, u16> = serde_json::from_str(&text).unwrap();
        let is_distinct = theirs.len() == keys.len();
        assert_eq!(HashMap::<u16, u16>::from_json(&text).is_ok(), is_distinct, "{text}");
        assert_eq!(BTreeMap::from_json(&text).ok(), is_distinct.then_some(theirs), "{text}");
    }
}
