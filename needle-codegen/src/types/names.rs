//! Legal and distinct Rust names, in ASCII, for any text.

use std::collections::{HashMap, HashSet};

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

/// A title can be a whole sentence.
const MAX_NAME_BYTES: usize = 80;

/// What generated code names without a path, and what would hide the prelude from its user.
const RESERVED_TYPES: &str = "BTreeMap Box Json NeedleTool Option String Vec Result Some None Ok \
    Err Clone Copy Debug Default Drop Eq From Hash Into Iterator Ord PartialEq PartialOrd Send \
    Sized Sync ToString";

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return static struct trait true try type typeof unsafe unsized use virtual where while \
    yield";

#[derive(Clone, Copy)]
pub(crate) enum Case {
    /// Types and variants.
    Camel,
    /// Fields and modules.
    Snake,
    /// Statics.
    Shouty,
}

/// The names that have been given out in one namespace.
pub(crate) struct Scope {
    case: Case,
    /// Each name, and the number that the next one to want it tries first.
    taken: HashMap<String, usize>,
}

impl Scope {
    pub fn new(case: Case) -> Self {
        Self { case, taken: HashMap::new() }
    }

    /// For the types of one build.
    pub fn of_types() -> Self {
        let taken = RESERVED_TYPES.split(' ').map(|name| (name.to_owned(), 2)).collect();
        Self { case: Case::Camel, taken }
    }

    /// A name after `text`.
    pub fn name(&mut self, text: &str) -> String {
        self.claim(self.case.of(text, false))
    }

    /// A name after each text. Where only symbols tell two apart, those are spelled out.
    pub fn names<'t>(&mut self, texts: impl IntoIterator<Item = &'t str>) -> Vec<String> {
        let plain: Vec<_> = texts.into_iter().map(|it| (it, self.case.of(it, false))).collect();
        let mut seen = HashSet::new();
        let shared: HashSet<_> =
            plain.iter().map(|(_, name)| name).filter(|&name| !seen.insert(name)).collect();
        let names = plain.iter().map(|(text, name)| {
            self.claim(if shared.contains(name) { self.case.of(text, true) } else { name.clone() })
        });
        names.collect()
    }

    /// `stem` is in this scope's case already.
    pub fn claim(&mut self, mut stem: String) -> String {
        stem.truncate(MAX_NAME_BYTES);
        let separator = match self.case {
            Case::Camel if !stem.ends_with(|c: char| c.is_ascii_digit()) => "",
            _ => "_",
        };
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(stem.clone()).or_default();
            name = format!("{}{separator}{number}", stem.trim_end_matches('_'));
            *number += 1;
        }
        self.taken.insert(name.clone(), 2);
        match name.as_str() {
            "Self" | "self" | "super" | "crate" => name + "_",
            _ if KEYWORDS.split(' ').any(|keyword| keyword == name) => format!("r#{name}"),
            _ => name,
        }
    }
}

impl Case {
    fn of(self, text: &str, spell_symbols: bool) -> String {
        let mut words = words(text, spell_symbols);
        if words.trim_start().starts_with(|c: char| c.is_ascii_digit()) {
            words = format!("n{}", words.trim_start());
        }
        match self {
            Self::Camel => words.to_upper_camel_case(),
            Self::Snake => words.to_snake_case(),
            Self::Shouty => words.to_shouty_snake_case(),
        }
    }
}

/// `text` as the later part of a type's name.
pub(super) fn part(text: &str) -> String {
    words(text, false).to_upper_camel_case()
}

/// The end of a name that is a path or a URL, such as `io.k8s.api.Pod`. Any other name as it is.
pub(super) fn unqualified(name: &str) -> &str {
    let name = name.strip_suffix(".json").unwrap_or(name);
    let last = name
        .rsplit(['/', '.', '#'])
        .next()
        .filter(|last| !name.contains(' ') && last.starts_with(char::is_alphabetic));
    last.unwrap_or(name)
}

/// Letters, digits and spaces, and not only spaces.
fn words(text: &str, spell_symbols: bool) -> String {
    let ascii = deunicode::deunicode_with_tofu(text, " ");
    let spell_symbols = spell_symbols || !ascii.contains(|c: char| c.is_ascii_alphanumeric());
    let mut words = String::new();
    for (at, c) in ascii.char_indices() {
        let before_digit = ascii[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        let after_digit = ascii[..at].ends_with(|c: char| c.is_ascii_digit());
        let is_numeric = before_digit && (c == '-' && at == 0 || c == '.' && after_digit);
        let joins_words = c == '_' && at > 0;
        if c.is_ascii_alphanumeric() {
            words.push(c);
        } else if is_numeric || spell_symbols && !joins_words {
            words.extend([" ", symbol(c), " "]);
        } else {
            words.push(' ');
        }
    }
    if words.trim().is_empty() { "empty".into() } else { words }
}

fn symbol(c: char) -> &'static str {
    const NAMES: &str = "!bang \"quote #hash $dollar %percent &and 'apostrophe (open )close *star \
        +plus ,comma -minus .dot /slash :colon ;semicolon <less =equal >greater ?question @at \
        [open \\backslash ]close ^caret _underscore `backtick {open |bar }close ~tilde";
    NAMES.split(' ').find_map(|name| name.strip_prefix(c)).unwrap_or_default()
}

/// The name of one of the things that a list called `name` holds.
pub(super) fn singular(name: &str) -> String {
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    match name.strip_suffix('s') {
        Some(_) if ends(&["ies"]) && !ends(&["Series", "Species", "Movies", "Cookies"]) => {
            format!("{}y", &name[..name.len() - 3])
        }
        Some(_) if ends(&["sses", "xes", "ches", "shes"]) => name[..name.len() - 2].to_owned(),
        Some(stem) if !ends(&["ss", "us", "is", "Series", "Species"]) => stem.to_owned(),
        _ => format!("{name}Item"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_symbols_or_case_get_names_that_say_so() {
        let texts = ["+", "++", "Sum", "sum", "Self", "C++", "C", "größe", "", "-1", "1", "1.5"];
        let expected = "Plus PlusPlus Sum Sum2 Self_ CPlusPlus C Grosse Empty Minus1 N1 N1Dot5";
        assert_eq!(Scope::new(Case::Camel).names(texts).join(" "), expected);
        let texts = ["type", "self", "dueDate", "due_date", "id", "_id", "$ref"];
        let expected = "r#type self_ due_date due_date_2 id underscore_id r#ref";
        assert_eq!(Scope::new(Case::Snake).names(texts).join(" "), expected);
    }

    #[test]
    fn a_qualified_name_loses_its_path_and_a_sentence_nothing() {
        let names = ["io.k8s.v1.Pod", "https://a.b/c/address.json", "Version 1.x", "v1.2"];
        assert_eq!(names.map(unqualified), ["Pod", "address", "Version 1.x", "v1.2"]);
    }

    #[test]
    fn any_texts_get_distinct_identifiers() {
        let pieces =
            ["a", "A", "2", "_", " ", "+", "é", "名", "\0", "self", "Self", "fn", "\u{202e}"];
        let mut rng = fastrand::Rng::with_seed(1);
        for case in [Case::Camel, Case::Snake, Case::Shouty] {
            let texts: Vec<String> = (0..2000)
                .map(|_| (0..rng.usize(..4)).filter_map(|_| rng.choice(pieces)).collect())
                .collect();
            let names = Scope::new(case).names(texts.iter().map(String::as_str));
            assert_eq!(names.iter().collect::<HashSet<_>>().len(), texts.len());
            for name in names {
                assert!(syn::parse_str::<syn::Ident>(&name).is_ok(), "{name:?}");
            }
        }
    }
}
