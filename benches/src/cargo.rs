//! Times Cargo on a scratch project. It needs Linux.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

/// The root of this repository.
pub fn checkout() -> Result<PathBuf> {
    Ok(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize()?)
}

/// The CPU time of Cargo and its children, in seconds.
pub fn time(folder: &Path, arguments: &[&str]) -> Result<f64> {
    let before = children_time()?;
    let mut cargo = Command::new("cargo");
    cargo.args(arguments).args(["--quiet", "--target-dir=target"]).current_dir(folder);
    ensure!(cargo.status()?.success(), "cargo {} failed", arguments.join(" "));
    Ok(children_time()? - before)
}

/// The user and system time of the children that have ended, in seconds.
fn children_time() -> Result<f64> {
    const TICKS_A_SECOND: f64 = 100.0;
    let stat = fs::read_to_string("/proc/self/stat")?;
    let after_name = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    Ok(after_name.skip(13).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_A_SECOND)
}
