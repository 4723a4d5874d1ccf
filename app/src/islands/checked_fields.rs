//! Fields that give the server's verdict before the form is sent, using the server's own parsers.

use std::time::Duration;

use domain::{Alias, Destination, Schemes};
use leptos::prelude::*;
use leptos::task::spawn_local;

const TYPING_PAUSE: Duration = Duration::from_millis(200);

/// What is said under a field.
type Verdict = Option<(Tone, String)>;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Tone {
    Good,
    Warning,
    Refusal,
}

fn refused(reason: impl ToString) -> (Tone, String) {
    (Tone::Refusal, reason.to_string())
}

#[island]
pub fn DestinationField(
    value: String,
    error: Option<String>,
    schemes: Schemes,
    is_first: bool,
) -> impl IntoView {
    let has_focus = is_first || error.is_some();
    let (verdict, set_verdict) = signal::<Verdict>(error.map(refused));
    // Half an address is always wrong, so it is judged only once it is left.
    let on_change = move |event| {
        let text = event_target_value(&event);
        let refusal = Destination::parse(&text, &schemes).err().filter(|_| !text.is_empty());
        set_verdict.set(refusal.map(refused));
    };
    view! {
        <input
            id="url"
            name="url"
            value=value
            placeholder="Paste a long link"
            inputmode="url"
            autocomplete="off"
            autocapitalize="none"
            spellcheck="false"
            required
            autofocus=has_focus
            aria-describedby="url-note"
            aria-invalid=move || is_refusal(verdict)
            on:input=move |_| set_verdict.set(None)
            on:change=on_change
        />
        <Note id="url-note" verdict />
    }
}

#[island]
pub fn AliasField(value: String, error: Option<String>, placeholder: String) -> impl IntoView {
    let (verdict, set_verdict) = signal::<Verdict>(error.map(refused));
    // An answer counts only if nothing has been typed since its question.
    let keystrokes = StoredValue::new(0u32);
    let on_input = move |event| {
        keystrokes.update_value(|count| *count += 1);
        let text = event_target_value(&event);
        let asked_at = keystrokes.get_value();
        let domain = super::browser::value_of("[name=domain]");
        let is_current = move || keystrokes.get_value() == asked_at;
        let judge = async move {
            let answer = match Alias::parse(&text) {
                _ if text.trim().is_empty() || !is_current() => None,
                Err(error) => Some(refused(error)),
                Ok(_) => alias_verdict(text, domain).await.ok(),
            };
            if is_current() {
                set_verdict.set(answer);
            }
        };
        let _ = set_timeout(move || spawn_local(judge), TYPING_PAUSE);
    };
    view! {
        <input
            id="alias"
            name="alias"
            value=value
            placeholder=placeholder
            autocomplete="off"
            autocapitalize="none"
            spellcheck="false"
            aria-describedby="alias-note"
            aria-invalid=move || is_refusal(verdict)
            on:input=on_input
        />
        <Note id="alias-note" verdict />
    }
}

fn is_refusal(verdict: ReadSignal<Verdict>) -> &'static str {
    if matches!(*verdict.read(), Some((Tone::Refusal, _))) { "true" } else { "false" }
}

#[component]
fn Note(id: &'static str, verdict: ReadSignal<Verdict>) -> impl IntoView {
    let class = move || match *verdict.read() {
        None => "note silent",
        Some((Tone::Good, _)) => "note good",
        Some((Tone::Warning, _)) => "note warn",
        Some((Tone::Refusal, _)) => "note bad",
    };
    let text = move || verdict.get().map(|(_, text)| text).unwrap_or_default();
    view! { <p id=id class=class aria-live="polite">{text}</p> }
}

/// Whether the signed-in person can have an alias, and what they should know first.
#[server(prefix = "/app/fn", endpoint = "alias-verdict")]
async fn alias_verdict(
    alias: String,
    #[server(default)] domain: String,
) -> Result<(Tone, String), ServerFnError> {
    let member = crate::web::caller().await?;
    let pith = &member.pith;
    let actor = &member.actor;
    let check = async {
        let on = service::domains::named(&pith.domains, actor, &domain)?;
        let alias = Alias::parse(&alias)?;
        service::links::check_alias(&pith.domains, actor, on, &alias).await?;
        Ok::<_, service::Error>(
            service::links::past_of(&pith.store, actor, on, &alias).await?.warning(&alias),
        )
    };
    match check.await {
        Err(error) if error.field().is_none() => Err(crate::web::fail(error)),
        Err(refusal) => Ok(refused(refusal)),
        Ok(Some(warning)) => Ok((Tone::Warning, warning)),
        Ok(None) => Ok((Tone::Good, "That alias is free.".into())),
    }
}
