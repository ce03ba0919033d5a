//! `from_json` against `serde_json` and an independent validator, and what it says of bad text.

use std::collections::BTreeMap;

use fastrand::Rng;
use needle::{Json, NeedleTool, ReadError, ReadErrorKind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, PartialEq, NeedleTool, Serialize, Deserialize)]
struct Order {
    id: u64,
    #[needle(length(min = 1, max = 12))]
    customer: String,
    #[serde(rename = "größe \"xl\"")]
    large: bool,
    #[needle(length(max = 3))]
    items: Vec<Item>,
    #[needle(inner(range(min = -100, max = 100)))]
    notes: BTreeMap<String, i16>,
    earlier: Option<Box<Order>>,
}

#[derive(Debug, PartialEq, NeedleTool, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    #[needle(pattern = "^[A-C]+$")]
    code: String,
    #[needle(range(exclusive_min = 0, max = 50), multiple_of = 0.25)]
    price: f64,
    #[needle(unique)]
    sizes: Vec<Size>,
}

#[derive(Debug, PartialEq, NeedleTool, Serialize, Deserialize)]
enum Size {
    S,
    M,
    Large,
}

fn some_text(rng: &mut Rng) -> String {
    let characters: Vec<_> = "ab /\"\\\n\t\0\u{7f}é€🦀{}[],:".chars().collect();
    (0..rng.usize(1..=12)).map(|_| characters[rng.usize(..characters.len())]).collect()
}

fn some_order(rng: &mut Rng) -> Order {
    let item = |rng: &mut Rng| Item {
        code: (0..rng.usize(1..4)).map(|_| rng.char('A'..='C')).collect(),
        price: f64::from(rng.u8(1..=200)) / 4.0,
        sizes: [Size::S, Size::M, Size::Large].into_iter().filter(|_| rng.bool()).collect(),
    };
    Order {
        id: rng.u64(..) >> rng.u32(..64),
        customer: some_text(rng),
        large: rng.bool(),
        items: (0..rng.usize(..=3)).map(|_| item(rng)).collect(),
        notes: (0..rng.usize(..3)).map(|_| (some_text(rng), rng.i16(-100..=100))).collect(),
        earlier: (rng.u8(..3) == 0).then(|| Box::new(some_order(rng))),
    }
}

/// Any of the spellings that JSON has for `value`.
fn respell(value: &Value, rng: &mut Rng) -> String {
    let text = match value {
        Value::String(text) => {
            let spell = |c: char| match rng.u8(..5) {
                0 => c.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04x}")).collect(),
                1 => c.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04X}")).collect(),
                2 if c == '/' => "\\/".to_owned(),
                _ => Some(json!(c).to_string()).map(|it| it[1..it.len() - 1].into()).unwrap(),
            };
            format!("\"{}\"", text.chars().map(spell).collect::<String>())
        }
        Value::Number(number) => {
            let text = number.to_string();
            let zeros = "0".repeat(rng.usize(1..50));
            match rng.u8(..5) {
                0 if number.is_f64() => format!("{text}{zeros}"),
                0 => format!("{text}.{zeros}"),
                1 => format!("{text}E+{zeros}"),
                2 if !number.is_f64() && text != "0" => format!("{text}{zeros}e-{}", zeros.len()),
                _ => text,
            }
        }
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| respell(item, rng)).collect();
            format!("[{}\t]", items.join(","))
        }
        Value::Object(members) => {
            let member =
                |(key, value)| format!("{}:{}", respell(&json!(key), rng), respell(value, rng));
            let mut members: Vec<_> = members.iter().map(member).collect();
            rng.shuffle(&mut members);
            format!("{{{} }}", members.join(","))
        }
        word => word.to_string(),
    };
    let mut space = || ["", "", " ", "\r\n\t "][rng.usize(..4)];
    format!("{}{text}{}", space(), space())
}

#[test]
fn every_spelling_of_a_valid_document_reads_to_the_same_value() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1000 {
        let order = some_order(&mut rng);
        let plain = serde_json::to_string(&order).unwrap();
        let respelled = respell(&json!(order), &mut rng);
        for text in [&plain, &respelled, &format!("\u{feff}{respelled}")] {
            assert_eq!(Order::from_json(text).as_ref(), Ok(&order), "{text}");
        }
        assert_eq!(Json::from_json(&plain).unwrap().to_string(), plain);
        assert_eq!(Json::from_json(&respelled), Json::from_json(&plain), "{respelled}");
    }
}

/// Changes one place in `value`.
fn mutate(value: &mut Value, rng: &mut Rng) {
    let others =
        json!([null, true, 0, -1, 101, 0.25, 0.375, 50.25, "", "S", "AB", [], {}, ["S", "S"]]);
    let other = others[rng.usize(..14)].clone();
    match (value, rng.u8(..8)) {
        (Value::Array(items), 0 | 1) if !items.is_empty() => items.push(items[0].clone()),
        (Value::Array(items), 2..) if !items.is_empty() => {
            mutate(rng.choice(items).unwrap(), rng);
        }
        (Value::Object(members), 0) => drop(members.insert(some_text(rng), other)),
        (Value::Object(members), 1) => members.retain(|_, _| rng.u8(..4) > 0),
        (Value::Object(members), 2..) if !members.is_empty() => {
            mutate(rng.choice(members.values_mut()).unwrap(), rng);
        }
        (Value::String(text), ..4) => text.push_str(&some_text(rng)),
        (value, _) => *value = other,
    }
}

#[test]
fn a_changed_document_reads_just_if_the_schema_takes_it() {
    let schema = serde_json::from_str(&Order::schema_json()).unwrap();
    let oracle = jsonschema::draft202012::new(&schema).unwrap();
    let mut rng = Rng::with_seed(2);
    let mut valid = 0;
    for _ in 0..3000 {
        let mut document = json!(some_order(&mut rng));
        mutate(&mut document, &mut rng);
        let text = respell(&document, &mut rng);
        let (read, checked) = (Order::from_json(&text), Order::grammar().validate(&text));
        assert_eq!(read.is_ok(), oracle.is_valid(&document), "{text}: {read:?}");
        assert_eq!(checked.is_ok(), read.is_ok(), "{text}: {checked:?}");
        if let Ok(order) = read {
            assert_eq!(order, serde_json::from_value(document).unwrap());
            valid += 1;
        }
    }
    assert!((300..2700).contains(&valid), "{valid}");
}

#[test]
fn damaged_text_is_json_just_if_serde_json_reads_it() {
    #[derive(Debug, NeedleTool)]
    struct Skipping {}

    let mut rng = Rng::with_seed(3);
    let damage: Vec<_> = "{}[],:\"\\ \n\u{c}\u{1}0.-+udé".chars().collect();
    for _ in 0..10_000 {
        let mut text: Vec<_> = respell(&json!(some_order(&mut rng)), &mut rng).chars().collect();
        let (at, added) = (rng.usize(..text.len()), damage[rng.usize(..damage.len())]);
        match rng.u8(..4) {
            0 => text.truncate(at),
            1 => text.insert(at, added),
            2 => text[at] = added,
            _ => drop(text.remove(at)),
        }
        let text = String::from_iter(text);
        let (read, oracle) = (Json::from_json(&text), serde_json::from_str::<Value>(&text));
        // serde_json takes a repeated key, and no number that an `f64` cannot hold.
        if read.as_ref().is_err_and(|it| matches!(it.kind(), ReadErrorKind::RepeatedKey(_)))
            || oracle.as_ref().is_err_and(|it| it.to_string().contains("out of range"))
        {
            continue;
        }
        assert_eq!(read.is_ok(), oracle.is_ok(), "{text}: {read:?} {oracle:?}");
        assert_eq!(Skipping::from_json(&text).is_ok(), read.is_ok(), "{text}");
        assert!(read.is_ok() || Order::from_json(&text).is_err(), "{text}");
    }
}

#[test]
fn floats_round_as_the_standard_library_does() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..50_000 {
        let fraction: String = (0..rng.usize(1..22)).map(|_| rng.digit(10)).collect();
        let (sign, whole) = (if rng.bool() { "-" } else { "" }, rng.u32(..) >> rng.u32(..32));
        let exponent = rng.i32(-340..340) >> rng.u32(..8);
        let text = format!("{sign}{whole}.{fraction}e{exponent}");
        let double = text.parse().ok().filter(|it: &f64| it.is_finite());
        assert_eq!(
            f64::from_json(&text).ok().map(f64::to_bits),
            double.map(f64::to_bits),
            "{text}"
        );
        let single = text.parse().ok().filter(|it: &f32| it.is_finite());
        assert_eq!(
            f32::from_json(&text).ok().map(f32::to_bits),
            single.map(f32::to_bits),
            "{text}"
        );
    }
    assert!(f64::from_json("-0").unwrap().is_sign_negative());
}

#[test]
fn numbers_are_judged_exactly_whatever_their_length() {
    #[derive(Debug, NeedleTool)]
    struct Exact {
        #[needle(range(exclusive_min = 0, max = 0.1))]
        small: Option<f64>,
        #[needle(multiple_of = 0.07)]
        step: Option<f64>,
        #[needle(range(min = -7))]
        whole: Option<i8>,
    }
    let (zeros, sevens) = ("0".repeat(100_000), "7".repeat(200));
    let cases = [
        ("small", format!("0.1{zeros}"), true),
        ("small", format!("0.1{zeros}1"), false),
        ("small", format!("0.0{}", "9".repeat(60)), true),
        ("small", "5e-324".into(), true),
        // Above zero as written, but it would be read as zero.
        ("small", "1e-400".into(), false),
        ("step", "0.21".into(), true),
        ("step", "0.22".into(), false),
        ("step", format!("{sevens}.07"), true),
        ("step", format!("{sevens}.08"), false),
        ("step", format!("0.07{zeros}7"), false),
        ("whole", "1e2".into(), true),
        ("whole", "-0.0".into(), true),
        ("whole", format!("-7{zeros}e-100000"), true),
        ("whole", format!("0e{sevens}"), true),
        ("whole", format!("1e{sevens}"), false),
        ("whole", format!("1e-{sevens}"), false),
        ("whole", format!("1.{zeros}1"), false),
        ("whole", "-8.0".into(), false),
        ("whole", "18446744073709551617".into(), false),
    ];
    for (key, number, is_valid) in cases {
        let text = format!("{{\"{key}\": {number}}}");
        let read = Exact::from_json(&text).map(|it| (it.small, it.step, it.whole));
        assert_eq!(read.is_ok(), is_valid, "{text:.60}: {read:?}");
        assert_eq!(Exact::grammar().validate(&text).is_ok(), is_valid, "{text:.60}");
    }
}

#[test]
fn an_untyped_value_keeps_its_numbers_as_written() {
    let text = r#"{"price":1200.00,"huge":1e999,"count":4.0}"#;
    let value = Json::from_json(text).unwrap();
    assert_eq!(value.to_string(), text);
    let Some(Json::Number(count)) = value.get("count") else { panic!("{value}") };
    assert_eq!((count.as_str(), count.to_i64(), count.to_f64()), ("4.0", Some(4), 4.0));
    assert_ne!(Json::from_json("9007199254740993"), Json::from_json("9007199254740992"));
}

#[test]
fn an_error_says_where_and_why() {
    let item =
        |members| format!(r#"{{"items": [{{"code": "A", "price": 1, "sizes": []}}, {members}"#);
    let cases = [
        (item(r#"{"price": ^0}"#), "items[1].price: the number must be above 0"),
        (item(r#"{"price": ^0.3}"#), "items[1].price: expected a multiple of 0.25"),
        (item(r#"{"code": ^"D"}"#), "items[1].code: expected a string that matches `^[A-C]+$`"),
        (item(r#"{"code": "A"^}"#), "items[1]: the key \"price\" is missing"),
        (item(r#"{^"cost": 1}"#), "items[1].cost: the key \"cost\" is not allowed"),
        (item(r#"{"sizes": ["S", ^"\u0053"]}"#), "items[1].sizes[1]: the item is repeated"),
        (item(r#"{"sizes": [^"L"]}"#), r#"items[1].sizes[0]: expected one of "S", "M", "Large""#),
        (item("^[]"), "items[1]: expected an object, found an array"),
        (item("^"), "items[1]: the text ends before the value does"),
        (r#"{"id": ^-1}"#.into(), "id: the number must be at least 0"),
        (r#"{"id": ^1.5}"#.into(), "id: expected an integer, found a fraction"),
        (r#"{"id": 1, ^"\u0069d": 1}"#.into(), "id: the key \"id\" is repeated"),
        (r#"{"x": 1, ^"x": 1}"#.into(), "x: the key \"x\" is repeated"),
        (r#"{"x": {"y": 1, ^"y": 1}}"#.into(), "x.y: the key \"y\" is repeated"),
        (
            r#"{"notes": {"a,b": 1, ^"a,b": 2}}"#.into(),
            r#"notes["a,b"]: the key "a,b" is repeated"#,
        ),
        (
            r#"{"customer": ^""}"#.into(),
            "customer: the count of characters must be at least 1, not 0",
        ),
        (r#"{"customer": "é^\ud83e!"}"#.into(), "customer: the escape is half of a surrogate pair"),
        (
            r#"{"id": 1,^}"#.into(),
            "invalid JSON: expected a key in double quotes; JSON allows no trailing comma",
        ),
        ("^```json".into(), "invalid JSON: expected a value; leave out the code fence"),
    ];
    for (marked, message) in cases {
        let (before, after) = marked.split_once('^').unwrap();
        let text = format!("\r\n{before}{after}");
        let error = Order::from_json(&text).unwrap_err();
        let column = before.chars().count() + 1;
        assert_eq!(error.to_string(), format!("{message} (line 2, column {column})"));
        assert_eq!(error.offset(), 2 + before.len());
        let place = |error: ReadError| (error.path().to_owned(), error.offset());
        assert_eq!(place(Order::grammar().validate(&text).unwrap_err()), place(error));
    }
    assert_eq!(u8::from_json("1 2").unwrap_err().kind(), &ReadErrorKind::TrailingText);
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(Json::from_json(&nested(128)).is_ok());
    let errors = [
        Json::from_json(&nested(129)).unwrap_err(),
        Json::grammar().validate(&nested(1_000_000)).unwrap_err(),
        Order::from_json(&r#"{"earlier":"#.repeat(1_000_000)).unwrap_err(),
        Order::from_json(&format!(r#"{{"unknown":{}}}"#, nested(1_000_000))).unwrap_err(),
    ];
    for error in errors {
        assert_eq!(error.kind(), &ReadErrorKind::TooDeep { limit: 128 });
    }
}

#[test]
fn unions_that_overlap_at_every_level_are_not_tried_in_every_combination() {
    let branch =
        |key: &str| json!({ "properties": { "next": { "$ref": "#" } }, "required": [key] });
    let schema = json!({ "type": "object", "anyOf": [branch("a"), branch("b"), branch("c")] });
    let grammar = needle_codegen::Compiler::new().compile(&schema.to_string()).unwrap();
    let chain = |end: &str| r#"{"next":"#.repeat(100) + end + &r#","c":0}"#.repeat(100);
    assert_eq!(grammar.validate(&chain(r#"{"b":0}"#)), Ok(()));
    let error = grammar.validate(&chain("{}")).unwrap_err();
    assert_eq!(error.kind(), &ReadErrorKind::MissingKey("a".into()));
    assert_eq!(error.path(), ["next"; 100].join("."));
}

#[test]
fn a_slip_in_hand_written_json_is_named() {
    for (text, cause) in [
        ("[1, 2,\r\n]", "trailing comma"),
        ("{\"a\": 1, }", "trailing comma"),
        ("/* Why. */ 1", "comments"),
        ("{'a': 1}", "double quotes"),
        ("{\"a\":\u{a0}1}", "a space that is not ASCII"),
        ("[None]", "null"),
        ("[NaN]", "NaN"),
        ("```json\n1\n```", "code fence"),
    ] {
        let message = Json::from_json(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
    assert_eq!(Json::from_json("[1 2]").unwrap_err().hint(), None);
}
