//! The `visitor_node` table: a set of hashes for each UTC day, which takes many at a time cheaply.
//!
//! A node is a sorted list. New hashes go into the root, and a node that overflows empties itself into its
//! eight children, by the hashes' next three bits. So a hash is somewhere on the path that its bits spell,
//! and is written a few times in all, each time with hundreds of others.

use std::collections::HashMap;

use sea_orm::{DatabaseTransaction, DbErr};

use crate::Time;
use crate::storage::with_rows;

const MOST_IN_A_NODE: usize = 2_048;
const BITS_A_LEVEL: u32 = 3;
const NODES_AT_ONCE: usize = 256;

/// Its number is a one, followed by the bits that lead to it.
fn node_of(hash: u64, depth: u32) -> i64 {
    let bits = depth * BITS_A_LEVEL;
    (1 << bits | hash.unbounded_shr(64 - bits)).cast_signed()
}

/// Adds hashes to a day's set, and says of each whether it was the first of its kind.
pub(super) async fn add(txn: &DatabaseTransaction, day: Time, hashes: &[i64]) -> Result<Vec<bool>, DbErr> {
    let mut firsts = Vec::from_iter(hashes.iter().map(|hash| hash.cast_unsigned()).zip(0_usize..));
    firsts.sort_unstable();
    firsts.dedup_by_key(|(hash, _)| *hash);
    let new = unknown(txn, day, firsts).await?;
    insert(txn, day, new.iter().map(|(hash, _)| *hash).collect()).await?;
    let mut are_new = vec![false; hashes.len()];
    new.into_iter().for_each(|(_, place)| are_new[place] = true);
    Ok(are_new)
}

/// Keeps those that no node has, in order.
async fn unknown(
    txn: &DatabaseTransaction,
    day: Time,
    mut in_doubt: Vec<(u64, usize)>,
) -> Result<Vec<(u64, usize)>, DbErr> {
    let mut new = Vec::new();
    let mut depth = 0;
    while !in_doubt.is_empty() {
        let level = std::mem::take(&mut in_doubt);
        let groups = Vec::from_iter(level.chunk_by(|a, b| node_of(a.0, depth) == node_of(b.0, depth)));
        for groups in groups.chunks(NODES_AT_ONCE) {
            let nodes = load(txn, day, groups.iter().map(|group| node_of(group[0].0, depth))).await?;
            for group in groups {
                match nodes.get(&node_of(group[0].0, depth)).map(|bytes| bytes.as_chunks().0) {
                    Some(held) => in_doubt.extend(group.iter().filter(|(hash, _)| {
                        held.binary_search_by_key(hash, |bytes| u64::from_le_bytes(*bytes)).is_err()
                    })),
                    None => new.extend(*group),
                }
            }
        }
        depth += 1;
    }
    new.sort_unstable();
    Ok(new)
}

async fn insert(txn: &DatabaseTransaction, day: Time, mut falling: Vec<u64>) -> Result<(), DbErr> {
    const SAVE: &str = "
        INSERT INTO visitor_node (day, node, hashes) VALUES $ROWS
        ON CONFLICT (day, node) DO UPDATE SET hashes = excluded.hashes";
    let mut depth = 0;
    while !falling.is_empty() {
        let level = std::mem::take(&mut falling);
        let groups = Vec::from_iter(level.chunk_by(|a, b| node_of(*a, depth) == node_of(*b, depth)));
        for groups in groups.chunks(NODES_AT_ONCE) {
            let mut nodes = load(txn, day, groups.iter().map(|group| node_of(group[0], depth))).await?;
            let mut rows = Vec::new();
            for group in groups {
                let node = node_of(group[0], depth);
                let held = nodes.remove(&node).unwrap_or_default();
                let mut hashes = Vec::from_iter(held.as_chunks().0.iter().copied().map(u64::from_le_bytes));
                hashes.extend(*group);
                hashes.sort();
                if hashes.len() > MOST_IN_A_NODE {
                    falling.append(&mut hashes);
                }
                let bytes = Vec::from_iter(hashes.into_iter().map(u64::to_le_bytes)).into_flattened();
                rows.push([day.into(), node.into(), bytes.into()]);
            }
            with_rows(txn, SAVE, rows).await?;
        }
        depth += 1;
    }
    Ok(())
}

async fn load(
    txn: &DatabaseTransaction,
    day: Time,
    nodes: impl Iterator<Item = i64>,
) -> Result<HashMap<i64, Vec<u8>>, DbErr> {
    const LOAD: &str = "
        SELECT node, hashes FROM (VALUES $ROWS) AS wanted CROSS JOIN visitor_node
        WHERE day = column1 AND node = column2";
    let keys = nodes.map(|node| [day.into(), node.into()]).collect();
    let rows = with_rows(txn, LOAD, keys).await?;
    rows.iter()
        .map(|row| Ok((row.try_get_by_index(0)?, row.try_get_by_index(1).unwrap_or_default())))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::storage::{DataFolder, Database, Schema, Store};

    #[tokio::test]
    async fn agrees_with_a_plain_set_while_it_grows_three_levels_deep() {
        let folder = tempfile::tempdir().unwrap();
        let data_folder = DataFolder::new(folder.path().into());
        let store = Store::new(
            Database::in_folder(folder.path()),
            Default::default(),
            data_folder,
            Default::default(),
        );
        store.check_schema(Schema::Create).await.unwrap();
        let txn = store.begin().await.unwrap();
        let mut random = rand::rngs::StdRng::seed_from_u64(1);
        let everyone: Vec<i64> = (0..60_000).map(|_| random.random()).collect();
        let mut seen = HashSet::new();
        for size in [1, 3_000, 10, 30_000, 1, 2_000, 9_000, 40_000, 5] {
            let day = random.random_bool(0.2) as i64;
            let hashes = Vec::from_iter((0..size).map(|_| everyone[random.random_range(0..60_000)]));
            let expected = Vec::from_iter(hashes.iter().map(|hash| seen.insert((day, *hash))));
            assert_eq!(add(&txn, Time(day), &hashes).await.unwrap(), expected);
        }
        assert!(!load(&txn, Time(0), [node_of(0, 2)].into_iter()).await.unwrap().is_empty());
    }
}
