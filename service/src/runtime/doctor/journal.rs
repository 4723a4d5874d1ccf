//! What `pith doctor` says of the journal.

use crate::storage::disk::{Room, size_in_words};
use std::fs;
use std::io::{self, ErrorKind};
use std::time::Duration;

use super::Finding;
use super::Level::{Fault, Fine, Warning};
use crate::redirect::Redirector;
use crate::redirect::journal::{SET_ASIDE, Segment};

/// A segment is closed, counted and deleted within a few minutes.
const OVERDUE: Duration = Duration::from_mins(15);

pub(crate) fn examine(redirector: &Redirector) -> Vec<Finding> {
    let folder = std::path::absolute(redirector.journal.folder()).unwrap_or_default().display().to_string();
    match look(redirector, &folder) {
        Ok(findings) => findings,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            vec![Warning.of(format!(
                "There is no {folder}. `pith serve` makes it; if that has run, check PITH_DATA_DIR."
            ))]
        }
        Err(error) => vec![Fault.of(format!(
            "Pith can’t use {folder}: {error}. Give it to the user that runs Pith, on a disk with room."
        ))],
    }
}

fn look(redirector: &Redirector, folder: &str) -> io::Result<Vec<Finding>> {
    let path = redirector.journal.folder();
    io::Write::write_all(&mut tempfile::tempfile_in(&path)?, &[0; 4096])?;
    let is_served = redirector.store.data_folder.is_claimed();
    let segments =
        Vec::from_iter(redirector.journal.list()?.paths.iter().flat_map(|path| Segment::open(path)));
    let is_set_aside = |entry: &fs::DirEntry| entry.path().extension().is_some_and(|it| it == SET_ASIDE);

    let mut findings = vec![Fine.of(format!(
        "{folder} takes writes, and {} server is using it.",
        if is_served { "a" } else { "no" }
    ))];
    let room = Room::of(&path)?;
    if room.is_low() {
        findings.push(Warning.of(format!("Its disk has only {} free. Make room.", size_in_words(room.free))));
    }
    if redirector.store.instance_id.get().is_some()
        && segments.iter().any(|segment| segment.is_foreign(&redirector.store))
    {
        findings.push(Fault.of(
            "It has clicks of another database or a newer release. Check DATABASE_URL and PITH_DATA_DIR.",
        ));
    } else if !is_served && !segments.is_empty() {
        findings.push(Warning.of(
            "It may have clicks that aren’t counted yet. Start the server, or run `pith journal drain`.",
        ));
    } else if segments
        .iter()
        .rev()
        .skip(1)
        .any(|segment| redirector.store.now().since(segment.created) > OVERDUE)
    {
        findings.push(Warning.of(
            "Clicks have waited in it for over 15 minutes. The server’s log says why it can’t count them.",
        ));
    }
    if fs::read_dir(&path)?.flatten().any(|entry| is_set_aside(&entry)) {
        findings
            .push(Warning.of("It has .set-aside files, which hold visitors’ IP addresses. Delete them, \
             or move them to their own instance’s journal as .clicks."));
    }
    Ok(findings)
}
