//! What every statistics page has in common: loading a view, and laying out its parts.

use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use leptos::prelude::*;
use service::links::Link;
use service::stats::{
    FEWEST_VISITORS, LinkFigures, PeriodQuery, Query, Reach, Report, Statistics, View, Visit,
};
use service::{Code, Error, Page, Result};

use super::address::{self, Address};
use super::{cards, chart, figures, picker, tables};
use crate::islands::Live;
use crate::web::{Guest, Reply, status_of};

const LINKS_PER_PAGE: u64 = 20;
const RECENT_VISITS: u64 = 10;

pub struct Section {
    pub(super) address: Address,
    pub(super) view: View,
    pub(super) report: Report,
    pub(super) links: Option<Page<LinkFigures>>,
    pub(super) recent: Option<Vec<(Visit, Link)>>,
    /// Why the period that was typed isn't the one shown.
    pub(super) refusal: Option<Error>,
    version: String,
    guessed_zone: bool,
}

/// The version of the figures that a page shows, and its status.
pub struct Stamp(String, StatusCode);

impl Stamp {
    pub fn unchanged(self) -> Reply {
        Ok((StatusCode::NOT_MODIFIED, [(header::ETAG, self.0)]).into_response())
    }

    pub fn put_on(self, page: Reply) -> Reply {
        Ok((self.1, [(header::ETAG, self.0)], page?).into_response())
    }
}

impl Section {
    /// `None` if the browser has this version already.
    pub async fn load(guest: &Guest, mut statistics: Statistics) -> Result<(Option<Self>, Stamp)> {
        address::narrow(guest, &mut statistics).await?;
        let version = format!("W/\"{}\"", statistics.version().await?);
        if guest.header(header::IF_NONE_MATCH) == version {
            return Ok((None, Stamp(version, StatusCode::OK)));
        }
        let query = address::query(guest);
        let own_zone = guest.zone().map(|zone| zone.name().into());
        let (view, refusal) = match statistics.clone().view(&query).await {
            Err(refusal) if refusal.code() == Code::InvalidRequest => (
                statistics
                    .view(&Query {
                        period: PeriodQuery { zone: own_zone, ..Default::default() },
                        ..query.clone()
                    })
                    .await?,
                Some(refusal),
            ),
            view => (view?, None),
        };
        let links = match view.of.link {
            Some(_) => None,
            None => Some(view.links(guest.query.filled("cursor"), LINKS_PER_PAGE).await?),
        };
        let recent = if view.of.is_public { None } else { Some(view.recent(RECENT_VISITS).await?) };
        let stamp =
            Stamp(version.clone(), refusal.as_ref().map_or(StatusCode::OK, |it| status_of(it.code())));
        let report = view.report().await?;
        let guessed_zone = query.period.zone.is_none() && !view.of.is_public;
        let section = Self {
            address: Address::of(guest, refusal.is_some()),
            view,
            report,
            links,
            recent,
            refusal,
            version,
            guessed_zone,
        };
        Ok((Some(section), stamp))
    }

    pub fn render(&self) -> AnyView {
        let page = crate::web::Rendering::read(|page| page.here.clone());
        view! {
            <section id="clicks" class="stack" aria-label="Statistics" data-live-page=page>
                {picker::picker(self)} {self.reach().map(|text| view! { <p class="banner warn">{text}</p> })}
                <div id="figures" class="stack" data-live="">
                    {match self.view.is_withheld {
                        true => view! { <p class="card empty">{format!("Figures are shown once a period has {FEWEST_VISITORS} visitors.")}</p> }.into_any(),
                        false => view! { <div class="card overview">{figures::figures(self)} {chart::chart(self)}</div> }.into_any(),
                    }}
                    {tables::links(self)} {cards::cards(self)} {tables::recent(self)}
                    <p class="note">
                        "A visitor counts once per link and day, where days are UTC. Clicks include QR scans, and leave out \
                         bots, link previews and prefetches. Times are in " {self.view.period.zone.name().to_owned()} "."
                         {self.view.of.is_public.then(|| format!(
                             " So that nobody can be singled out, the breakdowns count in steps of {FEWEST_VISITORS}, and name \
                              only what that many visitors of a link had in common on a day that has ended."
                         ))}
                    </p>
                </div>
                <Live version=self.version.clone() guessed_zone=self.guessed_zone />
            </section>
        }
        .into_any()
    }

    /// This view, narrowed by one more field. A public one can't be.
    pub(super) fn narrowed(&self, field: &str, value: &str) -> Option<String> {
        (!self.view.of.is_public).then(|| self.address.with(&[(field, value)]))
    }

    fn reach(&self) -> Option<String> {
        let period = &self.view.period;
        let moment = |at| period.zone.format(at, "%-d %b %Y, %H:%M");
        Some(match self.view.reach {
            Reach::Exact => return None,
            Reach::Widened => format!(
                "Clicks this old are kept by whole UTC days, so the period was widened: it runs from {} to {}.",
                moment(period.range.start),
                moment(period.range.end)
            ),
            Reach::FilteredSince(at) => format!(
                "Filters need single visits, and those from before {} are no longer kept. Earlier clicks are left out \
                 until you remove the filters.",
                moment(at)
            ),
        })
    }
}
