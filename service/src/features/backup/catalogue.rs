//! What each database says of its own tables, and how it turns their rows into JSON and back.

use std::collections::BTreeMap;

use sea_orm::{ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, Statement, TryGetable};

pub(super) struct Column {
    pub name: String,
    /// In lower case, as this database spells it.
    kind: String,
}

pub(super) fn is_postgres(txn: &DatabaseTransaction) -> bool {
    txn.get_database_backend() == DbBackend::Postgres
}

async fn pairs<T: TryGetable>(
    txn: &DatabaseTransaction,
    [postgres, sqlite]: [&str; 2],
) -> Result<Vec<(String, T)>, DbErr> {
    let query =
        Statement::from_string(txn.get_database_backend(), if is_postgres(txn) { postgres } else { sqlite });
    txn.query_all_raw(query)
        .await?
        .iter()
        .map(|row| Ok((row.try_get_by_index(0)?, row.try_get_by_index(1)?)))
        .collect()
}

/// Every table, with its columns in order. An event's `xid` means something only on the server that wrote it.
pub(super) async fn tables(txn: &DatabaseTransaction) -> Result<BTreeMap<String, Vec<Column>>, DbErr> {
    let postgres = "
        SELECT table_name::text, column_name || ' ' || data_type FROM information_schema.columns
        JOIN information_schema.tables USING (table_schema, table_name)
        WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND column_name <> 'xid'
        ORDER BY ordinal_position";
    let sqlite = "
        SELECT list.name, info.name || ' ' || lower(info.type) FROM pragma_table_list
        AS list, pragma_table_info(list.name) AS info
        WHERE list.schema = 'main' AND list.type = 'table' AND list.name NOT LIKE 'sqlite%'
        ORDER BY info.cid";
    let mut tables = BTreeMap::<_, Vec<_>>::new();
    for (table, column) in pairs::<String>(txn, [postgres, sqlite]).await? {
        let (name, kind) = column.split_once(' ').unwrap_or_default();
        tables.entry(table).or_default().push(Column { name: name.into(), kind: kind.into() });
    }
    Ok(tables)
}

/// A query for a table's rows, each as a line of the file.
pub(super) fn select(txn: &DatabaseTransaction, table: &str, columns: &[Column], which: &str) -> Statement {
    let cell = |Column { name, kind }: &Column| match kind.as_str() {
        "boolean" => format!("CAST(\"{name}\" AS INTEGER)"),
        "jsonb" => format!("\"{name}\"::text"),
        "bytea" => format!("encode(\"{name}\", 'hex')"),
        "blob" => format!("CASE WHEN \"{name}\" IS NOT NULL THEN hex(\"{name}\") END"),
        _ => format!("\"{name}\""),
    };
    let cells = Vec::from_iter(columns.iter().map(cell)).join(", ");
    let array = if is_postgres(txn) { "json_build_array" } else { "json_array" };
    Statement::from_string(
        txn.get_database_backend(),
        format!("SELECT CAST({array}({cells}) AS TEXT) FROM \"{table}\" WHERE {which}"),
    )
}

/// A statement that takes a JSON array of such lines.
pub(super) fn insert(txn: &DatabaseTransaction, table: &str, columns: &[&Column]) -> String {
    let cell = |(place, Column { kind, .. }): (usize, &Column)| match kind.as_str() {
        "bytea" => format!("decode(value ->> {place}, 'hex')"),
        "blob" => format!("unhex(value ->> {place})"),
        _ if is_postgres(txn) => format!("CAST(value ->> {place} AS {kind})"),
        _ => format!("value ->> {place}"),
    };
    let cells = Vec::from_iter(columns.iter().copied().enumerate().map(cell)).join(", ");
    let names = Vec::from_iter(columns.iter().map(|column| format!("\"{}\"", column.name))).join(", ");
    let rows = if is_postgres(txn) { "jsonb_array_elements($1::text::jsonb)" } else { "json_each(?)" };
    format!("INSERT INTO \"{table}\" ({names}) SELECT {cells} FROM {rows}")
}

pub(super) async fn counters(txn: &DatabaseTransaction) -> Result<BTreeMap<String, i64>, DbErr> {
    let postgres = "
        SELECT regexp_replace(sequencename, '_id_seq[0-9]*$', ''), max(last_value) FROM pg_sequences
        WHERE schemaname = current_schema() AND last_value IS NOT NULL GROUP BY 1";
    let sqlite =
        "SELECT name, seq FROM sqlite_sequence UNION ALL SELECT 'link_number', last FROM link_number";
    Ok(pairs(txn, [postgres, sqlite]).await?.into_iter().filter(|(_, last)| *last > 0).collect())
}

pub(super) async fn set_counter(txn: &DatabaseTransaction, name: &str, last: i64) -> Result<(), DbErr> {
    let sql = match (is_postgres(txn), name) {
        (true, "link_number") => format!("SELECT setval('link_number', {last})"),
        (true, _) => format!("SELECT setval(pg_get_serial_sequence('{name}', 'id'), {last})"),
        (false, "link_number") => format!("UPDATE link_number SET last = {last}"),
        (false, _) => format!(
            "DELETE FROM sqlite_sequence WHERE name = '{name}'; \
             INSERT INTO sqlite_sequence VALUES ('{name}', {last})"
        ),
    };
    txn.execute_unprepared(&sql).await.map(drop)
}
