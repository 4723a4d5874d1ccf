//! Statements that are written by hand, and their answers.

use sea_orm::{DbBackend, DbErr, QueryResult, Statement, TryGetable, Value};

pub(crate) fn postgres<const N: usize>(sql: impl Into<String>, values: [Value; N]) -> Statement {
    Statement::from_sql_and_values(DbBackend::Postgres, sql, values)
}

/// The first column of a query that always has a row.
pub(crate) fn value<T: TryGetable>(row: Option<QueryResult>) -> Result<T, DbErr> {
    row.ok_or_else(|| DbErr::RecordNotFound("the query’s one row".into()))?.try_get_by_index(0)
}

/// The first column of every row.
pub(crate) fn column<T: TryGetable>(rows: &[QueryResult]) -> Result<Vec<T>, DbErr> {
    rows.iter().map(|row| row.try_get_by_index(0)).collect()
}
