//! How a command opens the database, and whom it acts as there.

use std::io::Write;

use anyhow::Result;
use service::identity::accounts::{Email, operator};
use service::storage::Schema;
use service::{Actor, Config, Operator, Pith};

use crate::settings::Storage;

/// Opens the database for one piece of work, and prints the line that it returns, if any.
pub fn with_database(
    storage: &Storage,
    schema: Schema,
    work: impl AsyncFnOnce(&Pith) -> Result<String>,
) -> Result<()> {
    with_config(storage.config()?, schema, work)
}

pub fn with_config(
    config: Config,
    schema: Schema,
    work: impl AsyncFnOnce(&Pith) -> Result<String>,
) -> Result<()> {
    with_pith(config, async |pith| {
        pith.open(schema).await?;
        work(pith).await
    })
}

pub fn with_pith(config: Config, work: impl AsyncFnOnce(&Pith) -> Result<String>) -> Result<()> {
    let line = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let pith = Pith::new(config);
        let line = work(&pith).await;
        pith.stop().await;
        line
    })?;
    if !line.is_empty() {
        writeln!(std::io::stdout(), "{line}")?;
    }
    Ok(())
}

/// The user whom a command names, in a shared workspace or else their own.
pub async fn act_as(pith: &Pith, email: &str, workspace: Option<&str>) -> Result<Actor> {
    Ok(operator::act_as(&pith.identity, Operator, &Email::parse(email)?, workspace).await?)
}
