//! Pith's behaviour, through its real server on a real database: SQLite, or the PostgreSQL server that
//! `PITH_TEST_POSTGRES` names. `faults` and `commands` run the binary itself.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod access;
mod accounts;
mod addresses;
mod aliases;
mod api;
mod clicks;
mod commands;
mod creating;
mod destinations;
mod editing;
mod faults;
mod forms;
mod listing;
mod moderation;
mod qr;
mod rig;
mod sessions;
mod stats;
mod titles;
mod users;
