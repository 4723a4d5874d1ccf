//! The sockets that a server listens on: those that systemd passes, or its own.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use listenfd::ListenFd;
use service::Pith;
use service::features::certificates::PortFault;

use crate::http::Listener;

/// An address that the settings ask for.
#[derive(Clone)]
pub struct Wanted {
    pub address: String,
    pub is_https: bool,
    /// It is only the default, which gives way to any socket that is passed.
    pub is_usual: bool,
}

pub struct Sockets {
    /// Those for plain HTTP come first.
    pub listeners: Vec<Listener>,
    missing: Vec<(Wanted, Listener, io::Error)>,
}

/// Those in `LISTEN_FDS`. They stay open between two servers, so visitors wait and aren't refused.
pub fn passed() -> Result<Vec<TcpListener>> {
    let mut passed = ListenFd::from_env();
    let sockets = (0..passed.len()).filter_map(|place| passed.take_tcp_listener(place).transpose());
    sockets.collect::<Result<_, _>>().context("LISTEN_FDS must be TCP sockets that listen")
}

impl Wanted {
    fn is(&self, socket: &TcpListener) -> bool {
        let Ok(has) = socket.local_addr() else { return false };
        let is_same = |it: SocketAddr| {
            it == has || (it.port() == has.port() && (it.ip().is_unspecified() || has.ip().is_unspecified()))
        };
        self.address.to_socket_addrs().is_ok_and(|mut all| all.any(is_same))
    }

    /// The standard library lets only 128 connections wait.
    pub fn bind(&self) -> io::Result<TcpListener> {
        let socket = TcpListener::bind(&self.address)?;
        rustix::net::listen(&socket, 4_096)?;
        Ok(socket)
    }

    /// What is wrong, and what to do.
    pub fn fault(&self, error: &io::Error) -> String {
        let Self { address, is_https, .. } = self;
        let port = address.rsplit(':').next().unwrap_or_default();
        let setting = if *is_https { "PITH_HTTPS_LISTEN" } else { "PITH_LISTEN" };
        let why = match error.kind() {
            ErrorKind::AddrInUse => format!(
                "port {port} is taken by another program. Stop it (`ss -ltnp` names it), or change {setting}."
            ),
            ErrorKind::PermissionDenied => format!(
                "port {port} is forbidden to this user. Use the service that comes with Pith, or run \
                 `setcap cap_net_bind_service=+ep` on the binary."
            ),
            _ => format!("{error}. Correct {setting}."),
        };
        format!("can't listen on {address}: {why}")
    }
}

impl Sockets {
    /// Adds to those that were passed. With one port closed, links still work on the other, so only having
    /// none is an error. A socket is woken by the runtime that this is called in.
    pub fn open(passed: Vec<TcpListener>, wanted: &[Wanted]) -> Result<Self> {
        let has_passed = !passed.is_empty();
        let is_needed =
            |it: &&Wanted| !(passed.iter().any(|socket| it.is(socket)) || has_passed && it.is_usual);
        let own = Vec::from_iter(wanted.iter().filter(is_needed).cloned());
        let mut sockets = Self { listeners: Vec::new(), missing: Vec::new() };
        for socket in passed {
            let is_https = wanted.iter().any(|it| it.is_https && it.is(&socket));
            sockets.listeners.push(Listener::new(Some(register(socket)?), is_https));
        }
        for wanted in own {
            if has_passed {
                tracing::warn!(
                    "{} isn't among the sockets that were passed; for a restart to fail no visit there, run \
                     `systemctl daemon-reload && systemctl restart pith.socket pith`",
                    wanted.address
                );
            }
            let listener = Listener::new(None, wanted.is_https);
            sockets.listeners.push(listener.clone());
            sockets.try_to_fill(wanted, listener);
        }
        let faults = Vec::from_iter(sockets.faults().into_iter().map(|fault| fault.text));
        ensure!(faults.len() < sockets.listeners.len(), "{}", faults.join("\n"));
        faults.iter().for_each(|fault| tracing::error!("{fault} Pith goes on trying."));
        sockets.listeners.sort_by_key(|listener| listener.is_https);
        Ok(sockets)
    }

    fn try_to_fill(&mut self, wanted: Wanted, listener: Listener) {
        match wanted.bind().and_then(register) {
            Ok(socket) => drop(listener.socket.set(socket)),
            Err(error) => self.missing.push((wanted, listener, error)),
        }
    }

    fn faults(&self) -> Vec<PortFault> {
        let fault = |(wanted, _, error): &(Wanted, _, _)| PortFault {
            is_https: wanted.is_https,
            text: wanted.fault(error),
        };
        self.missing.iter().map(fault).collect()
    }

    /// Takes each port that was closed as soon as it is free.
    pub fn keep_trying(mut self, pith: Pith) -> impl Future<Output = ()> {
        self.listeners.clear();
        pith.certificates.set_port_faults(self.faults());
        async move {
            while !self.missing.is_empty() {
                tokio::time::sleep(Duration::from_secs(1)).await;
                for (wanted, listener, _) in std::mem::take(&mut self.missing) {
                    self.try_to_fill(wanted.clone(), listener.clone());
                    if listener.socket.initialized() {
                        tracing::info!("now listening on {}", wanted.address);
                    }
                }
                pith.certificates.set_port_faults(self.faults());
            }
        }
    }
}

fn register(socket: TcpListener) -> io::Result<tokio::net::TcpListener> {
    socket.set_nonblocking(true)?;
    tokio::net::TcpListener::from_std(socket)
}
