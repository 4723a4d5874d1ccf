//! What an import would do, before it does anything.

use leptos::prelude::*;
use service::features::imports::uploads::Upload;

use super::lines::lines;
use super::options;
use super::progress::number;
use crate::paths;
use crate::ui::{Action, Panel, count};

pub fn preview(upload: Upload, hosts: Vec<(String, String)>) -> AnyView {
    let Upload { id, preview, progress, source, .. } = &upload;
    let links = preview.rows - preview.clicks;
    let size = match preview.clicks {
        0 => count(preview.rows, "row"),
        clicks if links == 0 => count(clicks, "click"),
        clicks => format!("{} and {}", count(links, "link"), count(clicks, "click")),
    };
    let about = match source {
        _ if preview.rows == 0 => String::new(),
        Some(_) => format!("The server has given {size}. "),
        None => format!("This is {} with {size}. ", preview.product),
    };
    let outcome = match preview.question.clone() {
        Some(question) => view! { <p class="banner warn" role="alert">{question}</p> }.into_any(),
        None => {
            let cautions = [progress.tally.losses(number), preview.cautions.clone()].concat();
            let list = (!cautions.is_empty()).then(|| {
                let items = cautions.into_iter().map(|caution| view! { <li>{caution}</li> }).collect_view();
                view! { <ul class="banner warn cautions">{items}</ul> }
            });
            let counts = format!("The rows would be {}.", progress.tally.in_words(number));
            view! { <h2>{counts}</h2> {list} }.into_any()
        }
    };
    let mut shown = progress.sample.clone();
    let others =
        progress.tally.remarks.iter().filter(|it| progress.sample.iter().all(|early| early.line != it.line));
    shown.extend(others.cloned());
    let discard = paths::IMPORT_DISCARD.of(id);
    view! {
        <section class="card stack">
            <header class="head">
                <p class="muted">{about} "Nothing has been imported yet."</p>
                <Action to=discard>"Discard"</Action>
            </header>
            {outcome}
        </section>
        <Panel title="Options">{options::form(upload, hosts)}</Panel>
        {(!shown.is_empty()).then(|| view! { <h2>"Some of the rows"</h2> {lines(shown, true)} })}
    }
    .into_any()
}
