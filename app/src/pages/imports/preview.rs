use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::domains;
use service::features::imports::uploads::{self, Upload};
use service::features::imports::{DateOrder, Options, Preview};

use super::lines::lines;
use crate::paths;
use crate::ui::{
    Action, Back, Check, Field, Form, Menu, Panel, count, grouped, options, sent_values, zone_list,
};
use crate::web::{Member, Parsed, Reply, parse_id};

pub async fn page(member: Member, Upload { id, name, preview, progress, .. }: Upload) -> Reply {
    let main = (String::new(), member.pith.store.link_settings().base_url.authority().to_owned());
    let own =
        domains::choices(&member.pith.domains, &member.actor).into_iter().map(|host| (host.clone(), host));
    let hosts: Vec<_> = [main].into_iter().chain(own).collect();
    let content = move || {
        let rows = count(preview.rows, if preview.is_click_log { "click" } else { "row" });
        let column = |(heading, meaning): (String, Option<String>)| {
            view! {
                <li class=if meaning.is_some() { "badge" } else { "badge unused" }>
                    <bdi>{heading}</bdi> ": " {meaning.clone().unwrap_or("not used".into())}
                </li>
            }
        };
        let trial = format!(
            "As things stand, the first {} would be {}.",
            count(progress.tally.rows(), "row"),
            progress.tally.in_words(|count| grouped(count as i64))
        );
        let mut shown = progress.sample;
        let last = shown.last().map_or(0, |it| it.line);
        shown.extend(progress.tally.remarks.into_iter().filter(|it| it.line > last).take(10));
        let about = format!("This is {} with {rows}. Nothing has been imported yet.", preview.product);
        let columns = preview.columns.clone();
        view! {
            <Back to=paths::IMPORTS text="Import and export" />
            <header class="head">
                <div class="about">
                    <h1 dir="auto">{name}</h1>
                    <p class="muted">{about}</p>
                </div>
                <Action to=paths::IMPORT_DISCARD.of(id)>"Discard"</Action>
            </header>
            <ul class="buttons headings" aria-label="Columns">
                {columns.into_iter().map(column).collect_view()}
            </ul>
            <Panel title="Options">
                <Form action=paths::IMPORT_START.of(id)>
                    {fields(preview, hosts)}
                    <div class="buttons"><button class="button primary">"Import " {rows}</button></div>
                </Form>
            </Panel>
            <h2>"Preview"</h2>
            <p class="muted">{trial}</p>
            {lines(shown, true)}
        }
    };
    member.render("Preview of an import", content).await
}

fn fields(preview: Preview, hosts: Vec<(String, String)>) -> AnyView {
    let chosen = sent_values("ours").unwrap_or_default();
    let domain = |(place, (theirs, rows)): (usize, (&String, &u64))| {
        let id = format!("ours-{place}");
        let chosen = chosen.get(place).unwrap_or(theirs);
        let which =
            if theirs.is_empty() { "links with no domain".into() } else { format!("links on {theirs}") };
        let label = format!("Domain for {which} ({})", grouped(*rows as i64));
        let option = |(value, text): &(String, String)| {
            view! {
                <option value=value.clone() selected=value == chosen>{text.clone()}</option>
            }
        };
        view! {
            <div class="field">
                <label for=id.clone()>{label}</label>
                <input type="hidden" name="theirs" value=theirs.clone() />
                <select id=id name="ours">{hosts.iter().map(option).collect_view()}</select>
            </div>
        }
    };
    let date_order_question =
        preview.doubtful_date.clone().filter(|_| preview.date_order().is_none()).map(|(line, date)| {
            let options = options([
                ("", "I don’t know: refuse those rows"),
                ("day_first", "The day"),
                ("month_first", "The month"),
            ]);
            view! {
                <p class="banner warn">{format!("The date {date} on line {line} can be read two ways.")}</p>
                <Menu name="dates" label="Which comes first in dates?" options />
            }
        });
    let of_links = !preview.is_click_log;
    view! {
        {date_order_question}
        <div class="pairs">
            {preview.domains.iter().enumerate().map(domain).collect_view()}
            {of_links.then(|| view! {
                <Field
                    name="tags"
                    label="Tag every link"
                    placeholder="Optional"
                    hint="Put commas between tags."
                />
            })}
            <Field
                name="zone"
                label="Time zone"
                value="UTC"
                list="zones"
                hint="For the times in the file that name none."
            />
        </div>
        {zone_list()}
        <p class="note">
            "To keep links on a domain that is already in print, "
            <a href=paths::DOMAINS>"add that domain"</a> " first."
        </p>
        {of_links.then(|| view! { <Check name="update" label="Update the links that are here already" /> })}
    }
    .into_any()
}

#[derive(Deserialize)]
struct StartImport {
    theirs: Vec<String>,
    ours: Vec<String>,
    tags: String,
    update: bool,
    dates: Parsed<Option<DateOrder>>,
    zone: Option<String>,
}

pub async fn start(member: Member, Path(id): Path<String>) -> Reply {
    let form: StartImport = member.form.read();
    let options = Options {
        domains: form.theirs.into_iter().zip(form.ours).collect(),
        tags: form.tags,
        updates: form.update,
        date_order: form.dates.get()?,
        zone: form.zone,
    };
    uploads::start(&member.pith.link_store, &member.actor, parse_id(&id)?, options).await?;
    member.go(&paths::IMPORT.of(id))
}
