use sea_orm::entity::prelude::*;

use crate::Time;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "certificate")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub host: String,
    pub directory: String,
    pub next_at: Time,
    pub failures: i64,
    pub problem: Option<String>,
    pub addresses: Option<String>,
    pub starts_at: Option<Time>,
    pub expires_at: Option<Time>,
    pub pem: Option<String>,
}

no_relations!();

/// A row without what is long.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Progress {
    pub host: String,
    pub next_at: Time,
    pub failures: i64,
    pub problem: Option<String>,
    pub addresses: Option<String>,
    pub starts_at: Option<Time>,
    pub expires_at: Option<Time>,
}

impl Progress {
    /// By host.
    pub async fn of_all(db: &impl ConnectionTrait) -> Result<std::collections::HashMap<String, Self>, DbErr> {
        let rows: Vec<Self> = Entity::find().into_partial_model().all(db).await?;
        Ok(rows.into_iter().map(|row| (row.host.clone(), row)).collect())
    }
}
