//! The keywords about types, constants, numbers and strings.

use std::sync::Arc;

use needle_runtime::internal::{Bound, Decimal};
use serde_json::Value;

use super::{Demands, Keyword, Reader, malformed};
use crate::form::{StringShape, Text};
use crate::language::{
    Language, LanguageError, format_is_exact, format_max_length, pattern_with_lengths,
};
use crate::problem::ProblemKind;
use crate::schema::graph::{Constants, Formula, Literal, Member, Rule, Span, Test, Type};

/// A pattern that allows no more strings than this becomes a list of them.
const HANDFUL: usize = 16;
/// The most bytes of a pattern that an error quotes.
const MAX_SHOWN: usize = 100;

pub(super) fn types(keyword: Keyword) -> Result<Vec<Type>, ProblemKind> {
    let names = keyword.value.as_array().map_or(std::slice::from_ref(keyword.value), Vec::as_slice);
    let nullable = keyword.sibling("nullable").is_some_and(|nullable| *nullable.value == true);
    let types = names.iter().map(|name| match name.as_str() {
        Some("null") => Ok(Type::Null),
        Some("boolean") => Ok(Type::Boolean),
        Some("integer") => Ok(Type::Integer),
        Some("number") => Ok(Type::Number),
        Some("string") => Ok(Type::String),
        Some("array") => Ok(Type::Array),
        Some("object") => Ok(Type::Object),
        _ => Err(malformed(
            "\"null\", \"boolean\", \"integer\", \"number\", \"string\", \"array\", \"object\" or \
             an array of these",
        )),
    });
    types.chain(nullable.then_some(Ok(Type::Null))).collect()
}

impl<'d> Reader<'d> {
    /// The number rounded towards zero, and whether that changed it.
    fn number(&self, value: &Value) -> Option<(Decimal, bool)> {
        Decimal::parse_truncated(&self.documents.spellings.of(value.as_number()?))
    }

    fn exact_number(&self, value: &Value) -> Result<Decimal, ProblemKind> {
        match self.number(value).ok_or(malformed("a number"))? {
            (number, false) => Ok(number),
            _ => {
                Err(ProblemKind::Unsupported("a number has over 38 significant digits".to_owned()))
            }
        }
    }

    pub(super) fn constants(
        &mut self,
        keyword: Keyword,
        values: &[Value],
    ) -> Result<Formula, ProblemKind> {
        let mut scalars = Constants::default();
        let mut branches = Vec::new();
        for value in values {
            match value {
                Value::Null => scalars.null = true,
                Value::Bool(truth) => scalars.booleans[usize::from(*truth)] = true,
                Value::Number(number) => {
                    let whole = !self.documents.spellings.of(number).contains(['.', 'e', 'E']);
                    *scalars.numbers.entry(self.exact_number(value)?).or_insert(whole) &= whole;
                }
                Value::String(text) => drop(scalars.strings.insert(text.clone())),
                Value::Array(items) => {
                    let prefix = items.iter().map(|item| self.constant(keyword, item));
                    let prefix = prefix.collect::<Result<_, _>>()?;
                    let length = Span::at_least(items.len()).meet(Span::at_most(items.len()));
                    let tests = [Test::Count(Type::Array, length), Test::Prefix(prefix)];
                    branches.push(self.typed(keyword, Type::Array, tests));
                }
                Value::Object(object) => {
                    let members = object.iter().map(|(name, value)| {
                        let value = Some(self.constant(keyword, value)?);
                        Ok(Member { name: name.clone(), value, required: true })
                    });
                    let members = members.collect::<Result<_, _>>()?;
                    let except = object.keys().cloned().collect();
                    let closed = Rule { keys: Literal::TRUE, except, value: Literal::FALSE };
                    let tests =
                        [Test::Members { members, declares: true }, Test::Each(closed.into())];
                    branches.push(self.typed(keyword, Type::Object, tests));
                }
            }
        }
        let scalars = Test::Among(Box::new(scalars));
        if branches.is_empty() {
            return Ok(Formula::Test(scalars));
        }
        branches.insert(0, self.test(keyword, scalars));
        Ok(Formula::Any(branches))
    }

    fn constant(&mut self, keyword: Keyword, value: &Value) -> Result<Literal, ProblemKind> {
        let formula = self.constants(keyword, std::slice::from_ref(value))?;
        Ok(self.add(keyword, formula))
    }

    /// A value of this type that passes the tests.
    pub(super) fn typed(
        &mut self,
        keyword: Keyword,
        only: Type,
        tests: impl IntoIterator<Item = Test>,
    ) -> Literal {
        let tests = std::iter::once(Test::Type(vec![only])).chain(tests);
        let parts = tests.map(|test| self.test(keyword, test)).collect();
        self.add(keyword, Formula::All(parts))
    }

    pub(super) fn limit(&mut self, keyword: Keyword) -> Demands {
        let (upper, exclusive) = match keyword.name {
            "minimum" => (false, keyword.place.value["exclusiveMinimum"] == true),
            "maximum" => (true, keyword.place.value["exclusiveMaximum"] == true),
            _ if keyword.value.is_boolean() => return Ok(Vec::new()),
            name => (name == "exclusiveMaximum", true),
        };
        let (value, cut) = self.number(keyword.value).ok_or(malformed("a number"))?;
        if !cut {
            return Ok(vec![self.test(keyword, exact_limit(upper, value, exclusive))]);
        }
        // The limit lies strictly between two numbers of at most 38 digits.
        let digits = value.coefficient().ilog10() as i32 + 1;
        let grid = value.exponent() + digits - 38;
        let units = value.on_grid(grid).map_or(0, |(units, _)| units);
        let mut ends =
            [units, units + 1].map(|units| Decimal::new(value.is_negative(), units, grid));
        ends.sort();
        let [below, above] = ends.map(|value| Bound { value, exclusive: false });
        let (holds, fails) = if upper { (below, above) } else { (above, below) };
        Ok(vec![self.test(keyword, Test::Limit { upper, holds, fails })])
    }

    pub(super) fn multiple_of(&self, keyword: Keyword) -> Result<Test, ProblemKind> {
        let step = self.exact_number(keyword.value)?;
        (step > Decimal::ZERO).then_some(Test::MultipleOf(step)).ok_or(malformed("above zero"))
    }

    /// The counts that a keyword named `min...` or `max...` allows.
    pub(super) fn count(&self, keyword: Keyword) -> Result<Span, ProblemKind> {
        let (count, _) = (self.number(keyword.value))
            .filter(|(count, _)| count.is_integer() && !count.is_negative())
            .ok_or(malformed("a whole number, zero or more"))?;
        let count = count.on_grid(0).and_then(|(count, _)| u32::try_from(count).ok());
        match count {
            _ if keyword.name.starts_with("max") => Ok(Span { min: 0, max: count }),
            Some(min) => Ok(Span { min, max: None }),
            None => Err(ProblemKind::TooLarge { what: "for a count", limit: u32::MAX as usize }),
        }
    }

    pub(super) fn pattern(&mut self, pattern: &'d str) -> Result<Test, ProblemKind> {
        // Reading stops after this subschema, and the limit is reported once.
        let pattern = if self.passed_limit().is_some() { "" } else { pattern };
        let shape = self.patterns.entry(pattern).or_insert_with(|| {
            let (language, min_length, max_length) =
                pattern_with_lengths(pattern).map_err(|error| {
                    // Finding that out took as long as building the largest does.
                    if matches!(error, LanguageError::TooLarge { .. }) {
                        self.pattern_ranges += super::MAX_PATTERN_RANGES / 2;
                    }
                    let shown = &pattern[..pattern.floor_char_boundary(MAX_SHOWN)];
                    let cut = if shown == pattern { "" } else { "…" };
                    ProblemKind::Unsupported(format!("{shown:?}{cut}: {error}"))
                })?;
            self.pattern_states += language.states().len();
            self.pattern_ranges += language.states().iter().map(|it| it.edges.len()).sum::<usize>();
            let unbounded = min_length == 0 && max_length.is_none();
            let text = match language.strings(HANDFUL).filter(|_| unbounded) {
                Some(strings) => Text::OneOf(strings),
                None if language.is_any() => Text::Any,
                None => Text::Matching(Arc::new(language)),
            };
            Ok(StringShape { text, min_length, max_length })
        });
        let shape = shape.clone()?;
        Ok(Test::Matches { at_most: Some(shape.clone()), surely: shape })
    }

    pub(super) fn format(&mut self, keyword: Keyword) -> Demands {
        let name = keyword.value.as_str().ok_or(malformed("a string"))?;
        if !self.assert_formats || matches!(name, "float" | "double") {
            return Ok(Vec::new());
        }
        if let Some([min, max]) = integer_range(name) {
            let limits = [exact_limit(false, min, false), exact_limit(true, max, false)];
            return Ok(limits.map(|limit| self.test(keyword, limit)).into());
        }
        let Some(language) = Language::from_format(name) else {
            self.note(keyword.schema, format!("the format {name:?} is unknown and not checked"));
            return Ok(Vec::new());
        };
        let (text, max_length) = (Text::Matching(language), format_max_length(name));
        let surely = StringShape { text, min_length: 0, max_length };
        let at_most = match outline(name) {
            _ if format_is_exact(name) => Some(surely.clone()),
            Some(pattern) => match self.pattern(pattern)? {
                Test::Matches { at_most, .. } => at_most,
                _ => None,
            },
            None => None,
        };
        Ok(vec![self.test(keyword, Test::Matches { surely, at_most })])
    }
}

fn exact_limit(upper: bool, value: Decimal, exclusive: bool) -> Test {
    let (holds, fails) = (Bound { value, exclusive }, Bound { value, exclusive: !exclusive });
    Test::Limit { upper, holds, fails }
}

fn integer_range(format: &str) -> Option<[Decimal; 2]> {
    let (sign, width) = format.split_once("int")?;
    let spare = match width {
        "8" | "16" | "32" | "64" | "128" => 128 - width.parse::<u32>().ok()?,
        // What schemars writes for `usize` and `isize`.
        "" => 64,
        _ => return None,
    };
    match sign {
        "" => Some([i128::MIN >> spare, i128::MAX >> spare].map(Decimal::from_i128)),
        "u" => Some([0, u128::MAX >> spare].map(Decimal::from_u128)),
        _ => None,
    }
}

/// A pattern that every string of the format matches, for formats of which only a part is generated.
/// What fails it is surely not of the format.
fn outline(format: &str) -> Option<&'static str> {
    match format {
        "time" => Some(r"^\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)$"),
        "date-time" => Some(r"^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)$"),
        "email" | "idn-email" => Some(r#"^("[\s\S]*"|[^:@]+)@[\s\S]+$"#),
        "hostname" => Some(r"^[A-Za-z0-9.-]+$"),
        _ => None,
    }
}
