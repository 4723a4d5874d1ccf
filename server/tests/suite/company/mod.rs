//! A whole company's go/ links.

mod finding;
mod joining;
mod members;
mod visibility;

use crate::rig::{App, Client, Reply};

/// An admin in their shared workspace, whose id is 2, with a write key for it.
async fn company(app: &App) -> Client {
    let admin = app.admin().await;
    let made = admin.form("/app/account/workspaces", &[("name", "Acme")]).await.expect(303);
    admin.switch(made.header("location")).await
}

impl Client {
    /// Opens an address on any host as a browser does, which has a session only on the main one.
    async fn browse(&self, host: &str, path: &str) -> Reply {
        let person = self.with("accept", "text/html");
        let mut reply = match host {
            "" => person.get(path).await,
            _ => Client::new(&self.base).with("accept", "text/html").with("host", host).get(path).await,
        };
        loop {
            let next = reply.header("refresh").strip_prefix("0; url=").unwrap_or(reply.header("location"));
            let next = next.strip_prefix(&self.base).unwrap_or(next);
            if !next.starts_with('/') {
                return reply;
            }
            reply = person.get(next).await;
        }
    }
}
