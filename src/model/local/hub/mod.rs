//! Turns a Hugging Face id into a folder in the shared Hugging Face cache.
//!
//! All the files in a snapshot come from one commit. A snapshot that has every file, or the cache's
//! record that the commit does not have it, is used with no request. Another tool may have cached
//! only some of the files, and the rest are then fetched.

mod download;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hf_hub::HFClientBuilder;

use super::weights::{self, SHARD_INDEX, SINGLE_FILE};
use super::{CHAT_TEMPLATE, CONFIG, Config, LoadError, TOKENIZER, TOKENIZER_CONFIG};
use download::Repo;

/// Maximum interval between received bytes. Large files arrive in bursts.
const IDLE_TIMEOUT_SECS: u64 = 120;
/// Not every model has these. They override the chat template and add end tokens.
const OPTIONAL_FILES: [&str; 2] = [CHAT_TEMPLATE, "generation_config.json"];

/// Fetches a model if need be, and gives what `read` makes of its folder.
pub fn load<T>(model: &Path, read: impl Fn(&Path) -> Result<T, LoadError>) -> Result<T, LoadError> {
    let seconds = env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|value| value.parse().ok());
    let idle_timeout = Duration::from_secs(seconds.unwrap_or(IDLE_TIMEOUT_SECS));
    let repo = Repo::new(HFClientBuilder::new(), &model.to_string_lossy(), idle_timeout)?;
    if is_offline(|name| env::var(name).ok()) {
        read(&find_offline_snapshot(&repo)?)
    } else {
        load_from(&repo, read)
    }
}

/// Reads the variables as huggingface_hub does. hf-hub ignores them.
fn is_offline(get_variable: impl Fn(&str) -> Option<String>) -> bool {
    let mut values =
        ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"].into_iter().filter_map(get_variable);
    let value = values.find(|value| !value.is_empty()).unwrap_or_default();
    matches!(value.to_uppercase().as_str(), "1" | "ON" | "YES" | "TRUE")
}

fn find_offline_snapshot(repo: &Repo) -> Result<PathBuf, LoadError> {
    let snapshot = repo.folder_with(CONFIG).ok_or_else(|| repo.build_offline_error(CONFIG))?;
    match find_missing_file(&snapshot) {
        Some(file) => Err(repo.build_offline_error(&file)),
        None => Ok(snapshot),
    }
}

/// Each damaged file is fetched once more. Nobody could be asked to delete it: the cache would
/// restore it from its own copy.
fn load_from<T>(repo: &Repo, read: impl Fn(&Path) -> Result<T, LoadError>) -> Result<T, LoadError> {
    let mut replaced = Vec::new();
    loop {
        let loaded = fetch_and_read(repo, &read);
        let damaged = loaded.as_ref().err().and_then(LoadError::damaged_path).map(Path::to_owned);
        match damaged.filter(|path| path.is_file() && !replaced.contains(path)) {
            Some(path) => {
                repo.replace(&path)?;
                replaced.push(path);
            }
            None => return loaded,
        }
    }
}

fn fetch_and_read<T>(
    repo: &Repo,
    read: impl Fn(&Path) -> Result<T, LoadError>,
) -> Result<T, LoadError> {
    if let Some(snapshot) = repo.folder_with(CONFIG) {
        match (download_missing_files(repo, &snapshot), find_missing_file(&snapshot)) {
            (Ok(()), None) => return read(&snapshot),
            // Only an optional file is unconfirmed. As in transformers, the cache then serves.
            (
                Err(download_error @ (LoadError::Download { .. } | LoadError::NotFound { .. })),
                None,
            ) => {
                return read(&snapshot).map_err(|error| match error {
                    LoadError::Unsupported { .. } => download_error,
                    error => error,
                });
            }
            (Err(error), _) => return Err(error),
            // The cached commit does not have the file, but the latest may.
            (Ok(()), Some(_)) => {}
        }
    }
    let mut snapshot = repo.download(CONFIG, None)?.ok_or_else(|| repo.not_found())?;
    snapshot.pop();
    download_missing_files(repo, &snapshot)?;
    // If a file that the model needs is still missing, `read` names it.
    read(&snapshot)
}

/// Makes no request for a file that is cached, or that the cache records as absent.
fn download_missing_files(repo: &Repo, snapshot: &Path) -> Result<(), LoadError> {
    // Refuse a model that cannot run before fetching gigabytes of it.
    Config::read(snapshot)?;
    let download = |file: &str| repo.download(file, Some(snapshot));
    for file in [TOKENIZER, TOKENIZER_CONFIG].into_iter().chain(OPTIONAL_FILES) {
        download(file)?;
    }
    if snapshot.join(SHARD_INDEX).is_file()
        || (download(SINGLE_FILE)?.is_none() && download(SHARD_INDEX)?.is_some())
    {
        for shard in weights::file_names(snapshot)? {
            download(&shard)?;
        }
    }
    Ok(())
}

/// The first file that every model needs and that `snapshot` does not have.
fn find_missing_file(snapshot: &Path) -> Option<String> {
    let weight_files = match weights::file_names(snapshot) {
        Ok(names) => names,
        // Reading the snapshot reports the damage.
        Err(_) if snapshot.join(SHARD_INDEX).is_file() => BTreeSet::new(),
        Err(_) => [SINGLE_FILE.into()].into(),
    };
    let mut files = [TOKENIZER.into(), TOKENIZER_CONFIG.into()].into_iter().chain(weight_files);
    files.find(|file| !snapshot.join(file).is_file())
}
