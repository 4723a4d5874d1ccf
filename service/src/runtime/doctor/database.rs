use sea_orm::{ConnectionTrait, DbErr, Statement};

use super::Level::{Fault, Fine, Warning};
use super::{Finding, rows};
use crate::Result;
use crate::identity::accounts::join;
use crate::redirect::journal::{self, Cause};
use crate::runtime::Pith;
use crate::statistics::own_database::HaveMoved;
use crate::storage::{self, OpenError, Schema, Store, jobs, settings};

pub(super) async fn examine(pith: &Pith) -> Vec<Finding> {
    match pith.open(Schema::Require).await {
        Ok(()) => {}
        Err(error @ OpenError::Unreachable(..)) => {
            let mend = match pith.store.is_postgres() {
                true => "Check that PostgreSQL is running, and the host, name and password in DATABASE_URL.",
                false => {
                    "Check that this user can read and write the file and its folder. If it is damaged, \
                     restore a backup."
                }
            };
            return vec![Fault.of(format!("Pith {error}. {mend}"))];
        }
        Err(error) => return vec![Fault.of(error)],
    }
    let mut findings =
        vec![Fine.of(format!("{} answers, and has this release’s schema.", pith.store.name()))];
    if let Err(error) = look_inside(pith, &mut findings).await {
        let cause = std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default();
        findings.push(Fault.of(format!("A query failed: {cause}. See the database’s own log.")));
    }
    findings
}

async fn look_inside(pith: &Pith, findings: &mut Vec<Finding>) -> Result<()> {
    let db = pith.store.read();
    let first = async |sql| db.query_one_raw(Statement::from_string(pith.store.backend(), sql)).await;
    if pith.store.is_postgres() {
        let has_index = first("SELECT 1 FROM pg_indexes WHERE indexname = 'url_search'").await?.is_some();
        findings.extend((!has_index).then(|| {
            Warning.of("Search reads every link. As a superuser, run CREATE EXTENSION pg_trgm; \
             CREATE INDEX url_search ON url USING gin (search_text gin_trgm_ops)")
        }));
    } else {
        let verdict: Option<String> =
            first("PRAGMA quick_check(1)").await?.map(|row| row.try_get_by_index(0)).transpose()?;
        let damage = verdict.filter(|verdict| verdict != "ok");
        findings.extend(damage.map(|it| {
            Fault.of(format!("The file is damaged ({it}). Restore a backup into an empty folder."))
        }));
    }
    if let Err(error) = try_a_write(&pith.store).await {
        let mend = "Check for a full disk, a read-only replica or file, or a program that holds it locked.";
        findings.push(Fault.of(format!("It refuses writes: {error}. {mend}")));
    }
    if join::needs_set_up(&pith.store).await? {
        findings.push(Warning.of("There is no admin. Open the link that `pith serve` prints, \
            or run `pith user add EMAIL --admin`."));
    }
    if pith.store.analytics().is_none() && settings::get::<HaveMoved>(db).await?.is_some() {
        findings.push(
            Fault.of("The statistics have a database of their own. Set PITH_ANALYTICS_DATABASE_URL to it."),
        );
    }
    for part in storage::look_once(&pith.store).await {
        findings.push(match part.state {
            Ok(()) => Fine.of(format!("{} {} answers.", part.role, part.name)),
            Err(why) => {
                Fault.of(format!("{} {}: {why}. Start it, or correct its URL.", part.role, part.name))
            }
        });
    }
    findings.extend(rows::examine(pith).await?);
    let failing = jobs::count_failures(&pith.store).await?;
    if failing > 0 {
        findings
            .push(Warning.of(format!("Jobs that are failing: {failing}. See why under Admin, Machines.")));
    }
    for loss in journal::losses(&pith.redirector).await? {
        let mend = match loss.cause {
            Cause::Limit | Cause::Behind => "The journal filled up. Raise PITH_JOURNAL_MB.",
            Cause::Disk => "The journal’s disk was full or failing. Make room on it.",
            Cause::Damage => "A journal file was damaged. Check its disk.",
            Cause::Foreign => {
                "A journal file was another database’s. Give each instance its own PITH_DATA_DIR."
            }
        };
        let when = loss.last_at.in_words();
        findings.push(
            Warning.of(format!(
                "Clicks that weren’t fully counted: {}, the last on {when}. {mend}",
                loss.clicks
            )),
        );
    }
    Ok(())
}

async fn try_a_write(store: &Store) -> Result<(), DbErr> {
    let txn = store.begin().await?;
    txn.execute_unprepared("UPDATE setting SET value = value WHERE name = 'instance_id'").await?;
    txn.rollback().await
}
