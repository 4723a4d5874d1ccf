//! Who can follow a link: those who have its password, or the workspace's members.

use leptos::prelude::*;
use serde::Deserialize;
use service::Result;
use service::links::{Link, Password, Passwords};

use super::folds::{fold, save_button};
use crate::pages::links::address_fields::members_field;
use crate::ui::{Field, is_in_team, state_field};
use crate::web::{Edited, Member};

fn fingerprint(link: &Link) -> String {
    link.controls.password.as_ref().map(Password::mark).unwrap_or_default()
}

pub(super) fn password_fold(link: &Link) -> AnyView {
    let is_on = link.controls.password.is_some();
    let fields = view! {
        // It is meant to be passed on, so it isn't masked, and a browser won't fill in the account's.
        <Field
            name="password"
            label=if is_on { "New password" } else { "Password" }
            hint="It can’t be shown again."
        />
        {state_field("protection", &fingerprint(link))}
        <div class="buttons">
            <button class="button primary">"Save"</button>
            {is_on.then(|| view! {
                <button class="button danger" name="remove" value="on">"Remove the password"</button>
            })}
        </div>
    };
    fold("Password", is_on.then(|| "On".into()), &["password"], fields)
}

#[derive(Deserialize)]
pub struct PasswordFields {
    password: String,
    remove: bool,
    protection: Edited,
}

impl PasswordFields {
    pub async fn edit(&self, member: &Member, link: &Link) -> Result<Option<Option<Password>>> {
        if !self.remove && self.password.trim().is_empty() {
            return Ok(None);
        }
        self.protection.require_current(&fingerprint(link), "The password")?;
        if self.remove {
            return Ok(Some(None));
        }
        Passwords::new(&member.pith.link_store, &member.actor)?.parse(&self.password).await.map(Some)
    }
}

/// A link that has come from a team can be for members in a personal workspace too.
pub(super) fn members_fold(link: &Link) -> Option<AnyView> {
    let is_on = link.controls.is_for_members();
    (is_on || is_in_team()).then(|| {
        let fields = view! { {members_field(is_on)} {save_button()} };
        fold("Members only", is_on.then(|| "On".into()), &["for_members"], fields)
    })
}
