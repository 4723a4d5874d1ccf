use leptos::prelude::*;
use service::accounts::{Email, profile};

use crate::pages::entry::NewPassword;
use crate::ui::{Field, Form, Panel};
use crate::web::{Member, Reply};

pub async fn page(member: Member) -> Reply {
    let email = member.actor.email().to_owned();
    let current_password = || {
        view! { <Field name="current_password" label="Current password" kind="password" autocomplete="current-password" required=true /> }
    };
    let content = move || {
        view! {
            {super::tabs()}
            <Panel title="Email" about="You sign in with it.">
                <Form action="/app/account/email" class="pairs">
                    <Field name="email" label="Email" kind="email" autocomplete="username" value=email required=true />
                    {current_password()}
                    <button class="button">"Change email"</button>
                </Form>
            </Panel>
            <Panel title="Password" about="Changing it signs you out everywhere else. Your API keys go on working.">
                <Form action="/app/account/password" class="pairs">
                    {current_password()}
                    <NewPassword label="New password" />
                    <button class="button">"Change password"</button>
                </Form>
            </Panel>
            <Panel title="Delete account" about="Every link of yours stops working, printed ones too. This can’t be undone.">
                <Form action="/app/account/delete" class="pairs">
                    {current_password()}
                    <button class="button danger">"Delete my account and links"</button>
                </Form>
            </Panel>
        }
    };
    member.render("Profile", content).await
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
