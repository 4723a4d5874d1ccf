use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use domain::Destination;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, Condition, DatabaseTransaction, DbErr, EntityTrait, PaginatorTrait,
    QueryFilter, QueryOrder,
};

use super::entity::webhook::{ActiveModel, Column, Entity};
use super::messages::Topic;
use super::{Webhook, Webhooks};
use crate::access::Permission::ManageWebhooks;
use crate::access::{Note, Step};
use crate::identity::accounts::revocation::{Listed, Pausable};
use crate::identity::workspaces;
use crate::statistics::{conversions, feed};
use crate::storage::{Store, events};
use crate::{Actor, Error, Result, Role, Time, WebhookId, domains};

const MOST_WEBHOOKS: u64 = 10;

fn theirs(actor: &Actor) -> sea_orm::Select<Entity> {
    Entity::find().filter(Column::WorkspaceId.eq(actor.workspace_id))
}

/// It hears of what happens from now on.
pub async fn add(webhooks: &Webhooks, actor: &Actor, url: &str, topics: &[Topic]) -> Result<Webhook> {
    actor.require(ManageWebhooks)?;
    if let Some(id) = Step::of(actor).outcome(webhooks.store.read()).await? {
        return get(&webhooks.store, actor, id).await;
    }
    let url = Destination::parse_web(url)
        .ok_or_else(|| Error::invalid("url", "Give a web address, such as https://example.com/hooks/pith"))?;
    let private = "That address isn’t public. The operator can allow its network with PITH_FETCH_ALLOW.";
    webhooks.outgoing.check(url.url()).map_err(|_| Error::invalid("url", private))?;
    domains::check_destination(&webhooks.domains, &url)?;
    let topics =
        Vec::from_iter(Topic::ALL.into_iter().filter(|topic| topics.contains(topic)).map(Topic::name));
    if topics.is_empty() {
        return Err(Error::invalid("events", "Choose at least one kind of event."));
    }
    let after_number = feed::newest(&webhooks.store).await?;

    let txn = webhooks.store.begin().await?;
    workspaces::lock(&txn, [actor.workspace_id]).await?;
    if theirs(actor).count(&txn).await? >= MOST_WEBHOOKS {
        return Err(Error::invalid("url", "A workspace can have at most 10 webhooks. Remove one first."));
    }
    let newest = events::before(&txn, i64::MAX, Some(actor.workspace_id), None, 1).await?.pop();
    let row = ActiveModel {
        id: NotSet,
        workspace_id: Set(actor.workspace_id),
        url: Set(url.as_str().into()),
        secret: Set(format!("whsec_{}", BASE64_STANDARD.encode(rand::random::<[u8; 30]>()))),
        topics: Set(topics.join(" ")),
        after_event: Set(newest.map_or(0, |event| event.id)),
        after_number: Set(after_number),
        after_conversion: Set(conversions::newest(&txn, actor.workspace_id).await?),
        failures: Set(0),
        account_id: Set(Some(actor.account_id)),
        paused_for: Set(None),
        next_at: Set(webhooks.store.now()),
        created_at: Set(webhooks.store.now()),
    };
    let webhook = row.insert(&txn).await?;
    Step::of(actor).note(&txn, webhook.id).await?;
    Note::here(actor, format!("Added a webhook to {}.", webhook.host())).commit(&webhooks.store, txn).await?;
    Ok(webhook)
}

pub async fn list(store: &Store, actor: &Actor) -> Result<Vec<Webhook>> {
    actor.require(ManageWebhooks)?;
    Ok(theirs(actor).order_by_asc(Column::Id).all(store.read()).await?)
}

pub async fn get(store: &Store, actor: &Actor, id: WebhookId) -> Result<Webhook> {
    actor.require(ManageWebhooks)?;
    theirs(actor).filter(Column::Id.eq(id)).one(store.read()).await?.ok_or(Error::NotFound)
}

pub async fn remove(store: &Store, actor: &Actor, id: WebhookId) -> Result<()> {
    let webhook = get(store, actor, id).await?;
    let txn = store.begin().await?;
    Entity::delete_by_id(id).exec(&txn).await?;
    Ok(Note::here(actor, format!("Removed a webhook to {}.", webhook.host())).commit(store, txn).await?)
}

/// Turns on one that is off, as the actor's own. It then hears of what it has missed.
pub async fn resume(store: &Store, actor: &Actor, id: WebhookId) -> Result<Webhook> {
    get(store, actor, id).await?;
    let row = ActiveModel {
        id: Set(id),
        account_id: Set(Some(actor.account_id)),
        paused_for: Set(None),
        next_at: Set(store.now()),
        ..Default::default()
    };
    let txn = store.begin().await?;
    let webhook = row.update(&txn).await?;
    Note::here(actor, format!("Turned on the webhook to {}.", webhook.host())).commit(store, txn).await?;
    Ok(webhook)
}

impl Webhook {
    /// The rest of its address is often a secret.
    pub fn host(&self) -> String {
        Destination::stored(&self.url).ok().and_then(|url| url.host()).unwrap_or_default()
    }

    /// Its receiver answered 410, and nothing has been sent again since.
    pub fn is_stopped(&self) -> bool {
        self.next_at == Time(i64::MAX)
    }

    /// Nothing is sent to it until someone turns it on.
    pub fn is_off(&self) -> bool {
        self.is_stopped() || self.paused_for.is_some()
    }

    pub fn topics(&self) -> impl Iterator<Item = Topic> {
        self.topics.split(' ').flat_map(str::parse)
    }
}

/// Pauses webhooks when their maker's access ends.
pub(crate) struct PausableWebhooks;

#[async_trait]
impl Pausable for PausableWebhooks {
    fn table(&self) -> &'static str {
        "webhook"
    }

    fn least_role(&self) -> Role {
        Role::Owner
    }

    async fn list(&self, txn: &DatabaseTransaction, which: Condition) -> Result<Vec<Listed>, DbErr> {
        let listed = |hook: Webhook| Listed {
            handle: format!("webhook-{}", hook.id),
            about: format!("The webhook to {}", hook.host()),
            workspace_id: hook.workspace_id,
            made_at: Some(hook.created_at),
            row: Column::Id.eq(hook.id),
        };
        Ok(Entity::find().filter(which).all(txn).await?.into_iter().map(listed).collect())
    }
}
