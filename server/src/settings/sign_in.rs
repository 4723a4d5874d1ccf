//! The settings for mail, and for signing in through a provider.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::BoolishValueParser;
use service::Config;
use service::identity::accounts::provider::Provider;
use service::outgoing::Mailer;

use super::secrets::{filled, secret};

#[derive(Args)]
#[command(next_help_heading = "Mail and sign-in")]
pub struct SignIn {
    /// smtps://user:password@host, or smtp://user:password@host:587 for STARTTLS; ?tls=none sends in the
    /// clear [default: no mail]
    #[arg(long, env = "PITH_SMTP_URL", hide_env_values = true, value_name = "URL")]
    smtp_url: Option<String>,
    /// A file that holds that URL
    #[arg(long, env = "PITH_SMTP_URL_FILE", value_name = "FILE")]
    smtp_url_file: Option<PathBuf>,
    /// Whom mail comes from, such as "Pith <links@example.com>"
    #[arg(long, env = "PITH_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<String>,
    /// The issuer URL of an OpenID Connect provider
    #[arg(long, env = "PITH_OIDC_ISSUER", value_name = "URL")]
    oidc_issuer: Option<String>,
    /// What the provider knows this site as
    #[arg(long, env = "PITH_OIDC_CLIENT_ID", value_name = "TEXT")]
    oidc_client_id: Option<String>,
    /// This site's secret there [default: none, for a public client]
    #[arg(long, env = "PITH_OIDC_CLIENT_SECRET", hide_env_values = true, value_name = "TEXT")]
    oidc_client_secret: Option<String>,
    /// A file that holds that secret
    #[arg(long, env = "PITH_OIDC_CLIENT_SECRET_FILE", value_name = "FILE")]
    oidc_client_secret_file: Option<PathBuf>,
    /// What the sign-in button calls the provider [default: its host]
    #[arg(long, env = "PITH_OIDC_NAME", value_name = "TEXT")]
    oidc_name: Option<String>,
    /// Anyone whom the provider signs in may make an account, even where sign-up is closed
    #[arg(long, env = "PITH_OIDC_SIGN_UP", value_parser = BoolishValueParser::new())]
    oidc_sign_up: bool,
}

impl SignIn {
    pub fn over(&self, mut config: Config) -> Result<Config> {
        if let Some(url) = secret("PITH_SMTP_URL", &self.smtp_url, &self.smtp_url_file)? {
            config.mailer = Some(Mailer::new(
                &url,
                &filled(&self.mail_from).context("PITH_SMTP_URL needs PITH_MAIL_FROM")?,
            )?);
        }
        if let Some(issuer) = filled(&self.oidc_issuer) {
            let id = filled(&self.oidc_client_id).context("PITH_OIDC_ISSUER needs PITH_OIDC_CLIENT_ID")?;
            let secret =
                secret("PITH_OIDC_CLIENT_SECRET", &self.oidc_client_secret, &self.oidc_client_secret_file)?;
            config.provider =
                Some(Provider::new(&issuer, &id, secret, filled(&self.oidc_name), self.oidc_sign_up)?);
        }
        Ok(config)
    }
}
