//! Speaks TLS, HTTP/1.1 and HTTP/2 on one connection, within the limits of each.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::{HeaderValue, Request, header};
use axum::response::Response;
use futures_util::{TryStreamExt, stream};
use hyper::body::Incoming;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use service::Pith;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::io::InspectWriter;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::activity::Activity;
use super::client_ip::Peer;
use super::dispatch;
use super::state::ServerState;

const HANDSHAKE: Duration = Duration::from_secs(10);
const MAX_HEAD_BYTES: usize = 64 << 10;
const MOST_STREAMS: u32 = 100;
/// Streams that a client may open and cancel before they are read, or break, before it is cut off.
const MOST_RESETS: usize = 100;
/// What a connection's requests may send before they are read.
const WINDOW_BYTES: u32 = 1 << 20;
/// What is held of each answer that its client isn't taking.
const SEND_BYTES: usize = 32 << 10;
const HTTP2: &[u8] = b"h2";

pub(super) fn acceptor(pith: &Pith) -> TlsAcceptor {
    let mut config = pith.certificates.tls_config().expect("the default versions and ciphers go together");
    config.alpn_protocols = vec![HTTP2.into(), b"http/1.1".into()];
    Arc::new(config).into()
}

struct Connection {
    state: Arc<ServerState>,
    peer: Peer,
    activity: Arc<Activity>,
    stop: CancellationToken,
}

pub(super) async fn serve(stream: TcpStream, peer: Peer, state: Arc<ServerState>, stop: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let activity = Arc::new(Activity::default());
    let watchdog = activity.clone().watch(state.options.idle_timeout, stop.clone());
    let _watchdog = AbortOnDropHandle::new(tokio::spawn(watchdog));
    let connection = Connection { state, peer, activity, stop };
    match connection.state.tls.clone().filter(|_| peer.is_https) {
        // Boxed, so that a plain connection doesn't hold room for it.
        Some(acceptor) => Box::pin(connection.tls(acceptor, stream)).await,
        None => connection.http1(stream).await,
    }
}

impl Connection {
    async fn tls(self, acceptor: TlsAcceptor, stream: TcpStream) {
        let stream = tokio::select! {
            shaken = timeout(HANDSHAKE, acceptor.accept(stream)) => shaken.ok().and_then(Result::ok),
            () = self.activity.close.notified() => None,
        };
        let Some(stream) = stream else { return };
        match stream.get_ref().1.alpn_protocol() {
            Some(HTTP2) => Arc::new(self).http2(stream).await,
            _ => self.http1(stream).await,
        }
    }

    async fn http1(&self, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let Self { state, peer, activity, stop } = self;
        let service = service_fn(|request| async move {
            let _answering = activity.begin_answer();
            let mut response = dispatch::answer(state, request, *peer).await;
            if state.is_stopping.load(Relaxed) {
                response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, Infallible>(response)
        });
        let stream = InspectWriter::new(stream, |_: &[u8]| activity.note_sending());
        let mut builder = http1::Builder::new();
        // The watchdog does the timing. A client may close its half once it has asked, and still gets its
        // answer.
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

    async fn answer_stream(&self, request: Request<Incoming>) -> Response {
        let _answering = self.activity.begin_answer();
        let response = dispatch::answer(&self.state, request, self.peer).await;
        if response.body().is_end_stream() {
            return response;
        }
        // In pieces, so that a slow download is seen to go on.
        let (mut head, body) = response.into_parts();
        if let Some(bytes) = body.size_hint().exact() {
            head.headers.insert(header::CONTENT_LENGTH, bytes.into());
        }
        let pieces = body.into_data_stream().map_ok(|mut bytes| {
            let next = move || {
                (!bytes.is_empty()).then(|| Ok::<_, axum::Error>(bytes.split_to(bytes.len().min(SEND_BYTES))))
            };
            stream::iter(std::iter::from_fn(next))
        });
        let activity = self.activity.clone();
        Response::from_parts(
            head,
            Body::from_stream(pieces.try_flatten().inspect_ok(move |_| activity.note_sending())),
        )
    }

    /// Only answers count as activity, since a client can have any number of pings acknowledged.
    async fn http2(self: Arc<Self>, stream: TlsStream<TcpStream>) {
        let changes = Arc::new(Semaphore::new(MOST_STREAMS as usize));
        let service = service_fn(|request: Request<Incoming>| {
            let (this, changes) = (self.clone(), changes.clone());
            async move {
                if request.method().is_safe() {
                    return Ok(this.answer_stream(request).await);
                }
                // A double click cancels the first request, and what that has begun must be finished and
                // counted.
                let place = changes.acquire_owned().await;
                tokio::spawn(async move { (this.answer_stream(request).await, place).0 }).await
            }
        });
        let mut builder = http2::Builder::new(TokioExecutor::new());
        builder.max_concurrent_streams(MOST_STREAMS).max_header_list_size(MAX_HEAD_BYTES as u32);
        builder.max_pending_accept_reset_streams(MOST_RESETS).max_local_error_reset_streams(MOST_RESETS);
        builder.initial_connection_window_size(WINDOW_BYTES).max_send_buf_size(SEND_BYTES);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            biased;
            _ = connection.as_mut() => {}
            () = self.activity.close.notified() => {
                // This tells the client which of its requests it must send again.
                connection.as_mut().graceful_shutdown();
                let time = if self.stop.is_cancelled() { Duration::MAX } else { Duration::from_secs(1) };
                let _ = timeout(time, connection).await;
            }
        }
    }
}
