//! Which keywords mean something in which draft.

use referencing::Draft;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dialect {
    /// Read as draft 4, with the keywords that only draft 3 has refused.
    Draft3,
    Draft4,
    Draft6,
    Draft7,
    Draft2019,
    Draft2020,
    /// Every keyword of the later drafts, and OpenAPI's `nullable`.
    Unstated,
}

/// Each keyword that constrains, with the first dialect that has it.
const KEYWORDS: &[(Dialect, &[&str])] = &[
    (Dialect::Draft3, &["type", "enum", "$ref", "allOf", "anyOf", "oneOf", "not", "format"]),
    (Dialect::Draft3, &["properties", "required", "additionalProperties", "patternProperties"]),
    (Dialect::Draft3, &["items", "additionalItems", "minItems", "maxItems", "uniqueItems"]),
    (Dialect::Draft3, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]),
    (Dialect::Draft3, &["multipleOf", "minLength", "maxLength", "pattern"]),
    (Dialect::Draft3, &["minProperties", "maxProperties", "dependencies"]),
    (Dialect::Draft6, &["const", "contains", "propertyNames"]),
    (Dialect::Draft7, &["if", "then", "else"]),
    (Dialect::Draft2019, &["dependentRequired", "dependentSchemas", "minContains", "maxContains"]),
    (Dialect::Draft2019, &["unevaluatedItems", "unevaluatedProperties", "$recursiveRef"]),
    (Dialect::Draft2020, &["prefixItems", "$dynamicRef"]),
    (Dialect::Unstated, &["nullable"]),
];

/// The constraining keyword spelled `key`, and the first dialect that has it.
pub(super) fn keyword(key: &str) -> Option<(&'static str, Dialect)> {
    KEYWORDS.iter().find_map(|&(since, keywords)| {
        keywords.iter().find(|&&keyword| keyword == key).map(|&keyword| (keyword, since))
    })
}

/// The standard's keywords that constrain nothing.
const ANNOTATIONS: &[&[&str]] = &[
    &["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary"],
    &["$defs", "definitions", "$comment", "title", "description", "default", "examples"],
    &["deprecated", "readOnly", "writeOnly", "contentEncoding", "contentMediaType"],
    &["contentSchema", "x-needle"],
];

/// Extensions that constrain for the tools that know them.
pub(super) const UNENFORCED: [&str; 3] =
    ["x-kubernetes-int-or-string", "x-kubernetes-list-type", "x-kubernetes-validations"];

/// Whether `key` is a keyword that constrains in some dialect.
pub(in crate::schema) fn is_constraint(key: &str) -> bool {
    keyword(key).is_some()
}

/// Whether `key` is a standard keyword that constrains nothing.
pub(in crate::schema) fn is_annotation(key: &str) -> bool {
    ANNOTATIONS.iter().any(|keywords| keywords.contains(&key))
}

/// Whether the value has a keyword that constrains in some dialect.
pub(in crate::schema) fn constrains(value: &Value) -> bool {
    value.as_object().is_some_and(|members| members.keys().any(|key| is_constraint(key)))
}

/// In an object that constrains nothing, the first member that no draft knows.
pub(super) fn foreign_member(value: &Value) -> Option<&String> {
    value.as_object().filter(|_| !constrains(value))?.keys().find(|key| !is_annotation(key))
}

impl Dialect {
    /// The dialect that a schema's `$schema` names, if it is a standard one.
    pub fn stated_by(schema: &Value) -> Option<Self> {
        let uri = schema.get("$schema")?.as_str()?;
        let marks = [
            ("json-schema.org/draft-03/", Self::Draft3),
            ("json-schema.org/draft-04/", Self::Draft4),
            ("json-schema.org/draft-06/", Self::Draft6),
            ("json-schema.org/draft-07/", Self::Draft7),
            ("json-schema.org/draft/2019-09/", Self::Draft2019),
            ("json-schema.org/draft/2020-12/", Self::Draft2020),
        ];
        marks.into_iter().find(|(mark, _)| uri.contains(mark)).map(|(_, dialect)| dialect)
    }

    /// The rules for its ids and anchors.
    pub fn draft(self) -> Draft {
        match self {
            Self::Draft3 | Self::Draft4 => Draft::Draft4,
            Self::Draft6 => Draft::Draft6,
            Self::Draft7 => Draft::Draft7,
            Self::Draft2019 => Draft::Draft201909,
            Self::Draft2020 | Self::Unstated => Draft::Draft202012,
        }
    }
}
