//! The schema's text, and the other documents that it turns out to refer to.
//!
//! A document comes from the caller, from the standard's meta-schemas or from a neighbouring file,
//! never from the network.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};
use referencing::{SPECIFICATIONS, Uri, uri};
use serde_json::Value;

use super::Options;
use super::json::{MAX_BYTES, Spellings, join};
use super::tool::{Tool, unwrap_tool};
use crate::problem::Problem;

const MAX_DOCUMENTS: usize = 1_000;
/// The schema is read again for each step from document to document.
const MAX_STEPS: usize = 64;

pub(super) struct Document {
    pub uri: Uri<String>,
    /// What errors call it.
    pub name: Option<String>,
    pub value: Value,
    /// The `file:` URI that it was read from.
    pub home: Option<Uri<String>>,
}

/// A document's index, and a JSON pointer into it.
pub(super) type Address = (usize, String);

/// The schema at `from` has a `$ref` to the one at `to`.
pub(super) struct Link {
    pub from: Address,
    pub to: Address,
}

pub(super) struct Documents<'o> {
    options: &'o Options,
    /// The index of each document that the caller has registered.
    registered: OnceCell<HashMap<Uri<String>, usize>>,
    steps: usize,
    /// The schema itself comes first.
    pub loaded: Vec<Document>,
    /// Why each of these URIs has no document.
    pub missing: HashMap<String, String>,
    pub files: Vec<PathBuf>,
    pub spellings: Spellings,
    pub tool: Tool,
}

impl<'o> Documents<'o> {
    pub fn new(text: &str, options: &'o Options) -> Result<Self, Vec<Problem>> {
        let name = options.path.as_ref().map(|path| path.display().to_string());
        let mut spellings = Spellings::default();
        let root = spellings.parse(text).map_err(|kind| {
            vec![Problem {
                file: name.clone(),
                pointer: String::new(),
                keyword: String::new(),
                kind,
            }]
        })?;
        let (tool, mut value) = unwrap_tool(root, &spellings).map_err(|problems| {
            let set_file = |problem| Problem { file: name.clone(), ..problem };
            Vec::from_iter(problems.into_iter().map(set_file))
        })?;
        prepare(&mut value, options.path.is_some());
        let home = options.path.as_deref().map(file_uri);
        let uri = home.clone().unwrap_or_else(|| uri::from_str("").expect("it has a default"));
        let loaded = vec![Document { uri, name, value, home }];
        Ok(Self {
            options,
            registered: OnceCell::new(),
            steps: 0,
            loaded,
            missing: HashMap::new(),
            files: Vec::new(),
            spellings,
            tool,
        })
    }

    /// Puts each URI among the loaded documents or the missing ones.
    pub fn load(&mut self, wanted: impl IntoIterator<Item = Uri<String>>) {
        self.steps += 1;
        for uri in wanted {
            let known = self.loaded.iter().any(|document| document.uri == uri);
            match if known { Err("it is not a schema".to_owned()) } else { self.fetch(&uri) } {
                Ok(document) => self.loaded.push(document),
                Err(reason) => drop(self.missing.insert(uri.into_string(), reason)),
            }
        }
    }

    /// The name and the text of a registered document or a standard meta-schema.
    pub fn supplied(&self, uri: &Uri<String>) -> Option<(String, String)> {
        let registered = self.registered.get_or_init(|| {
            let base = self.loaded[0].uri.borrow();
            let documents =
                self.options.documents.iter().enumerate().filter_map(|(index, document)| {
                    let name = escape(document.0.trim_end_matches('#'));
                    Some((uri::resolve_against(&base, &name).ok()?, index))
                });
            documents.collect()
        });
        registered.get(uri).map(|&index| self.options.documents[index].clone()).or_else(|| {
            let standard = SPECIFICATIONS.resolver(uri.clone()).lookup("#").ok()?;
            Some((uri.to_string(), standard.contents().to_string()))
        })
    }

    /// The file that a relative path names, from the folder of a document that is a file.
    pub fn beside(&self, document: usize, reference: &str) -> Option<Uri<String>> {
        let home = self.loaded[document].home.as_ref();
        let home = home.filter(|_| !reference.starts_with('/') && !has_scheme(reference))?;
        uri::resolve_against(&home.borrow(), reference).ok()
    }

    fn fetch(&mut self, uri: &Uri<String>) -> Result<Document, String> {
        if self.loaded.len() == MAX_DOCUMENTS {
            return Err(format!("a schema may use at most {MAX_DOCUMENTS} documents"));
        }
        if self.steps > MAX_STEPS {
            return Err(format!(
                "a document may be at most {MAX_STEPS} references from the schema"
            ));
        }
        let mut home = None;
        let (name, text) = if let Some(document) = self.supplied(uri) {
            document
        } else if let Some(path) = self.neighbour(uri) {
            home = Some(file_uri(&path));
            // A pipe or a terminal might never end.
            if path.exists() && !path.is_file() {
                return Err(format!("{} is not a file", path.display()));
            }
            let text = read_file(&path).map_err(|error| format!("{}: {error}", path.display()))?;
            self.files.push(path.clone());
            (path.display().to_string(), text)
        } else {
            return Err("nothing is downloaded; register that document with `document`".to_owned());
        };
        let mut value = self.spellings.parse(&text).map_err(|kind| format!("{name} {kind}"))?;
        prepare(&mut value, home.is_some());
        Ok(Document { uri: uri.clone(), name: Some(name), value, home })
    }

    /// The file that `uri` names. A schema published under an id has its neighbours beside that id.
    pub fn neighbour(&self, uri: &Uri<String>) -> Option<PathBuf> {
        let path = self.options.path.as_ref()?;
        let decode = |text| percent_decode_str(text).decode_utf8().ok();
        if let Some(absolute) = uri.as_str().strip_prefix("file:///") {
            let root = if cfg!(windows) { "" } else { "/" };
            return Some(Path::new(root).join(&*decode(absolute)?));
        }
        let root = &self.loaded[0].value;
        let id = root.get("$id").or(root.get("id"))?.as_str()?;
        let relative = uri.as_str().strip_prefix(id.rsplit_once('/')?.0)?.strip_prefix('/')?;
        Some(path.parent()?.join(&*decode(relative)?))
    }

    /// The schema as compact JSON. Other documents move under `$defs`, and references become pointers.
    pub fn bundle(&self, links: &[Link]) -> String {
        let root = &self.loaded[0].value;
        let is_whole = self.loaded.len() == 1 && links.is_empty();
        if is_whole || root.get("$defs").is_some_and(|defs| !defs.is_object()) {
            return self.spellings.write(root);
        }
        let mut bundle = root.clone();
        let mut homes = vec![String::new()];
        for document in &self.loaded[1..] {
            let mut key = document.uri.path().as_str().rsplit('/').next().unwrap_or("").to_owned();
            while bundle["$defs"].get(&key).is_some() {
                key.push('_');
            }
            bundle["$defs"][&key] = document.value.clone();
            homes.push(join("/$defs", &key));
        }
        let locate = |(document, pointer): &Address| format!("{}{pointer}", homes[*document]);
        let mut enclosing = HashSet::new();
        for link in links {
            let from = locate(&link.from);
            if let Some(schema) = bundle.pointer_mut(&from) {
                schema["$ref"] = uri::pointer_reference(&locate(&link.to)).into();
            }
            enclosing.extend(from.match_indices('/').map(|(end, _)| from[..end].to_owned()));
            enclosing.insert(from);
        }
        // An id around a reference would make it start from there, not from the root.
        for pointer in enclosing.iter().filter(|pointer| !pointer.is_empty()) {
            if let Some(Value::Object(schema)) = bundle.pointer_mut(pointer) {
                schema.retain(|key, value| !(matches!(&**key, "$id" | "id") && value.is_string()));
            }
        }
        self.spellings.write(&bundle)
    }
}

/// Makes a URI of a file name as people write it, with spaces or accents.
fn escape(reference: &str) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'\\')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    utf8_percent_encode(reference, ESCAPED).to_string()
}

/// The registry refuses a whole document for one reference that makes no URI, used or not.
fn prepare(document: &mut Value, is_file: bool) {
    let has_paths = escape_references(document);
    // No path can start from an id such as `urn:a:b`, so the file's own place stands in for it.
    if let (true, Value::Object(root)) = (is_file && has_paths, document) {
        root.retain(|key, id| {
            let is_opaque = id.as_str().is_some_and(|id| has_scheme(id) && !id.contains(":/"));
            !(matches!(&**key, "$id" | "id") && is_opaque)
        });
    }
}

fn has_scheme(reference: &str) -> bool {
    reference.split(['/', '#']).next().is_some_and(|first| first.contains(':'))
}

/// Says whether some reference is a path.
fn escape_references(value: &mut Value) -> bool {
    let mut has_paths = false;
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| has_paths |= escape_references(it)),
        Value::Object(members) => {
            for (key, value) in members {
                match (&**key, value) {
                    ("$ref", Value::String(text)) if !text.starts_with('#') => {
                        *text = escape(text);
                        has_paths |= !has_scheme(text);
                    }
                    ("const" | "enum" | "default" | "examples", _) => {}
                    (_, value) => has_paths |= escape_references(value),
                }
            }
        }
        _ => {}
    }
    has_paths
}

/// Of a file past the limit it reads only enough to tell.
pub(crate) fn read_file(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(io::Error::other(format!("it has more than {MAX_BYTES} bytes")));
    }
    String::from_utf8(bytes)
        .map_err(|_| io::Error::other("it is not UTF-8; save it in that encoding"))
}

fn file_uri(path: &Path) -> Uri<String> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let segments = path
        .components()
        .filter(|part| *part != Component::RootDir)
        .map(|part| utf8_percent_encode(&part.as_os_str().to_string_lossy(), ESCAPED).to_string());
    uri::from_str(&format!("file:///{}", segments.collect::<Vec<_>>().join("/")))
        .expect("every character that a URI cannot hold is escaped")
}
