//! Keys, tokens and session ids: long random text, of which the database holds only a hash.

use rand::distr::{Alphanumeric, SampleString};
use sha2::{Digest, Sha256};

/// 190 bits, in letters and digits so that a double click selects all of it.
pub(crate) fn generate() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), 32)
}

/// A fast hash will do, since a random secret can't be guessed from a dictionary.
pub(crate) fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
