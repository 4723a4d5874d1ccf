//! The sockets that a server listens on: those that systemd passes, or its own.

use std::net::{TcpListener, ToSocketAddrs};

use anyhow::{Context, Result};
use listenfd::ListenFd;

use crate::settings::USUAL_ADDRESS;

/// Those in `LISTEN_FDS`. They stay open between two servers, so visitors wait and aren't refused.
pub fn passed() -> Result<Vec<TcpListener>> {
    let mut passed = ListenFd::from_env();
    let sockets = (0..passed.len()).filter_map(|place| passed.take_tcp_listener(place).transpose());
    sockets.collect::<Result<_, _>>().context("LISTEN_FDS must be TCP sockets that listen")
}

/// Adds the address that is set, unless it was passed.
pub fn with_own(mut sockets: Vec<TcpListener>, listen: &str) -> Result<Vec<TcpListener>> {
    let is_passed = |address| sockets.iter().any(|socket| socket.local_addr().is_ok_and(|it| it == address));
    let is_set = listen != USUAL_ADDRESS || std::env::var_os("PITH_LISTEN").is_some();
    if sockets.is_empty() {
        sockets.push(bind(listen).with_context(|| format!("can't listen on {listen}"))?);
    } else if is_set && !listen.to_socket_addrs().is_ok_and(|mut all| all.any(is_passed)) {
        tracing::warn!(
            "PITH_LISTEN isn't among the sockets that were passed; for a restart to fail no visit there, run \
             `systemctl daemon-reload && systemctl restart pith.socket pith`"
        );
        sockets.extend(bind(listen).inspect_err(|error| tracing::error!(%error, "can't listen on {listen}")));
    }
    sockets.iter().try_for_each(|socket| socket.set_nonblocking(true))?;
    Ok(sockets)
}

/// The standard library lets only 128 connections wait.
fn bind(address: &str) -> std::io::Result<TcpListener> {
    let socket = TcpListener::bind(address)?;
    rustix::net::listen(&socket, 4_096)?;
    Ok(socket)
}
