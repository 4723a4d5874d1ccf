use std::io::{ErrorKind, Write, stdout};

use anyhow::{Result, ensure};
use service::runtime::doctor::{self, Finding, Level};
use service::{Operator, Pith};

use super::database::with_pith;
use super::serve::Serve;
use super::sockets::Wanted;
use crate::settings::{self, Storage};

/// `misspelt` has a warning for each variable that is no setting.
pub fn run(serve: &Serve, storage: &Storage, misspelt: Vec<String>) -> Result<()> {
    let mut findings =
        Vec::from_iter(settings::file().map(|path| Level::Fine.of(format!("{} was read.", path.display()))));
    findings.extend(misspelt.into_iter().map(|warning| Level::Warning.of(warning)));
    let config =
        serve.config(storage).and_then(|config| serve.link_settings(None).map(|links| (config, links)));
    findings.push(match &config {
        Ok(_) => Level::Fine.of("Every setting can be read."),
        Err(error) => Level::Fault.of(format!("{error:#}")),
    });
    let mut faults = print("Settings", findings)?;
    if let Ok((config, _)) = config {
        with_pith(config, async |pith| {
            faults += examine(pith, serve).await?;
            Ok(String::new())
        })?;
    }
    ensure!(faults == 0, "faults found: {faults}");
    Ok(())
}

async fn examine(pith: &Pith, serve: &Serve) -> Result<usize> {
    let faults = print("Database", doctor::database(pith, Operator).await)?
        + print("Journal", doctor::journal(&pith.redirector, Operator))?
        + print("Backups", doctor::backups(&pith.backups, Operator).await)?;
    // The one that is set, or else the one that the server last ran with.
    let recorded = pith.store.link_settings().base_url.clone();
    pith.store.use_link_settings(serve.link_settings(Some(recorded.clone()))?);
    let mut findings = doctor::base_url(&pith.store, Operator).await;
    if pith.store.link_settings().base_url != recorded {
        findings.push(Level::Warning.of(format!(
            "The server hasn’t started with it yet, and its links start with {recorded}. Restart it."
        )));
    }
    let https = https(pith, serve).await;
    if pith.store.link_settings().base_url.is_https() && !serve.trusts_a_proxy() && https.is_empty() {
        findings.push(
            Level::Warning
                .of("Every visitor seems to come from the proxy. Set PITH_TRUSTED_PROXIES to its address."),
        );
    }
    let faults =
        faults + print("Base URL", findings)? + print("Places", doctor::places(&pith.redirector, Operator))?;
    Ok(faults + if https.is_empty() { 0 } else { print("HTTPS", https)? })
}

/// A server that is running has noted its own ports.
async fn https(pith: &Pith, serve: &Serve) -> Vec<Finding> {
    let try_port = |wanted: Wanted| match wanted.bind() {
        Ok(_) => Level::Fine.of(format!("{} is free to listen on.", wanted.address)),
        Err(error) if error.kind() == ErrorKind::AddrInUse => Level::Warning
            .of(format!("Unless it is pith.socket that holds the port, Pith {}", wanted.fault(&error))),
        Err(error) => Level::Fault.of(format!("Pith {}", wanted.fault(&error))),
    };
    let ports = serve
        .addresses()
        .into_iter()
        .filter(|_| pith.certificates.is_on() && !doctor::is_served(&pith.store))
        .map(try_port);
    Vec::from_iter(ports.chain(doctor::certificates(&pith.certificates, Operator).await))
}

/// Returns how many are faults.
fn print(subject: &str, findings: Vec<Finding>) -> Result<usize> {
    writeln!(stdout(), "{subject}")?;
    for Finding { level, text } in &findings {
        let label = match level {
            Level::Fine => "ok",
            Level::Warning => "warning",
            Level::Fault => "FAULT",
        };
        writeln!(stdout(), "  {label:8} {}", text.replace(char::is_control, " "))?;
    }
    Ok(findings.iter().filter(|finding| finding.level == Level::Fault).count())
}
