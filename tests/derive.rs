//! What `#[derive(NeedleTool)]` makes of types and attributes: the reader, the schema and the
//! grammar, which must agree on every document.

#![forbid(unsafe_code)]
#![deny(clippy::pedantic)]

use std::collections::BTreeMap;
use std::fmt::Debug;

use needle::{Constraint, Json, NeedleTool, Policy, Vocab};
use needle_codegen::Compiler;
use serde_json::{Value, json};

fn schema<T: NeedleTool>() -> Value {
    let schema = serde_json::from_str(&T::schema_json()).unwrap();
    assert!(jsonschema::draft202012::meta::is_valid(&schema), "{schema}");
    schema
}

/// The reader, the grammar and an independent validator all take `valid` and none takes `invalid`,
/// and whatever the matcher writes is valid and reads.
#[track_caller]
fn agree<T: NeedleTool + Debug>(valid: &[Value], invalid: &[Value]) {
    let options = jsonschema::draft202012::options().should_validate_formats(true);
    let oracle = options.build(&schema::<T>()).unwrap();
    for (documents, expected) in [(valid, true), (invalid, false)] {
        for document in documents {
            let text = document.to_string();
            let (read, checked) = (T::from_json(&text), T::grammar().validate(&text));
            assert_eq!(read.is_ok(), expected, "reading {text}: {read:?}");
            assert_eq!(checked.is_ok(), expected, "the grammar on {text}: {checked:?}");
            assert_eq!(oracle.is_valid(document), expected, "the schema on {text}");
        }
    }
    for text in walks::<T>() {
        assert!(oracle.is_valid(&serde_json::from_str(&text).unwrap()), "{text}");
        assert_eq!(T::from_json(&text).err(), None, "{text}");
    }
}

/// Random documents of the derived grammar, along which the compiled schema has the same masks.
#[track_caller]
fn walks<T: NeedleTool>() -> Vec<String> {
    const END: u32 = 256;
    let bytes = (0..=255).map(|byte| Some(vec![byte]));
    let vocab = Vocab::new(bytes.chain([None]), &[END]).unwrap();
    let grammars = [T::grammar(), Compiler::new().compile(&T::schema_json()).unwrap()];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut documents = Vec::new();
    for policy in [Policy::new(), Policy::new().any_order(true)] {
        let constraints = grammars.each_ref().map(|it| it.bind_with(&vocab, policy).unwrap());
        for _ in 0..20 {
            let [mut derived, mut compiled] = constraints.each_ref().map(Constraint::matcher);
            let mut budgeted = derived.clone();
            budgeted.set_budget(budgeted.min_budget() + 100).unwrap();
            let mut text = Vec::new();
            loop {
                let allowed = [&derived, &compiled, &budgeted].map(|matcher| {
                    (0..=END).filter(|&token| matcher.allows(token)).collect::<Vec<_>>()
                });
                assert_eq!(allowed[0], allowed[1], "after {}", String::from_utf8_lossy(&text));
                let token = *rng.choice(&allowed[2]).unwrap();
                let Ok(byte) = u8::try_from(token) else { break };
                text.push(byte);
                for matcher in [&mut derived, &mut compiled, &mut budgeted] {
                    matcher.advance(token).unwrap();
                }
            }
            documents.push(String::from_utf8(text).unwrap());
        }
    }
    documents
}

/// [`agree`] on the values of one field.
macro_rules! field {
    ($(#[$attribute:meta])* $type:ty, takes $($valid:tt),+; refuses $($invalid:tt),*) => {{
        #[derive(Debug, PartialEq, NeedleTool)]
        struct Holder {
            $(#[$attribute])*
            it: $type,
        }
        agree::<Holder>(&[$(json!({ "it": $valid })),+], &[$(json!({ "it": $invalid })),*]);
    }};
}

/// An invoice,
/// shared as text.
#[derive(Debug, PartialEq, NeedleTool)]
struct Invoice {
    /// Who "sent" it.
    vendor: String,
    #[needle(range(min = 0))]
    total: f64,
    #[needle(format = "date", free)]
    due_date: Option<String>,
    /// How it stands.
    status: Option<billing::Status>,
    r#type: u8,
}

mod billing {
    #[derive(Debug, PartialEq, needle::NeedleTool)]
    #[serde(rename_all = "kebab-case")]
    pub enum Status {
        Paid,
        /// Later than agreed.
        #[serde(alias = "late")]
        PastDue,
    }
}

#[test]
fn a_struct_reads_into_its_fields() {
    let text = r#"{"vendor": "Acme", "total": 1200.00, "status": "past-due", "type": 3}"#;
    let status = Some(billing::Status::PastDue);
    let expected =
        Invoice { vendor: "Acme".into(), total: 1200.0, due_date: None, status, r#type: 3 };
    assert_eq!(Invoice::from_json(text).unwrap(), expected);
}

#[test]
fn a_schema_is_compact_and_carries_the_doc_comments() {
    let expected = concat!(
        r#"{"title":"Invoice","description":"An invoice,\nshared as text.","type":"object","#,
        r#""properties":{"vendor":{"description":"Who \"sent\" it.","type":"string"},"#,
        r#""total":{"type":"number","minimum":0},"#,
        r#""due_date":{"type":["string","null"],"format":"date","x-needle":{"free":true}},"#,
        r#""status":{"description":"How it stands.\npast-due: Later than agreed.","#,
        r#""type":["string","null"],"enum":["paid","past-due",null]},"#,
        r#""type":{"type":"integer","minimum":0,"maximum":255}},"#,
        r#""required":["vendor","total","type"]}"#,
    );
    assert_eq!(Invoice::schema_json(), expected);
}

#[test]
fn every_integer_type_has_its_true_range() {
    macro_rules! check {
        ($($type:ty)*) => {$(
            for end in [<$type>::MIN, <$type>::MAX] {
                let text = end.to_string();
                assert_eq!(<$type>::from_json(&text), Ok(end));
                assert_eq!(<$type>::grammar().validate(&text), Ok(()));
                assert!(<$type>::schema_json().contains(&format!("imum\":{text}")));
                // No end of a range ends in a 9.
                let (head, last) = text.split_at(text.len() - 1);
                let sign = if end == 0 { "-" } else { "" };
                let beyond = format!("{sign}{head}{}", last.parse::<u8>().unwrap() + 1);
                assert!(<$type>::from_json(&beyond).is_err(), "{beyond}");
                assert!(<$type>::grammar().validate(&beyond).is_err(), "{beyond}");
            }
        )*};
    }
    check!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
}

#[test]
fn rules_on_numbers_intersect_with_the_range_of_the_type() {
    field!(#[needle(range(min = -5, max = 300))] u8, takes 0, 255; refuses (-1), 256, 1.5, "1");
    field!(#[needle(range(exclusive_min = 0.5, exclusive_max = 3))] i8, takes 1, 2; refuses 0, 3);
    field!(#[needle(range(exclusive_min = 0, max = 1.))] f64, takes 1e-9, 1; refuses 0, 1.01);
    field!(#[needle(multiple_of = 0.25)] f32, takes 0, (-1.75); refuses 0.3, 1e39);
    field!(#[needle(multiple_of = 2.5, range(max = 0x10))] i64, takes 15, (-5); refuses 2, 20);
    field!(#[needle(one_of(1, -2, 0.5))] f64, takes 1, (-2.0), 0.5; refuses 2, 0);
    field!(#[needle(one_of = [7, 9])] Option<u8>, takes 7, null; refuses 8);
}

#[test]
fn rules_on_strings_hold_together() {
    field!(#[needle(length(min = 2, max = 3))] String, takes "🦀🦀🦀", "a\n"; refuses "🦀", "abcd");
    field!(#[needle(pattern = r"\d")] String, takes "a1b", "\"1"; refuses "ab", 1);
    field!(#[needle(pattern = "^[a-z]{2,40}$", length(max = 3))] String, takes "ab"; refuses "a", "abcd");
    field!(#[needle(format = "date")] String, takes "2024-02-29"; refuses "2026-02-29", "soon");
    field!(#[needle(format = "date", pattern = "^2026")] String, takes "2026-01-31"; refuses "2025-01-31", "2026");
    field!(#[needle(one_of("a", "\"é\""))] Option<String>, takes "a", "\"é\"", null; refuses "", "b");
}

#[test]
fn rules_on_collections_reach_their_items() {
    field!(#[needle(length(min = 1, max = 2))] Vec<()>, takes [null]; refuses [], [null, null, null]);
    field!(#[needle(unique)] Vec<Option<f64>>, takes [1, null, 2]; refuses [1, 1.0], [null, null]);
    field!(#[needle(unique)] Vec<billing::Status>, takes ["paid", "past-due"]; refuses ["paid", "paid"]);
    field!(
        #[needle(inner(length(equal = 1), inner(range(max = 3))))] Vec<Vec<u8>>,
        takes [[3], [0]]; refuses [[4]], [[]]
    );
    field!(
        #[needle(length(max = 1), inner(format = "ipv4"))] BTreeMap<String, String>,
        takes {}, { "a": "10.0.0.1" }; refuses { "a": "x" }, { "a": "1.1.1.1", "b": "1.1.1.1" }
    );
    field!(Json, takes null, [1, { "a": [] }], "x"; refuses);
}

#[test]
fn a_type_counts_for_what_it_is_and_not_for_how_it_is_spelled() {
    type Maybe = Box<Option<Box<u16>>>;
    type Option2 = bool;
    #[derive(Debug, PartialEq, NeedleTool)]
    struct Aliased {
        #[needle(range(min = 10))]
        maybe: Maybe,
        sure: Option2,
    }
    agree::<Aliased>(
        &[json!({ "sure": true }), json!({ "maybe": null, "sure": false })],
        &[json!({ "maybe": 10 }), json!({ "maybe": 9, "sure": true })],
    );
}

#[test]
fn constraints_written_for_schemars_are_honoured() {
    field!(#[schemars(range(min = 1), title = "Count")] u8, takes 1; refuses 0);
    field!(#[schemars(regex(pattern = "^a"), length(max = 2))] String, takes "ab"; refuses "b", "abc");
    field!(#[schemars(inner(email))] Vec<String>, takes ["a@b.org"]; refuses ["a"]);
    field!(#[schemars(url, pattern("^https"))] String, takes "https://b.org"; refuses "ftp://b.org", "https b");
}

#[derive(Debug, PartialEq, NeedleTool)]
struct Folder {
    files: Vec<File>,
    #[needle(length(max = 1))]
    mirrors: Option<Vec<Self>>,
}

#[derive(Debug, PartialEq, NeedleTool)]
struct File {
    size: u8,
    archive: Option<Box<Folder>>,
}

#[test]
fn types_may_contain_each_other() {
    let nested = |size: u32| {
        let inner = json!({ "files": [{ "size": size }], "mirrors": [{ "files": [] }] });
        json!({ "files": [{ "size": 0, "archive": inner }] })
    };
    agree::<Folder>(&[nested(255)], &[nested(256), json!({ "files": [], "mirrors": [{}] })]);
    agree::<Option<File>>(&[json!(null), json!({ "size": 1, "archive": nested(1) })], &[json!({})]);
    assert_eq!(schema::<Folder>()["$ref"], "#/$defs/Folder");
}

#[test]
fn two_types_of_one_name_keep_their_own_definitions() {
    #[derive(Debug, PartialEq, NeedleTool)]
    struct Größe<T, const N: usize> {
        #[needle(range(max = 9))]
        value: T,
        #[serde(default)]
        spare: T,
        next: Option<Box<Self>>,
    }
    #[derive(Debug, PartialEq, NeedleTool)]
    struct Both {
        whole: Größe<u8, 1>,
        real: Größe<f64, 1>,
    }
    let chain = |value: f64| json!({ "value": 1, "next": { "value": value } });
    agree::<Both>(
        &[json!({ "whole": chain(2.0), "real": chain(2.5) })],
        &[
            json!({ "whole": chain(2.5), "real": chain(2.5) }),
            json!({ "whole": chain(2.0), "real": chain(9.5) }),
        ],
    );
    assert_eq!(schema::<Both>()["$defs"].as_object().unwrap().len(), 2);
}

#[derive(Debug, PartialEq, NeedleTool, serde::Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Settings {
    user_name: String,
    #[serde(rename = "a \"b\"", default = "seven")]
    odd: u8,
    #[serde(default, alias = "labels")]
    tags: Vec<String>,
    #[serde(skip)]
    cache: std::cell::Cell<u8>,
    limits: Option<Limits>,
}

fn seven() -> u8 {
    7
}

#[derive(Debug, PartialEq, NeedleTool, serde::Deserialize)]
#[serde(default)]
struct Limits {
    low: u8,
    #[serde(alias = "top")]
    high: Option<u8>,
    #[serde(skip)]
    hidden: u8,
}

impl Default for Limits {
    fn default() -> Self {
        Self { low: 1, high: Some(2), hidden: 3 }
    }
}

#[test]
fn serde_attributes_mean_what_they_do_to_serde() {
    let valid = [
        json!({ "userName": "a" }),
        json!({ "userName": "a", "a \"b\"": 1, "tags": ["x"], "limits": {} }),
        json!({ "userName": "a", "limits": { "high": null, "hidden": 9, "other": [] } }),
    ];
    let invalid = [
        json!({ "user_name": "a" }),
        json!({ "userName": "a", "cache": 1 }),
        json!({ "userName": "a", "tags": null }),
        json!({ "userName": "a", "tags": [], "labels": [] }),
    ];
    agree::<Settings>(&valid, &invalid);
    let aliased = json!({ "userName": "a", "labels": ["x"], "limits": { "top": 5 } });
    for text in valid.iter().chain(&invalid).chain([&aliased]).map(Value::to_string) {
        assert_eq!(Settings::from_json(&text).ok(), serde_json::from_str(&text).ok(), "{text}");
    }
    assert_eq!(billing::Status::from_json("\"late\""), Ok(billing::Status::PastDue));
}

#[test]
fn an_alias_is_never_generated_as_an_undeclared_key() {
    assert!(Limits::grammar().validate(r#"{"top": "high"}"#).is_err());
}

#[test]
fn a_struct_may_have_no_fields_and_an_enum_one_variant() {
    #[derive(Debug, NeedleTool)]
    struct Empty {}
    #[derive(Debug, NeedleTool)]
    #[doc = concat!("The", " only one.")]
    enum Only {
        One,
    }
    agree::<Empty>(&[json!({}), json!({ "a": 1 })], &[json!([]), json!(null)]);
    agree::<Only>(&[json!("One")], &[json!("one"), json!(0)]);
    assert_eq!(schema::<Only>()["description"], "The only one.");
}

#[no_implicit_prelude]
mod hostile {
    extern crate needle as renamed;

    macro_rules! shadow {
        ($($name:ident)*) => {$(
            #[allow(dead_code, non_camel_case_types)]
            struct $name;
        )*};
    }
    shadow!(Option Some None Result Ok Err String Default Rules reader value key core needle str);

    #[derive(renamed::NeedleTool)]
    #[needle(crate = renamed)]
    pub struct Shadowed {
        #[needle(one_of("a"), length(max = 1))]
        pub r#match: ::std::string::String,
        #[serde(default)]
        pub read: u8,
        pub kind: Kind,
    }

    #[derive(renamed::NeedleTool)]
    #[needle(crate = "renamed")]
    pub enum Kind {
        Ok,
        None,
    }

    #[derive(renamed::NeedleTool)]
    #[needle(crate = renamed)]
    #[serde(tag = "type")]
    pub enum Nested<T> {
        Err {
            #[serde(flatten)]
            kind: T,
        },
        #[serde(untagged)]
        Some((Narrow, Marker)),
    }

    #[derive(renamed::NeedleTool)]
    #[needle(crate = renamed, range(min = 1))]
    #[serde(try_from = "u16")]
    pub struct Narrow(pub u8);

    impl ::std::convert::TryFrom<u16> for Narrow {
        type Error = ::std::num::TryFromIntError;

        fn try_from(wide: u16) -> ::std::result::Result<Self, Self::Error> {
            ::std::convert::TryFrom::try_from(wide).map(Self)
        }
    }

    #[derive(renamed::NeedleTool)]
    #[needle(crate = renamed)]
    pub struct Marker;
}

#[test]
fn generated_code_relies_on_no_name_in_scope() {
    let read = hostile::Shadowed::from_json(r#"{"match": "a", "kind": "None"}"#).unwrap();
    assert_eq!((read.r#match.as_str(), read.read), ("a", 0));
    assert!(matches!(read.kind, hostile::Kind::None));
    let nested = hostile::Nested::<hostile::Kind>::from_json;
    let flattened = nested(r#"{"type": "Err", "Ok": null}"#);
    assert!(matches!(flattened, Ok(hostile::Nested::Err { kind: hostile::Kind::Ok })));
    assert!(matches!(nested("[1, null]"), Ok(hostile::Nested::Some((hostile::Narrow(1), _)))));
}
