//! What `pith doctor` says of HTTPS.

use super::Finding;
use super::Level::{Fault, Fine, Warning};
use crate::Time;
use crate::features::certificates::{self, Certificates, Status};

pub(super) async fn examine(certificates: &Certificates, now: Time) -> Vec<Finding> {
    let finding = |status: Status| {
        let level = match (&status.problem, status.expires_at) {
            (None, Some(at)) if at > now => Fine,
            _ if status.is_for_admins => Fault,
            _ => Warning,
        };
        let next = status
            .next_try_at
            .map(|at| format!(" The next try is on {}, or on `pith certificate retry`.", at.in_words()));
        level.of(status.in_words(now) + &next.unwrap_or_default())
    };
    let look = async {
        let ports = certificates::port_faults(certificates).await?.into_iter().map(|text| Fault.of(text));
        Ok::<_, sea_orm::DbErr>(
            ports.chain(certificates::all(certificates).await?.into_iter().map(finding)).collect(),
        )
    };
    let unknown = || Warning.of("The certificates can’t be looked at without the database.");
    look.await.unwrap_or_else(|_| Vec::from_iter(certificates.is_on().then(unknown)))
}
