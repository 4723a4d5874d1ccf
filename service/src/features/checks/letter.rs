//! The letter that tells a workspace’s owners of its broken links.

use std::sync::Arc;
use std::time::Duration;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use super::entity::{Column, Entity};
use crate::identity::teams;
use crate::links::{self, Filter, LinkStore, Listing, Mark};
use crate::outgoing::{self, Written};
use crate::storage::jobs::{self, Job, Outcome};
use crate::{Result, WorkspaceId};

const MOST_LINKS_NAMED: u64 = 20;

/// One letter, an hour from now, tells of all that break meanwhile.
pub(super) async fn post(link_store: &LinkStore, workspace: WorkspaceId) -> Result<()> {
    if link_store.identity.sends_mail() {
        let letter = SendBrokenLinks { letter: Letter::Broken { workspace } }.to_queue();
        let store = &link_store.store;
        jobs::enqueue_once(store.write(), store.now(), letter.after(Duration::from_hours(1))).await?;
    }
    Ok(())
}

async fn broken(link_store: &LinkStore, workspace_id: WorkspaceId) -> Result<Option<Written>> {
    let filter = Filter { mark: Some(Mark::Broken), ..Filter::default() };
    let listing = Listing { filter, limit: Some(MOST_LINKS_NAMED), ..Listing::default() };
    let page = links::list_in(link_store, Some(workspace_id), &listing).await?;
    let base = &link_store.store.link_settings().base_url;
    // A mail program that opened the short links would add clicks to them.
    let ids = page.items.iter().map(|link| link.id);
    let rows = Entity::find().filter(Column::LinkId.is_in(ids)).all(link_store.store.read()).await?;
    let line = |link: &links::Link| {
        let fault = rows.iter().find(|row| row.link_id == link.id).map_or("", |row| &row.fault);
        let meanwhile = match link.stand_in() {
            Some(_) if link.controls.archive.is_some() => " Visitors go to an archived copy.",
            Some(_) => " Visitors go to the fallback.",
            None => "",
        };
        let page = format!("{base}/app/links/{}?workspace={workspace_id}", link.id);
        format!("/{}\n  {fault}{meanwhile}\n  {page}\n", link.address())
    };
    let text = format!(
        "These links have failed several checks in a row. On each one’s page you can change its destination, \
         use an archived copy, or accept a new site.\n\n{}\nAll of them: \
         {base}/?status=broken&workspace={workspace_id}\n",
        page.items.iter().map(line).collect::<String>()
    );
    let to = teams::owner_emails(&link_store.store, workspace_id).await?;
    Ok((!page.items.is_empty())
        .then(|| Written::new(to, format!("Broken links on {}", base.authority()), text)))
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
