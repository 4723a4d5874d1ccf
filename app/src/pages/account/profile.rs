use leptos::prelude::*;
use service::Hold;
use service::accounts::{Email, profile, verification};

use crate::pages::entry::NewPassword;
use crate::ui::{Action, Field, Form, Panel};
use crate::web::{Member, Reply};

pub async fn page(member: Member) -> Reply {
    let email = member.actor.email().to_owned();
    let profile = profile::get(&member.pith, &member.actor).await?;
    let current_password = move || super::current_password(profile.has_password);
    let (sends_mail, is_held) = (member.pith.sends_mail(), member.actor.hold() == Some(Hold::Verification));
    let about = match member.pith.policy().needs_verified_email && !member.actor.is_admin() {
        true => {
            "You sign in with it. After a change, your account and its API keys wait until you confirm the new one."
        }
        false => "You sign in with it.",
    };
    let content = move || {
        view! {
            {super::tabs()}
            <Panel title="Email" about>
                <Form action="/app/account/email" class="pairs">
                    <Field name="email" label="Email" kind="email" autocomplete="username" value=email required=true />
                    {current_password()}
                    <button class="button">"Change email"</button>
                </Form>
                {(!profile.is_email_verified && (sends_mail || is_held)).then(|| unverified(sends_mail))}
            </Panel>
            <Panel title="Password" about="Changing it signs you out everywhere else. Your API keys go on working.">
                <Form action="/app/account/password" class="pairs">
                    {current_password()}
                    <NewPassword label="New password" />
                    <button class="button">{if profile.has_password { "Change password" } else { "Set a password" }}</button>
                </Form>
            </Panel>
            <Panel title="Delete account" about="Every link in your personal workspace stops working, printed ones too. Those that you made for a team stay. This can’t be undone.">
                <Form action="/app/account/delete" class="pairs">
                    {current_password()}
                    <button class="button danger">"Delete my account and links"</button>
                </Form>
            </Panel>
        }
    };
    member.render("Profile", content).await
}

fn unverified(sends_mail: bool) -> AnyView {
    let advice = if sends_mail {
        "A link by mail confirms it."
    } else {
        "An admin can send you a link that confirms it."
    };
    view! {
        <div class="buttons">
            <p class="note warn">"This address isn’t confirmed yet. " {advice}</p>
            {sends_mail.then(|| view! { <Action to="/app/account/verify-again">"Mail me a link"</Action> })}
        </div>
    }
    .into_any()
}

pub async fn verify(member: Member) -> Reply {
    verification::confirm(&member.pith, &member.actor, member.query.text("token")).await?;
    member.done_at("/", "Your email address is confirmed.").await
}

pub async fn verify_again(member: Member) -> Reply {
    verification::send_again(&member.pith, &member.actor).await?;
    member.done("A new link is on its way.").await
}

pub async fn change_email(member: Member) -> Reply {
    let email = Email::parse(member.form.text("email"))?;
    profile::change_email(&member.pith, &member.actor, member.form.text("current_password"), &email).await?;
    member.done("Your email is changed.").await
}

pub async fn change_password(member: Member) -> Reply {
    let (current, new) = (member.form.text("current_password"), member.form.text("password"));
    member.begin_session(profile::change_password(&member.pith, &member.actor, current, new).await?).await?;
    member.done("Your password is changed, and your other sessions have ended.").await
}

pub async fn delete(member: Member) -> Reply {
    profile::delete_account(&member.pith, &member.actor, member.form.text("current_password")).await?;
    member.end_session().await?;
    member.go("/app/sign-in")
}
