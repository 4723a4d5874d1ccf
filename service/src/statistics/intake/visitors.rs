//! Tells a visitor's first click of the day from their later ones, without knowing who they are.
//!
//! A visitor is a hash of their IP address, their browser and the link, under a random salt for the UTC
//! day. Once the salt is deleted, nobody can test an address against the hash.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr, QueryResult};
use sha2::{Digest, Sha256};

use super::NewVisits;
use crate::Time;
use crate::clock::DAY;
use crate::redirect::journal::Click;
use crate::statistics::visit::Marks;
use crate::statistics::visitor_tree;
use crate::storage::{Store, delete_in_turns, with_rows};

pub(crate) struct Salts(BTreeMap<Time, Vec<u8>>);

impl Salts {
    pub fn day_of(at: Time) -> Time {
        at.floor(DAY)
    }

    /// Those that exist of a moment's day and of the next.
    pub async fn known_near(store: &Store, at: Time) -> Result<Self, DbErr> {
        Self::find(store, &[at, at.plus(DAY)].map(Self::day_of).into()).await
    }

    async fn find(store: &Store, days: &BTreeSet<Time>) -> Result<Self, DbErr> {
        const FIND: &str = "SELECT day, salt FROM visitor_salt WHERE day IN (VALUES $ROWS)";
        let rows = with_rows(store.write_statistics(), FIND, days.iter().map(|day| [day.0.into()]).collect());
        let salt = |row: QueryResult| Ok((row.try_get_by_index(0)?, row.try_get_by_index(1)?));
        rows.await?.into_iter().map(salt).collect::<Result<_, _>>().map(Self)
    }

    pub fn has(&self, at: Time) -> bool {
        self.0.contains_key(&Self::day_of(at))
    }

    /// The first node to need a day's salt makes it for all.
    pub async fn of(store: &Store, days: BTreeSet<Time>) -> Result<Self, DbErr> {
        const MAKE: &str = "INSERT INTO visitor_salt (day, salt) VALUES $ROWS ON CONFLICT DO NOTHING";
        loop {
            let found = Self::find(store, &days).await?;
            if found.0.len() == days.len() {
                return Ok(found);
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

pub(super) async fn mark_firsts(txn: &DatabaseTransaction, new: &mut NewVisits) -> Result<(), DbErr> {
    let mut days = BTreeMap::<_, Vec<_>>::new();
    for entry in new.0.entries.iter_mut().filter(|entry| !entry.marks.has(Marks::BOT)) {
        days.entry(Salts::day_of(entry.at)).or_default().push(entry);
    }
    for (day, people) in days {
        let hashes = Vec::from_iter(people.iter().map(|entry| entry.number));
        for (entry, is_first) in people.into_iter().zip(visitor_tree::add(txn, day, &hashes).await?) {
            entry.marks = entry.marks.with(Marks::FIRST, is_first);
        }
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
    delete_in_turns(store.write_statistics(), "visitor_node", &["day", "node"], is_old).await
}
