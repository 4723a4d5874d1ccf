//! Setting one of a domain's two landings in a way that can be taken back.

use serde::{Deserialize, Serialize};

use super::landings::{Landings, set_landings};
use super::{DomainId, Domains, Landing, manage};
use crate::{Actor, Code, Error, Result};

/// Stored as JSON, so a field is never renamed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LandingChange {
    /// With none, the main domain.
    host: Option<String>,
    is_root: bool,
    pub(crate) before: Option<String>,
    after: String,
}

impl LandingChange {
    /// For those who may make it. It changes nothing yet.
    pub(crate) async fn new(
        domains: &Domains,
        actor: &Actor,
        on: DomainId,
        which: Landing,
        after: String,
    ) -> Result<Self> {
        let host = (on != DomainId::MAIN).then(|| on.base_url(domains).host().to_owned());
        let mut change = Self { host, is_root: matches!(which, Landing::Root), before: None, after };
        change.before = change.part(&mut change.landings(domains, actor).await?).take();
        Ok(change)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.before.as_ref() == Some(&self.after)
    }

    pub(crate) async fn apply(&self, domains: &Domains, actor: &Actor) -> Result<()> {
        let mut landings = self.landings(domains, actor).await?;
        *self.part(&mut landings) = Some(self.after.clone());
        set_landings(domains, actor, self.host.as_deref(), landings).await
    }

    /// It leaves one that has been changed since, or that the actor may no longer change.
    pub(crate) async fn undo(self, domains: &Domains, actor: &Actor) -> Result<()> {
        let undone = async {
            let mut landings = self.landings(domains, actor).await?;
            if self.part(&mut landings).as_ref() != Some(&self.after) {
                return Ok(());
            }
            *self.part(&mut landings) = self.before.clone();
            set_landings(domains, actor, self.host.as_deref(), landings).await
        };
        undone.await.or_else(|error: Error| match error.code() {
            Code::Unavailable | Code::Internal => Err(error),
            _ => Ok(()),
        })
    }

    async fn landings(&self, domains: &Domains, actor: &Actor) -> Result<Landings> {
        let domain = match &self.host {
            Some(host) => manage::get(&domains.store, actor, host).await?,
            None => manage::main(&domains.store, actor).await?,
        };
        Ok(domain.landings)
    }

    fn part<'a>(&self, landings: &'a mut Landings) -> &'a mut Option<String> {
        if self.is_root { &mut landings.root } else { &mut landings.not_found }
    }
}
