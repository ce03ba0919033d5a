//! Brings single files from the hub into its cache, and gives up on a transfer that has stalled.
//!
//! hf-hub has no time-out, and takes a client for only some of its requests. So its futures are run
//! here and dropped when no data comes, which also frees the file's lock for the next try.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::Duration;
use std::{fs, io, panic, thread};

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClientBuilder, HFError, HFRepository, RepoTypeModel};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::time::{Instant, timeout};

use crate::LoadError;

/// A model on the hub.
pub struct Repo {
    id: String,
    files: HFRepository<RepoTypeModel>,
    /// How long a transfer may get no data.
    idle_timeout: Duration,
}

impl Repo {
    pub fn new(
        client: HFClientBuilder,
        id: &str,
        idle_timeout: Duration,
    ) -> Result<Repo, LoadError> {
        let (owner, name) = split_id(id).ok_or_else(|| LoadError::NotFound { model: id.into() })?;
        let client = client.build().map_err(|error| failed(id, &error))?;
        Ok(Repo { id: id.into(), files: client.model(owner, name), idle_timeout })
    }

    pub fn not_found(&self) -> LoadError {
        LoadError::NotFound { model: self.id.clone() }
    }

    pub fn build_offline_error(&self, file: &str) -> LoadError {
        LoadError::Offline { model: self.id.clone(), file: file.into() }
    }

    /// The cache's folder for the model, if `file` is there. This makes no request.
    pub fn folder_with(&self, file: &str) -> Option<PathBuf> {
        let request = self.files.download_file().filename(file).local_files_only(true);
        Some(block_on(request.send()).ok()?.parent()?.into())
    }

    /// A file of the same commit as `snapshot_directory`, or of the latest. `None` if the model has no such file.
    pub fn download(
        &self,
        file: &str,
        snapshot_directory: Option<&Path>,
    ) -> Result<Option<PathBuf>, LoadError> {
        // Another tool's or an earlier load's 404 is recorded in the cache, for that commit.
        let cached = snapshot_directory.and_then(get_commit).map(|commit| {
            let request = self.files.download_file().filename(file).revision(commit);
            block_on(request.local_files_only(true).send())
        });
        let result = match cached {
            None | Some(Err(HFError::LocalEntryNotFound { .. })) => {
                self.transfer(file, snapshot_directory, false)
            }
            Some(result) => result,
        };
        match result {
            Ok(path) => Ok(Some(path)),
            Err(HFError::EntryNotFound { .. }) => Ok(None),
            Err(HFError::AuthRequired { .. } | HFError::Forbidden { .. }) => Err(self.not_found()),
            Err(error) => Err(failed(&self.id, &error)),
        }
    }

    /// Downloads a file that is in the cache again.
    pub fn replace(&self, path: &Path) -> Result<(), LoadError> {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        self.transfer(&file, path.parent(), true).map(drop).map_err(|error| LoadError::Download {
            model: self.id.clone(),
            reason: format!(
                "{} is damaged, and fetching it again failed: {}",
                path.display(),
                with_cause(&error)
            ),
        })
    }

    fn transfer(
        &self,
        file: &str,
        snapshot_directory: Option<&Path>,
        anew: bool,
    ) -> Result<PathBuf, HFError> {
        let commit = snapshot_directory.and_then(get_commit);
        let bar = Bar::new(file);
        let request = self.files.download_file().filename(file).maybe_revision(commit);
        let request = request.force_download(anew).progress(bar.clone());
        let path = block_on(async {
            let (mut transfer, mut latest) = (pin!(request.send()), (0, Instant::now()));
            loop {
                match timeout(self.idle_timeout / 8, &mut transfer).await {
                    Ok(result) => return result,
                    Err(_) if bar.0.position() != latest.0 => {
                        latest = (bar.0.position(), Instant::now());
                    }
                    Err(_) if latest.1.elapsed() < self.idle_timeout => {}
                    Err(_) => {
                        let reason = format!("no data came for {file} in {:?}", self.idle_timeout);
                        return Err(HFError::Other(reason));
                    }
                }
            }
        })?;
        // hf-hub stores whatever body it gets, an error page too.
        let len = path.metadata()?.len();
        if let Some(promised) = bar.0.length().filter(|&promised| promised != 0 && promised != len)
        {
            // Where the file is a link, the cache's own copy goes too.
            let copy = path.is_symlink().then(|| path.canonicalize()).transpose()?;
            copy.iter().chain([&path]).try_for_each(fs::remove_file)?;
            if !anew {
                return self.transfer(file, snapshot_directory, true);
            }
            return Err(HFError::Other(format!(
                "{len} bytes came for {file}, which has {promised}"
            )));
        }
        Ok(path)
    }
}

fn get_commit(snapshot: &Path) -> Option<&str> {
    snapshot.file_name()?.to_str()
}

/// On a thread of its own, because the caller may be inside another runtime.
fn block_on(
    future: impl Future<Output = Result<PathBuf, HFError>> + Send,
) -> Result<PathBuf, HFError> {
    let run = || -> io::Result<_> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let result = runtime.block_on(future);
        // A wait for a lock or a name server cannot be cancelled.
        runtime.shutdown_background();
        Ok(result)
    };
    thread::scope(|scope| scope.spawn(run).join().unwrap_or_else(|it| panic::resume_unwind(it)))?
}

/// Anything but `owner/name` is a mistyped path, which the hub has no business hearing about.
fn split_id(id: &str) -> Option<(&str, &str)> {
    let is_name = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    id.split_once('/').filter(|(owner, name)| is_name(owner) && is_name(name))
}

fn failed(id: &str, error: &HFError) -> LoadError {
    LoadError::Download { model: id.into(), reason: with_cause(error) }
}

/// An HTTP error's own text is vague; the last cause says "connection refused".
fn with_cause(error: &HFError) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    match causes.last() {
        Some(root) => format!("{error}: {root}"),
        None => error.to_string(),
    }
}

/// One file's progress, drawn on standard error if that is a terminal.
#[derive(Clone)]
struct Bar(ProgressBar);

impl Bar {
    fn new(file: &str) -> Bar {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {eta}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        Bar(bar.with_message(file.to_owned()).with_finish(ProgressFinish::AndClear))
    }
}

impl ProgressHandler for Bar {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => self.0.set_length(*total_bytes),
            DownloadEvent::Progress { files } => {
                files.iter().for_each(|file| self.0.set_position(file.bytes_completed));
            }
            DownloadEvent::AggregateProgress { bytes_completed, .. } => {
                self.0.set_position(*bytes_completed);
            }
            DownloadEvent::Complete => self.0.finish_and_clear(),
        }
    }
}
