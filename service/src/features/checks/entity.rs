use sea_orm::entity::prelude::*;

use crate::{LinkId, Time};

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "failed_check")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub link_id: LinkId,
    pub destination: String,
    /// In a row.
    pub failures: i64,
    pub fault: String,
    pub next_at: Time,
}

no_relations!();
