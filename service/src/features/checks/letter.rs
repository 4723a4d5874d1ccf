//! The letter that tells a workspace’s owners of its broken links.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::identity::teams;
use crate::links::{self, Filter, LinkStore, Listing, Mark};
use crate::outgoing::{self, Written};
use crate::storage::jobs::{Job, Outcome};
use crate::{Result, WorkspaceId};

const MOST_LINKS_NAMED: u64 = 20;

pub(crate) async fn broken(link_store: &LinkStore, workspace_id: WorkspaceId) -> Result<Option<Written>> {
    let filter = Filter { mark: Some(Mark::Broken), ..Filter::default() };
    let listing = Listing { filter, limit: Some(MOST_LINKS_NAMED), ..Listing::default() };
    let page = links::list_in(link_store, Some(workspace_id), &listing).await?;
    let base = &link_store.store.link_settings().base_url;
    // A mail program that opened the short links would add clicks to them.
    let line = |link: &links::Link| {
        format!("/{}\n  {base}/app/links/{}?workspace={workspace_id}\n", link.address(), link.id)
    };
    let text = format!(
        "These links lead to pages that have been gone on several checks in a row.\n\n{}\nAll of them: \
         {base}/?status=broken&workspace={workspace_id}\n",
        page.items.iter().map(line).collect::<String>()
    );
    let to = teams::owner_emails(&link_store.identity.store, workspace_id).await?;
    Ok((!page.items.is_empty()).then(|| Written {
        to,
        subject: format!("Broken links on {}", base.authority()),
        text,
    }))
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "letter", rename_all = "snake_case")]
pub(crate) enum Letter {
    Broken { workspace: WorkspaceId },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SendBrokenLinks {
    pub letter: Letter,
}

impl Job for SendBrokenLinks {
    const NAME: &str = "mail";
    const ABOUT: &str = "Sending a letter";
    const LANE: &str = "mail";

    type Context = LinkStore;

    async fn run(self, link_store: &Arc<LinkStore>, attempt: i16) -> Result<Outcome> {
        let Letter::Broken { workspace } = self.letter;
        Ok(outgoing::send(link_store.identity.mailer.as_ref(), broken(link_store, workspace), attempt)
            .await?
            .into())
    }
}
