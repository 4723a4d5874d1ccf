use sea_orm::{DatabaseTransaction, DbErr};

use super::words::{self, Kind, Rule};
use crate::Time;

/// Addresses that a visitor would take for the site's own.
const RESERVED: [&str; 20] = [
    "abuse",
    "account",
    "admin",
    "administrator",
    "api",
    "app",
    "dashboard",
    "log-in",
    "login",
    "logout",
    "pith",
    "register",
    "rest",
    "security",
    "settings",
    "sign-in",
    "sign-up",
    "signin",
    "signup",
    "sitemap.xml",
];

/// Gives a new instance its lists. They are ordinary rows, which admins can remove.
pub(crate) async fn add_default_words(txn: &DatabaseTransaction, now: Time) -> Result<(), DbErr> {
    let mut profanity: Vec<_> = censor::Standard.list().map(String::as_str).collect();
    profanity.sort_unstable();
    for (kind, list) in [(Kind::Blocked, &profanity[..]), (Kind::Reserved, &RESERVED)] {
        let newest_last: Vec<_> = list.iter().rev().copied().collect();
        words::upsert(txn, &newest_last, Rule { kind, anywhere: false, workspace_id: None }, now).await?;
    }
    Ok(())
}
