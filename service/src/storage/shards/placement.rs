//! Choosing a new link's shard, which is to choose the character that ends its code.

use domain::Host;
use domain::code::Alphabet;

use super::keys::Keys;
use crate::storage::Store;
use crate::storage::link_settings::{LinkSettings, Placement};

/// The keys that codes can end in, starting from the one that a destination hashes to.
fn from_home(alphabet: Alphabet, hash: i64) -> impl Iterator<Item = u8> {
    let digits = alphabet.digits();
    let from_home =
        digits.iter().cycle().skip(hash.rem_euclid(digits.len() as i64) as usize).take(digits.len());
    from_home.map(|digit| domain::address::shard(char::from(*digit).encode_utf8(&mut [0; 4])))
}

impl Store {
    /// What to put after the strategy's code: nothing if there are no shards, and `None` if none can be
    /// written to. `turn` goes up with each link.
    pub(crate) fn place(
        &self,
        settings: &LinkSettings,
        host: &str,
        hash: impl FnOnce() -> i64,
        turn: u64,
    ) -> Option<String> {
        let map = self.shards.load();
        let alphabet = settings.codes.alphabet;
        if map.servers.is_empty() {
            return Some(String::new());
        }
        let open = self.writable() & from_home(alphabet, 0).collect();
        let key = if settings.placement == Placement::Hash {
            from_home(alphabet, hash()).find(|key| open.overlap(Keys::from_iter([*key])))?
        } else {
            let wanted = Host::covering(host).find_map(|name| map.regions.get(name)).or(self.region.as_ref());
            let wanted = wanted.filter(|_| settings.placement == Placement::Region);
            let mut servers: Vec<_> = map.servers.iter().filter(|server| server.keys.overlap(open)).collect();
            if wanted.is_some() && servers.iter().any(|server| server.region.as_ref() == wanted) {
                servers.retain(|server| server.region.as_ref() == wanted);
            }
            let count = servers.len() as u64;
            let keys = servers[turn.checked_rem(count)? as usize].keys & open;
            keys.iter().nth((turn / count) as usize % keys.len())?
        };
        Some(Keys::from_iter([key]).to_string())
    }

    /// Where to look for an existing link to a destination. To miss one only makes a second, so a
    /// shard that is away is left out, unless there may be no second.
    pub(crate) fn homes_of(&self, settings: &LinkSettings, hashes: impl IntoIterator<Item = i64>) -> Keys {
        match settings.placement {
            _ if settings.one_to_one || !self.is_sharded() => Keys::ALL,
            Placement::Hash => {
                // The link may be from before the setting for look-alikes was changed.
                let alphabets = [false, true]
                    .map(|no_look_alikes| Alphabet { no_look_alikes, ..settings.codes.alphabet });
                let homes =
                    |hash| alphabets.into_iter().filter_map(move |alphabet| from_home(alphabet, hash).next());
                self.reachable() & hashes.into_iter().flat_map(homes).collect()
            }
            Placement::Region | Placement::RoundRobin => self.reachable(),
        }
    }
}
