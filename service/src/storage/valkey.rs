//! A cache that nodes share. Nothing depends on it: any failure is a miss.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use parking_lot::Mutex;
use redis::aio::MultiplexedConnection;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use super::availability::{Availability, answer_within};
use super::open_error::OpenError;

/// Longer than this, the database would have been quicker.
const LONGEST_WAIT: Duration = Duration::from_millis(200);
const TIME_TO_CONNECT: Duration = Duration::from_secs(2);

/// It prints without its password.
#[derive(Clone)]
pub struct ValkeyUrl(redis::Client);

impl FromStr for ValkeyUrl {
    type Err = OpenError;

    fn from_str(url: &str) -> Result<Self, OpenError> {
        redis::Client::open(url).map(Self).map_err(|_| OpenError::BadValkeyUrl)
    }
}

impl fmt::Display for ValkeyUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.get_connection_info().addr().fmt(f)
    }
}

pub(super) struct Valkey {
    pub url: ValkeyUrl,
    pub availability: Availability,
    /// After a failure there is none until the next look, so one visitor waits and the rest don't.
    connection: Mutex<Option<MultiplexedConnection>>,
}

impl Valkey {
    pub fn new(url: ValkeyUrl) -> Self {
        Self { url, availability: Availability::default(), connection: Mutex::default() }
    }

    async fn send<T: redis::FromRedisValue>(&self, command: &redis::Cmd) -> Result<T, String> {
        let mut connection = self.connection.lock().clone().ok_or("it isn’t connected")?;
        let answer = answer_within(LONGEST_WAIT, command.query_async(&mut connection)).await;
        answer.inspect_err(|_| *self.connection.lock() = None)
    }
}

impl Store {
    pub(super) async fn look_at_valkey(&self) {
        let Some(valkey) = &self.valkey else { return };
        let look = async {
            if valkey.connection.lock().is_none() {
                // The client's own limit is shorter than ours.
                let config = redis::AsyncConnectionConfig::new().set_connection_timeout(None);
                let connect = valkey.url.0.get_multiplexed_async_connection_with_config(&config);
                let connection = answer_within(TIME_TO_CONNECT, connect).await?;
                *valkey.connection.lock() = Some(connection);
            }
            valkey.send(&redis::cmd("PING")).await
        };
        valkey.availability.set(format!("Valkey at {}", valkey.url), look.await);
    }
}

impl Store {
    /// `name` is worked out only where there is a Valkey.
    pub(crate) async fn shared<T: DeserializeOwned>(&self, name: impl FnOnce() -> String) -> Option<T> {
        let valkey = self.valkey.as_ref()?;
        let json: Option<Vec<u8>> = valkey.send(&redis::Cmd::get(self.key(&name()))).await.ok()?;
        serde_json::from_slice(&json?).ok()
    }

    /// Returns at once. A frozen Valkey can take it much later, so a value that ages must carry its time.
    pub(crate) fn share(&self, name: impl FnOnce() -> String, value: &impl Serialize, lifetime: Duration) {
        if let Some(valkey) = self.valkey.clone() {
            let json = serde_json::json!(value).to_string();
            let command = redis::Cmd::set_ex(self.key(&name()), json, lifetime.as_secs());
            tokio::spawn(async move { valkey.send::<()>(&command).await.ok() });
        }
    }

    /// Several instances can share one Valkey.
    fn key(&self, name: &str) -> String {
        format!("pith:{:x}:{name}", self.instance_id.get().map_or(0, |id| id.0 as u64))
    }
}
