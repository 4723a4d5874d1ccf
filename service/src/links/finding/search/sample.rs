//! Which trigrams of a search to look up. One that most links have, such as `htt` or `com`, narrows nothing
//! and costs the most to read. A random sample of links tells them apart, and affects only speed.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sea_orm::{ConnectionTrait, DbErr, Statement};

use crate::Time;
use crate::links::LinkStore;
use crate::links::tables::are_spread;
use crate::storage::with_rows;

const LINKS: usize = 256;
const LIFETIME: Duration = Duration::from_mins(1);
const MOST_TRIGRAMS: usize = 6;
const MOST_PER_WORD: usize = 48;
/// A trigram in more of the sample than this is worth reading only if there is no rarer one.
const COMMON: usize = LINKS / 16;

#[derive(Default)]
pub(crate) struct Sample(Mutex<Option<(Time, Arc<[String]>)>>);

pub(super) async fn telling_trigrams(link_store: &LinkStore, words: &[String]) -> Result<Vec<String>, DbErr> {
    // PostgreSQL's index holds only letters and digits.
    let is_indexed = |trigram: &String| {
        !link_store.store.is_postgres() || trigram.chars().all(|c| c.is_ascii_alphanumeric())
    };
    let trigrams: Vec<_> = words.iter().flat_map(|word| trigrams(word)).filter(is_indexed).collect();
    if trigrams.is_empty() {
        return Ok(trigrams);
    }
    let sample = sample(link_store).await?;
    // With this many matches, walking the links in order soon fills a page.
    let matches = sample.iter().filter(|text| words.iter().all(|word| text.contains(word))).count();
    Ok(if matches >= 2 { Vec::new() } else { rarest(trigrams, &sample) })
}

/// From the end, where addresses differ most.
fn trigrams(word: &str) -> Vec<String> {
    let chars: Vec<_> = word.chars().collect();
    chars.windows(3).rev().take(MOST_PER_WORD).map(String::from_iter).collect()
}

fn rarest(trigrams: Vec<String>, sample: &[String]) -> Vec<String> {
    let counted =
        trigrams.into_iter().map(|it| (sample.iter().filter(|text| text.contains(&it)).count(), it));
    let mut counted: Vec<_> = counted.collect();
    counted.sort_by_key(|(links, _)| *links);
    let rare = counted.partition_point(|(links, _)| *links <= COMMON);
    let kept = if rare == 0 { MOST_TRIGRAMS } else { rare.min(MOST_TRIGRAMS) };
    counted.into_iter().take(kept).map(|(_, trigram)| trigram).collect()
}

async fn sample(link_store: &LinkStore) -> Result<Arc<[String]>, DbErr> {
    const DRAW: &str = "
        SELECT (SELECT substr(search_text, 1, 500) FROM url
                WHERE id >= (SELECT max(id) FROM url) * column1 / 65536 ORDER BY id LIMIT 1)
        FROM (VALUES $ROWS) AS draw";
    let kept = link_store.search_sample.0.lock().clone();
    if let Some((_, sample)) = kept.filter(|(drawn, _)| link_store.store.now().since(*drawn) < LIFETIME) {
        return Ok(sample);
    }
    let rows = if are_spread(&link_store.store) {
        // Each draw would ask every shard.
        let newest = format!("SELECT substr(search_text, 1, 500) FROM url ORDER BY id DESC LIMIT {LINKS}");
        link_store
            .store
            .read()
            .query_all_raw(Statement::from_string(link_store.store.backend(), newest))
            .await?
    } else {
        let draws = (0..LINKS).map(|_| [i64::from(rand::random::<u16>()).into()]).collect();
        with_rows(link_store.store.read(), DRAW, draws).await?
    };
    let mut texts: Vec<String> = rows.iter().filter_map(|row| row.try_get_by_index(0).ok()).collect();
    // A link drawn twice would make its words look common.
    texts.sort_unstable();
    texts.dedup();
    Ok(link_store.search_sample.0.lock().insert((link_store.store.now(), texts.into())).1.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_out_what_most_links_have() {
        let sample: Vec<_> = (0..LINKS).map(|n| format!("https://shop.example/{n}")).collect();
        assert_eq!(rarest(trigrams("example/977"), &sample), ["977", "/97", "e/9"]);
        assert_eq!(rarest(trigrams("shop"), &sample), ["hop", "sho"]);
    }
}
