//! Statements about many rows.

use std::fmt::Write;

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{
    ConnectionTrait, DbBackend, DbErr, EntityName, EntityTrait, IdenStatic, Iterable, ModelTrait,
    PrimaryKeyToColumn, PrimaryKeyTrait, QueryResult, Statement, Value,
};

use super::pool::Pool;
use crate::LinkId;

/// That one statement can bind.
const MOST_VALUES: usize = 32_000;
const DELETED_AT_ONCE: u64 = 2_000;

/// Runs `sql` over all the rows, which stand in it as `VALUES $ROWS`, and gathers what it returns.
///
/// Each statement takes a power of two of them, so that a few prepared statements serve any number.
pub(crate) async fn with_rows<const N: usize>(
    db: &impl ConnectionTrait,
    sql: &str,
    rows: Vec<[Value; N]>,
) -> Result<Vec<QueryResult>, DbErr> {
    let backend = db.get_database_backend();
    let mut rows = rows.into_iter();
    let mut results = Vec::new();
    // SQLite is a call away, and does best with statements that stay in the processor's cache.
    let most = if backend == DbBackend::Postgres { 256 } else { 64 };
    while rows.len() > 0 {
        let count = 1 << rows.len().min(most).ilog2();
        let sql = sql.replace("$ROWS", &placeholders(backend, count, N));
        let values = rows.by_ref().take(count).flatten();
        results.extend(db.query_all_raw(Statement::from_sql_and_values(backend, sql, values)).await?);
    }
    Ok(results)
}

/// Inserts whole rows, at a fraction of what building each value into a query costs. `ending` follows the
/// values. Returns how many went in.
pub(crate) async fn insert_all<M: ModelTrait>(
    db: &impl ConnectionTrait,
    rows: impl IntoIterator<Item = M>,
    ending: &str,
) -> Result<u64, DbErr> {
    let is_given = |column: &_| !is_counted::<M::Entity>(column);
    let columns = Vec::from_iter(<M::Entity as EntityTrait>::Column::iter().filter(is_given));
    let names = Vec::from_iter(columns.iter().map(|column| column.as_str())).join(", ");
    let backend = db.get_database_backend();
    let mut rows = rows.into_iter().peekable();
    let mut count = 0;
    // SQLite would otherwise copy every page first, to undo the statement alone. An error ends our
    // transaction.
    let verb = if backend == DbBackend::Sqlite { "INSERT OR FAIL" } else { "INSERT" };
    while rows.peek().is_some() {
        let mut values = Vec::new();
        for row in rows.by_ref().take(MOST_VALUES / columns.len()) {
            values.extend(columns.iter().map(|column| row.get(*column)));
        }
        let table = M::Entity::default();
        let marks = placeholders(backend, values.len() / columns.len(), columns.len());
        let sql = format!("{verb} INTO {} ({names}) VALUES {marks} {ending}", table.table_name());
        count += db.execute_raw(Statement::from_sql_and_values(backend, sql, values)).await?.rows_affected();
    }
    Ok(count)
}

/// Whether the database assigns a column.
fn is_counted<E: EntityTrait>(column: &E::Column) -> bool {
    E::PrimaryKey::auto_increment() && E::PrimaryKey::from_column(*column).is_some()
}

fn placeholders(backend: DbBackend, rows: usize, columns: usize) -> String {
    let mut text = String::from("(");
    for at in 0..rows * columns {
        if at > 0 {
            text += if at % columns == 0 { "),(" } else { "," };
        }
        match backend {
            DbBackend::Postgres => _ = write!(text, "${}", at + 1),
            _ => text.push('?'),
        }
    }
    text + ")"
}

/// `column IN (ids)`, for more ids than a statement can bind one by one.
pub(crate) fn among(backend: DbBackend, column: &'static str, ids: &[LinkId]) -> Expr {
    let ids = Vec::from_iter(ids.iter().map(|id| id.0));
    match backend {
        DbBackend::Postgres => Expr::cust_with_values(format!("{column} = ANY ($1)"), [ids]),
        _ => Expr::cust_with_values(
            format!("{column} IN (SELECT value FROM json_each(?))"),
            [serde_json::json!(ids).to_string()],
        ),
    }
}

/// Deletes rows a few at a time, so that other writers get their turn.
pub(crate) async fn delete_in_turns(
    db: &Pool,
    table: &'static str,
    key: &[&'static str],
    which: Expr,
) -> Result<(), DbErr> {
    delete_in_turns_of(DELETED_AT_ONCE, db, table, key, which).await
}

/// The same, for rows so large that a turn takes fewer.
pub(crate) async fn delete_in_turns_of(
    rows: u64,
    db: &Pool,
    table: &'static str,
    key: &[&'static str],
    which: Expr,
) -> Result<(), DbErr> {
    let some = Query::select().columns(key.iter().copied()).from(table).and_where(which).limit(rows).take();
    let is_among_them = Expr::tuple(key.iter().copied().map(Expr::col)).in_subquery(some);
    let delete = Query::delete().from_table(table).and_where(is_among_them).to_owned();
    while db.execute(&delete).await?.rows_affected() > 0 {}
    Ok(())
}

/// For a command that fills tables. It lets SQLite keep 72 MB of their indexes in memory, where it would
/// write and read the same pages over and over.
pub(crate) async fn make_room_for_many_rows(txn: &impl ConnectionTrait) -> Result<(), DbErr> {
    if txn.get_database_backend() == DbBackend::Sqlite {
        txn.execute_unprepared("PRAGMA cache_size = -72000").await?;
    }
    Ok(())
}
