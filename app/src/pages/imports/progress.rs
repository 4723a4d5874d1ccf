//! An import that is being fetched, previewed or run, or has ended.

use leptos::prelude::*;
use service::features::imports::uploads::{Fetched, Progress, Stage, Upload};

use super::fetching;
use super::lines::{lines, strays};
use crate::paths;
use crate::ui::{Action, count, grouped};

pub fn number(count: u64) -> String {
    grouped(count as i64)
}

pub fn is_busy(upload: &Upload) -> bool {
    matches!(upload.stage, Stage::Fetching | Stage::Planning | Stage::Running)
        && upload.progress.fault.is_none()
}

fn rows_done(Upload { preview, progress, .. }: &Upload) -> String {
    format!("{} of {}", number(progress.tally.rows()), count(preview.rows, "row"))
}

/// How far it has come, in a few words.
pub fn state(upload: &Upload) -> String {
    let Upload { stage, preview, progress, source, .. } = upload;
    match (stage, source) {
        (Stage::Arriving, _) => "Didn’t arrive whole".into(),
        (Stage::Fetching, Some((_, Fetched { links, links_in_all, visits }))) => {
            let links = links_in_all
                .map_or(count(*links, "link"), |all| format!("{} of {}", number(*links), count(all, "link")));
            format!("Fetched {links} and {}", count(*visits, "visit"))
        }
        (Stage::Waiting, _) if preview.question.is_some() => "It has a question for you".into(),
        (Stage::Waiting, _) => format!("{} waiting for you", count(preview.rows, "row")),
        (Stage::Fetching | Stage::Planning, _) => format!("Looked at {}", rows_done(upload)),
        (Stage::Running, _) => rows_done(upload),
        (Stage::Ended, _) if upload.is_undone() => "Undone".into(),
        (Stage::Ended, _) => progress.tally.in_words(number),
    }
}

pub fn busy(upload: &Upload) -> AnyView {
    let (done, all) = match (upload.stage, &upload.source) {
        (Stage::Fetching, Some((_, fetched))) => (fetched.links, fetched.links_in_all.unwrap_or_default()),
        _ => (upload.progress.tally.rows(), upload.preview.rows),
    };
    let heading = match upload.stage {
        Stage::Fetching => "Fetching…",
        Stage::Planning => "Making the preview…",
        _ if done < all => "Importing…",
        _ => "Following the old addresses…",
    };
    let (here, discard) = (paths::IMPORT.of(upload.id), paths::IMPORT_DISCARD.of(upload.id));
    view! {
        <section class="card stack">
            <h2>{heading}</h2>
            <progress value=(done < all).then_some(done) max=all.max(1) aria-label="Done so far"></progress>
            <p>{state(upload)} "."</p>
            <div class="buttons">
                <a class="button unscripted" href=here>"Reload"</a>
                <Action to=discard>"Stop"</Action>
            </div>
            <p class="note">"You can leave this page."</p>
        </section>
    }
    .into_any()
}

pub fn stopped_fetch(upload: &Upload) -> AnyView {
    view! {
        <section class="card stack">
            <h2>"The fetch stopped"</h2>
            <p class="banner bad">{upload.progress.fault.clone()}</p>
            <p>{state(upload)} ". Nothing has been imported yet."</p>
            {fetching::form(upload.source.as_ref().map(|(server, _)| server))}
        </section>
    }
    .into_any()
}

pub fn ended(upload: Upload) -> AnyView {
    let done = rows_done(&upload);
    let Upload { id, progress, change, .. } = upload;
    let Progress { tally, fault, proof, is_by_command, .. } = progress;
    let undoing = change.as_ref().and_then(|change| change.progress.undone_by);
    let proof = proof.filter(|_| undoing.is_none()).unwrap_or_default();
    let heading = match (&fault, tally.refused) {
        _ if undoing.is_some() => "Undone".into(),
        (Some(_), _) => "The import stopped".into(),
        (_, 0) => "Done".into(),
        (_, refused) => format!("Done, but for {}", count(refused, "row")),
    };
    let downloads = [
        (true, paths::IMPORT_REPORT, "Download the report"),
        (tally.to_correct > 0, paths::IMPORT_REFUSED, "Download the refused rows"),
        (proof.strays > 0, paths::IMPORT_STRAYS, "Download the addresses that differ"),
    ];
    let downloads = downloads.into_iter().filter(|(is_filled, ..)| *is_filled && !is_by_command);
    let downloads = downloads.map(|(_, path, text)| view! { <a class="button" href=path.of(id)>{text}</a> });
    let undo = change.filter(|it| it.can_be_undone());
    let counts = match undoing {
        None => format!("{done}: {}.", tally.in_words(number)),
        Some(_) => format!("This import has been undone. It had read {done}: {}.", tally.in_words(number)),
    };
    let note = match undoing {
        None => "This page, its downloads and the way to undo it are kept for a week.",
        Some(_) => "A link that had been visited is in the trash. Importing with “update” brings it back.",
    };
    let verdict = proof.in_words(number).map(|words| {
        let class = if proof.strays + proof.on_other_domains == 0 { "banner good" } else { "banner warn" };
        view! { <p class=class>{words}</p> }
    });
    view! {
        <section class="card stack">
            <h2>{heading}</h2>
            <p>{counts}</p>
            {fault.map(|fault| view! { <p class="banner bad">{fault}</p> })}
            {verdict}
            <div class="buttons">
                <a class="button primary" href=paths::HOME>"See your links"</a>
                {downloads.collect_view()}
                {undo.map(|it| view! { <Action to=paths::CHANGE_UNDO.of(it.id)>"Undo the import"</Action> })}
                {undoing.map(|id| view! { <a href=paths::CHANGE.of(id)>"See the undoing"</a> })}
            </div>
            <p class="note">{note}</p>
        </section>
        {(!tally.remarks.is_empty()).then(|| lines(tally.remarks, false))}
        {(!proof.first.is_empty()).then(|| strays(proof.first))}
    }
    .into_any()
}
