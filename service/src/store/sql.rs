//! Statements that are written by hand, and their answers.

use sea_orm::sqlx::error::DatabaseError;
use sea_orm::{DbBackend, DbErr, QueryResult, RuntimeErr, Statement, TryGetable, Value};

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

/// Whether the database gave this SQLSTATE.
pub(crate) fn has_code(error: &DbErr, code: &str) -> bool {
    answer(error).and_then(DatabaseError::code).is_some_and(|given| given == code)
}

/// What went wrong, without the labels that each library on the way puts before it.
pub(crate) fn reason(error: &DbErr) -> String {
    match (error, answer(error)) {
        (_, Some(answer)) => answer.message().to_owned(),
        (DbErr::Custom(reason), _) => reason.clone(),
        _ => error.to_string(),
    }
}

fn answer(error: &DbErr) -> Option<&dyn DatabaseError> {
    use {DbErr::*, RuntimeErr::SqlxError};
    let (Conn(SqlxError(error)) | Exec(SqlxError(error)) | Query(SqlxError(error))) = error else {
        return None;
    };
    error.as_database_error()
}
