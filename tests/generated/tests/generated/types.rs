//! The shape of the generated types, and what their readers take.

use std::collections::BTreeMap;

use needle::{Json, NeedleTool};
use needle_generated_tests::*;
use serde_json::{Value, json};

#[test]
fn absent_members_are_none_or_their_default() {
    let text = r#"{"items": [{"price": 2.5, "name": "Tea"}], "shop": "A", "date": "2026-09-01"}"#;
    let expected = Receipt {
        shop: "A".into(),
        date: "2026-09-01".into(),
        currency: ReceiptCurrency::Eur,
        items: vec![ReceiptItem { name: "Tea".into(), quantity: 1_i64, price: 2.5 }],
        note: None,
    };
    assert_eq!(Receipt::from_json(text).unwrap(), expected);
    assert_eq!(expected.currency.as_str(), "EUR");
}

#[test]
fn a_default_that_is_invalid_or_endless_is_not_used() {
    let read: imported::Option2 = serde_json::from_str("{}").unwrap();
    assert_eq!(read, imported::Option2 { unlisted: None, huge: None, listed: 2 });
    assert_eq!(Tree::from_json(r#"{"value": 1}"#).unwrap().next, None);
}

#[test]
fn an_object_with_conditions_is_one_struct_that_checks_them() {
    let Contact { email, country, address, active, .. } =
        Contact::from_json(r#"{"phone": "123", "country": "NL", "address": {"street": "Dam"}}"#)
            .unwrap();
    assert_eq!((email, country, active), (None, Some(ContactCountry::Nl), true));
    assert_eq!(address, Some(ContactAddress { street: "Dam".into() }));
    for invalid in [
        "{}",
        r#"{"phone": "123", "zip": "1"}"#,
        r#"{"phone": "123", "country": "US", "zip": "1"}"#,
    ] {
        assert!(Contact::from_json(invalid).is_err(), "{invalid}");
        assert!(imported::Contact::from_json(invalid).is_err(), "{invalid}");
    }
}

#[test]
fn recursion_is_boxed_only_where_it_must_be() {
    let tree = Tree::from_json(r#"{"value": {"left": 1, "right": "pi"}, "nest": [[]]}"#).unwrap();
    let (left, right) = (Box::new(TreeExpression::Integer(1)), Box::new(TreeExpression::Pi));
    assert_eq!(tree.value, TreeExpression::Sum(TreeSum { left, right }));
    assert_eq!(tree.nest, Some(TreeNest(vec![TreeNest(vec![])])));
    let _: (Option<Box<Tree>>, Option<Vec<Tree>>) = (tree.next, tree.children);
}

#[test]
fn definitions_that_multiply_do_not_make_a_huge_type() {
    assert!(size_of::<imported::Fan>() < 32 << 10);
    assert!(imported::Fan::from_json(r#"{"a": {"b": {"c": {}}}}"#).is_ok());
}

#[test]
fn unions_tuples_and_maps_have_types_of_their_own() {
    let text = r#"{"figures": [{"kind": "label", "size": "small"}], "origin": [1, "a", true],
        "layers": {"top": 255}, "serial": 18446744073709551615, "meta": null, "x-by": "me", "n": 3}"#;
    let drawing = Drawing::from_json(text).unwrap();
    let [DrawingFigure::Label(label)] = &drawing.figures.unwrap()[..] else { panic!() };
    assert_eq!(label.size, Some(DrawingFigureLabelSize::Small));
    assert_eq!(drawing.origin, Some(DrawingOrigin(1, Some("a".into()), vec![true])));
    assert_eq!(drawing.layers, Some(BTreeMap::from([("top".into(), 255_u8)])));
    assert_eq!((drawing.serial, drawing.meta), (Some(u64::MAX), Some(Json::Null)));
    assert_eq!(drawing.extra, BTreeMap::from([("x-by".into(), "me".to_owned())]));
    assert_eq!(drawing.extra_2, BTreeMap::from([("n".into(), 3)]));
}

#[test]
fn of_two_variants_that_fit_the_one_that_loses_no_member_is_taken() {
    let paint = DrawingPaint::from_json(r#"{"steps": 3}"#).unwrap();
    assert_eq!(paint, DrawingPaint::Fade(DrawingFade { steps: Some(3) }));
}

#[test]
fn awkward_names_stay_apart() {
    use AwkwardType::*;
    let all = [Plus, PlusPlus, Sum, Sum2, Self_, Option, Grosse, Empty, N1];
    assert_eq!(
        all.map(AwkwardType::as_str),
        ["+", "++", "Sum", "sum", "Self", "Option", "größe", "", "1"]
    );
    let text = r#"{"type": "++", "Type": "t", "self": {"Self": 1}, "extra": true, "other": false}"#;
    let read = Awkward::from_json(text).unwrap();
    assert_eq!((read.r#type, read.type_2.as_deref()), (Some(PlusPlus), Some("t")));
    assert_eq!((read.self_.unwrap().self_, &*read.ming_qian), (Some(1), "\"); panic!(\""));
    assert_eq!((read.extra, read.extra_2["other"]), (Some(true), false));
}

#[test]
fn a_broken_constraint_is_reported_with_its_path_through_serde_too() {
    let text = r#"{"shop": "A", "date": "2026-02-30", "items": [{"name": "", "price": 1}]}"#;
    let message = "date: expected a string in the format `date`";
    assert!(Receipt::from_json(text).unwrap_err().to_string().starts_with(message));
    assert!(serde_json::from_str::<Receipt>(text).unwrap_err().to_string().starts_with(message));
}

/// Replaces, removes or adds one value somewhere in `value`.
fn mutate(value: &mut Value, rng: &mut fastrand::Rng) {
    let others = json!([
        null,
        true,
        false,
        0,
        3,
        7,
        -1,
        256,
        0.5,
        "",
        "pi",
        "US",
        "12345",
        "label",
        [],
        [7, 7],
        {}
    ]);
    let other = rng.choice(others.as_array().unwrap()).unwrap().clone();
    match (value, rng.u8(..8)) {
        (Value::Object(members), 0) => members.retain(|_, _| rng.u8(..4) > 0),
        (Value::Object(members), 1) => {
            members.insert(rng.choice(["x-a", "b", "zip", "next"]).unwrap().into(), other);
        }
        (Value::Object(members), _) if !members.is_empty() => {
            mutate(rng.choice(members.values_mut()).unwrap(), rng);
        }
        (Value::Array(items), 0) => items.push(items.first().cloned().unwrap_or(other)),
        (Value::Array(items), 1) => drop(items.pop()),
        (Value::Array(items), 3..) if !items.is_empty() => mutate(rng.choice(items).unwrap(), rng),
        (value, _) => *value = other,
    }
}

fn agrees_with_a_validator_around<T: NeedleTool>(valid: &Value) {
    let schema = serde_json::from_str(&T::schema_json()).unwrap();
    let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    let (mut rng, mut verdicts) = (fastrand::Rng::with_seed(5), [0, 0]);
    for _ in 0..3000 {
        let mut value = valid.clone();
        (0..rng.u8(1..3)).for_each(|_| mutate(&mut value, &mut rng));
        let is_valid = validator.is_valid(&value);
        assert_eq!(T::from_json(&value.to_string()).is_ok(), is_valid, "{value}");
        verdicts[usize::from(is_valid)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn readers_take_just_what_an_independent_validator_does() {
    agrees_with_a_validator_around::<Receipt>(&json!({
        "shop": "A", "date": "2024-02-29", "currency": "USD", "note": "n",
        "items": [{"name": "Tea", "quantity": 2, "price": 0}],
    }));
    agrees_with_a_validator_around::<Contact>(&json!({
        "email": "a@b", "phone": "123", "country": "US", "zip": "12345", "address": {"street": ""},
    }));
    agrees_with_a_validator_around::<Tree>(&json!({
        "value": {"left": "pi", "right": 2}, "children": [{"value": 1}, {"value": 2}], "nest": [[], [[]]],
    }));
    // One member tells some of these apart, but `zip` is in two of them.
    agrees_with_a_validator_around::<Moves>(&json!([
        {"b": 1}, {"zip": ""}, {"by": "pi", "next": true}, {"zip": 1, "by": "US"}, {"by": "label"},
        {"next": false, "by": "pi"},
    ]));
    agrees_with_a_validator_around::<Drawing>(&json!({
        "figures": [{"kind": "circle", "size": 1}, {"kind": "label"},
            {"other": {"kind": "label"}, "size": 2, "kind": "circle"}, {"size": "small", "kind": "label"}],
        "paint": {"steps": 1, "colour": ""},
        "origin": [1, "a", true], "layers": {"a": 1, "c": 2, "d": 3}, "tags": ["a", ""], "marks": [1, 7],
        "span": [1, 2, null], "serial": 0, "scale": 0.5, "signed": true, "meta": [], "loose": {"a": null}, "x-b": "", "n": 1,
    }));
}

#[test]
fn free_belongs_to_a_use_of_a_type_and_survives_its_schema() {
    let flagged = |grammar: &needle::Grammar, value: &str| {
        let grounding = needle::ground::check(grammar, value, []).unwrap();
        Vec::from_iter(grounding.ungrounded.into_iter().map(|it| it.path))
    };
    let party = r#"{"name": "Ann", "role": "buyer"}"#;
    let memo = format!(r#"{{"guess": {party}, "sender": {party}}}"#);
    let compiled = |schema: String| needle_codegen::Compiler::new().compile(&schema).unwrap();
    for grammar in [Memo::grammar(), compiled(Memo::schema_json())] {
        assert_eq!(flagged(&grammar, &memo), ["sender.name"]);
    }
    for grammar in [MemoParty::grammar(), compiled(MemoParty::schema_json())] {
        assert_eq!(flagged(&grammar, party), ["name"]);
    }
}

#[test]
fn a_list_of_tools_becomes_an_enum_of_calls() {
    let tools = needle::Tools::<HomeCall>::of().unwrap();
    let told = Vec::from_iter(tools.list().iter().map(|it| (it.name(), it.description())));
    assert_eq!(told, [("lights.set", "Switches a light."), ("lock_door", "Locks the door.")]);
    assert!(tools.list()[0].grammar().validate(r#"{"room": "attic", "on": true}"#).is_err());
    let call = HomeCall::from_json(r#"{"lights.set": {"room": "hall", "on": true}}"#).unwrap();
    assert_eq!(call, HomeCall::LightsSet(LightsSet { room: LightsSetRoom::Hall, on: true }));
}
