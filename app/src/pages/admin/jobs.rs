//! The jobs that are failing, or have been given up.

use axum::extract::Path;
use leptos::prelude::*;
use service::features::machines::jobs;
use service::storage::jobs::Failure;

use crate::paths::{self, Pattern};
use crate::ui::{Action, Moment, Table};
use crate::web::{Member, Reply, parse_id};

pub fn table(failures: Vec<Failure>) -> AnyView {
    view! {
        <Table headings=&["Failing job", "Tries", "Next try"] rows=failures.into_iter().map(row).collect() />
    }
    .into_any()
}

fn row(Failure { id, about, fault, attempts, next_at }: Failure) -> AnyView {
    let action = |path: Pattern, text: &'static str| {
        let to = path.of(id);
        view! { <Action to label=format!("{text}: job {id}") class="quiet">{text}</Action> }
    };
    let next = match next_at {
        Some(at) => view! { <Moment at /> }.into_any(),
        None => view! { <span class="badge bad">"Given up"</span> }.into_any(),
    };
    view! {
        <tr>
            <th scope="row">{about} <p class="note bad">{fault}</p></th>
            <td data-label="Tries">{attempts}</td>
            <td data-label="Next try">{next}</td>
            <td class="actions">
                {action(paths::ADMIN_JOB_RETRY, "Try now")}
                {next_at.is_none().then(|| action(paths::ADMIN_JOB_DISCARD, "Discard"))}
            </td>
        </tr>
    }
    .into_any()
}

pub async fn retry(member: Member, Path(id): Path<String>) -> Reply {
    jobs::retry(&member.pith.store, &member.actor, parse_id(&id)?).await?;
    member.done("It is being tried again, and comes back here if it fails.").await
}

pub async fn discard(member: Member, Path(id): Path<String>) -> Reply {
    jobs::discard(&member.pith.store, &member.actor, parse_id(&id)?).await?;
    member.done("The job is discarded.").await
}
