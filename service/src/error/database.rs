//! What a database’s error says, and whether it will pass.

use sea_orm::sqlx::error::DatabaseError;
use sea_orm::{DbErr, RuntimeErr, sqlx};

/// Whether the database gave this SQLSTATE.
pub(crate) fn has_code(error: &DbErr, code: &str) -> bool {
    answer(error).and_then(DatabaseError::code).is_some_and(|given| given == code)
}

/// Whether the database is away, locked or full, so that the same request can work later. Anything else is
/// a fault of ours or of the data.
pub(crate) fn is_outage(error: &DbErr) -> bool {
    use DbErr::*;
    match error {
        // Ours says that a server wasn't asked, or didn't answer in time.
        Custom(_) | ConnectionAcquire(_) | Conn(_) => true,
        Exec(RuntimeErr::SqlxError(cause)) | Query(RuntimeErr::SqlxError(cause)) => match &**cause {
            sqlx::Error::Database(answer) => is_passing(&**answer),
            sqlx::Error::Decode(_) | sqlx::Error::ColumnDecode { .. } | sqlx::Error::Encode(_) => false,
            _ => true,
        },
        _ => false,
    }
}

fn is_passing(answer: &dyn DatabaseError) -> bool {
    /// By class: connection, read-only, login, no such database, lost race, resources, lock, shutdown,
    /// system and foreign server. The last is a shard that has closed to writes.
    const POSTGRES: [&str; 11] = ["08", "25", "28", "3D", "40", "53", "55", "57", "58", "HV", "P0001"];
    /// Busy, locked, no memory, read-only, interrupted, I/O, full, can't open, and a lost race for the log.
    const SQLITE: [i32; 9] = [5, 6, 7, 8, 9, 10, 13, 14, 15];

    let code = answer.code().unwrap_or_default();
    match answer.try_downcast_ref::<sqlx::sqlite::SqliteError>() {
        Some(_) => code.parse().is_ok_and(|extended: i32| SQLITE.contains(&(extended & 0xff))),
        None => POSTGRES.iter().any(|start| code.starts_with(start)),
    }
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
    use DbErr::*;
    use RuntimeErr::SqlxError;
    let (Conn(SqlxError(error)) | Exec(SqlxError(error)) | Query(SqlxError(error))) = error else {
        return None;
    };
    error.as_database_error()
}
