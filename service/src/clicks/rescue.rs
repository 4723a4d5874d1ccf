//! Counting all that is in a journal that nobody writes to: a stopping node's own, or a dead one's.

use std::time::Duration;

use super::drain::{self, DrainError};
use super::segment::Segment;
use super::statistics::{self, Traffic};
use crate::pith::off_thread;
use crate::{OpenError, Operator, Pith, nodes, stats};

/// Closes the journal, and tries until it is empty or the caller gives up.
pub(crate) async fn finish(pith: &Pith) {
    let closer = pith.clone();
    off_thread(move || closer.journal.close(closer.now())).await;
    while let Err(error) = count_all(pith).await {
        tracing::warn!(%error, "can't count the last clicks yet");
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// Counts the journal in the data folder, whose server isn't running. Returns how many files it had.
pub async fn rescue(pith: &Pith, _: Operator) -> Result<usize, OpenError> {
    let failed = |error| OpenError::Folder(pith.journal.folder().display().to_string(), error);
    pith.journal.list().map_err(failed)?;
    pith.claim_data_folder()?;
    let paths = pith.journal.list().map_err(failed)?.paths;
    // A server sets such a file aside. Here it more likely means the wrong DATABASE_URL.
    if paths.iter().any(|path| Segment::open(path).is_ok_and(|segment| segment.is_foreign(pith))) {
        return Err(failed(std::io::Error::other(
            "its clicks are for another database, or from a newer release",
        )));
    }
    match count_all(pith).await {
        Ok(()) => Ok(paths.len()),
        Err(DrainError::File(error)) => Err(failed(error)),
        Err(DrainError::Database(error)) => Err(pith.store.unreachable(error)),
    }
}

async fn count_all(pith: &Pith) -> Result<(), DrainError> {
    drain::pass(pith, f64::INFINITY).await?;
    stats::own_database::look(pith).await;
    statistics::pass(pith, &mut Traffic::new(pith)).await?;
    // This one deletes the segments.
    drain::pass(pith, f64::INFINITY).await?;
    if nodes::reports(pith) {
        nodes::leave(pith).await?;
    }
    Ok(())
}
