//! Counting all that is in a journal that nobody writes to: a stopping node's own, or a dead one's.

use std::sync::Arc;
use std::time::Duration;

use super::drain::{self, DrainError};
use super::visits::{self, Traffic};
use crate::Operator;
use crate::redirect::Redirector;
use crate::redirect::journal::Segment;
use crate::statistics::own_database;
use crate::storage::{OpenError, nodes};

/// For a journal that has been closed. It tries until it is empty or the caller gives up.
pub(crate) async fn finish(redirector: &Arc<Redirector>) {
    while let Err(error) = count_all(redirector).await {
        tracing::warn!(%error, "can't count the last clicks yet");
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// Counts the journal in the data folder, whose server isn't running. Returns how many files it had.
pub async fn rescue(redirector: &Arc<Redirector>, _: Operator) -> Result<usize, OpenError> {
    let failed = |error| OpenError::Folder(redirector.journal.folder().display().to_string(), error);
    redirector.journal.list().map_err(failed)?;
    redirector.journal.claim()?;
    let paths = redirector.journal.list().map_err(failed)?.paths;
    // A server sets such a file aside. Here it more likely means the wrong DATABASE_URL.
    if paths.iter().any(|path| Segment::open(path).is_ok_and(|segment| segment.is_foreign(&redirector.store)))
    {
        return Err(failed(std::io::Error::other(
            "its clicks are for another database, or from a newer release",
        )));
    }
    match count_all(redirector).await {
        Ok(()) => Ok(paths.len()),
        Err(DrainError::File(error)) => Err(failed(error)),
        Err(DrainError::Database(error)) => Err(redirector.store.unreachable(error)),
    }
}

async fn count_all(redirector: &Arc<Redirector>) -> Result<(), DrainError> {
    drain::pass(redirector, f64::INFINITY).await?;
    own_database::look(&redirector.store).await;
    visits::pass(redirector, &mut Traffic::new(redirector)).await?;
    // This one deletes the segments.
    drain::pass(redirector, f64::INFINITY).await?;
    if nodes::are_reported(&redirector.store) {
        nodes::leave(&redirector.store).await?;
    }
    Ok(())
}
