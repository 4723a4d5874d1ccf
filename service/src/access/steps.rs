//! What a request that may be sent again has done. Each step is noted in the transaction that does it, so it
//! is done once even if the server dies before it answers.

use std::collections::HashMap;
use std::sync::Arc;

use sea_orm::{ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::entity::{Column, Entity, Model};
use super::Actor;
use super::retries::Receipt;
use crate::storage::events::json;
use crate::storage::insert_all;

mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "request_step")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub key_hash: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub number: i64,
        pub outcome: Vec<u8>,
    }

    no_relations!();
}

/// For any other request, it costs nothing and is never found to be done.
pub(crate) struct Step(Option<(Arc<Receipt>, i64)>);

impl Step {
    /// The only one of the actor's request.
    pub fn of(actor: &Actor) -> Self {
        Self::numbered(actor, 0)
    }

    pub fn numbered(actor: &Actor, number: usize) -> Self {
        Self(actor.receipt.clone().map(|receipt| (receipt, number as i64)))
    }

    pub async fn outcome<T: DeserializeOwned>(&self, db: &impl ConnectionTrait) -> Result<Option<T>, DbErr> {
        Ok(Self::outcomes(db, &[self]).await?.pop().flatten())
    }

    /// It fails, and the transaction with it, if another send has done the step meanwhile.
    pub async fn note(&self, txn: &DatabaseTransaction, outcome: impl Serialize) -> Result<(), DbErr> {
        Self::note_all(txn, vec![(self, outcome)]).await
    }

    /// For one that was taken back.
    pub async fn forget(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        let Some((receipt, number)) = &self.0 else { return Ok(()) };
        Entity::delete_by_id((receipt.key_hash.clone(), *number)).exec(db).await.map(drop)
    }

    pub async fn outcomes<T: DeserializeOwned>(
        db: &impl ConnectionTrait,
        steps: &[&Self],
    ) -> Result<Vec<Option<T>>, DbErr> {
        let noted = || steps.iter().filter_map(|step| step.0.as_ref());
        let mut stored = HashMap::new();
        if noted().next().is_some() {
            let select = Entity::find()
                .filter(Column::KeyHash.is_in(noted().map(|(receipt, _)| &receipt.key_hash)))
                .filter(Column::Number.is_in(noted().map(|(_, number)| *number)));
            stored.extend(
                select.all(db).await?.into_iter().map(|row| ((row.key_hash, row.number), row.outcome)),
            );
        }
        let read = |step: &&Self| {
            let (receipt, number) = step.0.as_ref()?;
            serde_json::from_slice(&receipt.seal.open(stored.remove(&(receipt.key_hash.clone(), *number))?)?)
                .ok()
        };
        Ok(steps.iter().map(read).collect())
    }

    pub async fn note_all(
        txn: &DatabaseTransaction,
        done: Vec<(&Self, impl Serialize)>,
    ) -> Result<(), DbErr> {
        let mut rows = Vec::new();
        for (step, outcome) in done {
            rows.extend(step.0.as_ref().map(|(receipt, number)| Model {
                key_hash: receipt.key_hash.clone(),
                number: *number,
                outcome: receipt.seal.close(json(&outcome).into()),
            }));
        }
        insert_all(txn, rows, "").await.map(drop)
    }
}
