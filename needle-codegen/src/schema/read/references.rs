//! Finds the schema that a reference names, and the scope in which to read it.
//!
//! A plain JSON pointer needs no registry, so most schemas never pay for one.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use percent_encoding::percent_decode_str;
use referencing::{Registry, Retrieve, Uri, uri};
use serde_json::Value;

use super::dialect::Dialect;
use crate::schema::documents::Documents;
use crate::schema::json::join;

/// For each dynamic anchor, the outermost schema that has it. `$recursiveAnchor` has the name "".
pub(super) type Anchors<'d> = Rc<BTreeMap<&'d str, *const Value>>;

/// What a schema inherits from those around it.
#[derive(Clone)]
pub(super) struct Scope<'d> {
    pub document: usize,
    pub dialect: Dialect,
    pub anchors: Anchors<'d>,
    base: Rc<Uri<String>>,
    /// The nearest schema with an id, where pointers start.
    resource: &'d Value,
}

/// A schema and where it stands.
pub(super) struct Place<'d> {
    pub value: &'d Value,
    pub pointer: String,
    pub scope: Scope<'d>,
}

pub(super) enum Failure {
    /// That document is yet to be loaded.
    Wanted(Uri<String>),
    Unresolved(String),
}

/// How a value is reached from the one that holds it.
enum Step<'d> {
    Document(usize),
    Key(&'d Value, &'d str),
    Index(&'d Value, usize),
}

pub(super) struct References<'d> {
    documents: &'d Documents<'d>,
    registry: OnceCell<Result<Registry<'d>, String>>,
    steps: OnceCell<HashMap<*const Value, (&'d Value, Step<'d>)>>,
    dynamic_anchors: HashMap<*const Value, Vec<(&'d str, *const Value)>>,
}

/// Answers for every document that is not loaded, so that only a reference in use can fail.
struct Placeholders;

impl Retrieve for Placeholders {
    fn retrieve(&self, _: &Uri<String>) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Ok(Value::Bool(true))
    }
}

impl<'d> References<'d> {
    pub fn new(documents: &'d Documents<'d>) -> Self {
        let (registry, steps) = (OnceCell::new(), OnceCell::new());
        Self { documents, registry, steps, dynamic_anchors: HashMap::new() }
    }

    pub fn root(&mut self) -> Place<'d> {
        let mut scope = self.document_scope(0);
        self.bind_anchors(&mut scope);
        Place { value: scope.resource, pointer: String::new(), scope }
    }

    /// The scope of `schema`, which stands directly in a schema of scope `outer`.
    pub fn descend(&mut self, outer: &Scope<'d>, schema: &'d Value) -> Scope<'d> {
        let mut scope = outer.clone();
        if scope.enter(schema) {
            self.bind_anchors(&mut scope);
        }
        scope
    }

    pub fn resolve(
        &mut self,
        scope: &Scope<'d>,
        keyword: &str,
        reference: &str,
    ) -> Result<Place<'d>, Failure> {
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let mut target = self.find(scope, document, fragment)?;
        let anchor = match keyword {
            "$dynamicRef" if target["$dynamicAnchor"] == fragment => Some(fragment),
            "$recursiveRef" if target["$recursiveAnchor"] == true => Some(""),
            _ => None,
        };
        if let Some(outermost) = anchor.and_then(|name| scope.anchors.get(name)) {
            target = self.steps()[outermost].0;
        }
        let mut place = self.place_of(target);
        place.scope.anchors = scope.anchors.clone();
        self.bind_anchors(&mut place.scope);
        Ok(place)
    }

    fn find(
        &self,
        scope: &Scope<'d>,
        document: &str,
        fragment: &str,
    ) -> Result<&'d Value, Failure> {
        let unresolved = |reason: &dyn ToString| Failure::Unresolved(reason.to_string());
        let lookup = |reference: &str| {
            let registry = self.registry().as_ref().map_err(|reason| unresolved(reason))?;
            let found = registry.resolver((*scope.base).clone()).lookup(reference);
            let found = found.map(|found| self.steps().get(&std::ptr::from_ref(found.contents())));
            Ok(found.ok().flatten().map(|&(value, _)| value))
        };
        let (mut resource, mut address) = (scope.resource, String::new());
        if !document.is_empty() {
            let by_id = uri::resolve_against(&(*scope.base).borrow(), document).ok();
            let found = by_id.as_ref().map(|uri| lookup(uri.as_str())).transpose()?.flatten();
            let file = self.file_meant(scope, document, by_id.as_ref(), found);
            let uri = file.or(by_id).ok_or_else(|| {
                unresolved(&format!("it makes no URI with the id {}; write it in full", scope.base))
            })?;
            address = uri.to_string();
            resource = match (lookup(&address)?, self.documents.missing.get(uri.as_str())) {
                (Some(resource), _) => resource,
                (None, Some(reason)) => return Err(unresolved(reason)),
                (None, None) => return Err(Failure::Wanted(uri)),
            };
        }
        if fragment.is_empty() || fragment.starts_with('/') {
            let pointer = percent_decode_str(fragment).decode_utf8_lossy();
            // Many schemas use ids as labels, and mean their pointers from the top of the file.
            let top = document.is_empty().then(|| &self.documents.loaded[scope.document].value);
            let target = resource.pointer(&pointer).or_else(|| top?.pointer(&pointer));
            let schema = target.filter(|target| target.is_object() || target.is_boolean());
            schema.ok_or_else(|| unresolved(&"no schema is at that pointer"))
        } else {
            lookup(&format!("{address}#{fragment}"))?
                .ok_or_else(|| unresolved(&"no schema has that anchor"))
        }
    }

    /// The file that a relative reference means, whatever the id of the file that it stands in.
    /// `by_id` is the reference resolved against that id, and `found` the schema that has this URI.
    fn file_meant(
        &self,
        scope: &Scope<'d>,
        reference: &str,
        by_id: Option<&Uri<String>>,
        found: Option<&Value>,
    ) -> Option<Uri<String>> {
        let documents = self.documents;
        let file = documents.beside(scope.document, reference)?;
        // An inner id may move to another folder, and then the URI alone counts.
        let top = self.document_scope(scope.document).base;
        if uri::resolve_against(&(*top).borrow(), reference).ok().as_ref() != by_id {
            return None;
        }
        let Some(found) = found else {
            return by_id.and_then(|uri| documents.supplied(uri)).is_none().then_some(file);
        };
        // Files in different folders can end up with one URI.
        let other = documents.loaded.iter().position(|it| std::ptr::eq(&it.value, found))?;
        let is_other_file = other != scope.document && documents.loaded[other].home.is_some();
        (is_other_file && documents.neighbour(&file)?.is_file()).then_some(file)
    }

    fn registry(&self) -> &Result<Registry<'d>, String> {
        self.registry.get_or_init(|| {
            let resources = self.documents.loaded.iter().enumerate().map(|(index, document)| {
                let draft = self.document_scope(index).dialect.draft();
                (document.uri.as_str(), draft.create_resource_ref(&document.value))
            });
            (Registry::new().retriever(Placeholders).extend(resources))
                .and_then(|registry| registry.prepare())
                .map_err(|error| error.to_string())
        })
    }

    fn steps(&self) -> &HashMap<*const Value, (&'d Value, Step<'d>)> {
        self.steps.get_or_init(|| {
            let documents = self.documents.loaded.iter().enumerate();
            let mut stack: Vec<_> = documents
                .map(|(index, document)| (&document.value, Step::Document(index)))
                .collect();
            let mut steps = HashMap::new();
            while let Some((value, step)) = stack.pop() {
                match value {
                    Value::Object(members) => stack
                        .extend(members.iter().map(|(key, inner)| (inner, Step::Key(value, key)))),
                    Value::Array(items) => stack.extend(
                        items.iter().enumerate().map(|(at, inner)| (inner, Step::Index(value, at))),
                    ),
                    Value::Bool(_) => {}
                    _ => continue,
                }
                steps.insert(std::ptr::from_ref(value), (value, step));
            }
            steps
        })
    }

    fn place_of(&self, value: &'d Value) -> Place<'d> {
        let (outer, key) = match self.steps()[&std::ptr::from_ref(value)].1 {
            Step::Document(index) => {
                return Place { value, pointer: String::new(), scope: self.document_scope(index) };
            }
            Step::Key(outer, key) => (outer, key.to_owned()),
            Step::Index(outer, index) => (outer, index.to_string()),
        };
        let Place { pointer, mut scope, .. } = self.place_of(outer);
        scope.enter(value);
        Place { value, pointer: join(&pointer, &key), scope }
    }

    /// A document that states no draft is in that of the schema.
    fn document_scope(&self, index: usize) -> Scope<'d> {
        let loaded = &self.documents.loaded;
        let resource = &loaded[index].value;
        let dialect = Dialect::stated_by(resource).or(Dialect::stated_by(&loaded[0].value));
        let dialect = dialect.unwrap_or(Dialect::Unstated);
        let base = Rc::new(loaded[index].uri.clone());
        let mut scope = Scope { document: index, dialect, anchors: Rc::default(), base, resource };
        scope.enter(resource);
        scope
    }

    /// Binds the dynamic anchors of the scope's resource that nothing further out has bound.
    fn bind_anchors(&mut self, scope: &mut Scope<'d>) {
        if scope.dialect < Dialect::Draft2019 {
            return;
        }
        let (resource, draft) = (scope.resource, scope.dialect.draft());
        let anchors = self.dynamic_anchors.entry(resource).or_insert_with(|| {
            let mut anchors = Vec::new();
            if resource["$recursiveAnchor"] == true {
                anchors.push(("", std::ptr::from_ref(resource)));
            }
            let mut stack = vec![resource];
            while let Some(schema) = stack.pop() {
                if let Some(name) = schema["$dynamicAnchor"].as_str() {
                    anchors.push((name, std::ptr::from_ref(schema)));
                }
                stack.extend(draft.subresources_of(schema).filter(|it| draft.id_of(it).is_none()));
            }
            anchors
        });
        for &(name, schema) in anchors.iter() {
            if !scope.anchors.contains_key(name) {
                Rc::make_mut(&mut scope.anchors).insert(name, schema);
            }
        }
    }
}

impl<'d> Scope<'d> {
    /// Moves into `schema`, and says whether it has an id of its own. An id that is no URI, as
    /// old schemas have for a label, changes nothing.
    fn enter(&mut self, schema: &'d Value) -> bool {
        let id = self.dialect.draft().id_of(schema).and_then(|id| id.split('#').next());
        let id = id.filter(|id| !id.is_empty());
        let Some(Ok(base)) = id.map(|id| uri::resolve_against(&(*self.base).borrow(), id)) else {
            return false;
        };
        (self.base, self.resource) = (Rc::new(base), schema);
        self.dialect = Dialect::stated_by(schema).unwrap_or(self.dialect);
        true
    }
}
