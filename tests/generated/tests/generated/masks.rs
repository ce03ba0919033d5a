//! Generated code, baked tables and tables made at run time are one language.

use std::fmt::Debug;

use needle::{BindError, Constraint, NeedleTool, Spacing, Vocab};
use needle_codegen::{Compiler, Tokens};
use needle_generated_tests::*;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

fn vocab() -> Vocab {
    let tokens = Tokens::read(crate::path(crate::TOKENIZER)).unwrap();
    Vocab::new(tokens.bytes, &tokens.end_ids).unwrap()
}

/// A random document, on which all the constraints have had the same masks.
fn walk(constraints: &[&Constraint], rng: &mut fastrand::Rng) -> String {
    finish(constraints.iter().map(|it| it.matcher()).collect(), rng)
}

fn finish(mut matchers: Vec<needle::Matcher>, rng: &mut fastrand::Rng) -> String {
    let vocab = matchers[0].constraint().vocab().clone();
    let budget = matchers[0].min_budget() + rng.usize(..200);
    matchers.iter_mut().for_each(|matcher| matcher.set_budget(budget).unwrap());
    let mut text = Vec::new();
    loop {
        let mut masks = vec![vec![0; vocab.mask_words()]; matchers.len()];
        matchers.iter().zip(&mut masks).for_each(|(matcher, mask)| matcher.fill_mask(mask));
        assert!(masks.iter().all(|mask| *mask == masks[0]), "after {}", text.escape_ascii());

        let is_allowed = |id: &u32| masks[0][*id as usize / 32] >> (id % 32) & 1 == 1;
        let mut allowed: Vec<u32> = (0..vocab.len() as u32).filter(is_allowed).collect();
        // Left to chance, one string would take the whole budget.
        let closes = |id: &u32| vocab.token(*id).is_some_and(|it| it.starts_with(b"\""));
        if rng.u8(..4) == 0 && allowed.iter().any(closes) {
            allowed.retain(closes);
        }
        let token = rng.choice(allowed).unwrap_or_else(|| panic!("{} ends", text.escape_ascii()));
        matchers.iter_mut().for_each(|matcher| matcher.advance(token).unwrap());
        match vocab.token(token) {
            Some(bytes) => text.extend(bytes),
            None => return String::from_utf8(text).unwrap(),
        }
    }
}

fn validator(schema: &str) -> jsonschema::Validator {
    let schema = serde_json::from_str(schema).unwrap();
    jsonschema::options().should_validate_formats(true).build(&schema).unwrap()
}

/// Walks all three ways in, and gives what each valid document reads as.
fn read_walks<T: NeedleTool>(baked: &Constraint, compiler: &Compiler) -> Vec<T> {
    let vocab = vocab();
    let generated = T::grammar().bind(&vocab).unwrap();
    let compiled = compiler.compile(&T::schema_json()).unwrap().bind(&vocab).unwrap();
    let (validator, mut rng) = (validator(&T::schema_json()), fastrand::Rng::with_seed(7));
    let read = |text: String| {
        assert!(validator.is_valid(&serde_json::from_str(&text).unwrap()), "{text}");
        T::from_json(&text).unwrap_or_else(|error| panic!("{text}: {error}"))
    };
    (0..150).map(|_| walk(&[baked, &generated, &compiled], &mut rng)).map(read).collect()
}

fn check<T: NeedleTool + Serialize + DeserializeOwned + PartialEq + Debug>(baked: &Constraint) {
    assert!(std::ptr::eq(T::baked().unwrap(), baked));
    let validator = validator(&T::schema_json());
    for value in read_walks::<T>(baked, &Compiler::new()) {
        let written = serde_json::to_string(&value).unwrap();
        assert!(validator.is_valid(&serde_json::from_str(&written).unwrap()), "{written}");
        // serde rounds a long number inside a `Json`, so only the second trip is exact.
        let read: T = serde_json::from_str(&written).unwrap();
        assert_eq!(read, T::from_json(&written).unwrap());
        let rewritten = serde_json::to_string(&read).unwrap();
        assert_eq!(rewritten.parse::<Value>().unwrap(), written.parse::<Value>().unwrap());
    }
}

#[test]
fn structs_have_the_same_masks_every_way_and_every_walk_reads() {
    check::<Receipt>(&baked::RECEIPT);
    check::<GetWeather>(&baked::GET_WEATHER);
    check::<Awkward>(&baked::AWKWARD);
    check::<Scores>(&baked::SCORES);
}

#[test]
fn unions_and_conditions_have_the_same_masks_every_way_and_every_walk_reads() {
    check::<Contact>(&baked::CONTACT);
    check::<Drawing>(&baked::DRAWING);
    check::<Tree>(&baked::TREE);
    read_walks::<Events>(&baked::EVENTS, &Compiler::new());
}

#[test]
fn a_machine_too_large_for_code_has_the_same_masks_as_a_table() {
    assert_eq!(baked::RECEIPT.machine().programs.len(), 1);
    assert!(baked::LONG_CODE.machine().programs.is_empty());
    check::<LongCode>(&baked::LONG_CODE);
}

#[test]
fn a_baked_derived_type_has_the_same_masks_as_its_grammar_and_its_schema() {
    let tickets = read_walks::<Ticket>(&baked::TICKET, &Compiler::new());
    assert!(tickets.iter().any(|ticket| !ticket.blockers.is_empty()));
}

#[test]
fn a_baked_format_has_the_same_masks_as_its_grammar_and_takes_a_choice_of_tools() {
    let (bound, mut rng) = (tool_calls().bind(&vocab()).unwrap(), fastrand::Rng::with_seed(5));
    walk(&[&baked::TOOL_CALLS, &bound], &mut rng);
    for tool in 0..2 {
        let choice = needle::ToolChoice::required().among([tool]).at_most(2);
        for _ in 0..20 {
            let matchers = [&baked::TOOL_CALLS, &bound].map(|it| it.matcher_for(&choice).unwrap());
            tool_calls().validate(&finish(matchers.into(), &mut rng)).unwrap();
        }
    }
}

#[test]
fn the_options_of_a_build_reach_its_grammars_and_its_tables() {
    let compiler = Compiler::new().any_order(true).spacing(Spacing::Compact);
    read_walks::<unordered::Receipt>(&unordered::baked::RECEIPT, &compiler);
    let start = br#"{"level":"Low","code":"#;
    assert!(unordered::baked::TICKET.matcher().advance_bytes(start).is_ok());
    assert!(baked::TICKET.matcher().advance_bytes(start).is_err());
}

#[test]
fn a_schemas_types_nest_in_a_derived_type() {
    #[derive(NeedleTool)]
    struct Visit {
        receipt: Receipt,
        figure: Option<DrawingFigure>,
        origin: DrawingOrigin,
        trees: Vec<Tree>,
        contact: imported::Contact,
    }
    let constraint = Visit::grammar().bind(&vocab()).unwrap();
    let (validator, mut rng) = (validator(&Visit::schema_json()), fastrand::Rng::with_seed(3));
    for _ in 0..100 {
        let text = walk(&[&constraint], &mut rng);
        assert!(validator.is_valid(&serde_json::from_str(&text).unwrap()), "{text}");
        let Visit { receipt, contact, figure: _figure, origin: _origin, trees: _trees } =
            Visit::from_json(&text).unwrap();
        assert!(!receipt.items.is_empty() && contact.email.or(contact.phone).is_some());
    }
}

#[test]
fn baked_tables_refuse_another_vocabulary() {
    assert!(baked::RECEIPT.check_vocab(&vocab()).is_ok());
    let mut tokens = Tokens::read(crate::path(crate::TOKENIZER)).unwrap();
    tokens.bytes.swap(300, 301);
    let other = Vocab::new(tokens.bytes, &tokens.end_ids).unwrap();
    assert!(matches!(baked::RECEIPT.check_vocab(&other), Err(BindError::WrongVocab { .. })));
}
