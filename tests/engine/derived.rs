//! Derived types run generated transition functions in linked machines, and keep the same promises.

use std::collections::BTreeMap;

use fastrand::Rng;
use needle::NeedleTool;

use crate::support::instances::near;
use crate::support::walk::{SAMPLERS, Walk, assert_exact, random_document};
use crate::support::{Case, any_policy, open_policy, oracle, pick, rounds, takes, vocabs};

#[derive(Debug, PartialEq, NeedleTool)]
struct Parcel {
    #[needle(length(min = 1, max = 6))]
    label: String,
    #[needle(range(exclusive_min = 0, max = 31.5))]
    weight: f32,
    #[needle(format = "date")]
    sent: Option<String>,
    #[serde(rename = "größe \"cm\"")]
    size: Option<u8>,
    speed: Speed,
}

#[derive(Debug, PartialEq, NeedleTool)]
enum Speed {
    Slow,
    Slower,
    #[serde(rename = "très vite")]
    Fast,
}

#[derive(Debug, PartialEq, NeedleTool)]
struct Depot {
    #[needle(pattern = "^[a-c]+-[0-9]$")]
    code: Option<String>,
    parcels: Vec<Parcel>,
    next: Option<Box<Depot>>,
    stock: Option<BTreeMap<String, i16>>,
    #[needle(unique)]
    doors: Option<Vec<u8>>,
}

#[derive(Debug, PartialEq, NeedleTool)]
struct Widths {
    a: Option<i8>,
    b: Option<u64>,
    c: Option<i128>,
    d: Option<u128>,
    e: Option<f32>,
    f: Option<f64>,
    #[needle(unique)]
    g: Option<Vec<String>>,
    h: Option<bool>,
}

fn keeps_every_promise<T: NeedleTool + std::fmt::Debug>() {
    let schema = serde_json::from_str(&T::schema_json()).unwrap();
    let case = Case { oracle: oracle(&schema), schema, grammar: T::grammar() };
    let read = |document: &[u8]| {
        case.assert_valid(document);
        let text = std::str::from_utf8(document).unwrap();
        T::from_json(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    };
    let open = case.bind(open_policy()).unwrap();
    for (seed, sampler) in (0..rounds(8)).zip(SAMPLERS.into_iter().cycle()) {
        let rng = &mut Rng::with_seed(seed);
        let policy = any_policy(rng);
        let on_bytes = case.bind(policy).unwrap();
        (0..20).for_each(|_| read(&random_document(rng, &on_bytes)));

        let awkward = case.grammar.bind_with(&vocabs::awkward(rng, &on_bytes), policy).unwrap();
        let lengths = (rng.usize(..30), pick(rng, &[0, 4, 30]));
        read(&Walk::new(&awkward).finish(rng, sampler, lengths, assert_exact));

        for value in (0..100).map(|_| near(rng, &case.schema)) {
            assert_eq!(takes(&open, value.to_string()), case.oracle.is_valid(&value), "{value}");
        }
    }
}

#[test]
fn a_struct_with_attributes_keeps_every_promise() {
    keeps_every_promise::<Parcel>();
}

#[test]
fn a_recursive_struct_with_collections_keeps_every_promise() {
    keeps_every_promise::<Depot>();
}

#[test]
fn numbers_of_every_width_keep_every_promise() {
    keeps_every_promise::<Widths>();
}
