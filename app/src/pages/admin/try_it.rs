//! The box that tells which rule would refuse an alias or a destination.

use leptos::prelude::*;
use serde::Deserialize;
use service::Result;
use service::features::moderation::{self, Verdict};

use crate::ui::{Field, Rendering};
use crate::web::{Member, Parsed};

#[derive(Deserialize)]
struct TryText {
    #[serde(rename = "try")]
    typed: Parsed<String>,
}

pub fn verdict(member: &Member) -> Result<Option<Verdict>> {
    let query: TryText = member.query.read();
    query
        .typed
        .filled()
        .map(|text| moderation::try_out(&member.pith.domains, &member.actor, text))
        .transpose()
}

pub fn panel(verdict: Option<Verdict>) -> AnyView {
    let path = Rendering::read(|page| page.path().to_owned());
    let query: TryText = Rendering::read(|page| page.query.read());
    let text = query.typed.text().to_owned();
    let line = |(what, outcome): (&str, Option<Result<()>>)| {
        let (class, text) = match outcome? {
            Ok(()) => ("note good", format!("As {what}: no rule refuses it.")),
            Err(refusal) => ("note bad", format!("As {what}: {refusal}")),
        };
        Some(view! { <p class=class role="status">{text}</p> })
    };
    let lines = verdict
        .map(|it| [("an alias", it.as_alias), ("a destination", it.as_destination)].map(line).collect_view());
    view! {
        <div class="card">
            <form action=path class="beside">
                <Field name="try" label="Try an alias or a destination" value=text />
                <button class="button">"Try it"</button>
            </form>
            {lines}
        </div>
    }
    .into_any()
}
