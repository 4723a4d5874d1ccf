use super::Finding;
use super::Level::{Fault, Fine, Warning};
use crate::links::matching;
use crate::outgoing::{FetchError, plain_client};
use crate::storage::Store;

pub(super) async fn examine(store: &Store) -> Vec<Finding> {
    let base = &store.link_settings().base_url;
    let mut findings = Vec::new();
    if base.is_loopback() {
        findings.push(Warning.of(format!(
            "Links start with {base}, which works only on this machine. \
            Set PITH_BASE_URL before you print any."
        )));
    } else if !base.is_https() {
        findings.push(Warning.of(format!(
            "{base} sends passwords unencrypted. Set PITH_DOMAIN, or put a proxy with TLS in front \
            and use https in PITH_BASE_URL."
        )));
    }
    findings.push(match ask(store).await {
        Ok(finding) => finding,
        // Some networks can't reach their own public address from inside.
        Err(error) => Warning.of(format!(
            "{base} can’t be reached from here: {error}. Start the server, or check the DNS and the proxy."
        )),
    });
    findings
}

async fn ask(store: &Store) -> Result<Finding, FetchError> {
    let base = &store.link_settings().base_url;
    let client = plain_client().redirect(reqwest::redirect::Policy::none()).build()?;
    let health = client.get(format!("{base}/api/health")).send().await?;
    let status = health.status();
    let answer = health.bytes().await?;
    if answer.starts_with(br#"{"status":"failing","database":"#) {
        return Ok(Fault.of(format!("{base} has stopped counting clicks or following edits. See its log.")));
    }
    if !status.is_success() || !answer.starts_with(br#"{"status":"ok","database":"#) {
        let mend = "Have the proxy pass every path to PITH_LISTEN, or correct PITH_BASE_URL.";
        return Ok(Fault.of(format!("{base} answers {status}, and isn’t Pith. {mend}")));
    }
    // A preview is no click, and shows that the server there has this database's links.
    if let Some(code) = a_code(store).await
        && client.get(format!("{}+", base.short_url(&code))).send().await?.status() == 404
    {
        let mend = "The server there has another database, or the proxy doesn’t pass every path to it.";
        return Ok(Fault.of(format!("{base} doesn’t know the link /{code}. {mend}")));
    }
    Ok(Fine.of(format!("{base} leads to Pith.")))
}

async fn a_code(store: &Store) -> Option<String> {
    store.instance_id.get()?;
    matching::a_plain_code(store.read()).await.ok()?
}
