//! Keeping the text that links are searched by as this release makes it.

use std::sync::Arc;

use sea_orm::sea_query::Expr;
use sea_orm::{EntityTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use crate::links::LinkStore;
use crate::links::batch::Batch;
use crate::links::finding::{Filter, Scan};
use crate::links::link::{self, Link};
use crate::links::tables::entity::url;
use crate::links::tables::text_of;
use crate::storage::jobs::{Job, Outcome};
use crate::{LinkId, Result};

/// Writes that text again for every link whose own differs, after a release has changed how it is made.
pub(crate) async fn index_links(link_store: &LinkStore) -> Result<()> {
    for status in [None, Some(link::Status::Deleted)] {
        let mut scan = Scan::new(link_store, &Filter { status, ..Filter::default() }).await?;
        while let Some(bare) = scan.next(&link_store.rules).await? {
            let mut links = Link::complete(link_store.store.read(), bare).await?;
            links.retain(|link| !text_of(link).is_ascii());
            if links.is_empty() {
                continue;
            }
            let batch =
                Batch::begin(link_store, Vec::from_iter(links.iter().map(|link| link.workspace_id))).await?;
            for link in Link::load(&batch.txn, &Vec::from_iter(links.iter().map(|link| link.id))).await? {
                let update =
                    url::Entity::update_many().col_expr(url::Column::SearchText, Expr::val(text_of(&link)));
                update.filter(LinkId::rows(&[link.id])).exec(&batch.txn).await?;
            }
            batch.commit().await?;
        }
    }
    Ok(())
}

/// A migration queues it.
#[derive(Serialize, Deserialize)]
pub(crate) struct IndexLinks {}

impl Job for IndexLinks {
    const NAME: &str = "index_links";
    const ABOUT: &str = "Indexing links for search";

    type Context = LinkStore;

    async fn run(self, link_store: &Arc<LinkStore>, _: i16) -> Result<Outcome> {
        index_links(link_store).await?;
        Ok(Outcome::Done)
    }
}
