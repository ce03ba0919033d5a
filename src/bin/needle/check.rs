//! `needle check`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use needle::{Constraint, Grammar, Spacing, Vocab};

use crate::schema::{Schema, byte_vocab};
use crate::streams::{read, tell, unless_closed};

/// Say whether a matcher would allow each instance, and if not, where and why
#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    schema: Schema,
    /// Judge the whitespace too; otherwise it is passed over as layout
    #[arg(long)]
    exact: bool,
    /// Files that hold one JSON document each; `-` is standard input
    #[arg(value_name = "INSTANCE", default_value = "-")]
    instances: Vec<PathBuf>,
}

impl Check {
    pub fn run(&self, out: &mut impl Write) -> Result<ExitCode> {
        let (grammar, vocab) = (self.schema.compile(Spacing::Flexible)?.grammar, byte_vocab()?);
        let constraint = grammar.bind(&vocab)?;
        let mut status = 0;
        for path in &self.instances {
            let fault = read(path).and_then(|text| self.fault(&grammar, &constraint, &text));
            let name = path.display();
            match fault {
                Ok(None) => unless_closed(writeln!(out, "{name}: allowed"))?,
                Ok(Some(fault)) => {
                    status = status.max(1);
                    unless_closed(writeln!(out, "{name}: {fault}"))?;
                }
                Err(error) => {
                    status = 2;
                    tell("error", error);
                }
            }
        }
        Ok(ExitCode::from(status))
    }

    fn fault(
        &self,
        grammar: &Grammar,
        constraint: &Constraint,
        text: &str,
    ) -> Result<Option<String>> {
        if let Err(error) = grammar.validate(text) {
            return Ok(Some(format!("invalid: {error}")));
        }
        let Some(offset) = self.stop(constraint, text) else { return Ok(None) };
        let before = &text[..text.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        let reason = self.reason(grammar, constraint.vocab(), text, offset)?;
        Ok(Some(format!("valid, but not allowed: {reason} (line {line}, column {column})")))
    }

    /// Why a valid text is stopped at `offset`: by the first looser policy that gets further.
    fn reason(
        &self,
        grammar: &Grammar,
        vocab: &Vocab,
        text: &str,
        offset: usize,
    ) -> Result<&'static str> {
        let policy = grammar.policy();
        let loosened = [
            (policy.any_order(true), "keys come in declared order, unless --any-order"),
            (policy.any_order(true).extra_keys(true), "undeclared keys need --extra-keys"),
        ];
        for (policy, reason) in loosened {
            if self.stop(&grammar.bind_with(vocab, policy)?, text).is_none_or(|stop| stop > offset)
            {
                return Ok(reason);
            }
        }
        Ok(match text.as_bytes().get(offset) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => {
                "whitespace is at most one space, inside the root"
            }
            Some(b'[' | b'{') => "nesting stops at 64 levels",
            _ => {
                "a matcher leaves out needless escapes, fractions on integers, and numbers that \
                  are too long for their Rust type"
            }
        })
    }

    /// The offset at which a matcher stops a text that is JSON, if it does.
    fn stop(&self, constraint: &Constraint, text: &str) -> Option<usize> {
        let mut matcher = constraint.matcher();
        let (mut in_string, mut is_escaped) = (false, false);
        for (offset, byte) in text.bytes().enumerate() {
            let is_layout = !self.exact && !in_string && byte.is_ascii_whitespace();
            if !is_layout && matcher.advance(byte.into()).is_err() {
                return Some(offset);
            }
            in_string ^= byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
        }
        (!matcher.is_complete()).then_some(text.len())
    }
}
