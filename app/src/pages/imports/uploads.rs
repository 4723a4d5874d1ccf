//! The page that takes a file, and lists those that were uploaded.

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use leptos::prelude::*;
use service::features::imports::uploads::{self, Listing, Stage, Upload};
use service::{Error, Role, domains};

use super::{export, fetching, options, preview, progress};
use crate::islands::Live;
use crate::pages::settings_tabs::tabs;
use crate::paths;
use crate::ui::{Action, Age, Back, Field, Form, Panel, Table, can_edit};
use crate::web::{Member, Reply, download, parse_id, with_query};

pub async fn page(member: Member) -> Reply {
    let all = if member.actor.role() > Role::Viewer {
        uploads::list(&member.pith.store, &member.actor).await?
    } else {
        Vec::new()
    };
    let main = member.pith.store.link_settings().base_url.host().to_owned();
    let hosts = [vec![main], domains::choices(&member.pith.domains, &member.actor)].concat();
    let content = move || {
        let importing = can_edit().then(|| {
            view! {
                <Panel
                    title="Import a file"
                    about="Another shortener’s export or Pith’s, a spreadsheet, a list of URLs or redirects, \
                           or a browser’s bookmarks."
                >
                    <Form action=paths::IMPORTS has_files=true>
                        <Field
                            name="file"
                            label="File"
                            kind="file"
                            hint="CSV, XLSX, JSON, SQL, HTML or text, up to 256 MiB. You see a preview first."
                            required=true
                        />
                        <div class="buttons"><button class="button primary">"Preview"</button></div>
                    </Form>
                </Panel>
                <Panel title="Import from another server" about="Pith fetches every link from its API.">
                    {fetching::form(None)}
                </Panel>
            }
        });
        view! {
            {tabs()}
            {importing.map(|panels| view! { <div class="pairs">{panels}</div> })}
            <Table headings=&["Import", "State", "Begun"] rows=all.into_iter().map(row).collect() />
            <div class="pairs">
                <Panel
                    title="Export"
                    about="Every link of this workspace, with its settings and its total of clicks. Either \
                           file can be imported again."
                >
                    <div class="buttons">
                        <a class="button" href=with_query(paths::EXPORT, &[("format", "csv")])>
                            "Download CSV"
                        </a>
                        <a class="button" href=with_query(paths::EXPORT, &[("format", "json")])>
                            "Download JSON"
                        </a>
                    </div>
                    <p class="note">
                        "To export only some, filter " <a href=paths::HOME>"your links"</a>
                        " and use the links below the list."
                    </p>
                </Panel>
                {export::leave_panel(hosts)}
            </div>
        }
    };
    member.render("Import and export", content).await
}

fn row(upload: Upload) -> AnyView {
    let state = progress::state(&upload);
    let Upload { id, name, created_at, progress, .. } = upload;
    // Once it has begun, its page is the way to undo it.
    let label = format!("Discard {name}");
    let discard = progress.change.is_none().then(|| {
        view! { <Action to=paths::IMPORT_DISCARD.of(id) label class="quiet">"Discard"</Action> }
    });
    view! {
        <tr>
            <th scope="row"><a href=paths::IMPORT.of(id)><bdi>{name}</bdi></a></th>
            <td>{state}</td>
            <td data-label="Begun"><Age at=created_at /></td>
            <td class="actions">{discard}</td>
        </tr>
    }
    .into_any()
}

pub async fn upload(member: Member) -> Reply {
    let (name, file) = member.form.spooled().ok_or_else(|| Error::invalid("file", "Choose a file."))?;
    let options = options::first_options(&member);
    let id = uploads::add(&member.pith.importer, &member.actor, &name, file, &options).await?;
    member.go(&paths::IMPORT.of(id))
}

pub async fn one(member: Member, Path(id): Path<String>) -> Reply {
    let upload = uploads::get(&member.pith.store, &member.actor, parse_id(&id)?).await?;
    if upload.stage == Stage::Arriving {
        return member.go(paths::IMPORTS);
    }
    let version = format!("\"{}-{}\"", upload.version, upload.is_undone());
    let etag = [(header::ETAG, version.clone())];
    if member.header(header::IF_NONE_MATCH) == version {
        return Ok((StatusCode::NOT_MODIFIED, etag).into_response());
    }
    let hosts = options::hosts(&member);
    let content = move || {
        let (name, here, is_busy) =
            (upload.name.clone(), paths::IMPORT.of(upload.id), progress::is_busy(&upload));
        let stage = match upload.stage {
            _ if is_busy => progress::busy(&upload),
            Stage::Fetching => progress::stopped_fetch(&upload),
            Stage::Waiting => preview::preview(upload, hosts),
            _ => progress::ended(upload),
        };
        view! {
            <Back to=paths::IMPORTS text="Import and export" />
            <h1 dir="auto" data-live-page=here>{name}</h1>
            <div id="import" class="stack" data-live="">{stage}</div>
            {is_busy.then(|| view! { <Live version guessed_zone=false /> })}
        }
    };
    Ok((etag, member.render("Import", content).await?).into_response())
}

pub async fn discard(member: Member, Path(id): Path<String>) -> Reply {
    if !uploads::discard(&member.pith.store, &member.actor, parse_id(&id)?).await? {
        return member.go(&paths::IMPORT.of(id));
    }
    member.done_at(paths::IMPORTS, "The import is discarded.").await
}

pub async fn report(member: Member, Path(id): Path<String>) -> Reply {
    listing(member, &id, Listing::Report).await
}

pub async fn refused(member: Member, Path(id): Path<String>) -> Reply {
    listing(member, &id, Listing::Refused).await
}

pub async fn strays(member: Member, Path(id): Path<String>) -> Reply {
    listing(member, &id, Listing::Strays).await
}

async fn listing(member: Member, id: &str, which: Listing) -> Reply {
    Ok(download(uploads::download(&member.pith.store, &member.actor, parse_id(id)?, which).await?))
}
