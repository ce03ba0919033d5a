//! The keywords about arrays and objects.

use indexmap::IndexSet;
use serde_json::Value;

use super::dialect::Dialect;
use super::{Demands, Keyword, Reader, malformed};
use crate::problem::ProblemKind;
use crate::schema::graph::{Formula, Literal, Member, Rule, Span, Test, Type};

impl<'d> Reader<'d> {
    pub(super) fn items(&mut self, keyword: Keyword<'d, '_>) -> Demands {
        let length =
            |key| keyword.sibling(key).and_then(|tuple| tuple.value.as_array()).map(Vec::len);
        let from = match keyword.name {
            "additionalItems" => length("items"),
            "items" if !keyword.value.is_array() => length("prefixItems").or(Some(0)),
            _ => {
                let prefix = self.children(keyword)?;
                return Ok(vec![self.test(keyword, Test::Prefix(prefix))]);
            }
        };
        let Some(from) = from else { return Ok(Vec::new()) };
        let value = self.child(keyword);
        Ok(vec![self.test(keyword, Test::Items { from, value })])
    }

    pub(super) fn contains(&mut self, keyword: Keyword<'d, '_>) -> Test {
        let [min, max] = ["minContains", "maxContains"]
            .map(|key| keyword.sibling(key).map(|count| self.report(count, self.count(count))));
        let count = min.unwrap_or(Span::at_least(1)).meet(max.unwrap_or_default());
        let evaluates = keyword.place.scope.dialect >= Dialect::Draft2020;
        Test::Contains { value: self.child(keyword), count, evaluates }
    }

    /// `properties` and `required` make one test, which stands where `properties` does.
    pub(super) fn members(&mut self, keyword: Keyword<'d, '_>) -> Demands {
        let declares = keyword.name == "properties";
        if !declares && keyword.sibling("properties").is_some() {
            return Ok(Vec::new());
        }
        // A boolean is draft 3's spelling, which the enclosing `properties` has read.
        let required = keyword.sibling("required").filter(|required| !required.value.is_boolean());
        let mut required = required.map(|it| self.report(it, names(it.value))).unwrap_or_default();
        let mut members = Vec::new();
        if declares {
            let properties = keyword.value.as_object().ok_or(malformed("an object of schemas"))?;
            for (name, schema) in properties {
                let value = Some(self.nested(keyword, Some(name), schema));
                let required = required.contains(&**name) || schema["required"] == true;
                members.push(Member { name: name.clone(), value, required });
            }
            required.retain(|&name| !properties.contains_key(name));
        }
        members.extend(required.into_iter().map(present));
        if members.is_empty() && !declares {
            return Ok(Vec::new());
        }
        Ok(vec![self.test(keyword, Test::Members { members, declares })])
    }

    pub(super) fn pattern_properties(&mut self, keyword: Keyword<'d, '_>) -> Demands {
        let mut rules = Vec::new();
        for (pattern, schema) in
            keyword.value.as_object().ok_or(malformed("an object of schemas"))?
        {
            let value = self.nested(keyword, Some(pattern), schema);
            let keys = self.pattern(pattern).map(Some);
            if let Some(keys) = self.report(keyword, keys) {
                let rule = Rule { keys: self.test(keyword, keys), except: IndexSet::new(), value };
                rules.push(self.test(keyword, Test::Each(Box::new(rule))));
            }
        }
        Ok(rules)
    }

    pub(super) fn additional_properties(&mut self, keyword: Keyword<'d, '_>) -> Test {
        let keys_of =
            |key| keyword.siblings.get(key).and_then(Value::as_object).into_iter().flatten();
        let mut unmatched = Vec::new();
        for (pattern, _) in keys_of("patternProperties") {
            // `patternProperties` reports the patterns at fault.
            unmatched.extend(self.pattern(pattern).map(|keys| !self.test(keyword, keys)));
        }
        let keys = self.add(keyword, Formula::All(unmatched));
        let except = keys_of("properties").map(|(name, _)| name.clone()).collect();
        Test::Each(Box::new(Rule { keys, except, value: self.child(keyword) }))
    }

    pub(super) fn property_names(&mut self, keyword: Keyword<'d, '_>) -> Test {
        let keys = !self.child(keyword);
        Test::Each(Box::new(Rule { keys, except: IndexSet::new(), value: Literal::FALSE }))
    }

    pub(super) fn dependencies(&mut self, keyword: Keyword<'d, '_>) -> Demands {
        let mut conditionals = Vec::new();
        for (name, demand) in keyword.value.as_object().ok_or(malformed("an object"))? {
            let requires = |names: IndexSet<&str>| Test::Members {
                members: names.into_iter().map(present).collect(),
                declares: false,
            };
            let then = match (keyword.name, demand) {
                ("dependencies", Value::String(other)) => {
                    self.test(keyword, requires([&**other].into()))
                }
                ("dependencies", Value::Array(_)) | ("dependentRequired", _) => {
                    self.test(keyword, requires(names(demand)?))
                }
                _ => self.nested(keyword, Some(name), demand),
            };
            let condition = self.typed(keyword, Type::Object, [requires([&**name].into())]);
            conditionals.push(self.add(keyword, Formula::If([condition, then, Literal::TRUE])));
        }
        Ok(conditionals)
    }
}

fn names(value: &Value) -> Result<IndexSet<&str>, ProblemKind> {
    let names = value.as_array().and_then(|names| names.iter().map(Value::as_str).collect());
    names.ok_or(malformed("an array of property names"))
}

fn present(name: &str) -> Member {
    Member { name: name.to_owned(), value: None, required: true }
}
