//! The file that a command is given to read, where `-` is standard input.

use std::fs::File;
use std::os::fd::AsFd;
use std::path::Path;

use anyhow::{Context, Result};

/// A file that can be read twice. A pipe is copied to a temporary one.
pub fn seekable(path: &Path) -> Result<File> {
    let open = || {
        let is_input = path == Path::new("-");
        let mut given = if is_input {
            File::from(std::io::stdin().as_fd().try_clone_to_owned()?)
        } else {
            File::open(path)?
        };
        if given.metadata()?.is_file() {
            return Ok(given);
        }
        let mut copy = tempfile::tempfile()?;
        std::io::copy(&mut given, &mut copy).map(|_| copy)
    };
    open().with_context(|| format!("can't read {}", path.display()))
}
