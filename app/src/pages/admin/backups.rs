//! The last good backup.

use leptos::prelude::*;
use service::features::backup::{Saved, Schedule};
use service::storage::disk::size_in_words;

use crate::ui::{Age, Panel, count};

pub fn panel(schedule: &Schedule, last: Option<Saved>) -> AnyView {
    let plan = match schedule.every.as_secs() / 3_600 {
        0 => "Pith makes none by itself. To have it do so, set PITH_BACKUP_HOURS.".into(),
        hours => format!(
            "One is made every {}, and read back. Pith keeps {}. Copy them to another machine too.",
            if hours == 1 { "hour".into() } else { count(hours, "hour") },
            count(schedule.keep, "backup")
        ),
    };
    let none_yet = (schedule.is_on() && last.is_none()).then(|| view! { <p>"There is none yet."</p> });
    let last = last.map(|Saved { at, node, file, bytes, links, accounts }| {
        let holds = format!(
            "{} and {}, in {}",
            count(links, "link"),
            count(accounts, "account"),
            size_in_words(bytes)
        );
        view! {
            <p>"The last good one was made " <Age at /> ", and has " {holds} "."</p>
            <p class="note"><code>{file}</code> " on " {node}</p>
        }
    });
    view! { <Panel title="Backups">{last} {none_yet} <p class="note">{plan}</p></Panel> }.into_any()
}
