//! `Build`, which a build script calls.
//!
//! Everything is made in memory before anything is written, and the output holds no path or time,
//! so the same input gives the same bytes anywhere.

mod bake;
mod error;
#[cfg(feature = "cc")]
mod export;
mod files;
mod lists;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use needle_runtime::{Grammar, NeedleTool, Spacing, Vocab};
use proc_macro2::TokenStream;
use quote::quote;

pub use error::BuildError;

use crate::types::names::{Case, Scope};
use crate::types::{Source, Surroundings, Types, ident};
use crate::{Compiler, ProblemKind, SchemaError, Tokens};
use bake::Recipe;
use files::{Directives, Output};
use lists::List;

/// Turns schema files into Rust types, and bakes token masks, from a build script.
///
/// ```no_run
/// needle_codegen::Build::new()
///     .schema("schemas/receipt.json")
///     .tokenizer("tokenizer.json")
///     .compile()?;
/// # Ok::<(), needle_codegen::BuildError>(())
/// ```
///
/// `needle::include_schemas!()` then brings in the type `Receipt` and the static `baked::RECEIPT`.
#[derive(Clone, Debug, Default)]
#[must_use = "nothing is built until `compile` is called"]
pub struct Build {
    compiler: Compiler,
    schemas: Vec<PathBuf>,
    lists: Vec<PathBuf>,
    /// The name and the schema of each type that schemars describes.
    described: Vec<(String, String)>,
    tools: Vec<(&'static str, Grammar)>,
    formats: Vec<(String, Grammar)>,
    tokenizer: Option<PathBuf>,
    vocab: Option<Vocab>,
    end_tokens: Vec<String>,
    serde: bool,
    masks_only: bool,
    capacity: Option<usize>,
    out_dir: PathBuf,
}

impl Build {
    /// A build of nothing yet, with the defaults of [`Compiler::new`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a schema, a tool definition or a folder of them, by its path from the package's root.
    ///
    /// Its type is named after its title, else after its file.
    pub fn schema(mut self, path: impl AsRef<Path>) -> Self {
        self.schemas.push(path.as_ref().into());
        self
    }

    /// Adds every `.json` file in a folder and below it.
    pub fn schemas(self, folder: impl AsRef<Path>) -> Self {
        self.schema(folder)
    }

    /// Adds a list of tools in OpenAI's or MCP's form. Each tool's arguments become a struct, and
    /// `home.json` also becomes the enum `HomeCall`, for `needle::Tools::of`.
    pub fn tools(mut self, path: impl AsRef<Path>) -> Self {
        self.lists.push(path.as_ref().into());
        self
    }

    /// Bakes the masks of a derived type, whose crate must be a build-dependency too.
    pub fn tool<T: NeedleTool>(mut self) -> Self {
        self.tools.push((std::any::type_name::<T>(), T::grammar()));
        self
    }

    /// Bakes the masks of a `Format`'s or a `CallFormat`'s grammar, under that grammar's own policy.
    /// `name` gives the static's, as `tool calls` gives `baked::TOOL_CALLS`.
    pub fn format(mut self, name: &str, grammar: Grammar) -> Self {
        self.formats.push((name.into(), grammar));
        self
    }

    /// Bakes the masks of a type that implements schemars' `JsonSchema`, from its schema.
    ///
    /// The output is valid under that schema, which may allow more than the type reads.
    #[cfg(feature = "schemars")]
    pub fn json_schema<T: schemars::JsonSchema>(mut self) -> Self {
        let schema = schemars::SchemaGenerator::default().into_root_schema_for::<T>();
        self.described.push((T::schema_name().into(), schema.to_value().to_string()));
        self
    }

    /// Bakes masks for the vocabulary of a `tokenizer.json`, a GGUF, or a tiktoken file with its
    /// model's configs beside it. For a bare tiktoken file see [`Tokens::read_tiktoken`].
    pub fn tokenizer(self, path: impl AsRef<Path>) -> Self {
        Self { tokenizer: Some(path.as_ref().into()), vocab: None, ..self }
    }

    /// Bakes masks for a vocabulary from anywhere else. It brings its own end tokens.
    pub fn vocab(self, vocab: Vocab) -> Self {
        Self { vocab: Some(vocab), tokenizer: None, ..self }
    }

    /// Names the tokens that end an answer. By default they are found as [`Tokens::read`] does.
    pub fn end_tokens(self, tokens: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { end_tokens: tokens.into_iter().map(Into::into).collect(), ..self }
    }

    /// Implements `Serialize` and `Deserialize` too. `needle` needs its feature `serde` for this.
    pub fn serde(self, serde: bool) -> Self {
        Self { serde, ..self }
    }

    /// Writes only the module `baked` and no types, for a crate that has no allocator.
    pub fn masks_only(self, masks_only: bool) -> Self {
        Self { masks_only, ..self }
    }

    /// Sizes the baked matcher types, which never allocate, for this many items in a unique array
    /// and members in an object that takes undeclared keys. The default is 32. It is raised for a
    /// grammar that declares or requires more.
    pub fn capacity(self, capacity: usize) -> Self {
        Self { capacity: Some(capacity), ..self }
    }

    /// Writes to another folder. A relative one is inside `OUT_DIR`, where
    /// `include_schemas!("folder")` finds it, so that one script can run several builds.
    pub fn out_dir(self, folder: impl AsRef<Path>) -> Self {
        Self { out_dir: folder.as_ref().into(), ..self }
    }

    /// Lets an object's keys come in any order.
    pub fn any_order(self, any_order: bool) -> Self {
        Self { compiler: self.compiler.any_order(any_order), ..self }
    }

    /// Allows undeclared keys wherever the schema does not forbid them.
    pub fn extra_keys(self, extra_keys: bool) -> Self {
        Self { compiler: self.compiler.extra_keys(extra_keys), ..self }
    }

    /// Sets where spaces go.
    pub fn spacing(self, spacing: Spacing) -> Self {
        Self { compiler: self.compiler.spacing(spacing), ..self }
    }

    /// With `false`, `format` only annotates.
    pub fn assert_formats(self, assert_formats: bool) -> Self {
        Self { compiler: self.compiler.assert_formats(assert_formats), ..self }
    }

    /// Registers a schema that others may refer to by `uri`. Nothing is ever fetched.
    pub fn document(self, uri: &str, text: &str) -> Self {
        Self { compiler: self.compiler.document(uri, text), ..self }
    }

    /// Writes the code and the tables, and tells Cargo what to watch.
    ///
    /// # Errors
    ///
    /// The problems of all the schemas together, or what is wrong with the tokenizer or a file.
    pub fn compile(&self) -> Result<(), BuildError> {
        self.write(|_, _, _| TokenStream::new()).map(drop)
    }

    /// Gives the folder that it wrote to. `more` is told the grammars and whether they are baked;
    /// it may add files, and gives further code.
    fn write(
        &self,
        more: impl FnOnce(&[Recipe], bool, &mut Output) -> TokenStream,
    ) -> Result<PathBuf, BuildError> {
        let cargo_dir = std::env::var_os("OUT_DIR").map(PathBuf::from);
        if cargo_dir.is_none() && self.out_dir.is_relative() {
            return Err(BuildError::NoOutDir);
        }
        let mut directives = Directives::default();
        let output = self.generate(&mut directives, more);
        if cargo_dir.is_some() {
            directives.0.iter().for_each(|line| println!("{line}"));
        }
        let folder = cargo_dir.unwrap_or_default().join(&self.out_dir);
        output?.write(&folder).map(|()| folder)
    }

    fn generate(
        &self,
        directives: &mut Directives,
        more: impl FnOnce(&[Recipe], bool, &mut Output) -> TokenStream,
    ) -> Result<Output, BuildError> {
        let (schemas, lists) = self.types(directives)?;
        let vocab = self.read_vocab(directives)?;
        let (mut output, mut code) = (Output::default(), TokenStream::new());
        let (mut constants, mut recipes) = (Scope::new(Case::Shouty), Vec::new());
        for types in schemas {
            let constant = constants.name(types.root_name());
            if self.masks_only {
                let name = types.root_name().into();
                recipes.push(Recipe { name, constant, grammar: types.grammar, programs: None });
                continue;
            }
            let stem = constant.to_lowercase();
            let (module, baked) = (ident(&format!("__{stem}")), ident(&constant));
            let items = types.code(&Surroundings {
                machine: output.bytes(format!("{stem}.machine"), types.machine_bytes()),
                schema_json: output.text(format!("{stem}.json"), types.schema_json()),
                baked: vocab.is_some().then(|| quote!(super::baked::#baked)),
                serde: self.serde,
            });
            code.extend(quote! {
                #[allow(unused_imports)]
                pub use #module::*;
                mod #module { #items }
            });
            let (name, programs) = (types.root_name().into(), quote!(super::#module::__PROGRAMS));
            recipes.push(Recipe {
                name,
                constant,
                grammar: types.grammar,
                programs: Some(programs),
            });
        }
        code.extend(lists.iter().filter(|_| !self.masks_only).map(List::code));
        for (path, grammar) in &self.tools {
            let name = without_modules(path);
            let grammar = grammar.clone().with_policy(self.compiler.policy);
            recipes.push(Recipe { constant: constants.name(&name), name, grammar, programs: None });
        }
        for (name, schema) in &self.described {
            let (name, grammar) = (name.clone(), self.compiler.compile(schema)?);
            recipes.push(Recipe { constant: constants.name(&name), name, grammar, programs: None });
        }
        for (name, grammar) in self.formats.iter().cloned() {
            recipes.push(Recipe { constant: constants.name(&name), name, grammar, programs: None });
        }
        if let Some(vocab) = &vocab {
            code.extend(bake::bake(&recipes, vocab, self.capacity, &mut output)?);
        }
        code.extend(more(&recipes, vocab.is_some(), &mut output));
        let file = syn::parse2(code).expect("generated code is made of whole items");
        let code = prettyplease::unparse(&file);
        output
            .text("needle.rs".into(), &format!("// @generated by Needle. Do not edit.\n\n{code}"));
        Ok(output)
    }

    /// Each schema file once.
    fn paths(&self, directives: &mut Directives) -> Result<Vec<PathBuf>, BuildError> {
        let mut paths = Vec::new();
        for path in &self.schemas {
            directives.watch(path);
            paths.extend(if path.is_dir() { files::json_files(path)? } else { vec![path.clone()] });
        }
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let mut seen = HashSet::new();
        paths.retain(|path| seen.insert(real(path)));
        Ok(paths)
    }

    fn types(&self, directives: &mut Directives) -> Result<(Vec<Types>, Vec<List>), BuildError> {
        let mut problems = Vec::new();
        let mut note = |error: SchemaError| problems.extend_from_slice(error.problems());
        // Every root has its name before any type inside one can take it.
        let (mut scope, mut sources) = (Scope::of_types(), Vec::new());
        for path in self.paths(directives)? {
            match Source::read(&path, &self.compiler) {
                Ok(source) => sources.push((scope.name(&source.title()), source, path)),
                Err(error) => note(error),
            }
        }
        let mut lists = Vec::new();
        for path in &self.lists {
            directives.watch(path);
            let mut list = List::new(path, &mut scope);
            match Source::read_list(path, &self.compiler) {
                Ok(tools) if tools.is_empty() => {
                    let kind = ProblemKind::Malformed { expected: "a list of at least one tool" };
                    note(SchemaError::of_whole(kind).in_file(path));
                }
                Ok(tools) => {
                    for (name, source) in tools {
                        let root = scope.name(&name);
                        list.tools.push((name, root.clone()));
                        sources.push((root, source, path.clone()));
                    }
                }
                Err(error) => note(error),
            }
            lists.push(list);
        }
        let mut schemas = Vec::new();
        for (root, source, path) in sources {
            source.files().for_each(|file| directives.watch(file));
            if root != Scope::new(Case::Camel).name(&source.title()) {
                let file = path.display();
                directives.warn(&format!("{file}: its name is taken, so its type is `{root}`"));
            }
            match source.into_types(root, &mut scope, &self.compiler) {
                Ok(types) => {
                    types.notes.iter().for_each(|note| directives.warn(note));
                    schemas.push(types);
                }
                Err(error) => note(error),
            }
        }
        // A file that several schemas refer to has its problems found by each.
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert(problem.to_string()));
        if problems.is_empty() {
            Ok((schemas, lists))
        } else {
            Err(SchemaError::from(problems).into())
        }
    }

    fn read_vocab(&self, directives: &mut Directives) -> Result<Option<Vocab>, BuildError> {
        let Some(path) = &self.tokenizer else {
            let baked = self.tools.len() + self.described.len() + self.formats.len();
            let is_needed = (baked > 0 || self.masks_only) && self.vocab.is_none()
                || !self.end_tokens.is_empty();
            return if is_needed { Err(BuildError::NoTokenizer) } else { Ok(self.vocab.clone()) };
        };
        directives.watch(path);
        let tokens = if self.end_tokens.is_empty() {
            // Cargo would run the script every time for a file that is not there.
            let configs = Tokens::CONFIG_FILES.map(|name| path.with_file_name(name));
            configs.iter().filter(|it| it.exists()).for_each(|config| directives.watch(config));
            Tokens::read(path)?
        } else {
            Tokens::read_with_ends(path, &self.end_tokens)?
        };
        Ok(Some(Vocab::new(tokens.bytes, &tokens.end_ids)?))
    }
}

/// `alloc::vec::Vec<billing::Invoice>` as `Vec<Invoice>`.
fn without_modules(type_name: &str) -> String {
    let paths = type_name.split_inclusive(|c: char| !(c.is_alphanumeric() || "_:".contains(c)));
    paths.filter_map(|path| path.rsplit("::").next()).collect()
}
