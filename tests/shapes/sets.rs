//! Sets whose items are arrays or objects.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Debug;
use std::num::NonZero;

use needle::{NeedleTool, Policy, ReadErrorKind};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::agreement::{Serde, agrees, allows, bind};
use crate::types::{Colour, derived};

macro_rules! ordered {
    ($($item:item)*) => { derived! { $(#[derive(Eq, Hash, PartialOrd, Ord)] $item)* } };
}

ordered! {
    struct Card { suit: Colour, #[needle(range(min = 1, max = 13))] #[serde(alias = "n")] rank: u8 }
    struct Flags { a: Option<bool>, #[serde(default)] b: bool, #[needle(one_of("x", "\"é"))] c: String }
    struct Step(#[needle(range(min = -7, max = 6), multiple_of = 3)] NonZero<i8>, #[serde(default)] bool);
    struct Held(Card);
    enum Access { All, Read(Colour), Write { colour: Colour, append: bool } }
    #[serde(tag = "type")]
    enum Tagged { Joker, Card(Card) }
    #[serde(untagged)]
    enum Overlapping { One(bool, Colour), Two(bool, Option<Colour>), Name(Colour) }
    struct Hand { #[needle(length(min = 2, max = 3))] cards: BTreeSet<Card> }
    struct Route { #[needle(unique, length(min = 6))] stops: Vec<(Colour, bool)> }
    #[serde(from = "Vec<(u32, u32)>")]
    struct Edges(BTreeSet<(u32, u32)>);
}

impl From<Vec<(u32, u32)>> for Edges {
    fn from(edges: Vec<(u32, u32)>) -> Self {
        Self(edges.into_iter().collect())
    }
}

/// The set of `all` is allowed, has no room for another item, and cannot repeat any.
#[track_caller]
fn has_just<T>(all: impl IntoIterator<Item = T>)
where
    T: NeedleTool + Debug + Ord + Serialize + DeserializeOwned,
{
    let all = BTreeSet::from_iter(all);
    let constraint = bind::<BTreeSet<T>>(Policy::new());
    let whole = serde_json::to_string(&all).unwrap();
    assert!(allows(&constraint, &whole), "{whole}");
    let longer = format!("{},", &whole[..whole.len() - 1]);
    assert!(constraint.matcher().advance_bytes(longer.as_bytes()).is_err(), "{longer}");
    for item in &all {
        let twice = serde_json::to_string(&[item, item]).unwrap();
        assert!(!allows(&constraint, &twice), "{twice}");
        let error = BTreeSet::<T>::from_json(&twice).unwrap_err();
        assert_eq!(error.kind(), &ReadErrorKind::RepeatedItem);
    }
    agrees(Serde::Reads, [all]);
}

const COLOURS: [Colour; 3] = [Colour::Red, Colour::DarkRed, Colour::Green];

fn with_bools<T: Clone>(firsts: impl IntoIterator<Item = T>) -> impl Iterator<Item = (T, bool)> {
    firsts.into_iter().flat_map(|first| [(first.clone(), false), (first, true)])
}

fn cards() -> impl Iterator<Item = Card> {
    (1..=13).flat_map(|rank| COLOURS.map(|suit| Card { suit, rank }))
}

#[test]
fn a_set_of_tuples_or_arrays_takes_each_once() {
    has_just(with_bools(with_bools(COLOURS)));
    has_just((0..64).map(|bits| [0, 1, 2, 3, 4, 5].map(|bit| bits >> bit & 1 == 1)));
    let steps = with_bools([-6, -3, 3, 6].map(|it| NonZero::new(it).unwrap()));
    has_just(steps.map(|(size, flag)| Step(size, flag)));
}

#[test]
fn a_set_of_structs_takes_each_once() {
    has_just(cards());
    has_just(cards().map(|card| Some(Held(card))).chain([None]));
    let flags = with_bools([None, Some(false), Some(true)]);
    has_just(flags.flat_map(|(a, b)| ["x", "\"é"].map(|c| Flags { a, b, c: c.into() })));
}

#[test]
fn a_set_of_enums_with_data_takes_each_once() {
    let writes = with_bools(COLOURS).map(|(colour, append)| Access::Write { colour, append });
    has_just(writes.chain(COLOURS.map(Access::Read)).chain([Access::All]));
    has_just(cards().map(Tagged::Card).chain([Tagged::Joker]));
    let pairs = with_bools(COLOURS).map(|(colour, flag)| Overlapping::One(flag, colour));
    let nulls = [false, true].map(|flag| Overlapping::Two(flag, None));
    has_just(pairs.chain(nulls).chain(COLOURS.map(Overlapping::Name)));
}

#[test]
fn such_a_set_takes_a_length() {
    agrees::<Hand>(Serde::Reads, []);
    agrees::<Route>(Serde::Reads, []);
}

#[test]
fn two_spellings_of_one_item_merge_as_in_serde() {
    let text = r#"[{"c": "x"}, {"a": null, "b": false, "c": "x"}]"#;
    assert_eq!(HashSet::<Flags>::from_json(text).unwrap().len(), 1);
}

#[test]
fn a_set_of_any_items_can_be_converted_from_a_vector() {
    agrees::<Edges>(Serde::Reads, []);
    assert_eq!(Edges::from_json("[[1, 2], [1, 2]]").unwrap().0.len(), 1);
}
