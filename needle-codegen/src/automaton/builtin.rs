//! The source of the machines that needle-runtime ships for addresses, dates and the like, since it
//! cannot compile a pattern itself. `NEEDLE_OVERWRITE=1` makes the test write them anew.
//!
//! Each type's parser takes every string of its language, and no two strings of a `distinct`
//! language are one value.

use std::sync::Arc;

use crate::form::{Form, Shape, ShapeId, StringShape, Text, Value, ValueId};
use crate::language::Language;
use crate::language::formats::{date, ipv4, ipv6};

fn patterns() -> Vec<(&'static str, String)> {
    let minute = r"([01]\d|2[0-3]):[0-5]\d";
    let clock = format!(r"{minute}:[0-5]\d(\.\d{{1,9}})?");
    let distinct_clock = format!(r"{minute}:[0-5]\d(\.\d{{0,8}}[1-9])?");
    // jiff's last instant is a day or two before the year ends.
    let day = format!("(?!9999-12-(29|3)){}", date());
    let uuid = |hex: &str| format!("{hex}{{8}}(-{hex}{{4}}){{3}}-{hex}{{12}}");
    let decimal = r"(?=-?(\d\.?){1,28}$)-?(0|[1-9]\d*)";
    // Windows has a second separator, and ignores the case of a drive's letter.
    let file = r"(?!\.(/|$))[^/\\:]+";
    vec![
        ("ipv4", ipv4()),
        ("ipv6", ipv6()),
        ("distinct_ipv6", distinct_ipv6()),
        ("distinct_path", format!("/?({file}(/{file})*)?")),
        ("uuid", uuid("[0-9A-Fa-f]")),
        ("distinct_uuid", uuid("[0-9a-f]")),
        ("url", url()),
        ("distinct_url", distinct_url()),
        ("decimal", format!(r"{decimal}(\.\d+)?")),
        ("distinct_decimal", format!(r"(?!-0$){decimal}(\.\d*[1-9])?")),
        ("date", date()),
        ("local", format!("{}T{clock}", date())),
        ("distinct_local", format!("{}T{distinct_clock}", date())),
        ("instant", format!("{day}T{clock}(Z|[+-]{minute})")),
        ("distinct_instant", format!("{day}T{distinct_clock}Z")),
        ("clock", clock),
        ("distinct_clock", distinct_clock),
    ]
}

/// As RFC 5952 writes them: the first of the longest runs of two or more zeros is left out.
fn distinct_ipv6() -> String {
    let form = |zeros: u8| {
        let is_zero = |group: &usize| zeros >> group & 1 == 1;
        let join = |groups: std::ops::Range<usize>| {
            let groups = groups.map(|it| if is_zero(&it) { "0" } else { "[1-9a-f][0-9a-f]{0,3}" });
            groups.collect::<Vec<_>>().join(":")
        };
        let runs = (0..8).rev().map(|start| start..start + (start..8).take_while(is_zero).count());
        match runs.max_by_key(ExactSizeIterator::len).filter(|run| run.len() > 1) {
            Some(run) => format!("{}::{}", join(0..run.start), join(run.end..8)),
            None => join(0..8),
        }
    };
    let forms: Vec<_> = (0..=255).map(form).collect();
    format!("::ffff:{}|(?!::ffff:[^:]+:[^:]+$)({})", ipv4(), forms.join("|"))
}

/// A name whose last label cannot be taken for a number, with no Punycode, whose validity is not
/// regular.
fn host(letter: &str) -> String {
    let rest = format!(r"(-?[{letter}\d])*");
    format!(r"({}|([{letter}\d]{rest}\.)*[{letter}]{rest})", ipv4())
}

fn url() -> String {
    let port = r"(\d{1,4}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5])";
    let unit = |more: &str| format!(r"([\w.~!$&'()*+,;=:@{more}-]|%[0-9A-Fa-f]{{2}})");
    let (segment, path, query) = (unit(""), unit("/"), unit("/?"));
    let scheme = "[a-z][a-z0-9+.-]*";
    let start = format!(
        r"(?!file:){scheme}://{}(:{port})?(/{path}*)?|file:///{path}*|(data|mailto|tel|urn):{segment}{path}*",
        host("A-Za-z")
    );
    format!(r"({start})(\?{query}*)?(#{query}*)?")
}

/// URLs that parsing leaves as they are.
fn distinct_url() -> String {
    let (segment, query) = (r"[\w~-][\w.~-]*", r"[\w.~=&+/-]*");
    format!(r"https?://{}/({segment}/)*({segment})?(\?{query})?(#{query})?", host("a-z"))
}

#[test]
fn the_machines_that_the_runtime_ships_are_those_of_their_patterns() {
    for (name, pattern) in patterns() {
        let language = Language::from_pattern(&format!("^({pattern})$"));
        let text = Text::Matching(Arc::new(language.unwrap_or_else(|why| panic!("{name}: {why}"))));
        let form = Form {
            values: vec![Value { shapes: vec![ShapeId(0)], ..Value::default() }],
            shapes: vec![Shape::String(StringShape { text, ..StringShape::default() })],
            root: ValueId(0),
        };
        let bytes = super::build(&form).unwrap().to_bytes();
        let path = format!(
            "{}/../needle-runtime/src/tool/machines/{name}.bin",
            env!("CARGO_MANIFEST_DIR")
        );
        if std::env::var_os("NEEDLE_OVERWRITE").is_some() {
            std::fs::write(&path, &bytes).unwrap();
        }
        assert!(std::fs::read(path).unwrap() == bytes, "{name} is stale: set NEEDLE_OVERWRITE=1");
    }
}
