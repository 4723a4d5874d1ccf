//! A user’s new status, with all that follows for their links.

use std::time::Duration;

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, DatabaseTransaction, IntoActiveModel};

use crate::Result;
use crate::access::Note;
use crate::identity::Status;
use crate::identity::accounts::{revocation, sessions, tokens};
use crate::identity::entity::account;
use crate::identity::workspaces::Standing;
use crate::links::{self, LinkStore, LinksOf, SETTLED_AT_ONCE, Settle};
use crate::storage::jobs::{self, Job};

/// By then no node still believes their keys, so no new link comes after the job.
const KEYS_HAVE_LAPSED: Duration = Duration::from_secs(2);

/// A ban stops their own workspace, and the links that they made in others.
pub(crate) async fn commit_status(
    link_store: &LinkStore,
    txn: DatabaseTransaction,
    account: account::Model,
    status: Status,
    note: Note,
) -> Result<()> {
    let maker = LinksOf::Maker(account.id);
    let own = account.workspace_id;
    let is_ban_changed = (account.status == Status::Banned) != (status == Status::Banned);
    if status.can_sign_in() {
        revocation::let_back_in(&link_store.identity, &txn, account.id).await?;
    } else {
        sessions::end_all(&txn, account.id).await?;
        tokens::revoke_own(&txn, account.id).await?;
        revocation::shut_out(&link_store.identity, &txn, account.id).await?;
    }
    account::ActiveModel { status: Set(status), ..account.into_active_model() }.update(&txn).await?;
    if !is_ban_changed {
        return Ok(note.commit(&link_store.store, txn).await?);
    }
    jobs::enqueue(&txn, link_store.store.now(), [Settle { whose: maker }.to_queue().after(KEYS_HAVE_LAPSED)])
        .await?;
    let standing = if status == Status::Banned { Standing::Banned } else { Standing::Good };
    links::commit_standing(link_store, txn, own, standing, note).await?;
    links::settle(link_store, maker, Some(SETTLED_AT_ONCE)).await
}
