//! One user, and what is seldom done to them.

use axum::extract::Path;
use axum::response::IntoResponse;
use leptos::prelude::*;
use serde::Deserialize;
use service::features::deletion::{self, Links};
use service::identity::EmailState;
use service::identity::accounts::Email;
use service::identity::accounts::admin::{self, LinkPurpose, User};

use super::quota::{SetQuota, quota_fields};
use super::tabs::tabs;
use super::users::{badges, button};
use crate::paths::{self, Pattern};
use crate::ui::{Action, Age, Field, Form, Panel, Radios, count};
use crate::web::{Member, Outcome, Parsed, Reply, parse_id, with_query};

pub async fn page(member: Member, Path(id): Path<String>) -> Reply {
    let user = admin::user(&member.pith.store, &member.actor, parse_id(&id)?).await?;
    let links = with_query(paths::ADMIN_LINKS, &[("owner", user.email.as_str())]);
    let log = with_query(paths::ADMIN_AUDIT, &[("by", user.email.as_str())]);
    let title = user.email.clone();
    let action = paths::ADMIN_USER_QUOTA.of(user.id);
    let own_quota = user.quota;
    let is_another = user.id != member.actor.id();
    let deleting = paths::ADMIN_USER_DELETE.of(user.id);
    let links_owned = deletion::count_links(&member.pith.store, &member.actor, user.id).await?;
    let admin = member.actor.email().to_owned();
    let content = move || {
        view! {
            {tabs()}
            <section class="card stack">
                <header>
                    <h2>{user.email.clone()} " " {badges(&user)}</h2>
                    <p class="muted">
                        "Joined " <Age at=user.created_at /> " · " <a href=links>"Their links"</a> " · "
                        <a href=log>"What they changed"</a>
                    </p>
                </header>
                {actions(&user, is_another)}
            </section>
            <Panel title="Quota" about="A limit set here replaces the one in “Sign-up and quotas”.">
                <Form action class="pairs" edits=true>{quota_fields(own_quota, "As for everyone")}</Form>
            </Panel>
            {is_another.then(|| delete_panel(deleting, links_owned, admin))}
        }
    };
    member.render(title, content).await
}

fn delete_panel(action: String, links: u64, admin: String) -> AnyView {
    const LINK_OPTIONS: &[[&str; 3]] = &[
        [
            "keep",
            "Hand them on",
            "They go on as they are, with their statistics and domains. Disabled ones stay so.",
        ],
        ["delete", "Delete them", "They stop working, printed ones too."],
    ];
    view! {
        <Panel
            title="Delete user"
            about="The links that they made for a team stay there. This can’t be undone."
        >
            <Form action>
                <p>{format!("Their personal workspace has {}.", count(links, "link"))}</p>
                <Radios name="links" options=LINK_OPTIONS chosen="keep" />
                <Field name="links_to" label="Hand them on to" kind="email" value=admin />
                <div class="buttons"><button class="button danger">"Delete this user"</button></div>
            </Form>
        </Panel>
    }
    .into_any()
}

fn actions(user: &User, is_another: bool) -> AnyView {
    let change = |value: &str, text: &'static str| button(user, value, text, "button");
    let link = |path: Pattern, text: &'static str| view! { <Action to=path.of(user.id)>{text}</Action> };
    let can_sign_in = user.status.can_sign_in();
    let take_over = (!can_sign_in).then(|| change("take_over_teams", "Take over teams left with no owner"));
    let reset = (is_another && can_sign_in).then(|| link(paths::ADMIN_USER_RESET_LINK, "Make a reset link"));
    let verify = (user.email_state != EmailState::Verified)
        .then(|| link(paths::ADMIN_USER_VERIFY_LINK, "Make a verification link"));
    let second_factor = (is_another && user.has_second_factor)
        .then(|| change("remove_second_factor", "Turn off two-step sign-in"));
    let role = if user.is_admin { change("demote", "Remove admin") } else { change("promote", "Make admin") };
    view! {
        <div class="buttons">
            {super::users::status_buttons(user, "button")}
            {take_over}
            {reset}
            {verify}
            {second_factor}
            {role}
        </div>
    }
    .into_any()
}

pub async fn link(member: Member, Path(id): Path<String>, link_purpose: LinkPurpose) -> Reply {
    let (secret, email) =
        admin::link_for(&member.pith.store, &member.actor, parse_id(&id)?, link_purpose).await?;
    let about = match link_purpose {
        LinkPurpose::Reset => {
            format!("With this link, {email} can choose a new password. It works once, for a day.")
        }
        LinkPurpose::Verification => {
            format!("Mail this link to {email}. Opening it confirms that address, within seven days.")
        }
    };
    Ok(Outcome::Secret { about, secret }.into_response())
}

pub async fn set_quota(member: Member, Path(id): Path<String>) -> Reply {
    let form: SetQuota = member.form.read();
    let user = admin::user(&member.pith.store, &member.actor, parse_id(&id)?).await?;
    admin::set_quota(&member.pith.store, &member.actor, user.id, form.edit(user.quota)?).await?;
    member.done("Saved.").await
}

#[derive(Deserialize)]
struct DeleteUser {
    links: String,
    links_to: Parsed<Option<Email>>,
}

pub async fn delete(member: Member, Path(id): Path<String>) -> Reply {
    let form: DeleteUser = member.form.read();
    let User { id, email, .. } = admin::user(&member.pith.store, &member.actor, parse_id(&id)?).await?;
    let owned = count(deletion::count_links(&member.pith.store, &member.actor, id).await?, "link");
    let (links, outcome) = if form.links == "delete" {
        (Links::Delete, format!("Their {owned} will stop working."))
    } else {
        let new_owner = form.links_to.get()?.map_or_else(|| Email::parse(member.actor.email()), Ok)?;
        (Links::ToUser(new_owner.clone()), format!("Their {owned} will belong to {}.", new_owner.as_str()))
    };
    if let Some(question) = member.ask_first(format!("Delete {email} for good? {outcome}"), "Delete the user")
    {
        return Ok(question);
    }
    deletion::delete_user(&member.pith.link_store, &member.actor, id, links).await?;
    member.done_at(paths::ADMIN_USERS, format!("Deleted {email}. {outcome}")).await
}
