//! Schemas and tokenizer files at run time. These need the feature `compile`.

use needle_codegen::{Compiler, Tokens};
use needle_runtime::{Grammar, Vocab};

use crate::arguments::{Bytes, New, create, slice};
use crate::grammar::Policy;
use crate::status::{Result, Status};

/// A schema that others may refer to.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    /// What a `$ref` calls it.
    pub uri: Bytes<'a>,
    /// Its JSON.
    pub text: Bytes<'a>,
}

/// How to compile a schema. All zeros is the default.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SchemaOptions<'a> {
    /// The grammar's policy.
    pub policy: Policy,
    /// `format` only annotates.
    pub ignore_formats: bool,
    /// What references may lead to. Nothing is ever fetched.
    pub documents: *const Document<'a>,
    /// How many documents there are.
    pub document_count: usize,
}

/// Compiles a JSON Schema or a tool definition. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_grammar_from_schema(
    schema: Bytes<'_>,
    options: Option<&SchemaOptions<'_>>,
    out: New<'_, Grammar>,
) -> Status {
    create(out, || {
        let mut compiler = Compiler::new();
        if let Some(&SchemaOptions { policy, ignore_formats, documents, document_count }) = options
        {
            compiler = compiler
                .spacing(policy.spacing()?)
                .any_order(policy.any_order)
                .extra_keys(policy.extra_keys)
                .assert_formats(!ignore_formats);
            // SAFETY: The caller's promise.
            for Document { uri, text } in unsafe { slice(documents, document_count, "documents") }?
            {
                compiler = compiler.document(uri.text("uri")?, text.text("text")?);
            }
        }
        Ok(compiler.compile(schema.text("schema")?)?)
    })
}

/// Reads a vocabulary from a `tokenizer.json`, a GGUF or a tiktoken file. Unless end tokens are
/// named, they come from the GGUF or from the config files beside the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_vocab_read(
    path: Bytes<'_>,
    end_tokens: *const Bytes<'_>,
    end_count: usize,
    out: New<'_, Vocab>,
) -> Status {
    create(out, || {
        // SAFETY: The caller's promise.
        let ends = unsafe { slice(end_tokens, end_count, "end_tokens") }?;
        let ends = ends.iter().map(|end| end.text("end_tokens")).collect::<Result<Vec<_>>>()?;
        let path = path.text("path")?;
        let tokens =
            if ends.is_empty() { Tokens::read(path) } else { Tokens::read_with_ends(path, &ends) }?;
        Ok(Vocab::new(tokens.bytes, &tokens.end_ids)?)
    })
}
