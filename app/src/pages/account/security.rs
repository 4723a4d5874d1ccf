//! Two-step sign-in, and the connection to a provider.

use axum::response::IntoResponse;
use leptos::prelude::*;
use serde::Deserialize;
use service::features::qr;
use service::identity::accounts::profile::{self, Profile};
use service::identity::accounts::provider;
use service::identity::accounts::second_factor::{self, Enrolment};

use super::tabs::tabs;
use crate::pages::auth;
use crate::paths;
use crate::ui::{CurrentPassword, Field, Form, Panel, code_field, count, current_password};
use crate::web::{Member, Outcome, Reply};

pub async fn page(member: Member) -> Reply {
    let profile = profile::get(&member.pith.identity, &member.actor).await?;
    let offered = member.enrolment().await?;
    let resent = member.submitted.as_ref().map(|sent| sent.fields.read::<TurnOn>().secret);
    let earlier = resent.as_deref().filter(|secret| !secret.trim().is_empty()).or(offered.as_deref());
    let enrolment = profile
        .recovery_codes
        .is_none()
        .then(|| second_factor::begin(&member.pith.store, &member.actor, earlier))
        .transpose()?;
    // Their app may have scanned it, so a reload offers the same one.
    let qr_svg = enrolment.as_ref().map(|it| qr::plain_svg(&it.url)).transpose()?.unwrap_or_default();
    let offering = enrolment.as_ref().map(|it| it.secret.as_str());
    if offering != offered.as_deref() {
        member.set_enrolment(offering).await?;
    }
    let provider = provider::name(&member.pith.identity);
    let content = move || {
        let second_step =
            enrolment.map_or_else(|| enrolled(&profile), |enrolment| enrol(&profile, enrolment, qr_svg));
        view! { {tabs()} {second_step} {provider.map(|name| connection(&profile, name))} }
    };
    member.render("Security", content).await
}

fn enrol(
    &Profile { has_password, .. }: &Profile,
    Enrolment { secret, .. }: Enrolment,
    qr_svg: String,
) -> AnyView {
    view! {
        <Panel title="Two-step sign-in" about="With it, your password alone won’t open your account.">
            <div class="enrol">
                <div
                    class="qr"
                    role="img"
                    aria-label="A QR code for your authenticator app"
                    inner_html=qr_svg
                >
                </div>
                <Form action=paths::SECURITY_ON>
                    <input type="hidden" name="secret" value=secret.clone() />
                    <p>
                        "Scan this with an authenticator app, or type in the key "
                        <code id="key">{secret}</code>
                    </p>
                    <div class="pairs">
                        <Field
                            name="code"
                            label="The code that the app shows"
                            autocomplete="one-time-code"
                            required=true
                        />
                        {current_password(has_password)}
                        <button class="button primary">"Turn on"</button>
                    </div>
                </Form>
            </div>
        </Panel>
    }
    .into_any()
}

fn enrolled(&Profile { has_password, recovery_codes, needs_second_factor, .. }: &Profile) -> AnyView {
    view! {
        <Panel title="Two-step sign-in">
            <p>
                <span class="badge good">"On"</span> " You have "
                {count(recovery_codes.unwrap_or_default(), "recovery code")} " left."
            </p>
            <Form action=paths::SECURITY_CHANGE class="pairs">
                {code_field(false)}
                {current_password(has_password)}
                <div class="buttons">
                    <button class="button">"Make new recovery codes"</button>
                    <button class="button danger" name="off" value="on">
                        {if needs_second_factor { "Set up another app" } else { "Turn off" }}
                    </button>
                </div>
            </Form>
        </Panel>
    }
    .into_any()
}

fn connection(&Profile { has_password, is_connected, .. }: &Profile, name: String) -> AnyView {
    let (state, verb, action) = if is_connected {
        ("You can sign in through ", "Disconnect", paths::SECURITY_DISCONNECT)
    } else {
        ("Connect your account to sign in through ", "Connect", paths::SECURITY_CONNECT)
    };
    view! {
        <Panel title="Single sign-on">
            <p>{state} {name} "."</p>
            <Form action class="pairs">
                {current_password(has_password)}
                <button class="button">{verb}</button>
            </Form>
        </Panel>
    }
    .into_any()
}

#[derive(Deserialize)]
struct TurnOn {
    current_password: String,
    secret: String,
    code: String,
}

pub async fn enable(member: Member) -> Reply {
    let form: TurnOn = member.form.read();
    let (proof, codes) = second_factor::enable(
        &member.pith.identity,
        &member.actor,
        &form.current_password,
        &form.secret,
        &form.code,
    )
    .await?;
    member.begin_session(proof).await?;
    show(&codes)
}

#[derive(Deserialize)]
struct RenewOrTurnOff {
    current_password: String,
    code: String,
    off: bool,
}

pub async fn change(member: Member) -> Reply {
    let form: RenewOrTurnOff = member.form.read();
    if form.off {
        second_factor::disable(&member.pith.identity, &member.actor, &form.current_password, &form.code)
            .await?;
        return member.done("Two-step sign-in is off.").await;
    }
    show(
        &second_factor::renew_codes(&member.pith.identity, &member.actor, &form.current_password, &form.code)
            .await?,
    )
}

fn show(codes: &[String]) -> Reply {
    let about = "This is your list of recovery codes. Each stands in for your app once.".into();
    Ok(Outcome::Secret { about, secret: codes.join("\n") }.into_response())
}

/// A browser wouldn't follow a redirect off this site from a form, so a page leads on by itself.
pub async fn connect(member: Member) -> Reply {
    let form: CurrentPassword = member.form.read();
    let departure = provider::begin_connecting(
        &member.pith.identity,
        &member.actor,
        &form.current_password,
        paths::SECURITY,
    )
    .await?;
    let cookie = auth::provider::remember(&member, &departure.state);
    let refresh = [("refresh", format!("0; url={}", departure.url))];
    let page = member
        .render("Connecting", || {
            view! {
                <h1>"Connecting"</h1>
                <p><a href=departure.url>"Continue to the provider"</a></p>
            }
        })
        .await?;
    Ok((cookie, refresh, page).into_response())
}

pub async fn disconnect(member: Member) -> Reply {
    let form: CurrentPassword = member.form.read();
    provider::disconnect(&member.pith.identity, &member.actor, &form.current_password).await?;
    member.done("Your account is disconnected.").await
}
