//! Kinds of fault that constrained decoders are known for, each on a small schema.

use needle::{Compiler, Policy};
use serde_json::json;

use crate::support::walk::{Sampler, Walk, allowed};
use crate::support::{after, bind, takes, vocabs};

fn check(schema: &str, policy: Policy, taken: &[&str], refused: &[&str]) {
    let constraint = bind(schema, policy);
    for (texts, expected) in [(taken, true), (refused, false)] {
        for text in texts {
            // By the masks, as a model would write it.
            let mut matcher = constraint.matcher();
            let mut tokens = text.bytes().map(u32::from).chain([vocabs::END]);
            let is_taken =
                tokens.all(|it| allowed(&matcher).contains(&it) && matcher.advance(it).is_ok());
            assert_eq!((is_taken, takes(&constraint, text)), (expected, expected), "{text}");
        }
    }
}

/// One test for each name: a schema, the texts that it takes, and those that it refuses.
macro_rules! cases {
    ($($name:ident $(with $option:ident)?: $schema:tt takes $($taken:literal)+ refuses $($refused:literal)+;)*) => {
        $(#[test]
        fn $name() {
            let policy = Policy::new()$(.$option(true))?;
            check(&json!($schema).to_string(), policy, &[$($taken),+], &[$($refused),+]);
        })*
    };
}

cases! {
    unique_items_may_have_to_contain_one: {"type": "array", "uniqueItems": true, "maxItems": 2, "items": {"enum": ["a", "b", "c"]}, "contains": {"const": "a"}}
        takes r#"["a"]"# r#"["c","a"]"# refuses "[]" r#"["a","a"]"# r#"["b","c"]"#;
    a_least_length_is_counted_beside_a_format: {"type": "string", "format": "uri", "minLength": 8, "maxLength": 9}
        takes r#""a:123456""# r#""a://b/%41""# refuses r#""a:12345""# r#""a:12345678""# r#""12345678""#;
    unique_items_may_be_a_finite_set_of_containers with any_order: {"type": "array", "uniqueItems": true, "items": {"enum": [{"a": 1, "b": 2}, {"b": 2, "a": 1}, [1], [1.0], "x"]}}
        takes r#"[{"b":2,"a":1},[1],"x"]"# "[]" refuses r#"[{"a":1,"b":2},{"b":2,"a":1}]"# "[[1],[1.0]]" r#"["x","x"]"#;
    unique_tuples_run_out: {"type": "array", "uniqueItems": true, "minItems": 3, "items": {"type": "array", "items": {"type": "boolean"}, "minItems": 2, "maxItems": 2}}
        takes "[[true,true],[true,false],[false,true],[false,false]]" refuses "[[true,true],[true,false]]" "[[true,true],[true,false],[true,true]]";
    a_negated_key_length_can_require_the_empty_key with extra_keys: {"type": "object", "not": {"propertyNames": {"minLength": 1}}}
        takes r#"{"c":1,"":1}"# r#"{"":1}"# refuses r#"{"c":1}"# "{}";
    the_ranges_of_a_union_may_overlap_and_come_in_any_order: {"anyOf": [{"minimum": 7, "maximum": 9}, {"const": -2.5}, {"minimum": 1, "maximum": 8}, {"minimum": -40, "maximum": -30}]}
        takes "9" "1" "7.5" "-2.50" "-35" refuses "0" "9.1" "-2" "-29" "-41";
    blanks_cannot_run_on: {"items": {"type": "string"}}
        takes r#"["x" ]"# refuses r#"["x"  ]"# "[\"x\"\n]" r#"["x"] "#;
    a_document_that_is_cut_short_is_not_complete: {"items": {"type": "string"}}
        takes r#"["hal"]"# refuses r#"["hal"# r#"["hal""# r#"["hal","# "";
    only_json_escapes_follow_a_backslash: {"type": "string"}
        takes r#""\"\\\/\b\f\n\r\t""# refuses r#""\a""# r#""\'""# r#""\U0041""# r#""\u12""# r#""\u12G4""#;
    control_characters_are_always_escaped: {"items": {"pattern": "^[^]*$", "maxLength": 9}}
        takes r#"["\t\u0000\u001F"]"# "[\"\u{7f}\"]" refuses "[\"\t\"]" "[\"\0\"]" "[\"\r\"]";
    printable_characters_may_be_escaped: {"type": "string"}
        takes r#""\u00fc\u00FC\u0041""# refuses r#""\u00f""#;
    a_length_counts_characters_and_not_bytes: {"maxLength": 2}
        takes r#""語🦀""# r#""\n\u00e9""# refuses r#""語語a""#;
    a_surrogate_pair_is_one_character_and_half_is_none: {"minLength": 2, "maxLength": 2}
        takes r#""\uD83D\uDE80x""# refuses r#""\ud83d\ude80""# r#""\ud83dx""# r#""x\ude80""# r#""\ude80\ud83d""#;
    keys_are_escaped_as_json_needs: {"properties": {"w\"(\\)\n": {"const": 1}}, "required": ["w\"(\\)\n"]}
        takes r#"{"w\"(\\)\n":1}"# refuses r#"{"w"(\)\n":1}"# "{\"w\\\"(\\\\)\n\":1}";
    lengths_hold_beside_a_pattern: {"pattern": "^x[0-9]*$", "minLength": 3, "maxLength": 5}
        takes r#""x12""# r#""x1234""# refuses r#""x1""# r#""x12345""# r#""y12""#;
    shorthand_classes_work: {"pattern": "^\\w+\\s\\d$"}
        takes r#""a_Z 4""# r#""k\n4""# refuses r#""é 4""# r#""k x""# r#""k4""#;
    escaped_punctuation_in_a_pattern_is_literal: {"pattern": "^\\/api\\.v1$"}
        takes r#""/api.v1""# refuses r#""/api-v1""# r#""\\/api.v1""#;
    a_pattern_without_anchors_is_a_search: {"pattern": "[0-9]"}
        takes r#""7""# r#""gate\n7 left""# refuses r#""""# r#""gate""#;
    a_wildcard_matches_the_decoded_character: {"pattern": "^a.z$"}
        takes r#""a\"z""# r#""a\\z""# refuses r#""a"z""# r#""a\z""# r#""a\nz""#;
    a_negated_class_holds_beyond_ascii: {"pattern": "^[^а-я]+$"}
        takes r#""αé""# refuses r#""aд""# r#""\u0434""#;
    exclusive_bounds_are_exclusive: {"exclusiveMinimum": -2, "exclusiveMaximum": 3}
        takes "-1.999" "2.9999" "-0" "2.5e-1" refuses "-2" "-2.0" "3" "3.0" "3.01" "30";
    a_number_has_no_leading_zero_or_plus: {"type": "number"}
        takes "0.07" "-0.0" "7e07" refuses "07" "-07" "00.1" "+7" ".7";
    a_point_and_an_exponent_need_their_digits: {"items": {"type": "number"}}
        takes "[6.0E+2]" refuses "[6.E2]" "[6.]" "[6e+]" "[6.1.2]" "[Infinity]" "[-]";
    a_number_has_no_separators_of_thousands: {"additionalProperties": {"type": "number"}}
        takes r#"{"n":12500.5}"# refuses r#"{"n":12,500.5}"# r#"{"n":12.500,5}"# r#"{"n":12 500}"#;
    bounds_may_be_past_32_bits: {"type": "integer", "minimum": -5000000000_i64, "maximum": 8000000001_i64}
        takes "-5000000000" "8000000001" refuses "-5000000001" "8000000002" "80000000010";
    an_enum_value_may_start_another: {"items": {"enum": ["in", "inch", 2, 25, 250]}}
        takes r#"["inch","in",250,25,2]"# refuses r#"["inc"]"# "[20]" "[2500]";
    enum_values_may_differ_inside_a_character: {"enum": ["ä1", "ö2", "水", "🌊"]}
        takes r#""ä1""# r#""ö2""# r#""🌊""# refuses r#""ä2""# "\"\u{fffd}\"" r#""水水""#;
    enum_values_may_differ_in_punctuation_or_case_alone: {"enum": ["<", "<<", "max", "Max", "_max"]}
        takes r#""<""# r#""<<""# r#""Max""# r#""_max""# refuses r#""MAX""# r#""<<<""#;
    commas_stand_only_between_members: {"properties": {"x": {}, "y": {}, "z": {}}}
        takes "{}" r#"{"y":0}"# r#"{"x":0,"z":0}"# refuses "{,}" r#"{,"y":0}"# r#"{"x":0,}"# r#"{"x":0,,"z":0}"#;
    an_earlier_key_may_follow_a_later_one with any_order: {"properties": {"x": {}, "y": {}, "z": {}}, "required": ["x"]}
        takes r#"{"z":0,"y":0,"x":0}"# refuses r#"{"z":0,"y":0}"#;
    declared_keys_keep_their_types_among_others with any_order:
        {"properties": {"top": {"type": "null"}, "end": {}}, "additionalProperties": true}
        takes r#"{"end":1,"top":null,"tops":1}"# refuses r#"{"end":1,"top":1}"#;
    no_key_comes_twice_or_in_disguise: {"properties": {"id": {"type": "null"}}, "additionalProperties": {"type": "integer"}}
        takes r#"{"id":null,"i":1,"idd":2}"#
        refuses r#"{"id":1}"# r#"{"i\u0064":1}"# r#"{"id":null,"id":1}"# r#"{"é":1,"\u00E9":2}"#;
    a_pattern_also_binds_a_declared_key:
        {"properties": {"x1": {"maximum": 20}}, "patternProperties": {"^x": {"minimum": 10}}, "additionalProperties": false}
        takes r#"{"x1":15,"x2":99}"# refuses r#"{"x1":9}"# r#"{"x1":21}"# r#"{"x2":9}"# r#"{"y":15}"#;
    a_schema_may_refer_to_its_root: {"type": "object", "properties": {"up": {"$ref": "#"}}}
        takes r#"{"up":{"up":{"up":{}}}}"# refuses r#"{"up":{"up":1}}"#;
    a_constraint_survives_two_references:
        {"items": {"$ref": "#/$defs/p"}, "$defs": {"p": {"items": {"$ref": "#/$defs/q"}}, "q": {"enum": ["on"]}}}
        takes r#"[["on"]]"# refuses r#"[["off"]]"# "[[{}]]";
    keywords_beside_a_combinator_hold: {"type": "array", "items": {"const": 1}, "anyOf": [{"maxItems": 0}, {"minItems": 2}]}
        takes "[]" "[1,1]" refuses "[1]" "[1,2]" "1";
    one_of_refuses_what_two_branches_take: {"type": "integer", "oneOf": [{"multipleOf": 2}, {"multipleOf": 3}]}
        takes "4" "9" refuses "6" "5" "0";
    a_branch_may_allow_nothing: {"anyOf": [{"anyOf": [false, {"not": true}, {"const": 1}]}, {"const": 2}]}
        takes "1" "2" refuses "3" "null";
    unique_items_run_out: {"items": {"enum": ["n", "s"]}, "uniqueItems": true}
        takes r#"["s","n"]"# refuses r#"["s","s"]"# r#"["s","n","s"]"#;
    a_date_time_is_a_real_moment: {"format": "date-time"}
        takes r#""2000-02-29T23:59:59.25-08:00""# r#""2016-12-31T23:59:60Z""#
        refuses r#""2100-02-29T10:00:00Z""# r#""2020-01-01T10:20:60Z""# r#""2020-01-01T24:00:00Z""# r#""2020-01-01T10:00:00""#;
    only_a_space_is_a_space: {"enum": ["A B"]}
        takes r#""A B""# refuses r#""A▁B""# r#""A<0x20>B""# r#"" A B""#;
    an_integer_format_implies_its_range: {"prefixItems": [{"type": "integer", "format": "uint8"}, {"type": "integer", "format": "int32"}]}
        takes "[255,-2147483648]" refuses "[256]" "[-1]" "[0,2147483648]";
    null_is_allowed_only_where_it_is_stated: {"prefixItems": [{"type": ["integer", "null"]}, {"enum": ["a", null]}, {"type": "integer"}]}
        takes "[null,null,1]" refuses "[1,null,null]";
    variants_may_share_their_first_keys: {"oneOf": [
            {"type": "object", "properties": {"n": {}, "car": {}}, "required": ["n", "car"], "additionalProperties": false},
            {"type": "object", "properties": {"n": {}, "cart": {}}, "required": ["n", "cart"], "additionalProperties": false},
            {"type": "object", "properties": {"n": {}}, "required": ["n"], "additionalProperties": false}]}
        takes r#"{"n":1}"# r#"{"n":1,"car":1}"# r#"{"n":1,"cart":1}"# refuses r#"{"n":1,"car":1,"cart":1}"# "{}";
    a_tag_chooses_the_other_keys: {"oneOf": [
            {"type": "object", "properties": {"t": {"const": "dot"}}, "required": ["t"], "additionalProperties": false},
            {"type": "object", "properties": {"t": {"const": "disc"}, "r": {}}, "required": ["t", "r"]}]}
        takes r#"{"t":"dot"}"# r#"{"t":"disc","r":2}"# refuses r#"{"t":"disc"}"# r#"{"t":"dot","r":2}"#;
    a_tuple_has_its_items_in_place: {"prefixItems": [{"type": "boolean"}, {"type": "null"}], "items": false, "minItems": 2}
        takes "[true,null]" refuses "[true]" "[null,true]" "[true,null,null]";
    a_union_of_a_list_and_a_map_takes_both: {"oneOf": [
            {"type": "array", "items": {"type": "integer"}}, {"type": "object", "additionalProperties": {"type": "integer"}}]}
        takes "[1]" "{}" r#"{"k":1}"# refuses r#"{"k":[1]}"# "[{}]";
}

#[test]
fn digits_cannot_run_on() {
    let constraint = bind(r#"{"type": "number"}"#, Policy::new());
    for start in ["1", "0.", "1.5", "1e", "-1e-"] {
        assert!(after(&constraint, start.to_owned() + &"0".repeat(40)).is_none(), "{start}");
    }
}

#[test]
fn a_budget_that_ends_inside_a_string_closes_it_after_a_whole_character() {
    let vocab = vocabs::with_bytes(&["語語語".as_bytes(), &"語語語語".as_bytes()[..10]]);
    let grammar = Compiler::new().compile(r#"{"type": "string"}"#).unwrap();
    for slack in 0..12 {
        let (walk, rng) =
            (Walk::new(&grammar.bind(&vocab).unwrap()), &mut fastrand::Rng::with_seed(0));
        let document = walk.finish(rng, Sampler::Longest, (0, slack), |_| {});
        serde_json::from_slice::<String>(&document).unwrap();
    }
}

#[test]
fn a_string_is_valid_utf_8() {
    let constraint = bind(r#"{"type": "string"}"#, Policy::new());
    let edges = [0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0];
    for (first, second) in (0x80..=0xff).flat_map(|first| edges.map(|second| (first, second))) {
        for rest in [&[][..], &[0x80], &[0xbf, 0x80], &[0x80, 0xc0]] {
            let text = [&[b'"', first, second], rest, b"\""].concat();
            assert_eq!(takes(&constraint, &text), str::from_utf8(&text).is_ok(), "{text:x?}");
        }
    }
}

#[test]
fn a_token_may_cross_fields_and_levels_but_bring_no_stray_byte() {
    let tokens: [&[u8]; 6] = [b"\"},{\"", b"\"}]", b"\",\"", b"\"}]}", b" \"", b"\"},{\"x"];
    let schema = r#"{"items": {"properties": {"k": {"enum": ["v"]}}, "required": ["k"]}}"#;
    let constraint = Compiler::new().compile(schema).unwrap().bind(&vocabs::with_bytes(&tokens));
    let mask = allowed(&after(&constraint.unwrap(), r#"[{"k":"v"#).unwrap());
    assert_eq!(mask, [u32::from(b'"'), 257, 258]);
}
