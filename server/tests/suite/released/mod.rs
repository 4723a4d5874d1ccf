//! What has been released stays: programs go on working, and stored data goes on opening.
//!
//! With `UPDATE_SNAPSHOTS=1`, these tests add what is new to their files. They take nothing out of the
//! surface.

mod conversion;
mod fixtures;
mod interrupted;
mod settings;
mod surface;

use std::path::{Path, PathBuf};

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[track_caller]
fn is_current(path: &str, text: &str) {
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(in_checkout(path), text).unwrap();
    }
    let is_same = std::fs::read_to_string(in_checkout(path)).unwrap() == text;
    assert!(is_same, "{path} is out of date; run UPDATE_SNAPSHOTS=1 cargo test --test suite released::");
}
