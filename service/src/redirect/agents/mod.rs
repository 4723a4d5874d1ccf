//! What a user agent says of a visitor: whether it is a program, and its device, browser and system.

mod bots;

use quick_cache::sync::Cache;
use woothee::parser::{Parser, WootheeResult};
use woothee::woothee::VALUE_UNKNOWN;

use super::Redirector;

/// A few agents make most of the clicks. This is 3 MB at most.
const MOST_REMEMBERED: usize = 5_000;
pub(super) const MAX_AGENT_BYTES: usize = 512;

/// Apps with a browser of their own, and browsers that `woothee` takes for the one that they are built on.
const NAMED_BY: [(&str, &str); 18] = [
    ("Instagram", "Instagram"),
    ("FBAN/", "Facebook"),
    ("FB_IAB/", "Facebook"),
    ("LinkedInApp", "LinkedIn"),
    ("musical_ly", "TikTok"),
    ("Snapchat", "Snapchat"),
    ("Pinterest", "Pinterest"),
    ("MicroMessenger/", "WeChat"),
    (" Line/", "LINE"),
    ("KAKAOTALK", "KakaoTalk"),
    ("Telegram-Android", "Telegram"),
    ("DuckDuckGo/", "DuckDuckGo"),
    ("Ddg/", "DuckDuckGo"),
    ("UCBrowser/", "UC Browser"),
    ("MiuiBrowser/", "Mi Browser"),
    ("HuaweiBrowser/", "Huawei Browser"),
    ("Whale/", "Whale"),
    ("OPT/", "Opera"),
];

/// What is in the agents of the services that draw previews.
const PREVIEWERS: &str = "akkoma bluesky cardyb discord embedly facebookexternalhit facebot friendica \
    googlemessages \
    iframely kakaotalk \
    linkedin mastodon mattermost microsoftpreview misskey pinterest pleroma preview reddit rocket.chat skype \
    slack \
    synapse telegram twitter viber vkshare whatsapp zulip";

/// A name that isn't known is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Agent {
    pub is_bot: bool,
    /// It is a bot that shows links as cards, in a chat or a feed.
    pub draws_previews: bool,
    pub device: &'static str,
    pub browser: &'static str,
    pub os: &'static str,
}

pub(crate) struct Agents(Cache<Box<[u8]>, Agent>);

impl Default for Agents {
    fn default() -> Self {
        Self(Cache::new(MOST_REMEMBERED))
    }
}

impl Agents {
    pub fn parse(&self, user_agent: &[u8]) -> Agent {
        let user_agent = &user_agent[..user_agent.len().min(MAX_AGENT_BYTES)];
        self.0.get(user_agent).unwrap_or_else(|| {
            let agent = parse(&String::from_utf8_lossy(user_agent));
            self.0.insert(user_agent.into(), agent);
            agent
        })
    }
}

fn parse(text: &str) -> Agent {
    let parsed = Parser::new().parse(text).unwrap_or_default();
    let is_bot = bots::is_bot(text);
    let lower = text.to_ascii_lowercase();
    Agent {
        is_bot,
        draws_previews: is_bot && PREVIEWERS.split(' ').any(|mark| lower.contains(mark)),
        device: device(text, &parsed),
        browser: browser(text, &parsed),
        os: os(&parsed),
    }
}

fn device(text: &str, parsed: &WootheeResult) -> &'static str {
    match (parsed.category, parsed.os) {
        _ if ["SMART-TV", "SmartTV", "Android TV", "; AFT"].iter().any(|mark| text.contains(mark)) => "tv",
        (_, "iPad") => "tablet",
        (_, "Android") if !text.contains("Mobile") => "tablet",
        ("smartphone" | "mobilephone", _) => "mobile",
        ("pc", _) => "desktop",
        ("appliance", _) => "console",
        _ => "",
    }
}

fn browser(text: &str, parsed: &WootheeResult) -> &'static str {
    const BROWSERS: [&str; 8] =
        ["Chrome", "Safari", "Firefox", "Edge", "Opera", "Vivaldi", "Yandex Browser", "Internet Explorer"];
    let named = NAMED_BY.iter().find(|(mark, _)| text.contains(mark)).map(|(_, name)| *name);
    named.unwrap_or(match parsed.name {
        "SamsungBrowser" => "Samsung Internet",
        "Google Search App" => "Google app",
        "Webview" => "In-app browser",
        name => BROWSERS.into_iter().find(|known| *known == name).unwrap_or_default(),
    })
}

fn os(parsed: &WootheeResult) -> &'static str {
    match parsed.os {
        "iPhone" | "iPad" | "iPod" | "iOS" => "iOS",
        "Mac OSX" => "macOS",
        os if os.starts_with("Windows") => "Windows",
        VALUE_UNKNOWN => "",
        os => {
            ["Android", "Linux", "ChromeOS", "BSD"].into_iter().find(|known| *known == os).unwrap_or_default()
        }
    }
}

/// A browser and its system in a few words, for the list of sessions.
pub fn describe_browser(redirector: &Redirector, user_agent: &str) -> String {
    match redirector.agents.parse(user_agent.as_bytes()) {
        Agent { browser: "", .. } | Agent { os: "", .. } => "Unknown browser".into(),
        Agent { browser, os, .. } => format!("{browser} on {os}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEBKIT: &str = "AppleWebKit/605.1.15 (KHTML, like Gecko)";

    #[test]
    fn names_todays_browsers_and_takes_none_for_a_bot() {
        let iphone = "iPhone; CPU iPhone OS 18_1 like Mac OS X";
        let android = "Linux; Android 14; K";
        for (platform, product, expected) in [
            (iphone, "Version/18.1 Mobile/15E148 Safari/604.1", "mobile Safari iOS"),
            (iphone, "CriOS/140.0.1 Mobile/15E148 Safari/604.1", "mobile Chrome iOS"),
            (iphone, "Mobile/15E148 Instagram 360.0", "mobile Instagram iOS"),
            (iphone, "Mobile/15E148 [LinkedInApp]", "mobile LinkedIn iOS"),
            (iphone, "Mobile/15E148", "mobile In-app browser iOS"),
            (
                "iPad; CPU OS 17_2 like Mac OS X",
                "Version/17.2 Mobile/15E148 Safari/604.1",
                "tablet Safari iOS",
            ),
            (android, "Chrome/140.0.0.0 Safari/537.36", "tablet Chrome Android"),
            (
                android,
                "SamsungBrowser/28.0 Chrome/130.0.0.0 Mobile Safari/537.36",
                "mobile Samsung Internet Android",
            ),
            (
                "Linux; Android 13; CUBOT P80",
                "Chrome/139.0.0.0 Mobile Safari/537.36",
                "mobile Chrome Android",
            ),
            (
                "Windows NT 10.0; Win64; x64",
                "Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0",
                "desktop Edge Windows",
            ),
            ("Macintosh; Intel Mac OS X 10_15_7", "Version/26.0 Safari/605.1.15", "desktop Safari macOS"),
        ] {
            let Agent { is_bot, device, browser, os, .. } =
                parse(&format!("Mozilla/5.0 ({platform}) {WEBKIT} {product}"));
            assert_eq!((format!("{device} {browser} {os}"), is_bot), (expected.into(), false), "{product}");
        }
        assert_eq!(parse(""), Agent { is_bot: true, ..Agent::default() });
    }

    #[test]
    fn knows_todays_ai_fetchers() {
        for name in
            ["ChatGPT-User/1.0", "Claude-User/1.0", "Perplexity-User/1.0", "GPTBot/1.2", "MistralAI-User/1.0"]
        {
            assert!(parse(&format!("Mozilla/5.0 {WEBKIT}; compatible; {name}")).is_bot, "{name}");
        }
    }
}
