//! Reads every row that holds encoded data, and names those that can't be read.

use futures_util::TryStreamExt;
use sea_orm::{ConnectionTrait, DbErr, FromQueryResult, QueryResult, Statement, StreamTrait};
use serde::de::IgnoredAny;

use super::Finding;
use super::Level::Fault;
use crate::identity::policy::Policy;
use crate::links::{self, qr_style};
use crate::runtime::Pith;
use crate::statistics;
use crate::storage::{LinkSettings, Pool, events, settings};

const MOST_NAMED: usize = 20;

struct Table<'a> {
    name: &'static str,
    /// In SQL, what a row is known by.
    label: &'static str,
    is_readable: &'a (dyn Fn(&QueryResult) -> bool + Sync),
    advice: &'static str,
}

const SUMMARY: Table = Table {
    name: "summary",
    label: "'link ' || link_id || ' in workspace ' || workspace_id",
    is_readable: &statistics::is_summary_readable,
    advice: "Their totals still count, but not their details. Erasing the link’s statistics removes them.",
};

const BLOCKS: Table = Table {
    name: "visit_block",
    label: "visits || ' visits in workspace ' || workspace_id",
    is_readable: &statistics::is_block_readable,
    advice: "Filters and lists leave those visits out, until they expire.",
};

const TABLES: [Table; 8] = [
    Table {
        name: "url",
        label: "'/' || code || ' (link ' || id || ')'",
        is_readable: &links::is_link_readable,
        advice: "Those links lead nowhere. Mend or delete each on its page.",
    },
    Table {
        name: "link_total",
        label: "'link ' || link_id",
        is_readable: &links::is_total_readable,
        advice: "What can’t be read counts as zero. Erasing the link’s statistics mends it.",
    },
    Table {
        name: "event",
        label: "'event ' || id",
        is_readable: &|row| {
            events::Row::from_query_result(row, "").is_ok() && has_json(row, &["before", "after"])
        },
        advice: "History and the audit log leave them out.",
    },
    Table {
        name: "import",
        label: "'import ' || id",
        is_readable: &|row| has_json(row, &["preview", "options", "progress"]),
        advice: "Discard those imports, and upload their files again.",
    },
    Table {
        name: "bulk_change",
        label: "'change ' || id",
        is_readable: &|row| has_json(row, &["request", "progress"]),
        advice: "Those changes have stopped. Make them again.",
    },
    Table {
        name: "session",
        label: "'a session of account ' || account_id",
        is_readable: &|row| has_json(row, &["data"]),
        advice: "Their browsers are asked to sign in again.",
    },
    Table {
        name: "qr_style",
        label: "'link ' || link_id",
        is_readable: &qr_style::is_readable,
        advice: "Those codes are drawn in black and white. Set their colours again.",
    },
    Table {
        name: "setting",
        label: "name",
        is_readable: &|row| has_json(row, &["value"]),
        advice: "Their defaults are in use until they are saved again.",
    },
];

pub(super) async fn examine(pith: &Pith) -> Result<Vec<Finding>, DbErr> {
    let db = pith.store.read();
    let mut findings = Vec::new();
    let jobs = Table {
        name: "job",
        label: "'job ' || id",
        is_readable: &|row| {
            row.try_get("", "task").is_ok_and(|task: String| pith.jobs.about(&task).is_some())
        },
        advice: "They will be given up, and can then be discarded under Admin, Machines.",
    };
    for table in TABLES.iter().chain([&jobs]) {
        findings.extend(table.examine(db).await?);
    }
    let statistics = pith.store.analytics().map_or(db, |own| &own.secondary.pool);
    for table in [SUMMARY, BLOCKS] {
        match table.examine(statistics).await {
            // The look at the other servers has reported this.
            Err(_) if pith.store.analytics().is_some() => {}
            finding => findings.extend(finding?),
        }
    }
    if !settings::is_readable::<Policy>(db).await? {
        findings.push(
            Fault.of("The policy can’t be read, so sign-up is closed. Set it again under Admin, Access."),
        );
    }
    if !settings::is_readable::<LinkSettings>(db).await? {
        findings.push(Fault.of("The settings that the server recorded can’t be read. Restart it."));
    }
    Ok(findings)
}

impl Table<'_> {
    async fn examine(&self, db: &Pool) -> Result<Option<Finding>, DbErr> {
        let Self { name, label, is_readable, advice } = self;
        let txn = db.snapshot().await?;
        let all = Statement::from_string(
            db.get_database_backend(),
            format!("SELECT *, {label} AS label FROM {name}"),
        );
        let mut rows = txn.stream_raw(all).await?;
        let mut labels = Vec::new();
        let mut count = 0;
        while let Some(row) = rows.try_next().await? {
            if !is_readable(&row) {
                count += 1;
                labels.extend(row.try_get::<String>("", "label").ok().filter(|_| count <= MOST_NAMED));
            }
        }
        let text =
            format!("Rows of {name} that can’t be read: {count}, among them {}. {advice}", labels.join(", "));
        Ok((count > 0).then(|| Fault.of(text)))
    }
}

/// Whether each of the columns is empty or JSON.
fn has_json(row: &QueryResult, columns: &[&str]) -> bool {
    let is_json = |text: String| text.is_empty() || serde_json::from_str::<IgnoredAny>(&text).is_ok();
    columns
        .iter()
        .all(|column| row.try_get("", column).is_ok_and(|text: Option<String>| text.is_none_or(is_json)))
}
