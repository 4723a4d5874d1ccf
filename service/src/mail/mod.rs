//! Mail over SMTP. Each letter is a job, and is written only as it is sent.

mod letters;

use std::time::Duration;

use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use sea_orm::{ConnectionTrait, DbErr};

pub(crate) use letters::Letter;
use letters::Written;

use crate::jobs::{self, Job, Outcome};
use crate::{Error, Pith, Result};

/// With the jobs' backoff, the last is about two hours after the first.
const MOST_ATTEMPTS: i16 = 5;
const TIME_LIMIT: Duration = Duration::from_secs(30);

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(url: &str, from: &str) -> Result<Self> {
        // The URL can hold a password, so it isn't repeated.
        let bad_url = "PITH_SMTP_URL should be like smtps://user:password@host, or smtp://user:password@host?tls=required";
        let bad_from = "PITH_MAIL_FROM should be like links@example.com, or Pith <links@example.com>";
        // lettre passes over an option that it doesn't know, so a misspelt `tls` would send the password in the clear.
        let knows_options = url::Url::parse(url)
            .is_ok_and(|url| url.scheme() == "smtps" || url.query_pairs().all(|(name, _)| name == "tls"));
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url).ok().filter(|_| knows_options);
        Ok(Self {
            transport: transport.ok_or(Error::refused(bad_url))?.build(),
            from: from.parse().map_err(|_| Error::refused(bad_from))?,
        })
    }
}

/// Does nothing where no mail is sent.
pub(crate) async fn post(pith: &Pith, txn: &impl ConnectionTrait, letter: Letter) -> Result<(), DbErr> {
    jobs::enqueue(txn, pith.now(), pith.sends_mail().then(|| Job::mail(letter))).await
}

pub(crate) async fn send(pith: &Pith, letter: Letter, attempt: i16) -> Result<Outcome> {
    let again = if attempt < MOST_ATTEMPTS { Outcome::Retry } else { Outcome::Done };
    // Another node may have the setting.
    let Some(Mailer { transport, from }) = &pith.mailer else { return Ok(again) };
    let Some(written) = letter.write(pith).await? else { return Ok(Outcome::Done) };

    // One each, since a server that refuses one recipient refuses the whole letter.
    let mut may_work_later = false;
    for to in &written.to {
        let Some(message) = compose(from, to, &written) else {
            tracing::warn!("a letter wasn't sent, since SMTP can't carry its recipient's address");
            continue;
        };
        let (cause, is_permanent) = match tokio::time::timeout(TIME_LIMIT, transport.send(message)).await {
            Ok(Ok(_)) => continue,
            Ok(Err(error)) => (error.to_string(), error.is_permanent()),
            Err(elapsed) => (elapsed.to_string(), false),
        };
        tracing::warn!(?cause, attempt, "the mail server didn't take a letter");
        may_work_later |= !is_permanent;
    }
    Ok(if may_work_later { again } else { Outcome::Done })
}

fn compose(from: &Mailbox, to: &str, written: &Written) -> Option<Message> {
    let message = Message::builder().from(from.clone()).to(to.parse().ok()?).subject(&written.subject);
    message.message_id(None).header(ContentType::TEXT_PLAIN).body(written.text.clone()).ok()
}
