//! Gives new links their ids and codes.

use std::collections::HashSet;

use domain::{address::fold, code};
use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, EntityTrait, IntoActiveModel,
};
use sea_orm::{QueryFilter, QuerySelect, Statement};

use super::entity::{address, custom_url};
use super::{Link, LinkError, LinkId, MAIN_DOMAIN};
use crate::{Pith, Result};

/// After this many collisions at one length, a link tries the next.
const TRIES_PER_LENGTH: u8 = 4;
const MOST_TRIES: u8 = 64;
/// The draws allowed for finding a code with no reserved or blocked word.
const MOST_DRAWS: usize = 1_000;

/// Claims a code for each link. The key of `address` decides who gets one: insert, and retry on conflict.
pub(super) async fn claim(pith: &Pith, txn: &DatabaseTransaction, links: &mut [Link]) -> Result<()> {
    let lengths = pith.link_settings.load().code_lengths;
    let mut waiting: Vec<_> = next_numbers(txn, links.len()).await?.into_iter().zip(links).collect();
    for attempt in 0..MOST_TRIES {
        for (number, link) in &mut waiting {
            let length = lengths.for_link(number.unsigned_abs()) + attempt / TRIES_PER_LENGTH;
            link.code = draw(pith, length.min(lengths.longest()))?;
            link.id = LinkId::new(*number, &link.code);
        }
        let claimed = insert(txn, waiting.iter().map(|(_, link)| &**link).collect()).await?;
        waiting.retain(|(_, link)| !claimed.contains(&link.id.0));
        if waiting.is_empty() {
            return Ok(());
        }
    }
    Err(LinkError::NoFreeCode.into())
}

fn draw(pith: &Pith, length: u8) -> Result<String, LinkError> {
    let (rules, mut random) = (pith.rules.get(), pith.random.lock());
    let mut draws = std::iter::repeat_with(|| code::random(&mut *random, length)).take(MOST_DRAWS);
    draws.find(|code| rules.allows_code(code)).ok_or(LinkError::NoFreeCode)
}

/// Returns the ids of the links that got their code.
async fn insert(txn: &DatabaseTransaction, links: Vec<&Link>) -> Result<HashSet<i64>, DbErr> {
    // A code that folds to an alias would take one of that alias's spellings.
    let aliases = custom_url::Entity::find()
        .select_only()
        .column(custom_url::Column::Fold)
        .filter(custom_url::Column::DomainId.eq(MAIN_DOMAIN))
        .filter(custom_url::Column::Fold.is_in(links.iter().map(|link| fold(&link.code))));
    let aliases: Vec<String> = aliases.into_tuple().all(txn).await?;

    let links: Vec<_> = links.into_iter().filter(|link| !aliases.contains(&fold(&link.code))).collect();
    let rows = links
        .iter()
        .map(|link| address::Model::new(&link.code, None, link.workspace_id, link.id.0).into_active_model());
    let insert = address::Entity::insert_many(rows).on_conflict(OnConflict::new().do_nothing().to_owned());
    let ids: HashSet<_> = links.iter().map(|link| link.id.0).collect();
    if insert.exec_without_returning(txn).await? == links.len() as u64 {
        return Ok(ids);
    }
    let placed = address::Entity::find().filter(address::Column::LinkId.is_in(ids)).all(txn).await?;
    Ok(placed.into_iter().map(|row| row.link_id).collect())
}

async fn next_numbers(txn: &DatabaseTransaction, count: usize) -> Result<Vec<i64>, DbErr> {
    let (backend, count) = (txn.get_database_backend(), count as i64);
    let sql = match backend {
        DbBackend::Postgres => "SELECT nextval('link_number') FROM generate_series(1, $1)",
        _ => "UPDATE link_number SET last = last + ? RETURNING last",
    };
    let rows = txn.query_all_raw(Statement::from_sql_and_values(backend, sql, [count.into()])).await?;
    let numbers = rows.iter().map(|row| row.try_get_by_index(0)).collect::<Result<Vec<i64>, _>>()?;
    Ok(match (backend, numbers.as_slice()) {
        (DbBackend::Sqlite, &[last]) => (last - count + 1..=last).collect(),
        _ => numbers,
    })
}
