//! Any text, read as `Json` and as types of many shapes, beside serde_json.

#![no_main]

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use needle::{Grammar, Json, NeedleTool, ReadErrorKind};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

#[derive(Debug, Deserialize, NeedleTool, PartialEq)]
struct Record {
    #[needle(length(max = 20))]
    name: String,
    #[needle(range(exclusive_min = 0, max = 1e6), multiple_of = 0.01)]
    price: Option<f64>,
    #[needle(format = "date")]
    day: Option<String>,
    #[needle(pattern = "^[a-zé]+-[0-9]$")]
    code: Option<String>,
    numbers: Option<(u8, i64, u128, f32, Vec<f64>)>,
    letters: Option<BTreeSet<char>>,
    counts: Option<BTreeMap<i16, External>>,
    a_key_that_is_longer_than_one_vector: Option<Vec<Self>>,
}

#[derive(Debug, Deserialize, NeedleTool, PartialEq)]
enum External {
    Unit,
    #[serde(rename = "é\"")]
    Pair(bool, u16),
    Inner(Box<Internal>),
}

#[derive(Debug, Deserialize, NeedleTool, PartialEq)]
#[serde(tag = "type")]
enum Internal {
    Leaf,
    Node {
        children: Vec<Self>,
    },
    Flat {
        id: u8,
        #[serde(flatten)]
        rest: Adjacent,
    },
}

#[derive(Debug, Deserialize, NeedleTool, PartialEq)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    A,
    B(String),
    C(Untagged),
}

#[derive(Debug, Deserialize, NeedleTool, PartialEq)]
#[serde(untagged)]
enum Untagged {
    Flag(bool),
    Text(String),
    List(Vec<Self>),
    Map(BTreeMap<String, Self>),
}

static GRAMMARS: LazyLock<[Grammar; 3]> = LazyLock::new(|| {
    [Record::grammar(), Internal::grammar(), Untagged::grammar()].map(|grammar| {
        let (machine, root) = grammar.tables();
        Grammar::from_machine((*machine).clone(), root)
    })
});

fn check<T>(text: &str, grammar: &Grammar, is_json: bool)
where
    T: Debug + DeserializeOwned + NeedleTool + PartialEq,
{
    match T::from_json(text) {
        Ok(value) => {
            assert!(is_json);
            if let Ok(theirs) = serde_json::from_str::<T>(text) {
                assert_eq!(value, theirs);
            }
        }
        Err(error) => {
            assert!(text.is_char_boundary(error.offset()), "{error}");
            assert!(grammar.validate(text).is_err(), "{error}");
        }
    }
}

fuzz_target!(|text: &str| {
    let (ours, bare) = (Json::from_json(text), text.strip_prefix('\u{feff}').unwrap_or(text));
    let is_json = serde_json::from_str::<IgnoredAny>(bare).is_ok();
    match ours.as_ref().map_err(|error| error.kind()) {
        Ok(value) => assert!(is_json && Json::from_json(&value.to_string()).as_ref() == Ok(value)),
        Err(
            ReadErrorKind::RepeatedKey(_)
            | ReadErrorKind::LoneSurrogate
            | ReadErrorKind::TooDeep { .. },
        ) => {}
        Err(kind) => assert!(!is_json, "{kind}"),
    }
    check::<Record>(text, &GRAMMARS[0], ours.is_ok());
    check::<Internal>(text, &GRAMMARS[1], ours.is_ok());
    check::<Untagged>(text, &GRAMMARS[2], ours.is_ok());
});
