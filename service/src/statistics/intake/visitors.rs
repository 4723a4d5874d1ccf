//! Tells a visitor's first click of the day from their later ones, without knowing who they are.
//!
//! A visitor is a hash of their IP address, their browser and the link, under a random salt for the UTC
//! day. Once the salt is deleted, nobody can test an address against the hash.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::net::IpAddr;

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr};
use sha2::{Digest, Sha256};

use super::NewVisit;
use crate::Time;
use crate::clock::DAY;
use crate::redirect::journal::Click;
use crate::storage::{Store, delete_in_turns, sql, with_rows};

pub(crate) struct Salts(BTreeMap<Time, Vec<u8>>);

impl Salts {
    pub fn day_of(at: Time) -> Time {
        at.floor(DAY)
    }

    /// The first node to need a day's salt makes it for all.
    pub async fn of(store: &Store, days: BTreeSet<Time>) -> Result<Self, DbErr> {
        const FIND: &str = "SELECT day, salt FROM visitor_salt WHERE day IN (VALUES $ROWS)";
        const MAKE: &str = "INSERT INTO visitor_salt (day, salt) VALUES $ROWS ON CONFLICT DO NOTHING";
        loop {
            let rows =
                with_rows(store.write_statistics(), FIND, days.iter().map(|day| [day.0.into()]).collect())
                    .await?;
            if rows.len() == days.len() {
                let salts = rows.iter().map(|row| Ok((row.try_get_by_index(0)?, row.try_get_by_index(1)?)));
                return salts.collect::<Result<_, _>>().map(Self);
            }
            let fresh = days.iter().map(|day| [day.0.into(), rand::random::<[u8; 32]>().to_vec().into()]);
            with_rows(store.write_statistics(), MAKE, fresh.collect()).await?;
        }
    }

    pub(super) fn visitor(&self, click: &Click) -> i64 {
        let ip = match click.ip {
            IpAddr::V4(ip) => ip.to_ipv6_mapped(),
            IpAddr::V6(ip) => ip,
        };
        let mut hash = Sha256::new_with_prefix(&self.0[&Self::day_of(click.at)]);
        for part in [&click.link_id.0.to_le_bytes()[..], &ip.octets(), click.user_agent] {
            hash.update(part);
        }
        domain::first_eight(&hash.finalize())
    }
}

pub(super) async fn mark_firsts(txn: &DatabaseTransaction, new_visits: &mut [NewVisit]) -> Result<(), DbErr> {
    const MEET: &str =
        "INSERT INTO visitor (day, link_id, hash) VALUES $ROWS ON CONFLICT DO NOTHING RETURNING hash";
    let people = new_visits.iter().filter(|it| !it.visit.is_bot);
    let keys: BTreeSet<_> =
        people.map(|it| [Salts::day_of(it.visit.at).0, it.visit.link.0, it.visitor]).collect();
    let rows = with_rows(txn, MEET, keys.into_iter().map(|key| key.map(Into::into)).collect()).await?;
    let mut new = HashSet::<i64>::from_iter(sql::column(&rows)?);
    for NewVisit { visit, visitor } in new_visits {
        visit.is_first = !visit.is_bot && new.remove(visitor);
    }
    Ok(())
}

/// Deletes the salts of the days before one, and then their hashes.
pub(crate) async fn forget_before(store: &Store, day: Time) -> Result<(), DbErr> {
    let is_old = Expr::col("day").lt(day);
    store
        .write_statistics()
        .execute(Query::delete().from_table("visitor_salt").and_where(is_old.clone()))
        .await?;
    delete_in_turns(store.write_statistics(), "visitor", &["day", "link_id", "hash"], is_old).await
}
