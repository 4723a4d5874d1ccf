//! Serving HTTPS, with certificates by ACME or the operator's own.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use domain::{BaseUrl, Host};
use service::features::certificates::{Acme, LETS_ENCRYPT, OwnCertificate, Sources, read_roots};
use url::Url;

use super::secrets::filled;

#[derive(Args)]
#[command(next_help_heading = "HTTPS")]
pub struct Https {
    /// Serve this name on ports 80 and 443, with certificates by ACME; this agrees to the authority's terms
    #[arg(long, env = "PITH_DOMAIN", value_name = "NAME")]
    domain: Option<String>,
    /// The address and port to serve HTTPS on [default: port 443 with a domain or a certificate, or else
    /// none]
    #[arg(long, env = "PITH_HTTPS_LISTEN", value_name = "ADDRESS")]
    https_listen: Option<String>,
    /// The ACME server that certificates are ordered from
    #[arg(long, env = "PITH_ACME_DIRECTORY", default_value = LETS_ENCRYPT, value_name = "URL")]
    acme_directory: Url,
    /// An address that the ACME server may write to
    #[arg(long, env = "PITH_ACME_EMAIL", value_name = "EMAIL")]
    acme_email: Option<String>,
    /// The root that the ACME server's own certificate is checked with [default: the system's]
    #[arg(long, env = "PITH_ACME_CA_FILE", value_name = "FILE")]
    acme_ca_file: Option<PathBuf>,
    /// Your own certificate and its chain, in PEM; read again when it changes
    #[arg(long, env = "PITH_TLS_CERT_FILE", value_name = "FILE", requires = "tls_key_file")]
    tls_cert_file: Option<PathBuf>,
    /// Its private key
    #[arg(long, env = "PITH_TLS_KEY_FILE", value_name = "FILE", requires = "tls_cert_file")]
    tls_key_file: Option<PathBuf>,
}

impl Https {
    pub fn has_domain(&self) -> bool {
        filled(&self.domain).is_some()
    }

    /// What the base URL is unless it is set.
    pub fn base_url(&self) -> Result<Option<BaseUrl>> {
        let parse = |text: String| {
            let is_name = |host: &Host| host.is_name() || host.as_str() == "localhost";
            let host = Host::parse(&text).ok().filter(|host| is_name(host) && !text.contains('*'));
            let host = host.context("PITH_DOMAIN must be one name with no path, such as go.example.com")?;
            Ok(format!("https://{}", host.as_str()).parse()?)
        };
        filled(&self.domain).map(parse).transpose()
    }

    pub fn listen(&self) -> Option<String> {
        let is_wanted = self.has_domain() || self.tls_cert_file.is_some();
        filled(&self.https_listen).or(is_wanted.then(|| everywhere(443)))
    }

    /// `listen` is the address for plain HTTP, and `base_url` the one that is set.
    pub fn sources(&self, listen: &str, base_url: Option<&BaseUrl>) -> Result<Sources> {
        let files = self.tls_cert_file.clone().zip(self.tls_key_file.clone());
        let own = files.map(|(chain, key)| OwnCertificate::open(chain, key)).transpose();
        let own = own.context("PITH_TLS_CERT_FILE and PITH_TLS_KEY_FILE")?;
        let domain = self.base_url()?.map(|url| url.host().to_owned());
        if domain.is_none() && (own.is_some() || self.listen().is_none()) {
            return Ok(Sources { own, acme: None });
        }
        let is_named = |url: &BaseUrl| Host::parse(url.host()).is_ok_and(|host| host.is_name());
        ensure!(
            domain.is_some() || base_url.is_some_and(is_named),
            "PITH_HTTPS_LISTEN needs a certificate: set PITH_DOMAIN, or PITH_TLS_CERT_FILE and \
             PITH_TLS_KEY_FILE"
        );
        ensure!(self.acme_directory.scheme() == "https", "PITH_ACME_DIRECTORY must begin with https://");
        let is_private = listen != everywhere(80) && listen != "0.0.0.0:80";
        let acme = Acme {
            directory: self.acme_directory.clone(),
            email: filled(&self.acme_email),
            roots: self.acme_ca_file.as_deref().map(read_roots).transpose().context("PITH_ACME_CA_FILE")?,
            domain,
            private_listener: is_private.then(|| listen.into()),
        };
        Ok(Sources { own, acme: Some(acme) })
    }
}

/// Every address of the machine, in IPv6 too if it has that.
pub fn everywhere(port: u16) -> String {
    let has_ipv6 = std::net::UdpSocket::bind("[::]:0").is_ok();
    format!("{}:{port}", if has_ipv6 { "[::]" } else { "0.0.0.0" })
}
