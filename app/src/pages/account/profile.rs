use leptos::prelude::*;
use serde::Deserialize;
use service::features::deletion::{self, Links};
use service::identity::accounts::{Email, email_change, profile, verification};
use service::{Hold, Role};

use super::tabs::tabs;
use crate::paths;
use crate::ui::{Action, Form, Menu, NewPassword, OwnEmail, Panel, Token, count, current_password, options};
use crate::web::{Guest, Member, Reply, parse_id};

pub async fn page(member: Member) -> Reply {
    let email = member.actor.email().to_owned();
    let profile = profile::get(&member.pith.identity, &member.actor).await?;
    let has_password = profile.has_password;
    let sends_mail = member.pith.identity.sends_mail();
    let is_held = member.actor.hold() == Some(Hold::Verification);
    let links = deletion::count_links(&member.pith.store, &member.actor, member.actor.id()).await?;
    let link_options = link_options(&member);
    let next_email = profile.next_email.clone();
    let about = match member.pith.identity.policy().wants_verified_email() && !member.actor.is_admin() {
        _ if sends_mail => {
            "You sign in with it. A new one takes effect when you open the link that is mailed to it."
        }
        true => {
            "You sign in with it. After a change, your account and its API keys wait until you confirm the \
             new one."
        }
        false => "You sign in with it.",
    };
    let content = move || {
        view! {
            {tabs()}
            <Panel title="Email" about>
                <Form action=paths::ACCOUNT_EMAIL class="pairs">
                    <OwnEmail value=email />
                    {current_password(has_password)}
                    <button class="button">"Change email"</button>
                </Form>
                {next_email.map(waiting_for)}
                {(!profile.is_email_verified && (sends_mail || is_held)).then(|| unverified(sends_mail))}
            </Panel>
            <Panel
                title="Password"
                about="Changing it signs you out everywhere else. Your API keys go on working."
            >
                <Form action=paths::ACCOUNT_PASSWORD class="pairs">
                    {current_password(has_password)}
                    <NewPassword label="New password" />
                    <button class="button">
                        {if has_password { "Change password" } else { "Set a password" }}
                    </button>
                </Form>
            </Panel>
            <Panel
                title="Delete account"
                about="The links that you made for a team stay there. This can’t be undone."
            >
                <Form action=paths::ACCOUNT_DELETE class="pairs">
                    {(links > 0).then(|| view! {
                        <p class="wide">{format!("Your personal workspace has {}.", count(links, "link"))}</p>
                    })}
                    <Menu name="links" label="Your own links and domains" options=link_options />
                    {current_password(has_password)}
                    <button class="button danger">"Delete my account"</button>
                </Form>
            </Panel>
        }
    };
    member.render("Profile", content).await
}

/// What can become of their own links, as the options of a menu.
fn link_options(member: &Member) -> Vec<(String, String)> {
    let teams = member.workspaces.iter().filter(|it| it.role >= Role::Editor);
    let teams =
        teams.filter_map(|it| Some((it.id.to_string(), format!("Hand them on to “{}”", it.name.as_ref()?))));
    let others = [
        ("admin", "Hand them on to this site’s admin"),
        ("delete", "Delete them: printed ones stop working"),
    ];
    teams.chain(options(others)).collect()
}

fn waiting_for(email: String) -> AnyView {
    view! {
        <div class="buttons">
            <p class="note warn">
                "It becomes " <strong>{email}</strong> " when you open the link that was mailed there."
            </p>
            <Action to=paths::ACCOUNT_EMAIL_CANCEL>"Cancel the change"</Action>
        </div>
    }
    .into_any()
}

fn unverified(sends_mail: bool) -> AnyView {
    let advice = if sends_mail {
        "Open the link that was mailed to it, or ask for a new one."
    } else {
        "An admin can send you a link that confirms it."
    };
    view! {
        <div class="buttons">
            <p class="note warn">"This address isn’t confirmed yet. " {advice}</p>
            {sends_mail.then(|| view! { <Action to=paths::ACCOUNT_VERIFY_AGAIN>"Mail me a link"</Action> })}
        </div>
    }
    .into_any()
}

pub async fn verify(member: Member) -> Reply {
    let Token { token } = member.query.read();
    verification::confirm(&member.pith.store, &member.actor, &token).await?;
    let page = member.take_awaited_page().await?;
    member.done_at(page.as_deref().unwrap_or(paths::HOME), "Your email address is confirmed.").await
}

pub async fn verify_again(member: Member) -> Reply {
    verification::send_again(&member.pith.identity, &member.actor).await?;
    member.done("A new link is on its way.").await
}

#[derive(Deserialize)]
struct ChangeEmail {
    email: String,
    current_password: String,
}

pub async fn change_email(member: Member) -> Reply {
    let form: ChangeEmail = member.form.read();
    let email = Email::parse(&form.email)?;
    match email_change::ask(&member.pith.identity, &member.actor, &form.current_password, &email).await? {
        true => {
            member
                .done(format!("A link is on its way to {}. Open it to finish the change.", email.as_str()))
                .await
        }
        false => member.done("Your email is changed.").await,
    }
}

pub async fn cancel_email_change(member: Member) -> Reply {
    email_change::cancel(&member.pith.store, &member.actor).await?;
    member.done("Your email stays as it is.").await
}

#[derive(Deserialize)]
struct ChangePassword {
    current_password: String,
    password: String,
}

pub async fn change_password(member: Member) -> Reply {
    let form: ChangePassword = member.form.read();
    let proof = profile::change_password(
        &member.pith.identity,
        &member.actor,
        &form.current_password,
        &form.password,
    )
    .await?;
    member.begin_session(proof).await?;
    member.done("Your password is changed, and your other sessions have ended.").await
}

#[derive(Deserialize)]
struct DeleteAccount {
    links: String,
    current_password: String,
}

pub async fn delete(member: Member) -> Reply {
    let form: DeleteAccount = member.form.read();
    let (links, outcome) = match form.links.as_str() {
        "delete" => (Links::Delete, "deleted"),
        "admin" | "" => (Links::ToAdmin, "kept"),
        team => (Links::ToTeam(parse_id(team)?), "kept"),
    };
    deletion::delete_own(&member.pith.link_store, &member.actor, &form.current_password, links).await?;
    member.end_session().await?;
    Guest::go(&member, &format!("{}?links={outcome}", paths::ACCOUNT_DELETED))
}
