//! Which destinations are blocked. A check costs a few hashes for each label of the host, however long the lists.

use std::collections::HashSet;
use std::hash::BuildHasher;

use domain::{Host, Place};
use foldhash::fast::RandomState;

use super::entity::destination_rule::{Kind, Model};

/// A set of places, as 64-bit hashes under a key of its own. With a million, a destination is wrongly taken for
/// one of them about once in 10¹² times.
#[derive(Default)]
pub(super) struct Places {
    hasher: foldhash::quality::RandomState,
    covered: HashSet<u64, RandomState>,
    hosts_with_paths: HashSet<u64, RandomState>,
}

/// How narrowly a place covers a destination. The greater is the narrower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cover {
    host_bytes: usize,
    steps: usize,
}

impl Cover {
    pub fn in_words(self, host: &str) -> String {
        let name = &host[host.len() - self.host_bytes..];
        if self.steps == 0 { name.into() } else { format!("that part of {name}") }
    }
}

impl Places {
    pub fn insert(&mut self, place: &str) {
        let (host, rest) = Place::split(place);
        let host = self.hasher.hash_one(host);
        let whole = self.hashes_under(host, rest).last();
        self.hosts_with_paths.extend(whole.map(|_| host));
        self.covered.insert(whole.unwrap_or(host));
    }

    pub fn is_empty(&self) -> bool {
        self.covered.is_empty()
    }

    /// The hash of each longer and longer prefix.
    fn hashes_under(&self, host: u64, rest: &str) -> impl Iterator<Item = u64> {
        Place::steps(rest).take(Place::MOST_STEPS).scan(host, |hash, step| {
            *hash = self.hasher.hash_one((*hash, step));
            Some(*hash)
        })
    }

    /// The narrowest of them that covers a destination.
    pub fn cover(&self, host: &str, destination: &str) -> Option<Cover> {
        if self.is_empty() {
            return None;
        }
        Host::covering(host).find_map(|name| {
            let hash = self.hasher.hash_one(name);
            let rest = if self.hosts_with_paths.contains(&hash) { Place::rest_of(destination) } else { "" };
            let hashes = std::iter::once(hash).chain(self.hashes_under(hash, rest));
            let (steps, _) = hashes.enumerate().filter(|(_, hash)| self.covered.contains(hash)).last()?;
            Some(Cover { host_bytes: name.len(), steps })
        })
    }
}

/// What admins have entered by hand.
#[derive(Default)]
pub(super) struct Verdicts {
    pub blocks: Places,
    pub exceptions: Places,
    allowed: Places,
}

impl Verdicts {
    pub fn new(rules: Vec<Model>) -> Self {
        let mut verdicts = Self::default();
        for rule in rules {
            match rule.kind {
                Kind::Block => verdicts.blocks.insert(&rule.place),
                Kind::Exception => verdicts.exceptions.insert(&rule.place),
                Kind::Allowed => verdicts.allowed.insert(&rule.place),
            }
        }
        verdicts
    }

    /// An exception beats every list. Between an admin's own entries, the narrower wins.
    pub fn block_on(&self, listed: &Places, host: &str, destination: &str) -> Option<Cover> {
        let (block, on_a_list) = (self.blocks.cover(host, destination), listed.cover(host, destination));
        block.or(on_a_list)?;
        let exception = self.exceptions.cover(host, destination);
        block.filter(|_| block > exception).or(on_a_list.filter(|_| exception.is_none()))
    }

    pub fn allows(&self, host: &str, destination: &str) -> bool {
        self.allowed.is_empty() || self.allowed.cover(host, destination).is_some()
    }
}
