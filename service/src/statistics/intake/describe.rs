//! What a click's headers say, in the few words that statistics keep.

use std::net::Ipv4Addr;

use url::{Url, form_urlencoded};

use super::NewVisit;
use super::visitors::Salts;
use crate::redirect::journal::Click;
use crate::redirect::{Locator, Redirector};
use crate::statistics::dimension::Dimension;
use crate::statistics::visit::Visit;

pub(crate) struct Describer<'a> {
    redirector: &'a Redirector,
    salts: &'a Salts,
    locator: Locator,
}

impl<'a> Describer<'a> {
    pub fn new(redirector: &'a Redirector, salts: &'a Salts) -> Self {
        Self { redirector, salts, locator: Locator::current(redirector) }
    }

    pub fn describe(&self, click: &Click) -> NewVisit {
        let agent = self.redirector.agents.parse(click.user_agent);
        let (country, city) = self.locator.of(click.ip, click.country, click.city);
        let names = Dimension::ALL.map(|dimension| {
            let tidy = |text: &str| dimension.tidy(text);
            match dimension {
                Dimension::Country => tidy(&country),
                Dimension::City => tidy(&city),
                Dimension::Referrer => tidy(&host(click.referrer).unwrap_or_default()),
                Dimension::Device => agent.device.into(),
                Dimension::Browser => agent.browser.into(),
                Dimension::Os => agent.os.into(),
                Dimension::Language => tidy(language(click.language).unwrap_or_default()),
                Dimension::UtmSource | Dimension::UtmCampaign => tidy(&utm(click, dimension.name())),
                Dimension::Alias => tidy(click.address),
                Dimension::Destination => tidy(if click.is_routed { click.destination } else { "" }),
            }
        });
        let is_bot = click.is_automatic || agent.is_bot;
        let is_scan = !is_bot && domain::is_scan(click.query);
        let visit = Visit { link: click.link_id, at: click.at, is_bot, is_first: false, is_scan, names };
        NewVisit { visit, visitor: self.salts.visitor(click) }
    }
}

/// A page's address can be private, and so can a bare IP address, so only a name is kept.
fn host(referrer: &[u8]) -> Option<String> {
    let url = Url::parse(&String::from_utf8_lossy(referrer)).ok()?;
    Some(url.domain()?.trim_end_matches('.').to_owned()).filter(|host| host.parse::<Ipv4Addr>().is_err())
}

/// The visitor's first choice, without its region.
fn language(accepted: &[u8]) -> Option<&str> {
    let first = domain::routing::first_language(str::from_utf8(accepted).ok()?)?;
    first.split(|c: char| !c.is_ascii_alphabetic()).next().filter(|code| matches!(code.len(), 2 | 3))
}

/// What the visitor came with says more of this click than what the destination always carries.
fn utm(click: &Click, key: &str) -> String {
    let own = [domain::query_of(click.destination), click.routing.main_query].map(str::as_bytes);
    let mut pairs = [click.query].into_iter().chain(own).flat_map(form_urlencoded::parse);
    let found = pairs.find(|(name, value)| name.eq_ignore_ascii_case(key) && !value.is_empty());
    found.unwrap_or_default().1.into()
}
