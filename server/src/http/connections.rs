//! Accepts connections, and closes those that are idle or slow.

use std::convert::Infallible;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::Front;

const MOST_CONNECTIONS: u64 = 20_000;
/// The file descriptors that connections leave for the database, the journal and title fetches.
const SPARE_FILES: u64 = 128;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// How long requests under way may take to finish when the server stops.
const GRACE: Duration = Duration::from_secs(5);

pub(super) async fn accept(listener: TcpListener, front: Arc<Front>, stop: CancellationToken) {
    let files = rlimit::increase_nofile_limit(MOST_CONNECTIONS + SPARE_FILES).unwrap_or(1_024);
    let most = files.saturating_sub(SPARE_FILES).clamp(16, MOST_CONNECTIONS) as u32;
    let places = Arc::new(Semaphore::new(most as usize));
    let accepting = async {
        while let Ok(place) = places.clone().acquire_owned().await {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    let connection = converse(stream, peer.ip().to_canonical(), front.clone(), stop.clone());
                    tokio::spawn(async move { (connection.await, drop(place)) });
                }
                Err(error) => {
                    tracing::warn!(%error, "can't accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
    };
    stop.run_until_cancelled(accepting).await;
    drop(listener);
    let _ = timeout(GRACE, places.acquire_many(most)).await;
}

/// What a connection and its watchdog share. A timer and a stop signal of its own would cost the
/// connection a lock on every request.
#[derive(Default)]
struct Watch {
    /// Goes up when a request's headers have arrived and again when it is answered, so it is odd while
    /// we are the ones at work.
    steps: AtomicU64,
    close: Notify,
}

async fn converse(stream: TcpStream, peer: IpAddr, front: Arc<Front>, stop: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let watch = Arc::new(Watch::default());
    let _watchdog = AbortOnDropHandle::new(tokio::spawn(watchdog(
        watch.clone(),
        front.options.idle_timeout,
        stop.clone(),
    )));

    let (front, watch) = (&front, &*watch);
    let service = service_fn(|request| async move {
        watch.steps.fetch_add(1, Relaxed);
        let response = front.answer(request, peer).await;
        watch.steps.fetch_add(1, Relaxed);
        Ok::<_, Infallible>(response)
    });
    let mut builder = http1::Builder::new();
    builder.header_read_timeout(None).max_buf_size(MAX_HEAD_BYTES).half_close(true).writev(false);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        _ = connection.as_mut() => {}
        () = watch.close.notified() => if stop.is_cancelled() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}

async fn watchdog(watch: Arc<Watch>, idle_timeout: Duration, stop: CancellationToken) {
    const LOOKS: u32 = 4;
    let until_idle = async {
        let (mut seen, mut quiet_looks) = (0, 0);
        while quiet_looks < LOOKS {
            sleep(idle_timeout / LOOKS).await;
            let steps = watch.steps.load(Relaxed);
            quiet_looks = if steps == seen && steps.is_multiple_of(2) { quiet_looks + 1 } else { 0 };
            seen = steps;
        }
    };
    stop.run_until_cancelled(until_idle).await;
    watch.close.notify_one();
}
