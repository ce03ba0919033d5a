//! Decoding under a type's own masks: budgets, sampling, and what the model is fed.

use std::sync::{Arc, LazyLock, Mutex};

use needle::internal::{Definitions, Linker, Outline, Reader, Rules, Schema, ValueId};
use needle::{Constraint, Error, Mode, Needle, NeedleTool, ReadError, Vocab};

use crate::scripted::{END, Scripted, byte_vocab, next_of};

const ADA: &str = r#"{"name": "Ada Lovelace, Countess", "age": 36}"#;

/// Someone in the text.
#[derive(Debug, PartialEq, NeedleTool)]
struct Person {
    /// What they are called.
    name: String,
    #[needle(range(max = 150))]
    age: u8,
}

#[derive(Debug, PartialEq, NeedleTool)]
enum Side {
    A,
    B,
    C,
}

fn free(model: Scripted) -> Needle {
    Needle::new(model).mode(Mode::Free)
}

fn ada() -> Person {
    Person { name: "Ada Lovelace, Countess".into(), age: 36 }
}

#[test]
fn the_model_sees_the_fields_and_the_text_and_its_answer_comes_back_typed() {
    let model = Scripted::saying(ADA);
    let log = Arc::clone(&model.log);
    assert_eq!(free(model).extract::<Person>("Ada {{ is }} 36").unwrap(), ada());
    let log = log.lock().unwrap();
    assert!(log.prompt().contains("- name: What they are called.\n- age"));
    assert!(log.prompt().contains("Ada {{ is }} 36"));
    assert!(log.passes.len() < ADA.len() - r#"{"name", "age"}"#.len(), "keys are fed in one pass");
}

#[test]
fn the_mask_overrules_a_model_that_breaks_a_constraint() {
    let mut needle = free(Scripted::saying(r#"{"name": "Zoë", "age": 969}"#));
    assert_eq!(needle.extract::<Person>("").unwrap(), Person { name: "Zoë".into(), age: 96 });
}

#[test]
fn special_tokens_and_logits_beyond_the_vocab_are_never_picked() {
    let model = Scripted::new(|answer| {
        let mut logits = next_of(ADA, answer);
        logits[END as usize..].fill(99.0);
        logits.extend([f32::INFINITY; 70]);
        Ok(logits)
    });
    assert_eq!(free(model).temperature(0.5).seed(0).extract::<Person>("").unwrap(), ada());
}

#[test]
fn a_bare_number_ends_where_the_model_ends_it() {
    assert_eq!(free(Scripted::saying("120")).extract::<u32>("").unwrap(), 120);
    let cut = free(Scripted::saying("120")).max_tokens(2).extract::<u32>("");
    assert!(matches!(&cut, Err(Error::CutShort { json, .. }) if json == "12"), "{cut:?}");
}

#[test]
fn a_budget_gives_the_whole_answer_or_an_error_and_never_a_shortened_success() {
    let mut outcomes = Vec::new();
    for max_tokens in 0..ADA.len() + 8 {
        let result = free(Scripted::saying(ADA)).max_tokens(max_tokens).extract("");
        outcomes.push(match result {
            Err(Error::BudgetTooSmall { needed, .. }) if needed > max_tokens => "refused",
            Err(Error::CutShort { json, budget }) => {
                assert!(budget == max_tokens && json.len() <= budget);
                let person = Person::from_json(&json).unwrap();
                assert!(person != ada() && ada().name.starts_with(&person.name), "{json}");
                "cut short"
            }
            whole => {
                assert_eq!(ada(), whole.unwrap());
                "whole"
            }
        });
    }
    outcomes.dedup();
    assert_eq!(outcomes, ["refused", "cut short", "whole"]);
}

#[test]
fn a_context_that_fills_up_cuts_the_answer_short_and_a_full_one_refuses_the_text() {
    let model = Scripted::saying(ADA);
    let log = Arc::clone(&model.log);
    free(model).extract::<Person>("").unwrap();
    let context_len = log.lock().unwrap().prompt().len() + 1 + ADA.len() + 20;

    let mut needle = free(Scripted { context_len, ..Scripted::saying(ADA) });
    let mut with_len = |len| needle.extract::<Person>(&"x".repeat(len));
    assert!(matches!(with_len(25), Err(Error::CutShort { .. })));
    for len in [60, 10_000_000] {
        assert!(
            matches!(with_len(len), Err(Error::TooLong { needed, .. }) if needed > context_len)
        );
    }
    assert_eq!(with_len(10).unwrap(), ada());
}

#[test]
fn any_logits_give_a_valid_value() {
    let levels = [f32::NEG_INFINITY, f32::MIN, -1.0, 0.0, 2.0, f32::MAX, f32::INFINITY];
    for seed in 0..140 {
        let rng = Mutex::new(fastrand::Rng::with_seed(seed));
        let model = Scripted::new(move |_| {
            let mut rng = rng.lock().unwrap();
            Ok((0..258).map(|_| levels[rng.usize(..=seed as usize % 7)]).collect())
        });
        let temperature = [0.0, 1e-40, 1.0, 1e30][seed as usize % 4];
        match free(model).temperature(temperature).seed(seed).max_tokens(60).extract("") {
            Ok(Person { age, .. }) => assert!(age <= 150),
            Err(Error::CutShort { json, .. }) => assert!(Person::from_json(&json).is_ok()),
            Err(error) => panic!("seed {seed}: {error}"),
        }
    }
}

#[test]
fn sampling_follows_the_softmax_of_the_allowed_logits_and_repeats_with_its_seed() {
    let mut needle = free(Scripted::new(|_| {
        let mut logits = vec![9.0; 258];
        // At a temperature of 2 the odds are 1 : 3 : 0.
        let sides = [0.0, 2.0 * 3f32.ln(), f32::NEG_INFINITY];
        logits[b'A' as usize..=b'C' as usize].copy_from_slice(&sides);
        Ok(logits)
    }));
    assert_eq!(needle.extract::<Side>("A or B").unwrap(), Side::B);
    let mut counts = [0; 3];
    for seed in 0..1000 {
        needle = needle.temperature(2.0).seed(seed);
        let side: Side = needle.extract("A or B").unwrap();
        assert_eq!(needle.extract::<Side>("A or B").unwrap(), side);
        counts[side as usize] += 1;
    }
    assert!((200..300).contains(&counts[0]) && counts[2] == 0, "{counts:?}");
}

#[test]
fn a_temperature_that_is_no_temperature_is_an_error() {
    for temperature in [-1.0, f32::NAN, f32::INFINITY] {
        let result = free(Scripted::saying("1")).temperature(temperature).extract::<u8>("");
        assert!(matches!(result, Err(Error::InvalidTemperature(_))));
    }
}

#[test]
fn logits_that_are_nan_or_too_few_are_an_error() {
    let extract =
        |logits: Vec<f32>| free(Scripted::new(move |_| Ok(logits.clone()))).extract::<Person>("");
    let mut logits = vec![0.0; 258];
    logits[7] = f32::NAN;
    assert!(matches!(extract(logits), Err(Error::NanLogit { token: 7 })));
    assert!(matches!(extract(vec![0.0; 9]), Err(Error::TooFewLogits { logits: 9, tokens: 258 })));
}

#[test]
fn the_call_after_a_nan_works() {
    let is_damaged = Arc::new(Mutex::new(true));
    let damaged = Arc::clone(&is_damaged);
    let mut needle = free(Scripted::new(move |answer| match *damaged.lock().unwrap() {
        true => Ok(vec![f32::NAN; 258]),
        false => Ok(next_of(ADA, answer)),
    }));
    assert!(matches!(needle.extract::<Person>("Ada"), Err(Error::NanLogit { .. })));
    *is_damaged.lock().unwrap() = false;
    assert_eq!(needle.extract::<Person>("Ada").unwrap(), Person::from_json(ADA).unwrap());
}

#[test]
fn a_second_text_feeds_only_what_differs_unless_the_model_has_failed() {
    let fail = Arc::new(Mutex::new(false));
    let failing = Arc::clone(&fail);
    let model = Scripted::new(move |answer| match *failing.lock().unwrap() {
        true => Err("out of memory".into()),
        false => Ok(next_of(ADA, answer)),
    });
    let log = Arc::clone(&model.log);
    let mut needle = free(model);
    let mut first_pass = |text| {
        let result = needle.extract::<Person>(text);
        let mut log = log.lock().unwrap();
        result.inspect(|_| assert!(log.prompt().contains(text)))?;
        Ok::<_, Error>(std::mem::take(&mut log.passes)[0])
    };
    let whole = first_pass("111").unwrap();
    assert!(first_pass("222").unwrap() <= whole - "You extract data".len());
    assert!(first_pass("222").unwrap() <= 2);

    *fail.lock().unwrap() = true;
    assert_eq!(first_pass("333").unwrap_err().to_string(), "the model failed: out of memory");
    *fail.lock().unwrap() = false;
    log.lock().unwrap().passes.clear();
    assert_eq!(first_pass("333").unwrap(), whole);
}

#[test]
fn each_type_gets_its_own_constraint() {
    let mut needle = free(Scripted::saying("999"));
    for _ in 0..2 {
        assert_eq!(needle.extract::<u8>("").unwrap(), 99);
        assert_eq!(needle.extract::<u16>("").unwrap(), 999);
    }
}

/// A `u16` whose baked masks are those of a `u8`, so that an answer shows which were used.
struct Baked(u16);

impl NeedleTool for Baked {
    const OUTLINE: &'static Outline = u16::OUTLINE;

    fn baked() -> Option<&'static Constraint> {
        static BAKED: LazyLock<Constraint> =
            LazyLock::new(|| u8::grammar().bind(&byte_vocab()).unwrap());
        Some(&BAKED)
    }

    fn link(linker: &mut Linker, rules: &Rules) -> ValueId {
        u16::link(linker, rules)
    }

    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Result<Self, ReadError> {
        u16::read(reader, rules).map(Baked)
    }

    fn describe(definitions: &mut Definitions, rules: &Rules) -> Schema {
        u16::describe(definitions, rules)
    }
}

#[test]
fn baked_masks_are_used_for_their_own_vocab_and_for_no_other() {
    assert_eq!(free(Scripted::saying("999")).extract::<Baked>("").unwrap().0, 99);

    let other = (0..=255).map(|byte| Some(vec![byte])).chain([None, Some(b"other".to_vec())]);
    let model = Scripted { vocab: Vocab::new(other, &[END]).unwrap(), ..Scripted::saying("999") };
    assert_eq!(free(model).extract::<Baked>("").unwrap().0, 999);
}
