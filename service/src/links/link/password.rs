use std::collections::HashMap;

use argon2::Params;
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use crate::access::Permission::WriteLinks;
use crate::links::LinkStore;
use crate::{Actor, Error, Result};

const MAX_CHARS: usize = 256;
/// Each takes tens of milliseconds.
const MOST_IN_A_REQUEST: usize = 100;

/// The Argon2id hash of a link's password.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Password(pub(crate) String);

impl Password {
    /// One that nobody knows, for a link that must stay shut until its owner sets another. Its hash is
    /// random bytes, so it takes no hashing to make.
    pub(crate) fn unknown() -> Self {
        let salt = BASE64_STANDARD_NO_PAD.encode(rand::random::<[u8; 16]>());
        let hash = BASE64_STANDARD_NO_PAD.encode(rand::random::<[u8; 32]>());
        Self(format!("{}{salt}${hash}", our_cost()))
    }

    /// Tells it from any that replaces it, and gives nothing away.
    pub(crate) fn checksum(&self) -> u32 {
        crc32fast::hash(self.0.as_bytes())
    }

    /// The same, as a form carries it.
    pub fn mark(&self) -> String {
        format!("{:08x}", self.checksum())
    }

    /// A hash names its own cost, and one from a file could ask for gigabytes.
    pub(crate) fn costs_what_ours_do(&self) -> bool {
        self.0.len() < 200 && self.0.is_ascii() && !self.0.contains('\0') && self.0.starts_with(&our_cost())
    }

    /// It is passed on in messages and typed on phones, and both add spaces and compose accents their own
    /// way.
    pub(crate) fn as_meant(typed: &str) -> String {
        domain::address::compose(typed.trim()).into()
    }
}

/// How each of our hashes begins.
fn our_cost() -> String {
    let memory = Params::DEFAULT_M_COST;
    let time = Params::DEFAULT_T_COST;
    let lanes = Params::DEFAULT_P_COST;
    format!("$argon2id$v=19$m={memory},t={time},p={lanes}$")
}

/// Hashes the passwords of one request, each once however many links have it.
pub struct Passwords<'a> {
    link_store: &'a LinkStore,
    hashed: HashMap<String, Password>,
}

impl<'a> Passwords<'a> {
    pub fn new(link_store: &'a LinkStore, actor: &Actor) -> Result<Self> {
        actor.require(WriteLinks)?;
        Ok(Self { link_store, hashed: HashMap::new() })
    }

    /// Blank means none.
    pub async fn parse(&mut self, typed: &str) -> Result<Option<Password>> {
        let text = Password::as_meant(typed);
        if text.chars().count() > MAX_CHARS || text.contains(char::is_control) {
            return Err(Error::invalid("password", "A password is one line of at most 256 characters."));
        }
        if !text.is_empty() && !self.hashed.contains_key(&text) {
            if self.hashed.len() >= MOST_IN_A_REQUEST {
                return Err(Error::invalid(
                    "password",
                    "One request can set at most 100 different passwords.",
                ));
            }
            self.hashed
                .insert(text.clone(), Password(self.link_store.identity.hasher.hash_any(&text).await?));
        }
        Ok(self.hashed.get(&text).cloned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_password_looks_like_any_other() {
        let unknown = Password::unknown();
        assert!(unknown.costs_what_ours_do() && argon2::PasswordHash::new(&unknown.0).is_ok());
        assert_ne!(unknown, Password::unknown());
    }
}
