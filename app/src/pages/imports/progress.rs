use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use leptos::prelude::*;
use service::features::imports::uploads::{Progress, Stage, Upload};

use super::lines::lines;
use crate::islands::Live;
use crate::paths;
use crate::ui::{Action, Back, count, grouped};
use crate::web::{Member, Reply};

pub async fn page(member: Member, Upload { id, name, stage, preview, progress, .. }: Upload) -> Reply {
    let Progress { tally, fault, .. } = progress;
    let is_running = stage == Stage::Running;
    let here = paths::IMPORT.of(id);
    let version = format!("\"{}-{is_running}\"", tally.rows());
    let etag = [(header::ETAG, version.clone())];
    if member.header(header::IF_NONE_MATCH) == version {
        return Ok((StatusCode::NOT_MODIFIED, etag).into_response());
    }
    let content = move || {
        let heading = match (is_running, &fault, tally.refused) {
            (true, ..) => "Importing…".into(),
            (_, Some(_), _) => "The import stopped".into(),
            (_, _, 0) => "Done".into(),
            (_, _, refused) => format!("Done, but for {}", count(refused, "row")),
        };
        let state = format!(
            "{} of {}: {}.",
            grouped(tally.rows() as i64),
            count(preview.rows, "row"),
            tally.in_words(|count| grouped(count as i64))
        );
        let report = paths::IMPORT_REPORT.of(id);
        let discard = paths::IMPORT_DISCARD.of(id);
        let reload = here.clone();
        let buttons = match is_running {
            true => view! {
                <a class="button unscripted" href=reload>"Reload"</a>
                <Action to=discard>"Stop"</Action>
            }
            .into_any(),
            false => view! {
                <a class="button primary" href=paths::HOME>"See your links"</a>
                <a class="button" href=report>"Download the report"</a>
            }
            .into_any(),
        };
        let note = if is_running {
            "You can leave this page."
        } else {
            "The report has every row, with its short link or why it was refused. It is kept for a week."
        };
        let done = tally.rows();
        view! {
            <Back to=paths::IMPORTS text="Import and export" />
            <h1 dir="auto" data-live-page=here>{name}</h1>
            <div id="import" class="stack" data-live="">
                <section class="card stack">
                    <h2>{heading}</h2>
                    <progress value=done max=preview.rows aria-label="Rows done"></progress>
                    <p>{state}</p>
                    {fault.map(|fault| view! { <p class="banner bad">{fault}</p> })}
                    <div class="buttons">{buttons}</div>
                    <p class="note">{note}</p>
                </section>
                {(!tally.remarks.is_empty()).then(|| lines(tally.remarks, false))}
            </div>
            {is_running.then(|| view! { <Live version guessed_zone=false /> })}
        }
    };
    Ok((etag, member.render("Import", content).await?).into_response())
}
