use domain::{Alias, Destination, Tags, Title};
use sea_orm::TransactionTrait;

use super::aliases::{self, Holder};
use super::batch::{BATCH_SIZE, Batch};
use super::{Change, Link, LinkError, LinkId, TitleSource, change, codes, queue};
use crate::access::Permission::WriteLinks;
use crate::accounts::workspaces::Standing;
use crate::{Actor, Error, Pith, Result};

pub const MAX_BULK: usize = 1_000;

#[derive(Clone, Debug)]
pub struct NewLink {
    pub destination: Destination,
    pub alias: Option<Alias>,
    pub title: Option<Title>,
    pub tags: Tags,
    /// Return the workspace's link to this destination, if it has one, instead of making another.
    pub reuse: bool,
}

impl NewLink {
    /// Reads the two fields that every door has. A blank alias means none.
    pub fn parse(pith: &Pith, url: &str, alias: Option<&str>) -> Result<Self> {
        let destination = Destination::parse(url, &pith.link_settings.load().schemes)?;
        let alias = alias.filter(|alias| !alias.trim().is_empty()).map(Alias::parse).transpose()?;
        Ok(Self { destination, alias, title: None, tags: Tags::default(), reuse: false })
    }
}

#[derive(Clone, Debug)]
pub struct Created {
    pub link: Link,
    /// False when an existing link was returned.
    pub is_new: bool,
}

/// A link that someone has asked for, and that the rules allow.
pub(super) struct Draft {
    account_id: i64,
    workspace_id: i64,
    new: NewLink,
}

pub async fn create(pith: &Pith, actor: &Actor, new: NewLink) -> Result<Created> {
    actor.require(WriteLinks)?;
    queue::submit(pith, Draft::check(pith, actor, new)).await
}

/// Makes each link that it can, and answers for each in order.
pub async fn create_many(pith: &Pith, actor: &Actor, requests: Vec<NewLink>) -> Result<Vec<Result<Created>>> {
    actor.require(WriteLinks)?;
    if requests.len() > MAX_BULK {
        return Err(LinkError::TooManyLinks.into());
    }
    let mut results = Vec::with_capacity(requests.len());
    let mut requests = requests.into_iter().peekable();
    while requests.peek().is_some() {
        let drafts =
            requests.by_ref().take(BATCH_SIZE).map(|new| queue::submit(pith, Draft::check(pith, actor, new)));
        for answer in drafts.collect::<Vec<_>>() {
            results.push(answer.await);
        }
    }
    Ok(results)
}

/// The checks on any destination, new or edited.
pub(crate) fn check_destination(pith: &Pith, destination: &Destination) -> Result<()> {
    if pith.link_settings.load().base_url.address_in(destination).is_some() {
        return Err(LinkError::OwnLink.into());
    }
    Ok(pith.rules.get().check_destination(destination)?)
}

impl Draft {
    fn check(pith: &Pith, actor: &Actor, new: NewLink) -> Result<Self> {
        check_destination(pith, &new.destination)?;
        if let Some(alias) = &new.alias {
            pith.rules.get().check_alias(alias.as_str(), Some(actor.workspace_id))?;
        }
        Ok(Self { account_id: actor.account_id, workspace_id: actor.workspace_id, new })
    }

    /// Whether it will be a new link whatever the database holds.
    fn is_plain(&self, batch: &Batch) -> bool {
        let may_reuse = self.new.reuse || batch.pith.link_settings.load().one_to_one;
        self.new.alias.is_none() && !may_reuse && batch.standing(self.workspace_id) == Some(Standing::Good)
    }

    /// The link, still without its id and code.
    fn link(&self, batch: &Batch) -> Link {
        let mut link =
            Link::new(LinkId(0), self.workspace_id, String::new(), self.new.destination.clone(), batch.now);
        link.tags = self.new.tags.names().to_vec();
        match &self.new.title {
            Some(title) => {
                (link.title, link.title_source) = (Some(title.as_str().into()), TitleSource::Person)
            }
            None => link.await_title(batch.pith),
        }
        link
    }
}

/// Decides every draft in one transaction. An error here is an error for all of them.
pub(super) async fn write(pith: &Pith, drafts: &[Draft]) -> Result<Vec<Result<Created>>> {
    let mut batch = Batch::begin(pith, drafts.iter().map(|draft| draft.workspace_id)).await?;
    let plain: Vec<_> = drafts.iter().map(|draft| draft.is_plain(&batch)).collect();
    let mut results = Vec::with_capacity(drafts.len());
    for run in plain.chunk_by(|a, b| *a && *b) {
        let drafts = &drafts[results.len()..][..run.len()];
        if run[0] {
            results.extend(write_plain(&mut batch, drafts).await?.into_iter().map(Ok));
        } else {
            match write_one(&mut batch, &drafts[0]).await {
                Err(failure @ Error::Unavailable(_)) => return Err(failure),
                created_or_refused => results.push(created_or_refused),
            }
        }
    }
    batch.commit().await?;
    Ok(results)
}

/// Any number of plain links take the same few statements.
async fn write_plain(batch: &mut Batch<'_>, drafts: &[Draft]) -> Result<Vec<Created>> {
    let mut links: Vec<_> = drafts.iter().map(|draft| draft.link(batch)).collect();
    codes::claim(batch.pith, &batch.txn, &mut links).await?;
    batch.insert(&drafts.iter().map(|draft| draft.account_id).zip(&links).collect::<Vec<_>>()).await?;
    Ok(links.into_iter().map(|link| Created { link, is_new: true }).collect())
}

async fn write_one(batch: &mut Batch<'_>, draft: &Draft) -> Result<Created> {
    let Draft { account_id, workspace_id, new } = draft;
    if batch.standing(*workspace_id) != Some(Standing::Good) {
        return Err(Error::Unauthorized);
    }
    let holder = match &new.alias {
        Some(alias) => Holder::of(&batch.txn, *workspace_id, alias).await?,
        None => Holder::Nobody,
    };
    if let Holder::Own(link) = &holder
        && link.destination == new.destination
        && link.deleted_at.is_none()
        && !link.is_disabled()
    {
        return Ok(Created { link: (**link).clone(), is_new: false });
    }
    if (new.reuse || batch.pith.link_settings.load().one_to_one)
        && let Some(link) = batch.link_to(*workspace_id, &new.destination).await?
    {
        let link = match &new.alias {
            None => link,
            Some(alias) if new.reuse => {
                change::apply(batch, Some(*account_id), link, &Change::AddAlias(alias.clone())).await?
            }
            Some(_) => return Err(LinkError::DestinationTaken.into()),
        };
        return Ok(Created { link, is_new: false });
    }

    // The alias can still be lost in a race, and then the code must be given back.
    let savepoint = batch.txn.begin().await?;
    let mut links = [draft.link(batch)];
    codes::claim(batch.pith, &savepoint, &mut links).await?;
    let [mut link] = links;
    let taken_from = match &new.alias {
        Some(alias) => aliases::claim(&savepoint, &mut link, alias, holder).await?,
        None => None,
    };
    savepoint.commit().await?;
    change::note_alias_moved(batch, Some(*account_id), taken_from, &link).await?;
    batch.insert(&[(*account_id, &link)]).await?;
    Ok(Created { link, is_new: true })
}
