use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::TableQuery;
use service::features::moderation::users::{self, UserChange};
use service::features::moderation::{self, Stops};
use service::identity::accounts::Email;
use service::identity::accounts::admin::{self, User};
use service::identity::accounts::invitations::{self, To};
use service::identity::policy::SignUp;
use service::identity::{EmailState, Status};

use super::tabs::tabs;
use crate::paths;
use crate::ui::{Action, Age, Form, Menu, Pager, Panel, SearchBox, Table, count, options, state_field};
use crate::web::{Member, Parsed, Reply, parse_id};

#[derive(Deserialize)]
struct SearchUsers {
    status: Parsed<Option<Status>>,
    search: TableQuery,
}

pub async fn page(member: Member) -> Reply {
    let query: SearchUsers = member.query.read();
    let page =
        admin::list_users(&member.pith.store, &member.actor, query.status.get()?, &query.search).await?;
    let waiting = invitations::list(&member.pith.identity, &member.actor, To::Site).await?;
    let is_closed = member.pith.identity.policy().sign_up == SignUp::Closed;
    let statuses = options([
        ("", "All users"),
        ("pending", "To approve"),
        ("active", "Active"),
        ("disabled", "Disabled"),
        ("banned", "Banned"),
    ]);
    let content = move || {
        view! {
            {tabs()}
            <SearchBox label="Search users">
                <Menu name="status" label="Status" options=statuses label_unseen=true />
            </SearchBox>
            <Table
                headings=&["User", "Joined"]
                rows=page.items.into_iter().map(row).collect()
                empty="There are no more users."
            />
            <Pager next_cursor=page.next_cursor />
            <p class="muted">
                "Disabling stops someone’s sign-in and keys. A ban stops their links too. Enabling undoes \
                 either."
            </p>
            {inviting(is_closed, waiting)}
        }
    };
    member.render("Users", content).await
}

fn inviting(is_closed: bool, waiting: Vec<invitations::Invitation>) -> AnyView {
    if !is_closed {
        return crate::pages::invitations::panel(To::Site, waiting);
    }
    view! {
        <Panel
            title="Invite someone"
            about="Sign-up is closed. With invitations, only those who have a link from an admin can join."
        >
            <Form action=paths::ADMIN_SIGN_UP class="buttons">
                {state_field("mode", "closed")}
                <button class="button" name="mode" value="invitation">"Allow invitations"</button>
            </Form>
        </Panel>
    }
    .into_any()
}

pub fn status_buttons(user: &User, class: &'static str) -> AnyView {
    let changes = match user.status {
        Status::Active => vec![("disable", "Disable"), ("ban", "Ban")],
        Status::Pending => vec![("enable", "Approve"), ("disable", "Refuse")],
        Status::Disabled => vec![("enable", "Enable"), ("ban", "Ban")],
        Status::Banned => vec![("enable", "Enable")],
    };
    changes.into_iter().map(|(value, text)| button(user, value, text, class)).collect_view().into_any()
}

fn row(user: User) -> AnyView {
    view! {
        <tr>
            <th scope="row">
                <a href=paths::ADMIN_USER.of(user.id)>{user.email.clone()}</a> " "
                {badges(&user)}
            </th>
            <td data-label="Joined"><Age at=user.created_at /></td>
            <td class="actions">{status_buttons(&user, "quiet")}</td>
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

pub fn button(user: &User, value: &str, text: &'static str, class: &'static str) -> AnyView {
    let to = paths::ADMIN_USER.of(user.id);
    let label = format!("{text}: {}", user.email);
    let seen = format!("{:?}", user.status).to_lowercase();
    view! { <Action to value=value.to_owned() label seen class>{text}</Action> }.into_any()
}

#[derive(Deserialize)]
struct ChangeUser {
    value: Parsed<UserChange>,
    #[serde(rename = "was.state")]
    shown: Parsed<Option<Status>>,
}

pub async fn change(member: Member, Path(id): Path<String>) -> Reply {
    let form: ChangeUser = member.form.read();
    let id: service::AccountId = parse_id(&id)?;
    let change = form.value.get()?;
    let user = admin::user(&member.pith.store, &member.actor, id).await?;
    let own_loss = match change {
        UserChange::Demote => Some("You will no longer be an admin."),
        UserChange::Disable => Some("You will be signed out, and can’t sign in again."),
        UserChange::Ban => Some("You will be signed out, and your links will stop."),
        _ => None,
    };
    let question = own_loss
        .filter(|_| id == member.actor.id())
        .map(|loss| format!("{loss} Only another admin can undo that."));
    if let Some(question) = question.and_then(|text| member.ask_first(text, "Do it to my own account")) {
        return Ok(question);
    }
    users::change_user(&member.pith.link_store, &member.actor, id, change, form.shown.get()?).await?;
    let (done, closes_this_page) = match change {
        UserChange::Promote => ("They are now an admin.", false),
        UserChange::Enable => {
            let stops =
                moderation::stops_on(&member.pith.link_store, &member.actor, &Email::parse(&user.email)?)
                    .await?;
            return member.done(enabled(stops)).await;
        }
        UserChange::TakeOverTeams => ("You now own those teams, and can make someone else an owner.", false),
        UserChange::RemoveSecondFactor => ("They can sign in without a code.", false),
        UserChange::Demote => ("That account is no longer an admin.", true),
        UserChange::Disable => ("They can no longer sign in or use their keys.", true),
        UserChange::Ban => ("They are banned, and their links are disabled.", true),
    };
    member
        .done_at(
            if closes_this_page && id == member.actor.id() { paths::HOME } else { member.form_page() },
            done,
        )
        .await
}

fn enabled(Stops { taken_down, disabled, blocked, are_more }: Stops) -> String {
    let causes = [(taken_down, "a takedown"), (disabled, "an admin’s own decision"), (blocked, "a block")];
    let causes = causes.into_iter().filter(|(links, _)| *links > 0);
    let stopped = Vec::from_iter(causes.map(|(links, cause)| format!("{} by {cause}", count(links, "link"))));
    match (stopped.is_empty(), are_more) {
        (true, false) => "They can use their account, and their links work.".into(),
        (true, true) => "They can use their account. There was no time to look at all their links.".into(),
        (false, _) => {
            let least = if are_more { ", at least" } else { "" };
            format!("They can use their account. Still stopped{least}: {}.", stopped.join(", "))
        }
    }
}
