use std::io::{IsTerminal, stdin};

use anyhow::{Context, Result, ensure};
use service::accounts::{Email, operator};
use service::{Operator, Schema};

use super::with_database;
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
    /// Set a user's password, and end their sessions
    Passwd { email: String },
    /// Turn off a user's two-step sign-in, when their app and recovery codes are lost
    #[command(name = "reset-2fa")]
    ResetSecondFactor { email: String },
}

impl User {
    pub fn run(self, storage: &Storage) -> Result<()> {
        let (Self::Add { email: typed, .. }
        | Self::Passwd { email: typed }
        | Self::ResetSecondFactor { email: typed }) = &self;
        let email = Email::parse(typed)?;
        let password =
            if matches!(self, Self::ResetSecondFactor { .. }) { String::new() } else { read_password()? };
        let schema = if matches!(self, Self::Add { .. }) { Schema::Create } else { Schema::Require };
        with_database(storage, schema, async |pith| match self {
            Self::Add { admin, .. } => {
                operator::add_user(pith, Operator, &email, &password, admin).await?;
                Ok(format!("Added {typed}{}.", if admin { " as an admin" } else { "" }))
            }
            Self::ResetSecondFactor { .. } => {
                operator::remove_second_factor(pith, Operator, &email).await?;
                Ok(format!("{typed} can sign in without a code."))
            }
            Self::Passwd { .. } => {
                operator::set_password(pith, Operator, &email, &password).await?;
                Ok(format!("Changed the password of {typed}."))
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
