use std::collections::BTreeMap;

use needle::ground::{self, Evidence, Reason};
use needle::{Compiler, Facts, Grammar, NeedleTool};

fn flagged(grammar: &Grammar, text: &str, value: &str) -> Vec<String> {
    let evidence = Evidence::new(text, &"locale: en-GB".parse().unwrap());
    let grounding = ground::check(grammar, value, [&evidence]).unwrap();
    grounding.ungrounded.into_iter().map(|it| it.path).collect()
}

#[derive(NeedleTool)]
#[expect(dead_code, reason = "only the type is used")]
struct Order {
    shop: String,
    size: Size,
    paid: bool,
    note: Option<String>,
    #[needle(free)]
    summary: Vec<Item>,
    items: Vec<Item>,
    taxes: BTreeMap<String, f64>,
    steps: Vec<Step>,
    parent: Option<Box<Order>>,
}

#[derive(NeedleTool)]
enum Size {
    Small,
    Large,
}

#[derive(NeedleTool)]
#[expect(dead_code, reason = "only the type is used")]
struct Item {
    name: String,
    price: f64,
}

#[derive(NeedleTool)]
#[serde(tag = "kind")]
#[expect(dead_code, reason = "only the type is used")]
enum Step {
    Quote {
        text: String,
    },
    Remark {
        #[needle(free)]
        text: String,
    },
}

#[test]
fn a_derived_type_and_its_schema_flag_the_same_paths() {
    let value = r#"{"shop": "Acme", "size": "Large", "paid": true, "note": null,
        "summary": [{"name": "drinks", "price": 99}],
        "items": [{"name": "tea", "price": 2}, {"name": "gin", "price": 3.5}, {"name": "cake", "price": 35}],
        "taxes": {"city tax": 1, "vat": 2},
        "steps": [{"kind": "Remark", "text": "fine"}, {"kind": "Quote", "text": "fine"}],
        "parent": {"shop": "Apex", "size": "Huge", "unknown": [7]}}"#;
    let expected = [
        "items[1].name",
        "items[2].price",
        r#"taxes["city tax"]"#,
        "steps[1].text",
        "parent.shop",
        "parent.size",
        "parent.unknown[0]",
    ];
    for grammar in [Order::grammar(), Compiler::new().compile(&Order::schema_json()).unwrap()] {
        assert_eq!(flagged(&grammar, "ACME: tea 2.00, cake 3.50", value), expected);
    }
}

#[test]
fn an_open_value_needs_no_evidence_but_may_be_negated() {
    assert_eq!(flagged(&Size::grammar(), "a big one", r#""Large""#), [""; 0]);
    assert_eq!(flagged(&Size::grammar(), "small, not large", r#""Large""#), [""]);
}

#[test]
fn a_year_field_takes_only_a_year() {
    let any = needle::Json::grammar();
    let value = r#"{"year": 2031, "birthYear": 7, "year_built": 2450, "fiscal_year": 31, "day": 7, "pay_per_year": 2450}"#;
    assert_eq!(flagged(&any, "7/8/31, $2,450", value), ["birthYear", "year_built", "fiscal_year"]);
    let evidence = Evidence::new("next year", &Facts::new().date("2026-03-01").unwrap());
    let years = r#"[{"year": 2026}, {"year": 2027}, {"year": 2025}]"#;
    let error = ground::check(&any, years, [&evidence]).unwrap().into_result().unwrap_err();
    assert_eq!(
        Vec::from_iter(error.0.iter().map(|it| (&*it.path, it.reason))),
        [("[2].year", Reason::UnlicensedYear)]
    );
    assert!(error.to_string().starts_with("[2].year has a year that"), "{error}");
}

#[test]
fn a_format_makes_the_check_exact_even_where_it_is_not_asserted() {
    let schema =
        r#"{"prefixItems": [{"format": "uri"}, {"format": "decimal"}, {"format": "date"}]}"#;
    let grammar = Compiler::new().assert_formats(false).compile(schema).unwrap();
    let text = "https://example.com/a/b costs 1250 until 9 March";
    assert_eq!(
        flagged(&grammar, text, r#"["https://example.com/a", "12.50", "9 March"]"#),
        ["[0]", "[1]"]
    );
}

#[test]
fn each_value_has_its_span_in_one_of_several_sources() {
    let sources =
        ["Ring Zoë\r\nAdams", r#"{"phone": 5551234}"#].map(|it| Evidence::new(it, &Facts::new()));
    let grounding =
        ground::check(&needle::Json::grammar(), r#"[5551234, "zoë adams", ""]"#, &sources);
    let spans = grounding.unwrap().into_result().unwrap();
    let found =
        spans.iter().map(|it| (&*it.path, it.source, &sources[it.source].text()[it.span.clone()]));
    assert_eq!(Vec::from_iter(found), [("[0]", 1, "5551234"), ("[1]", 0, "Zoë\r\nAdams")]);
}

#[test]
fn a_value_that_is_not_json_or_nests_without_end_is_an_error() {
    for value in ["{", &"[".repeat(100_000)] {
        assert!(ground::check(&Order::grammar(), value, []).is_err());
    }
}
