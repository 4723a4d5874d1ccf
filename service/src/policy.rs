//! What admins have decided about who may join, how they sign in and how much they may make.

use std::collections::BTreeSet;

use domain::Host;
use serde::{Deserialize, Serialize};

use crate::access::Permission::Administer;
use crate::audit::Note;
use crate::instance::{self, Setting};
use crate::moderation::pasted;
use crate::{Actor, Error, Pith, Result};

/// Stored as JSON, so a field is never renamed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    pub sign_up: SignUp,
    pub needs_approval: bool,
    pub needs_verified_email: bool,
    /// In order. Each covers its subdomains.
    pub refused_email_domains: Vec<String>,
    pub second_factor: Required,
    pub quota: Quota,
}

impl Setting for Policy {
    const NAME: &str = "policy";
}

/// Who may make an account for themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SignUp {
    Open,
    Invitation,
    #[default]
    Closed,
}

/// Who must have a second factor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Required {
    #[default]
    Nobody,
    Admins,
    Everyone,
}

/// The links that one user may make, in all their workspaces together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quota {
    /// Outside the trash.
    pub total: Option<i64>,
    /// In any 24 hours, deleted or not.
    pub daily: Option<i64>,
}

impl Quota {
    pub(crate) fn check(self) -> Result<()> {
        let is_wrong = |(_, quota): &(_, Option<i64>)| quota.is_some_and(|it| !(0..=1_000_000).contains(&it));
        let wrong = [("total", self.total), ("daily", self.daily)].into_iter().find(is_wrong);
        wrong.map_or(Ok(()), |(field, _)| {
            Err(Error::invalid(field, "A quota is a whole number up to 1,000,000."))
        })
    }

    pub(crate) fn in_words(self, unset: &str) -> String {
        let [total, daily] =
            [self.total, self.daily].map(|it| it.map_or(unset.into(), |most| most.to_string()));
        format!("{total} in all, and {daily} a day")
    }
}

pub enum Change<'a> {
    SignUp { mode: SignUp, needs_approval: bool, needs_verified_email: bool, refused_domains: &'a str },
    SecondFactor(Required),
    Quota(Quota),
}

pub async fn change(pith: &Pith, actor: &Actor, change: Change<'_>) -> Result<()> {
    actor.require(Administer)?;
    let refused_email_domains = match change {
        Change::SignUp { refused_domains, .. } => parse_domains(refused_domains)?,
        _ => Vec::new(),
    };
    let txn = pith.store.begin().await?;
    instance::lock(&txn).await?;
    let mut policy: Policy = instance::get(&txn).await?.unwrap_or_default();
    let text = match change {
        Change::SignUp { mode, needs_approval, needs_verified_email, .. } => {
            policy = Policy {
                sign_up: mode,
                needs_approval,
                needs_verified_email,
                refused_email_domains,
                ..policy
            };
            policy.sign_up_in_words()
        }
        Change::SecondFactor(who) => {
            policy.second_factor = who;
            let who = match who {
                Required::Nobody => "nobody",
                Required::Admins => "admins",
                Required::Everyone => "everyone",
            };
            format!("Required two-step sign-in of {who}.")
        }
        Change::Quota(quota) => {
            quota.check()?;
            policy.quota = quota;
            format!("Set the quota of links to {}.", quota.in_words("any number"))
        }
    };
    instance::set(&txn, &policy).await?;
    Ok(Note::by(actor, text).commit_rules(pith, txn).await?)
}

fn parse_domains(list: &str) -> Result<Vec<String>> {
    if list.trim().is_empty() {
        return Ok(Vec::new());
    }
    let hosts = pasted::parse("refused_domains", list, |text| Host::parse(text.trim_start_matches('@')))?;
    Ok(Vec::from_iter(BTreeSet::from_iter(hosts.iter().map(|host| host.as_str().to_owned()))))
}

impl Policy {
    /// The entry that refuses addresses at a domain, if any does.
    pub(crate) fn refusing<'a>(&self, email_domain: &'a str) -> Option<&'a str> {
        let is_listed =
            |name: &&str| self.refused_email_domains.binary_search_by(|it| it.as_str().cmp(name)).is_ok();
        Host::covering(email_domain).find(is_listed)
    }

    fn sign_up_in_words(&self) -> String {
        let mode = match self.sign_up {
            SignUp::Open => "open",
            SignUp::Invitation => "by invitation",
            SignUp::Closed => "closed",
        };
        let with = |is_so| if is_so { "with" } else { "without" };
        format!(
            "Made sign-up {mode}, {} approval and {} a verified email. Email domains refused: {}.",
            with(self.needs_approval),
            with(self.needs_verified_email),
            self.refused_email_domains.len()
        )
    }
}
