//! The form on which anyone can report a link.

use leptos::prelude::*;
use serde::Deserialize;
use service::features::moderation::reports::{self, Reason};

use crate::paths;
use crate::ui::{Field, Form, Menu, options};
use crate::web::{Guest, Parsed, Reply, Routes, with_query};

pub fn routes(routes: Routes) -> Routes {
    routes.page(paths::REPORT, page).form(paths::REPORT, send)
}

#[derive(Deserialize)]
struct ReportQuery {
    sent: bool,
    link: String,
}

async fn page(guest: Guest) -> Reply {
    let query: ReportQuery = guest.query.read();
    if query.sent {
        let thanks = || {
            view! {
                <p role="status">"The people who run this site will look at the link."</p>
                <p><a href=paths::REPORT>"Report another"</a></p>
            }
        };
        return guest.render("Thank you", thanks).await;
    }
    let link = query.link;
    let reasons = options([
        ("phishing", "Phishing or a scam"),
        ("malware", "Malware"),
        ("spam", "Spam"),
        ("other", "Something else"),
    ]);
    let content = || {
        view! {
            <Form action=paths::REPORT>
                <Field name="link" label="Short link" value=link required=true />
                <Menu name="reason" label="What is wrong" options=reasons />
                <Field
                    name="details"
                    label="Details"
                    kind="lines"
                    hint="Optional. Only admins see them. Add your email if you want an answer."
                />
                <button class="button primary">"Send the report"</button>
            </Form>
        }
    };
    guest.render("Report a link", content).await
}

#[derive(Deserialize)]
struct SendReport {
    link: String,
    reason: Parsed<Reason>,
    details: String,
}

async fn send(guest: Guest) -> Reply {
    let form: SendReport = guest.form.read();
    reports::send(&guest.pith.domains, &form.link, form.reason.get()?, &form.details, guest.ip).await?;
    guest.go(&with_query(paths::REPORT, &[("sent", "1")]))
}
