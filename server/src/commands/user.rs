use std::io::{IsTerminal, stdin};

use anyhow::{Context, Result, ensure};
use service::Operator;
use service::features::deletion::{self, Links};
use service::identity::accounts::{Email, operator};
use service::storage::Schema;

use super::database::with_database;
use crate::settings::Storage;

#[derive(clap::Subcommand)]
pub enum User {
    /// Add a user; the password comes from standard input, or a prompt
    Add {
        email: String,
        /// Make them an admin
        #[arg(long)]
        admin: bool,
    },
    /// Set a user's password, and end their sessions, keys, webhooks and public addresses
    Passwd {
        email: String,
        /// End only their sessions, when nobody else can have had the account
        #[arg(long)]
        keep_access: bool,
    },
    /// Delete a user, and hand on or delete the links in their own workspace
    #[command(group = clap::ArgGroup::new("links").required(true))]
    Delete {
        email: String,
        /// The user who gets their links and domains
        #[arg(long, value_name = "EMAIL", group = "links")]
        links_to: Option<String>,
        /// Their links stop working, printed ones too
        #[arg(long, group = "links")]
        delete_links: bool,
    },
    /// Turn off a user's two-step sign-in, when their app and recovery codes are lost
    #[command(name = "reset-2fa")]
    ResetSecondFactor { email: String },
}

impl User {
    pub fn run(self, storage: &Storage) -> Result<()> {
        let (Self::Add { email: typed, .. }
        | Self::Passwd { email: typed, .. }
        | Self::Delete { email: typed, .. }
        | Self::ResetSecondFactor { email: typed }) = &self;
        let email = Email::parse(typed)?;
        let password = if matches!(self, Self::Add { .. } | Self::Passwd { .. }) {
            read_password()?
        } else {
            String::new()
        };
        let schema = if matches!(self, Self::Add { .. }) { Schema::Create } else { Schema::Require };
        with_database(storage, schema, async |pith| match &self {
            Self::Add { admin, .. } => {
                operator::add_user(&pith.identity, Operator, &email, &password, *admin).await?;
                Ok(format!("Added {typed}{}.", if *admin { " as an admin" } else { "" }))
            }
            Self::ResetSecondFactor { .. } => {
                operator::remove_second_factor(&pith.store, Operator, &email).await?;
                Ok(format!("{typed} can sign in without a code."))
            }
            Self::Passwd { keep_access, .. } => {
                let ended =
                    operator::set_password(&pith.identity, Operator, &email, &password, *keep_access).await?;
                let ended = ended
                    .iter()
                    .map(|grant| format!("\nEnded: {}", grant.about.replace(char::is_control, " ")));
                Ok(format!("Changed the password of {typed}.{}", String::from_iter(ended)))
            }
            Self::Delete { links_to: Some(heir), .. } => {
                deletion::delete_as_operator(
                    &pith.link_store,
                    Operator,
                    &email,
                    Links::ToUser(Email::parse(heir)?),
                )
                .await?;
                Ok(format!("Deleted {typed}. Their links go to {heir}."))
            }
            Self::Delete { links_to: None, .. } => {
                deletion::delete_as_operator(&pith.link_store, Operator, &email, Links::Delete).await?;
                Ok(format!("Deleted {typed} and their links."))
            }
        })
    }
}

fn read_password() -> Result<String> {
    if !stdin().is_terminal() {
        return Ok(stdin().lines().next().context("send the password on standard input")??);
    }
    let password = rpassword::prompt_password("Password: ")?;
    ensure!(rpassword::prompt_password("The same again: ")? == password, "the two passwords differ");
    Ok(password)
}
