//! How the cache's entries are keyed, and what each counts for in its budget.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use quick_cache::Weighter;

use super::target::Target;

/// What an entry takes besides its text: its slot, the index, and the allocator's rounding.
const ENTRY_BYTES: u64 = 144;

/// The loose spellings of one family, each with where it led.
pub(super) type Variants = Arc<[(Box<str>, Target)]>;

/// A key that shares its target's allocation.
pub(super) struct Spelling(Arc<str>, u16);

impl Spelling {
    pub fn of(target: &Target) -> Self {
        Self(target.text().clone(), target.key_end)
    }

    fn as_str(&self) -> &str {
        &self.0[..self.1.into()]
    }
}

impl Borrow<str> for Spelling {
    fn borrow(&self) -> &str {
        self.as_str()
    }
}

impl Hash for Spelling {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl PartialEq for Spelling {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Spelling {}

#[derive(Clone)]
pub(super) struct Bytes;

impl Weighter<Spelling, Target> for Bytes {
    fn weight(&self, _: &Spelling, target: &Target) -> u64 {
        ENTRY_BYTES + target.bytes()
    }
}

impl Weighter<String, Variants> for Bytes {
    fn weight(&self, family: &String, variants: &Variants) -> u64 {
        let each =
            variants.iter().map(|(spelling, target)| ENTRY_BYTES + spelling.len() as u64 + target.bytes());
        family.len() as u64 + each.sum::<u64>()
    }
}
