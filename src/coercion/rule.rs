//! The constraints on one value of a schema, and a description of the one that a scalar breaks.
//!
//! A keyword that is not read here, such as `not` or `pattern`, rejects nothing. A rule therefore
//! never rejects a value that the schema allows.

use crate::Json;
use crate::extract::description::{Document, list, types};
use crate::internal::Decimal;

/// Maximum number of subschemas expanded for one value. It also ends reference cycles.
const MAX_SUBSCHEMAS: usize = 200;
/// Maximum number of enum values in a constraint's description.
const MAX_LISTED_VALUES: usize = 12;
const CONSTRAINT_KEYWORDS: [&str; 10] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "enum",
    "const",
    "minLength",
    "maxLength",
    "maxItems",
];

/// A schema with its references and combinators expanded.
#[derive(Clone)]
pub(super) enum Rule<'a> {
    /// The keywords of one schema object, without its combinators.
    Keywords(&'a Json),
    All(Vec<Rule<'a>>),
    Any(Vec<Rule<'a>>),
}

impl<'a> Rule<'a> {
    pub fn new(document: Document<'a>, schema: &'a Json) -> Self {
        Self::expand(document, schema, &mut { MAX_SUBSCHEMAS })
    }

    fn expand(document: Document<'a>, schema: &'a Json, budget: &mut usize) -> Self {
        let Some(remaining) = budget.checked_sub(1) else { return Rule::All(Vec::new()) };
        *budget = remaining;
        let mut rules = vec![Rule::Keywords(schema)];
        for part in document.target(schema).into_iter().chain(list(schema, "allOf")) {
            rules.push(Self::expand(document, part, budget));
        }
        for branches in [list(schema, "anyOf"), list(schema, "oneOf")] {
            if !branches.is_empty() {
                let branches = branches.iter().map(|branch| Self::expand(document, branch, budget));
                rules.push(Rule::Any(branches.collect()));
            }
        }
        Rule::All(rules)
    }

    /// Returns every schema object of the rule, outermost first.
    pub fn list_schemas(&self) -> Vec<&'a Json> {
        match self {
            Rule::Keywords(schema) => vec![schema],
            Rule::All(rules) | Rule::Any(rules) => {
                rules.iter().flat_map(Rule::list_schemas).collect()
            }
        }
    }

    pub fn is_constrained(&self) -> bool {
        self.list_schemas().into_iter().any(|schema| {
            types(schema).any(|name| name == "integer")
                || CONSTRAINT_KEYWORDS.iter().any(|keyword| schema.get(keyword).is_some())
        })
    }

    /// Returns the rule of a member or item, whose schema `get_child` takes from each schema object.
    /// Union branches with a schema object that fails `is_applicable` are skipped.
    pub fn select_child(
        &self,
        document: Document<'a>,
        get_child: &impl Fn(&'a Json) -> Option<&'a Json>,
        is_applicable: &impl Fn(&'a Json) -> bool,
    ) -> Option<Rule<'a>> {
        let select = |rule: &Rule<'a>| rule.select_child(document, get_child, is_applicable);
        let (children, combine): (Vec<_>, fn(_) -> _) = match self {
            Rule::Keywords(schema) => return Some(Rule::new(document, get_child(schema)?)),
            Rule::All(rules) => (rules.iter().filter_map(select).collect(), Rule::All),
            Rule::Any(rules) => {
                let applicable = rules.iter().filter(|rule| rule.satisfies(is_applicable));
                (applicable.filter_map(select).collect(), Rule::Any)
            }
        };
        let child = (!children.is_empty()).then(|| combine(children))?;
        // Recursive unions would otherwise grow the rule exponentially with the depth.
        (child.list_schemas().len() <= MAX_SUBSCHEMAS).then_some(child)
    }

    fn satisfies(&self, predicate: &impl Fn(&'a Json) -> bool) -> bool {
        match self {
            Rule::Keywords(schema) => predicate(schema),
            Rule::All(rules) => rules.iter().all(|rule| rule.satisfies(predicate)),
            Rule::Any(rules) => rules.iter().any(|rule| rule.satisfies(predicate)),
        }
    }

    /// Whether some branch takes values of the JSON type of `value`. Integers count as numbers.
    pub fn allows_type_of(&self, value: &Json) -> bool {
        self.satisfies(&|schema| has_type_of(schema, value))
    }

    pub fn allows(&self, value: &Json) -> bool {
        self.satisfies(&|schema| {
            has_type_of(schema, value) && describe_failed_keyword(schema, value).is_none()
        })
    }

    /// Describes the constraint that `value` breaks. `None` if it breaks none, or has the wrong type.
    pub fn describe_failure(&self, value: &Json) -> Option<String> {
        if self.allows(value) || !self.allows_type_of(value) {
            return None;
        }
        match self {
            Rule::Keywords(schema) => describe_failed_keyword(schema, value),
            Rule::All(rules) => rules.iter().find_map(|rule| rule.describe_failure(value)),
            Rule::Any(rules) => {
                let failures = rules.iter().filter_map(|rule| rule.describe_failure(value));
                let mut failures = Vec::from_iter(failures);
                failures.dedup();
                Some(join_truncated(failures, " or "))
            }
        }
    }

    /// Whether `number` is an inclusive bound, which is the result of clamping.
    pub fn has_bound(&self, number: Decimal) -> bool {
        let schemas = self.list_schemas();
        let mut bounds =
            schemas.iter().flat_map(|schema| [schema.get("minimum"), schema.get("maximum")]);
        bounds.any(|bound| bound.and_then(parse_number) == Some(number))
    }
}

/// Returns the value of a JSON number.
pub(super) fn parse_number(value: &Json) -> Option<Decimal> {
    if let Json::Number(number) = value { Decimal::parse(number.as_str()) } else { None }
}

fn has_type_of(schema: &Json, value: &Json) -> bool {
    let names: &[&str] = match value {
        Json::Null => &["null"],
        Json::Bool(_) => &["boolean"],
        Json::Number(_) => &["number", "integer"],
        Json::String(_) => &["string"],
        Json::Array(_) => &["array"],
        Json::Object(_) => &["object"],
    };
    let is_same_type =
        |other: &Json| std::mem::discriminant(other) == std::mem::discriminant(value);
    *schema != Json::Bool(false)
        && (schema.get("type").is_none() || types(schema).any(|name| names.contains(&name)))
        && (schema.get("enum").is_none() || list(schema, "enum").iter().any(is_same_type))
        && schema.get("const").is_none_or(is_same_type)
}

fn describe_failed_keyword(schema: &Json, value: &Json) -> Option<String> {
    if let Some(constant) = schema.get("const").filter(|constant| *constant != value) {
        return Some(constant.to_string());
    }
    if let Some(Json::Array(allowed)) = schema.get("enum")
        && !allowed.contains(value)
    {
        let allowed = allowed.iter().filter(|allowed| **allowed != Json::Null);
        return Some(format!(
            "one of {}",
            join_truncated(allowed.map(Json::to_string).collect(), ", ")
        ));
    }
    let check_limit = |keyword, is_broken: &dyn Fn(Decimal) -> bool, relation: &str, unit: &str| {
        let limit = parse_number(schema.get(keyword)?)?;
        is_broken(limit).then(|| format!("{relation} {limit}{unit}"))
    };
    let to_decimal = |count: usize| Decimal::from_u128(count as u128);
    match value {
        Json::String(string) => {
            let length = to_decimal(string.chars().count());
            check_limit("maxLength", &|max| length > max, "at most", " characters").or_else(|| {
                check_limit("minLength", &|min| length < min, "at least", " characters")
            })
        }
        Json::Array(items) => {
            check_limit("maxItems", &|max| to_decimal(items.len()) > max, "at most", " items")
        }
        Json::Number(_) => {
            let number = parse_number(value)?;
            // Draft 4 makes `minimum` and `maximum` exclusive with a boolean.
            let [min_keyword, max_keyword] =
                [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")].map(
                    |(exclusive, inclusive)| match schema.get(exclusive) {
                        Some(Json::Bool(true)) => inclusive,
                        _ => exclusive,
                    },
                );
            let is_integer_type = types(schema).any(|name| name == "integer")
                && !types(schema).any(|name| name == "number");
            check_limit(max_keyword, &|max| number >= max, "less than", "")
                .or_else(|| check_limit(min_keyword, &|min| number <= min, "more than", ""))
                .or_else(|| check_limit("maximum", &|max| number > max, "at most", ""))
                .or_else(|| check_limit("minimum", &|min| number < min, "at least", ""))
                .or_else(|| (is_integer_type && !number.is_integer()).then(|| "an integer".into()))
                .or_else(|| {
                    let is_broken =
                        |step: Decimal| step > Decimal::ZERO && !number.is_multiple_of(step);
                    check_limit("multipleOf", &is_broken, "a multiple of", "")
                })
        }
        _ => None,
    }
}

fn join_truncated(mut parts: Vec<String>, separator: &str) -> String {
    let omitted = parts.len().saturating_sub(MAX_LISTED_VALUES);
    parts.truncate(MAX_LISTED_VALUES);
    parts.extend((omitted > 0).then(|| format!("{omitted} more")));
    parts.join(separator)
}
