//! The numbers that links' ids are made of, and those that the `sequence` strategy spells.

use domain::code::Class;
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, Statement};

use crate::storage::sql;

const LARGEST_BLOCK: u64 = 1_000;
/// Far beyond any use, and short of overflowing a column.
const LAST_NUMBER: u64 = 1 << 62;

pub(super) async fn link_numbers(txn: &DatabaseTransaction, count: usize) -> Result<Vec<i64>, DbErr> {
    let backend = txn.get_database_backend();
    let count = count as i64;
    let sql = match backend {
        DbBackend::Postgres => "SELECT nextval('link_number') FROM generate_series(1, $1)",
        _ => "UPDATE link_number SET last = last + ? RETURNING last",
    };
    let rows = txn.query_all_raw(Statement::from_sql_and_values(backend, sql, [count.into()])).await?;
    let numbers: Vec<i64> = sql::column(&rows)?;
    Ok(match (backend, numbers.as_slice()) {
        (DbBackend::Sqlite, &[last]) => (last - count + 1..=last).collect(),
        _ => numbers,
    })
}

/// Numbers that the database has counted as this process's. Those left when it ends are never used.
#[derive(Default)]
pub(crate) struct Lease {
    next: u64,
    end: u64,
    taken: u64,
}

impl Lease {
    /// `to_go` is how many the transaction is known to need, this one included.
    pub(super) async fn take(
        &mut self,
        txn: &DatabaseTransaction,
        own_class: Option<Class>,
        to_go: u64,
    ) -> Result<u64, DbErr> {
        let class = own_class.unwrap_or(Class::EVERY_NUMBER);
        if class.first_from(self.next) >= self.end {
            // A block spares nodes from queueing at the counter that they share. It grows with use, so
            // that a command or a restart wastes few numbers. A class has a counter to itself.
            let block = if own_class.is_some() { 0 } else { self.taken.min(LARGEST_BLOCK) };
            let span = to_go.max(block) * u64::from(class.modulus);
            self.end = advance(txn, class, self.next, span).await?;
            self.next = self.end - span;
        }
        let number = class.first_from(self.next);
        self.next = number + 1;
        self.taken += 1;
        Ok(number)
    }

    pub(super) fn pass(&mut self, numbers: u64) {
        self.next = self.next.saturating_add(numbers).min(LAST_NUMBER);
    }
}

/// Takes `span` numbers from `least` on, and gives their end. They are beyond those of any other way of
/// sharing the numbers, so that the number of classes can change.
async fn advance(txn: &DatabaseTransaction, class: Class, least: u64, span: u64) -> Result<u64, DbErr> {
    let backend = txn.get_database_backend();
    let greatest = if backend == DbBackend::Postgres { "greatest" } else { "max" };
    let sql = format!(
        "INSERT INTO code_counter (modulus, residue, next)
         VALUES ($1, $2, $4 + {greatest}($3, (SELECT coalesce(max(next), 0) FROM code_counter
         WHERE modulus <> $1)))
         ON CONFLICT (modulus, residue) DO UPDATE SET next = {greatest}(code_counter.next + $4, excluded.next)
         RETURNING next"
    );
    let values = [class.modulus.into(), class.residue.into(), least, span].map(|it| it.cast_signed().into());
    let row = txn.query_one_raw(Statement::from_sql_and_values(backend, sql, values)).await?;
    sql::value(row).map(i64::unsigned_abs)
}
