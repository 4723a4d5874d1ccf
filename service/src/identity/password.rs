use std::sync::Arc;
use std::time::Duration;

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::error::AccountError;
use crate::tasks::off_thread;
use crate::{Error, Result};

const CHARS: std::ops::RangeInclusive<usize> = 8..=256;
const MOST_WAITING: usize = 64;

/// Runs Argon2id on at most half the cores, so that a flood of sign-ins leaves room for redirects.
pub(crate) struct Hasher {
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Default for Hasher {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            running: Arc::new(Semaphore::new((cores / 2).clamp(1, 8))),
            waiting: Semaphore::new(MOST_WAITING),
        }
    }
}

impl Hasher {
    /// Hashes a password that someone has chosen, if it is strong enough.
    pub(super) async fn hash_new(&self, password: &str, email: &str) -> Result<String> {
        if !CHARS.contains(&password.chars().count()) {
            return Err(AccountError::PasswordLength.into());
        }
        let _place = self.join_line()?;
        let password = password.to_owned();
        let email = email.to_owned();
        self.run(move || check_strength(&password, &email).map(|()| hash(&password))).await?
    }

    /// Hashes a link's password, which can be as weak as its owner likes.
    pub async fn hash_any(&self, password: &str) -> Result<String> {
        let _place = self.join_line()?;
        let password = password.to_owned();
        self.run(move || hash(&password)).await
    }

    /// Refuses at once if the line is full, so that a flood is shed before it costs any writes.
    pub fn join_line(&self) -> Result<SemaphorePermit<'_>> {
        self.waiting.try_acquire().map_err(|_| Error::RateLimited(Duration::from_secs(1)))
    }

    /// Takes as long when there is no account, and so no hash, as when the password is wrong.
    pub async fn verify(&self, password: &str, stored: Option<String>) -> Result<bool> {
        let password = password.to_owned();
        self.run(move || match stored {
            Some(stored) => Argon2::default().verify_password(password.as_bytes(), stored.as_str()).is_ok(),
            None => {
                std::hint::black_box(hash(&password));
                false
            }
        })
        .await
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        // The turn goes with the work, which runs on even if the client hangs up.
        let turn = self.running.clone().acquire_owned().await.map_err(|_| Error::outage())?;
        Ok(off_thread(move || (work(), drop(turn)).0).await)
    }
}

fn hash(password: &str) -> String {
    let hash = Argon2::default().hash_password(password.as_bytes());
    hash.expect("the default parameters take any password that fits in a request").to_string()
}

fn check_strength(password: &str, email: &str) -> Result<()> {
    let known: Vec<_> = email.split(['@', '.']).chain([email, "pith"]).collect();
    let strength = zxcvbn::zxcvbn(password, &known);
    if strength.score() >= zxcvbn::Score::Three {
        return Ok(());
    }
    let warning = strength.feedback().and_then(|feedback| feedback.warning());
    Err(AccountError::WeakPassword(warning.map(|warning| format!("{warning} ")).unwrap_or_default()).into())
}
