//! GLRMask, with its default settings.

use glrmask::{Constraint, ConstraintState, Grammar, Vocab};
use needle_harness::{Engine, Tokens, has, serve};

struct Glrmask(Vocab);

impl Glrmask {
    fn new(tokens: &Tokens) -> Self {
        let entries = (0..).zip(&tokens.bytes).filter_map(|(id, bytes)| Some((id, bytes.clone()?)));
        Self(Vocab::new(entries.collect()))
    }
}

impl Engine for Glrmask {
    type Compiled = Constraint;
    type State<'a> = ConstraintState<'a>;

    fn compile(&self, schema: &str) -> Result<Constraint, String> {
        let grammar = Grammar::from_json_schema(schema).map_err(|error| error.to_string())?;
        grammar.compile(&self.0).map_err(|error| error.to_string())
    }

    fn start(compiled: &Constraint) -> ConstraintState<'_> {
        compiled.start()
    }

    fn step(state: &mut ConstraintState<'_>, mask: &mut [u32], token: u32) -> bool {
        state.fill_mask(mask);
        has(mask, token) && state.commit_token(token)
    }

    fn is_complete(state: &mut ConstraintState<'_>, _: &mut [u32]) -> bool {
        state.is_accepting()
    }
}

fn main() -> std::io::Result<()> {
    serve(Glrmask::new)
}
