//! Pith's behaviour, through its real server on a real database: SQLite, or the PostgreSQL server that
//! `PITH_TEST_POSTGRES` names. `faults` and `commands` run the binary itself. With `PITH_TEST_SHARDS`,
//! each instance spreads its links over three databases.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod access;
mod accounts;
mod addresses;
mod aliases;
mod api;
mod audit;
mod backup;
mod backup_schedule;
mod campaigns;
mod checks;
mod clicks;
mod codes;
mod commands;
mod company;
mod controls;
mod creating;
mod deletion;
mod destinations;
mod doctor;
mod domains;
mod editing;
mod encryption;
mod exports;
mod faults;
mod forms;
mod fuzz;
mod https;
mod idle;
mod imports;
mod invitations;
mod listing;
mod machines;
mod mail;
mod moderation;
mod paths;
mod policy;
mod products;
mod proxies;
mod qr;
mod qr_sets;
mod released;
mod rig;
mod second_factor;
mod sessions;
mod shlink;
mod static_exports;
mod stats;
mod takeovers;
mod teams;
mod titles;
mod together;
mod tools;
mod users;
mod webhooks;
mod yourls;
