//! Who may join, how they must sign in, and how much they may make.

use leptos::prelude::*;
use serde::Deserialize;
use service::access::Personal;
use service::identity::accounts::invitations::{self, To};
use service::identity::policy::{self, Change, Policy, Required, SignUp};

use super::quota::{SetQuota, quota_fields};
use super::tabs::tabs;
use crate::paths;
use crate::ui::{Check, Field, Form, Panel, Radios};
use crate::web::{Edited, Member, Reply};

const MODES: &[[&str; 3]] = &[
    ["closed", "Closed", "Only people whom the operator adds, or an admin invites to a workspace."],
    ["invitation", "By invitation", "People need a link from an admin."],
    ["open", "Open", "Anyone who can reach this site can make an account."],
];
const PERSONAL: &[[&str; 3]] = &[
    ["on", "On", "People can make links of their own."],
    ["no_aliases", "Without aliases", "The main domain’s aliases are kept for teams."],
    ["off", "Off", "Links are made only in shared workspaces."],
];
const WHO: &[[&str; 3]] = &[
    ["nobody", "Nobody", "Anyone can still choose it."],
    ["admins", "Admins", ""],
    ["everyone", "Everyone", ""],
];

pub async fn page(member: Member) -> Reply {
    let waiting = invitations::list(&member.pith.identity, &member.actor, To::Site).await?;
    let policy = Policy::clone(&member.pith.identity.policy());
    let verified = match member.pith.identity.sends_mail() {
        true => "They must confirm their email address",
        false => "They must confirm their email address, by a link that an admin copies from their page",
    };
    let mode = radio_value(policy.sign_up);
    let who = radio_value(policy.second_factor);
    let personal = radio_value(policy.personal);
    let content = move || {
        view! {
            {tabs()}
            <Panel title="Who can make an account">
                <Form action=paths::ADMIN_SIGN_UP edits=true>
                    <Radios name="mode" options=MODES chosen=mode />
                    <h3>"For those whom no admin has invited"</h3>
                    <Check
                        name="needs_approval"
                        label="An admin must approve them"
                        checked=policy.needs_approval
                    />
                    <Check name="needs_verified_email" label=verified checked=policy.needs_verified_email />
                    <Field
                        name="allowed_domains"
                        label="The only email domains to allow"
                        kind="lines"
                        value=policy.allowed_email_domains.join("\n")
                        hint="Optional, and for single sign-on too. People must then confirm their address."
                    />
                    <Field
                        name="refused_domains"
                        label="Email domains to refuse"
                        kind="lines"
                        value=policy.refused_email_domains.join("\n")
                        hint="One a line. Each covers its subdomains."
                    />
                    <div class="buttons"><button class="button primary">"Save"</button></div>
                </Form>
            </Panel>
            {(policy.sign_up != SignUp::Closed).then(|| crate::pages::invitations::panel(To::Site, waiting))}
            <Panel
                title="Personal workspaces"
                about="Their links go on working. With a limit, only admins can make shared workspaces."
            >
                <Form action=paths::ADMIN_PERSONAL edits=true>
                    <Radios name="personal" options=PERSONAL chosen=personal />
                    <div class="buttons"><button class="button">"Set the limit"</button></div>
                </Form>
            </Panel>
            <Panel
                title="Who must use two-step sign-in"
                about="Those who don’t yet are asked to set it up. Their API keys go on working."
            >
                <Form action=paths::ADMIN_SECOND_FACTOR edits=true>
                    <Radios name="who" options=WHO chosen=who />
                    <div class="buttons"><button class="button">"Apply"</button></div>
                </Form>
            </Panel>
            <Panel
                title="Quota"
                about="For each user but the admins, in all their workspaces together. A user’s own page can \
                       set another."
            >
                <Form action=paths::ADMIN_QUOTA class="pairs" edits=true>
                    {quota_fields(policy.quota, "No limit")}
                </Form>
            </Panel>
        }
    };
    member.render("Access", content).await
}

/// The value of the radio button for a variant.
fn radio_value(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

#[derive(Deserialize)]
struct SetSignUp {
    mode: Edited<SignUp>,
    needs_approval: Edited<bool>,
    needs_verified_email: Edited<bool>,
    refused_domains: Edited,
    allowed_domains: Edited,
}

pub async fn set_mode(member: Member) -> Reply {
    let form: SetSignUp = member.form.read();
    let policy = policy::get(&member.pith.identity, &member.actor)?;
    let mode = form.mode.change(&radio_value(policy.sign_up))?;
    let refused = form.refused_domains.change(&policy.refused_email_domains.join("\n"))?;
    let allowed = form.allowed_domains.change(&policy.allowed_email_domains.join("\n"))?;
    let change = Change::SignUp {
        mode,
        needs_approval: form.needs_approval.toggled(),
        needs_verified_email: form.needs_verified_email.toggled(),
        refused_domains: refused.as_deref(),
        allowed_domains: allowed.as_deref(),
    };
    save(&member, change).await
}

#[derive(Deserialize)]
struct RequireSecondFactor {
    who: Edited<Required>,
}

pub async fn require_second_factor(member: Member) -> Reply {
    let form: RequireSecondFactor = member.form.read();
    let who = radio_value(policy::get(&member.pith.identity, &member.actor)?.second_factor);
    save(&member, Change::SecondFactor(form.who.change(&who)?)).await
}

#[derive(Deserialize)]
struct LimitPersonal {
    personal: Edited<Personal>,
}

pub async fn limit_personal(member: Member) -> Reply {
    let form: LimitPersonal = member.form.read();
    let now = radio_value(policy::get(&member.pith.identity, &member.actor)?.personal);
    save(&member, Change::Personal(form.personal.change(&now)?)).await
}

pub async fn set_quota(member: Member) -> Reply {
    let form: SetQuota = member.form.read();
    let now = policy::get(&member.pith.identity, &member.actor)?.quota;
    save(&member, Change::Quota(form.edit(now)?)).await
}

async fn save(member: &Member, change: Change<'_>) -> Reply {
    policy::change(&member.pith.identity, &member.actor, change).await?;
    member.done("Saved.").await
}
