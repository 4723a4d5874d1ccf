//! A command that root runs mustn't leave files in the data folder that the service can't open.

use std::fs;
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::Path;

/// Gives root's files there to the folder's owner. It follows no link.
pub fn restore_owner(data_dir: &Path) {
    let Ok(owner) = data_dir.metadata() else { return };
    if owner.uid() == 0 || !rustix::process::geteuid().is_root() {
        return;
    }
    let inner = ["journal", "backups", "snapshot"].map(|name| data_dir.join(name));
    let inner = inner.into_iter().filter(|folder| !folder.is_symlink());
    let entries = [data_dir.to_owned()].into_iter().chain(inner).flat_map(fs::read_dir).flatten().flatten();
    // A file with a second name may be one of root's from elsewhere.
    let is_to_give = |file: fs::Metadata| file.uid() == 0 && (file.is_dir() || file.nlink() == 1);
    for entry in entries.filter(|entry| entry.metadata().is_ok_and(is_to_give)) {
        if let Err(error) = lchown(entry.path(), Some(owner.uid()), Some(owner.gid())) {
            eprintln!("pith: warning: {} still belongs to root: {error}", entry.path().display());
        }
    }
}
