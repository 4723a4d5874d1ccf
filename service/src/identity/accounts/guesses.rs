//! The limits on guessing an account's password.

use std::net::IpAddr;
use std::time::Duration;

use crate::AccountId;
use crate::storage::Throttle;

const WINDOW: Duration = Duration::from_mins(15);

/// Applies whether or not the account exists, so that it tells nothing.
pub(super) fn at_account(email: &str) -> Throttle {
    Throttle::new(format!("account {email}"), 10, WINDOW)
}

pub(super) fn from_device(account_id: AccountId, secret: &str) -> Throttle {
    Throttle::new(format!("device {account_id} {secret}"), 10, WINDOW)
}

/// For someone who is signed in, and is asked for their password again. Strangers can't use it up.
pub(super) fn when_confirming(account_id: AccountId) -> Throttle {
    Throttle::new(format!("confirmation {account_id}"), 10, WINDOW)
}

pub(super) fn from_network(ip: IpAddr) -> Throttle {
    Throttle::new(format!("address {}", domain::network_of(ip)), 30, WINDOW)
}
