//! One try at one delivery.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::StatusCode;
use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter};
use sha2::Sha256;

use super::entity::delivery::{ActiveModel, Column, Entity};
use super::{Delivery, Webhook, Webhooks};
use crate::outgoing::FetchError;

/// After each failure in turn. They add up to about three days.
const WAIT_SECONDS: [u64; 9] = [5, 300, 1_800, 7_200, 18_000, 36_000, 50_400, 72_000, 86_400];

const TIME_LIMIT: Duration = Duration::from_secs(15);

/// Records the outcome, and gives the receiver's status if there was one.
pub(super) async fn attempt(
    webhooks: &Webhooks,
    hook: &Webhook,
    delivery: &Delivery,
) -> Result<Option<StatusCode>, DbErr> {
    let status = post(webhooks, hook, delivery).await;
    let (is_delivered, answer) = match &status {
        Ok(status) => (status.is_success(), status.to_string()),
        Err(error) => (false, format!("{:.200}", error.to_string().replace(char::is_control, " "))),
    };
    let wait = WAIT_SECONDS.get(delivery.attempts as usize).filter(|_| !is_delivered);
    let row = ActiveModel {
        attempts: Set(delivery.attempts + 1),
        is_delivered: Set(is_delivered),
        answer: Set(Some(answer)),
        next_at: Set(wait.map(|seconds| webhooks.store.now().plus(Duration::from_secs(*seconds)))),
        ..Default::default()
    };
    Entity::update_many().set(row).filter(Column::Id.eq(delivery.id)).exec(webhooks.store.write()).await?;
    Ok(status.ok())
}

async fn post(webhooks: &Webhooks, hook: &Webhook, delivery: &Delivery) -> Result<StatusCode, FetchError> {
    let url = url::Url::parse(&hook.url).map_err(|error| FetchError::Refused(error.to_string()))?;
    let timestamp = webhooks.store.now().0 / 1_000;
    let signature = sign(&hook.secret, &format!("{}.{timestamp}.{}", delivery.message_id, delivery.body))?;
    let request = webhooks
        .outgoing
        .post(&url)?
        .timeout(TIME_LIMIT)
        .header("content-type", "application/json")
        .header("webhook-id", &delivery.message_id)
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", signature);
    Ok(request.body(delivery.body.clone()).send().await?.status())
}

/// Version 1 of the Standard Webhooks signature.
fn sign(secret: &str, content: &str) -> Result<String, FetchError> {
    let key = BASE64_STANDARD.decode(secret.trim_start_matches("whsec_"));
    let key =
        key.map_err(|_| FetchError::Refused("its secret is damaged; remove it and add it again".into()))?;
    let mac =
        Hmac::<Sha256>::new_from_slice(&key).expect("HMAC takes a key of any length").chain_update(content);
    Ok(format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes())))
}
