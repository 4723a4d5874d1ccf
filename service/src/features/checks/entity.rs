use sea_orm::entity::prelude::*;

use crate::{LinkId, Time};

#[derive(Clone, Debug, Default, DeriveEntityModel)]
#[sea_orm(table_name = "link_check")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub link_id: LinkId,
    /// The one that the rest is about.
    pub destination: String,
    /// In a row.
    pub failures: i64,
    /// What the last of them found.
    pub fault: String,
    pub next_at: Time,
    pub checked_at: Option<Time>,
    pub worked_at: Option<Time>,
    /// Where it ended then, after any redirects.
    pub page: Option<String>,
    /// Where it ends now, if that is on another site.
    pub moved_to: Option<String>,
}

no_relations!();
