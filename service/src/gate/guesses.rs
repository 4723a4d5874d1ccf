//! Checking a link's password, and limiting the wrong ones. The counts are this node's own, so that a
//! protected link works while the database is down, and guessing costs it no writes.

use std::net::IpAddr;
use std::time::Duration;

use quick_cache::sync::Cache;
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

use super::Refusal;
use crate::links::Password;
use crate::{Pith, Time};

const WINDOW: Duration = Duration::from_mins(15);
const MOST_FROM_A_NETWORK: u32 = 10;
/// The wrong guesses from anywhere that close a link to the networks which have guessed, then to their
/// neighbours, and then to all. What guessers can't use up is left for those who know the password.
const CLOSED_TO_GUESSERS: u32 = 400;
const CLOSED_TO_NEIGHBOURS: u32 = 700;
const CLOSED_TO_ALL: u32 = 1_000;
/// More than can be hashed in a window, so that a flood is slow to push a count out.
const MOST_COUNTS: usize = 100_000;

/// A link, a checksum of its password's hash so that a new password starts afresh, and who is guessing.
type Guesser = (i64, u32, Origin);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Network(u128),
    Neighbourhood(u128),
    Anywhere,
}

/// The wrong guesses of each, and when they are forgotten.
pub(crate) struct Guesses(Cache<Guesser, (u32, Time)>);

impl Default for Guesses {
    fn default() -> Self {
        Self(Cache::with_weighter(64, MOST_COUNTS as u64, quick_cache::UnitWeighter))
    }
}

/// Tries take turns, so that those sent all at once can't slip past the limit, and a room full of people
/// behind one address isn't taken for one guesser. It holds a quick digest of the password once someone
/// has given it, which spares the rest of the room the slow hash.
#[derive(Debug, Default)]
pub(super) struct Lock(Mutex<Option<[u8; 32]>>);

impl Lock {
    pub async fn open(
        &self,
        pith: &Pith,
        (link_id, ip): (i64, IpAddr),
        stored: &Password,
        typed: &str,
    ) -> Result<(), Refusal> {
        let mut known = self.0.lock().await;
        let Guesses(counts) = &pith.guesses;
        let now = pith.now();
        let typed = Password::as_meant(typed);
        let origins = [
            Origin::Network(domain::network_of(ip)),
            Origin::Neighbourhood(domain::neighbourhood_of(ip)),
            Origin::Anywhere,
        ];
        let standing = origins.map(|origin| {
            let who = (link_id, stored.checksum(), origin);
            let current = counts.get(&who).filter(|(_, until)| *until > now && until.since(now) <= WINDOW);
            let (wrong, until) = current.unwrap_or((0, now.plus(WINDOW)));
            (who, wrong, until)
        });
        let [(_, own, own_end), (_, nearby, _), (_, all, end)] = standing;
        if own >= MOST_FROM_A_NETWORK {
            return Err(Refusal::Wait(own_end.since(now)));
        }
        if (own > 0 && all >= CLOSED_TO_GUESSERS)
            || (nearby > 0 && all >= CLOSED_TO_NEIGHBOURS)
            || all >= CLOSED_TO_ALL
        {
            return Err(Refusal::Wait(end.since(now)));
        }
        let digest = Sha256::new().chain_update(&stored.0).chain_update(&typed).finalize().into();
        if *known == Some(digest) {
            return Ok(());
        }

        // Counted first: a guesser who isn't let in at once knows enough, and can hang up.
        let count =
            |more| standing.iter().for_each(|&(who, wrong, until)| counts.insert(who, (wrong + more, until)));
        count(1);
        let check = async {
            let _place = pith.hasher.join_line()?;
            pith.hasher.verify(&typed, Some(stored.0.clone())).await
        };
        match check.await {
            Ok(true) => count(0),
            Err(_) if known.is_none() => {
                count(0);
                return Err(Refusal::Wait(Duration::from_secs(1)));
            }
            // The hasher is busy, but the digest has already shown this to be wrong.
            Err(_) => return Err(Refusal::Wrong),
            Ok(false) => return Err(Refusal::Wrong),
        }
        *known = Some(digest);
        Ok(())
    }
}
