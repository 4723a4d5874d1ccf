//! What an admin can ask about all links, to find those of one wave of abuse.

use domain::Host;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait};

use super::filter::Filter;
use crate::clock::DAY;
use crate::identity::accounts::{self, Email, former};
use crate::identity::entity::account;
use crate::links::link::Link;
use crate::links::tables::entity::url::Column::{AccountId, AddedAt, WorkspaceId};
use crate::storage::{Store, paging};
use crate::{Error, Result, Time};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AdminFilter {
    /// Any of a link's destinations is there, or at a subdomain.
    pub host: Option<Host>,
    /// They made it, or it is in their own workspace.
    pub owner: Option<Email>,
    /// Its maker's account is at most this old.
    pub account_days: Option<i64>,
    pub made_from: Option<Time>,
    pub made_until: Option<Time>,
}

impl AdminFilter {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn admits(&self, link: &Link) -> bool {
        let mut hosts = link.destinations().filter_map(|destination| destination.host());
        self.host
            .as_ref()
            .is_none_or(|wanted| hosts.any(|host| Host::covering(&host).any(|name| name == wanted.as_str())))
    }

    pub(super) async fn condition(&self, store: &Store) -> Result<Condition> {
        let mut all = Condition::all()
            .add_option(self.made_from.map(|at| AddedAt.gte(at)))
            .add_option(self.made_until.map(|at| AddedAt.lt(at)));
        if let Some(email) = &self.owner {
            let own = email.find(store.read()).await?.map(|it| WorkspaceId.eq(it.workspace_id));
            let ids = former::with_email(store.read(), email).await?;
            all = all.add(Condition::any().add(AccountId.is_in(ids)).add_option(own));
        }
        if let Some(days) = self.account_days {
            let days = u32::try_from(days).ok().filter(|days| (1..=36_500).contains(days));
            let since = store
                .now()
                .minus(DAY * days.ok_or(Error::invalid("account_days", "Type from 1 to 36,500 days."))?);
            let young = account::Entity::find()
                .select_only()
                .column(account::Column::Id)
                .filter(account::Column::CreatedAt.gte(since));
            all = all.add(AddedAt.gte(since)).add(AccountId.in_subquery(young.into_query()));
        }
        Ok(all)
    }
}

impl Filter {
    /// An admin's search can be an email address, or a part of one.
    pub(crate) async fn look_for_users(&mut self, store: &Store) -> Result<()> {
        let db = store.read();
        if let (Ok(email), None) = (Email::parse(&self.search), &self.admin_filter.owner)
            && !former::with_email(db, &email).await?.is_empty()
        {
            self.admin_filter.owner = Some(email);
            self.search.clear();
        } else if let [word] = &paging::search_words(&self.search)?[..] {
            // Without its @, a domain is taken for a destination's, and not for everyone who has mail there.
            self.makers = accounts::named_by(db, word).await?;
        }
        Ok(())
    }

    pub(crate) fn in_words(&self) -> String {
        let AdminFilter { host, owner, account_days, made_from, made_until } = &self.admin_filter;
        let parts = [
            Some(self.search.trim())
                .filter(|words| !words.is_empty())
                .map(|words| format!("matching “{}”", words.replace('\0', " "))),
            host.as_ref().map(|host| format!("to {}", host.as_str())),
            owner.as_ref().map(|email| format!("of {}", email.as_str())),
            account_days.map(|days| format!("by accounts up to {days} d old")),
            made_from.map(|at| format!("from {}", at.in_words())),
            made_until.map(|at| format!("until {}", at.in_words())),
            self.status.map(|status| format!("with the status {}", status.name())),
            self.mark.map(|mark| format!("marked {mark:?}").to_lowercase()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
