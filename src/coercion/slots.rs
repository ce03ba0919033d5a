//! Walks an answer beside its schema, and lists each position that has a value or could have one.

use std::collections::{HashMap, HashSet};
use std::ptr;

use super::families::Family;
use super::label::Label;
use super::rule::Rule;
use crate::Json;
use crate::extract::description::{
    Choice, Document, choices, has_type, is_free, list, properties, string,
};
use crate::internal::{Decimal, push_key};

/// Maximum nesting of containers that the answer omits. It ends recursive schemas.
const MAX_ABSENT_DEPTH: usize = 4;
/// Maximum number of positions visited inside containers that the answer omits.
const MAX_ABSENT_POSITIONS: usize = 1024;

/// One component of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

/// A position in the schema. All items of a list share their fields.
pub(super) struct Field<'a> {
    pub rule: Rule<'a>,
    pub label: Label,
    /// The allowed values if the field is an enum or a constant.
    pub choices: Vec<Choice<'a>>,
    pub family: Option<Family>,
    /// Its values are numbers, or an enum of strings that are all numbers.
    pub is_numeric: bool,
    /// It is neither an object nor a list.
    pub is_scalar: bool,
    pub is_free: bool,
    pub is_in_list: bool,
    /// Indices into [`Answer::slots`].
    pub slots: Vec<usize>,
}

/// A position in the answer.
pub(super) struct Slot<'a> {
    pub path: String,
    pub steps: Vec<Step>,
    /// Index into [`Answer::fields`].
    pub field: usize,
    /// `None` if the value is absent or null.
    pub value: Option<&'a Json>,
    pub is_required: bool,
    /// Identifies the innermost list item that contains the slot, if the answer has that item.
    pub item: Option<usize>,
    /// For a list, the identifiers of its items.
    pub items: Vec<usize>,
}

pub(super) struct Answer<'a> {
    pub fields: Vec<Field<'a>>,
    pub slots: Vec<Slot<'a>>,
}

impl<'a> Answer<'a> {
    pub fn new(schema: &'a Json, value: &'a Json) -> Self {
        let document = Document(schema);
        let mut walker = Walker {
            document,
            answer: Answer { fields: Vec::new(), slots: Vec::new() },
            field_indices: HashMap::new(),
            steps: Vec::new(),
            item_count: 0,
            absent_positions: 0,
        };
        let key = string(schema, "title").unwrap_or("");
        let root = Position { key, is_required: true, is_free: false, item: None, absent_depth: 0 };
        walker.visit_value(Rule::new(document, schema), Some(value), root);
        walker.answer
    }
}

/// What a value inherits from its containers.
#[derive(Clone, Copy)]
struct Position<'a> {
    key: &'a str,
    is_required: bool,
    is_free: bool,
    item: Option<usize>,
    absent_depth: usize,
}

struct Walker<'a> {
    document: Document<'a>,
    answer: Answer<'a>,
    /// Keyed by the path without indices, and by the schema objects that apply there.
    field_indices: HashMap<(String, Vec<*const Json>), usize>,
    steps: Vec<Step>,
    item_count: usize,
    absent_positions: usize,
}

impl<'a> Walker<'a> {
    fn visit_value(&mut self, rule: Rule<'a>, value: Option<&'a Json>, mut position: Position<'a>) {
        let value = value.filter(|value| **value != Json::Null);
        self.absent_positions += usize::from(position.absent_depth > 0);
        if position.absent_depth > 0 && self.absent_positions > MAX_ABSENT_POSITIONS {
            return;
        }
        position.is_free |= rule.list_schemas().into_iter().any(is_free);
        position.is_required &= !rule.allows(&Json::Null);
        let slot_index = self.add_slot(&rule, value, position);
        position.absent_depth += usize::from(value.is_none());
        if position.absent_depth > MAX_ABSENT_DEPTH {
            return;
        }
        match value {
            Some(Json::Object(members)) => self.visit_members(&rule, members, position),
            Some(Json::Array(items)) => self.visit_items(&rule, items, slot_index, position),
            Some(_) => {}
            None => {
                self.visit_members(&rule, &[], position);
                self.visit_items(&rule, &[], slot_index, position);
            }
        }
    }

    fn visit_members(
        &mut self,
        rule: &Rule<'a>,
        members: &'a [(String, Json)],
        parent: Position<'a>,
    ) {
        let (document, schemas) = (self.document, rule.list_schemas());
        let values: HashMap<_, _> =
            members.iter().map(|(key, value)| (key.as_str(), value)).collect();
        let declared = schemas.iter().flat_map(|schema| properties(schema));
        let mut seen_keys = HashSet::new();
        for (key, _) in declared.chain(members).filter(|(key, _)| seen_keys.insert(key)) {
            let get_child = |schema: &'a Json| {
                let declared = schema.get("properties").and_then(|declared| declared.get(key));
                let has_patterns = schema.get("patternProperties").is_some();
                declared.or(list(schema, "additionalProperties").first().filter(|_| !has_patterns))
            };
            // A union's branch applies if the answer has its required members and, apart from the
            // member being visited, its tags.
            let is_applicable = |schema: &'a Json| {
                let is_present = |name: &Json| matches!(name, Json::String(name) if values.contains_key(name.as_str()));
                let has_tag = |(name, tag): &'a (String, Json)| {
                    let is_tag = name != key && choices(&[tag]).len() == 1;
                    let value = values.get(name.as_str()).filter(|_| is_tag);
                    value.is_none_or(|value| Rule::Keywords(tag).allows(value))
                };
                let is_tag = get_child(schema).is_some_and(|tag| choices(&[tag]).len() == 1);
                (members.is_empty() || is_tag || list(schema, "required").iter().all(is_present))
                    && properties(schema).iter().all(has_tag)
            };
            let Some(child) = rule.select_child(document, &get_child, &is_applicable) else {
                continue;
            };
            let name = Json::from(key.as_str());
            let is_required = (parent.is_required || !members.is_empty())
                && schemas.iter().any(|schema| list(schema, "required").contains(&name));
            self.steps.push(Step::Key(key.clone()));
            let value = values.get(key.as_str()).copied();
            self.visit_value(child, value, Position { key, is_required, ..parent });
            self.steps.pop();
        }
    }

    /// Visits `items`, and one more position for an item that the answer may have dropped.
    fn visit_items(
        &mut self,
        rule: &Rule<'a>,
        items: &'a [Json],
        list_slot: usize,
        parent: Position<'a>,
    ) {
        for index in 0..=items.len() {
            let get_child = |schema: &'a Json| match schema.get("items") {
                Some(Json::Array(tuple)) => tuple.get(index),
                rest => list(schema, "prefixItems").get(index).or(rest),
            };
            let Some(child) = rule.select_child(self.document, &get_child, &|_| true) else {
                continue;
            };
            let value = items.get(index);
            let item = value.map(|_| self.item_count);
            self.item_count += 1;
            self.answer.slots[list_slot].items.extend(item);
            self.steps.push(Step::Index(index));
            self.visit_value(
                child,
                value,
                Position { item, is_required: item.is_some(), ..parent },
            );
            self.steps.pop();
        }
    }

    fn add_slot(
        &mut self,
        rule: &Rule<'a>,
        value: Option<&'a Json>,
        position: Position<'a>,
    ) -> usize {
        let (mut path, mut field_path) = (String::new(), String::new());
        for step in &self.steps {
            match step {
                Step::Key(key) => {
                    push_key(&mut path, key);
                    push_key(&mut field_path, key);
                }
                Step::Index(index) => {
                    path += &format!("[{index}]");
                    field_path += "[]";
                }
            }
        }
        let Answer { fields, slots } = &mut self.answer;
        let identity = (field_path, rule.list_schemas().into_iter().map(ptr::from_ref).collect());
        let field = *self.field_indices.entry(identity).or_insert_with(|| {
            let is_in_list = self.steps.iter().any(|step| matches!(step, Step::Index(_)));
            fields.push(Field::new(rule.clone(), position, is_in_list));
            fields.len() - 1
        });
        fields[field].slots.push(slots.len());
        let Position { is_required, item, .. } = position;
        let steps = self.steps.clone();
        slots.push(Slot { path, steps, field, value, is_required, item, items: Vec::new() });
        slots.len() - 1
    }
}

impl<'a> Field<'a> {
    fn new(rule: Rule<'a>, position: Position<'a>, is_in_list: bool) -> Self {
        let schemas = rule.list_schemas();
        let choices = choices(&schemas);
        let is_number = |(value, _): &Choice<'_>| match value {
            Json::String(string) => Decimal::parse(string).is_some(),
            value => matches!(value, Json::Number(_)),
        };
        let is_numeric = match &choices[..] {
            [] => has_type(&schemas, "number") || has_type(&schemas, "integer"),
            choices => choices.iter().all(is_number),
        };
        let (label, family) = (Label::new(position.key, &schemas), Family::detect(&choices));
        let is_free = position.is_free;
        let is_scalar = !has_type(&schemas, "object")
            && !has_type(&schemas, "array")
            && schemas.iter().all(|schema| properties(schema).is_empty());
        Field {
            rule,
            label,
            choices,
            family,
            is_numeric,
            is_scalar,
            is_free,
            is_in_list,
            slots: Vec::new(),
        }
    }
}
