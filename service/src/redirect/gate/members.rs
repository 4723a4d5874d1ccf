//! Links for members only. Each visit asks the database, so that access ends as soon as it is taken away.

use crate::Result;
use crate::access::Permission::ReadLinks;
use crate::identity::Identity;
use crate::identity::accounts::Proof;
use crate::identity::accounts::sessions::{self, Wanted};
use crate::links::lookup;
use crate::redirect::journal::Visited;

/// Whether someone who has signed in is in a link's workspace.
pub async fn is_member(identity: &Identity, proof: &Proof, link: Visited<'_>) -> Result<bool> {
    let (actor, theirs) = sessions::authenticate(identity, proof, Wanted::Usual).await?;
    actor.require(ReadLinks)?;
    let workspace_id = lookup::workspace_of(&identity.store, link.link_id).await?;
    Ok(theirs.iter().any(|it| Some(it.id) == workspace_id))
}
