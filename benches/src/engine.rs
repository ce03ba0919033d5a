//! Needle behind the harness.

use std::cell::Cell;

use crate::harness::{Engine, has, timed};
use needle_codegen::Compiler;
use needle_runtime::{Constraint, Matcher, Vocab};

/// A compiler's settings and a vocabulary.
pub struct Needle {
    /// Compiles each schema.
    pub compiler: Compiler,
    /// What each grammar is bound to.
    pub vocab: Vocab,
    bind_nanos: Cell<u64>,
}

impl Needle {
    /// Compiles with `compiler`, and binds to `vocab`.
    pub fn new(compiler: Compiler, vocab: Vocab) -> Self {
        Self { compiler, vocab, bind_nanos: Cell::new(0) }
    }

    /// How much of the latest compilation was binding.
    pub fn bind_nanos(&self) -> u64 {
        self.bind_nanos.get()
    }
}

impl Engine for Needle {
    type Compiled = Constraint;
    type State<'a> = Matcher;

    fn compile(&self, schema: &str) -> Result<Constraint, String> {
        let grammar = self.compiler.compile(schema).map_err(|error| error.to_string())?;
        let (constraint, nanos) = timed(|| grammar.bind(&self.vocab));
        self.bind_nanos.set(nanos);
        constraint.map_err(|error| error.to_string())
    }

    fn start(compiled: &Constraint) -> Matcher {
        compiled.matcher()
    }

    fn step(matcher: &mut Matcher, mask: &mut [u32], token: u32) -> bool {
        matcher.fill_mask(mask);
        let is_allowed = has(mask, token);
        assert_eq!(matcher.advance(token).is_ok(), is_allowed, "the mask and `advance` disagree");
        is_allowed
    }

    fn is_complete(matcher: &mut Matcher, mask: &mut [u32]) -> bool {
        let end = matcher.constraint().vocab().end_ids()[0];
        Self::step(matcher, mask, end)
    }
}
