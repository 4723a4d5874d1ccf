use crate::Code;
use crate::error::Classify;

#[derive(Clone, Debug, thiserror::Error)]
pub enum AccountError {
    #[error("Type an email address, such as name@example.com")]
    InvalidEmail,
    #[error("An account already uses that email address.")]
    EmailTaken,
    #[error("No account has the email address {0}.")]
    NoSuchAccount(String),
    #[error("A password needs from 8 to 256 characters.")]
    PasswordLength,
    #[error("That password is too easy to guess. {0}Try three or four unrelated words.")]
    WeakPassword(String),
    #[error("That email and password don’t match an account.")]
    WrongCredentials,
    #[error("That isn’t your current password.")]
    WrongPassword,
    #[error("An admin has disabled this account.")]
    Disabled,
    #[error("Sign-up is closed here. Ask an admin for an account.")]
    SignUpClosed,
    #[error("You need an invitation link to sign up here. Ask an admin for one.")]
    InvitationNeeded,
    #[error("This link has been used or has expired. Ask for a new one.")]
    SpentLink,
    #[error("Open the set-up link that Pith printed when it started. Restarting it prints a new one.")]
    SetUpLinkNeeded,
    #[error("This is the last admin. Make someone else an admin first.")]
    LastAdmin,
    #[error("Addresses at {0} can’t be used on this site. Use another.")]
    EmailDomainRefused(String),
    #[error("This invitation is for {0}.")]
    InvitedAnother(String),
    #[error("Type the code from your authenticator app.")]
    CodeNeeded,
    #[error("That code isn’t right, or has been used. Check your device’s clock, and try the next one.")]
    WrongCode,
    #[error("To change this, sign out and sign in again first.")]
    SignInAgain,
}

impl Classify for AccountError {
    fn classify(&self) -> (Code, Option<&'static str>) {
        match self {
            Self::InvalidEmail | Self::EmailTaken | Self::NoSuchAccount(_) => {
                (Code::InvalidRequest, Some("email"))
            }
            Self::PasswordLength | Self::WeakPassword(_) => (Code::InvalidRequest, Some("password")),
            Self::WrongPassword => (Code::InvalidRequest, Some("current_password")),
            Self::EmailDomainRefused(_) | Self::InvitedAnother(_) => (Code::InvalidRequest, Some("email")),
            Self::WrongCode => (Code::InvalidRequest, Some("code")),
            Self::LastAdmin => (Code::InvalidRequest, None),
            Self::WrongCredentials | Self::CodeNeeded => (Code::Unauthorized, None),
            Self::Disabled
            | Self::SignUpClosed
            | Self::InvitationNeeded
            | Self::SpentLink
            | Self::SignInAgain
            | Self::SetUpLinkNeeded => (Code::Forbidden, None),
        }
    }
}
