//! Checking a link's password, and limiting the wrong ones. The counts are this node's own, so that a
//! protected link works while the database is down, and guessing costs it no writes.

use std::net::IpAddr;
use std::time::Duration;

use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

use super::Refusal;
use crate::LinkId;
use crate::links::Password;
use crate::redirect::Redirector;
use crate::storage::{Limit, Limiter};

const WINDOW: Duration = Duration::from_mins(15);
const MOST_FROM_A_NETWORK: f64 = 10.0;
/// The wrong guesses from anywhere that close a link to the networks which have guessed, then to their
/// neighbours, and then to all. What guessers can't use up is left for those who know the password.
const CLOSED_TO_GUESSERS: f64 = 400.0;
const CLOSED_TO_NEIGHBOURS: f64 = 700.0;
const CLOSED_TO_ALL: f64 = 1_000.0;

/// A link, a checksum of its password's hash so that a new password starts afresh, and who is guessing.
type Guesser = (LinkId, u32, Origin);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Network(u128),
    Neighbourhood(u128),
    Anywhere,
}

/// The wrong guesses of each.
pub(crate) struct Guesses(Limiter<Guesser>);

impl Default for Guesses {
    fn default() -> Self {
        Self(Limiter::new(Limit::new(MOST_FROM_A_NETWORK as i64, WINDOW)))
    }
}

/// Tries take turns, so that those sent all at once can't slip past the limit, and a room full of people
/// behind one address isn't taken for one guesser. It holds a quick digest of the password once someone
/// has given it, which spares the rest of the room the slow hash.
#[derive(Debug, Default)]
pub(super) struct PasswordCheck(Mutex<Option<[u8; 32]>>);

impl PasswordCheck {
    pub async fn open(
        &self,
        redirector: &Redirector,
        link_id: LinkId,
        ip: IpAddr,
        stored: &Password,
        typed: &str,
    ) -> Result<(), Refusal> {
        let mut known = self.0.lock().await;
        let Guesses(counts) = &redirector.guesses;
        let now = redirector.store.now();
        let typed = Password::as_meant(typed);
        let origins = [
            Origin::Network(domain::network_of(ip)),
            Origin::Neighbourhood(domain::neighbourhood_of(ip)),
            Origin::Anywhere,
        ];
        let guessers = origins.map(|origin| (link_id, stored.checksum(), origin));
        let [own, nearby, all] = guessers.map(|who| counts.count(&who, now));
        if own.attempts >= MOST_FROM_A_NETWORK {
            return Err(Refusal::Wait(own.ends_at.since(now)));
        }
        if (own.attempts > 0.0 && all.attempts >= CLOSED_TO_GUESSERS)
            || (nearby.attempts > 0.0 && all.attempts >= CLOSED_TO_NEIGHBOURS)
            || all.attempts >= CLOSED_TO_ALL
        {
            return Err(Refusal::Wait(all.ends_at.since(now)));
        }
        let digest = Sha256::new().chain_update(&stored.0).chain_update(&typed).finalize().into();
        if *known == Some(digest) {
            return Ok(());
        }

        // Counted first: a guesser who isn't let in at once knows enough, and can hang up.
        let count = |more| guessers.into_iter().for_each(|who| counts.add(who, more, now));
        count(1.0);
        let check = async {
            let _place = redirector.link_store.identity.hasher.join_line()?;
            redirector.link_store.identity.hasher.verify(&typed, Some(stored.0.clone())).await
        };
        match check.await {
            Ok(true) => count(-1.0),
            Err(_) if known.is_none() => {
                count(-1.0);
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
