use std::time::Duration;

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use super::browser::each;

/// The waits grow by a quarter each time, so this many rounds last about eight minutes.
const MAX_ROUNDS: u32 = 25;

/// Writes each awaited title, once it has been fetched, into the elements whose `data-title-of` is its
/// link's id. One request asks for all of a page's.
#[island]
pub fn TitleWatcher(awaited: Vec<String>) -> impl IntoView {
    Effect::new(move || watch(awaited.clone(), 0));
}

fn watch(mut awaited: Vec<String>, round: u32) {
    if awaited.is_empty() || round == MAX_ROUNDS {
        return;
    }
    let ask = async move {
        for (id, title) in settled_titles(awaited.clone()).await.unwrap_or_default() {
            if let Some(title) = title {
                each(&format!("[data-title-of='{id}']"), |element| element.set_text_content(Some(&title)));
            }
            awaited.retain(|other| *other != id);
        }
        watch(awaited, round + 1);
    };
    let _ = set_timeout(
        move || spawn_local(ask),
        Duration::from_millis((0..round).fold(400, |wait, _| wait + wait / 4)),
    );
}

/// Those of the links whose title is no longer being fetched.
#[server(prefix = "/app/fn", endpoint = "settled-titles", input = Json)]
async fn settled_titles(ids: Vec<String>) -> Result<Vec<(String, Option<String>)>, ServerFnError> {
    use service::links::{self, TitleSource};
    let member = crate::web::caller().await?;
    let ids: Vec<_> = ids.iter().filter_map(|id| id.parse().ok()).collect();
    let links = links::get_many(&member.pith.store, &member.actor, &ids).await.map_err(crate::web::fail)?;
    let settled = links.into_iter().filter(|link| link.title_source != TitleSource::Pending);
    Ok(settled.map(|link| (link.id.to_string(), link.title)).collect())
}
