//! The model-free check, on answers that a mask or a server could have produced.

use serde_json::{Value, json};

use super::find_violations;
use crate::ground::Evidence;
use crate::{Facts, Json, NeedleTool};

/// Returns each violation as `path: stated: constraint`.
fn describe_violations(
    schema: &Value,
    text: &str,
    answer: &Value,
    unsupported: &[&str],
) -> Vec<String> {
    let [schema, answer] =
        [schema, answer].map(|value| Json::from_json(&value.to_string()).unwrap());
    let unsupported = Vec::from_iter(unsupported.iter().map(|path| path.to_string()));
    let violations =
        find_violations(&schema, &answer, &Evidence::new(text, &Facts::new()), &unsupported, &[]);
    let described = violations.iter().map(|violation| {
        assert_eq!(text[violation.span.clone()], violation.stated);
        format!("{}: {}: {}", violation.path, violation.stated, violation.constraint)
    });
    described.collect()
}

/// Each case is a text, the answer's value under `key`, and `stated: constraint` or "" for none.
#[track_caller]
fn assert_cases(key: &str, field: Value, cases: &[(&str, Value, &str)]) {
    let schema = json!({"type": "object", "properties": {key: field}});
    let failures = cases.iter().filter_map(|(text, value, expected)| {
        let actual = describe_violations(&schema, text, &json!({key: value}), &[]).join("; ");
        let actual = actual.split_once(": ").map_or("", |(_, rest)| rest);
        (actual != *expected)
            .then(|| format!("{text:?} with {value}: {actual:?}, expected {expected:?}"))
    });
    assert_eq!(Vec::from_iter(failures), [""; 0]);
}

#[test]
fn bounds_are_reported_for_replaced_dropped_and_invalid_values() {
    assert_cases(
        "guests",
        json!({"type": "integer", "minimum": 1, "maximum": 8}),
        &[
            ("12 guests at 7 pm", json!(7), "12: at most 8"),
            ("A table for 12 at 7 pm", json!(7), "12: at most 8"),
            ("twelve guests, table 3", json!(3), "twelve: at most 8"),
            ("Guests: 0", json!(null), "0: at least 1"),
            ("A table for 12", json!(8), "12: at most 8"),
            ("A table for 12", json!(12), "12: at most 8"),
            ("6 guests, sorry, make that 12", json!(6), "12: at most 8"),
        ],
    );
}

#[test]
fn unrelated_negated_and_corrected_numbers_are_no_rivals() {
    assert_cases(
        "guests",
        json!({"type": "integer", "maximum": 8}),
        &[
            ("4 guests at 221 Baker Street", json!(4), ""),
            ("4 guests at 221 Baker Street", json!(221), ""),
            ("A table for 4, booking #1182", json!(4), ""),
            ("The guests arrive in 45 minutes", json!(null), ""),
            ("A table for 4, not 12 guests", json!(4), ""),
            ("12 guests, actually 6", json!(6), ""),
            ("Change the guests from 12 to 6", json!(6), ""),
        ],
    );
}

#[test]
fn fractions_signs_and_scales_survive() {
    assert_cases(
        "price",
        json!({"type": "integer", "minimum": 0, "maximum": 1000}),
        &[
            ("Lamp, $12.50", json!(12), "12.50: an integer"),
            ("Lamp, $12.50, pack of 2", json!(2), "12.50: an integer"),
            ("Lamp, $12.00", json!(12), ""),
            ("Price (250.00)", json!(250), "(250.00): at least 0"),
            ("Yours for $5k", json!(5), "5k: at most 1000"),
        ],
    );
    assert_cases(
        "revenue",
        json!({"type": "number", "maximum": 100}),
        &[("We made 3 million", json!(3), "3 million: at most 100")],
    );
    assert_cases(
        "level",
        json!({"type": "number", "maximum": 100}),
        &[("Go to 150%", json!(1.5), "150: at most 100")],
    );
    assert_cases(
        "level",
        json!({"type": "number", "maximum": 1}),
        &[("Level 80%", json!(0.8), "")],
    );
}

#[test]
fn each_numeric_keyword_is_described() {
    for (field, expected) in [
        (json!({"type": "integer", "multipleOf": 15}), "20: a multiple of 15"),
        (json!({"type": "number", "exclusiveMaximum": 20}), "20: less than 20"),
        (json!({"type": "number", "minimum": 20, "exclusiveMinimum": true}), "20: more than 20"),
        (json!({"enum": [15, 30]}), "20: one of 15, 30"),
        (json!({"enum": ["15", "30"]}), r#"20: one of "15", "30""#),
        (json!({"const": 30}), "20: 30"),
        (json!({"anyOf": [{"type": "null"}, {"type": "integer", "maximum": 5}]}), "20: at most 5"),
        (json!({"type": "integer", "anyOf": [{"maximum": 5}, {"minimum": 10}]}), ""),
    ] {
        assert_cases("minutes", field, &[("Wait 20 minutes", json!(null), expected)]);
    }
}

#[test]
fn unsupported_required_value_needs_no_label() {
    let field = json!({"type": "number", "minimum": 5, "maximum": 30});
    let schema = json!({"properties": {"target": field}, "required": ["target"]});
    for chosen in [7.2, 22.0] {
        let violations = describe_violations(
            &schema,
            "Set the thermostat to 72",
            &json!({"target": chosen}),
            &["target"],
        );
        assert_eq!(violations, ["target: 72: at most 30"]);
    }
}

#[test]
fn numbers_of_other_fields_and_calls_are_no_rivals() {
    let schema = json!({"properties": {"guests": {"type": "integer", "maximum": 8}, "note": {"type": "string"}}});
    let answer = json!({"note": "seats 40 guests"});
    assert_eq!(describe_violations(&schema, "Note that it seats 40 guests", &answer, &[]), [""; 0]);

    let schema = Json::from_json(&schema.to_string()).unwrap();
    let evidence = Evidence::new("40 guests", &Facts::new());
    assert_eq!(find_violations(&schema, &Json::Null, &evidence, &[], &[]).len(), 1);
    assert_eq!(find_violations(&schema, &Json::Null, &evidence, &[], &[0..2, 3..9]), []);
}

#[test]
fn list_items_are_reported_at_their_paths() {
    let item = json!({"properties": {"product": {"type": "string"}, "quantity": {"type": "integer", "maximum": 20}}});
    let schema =
        json!({"$defs": {"Item": item}, "type": "array", "items": {"$ref": "#/$defs/Item"}});
    let answer = json!([{"product": "figs", "quantity": 3}, {"product": "limes", "quantity": 3}]);
    assert_eq!(
        describe_violations(&schema, "3 figs and 50 limes", &answer, &[]),
        ["[1].quantity: 50: at most 20"]
    );
    assert_eq!(
        describe_violations(&schema, "3 figs and 3 limes within 50 minutes", &answer, &[]),
        [""; 0]
    );
    assert_cases(
        "marks",
        json!({"type": "array", "items": {"type": "integer", "maximum": 100}}),
        &[
            ("She got 88, 104 and 73", json!([88, 73]), "104: at most 100"),
            ("She got 88 and 73 in 2026", json!([88, 73]), ""),
        ],
    );
}

#[test]
fn dropped_item_is_reported_if_it_has_the_form_of_the_others() {
    let item = json!({"properties": {"quantity": {"type": "integer", "maximum": 20}}});
    let (schema, answer) = (json!({"type": "array", "items": item}), json!([{"quantity": 2}]));
    assert_eq!(
        describe_violations(&schema, "2 x rope\n90 x peg", &answer, &[]),
        ["[1].quantity: 90: at most 20"]
    );
    assert_eq!(describe_violations(&schema, "2 x rope\nInvoice 90", &answer, &[]), [""; 0]);
}

#[test]
fn only_the_chosen_variant_of_a_union_applies() {
    let build_variant = |tag, max| json!({"properties": {"kind": {"const": tag}, "seats": {"type": "integer", "maximum": max}}});
    let schema = json!({"oneOf": [build_variant("car", 5), build_variant("bus", 60)]});
    let describe =
        |tag| describe_violations(&schema, "It has 40 seats", &json!({"kind": tag}), &[]);
    assert_eq!(describe("car"), ["seats: 40: at most 5"]);
    assert_eq!(describe("bus"), [""; 0]);
}

#[test]
fn siblings_of_an_enum_are_reported() {
    assert_cases(
        "currency",
        json!({"enum": ["EUR", "USD"]}),
        &[
            ("Paid 900 JPY", json!("EUR"), r#"JPY: one of "EUR", "USD""#),
            ("Paid ¥900", json!(null), r#"¥: one of "EUR", "USD""#),
            ("Paid 90 Canadian dollars", json!("USD"), r#"Canadian dollars: one of "EUR", "USD""#),
            ("Paid $90, about 14000 yen", json!("USD"), ""),
            ("TRY ALL THE CAKES, 5 EACH", json!("EUR"), ""),
            ("5 pounds of flour, tracked in real time", json!(null), ""),
        ],
    );
    assert_cases(
        "day",
        json!({"enum": ["mon", "tue"]}),
        &[
            ("See you on Saturday", json!("mon"), r#"Saturday: one of "mon", "tue""#),
            ("Tuesday, since we close on Saturday", json!("tue"), ""),
        ],
    );
    let currency = json!({"enum": ["EUR", "USD"]});
    let schema = json!({"properties": {"from": currency, "to": currency}});
    let violations = describe_violations(
        &schema,
        "Convert 5 JPY to USD",
        &json!({"from": "USD", "to": "USD"}),
        &[],
    );
    assert_eq!(violations, [r#"from: JPY: one of "EUR", "USD""#]);
}

#[test]
fn labeled_enum_values_are_reported_and_implied_ones_are_not() {
    assert_cases(
        "priority",
        json!({"enum": ["low", "medium"]}),
        &[
            ("Priority: blocker\nIt is broken", json!("low"), r#"blocker: one of "low", "medium""#),
            ("This is a blocker", json!("blocker"), r#"blocker: one of "low", "medium""#),
            ("Priority: MED", json!("medium"), ""),
            ("Priority: n/a", json!(null), ""),
            ("Priority: whenever you have the time", json!("low"), ""),
            ("No rush, this is a minor priority", json!("low"), ""),
        ],
    );
}

#[test]
fn truncated_strings_are_reported() {
    assert_cases(
        "title",
        json!({"type": "string", "maxLength": 10}),
        &[
            (
                "Title: A Long Way Home\nBy Li",
                json!("A Long Way"),
                "A Long Way Home: at most 10 characters",
            ),
            ("Title: A Long Way Home", json!(null), "A Long Way Home: at most 10 characters"),
            (
                "I read \"A Long Way Home\" twice",
                json!("Way Home"),
                "A Long Way Home: at most 10 characters",
            ),
            ("Title: Dune, a novel by Herbert", json!("Dune"), ""),
            (
                "I read Frankenstein twice",
                json!("Frankenste"),
                "Frankenstein: at most 10 characters",
            ),
            ("I read \"Dune\" twice over the summer", json!("Dune"), ""),
        ],
    );
}

#[test]
fn truncated_lists_are_reported() {
    let answer = json!(["ham", "figs"]);
    assert_cases(
        "toppings",
        json!({"type": "array", "items": {"type": "string"}, "maxItems": 2}),
        &[
            (
                "With ham, figs and kale for me",
                answer.clone(),
                "ham, figs and kale: at most 2 items",
            ),
            ("Toppings: kale, ham, figs", answer.clone(), "kale, ham, figs: at most 2 items"),
            (
                "- ham\n- figs\n- kale\nThanks",
                answer.clone(),
                "ham\n- figs\n- kale: at most 2 items",
            ),
            ("Hi, ham and figs, and ring twice", answer.clone(), ""),
            ("ham, figs, thanks", answer.clone(), ""),
            ("Toppings: ham, figs, no kale", answer, ""),
        ],
    );
}

#[test]
fn random_texts_and_recursive_schemas_yield_valid_spans() {
    let schema = json!({"anyOf": [{"$ref": "#"}, {"properties": {
        "next": {"$ref": "#/anyOf/1"},
        "size": {"enum": ["S", "M"]},
        "price": {"type": "integer", "minimum": 1},
        "currency": {"enum": ["EUR"]},
        "tags": {"type": "array", "maxItems": 1, "items": {"type": "string", "maxLength": 2}},
    }}]});
    let pieces = [
        "size", "tags", "é", "ab", "東", "1", "2.5", "-", "¥", ":", ",", "and", "\"", "\n", " ",
        " ", ".", "%", "\u{200b}", "XL",
    ];
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..100 {
        let text: String =
            (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let piece = pieces[random.usize(..pieces.len())];
        describe_violations(
            &schema,
            &text,
            &json!({"size": piece, "price": 2, "tags": [piece]}),
            &["price"],
        );
    }
}
