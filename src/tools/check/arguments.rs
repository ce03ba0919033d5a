//! A call's arguments as a tree whose leaves carry what the schema says of them.

use std::collections::HashSet;

use super::source::{Token, is_function_word, tokenize};
use crate::Json;
use crate::extract::description::{Document, has_type, is_free, properties, string};
use crate::ground::{Reason, Ungrounded};
use crate::internal::push_key;

/// A string, number or boolean of a call, or a declared member that the call lacks.
pub(super) struct Argument<'a> {
    pub path: String,
    /// The words of the nearest key.
    pub key: Vec<Token>,
    pub description: Vec<Token>,
    /// The schemas that apply to the value, with references and combinations expanded.
    pub schemas: Vec<&'a Json>,
    /// Null if the call lacks it.
    pub value: Json,
    /// It and every member around it are required and not nullable.
    pub is_required: bool,
    pub is_in_list: bool,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// The schema fixes the value or marks it `free`.
    Exempt,
    Supported,
    Unsupported(Reason),
}

impl Argument<'_> {
    pub fn get_keyword(&self, keyword: &str) -> Option<&Json> {
        self.schemas.iter().find_map(|schema| schema.get(keyword))
    }

    /// Whether the key has a word of the space-separated `list`.
    pub fn has_key_word(&self, list: &str) -> bool {
        self.key.iter().any(|token| token.is_in(list))
    }

    /// The same for the key or the description.
    pub fn has_word(&self, list: &str) -> bool {
        self.key.iter().chain(&self.description).any(|token| token.is_in(list))
    }

    pub fn has_key_stem(&self, token: &Token) -> bool {
        !is_function_word(&token.text) && self.key.iter().any(|word| word.stem == token.stem)
    }

    pub fn is_identifier(&self) -> bool {
        self.key.last().is_some_and(|token| token.is_in("id ids uuid"))
    }
}

enum Node {
    /// The index of an [`Argument`].
    Leaf(usize),
    Array(Vec<Node>),
    Object(Vec<Member>),
}

struct Member {
    key: String,
    path: String,
    is_required: bool,
    is_nullable: bool,
    /// The call has the key, though perhaps with null.
    is_present: bool,
    node: Node,
}

/// The arguments without the unsupported values that the schema lets a call omit.
#[derive(Default)]
pub(super) struct Pruned {
    pub arguments: Json,
    /// The unsupported values that a call cannot omit. They are still in `arguments`.
    pub missing: Vec<Ungrounded>,
    pub omitted: Vec<Ungrounded>,
}

pub(super) struct ArgumentTree<'a> {
    document: Document<'a>,
    root: Node,
    pub leaves: Vec<Argument<'a>>,
}

/// The position of a value in the tree.
#[derive(Clone, Copy)]
struct Position<'p> {
    path: &'p str,
    key: &'p str,
    is_required: bool,
    is_free: bool,
    is_in_list: bool,
    /// The value is a member of an object that has other members.
    has_siblings: bool,
}

impl<'a> ArgumentTree<'a> {
    /// `arguments` need not be valid under `schema`.
    pub fn new(schema: &'a Json, arguments: &Json) -> Self {
        let mut tree = ArgumentTree {
            document: Document(schema),
            root: Node::Object(Vec::new()),
            leaves: Vec::new(),
        };
        let position = Position {
            path: "",
            key: "",
            is_required: true,
            is_free: false,
            is_in_list: false,
            has_siblings: false,
        };
        tree.root = tree.build_node(arguments, &[schema], position);
        tree
    }

    fn expand_schemas(&self, schemas: &[&'a Json]) -> Vec<&'a Json> {
        schemas.iter().flat_map(|schema| self.document.parts(schema, false)).collect()
    }

    fn build_node(&mut self, value: &Json, declared: &[&'a Json], position: Position<'_>) -> Node {
        let schemas = self.expand_schemas(declared);
        let position = Position {
            is_free: position.is_free || schemas.iter().copied().any(is_free),
            ..position
        };
        match value {
            Json::Object(members) => self.build_object(members, &schemas, position),
            Json::Array(items) if !items.is_empty() => {
                let build_item = |(index, item): (usize, &Json)| {
                    let item_schemas = schemas.iter().filter_map(|schema| {
                        let fixed = match schema.get("prefixItems").or(schema.get("items")) {
                            Some(Json::Array(fixed)) => fixed.get(index),
                            _ => None,
                        };
                        fixed.or(schema.get("items"))
                    });
                    let path = &format!("{}[{index}]", position.path);
                    let position =
                        Position { path, is_in_list: true, has_siblings: false, ..position };
                    self.build_node(item, &item_schemas.collect::<Vec<_>>(), position)
                };
                Node::Array(items.iter().enumerate().map(build_item).collect())
            }
            _ => {
                // The tag of a union's variant follows from the variant's other members.
                let is_tag = position.has_siblings
                    && !declared.is_empty()
                    && declared.iter().all(|schema| schema.get("const").is_some());
                let description = schemas.iter().find_map(|schema| string(schema, "description"));
                self.leaves.push(Argument {
                    path: position.path.into(),
                    key: tokenize(position.key),
                    description: tokenize(description.unwrap_or_default()),
                    schemas,
                    value: value.clone(),
                    is_required: position.is_required,
                    is_in_list: position.is_in_list,
                    state: match position.is_free || is_tag {
                        true => State::Exempt,
                        false => State::Unsupported(Reason::Absent),
                    },
                });
                Node::Leaf(self.leaves.len() - 1)
            }
        }
    }

    fn build_object(
        &mut self,
        members: &[(String, Json)],
        schemas: &[&'a Json],
        position: Position<'_>,
    ) -> Node {
        let objects: Vec<_> =
            schemas.iter().filter(|schema| !properties(schema).is_empty()).collect();
        let present_keys: HashSet<_> = members.iter().map(|(key, _)| key).collect();
        // In a union, an absent key may be another variant's.
        let declared = if let [object] = objects[..] { properties(object) } else { &[] };
        let absent = declared.iter().filter(|(key, _)| !present_keys.contains(key));
        let absent = absent.map(|(key, _)| (key, None));
        let all_members = members.iter().map(|(key, value)| (key, Some(value))).chain(absent);

        let build_member = |(key, value): (&String, Option<&Json>)| {
            let mut declared: Vec<_> =
                objects.iter().filter_map(|object| object.get("properties")?.get(key)).collect();
            if declared.is_empty() {
                declared
                    .extend(schemas.iter().filter_map(|schema| schema.get("additionalProperties")));
            }
            let is_required = schemas.iter().any(|schema| {
                matches!(schema.get("required"), Some(Json::Array(keys)) if keys.contains(&key.as_str().into()))
            });
            let is_nullable = has_type(&self.expand_schemas(&declared), "null");
            let mut path = position.path.to_owned();
            push_key(&mut path, key);
            let position = Position {
                path: &path,
                key,
                is_required: position.is_required && is_required && !is_nullable,
                has_siblings: members.len() > 1,
                ..position
            };
            let node = self.build_node(value.unwrap_or(&Json::Null), &declared, position);
            let is_present = value.is_some();
            Member { key: key.clone(), path, is_required, is_nullable, is_present, node }
        };
        Node::Object(all_members.map(build_member).collect())
    }

    /// The arguments with the leaves' current values.
    pub fn render(&self) -> Json {
        self.render_node(&self.root)
    }

    fn render_node(&self, node: &Node) -> Json {
        match node {
            Node::Leaf(index) => self.leaves[*index].value.clone(),
            Node::Array(items) => {
                Json::Array(items.iter().map(|item| self.render_node(item)).collect())
            }
            Node::Object(members) => {
                let rendered = members.iter().filter_map(|member| {
                    let value = self.render_node(&member.node);
                    (member.is_present || value != Json::Null).then(|| (member.key.clone(), value))
                });
                Json::Object(rendered.collect())
            }
        }
    }

    pub fn prune(&self) -> Pruned {
        self.prune_node(&self.root)
    }

    fn has_support(&self, node: &Node) -> bool {
        match node {
            Node::Leaf(index) => self.leaves[*index].state == State::Supported,
            Node::Array(items) => items.iter().any(|item| self.has_support(item)),
            Node::Object(members) => members.iter().any(|member| self.has_support(&member.node)),
        }
    }

    fn prune_node(&self, node: &Node) -> Pruned {
        let mut pruned = Pruned::default();
        pruned.arguments = match node {
            Node::Leaf(index) => {
                let Argument { path, value, state, .. } = &self.leaves[*index];
                if let State::Unsupported(reason) = *state {
                    pruned.missing.push(Ungrounded { path: path.clone(), reason });
                }
                value.clone()
            }
            Node::Array(items) => {
                let has_support = self.has_support(node);
                let kept = items.iter().filter_map(|item| {
                    let child = self.prune_node(item);
                    // Without one of its numbers, a series or a coordinate would mean something else.
                    let can_omit = has_support && !matches!(child.arguments, Json::Number(_));
                    pruned.merge_child(child, can_omit && !self.has_support(item))
                });
                Json::Array(kept.collect())
            }
            Node::Object(members) => {
                let kept = members.iter().filter_map(|member| {
                    let mut child = self.prune_node(&member.node);
                    let is_optional = !member.is_required || member.is_nullable;
                    if child.arguments == Json::Null && is_optional {
                        return member.is_present.then(|| (member.key.clone(), Json::Null));
                    }
                    let has_support = self.has_support(&member.node);
                    // A list with no supported item is reported as a whole.
                    if let (Node::Array(_), false, Some(first)) =
                        (&member.node, has_support, child.missing.first())
                    {
                        child.missing =
                            vec![Ungrounded { path: member.path.clone(), reason: first.reason }];
                    }
                    let value = pruned.merge_child(child, is_optional && !has_support);
                    let value = value.or(member.is_required.then_some(Json::Null))?;
                    (member.is_present || value != Json::Null).then(|| (member.key.clone(), value))
                });
                Json::Object(kept.collect())
            }
        };
        pruned
    }
}

impl Pruned {
    /// The value of `child`, unless it has unsupported values and `can_omit` is true.
    fn merge_child(&mut self, mut child: Pruned, can_omit: bool) -> Option<Json> {
        self.omitted.append(&mut child.omitted);
        if can_omit && !child.missing.is_empty() {
            self.omitted.append(&mut child.missing);
            return None;
        }
        self.missing.append(&mut child.missing);
        Some(child.arguments)
    }
}
