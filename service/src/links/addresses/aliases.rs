//! Whether an alias can be taken, and what it has been.

use domain::Alias;

use crate::access::Permission::WriteLinks;
use crate::domains::{DomainId, Domains};
use crate::links::link::LinkError;
use crate::links::tables::Rows;
use crate::links::tables::aliases::{Holder, is_a_code};
use crate::rules::Requester;
use crate::storage::Store;
use crate::{Actor, Result};

/// What an alias that the actor can take has been. Anything printed with it would lead to its new link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Past {
    Unused,
    /// A link in the trash has it.
    InTrash,
    /// A link had it, and gave it up or is gone.
    GivenUp,
}

impl Past {
    pub fn warning(self, alias: &Alias) -> Option<String> {
        let holder = match self {
            Self::Unused => return None,
            Self::InTrash => "A link in the trash has",
            Self::GivenUp => "An earlier link had",
        };
        Some(format!("{holder} /{alias}. Prints of that link will lead to this one."))
    }
}

pub async fn past_of(store: &Store, actor: &Actor, on: DomainId, alias: &Alias) -> Result<Past> {
    actor.require(WriteLinks)?;
    Ok(match Holder::of(store, store.read(), actor.author(), actor.workspace_id, on, alias).await? {
        Holder::Freed => Past::GivenUp,
        holder @ Holder::Own(_) if holder.require_free().is_ok() => Past::InTrash,
        _ => Past::Unused,
    })
}

/// Says whether the actor could take an alias now, and if not, why.
pub async fn check_alias(domains: &Domains, actor: &Actor, on: DomainId, alias: &Alias) -> Result<()> {
    actor.require(WriteLinks)?;
    on.require_open_to(domains, actor.workspace_id)?;
    actor.author().require_room(on == DomainId::MAIN)?;
    domains.rules.get().check_alias(alias.as_str(), Some(Requester::of(actor)))?;
    Rows::of_spelling(alias.as_str()).require_readable(&domains.store)?;
    let db = domains.store.read();
    Holder::of(&domains.store, db, actor.author(), actor.workspace_id, on, alias).await?.require_free()?;
    if is_a_code(db, on, alias).await? { Err(LinkError::AliasTaken.into()) } else { Ok(()) }
}
