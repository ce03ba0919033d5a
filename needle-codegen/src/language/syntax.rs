//! Parses an ECMA-262 regular expression over code points, as with the `u` flag, but also taking
//! the lenient spellings that browsers allow without it. What is not regular is refused by name.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::{LanguageError, check_limit};

const MAX_LENGTH: usize = 100_000;
/// Bounds the recursion of every pass over a [`Node`].
const MAX_NESTING: usize = 100;

const DIGIT: &[(char, char)] = &[('0', '9')];
pub(super) const WORD: &[(char, char)] = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
const LINE_END: &[(char, char)] = &[('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')];
const SPACE: &[(char, char)] = &[
    ('\t', '\r'),
    (' ', ' '),
    ('\u{A0}', '\u{A0}'),
    ('\u{1680}', '\u{1680}'),
    ('\u{2000}', '\u{200A}'),
    ('\u{2028}', '\u{2029}'),
    ('\u{202F}', '\u{202F}'),
    ('\u{205F}', '\u{205F}'),
    ('\u{3000}', '\u{3000}'),
    ('\u{FEFF}', '\u{FEFF}'),
];

/// Sorted, disjoint, inclusive ranges.
pub(super) type CharSet = Vec<(char, char)>;

/// A pattern without its groups. A sequence never stands directly in another, nor has one item.
pub(super) enum Node {
    Char(CharSet),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat { item: Box<Node>, min: u32, max: Option<u32> },
    Start,
    End,
    WordBoundary { negated: bool },
    Look { behind: bool, negated: bool, body: Box<Node> },
}

pub(super) fn parse(pattern: &str) -> Result<Node, LanguageError> {
    check_limit(pattern.chars().count(), MAX_LENGTH, "characters of pattern")?;
    let mut parser = Parser { rest: pattern, pattern, depth: 0, ahead: false, behind: false };
    let node = parser.choice()?;
    if parser.rest.is_empty() {
        Ok(node)
    } else {
        Err(parser.invalid("unmatched `)`", parser.rest))
    }
}

/// What an escape or a class member stands for. A code point may be a lone surrogate.
enum Atom {
    Point(u32),
    Set(ClassUnicode),
}

impl Atom {
    fn into_class(self) -> ClassUnicode {
        match self {
            Self::Point(point) => range(point, point),
            Self::Set(class) => class,
        }
    }
}

/// A place in the pattern is the text that is left there.
struct Parser<'a> {
    pattern: &'a str,
    rest: &'a str,
    depth: usize,
    /// Whether this is inside a lookahead, or a lookbehind.
    ahead: bool,
    behind: bool,
}

impl<'a> Parser<'a> {
    fn choice(&mut self) -> Result<Node, LanguageError> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(if branches.len() == 1 { branches.remove(0) } else { Node::Choice(branches) })
    }

    fn sequence(&mut self) -> Result<Node, LanguageError> {
        let mut items = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            match self.term()? {
                Node::Sequence(inner) => items.extend(inner),
                item => items.push(item),
            }
        }
        Ok(if items.len() == 1 { items.remove(0) } else { Node::Sequence(items) })
    }

    fn term(&mut self) -> Result<Node, LanguageError> {
        let at = self.rest;
        if self.eat("^") {
            return Ok(Node::Start);
        }
        if self.eat("$") || self.eat(r"\b") || self.eat(r"\B") {
            if self.behind {
                return Err(self.unsupported("an assertion other than `^` in a lookbehind", at));
            }
            let negated = at.starts_with(r"\B");
            return Ok(if at.starts_with('$') {
                Node::End
            } else {
                Node::WordBoundary { negated }
            });
        }
        if self.quantifier().is_some() {
            return Err(self.invalid("a quantifier with nothing to repeat", at));
        }
        let item = if self.eat("(") {
            self.group(at)?
        } else if self.eat("[") {
            one_of(&self.class(at)?)
        } else if self.eat(".") {
            one_of(&class_of(LINE_END, true))
        } else {
            one_of(&self.atom(false)?.into_class())
        };
        let at = self.rest;
        let Some((min, max)) = self.quantifier() else { return Ok(item) };
        if max.is_some_and(|max| max < min) {
            return Err(self.invalid("repeat counts out of order", at));
        }
        if self.rest.starts_with('+') {
            return Err(self.unsupported("a possessive quantifier", at));
        }
        // Laziness changes which match is found, not whether there is one.
        self.eat("?");
        Ok(Node::Repeat { item: Box::new(item), min, max })
    }

    fn quantifier(&mut self) -> Option<(u32, Option<u32>)> {
        for (sign, min, max) in [("*", 0, None), ("+", 1, None), ("?", 0, Some(1))] {
            if self.eat(sign) {
                return Some((min, max));
            }
        }
        self.attempt(|parser| {
            parser.eat("{").then_some(())?;
            let min = parser.number(10, 1, usize::MAX)?;
            let max = if parser.eat(",") { parser.number(10, 1, usize::MAX) } else { Some(min) };
            parser.eat("}").then_some((min, max))
        })
    }

    fn group(&mut self, at: &str) -> Result<Node, LanguageError> {
        if self.depth == MAX_NESTING {
            return Err(self.unsupported("a group nested more than 100 deep", at));
        }
        let outer = (self.ahead, self.behind);
        let look = ["?=", "?!", "?<=", "?<!"].into_iter().find(|opening| self.eat(opening));
        let look = look.map(|opening| (opening.contains('<'), opening.contains('!')));
        if let Some((behind, _)) = look {
            if self.behind || (behind && self.ahead) {
                return Err(self.unsupported("a lookbehind nested with another lookaround", at));
            }
            (self.ahead, self.behind) = (!behind, behind);
        } else if self.eat("?<") {
            let name = self.take_while(|c| c.is_alphanumeric() || c == '_' || c == '$');
            if name.is_empty() || !self.eat(">") {
                return Err(self.invalid("a bad group name", at));
            }
        } else if !self.eat("?:") && self.eat("?") {
            return Err(if self.rest.starts_with(['i', 'm', 's', 'x', '-']) {
                self.unsupported("an inline flag", at)
            } else {
                self.invalid("an unknown kind of group", at)
            });
        }
        self.depth += 1;
        let body = self.choice()?;
        self.depth -= 1;
        (self.ahead, self.behind) = outer;
        if !self.eat(")") {
            return Err(self.invalid("unclosed `(`", at));
        }
        Ok(match look {
            Some((behind, negated)) => Node::Look { behind, negated, body: Box::new(body) },
            None => body,
        })
    }

    fn class(&mut self, opening: &str) -> Result<ClassUnicode, LanguageError> {
        let negated = self.eat("^");
        let mut ranges = Vec::new();
        let mut add = |atom: Atom| ranges.extend_from_slice(atom.into_class().ranges());
        while !self.eat("]") {
            let at = self.rest;
            if at.is_empty() {
                return Err(self.invalid("unclosed `[`", opening));
            }
            let first = self.atom(true)?;
            if self.rest == "-" || self.rest.starts_with("-]") || !self.eat("-") {
                add(first);
                continue;
            }
            match (first, self.atom(true)?) {
                (Atom::Point(first), Atom::Point(last)) if first > last => {
                    return Err(self.invalid("a character range out of order", at));
                }
                (Atom::Point(first), Atom::Point(last)) => add(Atom::Set(range(first, last))),
                (first, last) => {
                    [first, Atom::Point('-' as u32), last].into_iter().for_each(&mut add)
                }
            }
        }
        Ok(negate_if(negated, ClassUnicode::new(ranges)))
    }

    /// One character, or one escape other than an assertion.
    fn atom(&mut self, in_class: bool) -> Result<Atom, LanguageError> {
        let at = self.rest;
        let escaped = self.eat("\\");
        let mut chars = self.rest.chars();
        let c = chars.next().ok_or_else(|| self.invalid("a backslash at the end", at))?;
        if escaped && (c == '0' || (in_class && c.is_digit(8))) {
            let digits = if c < '4' { 3 } else { 2 };
            return Ok(Atom::Point(self.number(8, 1, digits).unwrap_or(0)));
        }
        self.rest = chars.as_str();
        let point = match c {
            _ if !escaped || !c.is_ascii_alphanumeric() => Some(c as u32),
            'd' | 'D' => return Ok(Atom::Set(class_of(DIGIT, c == 'D'))),
            'w' | 'W' => return Ok(Atom::Set(class_of(WORD, c == 'W'))),
            's' | 'S' => return Ok(Atom::Set(class_of(SPACE, c == 'S'))),
            'p' | 'P' => {
                let class = self.property().map(|class| Atom::Set(negate_if(c == 'P', class)));
                return class.ok_or_else(|| self.invalid("an unknown Unicode property", at));
            }
            '1'..='9' | 'k' if !in_class => return Err(self.unsupported("a backreference", at)),
            'b' => Some(0x08),
            't' => Some(0x09),
            'n' => Some(0x0A),
            'v' => Some(0x0B),
            'f' => Some(0x0C),
            'r' => Some(0x0D),
            'c' => self.control_letter(),
            'x' => self.number(16, 2, 2),
            'u' => self.unicode_escape(),
            // Browsers read `\A` or `\h` as a plain letter, which is never what its author meant.
            _ => return Err(self.invalid("a letter or digit escape from another dialect", at)),
        };
        point.map(Atom::Point).ok_or_else(|| self.invalid("a malformed character escape", at))
    }

    fn control_letter(&mut self) -> Option<u32> {
        let letter = self.rest.chars().next().filter(char::is_ascii_alphabetic)?;
        self.rest = &self.rest[1..];
        Some(letter as u32 % 32)
    }

    fn unicode_escape(&mut self) -> Option<u32> {
        if self.eat("{") {
            let point = self.number(16, 1, usize::MAX)?;
            return (point <= char::MAX as u32 && self.eat("}")).then_some(point);
        }
        let high = self.number(16, 4, 4)?;
        let pair = self.attempt(|parser| {
            ((0xD800..0xDC00).contains(&high) && parser.eat(r"\u")).then_some(())?;
            let low = parser.number(16, 4, 4).filter(|low| (0xDC00..0xE000).contains(low))?;
            Some(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00))
        });
        Some(pair.unwrap_or(high))
    }

    fn property(&mut self) -> Option<ClassUnicode> {
        self.eat("{").then_some(())?;
        let name = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_' || c == '=');
        self.eat("}").then_some(())?;
        let parsed = regex_syntax::parse(&format!(r"\p{{{name}}}")).ok()?;
        match parsed.into_kind() {
            HirKind::Class(Class::Unicode(class)) => Some(class),
            HirKind::Literal(literal) => {
                let only = str::from_utf8(&literal.0).ok()?.chars().next()?;
                Some(class_of(&[(only, only)], false))
            }
            _ => None,
        }
    }

    /// A number of `min..=max` digits, saturating.
    fn number(&mut self, radix: u32, min: usize, max: usize) -> Option<u32> {
        let count = self.rest.chars().take(max).take_while(|c| c.is_digit(radix)).count();
        (count >= min).then(|| {
            let digits;
            (digits, self.rest) = self.rest.split_at(count);
            u32::from_str_radix(digits, radix).unwrap_or(u32::MAX)
        })
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let start = self.rest;
        self.rest = start.trim_start_matches(wanted);
        &start[..start.len() - self.rest.len()]
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// Consumes nothing unless `read` succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.rest;
        let result = read(self);
        if result.is_none() {
            self.rest = start;
        }
        result
    }

    fn offset(&self, at: &str) -> usize {
        self.pattern[..self.pattern.len() - at.len()].chars().count()
    }

    fn invalid(&self, problem: &'static str, at: &str) -> LanguageError {
        LanguageError::Syntax { problem, offset: self.offset(at) }
    }

    fn unsupported(&self, construct: &'static str, at: &str) -> LanguageError {
        LanguageError::Unsupported { construct, offset: self.offset(at) }
    }
}

fn one_of(class: &ClassUnicode) -> Node {
    Node::Char(class.iter().map(|range| (range.start(), range.end())).collect())
}

/// The code points `first..=last` without the surrogates, which no string holds.
fn range(first: u32, last: u32) -> ClassUnicode {
    let first = char::from_u32(first).unwrap_or('\u{E000}');
    let last = char::from_u32(last).unwrap_or('\u{D7FF}');
    ClassUnicode::new((first <= last).then(|| ClassUnicodeRange::new(first, last)))
}

fn class_of(ranges: &[(char, char)], negated: bool) -> ClassUnicode {
    let ranges = ranges.iter().map(|&(first, last)| ClassUnicodeRange::new(first, last));
    negate_if(negated, ClassUnicode::new(ranges))
}

fn negate_if(negated: bool, class: ClassUnicode) -> ClassUnicode {
    if !negated {
        return class;
    }
    // `negate` takes U+D7FF and U+E000 to have characters between them; `difference` does not.
    let mut rest = range(0, char::MAX as u32);
    rest.difference(&class);
    rest
}
