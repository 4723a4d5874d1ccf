use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use tokio::process::{Child, Command};

use super::{Install, eventually};

/// A small file system over an install's data folder, which only its servers see. It outlasts each of them.
pub struct SmallDisk {
    /// The data folder, as a test reaches it.
    pub path: PathBuf,
    _holder: Child,
}

impl SmallDisk {
    /// It starts with a copy of what the folder has.
    pub async fn under(install: &mut Install, megabytes: u32) -> Self {
        let folder = install.database.data_dir();
        fs::create_dir_all(&folder).unwrap();
        let mount =
            r#"cd "$1" && mount -t tmpfs -o "size=$2m" tmpfs "$1" && cp -r . "$1" && touch "$1/ready""#;
        let holder = Command::new("unshare")
            .args(["--mount", "--map-root-user", "sh", "-c", &format!("{mount} && exec sleep 3600"), "sh"])
            .args([folder.to_str().unwrap(), &megabytes.to_string()])
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let id = holder.id().unwrap().to_string();
        let path = Path::new("/proc").join(&id).join("root").join(folder.strip_prefix("/").unwrap());
        eventually(true, async || path.join("ready").exists()).await;
        install.wrapper = ["nsenter", "--target", &id, "--user", "--mount", "--preserve-credentials"]
            .map(String::from)
            .into();
        Self { path, _holder: holder }
    }

    /// Takes all but so many kilobytes of what is free.
    pub fn fill(&self, leaving: u64) {
        let mut filler =
            fs::OpenOptions::new().create(true).append(true).open(self.path.join("filler")).unwrap();
        let full = std::iter::repeat_with(|| filler.write_all(&[0; 4_096])).find_map(Result::err).unwrap();
        assert_eq!(full.kind(), ErrorKind::StorageFull);
        filler.set_len(filler.metadata().unwrap().len() - (leaving << 10)).unwrap();
    }

    pub fn make_room(&self) {
        fs::remove_file(self.path.join("filler")).unwrap();
    }

    pub fn free_bytes(&self) -> u64 {
        let disk = rustix::fs::statvfs(&self.path).unwrap();
        disk.f_bavail * disk.f_frsize
    }
}
