//! The database schema: one list of migrations for SQLite and PostgreSQL.
//!
//! A released migration is never edited, and none is ever undone: going back means restoring a backup.

mod dialect;
mod m01_accounts;
mod m02_links;
mod m03_moderation;
mod m04_background;
mod m05_statistics;
mod m06_machines;
mod m07_exchange;

use sea_orm_migration::MigrationTrait;
pub use sea_orm_migration::MigratorTrait;

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![
            Box::new(m01_accounts::Migration),
            Box::new(m02_links::Migration),
            Box::new(m03_moderation::Migration),
            Box::new(m04_background::Migration),
            Box::new(m05_statistics::Migration),
            Box::new(m06_machines::Migration),
            Box::new(m07_exchange::Migration),
        ]
    }
}
