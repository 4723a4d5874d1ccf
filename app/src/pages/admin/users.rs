use axum::extract::Path;
use axum::response::IntoResponse;
use leptos::prelude::*;
use service::accounts::Status;
use service::accounts::admin::{self, User, UserChange};

use super::links::owner_link;
use crate::pages::number;
use crate::ui::{Action, Age, Pager, SearchBox, Table};
use crate::web::{Member, Outcome, Reply};

pub async fn page(member: Member) -> Reply {
    let page = admin::list_users(&member.pith, &member.actor, &member.query.table_query()).await?;
    let content = move || {
        view! {
            {super::tabs()}
            <SearchBox label="Search users" />
            <Table headings=&["User", "Joined"] rows=page.items.into_iter().map(row).collect() empty="No users match." />
            <Pager next_cursor=page.next_cursor />
            <p class="muted">"Disabling stops someone’s sign-in and keys. A ban stops their links too. Enabling undoes either."</p>
        }
    };
    member.render("Users", content).await
}

fn row(User { id, email, is_admin, status, created_at }: User) -> AnyView {
    let role = if is_admin { ("demote", "Remove admin") } else { ("promote", "Make admin") };
    let (badge, changes) = match status {
        Status::Active => (None, vec![role, ("disable", "Disable"), ("ban", "Ban")]),
        Status::Disabled => (Some("Disabled"), vec![("enable", "Enable"), ("ban", "Ban")]),
        Status::Banned => (Some("Banned"), vec![("enable", "Enable")]),
    };
    let path = format!("/app/admin/users/{id}");
    let button = |(value, text): (&str, &'static str)| {
        view! { <Action to=path.clone() value=value.to_owned() label=format!("{text}: {email}") class="quiet">{text}</Action> }
    };
    let reset = (status == Status::Active).then(|| {
        view! { <Action to=format!("{path}/reset-link") label=format!("Reset link: {email}") class="quiet">"Reset link"</Action> }
    });
    view! {
        <tr>
            <th scope="row">
                {owner_link(email.clone())} " " {is_admin.then(|| view! { <span class="badge good">"Admin"</span> })}
                {badge.map(|text| view! { <span class="badge bad">{text}</span> })}
            </th>
            <td data-label="Joined"><Age at=created_at /></td>
            <td class="actions">{reset} {changes.into_iter().map(button).collect_view()}</td>
        </tr>
    }
    .into_any()
}

pub async fn change(member: Member, Path(id): Path<String>) -> Reply {
    let (id, change) = (number(&id)?, member.form.choice("value")?);
    admin::change_user(&member.pith, &member.actor, id, change).await?;
    let (done, closes_this_page) = match change {
        UserChange::Promote => ("They are now an admin.", false),
        UserChange::Enable => ("They can sign in again, and their links work.", false),
        UserChange::Demote => ("That account is no longer an admin.", true),
        UserChange::Disable => ("They can no longer sign in or use their keys.", true),
        UserChange::Ban => ("They are banned, and their links are disabled.", true),
    };
    member
        .done_at(if closes_this_page && id == member.actor.id() { "/" } else { member.form_page() }, done)
        .await
}

pub async fn reset_link(member: Member, Path(id): Path<String>) -> Reply {
    let (secret, email) = admin::reset_link(&member.pith, &member.actor, number(&id)?).await?;
    let about = format!("With this link, {email} can choose a new password. It works once, for a day.");
    Ok(Outcome::Secret { about, secret }.into_response())
}
