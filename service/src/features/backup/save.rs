use std::io::Write;

use futures_util::TryStreamExt;
use migrations::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DbErr, Statement, StreamTrait};
use serde_json::json;

use super::{BackupError, Contents, Header, Heading, RENAMED, TABLES, catalogue, file};
use crate::Operator;
use crate::statistics::own_database::{self, HaveMoved};
use crate::storage::settings::{self, Setting};
use crate::storage::{Store, sql};

/// It reads one snapshot, so the server needn't stop. Statistics with a database of their own are read as of
/// a moment later, with their own positions in the journal.
pub async fn save(store: &Store, _: Operator, to: impl Write) -> Result<Contents, BackupError> {
    let main = store.read().snapshot().await?;
    // A shard's snapshot begins when it is first asked. Asking all now, before the counters are read, keeps
    // them close to the centre's, and leaves no link in the file whose id the counter would give out again.
    main.execute_unprepared("SELECT 1 FROM address WHERE domain_id = 0").await?;
    let apart = match settings::get::<HaveMoved>(&main).await? {
        None => None,
        moved => {
            let txn = store.analytics().ok_or(BackupError::NoAnalytics)?.secondary.pool.snapshot().await?;
            if settings::get(&txn).await? != moved {
                return Err(BackupError::NoAnalytics);
            }
            Some(txn)
        }
    };
    let tables = catalogue::tables(&main).await?;
    let mut counters = catalogue::counters(&main).await?;
    if let Some(apart) = &apart {
        let theirs = catalogue::counters(apart).await?;
        counters.extend(theirs.into_iter().filter(|(table, _)| table.starts_with("visit")));
    }
    // Before an upgrade, the schema is an older release's.
    let applied = "SELECT version FROM seaql_migrations ORDER BY version";
    let migrations =
        sql::column(&main.query_all_raw(Statement::from_string(store.backend(), applied)).await?)?;
    let header =
        Header { release: env!("CARGO_PKG_VERSION").into(), taken_at: store.now(), migrations, counters };
    let mut to = file::begin(to)?;
    let mut contents = Contents::new(&header);
    writeln!(to, "{}", json!(header))?;

    let is_current = header.migrations.len() == Migrator::migrations().len();
    for table in TABLES.split_whitespace() {
        let columns = match tables.get(table) {
            None if !is_current || RENAMED.contains(&table) => continue,
            columns => columns.ok_or_else(|| DbErr::Custom(format!("it has no table {table}")))?,
        };
        contents.count(table, 0);
        let names = columns.iter().map(|column| column.name.clone()).collect();
        writeln!(to, "{}", json!(Heading { table: table.into(), columns: names }))?;
        // A restored instance has its statistics at home again.
        let here = if table == "setting" { format!("name <> '{}'", HaveMoved::NAME) } else { "true".into() };
        let current_name = if table == "visit" { "visit_row" } else { table };
        let moved = own_database::TABLES.iter().find(|(name, _)| *name == current_name);
        let sources = match apart.as_ref().zip(moved) {
            Some((apart, (_, theirs))) => {
                vec![(&main, format!("{here} AND NOT ({theirs})")), (apart, (*theirs).into())]
            }
            None => vec![(&main, here)],
        };
        for (txn, which) in sources {
            let mut rows = txn.stream_raw(catalogue::select(txn, table, columns, &which)).await?;
            let mut count = 0;
            while let Some(row) = rows.try_next().await? {
                writeln!(to, "{}", row.try_get_by_index::<String>(0)?)?;
                count += 1;
            }
            contents.count(table, count);
        }
    }
    file::finish(to)?;
    Ok(contents)
}
