use std::fs::File;
use std::io::{BufRead, Lines};

use migrations::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DatabaseTransaction, Statement};

use super::catalogue::{self, is_postgres};
use super::{BackupError, Contents, Header, Heading, LEFT_OUT, TABLES, file};
use crate::Operator;
use crate::statistics::own_database::HaveMoved;
use crate::storage::settings::Setting;
use crate::storage::{self, Store};

const BYTES_AT_ONCE: usize = 1 << 20;
/// What keeps a schema, besides its tables.
const OTHER_TABLES: &str = "link_number seaql_migrations";

/// All or nothing. The database needn't have been opened, or exist.
pub async fn restore(store: &Store, _: Operator, file: File) -> Result<Contents, BackupError> {
    let backup = Opened::new(file)?;
    let txn = store.begin_afresh().await?;
    if is_used(&txn).await? || !clear(&txn).await? {
        return Err(BackupError::NotEmpty(store.name()));
    }
    claim(store)?;
    load(txn, backup).await
}

/// A server that has started on the database would go on as another instance, and so would its snapshot.
pub(super) fn claim(store: &Store) -> Result<(), BackupError> {
    store.data_folder.claim()?;
    store.keep_local_files(false);
    Ok(())
}

/// A backup that is whole, and that this release can read.
pub(super) struct Opened {
    header: Header,
    lines: Lines<Box<dyn BufRead>>,
}

impl Opened {
    pub fn new(file: File) -> Result<Self, BackupError> {
        let mut lines = (Box::new(file::open(file)?) as Box<dyn BufRead>).lines();
        let header: Header = serde_json::from_str(&lines.next().ok_or(BackupError::Damaged)??)?;
        let known =
            Vec::from_iter(Migrator::migrations().iter().map(|migration| migration.name().to_owned()));
        if known.starts_with(&header.migrations) {
            Ok(Self { header, lines })
        } else {
            Err(BackupError::Newer)
        }
    }
}

/// Into a database that has no tables.
pub(super) async fn load(
    txn: DatabaseTransaction,
    Opened { header, lines }: Opened,
) -> Result<Contents, BackupError> {
    let mut lines = lines.peekable();
    Migrator::up(&txn, Some(header.migrations.len() as u32)).await?;

    storage::make_room_for_many_rows(&txn).await?;
    let tables = catalogue::tables(&txn).await?;
    let mut contents = Contents::new(&header);
    while let Some(line) = lines.next() {
        // Only names that the schema has are ever put in a statement.
        let Heading { table, columns } = serde_json::from_str(&line?)?;
        let ours = tables.get(&table).ok_or(BackupError::Damaged)?;
        let columns = columns.iter().map(|name| ours.iter().find(|column| column.name == *name));
        let insert = catalogue::insert(
            &txn,
            &table,
            &columns.collect::<Option<Vec<_>>>().ok_or(BackupError::Damaged)?,
        );
        txn.execute_unprepared(&format!("DELETE FROM \"{table}\"")).await?;
        loop {
            let mut rows = Vec::new();
            let mut bytes = 0;
            while let Some(Ok(row)) = lines
                .next_if(|line| bytes < BYTES_AT_ONCE && line.as_ref().is_ok_and(|it| it.starts_with('[')))
            {
                bytes += row.len();
                rows.push(row);
            }
            if rows.is_empty() {
                break;
            }
            let array = format!("[{}]", rows.join(","));
            txn.execute_raw(Statement::from_sql_and_values(
                txn.get_database_backend(),
                &insert,
                [array.into()],
            ))
            .await?;
            contents.count(&table, rows.len() as u64);
        }
    }
    for (name, last) in
        header.counters.iter().filter(|(name, _)| *name == "link_number" || tables.contains_key(*name))
    {
        catalogue::set_counter(&txn, name, *last).await?;
    }
    Migrator::up(&txn, None).await?;
    if is_postgres(&txn) {
        txn.execute_unprepared("ANALYZE").await?;
    }
    txn.commit().await?;
    Ok(contents)
}

/// A schema that never had an account, as `pith migrate` leaves it, is as good as none.
async fn is_used(txn: &DatabaseTransaction) -> Result<bool, BackupError> {
    let tables = catalogue::tables(txn).await?;
    let is_ours = ["workspace", "shard", "setting"].iter().all(|name| tables.contains_key(*name));
    Ok(is_ours && (is_spread(txn).await? || has_rows(txn, "workspace").await?))
}

/// Whether it has shards or a database for its statistics, or is one of those.
pub(super) async fn is_spread(txn: &DatabaseTransaction) -> Result<bool, BackupError> {
    let secondary = format!("setting WHERE name IN ('annex', '{}')", HaveMoved::NAME);
    Ok(has_rows(txn, "shard").await? || has_rows(txn, &secondary).await?)
}

async fn has_rows(txn: &DatabaseTransaction, from: &str) -> Result<bool, BackupError> {
    let any = Statement::from_string(txn.get_database_backend(), format!("SELECT 1 FROM {from} LIMIT 1"));
    Ok(txn.query_one_raw(any).await?.is_some())
}

/// Drops Pith's tables, unless there are others among them.
pub(super) async fn clear(txn: &DatabaseTransaction) -> Result<bool, BackupError> {
    let tables = catalogue::tables(txn).await?;
    if tables.is_empty() {
        return Ok(true);
    }
    let ours =
        Vec::from_iter([OTHER_TABLES, LEFT_OUT, TABLES].iter().flat_map(|names| names.split_whitespace()));
    if !tables.keys().all(|name| ours.contains(&name.as_str())) || !tables.contains_key("shard") {
        return Ok(false);
    }

    let drops = ours
        .iter()
        .rev()
        .filter(|name| tables.contains_key(**name))
        .map(|name| format!("DROP TABLE \"{name}\";"));
    let last = if is_postgres(txn) { "DROP SEQUENCE link_number" } else { "DROP TABLE url_search" };
    txn.execute_unprepared(&(String::from_iter(drops) + last)).await?;
    Ok(true)
}
