use axum::extract::Path;
use leptos::prelude::*;
use service::accounts::admin::{self, User, UserChange};
use service::accounts::{EmailState, Status};

use crate::pages::{number, options};
use crate::ui::{Action, Age, Menu, Pager, SearchBox, Table};
use crate::web::{Member, Reply};

pub async fn page(member: Member) -> Reply {
    let page = admin::list_users(
        &member.pith,
        &member.actor,
        member.query.chosen("status")?,
        &member.query.table_query(),
    )
    .await?;
    let statuses = options([
        ("", "All users"),
        ("pending", "To approve"),
        ("active", "Active"),
        ("disabled", "Disabled"),
        ("banned", "Banned"),
    ]);
    let content = move || {
        view! {
            {super::tabs()}
            <SearchBox label="Search users"><Menu name="status" label="Status" options=statuses label_unseen=true /></SearchBox>
            <Table headings=&["User", "Joined"] rows=page.items.into_iter().map(row).collect() empty="There are no more users." />
            <Pager next_cursor=page.next_cursor />
            <p class="muted">"Disabling stops someone’s sign-in and keys. A ban stops their links too. Enabling undoes either."</p>
        }
    };
    member.render("Users", content).await
}

fn row(user: User) -> AnyView {
    let changes = match user.status {
        Status::Active => vec![("disable", "Disable"), ("ban", "Ban")],
        Status::Pending => vec![("enable", "Approve"), ("disable", "Refuse")],
        Status::Disabled => vec![("enable", "Enable"), ("ban", "Ban")],
        Status::Banned => vec![("enable", "Enable")],
    };
    view! {
        <tr>
            <th scope="row"><a href=format!("/app/admin/users/{}", user.id)>{user.email.clone()}</a> " " {badges(&user)}</th>
            <td data-label="Joined"><Age at=user.created_at /></td>
            <td class="actions">{changes.into_iter().map(|change| button(&user, change, "quiet")).collect_view()}</td>
        </tr>
    }
    .into_any()
}

pub fn badges(user: &User) -> AnyView {
    let status = match user.status {
        Status::Active => None,
        Status::Pending => Some(("badge warn", "To approve")),
        Status::Disabled => Some(("badge bad", "Disabled")),
        Status::Banned => Some(("badge bad", "Banned")),
    };
    let unconfirmed =
        (user.email_state == EmailState::Awaited).then_some(("badge warn", "Unconfirmed email"));
    let badges =
        [user.is_admin.then_some(("badge good", "Admin")), status, unconfirmed].into_iter().flatten();
    badges.map(|(class, text)| view! { <span class=class>{text}</span> " " }).collect_view().into_any()
}

pub fn button(user: &User, (value, text): (&str, &'static str), class: &'static str) -> AnyView {
    let (to, label) = (format!("/app/admin/users/{}", user.id), format!("{text}: {}", user.email));
    view! { <Action to value=value.to_owned() label class>{text}</Action> }.into_any()
}

pub async fn change(member: Member, Path(id): Path<String>) -> Reply {
    let (id, change) = (number(&id)?, member.form.choice("value")?);
    admin::change_user(&member.pith, &member.actor, id, change).await?;
    let (done, closes_this_page) = match change {
        UserChange::Promote => ("They are now an admin.", false),
        UserChange::Enable => ("They can use their account, and their links work.", false),
        UserChange::TakeOverTeams => ("You now own those teams, and can make someone else an owner.", false),
        UserChange::RemoveSecondFactor => ("They can sign in without a code.", false),
        UserChange::Demote => ("That account is no longer an admin.", true),
        UserChange::Disable => ("They can no longer sign in or use their keys.", true),
        UserChange::Ban => ("They are banned, and their links are disabled.", true),
    };
    member
        .done_at(if closes_this_page && id == member.actor.id() { "/" } else { member.form_page() }, done)
        .await
}
