//! Clicks from another shortener's log. They give dates to a link's imported total.

use std::collections::{BTreeMap, HashSet};
use std::net::IpAddr;

use sea_orm::{DatabaseTransaction, DbErr};

use super::{Describer, Salts, links_of, record, summary};
use crate::clicks::{Click, Routing};
use crate::links::LinkId;
use crate::pith::off_thread;
use crate::store::with_rows;
use crate::{Pith, Time};

pub(crate) struct PastClick {
    /// With its link and its time, this tells it from every other.
    pub number: i64,
    pub at: Time,
    pub address: String,
    pub ip: IpAddr,
    pub user_agent: String,
    pub referrer: String,
    pub country: String,
}

/// Says of each click whether it was new. A rehearsal keeps none.
pub(crate) async fn record_past(
    pith: &Pith,
    clicks: Vec<(LinkId, PastClick)>,
    is_rehearsal: bool,
) -> Result<Vec<bool>, DbErr> {
    let keys: Vec<_> = clicks.iter().map(|(link, click)| [link.0, click.at.0, click.number]).collect();
    let arrivals = if is_rehearsal { Vec::new() } else { describe(pith, clicks).await? };

    let txn = pith.store.write_statistics().begin().await?;
    summary::lock(&txn).await?;
    let are_new = remember(&txn, &keys).await?;
    if is_rehearsal {
        return txn.rollback().await.map(|()| are_new);
    }
    let mut new = only(&are_new, keys.into_iter().zip(arrivals));
    new.sort_unstable_by_key(|(key, _)| *key);
    let (keys, arrivals): (Vec<_>, Vec<_>) = new.into_iter().unzip();
    if pith.store.analytics().is_none() {
        date_totals(&txn, &arrivals).await?;
        record(pith, &txn, arrivals).await?;
        return txn.commit().await.map(|()| are_new);
    }

    // The two databases commit in turn. Until both have, the main one remembers the clicks in its totals too,
    // so that a second try doesn't add them again.
    let main = pith.store.begin().await?;
    let undated = only(&remember(&main, &keys).await?, arrivals.iter().cloned());
    date_totals(&main, &undated).await?;
    record(pith, &txn, arrivals).await?;
    main.commit().await?;
    txn.commit().await?;
    const FORGET: &str = "DELETE FROM imported_click WHERE (link_id, at, number) IN (VALUES $ROWS)";
    with_rows(pith.store.write(), FORGET, keys.iter().map(|key| key.map(Into::into)).collect()).await?;
    Ok(are_new)
}

/// Says of each click, given by its link, time and number, whether this database lacked it.
async fn remember(txn: &DatabaseTransaction, keys: &[[i64; 3]]) -> Result<Vec<bool>, DbErr> {
    const ADD: &str = "
            INSERT INTO imported_click (link_id, at, number) VALUES $ROWS
            ON CONFLICT DO NOTHING RETURNING link_id, at, number";
    let mut added = HashSet::new();
    for row in with_rows(txn, ADD, keys.iter().map(|key| key.map(Into::into)).collect()).await? {
        added.insert([row.try_get_by_index::<i64>(0)?, row.try_get_by_index(1)?, row.try_get_by_index(2)?]);
    }
    Ok(keys.iter().map(|key| added.remove(key)).collect())
}

fn only<T>(are_wanted: &[bool], all: impl Iterator<Item = T>) -> Vec<T> {
    all.zip(are_wanted).filter_map(|(item, is_wanted)| is_wanted.then_some(item)).collect()
}

async fn describe(pith: &Pith, clicks: Vec<(LinkId, PastClick)>) -> Result<Vec<super::Arrival>, DbErr> {
    let salts = Salts::of(pith, clicks.iter().map(|(_, click)| Salts::day_of(click.at)).collect()).await?;
    let pith = pith.clone();
    Ok(off_thread(move || {
        let describer = Describer::new(&pith, &salts);
        let describe = |(link, past): &(LinkId, PastClick)| {
            describer.describe(&Click {
                at: past.at,
                link_id: link.0,
                ip: past.ip,
                is_automatic: false,
                is_routed: false,
                address: &past.address,
                destination: "",
                user_agent: past.user_agent.as_bytes(),
                referrer: past.referrer.as_bytes(),
                language: &[],
                query: &[],
                country: past.country.as_bytes(),
                city: &[],
                routing: Routing::default(),
            })
        };
        clicks.iter().map(describe).collect()
    })
    .await)
}

/// A person's click leaves the undated part of the total, or adds to the total once that is used up. A
/// bot's stays in it, so the total is still the one that the other shortener showed.
async fn date_totals(txn: &DatabaseTransaction, arrivals: &[super::Arrival]) -> Result<(), DbErr> {
    const DATE: &str = "
        WITH dated (link, people, bots, latest) AS (VALUES $ROWS)
        UPDATE link_total SET
            clicks = clicks + CASE WHEN people > imported_clicks THEN people - imported_clicks ELSE 0 END,
            imported_clicks = CASE WHEN people > imported_clicks THEN 0 ELSE imported_clicks - people END,
            bot_clicks = bot_clicks + bots,
            last_click_at = CASE WHEN latest > coalesce(last_click_at, 0) THEN latest ELSE last_click_at END
        FROM dated WHERE link_id = link";
    let links = links_of(txn, arrivals).await?;
    let mut sums = BTreeMap::<i64, [i64; 3]>::new();
    for visit in arrivals.iter().map(|it| &it.visit) {
        if links.get(&visit.link.0).is_some_and(|(_, erased_at)| visit.at >= *erased_at) {
            let [people, bots, latest] = sums.entry(visit.link.0).or_default();
            match visit.is_bot {
                true => *bots += 1,
                false => (*people, *latest) = (*people + 1, visit.at.0),
            }
        }
    }
    let rows =
        sums.into_iter().map(|(link, [people, bots, latest])| [link, people, bots, latest].map(Into::into));
    with_rows(txn, DATE, rows.collect()).await.map(drop)
}
