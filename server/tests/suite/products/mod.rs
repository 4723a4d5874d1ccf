//! What a backend builds on.

mod apps;
mod assistants;
mod conversions;
mod external_ids;
mod retries;

use serde_json::{Value, json};

use crate::rig::{Client, Reply};

impl Client {
    pub async fn tracked(&self, alias: &str) -> String {
        let link = json!({
            "url": "https://shop.example/", "alias": alias, "external_id": alias, "tags": ["ads"],
            "track_conversions": true,
        });
        self.create(link).await.expect(201).path()
    }

    /// Follows a tracked link.
    pub async fn click_id(&self, path: &str) -> String {
        id_in(&self.follow(path).await)
    }

    pub async fn convert(&self, click_id: &str, amount: i64, currency: &str, order: Option<&str>) -> Reply {
        let sale = json!({
            "click_id": click_id, "name": "sale", "amount": amount, "currency": currency,
            "external_id": order,
        });
        self.api("POST", "/conversions", sale).await
    }

    async fn post(&self, path: &str, body: &Value) -> Reply {
        self.api("POST", path, body.clone()).await
    }
}

fn id_in(location: &str) -> String {
    location.split_once("pith_id=").unwrap().1[..40].into()
}
