//! Statements about many rows.

use std::fmt::Write;

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ConnectionTrait, DbBackend, DbErr, QueryResult, Statement, Value};

use super::Pool;

const DELETED_AT_ONCE: u64 = 2_000;

/// Runs `sql` over all the rows, which stand in it as `VALUES $ROWS`, and gathers what it returns.
///
/// Each statement takes a power of two of them, so that a few prepared statements serve any number.
pub(crate) async fn with_rows<const N: usize>(
    db: &impl ConnectionTrait,
    sql: &str,
    rows: Vec<[Value; N]>,
) -> Result<Vec<QueryResult>, DbErr> {
    let (backend, mut rows, mut results) = (db.get_database_backend(), rows.into_iter(), Vec::new());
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
pub(crate) fn among(backend: DbBackend, column: &'static str, ids: &[i64]) -> Expr {
    match backend {
        DbBackend::Postgres => Expr::cust_with_values(format!("{column} = ANY ($1)"), [ids.to_vec()]),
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
    let some = Query::select()
        .columns(key.iter().copied())
        .from(table)
        .and_where(which)
        .limit(DELETED_AT_ONCE)
        .take();
    let is_among_them = Expr::tuple(key.iter().copied().map(Expr::col)).in_subquery(some);
    let delete = Query::delete().from_table(table).and_where(is_among_them).to_owned();
    while db.execute(&delete).await?.rows_affected() > 0 {}
    Ok(())
}
