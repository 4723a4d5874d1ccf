//! Which destinations are blocked. A check costs a few hashes for each label of the host, however long the
//! lists.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::hash::BuildHasher;

use domain::{Host, Place};
use foldhash::fast::RandomState;

use super::entity::destination_rule::Kind;

/// A set of places, as 64-bit hashes under a key of its own. With a million, a destination is wrongly taken
/// for one of them about once in 10¹² times.
#[derive(Default)]
pub(crate) struct Places {
    hasher: foldhash::quality::RandomState,
    covered: HashSet<u64, RandomState>,
    /// The hosts and prefixes that a longer place goes on from. There can be several for each place, and a
    /// false one only costs a step, so half of each hash is enough.
    branches: HashSet<u32, RandomState>,
}

/// How narrowly a place covers a destination. The greater is the narrower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cover {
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
        let (path, extras) = Place::steps(rest);
        let mut hash = self.hasher.hash_one(host);
        for step in
            path.map(|it| (false, it)).chain(BTreeSet::from_iter(extras).into_iter().map(|it| (true, it)))
        {
            self.branches.insert(hash as u32);
            hash = self.hasher.hash_one((hash, step));
        }
        self.covered.insert(hash);
    }

    pub fn is_empty(&self) -> bool {
        self.covered.is_empty()
    }

    /// The narrowest of them that covers a destination, with a visitor's query added to it.
    pub fn cover(&self, host: &str, destination: &str, query: &str) -> Option<Cover> {
        if self.is_empty() {
            return None;
        }
        Host::covering(host).find_map(|name| {
            let hash = self.hasher.hash_one(name);
            let under = self
                .branches
                .contains(&(hash as u32))
                .then(|| self.steps_under(hash, Place::rest_of(destination), query));
            Some(Cover {
                host_bytes: name.len(),
                steps: under.flatten().or(self.covered.contains(&hash).then_some(0))?,
            })
        })
    }

    fn steps_under(&self, mut hash: u64, rest: &str, query: &str) -> Option<usize> {
        let (path, extras) = Place::steps(rest);
        let mut steps = 0;
        let mut found = None;
        for segment in path {
            hash = self.hasher.hash_one((hash, (false, segment)));
            steps += 1;
            found = self.covered.contains(&hash).then_some(steps).or(found);
            if !self.branches.contains(&(hash as u32)) {
                return found;
            }
        }
        let added = Place::steps(query);
        let extras = Vec::from_iter(BTreeSet::from_iter(extras.chain(added.0).chain(added.1)));
        self.extras_under(hash, &extras).map(|more| steps + more).or(found)
    }

    /// Both sides are sorted, so this goes only where some place does.
    fn extras_under(&self, hash: u64, extras: &[Cow<[u8]>]) -> Option<usize> {
        let with = |(at, extra)| {
            let hash = self.hasher.hash_one((hash, (true, extra)));
            let deeper = self
                .branches
                .contains(&(hash as u32))
                .then(|| self.extras_under(hash, &extras[at + 1..]))
                .flatten();
            deeper.map(|steps| steps + 1).or(self.covered.contains(&hash).then_some(1))
        };
        extras.iter().enumerate().filter_map(with).max()
    }
}

/// What admins have entered by hand.
#[derive(Default)]
pub(crate) struct AdminEntries {
    pub blocks: Places,
    pub exceptions: Places,
    allowed: Places,
}

impl AdminEntries {
    pub fn new(rules: Vec<(Kind, String)>) -> Self {
        let mut entries = Self::default();
        for (kind, place) in rules {
            match kind {
                Kind::Block => entries.blocks.insert(&place),
                Kind::Exception => entries.exceptions.insert(&place),
                Kind::Allowed => entries.allowed.insert(&place),
            }
        }
        entries
    }

    /// An exception beats every list. Between an admin's own entries, the narrower wins.
    pub fn block_on(&self, listed: &Places, host: &str, destination: &str, query: &str) -> Option<Cover> {
        let block = self.blocks.cover(host, destination, query);
        let on_a_list = listed.cover(host, destination, query);
        block.or(on_a_list)?;
        let exception = self.exceptions.cover(host, destination, "");
        block.filter(|_| block > exception).or(on_a_list.filter(|_| exception.is_none()))
    }

    pub fn allows(&self, host: &str, destination: &str) -> bool {
        self.allowed.is_empty() || self.allowed.cover(host, destination, "").is_some()
    }
}
