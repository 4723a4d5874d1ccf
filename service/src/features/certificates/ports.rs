//! The ports that a node should listen on and can't. They are noted in the database, for `doctor` and the
//! pages.

use std::collections::BTreeMap;
use std::time::Duration;

use sea_orm::DbErr;
use serde::{Deserialize, Serialize};

use super::Certificates;
use crate::Time;
use crate::storage::settings::{self, Setting};

/// A node notes its faults again after half of this, so older ones are of a node that is gone.
const TERM: Duration = Duration::from_mins(2);

#[derive(Clone, Debug, PartialEq)]
pub struct PortFault {
    pub is_https: bool,
    /// The cause, and what to do.
    pub text: String,
}

/// By node.
#[derive(Default, Serialize, Deserialize)]
struct Noted(BTreeMap<String, (Time, Vec<String>)>);

impl Setting for Noted {
    const NAME: &str = "port_faults";
    const STAND_IN: Option<fn() -> Self> = Some(Self::default);
}

impl Certificates {
    pub fn set_port_faults(&self, faults: Vec<PortFault>) {
        *self.port_faults.lock() = faults;
    }

    pub(super) fn can_answer_challenges(&self) -> bool {
        self.port_faults.lock().iter().all(|fault| fault.is_https)
    }
}

/// Those of every node.
pub(crate) async fn faults(certificates: &Certificates) -> Result<Vec<String>, DbErr> {
    let store = &certificates.store;
    let Noted(noted) = settings::get(store.read()).await?.unwrap_or_default();
    let current = noted.into_iter().filter(|(_, (at, _))| at.apart_from(store.now()) < TERM);
    Ok(current
        .flat_map(|(node, (_, texts))| texts.into_iter().map(move |it| format!("The server {node} {it}")))
        .collect())
}

pub(super) async fn note(certificates: &Certificates) -> Result<(), DbErr> {
    let Certificates { store, node, .. } = certificates;
    let now = store.now();
    let ours = Vec::from_iter(certificates.port_faults.lock().iter().map(|fault| fault.text.clone()));
    let Noted(noted) = settings::get(store.read()).await?.unwrap_or_default();
    if noted.get(node).map_or(ours.is_empty(), |(at, texts)| *texts == ours && at.apart_from(now) < TERM / 2)
    {
        return Ok(());
    }
    let txn = store.begin().await?;
    settings::lock(&txn).await?;
    let Noted(mut noted) = settings::get(&txn).await?.unwrap_or_default();
    noted.insert(node.clone(), (now, ours));
    noted.retain(|_, (at, texts)| !texts.is_empty() && at.apart_from(now) < TERM);
    settings::set(&txn, &Noted(noted)).await?;
    txn.commit().await
}
