//! What the snapshot holds for one address. Postcard goes by position, so a change here is a new version.

use serde::{Deserialize, Serialize};

use crate::LinkId;
use crate::links::{Address, Gone, Redirect, Redirects};
use crate::storage::events::Cursor;

/// What a frame among the entries, or in the log, holds.
#[derive(Serialize, Deserialize)]
pub(super) enum Record {
    Entry(Entry),
    /// What comes before it has every event up to this.
    Position(Cursor),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(super) key: String,
    pub(super) state: State,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum State {
    Known {
        link_id: LinkId,
        has_fold: bool,
        /// Or why it is gone, and whether it forwarded paths.
        leads: Result<Leads, (Gone, bool)>,
    },
    /// It has changed, and has yet to be read again.
    Unsure,
    /// Its code has been freed.
    Absent,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Leads {
    host: String,
    destination: String,
    /// As JSON, so that a new control needs no new version.
    controls: Option<String>,
    is_broken: bool,
}

impl Entry {
    pub fn all(Redirects { addresses, links }: &Redirects) -> Vec<Self> {
        let entry = |address @ &Address { ref key, link_id, has_fold, .. }| {
            let leads = match Redirect::at(address, links) {
                Redirect::To { host, destination, controls, is_broken } => Ok(Leads {
                    host: host.clone(),
                    destination: destination.clone(),
                    controls: controls.as_ref().map(|controls| serde_json::json!(controls).to_string()),
                    is_broken: *is_broken,
                }),
                &Redirect::Nowhere { why, forwards_path } => Err((why, forwards_path)),
            };
            Self { key: key.clone(), state: State::Known { link_id, has_fold, leads } }
        };
        addresses.iter().map(entry).collect()
    }

    pub fn unsure(keys: &[String]) -> Vec<Self> {
        keys.iter().map(|key| Self { key: key.clone(), state: State::Unsure }).collect()
    }

    pub fn absent(key: String) -> Self {
        Self { key, state: State::Absent }
    }

    pub(super) fn may_have_fold(&self) -> bool {
        matches!(self.state, State::Known { has_fold: true, .. } | State::Unsure)
    }

    pub(super) fn into_redirects(self) -> Option<Redirects> {
        let State::Known { link_id, has_fold, leads } = self.state else { return None };
        let redirect = match leads {
            Ok(Leads { host, destination, controls, is_broken }) => {
                let controls = controls.as_deref().map(serde_json::from_str).transpose().ok()?;
                Redirect::To { host, destination, controls, is_broken }
            }
            Err((why, forwards_path)) => Redirect::Nowhere { why, forwards_path },
        };
        let address = Address { key: self.key, link_id, is_retired: false, has_fold };
        Some(Redirects { addresses: vec![address], links: [(link_id, redirect)].into() })
    }
}
