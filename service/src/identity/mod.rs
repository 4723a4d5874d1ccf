//! People and their workspaces.

pub mod accounts;
pub(crate) mod entity;
mod error;
pub mod joining;
mod password;
pub mod policy;
pub mod teams;
pub mod workspaces;

use std::sync::Arc;

use accounts::bearer::SeenKeys;
use accounts::provider::Provider;
use accounts::revocation::Pausable;
pub use entity::account::{EmailState, Status};
pub use error::AccountError;
use password::Hasher;
use policy::{CurrentPolicy, Policy};

use crate::outgoing::Mailer;
use crate::storage::Store;
use crate::tasks::Tasks;

/// What this node holds in order to know who is asking.
pub struct Identity {
    pub(crate) store: Arc<Store>,
    pub(crate) tasks: Tasks,
    pub(crate) policy: CurrentPolicy,
    pub(crate) mailer: Option<Mailer>,
    pub(crate) provider: Option<Provider>,
    pub(crate) hasher: Hasher,
    pub(crate) seen_keys: SeenKeys,
    /// What the layers above keep that ends with its maker's access.
    pub(crate) pausables: Vec<Box<dyn Pausable>>,
}

impl Identity {
    pub fn sends_mail(&self) -> bool {
        self.mailer.is_some()
    }

    pub fn policy(&self) -> Arc<Policy> {
        self.policy.get()
    }
}
