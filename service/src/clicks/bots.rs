//! Tells programs from people by their user agent.

use std::collections::HashMap;
use std::sync::LazyLock;

const MOST_REMEMBERED: usize = 10_000;

/// Link previewers in chat, mail and the fediverse that `isbot` doesn't know. Each is a pattern, in
/// lower case. An app's built-in browser names the app too, so a name alone isn't always enough.
const PREVIEWERS: &[&str] = &[
    "^whatsapp/",
    "^slack",
    "^mastodon/",
    r"\(mastodon/",
    "^pleroma",
    "^akkoma",
    "^misskey/",
    "^gotosocial",
    "^friendica",
    "^lemmy/",
    "^synapse",
    "summaly",
    "cardyb",
    "skypeuripreview",
    "microsoftpreview",
    "ms-office",
    "^microsoft office",
    "googleimageproxy",
    "yahoomailproxy",
    "facebookexternalhit",
    "meta-external",
    "snap url preview",
    "chatgpt-user",
    "claude-user",
    "perplexity-user",
];

static BOTS: LazyLock<isbot::Bots> = LazyLock::new(|| {
    let mut bots = isbot::Bots::default();
    bots.append(PREVIEWERS);
    bots
});

/// Remembers the verdicts of one batch, in which a few agents make most of the clicks.
#[derive(Default)]
pub(super) struct BotMemo(HashMap<Box<[u8]>, bool, foldhash::fast::RandomState>);

impl BotMemo {
    /// Taking a person for a bot is the worse fault, so a missing agent counts as a person.
    pub fn is_bot(&mut self, user_agent: &[u8]) -> bool {
        if let Some(verdict) = self.0.get(user_agent) {
            return *verdict;
        }
        let verdict = !user_agent.is_empty() && BOTS.is_bot(&String::from_utf8_lossy(user_agent));
        if self.0.len() < MOST_REMEMBERED {
            self.0.insert(user_agent.into(), verdict);
        }
        verdict
    }
}
