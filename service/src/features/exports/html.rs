//! A page for each address that sends browsers on, for a host that only serves files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::redirects::Redirect;

const FILE: &str = "index.html";
/// What file systems allow in a name.
const LONGEST_NAME: usize = 255;

/// Whether an address can be a folder of its own.
pub(super) fn can_hold(address: &str) -> bool {
    let is_a_name = |name: &str| !matches!(name, "" | "." | ".." | FILE) && name.len() <= LONGEST_NAME;
    address.split('/').all(is_a_name) && !address.contains('\\')
}

/// Each file's path, and what is in it.
pub(super) fn files(redirect: &Redirect) -> impl Iterator<Item = (String, String)> {
    let to = html_escape::encode_quoted_attribute(&redirect.destination);
    let page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"robots\" content=\"noindex\">\n\
         <meta http-equiv=\"refresh\" content=\"0; url={to}\">\n<title>Redirecting</title>\n\
         <p><a href=\"{to}\">{to}</a></p>\n</html>\n"
    );
    redirect.addresses.iter().map(move |address| (format!("{address}/{FILE}"), page.clone()))
}

/// It overwrites nothing, so two codes that differ only in letter case can't become one unnoticed.
pub(super) fn write(folder: &Path, redirect: &Redirect) -> io::Result<()> {
    files(redirect).try_for_each(|(name, page)| {
        let path = folder.join(&name);
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| File::create_new(path)?.write_all(page.as_bytes()))
            .map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))
    })
}
