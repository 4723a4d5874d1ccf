//! Reading the visits of a selection, a few blocks at a time. The next are fetched while those are read.

use crate::storage::Moment;
use std::cmp::Reverse;

use sea_orm::{ConnectionTrait, DbErr};

use super::format::{Block, Bytes, Damaged};
use super::ordered::Sort;
use super::rows::Rows;
use super::selection::Selection;
use super::table::{self, Head};
use crate::tasks::off_thread;

const BYTES_AT_ONCE: i64 = 2 << 20;
/// A scan starts small, since one that wants only the first few visits ends there.
const BYTES_AT_FIRST: i64 = 64 << 10;

pub(crate) trait Reader: Send + 'static {
    /// In which blocks had best come.
    fn order(&self) -> Sort {
        Sort::Newest
    }

    /// Whether a block can still change the outcome.
    fn wants(&self, _: &Head) -> bool {
        true
    }

    /// Whether it will ask a block for times or numbers.
    fn needs_details(&self, _: &Head) -> bool {
        false
    }

    /// There is at least one row, and they are in order.
    fn read(&mut self, head: &Head, block: &Block, rows: &[u32]) -> Result<(), Damaged>;
}

/// Blocks are replaced all the time, so a scan must see one moment.
pub(crate) async fn scan<R: Reader>(db: &Moment<'_>, selection: Selection, reader: R) -> Result<R, DbErr> {
    let mut heads = table::heads(db, selection.blocks()).await?;
    heads.retain(|head| selection.may_be_in(head));
    match reader.order() {
        Sort::Newest => heads.sort_by_key(|head| Reverse(head.last_at)),
        Sort::Oldest => heads.sort_by_key(|head| head.first_at),
        Sort::Recorded => heads.sort_by_key(|head| head.first_number),
    }
    let mut reader = scan_these(db, heads, selection.clone(), reader).await?;
    let mut rows = Rows::new(&selection, reader.order());
    while rows.rest().is_some_and(|rest| reader.wants(&rest)) {
        let blocks = rows.next(db).await?;
        reader = read(blocks, selection.clone(), reader).await;
    }
    Ok(reader)
}

pub(crate) async fn scan_these<R: Reader>(
    db: &impl ConnectionTrait,
    heads: Vec<Head>,
    selection: Selection,
    mut reader: R,
) -> Result<R, DbErr> {
    let mut heads = heads.into_iter();
    let mut at_once = BYTES_AT_FIRST;
    let mut fetched = Vec::new();
    loop {
        let mut next = Vec::new();
        let mut bytes = 0;
        while bytes < at_once
            && let Some(head) = heads.find(|head| reader.wants(head))
        {
            bytes += head.size;
            next.push((head, selection.needs_details(&head) || reader.needs_details(&head)));
        }
        if next.is_empty() && fetched.is_empty() {
            return Ok(reader);
        }
        at_once = BYTES_AT_ONCE.min(at_once * 2);
        let loaded;
        (reader, loaded) = tokio::join!(read(fetched, selection.clone(), reader), table::load(db, &next));
        fetched = loaded?;
    }
}

/// A block that can't be read fails alone.
async fn read<R: Reader>(blocks: Vec<(Head, Bytes)>, selection: Selection, mut reader: R) -> R {
    if blocks.is_empty() {
        return reader;
    }
    off_thread(move || {
        for (head, bytes) in blocks {
            let outcome = Block::open(&bytes).and_then(|block| match &*selection.rows(&head, &block)? {
                [] => Ok(()),
                rows => reader.read(&head, &block, rows),
            });
            if let Err(error) = outcome {
                tracing::error!(block = head.id, "{error}");
            }
        }
        reader
    })
    .await
}
