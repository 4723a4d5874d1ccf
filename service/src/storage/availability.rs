//! Whether a server that Pith can do without is answering.

use std::sync::Arc;
use std::time::Duration;

use sea_orm::DbErr;
use tokio::sync::watch;

/// The outcome of a look at a server, as its availability keeps it.
pub(super) async fn answer_within<T, E: ToString>(
    limit: Duration,
    question: impl Future<Output = Result<T, E>>,
) -> Result<T, String> {
    let answer = tokio::time::timeout(limit, question).await.map_err(|_| "it isn’t answering")?;
    answer.map_err(|error| error.to_string())
}

/// What was last found of a server that Pith can do without: nothing wrong, or what.
#[derive(Clone)]
pub(crate) struct Availability(pub(crate) Arc<watch::Sender<Result<(), String>>>);

impl Default for Availability {
    fn default() -> Self {
        Self(Arc::new(watch::Sender::new(Err("it hasn’t answered yet".into()))))
    }
}

impl Availability {
    /// For a server that is used until it fails.
    pub fn up() -> Self {
        Self(Arc::new(watch::Sender::new(Ok(()))))
    }

    pub fn get(&self) -> Result<(), String> {
        self.0.borrow().clone()
    }

    /// Logs a change, and cuts short the queries that wait on a server that has gone.
    pub fn set(&self, name: String, state: Result<(), String>) {
        if self.0.send_replace(state.clone()) != state {
            match state {
                Ok(()) => tracing::info!("{name} is in use"),
                Err(reason) => tracing::warn!("{name} isn't in use: {reason}"),
            }
        }
    }

    pub(crate) async fn until_lost(&self) -> DbErr {
        let reason =
            self.0.subscribe().wait_for(Result::is_err).await.ok().and_then(|state| state.clone().err());
        DbErr::Custom(reason.unwrap_or_default())
    }
}

pub(crate) async fn every_second<F: Future<Output = ()>>(look: impl Fn() -> F) {
    loop {
        look().await;
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
