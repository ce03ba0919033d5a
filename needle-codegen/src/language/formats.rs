//! JSON Schema's string formats, each written as a pattern from the grammar in its RFC.
//!
//! Every string of a format's language, within [`format_max_length`], is valid. Where all valid
//! strings would take too many states or are not regular, the language is a subset.

use std::sync::{Arc, OnceLock};

use super::Language;

pub(super) struct Format {
    pub name: &'static str,
    exact: bool,
    max_length: Option<u32>,
    /// Must match the whole string.
    pattern: fn() -> String,
}

const fn exact(name: &'static str, pattern: fn() -> String) -> Format {
    Format { name, exact: true, max_length: None, pattern }
}

const fn subset(name: &'static str, max_length: Option<u32>, pattern: fn() -> String) -> Format {
    Format { name, exact: false, max_length, pattern }
}

pub(super) const FORMATS: [Format; 19] = [
    exact("date", date),
    subset("time", None, time),
    subset("date-time", None, || format!("{}[Tt]{}", date(), time())),
    exact("duration", duration),
    subset("email", Some(254), email),
    subset("idn-email", Some(254), email),
    subset("hostname", Some(253), hostname),
    subset("idn-hostname", Some(253), hostname),
    exact("ipv4", ipv4),
    exact("ipv6", ipv6),
    exact("uri", || identifier("", "", false)),
    exact("uri-reference", || identifier("", "", true)),
    exact("iri", || identifier(&international(), PRIVATE, false)),
    exact("iri-reference", || identifier(&international(), PRIVATE, true)),
    subset("uri-template", None, uri_template),
    exact("uuid", || format!("{HEX}{{8}}(-{HEX}{{4}}){{3}}-{HEX}{{12}}")),
    exact("json-pointer", || POINTER.into()),
    exact("relative-json-pointer", || format!(r"(0|[1-9]\d*)(#|{POINTER})")),
    subset("regex", None, regex),
];

impl Language {
    /// The strings of the format `name`, apart from its [`format_max_length`].
    /// `None` if the name is unknown.
    pub fn from_format(name: &str) -> Option<Arc<Self>> {
        static BUILT: [OnceLock<Arc<Language>>; FORMATS.len()] =
            [const { OnceLock::new() }; FORMATS.len()];
        let index = FORMATS.iter().position(|format| format.name == name)?;
        let language = BUILT[index].get_or_init(|| {
            let pattern = format!("^({})$", (FORMATS[index].pattern)());
            Arc::new(Self::from_pattern(&pattern).expect("every format's pattern is tested"))
        });
        Some(Arc::clone(language))
    }
}

/// The formats that are known.
#[cfg(feature = "derive")]
pub fn format_names() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(|format| format.name)
}

/// The limit on a format's total length, which its language does not enforce.
pub fn format_max_length(name: &str) -> Option<u32> {
    FORMATS.iter().find(|format| format.name == name)?.max_length
}

/// Whether the format's language has all of its valid strings, so that it may be complemented.
pub fn format_is_exact(name: &str) -> bool {
    FORMATS.iter().any(|format| format.name == name && format.exact)
}

const HEX: &str = "[0-9A-Fa-f]";
const PERCENT: &str = "%[0-9A-Fa-f]{2}";
const POINTER: &str = "(/([^~]|~[01])*)?";
/// The private-use characters of RFC 3987, as class members.
const PRIVATE: &str = r"\uE000-\uF8FF\u{F0000}-\u{FFFFD}\u{100000}-\u{10FFFD}";

pub(crate) fn date() -> String {
    let day = r"(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31";
    let by_four = "0[48]|[2468][048]|[13579][26]";
    format!(r"(\d{{4}}-({day})|(\d\d({by_four})|(00|{by_four})00)-02-29)")
}

fn time() -> String {
    let clock = r"([01]\d|2[0-3]):[0-5]\d";
    let fraction = r"(\.\d{1,9})?";
    format!(r"({clock}:[0-5]\d{fraction}([Zz]|[+-]{clock})|23:59:60{fraction}([Zz]|[+-]00:00))")
}

fn duration() -> String {
    let date = r"\d+Y(\d+M(\d+D)?)?|\d+M(\d+D)?|\d+D";
    let time = r"T(\d+H(\d+M(\d+S)?)?|\d+M(\d+S)?|\d+S)";
    format!(r"P(({date})({time})?|{time}|\d+W)")
}

fn hostname() -> String {
    // Hyphens in third and fourth place announce Punycode, whose validity is not regular.
    let label = "(?![^.]{2}--)[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?";
    format!(r"{label}(\.{label})*")
}

fn email() -> String {
    let atom = r"[\w!#$%&'*+/=?^`{|}~-]+";
    format!(r"(?=[^@]{{1,64}}@){atom}(\.{atom})*@({}|\[{}\])", hostname(), ipv4())
}

pub(crate) fn ipv4() -> String {
    let byte = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)";
    format!(r"{byte}(\.{byte}){{3}}")
}

pub(crate) fn ipv6() -> String {
    let (group, ipv4) = (format!("{HEX}{{1,4}}"), ipv4());
    let mut forms = vec![format!("({group}:){{6}}({group}:{group}|{ipv4})")];
    // `::` stands for at least one of the eight groups, and an IPv4 address for two.
    for before in 0..=7 {
        let head = vec![group.as_str(); before].join(":");
        let mut tails = vec![String::new()];
        for (end, groups) in [(&group, 1), (&ipv4, 2)] {
            let spare = (7 - before).checked_sub(groups);
            tails.extend(spare.map(|spare| format!("({group}:){{0,{spare}}}{end}")));
        }
        forms.push(format!("{head}::({})", tails.join("|")));
    }
    format!("({})", forms.join("|"))
}

/// The characters beyond ASCII that RFC 3987 allows anywhere, as class members.
fn international() -> String {
    let planes = (1..=13).map(|plane| format!(r"\u{{{plane:X}0000}}-\u{{{plane:X}FFFD}}"));
    let rest = r"\xA0-\uD7FF\uF900-\uFDCF\uFDF0-\uFFEF\u{E1000}-\u{EFFFD}";
    planes.collect::<String>() + rest
}

/// A URI that may also hold the class members `anywhere`, and `in_query` in its query.
fn identifier(anywhere: &str, in_query: &str, may_be_relative: bool) -> String {
    let plain = r"\w.~!$&'()*+,;=\-";
    let unit = |more: &str| format!("([{plain}{anywhere}{more}]|{PERCENT})");
    let (user, name, segment, path) = (unit(":"), unit(""), unit(":@"), unit(":@/"));
    let literal = format!(r"\[({}|[Vv]{HEX}+\.[{plain}:]+)\]", ipv6());
    let authority = format!(r"//({user}*@)?({literal}|{name}*)(:\d*)?(/{path}*)?");
    let scheme = "[A-Za-z][A-Za-z0-9+.-]*:";
    let rooted = format!("({authority}|/({segment}{path}*)?|)");
    let rootless = format!("{scheme}{segment}{path}*");
    let start = if may_be_relative {
        format!("({scheme})?{rooted}|{rootless}|{}+(/{path}*)?", unit("@"))
    } else {
        format!("{scheme}{rooted}|{rootless}")
    };
    format!(r"({start})(\?{}*)?(#{}*)?", unit(&format!(":@/?{in_query}")), unit(":@/?"))
}

fn uri_template() -> String {
    let literal = format!(r"[!#$&-;=?-\[\]_a-z~{}{PRIVATE}]|{PERCENT}", international());
    let word = format!(r"(\w|{PERCENT})+");
    let variable = format!(r"{word}(\.{word})*(:[1-9]\d{{0,3}}|\*)?");
    format!(r"({literal}|\{{[+#./;?&=,!@|]?{variable}(,{variable})*\}})*")
}

/// Expressions with groups two deep, whose ranges and counts are sure to be in order.
fn regex() -> String {
    let escape = r"\\[dDwWsSnrt^$\\.*+?()[\]{}|/]";
    let member = format!(r"[^\\[\]^&~\x00-\x1F-]|{escape}|\\-|a-[fz]|A-[FZ]|[01]-9");
    let class = format!(r"\[\^?({member})+-?\]");
    let quantifier = r"(([*+?]|\{(\d\d?,?|[01],[1-9]\d?)\})\??)?";
    let single = format!(r"[^^$\\.*+?()[\]{{}}|\x00-\x1F]|\.|{escape}|{class}");
    let terms = |atom: &str| format!(r"([|^$]|({atom}){quantifier})*");
    (0..2).fold(terms(&single), |inner, _| terms(&format!(r"{single}|\((\?:)?{inner}\)")))
}
