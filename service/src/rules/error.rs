use crate::Code;
use crate::error::Classify;

/// The rule that refuses an alias or a destination.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModerationError {
    #[error("“{0}” is reserved. Choose another alias.")]
    Reserved(String),
    #[error("That alias contains the blocked word “{0}”. Choose another.")]
    BlockedWord(String),
    #[error("Links to {0} are blocked on this site.")]
    BlockedDomain(String),
    #[error("This site makes links only to certain domains, and {0} isn’t among them.")]
    NotAllowed(String),
}

impl Classify for ModerationError {
    fn classify(&self) -> (Code, Option<&'static str>) {
        match self {
            Self::Reserved(_) => (Code::AliasReserved, Some("alias")),
            Self::BlockedWord(_) => (Code::AliasBlocked, Some("alias")),
            Self::BlockedDomain(_) | Self::NotAllowed(_) => (Code::DomainBlocked, Some("url")),
        }
    }
}
