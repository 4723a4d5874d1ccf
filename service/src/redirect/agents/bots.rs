//! Tells programs from people: the `isbot` crate's patterns, with some added and some taken out.

use std::sync::LazyLock;

static BOTS: LazyLock<isbot::Bots> = LazyLock::new(|| {
    let patterns = |file: &'static str| -> Vec<_> {
        file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
    };
    let mut bots = isbot::Bots::default();
    bots.remove(&patterns(include_str!("fewer.txt")));
    bots.append(&patterns(include_str!("more.txt")));
    bots
});

/// Every browser sends one, so a request with none is a program's.
pub(super) fn is_bot(user_agent: &str) -> bool {
    user_agent.trim().is_empty() || BOTS.is_bot(user_agent)
}
