//! The options that name a model, on this machine or on a server.

use std::env::{self, VarError};
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use needle::{CallFormat, Json, LocalModel, Needle, NeedleTool, Server};

const DEFAULT_MODEL: &str = "HuggingFaceTB/SmolLM2-360M-Instruct";
const KEY_VARIABLE: &str = "NEEDLE_API_KEY";

#[derive(Args)]
pub struct Model {
    #[arg(long, value_name = "ID", help = format!(
        "A Hugging Face id, a folder or a GGUF file [default: {DEFAULT_MODEL}], or the server's \
         name for a model"
    ))]
    model: Option<PathBuf>,
    /// How many threads run the model [default: one for each core]
    #[arg(long, value_name = "N", conflicts_with = "server")]
    threads: Option<usize>,
    /// Ask this OpenAI-compatible server, with the key in NEEDLE_API_KEY if it needs one
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// How long a request to the server may take [default: 120]
    #[arg(long, value_name = "SECONDS", requires = "server")]
    timeout: Option<u64>,
    /// How many lines of --jsonl are with the server at once
    #[arg(long, value_name = "N", default_value = "8", requires = "server")]
    concurrency: NonZeroU8,
    /// Set a member of each request to the server, or leave it out with null; repeat for more
    #[arg(long, num_args = 2, value_names = ["NAME", "JSON"], requires = "server")]
    parameter: Vec<String>,
}

impl Model {
    /// Also gives `format` with the model's own tokens for its markers.
    pub fn local(&self, format: Option<CallFormat>) -> Result<(Needle, Option<CallFormat>)> {
        let name = self.model.clone().unwrap_or(DEFAULT_MODEL.into());
        let threads = self.threads.unwrap_or(0);
        if name.extension().is_some_and(|it| it.eq_ignore_ascii_case("gguf")) {
            #[cfg(not(feature = "llama-cpp"))]
            bail!("a GGUF file needs this command built with `--features cli,llama-cpp`");
            #[cfg(feature = "llama-cpp")]
            {
                let model = needle::llama_cpp::GgufModel::load(name)?.threads(threads);
                let format = format.map(|it| it.special_tokens(|marker| model.token_id(marker)));
                return Ok((Needle::new(model), format));
            }
        }
        let model = LocalModel::load(name)?.threads(threads);
        let format = format.map(|it| it.special_tokens(|marker| model.token_id(marker)));
        Ok((Needle::new(model), format))
    }

    /// A handle for each request that may be under way, if there is a server.
    pub fn servers(&self) -> Result<Option<Vec<Server>>> {
        let Some(url) = &self.server else { return Ok(None) };
        let key = match env::var(KEY_VARIABLE) {
            // That error would show the key.
            Err(VarError::NotUnicode(_)) => bail!("{KEY_VARIABLE} is not UTF-8"),
            key => key.unwrap_or_default(),
        };
        let mut server = Server::new(url)?.api_key(&key)?;
        if let Some(model) = &self.model {
            server = server.model(&model.to_string_lossy());
        }
        if let Some(seconds) = self.timeout {
            server = server.timeout(Duration::from_secs(seconds));
        }
        for [name, value] in self.parameter.as_chunks().0 {
            let value = Json::from_json(value).with_context(|| format!("{name} must be JSON"))?;
            server = server.parameter(name, value);
        }
        Ok(Some(vec![server; self.concurrency.get().into()]))
    }
}
