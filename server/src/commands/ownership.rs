//! A command that root runs mustn't leave files in the data folder that the service can't open.

use std::fs;
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::Path;

/// Gives root's files there to the folder's owner. It follows no link.
pub fn hand_back(data_dir: &Path) {
    let Some(owner) =
        data_dir.metadata().ok().filter(|it| it.uid() != 0 && rustix::process::geteuid().is_root())
    else {
        return;
    };
    let journal = Some(data_dir.join("journal")).filter(|folder| !folder.is_symlink());
    let entries = [data_dir.to_owned()].into_iter().chain(journal).flat_map(fs::read_dir).flatten().flatten();
    for entry in entries
        .filter(|entry| entry.metadata().is_ok_and(|it| it.uid() == 0 && (it.is_dir() || it.nlink() == 1)))
    {
        if let Err(error) = lchown(entry.path(), Some(owner.uid()), Some(owner.gid())) {
            eprintln!("pith: warning: {} still belongs to root: {error}", entry.path().display());
        }
    }
}
