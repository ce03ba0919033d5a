//! What the tests share: the cases that they run over, and the judges of a finished document.

pub mod instances;
pub mod schemas;
pub mod vocabs;
pub mod walk;

use std::collections::HashSet;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use needle::{Compiler, Constraint, Grammar, Matcher, Policy, ProblemKind, Spacing};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

pub const SPACINGS: [Spacing; 3] = [Spacing::Flexible, Spacing::Spaced, Spacing::Compact];

/// `usual`, times `NEEDLE_ROUNDS`.
pub fn rounds(usual: u64) -> u64 {
    usual * std::env::var("NEEDLE_ROUNDS").map_or(1, |times| times.parse().unwrap())
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn any_policy(rng: &mut Rng) -> Policy {
    Policy::new().spacing(pick(rng, &SPACINGS)).any_order(rng.bool()).extra_keys(rng.bool())
}

/// The policy under which every valid document has a spelling.
pub fn open_policy() -> Policy {
    Policy::new().any_order(true).extra_keys(true)
}

/// A schema on the byte vocabulary.
#[track_caller]
pub fn bind(schema: &str, policy: Policy) -> Constraint {
    Compiler::new().compile(schema).unwrap().bind_with(&vocabs::BYTES, policy).unwrap()
}

/// A matcher after `text`, if it takes it.
pub fn after(constraint: &Constraint, text: impl AsRef<[u8]>) -> Option<Matcher> {
    let mut matcher = constraint.matcher();
    matcher.advance_bytes(text.as_ref()).ok().map(|()| matcher)
}

pub fn takes(constraint: &Constraint, text: impl AsRef<[u8]>) -> bool {
    after(constraint, text).is_some_and(|matcher| matcher.is_complete())
}

/// A schema that compiles, with an independent validator.
pub struct Case {
    pub schema: Value,
    pub grammar: Grammar,
    pub oracle: jsonschema::Validator,
}

impl Case {
    /// The byte vocabulary's constraint, unless the policy leaves no document.
    pub fn bind(&self, policy: Policy) -> Option<Constraint> {
        match self.grammar.bind_with(&vocabs::BYTES, policy) {
            Err(needle::BindError::NoValue) if policy != policy.extra_keys(true) => None,
            bound => Some(bound.unwrap()),
        }
    }

    pub fn assert_valid(&self, document: &[u8]) {
        let text = std::str::from_utf8(document).unwrap();
        self.grammar.validate(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        serde_json::from_str::<DistinctKeys>(text)
            .unwrap_or_else(|error| panic!("{text}: {error}"));
        if floats_hold_its_numbers(text) {
            let value = serde_json::from_str(text).unwrap();
            self.oracle.validate(&value).unwrap_or_else(|error| panic!("{text}: {error}"));
        }
    }
}

pub fn oracle(schema: &Value) -> jsonschema::Validator {
    jsonschema::draft202012::options().should_validate_formats(true).build(schema).unwrap()
}

/// Runs `check` on each written schema and on `random` generated ones, and names all that fail.
pub fn for_each_case(random: u64, check: impl Fn(&Case, &mut Rng)) {
    let written = schemas::written();
    let written = (0..rounds(1)).flat_map(|_| written.iter().cloned().map(Some));
    let (mut failures, mut compiled) = (Vec::new(), 0);
    for (seed, given) in (0..).zip(written.chain((0..rounds(random)).map(|_| None))) {
        let rng = &mut Rng::with_seed(seed);
        let is_random = given.is_none();
        let schema = given.unwrap_or_else(|| schemas::random(rng));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let (schema, oracle) = (schema.clone(), oracle(&schema));
            match Compiler::new().extra_keys(true).compile(&schema.to_string()) {
                Ok(grammar) => {
                    compiled += u64::from(is_random);
                    check(&Case { schema, grammar, oracle }, rng);
                }
                Err(error) if !is_random => panic!("{error}"),
                Err(error) if matches!(error.problems()[0].kind, ProblemKind::Unsatisfiable(_)) => {
                    let mut tried = (0..50).map(|_| instances::near(rng, &schema));
                    assert_eq!(tried.find(|value| oracle.is_valid(value)), None, "{error}");
                }
                Err(_) => {}
            }
        }));
        if outcome.is_err() {
            eprintln!("...with seed {seed} and the schema {schema}\n");
            failures.push(seed);
        }
    }
    assert!(failures.is_empty(), "these seeds fail: {failures:?}");
    assert!(compiled * 2 >= rounds(random), "only {compiled} random schemas compile");
}

/// The oracle computes in `f64`, so it cannot judge long, huge or tiny numbers.
pub fn floats_hold_its_numbers(text: &str) -> bool {
    let bare = text.replace("\\\\", "").replace("\\\"", "");
    let words = bare.split('"').step_by(2).flat_map(|part| part.split(|c| "[]{},: ".contains(c)));
    words.filter_map(|word| Some((word, word.parse::<f64>().ok()?))).all(|(word, number)| {
        let digits = word.split(['e', 'E']).next().unwrap();
        let is_zero = digits.chars().all(|c| "-0.".contains(c));
        is_zero || digits.trim_end_matches('0').len() < 12 && (1e-6..1e12).contains(&number.abs())
    })
}

/// Reads any JSON in which no object repeats a key.
struct DistinctKeys;

impl<'de> Deserialize<'de> for DistinctKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! scalars {
    ($($method:ident($($type:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for DistinctKeys {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    scalars!(visit_unit(), visit_bool(bool), visit_str(&str));
    scalars!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some((key, Self)) = members.next_entry::<String, Self>()? {
            if let Some(key) = keys.replace(key) {
                return Err(A::Error::custom(format!("the key {key:?} is repeated")));
            }
        }
        Ok(self)
    }
}
