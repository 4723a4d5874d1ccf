use leptos::prelude::*;
use serde::Deserialize;
use service::links::{self, Filter, Listing, Sort, Status, bulk};

use super::bulk::BulkBar;
use super::filter::{SearchLinks, status_menu};
use super::row::{makers, row};
use super::shorten::{Made, Shorten};
use crate::paths;
use crate::ui::{
    Menu, Pager, Rendering, SearchBox, can_edit, can_make_links, count, is_search_refused, options, tag_list,
    title_watcher,
};
use crate::web::{Member, Reply, with_query};

/// A list this short, with no tags and an empty trash, has no search or filters above it.
const SEEN_AT_A_GLANCE: usize = 5;

#[derive(Deserialize)]
struct DashboardQuery {
    search: SearchLinks,
    made: String,
    existing: bool,
}

pub async fn page(member: Member) -> Reply {
    let query: DashboardQuery = member.query.read();
    let pith = &member.pith;
    let actor = &member.actor;
    let newest = links::newest(&pith.store, actor).await?;
    let listing = query.search.listing()?;
    let changes = bulk::list(&pith.store, actor).await?;
    let page = links::list(&pith.link_store, actor, &listing).await?;
    let matches = matches(&member, &listing, &page).await;
    let trends = service::statistics::trends(&pith.store, actor, &page.items).await?;
    let makers = makers(&member, &page.items).await?;
    let tags = links::tags(&pith.store, actor).await?;
    let made_id = query.made.parse().ok();
    let made = links::get_many(&pith.store, actor, made_id.as_slice())
        .await?
        .pop()
        .filter(|link| link.deleted_at.is_none());
    let is_existing = query.existing;

    let in_trash = listing.filter.status == Some(Status::Deleted);
    let is_narrowed = query.search.is_narrowed();
    let is_all_in_view = page.items.len() <= SEEN_AT_A_GLANCE
        && !is_narrowed
        && listing.sort == Sort::default()
        && !has_any(&member, "deleted").await?;
    let is_first_visit = is_all_in_view && page.items.is_empty();
    let has_filters = !is_all_in_view || !tags.is_empty();
    let has_expiring = !is_narrowed
        && pith.store.link_settings().idling.expiry.is_some()
        && has_any(&member, "expiring").await?;
    let has_broken = !is_narrowed
        && pith.store.link_settings().checks_destinations()
        && has_any(&member, "broken").await?;
    let has_damaged = page.items.iter().any(|link| link.is_damaged());
    let default_domain =
        page.items.first().map(|newest| newest.domain.base_url(&pith.domains).host().to_owned());
    let content = move || {
        let has_filters = has_filters || is_search_refused();
        let expiring = "Some of your links will soon expire, since nobody has clicked them for a long time.";
        let broken = "Some of your links lead to pages that are gone, or that now end on another site.";
        let list = match page.items.is_empty() {
            true => empty_state(is_narrowed, in_trash && listing.filter.search.is_empty()),
            false => {
                let rows = page.items.iter().map(|link| {
                    row(link, trends.get(&link.id).copied().unwrap_or_default(), makers.get(&link.made_by))
                });
                list(rows.collect(), in_trash, newest, matches)
            }
        };
        view! {
            <h1 class="unseen">"Links"</h1>
            {changes.into_iter().map(super::changes::banner).collect_view()}
            {has_damaged.then(|| warning("Some of your links are damaged, and need mending.", "damaged"))}
            {has_expiring.then(|| warning(expiring, "expiring"))}
            {has_broken.then(|| warning(broken, "broken"))}
            {can_make_links().then(|| view! { <Shorten is_first=is_first_visit default_domain /> })}
            {made.clone().map(|link| view! { <Made link is_existing /> })}
            {has_filters.then(|| view! { <Filters tags=tags.clone() chosen_tag=listing.filter.tag /> })}
            <div id="results" class="stack" data-results="">
                {list}
                <Pager next_cursor=page.next_cursor />
                {(!page.items.is_empty()).then(|| exports(is_narrowed))}
            </div>
            {tag_list(tags)}
            {title_watcher(page.items.iter().chain(&made))}
        }
    };
    member.render(if in_trash { "Trash" } else { "Links" }, content).await
}

/// How many links the list has over all its pages, in words.
async fn matches(member: &Member, listing: &Listing, page: &service::Page<links::Link>) -> String {
    const MOST_COUNTED: usize = 10_000;
    if listing.cursor.is_none() && page.next_cursor.is_none() {
        return count(page.items.len(), "link");
    }
    let selection = links::Selection::Matching(listing.filter.clone().into());
    match links::count(&member.pith.link_store, &member.actor, &selection, MOST_COUNTED + 1).await {
        Ok(found) if found > MOST_COUNTED as u64 => format!("Over {}", count(MOST_COUNTED, "link")),
        Ok(found) => count(found, "link"),
        // The list can be shown while a shard is away.
        Err(_) => String::new(),
    }
}

async fn has_any(member: &Member, status: &str) -> service::Result<bool> {
    let first =
        Listing { filter: Filter::parse("", None, Some(status))?, limit: Some(1), ..Listing::default() };
    Ok(!links::list(&member.pith.link_store, &member.actor, &first).await?.items.is_empty())
}

fn exports(is_narrowed: bool) -> AnyView {
    let filtered = |path: &str, field| {
        Rendering::read(|page| format!("{path}?{}", page.query.encode(&["q", "tag", "status"], &[field])))
    };
    let href = |format| filtered(paths::EXPORT, ("format", format));
    let selected = |path| filtered(path, ("every", "on"));
    view! {
        <p class="note">
            <a href=selected(paths::QR_SET)>"Print QR codes"</a> " · "
            {can_edit().then(|| view! { <a href=selected(paths::CHANGES)>"Find and replace"</a> " · " })}
            {if is_narrowed { "Export every match as " } else { "Export all as " }}
            <a href=href("csv")>"CSV"</a> " or " <a href=href("json")>"JSON"</a>
            {can_edit().then(|| view! { " · " <a href=paths::IMPORTS>"Import"</a> })}
        </p>
    }
    .into_any()
}

fn warning(text: &'static str, status: &'static str) -> impl IntoView {
    let href = with_query(paths::HOME, &[("status", status)]);
    view! {
        <div class="banner warn">
            <p>{text}</p>
            <a class="quiet strong" href=href>"Show them"</a>
        </div>
    }
}

#[component]
fn Filters(mut tags: Vec<String>, chosen_tag: Option<String>) -> impl IntoView {
    tags.extend(chosen_tag.filter(|tag| !tags.contains(tag)));
    let tags = (!tags.is_empty()).then(|| {
        let options = options([("", "All tags")])
            .into_iter()
            .chain(tags.into_iter().map(|tag| (tag.clone(), tag)))
            .collect();
        view! { <Menu name="tag" label="Tag" options label_unseen=true /> }
    });
    let sorts = Sort::ALL.map(|sort| {
        let label = match sort {
            Sort::Newest => "Newest",
            Sort::Oldest => "Oldest",
            Sort::MostClicks => "Most clicks",
            Sort::FewestClicks => "Fewest clicks",
        };
        (sort.name(), label)
    });
    view! {
        <SearchBox label="Search links">
            {tags}
            {status_menu()}
            <Menu name="sort" label="Order" options=options(sorts) label_unseen=true />
        </SearchBox>
    }
}

fn list(rows: Vec<AnyView>, in_trash: bool, newest: Option<service::LinkId>, matches: String) -> AnyView {
    view! {
        <section class="card list" aria-label="Your links">
            <BulkBar in_trash newest rows=rows.len() matches />
            <ul class="rows">{rows}</ul>
        </section>
    }
    .into_any()
}

fn empty_state(is_narrowed: bool, is_whole_trash: bool) -> AnyView {
    let (heading, advice) = match (is_narrowed, is_whole_trash) {
        (_, true) => ("The trash is empty", "A deleted link stays here for 30 days."),
        (true, _) => ("Nothing matches", "Try fewer words, or another filter."),
        (false, _) if !can_edit() => {
            ("No links yet", "The links that this workspace’s editors make will be here.")
        }
        (false, _) if !can_make_links() => {
            ("No links here", "This site keeps links in shared workspaces. Their owners can invite you.")
        }
        (false, _) => ("No links yet", "Paste a long link above and press Enter."),
    };
    view! {
        <div class="card empty">
            <h2>{heading}</h2>
            <p>{advice}</p>
            {is_narrowed.then(|| view! { <a href=paths::HOME>"Show all links"</a> })}
            {(!is_narrowed && can_make_links()).then(|| view! {
                <a href=paths::IMPORTS>"Import links from another shortener"</a>
            })}
        </div>
    }
    .into_any()
}
