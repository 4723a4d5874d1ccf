use std::collections::HashMap;
use std::path::Path;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::links::{Address, Redirect};
use crate::storage::{DataFolder, Database, Topology};
use crate::{Clock, LinkId};

fn in_folder(folder: &Path) -> Arc<Snapshot> {
    let data_folder = DataFolder::new(folder.into());
    let store = Store::new(Database::in_folder(folder), Topology::default(), data_folder, Clock::default());
    store.instance_id.get_or_init(|| InstanceId(7));
    store.keep_local_files(true);
    Arc::new(Snapshot::new(Arc::new(store)))
}

fn entry(key: &str, destination: &str) -> Vec<Entry> {
    let link_id = LinkId(1);
    let to = Redirect::To {
        host: String::new(),
        destination: destination.into(),
        controls: None,
        is_broken: false,
    };
    let address = Address { key: key.into(), link_id, is_retired: false, has_fold: false };
    Entry::all(&Redirects { addresses: vec![address], links: [(link_id, to)].into() })
}

fn at(tick: u64) -> Knowledge {
    Knowledge { from: tick, settled: tick }
}

async fn destination(snapshot: &Arc<Snapshot>, key: &str) -> Option<String> {
    match snapshot.find(key).await?.links.into_values().next()? {
        Redirect::To { destination, .. } => Some(destination),
        Redirect::Nowhere { .. } => None,
    }
}

#[tokio::test]
async fn it_has_the_last_change_to_each_address_through_builds_and_restarts() {
    let folder = tempfile::tempdir().unwrap();
    let mut random = StdRng::seed_from_u64(1);
    let mut snapshot = in_folder(folder.path());
    let mut links = HashMap::<String, String>::new();
    let mut tick = 0;
    for round in 0..8 {
        let mut change = |snapshot: &Snapshot, links: &mut HashMap<_, _>, tick: &mut u64| {
            for _ in 0..300 {
                *tick += 1;
                // Few destinations, so that a change is often back to an earlier one.
                let key = format!("k{}", random.random_range(0..900));
                let to = random.random_range(0..3).to_string();
                snapshot.write(at(*tick), || entry(&key, &to));
                links.insert(key, to);
            }
            snapshot.advance(Some(&Cursor::default()));
        };
        change(&snapshot, &mut links, &mut tick);
        let mut builder = Builder::begin(&snapshot, tick).unwrap();
        change(&snapshot, &mut links, &mut tick);
        links.iter().for_each(|(key, to)| builder.add(entry(key, to)).unwrap());
        change(&snapshot, &mut links, &mut tick);
        builder.finish().unwrap();
        change(&snapshot, &mut links, &mut tick);
        if round % 2 == 1 {
            snapshot = in_folder(folder.path());
            assert_eq!(snapshot.open(), Some(InstanceId(7)));
        }
        for key in (0..900).map(|n| format!("k{n}")) {
            assert_eq!(destination(&snapshot, &key).await.as_ref(), links.get(&key), "{key}");
        }
    }
}

#[tokio::test]
async fn a_reading_that_an_edit_overtook_is_not_believed() {
    let folder = tempfile::tempdir().unwrap();
    let snapshot = in_folder(folder.path());
    Builder::begin(&snapshot, 0).unwrap().finish().unwrap();
    snapshot.write(Knowledge { from: 2, settled: 4 }, || entry("sale", "new"));
    snapshot.write(at(3), || entry("sale", "new"));
    assert_eq!(destination(&snapshot, "sale").await.unwrap(), "new");
    snapshot.write(at(3), || entry("sale", "old"));
    assert_eq!((destination(&snapshot, "sale").await, snapshot.unsure(9)), (None, vec!["sale".into()]));
    snapshot.write(at(5), || entry("sale", "new"));
    assert_eq!((destination(&snapshot, "sale").await, snapshot.unsure(9)), (Some("new".into()), vec![]));
}

#[tokio::test]
async fn no_garbled_byte_and_no_cut_brings_back_what_was_edited() {
    let folder = tempfile::tempdir().unwrap();
    let snapshot = in_folder(folder.path());
    let mut builder = Builder::begin(&snapshot, 0).unwrap();
    builder.add(entry("sale", "old")).and(builder.add(entry("news", "same"))).unwrap();
    builder.finish().unwrap();
    snapshot.advance(Some(&Cursor::default()));
    snapshot.write(at(1), || entry("sale", "new"));
    let used = snapshot.readings().bytes as usize;
    let path = folder.path().join("snapshot").join(FILE);
    let whole = fs::read(&path).unwrap()[..used + 16].to_vec();

    let mut answered = 0;
    for place in 0..whole.len() {
        let mut garbled = whole.clone();
        garbled[place] ^= 0x55;
        for bytes in [&garbled, &whole[..place]] {
            fs::write(&path, bytes).unwrap();
            snapshot.log.write().take();
            snapshot.open();
            for (key, right) in [("sale", "new"), ("news", "same")] {
                let found = destination(&snapshot, key).await;
                assert!(found.as_ref().is_none_or(|it| it == right), "byte {place}: {found:?}");
                answered += usize::from(found.is_some());
            }
        }
    }
    assert!(answered > 0);
}
