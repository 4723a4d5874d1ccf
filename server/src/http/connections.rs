//! Accepts connections, and closes those that are idle or slow.

use axum::http::{HeaderValue, header};
use futures_util::future::select_all;
use std::convert::Infallible;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use service::Pith;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::{Notify, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_util::io::InspectWriter;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::state::{Options, ServerState};
use super::{dispatch, own_routes};
use crate::metrics::Traffic;

const MOST_CONNECTIONS: u64 = 20_000;
/// The file descriptors that connections leave for the database, the journal and title fetches.
const SPARE_FILES: u64 = 128;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// How long requests under way may take to finish when the server stops.
const GRACE: Duration = Duration::from_secs(5);
/// How long a connection then has to send one more request, which is answered with `Connection: close`.
/// Closing at once would fail one that is already on its way.
const LAST_REQUEST: Duration = Duration::from_millis(500);
/// The same for its first, which may be coming from far away.
const FIRST_REQUEST: Duration = Duration::from_secs(2);

/// Serves until `stop`, and then until every connection has been told and has had its answers.
///
/// Visitors are answered on the runtime that polls the future, and Pith's own routes on the caller's.
pub fn serve(
    listeners: Vec<TcpListener>,
    pith: Pith,
    options: Options,
    stop: CancellationToken,
) -> impl Future<Output = ()> {
    let traffic = Arc::new(Traffic::default());
    let router = own_routes::router(&pith, traffic.clone());
    let main_runtime = Handle::current();
    let state = ServerState { pith, options, router, main_runtime, traffic, is_stopping: false.into() };
    accept(listeners, Arc::new(state), stop)
}

async fn accept(listeners: Vec<TcpListener>, state: Arc<ServerState>, stop: CancellationToken) {
    let files = rlimit::increase_nofile_limit(MOST_CONNECTIONS + SPARE_FILES).unwrap_or(1_024);
    let most = files.saturating_sub(SPARE_FILES).clamp(16, MOST_CONNECTIONS) as u32;
    let permits = Arc::new(Semaphore::new(most as usize));
    let accepting = async |connections: &TaskTracker| {
        while let Ok(permit) = permits.clone().acquire_owned().await {
            match select_all(listeners.iter().map(|listener| Box::pin(listener.accept()))).await.0 {
                Ok((stream, peer)) => {
                    let connection =
                        serve_connection(stream, peer.ip().to_canonical(), state.clone(), stop.clone());
                    connections.spawn(async move {
                        connection.await;
                        drop(permit);
                    });
                }
                Err(error) => {
                    tracing::warn!(%error, "can't accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
    };
    let early = TaskTracker::new();
    stop.run_until_cancelled(accepting(&early)).await;
    state.is_stopping.store(true, Relaxed);
    early.close();
    // New visitors go on being answered, so that they wait only for as long as no server can.
    let late = TaskTracker::new();
    tokio::select! {
        _ = timeout(GRACE, early.wait()) => {}
        () = accepting(&late) => {}
    }
    drop(listeners);
    late.close();
    let _ = timeout(GRACE, late.wait()).await;
}

/// What a connection and its watchdog share. A timer and a stop signal of its own would cost the
/// connection a lock on every request.
#[derive(Default)]
struct Activity {
    /// From when a request's headers have arrived until its answer begins.
    is_answering: AtomicBool,
    /// Since the watchdog last looked. A long download is not idle while the peer goes on taking it.
    has_sent: AtomicBool,
    has_asked: AtomicBool,
    close: Notify,
}

async fn serve_connection(stream: TcpStream, peer: IpAddr, state: Arc<ServerState>, stop: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let activity = Arc::new(Activity::default());
    let _watchdog = AbortOnDropHandle::new(tokio::spawn(watchdog(
        activity.clone(),
        state.options.idle_timeout,
        stop.clone(),
    )));

    let state = &state;
    let activity = &*activity;
    let service = service_fn(|request| async move {
        activity.is_answering.store(true, Relaxed);
        activity.has_asked.store(true, Relaxed);
        let mut response = dispatch::answer(state, request, peer).await;
        if state.is_stopping.load(Relaxed) {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        activity.is_answering.store(false, Relaxed);
        Ok::<_, Infallible>(response)
    });
    let stream = InspectWriter::new(stream, |_: &[u8]| activity.has_sent.store(true, Relaxed));
    let mut builder = http1::Builder::new();
    // The watchdog does the timing. A client may close its half once it has asked, and still gets its answer.
    builder.max_header_size(MAX_HEAD_BYTES).max_buf_size(MAX_HEAD_BYTES);
    builder.header_read_timeout(None).half_close(true).writev(false);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        _ = connection.as_mut() => {}
        () = activity.close.notified() => if stop.is_cancelled() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}

async fn watchdog(activity: Arc<Activity>, idle_timeout: Duration, stop: CancellationToken) {
    const CHECKS: u32 = 4;
    let until_idle = async {
        let mut quiet_checks = 0;
        while quiet_checks < CHECKS {
            sleep(idle_timeout / CHECKS).await;
            let is_active = activity.has_sent.swap(false, Relaxed) || activity.is_answering.load(Relaxed);
            quiet_checks = if is_active { 0 } else { quiet_checks + 1 };
        }
    };
    if stop.run_until_cancelled(until_idle).await.is_none() {
        sleep(if activity.has_asked.load(Relaxed) { LAST_REQUEST } else { FIRST_REQUEST }).await;
    }
    activity.close.notify_one();
}
