//! Text in, messages out, and pipes that nobody reads any more.

use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Result, bail};

pub const NOT_UTF8: &str = "is not UTF-8; save it in that encoding";

/// A file, or standard input for `-`, without a byte-order mark.
pub fn read(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let (name, text) = match path.to_str() {
        Some("-") => ("standard input".into(), io::read_to_string(io::stdin())),
        _ => (path.to_string_lossy(), fs::read_to_string(path)),
    };
    match text {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').into()),
        Err(error) if error.kind() == ErrorKind::InvalidData => bail!("{name} {NOT_UTF8}"),
        Err(error) => bail!("cannot read {name}: {error}"),
    }
}

/// Writes to standard error, where `eprintln!` would panic if that is closed.
pub fn tell(kind: &str, message: impl Display) {
    writeln!(io::stderr(), "{kind}: {message:#}").ok();
}

/// Whoever reads the output has had enough of it, which is no fault.
pub fn is_closed(error: &io::Error) -> bool {
    error.kind() == ErrorKind::BrokenPipe
}

/// For output that the exit code does not depend on.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if is_closed(&error) { Ok(()) } else { Err(error) })
}
