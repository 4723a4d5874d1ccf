//! Closes a connection that is idle or slow, or whose server is stopping.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

/// How long a connection has to send one more request when the server stops. Closing at once would fail one
/// that is already on its way.
const LAST_REQUEST: Duration = Duration::from_millis(500);
/// The same for its first, which may be coming from far away.
const FIRST_REQUEST: Duration = Duration::from_secs(2);

/// What a connection and its watchdog share. A timer and a stop signal of its own would cost the
/// connection a lock on every request.
#[derive(Default)]
pub(super) struct Activity {
    /// The requests whose headers have arrived, and whose answers haven't begun.
    answering: AtomicU32,
    /// Since the watchdog last looked. A long download is not idle while the peer goes on taking it.
    has_sent: AtomicBool,
    has_asked: AtomicBool,
    pub close: Notify,
}

/// It is dropped too if an HTTP/2 client cancels the request.
pub(super) struct Answering<'a>(&'a Activity);

impl Drop for Answering<'_> {
    fn drop(&mut self) {
        self.0.note_sending();
        self.0.answering.fetch_sub(1, Relaxed);
    }
}

impl Activity {
    pub fn begin_answer(&self) -> Answering<'_> {
        self.answering.fetch_add(1, Relaxed);
        self.has_asked.store(true, Relaxed);
        Answering(self)
    }

    pub fn note_sending(&self) {
        self.has_sent.store(true, Relaxed);
    }

    pub async fn watch(self: Arc<Self>, idle_timeout: Duration, stop: CancellationToken) {
        const CHECKS: u32 = 4;
        let until_idle = async {
            let mut quiet_checks = 0;
            while quiet_checks < CHECKS {
                sleep(idle_timeout / CHECKS).await;
                let is_active = self.has_sent.swap(false, Relaxed) || self.answering.load(Relaxed) > 0;
                quiet_checks = if is_active { 0 } else { quiet_checks + 1 };
            }
        };
        if stop.run_until_cancelled(until_idle).await.is_none() {
            sleep(if self.has_asked.load(Relaxed) { LAST_REQUEST } else { FIRST_REQUEST }).await;
        }
        self.close.notify_one();
    }
}
