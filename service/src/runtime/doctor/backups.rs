//! What `pith doctor` says of the backups.

use std::path::Path;

use super::Finding;
use super::Level::{Fault, Fine, Warning};
use crate::features::backup::Backups;

pub(super) async fn examine(backups: &Backups) -> Vec<Finding> {
    let every = backups.schedule.every;
    if !backups.schedule.is_on() {
        return vec![Fine.of("Pith makes none by itself. To have it do so, set PITH_BACKUP_HOURS.")];
    }
    // The look at the database has reported any fault.
    let (Ok(last), Ok(age)) = (backups.last().await, backups.age().await) else { return Vec::new() };
    let Some(last) = last else {
        return vec![Warning.of("There is none yet. A running server makes one once there is an account.")];
    };
    let age = age.unwrap_or_default();
    let text = format!(
        "The last good one is {:.1} hours old, and has {} links: {} on {}.",
        age.as_secs_f64() / 3_600.0,
        last.links,
        last.file,
        last.node
    );
    let is_missing = !backups.store.is_postgres() && !Path::new(&last.file).exists();
    vec![match age > every * 2 {
        true => Fault.of(format!("{text} Start the server, or see why it makes none under Admin, Machines.")),
        false if is_missing => Warning.of(format!("{text} That file is no longer there.")),
        false => Fine.of(text),
    }]
}
