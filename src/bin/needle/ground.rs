//! `needle ground`.

use std::io::Write;

use anyhow::Result;
use clap::Args;
use needle::ground::{self, Evidence, Reason};
use needle::{Facts, Json, Spacing};

use crate::jobs::{self, Job, object};
use crate::schema::Schema;

/// List the parts of each value that its text gives no evidence for
#[derive(Args)]
pub struct Ground {
    #[command(flatten)]
    schema: Schema,
    /// What the texts do not say, such as "date: 2026-03-01; locale: en-GB"
    #[arg(long, value_name = "TEXT")]
    facts: Option<Facts>,
    /// Read {"text", "value"} from each line of standard input, and write {"ungrounded"} for it
    #[arg(long, required = true)]
    jsonl: bool,
    /// Add "reasons" for the paths that fail, and "spans" in bytes for those that pass
    #[arg(long)]
    details: bool,
}

impl Ground {
    pub fn run(&self, out: &mut (impl Write + Send)) -> Result<()> {
        let grammar = self.schema.compile(Spacing::Flexible)?.grammar;
        let facts = self.facts.clone().unwrap_or_default();
        let worker = |job: &Job| {
            let evidence = Evidence::new(job.string("text")?, &facts);
            let found = ground::check(&grammar, &job.get("value")?.to_string(), [&evidence])?;
            let paths =
                Json::Array(found.ungrounded.iter().map(|it| it.path.as_str().into()).collect());
            if !self.details {
                return Ok(object([("ungrounded", paths)]));
            }
            let reasons = found.ungrounded.into_iter().map(|it| (it.path, name(it.reason).into()));
            let offset = |offset: usize| Json::Number((offset as i64).into());
            let spans = found
                .spans
                .into_iter()
                .map(|it| (it.path, Json::Array([it.span.start, it.span.end].map(offset).into())));
            let (reasons, spans) = (Json::Object(reasons.collect()), Json::Object(spans.collect()));
            Ok(object([("ungrounded", paths), ("reasons", reasons), ("spans", spans)]))
        };
        jobs::serve(out, vec![worker])
    }
}

fn name(reason: Reason) -> &'static str {
    match reason {
        Reason::UnlicensedYear => "unlicensed year",
        Reason::Ambiguous => "ambiguous",
        Reason::Negated => "negated",
        _ => "absent",
    }
}
