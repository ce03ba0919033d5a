//! The tables say of each string and number what evidence it needs.

use std::collections::BTreeMap;

use needle::internal::{Kind, Machine, TextKind, ValueId};
use needle::{Compiler, Grammar, NeedleTool};

/// For each scalar in declared order: `open`, `number`, or its kind of text.
fn marks(grammar: &Grammar) -> String {
    fn walk(machine: &Machine, value: ValueId, found: &mut Vec<String>) {
        for shape in machine.shapes_of(value) {
            let index = shape.index();
            let mark = |open, kind: String| if open == 1 { "open".into() } else { kind };
            match shape.kind() {
                Kind::Number => found.push(mark(machine.numbers[index].open, "number".into())),
                Kind::Text => {
                    let kind: TextKind = machine.texts[index].kind();
                    found.push(mark(machine.texts[index].open, format!("{kind:?}")));
                }
                Kind::Array => walk(machine, machine.arrays[index].rest, found),
                Kind::Object => {
                    let object = &machine.objects[index];
                    let mut members = object.members.of(&machine.members).to_vec();
                    members.sort_by_key(|member| member.position);
                    members.iter().for_each(|member| walk(machine, member.value, found));
                    let extras = object.extras.of(&machine.extras).iter();
                    extras
                        .filter(|it| it.asked_for == 1)
                        .for_each(|it| walk(machine, it.value, found));
                }
                Kind::Word | Kind::Document => {}
            }
        }
    }
    let ((machine, root), mut found) = (grammar.link(), Vec::new());
    walk(&machine, root, &mut found);
    found.join(" ")
}

fn of_schema(schema: &str) -> String {
    marks(&Compiler::new().compile(&schema.replace("FREE", r#""x-needle":{"free":true}"#)).unwrap())
}

#[test]
fn free_survives_references_conjunctions_and_unions() {
    let definitions = r##""$defs":{"P":{"type":"object","properties":{"s":{"type":"string"},"n":{"type":"number"}}},"F":{"type":"string",FREE}}"##;
    for (property, expected) in [
        (r##"{"$ref":"#/$defs/P"}"##, "Plain number"),
        (r##"{"$ref":"#/$defs/P",FREE}"##, "open open"),
        (r##"{"allOf":[{"$ref":"#/$defs/P"},{FREE}]}"##, "open open"),
        (r##"{"type":"array","items":{"$ref":"#/$defs/P"},FREE}"##, "open open"),
        (r##"{"anyOf":[{"$ref":"#/$defs/F"},{"type":"integer"},{"type":"null"}]}"##, "open number"),
        (r##"{"$ref":"#/$defs/F","maxLength":9}"##, "open"),
        (r#"{"anyOf":[{"type":"string"},{"type":"string",FREE}]}"#, "open"),
        (r#"{"type":"string","not":{"const":"",FREE}}"#, "Plain"),
        (r#"{"enum":["a",1,2]}"#, "open open"),
        (r#"{"anyOf":[{"const":0},{"type":"integer","minimum":5}]}"#, "open number"),
    ] {
        let schema = format!(
            r##"{{"type":"object",{definitions},"properties":{{"a":{property},"b":{{"$ref":"#/$defs/P"}}}}}}"##
        );
        assert_eq!(of_schema(&schema), format!("{expected} Plain number"), "{property}");
    }
}

#[test]
fn a_misspelled_mark_is_refused() {
    let error = Compiler::new().compile(r#"{"x-needle":{"fre":true}}"#).unwrap_err();
    assert!(error.to_string().contains("x-needle"), "{error}");
}

#[test]
fn a_format_or_a_pattern_gives_the_kind_of_text() {
    for (format, kind) in [
        ("date", "Date"),
        ("time", "Time"),
        ("date-time", "DateTime"),
        ("email", "Email"),
        ("uri", "Url"),
        ("uuid", "Uuid"),
        ("decimal", "Decimal"),
        ("hostname", "Plain"),
        ("uri-reference", "Plain"),
        ("ipv6", "Plain"),
        ("regex", "Plain"),
    ] {
        for is_asserted in [true, false] {
            let schema = format!(r#"{{"type":"string","format":"{format}"}}"#);
            let grammar = Compiler::new().assert_formats(is_asserted).compile(&schema).unwrap();
            assert_eq!(marks(&grammar), kind, "{format}");
        }
    }
    for (pattern, kind) in [
        (r"^\\d{4}-\\d\\d-\\d\\d$", "Date"),
        (r"^\\d\\d:\\d\\d$", "Time"),
        (r"^\\d+\\.\\d\\d$", "Decimal"),
        ("^[0-9-]+$", "Plain"),
        ("^[0-9.]+$", "Plain"),
        (r"^\\S+$", "Plain"),
    ] {
        assert_eq!(of_schema(&format!(r#"{{"type":"string","pattern":"{pattern}"}}"#)), kind);
    }
}

#[test]
#[expect(dead_code, reason = "only the types are used")]
fn a_derived_type_has_the_marks_of_its_schema() {
    #[derive(NeedleTool)]
    struct Line {
        name: String,
        price: f64,
    }
    #[derive(NeedleTool)]
    struct Note(#[needle(free)] String);
    #[derive(NeedleTool)]
    struct Day(#[needle(format = "date")] String);
    #[derive(NeedleTool)]
    struct Order {
        #[needle(free)]
        guess: Option<Line>,
        line: Line,
        #[needle(free)]
        lines: Vec<Line>,
        #[needle(inner(free))]
        tags: BTreeMap<String, u8>,
        #[needle(length(max = 9))]
        note: Note,
        #[needle(pattern = "^2")]
        day: Day,
        #[needle(one_of(1, 2))]
        size: u8,
        #[serde(flatten)]
        #[needle(free)]
        rest: Line,
    }
    let expected = "open open Plain number open open open open Date open open open";
    assert_eq!(marks(&Order::grammar()), expected);
    assert_eq!(of_schema(&Order::schema_json()), expected);
}

#[test]
#[cfg(all(feature = "jiff", feature = "ground"))]
fn a_calendar_type_has_its_kind() {
    type Types = BTreeMap<String, jiff::civil::Time>;
    assert_eq!([marks(&Types::grammar()), of_schema(&Types::schema_json())], ["Time"; 2]);
    assert_eq!(marks(&jiff::civil::Date::grammar()), "Date");
    assert_eq!(marks(&jiff::Timestamp::grammar()), "DateTime");
}
