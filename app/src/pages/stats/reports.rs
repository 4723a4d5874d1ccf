//! Statistics for those who don't come to look: by mail, and at public addresses.

use leptos::prelude::*;
use serde::Deserialize;
use service::features::mailed_reports::{self, Cadence, Subscription};
use service::statistics::{Subject, share};
use service::{Role, Zone};

use super::sharing::{share_panel, shares_panel};
use super::tabs::tabs;
use crate::paths;
use crate::ui::{Form, Menu, Moment, Panel, ZoneField, options, own_zone, zone_list};
use crate::web::{Guest, Member, Parsed, Reply, with_query};

pub async fn page(member: Member) -> Reply {
    let (store, actor) = (&member.pith.store, &member.actor);
    let subscription = mailed_reports::get(store, actor).await?;
    let sends_mail = member.pith.identity.sends_mail();
    let whole = share::get(store, actor, &Subject::Workspace).await?;
    let mut shares = share::list(store, actor).await?;
    shares.retain(|it| it.subject != Subject::Workspace || actor.role() < Role::Owner);
    let content = move || {
        view! {
            {tabs()}
            <Panel
                title="A report by mail"
                about="Totals against the period before, the top links, misprints and broken destinations."
            >
                {match sends_mail || subscription.is_some() {
                    true => mail_form(subscription),
                    false => view! {
                        <p>"This site sends no mail yet. An admin can set that up."</p>
                    }.into_any(),
                }}
            </Panel>
            {share_panel(&Subject::Workspace, whole)}
            {shares_panel(shares)}
        }
    };
    member.render("Share statistics", content).await
}

fn mail_form(now: Option<Subscription>) -> AnyView {
    let cadences =
        options([("", "Never"), ("weekly", "Every Monday"), ("monthly", "On the first of each month")]);
    let value =
        now.as_ref().map_or("", |it| if it.cadence == Cadence::Weekly { "weekly" } else { "monthly" });
    let next = now.as_ref().map(|it| it.due_at);
    let zone = now.map_or_else(own_zone, |it| it.zone);
    view! {
        <Form action=paths::STATS_SUBSCRIBE class="pairs">
            <Menu name="cadence" label="Send it to me" options=cadences value />
            <ZoneField zone is_in_use=next.is_some() />
            <button class="button primary">"Save"</button>
        </Form>
        {next.map(|at| view! { <p class="note">"The next is due on " <Moment at /> "."</p> })}
        {zone_list()}
    }
    .into_any()
}

#[derive(Deserialize)]
struct Subscribe {
    cadence: Parsed<Option<Cadence>>,
    zone: Parsed<Option<Zone>>,
}

pub async fn subscribe(member: Member) -> Reply {
    let form: Subscribe = member.form.read();
    let cadence = form.cadence.get()?;
    mailed_reports::set(&member.pith.identity, &member.actor, cadence, &form.zone.get()?.unwrap_or_default())
        .await?;
    let notice = cadence.map_or("You get no report of this workspace.".into(), |_| {
        format!("The report will go to {}.", member.actor.email())
    });
    member.done(notice).await
}

/// Mail scanners open links, so it takes a press.
pub async fn unsubscribe_page(guest: Guest) -> Reply {
    let action = with_query(paths::UNSUBSCRIBE, &[("token", guest.query.text("token"))]);
    let content = || view! { <Form action><button class="button primary">"Unsubscribe"</button></Form> };
    guest.render("Stop this report?", content).await
}

/// Mail programs post here themselves, and RFC 8058 forbids a redirect.
pub async fn unsubscribe(guest: Guest) -> Reply {
    mailed_reports::unsubscribe(&guest.pith.store, guest.query.text("token")).await?;
    let content =
        || view! { <p>"You can " <a href=paths::STATS_SHARING>"turn it on again"</a> " at any time."</p> };
    guest.render("The report has stopped", content).await
}
